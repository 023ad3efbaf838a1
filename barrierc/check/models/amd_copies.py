"""LDS DMA, and the counters and marks with which a wave waits for its copies."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Final, NamedTuple

from barrierc.check.clocks import FULL, GLOBAL_MEMORY, NO_MEMORY, SHARED_MEMORY, Order
from barrierc.check.code import Code
from barrierc.check.layout import stored_size
from barrierc.check.machine import converge
from barrierc.check.models import model
from barrierc.check.models.amd import barrier_operand, resource_pointer
from barrierc.check.models.memref import element
from barrierc.check.phases import barrier_at
from barrierc.check.queues import Engine, Queue, warp_queue
from barrierc.check.report import DIVERGENCE, Finding
from barrierc.check.threads import Action, Position, Steps, Thread, exchange
from barrierc.check.values import Datum, Stuck, known
from barrierc.dialects.amdgpu.counters import counts_of, unpack_waitcnt
from barrierc.ir.tree import Operation

_VMCNT: Final = "amdgpu.memory_counter_wait load(N) or rocdl.wait.asyncmark"
_ASYNCCNT: Final = "rocdl.s.wait.asynccnt or rocdl.wait.asyncmark"
DMA: Final = Engine("LDS DMA", _VMCNT, "load", in_order=True)
AWAITED_DMA: Final = DMA._replace(name="synchronous LDS DMA", awaited_by_compiler=True)
ASYNC_LOAD: Final = Engine("async load", _ASYNCCNT, "load", in_order=True)
ASYNC_STORE: Final = Engine("async store", _ASYNCCNT, "store")
TDM: Final = Engine(
    "TDM transfer", "amdgpu.memory_counter_wait tensor(N)", "transfer", in_order=True
)

_NOWHERE: Final = 0xFFFF_FFFF  # a lane that gives this LDS address is left out
_UNTIL_WAITED: Final = "nothing: it holds its bytes until the wave waits for it"
_WAIT_THEN_BARRIER: Final = (
    "what it waits for before this wave's later accesses; others need a barrier"
)
_BY_COMPILER: Final = "the compiler waits for LDS DMA that is not `async` at each fenced barrier"


def once_per_wave(t: Thread, op: Operation, action: Action, offer: Datum = None) -> Steps:
    """It comes after whatever the active lanes did before it."""

    def act(lanes: list[Thread], op: Operation) -> None:
        exchange(lanes, FULL)
        action(lanes, op)

    yield from converge(t, op, act, offer)


class Ticket(NamedTuple):
    """A copy's place on the counter that it shares with the wave's other global accesses."""

    queue: Queue
    copy: int
    lane: Thread
    accesses: int  # that the lane had made by then


def _gather(engine: Engine, size: Datum, lanes: list[Thread], op: Operation) -> None:
    """The destination is the first lane's, and each lane has its own place after it."""
    first = lanes[0]
    queue, base = warp_queue(first, engine), first.offer[1]
    transfer, step = queue.start(), 4 if known(op, "the size of a copy", size) <= 4 else 16
    ticket = Ticket(queue, queue.started, first, first.vector_accesses)
    first.warp.variables.setdefault("tickets", []).append(ticket)
    if engine.awaited_by_compiler:
        first.machine.report.assume(_BY_COMPILER)
    for lane in lanes:
        shift = lane.offer[1][1] - base[1]
        if isinstance(shift, int) and shift not in (0, step * lane.lane):
            message = f"{lane} gives another LDS address than {first}, but the wave has only one"
            help = f"give the wave's base; each lane writes {step} bytes times its number after it"
            lane.machine.find(
                (DIVERGENCE, op), Finding(DIVERGENCE, message, [(op, "")], help), lane
            )
        transfer.read(lane, op, lane.offer[0], size)
        transfer.write(lane, op, (base[0], base[1] + step * lane.lane), max(size, 4))


def _shifted(c: Code, pointer: str, offset: object) -> str:
    return c.text([f"{pointer}[0]", f"{pointer}[1] + {c.text(offset)}"])


def _write_gather(c: Code, is_async: bool, size: object, source: str, target: str) -> None:
    action = c.call(partial, _gather, DMA if is_async else AWAITED_DMA, size)
    c.run(once_per_wave, action, [source, target])


_ON_VMCNT: Final = "one load for the wave, on the counter of loads"


@model("amdgpu.gather_to_lds", counts=_ON_VMCNT, orders=_UNTIL_WAITED)
def gather(c: Code) -> None:
    ends = element(c, "src", "srcIndices"), element(c, "dst", "dstIndices")
    _write_gather(c, c.op.get("async"), stored_size(c.op.get("transferType")), *ends)


@model(
    "rocdl.load.to.lds rocdl.load.async.to.lds rocdl.global.load.lds rocdl.global.load.async.lds",
    "rocdl.raw.ptr.buffer.load.lds rocdl.raw.ptr.buffer.load.async.lds",
    counts=_ON_VMCNT,
    orders=_UNTIL_WAITED,
)
def gather_by_pointers(c: Code) -> None:
    if "rsrc" in c.op.definition.operands:
        size, offset = c["size"], c["offset"]
        source = resource_pointer(c, "voffset", "soffset", "offset")
    else:
        size, offset = c.op.get("size"), c.op.get("offset")
        source = _shifted(c, c["globalPtr"], offset)
    _write_gather(c, "async" in c.op.name, size, source, _shifted(c, c["ldsPtr"], offset))


def _copy_by_lane(engine: Engine, size: int, lanes: list[Thread], op: Operation) -> None:
    transfer = warp_queue(lanes[0], engine).start()
    for lane in lanes:
        memory, lds, selected = lane.offer
        if known(op, "whether a lane copies", selected) and (lds[1] == _NOWHERE) is not True:
            source, target = (memory, lds) if engine is ASYNC_LOAD else (lds, memory)
            transfer.read(lane, op, source, size)
            transfer.write(lane, op, target, size)


_ON_ASYNCCNT: Final = "one copy for the wave, on the asynchronous counter"


@model("amdgpu.global_load_async_to_lds", counts=_ON_ASYNCCNT, orders=_UNTIL_WAITED)
def load_by_lane(c: Code) -> None:
    is_whole = not c.op.group("mask")
    ends = element(c, "src", "srcIndices", is_whole), element(c, "dst", "dstIndices", is_whole)
    action = partial(_copy_by_lane, ASYNC_LOAD, stored_size(c.op.get("transferType")))
    c.run(once_per_wave, action, [*ends, c.optional("mask", True)])


@model(
    *[
        f"rocdl.{stem}.lds.b{bits}"
        for stem in ("global.load.async.to", "global.store.async.from", "cluster.load.async.to")
        for bits in (8, 32, 64, 128)
    ],
    counts=_ON_ASYNCCNT,
    orders=_UNTIL_WAITED,
)
def copy_by_pointers(c: Code) -> None:
    if "cluster" in c.op.name:
        c.line(c.call(refuse_multicast, c.op, c["mask"]))
    engine = ASYNC_STORE if "store" in c.op.name else ASYNC_LOAD
    ends = [_shifted(c, c[name], c.op.get("offset")) for name in ("globalPtr", "ldsPtr")]
    action = partial(_copy_by_lane, engine, int(c.op.name.rpartition(".b")[2]) // 8)
    c.run(once_per_wave, action, [*ends, True])


def refuse_multicast(op: Operation, mask: Datum) -> None:
    if known(op, "the mask of workgroups", mask).bit_count() > 1:
        raise Stuck(op, "a multicast to the cluster's other workgroups is not modelled")


def _arrive_later(lanes: list[Thread], op: Operation) -> None:
    queue = warp_queue(lanes[0], ASYNC_LOAD)
    for lane in lanes:
        barrier_at(lane, op, lane.offer).arrive_after(lane, op, queue, 1)


@model(
    "amdgpu.ds_async_barrier_arrive rocdl.ds.atomic.async.barrier.arrive.b64",
    counts="lanes: each active one arrives once",
    orders="the wave's earlier asynchronous loads to LDS before a poll that sees the phase end",
)
def arrive_later(c: Code) -> None:
    c.run(once_per_wave, _arrive_later, barrier_operand(c))


def _finish(queue: Queue, lanes: list[Thread], op: Operation, copies: int, leaving: int) -> None:
    queue.finish(lanes, op, copies, leaving)
    lanes[0].warp.finished[queue.agent] = queue.finished


def _wait_for_loads(lanes: list[Thread], op: Operation, leaving: int) -> None:
    tickets: list[Ticket] = lanes[0].warp.variables.get("tickets", [])
    done = dict.fromkeys((ticket.queue for ticket in tickets), 0)
    while tickets:
        queue, copy, lane, accesses = tickets[0]
        if len(tickets) - 1 + lane.vector_accesses - accesses < leaving:
            break
        done[queue] = copy
        del tickets[0]
    for queue, copies in done.items():
        _finish(queue, lanes, op, copies, leaving)


def _wait(counts: Mapping[str, int], lanes: list[Thread], op: Operation) -> None:
    """What a wait covers, a bare barrier then passes on as if a fence had released it."""
    for counter, engine in (("tensor", TDM), ("async", ASYNC_LOAD), ("async", ASYNC_STORE)):
        if counter in counts:
            queue = warp_queue(lanes[0], engine)
            _finish(queue, lanes, op, queue.started - counts[counter], counts[counter])
    if "vm" in counts:
        _wait_for_loads(lanes, op, counts["vm"])
    for lane in lanes:
        if 0 in (counts.get("vm"), counts.get("store")):
            lane.fence(Order(GLOBAL_MEMORY))
        if counts.get("ds") == 0:
            lane.fence(Order(SHARED_MEMORY))
            lane.lds_steps.clear()
        elif 0 < counts.get("ds", 0) <= len(lane.lds_steps):
            # LDS accesses finish in order, so this is a fence before the newest of them. Its
            # key differs from that of a whole fence, which may be later and must stay.
            lane.fenced[SHARED_MEMORY | NO_MEMORY, False] = lane.lds_steps[-counts["ds"]]


def _immediate_count(op: Operation) -> int:
    """The hardware reads its 16 bits as unsigned."""
    return int(op.get("count")) % (1 << 16)


def _counts(c: Code) -> dict[str, int]:
    op, generation = c.op, c.launch.generation
    if op.name == "amdgpu.memory_counter_wait":
        return counts_of(op, generation)
    if op.name == "rocdl.s.waitcnt":
        return unpack_waitcnt(op.get("bitfield"), generation)
    return {op.name.removeprefix("rocdl.s.wait.").removesuffix("cnt"): _immediate_count(op)}


@model(
    "amdgpu.memory_counter_wait rocdl.s.waitcnt",
    *[f"rocdl.s.wait.{each}cnt" for each in ("load", "store", "ds", "async", "tensor")],
    counts="the wave's unfinished instructions on each counter that it names",
    orders=_WAIT_THEN_BARRIER,
)
def counter_wait(c: Code) -> None:
    c.run(once_per_wave, partial(_wait, _counts(c)))


def _marks(lane: Thread) -> list[dict[Queue, int]]:
    """Each call of a function has its own."""
    path: Position = lane.offer
    marks: list[dict[Queue, int]] = lane.warp.variables.setdefault(("marks", path), [])
    return marks


def _mark(lanes: list[Thread], op: Operation) -> None:
    _marks(lanes[0]).append({queue: queue.started for queue in lanes[0].warp.queues.values()})


def _wait_for_marks(lanes: list[Thread], op: Operation) -> None:
    marks, leaving = _marks(lanes[0]), _immediate_count(op)
    retired = marks[-leaving - 1] if leaving < len(marks) else {}
    for queue in lanes[0].warp.queues.values():
        _finish(queue, lanes, op, retired.get(queue, 0), leaving)


@model(
    "rocdl.asyncmark rocdl.wait.asyncmark",
    counts="the marks of this call of the function",
    orders=_WAIT_THEN_BARRIER,
)
def marks(c: Code) -> None:
    c.run(once_per_wave, _mark if c.op.name == "rocdl.asyncmark" else _wait_for_marks, "path")
