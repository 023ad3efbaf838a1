"""Lowers barriers, waits, and the barriers that live in LDS."""

from __future__ import annotations

from barrierc.dialects.amdgpu.counters import MOST_STORES, counts_of, pack_waitcnt
from barrierc.dialects.amdgpu.layouts import BARRIER_STATE, PARTICIPANTS, WORD
from barrierc.dialects.llvm.metadata import RelaxationAttr
from barrierc.dialects.rocdl.availability import GFX1200_UP, GFX1250_UP
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.amdgpu_to_rocdl.refusals import require
from barrierc.passes.lowering.amdgpu_to_rocdl.types import element_pointer
from barrierc.passes.lowering.to_llvm.words import resized, with_number
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.refusal import refusal
from barrierc.rewrite.patterns import Patterns

RULES = Patterns()

WORKGROUP_BARRIER = -1
GFX12_WAITS = ("ds", "load", "store", "exp", "tensor")  # in upstream's order


@RULES.on("amdgpu.lds_barrier")
def lower_lds_barrier(op: Operation, b: ConversionRewriter, chip: Chip) -> Operation:
    """Fence LDS alone, so that global loads stay in flight across the barrier."""
    lds_only = {"llvm.mmra": RelaxationAttr.of("amdgpu-synchronize-as", "local")}
    b.create("llvm.fence", ordering="release", syncscope="workgroup", extra=lds_only)
    if chip.is_before("gfx90a"):  # there LLVM drains every counter at an s_barrier that it sees
        b.create(
            "llvm.inline_asm",
            asm_string=";;;WARNING: BREAKS DEBUG WATCHES\ns_barrier",
            constraints="",
            has_side_effects=True,
            asm_dialect="att",
        )
    elif chip in GFX1200_UP:
        b.create("rocdl.s.barrier.signal", id=WORKGROUP_BARRIER)
        b.create("rocdl.s.barrier.wait", id=WORKGROUP_BARRIER)
    else:
        b.create("rocdl.s.barrier")
    return b.create("llvm.fence", ordering="acquire", syncscope="workgroup", extra=lds_only)


@RULES.on("amdgpu.sched_barrier")
def lower_sched_barrier(op: Operation, b: ConversionRewriter, chip: Chip) -> Operation:
    return b.create("rocdl.sched.barrier", mask=op.attribute("opts"))


@RULES.on("amdgpu.memory_counter_wait")
def lower_counter_wait(op: Operation, b: ConversionRewriter, chip: Chip) -> list[Value]:
    generation = chip.generation
    counts = counts_of(op, generation)
    if chip in GFX1200_UP:
        for counter in GFX12_WAITS:
            if counter in counts:
                b.create(f"rocdl.s.wait.{counter}cnt", count=counts[counter])
        return []
    if "tensor" in counts:
        require(op, chip, GFX1250_UP, "unsupported chipset")
    b.create("rocdl.s.waitcnt", bitfield=pack_waitcnt(counts, generation))
    if counts.get("store", MOST_STORES) < MOST_STORES:  # LLVM has no intrinsic for this
        wait = f"s_waitcnt_vscnt null, {counts['store']:#x}"
        b.create("llvm.inline_asm", asm_string=wait, constraints="~{memory}", has_side_effects=True)
    return []


def _barrier(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    require(op, chip, GFX1250_UP, "only supported on gfx1250+")
    return element_pointer(op, b, "base", "indices")


@RULES.on("amdgpu.ds_barrier_init")
def lower_barrier_init(op: Operation, b: ConversionRewriter, chip: Chip) -> Operation:
    barrier = _barrier(op, b, chip)
    participants = constant_integer(op.value("participants"))
    if participants is not None and (fault := PARTICIPANTS.fault(participants)):
        raise refusal(op, f"participants {fault}", "a barrier changes phase at that many arrivals")
    count = with_number(b, "llvm.sub", b.operand("participants"), PARTICIPANTS.encoding.bias)
    pending = resized(b, with_number(b, "llvm.and", count, PARTICIPANTS.mask), I64)
    initial = with_number(b, "llvm.shl", pending, BARRIER_STATE["init_count"].offset)
    state = b.value("llvm.or", initial, pending)
    return b.create(
        "llvm.store", state, barrier, alignment=8, ordering="release", syncscope="workgroup"
    )


@RULES.on("amdgpu.ds_barrier_poll_state")
def lower_barrier_poll(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    barrier = _barrier(op, b, chip)
    return b.value(
        "llvm.load", barrier, result=I64, alignment=8, ordering="acquire", syncscope="workgroup"
    )


@RULES.on("amdgpu.ds_barrier_arrive")
def lower_barrier_arrive(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    barrier = _barrier(op, b, chip)
    return b.value("rocdl.ds.atomic.barrier.arrive.rtn.b64", barrier, b.operand("count"))


@RULES.on("amdgpu.ds_async_barrier_arrive")
def lower_async_arrive(op: Operation, b: ConversionRewriter, chip: Chip) -> Operation:
    return b.create("rocdl.ds.atomic.async.barrier.arrive.b64", _barrier(op, b, chip))


STATE_READERS = {f"amdgpu.ds_barrier_state_{name}": field for name, field in BARRIER_STATE.items()}


@RULES.on(*STATE_READERS)
def lower_state_field(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    field, state = STATE_READERS[op.name], b.operand("state")
    ((word, high, low),) = field.places()
    value = resized(b, with_number(b, "llvm.lshr", state, word * WORD) if word else state, I32)
    if low:
        value = with_number(b, "llvm.lshr", value, low)
    if high < WORD - 1 and op.result.type is I32:
        value = with_number(b, "llvm.and", value, field.mask)
    return resized(b, value, op.result.type)
