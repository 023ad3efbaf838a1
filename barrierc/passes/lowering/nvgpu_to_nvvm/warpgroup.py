"""A warp group's products. An accumulator is a struct of bands, each of 64 rows."""

from barrierc.dialects.nvgpu.matrices import (
    DEPTH_BITS,
    FACTORS,
    WARPGROUP_ROWS,
    descriptor_fields,
    descriptor_steps,
    factor_bits,
)
from barrierc.dialects.nvvm.matrix import ShapeAttr
from barrierc.hardware.chip import WARP_SIZE
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import float_attr, integer_attr
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import I1, I32, I64, INDEX, FloatType
from barrierc.ir.tree import Operation, Value
from barrierc.ir.verifier import verify
from barrierc.passes.lowering.nvgpu_to_nvvm.types import address, wide
from barrierc.passes.lowering.to_llvm.descriptors import constant, extract, insert, poison
from barrierc.passes.lowering.to_llvm.elementwise import filled
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Decline, Patterns, Replacement

PATTERNS = Patterns()


@PATTERNS.on("nvgpu.warpgroup.generate.descriptor")
def describe(op: Operation, b: ConversionRewriter) -> Replacement:
    map = op.type_of("tensorMap")
    if not map.tensor.rank:
        raise Decline("its tensor map has no dimensions")
    fields = descriptor_fields(map)

    def shift(name: str, value: Value, bits: int) -> Value:
        return b.value(name, value, constant(b, bits, I64))

    made = {position: constant(b, fields[position], I64) for position in (32, 16)}
    start = b.value("llvm.ptrtoint", address(op, b, "tensor"), result=I64)
    made[0] = shift("llvm.lshr", shift("llvm.shl", start, 46), 50)  # bits 4 to 17
    descriptor = constant(b, 0, I64)
    for position in (*fields, 0):
        value = made.get(position) or constant(b, fields[position], I64)
        descriptor = b.value("llvm.or", descriptor, shift("llvm.shl", value, position))
    return descriptor


@PATTERNS.on("nvgpu.warpgroup.mma.init.accumulator")
def clear(op: Operation, b: ConversionRewriter) -> Replacement:
    type: Any = b.types.convert(op.result.type)
    register = type.elements[0].elements[0]
    lane = element_of(register)
    zero = float_attr(0, lane) if isinstance(lane, FloatType) else integer_attr(0, lane)
    zeros, result = filled(b, register, zero), poison(b, type)
    bands: list[Value] = []
    for index, band_type in enumerate(type.elements):
        band = extract(b, result, index)
        for position in range(len(band_type.elements)):
            band = insert(b, band, zeros, position)
        bands.append(band)
    return _join(b, result, bands)


def _join(b: ConversionRewriter, accumulator: Value, bands: list[Value]) -> Value:
    for index, band in enumerate(bands):
        accumulator = insert(b, accumulator, band, index)
    return accumulator


def _advance(b: ConversionRewriter, descriptor: Value, units: int) -> Value:
    return b.value("llvm.add", descriptor, wide(b, units)) if units else descriptor


@PATTERNS.on("nvgpu.warpgroup.mma")
def multiply(op: Operation, b: ConversionRewriter) -> Replacement:
    left, right = op.type_of("descriptorA").tensor, op.type_of("descriptorB").tensor
    (rows, total_depth), columns = left.shape, right.shape[1]
    depth = DEPTH_BITS // factor_bits(left.element)
    if total_depth <= 0 or total_depth % depth:
        raise Decline(f"the columns of A must be a multiple of {depth}")
    unrolled(rows // WARPGROUP_ROWS * total_depth // depth)
    names = {**FACTORS, I1: "b1"}
    attributes: dict[str, Any] = {
        "shape": ShapeAttr.of(WARPGROUP_ROWS, columns, depth),
        "typeA": names.get(left.element, str(left.element)),
        "typeB": names.get(right.element, str(right.element)),
        "typeD": str(op.type_of("matrixC").fragmented.element),
        **dict.fromkeys(("scaleA", "scaleB", "scaleD"), "one"),
        "layoutA": "col" if op.get("transposeA") else "row",
        "layoutB": "row" if op.get("transposeB") else "col",
        "satfinite": "wrapped",
    }

    sums = b.operand("matrixC")
    b.create("nvvm.wgmma.fence.aligned")
    result = poison(b, sums.type)
    bands: list[Value] = []
    for steps in descriptor_steps(left):
        band = extract(b, sums, len(bands))
        for a_step, b_step in steps:
            first = _advance(b, b.operand("descriptorA"), a_step)
            second = _advance(b, b.operand("descriptorB"), b_step)
            product = b.create(
                "nvvm.wgmma.mma_async", band, first, second, results=[band.type], **attributes
            )
            verify(product)  # only nvvm knows which types can be transposed
            band = product.result
        bands.append(band)
    result = _join(b, result, bands)
    b.create("nvvm.wgmma.commit.group.sync.aligned")
    b.create("nvvm.wgmma.wait.group.sync.aligned", group=op.get("waitGroup"))
    return result


@PATTERNS.on("nvgpu.warpgroup.mma.store")
def store(op: Operation, b: ConversionRewriter) -> Replacement:
    target = op.value("dstMemref")
    if op.type_of("dstMemref").rank != 2:
        raise Decline("its destination must have rank 2")
    rows, columns = op.type_of("dstMemref").shape
    for index, top in enumerate(range(0, rows, WARPGROUP_ROWS)):
        _store_band(b, extract(b, b.operand("matrixD"), index), target, top, columns)
    return []


def _store_band(b: ConversionRewriter, band: Value, target: Value, top: int, columns: int) -> None:
    """A warp has 16 rows. In each tile of 8 by 8, four lanes share a row, with two columns each."""

    def add(first: Value, second: Value) -> Value:
        return b.value("llvm.add", first, second)

    def times(first: Value, second: Value) -> Value:
        return b.value("llvm.mul", first, second)

    def as_index(value: Value) -> Value:
        return b.value("arith.index_cast", value, result=INDEX)

    one, two, four, eight, sixteen, lanes = [
        constant(b, each, I32) for each in (1, 2, 4, 8, 16, WARP_SIZE)
    ]
    thread = b.value("nvvm.read.ptx.sreg.tid.x")
    lane, warp = b.value("llvm.urem", thread, lanes), b.value("llvm.udiv", thread, lanes)
    quad, member = b.value("llvm.udiv", lane, four), b.value("llvm.urem", lane, four)
    first_column, first_row = times(member, two), add(quad, times(warp, sixteen))
    if top:
        first_row = add(first_row, constant(b, top, I32))
    for half in range(2):
        row = add(first_row, times(constant(b, half, I32), eight))
        for tile in range(columns // 8):
            column = add(first_column, times(constant(b, tile, I32), eight))
            y, xs = as_index(row), [as_index(column), as_index(add(column, one))]
            pair = [extract(b, band, 4 * tile + 2 * half + side) for side in (0, 1)]
            for value, x in zip(pair, xs, strict=True):
                b.create("memref.store", value, target, [y, x])
