"""The barriers of gfx1250 that live in LDS.

Once lowered, one is initialized by a store and polled by a load, which Triton does not even make
atomic. So the bytes in memory always hold the barrier's state, and where they differ from what the
barrier left there, a store has initialized it anew.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Final

import numpy as np

from barrierc.dialects.amdgpu.layouts import BARRIER_STATE, PARTICIPANTS
from barrierc.hardware.address_spaces import Memory
from barrierc.ir.builtin.attributes import wrap_signed
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.allocations import Allocation, Cells
from barrierc.simulator.models import model
from barrierc.simulator.models.amd.counters import ASYNC_LOAD, start_copy
from barrierc.simulator.models.memref.access import element_of_operands
from barrierc.simulator.monitor import AccessFlags
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import ALL_MEMORY, NOTHING, SHARED_MEMORY, WORKGROUP, Order
from barrierc.simulator.sync.phases import SIZE, PhasedBarrier, locate
from barrierc.simulator.sync.queues import Queues
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.numbers import Array, uniform, width_of
from barrierc.simulator.values.unknown import Datum, Unknown, sample_of

_PENDING, _PHASE, _COUNT = [
    BARRIER_STATE[name] for name in ("pending_count", "phase", "init_count")
]
# A shift or a mask with which code takes the phase from a state.
_PHASE_CONSTANTS: Final = (_PHASE.offset, 1 << _PHASE.offset, _PHASE.mask << _PHASE.offset)


def _states(count: int, phases: Array | int, pending: Array | int) -> Array:
    low = (-np.atleast_1d(phases) & _PHASE.mask) << _PHASE.offset | pending - 1
    return np.asarray(low | count - 1 << _COUNT.offset, np.uint64)


class LdsBarrier(PhasedBarrier):
    def __init__(
        self, lanes: Lanes, threads: Array, allocation: Allocation, position: int, count: int
    ) -> None:
        super().__init__(lanes, threads, allocation, position, count)
        self.allocation = allocation
        self.cells = Cells(np.array([position]), SIZE)

    def state_bytes(self) -> Array:
        phase = self.phases[-1]
        return _states(self.count, phase.number, phase.pending).view(np.uint8)[None]

    def is_intact(self) -> bool:
        held = self.allocation.get(self.cells)
        return held.__class__ is not Unknown and held.tobytes() == self.state_bytes().tobytes()

    def write_back(self) -> None:
        self.allocation.set(self.cells, self.state_bytes())


def _barriers(lanes: Lanes) -> dict[int, LdsBarrier]:
    """By their pointers."""
    return lanes.workgroup.state(LdsBarrier, dict)


def _participants(data: Datum) -> int:
    """Of the fresh barrier that these bytes are; 0 if they are none."""
    words = sample_of(data).view(np.uint32)[0].tolist()
    is_fresh = data.__class__ is not Unknown and words[0] == words[1] <= _PENDING.mask
    return int(words[0]) + 1 if is_fresh else 0


def _barrier_at(lanes: Lanes, threads: Array, pointer: int) -> LdsBarrier:
    lanes.require_certain()
    barrier = _barriers(lanes).get(pointer)
    if barrier is None or not barrier.is_intact():
        allocation, position = locate(lanes, threads, pointer)
        count = _participants(allocation.get(Cells(np.array([position]), SIZE)))
        if not count:
            name, place = lanes.workgroup.thread_name(threads[0]), allocation.place(position)
            message = f"{name} uses the barrier {place}, which is not initialized"
            lanes.machine.misuse(lanes, message, "initialize it, then pass a workgroup barrier")
        barrier = _barriers(lanes)[pointer] = LdsBarrier(
            lanes, threads, allocation, position, count
        )
        barrier.initialized = [NOTHING]
    barrier.check_initialized(lanes, threads)
    # This read races with any store to the barrier that is not ordered with its use.
    leaders = threads[np.unique(lanes.workgroup.warp_of[threads], return_index=True)[1]]
    accesses.read(lanes, leaders, uniform(pointer).repeat(len(leaders)), SIZE)
    return barrier


def _pointer(op: Operation, c: Compiler) -> Operand:
    is_memref = "base" in op.definition.operands
    return element_of_operands(op, c, "base") if is_memref else op.value("barrierPtr")


def _initialize(lanes: Lanes, pointers: Datum, counts: Datum) -> None:
    lanes.require_certain()
    for threads, (pointer, count) in lanes.distinct("a barrier or its count", pointers, counts):
        if fault := PARTICIPANTS.fault(wrap_signed(count, 32)):
            lanes.machine.misuse(lanes, f"the participants of a barrier {fault}")
        barrier = LdsBarrier(lanes, threads, *locate(lanes, threads, pointer), count)
        old = _barriers(lanes).get(pointer)
        if old is not None and old.is_intact():
            old.retire(lanes, threads)
        _barriers(lanes)[pointer] = barrier
        barrier.initialized = [NOTHING] if len(threads) > 1 else barrier.initialized
        data, at = barrier.state_bytes().repeat(len(threads), 0), uniform(pointer)
        accesses.write(lanes, threads, at.repeat(len(threads)), data, AccessFlags(WORKGROUP))


@model(
    "amdgpu.ds_barrier_init",
    counts="arrivals: lanes and TDM transfers, not waves",
    orders="nothing",
)
def initialize(op: Operation, c: Compiler) -> None:
    c.run(_initialize, _pointer(op, c), op.value("participants"))


def _poll(lanes: Lanes, pointers: Datum) -> Array:
    states = np.zeros(len(lanes.mask), np.uint64)
    for threads, (pointer,) in lanes.distinct("the barrier's address", pointers):
        barrier = _barrier_at(lanes, threads, pointer)
        phases, present = barrier.look(lanes, threads, Order(0, ALL_MEMORY)), barrier.phases[-1]
        pending = np.where(phases == present.number, present.pending, 1)
        states[threads] = _states(barrier.count, phases, pending)
    return states


@model(
    "amdgpu.ds_barrier_poll_state",
    counts="phases",
    orders="the arrivals and transfers of the phases that it finds complete, before later accesses",
)
def poll(op: Operation, c: Compiler) -> None:
    c.define(c.wait(_poll, _pointer(op, c)))


def _constants_applied(value: Value, depth: int = 3) -> Iterator[int]:
    """Those that the value meets, and what is computed from it, in the next few ops."""
    if depth == 0:
        return
    for user in value.users():
        yield from (each % (1 << 32) for each in map(constant_integer, user.operands) if each)
        for result in user.results:
            yield from _constants_applied(result, depth - 1)


def _holds_barrier(lanes: Lanes, pointers: Datum, wants_phase: bool) -> Array:
    """Before any arrival, only what the code does with the value tells a barrier from a number."""
    holds = np.zeros(len(lanes.mask), bool)
    if pointers.__class__ is Unknown:
        return holds
    if not wants_phase and _barriers(lanes).keys().isdisjoint(pointers.tolist()):
        return holds
    for threads, (pointer,) in lanes.distinct("the barrier's address", pointers):
        barrier = _barriers(lanes).get(pointer)
        if barrier is not None and barrier.is_intact():
            holds[threads] = True
        elif wants_phase and lanes.block.loop is not None:
            data = accesses.read(
                lanes, threads[:1], uniform(pointer), SIZE, AccessFlags(silent=True)
            )
            holds[threads] = _participants(data) > 0
    return holds


def load_or_poll(c: Compiler, pointer: Value, load: Callable[[], Register]) -> Register:
    """For an `llvm.load` of an i64. `load` compiles an ordinary one."""
    if c.chip.memory_of(pointer.type) != Memory.SHARED or c.chip.is_before("gfx1250"):
        return load()
    wants_phase = any(each in _PHASE_CONSTANTS for each in _constants_applied(c.op.result))
    plain, polling, join = c.new_block(), c.new_block(), c.new_block(1)
    c.branch(c.run(_holds_barrier, pointer, wants_phase), [c.edge(plain), c.edge(polling)])
    for block, emit in ((plain, load), (polling, lambda: c.wait(_poll, pointer))):
        c.enter(block)
        c.jump(join, [emit()])
    return c.enter(join)[0]


def _arrive(lanes: Lanes, pointers: Datum, counts: Datum) -> Array:
    states = np.zeros(len(lanes.mask), np.uint64)
    for threads, (pointer, count) in lanes.distinct("a barrier or its count", pointers, counts):
        barrier = _barrier_at(lanes, threads, pointer)
        number, earlier = barrier.phases[-1].number, barrier.count - barrier.phases[-1].pending
        barrier.arrive(lanes, threads, count, Order(SHARED_MEMORY))
        barrier.write_back()
        flips, arrived = np.divmod(earlier + count * np.arange(len(threads)), barrier.count)
        states[threads] = _states(barrier.count, number + flips, barrier.count - arrived)
    return states


@model(
    "amdgpu.ds_barrier_arrive rocdl.ds.atomic.barrier.arrive.rtn.b64",
    counts="lanes: each active one subtracts the count",
    orders="earlier LDS accesses before a poll that sees the phase end; global ones need a fence",
)
def arrive(op: Operation, c: Compiler) -> None:
    c.define(c.run(_arrive, _pointer(op, c), op.operands[-1]))


def arrive_after(lanes: Lanes, threads: Array, pointer: int, queues: Queues) -> None:
    """Each thread arrives once, when its wave's queue has done what is in it."""
    barrier = _barrier_at(lanes, threads, pointer)
    barrier.arrive_after(lanes, threads, queues, 1)
    barrier.write_back()


def _arrive_after_loads(lanes: Lanes, pointers: Datum) -> None:
    for threads, (pointer,) in lanes.distinct("the barrier's address", pointers):
        arrive_after(lanes, threads, pointer, start_copy(lanes, ASYNC_LOAD))


@model(
    "amdgpu.ds_async_barrier_arrive rocdl.ds.atomic.async.barrier.arrive.b64",
    counts="lanes: each active one arrives once",
    orders="the wave's earlier asynchronous loads to LDS before a poll that sees the phase end",
)
def arrive_later(op: Operation, c: Compiler) -> None:
    c.run(_arrive_after_loads, _pointer(op, c))


_READERS: Final = {f"amdgpu.ds_barrier_state_{name}": each for name, each in BARRIER_STATE.items()}


@model(*_READERS)
def state_field(op: Operation, c: Compiler) -> None:
    field = _READERS[op.name]
    bits = c.integer("and", c.integer("lshr", op.value("state"), field.offset), field.mask)
    c.define(c.pure(resizing("trunc", 64, width_of(op.result.type)), bits))
