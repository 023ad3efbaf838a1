"""Folds affine ops, and merges each map with the affine.apply ops that feed it.

%0 = affine.apply (d0) -> (d0 + 1) (%i)
%1 = affine.load %m[%0 * 2]                  =>   %1 = affine.load %m[%i * 2 + 2]
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.affine.loops import SIDES, bounds_of, constant_range, parallel_map
from barrierc.dialects.ub import POISON
from barrierc.ir.builtin.affine import AffineMap, constant_map, integer_set
from barrierc.ir.builtin.affine_expressions import MOD, AffineExpr, Binary, Constant, Variable
from barrierc.ir.builtin.affine_simplify import linear_factors
from barrierc.ir.builtin.attributes import IntegerAttr, integer_attr
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.dialect import op_named
from barrierc.ir.signature import NO_ATTRIBUTES, signature
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Value, new_operation
from barrierc.rewrite.bodies import inline_region
from barrierc.rewrite.canonical.affine.compose import canonical, composed, joined, minimal
from barrierc.rewrite.canonical.affine.ranges import narrowed, pruned
from barrierc.rewrite.canonical.memref.access import fold_casts, global_initializer
from barrierc.rewrite.constants import Constants
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

Folded = Operation | Value | Attribute | Sequence[Value | Attribute] | None

EXTREMES = {"affine.min": min, "affine.max": max}
MOST_MERGED = 32  # results; else a chain of minima would take quadratic time
ACCESSES = [f"affine.{name}" for name in ("load", "store", "vector_load", "vector_store")]

for _name in ("affine.store", "affine.prefetch"):
    op_named(_name).folder(fold_casts)


def numbers_in(constants: Constants) -> list[int | None]:
    return [each.value if isinstance(each, IntegerAttr) else None for each in constants]


def _operand_behind(map: AffineMap, operands: Sequence[Value]) -> Value | None:
    """The operand that the map's only result is."""
    only = map.results[0] if len(map.results) == 1 else None
    if not isinstance(only, Variable):
        return None
    return operands[only.position + (map.dim_count if only.symbolic else 0)]


@op_named("affine.apply").folder
@shallow()
def fold_apply(op: Operation, constants: Constants) -> Folded:
    map: AffineMap = op.get("map")
    plain = _operand_behind(map, op.operands)
    if plain is not None:
        return plain
    is_fed = any(each is not None for each in constants)
    result = map.apply(numbers_in(constants))[0] if is_fed else map.results[0]
    if isinstance(result, Constant):
        return integer_attr(result.value, INDEX)
    return POISON if _is_undefined(result) else None


def _is_undefined(expression: AffineExpr) -> bool:
    """Whether it divides a number by zero, or takes one modulo a number that is not positive."""
    if not (expression.divides and isinstance(expression, Binary)):
        return False
    operator, left, right = expression.operator, expression.left, expression.right
    if isinstance(left, Constant) and isinstance(right, Constant):
        return operator == MOD or right.value == 0
    return _is_undefined(left) or _is_undefined(right)


@op_named("affine.min").folder
@op_named("affine.max").folder
def fold_extreme(op: Operation, constants: Constants) -> Folded:
    map = op.get("map")
    pairs = zip(map.apply(numbers_in(constants)), map.results, strict=True)
    folded = map.with_results([new if isinstance(new, Constant) else old for new, old in pairs])
    numbers = [each.value for each in folded.results if isinstance(each, Constant)]
    if len(numbers) == len(folded.results):
        return integer_attr(EXTREMES[op.name](numbers), INDEX)
    if folded is not map:
        op.set_attribute("map", folded)
        return op
    return _operand_behind(map, op.operands) if map.dim_count == 0 else None


@op_named("affine.load").folder
@shallow("memref.cast", "memref.get_global")
def fold_load(op: Operation, constants: Constants) -> Folded:
    contents = global_initializer(op.operands[0])
    if contents is None:
        return fold_casts(op, constants)
    if contents.is_splat:
        return contents.element()
    position = 0
    indices = op.get("map").evaluate([None] * len(constants[1:]))
    for at, extent in zip(indices, contents.type.shape, strict=True):
        if at is None or not 0 <= at < extent:
            return None
        position = position * extent + at
    return contents.element(position)


@PATTERNS.on("affine.apply", "affine.prefetch", *EXTREMES, *ACCESSES)
def compose_map(op: Operation, b: Rewriter) -> Operation | None:
    old: AffineMap = op.get("map")
    start = op.operand_count() - old.input_count
    inputs = op.operands[start:]
    map, operands = minimal(old, inputs)
    map = narrowed(map, operands)
    if map is old and operands == inputs:
        return None
    own, operands = op.signature, op.operands[:start] + operands
    properties = own.properties.copy()
    properties["map"] = map
    types = [each.type for each in operands]
    made = signature(own.definition, types, own.result_types, properties, NO_ATTRIBUTES)
    return b.insert(new_operation(made, operands, b.location))


@PATTERNS.on(*EXTREMES)
def drop_repeated_results(op: Operation, b: Rewriter) -> Value | None:
    map = op.get("map")
    unique = map.with_results(list(dict.fromkeys(map.results)))
    if len(unique.results) == 1:
        return b.value("affine.apply", op.operands, map=unique)
    return None if unique is map else b.value(op.name, op.operands, map=unique)


@PATTERNS.on(*EXTREMES)
def merge_nested_extremes(op: Operation, b: Rewriter) -> Value | None:
    """`min(a, min(b, c))` is `min(a, b, c)`."""
    map = op.get("map")
    given = dict(zip(map.inputs(), op.operands, strict=True))
    nested = [given[each].defined_by(op.name) if each in given else None for each in map.results]
    if not any(nested):
        return None
    kept = [result for result, inner in zip(map.results, nested, strict=True) if inner is None]
    parts = [(inner.get("map"), inner.operands) for inner in nested if inner is not None]
    if len(kept) + sum(len(part.results) for part, _ in parts) > MOST_MERGED:
        return None
    map, operands = joined([(map.with_results(kept), op.operands), *parts])
    return b.value(op.name, operands, map=map)


@PATTERNS.on(*EXTREMES)
def sort_results(op: Operation, b: Rewriter) -> Value | None:
    map = op.get("map")
    factors = {result: linear_factors(result, map.inputs()) for result in map.results}
    if None in factors.values():
        return None
    ordered = map.with_results(sorted(map.results, key=lambda result: factors[result] or []))
    return None if ordered is map else b.value(op.name, op.operands, map=ordered)


def _tighten_bound(op: Operation, side: str, constants: Constants) -> bool:
    old = op.get(f"{side}BoundMap")
    if not old.input_count and old.single_constant() is not None:
        return False
    start = op.signature.operand_spans()[f"{side}BoundOperands"][0]
    values = old.evaluate(numbers_in(constants[start : start + old.input_count]))
    numbers = [each for each in values if each is not None]
    operands: list[Value] = []
    if len(numbers) == len(values):
        map = constant_map(max(numbers) if side == "lower" else min(numbers))
    else:
        map, operands = minimal(*bounds_of(op, side))
        map = pruned(map, operands, side == "lower")
    if map is old:
        return False
    op.set_group(f"{side}BoundOperands", operands)
    op.set_attribute(f"{side}BoundMap", map)
    return True


def _results_of_empty_loop(op: Operation, trips: int | None) -> list[Value] | None:
    counter, *carried = op.regions[0].entry.arguments
    yielded, inits = op.regions[0].entry.terminator().operands, op.group("inits")
    if yielded == carried:
        return inits
    in_place = all(
        new is old or new not in carried for new, old in zip(yielded, carried, strict=True)
    )
    if trips is None or counter in yielded or not (in_place or trips == 1):
        return None
    first: dict[Value, Value] = dict(zip(carried, inits, strict=True))
    return [first.get(each, each) for each in yielded]


@op_named("affine.for").folder
def fold_for(op: Operation, constants: Constants) -> Folded:
    # The upper bound's operands come later, so changing them leaves the lower's in place.
    changed = [_tighten_bound(op, side, constants) for side in reversed(SIDES)]
    counted, body = constant_range(op), op.regions[0].entry
    trips = None if counted is None else len(counted[:2])
    results: list[Value] | None = None
    if trips == 0:
        results = op.group("inits")
    elif body.first is body.last:
        results = _results_of_empty_loop(op, trips)
    return results or (op if any(changed) else None)


@op_named("affine.parallel").folder
def fold_parallel(op: Operation, constants: Constants) -> Folded:
    old = [parallel_map(op, side) for side in SIDES]
    new = [composed(*each) for each in old]
    if new == old:
        return None
    op.set_operands(new[0][1] + new[1][1])
    for side, (map, _) in zip(SIDES, new, strict=True):
        op.set_attribute(f"{side}BoundsMap", map)
    return op


@op_named("affine.if").folder
def fold_if(op: Operation, constants: Constants) -> Folded:
    condition = op.get("condition")
    old = (condition.constraints, op.operands)
    is_fed = any(each.defined_by("affine.apply") for each in op.operands)
    map, operands = minimal(*old) if is_fed else canonical(*old)
    if (map, operands) == old:
        return None
    op.set_operands(operands)
    op.set_attribute("condition", integer_set(map, condition.equalities))
    return op


@PATTERNS.on("affine.if")
def simplify_if(op: Operation, b: Rewriter) -> Operation | list[Value] | None:
    condition, otherwise = op.get("condition"), op.regions[1]
    if otherwise.blocks and not op.results and otherwise.entry.first is otherwise.entry.last:
        b.erase_block(otherwise.entry)
        return op
    number = condition.constraints.single_constant()
    if number is None or not condition.equalities[0]:
        return None
    taken = op.regions[int(number != 0)]
    return inline_region(b, op, taken) if taken.blocks else []
