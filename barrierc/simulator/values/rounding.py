"""Rounding to any float type, once and in any mode, by way of f64.

A result that f64 cannot hold is rounded to odd there, which keeps what a second rounding needs.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.semantics.softfloat import DOWNWARD, NEAREST_AWAY, NEAREST_EVEN, TOWARD_ZERO, UPWARD
from barrierc.simulator.values.numbers import WIDE, Array, DType, float_info

_SPLITTER: Final = 2.0**27 + 1  # cuts an f64 into halves whose products are exact


def round_half_away(numbers: Array) -> Array:
    whole = np.trunc(numbers)
    return np.where(np.abs(numbers - whole) >= 0.5, whole + np.sign(numbers), whole)


TO_WHOLE: Final[dict[str, Callable[[Array], Array]]] = {
    NEAREST_EVEN: np.rint,
    NEAREST_AWAY: round_half_away,
    DOWNWARD: np.floor,
    UPWARD: np.ceil,
    TOWARD_ZERO: np.trunc,
}


def widened(numbers: Array) -> Array:
    return numbers.astype(np.float64, copy=False)


def rounded(
    numbers: Array, dtype: DType, mode: str = NEAREST_EVEN, saturates: bool = False
) -> Array:
    """Floats of any dtype. If it `saturates`, what is too large becomes the largest finite one."""
    is_direct = dtype.kind == "f" and dtype.itemsize > 1  # ml_dtypes takes f64 through f32
    if mode == NEAREST_EVEN and not saturates and (is_direct or numbers.dtype == np.float32):
        return (numbers if numbers.itemsize > 2 else widened(numbers)).astype(dtype)
    exact, info = widened(numbers), float_info(dtype)
    power = np.maximum(np.frexp(exact)[1] - 1, info.minexp) - info.nmant
    result = np.ldexp(TO_WHOLE[mode](np.ldexp(exact, -power)), power)
    largest = float(info.max)
    high = largest if saturates or mode in (DOWNWARD, TOWARD_ZERO) else np.inf
    low = -largest if saturates or mode in (UPWARD, TOWARD_ZERO) else -np.inf
    return np.where(np.isinf(exact) & (not saturates), exact, result.clip(low, high)).astype(dtype)


def exact_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """Of two f64: the rounded sum, and what that lacks."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def exact_product(a: Array, b: Array) -> tuple[Array, Array]:
    def halves(x: Array) -> tuple[Array, Array]:
        high = x * _SPLITTER - (x * _SPLITTER - x)
        return high, x - high

    (a_high, a_low), (b_high, b_low), product = halves(a), halves(b), a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def to_odd(nearest: Array, error: Array) -> Array:
    """`error` has the sign of what `nearest` lacks."""
    is_off = ((error > 0) | (error < 0)) & (nearest.view(np.uint64) & 1 == 0)
    return np.where(is_off, np.nextafter(nearest, np.copysign(np.inf, error)), nearest)


def directed(nearest: Array, error: Array, mode: str) -> Array:
    """An f64 result in another mode than to the nearest."""
    goes_up = mode == UPWARD or (mode == TOWARD_ZERO) & (nearest < 0)
    goes_down = mode == DOWNWARD or (mode == TOWARD_ZERO) & (nearest > 0)
    is_off = (goes_up & (error > 0)) | (goes_down & (error < 0))
    return np.where(is_off, np.nextafter(nearest, np.copysign(np.inf, error)), nearest)


def from_integers(numbers: Array, dtype: DType, mode: str = NEAREST_EVEN) -> Array:
    """Of a signed or an unsigned dtype."""
    if numbers.dtype == WIDE:
        nearest = np.clip(numbers, -(2**1023), 2**1023).astype(np.float64)
        error = np.sign(numbers - np.frompyfunc(int, 1, 1)(nearest)).astype(np.float64)
    elif numbers.itemsize < 8:
        return rounded(widened(numbers), dtype, mode)
    else:
        nearest, error = exact_sum(widened(numbers >> 32) * 2.0**32, widened(numbers & 0xFFFF_FFFF))
    if dtype == np.float64:
        return directed(nearest, error, mode)
    return rounded(to_odd(nearest, error), dtype, mode)


def to_integers(numbers: Array, width: int, is_signed: bool) -> Array:
    """Toward zero. As on the chips, NaN gives 0, and what is out of range is clamped."""
    low, high = (-(1 << width >> 1), (1 << width >> 1) - 1) if is_signed else (0, (1 << width) - 1)
    whole = np.nan_to_num(np.trunc(widened(numbers)))
    if width <= 32:
        return whole.clip(low, high).astype(np.int64)
    if width > 64:
        return np.asarray(np.frompyfunc(int, 1, 1)(whole).clip(low, high))
    dtype = np.dtype(np.int64 if is_signed else np.uint64)
    return np.where(whole >= high, dtype.type(high), whole.clip(low, high).astype(dtype))
