"""Atomic accesses, and the order that passes from a release to whoever reads its value.

Each is a step for `Compiler.wait`, and sees the location's newest value. `schedules` gives the
other orders.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from typing import Final

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Label
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.accesses import rows_of
from barrierc.simulator.memory.allocations import Allocation, Cells
from barrierc.simulator.memory.typed import Codec
from barrierc.simulator.monitor import WAIT, AccessFlags
from barrierc.simulator.runtime.lanes import Lanes, WaitCondition
from barrierc.simulator.sync.clocks import CLUSTER, DEVICE, NOTHING, WARP, WORKGROUP, Order, View
from barrierc.simulator.sync.schedules import keeps_failing
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import (
    PERHAPS_GARBAGE,
    POLLED,
    Datum,
    Unknown,
    code_array,
    marked,
    rearranged,
    sample_of,
    worst_code,
)

_STEPS_PER_ATOMIC: Final = 10_000  # that take about as long
_SILENT: Final = AccessFlags(silent=True)
_VOLATILE: Final = AccessFlags(is_volatile=True)


class Flag(WaitCondition):
    """A location that is polled or released, with what the releases that led to its value say."""

    def __init__(self, allocation: Allocation, position: int, size: int) -> None:
        super().__init__()
        self.allocation = allocation
        self.cells = Cells(np.array([position]), size)
        self.name = allocation.place(position)
        self.is_global = not allocation.is_shared
        self.released: dict[Hashable, View] = {}  # by the scope and its instance
        self.value = b""  # as the last atomic write left it
        self.writers: dict[Operation, str] = {}
        self.version = 0

    def state(self) -> str:
        data = self.allocation.get(self.cells)
        value = "unchanged" if worst_code(data) else int.from_bytes(data.tobytes(), "little")
        return f"{self.name} stays {value}"

    def labels(self) -> list[Label]:
        return list(self.writers.items())

    def present_value(self) -> bytes:
        return sample_of(self.allocation.get(self.cells)).tobytes()

    def forget_if_overwritten(self) -> None:
        """A plain write ends the chain of releases."""
        if self.present_value() != self.value:
            self.released.clear()
            self.value = self.present_value()
            self.version += 1

    def _instances(self, lanes: Lanes, thread: int, scope: int) -> Iterator[tuple[int, Hashable]]:
        """The groups around a thread, up to a scope, that can differ in what they may acquire."""
        workgroup = lanes.workgroup
        if scope == WARP:
            yield WARP, (WARP, workgroup.id, thread // workgroup.wave_size)
        if scope >= WORKGROUP:
            yield WORKGROUP, (WORKGROUP, workgroup.id)
        if scope >= CLUSTER and len(workgroup.cluster) > 1:
            yield CLUSTER, (CLUSTER, workgroup.cluster[0].id)
        if scope >= DEVICE and self.is_global:
            yield DEVICE, DEVICE

    def acquire(self, lanes: Lanes, threads: Array, order: Order) -> None:
        for reach, key in self._instances(lanes, int(threads[0]), order.scope):
            lanes.workgroup.clocks.observe(threads, self.released.get(key, NOTHING), order, reach)
        if self.released:
            lanes.note(threads, WAIT, (self, self.version), self.name)

    def release(self, lanes: Lanes, threads: Array, order: Order) -> None:
        for reach, key in self._instances(lanes, int(threads[0]), order.scope):
            published = lanes.workgroup.clocks.publish(threads, order, reach)
            self.released[key] = self.released.get(key, NOTHING).joined(published)

    def note_write(self, lanes: Lanes) -> None:
        self.writers[lanes.op] = f"{self.name} is written here"
        if self.present_value() != self.value:
            self.value = self.present_value()
            self.version += 1
            lanes.machine.changes += 1
            self.wake()


def _flags(lanes: Lanes, pointers: Datum, size: int, makes: bool) -> list[tuple[Flag, Array]]:
    """Each location that has a flag, with the rows that use it. Speculation orders nothing."""
    if pointers.__class__ is Unknown or lanes.speculation is not None:
        return []
    found, everyone = [], np.arange(lanes.count)
    for span in accesses.locate(lanes, lanes.threads, pointers, size, "uses"):
        objects = span.allocation.objects
        if span.allocation.is_private or not (makes or objects):
            continue
        for position in np.unique(span.positions).tolist():
            if makes and position not in objects:
                objects[position] = Flag(span.allocation, position, size)
            flag = objects.get(position)
            if isinstance(flag, Flag):
                flag.forget_if_overwritten()
                found.append((flag, everyone[span.rows][span.positions == position]))
    return found


def _clear_undescribed(lanes: Lanes, pointers: Datum, size: int) -> None:
    pointers = lanes.pick(pointers)
    if pointers.__class__ is Unknown or lanes.speculation is not None:
        return
    for span in accesses.locate(lanes, lanes.threads, pointers, size, "uses"):
        allocation, positions, cells = span.allocation, span.positions, span.cells
        if allocation.fresh_code and not (allocation.is_shared or allocation.is_private):
            is_fresh = (code_array(allocation.get(cells)) == allocation.fresh_code).all(1)
            if is_fresh.any():
                zeros = np.zeros((int(is_fresh.sum()), size), np.uint8)
                allocation.set(Cells(positions[is_fresh], size), zeros)


def _take_turn(lanes: Lanes, order: Order, is_read: bool) -> bool:
    turns = lanes.machine.turns
    lanes.machine.budget.spend(_STEPS_PER_ATOMIC)
    if turns is not None:
        turns.hold(lanes, is_read, not (order.release or order.acquire or lanes.poll().spins))
    return lanes.count > 0


def _take_single_turns(lanes: Lanes, pointers: Datum, size: int) -> bool:
    turns = lanes.machine.turns
    if turns is not None and lanes.count > 1 and not lanes.poll().spins:
        flags = _flags(lanes, lanes.pick(pointers), size, False)
        if any(flag.waiters for flag, _ in flags):
            turns.hold_each(lanes)
    return lanes.count > 0


def _hold_spinning(lanes: Lanes, pointers: Datum, size: int) -> bool:
    """Lanes whose last poll saw the present value wait for another. Tells whether any are left."""
    lanes.machine.depends_on_order = True
    if lanes.speculation is not None:
        lanes.speculation.has_polled = True
    if not lanes.poll().spins:
        return True
    threads = lanes.threads
    for flag, rows in _flags(lanes, lanes.pick(pointers), size, True):
        lanes.machine.polls_global_memory |= flag.is_global
        seen = lanes.workgroup.state((flag, lanes.op), lambda: np.full(len(lanes.mask), -1))
        stale = threads[rows][seen[threads[rows]] == flag.version]
        if len(stale) and not lanes.has_given_up and not keeps_failing(lanes):
            lanes.wait(stale, flag, True)
        seen[lanes.threads[np.isin(lanes.threads, threads[rows])]] = flag.version
    return lanes.count > 0


def _polled(lanes: Lanes, value: Datum) -> Datum:
    """Where it is unknown, so is the order that it would have brought."""
    if value.__class__ is not Unknown:
        if lanes.speculation is not None and lanes.poll().spins:
            lanes.require_certain()
        return value
    codes = code_array(value)
    return marked(value.sample, np.where((codes > 0) & (codes < PERHAPS_GARBAGE), POLLED, codes))


def _may_release(lanes: Lanes, order: Order) -> bool:
    clocks = lanes.workgroup.clocks
    is_heard = clocks.is_active and lanes.machine.program.reads_atomically
    return is_heard and bool(order.release or clocks.fenced)


def load(lanes: Lanes, codec: Codec, order: Order, pointers: Datum) -> Datum:
    """A volatile one is atomic only where its location serves as a flag."""
    if order.is_volatile and not lanes.poll().only_steers:
        data = accesses.read(lanes, lanes.threads, lanes.pick(pointers), codec.size, _VOLATILE)
        return lanes.spread(codec.unpack(lanes, data))
    if lanes.machine.clears_flags:
        _clear_undescribed(lanes, pointers, codec.size)
    if not _take_turn(lanes, order, True) or not _hold_spinning(lanes, pointers, codec.size):
        return None
    pointers = lanes.pick(pointers)
    data = accesses.read(lanes, lanes.threads, pointers, codec.size, AccessFlags(order.scope))
    for flag, rows in _flags(lanes, pointers, codec.size, False):
        flag.acquire(lanes, lanes.threads[rows], order)
    return lanes.spread(_polled(lanes, codec.unpack(lanes, data)))


def store(lanes: Lanes, codec: Codec, order: Order, pointers: Datum, value: Datum) -> None:
    if not _take_turn(lanes, order, False):
        return
    lanes.machine.depends_on_order |= not order.is_volatile
    pointers, data = lanes.pick(pointers), codec.pack(lanes.pick(value))
    makes = _may_release(lanes, order) or (not order.is_volatile and lanes.count == 1)
    flags = _flags(lanes, pointers, codec.size, makes)
    manner = _VOLATILE if order.is_volatile else AccessFlags(order.scope)
    accesses.write(lanes, lanes.threads, pointers, data, manner)
    for flag, rows in flags:
        flag.released.clear()
        flag.release(lanes, lanes.threads[rows[_lane_order(lanes, len(rows))[-1:]]], order)
        flag.note_write(lanes)


def _lane_order(lanes: Lanes, count: int) -> Array:
    turns = lanes.machine.turns
    return np.arange(count) if turns is None else turns.lane_order(count)


def update(
    lanes: Lanes,
    codec: Codec,
    order: Order,
    combine: Callable[..., Datum],
    pointers: Datum,
    *operands: Datum,
) -> Datum:
    """`combine(old, *operands)` is stored, and `old` is given."""
    return _update(lanes, codec, order, None, combine, pointers, operands)


def swap(
    lanes: Lanes,
    codec: Codec,
    success: Order,
    failure: Order,
    swapped: Callable[..., Datum],
    pointers: Datum,
    expected: Datum,
    new: Datum,
) -> Datum:
    """The same, where a lane that does not find what it `expected` only reads."""
    return _update(lanes, codec, success, failure, swapped, pointers, (expected, new))


def _update(
    lanes: Lanes,
    codec: Codec,
    order: Order,
    failure: Order | None,
    combine: Callable[..., Datum],
    pointers: Datum,
    operands: tuple[Datum, ...],
) -> Datum:
    if lanes.machine.clears_flags:
        _clear_undescribed(lanes, pointers, codec.size)
    is_used = lanes.op.is_used()  # one whose result is unused cannot tell what it has acquired
    # A loop that retries with the value that it found ends whatever that is, and orders nothing.
    is_retry = failure is not None and lanes.pick(operands[0]).__class__ is Unknown
    if not _take_turn(lanes, order, False) or not _take_single_turns(lanes, pointers, codec.size):
        return None
    if is_used and not is_retry and not _hold_spinning(lanes, pointers, codec.size):
        return None
    threads, pointers, operands = lanes.threads, lanes.pick(pointers), lanes.pick(operands)
    flags = _flags(lanes, pointers, codec.size, _may_release(lanes, order))
    first = codec.unpack(lanes, accesses.read(lanes, threads, pointers, codec.size, _SILENT))
    first = lanes.used(first, threads) if is_used or combine is not exchange else first
    sequence = _lane_order(lanes, lanes.count)
    old, last = _in_sequence(sample_of(pointers), sequence, combine, first, operands)
    accesses.write(lanes, threads, pointers, codec.pack(last), AccessFlags(order.scope))
    has_failed = np.zeros(lanes.count, bool)
    if failure is not None:
        differs = sample_of(old) != sample_of(operands[0])
        has_failed = differs.reshape(len(differs), -1).any(1)
    for flag, rows in flags:
        if lanes.workgroup.clocks.is_active:
            rows = sequence[np.isin(sequence, rows)]
            _pass_on(lanes, flag, threads[rows], has_failed[rows], order, failure, is_used)
        flag.note_write(lanes)
    return lanes.spread(_polled(lanes, old) if is_used and not is_retry else old)


def exchange(old: Datum, new: Datum) -> Datum:
    return new


def _pass_on(
    lanes: Lanes,
    flag: Flag,
    threads: Array,
    has_failed: Array,
    order: Order,
    failure: Order | None,
    is_used: bool,
) -> None:
    """Each thread in turn learns of the releases before its update, and adds its own."""
    releases = _may_release(lanes, order)
    if not is_used:
        if releases and not has_failed.all():
            flag.release(lanes, threads[~has_failed], order)
        return
    cuts = (
        np.flatnonzero(~has_failed[1:] | ~has_failed[:-1] if releases else np.diff(has_failed)) + 1
    )
    for part, failed in zip(np.split(threads, cuts), np.split(has_failed, cuts)):
        flag.acquire(lanes, part, failure if failure and failed[0] else order)
        if releases and not failed[0]:
            flag.release(lanes, part, order)


def _in_sequence(
    pointers: Array,
    sequence: Array,
    combine: Callable[..., Datum],
    first: Datum,
    operands: tuple[Datum, ...],
) -> tuple[Datum, Datum]:
    """For each row: the value that it finds, and the one that its location ends with.

    A round takes one row of each location. The busiest come first, so each round's locations are a
    prefix of those of the round before.
    """
    _, locations, counts = np.unique(pointers[sequence], return_inverse=True, return_counts=True)
    if len(counts) == len(pointers):
        return first, combine(first, *operands)
    busiest = (-counts).argsort(kind="stable")
    grouped, starts = sequence[locations.argsort(kind="stable")], counts.cumsum() - counts
    widths = (-counts[busiest]).searchsorted(-np.arange(counts.max()))
    rounds = [grouped[starts[busiest[:width]] + rank] for rank, width in enumerate(widths.tolist())]
    olds, news = [], [rows_of(first, rounds[0])]
    for rows in rounds:
        olds.append(rows_of(news[-1], slice(len(rows))))
        news.append(combine(olds[-1], *[rows_of(each, rows) for each in operands]))
    finals = np.empty(len(pointers), np.intp)
    finals[sequence] = ((widths.cumsum() - widths)[counts - 1] + busiest.argsort())[locations]
    return _end_to_end(olds, np.concatenate(rounds).argsort()), _end_to_end(news[1:], finals)


def _end_to_end(parts: list[Datum], rows: Array) -> Datum:
    return rearranged(lambda *arrays: np.concatenate(arrays)[rows], *parts)
