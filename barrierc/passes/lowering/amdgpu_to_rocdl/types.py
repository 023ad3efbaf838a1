"""The LLVM types of amdgpu's types and memory spaces."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.amdgpu.layouts import GROUP_WORDS
from barrierc.dialects.amdgpu.sync import BarrierStateType
from barrierc.dialects.amdgpu.tdm import BaseType, DescriptorType, GatherBaseType
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm import addressing
from barrierc.passes.lowering.to_llvm.converter import LLVMTypes, llvm_types
from barrierc.passes.lowering.to_llvm.words import resized
from barrierc.rewrite.conversion.driver import ConversionRewriter

GROUP_TYPES = [vector(words, I32) for words in GROUP_WORDS]
LOWERED: dict[type[Type], Type | Sequence[Type]] = {
    BarrierStateType: I64,
    BaseType: GROUP_TYPES[0],
    GatherBaseType: GROUP_TYPES[0],
    DescriptorType: GROUP_TYPES,
}


class AMDTypes(LLVMTypes):
    space_dialects = (*LLVMTypes.space_dialects, "gpu", "amdgpu")

    def lower(self, type: Type) -> Type | Sequence[Type] | None:
        return LOWERED.get(type.__class__) or super().lower(type)


def element_pointer(
    op: Operation, b: ConversionRewriter, memref: str, indices: str, in_bounds: bool = False
) -> Value:
    """The address of the element that two of the op's operand groups name."""
    positions = [resized(b, index, llvm_types(b).index) for index in b.group(indices)]
    flags = addressing.IN_BOUNDS if in_bounds else ()
    return addressing.element_pointer(b, op.type_of(memref), b.operand(memref), positions, flags)
