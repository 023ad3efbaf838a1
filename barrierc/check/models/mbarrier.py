"""NVIDIA's mbarriers, as the nvvm and nvgpu dialects spell them."""

from __future__ import annotations

from typing import Final

from barrierc.check import memory, phases
from barrierc.check.allocations import Allocation
from barrierc.check.clocks import ALL_MEMORY
from barrierc.check.code import Code
from barrierc.check.launch import result_name
from barrierc.check.layout import width_of
from barrierc.check.models import model
from barrierc.check.phases import SIZE, PhasedBarrier, barrier_at
from barrierc.check.races import RESERVED
from barrierc.check.threads import PLAIN, Steps, Thread
from barrierc.check.values import Datum, known, signed
from barrierc.ir.builtin.types import I64
from barrierc.ir.tree import Operation

_MOST: Final = (1 << 20) - 1  # arrivals or bytes


def barrier_pointer(c: Code, operand: str = "addr") -> str:
    if "barriers" not in c.op.definition.operands:
        return c[operand]
    return c.text([f"{c['barriers']}[0]", f"{c['barriers']}[1] + {c['mbarId']} * {SIZE}"])


def _memory_order(op: Operation) -> int:
    return 0 if "relaxed" in op.definition.attributes and op.get("relaxed") else ALL_MEMORY


def _in_range(t: Thread, op: Operation, what: str, number: Datum, least: int = 1) -> int:
    if not least <= known(op, f"an mbarrier's {what}", number) <= _MOST:
        given = signed(number, 64 if number >> 32 else 32)  # nvgpu's counts are of index type
        message = f"an mbarrier's {what} must be from {least} to {_MOST}, but is {given}"
        t.machine.misuse(t, op, message)
    return int(number)


@model("nvgpu.mbarrier.create")
def create(c: Code) -> None:
    count, name = c.op.type_of("barriers").count, result_name(c.op, "group")
    c.bind(
        c.op.result,
        (c.program.buffer(c.op, Allocation(name, count * SIZE, True, [count], SIZE)), 0),
    )


@model("nvgpu.mbarrier.get")
def address(c: Code) -> None:
    c.assign(c.op.results, [c.call(c.program.addresses.address_of, barrier_pointer(c))])


def _initialize(t: Thread, op: Operation, pointer: Datum, count: Datum) -> None:
    allocation, start = phases.locate(t, op, pointer)
    count = _in_range(t, op, "count", count)
    live = allocation.objects.get(start)
    if isinstance(live, PhasedBarrier):
        message = f"{t} initializes {live.name}, which {live.creator} has initialized"
        live.refuse(t, op, message, "let one thread do it, and invalidate a barrier before reuse")
    memory.write(t, op, pointer, SIZE, None, (RESERVED, 1, op, t, PLAIN))
    t.variables.setdefault("mbarriers", []).append(phases.install(t, op, allocation, start, count))


@model(
    "nvvm.mbarrier.init nvgpu.mbarrier.init", counts="arrivals of single threads", orders="nothing"
)
def initialize(c: Code) -> None:
    c.run(_initialize, barrier_pointer(c), c["count"], only_if=c.optional("predicate", True))


def _invalidate(t: Thread, op: Operation, pointer: Datum) -> None:
    barrier = barrier_at(t, op, pointer)
    allocation, start = phases.locate(t, op, pointer)
    for cell in allocation.cells(start, SIZE):
        del allocation.writes[cell]
    memory.write(t, op, pointer, SIZE)
    barrier.retire(t, op)


@model("nvvm.mbarrier.inval", orders="nothing")
def invalidate(c: Code) -> None:
    c.run(_invalidate, c["addr"])


def _arrive(
    t: Thread, op: Operation, pointer: Datum, count: Datum, size: Datum, release: int
) -> int:
    """Gives the phase's number as the token."""
    barrier = barrier_at(t, op, pointer)
    count = _in_range(t, op, "count of arrivals", count)
    if size is not None:
        barrier.expect_bytes(t, op, _in_range(t, op, "count of bytes", size, 0), True)
    if "arrive_drop" in op.name:
        barrier.count -= count
    phase = barrier.arrive(t, op, count, release)
    if op.name.endswith("nocomplete") and phase.view is not None:
        barrier.refuse(t, op, f"this must not complete phase {phase.number} of {barrier.name}")
    return phase.number


@model(
    *[
        f"{stem}{suffix}"
        for stem in ("nvvm.mbarrier.arrive", "nvvm.mbarrier.arrive_drop", "nvgpu.mbarrier.arrive")
        for suffix in ("", ".nocomplete", ".expect_tx")
    ],
    counts="threads: each that executes it arrives; with expect_tx, also bytes",
    orders="the thread's earlier accesses before a wait for this phase, unless relaxed",
)
def arrive(c: Code) -> None:
    arguments = (
        barrier_pointer(c),
        c.optional("count", 1),
        c.optional("txcount"),
        _memory_order(c.op),
    )
    c.run(_arrive, *arguments, only_if=c.optional("predicate", True))


def _count_bytes(t: Thread, op: Operation, pointer: Datum, size: Datum) -> None:
    barrier, size = barrier_at(t, op, pointer), _in_range(t, op, "count of bytes", size, 0)
    if op.name.endswith("expect_tx"):
        barrier.expect_bytes(t, op, size, False)
    else:
        barrier.land_bytes(t, op, size)


@model("nvvm.mbarrier.expect_tx nvvm.mbarrier.complete_tx", counts="bytes", orders="no memory")
def count_bytes(c: Code) -> None:
    c.run(_count_bytes, c["addr"], c["txcount"])


def _wait_for_parity(
    t: Thread, op: Operation, pointer: Datum, parity: Datum, acquire: int, blocks: bool
) -> Steps:
    barrier = barrier_at(t, op, pointer)
    if known(op, "the parity", parity) > 1:
        barrier.refuse(t, op, f"a parity must be 0 or 1, but {t} waits for {parity}")
    flips = barrier.flips_seen(t)
    return (yield from barrier.wait(t, op, flips + (flips & 1 == parity), acquire, blocks))


def _wait_for_token(
    t: Thread, op: Operation, pointer: Datum, token: Datum, acquire: int, blocks: bool
) -> Steps:
    barrier = barrier_at(t, op, pointer)
    if barrier.flips_seen(t) > known(op, "the token", token) + 1:
        barrier.refuse(
            t, op, f"the token of phase {token} is too old: {barrier.phases[-1].state()}"
        )
    return (yield from barrier.wait(t, op, token + 1, acquire, blocks))


@model(
    "nvvm.mbarrier.test.wait nvvm.mbarrier.try_wait nvvm.mbarrier.try_wait.parity",
    "nvgpu.mbarrier.test.wait nvgpu.mbarrier.try_wait.parity",
    counts="phases",
    orders="that phase's arrivals and copies before later accesses, unless it fails or is relaxed",
)
def wait(c: Code) -> None:
    state = c.op.operands[1]
    function = _wait_for_token if width_of(state.type) == I64.width else _wait_for_parity
    c.run(function, barrier_pointer(c), state, _memory_order(c.op), not c.op.results)
