"""Integer arithmetic on arrays, by the names of `semantics.operations`.

Nothing here raises: where an operation is undefined, as in a division by zero, it gives some value.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, Final

import numpy as np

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
    "xchg": lambda a, b: np.broadcast_arrays(a, b)[1],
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
}
# These take the width first.
_BY_WIDTH: Final[dict[str, Function]] = {
    "shl": lambda width, a, b: a << _shift_amount(b, width),
    "lshr": lambda width, a, b: a >> _shift_amount(b, width),
    "ashr": lambda width, a, b: signed(a, width) >> _signed_amount(b, width),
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
