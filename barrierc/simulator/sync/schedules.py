"""Other orders in which threads can reach their atomics, for a check to try.

By default lanes take an atomic as they come to it. Under a `Schedule` they stop at each, and when
nothing else can run, the schedule picks who goes next.
"""

from __future__ import annotations

import random
from typing import Final, NamedTuple

import numpy as np

from barrierc.simulator.faults import Unsupported
from barrierc.simulator.runtime.lanes import Lanes, WaitCondition
from barrierc.simulator.values.numbers import Array

ASCENDING, SHUFFLED, DESCENDING = 1, 0, -1
EARLY, IN_TURN, LATE = -1, 0, 1

_MOST_SINGLE_LANES: Final = 8  # in a larger group, a warp takes its turn as one
_MOST_FAILURES: Final = 1 << 11  # that one poll is kept failing, to see what its timeout does


class Schedule(NamedTuple):
    """`direction` is the order of the threads. `looks` says when reads go, beside writes.

    Early ones see each value in turn, and fail until they time out. Late ones see only the last.
    """

    direction: int
    looks: int
    seed: int = 0


FIXED_SCHEDULES: Final = [
    Schedule(direction, looks)
    for looks in (EARLY, LATE, IN_TURN)
    for direction in (DESCENDING, ASCENDING)
]


class Turns(WaitCondition):
    """The lanes that stand before an atomic."""

    def __init__(self, schedule: Schedule) -> None:
        super().__init__()
        self.schedule = schedule
        self._random = random.Random(schedule.seed)
        self._ranks: dict[Lanes, int] = {}

    def state(self) -> str:
        return "it is another's turn"

    def hold(self, lanes: Lanes, is_read: bool, keeps_together: bool) -> None:
        """Leaves `lanes` empty, unless it is their turn."""
        if lanes.has_turn or lanes.has_given_up or lanes.speculation is not None:
            return
        workgroup = lanes.workgroup
        is_small = lanes.count <= _MOST_SINGLE_LANES and not lanes.machine.launch.lockstep
        teams = lanes.threads if is_small else workgroup.warp_of[lanes.threads]
        is_cut = np.diff(teams)
        if keeps_together and not is_small:
            is_cut[:] = 0
        self._hold_parts(lanes, is_cut, self.schedule.looks if is_read else 0)

    def hold_each(self, lanes: Lanes) -> None:
        """The same for an update that a poll awaits, which is to see each thread's in turn."""
        if lanes.speculation is not None or lanes.has_given_up:
            return
        is_lockstep = lanes.machine.launch.lockstep
        teams = lanes.workgroup.warp_of[lanes.threads] if is_lockstep else lanes.threads
        if teams[0] != teams[-1]:
            self._hold_parts(lanes, np.diff(teams), IN_TURN)

    def _hold_parts(self, lanes: Lanes, is_cut: Array, rank: int) -> None:
        for threads in np.split(lanes.threads, np.flatnonzero(is_cut) + 1):
            lanes.wait(threads, self)
            self._ranks[self.waiters[-1]] = rank

    def release_next(self) -> None:
        def priority(lanes: Lanes) -> tuple[float, ...]:
            place = (*lanes.workgroup.id[::-1], int(lanes.threads[0]))
            if self.schedule.direction == SHUFFLED:
                return self._ranks[lanes], self._random.random()
            return self._ranks[lanes], *[self.schedule.direction * each for each in place]

        lanes = min(self.waiters, key=priority)
        self.waiters.remove(lanes)
        del self._ranks[lanes]
        lanes.has_turn = True
        lanes.workgroup.resume(lanes)

    def lane_order(self, count: int) -> Array:
        """In which the lanes of one step update a location."""
        if self.schedule.direction == SHUFFLED:
            return np.array(self._random.sample(range(count), count))
        return np.arange(count)[:: self.schedule.direction]


def keeps_failing(lanes: Lanes) -> bool:
    """Whether a poll that may time out is to fail once more, whatever it could have waited for."""
    machine = lanes.machine
    if not lanes.poll().times_out:
        return False
    machine.depends_on_order = True
    if machine.turns is None or machine.turns.schedule.looks != EARLY:
        return False
    failures = lanes.workgroup.state(
        (keeps_failing, lanes.op), lambda: np.zeros(len(lanes.mask), int)
    )
    failures[lanes.threads] += 1
    if failures[lanes.threads].max() <= _MOST_FAILURES:
        return True
    message = (
        f"what happens when this wait times out, after over {_MOST_FAILURES} tries, was not run"
    )
    machine.leave_gap(Unsupported(message, "check it with a shorter timeout", lanes.op))
    return False
