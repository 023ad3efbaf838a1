"""The structs that stand for memrefs.

memref<?x4xf32>  =>  {ptr allocated, ptr aligned, i64 offset, [2 x i64] sizes, [2 x i64] strides}
memref<*xf32>    =>  {i64 rank, ptr to a ranked descriptor}
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from barrierc.dialects.llvm.aggregates import element_at
from barrierc.dialects.llvm.memory import DYNAMIC_INDEX
from barrierc.dialects.llvm.types import StructType, array, pointer, struct
from barrierc.hints import Self
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.rewrite.patterns import Decline

ALLOCATED, ALIGNED, OFFSET, SIZES, STRIDES = range(5)
RANK, RANKED = range(2)  # of an unranked descriptor


def constant(b: Builder, number: int, type: Type) -> Value:
    return b.value("llvm.mlir.constant", result=type, value=integer_attr(number, type))


def index_constant(b: Builder, number: int, type: Type) -> Value:
    """`llvm.mlir.constant(4 : index) : i64`."""
    return b.value("llvm.mlir.constant", result=type, value=integer_attr(number, INDEX))


def poison(b: Builder, type: Type) -> Value:
    return b.value("llvm.mlir.poison", result=type)


def extract(b: Builder, aggregate: Value, *position: int) -> Value:
    return b.value("llvm.extractvalue", aggregate, position=position)


def insert(b: Builder, aggregate: Value, value: Value, *position: int) -> Value:
    return b.value("llvm.insertvalue", aggregate, value, position=position)


def gep(
    b: Builder, base: Value, element: Type, *indices: Value | int, flags: Sequence[str] = ()
) -> Value:
    return b.value(
        "llvm.getelementptr",
        base,
        [each for each in indices if isinstance(each, Value)],
        result=base.type,
        rawConstantIndices=[DYNAMIC_INDEX if isinstance(each, Value) else each for each in indices],
        elem_type=element,
        noWrapFlags=flags,
    )


def spill(b: Builder, value: Value, one: Value) -> Value:
    """The address of a copy on the stack."""
    slot = b.value("llvm.alloca", one, result=pointer(), elem_type=value.type)
    b.create("llvm.store", value, slot)
    return slot


@cache
def descriptor_type(rank: int, space: int, index: Type) -> StructType:
    extents = [array(rank, index)] * 2 if rank else []
    return struct([pointer(space), pointer(space), index, *extents])


@cache
def layout_of(type: MemRefType) -> tuple[tuple[int, ...], int]:
    """The strides and the offset."""
    layout = type.strides_and_offset()
    if layout is None:
        raise Decline(f"the layout of '{type}' is not strided")
    return layout


@cache
def field_positions(type: Type) -> list[tuple[int, ...]]:
    """Where a descriptor of either kind has each of its scalars."""
    assert isinstance(type, StructType)
    scalars = [(field,) for field in range(min(len(type.elements), SIZES))]
    rank = getattr(type.elements[-1], "count", 0)
    return [*scalars, *[(field, axis) for field in (SIZES, STRIDES) for axis in range(rank)]]


@cache
def field_types(type: Type) -> list[Type]:
    return [element_at(type, position) for position in field_positions(type)]


class Descriptor:
    """Reads and builds a descriptor. Each `set` makes `value` the updated struct."""

    def __init__(self, b: Builder, value: Value) -> None:
        self.b = b
        self.value = value

    @classmethod
    def blank(cls, b: Builder, type: Type) -> Self:
        return cls(b, poison(b, type))

    @classmethod
    def pack(cls, b: Builder, type: Type, fields: Sequence[Value]) -> Self:
        made = cls.blank(b, type)
        pairs = zip(field_positions(type), fields, strict=True)
        for position, field in sorted(pairs, key=lambda pair: pair[0][1:]):  # axis by axis
            made.set(field, *position)
        return made

    @classmethod
    def of_static(
        cls, b: Builder, type: Type, memref: MemRefType, allocated: Value, aligned: Value
    ) -> Self:
        """For a memref whose type says all but where it lies."""
        strides, offset = layout_of(memref)
        made = cls.blank(b, type).set(allocated, ALLOCATED).set(aligned, ALIGNED)
        made.set(offset, OFFSET)
        for axis, (size, stride) in enumerate(zip(memref.shape, strides, strict=True)):
            made.set(size, SIZES, axis).set(stride, STRIDES, axis)
        return made

    @property
    def index_type(self) -> Type:
        return element_at(self.value.type, [OFFSET])

    def get(self, *position: int) -> Value:
        return extract(self.b, self.value, *position)

    def set(self, field: Value | int, *position: int) -> Self:
        if isinstance(field, int):
            field = index_constant(self.b, field, self.index_type)
        self.value = insert(self.b, self.value, field, *position)
        return self

    def unpack(self) -> list[Value]:
        return [self.get(*position) for position in field_positions(self.value.type)]

    def allocated(self) -> Value:
        return self.get(ALLOCATED)

    def aligned(self) -> Value:
        return self.get(ALIGNED)

    def offset(self) -> Value:
        return self.get(OFFSET)

    def size(self, axis: int) -> Value:
        return self.get(SIZES, axis)

    def stride(self, axis: int) -> Value:
        return self.get(STRIDES, axis)

    def size_at(self, axis: Value) -> Value:
        """The size along an axis that is known only at run time."""
        one = index_constant(self.b, 1, self.index_type)
        sizes = self.get(SIZES)
        address = gep(self.b, spill(self.b, sizes, one), sizes.type, 0, axis)
        return self.b.value("llvm.load", address, result=self.index_type)
