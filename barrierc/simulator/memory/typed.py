"""Loads and stores of whole values, each thread at its own pointers."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from barrierc.hardware.address_spaces import address_space_of
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin.shaped import MemRefType, element_of, shaped_like, vector
from barrierc.ir.builtin.types import INDEX, integer
from barrierc.ir.terms import Type
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.address_space import OWN_BUFFERS
from barrierc.simulator.memory.allocations import Allocation, Buffer
from barrierc.simulator.monitor import PLAIN, AccessFlags, Doubt
from barrierc.simulator.names import result_name
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.composites import member_offset, members_of
from barrierc.simulator.values.numbers import Array, dtype_of, shape_of, uniform, width_of
from barrierc.simulator.values.packing import packed_size, packer, unpacker
from barrierc.simulator.values.pointers import BIAS, OFFSET_BITS, displaced
from barrierc.simulator.values.unknown import (
    Datum,
    Unknown,
    bounds_of,
    code_array,
    rearranged,
    sample_of,
    select,
    worst_code,
)

if TYPE_CHECKING:
    from barrierc.simulator.runtime.lanes import Lanes

Load = Callable[..., Datum]  # takes the lanes, the pointers and perhaps a mask
Store = Callable[..., None]  # takes the lanes, the pointers, the value and perhaps a mask


class Selection(NamedTuple):
    """The accesses that the active lanes make, out of an array of pointers for each thread."""

    threads: Array
    pointers: Datum
    shape: tuple[int, ...]  # of the active lanes' pointers
    chosen: Array | None  # by a mask
    doubt: Doubt | None


def _selection(lanes: Lanes, pointers: Datum, mask: Datum) -> Selection:
    pointers = lanes.pick(pointers)
    shape, threads = sample_of(pointers).shape, lanes.threads
    if len(shape) > 1:
        pointers = rearranged(np.ravel, pointers)
        threads = np.repeat(threads, len(sample_of(pointers)) // len(threads))
        lanes.machine.budget.spend(len(threads))
    if mask is None:
        return Selection(threads, pointers, shape, None, None)
    mask = rearranged(lambda a: np.broadcast_to(a, shape).ravel(), lanes.pick(mask))
    mask, doubt = lanes.used(mask, threads), None
    chosen = sample_of(mask)
    if mask.__class__ is Unknown:
        chosen = chosen | (code_array(mask) != 0)
        cause = lanes.machine.addresses.causes[worst_code(mask)]
        doubt = Doubt(lanes.op, cause, ~mask.sample[chosen], True)
    return Selection(threads[chosen], accesses.rows_of(pointers, chosen), shape, chosen, doubt)


def load_bytes(
    lanes: Lanes, pointers: Datum, size: int, mask: Datum = None, flags: AccessFlags = PLAIN
) -> Datum:
    """`size` bytes, along a new last axis, for each pointer. They are 0 where `mask` is false."""
    if mask is None and sample_of(pointers).ndim == 1:
        span = accesses.own_variable(lanes, pointers, size)
        if span is not None:
            return accesses.fetch(lanes, span, lanes.threads, size)
        return lanes.spread(accesses.read(lanes, lanes.threads, lanes.pick(pointers), size, flags))
    threads, pointers, shape, chosen, doubt = _selection(lanes, pointers, mask)
    rows = accesses.read(lanes, threads, pointers, size, flags, doubt)

    def place(array: Array) -> Array:
        if chosen is not None:
            array, found = np.zeros((len(chosen), size), array.dtype), array
            array[chosen] = found
        return array.reshape(*shape, size)

    return lanes.spread(rearranged(place, rows))


def store_bytes(
    lanes: Lanes, pointers: Datum, data: Datum, mask: Datum = None, flags: AccessFlags = PLAIN
) -> None:
    """`data` has the bytes for each pointer along its last axis."""
    if mask is None and sample_of(pointers).ndim == 1:
        span = accesses.own_variable(lanes, pointers, sample_of(data).shape[-1])
        if span is None:
            accesses.write(lanes, lanes.threads, lanes.pick(pointers), lanes.pick(data), flags)
        else:
            accesses.put(lanes, span, lanes.threads, lanes.pick(data))
        return
    if mask.__class__ is Unknown:
        old = load_bytes(lanes, pointers, sample_of(data).shape[-1], mask, AccessFlags(silent=True))
        data = select(mask, data, old)
    threads, pointers, shape, chosen, doubt = _selection(lanes, pointers, mask)
    data, size = lanes.pick(data), sample_of(data).shape[-1]
    if len(shape) > 1:
        data = rearranged(lambda a: np.broadcast_to(a, (*shape, size)).reshape(-1, size), data)
    if chosen is not None:
        data = accesses.rows_of(data, chosen)
    accesses.write(lanes, threads, pointers, data, flags, doubt)


class Codec:
    """How a scalar or a vector lies in memory, where a pointer or an index may be narrower."""

    def __init__(self, layout: DataLayout, type: Type) -> None:
        if isinstance(type, MemRefType):
            raise Unsupported("a memref in memory is not modelled")
        element = element_of(type)
        self.is_pointer = address_space_of(element) is not None
        self.width = self.stored_width = width_of(type)
        if self.is_pointer or element is INDEX:
            self.stored_width = min(layout.bits(element), self.width)
        self.type = type
        stored = (
            type
            if self.stored_width == self.width
            else shaped_like(type, integer(self.stored_width))
        )
        self.size = packed_size(stored)
        self._pack, self._unpack = packer(stored), unpacker(stored)
        self.shape = (1, *shape_of(type))
        is_native = self.width == self.stored_width == 8 * dtype_of(type).itemsize <= 64
        if len(shape_of(type)) > 1:
            self._lay_out_rows(layout, stored)
            is_native = is_native and self.size == packed_size(stored)
        self.dtype = dtype_of(type) if is_native else None  # in which memory can be viewed
        self._has_bounds = not shape_of(type) and self.stored_width in (8, 16, 32, 64)

    def _lay_out_rows(self, layout: DataLayout, stored: Type) -> None:
        """A vector of several dimensions is an array of its rows, each padded to its alignment."""
        *outer, length = shape_of(stored)
        row = vector(length, element_of(stored))
        used, stride = packed_size(row), layout.size(row)
        pack, unpack = packer(row), unpacker(row)
        self.size = prod(outer) * stride

        def joined(rows: Array) -> Array:
            padded = np.pad(rows, [*[(0, 0)] * (rows.ndim - 1), (0, stride - used)])
            return padded.reshape(*rows.shape[: -1 - len(outer)], self.size)

        def split(data: Array) -> Array:
            return np.ascontiguousarray(data.reshape(*data.shape[:-1], *outer, stride)[..., :used])

        self._pack = lambda value: rearranged(joined, pack(value))
        self._unpack = lambda data: unpack(rearranged(split, data))

    def pack(self, value: Datum) -> Datum:
        if self.stored_width != self.width:
            value = resizing("trunc", self.width, self.stored_width)(value)
        data = self._pack(value)
        if self._has_bounds and data.__class__ is Unknown and value.bounds is not None:
            low, high = bounds_of(value)
            data.bounds = low[..., None], high[..., None]
        return data

    def unpack(self, lanes: Lanes, data: Datum) -> Datum:
        value = self._unpack(data)
        is_bounded = value.__class__ is Unknown and data.bounds is not None
        if self._has_bounds and is_bounded and value.sample.dtype.kind == "u":
            low, high = bounds_of(data)
            value.bounds = low[..., 0], high[..., 0]
        if self.is_pointer and value.__class__ is Unknown and lanes.machine.launch.is_host:
            return _buffer_of_its_own(lanes, value)
        if self.stored_width == self.width:
            return value
        if self.is_pointer:
            return lanes.machine.buffers.pointer_from(
                resizing("zext", self.stored_width, 64)(value), self.type
            )
        return resizing("sext", self.stored_width, self.width)(value)


def _buffer_of_its_own(lanes: Lanes, pointer: Unknown) -> Datum:
    """Host code often takes its buffers from a table. One entry always gives the same buffer."""
    machine = lanes.machine
    if pointer.bounds is not None or pointer.sample.shape != (1,) or not machine.allows_unknown:
        return pointer
    key = OWN_BUFFERS, int(pointer.sample[0])
    if key not in machine.objects:
        buffer = Buffer(result_name(lanes.op, "pointer"), None)
        machine.objects[key] = machine.addresses.add_unknown(buffer)
        machine.assume(OWN_BUFFERS)
    return machine.objects[key]


def _on_host(lanes: Lanes, codec: Codec, pointers: Datum) -> tuple[Allocation, Array] | None:
    """The value in place, if nothing needs checking but its bounds, as in most host code."""
    machine = lanes.machine
    if not machine.launch.is_host or codec.dtype is None or lanes.speculation is not None:
        return None
    if pointers.__class__ is Unknown or pointers.ndim > 1:
        return None
    number, start = divmod(pointers.item() - BIAS, 1 << OFFSET_BITS)
    allocation, end = machine.addresses.allocations.get(number), start + codec.size
    if allocation is None or end > (allocation.buffer.size or 0):
        return None
    if allocation.codes.__class__ is not int or allocation.codes:
        return None
    allocation.reach(start, end)
    return allocation, np.ndarray(codec.shape, codec.dtype, allocation.data, start)


@cache
def loader(layout: DataLayout, type: Type, flags: AccessFlags = PLAIN) -> Load:
    """Pointers of any shape give values of that shape."""
    members = members_of(type)
    if members is None:
        codec = Codec(layout, type)

        def load(lanes: Lanes, pointers: Datum, mask: Datum = None) -> Datum:
            if mask is None and (found := _on_host(lanes, codec, pointers)):
                return found[1].copy()
            return codec.unpack(lanes, load_bytes(lanes, pointers, codec.size, mask, flags))

        return load
    parts = [
        (loader(layout, member, flags), uniform(member_offset(layout, type, at)))
        for at, member in enumerate(members)
    ]
    return lambda lanes, pointers, mask=None: tuple(
        [part(lanes, displaced(pointers, offset), mask) for part, offset in parts]
    )


@cache
def storer(layout: DataLayout, type: Type, flags: AccessFlags = PLAIN) -> Store:
    members = members_of(type)
    if members is None:
        codec = Codec(layout, type)

        def store(lanes: Lanes, pointers: Datum, value: Datum, mask: Datum = None) -> None:
            is_plain = mask is None and value.__class__ is not Unknown
            if is_plain and (found := _on_host(lanes, codec, pointers)):
                found[0].is_written, found[1][...] = True, value
            else:
                store_bytes(lanes, pointers, codec.pack(value), mask, flags)

        return store
    parts = [
        (storer(layout, member, flags), uniform(member_offset(layout, type, at)))
        for at, member in enumerate(members)
    ]

    def store_members(lanes: Lanes, pointers: Datum, value: Datum, mask: Datum = None) -> None:
        for (part, offset), member in zip(parts, value):
            part(lanes, displaced(pointers, offset), member, mask)

    return store_members
