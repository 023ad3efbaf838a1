"""Folders and patterns of the index dialect.

An index may turn out to have 32 bits or 64, so a fold must hold for both.
"""

from __future__ import annotations

from barrierc.dialects.index import BINARY_OPS, index
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import IntegerAttr, bool_attr, integer_attr
from barrierc.ir.builtin.types import I1, INDEX, bit_width
from barrierc.ir.declaration import COMMUTATIVE
from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import constant_integer, constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.constants import Constants, Folded, uniform_integer
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter
from barrierc.semantics.integers import BINARY, CASTS, COMPARISONS, UNSIGNED, bounds
from barrierc.semantics.operations import operation_of

PATTERNS = Patterns()

WIDTHS = (64, 32)
NEUTRAL = {"index.add": 0, "index.sub": 0, "index.mul": 1}
# Which operands of a comparison can be bounded: whether signed, and whether from above.
LIMITERS = {
    "index.mins": (True, True),
    "index.minu": (False, True),
    "index.maxs": (True, False),
    "index.maxu": (False, False),
}


@index.materializer
def materialize(b: Builder, attribute: Attribute, type: Type) -> Value | None:
    name = {INDEX: "index.constant", I1: "index.bool.constant"}.get(type)
    if name is None or not isinstance(attribute, IntegerAttr) or attribute.type is not type:
        return None
    return b.value(name, value=attribute)


def fold_binary(op: Operation, constants: Constants) -> Folded:
    a, b = (uniform_integer(each) for each in constants)
    if a is not None and b is not None:
        wide, narrow = (BINARY[operation_of(op)](a, b, width) for width in WIDTHS)
        if wide is None:
            return None
        overflows = narrow is None and b == -1  # a quotient, which is then undefined in 32 bits
        return integer_attr(wide, INDEX) if overflows or UNSIGNED(wide, 32) == narrow else None
    if b is not None and b == NEUTRAL.get(op.name):
        return op.operands[0]
    return constants[1] if op.name == "index.mul" and b == 0 else None


def combine_constants(op: Operation, b: Rewriter) -> Replacement:
    """`(x + 1) + 2` becomes `x + 3`."""
    inner = op.operands[0].defined_by(op.name)
    if inner is None or None in (constant_of(op.operands[1]), constant_of(inner.operands[1])):
        return None
    both = b.fold(op.name, op.operands[1], inner.operands[1])
    if both.op is not None and constant_of(both) is None:
        b.erase(both.op)
        return None
    return b.value(op.name, inner.operands[0], both)


for _definition in BINARY_OPS:
    _definition.folder(fold_binary)
    if _definition.has(COMMUTATIVE):
        PATTERNS.on(_definition.name)(combine_constants)


def fold_cast(op: Operation, constants: Constants) -> Folded:
    number, view, type = uniform_integer(constants[0]), CASTS[operation_of(op)], op.result.type
    if number is None:
        return None
    if type is INDEX:
        return integer_attr(view(number, bit_width(op.operands[0].type)), type)
    wide, narrow = (integer_attr(view(number, width), type) for width in WIDTHS)
    return wide if wide is narrow else None


op_named("index.casts").folder(fold_cast)
op_named("index.castu").folder(fold_cast)


def _outcomes(predicate: str, limiter: str, limit: int, other: int, width: int) -> set[bool]:
    """What comparing `other` with a min or max against `limit` can give."""
    signed, from_above = LIMITERS[limiter]
    least, greatest = bounds(signed, width)
    within = COMPARISONS[("s" if signed else "u") + ("le" if from_above else "ge")]
    # A comparison changes its answer only at these points.
    points = {limit, other - 1, other, other + 1, 0, -1, *bounds(True, width), least, greatest}
    return {COMPARISONS[predicate](x, other, width) for x in points if within(x, limit, width)}


@op_named("index.cmp").folder
def fold_comparison(op: Operation, constants: Constants) -> Folded:
    predicate, left = op.get("pred"), op.operands[0].op
    a, b = (uniform_integer(each) for each in constants)
    outcomes: set[bool] = set()
    if op.operands[0] is op.operands[1]:
        outcomes = {COMPARISONS[predicate](0, 0, 64)}
    elif a is not None and b is not None:
        outcomes = {COMPARISONS[predicate](a, b, width) for width in WIDTHS}
    elif b is not None and left is not None and left.name in LIMITERS:
        limit = constant_integer(left.operands[1])
        if limit is not None:
            wide, narrow = (_outcomes(predicate, left.name, limit, b, width) for width in WIDTHS)
            outcomes = wide | narrow
    return bool_attr(outcomes.pop()) if len(outcomes) == 1 else None


@PATTERNS.on("index.cmp")
def compare_difference_with_zero(op: Operation, b: Rewriter) -> Replacement:
    """`x - y > 0` becomes `x > y`."""
    left, right = op.operands
    zero_on_right = constant_integer(right) == 0
    if not zero_on_right and constant_integer(left) != 0:
        return None
    difference = (left if zero_on_right else right).defined_by("index.sub")
    if difference is None or op.get("pred").startswith("u"):  # unsigned, x - y is never below 0
        return None
    operands = difference.operands if zero_on_right else difference.operands[::-1]
    return b.value(op.name, *operands, pred=op.get("pred"))
