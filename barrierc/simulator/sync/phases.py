"""Barriers that live in shared memory and count in phases: mbarriers and AMD's LDS barriers.

One run speaks for every schedule only if each arrival and each wait falls in the same phase in
all of them. So an arrival must be ordered after the previous phase; a wait sees the oldest phase
that it may; and it must be ordered before the end of the next one.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Final, NamedTuple, NoReturn

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import MISUSE, Finding, Halt, Label, Unsupported, counted
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.allocations import Allocation
from barrierc.simulator.monitor import ARRIVE, FLIP, WAIT, AccessFlags, Transfer
from barrierc.simulator.runtime.lanes import Lanes, WaitCondition
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import (
    CLUSTER,
    EXECUTION,
    NO_MEMORY,
    NOTHING,
    RELAXED,
    SHARED,
    SHARED_PROXY,
    Bank,
    Engine,
    Explanation,
    Order,
    View,
    view_of,
)
from barrierc.simulator.sync.queues import Queues
from barrierc.simulator.sync.schedules import keeps_failing
from barrierc.simulator.values.numbers import Array, uniform

SIZE: Final = 8
_BANK_WIDTH: Final = 64
# CUTLASS's pipelines arrive in other blocks at the default scope, and then start work there.
_AT_ANY_SCOPE: Final = NO_MEMORY | 1 << SHARED_PROXY


class Prelude(NamedTuple):
    """A step that must come before its phase ends. If it `follows_bytes`, a copy can ensure it."""

    op: Operation
    step: View
    follows_bytes: bool
    mishap: str
    help: str


class Phase(WaitCondition):
    def __init__(self, barrier: PhasedBarrier, number: int) -> None:
        super().__init__()
        self.barrier = barrier
        self.number = number
        self.expected = self.pending = barrier.count
        self.bytes_expected = 0
        self.bytes_landed = 0
        self.view: View = NOTHING
        self.remote_view: View = NOTHING  # what only a wait at cluster scope acquires
        self.steps: View = NOTHING  # whoever knows of all these knows that the phase is over
        self.ops: dict[Operation, str] = {}
        self.arrived: View = NOTHING  # what the arrivals know, without the copies
        self.preludes: list[Prelude] = []
        self.observers: list[tuple[Operation, Array, int]] = []  # went on when they saw it begin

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


class PhasedBarrier:
    """Threads of any workgroup in the cluster may arrive. Only those of its `home` wait."""

    def __init__(
        self, lanes: Lanes, threads: Array, allocation: Allocation, position: int, count: int
    ) -> None:
        self.home = lanes.workgroup
        self.machine = lanes.machine
        self.name = allocation.place(position)
        self.cause = MISUSE, allocation.buffer  # the barriers of one array go wrong together
        self.count = count
        self.set_up = lanes.op
        self.creator = self.home.thread_name(threads[0])
        self.initialized = [self.home.clocks.step(threads[:1])]  # knowing of any one will do
        self.visible_in = SHARED  # the clock that has to carry its initialization
        self.phases = [Phase(self, 0)]
        self.spins: set[Operation] = set()  # the ops that wait, as opposed to merely looking
        self._is_looked_at = False
        self._seen: dict[Workgroup, Array] = {}  # the phases that each thread knows are complete
        self._failed: dict[Operation, Array] = {}  # the phase that each thread's poll last lacked
        self._transfers: dict[Engine, Transfer] = {}

    def refuse(self, lanes: Lanes, message: str, help: str = "") -> NoReturn:
        self.machine.misuse(lanes, message, help, *self.phases[-1].labels())

    def is_unused(self) -> bool:
        return len(self.phases) == 1 and not self.phases[0].ops

    def has_users(self) -> bool:
        """Whether any thread has so much as looked at it."""
        return bool(self._seen)

    def retire(self, lanes: Lanes, threads: Array) -> None:
        """Its bytes are put to a new use, which must come after every use so far."""
        clocks = self.home.clocks
        for phase in self.phases[-2:]:
            uses = phase.steps
            for _, observers, time in phase.observers:
                uses = uses.joined(view_of(clocks.bank, observers // clocks.unit, time))
            if not lanes.workgroup.clocks.knows_all(threads, uses).all():
                name = lanes.workgroup.thread_name(threads[0])
                message = f"{name} resets {self.name} while other threads may still use it"
                self.refuse(lanes, message, "pass a workgroup barrier first")

    def check_initialized(self, lanes: Lanes, threads: Array) -> None:
        workgroup = lanes.workgroup
        seen = self._seen.setdefault(workgroup, np.full(workgroup.size, -1))
        new = threads[seen[threads] < 0]
        if len(new):
            seen[new] = 0
            is_after = np.any(
                [
                    workgroup.clocks.knows_all(new, each, self.visible_in)
                    for each in self.initialized
                ],
                0,
            )
            if not is_after.all():
                name = workgroup.thread_name(new[is_after.argmin()])
                message = f"{name} can use the barrier {self.name} before it is initialized"
                help = "pass a workgroup barrier between the initialization and the first use"
                self.machine.misuse(
                    lanes, message, help, (self.set_up, f"{self.creator} initializes it")
                )

    def flips_seen(self, lanes: Lanes, threads: Array) -> Array:
        """How many phases each thread is sure to find complete."""
        seen, flips = self._seen[lanes.workgroup], len(self.phases) - 1
        if not lanes.workgroup.clocks.is_active:
            seen[threads] = flips
        for number in range(int(seen[threads].min()), flips):
            behind = threads[seen[threads] == number]
            if len(behind):
                is_over = lanes.workgroup.clocks.knows_all(behind, self.phases[number].steps)
                seen[behind[is_over]] += 1
        return seen[threads]

    # Arrivals

    def _enter(self, lanes: Lanes, threads: Array, label: str, is_in_order: bool = False) -> Phase:
        """The phase that an arrival or a count of bytes falls in."""
        lanes.require_certain()
        lanes.workgroup.note_effect(lanes)
        phase = self.phases[-1]
        early = threads[self.flips_seen(lanes, threads) < phase.number]
        if len(early) and not is_in_order:
            previous = self.phases[-2]
            message = (
                f"this can count towards phase {previous.number} or phase {phase.number} of "
                f"{self.name}: nothing orders it after the end of phase {previous.number}"
            )
            labels = [(lanes.op, f"in {lanes.workgroup.thread_name(early[0])}"), *previous.labels()]
            help = (
                "make the barrier expect all of a phase's arrivals and bytes, or wait for it first"
            )
            self.machine.find(self.cause, Finding(MISUSE, message, labels, help), lanes, early)
            self._seen[lanes.workgroup][early] = phase.number
        phase.ops[lanes.op] = label
        return phase

    def _portions(self, lanes: Lanes, threads: Array, count: int) -> tuple[Array, Array]:
        """Those whose arrivals the present phase has room for, and the rest."""
        phase = self.phases[-1]
        if count > phase.pending:
            name = lanes.workgroup.thread_name(threads[0])
            self.refuse(lanes, f"{name} adds {counted(count, 'arrival')}, but {phase.state()}")
        room = phase.pending // count if count else len(threads)
        return threads[:room], threads[room:]

    def arrive(self, lanes: Lanes, threads: Array, count: int, order: Order) -> Phase:
        """Each thread adds `count` arrivals. Gives the phase of the first."""
        clocks, first = lanes.workgroup.clocks, self.phases[-1]
        while len(threads):
            arriving, threads = self._portions(lanes, threads, count)
            phase = self._enter(lanes, arriving, "threads arrive here")
            phase.steps = phase.steps.joined(clocks.step(arriving))
            published = clocks.publish(arriving, order)
            if lanes.workgroup is not self.home:
                remote = clocks.publish(arriving, order, CLUSTER)
                phase.remote_view = phase.remote_view.joined(remote)
                published = NOTHING.joined(published, _AT_ANY_SCOPE)
            self._count(lanes, arriving, count, published)
        return first

    def arrive_early(self, lanes: Lanes, threads: Array, count: int, order: Order) -> Phase:
        """The same, with the promise that this does not complete the phase."""
        phase = self.arrive(lanes, threads, count, order)
        if phase is not self.phases[-1]:
            self.refuse(lanes, f"this must not complete phase {phase.number} of {self.name}")
        self._precede_end(lanes, threads, "with this arrival", "order another arrival after it")
        return phase

    def _precede_end(self, lanes: Lanes, threads: Array, mishap: str, help: str) -> None:
        phase, step = self.phases[-1], lanes.workgroup.clocks.step(threads)
        follows_bytes = phase.bytes_expected > phase.bytes_landed
        phase.preludes.append(Prelude(lanes.op, step, follows_bytes, mishap, help))

    def arrive_after(
        self, lanes: Lanes, threads: Array, queues: Queues, count: int, work: View = NOTHING
    ) -> None:
        """Arrive once the threads' queues have done what is in them, publishing that and `work`."""
        clocks = lanes.workgroup.clocks
        while len(threads):
            arriving, threads = self._portions(lanes, threads, count)
            follows = len(self.phases) > 1 and self._only_work_is_unknown(lanes, arriving, queues)
            phase = self._enter(lanes, arriving, "this arrives when its copies are done", follows)
            queues.signal = partial(self._explain_phase, phase.number)
            done = NOTHING
            if clocks.is_active:
                done = view_of(queues.bank, queues.columns(arriving), self.machine.tick())
            phase.steps = phase.steps.joined(done).joined(clocks.step(arriving))
            self._count(
                lanes, arriving, count, clocks.publish(arriving, RELAXED).joined(done).joined(work)
            )

    def _only_work_is_unknown(self, lanes: Lanes, threads: Array, queues: Queues) -> bool:
        """Whether the last phase waited for nothing but the same queue, which keeps its order."""
        rows = dict(self.phases[-2].steps.rows)
        own = rows.pop(queues.bank.number, None)
        columns = queues.columns(threads)
        if own is None or len(columns) > 1 or np.delete(own[EXECUTION], columns).any():
            return False
        return bool(lanes.workgroup.clocks.knows_all(threads, View(rows)).all())

    def _count(self, lanes: Lanes, threads: Array, count: int, published: View) -> None:
        phase = self.phases[-1]
        phase.view = phase.view.joined(published)
        if count:
            phase.arrived = phase.arrived.joined(published, NO_MEMORY)
        phase.pending -= count * len(threads)
        lanes.note(threads, ARRIVE, phase, self.name)
        self.machine.changes += 1
        self._try_to_flip(lanes)

    def expect_bytes(self, lanes: Lanes, threads: Array, size: int, arrives: bool) -> None:
        """Each thread adds `size`. If it `arrives`, that follows at once."""
        phase = self._enter(lanes, threads, f"this expects {size} bytes")
        if not arrives:
            help = "expect the bytes, then arrive"
            self._precede_end(lanes, threads, "before it expects these bytes", help)
        phase.bytes_expected += size * len(threads)
        if not arrives:
            self._try_to_flip(lanes)

    def transfer_flags(self, engine: Engine) -> AccessFlags:
        """For the accesses of a copy that ends with `land_bytes` here."""
        if engine not in self._transfers:
            columns: list[PhasedBarrier] = self.home.state((PhasedBarrier, engine), list)
            key = PhasedBarrier, engine, len(columns) // _BANK_WIDTH
            bank = self.home.state(key, lambda: Bank(self.home, engine, 0, _BANK_WIDTH))
            first = len(columns) & -_BANK_WIDTH
            bank.explain = lambda column, *rest: columns[first + column]._explain(*rest)
            self._transfers[engine] = Transfer(bank, len(columns) % _BANK_WIDTH)
            columns.append(self)
        return AccessFlags(transfer=self._transfers[engine])

    def land_bytes(
        self, lanes: Lanes, threads: Array, size: int, engine: Engine | None = None
    ) -> None:
        """A copy of `size` bytes in all is done. That publishes the copy alone."""
        clocks = lanes.workgroup.clocks
        phase = self._enter(lanes, threads, f"this brings {size} bytes")
        done, transfer = NOTHING, engine and self.transfer_flags(engine).transfer
        if transfer and transfer.column is not None and clocks.is_active:
            done = view_of(transfer.bank, transfer.column, self.machine.tick())
        phase.steps = phase.steps.joined(done).joined(clocks.step(threads))
        phase.bytes_landed += size
        self._count(lanes, threads, 0, clocks.publish(threads, RELAXED).joined(done))

    def _explain(self, time: int, workgroup: Workgroup, thread: int) -> Explanation:
        ends = (
            phase.number
            for phase in self.phases
            if any(row.max() >= time for row in phase.steps.rows.values())
        )
        return self._explain_phase(next(ends, len(self.phases) - 1), workgroup, thread)

    def _explain_phase(self, number: int, workgroup: Workgroup, thread: int) -> Explanation:
        name, last = workgroup.thread_name(thread), workgroup.last_sync[thread]
        edge = f"the copy ends in phase {number} of {self.name}, which {name} has not acquired"
        labels = [] if last is None else [(last, f"{name} last synchronized here")]
        return edge, labels, f"wait until phase {number}, of parity {number & 1}, is complete"

    def _try_to_flip(self, lanes: Lanes) -> None:
        phase = self.phases[-1]
        surplus = phase.bytes_landed - phase.bytes_expected
        # Copies land piece by piece, so too low a count can be met. A check calls that a hang.
        is_passed = surplus > 0 and phase.bytes_expected and not self.machine.monitor.is_active
        if phase.pending or (surplus and not is_passed):
            return
        self.phases.append(Phase(self, phase.number + 1))
        self.phases[-1].bytes_landed = surplus
        for op, step, follows_bytes, mishap, help in phase.preludes:
            if not (phase.view if follows_bytes else phase.arrived).includes(step):
                message = f"phase {phase.number} of {self.name} can end {mishap}"
                labels = [(op, "no arrival is ordered after this"), *phase.labels()]
                finding = Finding(MISUSE, message, labels, help)
                self.machine.find((MISUSE, op), finding, lanes, lanes.threads[:1])
        self._check_lap(lanes, phase)
        self.machine.monitor.event(
            lanes, lanes.threads[:0], FLIP, phase, f"{self.name}: phase {phase.number} ends"
        )
        phase.wake()

    # Waits

    def observe(self, lanes: Lanes, threads: Array, flips: int, order: Order) -> None:
        """These threads find that so many phases are complete."""
        clocks = lanes.workgroup.clocks
        self._seen[lanes.workgroup][threads] = flips
        if flips:
            phase = self.phases[flips - 1]
            clocks.observe(threads, phase.view, order)
            clocks.observe(threads, phase.remote_view, order, CLUSTER)
            lanes.note(threads, WAIT, phase, f"{self.name}, phase {phase.number}")
        if clocks.is_active:
            self.phases[flips].observers.append((lanes.op, threads, self.machine.tick()))
            if flips < len(self.phases) - 1:
                self._check_lap(lanes, self.phases[flips])

    def wait(self, lanes: Lanes, threads: Array, flips: int, order: Order, blocks: bool) -> Array:
        """Gives the threads that find so many phases complete. Others wait, or their poll fails.

        Each poll fails once if it may, as another schedule could have it.
        """
        lanes.require_certain()
        machine, is_complete = self.machine, flips < len(self.phases)
        failed = self._failed.setdefault(lanes.op, np.zeros(self.home.size, np.int64))
        if not blocks and machine.monitor.is_active and not machine.is_eager:
            is_unsure = self._seen[self.home][threads] < flips
            if is_unsure.any() and keeps_failing(lanes):
                return threads[:0]
            is_new = is_unsure & (failed[threads] != flips)
            failed[threads[is_new]] = flips
            machine.unrepeated_polls += int(np.count_nonzero(is_new))
            threads = threads[~is_new]
        if not is_complete:
            if len(threads) and (blocks or not lanes.has_given_up):
                lanes.wait(threads, self.phases[-1], not blocks)
            return threads[:0]
        machine.unrepeated_polls -= int(np.count_nonzero((failed[threads] == flips) & (flips > 0)))
        failed[threads] = 0
        if len(threads):
            self.spins.add(lanes.op)
            self.observe(lanes, threads, flips, order)
        return threads

    def look(self, lanes: Lanes, threads: Array, order: Order) -> Array:
        """The phase that a read of the state finds: an old one, and a later one each time round.

        It is -1 for the threads that wait.
        """
        lanes.require_certain()
        self._is_looked_at = True
        last = self._failed.setdefault(lanes.op, np.full(self.home.size, -1))
        flips, newest = self.flips_seen(lanes, threads), len(self.phases) - 1
        is_repeated = last[threads] == flips
        if self.machine.monitor.is_active and not lanes.poll().spins:
            # Nothing takes it round again, so a further run has it see the next phase.
            self.machine.unrepeated_polls += not self.machine.is_eager
            is_repeated[:], last[threads] = self.machine.is_eager, flips
        elif self.machine.monitor.is_active and is_repeated.any() and keeps_failing(lanes):
            is_repeated[:] = False
        elif is_repeated.any():
            self.spins.add(lanes.op)
            self._forget_looks(lanes.op, threads[is_repeated], flips[is_repeated])
        flips = np.minimum(flips + is_repeated, newest)
        is_stale = is_repeated & (last[threads] == newest) & (not lanes.has_given_up)
        if is_stale.any():
            lanes.wait(threads[is_stale], self.phases[-1], True)
        last[threads[~is_stale]] = flips[~is_stale]
        for number in np.unique(flips[~is_stale]).tolist():
            self.observe(lanes, threads[~is_stale & (flips == number)], number, order)
        return np.where(is_stale, -1, flips)

    def _forget_looks(self, op: Operation, threads: Array, flips: Array) -> None:
        """What they saw did not let them go on."""
        for number in np.unique(flips).tolist():
            observers = self.phases[number].observers
            observers[:] = [
                (at, np.setdiff1d(seen, threads) if at is op else seen, time)
                for at, seen, time in observers
            ]
            observers[:] = [each for each in observers if len(each[1])]

    def _check_lap(self, lanes: Lanes, phase: Phase) -> None:
        """Judged at the end, when it is clear which looks let their threads go on."""
        if not phase.observers or self.cause in self.machine.findings:
            return
        if self._is_looked_at or any(self._lapped(phase)):
            self.machine.on_end.append(partial(self._report_lap, lanes, phase))

    def _lapped(self, phase: Phase) -> Iterator[tuple[Operation, Array]]:
        """The lanes of a warp are taken to leave a wait together."""
        home, clocks = self.home, self.home.clocks
        waits = [each for each in phase.observers if each[0] in self.spins]
        is_safe = np.zeros(home.warp_of[-1] + 1, bool)
        for _, threads, time in waits:
            is_before = phase.view.times(clocks.bank.agents_of(threads), EXECUTION) >= time
            is_safe[home.warp_of[threads[is_before]]] = True
        for op, threads, _ in waits:
            lapped = threads[~is_safe[home.warp_of[threads]]]
            if len(lapped):
                yield op, lapped

    def _report_lap(self, lanes: Lanes, phase: Phase) -> None:
        for op, lapped in self._lapped(phase):
            name = self.home.thread_name(lapped[0])
            message = (
                f"this wait can be lapped: phase {phase.number} of {self.name} can end before "
                f"{name} has seen it begin"
            )
            labels = [
                (op, f"{name} waits for the parity that this would undo"),
                *phase.labels(),
            ]
            help = "make the next phase's arrivals wait until every waiter has passed"
            self.machine.find(self.cause, Finding(MISUSE, message, labels, help), lanes, lapped)


def locate(lanes: Lanes, threads: Array, pointer: int) -> tuple[Allocation, int]:
    """The allocation and the position of a barrier's bytes."""
    spans = accesses.locate(lanes, threads[:1], uniform(pointer), SIZE, "uses")
    if not spans:
        raise (
            Halt
            if lanes.machine.findings
            else Unsupported("the barrier's address is outside its buffer")
        )
    allocation, position = spans[0].allocation, int(spans[0].positions[0])
    if position % SIZE or not allocation.is_shared:
        message = (
            f"a barrier needs 8 aligned bytes of shared memory, not {allocation.place(position)}"
        )
        lanes.machine.misuse(lanes, message)
    return allocation, position


def barrier_at(lanes: Lanes, threads: Array, pointer: int) -> PhasedBarrier:
    """The barrier, which must have been initialized before in every schedule."""
    allocation, position = locate(lanes, threads, pointer)
    barrier = allocation.objects.get(position)
    if not isinstance(barrier, PhasedBarrier):
        name = lanes.workgroup.thread_name(threads[0])
        message = f"{name} uses the barrier {allocation.place(position)}, which is not initialized"
        lanes.machine.misuse(lanes, message, "initialize it, then pass a workgroup barrier")
    barrier.check_initialized(lanes, threads)
    return barrier
