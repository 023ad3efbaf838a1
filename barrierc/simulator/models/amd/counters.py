"""The counters and marks with which a wave waits for its copies and accesses.

LLVM merges and moves ordinary loads and stores, so they take no place on the counter of LDS DMA.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping
from typing import Final

import numpy as np

from barrierc.dialects.amdgpu.counters import counts_of, unpack_waitcnt
from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.monitor import Access
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import (
    GLOBAL,
    GLOBAL_MEMORY,
    SHARED,
    SHARED_MEMORY,
    WORKGROUP,
    Engine,
    Order,
)
from barrierc.simulator.sync.queues import Queues, queues_of

_VMCNT: Final = "amdgpu.memory_counter_wait load(N) or rocdl.wait.asyncmark"
_ASYNCCNT: Final = "rocdl.s.wait.asynccnt or rocdl.wait.asyncmark"
_TENSORCNT: Final = "amdgpu.memory_counter_wait tensor(N)"
DMA: Final = Engine("LDS DMA", _VMCNT, "load", per_warp=True, in_order=True)
AWAITED_DMA: Final = DMA._replace(name="synchronous LDS DMA", awaited_by_compiler=True)
ASYNC_LOAD: Final = Engine("async load", _ASYNCCNT, "load", per_warp=True)
ASYNC_STORE: Final = Engine("async store", _ASYNCCNT, "store", per_warp=True)
TDM: Final = Engine(
    "TDM transfer", _TENSORCNT, "transfer", per_warp=True, in_order=True, passes_stores=True
)
# Asynchronous stores may pass the loads, so each kind is counted as if the other had finished.
_COUNTERS: Final = {
    DMA: "vm",
    AWAITED_DMA: "vm",
    ASYNC_LOAD: "async",
    ASYNC_STORE: "async",
    TDM: "tensor",
}
_SYNONYMS: Final = {"load": "vm", "lgkm": "ds", "vs": "store"}
_MOST_COUNTED: Final = 64

UNTIL_WAITED: Final = "nothing: it holds its bytes until the wave waits for it"
_WAIT_THEN_BARRIER: Final = (
    "what it waits for before this wave's later accesses; others need a barrier"
)
_UNMERGED: Final = "LLVM neither merges nor reorders the LDS accesses that a wait counts"


def _in_use(workgroup: Workgroup) -> dict[Engine, Queues]:
    return workgroup.state("AMD's queues", dict)


def start_copy(lanes: Lanes, engine: Engine) -> Queues:
    """The copy's accesses follow, and then `count_copy`."""
    lanes.require_certain()
    queues = _in_use(lanes.workgroup)[engine] = queues_of(lanes.workgroup, engine)
    return queues


def count_copy(lanes: Lanes, engine: Engine) -> None:
    """Both kinds of LDS DMA finish in one order."""
    for each in (DMA, AWAITED_DMA) if _COUNTERS[engine] == "vm" else (engine,):
        queues_of(lanes.workgroup, each).commit(lanes.threads)


def _waves(lanes: Lanes) -> list[int]:
    return list(np.unique(lanes.workgroup.warp_of[lanes.threads]).tolist())


class _History:
    """When each wave made its latest LDS accesses, and its last global store."""

    def __init__(self) -> None:
        self.lds: dict[int, deque[int]] = defaultdict(lambda: deque(maxlen=_MOST_COUNTED))
        self.stored: dict[int, int] = defaultdict(int)


def _record(lanes: Lanes, access: Access) -> None:
    history = lanes.workgroup.state(_History, _History)
    if access.flags.transfer is not None:
        return
    for wave in _waves(lanes):
        if access.allocation.is_shared and lanes.speculation is None:
            history.lds[wave].append(lanes.machine.time)
        elif not access.allocation.is_shared and access.data is not None:
            history.stored[wave] = lanes.machine.time


def _release_older_lds(lanes: Lanes, leaving: int) -> None:
    """A wave's LDS accesses finish in order."""
    history = lanes.workgroup.state(_History, _History)
    lanes.machine.assume(_UNMERGED)
    for wave in _waves(lanes):
        if leaving < len(history.lds[wave]):
            first = wave * lanes.workgroup.wave_size
            lanes.workgroup.clocks.release_until(first, SHARED, history.lds[wave][-leaving - 1])


def _release_loads(lanes: Lanes) -> None:
    """One clock has both loads and stores, so this must leave a wave with pending stores out."""
    history, clocks = lanes.workgroup.state(_History, _History), lanes.workgroup.clocks
    for wave in _waves(lanes):
        first = wave * lanes.workgroup.wave_size
        if history.stored[wave] <= clocks.released_until(np.array([first]), GLOBAL)[0]:
            clocks.release_until(first, GLOBAL, lanes.machine.time)


def _wait(lanes: Lanes, counts: Mapping[str, int]) -> None:
    """What a wait covers, a bare barrier then passes on as if a fence had released it."""
    for engine, queues in _in_use(lanes.workgroup).items():
        if _COUNTERS[engine] in counts:
            queues.wait(lanes, counts[_COUNTERS[engine]])
    if lanes.speculation is not None:
        return
    drained = SHARED_MEMORY if counts.get("ds") == 0 else 0
    if counts.get("store") == 0:
        drained |= GLOBAL_MEMORY
    if drained:
        lanes.workgroup.clocks.fence(lanes.threads, Order(drained, 0, WORKGROUP))
    if counts.get("ds"):
        _release_older_lds(lanes, counts["ds"])
    if _covers_only_loads(counts):
        _release_loads(lanes)


def _covers_only_loads(counts: Mapping[str, int]) -> bool:
    return counts.get("vm") == 0 and counts.get("store") != 0


def _immediate_count(op: Operation) -> int:
    """The hardware reads its 16 bits as unsigned."""
    return int(op.get("count")) % (1 << 16)


def _stated_counts(op: Operation, generation: int) -> dict[str, int]:
    if op.name == "amdgpu.memory_counter_wait":
        return counts_of(op, generation)
    if op.name == "rocdl.s.waitcnt":
        return unpack_waitcnt(op.get("bitfield"), generation)
    if op.name == "amdgcn.s.waitcnt":
        return {name: op.get(name) for name in op.definition.attributes if op.attribute(name)}
    return {op.name.rpartition(".")[2]: _immediate_count(op)}


@model(
    "amdgpu.memory_counter_wait rocdl.s.waitcnt amdgcn.s.waitcnt",
    *[f"rocdl.s.wait.{each}cnt" for each in ("load", "store", "ds", "exp", "async", "tensor")],
    counts="the wave's unfinished instructions on each counter that it names",
    orders=_WAIT_THEN_BARRIER,
)
def counter_wait(op: Operation, c: Compiler) -> None:
    generation = c.chip.generation or (9 if c.chip.lanes == 64 else 11)
    stated = {name.removesuffix("cnt"): n for name, n in _stated_counts(op, generation).items()}
    counts = {_SYNONYMS.get(name, name): count for name, count in stated.items()}
    if generation < 10 and "vm" in counts:
        counts["store"] = counts["vm"]
    if c.machine.monitor.is_active:
        if counts.get("ds") or _covers_only_loads(counts):
            c.machine.on_access[_record] = None
        c.run(_wait, counts)


def _marks(lanes: Lanes) -> dict[int, deque[int]]:
    """The times of each wave's marks. Each call of a function has its own."""
    lanes.require_certain()
    return lanes.workgroup.state(("marks", lanes.callers), lambda: defaultdict(deque))


def _mark(lanes: Lanes) -> None:
    marks = _marks(lanes)
    for wave in _waves(lanes):
        marks[wave].append(lanes.machine.time)


def _wait_for_marks(lanes: Lanes, leaving: int) -> None:
    marks, times = _marks(lanes), []
    for wave in _waves(lanes):
        times.append(max([marks[wave].popleft() for _ in range(leaving, len(marks[wave]))] or [0]))
    for queues in _in_use(lanes.workgroup).values():
        queues.finish(lanes, np.array(times), leaving)


@model(
    "rocdl.asyncmark rocdl.wait.asyncmark",
    counts="the marks of this call of the function",
    orders=_WAIT_THEN_BARRIER,
)
def marks(op: Operation, c: Compiler) -> None:
    if not c.machine.monitor.is_active:
        return
    if op.name == "rocdl.asyncmark":
        c.run(_mark)
    else:
        c.run(_wait_for_marks, _immediate_count(op))
