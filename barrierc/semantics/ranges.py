"""The values that an integer of some width can have, and those that `operations` make of them.

Undefined results, as of a division by zero, need not lie in a result's range.
"""

from __future__ import annotations

from collections.abc import Container
from functools import cache

from barrierc.hints import Final
from barrierc.ir.builtin.attributes import wrap_signed, wrap_unsigned
from barrierc.semantics.integers import NEGATED, SWAPPED, bounds
from barrierc.semantics.intervals import INTEGERS, INTERVALS

Interval = tuple[int, int]


class Range:
    """Two closed intervals that both hold: one of the value as unsigned, and one as signed."""

    def __init__(self, width: int, unsigned: Interval, signed: Interval) -> None:
        self.width = width
        self.unsigned = unsigned
        self.signed = signed

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Range)
            and self.unsigned == other.unsigned
            and self.signed == other.signed
        )

    def __hash__(self) -> int:
        return hash((self.unsigned, self.signed))

    def __repr__(self) -> str:
        return f"Range({self.width}, {self.unsigned}, {self.signed})"

    def read(self, signed: bool) -> Interval:
        return self.signed if signed else self.unsigned

    def only_value(self) -> int | None:
        for low, high in (self.unsigned, self.signed):
            if low == high:
                return low
        return None

    def union(self, other: Range) -> Range:
        unsigned, signed = _hull(self.unsigned, other.unsigned), _hull(self.signed, other.signed)
        return Range(self.width, unsigned, signed)

    def intersection(self, other: Range) -> Range:
        """Where they share no value, none is ever computed, and either will do."""
        unsigned, signed = (
            _common(self.unsigned, other.unsigned),
            _common(self.signed, other.signed),
        )
        is_empty = unsigned[0] > unsigned[1] or signed[0] > signed[1]
        return self if is_empty else Range(self.width, unsigned, signed)


def _hull(first: Interval, second: Interval) -> Interval:
    return min(first[0], second[0]), max(first[1], second[1])


def _common(first: Interval, second: Interval) -> Interval:
    return max(first[0], second[0]), min(first[1], second[1])


@cache
def anything(width: int) -> Range:
    return Range(width, bounds(False, width), bounds(True, width))


def between(low: int, high: int, width: int, signed: bool = True) -> Range:
    """Anything, if an end does not fit."""
    full = anything(width)
    least, most = full.read(signed)
    if low < least or high > most:
        return full
    if signed:
        is_split = low < 0 <= high
        other = (wrap_unsigned(low, width), wrap_unsigned(high, width))
        return Range(width, full.unsigned if is_split else other, (low, high))
    other = (wrap_signed(low, width), wrap_signed(high, width))
    is_split = low <= full.signed[1] < high
    return Range(width, (low, high), full.signed if is_split else other)


def exactly(number: int, width: int) -> Range:
    bits = wrap_unsigned(number, width)
    return between(bits, bits, width, False)


# Casts


def _truncated(source: Range, width: int) -> Range:
    (low, high), (least, most), full = source.unsigned, source.signed, anything(width)
    unsigned, signed = full.unsigned, full.signed
    if low >> width == high >> width:
        unsigned = (wrap_unsigned(low, width), wrap_unsigned(high, width))
    halves = (least >> max(width - 1, 0), most >> max(width - 1, 0))
    if halves[0] == halves[1] or halves == (-1, 0):
        signed = (wrap_signed(least, width), wrap_signed(most, width))
    return Range(width, unsigned, signed)


def cast(operation: str, source: Range, width: int) -> Range:
    """For `sext`, `zext` and `trunc`."""
    if width <= source.width:
        return source if width == source.width else _truncated(source, width)
    low, high = source.read(operation == "sext")
    return between(low, high, width, operation == "sext")


# Arithmetic

_WRAPPING: Final = ("add", "sub", "mul", "shl")
_SHIFTS: Final = ("shl", "lshr", "ashr")
_DIVIDING: Final = ("udiv", "uceildiv", "urem", "sdiv", "sceildiv", "sfloordiv", "srem")
_BITWISE: Final = ("and", "or", "xor")
BINARY_OPERATIONS: Final = frozenset([*INTERVALS, *_BITWISE])


def readings_of(operation: str) -> tuple[bool, ...]:
    """Whether it reads its operands as signed. Where it wraps, it does not matter."""
    return (
        (False, True) if operation in _WRAPPING else (operation[0] == "s" or operation == "ashr",)
    )


def _by_interval(operation: str, left: Range, right: Range, signed: bool, clamps: bool) -> Range:
    width, (a, b) = left.width, left.read(signed)
    c, d = right.read(signed and operation not in _SHIFTS)
    if operation in _SHIFTS and d >= width:
        if not clamps or c >= width:
            return anything(width)
        d = width - 1
    if operation in _DIVIDING and c <= 0 <= d:
        if signed or d == 0:
            return anything(width)
        if operation == "urem":
            return between(0, min(b, d - 1), width, False)
        c = 1
    low, high = INTERVALS[operation](INTEGERS, a, b, c, d)
    if clamps:
        least, most = anything(width).read(signed)
        low, high = min(max(low, least), most), min(max(high, least), most)
    return between(low, high, width, signed)


def _bitwise(operation: str, left: Range, right: Range) -> Range:
    """Going by the leading bits that all values of an operand share."""
    (a, b), (c, d) = left.unsigned, right.unsigned
    first, second = (1 << (a ^ b).bit_length()) - 1, (1 << (c ^ d).bit_length()) - 1
    if operation == "xor":
        low, high = (a ^ c) & ~(first | second), a ^ c | first | second
    elif operation == "and":
        low, high = a & ~first & c & ~second, (a | first) & (c | second)
    else:
        low, high = a & ~first | c & ~second, a | first | c | second
    return between(low, high, left.width, False)


def binary(operation: str, left: Range, right: Range, flags: Container[str] = ()) -> Range:
    """For one of `BINARY_OPERATIONS`. `flags` may hold `nsw` and `nuw`."""
    if operation in _BITWISE:
        return _bitwise(operation, left, right)
    if operation in _WRAPPING:
        unsigned = _by_interval(operation, left, right, False, "nuw" in flags)
        return unsigned.intersection(_by_interval(operation, left, right, True, "nsw" in flags))
    return _by_interval(operation, left, right, readings_of(operation)[0], False)


def _always(predicate: str, left: Range, right: Range) -> bool:
    if predicate == "eq":
        number = left.only_value()
        other = right.only_value()
        return (
            number is not None and other is not None and (number - other) % (1 << left.width) == 0
        )
    if predicate == "ne":
        return all(
            _always(order, left, right) or _always(order, right, left) for order in ("slt", "ult")
        )
    if predicate[1] == "g":
        return _always(SWAPPED[predicate], right, left)
    high, low = left.read(predicate[0] == "s")[1], right.read(predicate[0] == "s")[0]
    return high < low if predicate[2] == "t" else high <= low


def compare(predicate: str, left: Range, right: Range) -> Range:
    if _always(predicate, left, right):
        return exactly(1, 1)
    return exactly(0, 1) if _always(NEGATED[predicate], left, right) else anything(1)
