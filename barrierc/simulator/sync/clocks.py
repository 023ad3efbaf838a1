"""Happens-before, as vector clocks that threads share.

An agent is a thread, a wave in lockstep, or a queue of asynchronous work. Agents of one sort and
workgroup form a bank. A clock holds, for each agent, the time up to which its steps are known to
have happened. Threads that pass a barrier together end up with one `View`, so the cost of a barrier
or of a check hardly depends on their number.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Final, NamedTuple

import numpy as np

from barrierc.simulator.faults import Label
from barrierc.simulator.values.numbers import Array

if TYPE_CHECKING:
    from barrierc.simulator.runtime.workgroup import Workgroup

# A view has a clock for each of these. EXECUTION passes at every rendezvous, the others only from
# a release to an acquire. The last two have the accesses that a proxy fence has covered.
EXECUTION, SHARED, GLOBAL, SHARED_PROXY, GLOBAL_PROXY = CLOCKS = range(5)
PROXY_OF: Final = {SHARED: SHARED_PROXY, GLOBAL: GLOBAL_PROXY}

# Sets of clocks are bit masks.
NO_MEMORY: Final = 1 << EXECUTION
SHARED_MEMORY: Final = 1 << SHARED | 1 << SHARED_PROXY
GLOBAL_MEMORY: Final = 1 << GLOBAL | 1 << GLOBAL_PROXY
ALL_MEMORY: Final = SHARED_MEMORY | GLOBAL_MEMORY
EVERYTHING: Final = NO_MEMORY | ALL_MEMORY

WARP, WORKGROUP, CLUSTER, DEVICE = SCOPES = range(4)

COLUMN_BITS: Final = 11  # an agent is its bank's number, and then its column there
COLUMN_MASK: Final = (1 << COLUMN_BITS) - 1
FOREVER: Final = (1 << 31) - 1
_FACTORS: Final = [
    np.array([[mask >> clock & 1] for clock in CLOCKS], np.int32) for mask in range(EVERYTHING + 1)
]

Explanation = tuple[str, list[Label], str]  # the missing edge, places that show it, and help


class Order(NamedTuple):
    """The memory that an op releases and acquires, among the threads of `scope`."""

    release: int = 0
    acquire: int = 0
    scope: int = DEVICE
    is_volatile: bool = False  # and not atomic
    carriers: int = ALL_MEMORY  # a fence and an atomic pair only if they have one in common


RELAXED: Final = Order()
VOLATILE: Final = Order(is_volatile=True)
FULL: Final = Order(ALL_MEMORY, ALL_MEMORY)


class Engine(NamedTuple):
    """A kind of asynchronous work. `wait` names the op that waits for it."""

    name: str
    wait: str = ""
    unit: str = "group"
    per_warp: bool = False  # a warp has one queue, where otherwise each thread has
    by_proxy: bool = False  # goes through NVIDIA's asynchronous proxy
    in_order: bool = False  # each access of a queue comes after the earlier ones
    pipeline: str = ""  # the same holds between a thread's or a warp's queues of this name
    awaited_by_compiler: bool = False  # before the wave's own accesses, and at its release fences
    passes_stores: bool = False  # the wave's own to LDS, unless it has waited for them


class Bank:
    """`width` agents. With a `unit`, each belongs to so many threads; else to a barrier.

    `explain(column, time, workgroup, thread)` says why that thread may find the work pending.
    """

    def __init__(
        self, workgroup: Workgroup, engine: Engine | None, unit: int, width: int = 0
    ) -> None:
        self.number = len(workgroup.machine.banks)
        self.workgroup = workgroup
        self.engine = engine
        self.unit = unit
        self.width = width or -(-workgroup.size // unit)
        self.first_agent = self.number << COLUMN_BITS
        self.explain: Callable[[int, int, Workgroup, int], Explanation] | None = None
        workgroup.machine.banks.append(self)

    def agents_of(self, threads: Array) -> Array:
        return self.first_agent + (threads if self.unit == 1 else threads // self.unit)

    def blank(self) -> Array:
        return np.zeros((len(CLOCKS), self.width), np.int32)


class View:
    """What is known to have happened: for each bank, a row for each clock. It never changes."""

    __slots__ = ("rows",)

    def __init__(self, rows: dict[int, Array]) -> None:
        self.rows = rows

    def joined(self, other: View, mask: int = EVERYTHING) -> View:
        """With the other's clocks of `mask` added."""
        if other is self or not other.rows or not mask:
            return self
        if not self.rows and mask == EVERYTHING:
            return other
        rows = dict(self.rows)
        for bank, new in other.rows.items():
            old = rows.get(bank)
            if old is not new:
                new = new if mask == EVERYTHING else new * _FACTORS[mask]
                rows[bank] = new if old is None else np.maximum(old, new)
        return View(rows)

    def includes(self, steps: View) -> bool:
        """Whether it has all that `steps` has in its EXECUTION clock."""
        return all(
            bank in self.rows and (self.rows[bank][EXECUTION] >= row[EXECUTION]).all()
            for bank, row in steps.rows.items()
        )

    def times(self, agents: Array, clock: int) -> Array:
        """Up to which each of these agents is known."""
        known = np.zeros(len(agents), np.int32)
        for bank, part in by_bank(agents):
            row = self.rows.get(bank)
            if row is not None:
                known[part] = row[clock][agents[part] & COLUMN_MASK]
        return known


NOTHING: Final = View({})


def view_of(bank: Bank, columns: Array | int, times: Array | int, mask: int = EVERYTHING) -> View:
    row = bank.blank()
    row[:, columns] = (_FACTORS[mask] * times).reshape(len(CLOCKS), *[-1] * np.ndim(columns))
    return View({bank.number: row})


def by_bank(agents: Array) -> list[tuple[int, Array | slice]]:
    if not len(agents):
        return []
    banks = agents >> COLUMN_BITS
    first = int(banks[0])
    if (banks == first).all():
        return [(first, slice(None))]
    return [(bank, banks == bank) for bank in np.unique(banks).tolist()]


class ViewTable:
    """A view for each thread, or in lockstep for each wave."""

    def __init__(self, size: int, unit: int) -> None:
        self.unit = unit
        self.indices: Array = np.zeros(-(-size // unit), np.int64)
        self.views = [NOTHING]

    def groups(self, threads: Array) -> Iterator[tuple[View, Array | slice]]:
        """Each distinct view, with the entries of `threads` that have it."""
        if len(self.views) == 1:
            yield self.views[0], slice(None)
            return
        indices = self.indices[threads // self.unit]
        distinct = np.flatnonzero(np.bincount(indices)).tolist()
        for index in distinct:
            yield self.views[index], slice(None) if len(distinct) == 1 else indices == index

    def update(self, threads: Array, change: Callable[[View], View]) -> None:
        for view, part in list(self.groups(threads)):
            new = change(view)
            if new is not view:
                self.put(threads[part], new)

    def put(self, threads: Array, view: View) -> None:
        self.indices[threads // self.unit] = len(self.views)
        self.views.append(view)
        if len(threads) >= len(self.indices) or len(self.views) > 2 * len(self.indices):
            used, self.indices = np.unique(self.indices, return_inverse=True)
            self.views = [self.views[index] for index in used.tolist()]


class _Knowledge:
    """`views` is what others have told each thread. `own` is what only it knows, of its agents."""

    def __init__(self, size: int, unit: int) -> None:
        self.views = ViewTable(size, unit)
        self.own: dict[Bank, Array] = {}

    def view(self, threads: Array, mask: int, now: int) -> View:
        """All that these threads know, together."""
        together = NOTHING
        for view, _ in self.views.groups(threads):
            together = together.joined(view, mask)
        rows = {}
        for bank, own in self.own.items():
            # On AMD chips, a wait on a counter leaves nothing for a fence to do.
            is_waited = bank.engine is not None and bank.workgroup.machine.launch.lockstep
            is_present = np.zeros(bank.width, np.int32)
            is_present[threads // bank.unit] = 1
            rows[bank.number] = np.minimum(own, now) * (
                is_present * _FACTORS[EVERYTHING if is_waited else mask]
            )
        return together.joined(View(rows))


class Clocks:
    """What each thread of a workgroup knows. Without an active monitor, it knows everything."""

    def __init__(self, workgroup: Workgroup) -> None:
        self.machine = workgroup.machine
        self.is_active = self.machine.monitor.is_active
        self.size = workgroup.size
        self.unit = workgroup.wave_size if self.machine.launch.lockstep else 1
        self.bank = Bank(workgroup, None, self.unit)
        self.present = _Knowledge(self.size, self.unit)
        self.own(self.bank)[[EXECUTION, SHARED, GLOBAL]] = FOREVER
        # Where a thread has arrived or waited since its warp last shared what it knows of that.
        self.has_news: Array = np.zeros(self.size, bool)
        # By a scope and carriers: as of the last such release fence, and seen by relaxed reads.
        self.fenced: dict[tuple[int, int], _Knowledge] = {}
        self.unacquired: dict[tuple[int, int], ViewTable] = {}

    def own(self, bank: Bank) -> Array:
        if bank not in self.present.own:
            self.present.own[bank] = bank.blank()
        return self.present.own[bank]

    def in_order_with(self, bank: Bank) -> list[Bank]:
        """The banks in which a queue's earlier work comes before its owner's new work in this."""
        engine = bank.engine
        if engine is None or not engine.pipeline:
            return [bank] if engine is not None and engine.in_order else []
        queues = self.present.own
        return [each for each in queues if each.engine and each.engine.pipeline == engine.pipeline]

    def release(self) -> None:
        self.present, self.fenced, self.unacquired = _Knowledge(1, 1), {}, {}

    def knows(self, threads: Array, agents: Array, times: Array, clock: int) -> Array:
        """For each entry, whether that thread knows of that agent's step at that time."""
        known = np.empty(len(threads), bool)
        for view, part in self.present.views.groups(threads):
            known[part] = view.times(agents[part], clock) >= times[part]
        if not known.all():
            for bank, own in self.present.own.items():
                is_own = agents == bank.agents_of(threads)
                known |= is_own & (own[clock][threads // bank.unit] >= times)
        return known

    def knows_all(self, threads: Array, steps: View, clock: int = EXECUTION) -> Array:
        """For each thread, whether it knows of all that `steps` has in its EXECUTION clock."""
        known = np.ones(len(threads), bool)
        if not self.is_active:
            return known
        for view, part in self.present.views.groups(threads):
            for number, wanted in steps.rows.items():
                row = view.rows.get(number)
                (missing,) = (wanted[EXECUTION] > (0 if row is None else row[clock])).nonzero()
                if len(missing):
                    known[part] &= self._owns(
                        threads[part], number, missing, wanted[EXECUTION], clock
                    )
        return known

    def _owns(
        self, threads: Array, number: int, columns: Array, times: Array, clock: int
    ) -> Array | bool:
        bank, column = self.machine.banks[number], columns[0]
        own = self.present.own.get(bank)
        if own is None or len(columns) > 1 or own[clock, column] < times[column]:
            return False
        return np.asarray(threads // bank.unit == column)

    def step(self, threads: Array) -> View:
        """Marks this moment in these threads, for `knows_all` to ask about."""
        if not self.is_active:
            return NOTHING
        self.has_news[threads] = True
        return view_of(self.bank, threads // self.unit, self.machine.tick(), NO_MEMORY)

    def publish(self, threads: Array, order: Order, reach: int = WORKGROUP) -> View:
        """What an arrival or a write tells threads as far away as `reach`.

        Memory that it does not release itself is published as of the last release fence.
        """
        if not self.is_active:
            return NOTHING
        mask, now = NO_MEMORY | (order.release if order.scope >= reach else 0), self.machine.time
        view = self.present.view(threads, mask, now)
        if mask == EVERYTHING:
            return view
        for (scope, carriers), fenced in self.fenced.items():
            if scope >= reach and carriers & order.carriers:
                view = view.joined(fenced.view(threads, EVERYTHING, now))
        return view

    def observe(self, threads: Array, view: View, order: Order, reach: int = WORKGROUP) -> None:
        """Learn what was published. Memory that is not acquired awaits an acquire fence."""
        if not view.rows:
            return
        self.has_news[threads] = True
        acquired = order.acquire if order.scope >= reach else 0
        self.present.views.update(threads, lambda old: old.joined(view, acquired | NO_MEMORY))
        if acquired != ALL_MEMORY:
            key = reach, order.carriers
            if key not in self.unacquired:
                self.unacquired[key] = ViewTable(self.size, self.unit)
            self.unacquired[key].update(threads, lambda old: old.joined(view))

    def exchange(self, threads: Array, order: Order, reach: int = WARP) -> None:
        """Let threads learn each other's past."""
        view = self.publish(threads, order, reach)
        is_complete = order.release == order.acquire == ALL_MEMORY and order.scope >= reach
        if is_complete and self.is_active:
            self.present.views.put(threads, view)
        else:
            self.observe(threads, view, order, reach)

    def learn(self, threads: Array, view: View) -> None:
        if self.is_active:
            self.present.views.update(threads, _joining(view, EVERYTHING))

    @contextmanager
    def pooled_by_warp(self, threads: Array) -> Iterator[None]:
        """Meanwhile the first lane of each of these whole warps knows what any of its lanes do."""
        table = self.present.views
        kept = table.indices.copy(), list(table.views)
        if self.is_active:
            for warp in threads.reshape(-1, self.bank.workgroup.wave_size):
                table.put(warp[:1], self.present.view(warp, EVERYTHING, FOREVER))
        try:
            yield
        finally:
            table.indices, table.views = kept

    def fence(self, threads: Array, order: Order) -> None:
        if not self.is_active:
            return
        for (reach, carriers), table in self.unacquired.items():
            if order.acquire and reach <= order.scope and carriers & order.carriers:
                for seen, part in table.groups(threads):
                    self.present.views.update(threads[part], _joining(seen, order.acquire))
        if order.release:
            key = order.scope, order.carriers
            if key not in self.fenced:
                self.fenced[key] = _Knowledge(self.size, self.unit)
            self._snapshot(threads, order.release, self.fenced[key])

    def _snapshot(self, threads: Array, mask: int, fenced: _Knowledge) -> None:
        for view, part in self.present.views.groups(threads):
            fenced.views.update(threads[part], _joining(view, mask))
        for bank, own in self.present.own.items():
            columns, kept = threads // bank.unit, fenced.own.setdefault(bank, bank.blank())
            released = np.minimum(own[:, columns], self.machine.time) * _FACTORS[mask]
            kept[:, columns] = np.maximum(kept[:, columns], released)

    def release_until(self, thread: int, clock: int, time: int) -> None:
        """As if the thread had passed a release fence of this clock back then."""
        key = WORKGROUP, FULL.carriers
        fenced = self.fenced.setdefault(key, _Knowledge(self.size, self.unit))
        times = fenced.own.setdefault(self.bank, self.bank.blank())[clock]
        times[thread // self.unit] = max(times[thread // self.unit], time)

    def released_until(self, threads: Array, clock: int) -> Array:
        """The time up to which each thread has released its own accesses, or seen them arrive."""
        times, agents = np.zeros(len(threads), np.int32), self.bank.agents_of(threads)
        for view, part in self.present.views.groups(threads):
            times[part] = view.times(agents[part], clock)
        for (scope, _), fenced in self.fenced.items():
            if scope >= WORKGROUP and self.bank in fenced.own:
                times = np.maximum(times, fenced.own[self.bank][clock][threads // self.unit])
        return times

    def fence_proxy(self, threads: Array, memories: int = ALL_MEMORY) -> None:
        """All that they know of becomes visible to NVIDIA's asynchronous proxy."""
        if not self.is_active:
            return
        generic = [clock for clock in PROXY_OF if memories >> clock & 1]
        proxies = [PROXY_OF[clock] for clock in generic]

        def fenced(row: Array) -> Array:
            row = row.copy()
            row[proxies] = np.maximum(row[proxies], np.minimum(row[generic], self.machine.time))
            return row

        self.present.views.update(
            threads, lambda old: View({bank: fenced(row) for bank, row in old.rows.items()})
        )
        for bank, own in self.present.own.items():
            own[:, threads // bank.unit] = fenced(own[:, threads // bank.unit])


def _joining(view: View, mask: int) -> Callable[[View], View]:
    return lambda old: old.joined(view, mask)
