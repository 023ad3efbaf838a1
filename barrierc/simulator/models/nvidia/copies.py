"""cp.async, with which each thread copies a few bytes to shared memory."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.ir.builtin.types import I64
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import MISUSE, Finding
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.typed import load_bytes, store_bytes
from barrierc.simulator.models import model
from barrierc.simulator.models.memref.access import element_of_operands, memref_type
from barrierc.simulator.models.nvidia.barriers import optional
from barrierc.simulator.models.nvidia.mbarriers import arrive_when_done
from barrierc.simulator.monitor import AccessFlags
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import Engine
from barrierc.simulator.sync.queues import queues_of
from barrierc.simulator.values.arithmetic import comparison
from barrierc.simulator.values.numbers import Array, uniform, width_of
from barrierc.simulator.values.unknown import (
    Datum,
    Unknown,
    code_array,
    marked,
    sample_of,
    tainted,
)

CP_ASYNC: Final = Engine("cp.async", "nvvm.cp.async.wait.group or nvgpu.device_async_wait")
UNTIL_WAITED: Final = "nothing: it holds its bytes until the thread waits for its group"
GROUPS: Final = "the thread's own groups"


def report_misuse(lanes: Lanes, threads: Array, message: str) -> None:
    """Of a copy, which the run can still carry out."""
    where = lanes.op, f"in {lanes.workgroup.thread_name(threads[0])}"
    lanes.machine.find((MISUSE, lanes.op), Finding(MISUSE, message, [where]), lanes, threads)


def require_aligned(lanes: Lanes, threads: Array, pointers: Datum, unit: int, side: str) -> None:
    """`pointers` has a row for each of `threads`. Each buffer is taken to start aligned."""
    if pointers.__class__ is not Unknown and (pointers & unit - 1).any():
        at = np.flatnonzero(pointers & unit - 1)
        message = (
            f"the {side} of this copy must be aligned to {unit} bytes, "
            f"but is off by {pointers[at[0]] & unit - 1}"
        )
        report_misuse(lanes, threads[at], message)


def _fetch(lanes: Lanes, sources: Datum, size: int, taken: Datum, flags: AccessFlags) -> Datum:
    """Only `taken` bytes are read. The rest are zeros."""
    counts = lanes.used(lanes.pick(taken), lanes.threads)
    if counts.__class__ is Unknown:
        is_read = comparison("ne", I64)(taken, uniform(0))
        return tainted(load_bytes(lanes, sources, size, is_read, flags), taken.codes)
    pointers, distinct = lanes.pick(sources), set(counts.tolist())
    if max(distinct) > size:
        message = f"this takes {max(distinct)} bytes from its source, but copies only {size}"
        report_misuse(lanes, lanes.threads[counts > size], message)
    if distinct == {size}:
        require_aligned(lanes, lanes.threads, pointers, size, "source")
        return lanes.spread(accesses.read(lanes, lanes.threads, pointers, size, flags))
    data, codes = np.zeros((2, lanes.workgroup.size, size), np.uint8)
    for count in distinct - {0}:
        threads, part = lanes.threads[counts == count], accesses.rows_of(pointers, counts == count)
        require_aligned(lanes, threads, part, size, "source")
        rows = accesses.read(lanes, threads, part, min(count, size), flags)
        data[threads, :count], codes[threads, :count] = sample_of(rows), code_array(rows)
    return marked(data, codes)


def _copy(lanes: Lanes, targets: Datum, sources: Datum, size: int, taken: Datum) -> None:
    flags = queues_of(lanes.workgroup, CP_ASYNC).flags
    require_aligned(lanes, lanes.threads, lanes.pick(targets), size, "destination")
    store_bytes(lanes, targets, _fetch(lanes, sources, size, taken, flags), None, flags)


_COPY_WORDS: Final = {"counts": "copies, in the thread's open group", "orders": UNTIL_WAITED}


@model("nvvm.cp.async.shared.global", **_COPY_WORDS)
def copy(op: Operation, c: Compiler) -> None:
    size = op.get("size")
    taken = c.index(optional(op, "cpSize") or size, is_signed=False)
    c.run(_copy, op.value("dst"), op.value("src"), size, taken)


@model("nvgpu.device_async_copy", **_COPY_WORDS)
def copy_elements(op: Operation, c: Compiler) -> None:
    width, elements = width_of(memref_type(op.value("dst")).element), optional(op, "srcElements")
    size = op.get("dstElements") * width // 8
    taken = c.integer("lshr", c.integer("mul", elements, width), 3) if elements else uniform(size)
    source = element_of_operands(op, c, "src", "srcIndices", checked=elements is None)
    c.run(_copy, element_of_operands(op, c, "dst", "dstIndices"), source, size, taken)
    c.define(uniform(0))


def commit_group(lanes: Lanes, engine: Engine) -> None:
    lanes.require_certain()
    queues_of(lanes.workgroup, engine).commit(lanes.threads)


@model(
    "nvvm.cp.async.commit.group nvgpu.device_async_create_group",
    counts=f"{GROUPS}, an empty one too",
    orders="nothing",
)
def commit(op: Operation, c: Compiler) -> None:
    c.run(commit_group, CP_ASYNC)
    if op.results:
        c.define(uniform(0))


@model(
    "nvvm.cp.async.wait.group nvgpu.device_async_wait",
    counts=GROUPS,
    orders="all but the newest groups before this thread's later accesses; others need a barrier",
)
def wait(op: Operation, c: Compiler) -> None:
    (attribute,) = op.definition.attributes
    leaving = op.get(attribute) or 0
    c.run(lambda lanes: queues_of(lanes.workgroup, CP_ASYNC).wait(lanes, leaving))


@model(
    "nvvm.cp.async.mbarrier.arrive",
    counts="with `noinc`, one arrival for each thread; otherwise none",
    orders="the thread's earlier cp.async copies, and only those, before a wait for this phase",
)
def arrive_after_copies(op: Operation, c: Compiler) -> None:
    count = 1 if op.get("noinc") else 0

    def arrive(lanes: Lanes, pointers: Datum) -> None:
        arrive_when_done(lanes, pointers, queues_of(lanes.workgroup, CP_ASYNC), count=count)

    c.run(arrive, op.value("addr"))
