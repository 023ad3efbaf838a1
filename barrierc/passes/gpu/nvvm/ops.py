"""Lowers ids, barriers, shuffles and votes to nvvm."""

from __future__ import annotations

from barrierc.dialects.llvm.types import struct
from barrierc.hardware.chip import WARP_SIZE
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.types import F32, I1, I32, I64
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.ids import as_index, interval, read_register
from barrierc.passes.gpu.lowering import Lowering, address_of, require_bits
from barrierc.passes.lowering.to_llvm.descriptors import extract, insert, poison
from barrierc.passes.lowering.to_llvm.words import join, number, resized, split, with_number
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.refusal import refusal
from barrierc.rewrite.patterns import Decline, Patterns, Replacement

RULES = Patterns()
REDUX = Patterns()

ALL_LANES = -1
NAMED_BARRIERS = 15  # of the hardware's 16, the first is gpu.barrier's own
BARRIER_HANDLE = struct([I32, I32])  # its id, and the number of threads
REGISTERS = {
    "gpu.thread_id": "tid",
    "gpu.block_dim": "ntid",
    "gpu.block_id": "ctaid",
    "gpu.grid_dim": "nctaid",
    "gpu.cluster_id": "clusterid",
    "gpu.cluster_dim": "nclusterid",
    "gpu.cluster_block_id": "cluster.ctaid",
    "gpu.cluster_dim_blocks": "cluster.nctaid",
}
REDUX_KINDS = {"minsi": "min", "maxsi": "max", **{kind: kind for kind in "add and or xor".split()}}


@RULES.on(*REGISTERS)
def lower_id(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    return read_register(op, b, f"nvvm.read.ptx.sreg.{REGISTERS[op.name]}")


@RULES.on("gpu.lane_id")
def lower_lane_id(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    lanes = interval(0, op.get("upper_bound") or WARP_SIZE)
    return as_index(b, b.value("nvvm.read.ptx.sreg.laneid", result=I32, range=lanes))


@RULES.on("gpu.barrier")
def lower_barrier(op: Operation, b: ConversionRewriter, state: Lowering) -> list[Value]:
    """Each of these orders all memory, so `memfence` makes no difference."""
    handle, scope = b.optional("named_barrier"), op.get("scope")
    if handle is not None:
        b.create("nvvm.barrier", extract(b, handle, 0), extract(b, handle, 1))
    elif scope == "workgroup":
        b.create("nvvm.barrier")
    elif scope == "subgroup":
        b.create("nvvm.bar.warp.sync", number(b, ALL_LANES))
    else:
        state.require_standalone()
        b.create("nvvm.cluster.arrive")
        b.create("nvvm.cluster.wait")
    return []


@RULES.on("gpu.initialize_named_barrier")
def lower_named_barrier(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    state.named_barriers += 1
    if state.named_barriers > NAMED_BARRIERS:
        raise refusal(op, f"NVVM supports at most {NAMED_BARRIERS} named barriers per CTA")
    value = integer_attr(state.named_barriers, I32)
    holder = state.add_global(op, "__named_barrier_id", I32, constant=True, value=value)
    id = b.value("llvm.load", address_of(b, holder), result=I32)
    threads = with_number(b, "llvm.mul", b.operand("member_count"), WARP_SIZE)
    return insert(b, insert(b, poison(b, BARRIER_HANDLE), id, 0), threads, 1)


def _words_of(b: Builder, value: Value) -> list[Value]:
    return [value] if value.type in (I32, F32) else split(b, value)


def _from_words(b: Builder, words: list[Value], original: Value) -> Value:
    return words[0] if original.type in (I32, F32) else join(b, words, original.type)


@RULES.on("gpu.shuffle")
def lower_shuffle(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    """The first `width` lanes take part, and a source beyond them is out of range."""
    value, offset, width = b.operands
    require_bits(value)
    one, all_lanes, warp = [number(b, each) for each in (1, ALL_LANES, WARP_SIZE)]
    idle = b.value("llvm.sub", warp, width)
    mask = b.value("llvm.lshr", all_lanes, idle)
    mode, tells_valid = op.get("mode"), op.value("valid").is_used()
    if mode != "up":
        clamp = b.value("llvm.sub", width, one)
    else:  # the lowest lane to read from; upstream's `idle` is 0 only for a whole warp
        clamp = idle if constant_integer(op.value("width")) == WARP_SIZE else number(b, 0)
    words, valid = [], []
    for word in _words_of(b, value):
        result = b.value(
            "nvvm.shfl.sync",
            *(mask, word, offset, clamp),
            result=struct([word.type, I1]) if tells_valid else word.type,
            kind="bfly" if mode == "xor" else mode,
            return_value_and_is_valid=tells_valid,
        )
        if tells_valid:
            result, valid = extract(b, result, 0), [extract(b, result, 1)]
        words.append(result)
    b.replace_by_any(op, [_from_words(b, words, value), valid])
    return op


@RULES.on("gpu.ballot")
def lower_ballot(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    if op.result.type not in (I32, I64):
        raise Decline("the mask must be an i32 or an i64")
    lanes = number(b, ALL_LANES)
    mask = b.value("nvvm.vote.sync", lanes, b.operands[0], result=I32, kind="ballot")
    return resized(b, mask, op.result.type)


@RULES.on("gpu.subgroup_broadcast")
def lower_broadcast(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    state.require_standalone()
    value = b.operand("src")
    require_bits(value)
    lanes = b.create("llvm.call_intrinsic", results=[I32], intrin="llvm.nvvm.activemask").result
    lane = b.optional("lane") or b.value("llvm.intr.cttz", lanes, result=I32, is_zero_poison=True)
    last = number(b, WARP_SIZE - 1)
    words = [
        b.value("nvvm.shfl.sync", lanes, word, lane, last, result=word.type, kind="idx")
        for word in _words_of(b, value)
    ]
    return _from_words(b, words, value)


@REDUX.on("gpu.subgroup_reduce")
def lower_to_redux(op: Operation, b: ConversionRewriter, state: Lowering) -> Replacement:
    kind = REDUX_KINDS.get(op.get("op"))
    if kind is None or op.result.type is not I32 or op.get("cluster_size") or not op.get("uniform"):
        raise Decline(f"redux takes a whole, uniform warp of i32, and {', '.join(REDUX_KINDS)}")
    return b.value("nvvm.redux.sync", b.operands[0], number(b, ALL_LANES), result=I32, kind=kind)
