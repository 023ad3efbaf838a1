"""Decides which lanes run next, starts clusters, and tells when nothing can run any more.

In a workgroup, the lanes that are furthest behind go first. A cluster starts when those before it
have ended, or can only poll global memory.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from math import prod
from typing import Final

import numpy as np

from barrierc.analysis.kernels import Extent
from barrierc.simulator.faults import (
    DEADLOCK,
    Finding,
    Halt,
    Label,
    OutOfBudget,
    OutOfMemory,
    Unsupported,
    agreeing,
)
from barrierc.simulator.monitor import BLOCKED
from barrierc.simulator.runtime.interpreter import advance
from barrierc.simulator.runtime.lanes import Lanes, WaitCondition
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.rendezvous import Rendezvous
from barrierc.simulator.values.numbers import Array

_TIME_SLICE: Final = 20_000  # blocks that lanes may run before those ahead of them get a turn
_IDLE_ROUNDS: Final = 4  # of polls in which nothing changes, if no poll can time out
_MOST_IDLE_ROUNDS: Final = 20_000
_IDLE_BEFORE_STARTING: Final = 256
_MOST_INTERLEAVED: Final = 32  # workgroups that start together, under a schedule
_MOST_RESIDENT: Final = 2048  # workgroups; more than any chip holds of those that wait for others


class _Preemption(WaitCondition):
    """Holds lanes that have used up their time slice."""

    def state(self) -> str:
        return "it is another's turn"


class Scheduler:
    """Runs the clusters with these `origins`, by default the whole grid."""

    def __init__(self, machine: Machine, origins: Iterable[Extent] | None = None) -> None:
        launch = machine.launch
        self.machine = machine
        self.total = prod(launch.grid)
        self.unstarted = iter(launch.cluster_origins() if origins is None else origins)
        self.resident: list[Workgroup] = []
        self.ended = 0
        self._preempted = _Preemption()
        machine.cancel_cluster = self._cancel_cluster

    def run(self) -> None:
        machine = self.machine
        try:
            self._run_to_end()
            machine.has_run_all = self.ended == self.total
        except Unsupported as reason:
            machine.has_lost_threads = True
            machine.leave_gap(reason)
        except Halt:
            machine.has_halted = True
        with contextlib.suppress(Halt):
            machine.conclude()

    def _run_to_end(self) -> None:
        machine, idle_rounds, changes = self.machine, 0, -1
        while machine.turns and len(self.resident) < _MOST_INTERLEAVED and self._start_cluster():
            pass
        while self.resident or self._start_cluster():
            if any([self._run_workgroup(each) for each in self.resident]):
                self._retire()
                continue
            if machine.turns is not None and machine.turns.waiters:
                machine.turns.release_next()
                continue
            if self._preempted.waiters:
                if machine.polls_global_memory:  # perhaps in a loop that does not look like it
                    self._start_cluster()
                self._preempted.wake()
                continue
            if machine.has_lost_threads:
                return
            idle_rounds, changes = (
                idle_rounds + 1 if changes == machine.changes else 0,
                machine.changes,
            )
            if not self._relieve_pollers(idle_rounds):
                self._diagnose_standstill()

    def _start_cluster(self) -> bool:
        machine = self.machine
        origin = next(self.unstarted, None) if len(self.resident) < _MOST_RESIDENT else None
        if origin is None:
            return False
        cluster: list[Workgroup] = []
        entry = machine.program.main.entry
        for id in machine.launch.cluster_members(origin):
            workgroup = Workgroup(machine, id, cluster)
            machine.program.supply(workgroup.registers)
            workgroup.ready.add(Lanes(workgroup, workgroup.live, entry))
        self.resident += cluster
        return True

    def _cancel_cluster(self) -> Extent | None:
        origin = next(self.unstarted, None)
        self.ended += 0 if origin is None else prod(self.machine.launch.cluster)
        return origin

    def _retire(self) -> None:
        ended = [each for each in self.resident if not any(w.live_count for w in each.cluster)]
        for workgroup in ended:
            self.resident.remove(workgroup)
            workgroup.release()
        if ended:
            self.ended += len(ended)
            self.machine.budget.workgroups = self.ended, self.total

    def _run_workgroup(self, workgroup: Workgroup) -> bool:
        """Tells whether any lanes ran."""
        ready, blocks, has_run = workgroup.ready, 0, False
        while ready and (lanes := self._next_lanes(workgroup)) is not None:
            has_run = True
            if blocks > _TIME_SLICE:
                workgroup.suspend(lanes, self._preempted, False)
                blocks = 0
                continue
            try:
                blocks += advance(lanes, ready)
            except MemoryError:
                raise OutOfMemory(lanes.op) from None
            except Unsupported as reason:
                reason.op = reason.op or lanes.op
                if isinstance(reason, OutOfBudget):
                    raise
                self.machine.has_lost_threads = True
                self.machine.leave_gap(reason)
                ready.clear()  # its other lanes must not go on without these
        return has_run

    def _next_lanes(self, workgroup: Workgroup) -> Lanes | None:
        ready, machine = workgroup.ready, self.machine
        keeps_warps = machine.turns is not None and machine.program.exchanges_among_lanes
        if not workgroup.suspended or not (machine.launch.lockstep or keeps_warps):
            return ready.pop(min(ready))
        for position in sorted(ready):
            is_held = _held_waves(workgroup, position)[workgroup.warp_of]
            lanes = ready[position]
            if not is_held[lanes.threads].any():
                return ready.pop(position)
            if not is_held[lanes.threads].all():
                free = lanes.split_off(~is_held)
                free.has_given_up, free.has_turn = lanes.has_given_up, lanes.has_turn
                return free
        return None

    def _relieve_pollers(self, idle_rounds: int) -> bool:
        """Let polls go round again, or start what they may be waiting for, if there is hope."""
        pollers = {
            lanes: suspension.condition
            for workgroup in self.resident
            for lanes, suspension in workgroup.suspended.items()
            if suspension.is_poll
        }
        may_end = idle_rounds < _IDLE_ROUNDS or any(map(_may_end_by_itself, pollers))
        awaits_others = any(condition.is_global for condition in pollers.values())
        if awaits_others and (not may_end or idle_rounds > _IDLE_BEFORE_STARTING):
            self.machine.awaits_others = True
            if self._start_cluster():
                return True
            if not may_end and self.ended + len(self.resident) < self.total:
                message = "this may wait for a workgroup that was not run with it"
                raise Unsupported(message, "pass a smaller --grid", next(iter(pollers)).op)
        if may_end and idle_rounds > _MOST_IDLE_ROUNDS and self.machine.allows_unknown:
            message = (
                f"this is polled {_MOST_IDLE_ROUNDS} times in vain, in a loop that may yet end"
            )
            raise Unsupported(message, op=next(iter(pollers)).op)
        if not may_end or not pollers:
            return False
        for lanes, condition in pollers.items():
            condition.waiters.remove(lanes)
            lanes.has_given_up = True
            lanes.workgroup.resume(lanes)
        return True

    def _diagnose_standstill(self) -> None:
        for workgroup in self.resident:
            for rendezvous in workgroup.rendezvous.values():
                rendezvous.check_standstill()
        # A barrier that counts its arrivals is a likelier cause than one that waits for everyone.
        waiting = sorted(
            [(lanes, each.condition) for w in self.resident for lanes, each in w.suspended.items()],
            key=lambda pair: (isinstance(pair[1], Rendezvous), not pair[1].labels()),
        )
        first, condition = waiting[0]
        workgroup = first.workgroup
        groups: dict[tuple[object, ...], tuple[Lanes, WaitCondition, list[int]]] = {}
        for lanes, each in waiting:
            if lanes.workgroup is workgroup:
                threads = groups.setdefault((lanes.op, each), (lanes, each, []))[2]
                threads += lanes.threads.tolist()
                lanes.note(lanes.threads, BLOCKED, each, each.state())
        labels: list[Label] = [
            (lanes.op, f"{agreeing(threads, 'wait')} here: {each.state()}")
            for lanes, each, threads in groups.values()
        ]
        labels += dict.fromkeys(label for _, each, _ in groups.values() for label in each.labels())
        who = agreeing(workgroup.live.nonzero()[0].tolist(), "wait")
        where = f"in {workgroup}, " if len(self.resident) > 1 else ""
        finding = Finding(DEADLOCK, f"{where}{who} for ever; {condition.state()}", labels)
        self.machine.halt(finding, first, first.threads[:0])


def _held_waves(workgroup: Workgroup, position: tuple[int, ...]) -> Array:
    """In lockstep, a wave's lanes do not go on while others of it wait further back.

    Nor do those of any warp that has shuffles to come, while others just await their turn.
    """
    machine = workgroup.machine
    held = np.zeros(machine.launch.warp_count, bool)
    for lanes, (condition, _) in workgroup.suspended.items():
        holds = machine.launch.lockstep or condition is machine.turns
        if holds and not isinstance(condition, Rendezvous) and lanes.position < position:
            held[workgroup.warp_of[lanes.threads]] = True
    return held


def _may_end_by_itself(lanes: Lanes) -> bool:
    return not lanes.poll().spins or lanes.poll().times_out
