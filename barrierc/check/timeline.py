"""What each warp and copy engine did, in an order that respects every wait."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Final

import numpy as np

from barrierc.check.detector import RaceDetector
from barrierc.check.races import Conflict
from barrierc.check.shadow import thread_of
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import RACE, Finding
from barrierc.simulator.monitor import ARRIVE, FLIP, WAIT, Access
from barrierc.simulator.places import Place
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import Engine
from barrierc.simulator.values.numbers import Array

COPY: Final = "copy"
FAULT: Final = "fault"
_MOST_EVENTS: Final = 100_000  # that are kept of a workgroup: its first, and as many of its last


class Event:
    """`phase` ties arrivals, a flip and waits together. `Timeline.place` sets its column."""

    def __init__(
        self, lane: str, kind: str, line: int, phase: object, text: str, time: int
    ) -> None:
        self.lane = lane
        self.kind = kind
        self.line = line
        self.phase = phase
        self.text = text
        self.time = time
        self.issuer = ""  # the lane that starts a copy
        self.rival: Event | None = None  # the other access of a race
        self.start = 0
        self.column = 0


class Timeline:
    """Of one workgroup. A warp's lanes do much the same, so each thing is recorded once for it."""

    def __init__(self, lanes: list[str]) -> None:
        self.lanes = lanes
        self.events: list[Event] = []
        self.has_fault = False

    def place(self) -> None:
        """Put each event as far left as its lane's earlier events and its phase allow."""
        lanes: dict[str, int] = {}
        phases: dict[object, int] = {}
        for event in self.events:
            if isinstance(event.phase, Event):
                event.column = event.phase.column
            elif event.kind == FLIP:
                event.column = phases[event.phase] = phases.get(event.phase, 0) + 1
            else:
                lane = event.issuer or event.lane
                event.start = lanes.get(lane, 0)
                event.column = event.start + 1
                if event.kind == WAIT:
                    event.column = max(event.column, phases.get(event.phase, 0))
                elif event.kind == ARRIVE:
                    phases[event.phase] = max(phases.get(event.phase, 0), event.column)
                lanes[lane] = event.column


class Recorder(RaceDetector):
    """Also keeps the timeline of the first workgroup with a finding, or else of the first."""

    def __init__(self) -> None:
        super().__init__()
        self.timelines: dict[Workgroup, Timeline] = {}
        self._seen: dict[Hashable, Event] = {}

    def chosen(self) -> Timeline | None:
        """It no longer refers to the run."""
        timeline = min(self.timelines.values(), key=lambda each: not each.has_fault, default=None)
        if timeline is None:
            return None
        numbers: dict[object, int] = {}
        for event in timeline.events:
            if not isinstance(event.phase, Event):
                event.phase = numbers.setdefault(event.phase, len(numbers))
        return timeline

    def _timeline(self, workgroup: Workgroup) -> Timeline:
        if workgroup not in self.timelines:
            for other, timeline in list(self.timelines.items())[1:]:
                if not other.live_count and not timeline.has_fault:
                    del self.timelines[other]
                    self._seen.clear()
            warps = range(workgroup.machine.launch.warp_count)
            self.timelines[workgroup] = Timeline([workgroup.warp_name(each) for each in warps])
        return self.timelines[workgroup]

    def _add(self, lanes: Lanes, lane: str, kind: str, phase: Hashable, text: str) -> Event:
        key = lanes.workgroup, lane, kind, lanes.op, phase
        if key not in self._seen:
            events = self._timeline(lanes.workgroup).events
            if len(events) > 2 * _MOST_EVENTS:
                del events[_MOST_EVENTS : -_MOST_EVENTS // 2]
                self._seen.clear()
            self._seen[key] = Event(lane, kind, _line_of(lanes.op), phase, text, lanes.machine.time)
            events.append(self._seen[key])
        return self._seen[key]

    def event(self, lanes: Lanes, threads: Array, kind: str, phase: Hashable, text: str) -> None:
        super().event(lanes, threads, kind, phase, text)
        rows = [""] if kind == FLIP else _warps(lanes.workgroup, threads)
        for lane in rows:
            self._add(lanes, lane, kind, phase, text)

    def access(self, lanes: Lanes, access: Access) -> None:
        self._timeline(lanes.workgroup)
        transfer = access.flags.transfer
        if transfer is not None and transfer.bank.engine is not None:
            self._add_copy(lanes, access.threads, transfer.bank.engine)
        super().access(lanes, access)

    def _add_copy(self, lanes: Lanes, threads: Array, engine: Engine) -> None:
        """Its read and its write are one event."""
        timeline = self._timeline(lanes.workgroup)
        if engine.name not in timeline.lanes:
            timeline.lanes.append(engine.name)
        for issuer in _warps(lanes.workgroup, threads):
            last = next(
                (e for e in reversed(timeline.events) if issuer in (e.lane, e.issuer)), None
            )
            if last is None or (last.kind, last.line) != (COPY, _line_of(lanes.op)):
                phase, text = (issuer, lanes.machine.time), f"{engine.name} of {issuer}"
                self._add(lanes, engine.name, COPY, phase, text).issuer = issuer

    def found(self, finding: Finding, lanes: Lanes, threads: Array) -> None:
        self._timeline(lanes.workgroup).has_fault = True
        if finding.kind == RACE:
            return  # `raced` marks both of its accesses
        for lane in _warps(lanes.workgroup, threads):
            event = Event(lane, FAULT, finding.places[0].line, None, finding.kind, 0)
            self._timeline(lanes.workgroup).events.append(event)

    def raced(self, conflict: Conflict) -> None:
        workgroup, earlier, later = conflict.lanes.workgroup, conflict.earlier, conflict.later
        time = workgroup.machine.time
        second = self._mark(workgroup, later.op, later.engine, conflict.thread, time)
        if conflict.earlier_bank.workgroup is workgroup:
            thread, time = thread_of(conflict.earlier_who), conflict.earlier_time
            second.rival = self._mark(workgroup, earlier.op, earlier.engine, thread, time)

    def _mark(
        self, workgroup: Workgroup, op: Operation, engine: Engine | None, thread: int, time: int
    ) -> Event:
        """An access of a race: on its copy, or else where it fell among its warp's events."""
        events, warp = self._timeline(workgroup).events, _warps(workgroup, np.array([thread]))[0]
        own = [(at, each) for at, each in enumerate(events) if warp in (each.lane, each.issuer)]
        copies = [each for _, each in own if each.kind == COPY and each.time < time]
        copy = copies[-1] if engine is not None and copies else None
        event = Event(copy.lane if copy else warp, FAULT, _line_of(op), copy, RACE, time)
        later = (at for at, each in own if each.time >= time and each.kind != FAULT)
        events.insert(len(events) if copy else next(later, len(events)), event)
        return event


def _warps(workgroup: Workgroup, threads: Array) -> list[str]:
    return [workgroup.warp_name(each) for each in np.unique(workgroup.warp_of[threads]).tolist()]


def _line_of(op: Operation) -> int:
    return Place.of(op).line
