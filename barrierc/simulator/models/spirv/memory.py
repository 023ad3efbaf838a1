"""Access chains, loads and stores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

import numpy as np

from barrierc.dialects.spirv import composites, memory
from barrierc.dialects.spirv.types import PointerType, StructType, is_scalar
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.terms import Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.memory.allocations import Cells
from barrierc.simulator.memory.typed import Codec, loader, storer
from barrierc.simulator.models import model
from barrierc.simulator.models.core import accesses
from barrierc.simulator.models.gpu.ids import scalar
from barrierc.simulator.models.llvm import pointers
from barrierc.simulator.models.llvm.aggregates import extracted_lane
from barrierc.simulator.models.spirv.composites import part_of, with_part
from barrierc.simulator.models.spirv.layouts import Placement, load_of, store_of
from barrierc.simulator.models.spirv.promotion import promotion_in, register_of
from barrierc.simulator.models.spirv.variables import (
    built_in,
    descriptor,
    global_named,
    is_descriptor_array,
    is_opaque,
)
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import VOLATILE
from barrierc.simulator.sync.rendezvous import gather_warps
from barrierc.simulator.values.numbers import Array, shape_of, uniform, width_of
from barrierc.simulator.values.packing import unpacker
from barrierc.simulator.values.pointers import OFFSET_BITS, base_address, displaced
from barrierc.simulator.values.unknown import Datum, broadcast, select, where

_ALL_AXES: Final = range(3)

model("spirv.ConvertPtrToU")(pointers.to_integer)
model("spirv.ConvertUToPtr")(pointers.to_pointer)
model(
    "spirv.PtrCastToGeneric spirv.GenericCastToPtr spirv.KHR.Expect spirv.CopyLogical spirv.Image",
    "spirv.SampledImage spirv.CopyObject",
)(pointers.same)


def pointee_of(pointer: Value) -> Type:
    assert isinstance(pointer.type, PointerType)
    return pointer.type.pointee


def _member(index: Value) -> int:
    return constant_integer(index) or 0


def placement_of(c: Compiler, pointer: Value) -> Placement:
    """An access chain knows the decorations of the members that it leads through."""
    chain = pointer.op
    if chain is None or "base_ptr" not in chain.definition.operands:
        variable = _global_of(c, pointer)
        is_volatile = variable is not None and variable.attribute("volatile") is not None
        return Placement(c.launch, pointee_of(pointer), is_volatile=is_volatile)
    place = placement_of(c, chain.value("base_ptr"))
    for index in chain.group("indices"):
        place = place.part(_member(index))
    return place


def _global_of(c: Compiler, pointer: Value) -> Operation | None:
    source = pointer.op
    is_address = source is not None and source.definition is memory.ADDRESS_OF
    return global_named(c, source) if source is not None and is_address else None


def _descriptor_at(c: Compiler, definition: Operation, index: Value) -> Register:
    type = definition.get("type").pointee.element

    def choose(lanes: Lanes, indices: Datum) -> Array:
        found = np.zeros(len(lanes.mask), np.uint64)
        for threads, (element,) in lanes.distinct("the choice of a descriptor", indices):
            found[threads] = descriptor(c, definition, type, element)
        return found

    return c.run(choose, index)


def _stepped(c: Compiler, pointer: Operand, place: Placement, indices: Sequence[Value]) -> Register:
    offset = c.index(0)
    for index in indices:
        if isinstance(place.type, StructType):
            offset = c.integer("add", offset, place.offset(_member(index)))
        else:
            offset = c.integer("add", offset, c.integer("mul", c.index(index), place.stride()))
        place = place.part(_member(index))
    return c.pure(displaced, pointer, offset)


@model("spirv.AccessChain spirv.PtrAccessChain spirv.InBoundsPtrAccessChain")
def access_chain(op: Operation, c: Compiler) -> None:
    base, indices = op.value("base_ptr"), op.group("indices")
    variable, place = _global_of(c, base), placement_of(c, base)
    if op.result in promotion_in(c).parts or (variable and variable.get("built_in")):
        return  # the load or store stands for it
    if variable is not None and is_descriptor_array(variable.get("type")):
        c.define(_stepped(c, _descriptor_at(c, variable, indices[0]), place.part(), indices[1:]))
        return
    start = c.register(base)
    if "element" in op.definition.operands:
        distance = c.integer("mul", c.index(op.value("element")), place.size())
        start = c.pure(displaced, start, distance)
    c.define(_stepped(c, start, place, indices))


def _used_axes(vector: Value) -> Sequence[int]:
    users = vector.users()
    if any(user.definition is not composites.EXTRACT for user in users):
        return _ALL_AXES
    return [user.get("indices")[0] for user in users]


def _load_built_in(c: Compiler, pointer: Value) -> Register | None:
    chain = pointer.op if pointer.op and pointer.op.definition is memory.ACCESS_CHAIN else None
    variable = _global_of(c, pointer if chain is None else chain.value("base_ptr"))
    if variable is None or variable.get("built_in") is None:
        return None
    name, type = variable.get("built_in"), variable.get("type").pointee
    if chain is None:
        return built_in(c, name, type, _used_axes(c.op.result))
    index = chain.group("indices")[0]
    axis = constant_integer(index)
    vector = built_in(c, name, type, _ALL_AXES if axis is None else [axis])
    return c.pure(extracted_lane, vector, index)


def _load_push_constant(c: Compiler, pointer: Value) -> Datum:
    """A scalar at a fixed place is a constant of the launch. Gives None for anything else."""
    address, type = c.constant(pointer), c.op.result.type
    if not is_scalar(type) or getattr(address, "shape", None) != (1,):
        return None
    number, codec = int(address[0]) >> OFFSET_BITS, Codec(c.layout, type)
    allocation, offset = (
        c.machine.addresses.allocations[number],
        int(address[0]) - base_address(number),
    )
    if not 0 <= offset <= (allocation.buffer.size or 0) - codec.size:
        return None
    return unpacker(type)(allocation.get(Cells(np.array([offset]), codec.size)))


@model("spirv.Load")
def load(op: Operation, c: Compiler) -> None:
    pointer, promotion = op.value("ptr"), promotion_in(c)
    if pointer in promotion.parts:
        variable, path = promotion.parts[pointer]
        whole = register_of(c, promotion.seen[op])
        c.define(part_of(c, whole, pointee_of(variable), path))
        return
    read_fixed = _FIXED_CLASSES.get(op.type_of("ptr").storage_class)
    value = None if read_fixed is None else read_fixed(c, pointer)
    if value is not None:
        c.define(value)
    elif is_opaque(op.result.type) and op.type_of("ptr").storage_class == "UniformConstant":
        c.define(pointer)
    elif _is_volatile(c, op):
        c.define(accesses.load(c, pointer, op.result.type, VOLATILE))
    else:
        c.define(c.run(load_of(placement_of(c, pointer)), pointer))


_FIXED_CLASSES: Final = {"Input": _load_built_in, "PushConstant": _load_push_constant}


def _is_volatile(c: Compiler, op: Operation) -> bool:
    """By its flags, or by a decoration of what it reaches. Only a scalar can serve as a flag."""
    is_stated = "Volatile" in (op.get("memory_access") or ())
    return is_scalar(op.type_of("value")) and (
        is_stated or placement_of(c, op.value("ptr")).is_volatile
    )


@model("spirv.Store")
def store(op: Operation, c: Compiler) -> None:
    pointer, value, promotion = op.value("ptr"), op.value("value"), promotion_in(c)
    if pointer in promotion.parts:
        path, whole = promotion.parts[pointer].path, promotion.seen[op]
        new = c.pure(with_part, register_of(c, whole), value, path) if path else c.register(value)
        promotion.made[op].register = new
    elif _is_volatile(c, op):
        accesses.store(c, pointer, value, VOLATILE)
    else:
        c.run(store_of(placement_of(c, pointer)), pointer, value)
        accesses.note_store(c, pointer, value)


@model("spirv.CopyMemory")
def copy(op: Operation, c: Compiler) -> None:
    target, source = op.operands
    value = c.run(load_of(placement_of(c, source)), source)
    c.run(store_of(placement_of(c, target)), target, value)
    accesses.note_store(c, target, value)


@model("spirv.ArrayLength")
def array_length(op: Operation, c: Compiler) -> None:
    place, member = placement_of(c, op.value("structure")), op.get("array_member")
    start, stride = place.offset(member), place.part(member).stride()
    unknown = c.unknown(op.result.type, "the length of a buffer", "give its size in a launch file")

    def length(lanes: Lanes, pointer: Datum) -> Datum:
        lengths: Datum = unknown
        for threads, (address,) in lanes.distinct("the buffer", pointer):
            size = getattr(c.machine.addresses.regions.get(address >> OFFSET_BITS), "size", None)
            if size is not None:
                known = uniform(max(size - start, 0) // stride, width_of(op.result.type))
                lengths = (
                    known
                    if len(threads) == lanes.count
                    else where(lanes.flags(threads), known, lengths)
                )
        return lengths

    c.define(c.run(length, op.value("structure")))


@model("spirv.GenericCastToPtrExplicit")
def checked_cast(op: Operation, c: Compiler) -> None:
    wanted = c.chip.memory_of(op.result.type)

    def cast(lanes: Lanes, pointer: Datum) -> Array:
        result = np.zeros(len(lanes.mask), np.uint64)
        for threads, (address,) in lanes.distinct("the storage class", pointer):
            region = c.machine.addresses.regions.get(address >> OFFSET_BITS)
            result[threads] = address if getattr(region, "memory", None) == wanted else 0
        return result

    c.define(c.run(cast, op.operands[0]))


@model("spirv.INTEL.MaskedGather")
def gather(op: Operation, c: Compiler) -> None:
    load = loader(c.layout, element_of(op.result.type))
    loaded = c.run(load, op.value("ptr_vector"), op.value("mask"))
    c.define(c.pure(select, op.value("mask"), loaded, op.value("fill_empty")))


@model("spirv.INTEL.MaskedScatter")
def scatter(op: Operation, c: Compiler) -> None:
    store = storer(c.layout, element_of(op.type_of("input_vector")))
    c.run(store, op.value("ptr_vector"), op.value("input_vector"), op.value("mask"))


@model("spirv.INTEL.SubgroupBlockRead spirv.INTEL.SubgroupBlockWrite")
def block_access(op: Operation, c: Compiler) -> None:
    """Component k of lane i is element i + k * lanes."""
    type = op.type_of("value")
    element, shape = element_of(type), shape_of(type)
    size, lane = c.layout.size(element), scalar(c, "SubgroupLocalInvocationId")
    addresses = c.pure(displaced, op.value("ptr"), c.integer("mul", lane, size))
    if shape:
        steps = np.arange(shape[0], dtype=np.uint64)[None] * size * c.chip.lanes
        addresses = c.pure(displaced, c.pure(broadcast, addresses, shape), steps)
    c.wait(gather_warps)
    if op.results:
        c.define(c.run(loader(c.layout, element), addresses))
    else:
        c.run(storer(c.layout, element), addresses, op.value("value"))
