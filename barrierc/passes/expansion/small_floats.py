"""Conversions to and from bf16, f8E8M0FNU and f4E2M1FN, as integer arithmetic on their bits."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from barrierc.ir.builtin.shaped import element_of, lane_width
from barrierc.ir.builtin.types import BF16, F32, I8, I16, I32, integer, scalar_named
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.expansion.formulas import Formula
from barrierc.rewrite.constants import lane_format
from barrierc.rewrite.patterns import Decline

Expansion = Callable[[Formula, Operation], Value]

I4 = integer(4)
E8M0, E2M1 = scalar_named("f8E8M0FNU"), scalar_named("f4E2M1FN")
F32_FRACTION = F32.format.fraction_bits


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
    if op.get("roundingmode") != "to_nearest_even":
        _require_default_rounding(op)
    x = op.operands[0]
    x = _resized(f, x, F32) if lane_width(x.type) < 32 else x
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


# By option: the small type, the only wide one if it matters, and the ways from and to the small.
CONVERSIONS: dict[str, tuple[Type | None, Type | None, Expansion, Expansion]] = {
    "include-bf16": (BF16, F32, extend_bf16, truncate_to_bf16),
    "include-f8e8m0": (E8M0, None, extend_e8m0, truncate_to_e8m0),
    "include-f4e2m1": (E2M1, None, extend_e2m1, truncate_to_e2m1),
}
