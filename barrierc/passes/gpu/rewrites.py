"""Rewrites gpu ops into simpler ones, ahead of the conversion for a vendor.

%i = gpu.global_id x    =>    %0 = arith.muli %block_id_x, %block_dim_x
                              %i = arith.addi %thread_id_x, %0
"""

from __future__ import annotations

from math import prod

from barrierc.analysis.kernels import FUNCTIONS, stated_block
from barrierc.dialects.gpu.attributes import AXES
from barrierc.dialects.rocdl.availability import GFX950, Chips
from barrierc.hardware.chip import Chip
from barrierc.hints import NoReturn
from barrierc.ir.builtin.types import I1, I32, I64, INDEX, bit_width
from barrierc.ir.cfg import blocks_in_loops
from barrierc.ir.queries import ops_named
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.lowering import Lowering, require_bits
from barrierc.passes.gpu.reductions import WorkgroupReduction, constant, reduce_subgroup
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns, Replacement, Rewriter

REWRITES = Patterns()
WORKGROUP_REDUCTIONS = Patterns()  # given whether shuffles take any width
SWIZZLES = Patterns()  # given the AMD chip
EXPANSIONS = Patterns()  # of ops that upstream's passes refuse; given the lanes of a subgroup
UNEXPANDED = Patterns()  # for the conversion, to say why one of those ops is still there

ROW_SWAPS = {16: Chips("gfx950 gfx1250+"), 32: GFX950}


@REWRITES.on("gpu.global_id")
def expand_global_id(op: Operation, b: Rewriter) -> Replacement:
    axis = op.get("dimension")
    block, size = [b.value(name, dimension=axis) for name in ("gpu.block_id", "gpu.block_dim")]
    start = b.value("arith.muli", block, size)
    return b.value("arith.addi", b.value("gpu.thread_id", dimension=axis), start)


@REWRITES.on("gpu.shuffle")
def shuffle_halves(op: Operation, b: Rewriter) -> Replacement:
    value, offset, width = op.operands
    if bit_width(value.type) != 64:
        return None
    bits = value if value.type is I64 else b.value("arith.bitcast", value, result=I64)
    low = b.value("arith.trunci", bits, result=I32)
    shift = constant(b, 32, I64)
    high = b.value("arith.trunci", b.value("arith.shrui", bits, shift), result=I32)
    shuffles = [
        b.create(op.name, half, offset, width, extra=op.attributes()) for half in (low, high)
    ]
    low, high = [b.value("arith.extui", each.result, result=I64) for each in shuffles]
    bits = b.value("arith.ori", b.value("arith.shli", high, shift), low)
    result = bits if value.type is I64 else b.value("arith.bitcast", bits, result=value.type)
    return [result, b.value("arith.andi", *[each.value("valid") for each in shuffles])]


@SWIZZLES.on("gpu.shuffle")
def swap_by_constant(op: Operation, b: Rewriter, chip: Chip) -> Replacement:
    """A whole wave can exchange across a fixed distance without working out addresses."""
    value, offset, width = op.operands
    distance = constant_integer(offset)
    if op.get("mode") != "xor" or constant_integer(width) != 64 or distance is None:
        return None
    require_bits(value)
    if distance in ROW_SWAPS and chip in ROW_SWAPS[distance]:
        result = b.value("amdgpu.permlane_swap", value, row_length=distance)
    elif 0 <= distance < 32:
        result = b.value("amdgpu.swizzle_bitmode", value, and_mask=31, or_mask=0, xor_mask=distance)
    else:
        return None
    return [result, constant(b, 1, I1)]


@WORKGROUP_REDUCTIONS.on("gpu.func")
def expand_all_reduces(op: Operation, b: Rewriter, any_width: bool) -> Replacement:
    body = op.regions[0]
    inside = ops_named(op, "gpu.all_reduce")
    found = [each for each in inside if each.parent() is op and each.get("uniform")]
    if not found:
        return None
    loops = blocks_in_loops(body)
    repeated = {each for each in found if each.block in loops}  # before any block is split
    for reduction in found:
        WorkgroupReduction(op, reduction, b, any_width).expand(may_repeat=reduction in repeated)
    return op


@EXPANSIONS.on("gpu.subgroup_reduce")
def expand_subgroup_reduce(op: Operation, b: Rewriter, lanes: int) -> Replacement:
    if not op.get("uniform"):
        return None
    block = stated_block(op.ancestor(*FUNCTIONS) or op)
    if block is not None and prod(block) % lanes == 0:
        return reduce_subgroup(op, b, lanes, None)
    start = b.value("arith.muli", _subgroup_id(b, lanes), constant(b, lanes, INDEX))
    present = b.value("arith.index_cast", b.value("arith.subi", _threads(b), start), result=I32)
    return reduce_subgroup(op, b, lanes, present)


@EXPANSIONS.on("gpu.rotate")
def expand_rotate(op: Operation, b: Rewriter, lanes: int) -> Replacement:
    lane = b.value("arith.index_cast", b.value("gpu.lane_id"), result=I32)
    width = constant(b, op.get("width"))
    ahead = b.value("arith.addi", lane, constant(b, op.get("offset")))
    source = b.value("arith.remui", ahead, width)
    shuffle = b.create("gpu.shuffle", op.operands[0], source, constant(b, lanes), mode="idx")
    return [shuffle.result, b.value("arith.cmpi", lane, width, predicate="ult")]


@EXPANSIONS.on("gpu.subgroup_size")
def expand_subgroup_size(op: Operation, b: Rewriter, lanes: int) -> Replacement:
    return constant(b, lanes, INDEX)


def _per_axis(b: Rewriter, name: str) -> list[Value]:
    return [b.value(name, dimension=axis) for axis in AXES.cases]


def _threads(b: Rewriter) -> Value:
    width, height, depth = _per_axis(b, "gpu.block_dim")
    return b.value("arith.muli", b.value("arith.muli", width, height), depth)


@EXPANSIONS.on("gpu.subgroup_id")
def expand_subgroup_id(op: Operation, b: Rewriter, lanes: int) -> Replacement:
    return _subgroup_id(b, lanes)


def _subgroup_id(b: Rewriter, lanes: int) -> Value:
    (x, y, z), (width, height, _) = _per_axis(b, "gpu.thread_id"), _per_axis(b, "gpu.block_dim")
    row = b.value("arith.addi", b.value("arith.muli", z, height), y)
    thread = b.value("arith.addi", b.value("arith.muli", row, width), x)
    return b.value("arith.divui", thread, constant(b, lanes, INDEX))


@EXPANSIONS.on("gpu.num_subgroups")
def expand_num_subgroups(op: Operation, b: Rewriter, lanes: int) -> Replacement:
    return b.value("arith.ceildivui", _threads(b), constant(b, lanes, INDEX))


@UNEXPANDED.on("gpu.all_reduce", "gpu.subgroup_reduce", benefit=0)
def refuse_reduction(op: Operation, b: ConversionRewriter, state: Lowering) -> NoReturn:
    """Those that could be expanded are gone by now."""
    if not op.get("uniform"):
        raise Decline("it needs the keyword 'uniform', to promise that all threads reach it")
    if not op.regions:
        state.require_standalone()
    raise Decline("it must lie directly in a gpu.func; run --convert-scf-to-cf first")


@UNEXPANDED.on("gpu.rotate", "gpu.subgroup_id", "gpu.subgroup_size", "gpu.num_subgroups", benefit=0)
def refuse_unexpanded(op: Operation, b: ConversionRewriter, state: Lowering) -> None:
    state.require_standalone()
