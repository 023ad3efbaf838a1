"""What NVIDIA's matrix ops do to shared memory: ldmatrix, wmma and wgmma."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

from barrierc.check import memory
from barrierc.check.allocations import Span
from barrierc.check.clocks import EVERYTHING, RELAXED, Gather
from barrierc.check.code import Code
from barrierc.check.gates import Generation, Use, gate_for, use_gate
from barrierc.check.layout import size_of
from barrierc.check.models import model, not_modelled
from barrierc.check.models.gpu import matrix_rows, warp_product
from barrierc.check.models.memref import element, rows_of
from barrierc.check.queues import Engine, Queue, warp_queue
from barrierc.check.threads import Steps, Thread
from barrierc.check.values import Datum, Unknown, known
from barrierc.ir.tree import Operation

WGMMA: Final = Engine("wgmma", "nvvm.wgmma.wait.group.sync.aligned", by_proxy=True)

_ROW: Final = 16  # bytes in a row of the 8-row matrices that all these ops are made of
_GROUP_WARPS: Final = 4
_SWIZZLE_WIDTHS: Final = (_ROW, 128, 64, 32)
_WARP_GROUP: Final = "the four warps of a warp group"
_BITS: Final = {"b1": 1, "s4": 4, "u4": 4, "f16": 16, "bf16": 16, "f64": 64}
_BITS.update(dict.fromkeys(("tf32", "f32", "s32"), 32))

model(
    "nvgpu.mma.sync nvgpu.mma.sp.sync nvvm.mma.sync nvvm.mma.sp.sync nvvm.wmma.mma",
    "nvvm.mma.block_scale nvvm.mma.sp.block_scale nvvm.movmatrix",
)(warp_product)


def _write_row_access(c: Code, pointer: str, rows: int) -> None:
    """Each of the first lanes gives the address of one row."""
    c.require_whole_warp()
    with c.under(f"if t.lane < {rows}"):
        c.line(c.invoke(memory.read if c.op.results else memory.write, pointer, _ROW))
    c.give_unknown("data that is loaded from shared memory")


@model("nvgpu.ldmatrix")
def load_tiles(c: Code) -> None:
    _write_row_access(c, element(c, "srcMemref"), 8 * c.op.get("numTiles"))


@model("nvvm.ldmatrix nvvm.stmatrix")
def matrix_by_rows(c: Code) -> None:
    op = c.op
    rows = op.get("num") * op.get("shape").m if op.results else 8 * len(op.group("sources"))
    _write_row_access(c, c["ptr"], rows)


@model("nvvm.wmma.load nvvm.wmma.store")
def fragment(c: Code) -> None:
    op, bits = c.op, _BITS.get(c.op.get("eltype"), 8)
    extents = {"a": "mk", "b": "kn"}.get(op.get("frag") if op.results else "", "mn")
    rows, columns = [
        op.get(each) for each in (extents if op.get("layout") == "row" else extents[::-1])
    ]
    stride = f"{c['stride']} * {bits} // 8"
    c.require_whole_warp()
    c.run(matrix_rows, c["ptr"], rows, columns * bits // 8, stride, not op.results)


def _queue(t: Thread) -> Queue:
    """A warp group has one, which its first warp keeps."""
    return warp_queue(t.machine.warps[t.warp.number // _GROUP_WARPS * _GROUP_WARPS].lanes[0], WGMMA)


def _act(
    op: Operation, spans: Sequence[Span], commits: bool, leaving: int | None, generation: Generation
) -> None:
    lanes = generation.lanes()
    t, queue = lanes[0], _queue(lanes[0])
    if spans:  # the group reads as one, so what any of its threads may read, it may
        gather, own = Gather(), t.view
        for lane in lanes:
            gather.add(lane.stamp(), EVERYTHING)
        t.view, transfer = gather.close(), queue.start()
        t.machine.budget.spend(op, len(spans))
        for pointer, size in spans:
            transfer.read(t, op, pointer, size)
        t.view = own
    if commits:
        queue.commit()
    if leaving is not None:
        queue.wait_for_groups(lanes, op, leaving)


def _in_warp_group(
    t: Thread, op: Operation, spans: Datum, commits: bool, leaving: int | None
) -> Steps:
    number = t.warp.number // _GROUP_WARPS
    gate = gate_for(t, ("warp group", number), f"warp group {number}")
    gate.members = t.machine.warps[number * _GROUP_WARPS :][:_GROUP_WARPS]
    if t is gate.members[0].lanes[0]:
        gate.current.then = partial(_act, op, list(spans()) if spans else (), commits, leaving)
    yield from use_gate(t, op, gate, Use(RELAXED, uniform=True))
    return _ACCUMULATOR


_ACCUMULATOR: Final = Unknown("the result of a matrix product")


@model("nvvm.wgmma.fence.aligned", counts=_WARP_GROUP, orders="registers, which are not checked")
def fence(c: Code) -> None:
    c.run(_in_warp_group, None, False, None)


@model("nvvm.wgmma.commit.group.sync.aligned", counts=_WARP_GROUP, orders="nothing")
def commit(c: Code) -> None:
    c.run(_in_warp_group, None, True, None)


@model(
    "nvvm.wgmma.wait.group.sync.aligned",
    counts="the warp group's groups of products",
    orders="the reads of all but the newest groups before the warp group's later accesses",
)
def wait(c: Code) -> None:
    c.run(_in_warp_group, None, False, c.op.get("group"))


def _operand_spans(
    t: Thread, op: Operation, descriptor: Datum, extent: int, bits: int, transposed: bool
) -> Iterator[Span]:
    """The 32 bytes along K of each of `extent` rows, by PTX's canonical layouts."""
    known(op, "a matrix descriptor", descriptor)
    start, leading, stride = [(descriptor >> at & 0x3FFF) * _ROW for at in (0, 16, 32)]
    width = _SWIZZLE_WIDTHS[descriptor >> 62]
    allocation, _ = t.machine.addresses.pointer_to(start)
    per_row = width // _ROW
    if not transposed:
        step = _ROW if per_row > 1 else leading
        offsets = [
            r // 8 * stride + r % 8 * width + k * step for r in range(extent) for k in (0, 1)
        ]
    else:
        across, down = (leading, stride) if per_row > 1 else (stride, leading)
        offsets = [
            at // per_row * across + at % per_row * _ROW + k // 8 * down + k % 8 * width
            for at in range(extent * bits // 8 // _ROW)
            for k in range(16)
        ]
    for address in [start + offset for offset in offsets]:
        offset = (address ^ (address >> 7 & per_row - 1) * _ROW) - allocation.address
        yield (allocation, offset), _ROW


def _product_spans(t: Thread, op: Operation, first: Datum, second: Datum) -> Iterator[Span]:
    shape, bits = op.get("shape"), _BITS.get(op.get("typeA"), 8)
    yield from _operand_spans(t, op, first, shape.m, bits, op.get("layoutA") == "col")
    yield from _operand_spans(t, op, second, shape.n, bits, op.get("layoutB") == "row")


_UNTIL_WAITED: Final = "nothing: it reads its operands until a wait covers its group"


@model("nvvm.wgmma.mma_async", counts=_WARP_GROUP, orders=_UNTIL_WAITED)
def product(c: Code) -> None:
    spans = c.call(partial, _product_spans, "t", c.op, c["descriptorA"], c["descriptorB"])
    c.run(_in_warp_group, spans, False, None)


@model("nvgpu.warpgroup.generate.descriptor")
def describe(c: Code) -> None:
    c.alias(c.op.value("tensor"))


def _tile_spans(op: Operation, *tiles: Datum) -> Iterator[Span]:
    for tile, operand in zip(tiles, ("descriptorA", "descriptorB")):
        type = op.type_of(operand).tensor
        known(op, "a matrix descriptor", tile)
        yield from rows_of(tile, type.rank, size_of(type.element))


@model("nvgpu.warpgroup.mma", counts=_WARP_GROUP, orders=_UNTIL_WAITED + ", as `waitGroup` may")
def tile_product(c: Code) -> None:
    spans = c.call(partial, _tile_spans, c.op, c["descriptorA"], c["descriptorB"])
    c.run(_in_warp_group, spans, True, c.op.get("waitGroup"))


def _store_accumulator(
    t: Thread, op: Operation, memref: Datum, rows: int, columns: int, size: int
) -> None:
    """A thread holds two rows of every 64, and two neighbouring columns of every 8."""
    t.machine.budget.spend(op, -(-rows // 32) * -(-columns // 8))
    first = t.warp.number % _GROUP_WARPS * 16 + t.lane // 4
    for row in [each + half for each in range(first, rows, 64) for half in (0, 8)]:
        for column in range(t.lane % 4 * 2, columns, 8):
            memory.write(t, op, memory.outside(t, op, memref, (row, column)), 2 * size)


@model("nvgpu.warpgroup.mma.store")
def store_accumulator(c: Code) -> None:
    type = c.op.type_of("matrixD").fragmented
    if type.rank != 2:
        not_modelled(c)
        return
    c.run(_store_accumulator, c["dstMemref"], *type.shape, size_of(type.element))
