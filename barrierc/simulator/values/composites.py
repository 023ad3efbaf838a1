"""Structs and arrays of any dialect, which a register holds as tuples."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Final

from barrierc.dialects.llvm import types as llvm
from barrierc.dialects.spirv import types as spirv
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin.shaped import ShapedType
from barrierc.ir.builtin.types import ComplexType
from barrierc.ir.terms import Type
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.values.unknown import Datum

STRUCTS: Final = (llvm.StructType, spirv.StructType)
ARRAYS: Final = (llvm.ArrayType, spirv.ArrayType, spirv.RuntimeArrayType)
_MOST_MEMBERS: Final = 1 << 16


def member_type(type: Type, index: int = 0) -> Type:
    """Also of a vector."""
    if isinstance(type, STRUCTS):
        return type.elements[index]
    if isinstance(type, spirv.MatrixType):
        return type.column
    assert isinstance(type, (*ARRAYS, ShapedType, ComplexType))
    return type.element


def member_count(type: Type) -> int | None:
    """None for a type that is no composite."""
    if isinstance(type, STRUCTS):
        return len(type.elements)
    if isinstance(type, llvm.ArrayType):
        return type.count
    if isinstance(type, spirv.ArrayType):
        return type.length
    if isinstance(type, spirv.MatrixType):
        return type.columns
    return 2 if isinstance(type, ComplexType) else None


@cache
def _leaf_count(type: Type) -> int:
    count = member_count(type)
    if isinstance(type, STRUCTS):
        return max(sum(map(_leaf_count, type.elements)), 1)
    return 1 if not count else count * _leaf_count(member_type(type))


def members_of(type: Type) -> list[Type] | None:
    count = member_count(type)
    if count is not None and _leaf_count(type) > _MOST_MEMBERS:
        raise Unsupported(f"a value of {_leaf_count(type)} members is too large to follow")
    return None if count is None else [member_type(type, at) for at in range(count)]


def member_offset(layout: DataLayout, type: Type, index: int) -> int:
    if isinstance(type, STRUCTS):
        return layout.offsets(type)[index]
    return index * (getattr(type, "stride", 0) or layout.size(member_type(type)))


def array_shape(layout: DataLayout, type: Type) -> tuple[list[int], int]:
    """The extents of nested arrays, and the size of their element unless that is a struct."""
    shape, size = [], layout.size(type)
    while isinstance(type, ARRAYS):
        shape.append(member_count(type) or 0)
        type, size = type.element, member_offset(layout, type, 1)
    return shape, 0 if isinstance(type, STRUCTS) else size


def inserted(whole: Datum, part: Datum, path: Sequence[int]) -> Datum:
    if not path:
        return part
    at = path[0]
    return (*whole[:at], inserted(whole[at], part, path[1:]), *whole[at + 1 :])
