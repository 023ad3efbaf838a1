"""Simplifies affine maps by the ranges of the loop counters among their operands."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from barrierc.dialects.affine.loops import constant_range
from barrierc.ir.builtin.affine import AffineMap
from barrierc.ir.builtin.affine_expressions import (
    ADD,
    MOD,
    MUL,
    AffineExpr,
    Binary,
    Constant,
    combine,
    compute,
    constant,
)
from barrierc.ir.tree import BlockArgument, Value

Range = tuple[int, int]  # the least and the greatest value


def _counter_range(value: Value) -> Range | None:
    """None unless it counts through a loop with constant bounds."""
    if not (isinstance(value, BlockArgument) and value is value.block.arguments[0]):
        return None
    loop = value.block.parent()
    counted = constant_range(loop) if loop and loop.name == "affine.for" else None
    return (counted[0], counted[-1]) if counted else None


def _by_input(map: AffineMap, ranges: Sequence[Range | None]) -> dict[AffineExpr, Range]:
    pairs = zip(map.inputs(), ranges, strict=True)
    return {each: values for each, values in pairs if values is not None}


def _range_of(expression: AffineExpr, ranges: dict[AffineExpr, Range]) -> Range | None:
    if isinstance(expression, Constant):
        return expression.value, expression.value
    if not isinstance(expression, Binary):
        return ranges.get(expression)
    operator = expression.operator
    left, right = _range_of(expression.left, ranges), _range_of(expression.right, ranges)
    if right is None or (operator not in (ADD, MUL) and right[0] <= 0):
        return None
    if operator == MOD and not (left and _in_one_period(left, right)):
        return 0, right[1] - 1
    corners = [compute(operator, a, b) for a in left or () for b in right]
    numbers = [corner for corner in corners if corner is not None]
    return (min(numbers), max(numbers)) if len(numbers) == 4 else None


def _in_one_period(values: Range, divisor: Range) -> bool:
    return divisor[0] == divisor[1] > 0 and values[0] // divisor[0] == values[1] // divisor[0]


def _narrowed(expression: AffineExpr, ranges: dict[AffineExpr, Range]) -> AffineExpr:
    if not isinstance(expression, Binary):
        return expression
    left, right = _narrowed(expression.left, ranges), _narrowed(expression.right, ranges)
    expression = combine(expression.operator, left, right)
    if not isinstance(expression, Binary) or expression.operator in (ADD, MUL):
        return expression
    values, dividend = _range_of(expression, ranges), _range_of(expression.left, ranges)
    if values is not None and values[0] == values[1]:
        return constant(values[0])
    divisor = expression.right
    if expression.operator == MOD and dividend and isinstance(divisor, Constant):
        return expression.left if dividend[0] >= 0 and dividend[1] < divisor.value else expression
    return expression


def narrowed(map: AffineMap, operands: Sequence[Value]) -> AffineMap:
    """Drop the divisions that loops decide: `i mod 8` is `i` where `i` runs from 0 to 7."""
    if not map.divides():
        return map
    return _narrowed_map(map, tuple([_counter_range(each) for each in operands]))


@cache
def _narrowed_map(map: AffineMap, inputs: tuple[Range | None, ...]) -> AffineMap:
    ranges = _by_input(map, inputs)
    return map.with_results([_narrowed(result, ranges) for result in map.results])


def pruned(map: AffineMap, operands: Sequence[Value], greatest: bool) -> AffineMap:
    """Drop the results that can never be the least or, if `greatest`, the greatest."""
    ranges = _by_input(map, [_counter_range(each) for each in operands])
    kept: dict[AffineExpr, Range | None] = {}
    for result in map.results:
        values = _range_of(result, ranges) if operands else None
        if values is not None and values[0] == values[1]:
            result = constant(values[0])
        kept[result] = (-values[1], -values[0]) if values and greatest else values
    for result, values in list(kept.items()):
        others = [each for other, each in kept.items() if each and other is not result]
        if values is not None and any(each[1] <= values[0] for each in others):
            del kept[result]
    return map.with_results(list(kept))
