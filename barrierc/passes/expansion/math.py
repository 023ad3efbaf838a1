"""Replaces math ops by textbook formulas in more common ones, with those formulas' accuracy.

%0 = math.tan %x      =>   %0 = math.sin %x
                           %1 = math.cos %x
                           %2 = arith.divf %0, %1
"""

from __future__ import annotations

import math
from collections.abc import Callable

from barrierc.ir.builtin.floats import IEEE, NAN_NEGATIVE_ZERO
from barrierc.ir.builtin.shaped import ShapedType, element_of
from barrierc.ir.builtin.types import F32, I32, I64, IntegerType, integer
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.passes.expansion.formulas import Formula
from barrierc.passes.options import Option, Options
from barrierc.rewrite.constants import integer_in, lane_format, uniform_float
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.patterns import Patterns, Rewriter

OPTIONS = (Option("ops", (), "Expand only these ops, named without `math.`"),)

Expansion = Callable[..., Value | None]  # takes the formula and the operands


def run(root: Operation, options: Options) -> None:
    rules = Patterns()
    for name in options["ops"] or EXPANSIONS:
        if name in EXPANSIONS:
            rules.on(f"math.{name}")(expand)
    rewrite_greedily(root, rules)


def expand(op: Operation, b: Rewriter) -> Value | None:
    type, name = op.result.type, op.name.removeprefix("math.")
    if isinstance(type, ShapedType) and not type.is_static() and name not in WITHOUT_CONSTANTS:
        return None
    if op.attribute("roundingmode") is not None:
        return None
    return EXPANSIONS[name](Formula(b, type, op.attribute("fastmath")), *op.operands)


def _clampf(f: Formula, value: Value, least: Value, most: Value) -> Value:
    flags = f.fastmath
    return f("maximumf", f("minimumf", value, most, fastmath=flags), least, fastmath=flags)


# Hyperbolic functions


def _half_of_exponentials(combine: str) -> Expansion:
    def formula(f: Formula, x: Value) -> Value:
        both = f(combine, f.math("exp", x), f.math("exp", f("negf", x)))
        return f("mulf", both, f.real(0.5))

    return formula


def _area(addend: float) -> Expansion:
    def formula(f: Formula, x: Value) -> Value:
        root = f.math("sqrt", f.math("fma", x, x, f.real(addend)))
        return f.math("log", f("addf", x, root))

    return formula


def _atanh(f: Formula, x: Value) -> Value:
    one = f.real(1)
    ratio = f("divf", f("addf", x, one), f("addf", f("negf", x), one))
    return f("mulf", f.math("log", ratio), f.real(0.5))


def _tanh(f: Formula, x: Value) -> Value:
    """Of the magnitude, so that the exponential cannot overflow."""
    zero, one, minus_two = f.real(0), f.real(1), f.real(-2)
    is_negative = f.cast("uitofp", f.compare_floats("olt", x, zero), f.element)
    sign = f("addf", f("mulf", is_negative, minus_two), one)
    small = f.math("exp", f("mulf", minus_two, f("mulf", sign, x)))
    return f("mulf", sign, f("divf", f("subf", one, small), f("addf", one, small)))


# Powers

CONSTANT_POWERS: dict[float, Callable[[Formula, Value], Value]] = {
    0: lambda f, x: f.real(1),
    1: lambda f, x: x,
    -1: lambda f, x: f("divf", f.real(1), x),
    0.5: lambda f, x: f.math("sqrt", x),
    -0.5: lambda f, x: f.math("rsqrt", x),
    2: lambda f, x: f("mulf", x, x),
    -2: lambda f, x: f("divf", f.real(1), f("mulf", x, x)),
    3: lambda f, x: f("mulf", f("mulf", x, x), x),
}


def _powf(f: Formula, base: Value, exponent: Value) -> Value | None:
    known = uniform_float(constant_of(exponent))
    if known is not None and known.value in CONSTANT_POWERS:
        return CONSTANT_POWERS[known.value](f, base)
    is_fraction = known is not None and math.isfinite(known.value) and known.value % 1 != 0
    if is_fraction or "afn" in getattr(f.fastmath, "value", ()):
        return _positive_power(f, base, exponent)
    if isinstance(f.type, ShapedType) and not f.type.is_static():
        return None
    zero, one, size = f.real(0), f.real(1), f.math("absf", base)
    is_one = f("ori", f.compare_floats("oeq", exponent, zero), f.compare_floats("oeq", size, one))
    power = f("select", is_one, one, _positive_power(f, size, exponent))
    half = f("mulf", exponent, f.real(0.5))
    is_odd = f("andi", _whole(f, "oeq", exponent), _whole(f, "one", half))
    power = f("select", is_odd, f.math("copysign", power, base), power)
    is_finite = f.compare_floats("oeq", f("subf", base, base), zero)
    is_negative = f("andi", f.compare_floats("olt", base, zero), is_finite)
    is_nan = f("andi", is_negative, _whole(f, "une", exponent))
    return f("select", is_nan, f.math("sqrt", base), power)


def _positive_power(f: Formula, base: Value, exponent: Value) -> Value:
    return f.math("exp", f("mulf", exponent, f.math("log", base)))


def _whole(f: Formula, predicate: str, x: Value) -> Value:
    """Compares a number with its whole part."""
    return f.compare_floats(predicate, f.math("floor", x), x)


def _fpowi(f: Formula, base: Value, exponent: Value) -> Value | None:
    power = integer_in(exponent)
    if power is None:
        if not isinstance(element_of(exponent.type), IntegerType):
            return None
        return f.math("powf", base, f.cast("sitofp", exponent, f.element))
    one, product = f.real(1), f.real(1)
    for digit in reversed(f"{abs(power):b}" if power else ""):
        product = f("mulf", base, product) if digit == "1" else product
        base = f("mulf", base, base)
    if power >= 0:
        return product
    zero, minus_zero, infinity, minus_infinity = map(f.real, (0.0, -0.0, math.inf, -math.inf))
    is_zero = f.compare_floats("oeq", product, zero)
    is_minus_zero = f.compare_floats("oeq", product, minus_zero)
    inverse = f("select", is_zero, infinity, f("divf", one, product))
    return f("select", is_minus_zero, minus_infinity, inverse)


# Rounding


def _truncated(f: Formula, x: Value) -> Value:
    """Right only for what fits 64 bits. The sign is copied for the sake of -0."""
    return f.math("copysign", f.cast("sitofp", f.cast("fptosi", x, I64), f.element), x)


def _ceil(f: Formula, x: Value) -> Value | None:
    format = lane_format(f.type)
    if format.precision >= 64 or not format.signed:
        return None
    word, bits = integer(format.width), f.bits_of(x)
    size = f("andi", bits, f.constant(format.sign_bit - 1, word))
    least_whole = (format.bias + format.fraction_bits) << format.fraction_bits
    stays = f.compare("uge", size, f.constant(least_whole, word))
    if format.specials == NAN_NEGATIVE_ZERO:
        stays = f("ori", stays, f.compare("eq", bits, f.constant(format.nan(), word)))
    whole, zero, one = _truncated(f, x), f.real(0), f.real(1)
    step = f("select", f.compare_floats("ogt", x, whole), one, zero)
    return f("select", stays, x, f("addf", whole, step))


def _exponent(f: Formula, bits: Value, shift: Value, mask: Value, bias: Value) -> Value:
    return f("subi", f("andi", f("shrui", bits, shift), mask), bias)


def _round(f: Formula, x: Value) -> Value | None:
    if f.element is not F32:
        return None
    half = f.real(0.5)
    fraction_bits, bias, mask = f.constants(I32, F32.format.fraction_bits, F32.format.bias, 0xFF)
    rounded = _truncated(f, f("addf", x, f.math("copysign", half, x)))
    exponent = _exponent(f, f.bits_of(x), fraction_bits, mask, bias)
    return f("select", f.compare("sge", exponent, fraction_bits), x, rounded)


def _roundeven(f: Formula, x: Value) -> Value | None:
    """Rounds away from zero, and steps back where that took a tie to an odd number."""
    format = lane_format(f.type)
    if format.specials != IEEE or format.explicit_one:
        return None
    word, places = integer(format.width), format.fraction_bits
    unit = f.real(1)
    zero, one, minus_one, fraction_bits, top_bit, bias = f.constants(
        word, 0, 1, -1, places, format.width - 1, format.bias
    )
    half_bit, fraction_mask, mask = f.constants(
        word, 1 << (places - 1), (1 << places) - 1, 2 * format.bias + 1
    )

    def shifted(pattern: Value, amount: Value) -> Value:
        return f("shrui", pattern, f("minsi", f("maxsi", amount, zero), top_bit))

    bits, away = f.bits_of(x), f.math("round", x)
    away_bits = f.bits_of(away)
    exponent, away_exponent = [
        _exponent(f, each, fraction_bits, mask, bias) for each in (bits, away_bits)
    ]
    is_unit = f.compare("eq", away_exponent, zero)
    from_ones = f("andi", away_bits, shifted(fraction_mask, f("subi", away_exponent, one)))
    is_odd = f("ori", f.compare("ne", from_ones, zero), is_unit)
    tie = f("select", f.compare("eq", exponent, minus_one), zero, shifted(half_bit, exponent))
    is_tie = f.compare("eq", f("andi", bits, shifted(fraction_mask, exponent)), tie)
    reaches_half = f.compare("sge", exponent, minus_one)
    has_fraction = f.compare("slt", exponent, fraction_bits)
    is_tie = f("andi", f("andi", is_tie, has_fraction), reaches_half)
    back = f("subf", away, f.math("copysign", unit, x))
    return f.math("copysign", f("select", f("andi", is_odd, is_tie), back, away), x)


def _ctlz(f: Formula, x: Value) -> Value | None:
    """A binary search, which shifts out the zeros that it counts."""
    if not isinstance(f.element, IntegerType) or f.element.width > 64:
        return None
    width, rest, count = f.element.width, x, f.constant(0)
    for power in reversed(range((width - 1).bit_length())):
        step, below = f.constant(1 << power), f.constant((1 << (width - (1 << power))) - 1)
        is_clear = f.compare("ule", rest, below)
        counted, moved = f("addi", count, step), f("shli", rest, step)
        rest, count = f("select", is_clear, moved, rest), f("select", is_clear, counted, count)
    return f("select", f.compare("eq", x, f.constant(0)), f.constant(width), count)


EXPANSIONS: dict[str, Expansion] = {
    "acosh": _area(-1),
    "asinh": _area(1),
    "atanh": _atanh,
    "ceil": _ceil,
    "clampf": _clampf,
    "cosh": _half_of_exponentials("addf"),
    "ctlz": _ctlz,
    "exp2": lambda f, x: f.math("exp", f("mulf", x, f.real(math.log(2)))),
    "fma": lambda f, a, b, c: f("addf", f("mulf", a, b), c),
    "fpowi": _fpowi,
    "powf": _powf,
    "round": _round,
    "roundeven": _roundeven,
    "rsqrt": lambda f, x: f("divf", f.real(1), f.math("sqrt", x)),
    "sinh": _half_of_exponentials("subf"),
    "tan": lambda f, x: f("divf", f.math("sin", x), f.math("cos", x)),
    "tanh": _tanh,
}
WITHOUT_CONSTANTS = ("clampf", "fma", "powf", "tan")  # so they serve tensors of dynamic shape too
