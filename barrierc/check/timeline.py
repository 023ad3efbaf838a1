"""What each warp and copy engine did, in an order that respects every wait."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Final

from barrierc.ir.builtin.locations import Location

ARRIVE: Final = "arrive"
WAIT: Final = "wait"  # ends when its phase does
FLIP: Final = "flip"
COPY: Final = "copy"
DONE: Final = "done"  # a wait for copies
BLOCKED: Final = "blocked"
FAULT: Final = "fault"


class Event:
    """`phase` ties arrivals, a flip and waits together. `Timeline.place` sets its column."""

    def __init__(
        self, lane: str, kind: str, location: Location, phase: object, text: str, epoch: int
    ) -> None:
        self.lane = lane
        self.kind = kind
        self.location = location
        self.phase = phase
        self.text = text
        self.epoch = epoch  # of the thread that got there first
        self.issuer = ""  # the lane that starts a copy
        self.rival: Event | None = None  # the other access of a race
        self.start = 0
        self.column = 0


class Timeline:
    """The lanes of a warp do much the same, so only the first to do each thing is recorded."""

    def __init__(self, lanes: list[str]) -> None:
        self.lanes = lanes
        self.events: list[Event] = []
        self._recorded: dict[Hashable, Event] = {}
        self._copies: dict[object, Event] = {}

    def add(
        self, lane: str, kind: str, location: Location, phase: Hashable, text: str, epoch: int
    ) -> Event:
        key = (lane, kind, location.resolved(), phase)
        if key not in self._recorded:
            self._recorded[key] = Event(lane, kind, location, phase, text, epoch)
            self.events.append(self._recorded[key])
        return self._recorded[key]

    def add_copy(
        self,
        issuer: str,
        engine: str,
        location: Location,
        transfer: object,
        epoch: int,
        number: int,
    ) -> None:
        if engine not in self.lanes:
            self.lanes.append(engine)
        event = self.add(engine, COPY, location, (issuer, number), f"{engine} of {issuer}", epoch)
        event.issuer = issuer
        self._copies[transfer] = event

    def mark(self, lane: str, location: Location, text: str, since: object = None) -> Event:
        """A finding: now, or at an earlier epoch of the lane, or at a transfer."""
        event = Event(lane, FAULT, location, self._copies.get(since), text, 0)
        later = [
            at
            for at, each in enumerate(self.events)
            if isinstance(since, int) and lane in (each.lane, each.issuer)
            if each.epoch > since or (each.epoch == since and each.kind == ARRIVE)
        ]
        self.events.insert(later[0] if later else len(self.events), event)
        return event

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
