"""Comparisons, and the selections made on them."""

from __future__ import annotations

from barrierc.dialects.ub import POISON
from barrierc.ir.builtin.attributes import FloatAttr, bool_attr
from barrierc.ir.builtin.floats import FloatFormat
from barrierc.ir.builtin.shaped import lane_width
from barrierc.ir.builtin.types import I1, IntegerType
from barrierc.ir.dialect import op_named
from barrierc.ir.traits import constant_integer, constant_of
from barrierc.ir.tree import Operation
from barrierc.rewrite.canonical.arith.casts import EXTENSIONS, narrow_operands
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.constants import Constants, Folded, filled, map_lanes, uniform_integer
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter
from barrierc.semantics import softfloat
from barrierc.semantics.integers import COMPARISONS, NEGATED, SWAPPED, bounds

PATTERNS = Patterns()

TRUE, FALSE = bool_attr(True), bool_attr(False)


@op_named("arith.cmpi").folder
@shallow(*EXTENSIONS)
def fold_integer_comparison(op: Operation, constants: Constants) -> Folded | Operation:
    (a, b), predicate, type = op.operands, op.get("predicate"), op.result.type
    holds, width = COMPARISONS[predicate], lane_width(a.type)
    if a is b:
        return filled(type, holds(0, 0, width))
    test = (predicate, uniform_integer(constants[1]))
    narrow = a.op.operands[0] if a.op is not None and a.op.name in EXTENSIONS else a
    if test == ("ne", 0) and narrow.type is type:
        return narrow
    if a.type is type and test == ("eq", -1):
        return a
    if constants[0] is not None and constants[1] is None:
        op.set_attribute("predicate", SWAPPED[predicate])
        op.set_operands([b, a])
        return op
    if constants[0] is None or POISON in constants:
        return None
    return map_lanes(type, lambda x, y: holds(x, y, width), constants)


@PATTERNS.on("arith.cmpi")
def compare_before_extending(op: Operation, b: Rewriter) -> Replacement:
    extensions = narrow_operands(op)
    if extensions is None or op.get("predicate") not in ("eq", "ne"):
        return None
    narrow = [each.operands[0] for each in extensions]
    return b.value(op.name, *narrow, predicate=op.get("predicate"))


@PATTERNS.on("arith.xori", benefit=3)
def negate_comparison(op: Operation, b: Rewriter) -> Replacement:
    comparison = op.operands[0].defined_by("arith.cmpi")
    if comparison is None or constant_of(op.operands[1]) is not TRUE:
        return None
    opposite = NEGATED[comparison.get("predicate")]
    return b.value(comparison.name, *comparison.operands, predicate=opposite)


@op_named("arith.cmpf").folder
@shallow()
def fold_float_comparison(op: Operation, constants: Constants) -> Folded:
    known = [each for each in constants if isinstance(each, FloatAttr)]
    if len(known) == 2 or (known and known[0].type.format.is_nan(known[0].bits)):
        order = softfloat.order(known[0].type.format, known[0].bits, known[-1].bits)
        return bool_attr(order in softfloat.COMPARISONS[op.get("predicate")])
    return None


def _rounding_may_matter(format: FloatFormat, bound: int, width: int, value_bits: int) -> bool:
    """Whether an integer might round across `bound` on its way to this format."""
    if width <= format.precision or softfloat.is_zero(format, bound):
        return False
    significand, power = format.split(bound if format.is_finite(bound) else format.largest())
    exponent = significand.bit_length() - 1 + power
    if format.is_finite(bound):
        return format.precision <= exponent <= value_bits
    return exponent < value_bits


@PATTERNS.on("arith.cmpf")
def compare_before_converting(op: Operation, b: Rewriter) -> Replacement:
    """`sitofp(x) < 4.5` becomes `x <= 4`."""
    conversion, bound = op.operands[0].op, constant_of(op.operands[1])
    if conversion is None or conversion.name not in ("arith.sitofp", "arith.uitofp"):
        return None
    if not isinstance(bound, FloatAttr) or bound.type.format.is_nan(bound.bits):
        return None
    x, signed, format = conversion.operands[0], conversion.name == "arith.sitofp", bound.type.format
    width = lane_width(x.type)
    if _rounding_may_matter(format, bound.bits, width, width - signed):
        return None
    orders = {each for each in softfloat.COMPARISONS[op.get("predicate")] if each is not None}
    least, greatest = (softfloat.rounded(format, (end, 1)) for end in bounds(signed, width))
    if len(orders) in (0, 3):
        return constant(b, bool(orders), I1)
    for end, side in ((greatest, -1), (least, 1)):
        if softfloat.order(format, end, bound.bits) == side:
            return constant(b, side in orders, I1)
    if not format.is_finite(bound.bits):
        return None
    numerator, denominator = softfloat.ratio(format, bound.bits)
    if numerator % denominator:
        if (-1 in orders) == (1 in orders):
            return constant(b, 1 in orders, I1)
        # The whole part lies toward zero from the bound, so equality goes with that side.
        orders = orders | {0} if (-1 if numerator > 0 else 1) in orders else orders - {0}
    whole = softfloat.to_whole((numerator, denominator), softfloat.TOWARD_ZERO)
    if whole > bounds(signed, width)[1]:
        return None
    relation = next(name for name, held in softfloat.RELATIONS.items() if set(held) == orders)
    predicate = relation if relation in COMPARISONS else ("s" if signed else "u") + relation
    return b.value("arith.cmpi", x, constant(b, whole, x.type), predicate=predicate)


@op_named("arith.select").folder
@shallow("arith.cmpi")
def fold_selection(op: Operation, constants: Constants) -> Folded:
    condition, if_true, if_false = op.operands
    choice = uniform_integer(constants[0])
    if if_true is if_false or choice is not None:
        return if_true if choice else if_false
    if POISON in constants[1:]:
        return if_false if constants[1] is POISON else if_true
    if constants[1:] == [TRUE, FALSE]:
        return condition
    comparison = condition.defined_by("arith.cmpi")
    if comparison is not None and set(comparison.operands) == {if_true, if_false}:
        return {"eq": if_false, "ne": if_true}.get(comparison.get("predicate"))
    if constants[0] is POISON:
        return None
    return map_lanes(op.result.type, lambda chosen, x, y: x if chosen else y, constants)


@PATTERNS.on("arith.select", benefit=3)
def select_on_negation(op: Operation, b: Rewriter) -> Replacement:
    condition, if_true, if_false = op.operands
    negation = condition.defined_by("arith.xori")
    if negation is None or constant_of(negation.operands[1]) is not TRUE:
        return None
    return b.value(op.name, negation.operands[0], if_false, if_true)


@PATTERNS.on("arith.select", benefit=3)
def select_as_negation(op: Operation, b: Rewriter) -> Replacement:
    condition, if_true, if_false = op.operands
    if constant_of(if_true) is not FALSE or constant_of(if_false) is not TRUE:
        return None
    return b.value("arith.xori", condition, constant(b, 1, I1))


@PATTERNS.on("arith.select", benefit=2)
def select_twice_on_one_condition(op: Operation, b: Rewriter) -> Replacement:
    for side in (2, 1):
        inner = op.operands[side].defined_by(op.name)
        if inner is not None and inner.operands[0] is op.operands[0]:
            operands = list(op.operands)
            operands[side] = inner.operands[side]
            return b.value(op.name, *operands)
    return None


@PATTERNS.on("arith.select", benefit=2)
def select_as_extreme(op: Operation, b: Rewriter) -> Replacement:
    condition, *choices = op.operands
    comparison = condition.defined_by("arith.cmpi")
    if comparison is None or comparison.operands not in (choices, choices[::-1]):
        return None
    predicate = comparison.get("predicate")
    if predicate in ("eq", "ne"):
        return None
    smaller = (predicate[1] == "l") == (comparison.operands == choices)
    return b.value(f"arith.{'min' if smaller else 'max'}{predicate[0]}i", *comparison.operands)


@PATTERNS.on("arith.select")
def select_as_extension(op: Operation, b: Rewriter) -> Replacement:
    """Choosing between 1 and 0 is extending the condition."""
    (condition, *choices), type = op.operands, op.result.type
    if not isinstance(type, IntegerType) or type.width == 1:
        return None
    numbers = [constant_integer(choice) for choice in choices]
    if numbers == [0, 1]:
        condition = b.value("arith.xori", condition, constant(b, 1, I1))
    elif numbers != [1, 0]:
        return None
    return b.value("arith.extui", condition, result=type)
