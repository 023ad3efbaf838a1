"""The operations on floats that take more than one instruction."""

from __future__ import annotations

import math

from barrierc.ir.builtin.elements import lanes_of
from barrierc.ir.builtin.shaped import lane_count, lane_width, shaped_like
from barrierc.ir.builtin.types import I1, integer
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Value
from barrierc.passes.lowering.to_spirv.arithmetic.formulas import Formula, Recipes
from barrierc.rewrite.constants import from_lanes, lane_format

RECIPES = Recipes()
# For a target that lacks the one instruction.
SUBSTITUTES = Recipes()


@RECIPES.of("fcmp")
def comparison(f: Formula, left: Value, right: Value) -> Value:
    predicate = f.op.get("predicate")
    if predicate in ("true", "false"):
        return f.constant(predicate == "true")
    if predicate not in ("ord", "uno") or f.environment.is_kernel:
        return f.compare_floats(predicate, left, right)
    if f.has_flag("nnan"):
        return f.constant(predicate == "ord")
    is_unordered = f("LogicalOr", f("IsNan", left), f("IsNan", right))
    return is_unordered if predicate == "uno" else f("LogicalNot", is_unordered)


@RECIPES.of("maximum", "minimum")
def extreme_or_nan(f: Formula, left: Value, right: Value) -> Value:
    which = f.operation[:3]
    name = f"GL.F{which.title()}" if f.environment.allows("Shader") else f"CL.f{which}"
    extreme = f(name, left, right)
    if f.has_flag("nnan"):
        return extreme
    left_is_nan, right_is_nan = f("IsNan", left), f("IsNan", right)
    return f("Select", right_is_nan, right, f("Select", left_is_nan, left, extreme))


@RECIPES.of("isfinite", "isnormal")
def classify(f: Formula, value: Value) -> Value:
    """Only OpenCL has these instructions."""
    if f.environment.is_kernel:
        return f.compute(f.operation, value)
    magnitude = f.compute("fabs", value)
    is_finite = f.compare_floats("olt", magnitude, f.real(math.inf, value.type))
    if f.operation == "isfinite":
        return is_finite
    format = lane_format(f.source)
    least = f.real(format.decode(1 << format.fraction_bits), value.type)
    return f("LogicalAnd", is_finite, f.compare_floats("oge", magnitude, least))


@RECIPES.of("expm1")
def exponential_less_one(f: Formula, value: Value) -> Value:
    return f("FSub", f.compute("exp", value), f.real(1))


@RECIPES.of("log1p")
def logarithm_of_one_more(f: Formula, value: Value) -> Value:
    return f.compute("log", f("FAdd", f.real(1), value))


@RECIPES.of("sincos")
def sine_and_cosine(f: Formula, value: Value) -> list[Value]:
    return [f.compute("sin", value), f.compute("cos", value)]


@SUBSTITUTES.of("log10")
def decimal_logarithm(f: Formula, value: Value) -> Value:
    scale = f.real(math.log10(math.e))
    return f("FMul", f.compute("log", value), scale)


@SUBSTITUTES.of("copysign")
def copy_sign(f: Formula, magnitude: Value, sign: Value) -> Value:
    width, count = lane_width(f.type), lane_count(f.type)
    word, sign_bit = integer(width), 1 << width - 1
    bits = shaped_like(f.type, word)
    masks = [f.constant(each, word) for each in (sign_bit, sign_bit - 1)]
    if count > 1:
        masks = [
            f.b.value("spirv.CompositeConstruct", [each] * count, result=bits) for each in masks
        ]
    sign_mask, magnitude_mask = masks
    magnitude, sign = (f("Bitcast", each, result=bits) for each in (magnitude, sign))
    parts = f("BitwiseAnd", magnitude, magnitude_mask), f("BitwiseAnd", sign, sign_mask)
    return f("Bitcast", f("BitwiseOr", *parts), result=f.type)


@SUBSTITUTES.of("round")
def round_away(f: Formula, value: Value) -> Value:
    zero, one, half = f.real(0), f.real(1), f.real(0.5)
    magnitude = f.compute("fabs", value)
    whole = f.compute("floor", magnitude)
    goes_up = f.compare_floats("oge", f("FSub", magnitude, whole), half)
    return copy_sign(f, f("FAdd", whole, f("Select", goes_up, one, zero)), value)


# GLSL's Pow is undefined for a negative base, and for zero to a power that is not positive.


def _power_of_magnitude(f: Formula, base: Value, exponent: Value) -> Value:
    return f("GL.Pow", f.compute("fabs", base), exponent)


def _is_negative(f: Formula, value: Value) -> Value:
    return f.compare_floats("olt", value, f.real(0))


def _by_logarithm(f: Formula, base: Value, exponent: Value) -> Value:
    return f.compute("exp", f("FMul", exponent, f.compute("log", base)))


@RECIPES.of("pow")
def power(f: Formula, base: Value, exponent: Value) -> Value:
    if not f.environment.allows("Shader"):
        return f.compute("pow", base, exponent)
    lanes = lanes_of(constant_of(f.op.operands[1])) or ()
    known = [lane_format(f.source).decode(bits) for bits in lanes]
    if known and all(each.is_integer() and each for each in known):
        return _whole_power(f, base, exponent, [int(each) % 2 for each in known])
    is_fraction = known and all(math.isfinite(each) and not each.is_integer() for each in known)
    if is_fraction or f.has_flag("afn"):
        return _by_logarithm(f, base, exponent)
    return _any_power(f, base, exponent)


def _whole_power(f: Formula, base: Value, exponent: Value, odd_lanes: list[int]) -> Value:
    result = _power_of_magnitude(f, base, exponent)
    if not any(odd_lanes):
        return result
    flips, negated = _is_negative(f, base), f("FNegate", result)
    if not all(odd_lanes):
        mask = shaped_like(f.type, I1)
        flips = f(
            "LogicalAnd", flips, f("Constant", result=mask, value=from_lanes(mask, odd_lanes))
        )
    return f("Select", flips, negated, result)


def _any_power(f: Formula, base: Value, exponent: Value) -> Value:
    def has_fraction(value: Value) -> Value:
        return f.compare_floats("une", f.compute("floor", value), value)

    magnitude, zero, one = f.compute("fabs", base), f.real(0), f.real(1)
    of_zero = f("Select", f.compare_floats("olt", exponent, zero), f.real(math.inf), zero)
    result = f("GL.Pow", magnitude, exponent)
    is_zero = f.compare_floats("oeq", base, zero)
    is_number = f.compare_floats("oeq", exponent, exponent)
    result = f("Select", f("LogicalAnd", is_zero, is_number), of_zero, result)
    is_odd = has_fraction(f("FMul", exponent, f.real(0.5)))
    of_negative = f("Select", is_odd, f("FNegate", result), result)
    of_negative = f("Select", has_fraction(exponent), f.real(math.nan), of_negative)
    result = f("Select", f.compare_floats("olt", base, zero), of_negative, result)
    is_trivial = f.compare_floats("oeq", exponent, zero), f.compare_floats("oeq", base, one)
    return f("Select", f("LogicalOr", *is_trivial), one, result)


@RECIPES.of("powi")
def integer_power(f: Formula, base: Value, exponent: Value) -> Value:
    exponent = f.extend(exponent, True, f.op.operands[1].type)
    if not f.environment.allows("Shader"):
        return f.compute("powi", base, exponent, result=f.type)
    result = _power_of_magnitude(f, base, f("ConvertSToF", exponent, result=f.type))
    flips = f("LogicalAnd", _is_negative(f, base), f.lowest_bit(exponent))
    result = f("Select", flips, f("FNegate", result), result)
    return f("Select", f("IEqual", exponent, f.constant(0, exponent.type)), f.real(1), result)
