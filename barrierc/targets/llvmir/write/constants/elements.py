"""From `dense<...>` and its kin to nested arrays and vectors."""

from __future__ import annotations

from math import prod

from barrierc.dialects.llvm.types import ArrayType, StructType
from barrierc.ir.builtin.elements import (
    DenseElements,
    ResourceElements,
    SparseElements,
    dense_from_bytes,
    parts_of,
    written_out,
)
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I8
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import LARGE, Attribute, Type
from barrierc.targets.llvmir.write.constants.scalars import mismatch, number
from barrierc.targets.llvmir.write.values import (
    ByteArray,
    Constant,
    aggregate,
    member_count,
    splat,
    zero,
)


def from_elements(attribute: Attribute, type: Type) -> Constant:
    dense = _dense(attribute)
    if dense is None:
        raise mismatch(type)
    levels: list[Type] = []
    leaf, count = type, 1
    while isinstance(leaf, (ArrayType, VectorType)):
        levels.append(leaf)
        leaf, count = leaf.element, count * member_count(leaf)
    is_bytes = leaf is I8 and dense.type.element is I8 and not dense.is_splat
    if is_bytes and levels and isinstance(levels[-1], ArrayType) and count > LARGE:
        members = _rows(dense.to_bytes(), levels.pop(), type, count)
    else:
        members = _leaves(dense, leaf)
        if not levels or (not dense.is_splat and len(members) != count):
            raise mismatch(type)
    if not count or (dense.is_splat and members[0].is_zero()):
        return zero(type)
    if dense.is_splat:  # a vector stays one `splat`, but LLVM has none for arrays
        written_out(prod([each.count for each in levels if isinstance(each, ArrayType)]))
    for level in reversed(levels):
        size = member_count(level)
        if dense.is_splat and isinstance(level, VectorType):
            members = [splat(level, members[0])]
        elif dense.is_splat:
            members = [aggregate(level, members * size)]
        elif isinstance(level, VectorType) and level.is_scalable():
            raise mismatch(type)
        else:
            members = [
                aggregate(level, members[at : at + size]) for at in range(0, len(members), size)
            ]
    return members[0]


def _dense(attribute: Attribute) -> DenseElements | None:
    if isinstance(attribute, SparseElements):
        return attribute.to_dense()
    if not isinstance(attribute, ResourceElements):
        return attribute if isinstance(attribute, DenseElements) else None
    if attribute.resource.data is None:
        raise Invalid("resource does not exist", bare=True)
    dense = dense_from_bytes(attribute.type, attribute.resource.data)
    if dense is None:
        raise Invalid("raw data size does not match element type size", bare=True)
    return dense


def _rows(data: bytes, row: Type, whole: Type, count: int) -> list[Constant]:
    if len(data) != count:
        raise mismatch(whole)
    size = member_count(row)
    pieces = [data[at : at + size] for at in range(0, count, size)]
    return [ByteArray(row, each) if any(each) else zero(row) for each in pieces]


def _leaves(dense: DenseElements, type: Type) -> list[Constant]:
    values = dense.values
    if parts_of(dense.type.element) == 1:
        made = {value: number(value, dense.scalar, type) for value in set(values)}
        return [made[value] for value in values]
    if not isinstance(type, StructType) or len(type.elements) != 2:
        raise mismatch(type)
    return [
        aggregate(
            type, [number(values[at + part], dense.scalar, type.elements[part]) for part in (0, 1)]
        )
        for at in range(0, len(values), 2)
    ]
