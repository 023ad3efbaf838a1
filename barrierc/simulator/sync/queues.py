"""Asynchronous work that a thread or a warp later waits for.

Such work makes its accesses as soon as it starts, but in the name of an agent of its own. So it
holds its bytes until a wait tells some thread of that agent's progress; a barrier alone never does.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import counted
from barrierc.simulator.monitor import DONE, AccessFlags, Transfer
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import EXECUTION, GLOBAL, SHARED, Bank, Engine, Explanation
from barrierc.simulator.values.numbers import Array

_MOST_GROUPS: Final = 256  # that are remembered; no wait can leave more in flight
COMPLETE: Final = (EXECUTION, SHARED, GLOBAL)
SHARED_SIDE: Final = (SHARED,)  # as when a bulk store has read its source


class Queues:
    """One engine's queues in a workgroup: a column for each thread, or for each warp."""

    def __init__(self, workgroup: Workgroup, engine: Engine) -> None:
        self.workgroup = workgroup
        self.engine = engine
        self.bank = Bank(workgroup, engine, workgroup.wave_size if engine.per_warp else 1)
        self.bank.explain = self._explain
        self.flags = AccessFlags(transfer=Transfer(self.bank))  # for its accesses
        self.done = workgroup.clocks.own(self.bank)  # the time up to which each has been awaited
        width = self.bank.width
        self.committed: Array = np.zeros(width, np.int64)  # groups, so far
        self._ends: Array = np.zeros((4, width), np.int32)  # when the latest ones were closed
        self._last_wait: Array = np.full(width, None, object)  # its op, count and time
        self.signal: Callable[[Workgroup, int], Explanation] | None = None  # at a barrier

    def columns(self, threads: Array) -> Array:
        return threads if self.bank.unit == 1 else np.unique(threads // self.bank.unit)

    def commit(self, threads: Array) -> None:
        """Close a group, even an empty one."""
        columns = self.columns(threads)
        if self.committed.max() >= len(self._ends) < _MOST_GROUPS:
            self._ends = np.concatenate([self._ends, np.zeros_like(self._ends)])
        self._ends[self.committed[columns] % len(self._ends), columns] = self.workgroup.machine.time
        self.committed[columns] += 1

    def wait(self, lanes: Lanes, leaving: int, clocks: tuple[int, ...] = COMPLETE) -> None:
        """Until at most so many of the committed groups are pending."""
        columns = self.columns(lanes.threads)
        last = self.committed[columns] - 1 - min(leaving, len(self._ends))
        is_covered = (last >= 0) & (leaving < len(self._ends))
        self.finish(
            lanes,
            np.where(is_covered, self._ends[last % len(self._ends), columns], 0),
            leaving,
            clocks,
        )

    def finish(
        self, lanes: Lanes, times: Array | int, leaving: int = 0, clocks: tuple[int, ...] = COMPLETE
    ) -> None:
        """The work that each of the lanes' queues had started by its time is done."""
        lanes.require_certain()
        columns = self.columns(lanes.threads)
        for clock in clocks:
            self.done[clock, columns] = np.maximum(self.done[clock, columns], times)
        self._last_wait[columns] = _Wait(lanes.op, leaving, lanes.machine.time)
        text = f"{self.engine.name}: at most {counted(leaving, self.engine.unit)} left"
        lanes.note(lanes.threads, DONE, (self.engine, lanes.machine.time), text)

    def has_waited(self, column: int) -> bool:
        return self._last_wait[column] is not None

    def groups_since(self, column: int, time: int) -> int:
        """How many a queue has committed from this time on."""
        return int(np.count_nonzero(self._ends[:, column] >= time))

    def owner_name(self, column: int) -> str:
        workgroup = self.workgroup
        return (
            workgroup.warp_name(column) if self.engine.per_warp else workgroup.thread_name(column)
        )

    def _explain(self, column: int, time: int, workgroup: Workgroup, thread: int) -> Explanation:
        engine, wait = self.engine, self._last_wait[column]
        if self.signal is not None and wait is None:
            return self.signal(workgroup, thread)
        own = thread // self.bank.unit if workgroup is self.workgroup else column
        is_own = own == column and workgroup is self.workgroup
        if is_own and self.done[SHARED, column] >= time > self.done[GLOBAL, column]:
            label = wait.op, "this wait covers only the reading of its source"
            return "its source is free, but it may still be writing", [label], "wait without `read`"
        for each in (column, own):
            if self._last_wait[each] is not None and self.done[SHARED, each] >= time:
                owner = self.owner_name(column)
                edge = f"a wait tells only {owner} that it is done, and no barrier passes that on"
                label = (
                    self._last_wait[each].op,
                    f"this wait covers only {self.owner_name(each)}'s own copies",
                )
                return edge, [label], "wait first, then pass a barrier"
        later = self.groups_since(column, time)
        if engine.unit == "group" and not later:
            return "it is in no committed group, so no wait covers it", [], "commit it first"
        noun = " group" if engine.unit == "group" else ""
        what = f"{engine.name}{noun} {self.committed[column] - later}"
        if wait is None or wait.time < time:
            help = f"wait for it with {engine.wait}; a barrier alone does not"
            return f"{what} is still pending: nothing has waited for it", [], help
        label = (
            wait.op,
            f"this wait lets the newest {counted(wait.leaving, engine.unit)} stay pending",
        )
        edge = f"{what} is still pending: the wait leaves {wait.leaving} in flight"
        return edge, [label], "lower the wait's count"


class _Wait:
    def __init__(self, op: Operation, leaving: int, time: int) -> None:
        self.op = op
        self.leaving = leaving
        self.time = time


def queues_of(workgroup: Workgroup, engine: Engine) -> Queues:
    return workgroup.state(engine, lambda: Queues(workgroup, engine))


def await_for_compiler(lanes: Lanes) -> None:
    """At a release, finish the work that the compiler waits for by itself."""
    for bank, done in lanes.workgroup.clocks.present.own.items():
        if bank.engine is not None and bank.engine.awaited_by_compiler:
            done[np.array(COMPLETE)[:, None], lanes.threads // bank.unit] = lanes.machine.time
