"""Pointers to the elements of a memref that has become a SPIR-V pointer."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.spirv.types import ArrayType, PointerType, StructType, part_type
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.passes.lowering.to_spirv.converter import types_of
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.rewrite_cache import record_rewrite
from barrierc.rewrite.patterns import Decline


def integer_constant(b: Builder, number: int, type: Type) -> Value:
    return b.value("spirv.Constant", result=type, value=integer_attr(number, type))


def stored_element(pointer: Type) -> Type:
    """What the array behind a converted memref holds: a word, where elements are packed."""
    assert isinstance(pointer, PointerType)
    held = pointer.pointee
    if isinstance(held, StructType):
        return part_type(part_type(held))
    return held.element if isinstance(held, ArrayType) else held


def linear_index(b: ConversionRewriter, type: MemRefType, indices: Sequence[Value]) -> Value:
    strides, offset = type.strides_and_offset() or ((), DYNAMIC)
    if DYNAMIC in (*strides, offset):
        raise Decline(f"a SPIR-V pointer does not carry the strides or offset of '{type}'")
    if len(indices) != type.rank:
        raise Decline(f"'{type}' needs one index for each dimension")
    index_type = types_of(b).index
    total = integer_constant(b, offset, index_type)
    for index, stride in zip(indices, strides, strict=True):
        step = b.fold("spirv.IMul", index, integer_constant(b, stride, index_type))
        total = b.fold("spirv.IAdd", step, total)
    return total


def element_path(b: ConversionRewriter, type: MemRefType, indices: Sequence[Value]) -> list[Value]:
    """The indices that lead from the converted memref to an element."""
    paths = types_of(b).paths
    is_general = not any(index.defined_by("spirv.Constant") for index in indices)  # nothing folds
    if is_general and (cached := paths.get(type)):
        return cached.replay(b, list(indices))
    start = len(b.pending)
    path = _compute_path(b, type, indices)
    if is_general:
        paths[type] = record_rewrite(list(indices), b.pending[start:], path)
    return path


def _compute_path(b: ConversionRewriter, type: MemRefType, indices: Sequence[Value]) -> list[Value]:
    types = types_of(b)
    if types.environment.is_kernel:
        return [linear_index(b, type, indices)]
    zero = integer_constant(b, 0, types.index)
    is_first = not indices and type.layout is None
    return [zero, zero if is_first else linear_index(b, type, indices)]


def follow_path(b: ConversionRewriter, base: Value, path: Sequence[Value]) -> Value:
    assert isinstance(base.type, PointerType)
    result = PointerType.of(stored_element(base.type), base.type.storage_class)
    if isinstance(base.type.pointee, (StructType, ArrayType)):
        return b.value("spirv.AccessChain", base, path, result=result)
    return b.value("spirv.PtrAccessChain", base, path[0], [], result=result)


def element_pointer(
    b: ConversionRewriter, type: MemRefType, base: Value, indices: Sequence[Value]
) -> Value:
    """`type` is the original memref's; `base` and `indices` are converted."""
    return follow_path(b, base, element_path(b, type, indices))
