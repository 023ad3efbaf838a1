"""What integer ops compute, for constant folders and interpreters alike.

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


# Each meaning, under the name of every op that has it.
_BINARY_ROWS: dict[str, Binary] = {
    "arith.addi index.add llvm.add": _total(UNSIGNED, operator.add),
    "arith.subi index.sub llvm.sub": _total(UNSIGNED, operator.sub),
    "arith.muli index.mul llvm.mul": _total(UNSIGNED, operator.mul),
    "arith.andi index.and llvm.and": _total(UNSIGNED, operator.and_),
    "arith.ori index.or llvm.or": _total(UNSIGNED, operator.or_),
    "arith.xori index.xor llvm.xor": _total(UNSIGNED, operator.xor),
    "arith.maxsi index.maxs llvm.intr.smax": _total(SIGNED, max),
    "arith.maxui index.maxu llvm.intr.umax": _total(UNSIGNED, max),
    "arith.minsi index.mins llvm.intr.smin": _total(SIGNED, min),
    "arith.minui index.minu llvm.intr.umin": _total(UNSIGNED, min),
    "arith.divsi index.divs llvm.sdiv": _division(SIGNED, _toward_zero),
    "arith.divui index.divu llvm.udiv": _division(UNSIGNED, operator.floordiv),
    "arith.ceildivsi index.ceildivs": _division(SIGNED, _upward),
    "arith.ceildivui index.ceildivu": _division(UNSIGNED, _upward),
    "arith.floordivsi index.floordivs": _division(SIGNED, operator.floordiv),
    "arith.remsi index.rems llvm.srem": _division(SIGNED, _remainder),
    "arith.remui index.remu llvm.urem": _division(UNSIGNED, operator.mod),
    "arith.shli index.shl llvm.shl": _shift(UNSIGNED, operator.lshift),
    "arith.shrsi index.shrs llvm.ashr": _shift(SIGNED, operator.rshift),
    "arith.shrui index.shru llvm.lshr": _shift(UNSIGNED, operator.rshift),
    "math.ipowi": _power,
}
BINARY = {name: meaning for names, meaning in _BINARY_ROWS.items() for name in names.split()}


def _trailing_zeros(a: int, width: int) -> int:
    bits = wrap_unsigned(a, width) | 1 << width
    return (bits & -bits).bit_length() - 1


_UNARY_ROWS: dict[str, Callable[[int, int], int]] = {
    "math.absi llvm.intr.abs": lambda a, width: abs(wrap_signed(a, width)),
    "math.ctlz llvm.intr.ctlz": lambda a, width: width - wrap_unsigned(a, width).bit_length(),
    "math.cttz llvm.intr.cttz": _trailing_zeros,
    "math.ctpop llvm.intr.ctpop": lambda a, width: wrap_unsigned(a, width).bit_count(),
}
UNARY = {name: meaning for names, meaning in _UNARY_ROWS.items() for name in names.split()}

# How a cast reads its operand, given that operand's width. The result is the low bits of that.
CASTS: dict[str, View] = {
    **dict.fromkeys(("arith.extsi", "arith.index_cast", "index.casts", "llvm.sext"), SIGNED),
    **dict.fromkeys(("arith.extui", "arith.index_castui", "index.castu", "llvm.zext"), UNSIGNED),
    **dict.fromkeys(("arith.trunci", "llvm.trunc"), UNSIGNED),
}


def _high_half(view: View, compute: Callable[[int, int], int]) -> Binary:
    return lambda a, b, width: wrap_unsigned(
        compute(view(a, width), view(b, width)) >> width, width
    )


def _comparison(view: View, holds: Callable[[int, int], bool]) -> Comparison:
    return lambda a, b, width: holds(view(a, width), view(b, width))


_ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}

# By predicate, as arith.cmpi, index.cmp and llvm.icmp all spell them.
COMPARISONS: dict[str, Comparison] = {
    "eq": _comparison(UNSIGNED, operator.eq),
    "ne": _comparison(UNSIGNED, operator.ne),
    **{f"s{order}": _comparison(SIGNED, holds) for order, holds in _ORDERS.items()},
    **{f"u{order}": _comparison(UNSIGNED, holds) for order, holds in _ORDERS.items()},
}

# Ops with two results: the op that gives the first, and the meaning of the second.
EXTENDED: dict[str, tuple[str, Binary]] = {
    "arith.addui_extended": ("arith.addi", _high_half(UNSIGNED, operator.add)),
    "arith.subui_extended": ("arith.subi", COMPARISONS["ult"]),
    "arith.mulsi_extended": ("arith.muli", _high_half(SIGNED, operator.mul)),
    "arith.mului_extended": ("arith.muli", _high_half(UNSIGNED, operator.mul)),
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
