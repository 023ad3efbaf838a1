"""Integer arithmetic on arrays, by the names of `semantics.operations`.

Nothing here raises: where an operation is undefined, as in a division by zero, it gives some value.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, Final

import numpy as np

from barrierc.semantics.integers import BINARY, bounds
from barrierc.simulator.values.numbers import BOOL, WIDE, Array, integer_dtype, signed, wrapped

Function = Callable[..., Array]


def _nonzero(divisor: Array) -> Array:
    return np.where(divisor == 0, 1, divisor) if divisor.dtype == WIDE else divisor


def _truncating_quotient(a: Array, b: Array) -> Any:
    quotient = a // _nonzero(b)
    return quotient + ((quotient < 0) & (quotient * b != a))


def _ceiling_quotient(a: Array, b: Array) -> Any:
    quotient = a // _nonzero(b)
    return quotient + (quotient * b != a)


def _shift_amount(amount: Array, width: int) -> Array:
    return np.minimum(amount, width) if amount.dtype == WIDE else amount


def _signed_amount(amount: Array, width: int) -> Array:
    limited = np.minimum(amount, width)
    return limited if amount.dtype == WIDE else limited.astype(np.int8)


# These need no masking in a width that fills its dtype.
_MODULAR: Final[dict[str, Function]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "neg": operator.neg,
    "not": operator.invert,
    "umax": np.maximum,
    "umin": np.minimum,
}
_UNSIGNED: Final[dict[str, Function]] = {
    **_MODULAR,
    "udiv": lambda a, b: a // _nonzero(b),
    "urem": lambda a, b: a % _nonzero(b),
    "uceildiv": _ceiling_quotient,
    "uclamp": np.clip,
    "ucmp": lambda a, b: (a > b).astype(np.int8) - (a < b),
    "usub.sat": lambda a, b: a - np.minimum(a, b),
    "xchg": lambda a, b: np.broadcast_arrays(a, b)[1],
    "nand": lambda a, b: ~(a & b),
    "uinc_wrap": lambda a, b: np.where(a >= b, 0, a + 1),
    "udec_wrap": lambda a, b: np.where((a == 0) | (a > b), b, a - 1),
    "usub_cond": lambda a, b: np.where(a >= b, a - b, a),
}
_SIGNED: Final[dict[str, Function]] = {
    "abs": np.abs,
    "sign": np.sign,
    "smax": np.maximum,
    "smin": np.minimum,
    "sdiv": _truncating_quotient,
    "srem": lambda a, b: a - _truncating_quotient(a, b) * b,
    "smod": lambda a, b: a % _nonzero(b),
    "sfloordiv": lambda a, b: a // _nonzero(b),
    "sceildiv": _ceiling_quotient,
    "sclamp": np.clip,
    "scmp": _UNSIGNED["ucmp"],
}


def _exact(numbers: Array, width: int, is_signed: bool) -> Array:
    """In a dtype that has room for a sum or a product."""
    numbers = signed(numbers, width) if is_signed else numbers
    return numbers.astype(np.int64 if width < 32 + is_signed else WIDE)


def _saturating(compute: Function, is_signed: bool) -> Function:
    def saturate(width: int, *operands: Array) -> Array:
        exact = compute(*[_exact(each, width, is_signed) for each in operands])
        return np.asarray(exact.clip(*bounds(is_signed, width)))

    return saturate


def _population(width: int, a: Array) -> Array:
    return np.asarray(np.bitwise_count(a))


def _bit_length(width: int, a: Array) -> Array:
    for power in range(width.bit_length()):
        a = a | a >> (1 << power)
    return _population(width, a).astype(np.int64)


def _trailing_zeros(width: int, a: Array) -> Array:
    return _population(width, _arithmetic_form(wrapped(~a & a - 1, width)))


def _reversed_pieces(piece: int) -> Function:
    def reverse(width: int, a: Array) -> Array:
        places = range(0, width, piece)
        moved = [(a >> at & (1 << piece) - 1) << width - piece - at for at in places]
        return np.asarray(reduce(operator.or_, moved))

    return reverse


def _funnel(width: int, high: Array, low: Array, left: Array) -> Array:
    """Shifted by `left`, which is from 0 to the width."""
    return np.asarray(high << left | low >> width - left)


def _field_mask(like: Array, count: Array) -> Array:
    one = np.ones(1, like.dtype)
    return np.asarray((one << count.astype(like.dtype)) - one)


def _unsigned_field(width: int, a: Array, offset: Array, count: Array) -> Array:
    return np.asarray(a >> offset.astype(a.dtype) & _field_mask(a, count))


def _signed_field(width: int, a: Array, offset: Array, count: Array) -> Array:
    mask = _field_mask(a, count)
    sign = mask ^ mask >> 1
    return np.asarray((_unsigned_field(width, a, offset, count) ^ sign) - sign)


def _inserted_field(width: int, a: Array, field: Array, offset: Array, count: Array) -> Array:
    mask = _field_mask(a, count) << offset.astype(a.dtype)
    return np.asarray(a & ~mask | field << offset.astype(a.dtype) & mask)


def _power(width: int, a: Array, b: Array) -> Array:
    power = np.frompyfunc(lambda base, exponent: BINARY["ipow"](base, exponent, width) or 0, 2, 1)
    return np.asarray(power(a.astype(WIDE), b.astype(WIDE)))


def _saturating_shift(is_signed: bool) -> Function:
    def shift(width: int, a: Array, b: Array) -> Array:
        exact = _exact(a, width, is_signed).astype(WIDE) << np.minimum(b, width).astype(WIDE)
        return np.asarray(exact.clip(*bounds(is_signed, width)))

    return shift


# These take the width first.
_BY_WIDTH: Final[dict[str, Function]] = {
    "shl": lambda width, a, b: a << _shift_amount(b, width),
    "lshr": lambda width, a, b: a >> _shift_amount(b, width),
    "ashr": lambda width, a, b: signed(a, width) >> _signed_amount(b, width),
    "fshl": lambda width, a, b, c: _funnel(width, a, b, c % width),
    "fshr": lambda width, a, b, c: _funnel(width, a, b, width - c % width),
    "ctpop": _population,
    "ctlz": lambda width, a: width - _bit_length(width, a),
    "cttz": _trailing_zeros,
    "findlsb": lambda width, a: np.where(a == 0, -1, _trailing_zeros(width, a).astype(np.int64)),
    "findumsb": lambda width, a: _bit_length(width, a) - 1,
    "findsmsb": lambda width, a: _bit_length(width, np.where(signed(a, width) < 0, ~a, a)) - 1,
    "bitreverse": _reversed_pieces(1),
    "bswap": _reversed_pieces(8),
    "ubitfield": _unsigned_field,
    "sbitfield": _signed_field,
    "insertfield": _inserted_field,
    "ipow": _power,
    "sadd.sat": _saturating(operator.add, True),
    "ssub.sat": _saturating(operator.sub, True),
    "uadd.sat": _saturating(operator.add, False),
    "sshl.sat": _saturating_shift(True),
    "ushl.sat": _saturating_shift(False),
}
_ORDERS: Final[dict[str, Function]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


def _arithmetic_form(numbers: Array) -> Array:
    return numbers.view(np.uint8) if numbers.dtype == BOOL else numbers


@cache
def integer_function(operation: str, width: int) -> Function | None:
    """One that takes and gives integers of this width; None for a name that has no such meaning."""
    fills_dtype = width == 8 * integer_dtype(width).itemsize and width <= 64
    if operation in _MODULAR and (
        fills_dtype or (width == 1 and operation in ("and", "or", "xor"))
    ):
        return _MODULAR[operation]
    if operation in _UNSIGNED:
        unsigned = _UNSIGNED[operation]
        return lambda *operands: wrapped(unsigned(*map(_arithmetic_form, operands)), width)
    if operation in _SIGNED:
        twos = _SIGNED[operation]
        return lambda *operands: wrapped(twos(*[signed(each, width) for each in operands]), width)
    if operation in _BY_WIDTH:
        sized = _BY_WIDTH[operation]
        return lambda *operands: wrapped(sized(width, *map(_arithmetic_form, operands)), width)
    return None


def second_part(operation: str, width: int) -> Function:
    """Of an operation with two parts, such as `smul.extended`: the high half, or the overflow."""
    is_signed, compute = operation[0] == "s", _MODULAR[operation[1:4]]
    low, high = bounds(is_signed, width)

    def part(a: Array, b: Array) -> Array:
        if (width, operation) == (32, "umul.extended"):  # too common to go through Python's ints
            return wrapped(np.multiply(a, b, dtype=np.uint64) >> 32, width)
        exact = compute(_exact(a, width, is_signed), _exact(b, width, is_signed))
        if operation.endswith("extended"):
            return wrapped(exact >> width, width)
        return np.asarray((exact < low) | (exact > high), bool)

    return part


def integer_comparison(predicate: str, width: int) -> Function:
    order = _ORDERS[predicate[-2:]]
    if predicate[0] == "s":
        return lambda a, b: order(signed(a, width), signed(b, width))
    return order


def integer_cast(operation: str, width: int, new_width: int) -> Function:
    """`operation` is `sext`, `zext` or `trunc`."""
    if operation == "sext":
        return lambda a: wrapped(signed(a, width), new_width)
    return lambda a: wrapped(a, new_width)
