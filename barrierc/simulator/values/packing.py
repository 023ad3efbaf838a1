"""Values as the bytes that memory holds, and back. The bytes lie along a last axis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

import numpy as np

from barrierc.ir.terms import Type
from barrierc.simulator.values.numbers import (
    UNSIGNED,
    WIDE,
    Array,
    DType,
    bits_of,
    dtype_of,
    integer_dtype,
    shape_of,
    width_of,
)
from barrierc.simulator.values.unknown import Datum, Unknown, marked


def regrouped(bits: Array, width: int, new_width: int) -> Array:
    """The integers of the last axis laid end to end, lowest first, and cut into another width.

    A last piece that falls short is filled with zeros.
    """
    total, dtype = bits.shape[-1] * width, integer_dtype(new_width)
    if width == new_width:
        return bits
    if _is_native(width) and _is_native(new_width) and total % new_width == 0:
        return np.ascontiguousarray(bits).view(dtype)
    places = np.arange(width).astype(bits.dtype if width > 1 else np.uint8)
    single = ((bits[..., None] >> places) & 1).astype(np.uint8).reshape(*bits.shape[:-1], total)
    single = np.pad(single, [(0, 0)] * (single.ndim - 1) + [(0, -total % new_width)])
    pieces = single.reshape(*bits.shape[:-1], -1, new_width)
    if new_width == 1:
        return pieces[..., 0].astype(dtype)
    weights = np.array([1 << at for at in range(new_width)], dtype)
    result: Array = (pieces.astype(dtype) * weights).sum(-1, dtype=dtype)
    return result


def _is_native(width: int) -> bool:
    return width % 8 == 0 and width // 8 in UNSIGNED


def _regrouped_codes(codes: Array, width: int, new_width: int) -> Array:
    unit = int(np.gcd(width, new_width))
    single = np.repeat(codes, width // unit, -1) if width > unit else codes
    if new_width == unit:
        return single
    lacking = -single.shape[-1] % (new_width // unit)
    if lacking:
        single = np.pad(single, [(0, 0)] * (single.ndim - 1) + [(0, lacking)])
    result: Array = single.reshape(*codes.shape[:-1], -1, new_width // unit).max(-1)
    return result


def recut(datum: Datum, width: int, new_width: int) -> Datum:
    """`regrouped` for any data. Gives integers."""
    if datum.__class__ is not Unknown:
        return regrouped(bits_of(datum), width, new_width)
    sample, codes = regrouped(bits_of(datum.sample), width, new_width), datum.codes
    if codes.__class__ is int:
        return Unknown(sample, codes)
    return marked(sample, _regrouped_codes(codes, width, new_width))


def _converter(
    rank: int, width: int, new_width: int, shape: Sequence[int], dtype: DType
) -> Callable[[Datum], Datum]:
    """From elements in the last `rank` axes to others of `shape`, whatever axes come before."""
    count, is_native = prod(shape), _is_native(width) and _is_native(new_width)
    shape = tuple(shape)

    def convert(array: Array, regroup: Callable[[Array, int, int], Array]) -> Array:
        leading = array.shape[: array.ndim - rank]
        flat = array.reshape(*leading, prod(array.shape[len(leading) :]))
        return regroup(flat, width, new_width)[..., :count].reshape(*leading, *shape)

    def reinterpret(array: Array) -> Array:
        if is_native:
            return array.ravel().view(dtype).reshape(array.shape[: array.ndim - rank] + shape)
        bits = convert(bits_of(array), regrouped)
        return bits if dtype is WIDE else bits.view(dtype)

    def apply(datum: Datum) -> Datum:
        if datum.__class__ is not Unknown:
            return reinterpret(datum)
        sample, codes = reinterpret(datum.sample), datum.codes
        return marked(sample, codes if codes.__class__ is int else convert(codes, _regrouped_codes))

    return apply


def caster(source: Type, result: Type) -> Callable[[Datum], Datum]:
    """A bitcast between scalars or vectors."""
    rank, shape = len(shape_of(source)), shape_of(result)
    if (width_of(source), dtype_of(source), shape_of(source)) == (
        width_of(result),
        dtype_of(result),
        shape,
    ):
        return lambda value: value  # as between signed and unsigned, where it keeps its bounds
    return _converter(rank, width_of(source), width_of(result), shape, dtype_of(result))


def packed_size(type: Type) -> int:
    return -(-prod(shape_of(type)) * width_of(type) // 8)


def packer(type: Type) -> Callable[[Datum], Datum]:
    """Of a scalar, or of a vector, whose elements lie end to end as in LLVM."""
    return _converter(len(shape_of(type)), width_of(type), 8, [packed_size(type)], UNSIGNED[1])


def unpacker(type: Type) -> Callable[[Datum], Datum]:
    return _converter(1, 8, width_of(type), shape_of(type), dtype_of(type))
