"""The least and the greatest result of integer `operations`, computed exactly and without wrapping.

Each rule takes a `Numbers` and then the low and the high end of each operand, read signed or
unsigned as the operation reads them. The ends may be Python's integers, or arrays with an end for
each lane. A divisor's interval must not hold zero, nor may a shift's amount be negative.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce

from barrierc.hints import Any, NamedTuple

Ends = tuple[Any, Any]


class Numbers(NamedTuple):
    """What the rules need besides Python's operators."""

    minimum: Callable[[Any, Any], Any]
    maximum: Callable[[Any, Any], Any]
    select: Callable[[Any, Any, Any], Any]


Rule = Callable[[Numbers, Any, Any, Any, Any], Ends]

INTEGERS = Numbers(min, max, lambda condition, yes, no: yes if condition else no)


def _at_corners(compute: Callable[[Any, Any], Any]) -> Rule:
    """For what is monotonic in each operand."""

    def rule(n: Numbers, a: Any, b: Any, c: Any, d: Any) -> Ends:
        corners = compute(a, c), compute(a, d), compute(b, c), compute(b, d)
        return reduce(n.minimum, corners), reduce(n.maximum, corners)

    return rule


_floored = _at_corners(operator.floordiv)
_ceiled = _at_corners(lambda a, b: -(-a // b))
_halved = _at_corners(lambda a, b: a // 2**b)


def _toward_zero(n: Numbers, a: Any, b: Any, c: Any, d: Any) -> Ends:
    pairs = zip(_floored(n, a, b, c, d), _ceiled(n, a, b, c, d), strict=True)
    low, high = [n.select(down < 0, up, down) for down, up in pairs]
    return low, high


def _remainder(n: Numbers, a: Any, b: Any, c: Any, d: Any) -> Ends:
    """It has the dividend's sign. Within one period of a fixed divisor it keeps its order."""
    period = n.maximum(abs(c), abs(d))
    first, last = [n.select(each < 0, -(-each % period), each % period) for each in (a, b)]
    keeps_order = (c == d) & (b - a < period) & (first <= last)
    low, high = n.select(a < 0, 1 - period, 0), n.select(b > 0, period - 1, 0)
    return n.select(keeps_order, first, low), n.select(keeps_order, last, high)


def _unsigned_remainder(n: Numbers, a: Any, b: Any, c: Any, d: Any) -> Ends:
    low, high = _remainder(n, a, b, c, d)
    return low, n.minimum(high, b)


def _least(n: Numbers, a: Any, b: Any, c: Any, d: Any) -> Ends:
    return n.minimum(a, c), n.minimum(b, d)


def _greatest(n: Numbers, a: Any, b: Any, c: Any, d: Any) -> Ends:
    return n.maximum(a, c), n.maximum(b, d)


INTERVALS: dict[str, Rule] = {
    "add": lambda n, a, b, c, d: (a + c, b + d),
    "sub": lambda n, a, b, c, d: (a - d, b - c),
    "mul": _at_corners(operator.mul),
    "shl": _at_corners(lambda a, b: a * 2**b),
    **dict.fromkeys(("lshr", "ashr"), _halved),
    **dict.fromkeys(("udiv", "sfloordiv"), _floored),
    **dict.fromkeys(("uceildiv", "sceildiv"), _ceiled),
    "sdiv": _toward_zero,
    "srem": _remainder,
    "urem": _unsigned_remainder,
    **dict.fromkeys(("smin", "umin"), _least),
    **dict.fromkeys(("smax", "umax"), _greatest),
}
