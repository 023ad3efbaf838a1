"""Barriers, waits and scheduling barriers. No pass merges, moves or deletes them by effects."""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.amdgpu import amdgpu
from barrierc.dialects.amdgpu.layouts import BARRIER_STATE
from barrierc.dialects.amdgpu.spaces import require_indices, require_space
from barrierc.dialects.rocdl.availability import ALL, GFX1250_UP
from barrierc.dialects.rocdl.scheduling import MASK
from barrierc.hardware.address_spaces import LDS
from barrierc.hints import TYPE_CHECKING
from barrierc.ir.builtin.types import I1, I32, I64, INDEX
from barrierc.ir.constraints import Constraint, memref_of, variadic
from barrierc.ir.declaration import PURE, Trait
from barrierc.ir.interfaces import (
    ASYNCCNT,
    DSCNT,
    EXPCNT,
    INERT,
    TENSORCNT,
    VMCNT,
    Async,
    Barrier,
    Wait,
    arrives_at,
    waits_at,
    writes,
)
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.syntax import kinds
from barrierc.syntax.parametric import DialectType, declare

if TYPE_CHECKING:
    from barrierc.hardware.data_layout import DataLayout, TypeLayout

COUNTERS = ("load", "store", "ds", "exp", "tensor")

amdgpu.op(
    "lds_barrier",
    "Wait for the whole workgroup, ordering LDS accesses but not those to global memory.",
    traits=[ALL, Barrier("workgroup")],
    format="attr-dict",
)

amdgpu.op(
    "sched_barrier",
    "Let only the classes of instruction in the mask be scheduled across.",
    attributes={"opts": MASK},
    traits=[ALL, INERT],
    format="`allow` `=` $opts attr-dict",
)

_CLAUSES = " | ".join(f"`{counter}` `(` ${counter} `)`" for counter in COUNTERS)
amdgpu.op(
    "memory_counter_wait",
    "Wait until at most so many of the wave's accesses of each kind are unfinished.",
    attributes=dict.fromkeys(COUNTERS, kinds.I32.optional()),
    traits=[ALL, Wait(VMCNT, DSCNT, EXPCNT, TENSORCNT)],
    format=f"oilist({_CLAUSES}) attr-dict",
)


@declare(amdgpu, "ds_barrier_state")
class BarrierStateType(DialectType):
    """A barrier in LDS, or a copy of its state; `layouts.BARRIER_STATE` has its fields."""

    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_integer(64)

    def fits_memref(self) -> bool:
        return True


STATE = BarrierStateType.constraint("State of an in-LDS barrier.")
BARRIERS = memref_of(STATE)
_PLACE = "base indices"


def verify_barrier_access(op: Signature) -> None:
    require_space(op, "base", "barrier must be in workgroup (LDS) memory", LDS)
    require_indices(op, "base", "indices", "barrier")


def _barrier_access(
    name: str,
    summary: str,
    operands: Mapping[str, Type],
    results: Mapping[str, Constraint],
    *traits: Trait,
) -> None:
    values = "".join(f" `,` ${operand}" for operand in operands)
    types = "".join(f" `,` type(${operand})" for operand in operands)
    returned = "".join(f" `->` type(${result})" for result in results)
    amdgpu.op(
        name,
        summary,
        operands={"base": BARRIERS, "indices": variadic(INDEX), **operands},
        results=results,
        traits=[GFX1250_UP, *traits],
        format=f"$base `[` $indices `]` {values} attr-dict `:` type($base) {types} {returned}",
    ).verifier(verify_barrier_access)


_barrier_access(
    "ds_barrier_init",
    "Make a barrier change phase at every so many arrivals. This synchronizes nothing.",
    {"participants": I32},
    {},
    writes(_PLACE, atomic=True),
)
_barrier_access(
    "ds_barrier_poll_state",
    "Read a barrier's state, acquiring.",
    {},
    {"out": STATE},
    *waits_at(_PLACE),
)
_barrier_access(
    "ds_barrier_arrive",
    "Arrive `count` times for each active lane, and return the old state.",
    {"count": I64},
    {"out": STATE},
    *arrives_at(_PLACE),
)
_barrier_access(
    "ds_async_barrier_arrive",
    "Arrive once for each active lane, when its earlier asynchronous loads have finished.",
    {},
    {},
    *arrives_at(_PLACE),
    Async(ASYNCCNT),
)

for field in BARRIER_STATE.values():
    amdgpu.op(
        f"ds_barrier_state_{field.name}",
        f"From a barrier's state, take {field.summary}.",
        operands={"state": STATE},
        results={"res": I1 if field.width == 1 else I32},
        effects=PURE,
        format="$state attr-dict `:` type($state) `->` type($res)",
    )
