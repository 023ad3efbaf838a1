"""How large a value of each type is in memory, and which memory a type points to."""

from __future__ import annotations

from contextvars import ContextVar
from functools import cache
from typing import Final

from barrierc.dialects.llvm import types as llvm
from barrierc.dialects.spirv import types as spirv
from barrierc.hardware.address_spaces import Memory
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import MemRefType, ShapedType, VectorType, element_of
from barrierc.ir.builtin.types import FloatType, bit_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type

SHARED: Final = Memory.SHARED
PRIVATE: Final = Memory.PRIVATE
GLOBAL: Final = Memory.GLOBAL
GENERIC: Final = Memory.GENERIC
LAYOUT: Final = ContextVar("LAYOUT", default=Chip().layout)  # of the kernel that is being checked

_OPAQUE_SIZE: Final = 8  # of the types that stand for a barrier's state
_WIDEST_INTEGER: Final = 1 << 12
MOST_SCALARS: Final = 1 << 16


@cache
def space_of(type: Type) -> str:
    """Empty for a type that is no pointer or memref."""
    memory = Chip().memory_of(type)
    return GLOBAL if memory == Memory.CONSTANT else memory


def is_pointer(type: Type) -> bool:
    return isinstance(type, (llvm.PointerType, spirv.PointerType))


def is_float(type: Type) -> bool:
    return not isinstance(type, MemRefType) and isinstance(element_of(type), FloatType)


def lane_count(type: Type) -> int:
    """0 for a scalar."""
    return type.element_count() if isinstance(type, VectorType) else 0


def width_of(type: Type) -> int:
    """The bits in a scalar, or in one lane of a vector."""
    return bit_width(element_of(type)) or 8 * _OPAQUE_SIZE


def stored_size(type: Type) -> int:
    """The bytes that a load or store touches."""
    if is_pointer(element_of(type)):
        return LAYOUT.get().store_size(type)
    if isinstance(type, VectorType) or bit_width(type):
        return (width_of(type) * (lane_count(type) or 1) + 7) // 8
    return size_of(type)


def size_of(type: Type) -> int:
    """The distance between neighbours in an array."""
    try:
        return LAYOUT.get().size(type)
    except Invalid:
        return _OPAQUE_SIZE


def part_count(type: Type) -> int:
    if isinstance(type, (llvm.StructType, spirv.StructType)):
        return len(type.elements)
    if isinstance(type, llvm.ArrayType):
        return type.count
    return type.length if isinstance(type, spirv.ArrayType) else lane_count(type)


@cache
def scalar_count(type: Type) -> int:
    """The numbers and pointers in a value, at least one for each part."""
    if is_struct(type):
        return sum(scalar_count(part_type(type, at)) for at in range(part_count(type))) or 1
    return part_count(type) * scalar_count(part_type(type)) if part_count(type) else 1


@cache
def why_unfollowed(type: Type) -> str:
    """Empty if a thread can hold a value of this type."""
    if isinstance(type, VectorType) and type.is_scalable():
        return "the length of a scalable vector is unknown"
    if scalar_count(type) > MOST_SCALARS:
        return f"a value of more than {MOST_SCALARS} elements is too large to follow"
    if width_of(type) > _WIDEST_INTEGER:
        return f"an integer of more than {_WIDEST_INTEGER} bits is too large to follow"
    return ""


def is_struct(type: Type) -> bool:
    return isinstance(type, (llvm.StructType, spirv.StructType))


def part_type(type: Type, index: int = 0) -> Type:
    if isinstance(type, (llvm.StructType, spirv.StructType)):
        return type.elements[index]
    if isinstance(type, spirv.MatrixType):
        return spirv.part_type(type)
    assert isinstance(type, (llvm.ArrayType, spirv.ArrayType, spirv.RuntimeArrayType, ShapedType))
    return type.element


def stride_of(array: Type) -> int:
    stated = array.stride if isinstance(array, (spirv.ArrayType, spirv.RuntimeArrayType)) else 0
    return stated or size_of(part_type(array))


def offset_of(struct: Type, index: int) -> int:
    return LAYOUT.get().offsets(struct)[index]


def array_shape(type: Type) -> tuple[list[int], int]:
    """The extents of nested arrays, and the size of their innermost element."""
    shape, size = [], size_of(type)
    while isinstance(type, (llvm.ArrayType, spirv.ArrayType)):
        shape.append(part_count(type))
        type, size = type.element, stride_of(type)
    return shape, 0 if is_struct(type) else size
