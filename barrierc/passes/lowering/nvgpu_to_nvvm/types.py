"""What nvgpu's types become, and the operands that several rules need."""

from collections.abc import Sequence

from barrierc.dialects.llvm.types import pointer, struct
from barrierc.dialects.nvgpu.matrices import WARPGROUP_ROWS, WARPGROUP_SIZE
from barrierc.dialects.nvgpu.types import (
    Accumulator,
    BarrierGroup,
    BarrierToken,
    CopyToken,
    MatrixDescriptor,
    TensorMap,
    is_shared,
)
from barrierc.dialects.nvvm.matrix import HALF_PAIR
from barrierc.hardware.address_spaces import SHARED
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.shaped import MemRefType, VectorType, memref
from barrierc.ir.builtin.types import F16, F32, I32, I64
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.nvvm.types import NvidiaTypes
from barrierc.passes.lowering.to_llvm.addressing import element_pointer
from barrierc.passes.lowering.to_llvm.words import resized
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.limits import MOST_UNROLLED
from barrierc.rewrite.patterns import Decline

_PLAIN: dict[type, Type] = {
    CopyToken: I32,
    BarrierToken: I64,
    MatrixDescriptor: I64,
    TensorMap: pointer(),
}


class NVGPUTypes(NvidiaTypes):
    def lower(self, type: Type) -> Type | Sequence[Type] | None:
        if isinstance(type, BarrierGroup):
            return self.convert(storage_of(type))
        if isinstance(type, Accumulator):
            return _accumulator(type.fragmented)
        return _PLAIN.get(type.__class__) or super().lower(type)


def storage_of(group: BarrierGroup) -> MemRefType:
    return memref(
        [group.count], I64, None, integer_attr(SHARED) if is_shared(group.space) else None
    )


def _accumulator(matrix: VectorType) -> Type:
    """One struct of registers for each band of rows that one instruction computes."""
    if matrix.rank != 2 or matrix.is_scalable() or matrix.element not in (F16, F32, I32):
        raise Decline(f"a warp group cannot accumulate '{matrix}'")
    rows, columns = matrix.shape
    if rows % WARPGROUP_ROWS or columns % 8 or columns > 256:
        raise Decline(f"'{matrix}' is no whole number of a warp group's tiles")
    if rows * columns > MOST_UNROLLED * WARPGROUP_SIZE:
        raise Decline(f"'{matrix}' is far too large for a warp group's registers")
    halves = matrix.element is F16
    band = struct([HALF_PAIR] * (columns // 4) if halves else [matrix.element] * (columns // 2))
    return struct([band] * (rows // WARPGROUP_ROWS))


def word(b: ConversionRewriter, number: Value) -> Value:
    """A lowered index as an i32."""
    return resized(b, number, I32)


def wide(b: ConversionRewriter, number: int) -> Value:
    """An i64 constant, spelled as upstream spells it."""
    return b.value("llvm.mlir.constant", result=I64, value=integer_attr(number, I32))


def address(op: Operation, b: ConversionRewriter, buffer: str, indices: str = "") -> Value:
    """That of an element of a memref operand; with no `indices`, of its first."""
    type = op.type_of(buffer)
    if indices and op.signature.count(indices) != type.rank:
        raise Decline(f"'{type}' needs {type.rank} indices")
    return element_pointer(b, type, b.operand(buffer), b.group(indices) if indices else [])


def barrier_address(op: Operation, b: ConversionRewriter) -> Value:
    storage = storage_of(op.type_of("barriers"))
    return element_pointer(b, storage, b.operand("barriers"), b.group("mbarId"))
