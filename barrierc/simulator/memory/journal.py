"""What one side of a speculated branch writes, so that it can be undone and merged with others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from barrierc.simulator.memory.allocations import Allocation
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import GARBAGE_IN_SAMPLE, PERHAPS_GARBAGE


class Bytes(NamedTuple):
    """`is_real` says where a thread wrote that takes this side in the sample."""

    positions: Array
    data: Array
    codes: Array
    is_real: Array


class Journal:
    def __init__(self) -> None:
        self._overwritten: dict[Allocation, list[Bytes]] = {}

    def note(self, allocation: Allocation, positions: Array, is_real: Array) -> None:
        """These single bytes are about to be written."""
        old = Bytes(
            positions, allocation.data[positions], allocation.code_array()[positions], is_real
        )
        self._overwritten.setdefault(allocation, []).append(old)

    def written(self) -> dict[Allocation, Array]:
        return {
            allocation: np.unique(np.concatenate([each.positions for each in entries]))
            for allocation, entries in self._overwritten.items()
        }

    def undo(self) -> dict[Allocation, Bytes]:
        """Gives what the side has left in the bytes that it wrote."""
        outcome = {}
        for allocation, positions in self.written().items():
            codes, is_real = allocation.code_array(), np.zeros(len(positions), bool)
            outcome[allocation] = Bytes(
                positions, allocation.data[positions], codes[positions], is_real
            )
            for old in reversed(self._overwritten[allocation]):
                allocation.data[old.positions], codes[old.positions] = old.data, old.codes
                is_real[positions.searchsorted(old.positions[old.is_real])] = True
            allocation.forget_bounds(positions)
        return outcome


def merge_sides(
    sides: Sequence[dict[Allocation, Bytes]], code: int, is_arbitrary: bool, outer: Journal | None
) -> None:
    """Leave in memory what the sample would. It is unknown wherever the sides disagree.

    If the branch `is_arbitrary`, its sample is no witness that garbage is left.
    """
    for allocation in dict.fromkeys(each for side in sides for each in side):
        written = [side[allocation] for side in sides if allocation in side]
        positions = np.unique(np.concatenate([each.positions for each in written]))
        data = np.tile(allocation.data[positions], (len(sides) + 1, 1))  # the last is the sample's
        codes = np.tile(allocation.code_array()[positions], (len(sides) + 1, 1))
        is_real = np.zeros(len(positions), bool)
        for row, each in enumerate(written):
            at, real = positions.searchsorted(each.positions), each.is_real
            data[row, at], codes[row, at] = each.data, each.codes
            data[-1, at[real]], codes[-1, at[real]] = each.data[real], each.codes[real]
            is_real[at[real]] = True
        if outer is not None:
            outer.note(allocation, positions, is_real)
        worst, least = codes[:-1].max(0), codes[:-1].min(0)
        agree = (worst == 0) & (data[:-1] == data[0]).all(0)
        shows = (np.minimum(worst, codes[-1]) >= GARBAGE_IN_SAMPLE) & (not is_arbitrary)
        some_garbage = np.where(shows, GARBAGE_IN_SAMPLE, np.minimum(worst, PERHAPS_GARBAGE))
        merged = np.where(least > GARBAGE_IN_SAMPLE, worst, np.maximum(some_garbage, code))
        allocation.data[positions] = np.where(agree, data[0], data[-1])
        allocation.code_array()[positions] = np.where(agree, 0, merged)


def blur(allocation: Allocation, positions: Array | slice, code: int) -> None:
    """These bytes may have been written with anything."""
    codes = allocation.code_array()
    codes[positions] = np.clip(codes[positions], code, max(code, PERHAPS_GARBAGE))
    allocation.is_written = True
    allocation.forget_bounds(
        np.arange(len(codes))[positions] if isinstance(positions, slice) else positions
    )
