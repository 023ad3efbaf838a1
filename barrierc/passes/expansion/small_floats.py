"""Conversions to and from bf16 and floats of 8 or 4 bits, as integer arithmetic on their bits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from barrierc.hints import Any
from barrierc.ir.builtin.floats import FORMATS, IEEE, NAN_NEGATIVE_ZERO
from barrierc.ir.builtin.shaped import element_of, lane_width
from barrierc.ir.builtin.types import BF16, F32, I8, I16, I32, I64, integer, scalar_named
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.expansion.formulas import Formula
from barrierc.rewrite.constants import lane_format
from barrierc.rewrite.patterns import Decline

Expansion = Callable[[Formula, Operation], Value]

I4 = integer(4)
E8M0, E2M1 = scalar_named("f8E8M0FNU"), scalar_named("f4E2M1FN")
SIGNED_F8 = [
    scalar_named(name) for name, each in FORMATS.items() if each.width == 8 and each.signed
]
F32_FRACTION = F32.format.fraction_bits
_BELOW_ODD = (1 << 36) - 1  # leaves an f64 16 bits of fraction, as even 2**-127 has in an f32


def _resized(f: Formula, value: Value, element: Type, **flags: Any) -> Value:
    """To or from f32."""
    before, after = lane_width(value.type), lane_width(element)
    if element_of(value.type) is element:
        return value
    name = "convertf" if before == after else "extf" if before < after else "truncf"
    return f.cast(name, value, element, **flags)


def _require_default_rounding(op: Operation) -> None:
    if op.get("roundingmode") is not None:
        raise Decline("only the default rounding mode is expanded")


def _to_round_to_even(f: Formula, op: Operation) -> Value:
    """The operand, in 32 bits or more."""
    if op.get("roundingmode") != "to_nearest_even":
        _require_default_rounding(op)
    x = op.operands[0]
    return _resized(f, x, F32) if lane_width(x.type) < 32 else x


def rounded_to_odd(f: Formula, x: Value) -> Value:
    """An f64 as an f32 that rounds to 8 bits or fewer as it does: lost bits set the last one."""
    bits, (lost, kept) = f.bits_of(x), f.constants(I64, _BELOW_ODD, ~_BELOW_ODD)
    carried = f("addi", f("andi", bits, lost), lost)
    odd = f("andi", f("ori", bits, carried), kept)
    return f.cast("truncf", f.cast("bitcast", odd, element_of(x.type)), F32)


def extend_bf16(f: Formula, op: Operation) -> Value:
    wide = f.cast("extui", f.bits_of(op.operands[0]), I32)
    return f.cast("bitcast", f("shli", wide, f.constant(16, I32)), F32)


def truncate_to_bf16(f: Formula, op: Operation) -> Value:
    """Adding half of the last place, less one unless that place is odd, rounds to even."""
    _require_default_rounding(op)
    x = op.operands[0]
    is_nan = f.compare_floats("une", x, x)
    below_half, nan = f.constant(0x7FFF, I32), f.constant(BF16.format.nan(), I16)
    sixteen, one = f.constants(I32, 16, 1)
    bits = f.bits_of(x)
    is_odd = f("andi", f("shrui", bits, sixteen), one)
    rounded = f("addi", bits, f("addi", is_odd, below_half))
    upper_half = f.cast("trunci", f("shrui", rounded, sixteen), I16)
    return f.cast("bitcast", f("select", is_nan, nan, upper_half), BF16)


def extend_e8m0(f: Formula, op: Operation) -> Value:
    """The bits are an f32's exponent, so the least value, which is no normal f32, gives zero."""
    exponent, shift = f.bits_of(op.operands[0]), f.constant(F32_FRACTION, I32)
    bits = f("shli", f.cast("extui", exponent, I32), shift)
    if "nnan" not in (op.get("fastmath") or ()):
        narrow_nan, nan = f.constant(-1, I8), f.constant(-1, I32)
        bits = f("select", f.compare("eq", exponent, narrow_nan), nan, bits)
    return _resized(f, f.cast("bitcast", bits, F32), f.element, fastmath=f.fastmath)


def truncate_to_e8m0(f: Formula, op: Operation) -> Value:
    """A scale is the exponent alone."""
    _require_default_rounding(op)
    bits = f.bits_of(_resized(f, op.operands[0], F32, fastmath=f.fastmath))
    exponent = f.cast("trunci", f("shrui", bits, f.constant(F32_FRACTION, I32)), I8)
    return f.cast("bitcast", exponent, f.element)


def extend_e2m1(f: Formula, op: Operation) -> Value:
    """Magnitudes 1 to 3 lie in 0.5 to 1.5, and 4 to 7 in 2 to 6: two runs of f32's top bits."""
    code = f.bits_of(op.operands[0])
    zero, one, two, four, seven = f.constants(I4, 0, 1, 2, 4, 7)
    magnitude = f("andi", code, seven)
    shift = f.constant(F32_FRACTION - 3, I32)
    place = f("shli", magnitude, two)
    place = f("select", f.compare("eq", magnitude, one), zero, place)
    offset = f("shli", f.cast("extui", place, I32), shift)
    nothing, upper_run, lower_run = f.constants(I32, *map(F32.format.encode, (0.0, 2.0, 0.5)))
    start = f("select", f.compare("uge", magnitude, four), upper_run, lower_run)
    start = f("select", f.compare("eq", magnitude, zero), nothing, start)
    minus = f.constant(F32.format.sign_bit, I32)
    sign = f("select", f.compare("uge", code, f.constant(8, I4)), minus, nothing)
    bits = f("addi", f("addi", offset, start), sign)
    return _resized(f, f.cast("bitcast", bits, F32), f.element)


def truncate_to_e2m1(f: Formula, op: Operation) -> Value:
    """The magnitude is the number of midpoints passed, where a tie passes to an even one."""
    x = _to_round_to_even(f, op)
    source, bits = lane_format(x.type), f.bits_of(x)
    word = element_of(bits.type)
    size = f("andi", bits, f.constant(source.sign_bit - 1, word))
    magnitude = f.constant(0, I4)
    steps = pairwise(map(lane_format(f.element).decode, range(8)))
    for code, (below, above) in enumerate(steps, 1):
        midpoint = f.constant(source.encode((below + above) / 2), word)
        passes = f.compare("ugt" if code % 2 else "uge", size, midpoint)
        magnitude = f("select", passes, f.constant(code, I4), magnitude)
    is_negative = f.compare("ne", bits, size)
    signed = f("select", is_negative, f("ori", magnitude, f.constant(8, I4)), magnitude)
    return f.cast("bitcast", signed, f.element)


def extend_f8(f: Formula, op: Operation) -> Value:
    small = lane_format(op.operands[0].type)
    code = f.cast("extui", f.bits_of(op.operands[0]), I32)

    def word(number: int) -> Value:
        return f.constant(number, I32)

    magnitude = f("andi", code, word(small.sign_bit - 1))
    shifted = f("shli", magnitude, word(F32_FRACTION - small.fraction_bits))
    normal = f("addi", shifted, word((F32.format.bias - small.bias) << F32_FRACTION))
    subnormal = f("mulf", f.cast("uitofp", magnitude, F32), f.real(small.decode(1), F32))
    is_subnormal = f.compare("ult", magnitude, word(1 << small.fraction_bits))
    bits = f("select", is_subnormal, f.bits_of(subnormal), normal)
    if small.specials == NAN_NEGATIVE_ZERO:
        is_special = f.compare("eq", code, word(small.nan()))
    else:
        is_special = f.compare("ugt", magnitude, word(small.largest()))
    top = F32.format.infinity() if small.specials == IEEE else F32.format.nan()
    bits = f("select", is_special, f("ori", shifted, word(top)), bits)
    sign = f("shli", f("xori", code, magnitude), word(F32.width - small.width))
    return _resized(f, f.cast("bitcast", f("ori", bits, sign), F32), f.element)


def truncate_to_f8(f: Formula, op: Operation) -> Value:
    """Normal numbers round as they do to bf16. Adding a large power of two rounds the others."""
    x, small = _to_round_to_even(f, op), lane_format(f.element)
    source, bits, wide = lane_format(x.type), f.bits_of(x), element_of(x.type)
    if source.explicit_one:
        raise Decline(f"'{wide}' is not laid out as IEEE 754 says")

    def word(number: int) -> Value:
        return f.constant(number, element_of(bits.type))

    size, lost = f("andi", bits, word(source.sign_bit - 1)), source.precision - small.precision
    is_odd = f("andi", f("shrui", size, word(lost)), word(1))
    rounded = f("addi", size, f("addi", is_odd, word((1 << lost - 1) - 1)))
    rebiasing = word((source.bias - small.bias) << small.fraction_bits)
    normal = f("subi", f("shrui", rounded, word(lost)), rebiasing)
    large = f.real(small.decode(1) * 2**source.fraction_bits, wide)
    total = f("addf", f.cast("bitcast", size, wide), large)
    subnormal = f("subi", f.bits_of(total), f.bits_of(large))
    least_normal = word(source.convert(1 << small.fraction_bits, small))
    code = f("select", f.compare("ult", size, least_normal), subnormal, normal)
    code = f("select", f.compare("ugt", code, word(small.largest())), word(small.infinity()), code)
    code = f("select", f.compare("ugt", size, word(source.infinity())), word(small.nan()), code)
    is_negative = f.compare("ne", bits, size)
    if small.specials == NAN_NEGATIVE_ZERO:
        is_negative = f("andi", is_negative, f.compare("ne", code, word(0)))
    signed = f("select", is_negative, f("ori", code, word(small.sign_bit)), code)
    return f.cast("bitcast", f.cast("trunci", signed, I8), f.element)


# By option: the small types, the only wide one if it matters, and the ways from and to the small.
CONVERSIONS: dict[str, tuple[Sequence[Type | None], Type | None, Expansion, Expansion]] = {
    "include-bf16": ([BF16], F32, extend_bf16, truncate_to_bf16),
    "include-f8e8m0": ([E8M0], None, extend_e8m0, truncate_to_e8m0),
    "include-f4e2m1": ([E2M1], None, extend_e2m1, truncate_to_e2m1),
    "include-f8": (SIGNED_F8, None, extend_f8, truncate_to_f8),
}
