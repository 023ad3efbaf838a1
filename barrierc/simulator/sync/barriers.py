"""Barriers at which whole warps arrive: the workgroup's, the cluster's, and named ones."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import MISUSE, Finding, Label, counted, listed
from barrierc.simulator.monitor import ARRIVE, FLIP, WAIT
from barrierc.simulator.runtime.lanes import Lanes, WaitCondition
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import (
    CLUSTER,
    NOTHING,
    SHARED_MEMORY,
    WORKGROUP,
    Order,
    View,
)
from barrierc.simulator.values.numbers import Array


class Arrival(NamedTuple):
    workgroup: Workgroup
    threads: Array
    op: Operation
    offer: Any  # what they bring, for a barrier that reduces


class Barrier:
    """`count` is in warps; None is every warp that has not ended.

    A warp counts once all its live lanes have arrived, or in lockstep once any has.
    """

    def __init__(
        self, workgroups: Sequence[Workgroup], name: str, count: int | None = None
    ) -> None:
        self.workgroups = workgroups
        self.name = name
        self.count = count
        self.counts_threads = False  # in messages
        self.set_up: Operation | None = None
        self.reach = WORKGROUP if len(workgroups) == 1 else CLUSTER
        self.previous: Generation | None = None
        self.current = Generation(self, 0)
        # The generation that each thread has arrived in and not yet waited for, or else -1.
        self.pending = {each: np.full(each.size, -1) for each in workgroups}
        self.is_waiting = {each: np.zeros(each.size, bool) for each in workgroups}  # at one op
        self._complete: dict[int, Generation] = {}
        for workgroup in workgroups:
            workgroup.on_exit.append(self.try_to_open)

    def arrive(self, lanes: Lanes, order: Order, offer: Any = None) -> None:
        lanes.require_certain()
        workgroup, threads = lanes.workgroup, lanes.threads
        workgroup.note_effect(lanes)
        while len(threads):
            warps, taken = workgroup.warp_of[threads], len(threads)
            if self.count is not None:  # more warps than it lacks go on to the next generation
                room = max(self.count - self.current.arrived_warps(), 1)
                if warps[-1] - warps[0] >= room:
                    taken = int(warps.searchsorted(np.unique(warps)[:room][-1], "right"))
            self._record(lanes, threads[:taken], order, offer)
            threads = threads[taken:]
            self.try_to_open(lanes)

    def _record(self, lanes: Lanes, threads: Array, order: Order, offer: Any) -> None:
        workgroup, generation = lanes.workgroup, self.current
        present = generation.present[workgroup]
        if present[threads].any():
            warp = workgroup.warp_name(workgroup.warp_of[threads[present[threads]][0]])
            first = generation.arrivals[0].op, "the first arrival is here"
            lanes.machine.misuse(
                lanes, f"{warp} arrives at {self.name} twice before it completes", "", first
            )
        self._check_reuse(lanes, threads)
        present[threads] = True
        self.pending[workgroup][threads] = generation.number
        generation.arrivals.append(Arrival(workgroup, threads, lanes.op, offer))
        generation.steps = generation.steps.joined(workgroup.clocks.step(threads))
        generation.view = generation.view.joined(
            workgroup.clocks.publish(threads, order, self.reach)
        )
        lanes.note(threads, ARRIVE, generation, self.name)

    def _check_reuse(self, lanes: Lanes, threads: Array) -> None:
        """Unless all warps take part, one that is early could be counted a generation too soon."""
        workgroup, previous = lanes.workgroup, self.previous
        if previous is None or self.count is None:
            return
        is_after = workgroup.clocks.knows_all(threads, previous.steps)
        if is_after.all():
            return
        early = np.setdiff1d(workgroup.warp_of[threads], workgroup.warp_of[threads[is_after]])
        if len(early):
            warp = workgroup.warp_name(early[0])
            message = (
                f"{warp} can arrive at {self.name} before its previous use is complete, "
                "and be counted in that one"
            )
            labels = [(lanes.op, f"{warp} arrives")]
            labels.append((previous.arrivals[-1].op, "others may not have arrived here yet"))
            help = "use another barrier, or wait for the previous use first"
            lanes.machine.find(
                (MISUSE, self.name), Finding(MISUSE, message, labels, help), lanes, threads
            )

    def expected(self) -> int:
        if self.count is not None:
            return self.count
        members = [w.warp_of[w.live | self.current.present[w]] for w in self.workgroups]
        return sum(int(np.count_nonzero(np.bincount(warps))) for warps in members)

    def try_to_open(self, lanes: Lanes) -> None:
        generation = self.current
        if not generation.arrivals or generation.arrived_warps() < self.expected():
            return
        generation.is_complete = True
        self.previous, self.current = generation, Generation(self, generation.number + 1)
        awaited = {number for each in self.pending.values() for number in each.tolist()}
        self._complete[generation.number] = generation
        self._complete = {
            number: each for number, each in self._complete.items() if number in awaited
        }
        lanes.machine.changes += 1
        lanes.machine.monitor.event(
            lanes, lanes.threads[:0], FLIP, generation, f"{self.name} opens"
        )
        generation.wake()

    def wait(self, lanes: Lanes, order: Order) -> list[tuple[Array, Generation]]:
        """For the generation that each lane arrived in; without an arrival, for the present one.

        Gives the threads that pass, with their generation.
        """
        lanes.require_certain()
        workgroup, pending, passing = lanes.workgroup, self.pending[lanes.workgroup], []
        pending[lanes.mask & (pending < 0)] = self.current.number
        for number in sorted(set(pending[lanes.threads].tolist())):
            threads = lanes.threads[pending[lanes.threads] == number]
            generation = self._complete.get(number)
            if generation is None:
                lanes.wait(threads, self.current)
            else:
                pending[threads] = -1
                workgroup.clocks.observe(threads, generation.view, order, self.reach)
                lanes.note(threads, WAIT, generation, self.name)
                passing.append((threads, generation))
        return passing

    def pass_at_once(self, lanes: Lanes, order: Order) -> bool:
        """Arrive and wait in one go, if these are all the threads that it counts."""
        workgroup = lanes.workgroup
        is_whole = lanes.is_everyone and self.reach == WORKGROUP and lanes.speculation is None
        if (
            not is_whole
            or self.current.arrivals
            or self.count not in (None, workgroup.warp_of[-1] + 1)
        ):
            return False
        if self.previous is not None and self.count is not None:
            self._check_reuse(lanes, lanes.threads)
        self.previous = None
        monitor = lanes.machine.monitor
        if monitor.is_active:
            workgroup.clocks.exchange(lanes.threads, order, WORKGROUP)
            phase = object()
            lanes.note(lanes.threads, ARRIVE, phase, self.name)
            monitor.event(lanes, lanes.threads[:0], FLIP, phase, f"{self.name} opens")
            lanes.note(lanes.threads, WAIT, phase, self.name)
            if order.release & order.acquire & SHARED_MEMORY and order.scope >= WORKGROUP:
                monitor.fully_synchronized(workgroup)
        return True


class Generation(WaitCondition):
    """One use of a barrier. Whoever knows of all its `steps` knows that it is complete."""

    def __init__(self, barrier: Barrier, number: int) -> None:
        super().__init__()
        self.barrier = barrier
        self.number = number
        self.present = {each: np.zeros(each.size, bool) for each in barrier.workgroups}
        self.arrivals: list[Arrival] = []
        self.view: View = NOTHING
        self.steps: View = NOTHING
        self.is_complete = False

    def arrived_warps(self) -> int:
        total = 0
        for workgroup, present in self.present.items():
            counts = np.bincount(workgroup.warp_of, present) > 0
            if not workgroup.machine.launch.lockstep:
                counts[workgroup.warp_of[workgroup.live & ~present]] = False
            total += int(np.count_nonzero(counts))
        return total

    def state(self) -> str:
        barrier = self.barrier
        chip = barrier.workgroups[0].machine.launch.chip
        unit, each = (
            ("thread", chip.lanes) if barrier.counts_threads else (chip.vendor.warp_noun, 1)
        )
        expected = counted(barrier.expected() * each, unit)
        return f"{barrier.name} has {self.arrived_warps() * each} of {expected}"

    def labels(self) -> list[Label]:
        barrier = self.barrier
        if barrier.count is None:
            return []
        labels = (
            []
            if barrier.set_up is None
            else [(barrier.set_up, f"the count is set to {barrier.count}")]
        )
        noun = barrier.workgroups[0].machine.launch.chip.vendor.warp_noun
        for op in dict.fromkeys(arrival.op for arrival in self.arrivals):
            warps = [
                w
                for a in self.arrivals
                if a.op is op
                for w in a.workgroup.warp_of[a.threads].tolist()
            ]
            labels.append((op, f"arrived here: {listed(noun, warps)}"))
        return labels


def barrier_for(workgroup: Workgroup, key: Hashable, name: str) -> Barrier:
    return workgroup.state((Barrier, key), lambda: Barrier([workgroup], name))


def workgroup_barrier(workgroup: Workgroup) -> Barrier:
    return barrier_for(workgroup, 0, "the workgroup's barrier")


def cluster_barrier(workgroup: Workgroup) -> Barrier:
    cluster = workgroup.cluster
    return cluster[0].state((Barrier, "cluster"), lambda: Barrier(cluster, "the cluster's barrier"))


def arrive_and_wait(
    lanes: Lanes, barrier: Barrier, order: Order, offer: Any = None
) -> list[tuple[Array, Generation]]:
    """A step for `Compiler.wait`. Lanes that come back to it after waiting do not arrive again."""
    if offer is None and barrier.pass_at_once(lanes, order):
        return []
    is_waiting = barrier.is_waiting[lanes.workgroup]
    if not is_waiting[lanes.threads].all():
        arriving = lanes.split_off(~is_waiting)
        barrier.arrive(arriving, order, offer)
        lanes.set_mask(lanes.mask | arriving.mask)
    is_waiting[lanes.threads] = True
    passing = barrier.wait(lanes, order)
    is_waiting[lanes.threads] = False
    return passing
