"""The record of who has touched each cell of an allocation, and when.

`who` packs an access's site, its thread and its agent into one integer.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, NamedTuple

import numpy as np

from barrierc.simulator.memory.allocations import WIDEST_UNIT, Allocation, extended
from barrierc.simulator.sync.clocks import COLUMN_BITS, COLUMN_MASK, DEVICE
from barrierc.simulator.values.numbers import Array

AGENT_BITS: Final = 33
AGENT_MASK: Final = (1 << AGENT_BITS) - 1
SITE_SHIFT: Final = AGENT_BITS + COLUMN_BITS
_MOST_PENDING: Final = 1 << 18
_MOST_OVERFLOW: Final = 1 << 21


def thread_of(who: int) -> int:
    return who >> AGENT_BITS & COLUMN_MASK


class Entries(NamedTuple):
    cells: Array
    who: Array
    times: Array

    def taken(self, index: Array | slice) -> Entries:
        return Entries(self.cells[index], self.who[index], self.times[index])


def _joined(parts: list[Entries]) -> Entries:
    return Entries(*[np.concatenate(column) for column in zip(*parts)])


_NONE: Final = Entries(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.int32))


class AccessSet:
    """Any number of accesses to each cell; of one agent's, only the latest matters.

    Adding only queues them, since most are never asked about. A question sorts them in: the last
    for each cell goes into a table, and any others into the overflow.
    """

    def __init__(self) -> None:
        self.is_empty = True
        self._pending: list[tuple[Array, Array, Array | int]] = []
        self._pending_count = 0
        self._who: Array = _NONE.who
        self._times: Array = _NONE.times
        self._is_crowded: Array = np.zeros(0, bool)  # the overflow may have more
        self.is_lost: Array = np.zeros(0, bool)  # there were more, too many to keep
        self._overflow = _NONE
        self._tidy_length = _MOST_PENDING

    def add(self, cells: Array, who: Array, times: Array | int) -> None:
        self.is_empty = False
        self._pending.append((cells, who, times))
        self._pending_count += len(cells) + 64
        if self._pending_count > _MOST_PENDING:
            self._sort_in()

    def _cover(self, length: int) -> None:
        if length > len(self._times):
            length = max(length, 2 * len(self._times))
            self._who, self._times = extended(self._who, length), extended(self._times, length)
            self._is_crowded, self.is_lost = (
                extended(self._is_crowded, length),
                extended(self.is_lost, length),
            )

    def _sort_in(self) -> None:
        parts = [
            Entries(c, w, np.broadcast_to(np.asarray(t, np.int32), len(c)))
            for c, w, t in self._pending
        ]
        self._pending, self._pending_count = [], 0
        new = _joined(parts)
        self._cover(int(new.cells.max(initial=0)) + 1)
        old = Entries(new.cells, self._who[new.cells], self._times[new.cells])
        self._who[new.cells], self._times[new.cells] = new.who, new.times
        holders, latest = self._who[new.cells] & AGENT_MASK, self._times[new.cells]
        is_kept, spilled = ~self.is_lost[new.cells], [self._overflow]
        for each in (old, new):
            is_displaced = (
                ((each.who & AGENT_MASK != holders) | (each.times > latest))
                & (each.times > 0)
                & is_kept
            )
            if is_displaced.any():
                spilled.append(each.taken(is_displaced))
                self._is_crowded[spilled[-1].cells] = True
        if len(spilled) > 1:
            self._overflow = _joined(spilled)
            if len(self._overflow.cells) > self._tidy_length:
                self._tidy()

    def _tidy(self) -> None:
        entries = self._overflow
        entries = entries.taken(
            np.lexsort((entries.times, entries.who & AGENT_MASK, entries.cells))
        )
        is_last = (np.diff(entries.cells) != 0) | (np.diff(entries.who & AGENT_MASK) != 0)
        self._overflow = entries.taken(np.append(is_last, True))
        if len(self._overflow.cells) > _MOST_OVERFLOW:
            self.is_lost[self._overflow.cells] = True
            self._overflow = _NONE
        self._tidy_length = max(2 * len(self._overflow.cells), _MOST_PENDING)

    def at(self, cells: Array) -> tuple[Entries, Entries]:
        """The table's entry for each of these cells, with time 0 for none, and the overflow's."""
        if self._pending:
            self._sort_in()
        self._cover(int(cells.max()) + 1)
        table = Entries(cells, self._who[cells], self._times[cells])
        if not self._is_crowded[cells].any():
            return table, _NONE
        return table, self._overflow.taken(self._overflows_at(cells))

    def _overflows_at(self, cells: Array) -> Array:
        low, high, listed = cells.min(), cells.max(), self._overflow.cells
        (near,) = ((listed >= low) & (listed <= high)).nonzero()
        is_hit = np.isin(listed[near], cells, kind="table" if high - low < 1 << 20 else None)
        return np.asarray(near[is_hit])

    def forget(self, cells: Array, before: int) -> None:
        """Drop the overflow's accesses to these cells that are older than a time."""
        if len(self._overflow.cells) and self._is_crowded[cells].any():
            is_kept = np.ones(len(self._overflow.cells), bool)
            near = self._overflows_at(cells)
            is_kept[near] = self._overflow.times[near] >= before
            self._overflow = self._overflow.taken(is_kept)

    def everything(self) -> Entries:
        if self._pending:
            self._sort_in()
        (cells,) = self._times.nonzero()
        return _joined([self._overflow, Entries(cells, self._who[cells], self._times[cells])])

    def refined(self, parts: int) -> AccessSet:
        finer, entries = AccessSet(), self.everything()
        if len(entries.cells):
            cells = (entries.cells[:, None] * parts + np.arange(parts)).ravel()
            finer.add(cells, entries.who.repeat(parts), entries.times.repeat(parts))
            finer._sort_in()
            finer._cover(len(self.is_lost) * parts)
            finer.is_lost[: len(self.is_lost) * parts] = self.is_lost.repeat(parts)
        return finer


READS, OTHER_WRITES, ATOMIC_READS, ATOMIC_WRITES = KINDS = range(4)


class Shadow:
    """Has a cell for each `unit` bytes, as coarse as the accesses so far allow.

    A cell's last write is in `who` and `times`. The writes that it overwrote join the READS, which
    later writes must also follow. Writes beside it, doubtful or of the same bits, are OTHER_WRITES.
    """

    def __init__(self, allocation: Allocation) -> None:
        self.allocation = allocation
        self.unit = WIDEST_UNIT
        self.who: Array = _NONE.who
        self.times: Array = _NONE.times
        self.changed: Array = _NONE.times  # since when it has held its present bits, at the latest
        self.sets = [AccessSet() for _ in KINDS]
        self.narrowest_scope = DEVICE  # of its atomics
        self.is_local = allocation.is_shared  # only its own workgroup's threads have touched it
        self.settled = 0  # if so, they all know of every access up to this time

    def refine(self, unit: int) -> None:
        parts, self.unit = self.unit // unit, unit
        self.who, self.times = self.who.repeat(parts), self.times.repeat(parts)
        self.changed = self.changed.repeat(parts)
        self.sets = [each if each.is_empty else each.refined(parts) for each in self.sets]

    def cover(self) -> None:
        """Make room for a last write of every cell."""
        length = -(-len(self.allocation.data) // self.unit)
        if length > len(self.times):
            self.who, self.times = extended(self.who, length), extended(self.times, length)
            self.changed = extended(self.changed, length)

    def settle(self, time: int) -> None:
        if self.is_local:
            self.settled = time
            self.sets = [each if each.is_empty else AccessSet() for each in self.sets]

    def nonempty(self, *kinds: int) -> Iterator[AccessSet]:
        return (self.sets[kind] for kind in kinds if not self.sets[kind].is_empty)
