"""mbarriers, as the nvvm and nvgpu dialects spell them. A token is the number of its phase."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Final, NamedTuple

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.allocations import Allocation, Buffer
from barrierc.simulator.models import model
from barrierc.simulator.models.nvidia.barriers import optional
from barrierc.simulator.models.nvidia.clusters import in_rank, rank_of, ranks_in
from barrierc.simulator.models.nvidia.fences import SCOPES
from barrierc.simulator.names import result_name
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync import phases
from barrierc.simulator.sync.clocks import ALL_MEMORY, EXECUTION, NOTHING, Order, View
from barrierc.simulator.sync.phases import SIZE, PhasedBarrier, barrier_at
from barrierc.simulator.sync.queues import Queues
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.numbers import Array, uniform, width_of
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.unknown import Datum

_MOST: Final = (1 << 20) - 1  # arrivals or bytes
_PARITIES: Final = (0, 1, 0xFFFF_FFFF)  # Triton extends the sign of its one bit
_OPERANDS: Final = "an mbarrier's address or operand"


def barrier_pointer(op: Operation, c: Compiler, operand: str = "addr") -> Operand:
    if "barriers" not in op.definition.operands:
        return op.value(operand)
    return c.pure(displaced, op.value("barriers"), c.integer("mul", op.value("mbarId"), SIZE))


def _order(op: Operation) -> Order:
    is_scoped = "relaxed" in op.definition.attributes
    memory = 0 if is_scoped and op.get("relaxed") else ALL_MEMORY
    return Order(memory, memory, SCOPES[op.get("scope") if is_scoped else "cta"])


def _in_range(lanes: Lanes, what: str, number: int, least: int = 1) -> int:
    if not least <= number <= _MOST:
        half = 1 << (63 if number >> 32 else 31)  # nvgpu's counts are of index type
        given = (number ^ half) - half
        message = f"an mbarrier's {what} must be from {least} to {_MOST}, but is {given}"
        lanes.machine.misuse(lanes, message)
    return number


def _require_own(lanes: Lanes, pointer: int) -> None:
    if rank_of(pointer) != lanes.workgroup.rank:
        lanes.machine.misuse(lanes, "another block's mbarrier takes only arrivals and bytes")


@model("nvgpu.mbarrier.create")
def create(op: Operation, c: Compiler) -> None:
    """A group is the pointer to its first barrier."""
    count, name = op.type_of("barriers").count, result_name(op, "group")
    group = Buffer(name, count * SIZE, Memory.SHARED, [count], SIZE)
    c.define(c.pointer_to(c.machine.buffers.declare(op, lambda: group)))


@model("nvgpu.mbarrier.get")
def address(op: Operation, c: Compiler) -> None:
    narrow = c.pure(resizing("trunc", 64, 32), barrier_pointer(op, c))
    c.define(c.pure(resizing("zext", 32, width_of(op.result.type)), narrow))


# The start and the end of a barrier's life


def _refuse_as_data(allocation: Allocation, lanes: Lanes, positions: Array, size: int) -> None:
    low, high = int(positions.min()), int(positions.max()) + size
    for start, live in allocation.objects.items():
        is_near = low - SIZE < start < high and isinstance(live, PhasedBarrier)
        if is_near and ((positions < start + SIZE) & (positions + size > start)).any():
            message = f"{live.name} is a live mbarrier, but is accessed as data"
            live.refuse(lanes, message, "invalidate it first")


def _overwrite(lanes: Lanes, threads: Array, pointer: int) -> None:
    accesses.write(lanes, threads[:1], uniform(pointer), np.zeros((1, SIZE), np.uint8))


def _initialize(lanes: Lanes, pointers: Datum, counts: Datum) -> None:
    """Several threads may do the same, and then every use must follow them all."""
    lanes.require_certain()
    for threads, (pointer, count) in lanes.distinct(_OPERANDS, pointers, counts):
        allocation, position = phases.locate(lanes, threads, pointer)
        _require_own(lanes, pointer)
        _in_range(lanes, "count", count)
        barrier = allocation.objects.get(position)
        if not isinstance(barrier, PhasedBarrier):
            _overwrite(lanes, threads, pointer)
            barrier = PhasedBarrier(lanes, threads, allocation, position, count)
            allocation.objects[position] = barrier
            allocation.guard = partial(_refuse_as_data, allocation)
        elif barrier.count != count or barrier.has_users():
            name = lanes.workgroup.thread_name(threads[0])
            message = f"{name} initializes {barrier.name}, which {barrier.creator} has initialized"
            help = "let one thread do it, and invalidate a barrier before reuse"
            barrier.refuse(lanes, message, help)
        barrier.initialized = [barrier.initialized[0].joined(lanes.workgroup.clocks.step(threads))]
        _unfenced(lanes)[barrier] = threads


def _unfenced(lanes: Lanes) -> dict[PhasedBarrier, Array]:
    """The barriers whose initialization no fence has released, with the threads that did it."""
    return lanes.workgroup.state(_unfenced, dict)


@model(
    "nvvm.mbarrier.init nvgpu.mbarrier.init", counts="arrivals of single threads", orders="nothing"
)
def initialize(op: Operation, c: Compiler) -> None:
    pointer = barrier_pointer(op, c)
    c.only_if(optional(op, "predicate"), lambda: c.run(_initialize, pointer, op.value("count")))


def _fence_initializations(lanes: Lanes) -> None:
    lanes.require_certain()
    for barrier, threads in list(_unfenced(lanes).items()):
        if lanes.mask[threads].all():
            barrier.visible_in = EXECUTION
            del _unfenced(lanes)[barrier]


@model(
    "nvvm.fence.mbarrier.init",
    orders="the thread's mbarrier initializations, before a relaxed arrival",
)
def initialization_fence(op: Operation, c: Compiler) -> None:
    c.run(_fence_initializations)


def _invalidate(lanes: Lanes, pointers: Datum) -> None:
    lanes.require_certain()
    for threads, (pointer,) in lanes.distinct(_OPERANDS, pointers):
        barrier_at(lanes, threads, pointer).retire(lanes, threads)
        allocation, position = phases.locate(lanes, threads, pointer)
        del allocation.objects[position]
        _overwrite(lanes, threads, pointer)


@model("nvvm.mbarrier.inval", orders="nothing")
def invalidate(op: Operation, c: Compiler) -> None:
    c.run(_invalidate, op.value("addr"))


# Arrivals


class _Arrival(NamedTuple):
    order: Order
    drops: bool
    is_early: bool  # it promises not to complete the phase
    expects_bytes: bool


def _arrive(lanes: Lanes, form: _Arrival, pointers: Datum, counts: Datum, sizes: Datum) -> Array:
    tokens = np.zeros(lanes.workgroup.size, np.uint64)
    for threads, (pointer, count, size) in lanes.distinct(_OPERANDS, pointers, counts, sizes):
        barrier = barrier_at(lanes, threads, pointer)
        _in_range(lanes, "count of arrivals", count)
        if form.expects_bytes:
            barrier.expect_bytes(lanes, threads, _in_range(lanes, "count of bytes", size, 0), True)
        if form.drops:
            barrier.count -= count * len(threads)
        arrive = barrier.arrive_early if form.is_early else barrier.arrive
        tokens[threads] = arrive(lanes, threads, count, form.order).number
    return tokens


@model(
    *[
        f"{stem}{suffix}"
        for stem in ("nvvm.mbarrier.arrive", "nvvm.mbarrier.arrive_drop", "nvgpu.mbarrier.arrive")
        for suffix in ("", ".nocomplete", ".expect_tx")
    ],
    counts="threads: each that executes it arrives; with expect_tx, also bytes",
    orders="the thread's earlier accesses before a wait for this phase, unless relaxed",
)
def arrive(op: Operation, c: Compiler) -> None:
    words = op.name.split(".")
    form = _Arrival(_order(op), "arrive_drop" in words, "nocomplete" in words, "expect_tx" in words)
    operands = barrier_pointer(op, c), optional(op, "count", 1), optional(op, "txcount", 0)
    if op.results:
        c.define(c.run(_arrive, form, *operands))
    else:
        c.only_if(optional(op, "predicate"), lambda: c.run(_arrive, form, *operands))


def _addressed(
    lanes: Lanes, pointers: Datum, masks: Datum
) -> Iterator[tuple[PhasedBarrier, Array]]:
    """Each barrier, or its twins in the blocks of `masks`, with the threads that name it."""
    operands = [pointers] if masks is None else [pointers, masks]
    for threads, (pointer, *mask) in lanes.distinct(_OPERANDS, *operands):
        for rank in ranks_in(lanes, mask[0]) if mask else [rank_of(pointer)]:
            yield barrier_at(lanes, threads, in_rank(pointer, rank)), threads


def arrive_when_done(
    lanes: Lanes,
    pointers: Datum,
    queues: Queues,
    masks: Datum = None,
    count: int = 1,
    work: View = NOTHING,
) -> None:
    """Each lane arrives once its queue has done what is in it. That publishes `work` too."""
    for barrier, threads in _addressed(lanes, pointers, masks):
        barrier.arrive_after(lanes, threads, queues, count, work)


def _count_bytes(lanes: Lanes, expects: bool, pointers: Datum, sizes: Datum) -> None:
    for threads, (pointer, size) in lanes.distinct(_OPERANDS, pointers, sizes):
        barrier = barrier_at(lanes, threads, pointer)
        _in_range(lanes, "count of bytes", size, 0)
        if expects:
            barrier.expect_bytes(lanes, threads, size, False)
        else:
            barrier.land_bytes(lanes, threads, size * len(threads))


@model("nvvm.mbarrier.expect_tx nvvm.mbarrier.complete_tx", counts="bytes", orders="no memory")
def count_bytes(op: Operation, c: Compiler) -> None:
    c.run(_count_bytes, op.name.endswith("expect_tx"), op.value("addr"), op.value("txcount"))


# Waits


class _Wait(NamedTuple):
    order: Order
    is_by_token: bool
    blocks: bool


def _awaited(
    lanes: Lanes, barrier: PhasedBarrier, threads: Array, state: int, is_token: bool
) -> Array:
    """How many phases each thread wants to find complete."""
    flips = barrier.flips_seen(lanes, threads)
    if not is_token:
        if state not in _PARITIES:
            name = lanes.workgroup.thread_name(threads[0])
            barrier.refuse(lanes, f"a parity must be 0 or 1, but {name} waits for {state}")
        return np.asarray(flips + (flips & 1 == state & 1))
    if state >= len(barrier.phases):
        raise Unsupported("this token comes from no arrival at this barrier")
    if flips.max() > state + 1:
        message = f"the token of phase {state} is too old: {barrier.phases[-1].state()}"
        barrier.refuse(lanes, message)
    return np.full(len(threads), state + 1)


def _wait(lanes: Lanes, form: _Wait, pointers: Datum, states: Datum) -> Array:
    has_passed = np.zeros(lanes.workgroup.size, bool)
    for threads, (pointer, state) in lanes.distinct(_OPERANDS, pointers, states):
        barrier = barrier_at(lanes, threads, pointer)
        _require_own(lanes, pointer)
        wanted = _awaited(lanes, barrier, threads, state, form.is_by_token)
        for flips in set(wanted.tolist()):
            alike = threads[wanted == flips]
            has_passed[barrier.wait(lanes, alike, flips, form.order, form.blocks)] = True
    return has_passed


@model(
    "nvvm.mbarrier.test.wait nvvm.mbarrier.try_wait nvvm.mbarrier.try_wait.parity",
    "nvgpu.mbarrier.test.wait nvgpu.mbarrier.try_wait.parity",
    counts="phases",
    orders="that phase's arrivals and copies before later accesses, unless it fails or is relaxed",
)
def wait(op: Operation, c: Compiler) -> None:
    state = op.operands[1]
    form = _Wait(_order(op), width_of(state.type) == 64, not op.results)
    has_passed = c.wait(_wait, form, barrier_pointer(op, c), state)
    if op.results:
        c.define(has_passed)
