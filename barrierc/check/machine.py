"""Runs the threads of one workgroup, each until it has to wait."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Final, NoReturn

from barrierc.check.allocations import AddressSpace
from barrierc.check.budget import Budget, OutOfBudget
from barrierc.check.clocks import COLUMN_MASK, FULL, View
from barrierc.check.launch import Launch
from barrierc.check.report import DEADLOCK, INCOMPLETE, MISUSE, Finding, Label, Report, divergence
from barrierc.check.threads import (
    Action,
    Meeting,
    Obstacle,
    Position,
    Steps,
    Thread,
    Warp,
    agreeing,
    exchange,
    named,
)
from barrierc.check.timeline import BLOCKED, Timeline
from barrierc.check.values import Datum, Stuck
from barrierc.ir.symbols import symbol_name
from barrierc.ir.tree import Operation

TIME_SLICE: Final = 20_000  # steps that a thread may take before the others get a turn
_IDLE_POLLS: Final = 20_000  # fruitless polls, over all threads, that amount to a deadlock
_FEWEST_IDLE_ROUNDS: Final = 16
_MOST_GAPS: Final = 4

Progress = Callable[[int, int, int], None]  # steps taken, threads that have ended, all threads


class Halt(Exception):
    """Nothing that would happen after the last finding means anything."""


class Machine:
    """In `lockstep`, the lanes of a wave take each access together, as AMD's do.

    A poll sees the oldest state that it may, unless the machine is `eager`.
    """

    def __init__(
        self, launch: Launch, addresses: AddressSpace, lockstep: bool, eager: bool
    ) -> None:
        self.launch = launch
        self.addresses = addresses
        self.lockstep = lockstep
        self.eager = eager
        self.report = Report(launch.name)
        self.timeline: Timeline | None = None
        self.warps: list[Warp] = []
        self.threads: list[Thread] = []
        start = View()
        for number in range(launch.thread_count):
            if number % launch.wave_size == 0:
                self.warps.append(Warp(len(self.warps), launch.warp_noun))
            self.threads.append(Thread(self, number, self.warps[-1], start))
            self.warps[-1].lanes.append(self.threads[-1])
        self.ready: deque[Thread] = deque()
        self.pollers: dict[Thread, list[Thread]] = {}  # each with the list that it waits in
        self.objects: dict[Hashable, Datum] = {}  # barriers, and whatever else models share
        self.on_warp_end: list[Callable[[], None]] = []
        self.on_end: list[Callable[[], None]] = []
        self.causes: dict[Hashable, Finding] = {}
        self.changes = 0  # to anything that a thread could be polling
        self.budget = Budget(launch.settings.max_steps, addresses)
        self.halted = False
        self.stuck = False  # some thread could not be followed
        self.stops_at_first = False  # finding, where only a second run would be reported
        self.unrepeated_polls = 0  # that failed although they might have succeeded
        self._next_agent = (launch.thread_count | COLUMN_MASK) + 1

    def new_agents(self, count: int = 1) -> int:
        self._next_agent += count
        return self._next_agent - count

    def find(self, cause: Hashable, finding: Finding, *culprits: Thread) -> None:
        """Report a finding, unless its cause has been reported."""
        if cause not in self.causes:
            self.causes[cause] = finding
            self.report.findings.append(finding)
            if self.timeline is not None:
                for culprit in culprits:
                    self.timeline.mark(str(culprit.warp), finding.places[0].location, finding.kind)
            if self.stops_at_first:
                raise Halt

    def halt(self, finding: Finding, *culprits: Thread) -> NoReturn:
        self.find(finding, finding, *culprits)
        raise Halt

    def misuse(self, t: Thread, op: Operation, message: str, help: str = "") -> NoReturn:
        self.halt(Finding(MISUSE, message, [(op, "")], help), t)

    def leave_gap(self, stuck: Stuck) -> None:
        op = stuck.op or self.launch.kernel
        cause = (INCOMPLETE, op if stuck.cause is None else id(stuck.cause))
        if cause not in self.causes and len(self.report.gaps) < _MOST_GAPS:
            labels = [(op, "")]
            if stuck.cause is not None and stuck.cause.op is not None:
                labels.append((stuck.cause.op, "the unknown value comes from here"))
            self.causes[cause] = Finding(INCOMPLETE, stuck.message, labels, stuck.help)
            self.report.gaps.append(self.causes[cause])

    def note(self, t: Thread, kind: str, op: Operation, phase: Hashable, text: str = "") -> None:
        if self.timeline is not None:
            self.timeline.add(str(t.warp), kind, op.location, phase, text or op.name, t.epoch)

    def wake(self, t: Thread) -> None:
        t.obstacle = None
        t.warp.running += 1
        self.ready.append(t)

    def wake_all(self, waiters: list[Thread]) -> None:
        self.changes += 1
        for t in waiters:
            self.pollers.pop(t, None)
            self.wake(t)
        waiters.clear()

    def run(self, start: Callable[[Thread], Steps], progress: Progress | None) -> None:
        runs = [start(t) for t in self.threads]
        for t in self.threads:
            self.wake(t)
        try:
            self._run_to_end(runs, progress)
        except OutOfBudget as end:
            self.leave_gap(end.reason)
        except Halt:
            self.halted = True
        try:
            for conclude in self.on_end:
                conclude()
        except Halt:
            self.halted = True

    def _run_to_end(self, runs: list[Steps], progress: Progress | None) -> None:
        budget = self.budget
        idle_rounds, changes, shown = 0, -1, 0
        while True:
            while self.ready:
                t = self.ready.popleft()
                self._resume(t, runs[t.number])
                budget.spend(t.waits_at, TIME_SLICE - t.fuel + 1)
                if progress is not None and budget.steps > shown:
                    shown = budget.steps + TIME_SLICE
                    progress(budget.steps, sum(w.ended for w in self.warps), len(self.threads))
            if self.stuck:
                return
            idle_rounds, changes = (idle_rounds + 1 if changes == self.changes else 0), self.changes
            most = max(_IDLE_POLLS // (len(self.pollers) or 1), _FEWEST_IDLE_ROUNDS)
            if self.pollers and idle_rounds < most:
                for t, waiters in self.pollers.items():
                    waiters.clear()
                    self.wake(t)
                self.pollers.clear()
            elif parked := [warp for warp in self.warps if warp.parked and warp.meetings]:
                for warp in parked:  # let them run into whatever shows the divergence
                    self._attempt(self._release_parked, warp, True)
            else:
                self._diagnose_standstill()
                return

    def _resume(self, t: Thread, run: Steps) -> None:
        warp = t.warp
        t.fuel = TIME_SLICE
        try:
            next(run)
        except (StopIteration, GeneratorExit):  # the second is how a thread exits from a call
            self._attempt(self._end, t)
        except Stuck as stuck:
            self.stuck = True
            self.leave_gap(stuck)
            return  # it counts as running for ever, so its warp does not go on without it
        warp.running -= 1
        if warp.parked and not warp.running:
            self._attempt(self._release_parked, warp, False)

    def _attempt(self, action: Callable[..., None], *arguments: object) -> None:
        try:
            action(*arguments)
        except Stuck as stuck:
            self.stuck = True
            self.leave_gap(stuck)

    def _end(self, t: Thread) -> None:
        t.live = False
        t.warp.ended += 1
        self.changes += 1
        for key in list(t.warp.meetings):
            self.hold_meeting(t.warp, key)
        if t.warp.ended == len(t.warp.lanes):
            for react in self.on_warp_end:
                react()

    def hold_meeting(self, warp: Warp, key: Hashable) -> None:
        """Hold it if nobody else can come."""
        meeting = warp.meetings[key]
        lanes = meeting.lanes
        if len(lanes) + warp.ended < len(meeting.members):
            return
        if len(lanes) < len(meeting.members) and meeting.absent():
            return
        del warp.meetings[key]
        if meeting.aligned:
            position = lanes[0].position
            together = [lane for lane in lanes if lane.position == position]
            ended = [lane for lane in meeting.members if not lane.live] if warp.ended else []
            if len(together) < len(lanes) or any(self._went_past(each, lanes[0]) for each in ended):
                self.diverge(together, meeting.members, f"every thread of {warp}")
        self._act(meeting.action, lanes)

    def _went_past(self, ended: Thread, waiting: Thread) -> bool:
        """A lane may return early, but not leave the others in a loop or go on beyond their op."""
        if len(waiting.position) > 1 and ended.position[:1] == waiting.position[:1]:
            return True
        order = self.launch.order
        return order.get(ended.last_write, -1) > order.get(waiting.waits_at, len(order))

    def _release_parked(self, warp: Warp, forced: bool) -> None:
        """The lanes that are furthest behind go first, since the others may be waiting for them."""
        position = min([lane.position for lane in warp.parked])
        if not forced and len(warp.parked) + warp.ended < len(warp.lanes):
            for lane in warp.lanes:
                if lane.live and lane.position < position:
                    return
        lanes = [lane for lane in warp.parked if lane.position == position]
        warp.parked = [lane for lane in warp.parked if lane.position != position]
        assert lanes[0].action is not None
        self._act(lanes[0].action, lanes)

    def _act(self, action: Action, lanes: list[Thread]) -> None:
        lanes.sort(key=lambda lane: lane.number)
        op = lanes[0].waits_at
        assert op is not None
        try:
            wakes_them_itself = action(lanes, op)
        except Stuck as stuck:
            stuck.op = stuck.op or op
            raise
        if not wakes_them_itself:
            for lane in lanes:
                self.wake(lane)

    def diverge(self, present: list[Thread], members: Sequence[Thread], who: str) -> NoReturn:
        op = present[0].waits_at
        assert op is not None
        here = set(present)
        absent = [t for t in members if t not in here]
        labels = [(op, f"{agreeing(present, 'reach')} it")]
        for other, threads in _by_op([t for t in absent if t.live]).items():
            where = "in another iteration or call" if other is op else "instead"
            labels.append((other, f"{agreeing(threads, 'wait')} here {where}"))
        if ended := [t for t in absent if not t.live]:
            labels.append((op, f"{agreeing(ended, 'end')} without reaching it"))
        branch = op.parent()
        sources = op.block.predecessors() if op.block is not None else []
        if len(sources) == 1 and len(sources[0].successors()) > 1:
            labels.append((sources[0].terminator(), "this branch leads to it"))
        elif branch and branch is not self.launch.kernel and symbol_name(branch) is None:
            labels.append((branch, "it lies inside this op"))
        self.halt(divergence(op, who, labels), present[0])

    def _diagnose_standstill(self) -> None:
        waiting = [t for t in self.threads if t.live]
        if not waiting:
            return
        for warp in self.warps:
            for meeting in warp.meetings.values():
                if all(isinstance(lane.obstacle, Meeting) for lane in meeting.absent()):
                    who = f"{named(meeting.members)} of {warp}"
                    self.diverge(meeting.lanes, meeting.members, who)
        groups: dict[tuple[Operation, Obstacle], list[Thread]] = {}
        for t in sorted(waiting, key=lambda t: isinstance(t.obstacle, Meeting)):
            if t.waits_at is not None and t.obstacle is not None:
                groups.setdefault((t.waits_at, t.obstacle), []).append(t)
                self.note(t, BLOCKED, t.waits_at, t.obstacle, t.obstacle.state())
        # A barrier that counts its arrivals is a likelier cause than one that waits for everyone.
        order = sorted(groups, key=lambda group: not group[1].labels())
        labels: list[Label] = [
            (op, f"{agreeing(groups[op, obstacle], 'wait')} here: {obstacle.state()}")
            for op, obstacle in order
        ]
        labels += dict.fromkeys(label for _, obstacle in order for label in obstacle.labels())
        message = f"{agreeing(waiting, 'wait')} for ever; {order[0][1].state()}"
        self.halt(Finding(DEADLOCK, message, labels))


def _by_op(threads: Sequence[Thread]) -> dict[Operation, list[Thread]]:
    groups: dict[Operation, list[Thread]] = {}
    for t in threads:
        if t.waits_at is not None and t.obstacle is not None:
            groups.setdefault(t.waits_at, []).append(t)
    return groups


def pause(t: Thread, op: Operation) -> Steps:
    """The thread has used up its time slice."""
    t.waits_at = op
    t.machine.wake(t)
    yield


def block(t: Thread, op: Operation, obstacle: Obstacle, waiters: list[Thread]) -> Steps:
    t.waits_at, t.obstacle = op, obstacle
    waiters.append(t)
    yield


def linger(t: Thread, op: Operation, obstacle: Obstacle, waiters: list[Thread]) -> Steps:
    """Block in a poll, which gives up when no other thread can run."""
    t.machine.pollers[t] = waiters
    return block(t, op, obstacle, waiters)


def converge(t: Thread, op: Operation, action: Action, offer: Datum = None) -> Steps:
    """Wait for the lanes that execute this op together with this one, however many they are."""
    t.waits_at, t.action, t.offer = op, action, offer
    t.warp.parked.append(t)
    yield
    return t.result


def meet(
    t: Thread,
    op: Operation,
    key: Hashable,
    action: Action,
    aligned: bool = True,
    mask: int = -1,
) -> Steps:
    """Wait until each live lane of `mask` has come with the same key."""
    warp = t.warp
    meeting = warp.meetings.get(key)
    if meeting is None:
        members = [lane for lane in warp.lanes if mask >> lane.lane & 1]
        meeting = warp.meetings[key] = Meeting(members, action, aligned)
    t.waits_at, t.obstacle = op, meeting
    meeting.lanes.append(t)
    t.machine.hold_meeting(warp, key)
    yield
    return t.result


def keep_step(t: Thread, op: Operation, position: Position) -> Steps:
    """In lockstep, whatever any lane of the wave did before an op comes before it."""
    t.position = position
    yield from converge(t, op, _order_wave)


def _order_wave(lanes: list[Thread], op: Operation) -> None:
    exchange(lanes[0].warp.lanes, FULL)
