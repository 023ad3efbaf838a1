"""Loads, stores, atomics and fences."""

from __future__ import annotations

from functools import partial
from typing import Final

from barrierc.hardware.vendors import AMD
from barrierc.ir.builtin.attributes import ArrayAttr
from barrierc.ir.builtin.types import I64
from barrierc.ir.tree import Operation
from barrierc.simulator.memory.bulk import copy_bytes, fill_bytes
from barrierc.simulator.models import model
from barrierc.simulator.models.core.accesses import (
    ATOMIC_ORDER,
    combine_atomically,
    compare_and_swap,
    load,
    store,
)
from barrierc.simulator.models.core.guesses import swaps_seeded_by
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import (
    ALL_MEMORY,
    CLUSTER,
    DEVICE,
    GLOBAL_MEMORY,
    RELAXED,
    SHARED_MEMORY,
    VOLATILE,
    WARP,
    WORKGROUP,
    Order,
)
from barrierc.simulator.sync.queues import await_for_compiler
from barrierc.simulator.values.arithmetic import comparison

_SCOPES: Final = {
    **dict.fromkeys(("singlethread", "wavefront", "subgroup"), WARP),
    **dict.fromkeys(("workgroup", "block"), WORKGROUP),
    "cluster": CLUSTER,
}
_FENCED_SPACES: Final = {"local": SHARED_MEMORY, "global": GLOBAL_MEMORY}


def order_of(op: Operation, ordering: str) -> Order:
    tags = op.attribute("llvm.mmra")
    spaces = [
        _FENCED_SPACES.get(getattr(tag, "suffix", ""), 0)
        for tag in (tags.elements if isinstance(tags, ArrayAttr) else [tags])
        if getattr(tag, "prefix", "") in ("amdgpu-synchronize-as", "amdgpu-as")
    ]
    mask, both = sum(set(spaces)) or ALL_MEMORY, ordering in ("acq_rel", "seq_cst")
    return Order(
        mask if both or ordering == "release" else 0,
        mask if both or ordering == "acquire" else 0,
        _SCOPES.get((op.get("syncscope") or "").removesuffix("-one-as"), DEVICE),
    )


def _access_order(op: Operation) -> Order | None:
    if op.get("ordering") not in (None, "not_atomic"):
        return order_of(op, op.get("ordering"))
    if op.results and _seeds_a_swap(op):
        return RELAXED
    return VOLATILE if op.get("volatile_") else None


def _seeds_a_swap(op: Operation) -> bool:
    return any(swap.operands[0] is op.value("addr") for swap in swaps_seeded_by(op.result))


@model("llvm.load")
def load_op(op: Operation, c: Compiler) -> None:
    plain = partial(load, c, op.value("addr"), op.result.type, _access_order(op))
    if c.chip.vendor is AMD and op.result.type is I64:
        from barrierc.simulator.models.amd.lds_barriers import load_or_poll

        c.define(load_or_poll(c, op.value("addr"), plain))
    else:
        c.define(plain())


@model("llvm.store")
def store_op(op: Operation, c: Compiler) -> None:
    store(c, op.value("addr"), op.value("value"), _access_order(op))


@model("llvm.atomicrmw", orders=ATOMIC_ORDER)
def atomic_update(op: Operation, c: Compiler) -> None:
    combine_atomically(c, op.value("ptr"), op.value("val"), order_of(op, op.get("ordering")))


@model("llvm.cmpxchg", orders=ATOMIC_ORDER)
def swap(op: Operation, c: Compiler) -> None:
    success, failure = [
        order_of(op, op.get(name)) for name in ("success_ordering", "failure_ordering")
    ]
    expected = op.value("cmp")
    old = compare_and_swap(c, op.value("ptr"), expected, op.value("val"), success, failure)
    c.define([old, c.pure(comparison("eq", expected.type), old, expected)])


def fence(lanes: Lanes, order: Order) -> None:
    """Under speculation it orders nothing."""
    if lanes.speculation is None:
        if order.release & SHARED_MEMORY and order.scope > WARP:
            await_for_compiler(lanes)
        lanes.workgroup.clocks.fence(lanes.threads, order)


@model(
    "llvm.fence",
    orders="earlier accesses before a later arrival or atomic (release), "
    "and later ones after an earlier wait or atomic (acquire)",
)
def fence_op(op: Operation, c: Compiler) -> None:
    c.run(fence, order_of(op, op.get("ordering")))


def _length(op: Operation, c: Compiler) -> Register:
    is_inline = "len" in op.definition.attributes
    return c.index(op.get("len").value if is_inline else op.value("len"), False)


@model("llvm.intr.memcpy llvm.intr.memmove llvm.intr.memcpy.inline")
def copy(op: Operation, c: Compiler) -> None:
    c.run(copy_bytes, op.value("dst"), op.value("src"), _length(op, c))


@model("llvm.intr.memset llvm.intr.memset.inline")
def fill(op: Operation, c: Compiler) -> None:
    c.run(fill_bytes, op.value("dst"), op.value("val"), _length(op, c))
