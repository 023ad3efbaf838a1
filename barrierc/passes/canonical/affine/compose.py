"""Brings an affine map and its operands to their canonical form.

%0 = affine.apply (d0) -> (d0 * 2) (%i)
(d0, d1) -> (d0 + d1) (%0, %c4)              =>   (d0) -> (d0 * 2 + 4) (%i)
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.affine.loops import Applied, constant_range
from barrierc.dialects.affine.scopes import Scope
from barrierc.dialects.common.mixed import Mixed, dynamic_part, index_value
from barrierc.ir.affine import AffineMap, affine_map, variables
from barrierc.ir.affine_expressions import (
    ADD,
    MOD,
    MUL,
    AffineExpr,
    Binary,
    Constant,
    combine,
    compute,
    constant,
    product,
    symbol,
    variable,
)
from barrierc.ir.builder import Builder
from barrierc.ir.shaped import DYNAMIC
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import BlockArgument, Value

Range = tuple[int, int]  # the least and the greatest value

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

    def share(self, symbolic: bool, value: Value) -> AffineExpr:
        if value in self.values[symbolic]:
            return variable(symbolic, self.values[symbolic].index(value))
        return self.add(symbolic, value)

    def adopt(self, map: AffineMap, operands: Sequence[Value]) -> list[AffineExpr]:
        """The map's results, in terms of new inputs for its operands."""
        pairs = zip(map.inputs(), operands, strict=True)
        shifted = {old: self.add(old.symbolic, value) for old, value in pairs}
        return [result.substitute(shifted) for result in map.results]

    def apply(self, map: AffineMap, replacements: dict[AffineExpr, AffineExpr]) -> Applied:
        dims, symbols = self.values
        return map.substitute(replacements, len(dims), len(symbols)), dims + symbols


def _should_be_symbol(value: Value, is_now: bool) -> bool:
    block = value.defining_block()
    inside = value.op or (block.first if block is not None else None)
    if inside is None:
        return is_now
    scope = Scope(inside, in_doubt=False)
    return scope.is_symbol(value) or (is_now and not scope.is_dimension(value))


def canonical(map: AffineMap, operands: Sequence[Value]) -> Applied:
    """Make a symbol of whatever can be one, and drop unused, repeated and constant operands."""
    used = {each for result in map.results for each in result.variables()}
    entries = [
        (old, value, _should_be_symbol(value, old.symbolic))
        for old, value in zip(map.inputs(), operands, strict=True)
        if old in used
    ]
    entries.sort(key=lambda entry: entry[0].symbolic != entry[2])  # newcomers go last
    inputs = _Inputs()
    replacements: dict[AffineExpr, AffineExpr] = {}
    for old, value, symbolic in entries:
        number = constant_integer(value)
        replacements[old] = inputs.share(symbolic, value) if number is None else constant(number)
    return inputs.apply(map, replacements)


def _absorb(map: AffineMap, operands: Sequence[Value], position: int) -> Applied:
    """Replace the operand that an affine.apply gives by that op's own, which go last."""
    producer = operands[position].op
    assert producer is not None
    inputs = _Inputs()
    replacements = {
        old: inputs.add(old.symbolic, value)
        for at, (old, value) in enumerate(zip(map.inputs(), operands, strict=True))
        if at != position
    }
    inner, inner_operands = canonical(producer.get("map"), producer.operands)
    replacements[map.inputs()[position]] = inputs.adopt(inner, inner_operands)[0]
    return inputs.apply(map, replacements)


def joined(parts: Sequence[Applied]) -> Applied:
    """One map with the results of them all."""
    inputs = _Inputs()
    results = [result for part in parts for result in inputs.adopt(*part)]
    dims, symbols = inputs.values
    return affine_map(len(dims), len(symbols), results), dims + symbols


def _has_many_terms(expression: AffineExpr) -> bool:
    """Each absorbed op may double the number, if its result is used twice."""
    pending, count = [expression], 0
    while pending and count <= MOST_TERMS:
        part = pending.pop()
        if isinstance(part, Binary):
            pending += [part.left, part.right]
        else:
            count += 1
    return count > MOST_TERMS


def composed(map: AffineMap, operands: Sequence[Value]) -> Applied:
    """Absorb the affine.apply ops that feed the map, and simplify."""
    for _ in range(MOST_ABSORBED):
        fed = [at for at, each in enumerate(operands) if each.defined_by("affine.apply")]
        if not fed:
            break
        larger = _absorb(map, operands, fed[0])
        if any(each.depth > DEEPEST or _has_many_terms(each) for each in larger[0].results):
            break
        map, operands = larger
    map, operands = canonical(map, operands)
    return map.simplified(), operands


def evaluate(b: Builder, expression: AffineExpr, symbols: Sequence[Mixed]) -> Mixed:
    """An expression of symbols, as a number, one of the values, or else a new affine.apply."""
    inputs = _Inputs()
    replacements: dict[AffineExpr, AffineExpr] = {
        symbol(at): constant(entry) if isinstance(entry, int) else inputs.add(True, entry)
        for at, entry in enumerate(symbols)
    }
    map = inputs.apply(affine_map(0, len(symbols), [expression]), replacements)[0]
    map, operands = composed(map, dynamic_part(symbols))
    number = map.single_constant()
    if number is not None:
        return index_value(b, number) if number == DYNAMIC else number
    plain = dict(zip(map.inputs(), operands, strict=True)).get(map.results[0])
    return plain or b.value("affine.apply", operands, map=map)


def product_of(b: Builder, factors: Sequence[Mixed]) -> Mixed:
    return evaluate(b, product(variables(0, len(factors))), factors)


def counter_ranges(map: AffineMap, operands: Sequence[Value]) -> dict[AffineExpr, Range]:
    """The ranges of the inputs that count through loops with constant bounds."""
    ranges: dict[AffineExpr, Range] = {}
    for each, value in zip(map.inputs(), operands, strict=True):
        if isinstance(value, BlockArgument) and value is value.block.arguments[0]:
            loop = value.block.parent()
            counted = constant_range(loop) if loop and loop.name == "affine.for" else None
            if counted:
                ranges[each] = (counted[0], counted[-1])
    return ranges


def range_of(expression: AffineExpr, ranges: dict[AffineExpr, Range]) -> Range | None:
    if isinstance(expression, Constant):
        return expression.value, expression.value
    if not isinstance(expression, Binary):
        return ranges.get(expression)
    operator = expression.operator
    left, right = range_of(expression.left, ranges), range_of(expression.right, ranges)
    if right is None or (operator not in (ADD, MUL) and right[0] <= 0):
        return None
    if operator == MOD and not (left and _in_one_period(left, right)):
        return 0, right[1] - 1
    corners = [compute(operator, a, b) for a in left or () for b in right]
    numbers = [corner for corner in corners if corner is not None]
    return (min(numbers), max(numbers)) if len(numbers) == 4 else None


def _in_one_period(values: Range, divisor: Range) -> bool:
    return divisor[0] == divisor[1] > 0 and values[0] // divisor[0] == values[1] // divisor[0]


def narrowed(expression: AffineExpr, ranges: dict[AffineExpr, Range]) -> AffineExpr:
    """Drop the divisions that the ranges decide: `i mod 8` is `i` where `i` runs from 0 to 7."""
    if not isinstance(expression, Binary):
        return expression
    left, right = narrowed(expression.left, ranges), narrowed(expression.right, ranges)
    expression = combine(expression.operator, left, right)
    if not isinstance(expression, Binary) or expression.operator in (ADD, MUL):
        return expression
    values, dividend = range_of(expression, ranges), range_of(expression.left, ranges)
    if values is not None and values[0] == values[1]:
        return constant(values[0])
    divisor = expression.right
    if expression.operator == MOD and dividend and isinstance(divisor, Constant):
        return expression.left if dividend[0] >= 0 and dividend[1] < divisor.value else expression
    return expression


def pruned(map: AffineMap, operands: Sequence[Value], greatest: bool) -> AffineMap:
    """Drop the results that can never be the least or, if `greatest`, the greatest."""
    ranges = counter_ranges(map, operands)
    kept: dict[AffineExpr, Range | None] = {}
    for result in map.results:
        values = range_of(result, ranges) if operands else None
        if values is not None and values[0] == values[1]:
            result = constant(values[0])
        kept[result] = (-values[1], -values[0]) if values and greatest else values
    for result, values in list(kept.items()):
        others = [each for other, each in kept.items() if each and other is not result]
        if values is not None and any(each[1] <= values[0] for each in others):
            del kept[result]
    return map.with_results(list(kept))
