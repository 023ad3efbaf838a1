"""The hardware's barriers, which count waves: the workgroup's, the cluster's and named ones."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

import numpy as np

from barrierc.ir.builtin.attributes import wrap_signed
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.models import model
from barrierc.simulator.models.gpu.barriers import pass_workgroup, set_count
from barrierc.simulator.models.llvm.memory import order_of
from barrierc.simulator.models.unmodelled import leave_uncomputed
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.barriers import Barrier, workgroup_barrier
from barrierc.simulator.sync.clocks import (
    ALL_MEMORY,
    FULL,
    NOTHING,
    SHARED_MEMORY,
    WORKGROUP,
    Order,
    View,
)
from barrierc.simulator.sync.rendezvous import gather_warps
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.pointers import OFFSET_BITS
from barrierc.simulator.values.unknown import Datum

_WORKGROUP, _CLUSTER, _NULL, _MOST_NAMED = -1, -3, 0, 16
_BARE: Final = Order(0, ALL_MEMORY)  # passes on what a fence or a counter wait has released
_ONLY_EXECUTION: Final = "execution only; memory just as far as an earlier fence or wait covers it"
_NO_COPIES: Final = ", but no asynchronous copy"
_FIRST: Final = "it does not matter which wave is the first at a barrier"


def _meet(c: Compiler, order: Order) -> None:
    c.wait(gather_warps)
    c.wait(pass_workgroup, order)


@model("rocdl.barrier", counts="waves", orders="all memory" + _NO_COPIES)
def fenced_barrier(op: Operation, c: Compiler) -> None:
    _meet(c, FULL)


@model("amdgpu.lds_barrier", counts="waves", orders="LDS alone" + _NO_COPIES)
def lds_barrier(op: Operation, c: Compiler) -> None:
    _meet(c, Order(SHARED_MEMORY, ALL_MEMORY))


def _after_fence(op: Operation) -> Order:
    """Told of the fence just before it, a barrier lets the checker forget earlier accesses."""
    fence = op.previous
    if fence is None or fence.name != "llvm.fence":
        return _BARE
    order = order_of(fence, fence.get("ordering"))
    return Order(order.release, ALL_MEMORY) if order.scope >= WORKGROUP else _BARE


@model("rocdl.s.barrier", counts="waves", orders=_ONLY_EXECUTION)
def bare_barrier(op: Operation, c: Compiler) -> None:
    _meet(c, _after_fence(op))


@model("rocdl.wave.barrier", counts="the wave's active lanes", orders="all memory, within the wave")
def wave_barrier(op: Operation, c: Compiler) -> None:
    """Its lanes are in step anyway."""


# Split barriers


class _ClusterBarrier(Barrier):
    """One wave signals for each workgroup that has not ended."""

    def expected(self) -> int:
        present = self.current.present
        return sum(bool(each.live_count or present[each].any()) for each in self.workgroups)


def _cluster_barrier(workgroup: Workgroup) -> Barrier:
    cluster = workgroup.cluster
    return cluster[0].state(
        _ClusterBarrier, lambda: _ClusterBarrier(cluster, "the cluster's barrier", len(cluster))
    )


def _signal(lanes: Lanes, id: int) -> Array:
    """Tells each thread whether its wave is the first."""
    workgroup = lanes.workgroup
    barrier = _cluster_barrier(workgroup) if id == _CLUSTER else workgroup_barrier(workgroup)
    is_first = workgroup.warp_of == workgroup.warp_of[lanes.threads[0]]
    is_first &= not barrier.current.present[workgroup].any()
    if id == _CLUSTER:  # the waves that do not signal wait for this use too
        pending = barrier.pending[workgroup]
        pending[(pending < 0) & workgroup.live] = barrier.current.number
    barrier.arrive(lanes, _BARE)
    return np.asarray(is_first)


def _wait(lanes: Lanes, id: int) -> None:
    workgroup = lanes.workgroup
    if id < 0:
        barrier = _cluster_barrier(workgroup) if id == _CLUSTER else workgroup_barrier(workgroup)
        barrier.wait(lanes, _BARE)
        return
    for part, named in _joined(lanes):
        for threads, generation in named.wait(part, _BARE):
            named.pending[workgroup][threads] = generation.number + 1


def _id(op: Operation) -> int:
    return wrap_signed(op.get("id"), 16)


def _is_whole_barrier(signal: Operation | None, wait: Operation | None) -> bool:
    """Whether the two are how gfx12 spells `s.barrier`."""
    return all(
        op is not None and op.name == f"rocdl.s.barrier.{half}" and _id(op) == _WORKGROUP
        for op, half in ((signal, "signal"), (wait, "wait"))
    )


def _is_usable(op: Operation, c: Compiler) -> bool:
    is_valid = _id(op) in (_WORKGROUP, _CLUSTER) or _NULL <= _id(op) <= _MOST_NAMED
    if not is_valid:
        message = f"a kernel may use the barriers -1, -3 and 0 to {_MOST_NAMED}, but not {_id(op)}"
        c.run(c.machine.misuse, message)
    return is_valid and _id(op) != _NULL


@model(
    "rocdl.s.barrier.signal rocdl.s.barrier.signal.isfirst", counts="waves", orders=_ONLY_EXECUTION
)
def signal(op: Operation, c: Compiler) -> None:
    if _is_whole_barrier(op, op.next):
        _meet(c, _after_fence(op))
    elif not _is_usable(op, c):
        c.define(np.zeros(1, bool))
    elif _id(op) > 0:
        raise Unsupported("which named barrier has this number is decided by the compiler")
    else:
        if op.is_used():
            c.machine.assume(_FIRST)
        c.wait(gather_warps)
        c.define(c.run(_signal, _id(op)))


@model("rocdl.s.barrier.wait", counts="waves", orders=_ONLY_EXECUTION)
def wait(op: Operation, c: Compiler) -> None:
    if not _is_whole_barrier(op.previous, op) and _is_usable(op, c):
        c.wait(gather_warps)
        c.wait(_wait, _id(op))


@model("rocdl.s.get.barrier.state rocdl.s.get.named.barrier.state")
def barrier_state(op: Operation, c: Compiler) -> None:
    leave_uncomputed(op, c, Unsupported("the state of a hardware barrier is not modelled"))


@model("rocdl.s.wakeup.barrier")
def wake_up(op: Operation, c: Compiler) -> None:
    """No wave sleeps here."""


# Named barriers


class _NamedBarrier(Barrier):
    initializations: View = NOTHING


def _named(workgroup: Workgroup, pointer: int) -> _NamedBarrier:
    buffer = workgroup.machine.addresses.regions.get(pointer >> OFFSET_BITS)
    name = f"the named barrier {buffer.name}" if isinstance(buffer, Buffer) else "a named barrier"
    return workgroup.state((_NamedBarrier, pointer), lambda: _NamedBarrier([workgroup], name, 0))


def _addressed(lanes: Lanes, pointer: Datum) -> Iterator[tuple[Lanes, _NamedBarrier]]:
    lanes.require_certain()
    for part, (address,) in lanes.parts("the barrier's address", pointer):
        yield part, _named(lanes.workgroup, address)


def _memberships(workgroup: Workgroup) -> Array:
    """The pointer to the barrier that each thread's wave has joined, or 0."""
    return workgroup.state("joined barriers", lambda: np.zeros(workgroup.size, np.uint64))


def _wave_name(lanes: Lanes, threads: Array) -> str:
    return lanes.workgroup.warp_name(lanes.workgroup.warp_of[threads[0]])


def _joined(lanes: Lanes) -> Iterator[tuple[Lanes, _NamedBarrier]]:
    joined = _memberships(lanes.workgroup)
    strangers = lanes.threads[joined[lanes.threads] == 0]
    if len(strangers):
        lanes.machine.misuse(lanes, f"{_wave_name(lanes, strangers)} has joined no named barrier")
    return _addressed(lanes, joined)


def _initialize(lanes: Lanes, pointer: Datum, count: int) -> None:
    """That also zeroes the arrivals, so it must come between two uses."""
    clocks = lanes.workgroup.clocks
    for part, barrier in _addressed(lanes, pointer):
        last = barrier.current if barrier.current.arrivals else barrier.previous
        if last is not None:
            is_after = clocks.knows_all(part.threads, last.steps) & last.is_complete
            if not is_after.all():
                wave = _wave_name(part, part.threads[~is_after])
                message = f"{wave} can initialize {barrier.name} while it is in use"
                label = last.arrivals[0].op, "that would erase this signal"
                lanes.machine.misuse(part, message, "pass a workgroup barrier first", label)
        set_count(part, barrier, count)
        barrier.initializations = barrier.initializations.joined(clocks.step(part.threads))


def _signal_named(lanes: Lanes, pointer: Datum, count: int) -> None:
    for part, barrier in _addressed(lanes, pointer):
        if count:
            set_count(part, barrier, count)
        is_after = lanes.workgroup.clocks.knows_all(part.threads, barrier.initializations)
        if barrier.set_up is None or not is_after.all():
            wave = _wave_name(part, part.threads[is_after.argmin() :])
            message = f"{wave} can signal {barrier.name} before it is initialized"
            help = "pass a workgroup barrier between every initialization and the first signal"
            lanes.machine.misuse(part, message, help, *barrier.current.labels())
        barrier.arrive(part, _BARE)


def _join(lanes: Lanes, pointer: Datum) -> None:
    """From now on the wave hears when the barrier opens, even if it does not signal."""
    workgroup, joined = lanes.workgroup, _memberships(lanes.workgroup)
    is_new = lanes.spread(lanes.known(pointer, "the barrier's address")) != joined
    for part, barrier in _addressed(lanes, pointer):
        barrier.pending[workgroup][part.mask & is_new] = barrier.current.number
    joined[lanes.threads] = lanes.pick(pointer)


def _leave(lanes: Lanes) -> None:
    workgroup = lanes.workgroup
    for part, barrier in _joined(lanes):
        left = (barrier.count or 0) - len(np.unique(workgroup.warp_of[part.threads]))
        if left < 0 or barrier.current.present[workgroup][part.threads].any():
            wave = _wave_name(part, part.threads)
            message = f"{wave} leaves {barrier.name} while it is counted there, or none is"
            lanes.machine.misuse(part, message, "", *barrier.current.labels())
        barrier.count = left
        barrier.try_to_open(part)
    _memberships(workgroup)[lanes.threads] = 0


_ACTIONS: Final = {
    "rocdl.s.barrier.init": _initialize,
    "rocdl.s.barrier.signal.var": _signal_named,
    "rocdl.s.barrier.join": _join,
    "rocdl.s.barrier.leave": _leave,
}


@model(*_ACTIONS, counts="waves", orders=_ONLY_EXECUTION)
def named_barrier(op: Operation, c: Compiler) -> None:
    count = [op.get("memberCnt")] if "memberCnt" in op.definition.attributes else []
    c.wait(gather_warps)
    c.run(_ACTIONS[op.name], *op.operands, *count)  # type: ignore[arg-type]
