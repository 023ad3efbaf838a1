"""How values lie in memory. The offsets and strides that a type states come first."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from barrierc.dialects.spirv.types import (
    ArrayType,
    CooperativeMatrixType,
    MatrixType,
    RuntimeArrayType,
    StructType,
    part_type,
    struct_of,
)
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import VectorType, vector
from barrierc.ir.builtin.types import I1, I8
from barrierc.ir.terms import Type
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.launch import Launch
from barrierc.simulator.memory.typed import loader, storer
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.composites import members_of
from barrierc.simulator.values.numbers import uniform
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.unknown import Datum, broadcast

Load = Callable[[Lanes, Datum], Datum]
Store = Callable[[Lanes, Datum, Datum], None]


def team_size(launch: Launch, type: CooperativeMatrixType) -> int:
    """The invocations that hold one matrix between them."""
    return launch.chip.lanes if type.scope == "Subgroup" else launch.thread_count


def share_of(launch: Launch, type: CooperativeMatrixType) -> VectorType:
    """What one invocation holds. The team's shares, end to end, are the matrix row by row."""
    team = team_size(launch, type)
    if type.element_count() % team or launch.thread_count % team:
        message = f"'{type}' does not divide among whole groups of {team} invocations"
        raise Unsupported(message, "give the size of a subgroup with --wave-size")
    return vector(type.element_count() // team, type.element)


def register_type(launch: Launch, type: Type) -> Type:
    return share_of(launch, type) if isinstance(type, CooperativeMatrixType) else type


def measurable(launch: Launch, type: Type) -> Type:
    """A type that takes as much room, and in which every part has an address."""
    if isinstance(type, CooperativeMatrixType):
        return share_of(launch, type)
    if isinstance(type, MatrixType):
        return ArrayType.of(type.columns, type.column)
    if isinstance(type, VectorType) and type.element is I1:
        return vector(type.shape[0], I8)
    if isinstance(type, ArrayType):
        return ArrayType.of(type.length, measurable(launch, type.element), type.stride)
    if isinstance(type, StructType):
        return struct_of([(measurable(launch, each), at, ()) for each, at, _ in type.members])
    return type


class Placement(NamedTuple):
    """A type in memory. A struct's member says how the matrices in it lie, down to their lanes."""

    launch: Launch
    type: Type
    matrix_stride: int = 0
    is_row_major: bool = False
    is_volatile: bool = False

    @property
    def layout(self) -> DataLayout:
        return self.launch.chip.layout

    def size(self) -> int:
        return self.layout.size(measurable(self.launch, self.type))

    def stride(self) -> int:
        """From one part to the next, in anything but a struct."""
        type = self.type
        if isinstance(type, (ArrayType, RuntimeArrayType)) and type.stride:
            return type.stride
        if isinstance(type, MatrixType) and self.is_row_major:
            return self.layout.size(type.element)
        is_across_rows = isinstance(type, VectorType) and self.is_row_major
        if (is_across_rows or isinstance(type, MatrixType)) and self.matrix_stride:
            return self.matrix_stride
        return self.part().size()

    def offset(self, index: int) -> int:
        if isinstance(self.type, StructType):
            return self.layout.offsets(measurable(self.launch, self.type))[index]
        return index * self.stride()

    def part(self, index: int = 0) -> Placement:
        if not isinstance(self.type, StructType):
            return self._replace(type=part_type(self.type))
        type, _, decorations = self.type.members[index]
        stated = dict(decorations)
        stride = stated.get("MatrixStride")
        return Placement(
            self.launch,
            type,
            stride.value if isinstance(stride, IntegerAttr) else 0,
            "RowMajor" in stated,
            self.is_volatile or "Volatile" in stated,
        )

    def has_gaps(self) -> bool:
        """Whether it is a vector whose lanes do not lie end to end."""
        return isinstance(self.type, VectorType) and (self.is_row_major or self.type.element is I1)


def _lane_pointers(place: Placement) -> Callable[[Datum], Datum]:
    assert isinstance(place.type, VectorType)
    shape = place.type.shape
    offsets = np.arange(shape[0], dtype=np.uint64)[None] * place.stride()
    return lambda pointer: displaced(broadcast(pointer, shape), offsets)


def load_of(place: Placement) -> Load:
    members = members_of(place.type)
    if members is not None:
        parts = [(load_of(place.part(at)), uniform(place.offset(at))) for at in range(len(members))]
        return lambda lanes, pointer: tuple(
            [load(lanes, displaced(pointer, offset)) for load, offset in parts]
        )
    if place.has_gaps():
        load, pointers = loader(place.layout, place.part().type), _lane_pointers(place)
        return lambda lanes, pointer: load(lanes, pointers(pointer))
    return loader(place.layout, register_type(place.launch, place.type))


def store_of(place: Placement) -> Store:
    members = members_of(place.type)
    if members is None and place.has_gaps():
        store, pointers = storer(place.layout, place.part().type), _lane_pointers(place)
        return lambda lanes, pointer, value: store(lanes, pointers(pointer), value)
    if members is None:
        return storer(place.layout, register_type(place.launch, place.type))
    parts = [(store_of(place.part(at)), uniform(place.offset(at))) for at in range(len(members))]

    def store_members(lanes: Lanes, pointer: Datum, value: Datum) -> None:
        for (store, offset), member in zip(parts, value):
            store(lanes, displaced(pointer, offset), member)

    return store_members
