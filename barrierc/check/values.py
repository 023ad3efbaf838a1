"""What a thread holds in its registers.

An integer is a Python int, unsigned. A vector or a struct is a tuple, and a vector of any rank is
flat. A pointer is `(allocation, byte offset)`, and a memref adds its sizes and strides to that.
Anything else, floats included, is `Unknown`, which spreads through Python's own operators.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from barrierc.ir.tree import Operation

Datum = Any  # one of the above; which one, only the op's types tell


class Unknown:
    """`source` says where it came from, and `advice` what would make it known."""

    __slots__ = ("advice", "op", "source")

    def __init__(self, source: str, op: Operation | None = None, advice: str = "") -> None:
        self.source = source
        self.op = op
        self.advice = advice

    def _spread(self, other: Datum) -> Datum:
        return self

    def _unless_zero(self, other: Datum) -> Datum:
        return 0 if isinstance(other, int) and not other else self

    __add__ = __radd__ = __sub__ = __rsub__ = __or__ = __ror__ = __xor__ = __rxor__ = _spread
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __getitem__ = _spread
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _spread
    __lt__ = __le__ = __gt__ = __ge__ = __eq__ = __ne__ = _spread
    __mul__ = __rmul__ = __and__ = __rand__ = _unless_zero
    __iter__ = None  # or `__getitem__` would make it an endless sequence

    def __neg__(self) -> Datum:
        return self

    def __hash__(self) -> int:
        return id(self)

    def __bool__(self) -> bool:
        raise Undecided(None, "what an op does", self)


class Stuck(Exception):
    """A thread cannot be followed past `op`, so the verdict cannot be `clean`."""

    def __init__(
        self, op: Operation | None, message: str, help: str = "", cause: Unknown | None = None
    ) -> None:
        super().__init__(message)
        self.op = op
        self.message = message
        self.help = help
        self.cause = cause


class Undecided(Stuck):
    def __init__(self, op: Operation | None, what: str, cause: Unknown) -> None:
        super().__init__(op, f"{what} depends on {cause.source}", cause.advice, cause)


FLOAT = Unknown("a floating-point value, which is not computed")
UNDEFINED = Unknown("an undefined value")


def first_unknown(*data: Datum) -> Unknown | None:
    for datum in data:
        found = first_unknown(*datum) if isinstance(datum, tuple) else datum
        if isinstance(found, Unknown):
            return found
    return None


def known(op: Operation, what: str, datum: Datum) -> Datum:
    if datum.__class__ is not int and (unknown := first_unknown(datum)) is not None:
        raise Undecided(op, what, unknown)
    return datum


def strictly(compute: Callable[..., Datum], *operands: Datum) -> Datum:
    """Call a function that takes only known scalars, and gives None for an undefined result."""
    for operand in operands:
        if operand.__class__ is Unknown:
            return operand
    result = compute(*operands)
    return UNDEFINED if result is None else result


def each_lane(compute: Callable[..., Datum], count: int, *operands: Datum) -> Datum:
    return tuple(map(compute, *[spread(operand, count) for operand in operands]))


def spread(datum: Datum, count: int) -> tuple[Datum, ...]:
    """The parts of a vector or struct; a scalar or an unknown stands for all of them."""
    return datum if isinstance(datum, tuple) else (datum,) * count


def either(first: Datum, second: Datum, cause: Unknown) -> Datum:
    """What is known of a value that is one of two."""
    if isinstance(first, tuple) and isinstance(second, tuple) and len(first) == len(second):
        if first and not isinstance(first[0], (int, tuple, Unknown)) and first[0] is not second[0]:
            return cause  # pointers into two allocations
        return tuple([either(a, b, cause) for a, b in zip(first, second)])
    return first if first is second or (first == second) is True else cause


def choose(condition: Datum, first: Datum, second: Datum) -> Datum:
    if condition.__class__ is Unknown:
        return either(first, second, condition)
    return first if condition else second


def signed(datum: Datum, width: int = 64) -> Datum:
    half = 1 << width >> 1
    return (datum ^ half) - half


def inserted(whole: Datum, part: Datum, path: Sequence[Datum], counts: Sequence[int]) -> Datum:
    """`whole` with one part replaced; `counts` has the length of each level along the path."""
    if not path:
        return part
    at, parts = path[0], spread(whole, counts[0])
    if not isinstance(at, int) or not 0 <= at < len(parts):
        return at if isinstance(at, Unknown) else UNDEFINED
    return (*parts[:at], inserted(parts[at], part, path[1:], counts[1:]), *parts[at + 1 :])


def extracted(whole: Datum, at: Datum) -> Datum:
    if isinstance(at, Unknown):
        return at
    return UNDEFINED if isinstance(whole, tuple) and not 0 <= at < len(whole) else whole[at]


def regrouped(datum: Datum, width: int, count: int, new_width: int) -> tuple[Datum, ...]:
    """The same bits, lowest first, in lanes of another width."""
    lanes, mask = spread(datum, count), (1 << new_width) - 1
    regrouped = []
    for low in range(0, width * count, new_width):
        first, last = low // width, min((low + new_width - 1) // width, count - 1)
        bits = sum([lanes[at] << (at - first) * width for at in range(first, last + 1)])
        regrouped.append(bits >> low - first * width & mask)
    return tuple(regrouped)
