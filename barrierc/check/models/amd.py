"""AMD's barriers, in hardware and in LDS, and its buffer accesses."""

from __future__ import annotations

from typing import Final

from barrierc.check import atomics, memory, phases
from barrierc.check.allocations import Window
from barrierc.check.clocks import ALL_MEMORY, EXECUTION, FULL, RELAXED, SHARED_MEMORY, Order
from barrierc.check.code import Code
from barrierc.check.gates import (
    Gate,
    Use,
    cluster_gate,
    gate_for,
    named_gate,
    use_gate,
    wait_at_gate,
    workgroup_gate,
)
from barrierc.check.layout import size_of
from barrierc.check.machine import converge
from barrierc.check.models import access, harmless, model
from barrierc.check.models.control import signed_text
from barrierc.check.models.memref import element, windowed
from barrierc.check.phases import SIZE, Phase, PhasedBarrier, barrier_at
from barrierc.check.threads import Steps, Thread, exchange
from barrierc.check.values import Datum, Stuck, Unknown, known, signed
from barrierc.dialects.amdgpu.layouts import BARRIER_STATE, PARTICIPANTS
from barrierc.ir.tree import Operation

_WORKGROUP, _CLUSTER, _NULL, _MOST_NAMED = -1, -3, 0, 16
_BARE: Final = Order(0, ALL_MEMORY)  # passes on what a fence or a counter wait has released
_ONLY_EXECUTION: Final = "execution only; memory just as far as an earlier fence or wait covers it"
_NO_COPIES: Final = ", but no asynchronous copy"

harmless(
    "amdgpu.sched_barrier rocdl.sched.barrier rocdl.sched.group.barrier rocdl.iglp.opt",
    "rocdl.s.setprio rocdl.s.sleep rocdl.s.nop rocdl.s.wakeup.barrier rocdl.s.wait.expcnt",
    "amdgpu.global_prefetch rocdl.global.prefetch rocdl.flat.prefetch",
    "rocdl.s.get.named.barrier.state",
)


def _barrier(t: Thread, op: Operation, order: Order) -> Steps:
    if order.release:
        t.await_for_compiler()
    yield from use_gate(t, op, workgroup_gate(t), Use(order))


@model("rocdl.barrier", counts="waves", orders="all memory" + _NO_COPIES)
def barrier(c: Code) -> None:
    c.run(_barrier, FULL)


@model("amdgpu.lds_barrier", counts="waves", orders="LDS alone" + _NO_COPIES)
def lds_barrier(c: Code) -> None:
    c.run(_barrier, Order(SHARED_MEMORY, ALL_MEMORY))


@model("rocdl.s.barrier", counts="waves", orders=_ONLY_EXECUTION)
def bare_barrier(c: Code) -> None:
    c.run(_barrier, _BARE)


def _order_lanes(t: Thread, op: Operation) -> Steps:
    yield from converge(t, op, lambda lanes, _: exchange(lanes, FULL))


@model("rocdl.wave.barrier", counts="the wave's active lanes", orders="all memory, within the wave")
def wave_barrier(c: Code) -> None:
    c.run(_order_lanes)


def _numbered_gate(t: Thread, op: Operation, id: int) -> Gate:
    if id == _CLUSTER:
        return cluster_gate(t, count=1)
    if not (id == _WORKGROUP or 0 < id <= _MOST_NAMED):
        message = f"a kernel may use the barriers -1, -3 and 0 to {_MOST_NAMED}, but not {id}"
        t.machine.misuse(t, op, message)
    if id == _WORKGROUP:
        return workgroup_gate(t)
    if op.name.startswith("rocdl.s.barrier.signal"):
        raise Stuck(op, "which named barrier has this number is decided by the compiler")
    if "joined" not in t.variables:
        t.machine.misuse(t, op, f"{t.warp} has joined no named barrier")
    gate: Gate = t.variables["joined"]
    return gate


def _signal(t: Thread, op: Operation, id: int) -> Steps:
    yield from use_gate(t, op, _numbered_gate(t, op, id), Use(_BARE, waits=False))
    return Unknown("which wave arrives first", op)


def _wait(t: Thread, op: Operation, id: int) -> Steps:
    gate = _numbered_gate(t, op, id)
    if id == _CLUSTER and gate not in t.variables:  # one wave signals for all of them
        waits = t.seen[gate] = t.seen.get(gate, 0) + 1
        t.variables[gate] = gate.previous if gate.current.number >= waits else gate.current
    yield from wait_at_gate(t, op, gate, ALL_MEMORY)


@model(
    "rocdl.s.barrier.signal rocdl.s.barrier.signal.isfirst rocdl.s.barrier.wait",
    counts="waves",
    orders=_ONLY_EXECUTION,
)
def split_barrier(c: Code) -> None:
    id = signed(c.op.get("id") % (1 << 16), 16)
    if id != _NULL:
        c.run(_wait if c.op.name.endswith("wait") else _signal, id)
    else:
        c.give_unknown()


def _key(op: Operation, pointer: Datum) -> tuple[object, ...]:
    return "named", *known(op, "the barrier's address", (pointer[0], pointer[1]))


def _initialize_named(t: Thread, op: Operation, pointer: Datum, count: int) -> None:
    gate = named_gate(t, op, _key(op, pointer), count)
    gate.name = f"the named barrier {pointer[0].name}"
    t.machine.objects.setdefault(("initializers", gate), {}).setdefault(t.number, t.epoch)


def _join(t: Thread, op: Operation, pointer: Datum) -> None:
    t.variables["joined"] = gate_for(t, _key(op, pointer), "the named barrier")


def _signal_named(t: Thread, op: Operation, pointer: Datum, count: int) -> Steps:
    if count:
        _initialize_named(t, op, pointer, count)
    gate = gate_for(t, _key(op, pointer), "the named barrier")
    initializers = t.machine.objects.get(("initializers", gate), {})
    if t.number not in initializers and not any(
        t.knows(agent, epoch, EXECUTION) for agent, epoch in initializers.items()
    ):
        t.machine.misuse(t, op, f"{t.warp} can signal {gate.name} before it is initialized")
    yield from use_gate(t, op, gate, Use(_BARE, waits=False))


def _leave(t: Thread, op: Operation) -> Steps:
    gate = _numbered_gate(t, op, 1)

    def drop_out(lanes: list[Thread], op: Operation) -> None:
        if not gate.count or t.warp in gate.current.arrivals:
            gate.refuse(t, op, f"{t.warp} leaves {gate.name} while it is counted there, or none is")
        gate.count -= 1
        gate.try_to_open()

    yield from converge(t, op, drop_out)
    del t.variables["joined"]


@model(
    *[f"rocdl.s.barrier.{each}" for each in ("init", "signal.var", "join", "leave")],
    counts="waves",
    orders=_ONLY_EXECUTION,
)
def named_barrier(c: Code) -> None:
    action = c.op.name.removeprefix("rocdl.s.barrier.")
    if action in ("join", "leave"):
        c.run(_join if c.op.operands else _leave, *c.op.operands)
    else:
        c.run(
            _initialize_named if action == "init" else _signal_named,
            c["ptr"],
            c.op.get("memberCnt"),
        )


def _state(phase: Phase, pending: int) -> int:
    fields = {
        "pending_count": pending - 1,
        "phase": -phase.number,
        "init_count": phase.expected - 1,
    }
    return sum(
        (value & BARRIER_STATE[name].mask) << BARRIER_STATE[name].offset
        for name, value in fields.items()
    )


def _initialize(t: Thread, op: Operation, pointer: Datum, participants: Datum) -> None:
    """Several lanes may store the same state, as long as none has used the barrier since."""
    allocation, start = phases.locate(t, op, pointer)
    fault = PARTICIPANTS.fault(signed(known(op, "the barrier's count", participants), 32))
    if fault:
        t.machine.misuse(t, op, f"the participants of a barrier {fault}")
    old = allocation.objects.get(start)
    if isinstance(old, PhasedBarrier) and old.count == participants and old.is_unused():
        old.initializers.setdefault(t.number, t.epoch)
        return
    if isinstance(old, PhasedBarrier):
        old.retire(t, op)
    memory.write(t, op, pointer, SIZE)
    phases.install(t, op, allocation, start, participants)


@model(
    "amdgpu.ds_barrier_init",
    counts="arrivals: lanes and TDM transfers, not waves",
    orders="nothing",
)
def initialize(c: Code) -> None:
    c.run(_initialize, element(c, "base"), c["participants"])


def initialize_or_store(
    t: Thread, op: Operation, pointer: Datum, order: Order, data: Unknown, bits: Datum
) -> Steps:
    """Once lowered, a barrier's initialization is an atomic store of twice the same count."""
    if isinstance(bits, int) and bits >> 32 == bits & 0xFFFF_FFFF <= PARTICIPANTS.mask:
        _initialize(t, op, pointer, (bits >> 32) + 1)
        pointer[0].set_bits(pointer[1], SIZE, bits)
    else:
        yield from atomics.modify(t, op, pointer, SIZE, order, data, None, bits)


def _poll(t: Thread, op: Operation, pointer: Datum, acquire: int) -> Steps:
    phase: Phase = yield from barrier_at(t, op, pointer).look(t, op, acquire)
    return _state(phase, phase.pending or 1)


def poll_or_load(t: Thread, op: Operation, pointer: Datum, order: Order, data: Unknown) -> Steps:
    is_placed = pointer[1].__class__ is int
    if is_placed and isinstance(pointer[0].objects.get(pointer[1]), PhasedBarrier):
        return (yield from _poll(t, op, pointer, order.acquire))
    return (yield from atomics.load(t, op, pointer, SIZE, order, data))


@model(
    "amdgpu.ds_barrier_poll_state",
    counts="phases",
    orders="the arrivals and transfers of the phases that it finds complete, before later accesses",
)
def poll(c: Code) -> None:
    c.run(_poll, element(c, "base"), ALL_MEMORY)


def _arrive(t: Thread, op: Operation, pointer: Datum, count: Datum) -> int:
    barrier = barrier_at(t, op, pointer)
    old = _state(barrier.phases[-1], barrier.phases[-1].pending)
    barrier.arrive(t, op, known(op, "the count of arrivals", count), SHARED_MEMORY)
    return old


def barrier_operand(c: Code) -> str:
    return element(c, "base") if "base" in c.op.definition.operands else c["barrierPtr"]


@model(
    "amdgpu.ds_barrier_arrive rocdl.ds.atomic.barrier.arrive.rtn.b64",
    counts="lanes: each active one subtracts the count",
    orders="earlier LDS accesses before a poll that sees the phase end; global ones need a fence",
)
def arrive(c: Code) -> None:
    c.run(_arrive, barrier_operand(c), c.op.operands[-1])


@model(*[f"amdgpu.ds_barrier_state_{name}" for name in BARRIER_STATE])
def state_field(c: Code) -> None:
    field = BARRIER_STATE[c.op.name.removeprefix("amdgpu.ds_barrier_state_")]
    c.let(f"{c['state']} >> {field.offset} & {field.mask}")


@model("amdgpu.transpose_load amdgpu.global_transpose_load")
def transposing_load(c: Code) -> None:
    access.write_load(c, c.op.value("src"), element(c, "src", "srcIndices"))
    c.give_unknown()


@model(
    *[
        f"rocdl.ds.{verb}.tr{form}"
        for verb in ("read", "load")
        for form in ("4.b64", "6.b96", "8.b64")
    ],
    "rocdl.ds.read.tr16.b64 rocdl.ds.load.tr16.b128",
    *[f"rocdl.global.load.tr{form}" for form in (".b64", ".b128", "4.b64", "6.b96")],
)
def transposing_pointer_load(c: Code) -> None:
    access.write_load(c, c.op.value("ptr"), c["ptr"])
    c.give_unknown()


def _as_buffer(c: Code, operand: str, limit: object = None) -> str:
    """From gfx10 on, the hardware's check of bounds can be turned off."""
    if not c.op.get("boundsCheck") and c.launch.generation >= 10:
        return c[operand]
    type = c.op.type_of(operand)
    return c.call(windowed, c[operand], type.rank, size_of(type.element), limit)


@model("amdgpu.fat_raw_buffer_cast")
def buffer_cast(c: Code) -> None:
    c.let(_as_buffer(c, "source", c.optional("validBytes")))


def _resource(pointer: Datum, limit: Datum) -> Datum:
    window = Window.over(pointer, limit)
    return window if isinstance(window, Unknown) else (window, 0)


@model("rocdl.make.buffer.rsrc")
def make_resource(c: Code) -> None:
    c.let(c.call(_resource, c["base"], c["numRecords"]))


def resource_pointer(c: Code, *offsets: str) -> str:
    terms = [f"{c['rsrc']}[1]", *[c.optional(name, 0) for name in offsets]]
    return c.text([f"{c['rsrc']}[0]", " + ".join(terms)])


_BUFFER_UPDATES: Final = {
    "fadd": "fadd",
    "fmax": "fmax",
    "smax": "maxs",
    "umin": "minu",
    "cmpswap": "cmpswap",
}
_BUFFER_OPS: Final = {
    **{f"amdgpu.raw_buffer_{each}": each for each in ("load", "store")},
    **{f"amdgpu.raw_buffer_atomic_{each}": each for each in _BUFFER_UPDATES},
    **{
        f"rocdl.raw{form}.buffer.{each}": each
        for each in ("load", "store")
        for form in ("", ".ptr")
    },
    **{
        f"rocdl.raw{form}.buffer.atomic.{each}": each
        for each in _BUFFER_UPDATES
        for form in ("", ".ptr")
    },
    "rocdl.ptr.s.buffer.load": "load",
}


@model(*_BUFFER_OPS)
def buffer_access(c: Code) -> None:
    op, action = c.op, _BUFFER_OPS[c.op.name]
    if "memref" in op.definition.operands:
        base, size = op.value("memref"), size_of(op.type_of("memref").element)
        start = c.call(
            memory.element,
            _as_buffer(c, "memref"),
            [signed_text(c, each) for each in op.group("indices")],
        )
        start = c.temporary(start)
        extra = f"({op.get('indexOffset') or 0} + {c.optional('sgprOffset', 0)}) * {size}"
        pointer = c.text([f"{start}[0]", f"{start}[1] + {extra}"])
    else:
        base = op.value("rsrc")
        pointer = (
            resource_pointer(c, "offset", "soffset") if "ptr" in op.name else c.text(c.unknown())
        )
    if action == "load":
        access.write_load(c, base, pointer)
    elif action == "store":
        access.write_store(c, base, pointer, op.operands[0])
    else:
        access.write_combine(c, base, pointer, RELAXED, _BUFFER_UPDATES[action], op.operands[0])
