"""Checks each access against the earlier ones to the same bytes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from barrierc.check.consumed import note_shared_store, times_of_use
from barrierc.check.races import Condition, Conflict, Site, report_race, report_unfenced
from barrierc.check.shadow import (
    AGENT_BITS,
    AGENT_MASK,
    ATOMIC_READS,
    ATOMIC_WRITES,
    OTHER_WRITES,
    READS,
    SITE_SHIFT,
    AccessSet,
    Entries,
    Shadow,
)
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.allocations import Cells
from barrierc.simulator.monitor import ANY_DATA, Access, Monitor
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import (
    CLUSTER,
    COLUMN_BITS,
    DEVICE,
    EXECUTION,
    GLOBAL,
    PROXY_OF,
    SHARED,
    WARP,
    WORKGROUP,
)
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import Unknown, sample_of, worst_code

_FEW_ENTRIES = 64


class RaceDetector(Monitor):
    """It watches one launch."""

    is_active = True

    def __init__(self) -> None:
        self.sites: list[Site] = []
        self._numbers: dict[Site, int] = {}

    def site_bits(self, site: Site) -> int:
        if site not in self._numbers:
            self._numbers[site] = len(self.sites)
            self.sites.append(site)
        return self._numbers[site] << SITE_SHIFT

    def raced(self, conflict: Conflict) -> None:
        """A race that was not yet known has been reported."""

    def fully_synchronized(self, workgroup: Workgroup) -> None:
        for allocation in workgroup.allocations.values():
            if allocation.shadow is not None:
                allocation.shadow.settle(workgroup.machine.time)

    def access(self, lanes: Lanes, access: Access) -> None:
        allocation = access.allocation
        if allocation.shadow is None:
            allocation.shadow = Shadow(allocation)
        check = _Check(self, lanes, access)
        if access.data is None:
            check.read()
        else:
            check.write()
            if allocation.is_shared and lanes.machine.launch.lockstep and access.doubt is None:
                note_shared_store(lanes, access.threads, check.time)


def _refills_in_cluster(conflict: Conflict) -> bool:
    """An arrival in another block frees a stage for the next copy, whatever its scope."""
    earlier, later, workgroup = conflict.earlier, conflict.later, conflict.lanes.workgroup
    is_refill = later.writes and later.engine is not None and later.engine.by_proxy
    is_remote_read = not earlier.writes and conflict.earlier_bank.workgroup is not workgroup
    is_in_cluster = conflict.allocation.is_shared and len(workgroup.cluster) > 1
    return is_refill and is_in_cluster and (is_remote_read or earlier.engine is not None)


class _Check:
    """One access by many threads, as an entry for each cell that each of them touches."""

    def __init__(self, detector: RaceDetector, lanes: Lanes, access: Access) -> None:
        allocation, workgroup, flags = access.allocation, lanes.workgroup, access.flags
        self.detector = detector
        self.lanes = lanes
        self.access = access
        self.shadow: Shadow = allocation.shadow
        self.clock = SHARED if allocation.is_shared else GLOBAL
        self.time = lanes.machine.tick()
        cells = access.cells
        if cells.unit < self.shadow.unit:
            self.shadow.refine(cells.unit)
        elif cells.unit > self.shadow.unit:
            cells = Cells(access.positions, access.size, self.shadow.unit)
        self.cells: Array = cells.indices.ravel()
        self.span = cells.indices.shape[1]
        self.threads = access.threads.repeat(self.span) if self.span > 1 else access.threads
        bank, column = flags.transfer or (workgroup.clocks.bank, None)
        self.engine = bank.engine
        self.ordered_banks = workgroup.clocks.in_order_with(bank)
        agents = bank.agents_of(self.threads) if column is None else bank.first_agent + column
        self.who: Array = self.threads << AGENT_BITS | agents | self._site_bits()
        if self.engine is not None or len(workgroup.cluster) > 1:
            self.shadow.is_local, self.shadow.settled = False, 0
        if flags.scope is not None:
            self.shadow.narrowest_scope = min(self.shadow.narrowest_scope, flags.scope)

    def _site_bits(self) -> Array | int:
        access, doubt = self.access, self.access.doubt
        site = Site(
            self.lanes.op,
            access.data is not None,
            access.flags.scope,
            self.engine,
            access.flags.is_volatile,
        )
        if doubt is None:
            return self.detector.site_bits(site)
        data = access.data
        is_constant = data.__class__ is np.ndarray and (data == data[0]).all()
        site = site._replace(
            doubt=Condition(doubt.op, doubt.cause, doubt.is_branch),
            bits=data[0].tobytes() if is_constant else b"",
        )
        real, ghost = [
            self.detector.site_bits(site._replace(is_ghost=each)) for each in (False, True)
        ]
        return np.where(doubt.is_ghost.repeat(self.span), ghost, real)

    def read(self) -> None:
        shadow, is_atomic = self.shadow, self.access.flags.scope is not None
        self._check_last_write()
        atomics = (ATOMIC_WRITES,) if self._minds_atomics() else ()
        for earlier in shadow.nonempty(OTHER_WRITES, *atomics):
            self._check_set(earlier)
        shadow.sets[ATOMIC_READS if is_atomic else READS].add(self.cells, self.who, self.time)

    def write(self) -> None:
        shadow, access = self.shadow, self.access
        shadow.cover()
        last, is_beside = self._check_last_write()
        atomics = (ATOMIC_READS, ATOMIC_WRITES) if self._minds_atomics() else ()
        asked = list(shadow.nonempty(READS, OTHER_WRITES, *atomics))
        for earlier in asked:
            is_beside |= self._check_set(earlier)
        if access.flags.scope is not None or access.doubt is not None:
            self._check_among_lanes()
            kind = OTHER_WRITES if access.flags.scope is None else ATOMIC_WRITES
            shadow.sets[kind].add(self.cells, self.who, self.time)
            return
        if last is not None:
            shadow.sets[OTHER_WRITES if is_beside else READS].add(*last)
            if not is_beside:
                for earlier in asked:
                    earlier.forget(self.cells, int(last.times.min()))
        self._note_changes(is_beside)
        shadow.who[self.cells], shadow.times[self.cells] = self.who, self.time
        if (shadow.who[self.cells] != self.who).any():
            self._check_among_lanes()
            shadow.sets[OTHER_WRITES].add(self.cells, self.who, self.time)

    def _note_changes(self, is_beside: bool) -> None:
        cells, unit = self.cells, self.shadow.unit
        if is_beside:
            present = self.access.allocation.get(Cells(cells * unit, unit, unit))
            cells = cells[
                (sample_of(present) != sample_of(self.access.data).reshape(-1, unit)).any(1)
            ]
        self.shadow.changed[cells] = self.time

    def _minds_atomics(self) -> bool:
        """Atomics do not race with each other unless a scope leaves one of them out."""
        workgroup = self.lanes.workgroup
        widest = (
            DEVICE
            if self.clock == GLOBAL
            else WORKGROUP
            if len(workgroup.cluster) == 1
            else CLUSTER
        )
        return self.access.flags.scope is None or self.shadow.narrowest_scope < widest

    def _check_last_write(self) -> tuple[Entries | None, bool]:
        """Gives those writes if they still matter, and whether any is unordered with this."""
        shadow = self.shadow
        if not len(shadow.times):
            return None, False
        shadow.cover()
        times = shadow.times[self.cells]
        if times.max() <= shadow.settled:
            return None, False
        last = Entries(self.cells, shadow.who[self.cells], times)
        return last, self._check_pairs(slice(None), last)

    def _check_set(self, earlier: AccessSet) -> bool:
        table, overflow = earlier.at(self.cells)
        is_unordered = bool(table.times.max()) and self._check_pairs(slice(None), table)
        # A whole grid may set one flag, and judging those stores takes a step for each workgroup.
        if is_unordered and len(overflow.cells) > _FEW_ENTRIES and self._changes_nothing():
            overflow = self._without_current_stores(overflow)
        if len(overflow.cells):
            for at, entries in self._pairs(overflow):
                is_unordered |= self._check_pairs(at, entries)
        if earlier.is_lost[self.cells].any():
            name = self.access.allocation.buffer.name
            self.lanes.machine.leave_gap(
                Unsupported(
                    f"too many threads have used {name} to follow them all", op=self.lanes.op
                )
            )
        return is_unordered

    def _changes_nothing(self) -> bool:
        """Whether this is a plain store of the known bits that memory already holds."""
        data, unit = self.access.data, self.shadow.unit
        is_plain = self.engine is None and self.access.flags.scope is None
        if not is_plain or data is ANY_DATA or data.__class__ is not np.ndarray:
            return False
        present = self.access.allocation.get(Cells(self.cells * unit, unit, unit))
        return worst_code(present) == 0 and np.array_equal(
            data.reshape(-1, unit), sample_of(present)
        )

    def _without_current_stores(self, entries: Entries) -> Entries:
        is_store = np.array(
            [each.is_plain_store and each.doubt is None for each in self.detector.sites]
        )
        return entries.taken(~(is_store[entries.who >> SITE_SHIFT] & self._is_current(entries)))

    def _pairs(self, entries: Entries) -> Iterator[tuple[Array, Entries]]:
        """Each entry with our own entries for its cell.

        Threads that share a view differ only in knowing themselves, so two of them stand for all.
        """
        everyone = np.arange(len(self.cells))
        for _, part in self.lanes.workgroup.clocks.present.views.groups(self.threads):
            order = everyone[part][self.cells[part].argsort(kind="stable")]
            first, end = [
                self.cells[order].searchsorted(entries.cells, side) for side in ("left", "right")
            ]
            for chosen, at in ((end > first, first), (end > first + 1, end - 1)):
                if chosen.any():
                    yield order[at[chosen]], entries.taken(chosen)

    def _check_pairs(self, at: Array | slice, earlier: Entries) -> bool:
        """Tells whether any of them is unordered, be that a race or not."""
        clocks, threads, agents = (
            self.lanes.workgroup.clocks,
            self.threads[at],
            earlier.who & AGENT_MASK,
        )
        is_known = clocks.knows(threads, agents, earlier.times, self.clock)
        if self.engine is not None and self.engine.by_proxy:
            is_fenced = clocks.knows(threads, agents, earlier.times, PROXY_OF[self.clock])
            is_unfenced, is_known = is_known & ~is_fenced, is_known | is_fenced
            for conflict, _ in self._conflicts(at, earlier, is_unfenced):
                if conflict.earlier.engine is None or not conflict.earlier.engine.by_proxy:
                    report_unfenced(conflict)
        for bank in self.ordered_banks:
            is_known |= agents == bank.agents_of(threads)
        if self.engine is not None and self.engine.passes_stores and self.clock == SHARED:
            is_own = agents == clocks.bank.agents_of(threads)
            is_pending = is_own & (earlier.times > clocks.released_until(threads, SHARED))
            for conflict, alike in self._conflicts(at, earlier, is_pending):
                is_known[alike] &= not conflict.earlier.writes
                if not conflict.earlier.writes:
                    passing = f"a {self.engine.name} does not pass the LDS loads of its own wave"
                    conflict.lanes.machine.assume(passing)
        if is_known.all():
            return False
        self._judge(at, earlier, ~is_known)
        return True

    def _check_among_lanes(self) -> None:
        """Lanes that write one cell in one step."""
        if self.access.flags.scope is not None and not self._minds_atomics():
            return
        order = self.cells.argsort(kind="stable")
        at, before = order[1:], order[:-1]
        others = Entries(self.cells[before], self.who[before], np.full(len(at), self.time))
        clashes = (self.cells[at] == others.cells) & (self.threads[at] != self.threads[before])
        self._judge(at, others, clashes, before)

    def _conflicts(
        self, at: Array | slice, earlier: Entries, chosen: Array
    ) -> Iterator[tuple[Conflict, Array]]:
        """The first pair for each two sites and each bank, with the indices of all such pairs."""
        (indices,) = chosen.nonzero()
        if not len(indices):
            return
        ours, theirs, sites = self.who[at][indices], earlier.who[indices], self.detector.sites
        keys = (theirs >> SITE_SHIFT << 1 | ours >> SITE_SHIFT & 1) << AGENT_BITS | (
            theirs & AGENT_MASK
        ) >> COLUMN_BITS
        for key in np.unique(keys):
            alike = indices[keys == key]
            who, other = int(self.who[at][alike[0]]), int(earlier.who[alike[0]])
            position, time = (
                int(earlier.cells[alike[0]]) * self.shadow.unit,
                int(earlier.times[alike[0]]),
            )
            yield (
                Conflict(
                    self.lanes,
                    self.access.allocation,
                    position,
                    sites[other >> SITE_SHIFT],
                    other,
                    time,
                    sites[who >> SITE_SHIFT],
                    who,
                ),
                alike,
            )

    def _judge(
        self, at: Array | slice, earlier: Entries, chosen: Array, beside: Array | None = None
    ) -> None:
        """`beside` is given if the others are entries of this very access."""
        entries = np.arange(len(self.cells))[at]
        for conflict, alike in self._conflicts(at, earlier, chosen):
            others = None if beside is None else beside[alike]
            races = ~self._is_harmless(conflict, entries[alike], earlier.taken(alike), others)
            if races.any():
                only = np.zeros(len(chosen), bool)
                only[alike[races][0]] = True
                race = next(self._conflicts(at, earlier, only))[0]
                if report_race(race):
                    self.detector.raced(race)

    def _is_harmless(
        self, conflict: Conflict, ours: Array, theirs: Entries, beside: Array | None
    ) -> Array:
        earlier, later, workgroup = conflict.earlier, conflict.later, self.lanes.workgroup
        agents, other = theirs.who & AGENT_MASK, conflict.earlier_bank.workgroup
        pairs = (earlier, later), (later, earlier)
        if any(one.is_volatile and other.scope is not None for one, other in pairs):
            return np.ones(len(ours), bool)
        if earlier.scope is not None and later.scope is not None:
            warps = workgroup.warp_of[theirs.who >> AGENT_BITS & (1 << COLUMN_BITS) - 1]
            distance = np.where(warps == workgroup.warp_of[self.threads[ours]], WARP, WORKGROUP)
            if other is not workgroup:
                distance[:] = CLUSTER if other.cluster is workgroup.cluster else DEVICE
            return np.asarray(distance <= min(earlier.scope, later.scope))
        if (
            earlier.engine is not None
            and later.engine is None
            and earlier.engine.awaited_by_compiler
        ):
            own = conflict.earlier_bank.agents_of(self.threads[ours])
            return np.asarray((agents == own) & (other is workgroup))
        if _refills_in_cluster(conflict):
            return workgroup.clocks.knows(self.threads[ours], agents, theirs.times, EXECUTION)
        if not earlier.writes and earlier.engine is None and other is workgroup:
            return self._was_consumed(earlier.op, ours, theirs)
        if earlier.is_plain_store and later.is_plain_store and self.access.data is not ANY_DATA:
            return self._has_same_bits(conflict, ours, theirs, beside)
        return np.zeros(len(ours), bool)

    def _was_consumed(self, load: Operation, ours: Array, theirs: Entries) -> Array:
        workgroup, agents = self.lanes.workgroup, theirs.who & AGENT_MASK
        readers = theirs.who >> AGENT_BITS & (1 << COLUMN_BITS) - 1
        is_consumed = np.zeros(len(ours), bool)
        if self.clock == GLOBAL:
            for times in times_of_use(workgroup, load, readers):
                is_known = workgroup.clocks.knows(self.threads[ours], agents, times, SHARED)
                is_consumed |= is_known & (times > theirs.times)
        return is_consumed

    def _has_same_bits(
        self, conflict: Conflict, ours: Array, theirs: Entries, beside: Array | None
    ) -> Array:
        data, unit = self.access.data, self.shadow.unit
        rows, is_unknown = sample_of(data).reshape(-1, unit), data.__class__ is Unknown
        if beside is not None:
            is_same = (rows[ours] == rows[beside]).all(1)
        elif conflict.earlier.doubt is not None:
            stated = np.frombuffer(conflict.earlier.bits, np.uint8)
            is_constant = (
                not is_unknown and len(stated) == self.access.size and (data == stated).all()
            )
            return np.asarray(np.full(len(ours), is_constant))
        else:
            present = self.access.allocation.get(Cells(theirs.cells * unit, unit, unit))
            is_unknown |= worst_code(present) > 0
            is_same = (rows[ours] == sample_of(present)).all(1)
            is_same &= self._is_current(theirs)
        if is_unknown and is_same.any():
            self.lanes.machine.relies_on_samples = True
        return np.asarray(is_same)

    def _is_current(self, writes: Entries) -> Array:
        """Whether memory still holds the bits that these stored."""
        return np.asarray(writes.times >= self.shadow.changed[writes.cells])
