"""Atomic accesses, and the order that passes from a release to whoever reads its value."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, NamedTuple

from barrierc.check import memory, races
from barrierc.check.allocations import Access, Allocation, Crowd
from barrierc.check.clocks import EVERYTHING, EXECUTION, Gather, Order, View
from barrierc.check.machine import linger
from barrierc.check.memory import READS, WRITES
from barrierc.check.report import Label
from barrierc.check.threads import Manner, Steps, Thread
from barrierc.check.values import Datum, Unknown, either
from barrierc.ir.tree import Operation

_MOST_SINGLE_STEPS: Final = 300_000  # of all polls of one location, through its values one by one
_NEWEST: Final = "polls see the newest value, where there are too many to try each"
_ONE_ORDER: Final = "atomic updates happen in the order of this run"

Update = Callable[[Datum], Datum]


class Version(NamedTuple):
    """`carries_on` says that it was made from the value before, and so passes on its releases."""

    value: Datum
    agent: int
    epoch: int
    released: Gather | None
    carries_on: bool


class Flag:
    """The values that one location has had since it was last written plainly."""

    def __init__(self, name: str, value: Datum) -> None:
        self.name = name
        self.versions = [Version(value, 0, 0, None, False)]
        self.views: dict[int, View | None] = {0: None}
        self.writers: dict[Operation, str] = {}
        self.polls = 0
        self.waiters: list[Thread] = []

    def state(self) -> str:
        value = self.versions[-1].value
        return f"{self.name} stays {'unchanged' if isinstance(value, Unknown) else value}"

    def labels(self) -> list[Label]:
        return list(self.writers.items())

    def view_at(self, index: int) -> View | None:
        """What the releases that lead up to a version publish."""
        if index not in self.views:
            gather, at = Gather(), index
            while at not in self.views:
                released = self.versions[at].released
                if released is not None:
                    for view, mask in released.views.items():
                        gather.add_view(view, mask)
                    for mask, epochs in released.epochs.items():
                        gather.add_epochs(epochs, mask)
                at = at - 1 if self.versions[at].carries_on else 0
            earlier = self.views[at]
            if gather.views and earlier is not None:
                gather.add_view(earlier, EVERYTHING)
            self.views[index] = gather.close() if gather.views else earlier
        return self.views[index]

    def oldest_for(self, t: Thread) -> int:
        index, seen = len(self.versions) - 1, t.seen.get(self, 0)
        while index > seen and not t.knows(*self.versions[index][1:3], EXECUTION):
            index -= 1
        return index

    def observe(self, t: Thread, op: Operation, index: int, order: Order) -> Datum:
        t.seen[self] = index
        view = None if t.guesses else self.view_at(index)
        if view is not None:
            t.observe(view, 0 if order.narrow else order.acquire)
            t.last_sync = op
        return self.versions[index].value


def _touch(
    t: Thread, op: Operation, pointer: Datum, size: int, order: Order, does: str, reads: bool
) -> tuple[Allocation, int] | None:
    """Check an atomic access against the plain ones, and record it."""
    resolved = memory.resolve(t, op, pointer, size, does)
    if resolved is None:
        return None
    allocation, start = resolved
    allocation.unusual = True
    access = (t.number, t.epoch, op, t, Manner(t.manner.guess, None, True, order.narrow))
    if order.narrow:
        t.machine.objects["narrow atomics", allocation] = True
    for cell in allocation.cells(start, size):
        last = allocation.writes.get(cell)
        if last is not None:
            races.suspect(allocation, cell, last, WRITES, access, does)
        elif reads and allocation.shared:
            races.read_unwritten(allocation, cell, access)
        if does == WRITES:
            for earlier in allocation.reads.pop(cell, {}).values():
                _join_crowd(allocation.older_reads, cell, earlier)
            memory.check_crowd(allocation, cell, allocation.older_reads, READS, access, WRITES)
        if ("narrow atomics", allocation) in t.machine.objects:
            _check_scopes(allocation, cell, access, does)
        _join_crowd(
            allocation.atomic_writes if does == WRITES else allocation.atomic_reads, cell, access
        )
    return resolved


def _join_crowd(record: dict[int, Crowd], cell: int, access: Access) -> None:
    crowd = record.setdefault(cell, Crowd({}))
    crowd.accesses[access[0]] = access
    crowd.cleared = None


def _check_scopes(allocation: Allocation, cell: int, access: Access, does: str) -> None:
    _, _, _, t, manner = access
    for record, did in ((allocation.atomic_writes, WRITES), (allocation.atomic_reads, READS)):
        if cell in record and WRITES in (did, does):
            for earlier in record[cell].accesses.values():
                _, _, _, other, other_manner = earlier
                if (manner.narrow or other_manner.narrow) and other.warp is not t.warp:
                    races.suspect(allocation, cell, earlier, did, access, does)


def _flag(allocation: Allocation, start: int, size: int, otherwise: Unknown) -> Flag:
    flag = allocation.objects.get(start)
    if not isinstance(flag, Flag):
        bits = allocation.bits_at(start, size)
        flag = Flag(allocation.place(start), otherwise if bits is None else bits)
        allocation.objects[start] = flag
    return flag


def load(
    t: Thread, op: Operation, pointer: Datum, size: int, order: Order, otherwise: Unknown
) -> Steps:
    """Gives the oldest value that the thread may see, and a newer one each time round a loop."""
    resolved = _touch(t, op, pointer, size, order, READS, True)
    if resolved is None:
        return otherwise
    flag = _flag(*resolved, size, otherwise)
    machine, repeats = t.machine, t.poll(flag, op)
    index = t.seen.get(flag, 0) if repeats and flag in t.seen else flag.oldest_for(t)
    machine.unrepeated_polls -= t.variables.pop(flag, False) and repeats
    if repeats or machine.eager:
        t.seen[flag] = index
        if index == len(flag.versions) - 1:
            yield from linger(t, op, flag, flag.waiters)
            flag = _flag(*resolved, size, otherwise)
            index = t.seen.get(flag, 0)
        newest = len(flag.versions) - 1
        flag.polls += newest > index
        if flag.polls > _MOST_SINGLE_STEPS:
            machine.report.assume(_NEWEST)
        index = min(index + 1, newest) if repeats and flag.polls <= _MOST_SINGLE_STEPS else newest
    elif index < len(flag.versions) - 1:
        t.variables[flag] = True
        machine.unrepeated_polls += 1
    return flag.observe(t, op, index, order)


def modify(
    t: Thread,
    op: Operation,
    pointer: Datum,
    size: int,
    order: Order,
    otherwise: Unknown,
    update: Update | None,
    stored: Datum = None,
) -> Steps:
    """Store `stored`, or else apply `update` and give the old value."""
    resolved = _touch(t, op, pointer, size, order, WRITES, update is not None)
    if resolved is None:
        return otherwise
    flag = _flag(*resolved, size, otherwise)
    old = flag.versions[-1].value
    if update is not None and op.is_used():  # one whose result is unused cannot tell what it saw
        stale = t.seen.get(flag) == len(flag.versions) - 1
        if t.poll(flag, op) and stale and (update(old) == old) is True:  # as in a spin lock
            yield from linger(t, op, flag, flag.waiters)
            flag = _flag(*resolved, size, otherwise)
        old = flag.observe(t, op, len(flag.versions) - 1, order)
        if not isinstance(old, Unknown):
            t.machine.report.assume(_ONE_ORDER)
    new = stored if update is None else update(old)
    unchanged = update is not None and (new == old) is True
    if t.guesses:
        new = either(old, new, t.guesses[-1].cause)
    released, epoch = None, t.epoch
    if (order.release or t.fenced) and not t.guesses:
        released = Gather()
        t.publish(released, 0 if order.narrow else order.release)
    else:
        t.epoch += 1
    flag.versions.append(Version(new, t.number, epoch, released, update is not None))
    flag.writers[op] = f"{flag.name} is written here"
    t.seen[flag] = len(flag.versions) - 1
    resolved[0].set_bits(resolved[1], size, new)
    if not unchanged:
        t.machine.wake_all(flag.waiters)
    return old
