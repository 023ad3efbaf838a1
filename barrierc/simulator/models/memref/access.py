"""Declaring memrefs, and finding their elements."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

import numpy as np

from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.accesses import report_out_of_bounds
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.models.memref.maps import apply_map
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.memrefs import (
    BASE,
    OFFSET,
    SIZES,
    STRIDES,
    MemRef,
    element_size,
    extent_in_bytes,
    linear_layout,
    new_memref,
)
from barrierc.simulator.values.numbers import Array, signed, uniform
from barrierc.simulator.values.pointers import OFFSET_BITS, displaced
from barrierc.simulator.values.unknown import Datum, Unknown, code_array, sample_of, where


def memref_type(value: Value) -> MemRefType:
    assert isinstance(value.type, MemRefType)
    return value.type


def memref_buffer(
    c: Compiler, name: str, type: MemRefType, memory: str, sizes: Sequence[int]
) -> Buffer:
    is_dense = type.layout is None or type.layout.is_identity()
    unit = element_size(c.layout, type) if is_dense else 0
    return Buffer(name, extent_in_bytes(c.layout, type, sizes), memory, sizes, unit)


def declared_memref(
    c: Compiler, key: Hashable, name: str, type: MemRefType, memory: str
) -> Register:
    """Of a static shape, on the one buffer of this key."""
    if not type.is_static():
        raise Unsupported(f"the size of {name} is not known")
    buffer = c.machine.buffers.declare(
        key, lambda: memref_buffer(c, name, type, memory, type.shape)
    )
    return static_memref(c, c.pointer_to(buffer), type)


def memref_from(
    c: Compiler,
    base: Operand,
    offset: Operand,
    sizes: Sequence[Operand],
    strides: Sequence[Operand],
) -> Register:
    return c.gather(MemRef, [base, offset, list(sizes), list(strides)])


def static_memref(c: Compiler, base: Operand, type: MemRefType) -> Register:
    _, offset, sizes, strides = new_memref(None, type, [uniform(size) for size in type.shape])
    return memref_from(c, base, offset, sizes, strides)


def _part(c: Compiler, stated: int, memref: Value, *path: int) -> Register:
    """From the type where that states it."""
    if stated != DYNAMIC:
        return c.index(stated)
    whole = c.member(memref, path[0])
    return c.member(whole, path[1]) if path[1:] else whole


def sizes_of(c: Compiler, memref: Value) -> list[Register]:
    return [_part(c, size, memref, SIZES, at) for at, size in enumerate(memref_type(memref).shape)]


def strides_and_offset(c: Compiler, memref: Value) -> tuple[list[Register], Register]:
    type = memref_type(memref)
    layout = type.strides_and_offset()
    if layout is None:
        raise Unsupported(f"the layout of {type} is not modelled")
    strides = [_part(c, stride, memref, STRIDES, at) for at, stride in enumerate(layout[0])]
    return strides, _part(c, layout[1], memref, OFFSET)


def element_offset(c: Compiler, memref: Value, indices: Sequence[Operand]) -> Register:
    """In elements, from the aligned pointer."""
    type = memref_type(memref)
    if type.strides_and_offset() is None:
        return apply_map(c, linear_layout(type)[0], indices)[0]
    strides, offset = strides_and_offset(c, memref)
    for index, stride in zip(indices, strides):
        offset = c.integer("add", offset, c.integer("mul", index, stride))
    return offset


def element_pointer(
    c: Compiler, memref: Value, indices: Sequence[Operand], checked: bool = True
) -> Register:
    """`indices` have 64 bits. If `checked`, each must be below its dimension's size.

    Without a monitor, as in host code, an access need only lie within its buffer.
    """
    type = memref_type(memref)
    if len(indices) > type.rank:
        raise Unsupported(f"{len(indices)} indices are too many for '{type}'")
    offset, size = element_offset(c, memref, indices), element_size(c.layout, type)
    pointer = c.pure(displaced, c.member(memref, BASE), c.integer("mul", offset, size))
    if not (checked and indices and c.machine.monitor.is_active):
        return pointer
    return c.run(check_indices, pointer, memref, list(indices))


def check_indices(
    lanes: Lanes,
    pointer: Datum,
    memref: MemRef,
    indices: Sequence[Datum],
    is_used: Array | None = None,
) -> Datum:
    """An index that is out of range is reported, and its access is dropped."""
    for index, size in zip(indices, memref.sizes):
        is_beyond = sample_of(index) >= sample_of(size)
        if index.__class__ is Unknown or size.__class__ is Unknown:
            is_beyond = is_beyond & (code_array(index) == 0) & (code_array(size) == 0)
        if is_used is not None:
            is_beyond = is_beyond & is_used
        if is_beyond.any() and (is_beyond & lanes.mask).any():
            return _report_indices(
                lanes, np.broadcast_to(is_beyond, len(lanes.mask)), pointer, memref, indices
            )
    return pointer


def _report_indices(
    lanes: Lanes, is_beyond: Datum, pointer: Datum, memref: MemRef, indices: Sequence[Datum]
) -> Datum:
    threads = (is_beyond & lanes.mask).nonzero()[0]
    number = int(sample_of(memref.base)[threads[0] % len(sample_of(memref.base))]) >> OFFSET_BITS
    buffer = lanes.machine.addresses.regions.get(number)
    if not isinstance(buffer, Buffer):
        return pointer  # a buffer resource has bounds of its own

    def text(value: Datum) -> str:
        return "?" if value.__class__ is Unknown else str(signed(value)[threads[0] % len(value)])

    subscripts, shape = ", ".join(map(text, indices)), "x".join(map(text, memref.sizes))
    what = f"uses element [{subscripts}] of a memref of size {shape} in {buffer.name}"
    report_out_of_bounds(lanes, threads, lanes.workgroup.allocation_of(buffer), what)
    return where(is_beyond, uniform(lanes.machine.addresses.resource(0, 0)), pointer)


def element_of_operands(
    op: Operation, c: Compiler, memref: str, indices: str = "indices", checked: bool = True
) -> Register:
    """The same for two of the op's operands."""
    return element_pointer(
        c, op.value(memref), [c.index(each) for each in op.group(indices)], checked
    )
