"""A pointer is 64 bits: the number of its allocation, then a biased offset.

So arithmetic on it is plain addition, and it keeps its allocation however far it strays. The low 32
bits of a pointer to shared memory are the address that the hardware would give it.
"""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import (
    Bounds,
    Datum,
    Unknown,
    bounds_of,
    codes_of,
    higher,
    sample_of,
)

OFFSET_BITS: Final = 40
BIAS: Final = 1 << OFFSET_BITS - 1
MOST_ALLOCATIONS: Final = 1 << 63 - OFFSET_BITS
RANK_SHIFT: Final = 24  # where a shared address holds its workgroup's rank in the cluster

_NEAR: Final = BIAS >> 1
_SAMPLE_SPAN: Final = 0xFFFF_FFFF


def base_address(number: int) -> int:
    return (number << OFFSET_BITS) + BIAS


def whole_allocation(pointers: Array) -> Bounds:
    """The bounds of a pointer of which only the allocation is known."""
    low = pointers.view(np.int64) >> OFFSET_BITS << OFFSET_BITS
    return low, low + ((1 << OFFSET_BITS) - 1)


def displaced(pointer: Datum, offset: Datum) -> Datum:
    """Add a 64-bit count of bytes. However unknown that is, the allocation stays known."""
    if pointer.__class__ is not Unknown and offset.__class__ is not Unknown:
        return pointer + offset
    base, codes = sample_of(pointer), higher(codes_of(pointer), codes_of(offset))
    if pointer.__class__ is Unknown and pointer.bounds is None:
        return Unknown(base + sample_of(offset), codes)
    (low, high), (least, most) = bounds_of(pointer), bounds_of(offset)
    is_near = (least > -_NEAR) & (most < _NEAR) & (high - low < _NEAR) & (high >= low)
    first, last = whole_allocation(base)
    sample = base + np.where(is_near, sample_of(offset), sample_of(offset) & _SAMPLE_SPAN)
    first, last = np.minimum(first, low), np.maximum(last, high)
    return Unknown(
        sample, codes, (np.where(is_near, low + least, first), np.where(is_near, high + most, last))
    )
