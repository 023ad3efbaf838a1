"""Lowers ids, shuffles and votes to rocdl."""

from __future__ import annotations

from barrierc.dialects.gpu.attributes import AXES
from barrierc.dialects.gpu.collectives import is_power_of_two
from barrierc.dialects.gpu.device import SIZES
from barrierc.dialects.llvm.metadata import ConstantRangeAttr
from barrierc.dialects.llvm.types import PointerType, pointer
from barrierc.dialects.rocdl.availability import GFX1000_UP, GFX1200_UP
from barrierc.hardware.address_spaces import CONSTANT
from barrierc.hardware.chip import MAX_THREADS
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I8, I16, I32, I64
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.ids import as_index, interval, known_size, range_of, read_register
from barrierc.passes.gpu.lowering import Lowering, call_library, require_bits
from barrierc.passes.gpu.reductions import POWER_OF_TWO
from barrierc.passes.lowering.to_llvm.descriptors import gep
from barrierc.passes.lowering.to_llvm.words import join, number, resized, split, with_number
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns, Replacement

RULES = Patterns()

NO_WRAP = ("nsw", "nuw")
REGISTERS = {"gpu.thread_id": "rocdl.workitem.id", "gpu.block_id": "rocdl.workgroup.id"}
# For each size: OCKL's function, and the offset and type of its x among a kernel's hidden
# arguments (code object version 5 and later).
SIZE_SOURCES: dict[str, tuple[str, int, Type]] = {
    "block": ("__ockl_get_local_size", 12, I16),
    "grid": ("__ockl_get_num_groups", 0, I32),
}
SHUFFLE_SOURCES = {"xor": "llvm.xor", "up": "llvm.sub", "down": "llvm.add"}


@RULES.on(*REGISTERS)
def lower_id(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    return read_register(op, b, REGISTERS[op.name])


def _size(
    op: Operation,
    b: ConversionRewriter,
    state: Lowering,
    level: str,
    axis: str,
    span: Attribute | None,
) -> Value:
    """The size of the block or the grid, as an i64."""
    if known := known_size(op, level, axis):
        return number(b, known, I64)
    function, offset, type = SIZE_SOURCES[level]
    if state.standalone:
        name = "llvm.amdgcn.implicitarg.ptr"
        hidden = b.create("llvm.call_intrinsic", results=[pointer(CONSTANT)], intrin=name).result
        field = gep(b, gep(b, hidden, I8, offset), type, AXES.number(axis))
        return resized(b, b.value("llvm.load", field, result=type, invariant=True), I64)
    call = call_library(b, op, function, [number(b, AXES.number(axis))], I64)
    if span is not None:
        call.set_attribute("res_attrs", [{"llvm.range": span}])
    return call.result


@RULES.on("gpu.block_dim", "gpu.grid_dim")
def lower_size(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    level = SIZES[op.name]
    span = range_of(op, 64, MAX_THREADS if level == "block" else None)
    return as_index(b, _size(op, b, state, level, op.get("dimension"), span))


def _lane(b: Builder) -> Value:
    """Counts the lanes below this one."""
    count, all_lanes = number(b, 0), number(b, -1)
    for half, end in (("lo", 32), ("hi", 64)):
        span = ConstantRangeAttr.of(width=32, lower=0, upper=end)
        known = {"llvm.noundef": UNIT, "llvm.range": span}
        count = b.value(f"rocdl.mbcnt.{half}", all_lanes, count, result=I32, res_attrs=[known])
    return count


@RULES.on("gpu.lane_id")
def lower_lane_id(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    return as_index(b, _lane(b))


@RULES.on("gpu.subgroup_size")
def lower_subgroup_size(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    span = interval(32 if state.chip in GFX1000_UP else 64, (op.get("upper_bound") or 0) + 1)
    return as_index(b, b.value("rocdl.wavefrontsize", result=I32, range=span))


@RULES.on("gpu.subgroup_id")
def lower_subgroup_id(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    if state.chip in GFX1200_UP:
        span = interval(0, op.get("upper_bound"))
        return as_index(b, b.value("rocdl.wave.id", result=I32, range=span))
    spans = {axis: interval(0, known_size(op, "block", axis)) for axis in AXES.cases}
    x, y, z = [b.value(f"rocdl.workitem.id.{a}", result=I32, range=s) for a, s in spans.items()]
    any_size = interval(1, MAX_THREADS + 1, 64)
    width, height = [
        b.value(
            "llvm.trunc",
            _size(op, b, state, "block", axis, any_size),
            result=I32,
            overflowFlags=NO_WRAP,
        )
        for axis in "xy"
    ]
    thread = z
    for size, id in ((height, y), (width, x)):
        start = b.value("llvm.mul", size, thread, overflowFlags=NO_WRAP)
        thread = b.value("llvm.add", id, start, overflowFlags=NO_WRAP)
    return as_index(b, b.value("llvm.udiv", thread, b.value("rocdl.wavefrontsize", result=I32)))


@RULES.on("gpu.shuffle")
def lower_shuffle(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    """Lanes form groups of `width`. One whose source lies past its group keeps its own value.

    Upstream always finds the group by a mask, which suits only a power of two.
    """
    value, offset, width = b.operands
    require_bits(value)
    lane, mode = _lane(b), op.get("mode")
    if op.attribute(POWER_OF_TWO) or is_power_of_two(constant_integer(op.value("width")) or 0):
        group_mask = b.value("llvm.sub", number(b, 0), width)
        group_end = b.value("llvm.and", b.value("llvm.add", lane, width), group_mask)
    else:
        group_start = b.value("llvm.sub", lane, b.value("llvm.urem", lane, width))
        group_end = b.value("llvm.add", group_start, width)
    source = offset if mode == "idx" else b.value(SHUFFLE_SOURCES[mode], lane, offset)
    valid = b.value("llvm.icmp", source, group_end, predicate="slt")
    address = with_number(b, "llvm.shl", b.value("llvm.select", valid, source, lane), 2)
    words = [b.value("rocdl.ds_bpermute", address, word, result=I32) for word in split(b, value)]
    result = join(b, words, value.type)
    if mode == "up" and op.value("valid").is_used():  # upstream tests only the group's end
        valid = b.value("llvm.icmp", source, b.value("llvm.sub", group_end, width), predicate="sge")
    return [result, valid]


@RULES.on("gpu.ballot")
def lower_ballot(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    if op.result.type not in (I32, I64):
        raise Decline("the mask must be an i32 or an i64")
    # LLVM cannot select a ballot that is narrower than the wave.
    type = I64 if state.standalone and state.chip.lanes == 64 else op.result.type
    return resized(b, b.value("rocdl.ballot", b.operands[0], result=type), op.result.type)


def _reads_whole(type: Type) -> bool:
    """Whether the intrinsics that read a lane take this type."""
    if isinstance(type, VectorType):
        return type.element is I32 or (type.element in (I16, F16, BF16) and type.shape == (2,))
    return isinstance(type, PointerType) or type in (I16, I32, I64, F16, BF16, F32, F64)


@RULES.on("gpu.subgroup_broadcast")
def lower_broadcast(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    value, lane = b.operand("src"), b.group("lane")
    name = "rocdl.readlane" if lane else "rocdl.readfirstlane"
    if _reads_whole(value.type):
        return b.value(name, value, *lane, result=value.type)
    require_bits(value)
    return join(b, [b.value(name, word, *lane, result=I32) for word in split(b, value)], value.type)
