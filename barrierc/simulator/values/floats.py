"""Float arithmetic on arrays, by the names of `semantics.operations`, rounded as each type is."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.simulator.values.numbers import Array, DType

Function = Callable[..., Array]

# NumPy and ml_dtypes round these correctly in every type.
_NATIVE: Final[dict[str, Function]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": operator.truediv,
    "fneg": operator.neg,
    "fabs": np.abs,
    "sqrt": np.sqrt,
    "maxnum": np.fmax,
    "minnum": np.fmin,
}
# These are computed in f64, and then rounded.
_WIDENED: Final[dict[str, Function]] = {
    "exp": np.exp,
    "exp2": np.exp2,
    "log": np.log,
}
_ORDERS: Final[dict[str, Function]] = {
    "eq": operator.eq,
    "ne": lambda a, b: (a < b) | (a > b),
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}


def float_function(operation: str, dtype: DType) -> Function | None:
    """One that takes and gives floats of this dtype; None for a name that has no such meaning."""
    if operation in _WIDENED:
        exact = _WIDENED[operation]
        return lambda *operands: exact(*[a.astype(np.float64) for a in operands]).astype(dtype)
    return _NATIVE.get(operation)


def float_comparison(predicate: str) -> Function:
    def unordered(a: Array, b: Array) -> Array:
        return np.asarray(np.isnan(a) | np.isnan(b))

    if predicate in ("true", "false"):
        return lambda a, b: np.full(np.broadcast(a, b).shape, predicate == "true")
    if predicate in ("ord", "uno"):
        return unordered if predicate == "uno" else lambda a, b: ~unordered(a, b)
    order = _ORDERS[predicate[1:]]
    return order if predicate[0] == "o" else lambda a, b: order(a, b) | unordered(a, b)
