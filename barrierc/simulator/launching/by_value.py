"""Parameters that are passed by value, and that the kernel reaches through a pointer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from barrierc.dialects.common.functions import Function, entries_at
from barrierc.hardware.address_spaces import Memory
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.terms import Type
from barrierc.ir.tree import BlockArgument, Value
from barrierc.simulator.memory.address_space import pointer_to
from barrierc.simulator.memory.allocations import Buffer, Cells
from barrierc.simulator.memory.typed import Codec
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.values.composites import member_offset, members_of
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.packing import packed_size, unpacker
from barrierc.simulator.values.pointers import OFFSET_BITS, base_address
from barrierc.simulator.values.unknown import Datum, Unknown, code_array, marked, sample_of


def _attributes(parameter: Value) -> Any:
    assert isinstance(parameter, BlockArgument)
    function = parameter.block.parent()
    is_parameter = function is not None and function.definition.find(Function) is not None
    if function is None or not is_parameter or parameter.block is not function.regions[0].entry:
        return {}
    return entries_at(function, "arg_attrs", parameter.index())


def passed_type(parameter: Value) -> Type | None:
    """None for any other parameter."""
    attributes = _attributes(parameter) if isinstance(parameter, BlockArgument) else {}
    stated = attributes.get("llvm.byval") or attributes.get("llvm.byref")
    return None if stated is None else stated.value


def copied_in(
    machine: Machine, given: Mapping[Value, Datum], names: Mapping[Value, str]
) -> dict[Value, Datum]:
    """`given`, with a pointer to a copy for each parameter that is passed by value."""
    if machine.launch.kernel.name == "gpu.launch":
        return dict(given)
    return {each: _copy_in(machine, each, f"%{names.get(each)}", given[each]) for each in given}


def _copy_in(machine: Machine, parameter: Value, name: str, datum: Datum) -> Datum:
    """The parameter's value, given a tuple of its members or a pointer to them.

    Each thread has a copy of its own, unless the kernel has promised not to write it.
    """
    type = passed_type(parameter)
    if type is None:
        return datum
    layout, attributes = machine.launch.chip.layout, _attributes(parameter)
    size = layout.size(type)
    machine.budget.reserve(name, size * machine.launch.thread_count)
    if isinstance(datum, tuple):
        data = marked(*_bytes_of(layout, type, datum if members_of(type) is not None else datum[0]))
    elif (data := _bytes_at(machine, datum, size)) is None:
        return datum
    is_constant = "nvvm.grid_constant" in attributes or "llvm.byref" in attributes
    return _holding(machine, name, Memory.PARAMETER if is_constant else Memory.PRIVATE, data)


def as_parameter(machine: Machine, name: str, type: Type, value: Datum) -> Array:
    """A pointer to a constant copy of a value that all threads hold."""
    data = marked(*_bytes_of(machine.launch.chip.layout, type, value))
    return _holding(machine, name, Memory.PARAMETER, data)


def _holding(machine: Machine, name: str, memory: str, data: Datum) -> Array:
    buffer = Buffer(name, sample_of(data).size, memory)
    buffer.contents = sample_of(data).flatten()
    buffer.content_codes = code_array(data).flatten() if data.__class__ is Unknown else None
    return pointer_to(machine.buffers.declare(buffer, lambda: buffer))


def _bytes_at(machine: Machine, pointer: Datum, size: int) -> Datum:
    """None unless it points to a whole value."""
    if pointer.__class__ is Unknown:
        return None
    allocation = machine.addresses.allocations.get(int(pointer[0]) >> OFFSET_BITS)
    if allocation is None or not size:
        return None
    offset = int(pointer[0]) - base_address(allocation.buffer.number)
    if not 0 <= offset <= (allocation.buffer.size or 0) - size:
        return None
    allocation.reach(offset, offset + size)
    return allocation.get(Cells(np.array([offset]), size))


def _bytes_of(layout: DataLayout, type: Type, value: Datum) -> tuple[Array, Array]:
    """With their codes."""
    members = members_of(type)
    if members is None:
        packed = Codec(layout, type).pack(value)
        return sample_of(packed)[0], code_array(packed)[0]
    whole = np.zeros((2, layout.size(type)), np.uint8)
    for at, member in enumerate(members):
        start, part = member_offset(layout, type, at), _bytes_of(layout, member, value[at])
        whole[:, start : start + len(part[0])] = part
    return whole[0], whole[1]


def from_bytes(layout: DataLayout, type: Type, data: Array) -> Datum:
    """The value that starts these bytes."""
    members = members_of(type)
    if members is None:
        return unpacker(type)(data[None, : packed_size(type)])
    return tuple(
        [
            from_bytes(layout, member, data[member_offset(layout, type, at) :])
            for at, member in enumerate(members)
        ]
    )
