"""A memref, as the descriptor that it is lowered to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.simulator.values.arithmetic import on_integers
from barrierc.simulator.values.numbers import uniform
from barrierc.simulator.values.unknown import Datum

BASE, OFFSET, SIZES, STRIDES = range(4)


class MemRef(NamedTuple):
    """`base` is the aligned pointer. The rest are 64-bit values that count elements."""

    base: Datum
    offset: Datum
    sizes: tuple[Datum, ...]
    strides: tuple[Datum, ...]


def dense_strides(sizes: Sequence[Datum]) -> tuple[Datum, ...]:
    strides = [uniform(1)]
    for size in sizes[:0:-1]:
        strides.insert(0, on_integers("mul")(strides[0], size))
    return tuple(strides[: len(sizes)])


def new_memref(base: Datum, type: MemRefType, sizes: Sequence[Datum]) -> MemRef:
    """What its layout leaves open is as in a dense one."""
    stated, offset = type.strides_and_offset() or ((DYNAMIC,) * type.rank, 0)
    strides = [d if s == DYNAMIC else uniform(s) for s, d in zip(stated, dense_strides(sizes))]
    return MemRef(base, uniform(0 if offset == DYNAMIC else offset), tuple(sizes), tuple(strides))


def extent_in_bytes(layout: DataLayout, type: MemRefType, sizes: Sequence[int]) -> int:
    """How much memory `new_memref` spans with these sizes."""
    memref = new_memref(None, type, [uniform(size) for size in sizes])
    last = sum((size - 1) * int(stride[0]) for size, stride in zip(sizes, memref.strides))
    return (int(memref.offset[0]) + last + 1) * layout.size(type.element) if all(sizes) else 0
