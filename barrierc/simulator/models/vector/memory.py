"""Loads and stores of vectors: plain, masked, gathering, and transfers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from barrierc.ir.builtin.shaped import MemRefType, VectorType, lane_type, vector
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.typed import loader, storer
from barrierc.simulator.models import model
from barrierc.simulator.models.memref.access import (
    check_indices,
    element_pointer,
    memref_type,
    sizes_of,
    static_memref,
    strides_and_offset,
)
from barrierc.simulator.models.vector.lanes import leading_block, reshaped, steps_along, transposed
from barrierc.simulator.models.vector.masks import both, in_vector_order, outer_mask
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import on_integers
from barrierc.simulator.values.memrefs import MemRef, element_size
from barrierc.simulator.values.numbers import Array, shape_of, width_of
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.unknown import (
    Datum,
    broadcast,
    code_array,
    mixing,
    sample_of,
    select,
)


class Elements(NamedTuple):
    """An array of pointers in each thread, the type that lies at each, and perhaps a mask."""

    pointers: Register
    type: Type
    mask: Operand | None = None

    def load(self, c: Compiler, otherwise: Operand | None = None) -> Register:
        if self.mask is None:
            return c.run(loader(c.layout, self.type), self.pointers)
        loaded = c.run(loader(c.layout, self.type), self.pointers, self.mask)
        return c.pure(select, self.mask, loaded, otherwise)

    def store(self, c: Compiler, value: Operand) -> None:
        c.run(storer(c.layout, self.type), self.pointers, value, self.mask)


def _spread(c: Compiler, start: Operand, offsets: Operand, shape: Sequence[int]) -> Register:
    """Pointers, from one pointer and the bytes by which each lies after it."""
    return c.pure(displaced, c.pure(broadcast, start, shape), offsets)


def _stride_in_bytes(c: Compiler, memref: Value, axis: int, rank: int) -> Register:
    """To be broadcast against vectors of this rank."""
    unit = element_size(c.layout, memref_type(memref))
    stride = c.integer("mul", strides_and_offset(c, memref)[0][axis], unit)
    return c.pure(broadcast, stride, (1,) * rank)


def _has_packed_rows(c: Compiler, type: MemRefType) -> bool:
    """Whether neighbouring elements lie as the lanes of a vector do."""
    layout = type.strides_and_offset()
    is_whole = 8 * element_size(c.layout, type) == width_of(type.element)
    return is_whole and not shape_of(type.element) and layout is not None and layout[0][-1] == 1


def _block(
    c: Compiler, memref: Value, start: Register, extents: dict[int, int], mask: Operand | None
) -> Elements:
    """`extents` has the block's size along some of the memref's dimensions, in their order."""
    type, axes, shape = memref_type(memref), list(extents), tuple(extents.values())
    unit = type.element
    if mask is None and axes[-1:] == [type.rank - 1] and _has_packed_rows(c, type):
        unit, axes, shape = vector(shape[-1], unit), axes[:-1], shape[:-1]
    if not axes:
        return Elements(start, unit, None if mask is None else reshaped(c, mask, ()))
    offsets = c.index(0)
    for at, axis in enumerate(axes):
        stride = _stride_in_bytes(c, memref, axis, len(shape))
        offsets = c.integer("add", offsets, c.integer("mul", steps_along(shape, at), stride))
    return Elements(_spread(c, start, offsets, shape), unit, mask)


def _last_dimensions(
    c: Compiler, memref: Value, indices: Sequence[Operand], data: Type, mask: Value | None = None
) -> Elements:
    """A row may run on into the next, so only the first element's indices are checked."""
    type, shape = memref_type(memref), shape_of(data)
    start = element_pointer(c, memref, indices, checked=mask is None)
    if isinstance(type.element, VectorType):
        return Elements(start, data)
    if len(shape) > type.rank:
        unit = element_size(c.layout, type)
        offsets = np.arange(np.prod(shape), dtype=np.uint64).reshape(1, *shape) * unit
        return Elements(_spread(c, start, offsets, shape), type.element, mask)
    return _block(c, memref, start, dict(enumerate(shape, type.rank - len(shape))), mask)


def load_block(c: Compiler, memref: Value, indices: Sequence[Operand], type: Type) -> Register:
    return _last_dimensions(c, memref, indices, type).load(c)


def store_block(c: Compiler, memref: Value, indices: Sequence[Operand], value: Value) -> None:
    _last_dimensions(c, memref, indices, value.type).store(c, value)


def _base(op: Operation) -> Value:
    if not isinstance(op.type_of("base"), MemRefType):
        raise Unsupported("tensors are not modelled")
    return op.value("base")


def _move(op: Operation, c: Compiler, elements: Elements) -> None:
    if op.results:
        c.define(elements.load(c, None if elements.mask is None else op.value("pass_thru")))
    else:
        elements.store(c, op.value("valueToStore"))


@model("vector.load vector.store vector.maskedload vector.maskedstore")
def adjacent(op: Operation, c: Compiler) -> None:
    data = op.result.type if op.results else op.type_of("valueToStore")
    mask = op.value("mask") if "mask" in op.definition.operands else None
    _move(op, c, _last_dimensions(c, _base(op), op.group("indices"), data, mask))


def _along_last(
    op: Operation, c: Compiler, indices: str, steps: Operand, mask: Operand | None
) -> Elements:
    """The elements that lie these many steps further along the memref's last dimension."""
    base, shape = _base(op), shape_of(op.type_of("mask"))
    type, start = memref_type(base), element_pointer(c, base, op.group(indices), checked=False)
    unit = element_size(c.layout, type)
    stride = _stride_in_bytes(c, base, -1, len(shape)) if type.rank else unit
    return Elements(_spread(c, start, c.integer("mul", steps, stride), shape), type.element, mask)


@model("vector.gather vector.scatter")
def gather(op: Operation, c: Compiler) -> None:
    mask = both(c, op.value("mask"), outer_mask(op))
    _move(op, c, _along_last(op, c, "offsets", c.index(op.value("indices")), mask))


def _set_before(mask: Array) -> Array:
    return np.asarray(mask.cumsum(1, np.uint64) - mask)


@model("vector.expandload vector.compressstore")
def packed(op: Operation, c: Compiler) -> None:
    mask = op.value("mask")
    if len(shape_of(mask.type)) > 1:
        raise Unsupported(f"'{op.name}' of several rows is not modelled")
    _move(op, c, _along_last(op, c, "indices", c.pure(mixing(_set_before), mask), mask))


def _check_reach(
    lanes: Lanes,
    extents: dict[int, int],
    start: Datum,
    memref: MemRef,
    indices: Sequence[Datum],
    mask: Datum,
) -> Datum:
    """Checks the indices of the first and last lanes of a block that are sure to be accessed."""
    shape = tuple(extents.values())
    first, last, is_used = list(indices), list(indices), None
    if mask is not None:
        mask = sample_of(mask) & (code_array(mask) == 0)
        is_used = mask.reshape(len(mask), -1).any(1)
    for at, axis in enumerate(extents):
        low, high = np.zeros(1, np.uint64), np.full(1, shape[at] - 1, np.uint64)
        if mask is not None:
            used = mask.any(tuple([each + 1 for each in range(len(shape)) if each != at]))
            low = used.argmax(1).astype(np.uint64)
            high = high - used[:, ::-1].argmax(1).astype(np.uint64)
        first[axis], last[axis] = [on_integers("add")(indices[axis], each) for each in (low, high)]
    start = check_indices(lanes, start, memref, first, is_used)
    return check_indices(lanes, start, memref, last, is_used)


def _transferred(op: Operation, c: Compiler, data: Type) -> Elements:
    """In the memref's order of dimensions, which is also that of the mask."""
    base, indices, axes = _base(op), op.group("indices"), op.get("permutation_map").positions()
    if lane_type(memref_type(base).element) is not lane_type(data):
        raise Unsupported("a transfer that changes the type of its elements is not modelled")
    extents = dict(sorted([pair for pair in zip(axes, shape_of(data)) if pair[0] is not None]))
    mask, sizes = both(c, op.optional("mask"), outer_mask(op)), sizes_of(c, base)
    clipped = [axis for axis in extents if not op.get("in_bounds")[axes.index(axis)]]
    if clipped:
        rooms = [
            c.integer("sub", sizes[axis], indices[axis]) if axis in clipped else c.index(size)
            for axis, size in extents.items()
        ]
        mask = both(c, mask, c.pure(leading_block, tuple(extents.values()), rooms))
    start = element_pointer(c, base, indices, checked=False)
    if c.machine.monitor.is_active:
        start = c.run(_check_reach, extents, start, base, list(indices), mask)
    return _block(c, base, start, extents, mask)


@model("vector.transfer_read")
def transfer_read(op: Operation, c: Compiler) -> None:
    elements = _transferred(op, c, op.result.type)
    padding = (
        None if elements.mask is None else c.pure(_padding, op.value("padding"), elements.mask)
    )
    c.define(in_vector_order(c, elements.load(c, padding), op))


def _padding(value: Datum, mask: Datum) -> Datum:
    return broadcast(value, sample_of(mask).shape[1:] + sample_of(value).shape[1:])


@model("vector.transfer_write")
def transfer_write(op: Operation, c: Compiler) -> None:
    value, axes = op.value("valueToStore"), op.get("permutation_map").positions()
    order = [*map(axes.index, sorted(axes)), *range(len(axes), len(shape_of(value.type)))]
    _transferred(op, c, value.type).store(c, transposed(c, value, order))


@model("vector.type_cast")
def type_cast(op: Operation, c: Compiler) -> None:
    c.define(static_memref(c, element_pointer(c, op.operands[0], []), memref_type(op.result)))
