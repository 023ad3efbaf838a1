"""Brings an affine map and its operands to their canonical form.

%0 = affine.apply (d0) -> (d0 * 2) (%i)
(d0, d1) -> (d0 + d1) (%0, %c4)              =>   (d0) -> (d0 * 2 + 4) (%i)
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from barrierc.dialects.affine.loops import Applied
from barrierc.dialects.affine.scopes import AffineScope, is_counter, is_top_level
from barrierc.dialects.common.mixed import Mixed, dynamic_part, index_value
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.affine import AffineMap, affine_map, variables
from barrierc.ir.builtin.affine_expressions import (
    AffineExpr,
    Binary,
    constant,
    product,
    symbol,
    variable,
)
from barrierc.ir.builtin.shaped import DYNAMIC
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Value

# What an operand is to a map: a number, or else whether a symbol and where it first occurs.
Role = int | tuple[bool, int]

# These keep a long chain of applies from growing into one huge expression.
MOST_ABSORBED = 32
DEEPEST = 64
MOST_TERMS = 256


class _Inputs:
    """Hands out the dimensions and symbols of a new map."""

    def __init__(self) -> None:
        self.values: tuple[list[Value], list[Value]] = ([], [])

    def add(self, symbolic: bool, value: Value) -> AffineExpr:
        self.values[symbolic].append(value)
        return variable(symbolic, len(self.values[symbolic]) - 1)

    def adopt(self, map: AffineMap, operands: Sequence[Value]) -> list[AffineExpr]:
        """The map's results, in terms of new inputs for its operands."""
        pairs = zip(map.inputs(), operands, strict=True)
        shifted = {old: self.add(old.symbolic, value) for old, value in pairs}
        return [result.substitute(shifted) for result in map.results]

    def apply(self, map: AffineMap, replacements: dict[AffineExpr, AffineExpr]) -> Applied:
        dims, symbols = self.values
        return map.substitute(replacements, len(dims), len(symbols)), dims + symbols


def _should_be_symbol(value: Value, is_now: bool) -> bool:
    if is_top_level(value):
        return True
    if is_counter(value):
        return False
    block = value.defining_block()
    inside = value.op or (block.first if block is not None else None)
    if inside is None:
        return is_now
    scope = AffineScope(inside, in_doubt=False)
    return scope.is_symbol(value) or (is_now and not scope.is_dimension(value))


@cache
def _renumbered(map: AffineMap, roles: tuple[Role, ...]) -> tuple[AffineMap, list[int]]:
    """The map once its used inputs have these roles, and which old operands it then takes."""
    replacements: dict[AffineExpr, AffineExpr] = {}
    variable_roles: list[tuple[AffineExpr, bool, int]] = []
    inputs = map.inputs()
    for at, role in zip(map.used_inputs(), roles, strict=True):
        old = inputs[at]
        if isinstance(role, int):
            replacements[old] = constant(role)
        else:
            variable_roles.append((old, *role))
    variable_roles.sort(key=lambda each: each[0].symbolic != each[1])  # newcomers go last
    dims: dict[int, int] = {}
    symbols: dict[int, int] = {}
    for old, symbolic, operand in variable_roles:
        numbers = symbols if symbolic else dims
        replacements[old] = variable(symbolic, numbers.setdefault(operand, len(numbers)))
    return map.substitute(replacements, len(dims), len(symbols)), [*dims, *symbols]


def canonical(map: AffineMap, given: Sequence[Value]) -> Applied:
    """Make a symbol of whatever can be one, and drop unused, repeated and constant operands."""
    operands = list(given)
    if _are_final(map, operands):
        return map, operands
    roles: list[Role] = []
    firsts: dict[Value, int] = {}
    for at in map.used_inputs():
        value = operands[at]
        number = constant_integer(value)
        if number is None:
            symbolic = _should_be_symbol(value, at >= map.dim_count)
            roles.append((symbolic, firsts.setdefault(value, at)))
        else:
            roles.append(number)
    map, kept = _renumbered(map, tuple(roles))
    return map, [operands[at] for at in kept]


def _absorb(map: AffineMap, operands: list[Value], position: int) -> Applied | None:
    """Replace the operand that an affine.apply gives by that op's own, which go last."""
    producer = operands[position].op
    assert producer is not None
    inner, inner_operands = canonical(producer.get("map"), producer.operands)
    larger = _substituted(map, position, inner)
    if larger is None:
        return None
    dims, symbols = operands[: map.dim_count], operands[map.dim_count :]
    if position < len(dims):
        del dims[position]
    else:
        del symbols[position - len(dims)]
    split = inner.dim_count
    return larger, dims + inner_operands[:split] + symbols + inner_operands[split:]


@cache
def _substituted(map: AffineMap, position: int, inner: AffineMap) -> AffineMap | None:
    """The map with `inner` in place of one input; None if that is too large."""
    counts = [0, 0]  # of dimensions and of symbols
    inputs = map.inputs()
    replaced = inputs.pop(position)
    replacements = _numbered_on(inputs, counts)
    replacements[replaced] = inner.results[0].substitute(_numbered_on(inner.inputs(), counts))
    larger = map.substitute(replacements, counts[0], counts[1])
    is_huge = any(each.depth > DEEPEST or _has_many_terms(each) for each in larger.results)
    return None if is_huge else larger


def _numbered_on(inputs: list[AffineExpr], counts: list[int]) -> dict[AffineExpr, AffineExpr]:
    """The new name of each input that needs one, going on from `counts`."""
    found: dict[AffineExpr, AffineExpr] = {}
    for old in inputs:
        new = variable(old.symbolic, counts[int(old.symbolic)])
        counts[int(old.symbolic)] += 1
        if new is not old:
            found[old] = new
    return found


def joined(parts: Sequence[Applied]) -> Applied:
    """One map with the results of them all."""
    inputs = _Inputs()
    results = [result for part in parts for result in inputs.adopt(*part)]
    dims, symbols = inputs.values
    return affine_map(len(dims), len(symbols), results), dims + symbols


def _has_many_terms(expression: AffineExpr) -> bool:
    """Each absorbed op may double the number, if its result is used twice."""
    if 1 << expression.depth <= MOST_TERMS:
        return False
    pending, count = [expression], 0
    while pending and count <= MOST_TERMS:
        part = pending.pop()
        if isinstance(part, Binary):
            pending += [part.left, part.right]
        else:
            count += 1
    return count > MOST_TERMS


def _are_final(map: AffineMap, operands: list[Value]) -> bool:
    """A quick test for the usual end state: distinct counters and symbols, all of them used."""
    for at, value in enumerate(operands):
        maker = value.op
        if maker is not None and (maker.name == "affine.apply" or not maker.operand_count()):
            return False
        if not (is_counter(value) if at < map.dim_count else is_top_level(value)):
            return False
    distinct = len(operands) if len(operands) < 2 else len(set(operands))
    return distinct == len(map.used_inputs()) == map.input_count


def composed(map: AffineMap, given: Sequence[Value]) -> Applied:
    """Absorb the affine.apply ops that feed the map, and simplify."""
    operands = list(given)
    for _ in range(MOST_ABSORBED):
        if _are_final(map, operands):
            return map.simplified(), operands
        fed = [at for at, each in enumerate(operands) if each.defined_by("affine.apply")]
        if not fed:
            break
        larger = _absorb(map, operands, fed[0])
        if larger is None:
            break
        map, operands = larger
    map, operands = canonical(map, operands)
    return map.simplified(), operands


def minimal(map: AffineMap, given: Sequence[Value]) -> Applied:
    """As `composed`, without the operands that simplifying has left unused."""
    map, operands = composed(map, given)
    return (map, operands) if len(map.used_inputs()) == len(operands) else canonical(map, operands)


@cache
def _with_numbers(expression: AffineExpr, numbers: tuple[int | None, ...]) -> AffineMap:
    """The map of an expression whose symbols are these numbers, or stay symbols where None."""
    replacements: dict[AffineExpr, AffineExpr] = {}
    count = 0
    for at, number in enumerate(numbers):
        replacements[symbol(at)] = symbol(count) if number is None else constant(number)
        count += number is None
    return affine_map(0, len(numbers), [expression]).substitute(replacements, 0, count)


def evaluate(b: Builder, expression: AffineExpr, symbols: Sequence[Mixed]) -> Mixed:
    """An expression of symbols, as a number, one of the values, or else a new affine.apply."""
    numbers = tuple([entry if isinstance(entry, int) else None for entry in symbols])
    map, operands = composed(_with_numbers(expression, numbers), dynamic_part(symbols))
    number = map.single_constant()
    if number is not None:
        return index_value(b, number) if number == DYNAMIC else number
    plain = dict(zip(map.inputs(), operands, strict=True)).get(map.results[0])
    return plain or b.value("affine.apply", operands, map=map)


def product_of(b: Builder, factors: Sequence[Mixed]) -> Mixed:
    return evaluate(b, product(variables(0, len(factors))), factors)
