"""Which lane of a wave holds which element of a matrix, for each family of instructions.

All layouts are of one kind. Adjacent lanes hold adjacent rows of A, or columns of B and C. Along
the other axis, runs of elements are dealt in turn to the groups of lanes. A table has axes for the
blocks, the lanes' axis and the dealt axis, and holds `lane * elements in a lane + element`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import Datum, rearranged

CDNA_WAVE: Final = 64
_WMMA_SIZE: Final = 16
_WAVE64_GROUPS: Final = (0, 2, 1, 3)  # on gfx12, a wave of 64 halves the runs of one of 32


class Holders(NamedTuple):
    """The lane and the element there of each element of the matrix: a `Layout` turned round."""

    lanes: Array
    elements: Array

    def table(self, length: int) -> Array:
        """`length` is that of a lane's vector."""
        return np.asarray(self.lanes * length + self.elements)


def dealt(across: int, along: int, run: int, groups: Sequence[int], blocks: int = 1) -> Holders:
    """`groups` are in the order of their turns. Each has `across` lanes for each block."""
    block, place, at = np.indices((blocks, across, along))
    lap, turn = np.divmod(at // run, len(groups))
    return Holders((np.array(groups)[turn] * blocks + block) * across + place, lap * run + at % run)


def _stacked(layout: Holders, copies: int, axis: int) -> Holders:
    """Several matrices, one after the other in each lane's registers."""
    size = layout.elements.max() + 1
    elements = np.concatenate([layout.elements + at * size for at in range(copies)], axis)
    return Holders(np.concatenate([layout.lanes] * copies, axis), elements)


def mfma_source(size: int, depth: int, blocks: int, width: int, is_sparse: bool = False) -> Holders:
    """A run has at most 16 bytes, unless its elements are less than a byte."""
    groups = CDNA_WAVE // (size * blocks)
    run = depth // groups if width < 8 or is_sparse else min(depth // groups, 128 // width)
    return dealt(size, depth, run, range(groups), blocks)


def mfma_sums(size: int, blocks: int, width: int) -> Holders:
    run = 1 if width == 64 else 4
    if size == 4:
        return dealt(size, size, run, range(CDNA_WAVE // (size * blocks)), blocks)
    return _stacked(dealt(size, size, run, range(CDNA_WAVE // size)), blocks, 0)


def gfx11_source() -> Holders:
    """Each group of 16 lanes must hold the same."""
    return dealt(_WMMA_SIZE, _WMMA_SIZE, _WMMA_SIZE, [0])


def gfx11_sums(wave: int) -> Holders:
    return dealt(_WMMA_SIZE, _WMMA_SIZE, 1, range(wave // _WMMA_SIZE))


def gfx12_source(size: int, depth: int, run: int, wave: int, width: int) -> Holders:
    """`run` is for a wave of 32. A lane holds at least a word, so some lanes may hold nothing."""
    if wave == 32 or depth * width <= 64:
        layout = dealt(_WMMA_SIZE, depth, run, range(2))
    elif depth > 2 * run:  # the second lap goes to the upper half of the wave
        layout = dealt(_WMMA_SIZE, depth, run, range(4))
    else:
        layout = dealt(_WMMA_SIZE, depth, run // 2, _WAVE64_GROUPS)
    return _stacked(layout, size // _WMMA_SIZE, 1)


def gfx12_sums(rows: int, wave: int) -> Holders:
    run, groups = (8, range(2)) if wave == 32 else (4, _WAVE64_GROUPS)
    return dealt(_WMMA_SIZE, rows, run, groups)


def gathered(value: Datum, table: Array, threads: int, wave: int) -> Datum:
    """From a vector in each thread to the table's shape for each wave."""

    def gather(array: Array) -> Array:
        if len(array) != threads or threads % wave:
            array = np.resize(array, (-(-threads // wave) * wave, *array.shape[1:]))
        return array.reshape(len(array) // wave, -1).take(table, 1)

    return rearranged(gather, value)


def scattered(matrices: Datum, order: Array, threads: int) -> Datum:
    """The inverse. `order` has each lane's places in a wave's flat matrices."""
    return rearranged(
        lambda array: (
            array.reshape(len(array), -1).take(order, 1).reshape(-1, order.shape[1])[:threads]
        ),
        matrices,
    )
