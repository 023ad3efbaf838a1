"""Expands rounding divisions and scaled conversions, and on request more, into plain arith ops.

%0 = arith.maxsi %a, %b      =>   %0 = arith.cmpi sgt, %a, %b
                                  %1 = arith.select %0, %a, %b
"""

from __future__ import annotations

from barrierc.dialects.arith.ops import OP_COMPUTING
from barrierc.ir.builtin.floats import IEEE
from barrierc.ir.builtin.shaped import element_of, lane_width
from barrierc.ir.builtin.types import integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.expansion.divisions import ROUNDING_DIVISIONS
from barrierc.passes.expansion.formulas import Formula
from barrierc.passes.expansion.small_floats import CONVERSIONS, E8M0, Expansion
from barrierc.passes.options import Option, Options
from barrierc.rewrite.constants import lane_format
from barrierc.rewrite.conversion.driver import Target, convert
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter
from barrierc.semantics.operations import operation_of

OPTIONS = (
    Option("include-bf16", False, "Also conversions between bf16 and f32"),
    Option("include-f8e8m0", False, "Also conversions to and from f8E8M0FNU"),
    Option("include-f8", False, "Also conversions to and from the signed floats of 8 bits"),
    Option("include-f4e2m1", False, "Also conversions to and from f4E2M1FN"),
    Option("include-flush-denormals", False, "Also arith.flush_denormals"),
    Option("include-min-max-f", False, "Also the minimum and maximum of floats"),
    Option("include-min-max-i", False, "Also the minimum and maximum of integers"),
)

SCALING, SMALL_FLOATS, FLUSHING, FLOAT_EXTREMES, INTEGER_EXTREMES = (Patterns() for _ in range(5))
ON_REQUEST = {
    "include-flush-denormals": FLUSHING,
    "include-min-max-f": FLOAT_EXTREMES,
    "include-min-max-i": INTEGER_EXTREMES,
}

# The comparison by which the first operand wins.
INTEGER_ORDERS = {"smax": "sgt", "smin": "slt", "umax": "ugt", "umin": "ult"}
FLOAT_ORDERS = {"maximum": "ugt", "maxnum": "ugt", "minimum": "ult", "minnum": "ult"}


def run(root: Operation, options: Options) -> None:
    rules = sum((each for name, each in ON_REQUEST.items() if options[name]), SCALING)
    rules += ROUNDING_DIVISIONS
    target = Target(legal=["arith", "vector"], illegal=rules.rules)
    for name in SMALL_FLOATS.rules:
        target.allow_if(name, lambda op: _conversion_for(op, options) is None)
    convert(root, rules + SMALL_FLOATS.given(options), target)


def _conversion_for(op: Operation, options: Options) -> Expansion | None:
    source, result = element_of(op.operands[0].type), element_of(op.result.type)
    extends = lane_width(source) < lane_width(result)
    narrow, wide = (source, result) if extends else (result, source)
    for option, (small, partner, extend, truncate) in CONVERSIONS.items():
        if options[option] and narrow in small and partner in (None, wide):
            return extend if extends else truncate
    return None


@SMALL_FLOATS.on("arith.extf", "arith.truncf", converts=False)
def expand_conversion(op: Operation, b: Rewriter, options: Options) -> Value | None:
    expand = _conversion_for(op, options)
    f = Formula(b, op.result.type, op.attribute("fastmath"))
    return None if expand is None else expand(f, op)


def _scale(f: Formula, op: Operation) -> Value:
    """In the formula's type. Of a wide scale only the exponent counts."""
    scale = op.value("scale")
    if lane_width(scale.type) >= 16 and E8M0 is not None:
        scale = f.cast("truncf", scale, E8M0, fastmath=f.fastmath)
    if element_of(scale.type) is not E8M0:
        raise Decline("the scale is neither f8E8M0FNU nor a float of 16 bits or more")
    return f.cast("extf", scale, f.element, fastmath=f.fastmath)


@SCALING.on("arith.scaling_extf", converts=False)
def expand_scaled_extension(op: Operation, b: Rewriter) -> Value:
    f = Formula(b, op.result.type, op.attribute("fastmath"))
    scale = _scale(f, op)
    wide = f.cast("extf", op.value("in"), f.element, fastmath=f.fastmath)
    return f("mulf", wide, scale, fastmath=f.fastmath)


@SCALING.on("arith.scaling_truncf", converts=False)
def expand_scaled_truncation(op: Operation, b: Rewriter) -> Value:
    f = Formula(b, op.type_of("in"), op.attribute("fastmath"))
    unscaled = f("divf", op.value("in"), _scale(f, op), fastmath=f.fastmath)
    return f("truncf", unscaled, result=op.result.type, extra=op.signature.properties)


@FLUSHING.on("arith.flush_denormals", converts=False)
def expand_flush(op: Operation, b: Rewriter) -> Value:
    f, format = Formula(b, op.result.type), lane_format(op.result.type)
    if format.specials != IEEE or format.explicit_one:
        raise Decline("only floats that are laid out as IEEE 754 says are expanded")
    bits, above_fraction = f.bits_of(op.operands[0]), -1 << format.fraction_bits
    exponent_mask, without_fraction, zero = f.constants(
        integer(format.width), above_fraction & (format.sign_bit - 1), above_fraction, 0
    )
    is_denormal = f.compare("eq", f("andi", bits, exponent_mask), zero)
    flushed = f("select", is_denormal, f("andi", bits, without_fraction), bits)
    return f.cast("bitcast", flushed, f.element)


@INTEGER_EXTREMES.on(*map(OP_COMPUTING.__getitem__, INTEGER_ORDERS), converts=False)
def expand_integer_extreme(op: Operation, b: Rewriter) -> Value:
    f = Formula(b, op.result.type)
    return f("select", f.compare(INTEGER_ORDERS[operation_of(op)], *op.operands), *op.operands)


@FLOAT_EXTREMES.on(*map(OP_COMPUTING.__getitem__, FLOAT_ORDERS), converts=False)
def expand_float_extreme(op: Operation, b: Rewriter) -> Value:
    f, operation, (left, right) = Formula(b, op.result.type), operation_of(op), op.operands
    chosen = f("select", f.compare_floats(FLOAT_ORDERS[operation], left, right), left, right)
    spreads_nan = operation in ("maximum", "minimum")
    if spreads_nan and "nsz" not in op.get("fastmath"):
        # Zeros compare equal, yet -0 is the lesser. Other equal floats have equal bits.
        merged = f("andi" if operation == "maximum" else "ori", f.bits_of(left), f.bits_of(right))
        tie = f.cast("bitcast", merged, f.element)
        chosen = f("select", f.compare_floats("oeq", left, right), tie, chosen)
    tested = right if spreads_nan else left
    return f("select", f.compare_floats("uno", tested, tested), right, chosen)
