"""The gpu dialect's barriers, which SPIR-V's resemble."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.names import result_name
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.barriers import (
    Barrier,
    arrive_and_wait,
    cluster_barrier,
    workgroup_barrier,
)
from barrierc.simulator.sync.clocks import ALL_MEMORY, GLOBAL_MEMORY, SHARED_MEMORY, Order
from barrierc.simulator.sync.exchanges import order_warps
from barrierc.simulator.sync.queues import await_for_compiler
from barrierc.simulator.sync.rendezvous import gather_warps, gather_workgroup
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import Datum

_FENCED: Final = {Memory.SHARED: SHARED_MEMORY, Memory.GLOBAL: GLOBAL_MEMORY}


def pass_workgroup(lanes: Lanes, order: Order) -> None:
    if order.release & SHARED_MEMORY:
        await_for_compiler(lanes)
    arrive_and_wait(lanes, workgroup_barrier(lanes.workgroup), order)


def uniform_barrier(c: Compiler, scope: str, order: Order) -> None:
    """One that every thread of the subgroup, workgroup or cluster must reach."""
    c.wait(gather_warps if scope == "subgroup" else gather_workgroup)
    if scope == "subgroup":
        c.run(order_warps, order)
    elif scope == "workgroup":
        c.wait(pass_workgroup, order)
    else:
        c.wait(lambda lanes: arrive_and_wait(lanes, cluster_barrier(lanes.workgroup), order))


def _named_barriers(lanes: Lanes) -> list[Barrier]:
    return lanes.workgroup.state("named barriers", list)


def _pass_named(lanes: Lanes, handle: Datum, order: Order) -> None:
    for part, (index,) in lanes.parts("the barrier", handle):
        arrive_and_wait(part, _named_barriers(lanes)[index], order)


def named_barrier(c: Compiler, handle: Operand, order: Order) -> None:
    c.wait(gather_warps)
    c.wait(_pass_named, handle, order)


@model(
    "gpu.barrier",
    counts="every thread of its scope; if named, subgroups",
    orders="the memory spaces of `memfence`, by default all, but no asynchronous copy",
)
def barrier(op: Operation, c: Compiler) -> None:
    spaces = op.get("address_spaces")
    mask = ALL_MEMORY if spaces is None else sum({_FENCED.get(each, 0) for each in spaces})
    if op.group("named_barrier"):
        named_barrier(c, op.value("named_barrier"), Order(mask, mask))
    else:
        uniform_barrier(c, op.get("scope"), Order(mask, mask))


def set_count(lanes: Lanes, barrier: Barrier, count: int) -> None:
    """Every warp may set a named barrier up, as long as they agree."""
    launch = lanes.machine.launch
    if not 0 < count <= launch.warp_count:
        message = (
            f"a named barrier counts {launch.chip.vendor.warp_noun}s, of which the workgroup has "
            f"{launch.warp_count}, but the count is {count}"
        )
        lanes.machine.misuse(lanes, message)
    if barrier.set_up is not None and barrier.count != count and barrier.current.arrivals:
        earlier = barrier.set_up, f"it was set to {barrier.count} here"
        lanes.machine.misuse(
            lanes, f"the count becomes {count} while the barrier is in use", "", earlier
        )
    barrier.count, barrier.set_up = count, lanes.op


def _new_named(lanes: Lanes, count: Datum) -> Array:
    """Each thread's first time here gives one barrier, its second time another, and so on."""
    lanes.require_certain()
    workgroup, barriers = lanes.workgroup, _named_barriers(lanes)
    visits = workgroup.state((lanes.op, lanes.callers), lambda: np.zeros(workgroup.size, np.uint64))
    handles = np.zeros(workgroup.size, np.uint64)

    def make() -> int:
        barriers.append(Barrier([workgroup], result_name(lanes.op, "barrier")))
        return len(barriers) - 1

    for threads, (number, visit) in lanes.distinct("the barrier's count", count, visits):
        index = workgroup.state((lanes.op, lanes.callers, visit), make)
        set_count(lanes, barriers[index], number)
        handles[threads] = index
    visits[lanes.threads] += 1
    return handles


@model(
    "gpu.initialize_named_barrier spirv.NamedBarrierInitialize",
    counts="subgroups, not threads",
    orders="nothing",
)
def initialize_named_barrier(op: Operation, c: Compiler) -> None:
    c.define(c.run(_new_named, op.operands[0]))
