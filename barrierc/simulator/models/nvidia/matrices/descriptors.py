"""Matrices as descriptors lay them out (PTX ISA, "Shared Memory Matrix Layout")."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Final, NamedTuple

import numpy as np

from barrierc.dialects.llvm.types import pointer
from barrierc.hardware.address_spaces import SHARED
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory import accesses
from barrierc.simulator.models.nvidia.clusters import in_rank
from barrierc.simulator.models.nvidia.matrices.elements import BITS, factors
from barrierc.simulator.models.nvidia.matrices.tiles import ROW_BYTES
from barrierc.simulator.models.nvidia.tensor_maps import swizzled
from barrierc.simulator.monitor import AccessFlags
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.products import transposed
from barrierc.simulator.values.unknown import Datum, rearranged

DEPTH_BYTES: Final = 32  # of a row of A that one instruction takes
_LINE_BYTES: Final = 128
# By the descriptor's top three bits: the bytes that a swizzle spans, and those that move as one.
_SWIZZLES: Final[Mapping[int, tuple[int, int]]] = {
    0: (16, 16),
    1: (128, 32),
    2: (128, 16),
    4: (64, 16),
    6: (32, 16),
}
_ABSOLUTE_LEADING: Final = 1 << 52


class Tile(NamedTuple):
    """A, or B transposed: `rows` by `depth` bytes. If it `is_transposed`, memory has its columns.

    Each element takes `width` bits there.
    """

    rows: int
    width: int
    is_transposed: bool = False
    depth: int = DEPTH_BYTES


@lru_cache(maxsize=1024)
def _offsets(descriptor: int, tile: Tile, first_row: int) -> Array:
    """Of each 16 bytes from the descriptor's address, in the order in which memory has them."""
    start, leading, stride = [(descriptor >> at & 0x3FFF) * ROW_BYTES for at in (0, 16, 32)]
    if descriptor >> 61 not in _SWIZZLES or descriptor & _ABSOLUTE_LEADING:
        raise Unsupported(f"the matrix descriptor {descriptor:#x} has a mode that is not modelled")
    span, atom = _SWIZZLES[descriptor >> 61]
    if tile.is_transposed:
        line = np.arange(8 * tile.depth // tile.width)[:, None]
        along = np.arange(0, tile.rows * tile.width // 8, ROW_BYTES) + first_row * tile.width // 8
        leading, stride = (leading, stride) if span > ROW_BYTES else (stride, leading)
    else:
        line, along = first_row + np.arange(tile.rows)[:, None], np.arange(0, tile.depth, ROW_BYTES)
    lines = _LINE_BYTES // atom  # after which the pattern repeats
    offsets = line // lines * stride + line % lines * span + along // span * leading + along % span
    phase = start - (descriptor >> 49 & 7) * _LINE_BYTES
    return np.asarray(swizzled(offsets.ravel() + phase, span, atom) - phase)


class Source(NamedTuple):
    """A thread reads a tile, in the block of this rank."""

    thread: int
    descriptor: int
    rank: int
    first_row: int = 0


def read_tiles(lanes: Lanes, sources: Sequence[Source], tile: Tile, flags: AccessFlags) -> Datum:
    """The bytes of each, in rows of 16."""
    starts = np.array([(each.descriptor & 0x3FFF) * ROW_BYTES for each in sources], np.uint64)
    ranks = np.array([each.rank for each in sources], np.uint64)
    starts = in_rank(lanes.machine.buffers.pointer_from(starts, pointer(SHARED)), ranks)
    offsets = np.array([_offsets(each.descriptor, tile, each.first_row) for each in sources])
    threads = np.array([each.thread for each in sources]).repeat(offsets.shape[1])
    pointers = (starts[:, None] + offsets.view(np.uint64)).ravel()
    lanes.machine.budget.spend(len(pointers))
    return accesses.read(lanes, threads, pointers, ROW_BYTES, flags)


def read_matrices(
    lanes: Lanes, sources: Sequence[Source], tile: Tile, element: str, flags: AccessFlags
) -> Datum:
    """The numbers of each."""
    data = read_tiles(lanes, sources, tile, flags)
    if BITS[element] < tile.width:  # each 16 elements come first in their 16 bytes
        data = rearranged(lambda rows: rows[:, : 2 * BITS[element]], data)
    data = factors(data, element)
    if tile.is_transposed:
        return transposed(rearranged(lambda a: a.reshape(len(sources), -1, tile.rows), data))
    return rearranged(lambda a: a.reshape(len(sources), tile.rows, -1), data)
