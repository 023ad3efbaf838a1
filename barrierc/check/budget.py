"""How much time and memory one run may take."""

from __future__ import annotations

import gc
import sys
from typing import Final

from barrierc.check.allocations import AddressSpace
from barrierc.check.launch import MAX_STEPS
from barrierc.check.values import Stuck
from barrierc.ir.tree import Operation

_MOST_RECORDS: Final = 6_000_000  # about a gigabyte; more steps than the default raise it likewise
_STEPS_BETWEEN_COUNTS: Final = 200_000
_HELP: Final = "raise it with --max-steps"


class OutOfBudget(Exception):
    """Ends the run of every thread."""

    def __init__(self, op: Operation | None, message: str) -> None:
        super().__init__(message)
        self.reason = Stuck(op, message, _HELP)


class Budget:
    """A step is an op, or one element of an op that works on many."""

    def __init__(self, max_steps: int, addresses: AddressSpace) -> None:
        self.steps = 0
        self._max_steps = max_steps
        self._addresses = addresses
        self._objects_before = 0  # set once the run turns out to be long
        self._next_count = _STEPS_BETWEEN_COUNTS

    def spend(self, op: Operation | None, steps: int) -> None:
        self.steps += steps
        if self.steps > self._max_steps:
            raise OutOfBudget(op, f"the budget of {self._max_steps} steps ran out")
        if self.steps > self._next_count:
            records = self._count_records()
            if records > _MOST_RECORDS * max(self._max_steps / MAX_STEPS, 1):
                raise OutOfBudget(op, "the budget of memory ran out")
            self._next_count = self.steps + max(_STEPS_BETWEEN_COUNTS, records // 8)

    def _count_records(self) -> int:
        """Clocks, phases and accesses are objects. A wide read is one, but is listed many times."""
        if not self._objects_before:
            gc.collect()  # what earlier runs have left; the command line turns collection off
            self._objects_before = sys.getallocatedblocks()
        listed = sum(sum(map(len, each.reads.values())) for each in self._addresses.buffers)
        return sys.getallocatedblocks() - self._objects_before + listed // 4
