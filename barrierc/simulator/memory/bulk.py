"""Copies and fills of a number of bytes that each thread states."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.accesses import rows_of
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import Datum, broadcast, tainted

if TYPE_CHECKING:
    from barrierc.simulator.runtime.lanes import Lanes


def _by_size(lanes: Lanes, sizes: Datum) -> list[tuple[Array, int]]:
    """The rows of the active lanes that have each size but 0."""
    known = lanes.known(sizes, "the number of bytes")
    lanes.machine.budget.spend(int(known.sum(dtype=np.float64)))
    return [(known == size, size) for size in np.unique(known).tolist() if size]


def copy_bytes(lanes: Lanes, target: Datum, source: Datum, sizes: Datum) -> None:
    for rows, size in _by_size(lanes, sizes):
        threads = lanes.threads[rows]
        data = accesses.read(lanes, threads, rows_of(lanes.pick(source), rows), size)
        accesses.write(lanes, threads, rows_of(lanes.pick(target), rows), data)


def fill_bytes(lanes: Lanes, target: Datum, byte: Datum, sizes: Datum) -> None:
    for rows, size in _by_size(lanes, sizes):
        data = broadcast(tainted(rows_of(lanes.pick(byte), rows), 0), (size,))
        accesses.write(lanes, lanes.threads[rows], rows_of(lanes.pick(target), rows), data)
