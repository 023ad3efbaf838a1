"""How much time and memory one run may take."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from barrierc.simulator.faults import OutOfBudget

MAX_STEPS: Final = 2_000_000_000
MAX_BYTES: Final = 1 << 28  # of buffers; checking them takes a few times as much
FEWEST_LANES: Final = 256  # that a step is charged for, since fewer take no less time
HOST_LANES: Final = 32  # the same for a host program that is run, whose steps take shorter ways
_ADDRESSABLE: Final = 8  # times as much may be reserved, and left untouched
_REPORT_EVERY: Final = 5_000_000

Progress = Callable[[int, int, int], None]  # steps taken, workgroups that have ended, all of them


class Budget:
    """A step is one op in one thread. More steps than the default allow more memory likewise."""

    def __init__(self, max_steps: int = MAX_STEPS, progress: Progress | None = None) -> None:
        self.max_steps = max_steps
        self.max_bytes = MAX_BYTES * max(max_steps // MAX_STEPS, 1)
        self.steps = 0
        self.bytes = 0
        self.workgroups = (0, 0)  # ended, and all
        self._progress = progress
        self._next_look = min(_REPORT_EVERY, max_steps)

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self._next_look:
            if self.steps > self.max_steps:
                message = f"the run takes more than {self.max_steps} steps"
                raise OutOfBudget(message, "raise --max-steps, or run less of it with --grid")
            self._next_look = min(self.steps + _REPORT_EVERY, self.max_steps)
            if self._progress is not None:
                self._progress(self.steps, *self.workgroups)

    def hold(self, size: int) -> None:
        """A negative size gives memory back."""
        self.bytes += size
        if self.bytes > self.max_bytes:
            self._refuse("the run's buffers take")

    def reserve(self, name: str, size: int) -> None:
        if size > _ADDRESSABLE * self.max_bytes:
            self._refuse(f"{name} takes")

    def _refuse(self, what: str) -> None:
        help = "raise --max-steps, which raises the budget of memory likewise"
        raise OutOfBudget(f"{what} more than {self.max_bytes >> 20} MiB", help)
