"""NVIDIA's barriers of a warp, a block and a cluster, and its fences."""

from __future__ import annotations

from functools import partial
from typing import Final

from barrierc.check import memory
from barrierc.check.clocks import ALL_MEMORY, EXECUTION, FULL, RELAXED, SHARED_MEMORY, Order
from barrierc.check.code import Code
from barrierc.check.gates import (
    Gate,
    Use,
    cluster_gate,
    gate_for,
    use_gate,
    wait_at_gate,
    workgroup_gate,
)
from barrierc.check.models import harmless, model, not_modelled
from barrierc.check.models.gpu import SCALARS
from barrierc.check.models.lanes import Offers, among_masked, share_out
from barrierc.check.threads import Steps, Thread, exchange
from barrierc.check.values import Datum, Stuck, known
from barrierc.ir.tree import Operation

_WARP: Final = 32
_BARRIERS: Final = 16
_REDUCTION: Final = "nvvm.barrier.reduction"

harmless(
    "nvvm.nanosleep nvvm.pmevent nvvm.breakpoint nvvm.setmaxregister nvvm.griddepcontrol",
    "nvvm.prefetch nvvm.fence.proxy.acquire nvvm.fence.proxy.release",
)


def _set_count(count: int | None, gate: Gate, lanes: list[Thread], op: Operation) -> None:
    everyone = len(gate.machine.warps)
    for arrival in list(gate.current.arrivals.values())[:1]:
        if (gate.count or everyone) != (count or everyone):
            message = (
                f"the threads at {gate.name} disagree on its count: {(count or everyone) * _WARP} "
                f"here, {(gate.count or everyone) * _WARP} elsewhere"
            )
            gate.refuse(lanes[0], op, message, (arrival.op, "the other count is given here"))
        if (arrival.op.name == _REDUCTION) != (op.name == _REDUCTION):
            message = f"only some threads at {gate.name} take part in a reduction"
            gate.refuse(lanes[0], op, message, (arrival.op, "the others arrive here"))
    gate.count, gate.threads_per_unit = count, _WARP


def _gate(t: Thread, op: Operation, id: Datum) -> Gate:
    if not known(op, "the barrier's id", id) < _BARRIERS:
        message = f"barrier ids are 0 to {_BARRIERS - 1}, but {t} uses {id}"
        t.machine.misuse(t, op, message)
    return gate_for(t, ("barrier", id), f"barrier {id}") if id else workgroup_gate(t)


def _barrier(t: Thread, op: Operation, use: Use, id: Datum, threads: Datum, offer: Datum) -> Steps:
    gate = _gate(t, op, id)
    if threads is not None and (known(op, "the barrier's count", threads) % _WARP or not threads):
        message = f"a barrier counts threads in whole warps of {_WARP}, but the count is {threads}"
        gate.refuse(t, op, message)
    use = use._replace(prepare=partial(_set_count, threads and threads // _WARP))
    yield from use_gate(t, op, gate, use, offer)
    return t.result


@model(
    "nvvm.barrier nvvm.barrier.arrive",
    counts="threads, in whole warps",
    orders="all memory, from every arrival to those that wait; no asynchronous copy",
)
def barrier(c: Code) -> None:
    use = Use(FULL, waits=c.op.name == "nvvm.barrier", aligned=c.op.get("aligned"))
    c.run(_barrier, use, c.optional("barrierId", 0), c.optional("numberOfThreads"), None)


def _tally(kind: str, offers: Offers) -> Datum:
    count = sum([offer != 0 for offer in offers.values()])
    result = {"popc": count, "and": count == len(offers), "or": count != 0}[kind]
    return lambda thread: result


def _reduce(t: Thread, op: Operation, id: Datum, predicate: Datum) -> Steps:
    _gate(t, op, id).current.then = partial(share_out, partial(_tally, op.get("reductionOp")))
    return (yield from _barrier(t, op, Use(FULL, aligned=op.get("aligned")), id, None, predicate))


@model(
    _REDUCTION, counts="every thread of the block", orders="all memory, but no asynchronous copy"
)
def barrier_reduction(c: Code) -> None:
    c.run(_reduce, c.optional("barrierId", 0), c["reductionPredicate"])


def _sync_lanes(lanes: list[Thread], op: Operation) -> None:
    exchange(lanes, FULL)
    for lane in lanes:
        lane.last_sync = op


@model("nvvm.bar.warp.sync", counts="the lanes of its mask", orders="all memory, among those lanes")
def warp_sync(c: Code) -> None:
    c.run(among_masked, _sync_lanes, c["mask"], None)


def _cluster_arrive(t: Thread, op: Operation, use: Use) -> Steps:
    yield from use_gate(t, op, cluster_gate(t), use)


def _cluster_wait(t: Thread, op: Operation) -> Steps:
    yield from wait_at_gate(t, op, cluster_gate(t), ALL_MEMORY)


@model(
    "nvvm.cluster.arrive nvvm.cluster.arrive.relaxed nvvm.cluster.wait",
    counts="every thread of the cluster",
    orders="all memory, from an arrival that is not relaxed to the wait",
)
def cluster_barrier(c: Code) -> None:
    if c.op.name.endswith("wait"):
        c.run(_cluster_wait)
        return
    order = RELAXED if c.op.name.endswith("relaxed") else FULL
    c.run(_cluster_arrive, Use(order, waits=False, aligned=c.op.get("aligned")))


def _fence(t: Thread, op: Operation, order: Order) -> None:
    t.fence(order)


@model(
    "nvvm.memory.barrier nvvm.fence.sc.cluster",
    orders="all memory, around a relaxed arrival, wait or atomic; alone, nothing between threads",
)
def fence(c: Code) -> None:
    c.run(_fence, FULL)


@model("nvvm.fence.sync_restrict", orders="shared memory, around a relaxed arrival or wait")
def shared_fence(c: Code) -> None:
    c.run(
        _fence,
        Order(SHARED_MEMORY, 0) if c.op.get("order") == "release" else Order(0, SHARED_MEMORY),
    )


def _fence_initializations(t: Thread, op: Operation) -> None:
    for barrier in t.variables.pop("mbarriers", ()):
        barrier.visible_in = EXECUTION


@model(
    "nvvm.fence.mbarrier.init",
    orders="the thread's mbarrier initializations, before a relaxed arrival",
)
def initialization_fence(c: Code) -> None:
    c.run(_fence_initializations)


@model(
    "nvvm.fence.proxy nvvm.fence.proxy.sync_restrict",
    orders="ordinary accesses to shared memory, before bulk copies and wgmma",
)
def proxy_fence(c: Code) -> None:
    if c.op.name != "nvvm.fence.proxy" or c.op.get("kind") in ("async", "async.shared"):
        c.line("t.fence_proxy()")


@model("nvvm.exit")
def exit_(c: Code) -> None:
    c.forbid_guesses()
    c.line(c.call(_exit))


def _exit() -> None:
    raise GeneratorExit


def _own_memory(t: Thread, op: Operation, pointer: Datum, rank: Datum, own: int) -> Datum:
    if known(op, "the block's rank", rank) != own:
        raise Stuck(op, "the shared memory of the cluster's other blocks is not modelled")
    return pointer


@model("nvvm.mapa")
def map_address(c: Code) -> None:
    c.run(_own_memory, c["a"], c["b"], SCALARS["rank in cluster"](c))


@model("nvvm.tensormap.replace")
def edit_tensor_map(c: Code) -> None:
    if c.launch.may_touch_shared(c.op):
        not_modelled(c)


@model("nvvm.st.bulk")
def bulk_store(c: Code) -> None:
    c.run(memory.fill, c["addr"], c["size"], 0)


@model("nvvm.inline_ptx")
def inline_ptx(c: Code) -> None:
    c.give_up("inline PTX is not modelled", "check the kernel before --convert-nvvm-to-llvm")
