"""Lowers the ops that make vectors and move their lanes."""

from __future__ import annotations

from barrierc.dialects.llvm.types import ArrayType, struct
from barrierc.dialects.vector.lanes import POISON_INDEX
from barrierc.ir.builtin.elements import written_out
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.addressing import index
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import constant, extract, insert, poison
from barrierc.passes.lowering.to_llvm.elementwise import require_llvm_floats, rows_of
from barrierc.rewrite.canonical.vector.building import position_of, vector_type
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()


def as_row(type: Type) -> VectorType:
    """A lowered type that has to be a plain vector."""
    if not isinstance(type, VectorType):
        raise Decline("it is lowered only for vectors of one dimension")
    return type


def result_row(op: Operation, b: ConversionRewriter) -> VectorType:
    return as_row(b.types.convert(op.results[0].type))


def _first_lane_everywhere(type: VectorType) -> list[int]:
    return [0] * written_out(type.shape[0])


def splat(b: ConversionRewriter, scalar: Value, type: VectorType) -> Value:
    blank = poison(b, type)
    first = b.value("llvm.insertelement", blank, scalar, constant(b, 0, I32))
    return b.fold("llvm.shufflevector", first, blank, mask=_first_lane_everywhere(type))


def _split_position(
    op: Operation, b: ConversionRewriter, whole: VectorType
) -> tuple[list[int], int | Value | None]:
    """The position among the rows, and the lane if the op reaches down to one."""
    position = position_of(op, b.group("dynamic_position"))
    lane = None
    if len(position) == whole.rank:
        lane = position.pop() if position else 0
    rows = [each for each in position if isinstance(each, int) and each != POISON_INDEX]
    if rows != position:
        raise Decline("only the last dimension of a vector can have a dynamic position")
    return rows, lane


def _lane_value(b: ConversionRewriter, lane: int | Value) -> Value:
    return lane if isinstance(lane, Value) else constant(b, lane, I64)


@PATTERNS.on("vector.extract", uniform=True)
def lower_extract(op: Operation, b: ConversionRewriter) -> Value:
    rows, lane = _split_position(op, b, op.type_of("source"))
    part = extract(b, b.operand("source"), *rows) if rows else b.operand("source")
    return part if lane is None else b.value("llvm.extractelement", part, _lane_value(b, lane))


@PATTERNS.on("vector.insert", uniform=True)
def lower_insert(op: Operation, b: ConversionRewriter) -> Value:
    rows, lane = _split_position(op, b, op.type_of("dest"))
    part, whole = b.operand("valueToStore"), b.operand("dest")
    if lane is not None:
        row = extract(b, whole, *rows) if rows else whole
        part = b.value("llvm.insertelement", row, part, _lane_value(b, lane))
    return insert(b, whole, part, *rows) if rows else part


@PATTERNS.on("vector.broadcast")
def lower_broadcast(op: Operation, b: ConversionRewriter) -> Value:
    if isinstance(op.type_of("source"), VectorType):
        raise Decline("--convert-vector-to-llvm has to unroll the broadcast of a vector first")
    type, scalar = b.types.convert(op.result.type), b.operand("source")
    if not isinstance(type, ArrayType):
        return splat(b, scalar, as_row(type))
    positions, row_type = rows_of(type)
    result = poison(b, type)
    first = b.value("llvm.insertelement", poison(b, row_type), scalar, constant(b, 0, I32))
    row = b.value("llvm.shufflevector", first, first, mask=_first_lane_everywhere(as_row(row_type)))
    for position in positions:
        result = insert(b, result, row, *position)
    return result


@PATTERNS.on("vector.shuffle", uniform=True)
def lower_shuffle(op: Operation, b: ConversionRewriter) -> Value:
    first, second = b.operands
    type, mask = b.types.convert(op.result.type), op.get("mask")
    if isinstance(type, VectorType) and first.type is second.type:
        return b.value("llvm.shufflevector", first, second, mask=mask)
    count = op.type_of("v1").shape[0]
    result = poison(b, type)
    for target, origin in enumerate(mask):
        source, at = (first, origin) if origin < count else (second, origin - count)
        if isinstance(type, VectorType):
            lane = b.value("llvm.extractelement", source, index(b, at))
            result = b.value("llvm.insertelement", result, lane, index(b, target))
        elif origin != POISON_INDEX:
            result = insert(b, result, extract(b, source, at), target)
    return result


@PATTERNS.on("vector.from_elements", uniform=True)
def lower_from_elements(op: Operation, b: ConversionRewriter) -> Value:
    result = poison(b, result_row(op, b))
    for at, element in enumerate(b.operands):
        result = b.value(
            "llvm.insertelement", result, element, constant(b, at, llvm_types(b).index)
        )
    return result


@PATTERNS.on("vector.to_elements")
def lower_to_elements(op: Operation, b: ConversionRewriter) -> list[list[Value]]:
    source, index_type = b.operand("source"), llvm_types(b).index
    as_row(source.type)
    unrolled(sum(element.is_used() for element in op.results))
    return [
        [b.value("llvm.extractelement", source, constant(b, at, index_type))]
        if element.is_used()
        else []
        for at, element in enumerate(op.results)
    ]


@PATTERNS.on("vector.bitcast", uniform=True)
def lower_bitcast(op: Operation, b: ConversionRewriter) -> Value:
    return b.value("llvm.bitcast", *b.operands, result=result_row(op, b))


@PATTERNS.on("vector.fma", uniform=True)
def lower_fma(op: Operation, b: ConversionRewriter) -> Value:
    require_llvm_floats(op, b)
    return b.value("llvm.intr.fmuladd", *b.operands, result=result_row(op, b))


@PATTERNS.on("vector.step", uniform=True)
def lower_step(op: Operation, b: ConversionRewriter) -> Value:
    return b.value("llvm.intr.stepvector", result=result_row(op, b))


@PATTERNS.on("vector.vscale")
def lower_vscale(op: Operation, b: ConversionRewriter) -> Value:
    return b.value("llvm.intr.vscale", result=llvm_types(b).index)


@PATTERNS.on("vector.scalable.extract", "vector.scalable.insert")
def lower_subvector(op: Operation, b: ConversionRewriter) -> Value:
    name = op.name.replace("vector.scalable", "llvm.intr.vector")
    return b.value(name, *reversed(b.operands), result=result_row(op, b), pos=op.get("pos"))


@PATTERNS.on("vector.interleave", uniform=True)
def lower_interleave(op: Operation, b: ConversionRewriter) -> Value:
    type = result_row(op, b)
    if type.is_scalable():
        return b.value("llvm.intr.vector.interleave2", *b.operands, result=type)
    half = written_out(type.shape[0]) // 2
    mask = [lane for at in range(half) for lane in (at, half + at)]
    return b.value("llvm.shufflevector", *b.operands, mask=mask)


@PATTERNS.on("vector.deinterleave", uniform=True)
def lower_deinterleave(op: Operation, b: ConversionRewriter) -> list[Value]:
    type, source = result_row(op, b), b.operand("source")
    if type.is_scalable():
        pair = b.value("llvm.intr.vector.deinterleave2", source, result=struct([type, type]))
        return [extract(b, pair, 0), extract(b, pair, 1)]
    blank, lanes = poison(b, source.type), list(range(written_out(vector_type(source).shape[0])))
    return [b.value("llvm.shufflevector", source, blank, mask=lanes[odd::2]) for odd in (0, 1)]
