"""Addresses and sizes of lowered memrefs."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.types import pointer
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import (
    ALIGNED,
    ALLOCATED,
    OFFSET,
    SIZES,
    STRIDES,
    Descriptor,
    gep,
    index_constant,
    layout_of,
)
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline

IN_BOUNDS = ("inbounds", "nuw")


def index(b: ConversionRewriter, number: int) -> Value:
    """A constant of the lowered index type."""
    return index_constant(b, number, llvm_types(b).index)


def access_flags(type: MemRefType) -> Sequence[str]:
    """An access stays in bounds. Its offset is unsigned only where no stride can be negative."""
    return IN_BOUNDS if min(layout_of(type)[0], default=0) >= 0 else ("inbounds",)


def _may_step_back(type: MemRefType) -> bool:
    """A stride that a layout leaves dynamic may be negative."""
    strides = layout_of(type)[0]
    return type.layout is not None and any(each == DYNAMIC or each < 0 for each in strides)


def buffer_pointer(b: ConversionRewriter, type: MemRefType, descriptor: Value) -> Value:
    """The address of the first element."""
    fields = Descriptor(b, descriptor)
    aligned, offset = fields.aligned(), layout_of(type)[1]
    if offset == 0:
        return aligned
    distance = fields.offset() if offset == DYNAMIC else index(b, offset)
    return gep(b, aligned, b.types.convert(type.element), distance)


def element_pointer(
    b: ConversionRewriter,
    type: MemRefType,
    descriptor: Value,
    indices: Sequence[Value],
    flags: Sequence[str] = (),
) -> Value:
    """The address of an element. `flags` are the GEP's, and carry over to the arithmetic."""
    if len(indices) > type.rank:
        raise Decline(f"{len(indices)} indices are too many for '{type}'")
    if _may_step_back(type):
        flags = [flag for flag in flags if flag != "nuw"]
    base = buffer_pointer(b, type, descriptor)
    overflow = ["nsw"] * ("inbounds" in flags or "nusw" in flags) + ["nuw"] * ("nuw" in flags)
    distance: Value | None = None
    for axis, (step, stride) in enumerate(zip(indices, layout_of(type)[0], strict=False)):
        if stride != 1:
            scale = (
                Descriptor(b, descriptor).stride(axis) if stride == DYNAMIC else index(b, stride)
            )
            step = b.value("llvm.mul", step, scale, overflowFlags=overflow)
        if distance is not None:
            step = b.value("llvm.add", distance, step, overflowFlags=overflow)
        distance = step
    if distance is None:
        return base
    return gep(b, base, b.types.convert(type.element), distance, flags=flags)


def size_in_bytes(b: ConversionRewriter, element: Type, count: Value | int = 1) -> Value:
    """That of `count` elements, left for LLVM to work out."""
    null = b.value("llvm.mlir.zero", result=pointer())
    end = gep(b, null, b.types.convert(element), count)
    return b.value("llvm.ptrtoint", end, result=llvm_types(b).index)


def contiguous_layout(
    b: ConversionRewriter, type: MemRefType, dynamic_sizes: Sequence[Value]
) -> tuple[list[Value], list[Value], Value]:
    """The sizes, the row-major strides and the number of elements."""
    given = iter(dynamic_sizes)
    sizes = [next(given) if size == DYNAMIC else index(b, size) for size in type.shape]
    strides: list[Value] = []
    count, known = index(b, 1), 1
    for size, stated in zip(reversed(sizes), reversed(type.shape), strict=True):
        strides.insert(0, count)
        was_one = known == 1
        known = DYNAMIC if DYNAMIC in (known, stated) else known * stated
        if was_one:
            count = size
        else:
            count = b.value("llvm.mul", count, size) if known == DYNAMIC else index(b, known)
    return sizes, strides, count


def new_descriptor(
    b: ConversionRewriter,
    type: MemRefType,
    allocated: Value,
    aligned: Value,
    sizes: Sequence[Value],
    strides: Sequence[Value],
) -> Value:
    """The descriptor of a whole allocation."""
    made = Descriptor.blank(b, b.types.convert(type))
    made.set(allocated, ALLOCATED).set(aligned, ALIGNED).set(0, OFFSET)
    for field, values in ((SIZES, sizes), (STRIDES, strides)):
        for axis, value in enumerate(values):
            made.set(value, field, axis)
    return made.value
