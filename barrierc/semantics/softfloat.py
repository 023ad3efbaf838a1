"""The meanings of the float `operations`, for constant folders and the simulator alike.

Values are the bits of a `FloatFormat`. Arithmetic is exact and then rounds once, in any format.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from barrierc.ir.builtin.floats import IEEE, FloatFormat

NEAREST_EVEN = "to_nearest_even"
NEAREST_AWAY = "to_nearest_away"
DOWNWARD = "downward"
UPWARD = "upward"
TOWARD_ZERO = "toward_zero"
# By LLVM's names, in the order of its numbers.
LLVM_MODES = {
    "towardzero": TOWARD_ZERO,
    "tonearest": NEAREST_EVEN,
    "upward": UPWARD,
    "downward": DOWNWARD,
    "tonearestaway": NEAREST_AWAY,
}

Ratio = tuple[int, int]  # a signed numerator over a positive denominator
Binary = Callable[[FloatFormat, int, int, str], int]


def ratio(format: FloatFormat, bits: int) -> Ratio:
    """The exact value of a finite number."""
    significand, power = format.split(bits)
    sign = -1 if format.is_negative(bits) else 1
    return sign * significand << max(power, 0), 1 << max(-power, 0)


def to_whole(value: Ratio, mode: str) -> int:
    numerator, denominator = value
    below, rest = divmod(numerator, denominator)
    if mode in (NEAREST_EVEN, NEAREST_AWAY) and 2 * rest != denominator:
        return below + (2 * rest > denominator)
    goes_up = {
        NEAREST_EVEN: below % 2 == 1,
        NEAREST_AWAY: numerator > 0,
        DOWNWARD: False,
        UPWARD: True,
        TOWARD_ZERO: numerator < 0,
    }
    return below + (rest > 0 and goes_up[mode])


def rounded(
    format: FloatFormat, value: Ratio, mode: str = NEAREST_EVEN, negative_zero: bool = False
) -> int:
    numerator, denominator = value
    negative = numerator < 0 or (numerator == 0 and negative_zero)
    if mode == NEAREST_EVEN or numerator == 0:
        return format.encode_ratio(negative, abs(numerator), denominator)
    top = numerator.bit_length() - denominator.bit_length()
    top -= abs(numerator) << max(-top, 0) < denominator << max(top, 0)
    power = max(top - format.fraction_bits, format.split(0)[1])  # of the last bit kept
    unit, scale = 1 << max(power, 0), 1 << max(-power, 0)
    steps = to_whole((numerator * scale, denominator * unit), mode)
    bits = format.encode_ratio(negative, abs(steps) * unit, scale)
    inward = mode in (TOWARD_ZERO, UPWARD if negative else DOWNWARD)
    return format.largest(negative) if inward and not format.is_finite(bits) else bits


def is_zero(format: FloatFormat, bits: int) -> bool:
    return format.is_finite(bits) and format.split(bits)[0] == 0


def is_denormal(format: FloatFormat, bits: int) -> bool:
    return format.is_finite(bits) and 0 < format.split(bits)[0] < 1 << format.fraction_bits


def quieted(format: FloatFormat, nan: int) -> int:
    return nan | format.nan() if format.specials == IEEE else nan


def with_sign(format: FloatFormat, bits: int, negative: bool) -> int:
    if is_zero(format, bits):
        return format.encode_ratio(negative, 0)
    if format.specials != IEEE and format.is_nan(bits):
        return format.nan(negative)
    return bits | format.sign_bit if negative else bits & ~format.sign_bit


def negate(format: FloatFormat, bits: int) -> int:
    return with_sign(format, bits, not format.is_negative(bits))


def flush_denormal(format: FloatFormat, bits: int) -> int:
    return format.encode_ratio(format.is_negative(bits), 0) if is_denormal(format, bits) else bits


def round_to_whole(format: FloatFormat, bits: int, mode: str) -> int:
    if not format.is_finite(bits):
        return bits
    whole = to_whole(ratio(format, bits), mode)
    return rounded(format, (whole, 1), negative_zero=format.is_negative(bits))


def convert(source: FloatFormat, bits: int, target: FloatFormat, mode: str = NEAREST_EVEN) -> int:
    negative = source.is_negative(bits)
    if source.is_finite(bits):
        return rounded(target, ratio(source, bits), mode, negative)
    converted = target.convert(bits, source)
    if source.is_nan(bits) and source.specials == target.specials == IEEE:
        payload = bits & ((1 << source.fraction_bits) - 1)
        converted |= payload << target.fraction_bits >> source.fraction_bits
    return converted


def _nan_first(compute: Binary) -> Binary:
    def propagate(format: FloatFormat, a: int, b: int, mode: str) -> int:
        if format.is_nan(a) or format.is_nan(b):
            return quieted(format, a if format.is_nan(a) else b)
        return compute(format, a, b, mode)

    return propagate


def _add(format: FloatFormat, a: int, b: int, mode: str) -> int:
    same_sign = format.is_negative(a) == format.is_negative(b)
    if format.is_infinite(a):
        return format.nan() if format.is_infinite(b) and not same_sign else a
    if format.is_infinite(b):
        return b
    (p, q), (r, s) = ratio(format, a), ratio(format, b)
    negative_zero = format.is_negative(a) if same_sign else mode == DOWNWARD
    return rounded(format, (p * s + r * q, q * s), mode, negative_zero)


def _multiply(format: FloatFormat, a: int, b: int, mode: str) -> int:
    negative = format.is_negative(a) != format.is_negative(b)
    if format.is_infinite(a) or format.is_infinite(b):
        invalid = is_zero(format, a) or is_zero(format, b)
        return format.nan() if invalid else format.infinity(negative)
    (p, q), (r, s) = ratio(format, a), ratio(format, b)
    return rounded(format, (p * r, q * s), mode, negative)


def _divide(format: FloatFormat, a: int, b: int, mode: str) -> int:
    negative = format.is_negative(a) != format.is_negative(b)
    if format.is_infinite(a) or is_zero(format, b):
        invalid = format.is_infinite(b) or is_zero(format, a)
        return format.nan() if invalid else format.infinity(negative)
    if format.is_infinite(b):
        return format.encode_ratio(negative, 0)
    (p, q), (r, s) = ratio(format, a), ratio(format, b)
    return rounded(format, (p * s if r > 0 else -p * s, q * abs(r)), mode, negative)


def _remainder(format: FloatFormat, a: int, b: int, mode: str) -> int:
    if format.is_infinite(a) or is_zero(format, b):
        return format.nan()
    if format.is_infinite(b):
        return a
    (p, q), (r, s) = ratio(format, a), ratio(format, b)
    return format.encode_ratio(format.is_negative(a), abs(p * s) % abs(r * q), q * s)


def order(format: FloatFormat, a: int, b: int) -> int | None:
    """-1, 0 or 1 as `a` is below, equal to or above `b`; None if either is a NaN."""
    if format.is_nan(a) or format.is_nan(b):
        return None
    first, second = (
        -(bits & ~format.sign_bit) if format.is_negative(bits) else bits for bits in (a, b)
    )
    return (first > second) - (first < second)


def _extreme(wanted: int) -> Binary:
    def choose(format: FloatFormat, a: int, b: int, mode: str) -> int:
        zeros = format.is_negative(b) - format.is_negative(a)  # -0 counts as less than +0
        return a if (order(format, a, b) or zeros) == wanted else b

    return choose


def _number_first(choose: Binary) -> Binary:
    def prefer(format: FloatFormat, a: int, b: int, mode: str) -> int:
        if format.is_nan(a) or format.is_nan(b):
            return b if format.is_nan(a) else a
        return choose(format, a, b, mode)

    return prefer


BINARY: dict[str, Binary] = {
    "fadd": _nan_first(_add),
    "fsub": _nan_first(lambda f, a, b, mode: _add(f, a, negate(f, b), mode)),
    "fmul": _nan_first(_multiply),
    "fdiv": _nan_first(_divide),
    "frem": _nan_first(_remainder),
    "maximum": _nan_first(_extreme(1)),
    "minimum": _nan_first(_extreme(-1)),
    "maxnum": _number_first(_extreme(1)),
    "minnum": _number_first(_extreme(-1)),
    "copysign": lambda f, a, b, mode: with_sign(f, a, f.is_negative(b)),
}

UNARY: dict[str, Callable[[FloatFormat, int], int]] = {
    "fneg": negate,
    "flush": flush_denormal,
    "fabs": lambda format, bits: with_sign(format, bits, False),
    "ceil": lambda format, bits: round_to_whole(format, bits, UPWARD),
    "floor": lambda format, bits: round_to_whole(format, bits, DOWNWARD),
    "round": lambda format, bits: round_to_whole(format, bits, NEAREST_AWAY),
    "roundeven": lambda format, bits: round_to_whole(format, bits, NEAREST_EVEN),
    "ftrunc": lambda format, bits: round_to_whole(format, bits, TOWARD_ZERO),
}

CLASSES: dict[str, Callable[[FloatFormat, int], bool]] = {
    "isfinite": lambda format, bits: format.is_finite(bits),
    "isinf": lambda format, bits: format.is_infinite(bits),
    "isnan": lambda format, bits: format.is_nan(bits),
    "isnormal": lambda format, bits: (
        format.is_finite(bits) and format.split(bits)[0] >= 1 << format.fraction_bits
    ),
}

_NAMED_ALIKE = (
    "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 "
    "log log10 log1p log2 sin sinh sqrt tan tanh"
)

# What the host's math library computes, in double precision.
LIBRARY: dict[str, Callable[..., float]] = {
    **{name: getattr(math, name) for name in _NAMED_ALIKE.split()},
    "pow": math.pow,
    "rsqrt": lambda x: 1 / math.sqrt(x),
}

RELATIONS = {"eq": (0,), "gt": (1,), "ge": (0, 1), "lt": (-1,), "le": (-1, 0), "ne": (-1, 1)}

# For each predicate of `fcmp`, the results of `order` for which it holds.
COMPARISONS: dict[str, tuple[int | None, ...]] = {
    "false": (),
    "ord": (-1, 0, 1),
    "uno": (None,),
    "true": (-1, 0, 1, None),
    **{f"o{name}": orders for name, orders in RELATIONS.items()},
    **{f"u{name}": (*orders, None) for name, orders in RELATIONS.items()},
}
