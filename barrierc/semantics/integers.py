"""The meanings of the integer `operations`, for constant folders and the simulator alike.

Operands may be given signed or unsigned, as only their low `width` bits count. Results are
unsigned. None stands for poison or undefined behaviour.
"""

from __future__ import annotations

import operator
from collections.abc import Callable

from barrierc.ir.builtin.attributes import wrap_signed, wrap_unsigned

View = Callable[[int, int], int]
Binary = Callable[[int, int, int], int | None]
Comparison = Callable[[int, int, int], bool]

SIGNED: View = wrap_signed
UNSIGNED: View = wrap_unsigned


def _total(view: View, compute: Callable[[int, int], int]) -> Binary:
    return lambda a, b, width: wrap_unsigned(compute(view(a, width), view(b, width)), width)


def _division(view: View, compute: Callable[[int, int], int]) -> Binary:
    def divide(a: int, b: int, width: int) -> int | None:
        divisor = view(b, width)
        if divisor == 0:
            return None
        exact = compute(view(a, width), divisor)
        return wrap_unsigned(exact, width) if view(exact, width) == exact else None

    return divide


def _shift(view: View, compute: Callable[[int, int], int]) -> Binary:
    def shift(a: int, b: int, width: int) -> int | None:
        amount = wrap_unsigned(b, width)
        return wrap_unsigned(compute(view(a, width), amount), width) if amount < width else None

    return shift


def _toward_zero(a: int, b: int) -> int:
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _upward(a: int, b: int) -> int:
    return -(-a // b)


def _remainder(a: int, b: int) -> int:
    return a - b * _toward_zero(a, b)


def _power(a: int, b: int, width: int) -> int | None:
    base, exponent = wrap_signed(a, width), wrap_signed(b, width)
    if exponent >= 0 or abs(base) == 1:
        return pow(base, abs(exponent), 1 << width)
    return None if base == 0 else 0


BINARY: dict[str, Binary] = {
    "add": _total(UNSIGNED, operator.add),
    "sub": _total(UNSIGNED, operator.sub),
    "mul": _total(UNSIGNED, operator.mul),
    "and": _total(UNSIGNED, operator.and_),
    "or": _total(UNSIGNED, operator.or_),
    "xor": _total(UNSIGNED, operator.xor),
    "smax": _total(SIGNED, max),
    "umax": _total(UNSIGNED, max),
    "smin": _total(SIGNED, min),
    "umin": _total(UNSIGNED, min),
    "sdiv": _division(SIGNED, _toward_zero),
    "udiv": _division(UNSIGNED, operator.floordiv),
    "sceildiv": _division(SIGNED, _upward),
    "uceildiv": _division(UNSIGNED, _upward),
    "sfloordiv": _division(SIGNED, operator.floordiv),
    "srem": _division(SIGNED, _remainder),
    "smod": _division(SIGNED, operator.mod),
    "urem": _division(UNSIGNED, operator.mod),
    "shl": _shift(UNSIGNED, operator.lshift),
    "ashr": _shift(SIGNED, operator.rshift),
    "lshr": _shift(UNSIGNED, operator.rshift),
    "ipow": _power,
}


def _trailing_zeros(a: int, width: int) -> int:
    bits = wrap_unsigned(a, width) | 1 << width
    return (bits & -bits).bit_length() - 1


UNARY: dict[str, Callable[[int, int], int]] = {
    "neg": lambda a, width: wrap_unsigned(-a, width),
    "not": lambda a, width: wrap_unsigned(~a, width),
    "abs": lambda a, width: abs(wrap_signed(a, width)),
    "ctlz": lambda a, width: width - wrap_unsigned(a, width).bit_length(),
    "cttz": _trailing_zeros,
    "ctpop": lambda a, width: wrap_unsigned(a, width).bit_count(),
}

# How a cast reads its operand, given that operand's width. The result is the low bits of that.
CASTS: dict[str, View] = {"sext": SIGNED, "zext": UNSIGNED, "trunc": UNSIGNED}


def is_undefined(operation: str, a: int, b: int, width: int) -> bool:
    """LLVM and SPIR-V leave a signed remainder undefined wherever the quotient is.

    `BINARY` gives 0 where only the quotient overflows, as arith and index fold it.
    """
    return operation in ("srem", "smod") and BINARY["sdiv"](a, b, width) is None


def _high_half(view: View, compute: Callable[[int, int], int]) -> Binary:
    return lambda a, b, width: wrap_unsigned(
        compute(view(a, width), view(b, width)) >> width, width
    )


def _comparison(view: View, holds: Callable[[int, int], bool]) -> Comparison:
    return lambda a, b, width: holds(view(a, width), view(b, width))


_ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}

# By the predicate of `icmp`.
COMPARISONS: dict[str, Comparison] = {
    "eq": _comparison(UNSIGNED, operator.eq),
    "ne": _comparison(UNSIGNED, operator.ne),
    **{f"s{order}": _comparison(SIGNED, holds) for order, holds in _ORDERS.items()},
    **{f"u{order}": _comparison(UNSIGNED, holds) for order, holds in _ORDERS.items()},
}

# With two results: the operation that gives the first, and the meaning of the second.
EXTENDED: dict[str, tuple[str, Binary]] = {
    "uadd.with.overflow": ("add", _high_half(UNSIGNED, operator.add)),
    "usub.with.overflow": ("sub", COMPARISONS["ult"]),
    "smul.extended": ("mul", _high_half(SIGNED, operator.mul)),
    "umul.extended": ("mul", _high_half(UNSIGNED, operator.mul)),
}

_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}

# The predicate that says the same of swapped operands, and the one that says the opposite.
SWAPPED = {"eq": "eq", "ne": "ne"} | {s + a: s + b for s in "su" for a, b in _MIRRORED.items()}
NEGATED = {"eq": "ne", "ne": "eq"} | {s + a: s + b for s in "su" for a, b in _OPPOSITE.items()}


def bounds(signed: bool, width: int) -> tuple[int, int]:
    """The least and the greatest number of this width."""
    half = (1 << width) >> 1
    return (-half, half - 1) if signed else (0, (1 << width) - 1)
