"""The range of an unknown integer, which decides an index such as `bins[x & 255]`.

The rules compute in float64, where an overflow shows, and give up past the 53 bits that are exact.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import Any, Final

import numpy as np

from barrierc.semantics.intervals import INTERVALS, Numbers
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import (
    Bounds,
    Datum,
    Unknown,
    bounds_of,
    codes_of,
    marked,
    sample_of,
)

Rule = Callable[..., tuple[Any, Any]]  # takes the low and the high end of each operand

_EXACT: Final = 2.0**53


def _if_natural(lows: tuple[Array, ...], low: Any, high: Any) -> tuple[Any, Any]:
    holds = reduce(np.minimum, lows) >= 0
    return np.where(holds, low, -np.inf), np.where(holds, high, np.inf)


def _exact(operation: str) -> Rule:
    return partial(INTERVALS[operation], Numbers(np.minimum, np.maximum, np.where))


_product = _exact("mul")


def _capped(a: Array, b: Array, c: Array, d: Array) -> tuple[Any, Any]:
    """For a result that, read as unsigned, exceeds neither operand."""
    high = np.minimum(np.where(a >= 0, b, np.inf), np.where(c >= 0, d, np.inf))
    return np.zeros_like(high), high


def _quotient(a: Array, b: Array, c: Array, d: Array) -> tuple[Any, Any]:
    return _if_natural((a, c - 1), np.floor(a / d), np.floor(b / c))


def _either_bit(a: Array, b: Array, c: Array, d: Array) -> tuple[Any, Any]:
    return _if_natural((a, c), 0, np.minimum(b + d, np.exp2(np.frexp(np.maximum(b, d))[1]) - 1))


def _halved(a: Array, b: Array, c: Array, d: Array) -> tuple[Any, Any]:
    low, high = _product(a, b, np.exp2(-d), np.exp2(-c))
    return np.floor(low), np.floor(high)


def _shifted_in_zeros(width: int) -> Rule:
    return lambda a, b, c, d: _halved(np.maximum(a, 0), np.where(a < 0, 2.0**width - 1, b), c, d)


_RULES: Final[dict[str, Rule]] = {
    **{operation: _exact(operation) for operation in "add sub mul shl smin smax".split()},
    "ashr": _halved,
    "and": _capped,
    "umin": _capped,
    "or": _either_bit,
    "xor": _either_bit,
    "udiv": _quotient,
    "sdiv": _quotient,
    "urem": lambda a, b, c, d: _if_natural((c - 1,), 0, d - 1),
    "smod": lambda a, b, c, d: _if_natural((c - 1,), 0, d - 1),
    "srem": lambda a, b, c, d: _if_natural((c - 1,), np.where(a < 0, 1 - d, 0), d - 1),
    "sclamp": lambda a, b, c, d, e, f: (np.clip(a, c, e), np.clip(b, d, f)),
    "uclamp": lambda a, b, c, d, e, f: _if_natural((e,), 0, f),
    "ubitfield": lambda a, b, c, d, e, f: _if_natural((e,), 0, np.exp2(f) - 1),
    "sext": lambda a, b: (a, b),
    "trunc": lambda a, b: (a, b),
}
# These give a narrow range even where no operand has one.
_NARROWING: Final = frozenset(
    "and umin urem smod srem smin smax sclamp uclamp ubitfield lshr ashr sext zext ctpop".split()
)
# Each predicate as `first < second + slack`, perhaps with the operands swapped.
_ORDERS: Final = {"lt": (False, 0), "le": (False, 1), "gt": (True, 0), "ge": (True, 1)}


def _rule(operation: str, width: int) -> Rule | None:
    if operation == "lshr":
        return _shifted_in_zeros(width)
    if operation == "zext":
        return lambda a, b: (np.maximum(a, 0), np.where(a < 0, 2.0**width - 1, b))
    if operation in ("ctpop", "ctlz", "cttz"):
        return lambda a, b: (np.zeros_like(a), np.full_like(a, width))
    return _RULES.get(operation)


def _has_bounds(operands: tuple[Datum, ...]) -> bool:
    return any(each.__class__ is Unknown and each.bounds is not None for each in operands)


def _fills_dtype(width: int) -> bool:
    return width in (8, 16, 32, 64)


def with_bounds(
    operation: str, width: int, result_width: int, compute: Callable[..., Datum]
) -> Callable[..., Datum]:
    """`compute`, which is an integer operation, with the range of an unknown result added."""
    rule, narrows = _rule(operation, width), operation in _NARROWING
    is_from_flag = width == 1 and operation == "zext"
    if rule is None or not (_fills_dtype(width) or is_from_flag) or not _fills_dtype(result_width):
        return compute
    half = 1 << result_width >> 1
    limit = min(half, _EXACT)

    def apply(*operands: Datum) -> Datum:
        result = compute(*operands)
        if result.__class__ is not Unknown or not (narrows or _has_bounds(operands)):
            return result
        low, high = rule(*[end.astype(np.float64) for each in operands for end in bounds_of(each)])
        fits = (low >= -limit) & (high < limit)
        if not fits.any():
            return result
        widest = bounds_of(result)
        low = np.where(fits, np.where(fits, low, 0).astype(np.int64), widest[0])
        high = np.where(fits, np.where(fits, high, 0).astype(np.int64), widest[1])
        return marked(result.sample, np.where(low == high, 0, result.codes), (low, high))

    return apply


def absorbing(decisive: bool, compute: Callable[..., Datum]) -> Callable[..., Datum]:
    """`compute`, on two flags, made known wherever one is known to have the decisive value."""

    def apply(*flags: Datum) -> Datum:
        result = compute(*flags)
        if result.__class__ is not Unknown:
            return result
        first, second = [(sample_of(each) == decisive) & (codes_of(each) == 0) for each in flags]
        return marked(result.sample, np.where(first | second, 0, result.codes))

    return apply


def deciding(predicate: str, width: int, compare: Callable[..., Datum]) -> Callable[..., Datum]:
    """`compare`, made known wherever the operands' ranges settle it."""
    if not _fills_dtype(width):
        return compare

    def apply(left: Datum, right: Datum) -> Datum:
        result = compare(left, right)
        if result.__class__ is not Unknown or not _has_bounds((left, right)):
            return result
        is_settled = _settled(predicate, bounds_of(left), bounds_of(right))
        return marked(result.sample, np.where(is_settled, 0, result.codes))

    return apply


def _settled(predicate: str, left: Bounds, right: Bounds) -> Array:
    if predicate in ("eq", "ne"):
        return (left[1] < right[0]) | (right[1] < left[0])
    swaps, slack = _ORDERS[predicate[1:]]
    (low, high), (other_low, other_high) = (right, left) if swaps else (left, right)
    always, never = (high <= other_low, low > other_high)
    if not slack:
        always, never = (high < other_low, low >= other_high)
    is_settled: Array = always | never
    return is_settled if predicate[0] == "s" else is_settled & (low >= 0) & (other_low >= 0)
