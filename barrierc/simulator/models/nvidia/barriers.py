"""The barriers of a block and of a cluster."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.barriers import (
    Barrier,
    Generation,
    arrive_and_wait,
    barrier_for,
    cluster_barrier,
    workgroup_barrier,
)
from barrierc.simulator.sync.clocks import FULL, RELAXED, Order
from barrierc.simulator.sync.rendezvous import gather_in_step
from barrierc.simulator.values.numbers import Array, uniform
from barrierc.simulator.values.unknown import Datum, marked, sample_of, worst_code

_BARRIERS: Final = 16
_TALLIES: Final[dict[str, Callable[[Array], Any]]] = {"popc": np.sum, "and": np.all, "or": np.any}
_WHOLE_BLOCK: Final = 1 << 32  # a count that no operand can hold


def _named_barrier(lanes: Lanes, id: int, count: int, reduces: bool) -> Barrier:
    """Set to expect `count` threads, if any of the lanes is only now arriving."""
    workgroup, misuse = lanes.workgroup, lanes.machine.misuse
    if id >= _BARRIERS:
        name = workgroup.thread_name(lanes.threads[0])
        misuse(lanes, f"barrier ids are 0 to {_BARRIERS - 1}, but {name} uses {id}")
    barrier = barrier_for(workgroup, id, f"barrier {id}") if id else workgroup_barrier(workgroup)
    lanes_each, everyone = workgroup.wave_size, lanes.machine.launch.warp_count
    if count % lanes_each or not count:
        message = (
            f"a barrier counts threads in whole warps of {lanes_each}, but the count is {count}"
        )
        misuse(lanes, message)
    if np.count_nonzero(barrier.is_waiting[workgroup] & lanes.mask) == lanes.count:
        return barrier
    warps = None if count == _WHOLE_BLOCK else count // lanes_each
    for arrival in barrier.current.arrivals[:1]:
        here, elsewhere = [(each or everyone) * lanes_each for each in (warps, barrier.count)]
        if here != elsewhere:
            message = (
                f"the threads at {barrier.name} disagree on its count: "
                f"{here} here, {elsewhere} elsewhere"
            )
            misuse(lanes, message, "", (arrival.op, "the other count is given here"))
        if reduces != (arrival.offer is not None):
            message = f"only some threads at {barrier.name} take part in a reduction"
            misuse(lanes, message, "", (arrival.op, "the others arrive here"))
    barrier.count, barrier.counts_threads = warps, warps is not None
    return barrier


def _arrive(lanes: Lanes, id: Datum, count: Datum) -> None:
    for part, numbers in lanes.parts("the barrier's id or count", id, count):
        _named_barrier(part, numbers[0], numbers[1], False).arrive(part, FULL)


def _synchronize(lanes: Lanes, id: Datum, count: Datum) -> None:
    for part, numbers in lanes.parts("the barrier's id or count", id, count):
        arrive_and_wait(part, _named_barrier(part, numbers[0], numbers[1], False), FULL)


def _synchronize_block(lanes: Lanes) -> None:
    """`__syncthreads`. With all threads here and no race to look for, there is nothing to do."""
    if not lanes.is_everyone or lanes.machine.monitor.is_active or lanes.speculation is not None:
        arrive_and_wait(lanes, _named_barrier(lanes, 0, _WHOLE_BLOCK, False), FULL)


def _tally(kind: str, generation: Generation) -> tuple[int, int]:
    """The result, and the code that says why it is unknown."""
    votes = [
        marked(sample_of(offer)[threads], worst_code(offer))
        for _, threads, _, offer in generation.arrivals
    ]
    samples = np.concatenate([sample_of(each) for each in votes]) != 0
    return int(_TALLIES[kind](samples)), worst_code(tuple(votes))


def _reduce(lanes: Lanes, id: Datum, count: Datum, predicate: Datum) -> Datum:
    size, kind = lanes.workgroup.size, lanes.op.get("reductionOp")
    results: Array = np.zeros(size, np.uint32)
    codes: Array = np.zeros(size, np.uint8)
    for part, numbers in lanes.parts("the barrier's id or count", id, count):
        barrier = _named_barrier(part, numbers[0], numbers[1], True)
        offer = part.spread(part.pick(predicate))
        for threads, generation in arrive_and_wait(part, barrier, FULL, offer):
            results[threads], codes[threads] = _tally(kind, generation)
    return marked(results, codes)


def optional(op: Operation, name: str, default: int | None = None) -> Operand:
    """An operand that this op may lack, or even its kind of op."""
    if name in op.definition.operands and op.group(name):
        return op.value(name)
    return None if default is None else uniform(default)


def _meeting(op: Operation, c: Compiler) -> tuple[Operand, Operand]:
    """Gathers each warp if the op is aligned. Gives the barrier's id and its count."""
    if op.get("aligned"):
        c.wait(gather_in_step)
    return optional(op, "barrierId", 0), optional(op, "numberOfThreads", _WHOLE_BLOCK)


_COUNTS: Final = "threads, in whole warps"
_ORDERS: Final = "all memory, from every arrival to those that wait; no asynchronous copy"


@model("nvvm.barrier", counts=_COUNTS, orders=_ORDERS)
def barrier(op: Operation, c: Compiler) -> None:
    id, count = _meeting(op, c)
    number = c.constant(id)
    is_first = isinstance(number, np.ndarray) and not number.any()
    if is_first and not op.group("numberOfThreads"):
        c.wait(_synchronize_block)
    else:
        c.wait(_synchronize, id, count)


@model("nvvm.barrier.arrive", counts=_COUNTS, orders=_ORDERS)
def arrive(op: Operation, c: Compiler) -> None:
    c.run(_arrive, *_meeting(op, c))


@model("nvvm.barrier.reduction ptx.barrier.reduction", counts=_COUNTS, orders=_ORDERS)
def reduction(op: Operation, c: Compiler) -> None:
    c.define(c.wait(_reduce, *_meeting(op, c), op.value("reductionPredicate")))


def _arrive_in_cluster(lanes: Lanes, order: Order) -> None:
    barrier = cluster_barrier(lanes.workgroup)
    has_arrived = barrier.pending[lanes.workgroup][lanes.threads] >= 0
    if has_arrived.any():
        name = lanes.workgroup.thread_name(lanes.threads[has_arrived.argmax()])
        lanes.machine.misuse(lanes, f"{name} arrives at {barrier.name} twice without waiting")
    barrier.arrive(lanes, order)


def _wait_for_cluster(lanes: Lanes) -> None:
    cluster_barrier(lanes.workgroup).wait(lanes, FULL)


_CLUSTER_WORDS: Final = {
    "counts": "every thread of the cluster",
    "orders": "all memory, from an arrival that is not relaxed to the wait",
}


@model("nvvm.cluster.arrive nvvm.cluster.arrive.relaxed", **_CLUSTER_WORDS)
def cluster_arrive(op: Operation, c: Compiler) -> None:
    _meeting(op, c)
    c.run(_arrive_in_cluster, RELAXED if op.name.endswith("relaxed") else FULL)


@model("nvvm.cluster.wait", **_CLUSTER_WORDS)
def cluster_wait(op: Operation, c: Compiler) -> None:
    _meeting(op, c)
    c.wait(_wait_for_cluster)
