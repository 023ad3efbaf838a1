"""Float arithmetic on arrays, by the names of `semantics.operations`, rounded as each type is.

The basic operations are rounded correctly. Library functions are computed in f64, then rounded.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.semantics.softfloat import DOWNWARD, NEAREST_EVEN
from barrierc.simulator.values.numbers import Array, DType, bits_of, float_info
from barrierc.simulator.values.rounding import (
    directed,
    exact_product,
    exact_sum,
    round_half_away,
    rounded,
    to_odd,
    widened,
)

Function = Callable[..., Array]

_F32_SPARE: Final = (1 << 29) - 1  # the bits of an f64 that f32 lacks


def _extreme(choose: Function, combine_zeros: Function) -> Function:
    """-0 is less than +0, whichever comes first."""

    def extreme(a: Array, b: Array) -> Array:
        tie = combine_zeros(bits_of(a), bits_of(b)).view(a.dtype)
        return np.where(a == b, tie, choose(a, b))

    return extreme


def flushed(numbers: Array) -> Array:
    """With subnormal numbers as zeros."""
    is_tiny = np.abs(numbers) < float_info(numbers.dtype).smallest_normal
    return np.where(is_tiny, np.copysign(np.zeros_like(numbers), numbers), numbers)


_MAXNUM, _MINNUM = _extreme(np.fmax, operator.and_), _extreme(np.fmin, operator.or_)

# NumPy and ml_dtypes round these correctly in every type.
_NATIVE: Final[dict[str, Function]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": operator.truediv,
    "fneg": operator.neg,
    "fabs": np.abs,
    "sqrt": np.sqrt,
    "copysign": np.copysign,
    "flush": flushed,
    "xchg": lambda a, b: np.broadcast_arrays(a, b)[1],
    **dict.fromkeys(("maxnum", "maximumnum"), _MAXNUM),
    **dict.fromkeys(("minnum", "minimumnum"), _MINNUM),
    "maximum": _extreme(np.maximum, operator.and_),
    "minimum": _extreme(np.minimum, operator.or_),
    "fclamp": lambda a, low, high: _MINNUM(_MAXNUM(a, low), high),
    "fmed3": lambda a, b, c: _MAXNUM(_MINNUM(a, b), _MINNUM(_MAXNUM(a, b), c)),
}


def _each(function: Callable[[float], float]) -> Function:
    return lambda numbers: np.asarray(np.frompyfunc(function, 1, 1)(numbers), np.float64)


def _smoothstep(low: Array, high: Array, x: Array) -> Array:
    t = np.clip((x - low) / (high - low), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def _dot(a: Array, b: Array) -> Array:
    return np.asarray((a * b).sum(1, keepdims=True)) if a.ndim > 1 else a * b


def _root(x: Array, n: Array) -> Array:
    return np.where(n % 2, np.copysign(np.abs(x) ** (1 / n), x), x ** (1 / n))


_SAME_NAME: Final = """ceil floor cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos
    atan sinh cosh tanh asinh acosh atanh atan2 hypot pow radians degrees"""
_IN_F64: Final[dict[str, Function]] = {
    **{name: getattr(np, name) for name in _SAME_NAME.split()},
    "frem": np.fmod,
    "floormod": np.mod,
    "fsign": np.sign,
    "round": round_half_away,
    "roundeven": np.rint,
    "ftrunc": np.trunc,
    "fract": lambda x: x - np.floor(x),
    "rcp": lambda x: 1 / x,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp10": lambda x: 10**x,
    "erf": _each(math.erf),
    "erfc": _each(math.erfc),
    "sin.turns": lambda x: np.sin(math.tau * (x - np.rint(x))),
    "cos.turns": lambda x: np.cos(math.tau * (x - np.rint(x))),
    "fdim": lambda a, b: np.maximum(a - b, 0),
    "step": lambda edge, x: np.where(x < edge, 0.0, 1.0),
    "mix": lambda a, b, t: a * (1 - t) + b * t,
    "smoothstep": _smoothstep,
    # The second operand of these is a signed integer.
    "powi": np.power,
    "ldexp": lambda x, n: np.ldexp(x, n.clip(-5000, 5000).astype(np.int32)),
    "rootn": _root,
    # These work across a vector, and keep its axis.
    "dot": _dot,
    "length": lambda a: np.sqrt(_dot(a, a)),
    "distance": lambda a, b: np.sqrt(_dot(a - b, a - b)),
    "normalize": lambda a: a / np.sqrt(_dot(a, a)),
    "cross": np.cross,
    "reflect": lambda incident, normal: incident - 2 * _dot(normal, incident) * normal,
}


def _exact_fma(a: Array, b: Array, c: Array) -> tuple[Array, Array]:
    """By Boldo and Melquiond, "Emulation of FMA and correctly rounded sums"."""
    product, low = exact_product(a, b)
    total, rest = exact_sum(c, product)
    nearest, error = exact_sum(total, to_odd(*exact_sum(rest, low)))
    return np.where(np.isfinite(nearest) & (nearest != total), nearest, total), error


def _exact_quotient(a: Array, b: Array) -> tuple[Array, Array]:
    product, error = exact_product(a / b, b)
    return a / b, (a - product - error) * np.sign(b)


def _exact_root(a: Array) -> tuple[Array, Array]:
    product, error = exact_product(np.sqrt(a), np.sqrt(a))
    return np.sqrt(a), a - product - error


# Each gives the nearest f64, and something with the sign of what that lacks.
_EXACT: Final[dict[str, Callable[..., tuple[Array, Array]]]] = {
    "fadd": exact_sum,
    "fsub": lambda a, b: exact_sum(a, -b),
    "fmul": exact_product,
    "fdiv": _exact_quotient,
    "rcp": lambda a: _exact_quotient(np.ones_like(a), a),
    "sqrt": _exact_root,
    "fma": _exact_fma,
    "fmuladd": _exact_fma,
}


def _exactly(operation: str, dtype: DType, mode: str) -> Function:
    exact = _EXACT[operation]

    def compute(*operands: Array) -> Array:
        wide = [widened(each) for each in operands]
        nearest, error = exact(*wide)
        if mode == DOWNWARD and operation in ("fadd", "fsub", "fma"):  # x - x is then -0
            mirrored = [
                each if operation == "fma" and at == 1 else -each for at, each in enumerate(wide)
            ]
            nearest = np.where(nearest == 0, -exact(*mirrored)[0], nearest)
        if dtype == np.float64:
            return directed(nearest, error, mode)
        return rounded(to_odd(nearest, error), dtype, mode)

    return compute


def _fma_f32(a: Array, b: Array, c: Array) -> Array:
    """Rounding twice is wrong only where the first lands halfway between two f32."""
    product = np.multiply(a, b, dtype=np.float64)
    total = product + c
    if (total.view(np.uint64) & _F32_SPARE == (_F32_SPARE + 1) // 2).any():
        total = to_odd(*exact_sum(product, widened(c)))
    return np.asarray(total.astype(np.float32))


def float_function(operation: str, dtype: DType, mode: str = NEAREST_EVEN) -> Function | None:
    """One that gives floats of this dtype; None for a name that has no such meaning."""
    if mode != NEAREST_EVEN:
        return _exactly(operation, dtype, mode) if operation in _EXACT else None
    if operation in ("fma", "fmuladd"):
        return _fma_f32 if dtype == np.float32 else _exactly("fma", dtype, mode)
    if operation in _IN_F64:
        function = _IN_F64[operation]
        return lambda *operands: rounded(function(*map(widened, operands)), dtype)
    return _NATIVE.get(operation)


_ORDERS: Final[dict[str, Function]] = {
    **{name: getattr(operator, name) for name in ("eq", "lt", "le", "gt", "ge")},
    "ne": lambda a, b: (a < b) | (a > b),
}


def float_comparison(predicate: str) -> Function:
    def unordered(a: Array, b: Array) -> Array:
        return np.asarray(np.isnan(a) | np.isnan(b))

    if predicate in ("true", "false"):
        return lambda a, b: np.full(np.broadcast(a, b).shape, predicate == "true")
    if predicate in ("ord", "uno"):
        return unordered if predicate == "uno" else lambda a, b: ~unordered(a, b)
    order = _ORDERS[predicate[1:]]
    return order if predicate[0] == "o" else lambda a, b: order(a, b) | unordered(a, b)


# The masks of LLVM's `is.fpclass`. Its bits are the signalling and the quiet NaNs, and then run
# from -inf through the normal, subnormal and zero numbers to +inf.
CLASS_MASKS: Final = {"isnan": 0x3, "isinf": 0x204, "isfinite": 0x1F8, "isnormal": 0x108}


def is_in_class(numbers: Array, mask: int) -> Array:
    info, size = float_info(numbers.dtype), np.abs(widened(numbers))
    rank = (size > 0).astype(int) + (size >= float(info.smallest_normal)) + np.isinf(size)
    is_quiet = bits_of(numbers) >> max(info.nmant - 1, 0) & 1
    bit = np.where(
        np.isnan(size),
        is_quiet.astype(int),
        np.where(np.signbit(widened(numbers)), 5 - rank, 6 + rank),
    )
    return np.asarray(mask >> bit & 1 != 0)
