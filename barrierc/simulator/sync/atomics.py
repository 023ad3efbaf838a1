"""Atomic accesses, and the order that passes from a release to whoever reads its value."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Label
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.accesses import rows_of
from barrierc.simulator.memory.allocations import Allocation, Cells
from barrierc.simulator.memory.typed import Codec
from barrierc.simulator.monitor import AccessFlags
from barrierc.simulator.runtime.lanes import Lanes, WaitCondition
from barrierc.simulator.sync.clocks import CLUSTER, NOTHING, WARP, WORKGROUP, Order, View
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import (
    POLLED,
    Datum,
    Unknown,
    rearranged,
    sample_of,
    tainted,
    worst_code,
)

_SILENT = AccessFlags(silent=True)


class Flag(WaitCondition):
    """A location that is accessed atomically, with what the releases that led to its value say."""

    def __init__(self, allocation: Allocation, position: int, size: int) -> None:
        super().__init__()
        self.allocation = allocation
        self.cells = Cells(np.array([position]), size)
        self.name = allocation.place(position)
        self.is_global = not allocation.is_shared
        self.released: dict[Hashable, View] = {}  # by the scope and its instance
        self.writers: dict[Operation, str] = {}
        self.version = 0

    def state(self) -> str:
        data = self.allocation.get(self.cells)
        value = "unchanged" if worst_code(data) else int.from_bytes(data.tobytes(), "little")
        return f"{self.name} stays {value}"

    def labels(self) -> list[Label]:
        return list(self.writers.items())


def _instances(lanes: Lanes, thread: int, scope: int) -> Iterator[tuple[int, Hashable]]:
    """The warp, workgroup, cluster and device that hold a thread, up to a scope."""
    workgroup = lanes.workgroup
    names = {
        WARP: (workgroup.id, thread // workgroup.wave_size),
        WORKGROUP: workgroup.id,
        CLUSTER: workgroup.cluster[0].id,
    }
    return ((reach, (reach, names.get(reach))) for reach in range(scope + 1))


def _flags(lanes: Lanes, pointers: Datum, size: int) -> Iterator[tuple[Flag, Array]]:
    """Each location, with the threads that use it. Speculation orders nothing."""
    if pointers.__class__ is Unknown or lanes.speculation is not None:
        return
    for span in accesses.locate(lanes, lanes.threads, pointers, size, "uses"):
        threads, objects = lanes.threads[span.rows], span.allocation.objects
        for position in np.unique(span.positions).tolist():
            if not isinstance(objects.get(position), Flag):
                objects[position] = Flag(span.allocation, position, size)
            yield objects[position], threads[span.positions == position]


def _acquire(lanes: Lanes, flag: Flag, threads: Array, order: Order) -> None:
    for reach, key in _instances(lanes, int(threads[0]), order.scope):
        lanes.workgroup.clocks.observe(threads, flag.released.get(key, NOTHING), order, reach)


def _release(lanes: Lanes, flag: Flag, threads: Array, order: Order) -> None:
    for reach, key in _instances(lanes, int(threads[0]), order.scope):
        published = lanes.workgroup.clocks.publish(threads, order, reach)
        flag.released[key] = flag.released.get(key, NOTHING).joined(published)
    flag.writers[lanes.op] = f"{flag.name} is written here"


def _changed(lanes: Lanes, flag: Flag) -> None:
    flag.version += 1
    lanes.machine.changes += 1
    flag.wake()


def _hold_repeated(lanes: Lanes, pointers: Datum, size: int) -> None:
    """Lanes whose last poll saw the present value wait for another."""
    for flag, threads in list(_flags(lanes, lanes.pick(pointers), size)):
        seen = lanes.workgroup.state((flag, lanes.op), lambda: np.full(len(lanes.mask), -1))
        is_stale = (seen[threads] == flag.version) & (not lanes.has_given_up)
        seen[threads] = flag.version
        if is_stale.any():
            lanes.wait(threads[is_stale], flag, True)


def _polled(value: Datum) -> Datum:
    return tainted(value, POLLED) if value.__class__ is Unknown else value


def load(lanes: Lanes, codec: Codec, order: Order, pointers: Datum) -> Datum:
    """A step for `Compiler.wait`."""
    _hold_repeated(lanes, pointers, codec.size)
    if not lanes.count:
        return None
    pointers = lanes.pick(pointers)
    data = accesses.read(lanes, lanes.threads, pointers, codec.size, AccessFlags(order.scope))
    for flag, threads in _flags(lanes, pointers, codec.size):
        _acquire(lanes, flag, threads, order)
    return lanes.spread(_polled(codec.unpack(lanes, data)))


def store(lanes: Lanes, codec: Codec, order: Order, pointers: Datum, value: Datum) -> None:
    pointers, data = lanes.pick(pointers), codec.pack(lanes.pick(value))
    accesses.write(lanes, lanes.threads, pointers, data, AccessFlags(order.scope))
    for flag, threads in _flags(lanes, pointers, codec.size):
        flag.released.clear()
        _release(lanes, flag, threads, order)
        _changed(lanes, flag)


def update(
    lanes: Lanes,
    codec: Codec,
    order: Order,
    combine: Callable[..., Datum],
    pointers: Datum,
    *operands: Datum,
) -> Datum:
    """A step for `Compiler.wait`. `combine(old, *operands)` is stored, and `old` is given."""
    if lanes.op.is_used() and lanes.block.loop is not None:
        _hold_repeated(lanes, pointers, codec.size)
        if not lanes.count:
            return None
    pointers, operands = lanes.pick(pointers), lanes.pick(operands)
    olds, taken = [], []
    for rows in _rounds(sample_of(pointers)):
        threads, at = lanes.threads[rows], rows_of(pointers, rows)
        before = accesses.read(lanes, threads, at, codec.size, _SILENT)
        old = codec.unpack(lanes, before)
        after = codec.pack(combine(old, *[rows_of(each, rows) for each in operands]))
        accesses.write(lanes, threads, at, after, AccessFlags(order.scope))
        olds.append(old)
        taken.append(rows)
        is_change = not np.array_equal(sample_of(before), sample_of(after))
        part = lanes.split_off(lanes.flags(threads))
        for flag, users in _flags(part, at, codec.size):
            _acquire(lanes, flag, users, order)
            _release(lanes, flag, users, order)
            if is_change:
                _changed(lanes, flag)
        lanes.set_mask(lanes.mask | part.mask)
    order_taken = np.concatenate(taken).argsort()
    return lanes.spread(
        rows_of(rearranged(lambda *parts: np.concatenate(parts), *olds), order_taken)
    )


def _rounds(pointers: Array) -> list[Array]:
    """The rows in groups, in none of which two have the same pointer."""
    order = pointers.argsort(kind="stable")
    ranks = np.arange(len(order)) - pointers[order].searchsorted(pointers[order])
    return [np.sort(order[ranks == rank]) for rank in range(int(ranks.max()) + 1)]
