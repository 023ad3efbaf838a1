"""The bit layouts of the builtin float types, and how their values are rounded and printed."""

from __future__ import annotations

import math
import struct

from barrierc.hints import Final

# How a format spends its special encodings.
IEEE: Final = 0  # the top exponent holds the infinities and NaNs
NAN_ALL_ONES: Final = 1  # no infinity; one NaN per sign
NAN_NEGATIVE_ZERO: Final = 2  # no infinity; what would be -0 is the only NaN
FINITE: Final = 3  # every encoding is a number

_SHORT_DIGITS: Final = 6
_MOST_PADDING_ZEROS: Final = 3
_FAR_EXPONENT: Final = 40_000  # past this, every format holds only zero or infinity


class FloatFormat:
    """A binary float format. Values are passed around as their bits."""

    def __init__(
        self,
        exponent_bits: int,
        fraction_bits: int,
        specials: int = IEEE,
        *,
        bias: int = 0,
        signed: bool = True,
        explicit_one: bool = False,
        struct_code: str = "",
    ) -> None:
        self.fraction_bits = fraction_bits
        self.precision = fraction_bits + 1
        self.specials = specials
        self.bias = bias or (1 << (exponent_bits - 1)) - 1
        self.signed = signed
        self.explicit_one = explicit_one
        self.has_zero = fraction_bits > 0
        self.width = int(signed) + exponent_bits + int(explicit_one) + fraction_bits
        self.sign_bit = 1 << (self.width - 1) if signed else 0
        self._struct_code = struct_code
        # A magnitude is the exponent and fraction fields, which order as the values do.
        all_ones = (1 << (exponent_bits + fraction_bits)) - 1
        reserved = {IEEE: 1 << fraction_bits, NAN_ALL_ONES: 1}.get(specials, 0)
        self._largest = all_ones - reserved
        self._least_power = int(self.has_zero) - self.bias - fraction_bits

    def _magnitude(self, bits: int) -> int:
        bits &= ~self.sign_bit
        if self.explicit_one:
            fraction = bits & ((1 << self.fraction_bits) - 1)
            return (bits >> self.precision << self.fraction_bits) | fraction
        return bits

    def _bits(self, negative: bool, magnitude: int) -> int:
        if magnitude == 0 and self.specials == NAN_NEGATIVE_ZERO:
            return 0
        if self.explicit_one and magnitude >> self.fraction_bits:
            fraction = magnitude & ((1 << self.fraction_bits) - 1)
            exponent = magnitude >> self.fraction_bits
            magnitude = ((exponent << 1 | 1) << self.fraction_bits) | fraction
        return magnitude | self.sign_bit if negative else magnitude

    def is_negative(self, bits: int) -> bool:
        return bits & self.sign_bit != 0

    def is_infinite(self, bits: int) -> bool:
        return self.specials == IEEE and self._magnitude(bits) == self._largest + 1

    def is_finite(self, bits: int) -> bool:
        if self.specials == NAN_NEGATIVE_ZERO:
            return bits != self.sign_bit
        return self._magnitude(bits) <= self._largest

    def is_nan(self, bits: int) -> bool:
        return not self.is_finite(bits) and not self.is_infinite(bits)

    def largest(self, negative: bool = False) -> int:
        return self._bits(negative, self._largest)

    def nan(self, negative: bool = False) -> int:
        """The quiet NaN; zero in a format that has none."""
        if self.specials == IEEE:
            return self._bits(negative, (self._largest + 1) | 1 << (self.fraction_bits - 1))
        if self.specials == NAN_ALL_ONES:
            return self._bits(negative, self._largest + 1)
        return self.sign_bit if self.specials == NAN_NEGATIVE_ZERO else 0

    def infinity(self, negative: bool = False) -> int:
        """What an overflow gives: infinity, else NaN, else the largest number."""
        if self.specials == IEEE:
            return self._bits(negative, self._largest + 1)
        return self.largest(negative) if self.specials == FINITE else self.nan(negative)

    def split(self, bits: int) -> tuple[int, int]:
        """`(significand, power)`, where a finite value's magnitude is significand * 2**power."""
        magnitude = self._magnitude(bits)
        steps = max((magnitude >> self.fraction_bits) - int(self.has_zero), 0)
        implied = 0 if self.has_zero else 1
        return magnitude - (steps << self.fraction_bits) + implied, self._least_power + steps

    def encode_ratio(self, negative: bool, numerator: int, denominator: int = 1) -> int:
        """The bits nearest to the exact magnitude numerator / denominator, ties to even."""
        if numerator == 0:
            return self._bits(negative, 0)
        top = numerator.bit_length() - denominator.bit_length()
        if numerator << max(-top, 0) < denominator << max(top, 0):
            top -= 1
        power = max(top - self.fraction_bits, self._least_power)
        denominator <<= max(power, 0)
        significand, rest = divmod(numerator << max(-power, 0), denominator)
        if 2 * rest + (significand & 1) > denominator:
            significand += 1
        magnitude = ((power - self._least_power) << self.fraction_bits) + significand
        if not self.has_zero:
            magnitude = max(magnitude - 1, 0)
        if magnitude > self._largest:
            return self.infinity(negative)
        return self._bits(negative, magnitude)

    def encode_scaled(self, negative: bool, digits: int, base: int, power: int) -> int:
        """The bits nearest to digits * base**power."""
        scale: int = base ** min(abs(power), _FAR_EXPONENT)
        if power < 0:
            return self.encode_ratio(negative, digits, scale)
        return self.encode_ratio(negative, digits * scale)

    def encode_decimal(self, negative: bool, text: str) -> int:
        """Of an unsigned literal such as `1.5e-3`, rounded once."""
        mantissa, _, exponent = text.lower().partition("e")
        whole, _, fraction = mantissa.partition(".")
        power = int(exponent or 0) - len(fraction)
        return self.encode_scaled(negative, int(whole + fraction), 10, power)

    def encode(self, value: float) -> int:
        negative = math.copysign(1.0, value) < 0
        if math.isnan(value) or (value < 0 and not self.signed):
            return self.nan(negative)
        if math.isinf(value):
            return self.infinity(negative)
        if self._struct_code:
            try:
                return int.from_bytes(struct.pack(self._struct_code, value), "little")
            except OverflowError:
                return self.infinity(negative)
        numerator, denominator = abs(value).as_integer_ratio()
        return self.encode_ratio(negative, numerator, denominator)

    def decode(self, bits: int) -> float:
        """The value, which is exact except in formats wider than f64."""
        if self._struct_code:
            raw = bits.to_bytes(self.width // 8, "little")
            return float(struct.unpack(self._struct_code, raw)[0])
        if self.width > 64:
            return _DOUBLE.decode(_DOUBLE.convert(bits, self))
        if self.is_finite(bits):
            significand, power = self.split(bits)
            value = math.ldexp(float(significand), power)
        else:
            value = math.inf if self.is_infinite(bits) else math.nan
        return -value if self.is_negative(bits) else value

    def convert(self, bits: int, source: FloatFormat) -> int:
        """Round a value of the format `source` to this one."""
        negative = source.is_negative(bits)
        if not source.is_finite(bits):
            return self.infinity(negative) if source.is_infinite(bits) else self.nan(negative)
        significand, power = source.split(bits)
        return self.encode_ratio(negative, significand << max(power, 0), 1 << max(-power, 0))

    def spell(self, bits: int) -> str:
        """Six digits if they give the value back, else all that it needs, else its bits."""
        if not self.is_finite(bits):
            return f"0x{bits:X}"
        negative = self.is_negative(bits)
        sign = "-" if negative else ""
        significand, power = self.split(bits)
        if significand == 0:
            return sign + "0.000000e+00"
        digits, scale = _decimal(significand, power, _SHORT_DIGITS)
        numerator: int = int(digits) * 10 ** max(scale, 0)
        if self.encode_ratio(negative, numerator, 10 ** max(-scale, 0)) == bits:
            fraction = digits[1:].ljust(_SHORT_DIGITS, "0")
            return f"{sign}{digits[0]}.{fraction}e{scale + len(digits) - 1:+03d}"
        count = 2 + self.precision * 59 // 196
        digits, scale = _decimal(significand, power, count)
        whole = len(digits) + scale
        if scale > _MOST_PADDING_ZEROS or whole > count or 1 - whole > _MOST_PADDING_ZEROS:
            return f"{sign}{digits[0]}.{digits[1:] or '0'}E{whole - 1:+d}"
        if scale >= 0:  # without a point, it would read as an integer
            return f"0x{bits:X}"
        if whole > 0:
            return f"{sign}{digits[:whole]}.{digits[whole:]}"
        return f"{sign}0.{'0' * -whole}{digits}"


def _decimal(significand: int, power: int, count: int) -> tuple[str, int]:
    """At most `count` digits of significand * 2**power, and the power of ten of the last.

    LLVM truncates to about `count` digits before it rounds, which shows in the last digit.
    59/196 is its estimate of log10(2).
    """
    zeros = (significand & -significand).bit_length() - 1
    power += zeros
    scale = min(power, 0)
    number: int = (significand >> zeros << max(power, 0)) * 5**-scale
    dropped = max(number.bit_length() - (count * 196 + 58) // 59, 0) * 59 // 196
    digits = str(number // 10**dropped)
    scale += dropped
    if len(digits) > count:
        scale += len(digits) - count
        digits = str(int(digits[:count]) + int(digits[count] >= "5"))
    kept = digits.rstrip("0")
    return kept, scale + len(digits) - len(kept)


_DOUBLE: Final = FloatFormat(11, 52, struct_code="<d")

FORMATS: Final[dict[str, FloatFormat]] = {
    "f4E2M1FN": FloatFormat(2, 1, FINITE),
    "f6E2M3FN": FloatFormat(2, 3, FINITE),
    "f6E3M2FN": FloatFormat(3, 2, FINITE),
    "f8E3M4": FloatFormat(3, 4),
    "f8E4M3": FloatFormat(4, 3),
    "f8E4M3B11FNUZ": FloatFormat(4, 3, NAN_NEGATIVE_ZERO, bias=11),
    "f8E4M3FN": FloatFormat(4, 3, NAN_ALL_ONES),
    "f8E4M3FNUZ": FloatFormat(4, 3, NAN_NEGATIVE_ZERO, bias=8),
    "f8E5M2": FloatFormat(5, 2),
    "f8E5M2FNUZ": FloatFormat(5, 2, NAN_NEGATIVE_ZERO, bias=16),
    "f8E5M3FNU": FloatFormat(5, 3, NAN_ALL_ONES, signed=False),
    "f8E8M0FNU": FloatFormat(8, 0, NAN_ALL_ONES, signed=False),
    "bf16": FloatFormat(8, 7),
    "f16": FloatFormat(5, 10),
    "tf32": FloatFormat(8, 10),
    "f32": FloatFormat(8, 23, struct_code="<f"),
    "f64": _DOUBLE,
    "f80": FloatFormat(15, 63, explicit_one=True),
    "f128": FloatFormat(15, 112),
}
