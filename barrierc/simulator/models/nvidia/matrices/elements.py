"""The element types of PTX's matrix instructions."""

from __future__ import annotations

from functools import cache
from typing import Final

import numpy as np

from barrierc.simulator.values.numbers import UNSIGNED, Array, DType, bits_of, float_dtype, signed
from barrierc.simulator.values.packing import recut
from barrierc.simulator.values.unknown import Datum, elementwise, rearranged, sample_of

BITS: Final = {
    name: bits
    for bits, names in {
        1: "b1",
        4: "s4 u4 e2m1",
        6: "e3m2 e2m3",
        8: "s8 u8 e4m3 e5m2 ue8m0 ue4m3",
        16: "f16 bf16",
        32: "tf32 f32 s32",
        64: "f64",
    }.items()
    for name in names.split()
}
_FLOATS: Final = {
    **{name: name for name in ("f16", "bf16", "f32", "f64")},
    "tf32": "f32",
    "e4m3": "f8E4M3FN",
    "e5m2": "f8E5M2",
    "e3m2": "f6E3M2FN",
    "e2m3": "f6E2M3FN",
    "e2m1": "f4E2M1FN",
    "ue8m0": "f8E8M0FNU",
    "ue4m3": "f8E4M3FN",
}
_TF32_BITS: Final = 0xFFFF_E000  # a tensor core ignores the others


def _dtype(element: str) -> DType:
    return UNSIGNED[4] if element == "s32" else float_dtype(_FLOATS[element])


@cache
def _values(element: str, width: int) -> Array:
    """What each pattern of `width` bits stands for. In a byte, e2m1 has the middle four."""
    shift = 2 if (element, width) == ("e2m1", 8) else 0
    significant = 7 if element == "ue4m3" else BITS[element]
    bits = (np.arange(1 << width) >> shift & (1 << significant) - 1).astype(f"u{-(-width // 8)}")
    if element in _FLOATS:
        return bits.view(_dtype(element)).astype(np.float64)
    return (signed(bits, width) if element[0] == "s" else bits).astype(np.float64)


def factors(data: Datum, element: str, width: int = 0) -> Datum:
    """The numbers that the last axis holds end to end, `width` bits apart."""
    width = width or BITS[element]

    def decode(bits: Array) -> Array:
        if width <= 16:
            return _values(element, width).take(bits)
        return (bits & _TF32_BITS if element == "tf32" else bits).view(_dtype(element))

    return elementwise(decode)(recut(data, 8 * sample_of(data).itemsize, width))


def reinterpreted(data: Datum, dtype: DType) -> Datum:
    """The bytes of the last axis as another dtype."""
    if sample_of(data).dtype == dtype:
        return data
    bits = recut(data, 8 * sample_of(data).itemsize, 8 * dtype.itemsize)
    return elementwise(lambda array: bits_of(array).view(dtype))(bits)


def accumulators(data: Datum, element: str) -> Datum:
    return reinterpreted(data, _dtype(element))


def scaled(matrices: Datum, scales: Datum) -> Datum:
    """Each row is cut into as many blocks as it has scales."""
    block = sample_of(matrices).shape[-1] // sample_of(scales).shape[-1]
    return elementwise(np.multiply)(matrices, rearranged(lambda a: a.repeat(block, -1), scales))


negated: Final = elementwise(np.negative)
