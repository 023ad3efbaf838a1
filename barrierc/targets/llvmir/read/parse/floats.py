"""The bits of a float literal, in the spellings of release 22 and of trunk."""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.ir.builtin.spelling import MAX_DECIMAL_LENGTH
from barrierc.ir.builtin.types import F64, FloatType
from barrierc.ir.diagnostics import Invalid
from barrierc.syntax.lexer import character_codes, number_end

# Up to release 22, by the letter after `0x`. Without one, the bits are a double's.
_OLD_FORMATS: Final = {"H": "f16", "R": "bf16", "K": "f80", "L": "f128"}
_HEXADECIMAL: Final = r"0x([\da-fA-F]+)\.([\da-fA-F]*)[pP]([-+]?\d{1,9})"
_NAN: Final = r"(s?)nan\(0x([\da-fA-F]+)\)"


def float_bits(spelling: str, type: FloatType) -> int:
    if len(spelling) > MAX_DECIMAL_LENGTH:
        raise Invalid(f"number is longer than {MAX_DECIMAL_LENGTH} characters")
    if spelling.startswith("f0x"):
        return _bits(spelling[3:], type.width)
    if spelling.startswith("0x") and "." not in spelling:
        return _old_bits(spelling[2:], type)
    negative, format = spelling.startswith("-"), type.format
    body = spelling[1:] if spelling[0] in "+-" else spelling
    if _is_decimal(body):
        return format.encode_decimal(negative, body)
    if body == "inf":
        return format.infinity(negative)
    quiet = 1 << (format.fraction_bits - 1)
    if body == "qnan":
        return format.infinity(negative) | quiet
    import re

    if found := re.fullmatch(_NAN, body):
        payload = _bits(found[2], format.fraction_bits - 1)
        if payload or not found[1]:
            return format.infinity(negative) | payload | (0 if found[1] else quiet)
    if found := re.fullmatch(_HEXADECIMAL, body):
        digits, power = int(found[1] + found[2], 16), int(found[3]) - 4 * len(found[2])
        return format.encode_scaled(negative, digits, 2, power)
    raise _invalid()


def _is_decimal(body: str) -> bool:
    """As in MLIR: digits, a point, and perhaps more digits and an exponent."""
    whole, point, _ = body.partition(".")
    return bool(point) and whole.isdigit() and number_end(character_codes(body), 0) == len(body)


def _invalid() -> Invalid:
    return Invalid("floating point constant invalid for type")


def _bits(digits: str, width: int) -> int:
    if not digits or digits.strip("0123456789abcdefABCDEF") or int(digits, 16) >> width:
        raise _invalid()
    return int(digits, 16)


def _old_bits(digits: str, type: FloatType) -> int:
    letter = digits[:1]
    if letter in _OLD_FORMATS:
        if _OLD_FORMATS[letter] != type.name:
            raise _invalid()
        digits = digits[17:] + digits[1:17] if letter == "L" else digits[1:]  # low half first
        return _bits(digits, type.width)
    bits, double, format = _bits(digits, 64), F64.format, type.format
    if type is F64:
        return bits
    if type.width > 64:
        raise _invalid()
    if double.is_nan(bits):
        lost = double.fraction_bits - format.fraction_bits
        fraction = bits & ((1 << double.fraction_bits) - 1)
        if fraction & ((1 << lost) - 1):
            raise _invalid()
        return format.infinity(double.is_negative(bits)) | fraction >> lost
    narrow = format.convert(bits, double)
    if double.convert(narrow, format) != bits:
        raise _invalid()
    return narrow
