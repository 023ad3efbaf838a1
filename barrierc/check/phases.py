"""Barriers that live in shared memory and count in phases: mbarriers and AMD's LDS barriers.

One run speaks for every schedule only if each arrival and each wait falls in the same phase in
all of them. So an arrival must be ordered after the previous phase; a wait sees the oldest phase
that it may; and it must be ordered before the end of the next one.
"""

from __future__ import annotations

from functools import partial
from typing import Final, NoReturn

from barrierc.check import memory
from barrierc.check.allocations import Allocation
from barrierc.check.clocks import (
    EVERYTHING,
    EXECUTION,
    NO_MEMORY,
    SHARED,
    Epochs,
    Gather,
    View,
    epoch_in,
)
from barrierc.check.machine import Halt, block, linger
from barrierc.check.queues import Engine, Explanation, Queue, Transfer
from barrierc.check.report import MISUSE, Finding, Label, counted
from barrierc.check.threads import Steps, Thread
from barrierc.check.timeline import ARRIVE, FLIP, WAIT
from barrierc.check.values import Datum, Stuck, known
from barrierc.ir.tree import Operation

SIZE: Final = 8
_MOST_DOUBTS: Final = 8  # more agents than one thread can know of outside its view


class Phase:
    def __init__(self, barrier: PhasedBarrier, number: int) -> None:
        self.barrier = barrier
        self.number = number
        self.expected = self.pending = barrier.count
        self.bytes_expected = 0
        self.bytes_landed = 0
        self.gather = Gather()
        self.view: View | None = None
        self.witnesses: Epochs = {}  # whoever knows of all these knows that the phase is over
        self.doubts: dict[View, list[tuple[int, int]]] = {}
        self.ops: dict[Operation, str] = {}
        self.announcements: list[tuple[Thread, int, Operation]] = []  # bytes expected, no arrival
        self.arrivers: dict[Thread, tuple[int, View]] = {}  # since the first of those
        self.waiters: list[Thread] = []
        self.observers: dict[Thread, tuple[int, Operation]] = {}  # went on when they saw it begin

    def state(self) -> str:
        arrivals = f"{self.expected - self.pending} of {counted(self.expected, 'arrival')}"
        text = f"{self.barrier.name} is in phase {self.number}, {arrivals}"
        if self.bytes_expected or self.bytes_landed:
            text += f", {self.bytes_landed} of {self.bytes_expected} bytes"
        return text

    def labels(self) -> list[Label]:
        barrier = self.barrier
        set_up = f"{barrier.name} is set to expect {counted(barrier.count, 'arrival')}"
        return [(barrier.set_up, set_up), *self.ops.items()]

    def is_over_for(self, t: Thread, in_order_with: int = -1) -> bool:
        doubts = self.doubts.get(t.view)
        if doubts is None:
            doubts = self.doubts[t.view] = []
            clock = t.view.clocks[EXECUTION]
            for agent, epoch in self.witnesses.items():
                if epoch_in(clock, agent) < epoch:
                    doubts.append((agent, epoch))
                    if len(doubts) > _MOST_DOUBTS:
                        break
        for agent, epoch in doubts:
            if agent != in_order_with and not t.knows(agent, epoch, EXECUTION):
                return False
        return True


class PhasedBarrier:
    def __init__(
        self, t: Thread, op: Operation, allocation: Allocation, start: int, count: int
    ) -> None:
        self.machine = t.machine
        self.name = allocation.place(start)
        self.cause = MISUSE, allocation  # the barriers of one array go wrong together
        self.count = count
        self.set_up = op
        self.creator = t
        self.initializers = {t.number: t.epoch}
        self.visible_in = SHARED  # the clock that has to carry its initialization
        self.agent = t.machine.new_agents()  # of the copies that count their bytes here
        self.phases = [Phase(self, 0)]
        self.spins: set[Operation] = set()  # the ops that wait, as opposed to merely looking
        t.machine.on_end.append(self._check_laps)

    def refuse(self, t: Thread, op: Operation, message: str, help: str = "") -> NoReturn:
        labels = [(op, ""), *self.phases[-1].labels()]
        self.machine.halt(Finding(MISUSE, message, labels, help), t)

    def is_unused(self) -> bool:
        return len(self.phases) == 1 and not self.phases[0].ops

    def retire(self, t: Thread, op: Operation) -> None:
        """Its bytes are put to a new use, which must come after every use so far."""
        for phase in self.phases[-2:]:
            waits = {other.number: epoch for other, (epoch, _) in phase.observers.items()}
            if not all(t.knows(*each, EXECUTION) for each in (phase.witnesses | waits).items()):
                message = f"{t} resets {self.name} while other threads may still use it"
                self.refuse(t, op, message, "pass a workgroup barrier first")

    def flips_seen(self, t: Thread, in_order_with: int = -1) -> int:
        """How many phases `t` is sure to find complete."""
        flips, seen = len(self.phases) - 1, t.seen.get(self, 0)
        while seen < flips and self.phases[seen].is_over_for(t, in_order_with):
            seen += 1
        if in_order_with < 0:
            t.seen[self] = seen
        return seen

    def enter(self, t: Thread, op: Operation, label: str, in_order_with: int = -1) -> Phase:
        """The phase that an arrival or a count of bytes falls in."""
        phase = self.phases[-1]
        if self.flips_seen(t, in_order_with) < phase.number:
            if self.cause not in self.machine.causes:
                self._report_early(t, op, phase)
            t.seen[self] = phase.number
        phase.ops[op] = label
        return phase

    def _report_early(self, t: Thread, op: Operation, phase: Phase) -> None:
        previous = self.phases[-2]
        message = (
            f"this can count towards phase {previous.number} or phase {phase.number} of "
            f"{self.name}: nothing orders it after the end of phase {previous.number}"
        )
        labels = [(op, f"in {t}"), *previous.labels()]
        help = "make the barrier expect all of a phase's arrivals and bytes, or wait for it first"
        self.machine.find(self.cause, Finding(MISUSE, message, labels, help), t)

    def arrive(self, t: Thread, op: Operation, count: int, release: int) -> Phase:
        phase = self.enter(t, op, "threads arrive here")
        phase.witnesses[t.number] = t.epoch
        self.machine.note(t, ARRIVE, op, phase, self.name)
        if phase.announcements:
            phase.arrivers[t] = t.epoch, t.view
        t.publish(phase.gather, release)
        t.last_sync = op
        self._count(t, op, phase, count)
        return phase

    def arrive_after(self, t: Thread, op: Operation, queue: Queue, count: int) -> None:
        """Arrive once the queue's copies so far are done, publishing only those."""
        phase = self.enter(t, op, "this arrives when its copies are done", queue.agent)
        queue.signals.append((queue.started, partial(self._explain_phase, phase.number)))
        self._publish_copies(t, op, phase, queue.agent, queue.started)
        self._count(t, op, phase, count)

    def _publish_copies(
        self, t: Thread, op: Operation, phase: Phase, agent: int, epoch: int
    ) -> None:
        phase.witnesses.update({agent: epoch, t.number: t.epoch})
        self.machine.note(t, ARRIVE, op, phase, self.name)
        phase.gather.add(t.stamp(), NO_MEMORY)
        phase.gather.add_epochs({agent: epoch}, EVERYTHING)

    def _count(self, t: Thread, op: Operation, phase: Phase, count: int) -> None:
        if count > phase.pending:
            self.refuse(t, op, f"{t} adds {counted(count, 'arrival')}, but {phase.state()}")
        phase.pending -= count
        self.machine.changes += 1
        self.try_to_flip(op)

    def expect_bytes(self, t: Thread, op: Operation, size: int, arrives: bool) -> None:
        phase = self.enter(t, op, f"this expects {size} bytes")
        phase.bytes_expected += size
        if not arrives:
            phase.announcements.append((t, t.epoch, op))
            self.try_to_flip(op)

    def start_copy(self, t: Thread, engine: Engine) -> Transfer:
        return Transfer(engine, t, self.agent, len(self.phases), self._explain)

    def land_bytes(self, t: Thread, op: Operation, size: int) -> None:
        phase = self.enter(t, op, f"this brings {size} bytes")
        self._publish_copies(t, op, phase, self.agent, len(self.phases))
        phase.bytes_landed += size
        self.try_to_flip(op)

    def _explain(self, transfer: Transfer, t: Thread) -> Explanation:
        return self._explain_phase(transfer.epoch - 1, t)

    def _explain_phase(self, number: int, t: Thread) -> Explanation:
        edge = f"the copy ends in phase {number} of {self.name}, which {t} has not acquired"
        labels = [] if t.last_sync is None else [(t.last_sync, f"{t} last synchronized here")]
        return edge, labels, f"wait until phase {number}, of parity {number & 1}, is complete"

    def try_to_flip(self, op: Operation) -> None:
        phase = self.phases[-1]
        if phase.pending or phase.bytes_expected != phase.bytes_landed:
            return
        phase.view = phase.gather.close()
        self._check_announcements(phase)
        self.phases.append(Phase(self, phase.number + 1))
        if self.machine.timeline is not None:
            text = f"{self.name}: phase {phase.number} ends"
            self.machine.timeline.add("", FLIP, op.location, phase, text, 0)
        self.machine.wake_all(phase.waiters)

    def _check_announcements(self, phase: Phase) -> None:
        for t, epoch, op in phase.announcements:
            arrived_later = t in phase.arrivers and phase.arrivers[t][0] >= epoch
            clocks = (view.clocks[EXECUTION] for _, view in phase.arrivers.values())
            if not arrived_later and all(epoch_in(each, t.number) < epoch for each in clocks):
                message = (
                    f"phase {phase.number} of {self.name} can end before it expects these bytes"
                )
                labels = [(op, f"no arrival is ordered after this in {t}"), *phase.labels()]
                finding = Finding(MISUSE, message, labels, "expect the bytes, then arrive")
                self.machine.find((MISUSE, op), finding, t)

    def observe(self, t: Thread, op: Operation, flips: int, acquire: int) -> None:
        """`t` finds that so many phases are complete."""
        t.seen[self] = flips
        t.last_sync = op
        self.phases[flips].observers[t] = t.epoch, op
        if flips:
            phase = self.phases[flips - 1]
            assert phase.view is not None
            t.observe(phase.view, acquire)
            self.machine.note(t, WAIT, op, phase, f"{self.name}, phase {phase.number}")

    def wait(self, t: Thread, op: Operation, flips: int, acquire: int, blocks: bool) -> Steps:
        """Tell whether so many phases are complete. Each poll fails once if it may."""
        machine = self.machine
        if flips > t.seen.get(self, 0):
            if not blocks and not op.is_used():
                return False
            if not blocks and not machine.eager and (self, flips, op) not in t.variables:
                t.variables[self, flips, op] = True
                machine.unrepeated_polls += 1
                return False
            if flips >= len(self.phases):
                phase = self.phases[-1]
                yield from (block if blocks else linger)(t, op, phase, phase.waiters)
                if flips >= len(self.phases):
                    return False
            machine.unrepeated_polls -= t.variables.pop((self, flips, op), False)
        self.spins.add(op)
        self.observe(t, op, flips, acquire)
        return True

    def look(self, t: Thread, op: Operation, acquire: int) -> Steps:
        """The phase that a read of the state finds: an old one, and a later one each time round."""
        flips = self.flips_seen(t)
        if t.poll(self, op):
            self.spins.add(op)
            self.phases[flips].observers.pop(t, None)
            if flips == len(self.phases) - 1:
                yield from linger(t, op, self.phases[-1], self.phases[-1].waiters)
            flips = min(flips + 1, len(self.phases) - 1)
        self.observe(t, op, flips, acquire)
        return self.phases[flips]

    def _check_laps(self) -> None:
        """The lanes of a warp are taken to leave a wait together."""
        for phase in self.phases:
            if phase.view is None or self.cause in self.machine.causes:
                return
            clock = phase.view.clocks[EXECUTION]
            waits = [(t, *each) for t, each in phase.observers.items() if each[1] in self.spins]
            safe = {t.warp for t, epoch, _ in waits if epoch_in(clock, t.number) >= epoch}
            for t, _, op in waits:
                if t.warp not in safe:
                    self._report_lap(t, op, phase)

    def _report_lap(self, t: Thread, op: Operation, phase: Phase) -> None:
        message = (
            f"this wait can be lapped: phase {phase.number} of {self.name} can end before {t} "
            "has seen it begin"
        )
        labels = [(op, f"{t} waits for the parity that this would undo"), *phase.labels()]
        help = "make the next phase's arrivals wait until every waiter has passed"
        self.machine.find(self.cause, Finding(MISUSE, message, labels, help), t)


def locate(t: Thread, op: Operation, pointer: Datum) -> tuple[Allocation, int]:
    if pointer[1] is not memory.SKIPPED:
        known(op, "the barrier's address", (pointer[0], pointer[1]))
    resolved = memory.resolve(t, op, pointer, SIZE, "uses")
    if resolved is None and t.machine.report.findings:
        raise Halt
    if resolved is None:
        raise Stuck(op, "the barrier's address is outside its buffer")
    allocation, start = resolved
    if start % SIZE or not allocation.shared:
        message = f"a barrier needs 8 aligned bytes of shared memory, not {allocation.place(start)}"
        t.machine.misuse(t, op, message)
    return resolved


def install(
    t: Thread, op: Operation, allocation: Allocation, start: int, count: int
) -> PhasedBarrier:
    barrier = allocation.objects[start] = PhasedBarrier(t, op, allocation, start, count)
    allocation.unusual = True
    return barrier


def barrier_at(t: Thread, op: Operation, pointer: Datum) -> PhasedBarrier:
    """The barrier, which must have been initialized before in every schedule."""
    allocation, start = pointer[0], pointer[1]
    barrier = allocation.objects.get(start) if start.__class__ is int else None
    if not isinstance(barrier, PhasedBarrier):
        allocation, start = locate(t, op, pointer)
        message = f"{t} uses the barrier {allocation.place(start)}, which is not initialized"
        labels, help = [(op, "")], "initialize it, then pass a workgroup barrier"
        last = allocation.writes.get(start >> allocation.shift)
        if last is not None:
            labels.append((last[2], f"{last[3]} has invalidated or overwritten it"))
        t.machine.halt(Finding(MISUSE, message, labels, help), t)
    if barrier not in t.seen:
        t.seen[barrier] = 0
        if not any(t.knows(*each, barrier.visible_in) for each in barrier.initializers.items()):
            message = f"{t} can use the barrier {barrier.name} before it is initialized"
            labels = [(op, ""), (barrier.set_up, f"{barrier.creator} initializes it")]
            help = "pass a workgroup barrier between the initialization and the first use"
            t.machine.halt(Finding(MISUSE, message, labels, help), t)
    return barrier
