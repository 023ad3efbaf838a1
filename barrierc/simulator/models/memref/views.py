"""Other views of a memref's buffer, and questions about a memref."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np

from barrierc.dialects.common.mixed import merge
from barrierc.dialects.memref.layouts import kept_by_subview, slice_of
from barrierc.ir.builtin.types import I64
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.memory.typed import loader
from barrierc.simulator.models import model
from barrierc.simulator.models.llvm.aggregates import extracted_lane
from barrierc.simulator.models.memref.access import (
    element_offset,
    element_pointer,
    memref_buffer,
    memref_from,
    memref_type,
    sizes_of,
    static_memref,
    strides_and_offset,
)
from barrierc.simulator.names import result_name
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import comparison, resizing
from barrierc.simulator.values.memrefs import (
    BASE,
    HIGHEST_RANK,
    SIZES,
    MemRef,
    dense_strides,
    element_size,
    new_memref,
)
from barrierc.simulator.values.numbers import uniform, width_of
from barrierc.simulator.values.pointers import OFFSET_BITS, base_address, displaced
from barrierc.simulator.values.unknown import Datum, select, stacked


@model("memref.memory_space_cast memref.assume_alignment memref.distinct_objects")
def same(op: Operation, c: Compiler) -> None:
    for operand, result in zip(op.operands, op.results):
        c.bind(result, operand)


def _ranked(lanes: Lanes, memref: MemRef, rank: int) -> MemRef:
    if len(memref.sizes) != rank:
        raise Unsupported(f"a memref of rank {len(memref.sizes)} is cast to rank {rank}")
    return memref


@model("memref.cast")
def cast(op: Operation, c: Compiler) -> None:
    source, type = op.operands[0], memref_type(op.result)
    if memref_type(source).ranked and not type.ranked:
        strides_and_offset(c, source)  # refuses a layout that only the type holds
    gains_rank = type.ranked and not memref_type(source).ranked
    c.define(c.run(_ranked, source, type.rank) if gains_rank else source)


def _slice(op: Operation, c: Compiler) -> list[list[Register]]:
    return [[c.index(each) for each in part] for part in slice_of(op)]


def _product(c: Compiler, factors: Sequence[Register]) -> Register:
    return reduce(lambda a, b: c.integer("mul", a, b), factors, c.index(1))


@model("memref.subview")
def subview(op: Operation, c: Compiler) -> None:
    (offsets, sizes, steps), source, kept = _slice(op, c), op.value("source"), kept_by_subview(op)
    old = strides_and_offset(c, source)[0]
    strides = [c.integer("mul", old[at], steps[at]) for at in kept]
    offset = element_offset(c, source, offsets)
    c.define(memref_from(c, c.member(source, BASE), offset, [sizes[at] for at in kept], strides))


@model("memref.reinterpret_cast")
def reinterpret(op: Operation, c: Compiler) -> None:
    """Its offset counts from the aligned pointer, which only a `memref.view` moves."""
    (offset,), sizes, strides = _slice(op, c)
    c.define(memref_from(c, c.member(op.value("source"), BASE), offset, sizes, strides))


@model("memref.view")
def view(op: Operation, c: Compiler) -> None:
    type = memref_type(op.result)
    base = element_pointer(c, op.value("source"), [op.value("byte_shift")], checked=False)
    if type.is_static():
        _name_part(op, c, c.constant(base))
        c.define(static_memref(c, base, type))
    else:
        sizes = [c.index(each) for each in merge(type.shape, op.group("sizes"))]
        c.define(c.pure(lambda base, *sizes: new_memref(base, type, sizes), base, *sizes))


def _name_part(op: Operation, c: Compiler, pointer: Datum) -> None:
    """So that a finding speaks of the view's elements, and not of bytes."""
    if isinstance(pointer, np.ndarray) and len(pointer) == 1:
        address, type = int(pointer[0]), memref_type(op.result)
        buffer = c.machine.addresses.regions.get(address >> OFFSET_BITS)
        if isinstance(buffer, Buffer):
            part = memref_buffer(c, result_name(op, "view"), type, buffer.memory, type.shape)
            offset = address - base_address(buffer.number) - buffer.address
            if not any((at, each.name) == (offset, part.name) for at, each in buffer.views):
                buffer.views.append((offset, part))


def _reshape(op: Operation, c: Compiler, sizes: list[Register], strides: list[Register]) -> None:
    source = op.operands[0]
    offset = strides_and_offset(c, source)[1]
    c.define(memref_from(c, c.member(source, BASE), offset, sizes, strides))


@model("memref.expand_shape")
def expand(op: Operation, c: Compiler) -> None:
    stated = merge(op.get("static_output_shape"), op.group("output_shape"))
    sizes = [c.index(each) for each in stated]
    strides = [
        _product(c, [stride, *[sizes[each] for each in group[at + 1 :]]])
        for stride, group in zip(strides_and_offset(c, op.value("src"))[0], op.get("reassociation"))
        for at in range(len(group))
    ]
    _reshape(op, c, sizes, strides or [c.index(1)] * len(sizes))


@model("memref.collapse_shape")
def collapse(op: Operation, c: Compiler) -> None:
    """A group has the stride of its last dimension whose size is not 1."""
    source, groups = op.value("src"), op.get("reassociation")
    sizes, old, strides = sizes_of(c, source), strides_and_offset(c, source)[0], []
    for first, *others in groups:
        stride = old[first]
        for at in others:
            is_single = c.pure(comparison("eq", I64), sizes[at], c.index(1))
            stride = c.pure(select, is_single, stride, old[at])
        strides.append(stride)
    _reshape(op, c, [_product(c, [sizes[at] for at in group]) for group in groups], strides)


@model("memref.transpose")
def transpose(op: Operation, c: Compiler) -> None:
    source, order = op.value("in"), op.get("permutation").positions()
    sizes, strides = sizes_of(c, source), strides_and_offset(c, source)[0]
    _reshape(op, c, [sizes[at] for at in order], [strides[at] for at in order])


@model("memref.reshape")
def reshape(op: Operation, c: Compiler) -> None:
    source, shape, type = op.value("source"), op.value("shape"), memref_type(op.result)
    extent_type, unit = memref_type(shape).element, element_size(c.layout, memref_type(shape))
    load, widen = loader(c.layout, extent_type), resizing("sext", width_of(extent_type), 64)

    def reshaped(lanes: Lanes, source: MemRef, start: Datum, count: Datum) -> MemRef:
        rank = int(lanes.known(count, "the rank of a memref").max())
        if rank > HIGHEST_RANK:
            raise Unsupported(f"a memref of rank {rank} is not modelled")
        sizes = [widen(load(lanes, displaced(start, uniform(at * unit)))) for at in range(rank)]
        return MemRef(source.base, source.offset, tuple(sizes), dense_strides(sizes))

    if type.is_static():
        c.define(static_memref(c, c.member(source, BASE), type))
    else:
        c.define(c.run(reshaped, source, element_pointer(c, shape, []), *sizes_of(c, shape)))


@model("memref.extract_strided_metadata")
def metadata(op: Operation, c: Compiler) -> None:
    source = op.value("source")
    strides, offset = strides_and_offset(c, source)
    buffer = memref_from(c, c.member(source, BASE), c.index(0), [], [])
    c.registers.update(zip(op.results, [buffer, offset, *sizes_of(c, source), *strides]))


@model("memref.extract_aligned_pointer_as_index")
def aligned_pointer(op: Operation, c: Compiler) -> None:
    c.define(c.member(op.operands[0], BASE))


def _size(sizes: Sequence[Datum], axis: Datum) -> Datum:
    """An axis that it lacks is undefined, so any number will do."""
    return extracted_lane(stacked(sizes), axis) if sizes else uniform(0)


@model("memref.dim")
def dim(op: Operation, c: Compiler) -> None:
    source, axis = op.value("source"), c.constant(op.value("index"))
    if getattr(axis, "shape", None) == (1,) and axis[0] < memref_type(source).rank:
        c.define(sizes_of(c, source)[int(axis[0])])
    else:
        c.define(c.pure(_size, c.member(source, SIZES), op.value("index")))


@model("memref.rank")
def rank(op: Operation, c: Compiler) -> None:
    c.define(c.pure(lambda sizes: uniform(len(sizes)), c.member(op.operands[0], SIZES)))
