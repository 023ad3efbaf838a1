"""Memrefs on the heap, on the stack, in shared memory and in globals."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from barrierc.dialects.common.mixed import merge
from barrierc.dialects.memref.access import is_stack_scope
from barrierc.hardware.address_spaces import Memory
from barrierc.ir.builtin.elements import Elements
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.accesses import locate, note_use
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.memory.typed import Codec
from barrierc.simulator.models import model
from barrierc.simulator.models.memref.access import (
    memref_buffer,
    memref_from,
    memref_type,
    sizes_of,
    static_memref,
)
from barrierc.simulator.models.memref.copies import copy_elements
from barrierc.simulator.names import result_name
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.constants import scalars_of
from barrierc.simulator.values.memrefs import BASE, MemRef, element_size, new_memref
from barrierc.simulator.values.numbers import Array, signed
from barrierc.simulator.values.pointers import BIAS, OFFSET_BITS
from barrierc.simulator.values.unknown import Datum, Unknown, worst_code

_UNKNOWN_SIZE = "the size of dynamic shared memory"


def _sized(c: Compiler, type: MemRefType, dynamic: Sequence[Value]) -> list[Register]:
    return [c.index(each) for each in merge(type.shape, dynamic)]


def on_heap(lanes: Lanes, buffers: Sequence[Buffer]) -> Array:
    """A pointer to each active lane's own new buffer. A check takes its contents as unknown."""
    addresses = lanes.machine.addresses
    for buffer in buffers:
        if (buffer.size or 0) >= BIAS:  # its end would be another buffer's start
            addresses.budget.reserve(buffer.name, BIAS)
    add = addresses.add_unknown if lanes.machine.allows_unknown else addresses.add
    pointers = np.concatenate([add(each) for each in buffers])
    spread: Array = lanes.spread(pointers)
    return spread


def _allocator(c: Compiler, name: str, type: MemRefType, memory: str) -> Callable[..., MemRef]:
    """The step that makes a new buffer each time."""

    def allocate(lanes: Lanes, *sizes: Datum) -> MemRef:
        if memory == Memory.GLOBAL and worst_code(sizes) and lanes.machine.allows_unknown:
            buffers = [Buffer(name, None) for _ in lanes.threads]
            return new_memref(on_heap(lanes, buffers), type, sizes)
        columns = [signed(lanes.known(each, f"the size of {name}")).tolist() for each in sizes]
        if any(min(column) < 0 for column in columns):
            raise Unsupported(f"{name} is given a negative size")
        if memory == Memory.PRIVATE:
            largest = [max(each) for each in columns]
            base = lanes.machine.buffers.on_stack(memref_buffer(c, name, type, memory, largest))
        else:
            shapes = list(zip(*columns)) or [()] * lanes.count
            base = on_heap(lanes, [memref_buffer(c, name, type, memory, each) for each in shapes])
        return new_memref(base, type, sizes)

    return allocate


def _in_shared_memory(c: Compiler, name: str, type: MemRefType, sizes: list[Register]) -> Register:
    """It is the workgroup's, as it is once it has become a global."""
    constants = [c.constant(each) for each in sizes]
    if any(getattr(each, "shape", None) != (1,) for each in constants):
        raise Unsupported("a buffer of dynamic size in shared memory is not modelled")
    shape = [int(each[0]) for each in constants]
    buffer = c.machine.buffers.declare(
        c.op, lambda: memref_buffer(c, name, type, Memory.SHARED, shape)
    )
    return c.pure(lambda base: new_memref(base, type, constants), c.pointer_to(buffer))


def allocated(c: Compiler, type: MemRefType, dynamic: Sequence[Value]) -> Register:
    """What `memref.alloc` gives. Outside shared memory, each thread gets a buffer of its own."""
    name, memory = result_name(c.op, "buffer"), c.chip.memory_of(type)
    if c.op.definition.operands.get("symbolOperands") and c.op.group("symbolOperands"):
        raise Unsupported("an allocation whose layout has symbols is not modelled")
    element_size(c.layout, type)  # refuses an element that has none
    sizes = _sized(c, type, dynamic)
    if memory == Memory.SHARED and not c.launch.is_host:
        return _in_shared_memory(c, name, type, sizes)
    is_private = memory == Memory.PRIVATE or c.op.name == "memref.alloca"
    memory = Memory.PRIVATE if is_private else Memory.GLOBAL
    return c.run(_allocator(c, name, type, memory), *sizes)


@model("memref.alloc")
def alloc(op: Operation, c: Compiler) -> None:
    c.define(allocated(c, memref_type(op.result), op.group("dynamicSizes")))


def _ends_before_next(op: Operation) -> bool:
    """Whether the scope of an alloca always ends before it is run again."""
    parent = op.parent()
    assert parent is not None
    if not any(op.block is region.entry for region in parent.regions if region.blocks):
        return False
    return is_stack_scope(parent) or (parent.name == "scf.if" and _ends_before_next(parent))


@model("memref.alloca")
def alloca(op: Operation, c: Compiler) -> None:
    type = memref_type(op.result)
    if c.chip.memory_of(type) == Memory.SHARED or not (type.is_static() and _ends_before_next(op)):
        alloc(op, c)
        return
    buffer = memref_buffer(c, result_name(op, "buffer"), type, Memory.PRIVATE, type.shape)
    c.define(static_memref(c, c.machine.buffers.on_stack(buffer), type))


def free(lanes: Lanes, pointers: Datum) -> None:
    """Shared and private buffers stay, as does one that only some data frees."""
    addresses, pointers = lanes.machine.addresses, lanes.pick(pointers)
    if lanes.speculation is None and pointers.__class__ is not Unknown:
        for pointer in np.unique(pointers[pointers != 0]).tolist():
            if pointer >> OFFSET_BITS not in addresses.regions:
                is_user = pointers == pointer
                locate(lanes, lanes.threads[is_user], pointers[is_user], 0, "frees")
            if allocation := addresses.allocations.get(pointer >> OFFSET_BITS):
                note_use(lanes, allocation, True)
            addresses.free(pointer)


@model("memref.dealloc")
def dealloc(op: Operation, c: Compiler) -> None:
    if c.launch.is_host or c.chip.memory_of(op.operands[0].type) == Memory.GLOBAL:
        c.run(free, c.member(op.value("memref"), BASE))


@model("memref.realloc")
def realloc(op: Operation, c: Compiler) -> None:
    source, type = op.value("source"), memref_type(op.result)
    dynamic = op.group("dynamicResultSize")
    if c.chip.memory_of(type) == Memory.SHARED:
        raise Unsupported("resizing a buffer in shared memory is not modelled")
    grown = allocated(c, type, dynamic)
    kept = c.integer("umin", sizes_of(c, source)[0], _sized(c, type, dynamic)[0])
    parts = [
        memref_from(c, c.member(each, BASE), c.index(0), [kept], [c.index(1)])
        for each in (source, grown)
    ]
    c.run(copy_elements, element_size(c.layout, type), *parts)
    c.run(free, c.member(source, BASE))
    c.define(grown)


def _contents(c: Compiler, value: Elements, type: MemRefType) -> Array:
    scalars, codec = scalars_of(value, type.element), Codec(c.layout, type.element)
    padding = element_size(c.layout, type) - codec.size
    return np.pad(codec.pack(scalars), [(0, 0), (0, padding)]).ravel()


def _global_buffer(c: Compiler, definition: Operation, name: str, memory: str) -> Buffer:
    """For a kernel that is checked alone, a variable holds whatever was left in it."""
    type, value = definition.get("type"), definition.get("initial_value")
    buffer, addresses = memref_buffer(c, name, type, memory, type.shape), c.machine.addresses
    is_fixed = definition.get("constant") or c.launch.is_host or not c.machine.allows_unknown
    if memory == Memory.SHARED:
        return buffer
    if isinstance(value, Elements) and (is_fixed or memory == Memory.PRIVATE):
        addresses.budget.reserve(name, buffer.size or 0)
        buffer.contents = _contents(c, value, type)
    elif c.machine.allows_unknown:
        addresses.make_unknown(buffer)
    elif value is None:
        raise Unsupported(f"{name} is defined outside the input")
    return buffer


@model("memref.get_global")
def get_global(op: Operation, c: Compiler) -> None:
    """An empty one in shared memory is the start of the dynamic part."""
    type, name = memref_type(op.result), op.get("name")
    definition, buffers = c.program.symbols.lookup(op, name), c.machine.buffers
    memory = c.chip.memory_of(type)
    assert definition is not None
    if memory == Memory.SHARED and not type.element_count():
        buffer = buffers.dynamic_shared()
    else:
        buffer = buffers.declare(
            definition, lambda: _global_buffer(c, definition, f"@{name}", memory)
        )
    c.define(static_memref(c, c.pointer_to(buffer), type))


@model("gpu.dynamic_shared_memory")
def dynamic_shared_memory(op: Operation, c: Compiler) -> None:
    type, buffer = memref_type(op.result), c.machine.buffers.dynamic_shared()
    stated = buffer.size if type.shape[0] == DYNAMIC else type.shape[0]
    size = (
        c.index(stated) if stated is not None else c.unknown(INDEX, _UNKNOWN_SIZE, "pass --shared")
    )
    c.define(memref_from(c, c.pointer_to(buffer), c.index(0), [size], [c.index(1)]))
