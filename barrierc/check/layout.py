"""How large a value of each type is in memory, and which memory a type points to."""

from __future__ import annotations

from functools import cache
from math import prod
from typing import Final

from barrierc.dialects.gpu.attributes import ADDRESS_SPACE
from barrierc.dialects.llvm import types as llvm
from barrierc.dialects.spirv import types as spirv
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import MemRefType, ShapedType, VectorType, element_of
from barrierc.ir.builtin.types import ComplexType, FloatType, bit_width
from barrierc.ir.terms import Type

SHARED: Final = "workgroup"
PRIVATE: Final = "private"
GLOBAL: Final = "global"
GENERIC: Final = "generic"

_NUMBERED_SPACES: Final = {0: GENERIC, 3: SHARED, 5: PRIVATE}
_STORAGE_CLASSES: Final = {
    "Workgroup": SHARED,
    "Generic": GENERIC,
    **dict.fromkeys(("Function", "Private", "Input"), PRIVATE),
}
_OPAQUE_SIZE: Final = 8  # of pointers, and of the types that stand for a barrier's state
_WIDEST_INTEGER: Final = 1 << 12
MOST_SCALARS: Final = 1 << 16


@cache
def space_of(type: Type) -> str:
    """Empty for a type that is no pointer or memref."""
    if isinstance(type, VectorType):
        return space_of(type.element)
    if isinstance(type, llvm.PointerType):
        return _NUMBERED_SPACES.get(type.address_space, GLOBAL)
    if isinstance(type, spirv.PointerType):
        return _STORAGE_CLASSES.get(type.storage_class, GLOBAL)
    if not isinstance(type, MemRefType):
        return ""
    if type.space is None:
        return GENERIC
    if isinstance(type.space, IntegerAttr):
        return _NUMBERED_SPACES.get(type.space.value, GLOBAL)
    if ADDRESS_SPACE.accepts(type.space):
        space: str = ADDRESS_SPACE.decode(type.space)
        return space if space in (SHARED, PRIVATE) else GLOBAL
    return SHARED if str(type.space) == "#spirv.storage_class<Workgroup>" else GLOBAL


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
    if isinstance(type, VectorType) or bit_width(type):
        return (width_of(type) * (lane_count(type) or 1) + 7) // 8
    return size_of(type)


def size_of(type: Type) -> int:
    """The distance between neighbours in an array."""
    return _measure(type)[0]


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
    return _measure(struct)[2][index]


def array_shape(type: Type) -> tuple[list[int], int]:
    """The extents of nested arrays, and the size of their innermost element."""
    shape, size = [], size_of(type)
    while isinstance(type, (llvm.ArrayType, spirv.ArrayType)):
        shape.append(part_count(type))
        type, size = type.element, stride_of(type)
    return shape, 0 if is_struct(type) else size


@cache
def _measure(type: Type) -> tuple[int, int, list[int]]:
    """The size, the alignment, and the offsets of a struct's members."""
    if isinstance(type, (llvm.ArrayType, spirv.ArrayType, spirv.RuntimeArrayType)):
        return part_count(type) * stride_of(type), _measure(type.element)[1], []
    if isinstance(type, (llvm.StructType, spirv.StructType)):
        end, widest, offsets = 0, 1, []
        for index, member in enumerate(type.elements):
            size, alignment, _ = _measure(member)
            if isinstance(type, llvm.StructType) and type.packed:
                alignment = 1
            stated = type.members[index][1] if isinstance(type, spirv.StructType) else None
            offsets.append(end + -end % alignment if stated is None else stated)
            end, widest = max(end, offsets[-1] + size), max(widest, alignment)
        return end + -end % widest, widest, offsets
    if isinstance(type, ComplexType):
        return 2 * size_of(type.element), size_of(type.element), []
    if isinstance(type, spirv.MatrixType):
        return prod(type.shape) * size_of(type.element), size_of(type.element), []
    if isinstance(type, VectorType) or bit_width(type):
        size = 1 << (max(stored_size(type), 1) - 1).bit_length()
        return size, size, []
    return _OPAQUE_SIZE, _OPAQUE_SIZE, []
