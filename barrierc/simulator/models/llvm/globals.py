"""Global variables, and their initial contents."""

from __future__ import annotations

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin.attributes import ArrayAttr
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.memory.typed import Codec
from barrierc.simulator.models import model
from barrierc.simulator.models.core.calls import function_address
from barrierc.simulator.models.llvm.pointers import typed_buffer
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.values.composites import ARRAYS, member_offset, members_of
from barrierc.simulator.values.constants import constant, scalars_of
from barrierc.simulator.values.numbers import Array, shape_of
from barrierc.simulator.values.unknown import Datum


def _lay_down(layout: DataLayout, type: Type, value: Datum, contents: Array) -> None:
    members = members_of(type)
    if members is None:
        data = Codec(layout, type).pack(value).ravel()
        contents[: len(data)] = data
    for at, member in enumerate(members or ()):
        _lay_down(layout, member, value[at], contents[member_offset(layout, type, at) :])


def _computed(c: Compiler, definition: Operation) -> Datum:
    """What the global's region returns."""
    user = c.op
    *ops, last = definition.regions[0].ops()
    for c.op in ops:
        c.program.compile_op(c)
    c.op = user
    value = c.constant(last.operands[0])
    if value is None:
        raise Unsupported(f"the initial value of @{definition.get('sym_name')} is not modelled")
    return value


def _initialize(c: Compiler, definition: Operation, contents: Array) -> None:
    type, value = definition.get("global_type"), definition.attribute("value")
    if value is None:
        ops = definition.regions[0].ops()
        if len(ops) > 2 or (ops and ops[0].operands) or (ops and ops[0].signature.properties):
            _lay_down(c.layout, type, _computed(c, definition), contents)
        return  # a lone zero or undef leaves the zeros, however large the type
    leaf = type
    while isinstance(leaf, ARRAYS):
        leaf = leaf.element
    if isinstance(value, ArrayAttr) or members_of(leaf) is not None:
        _lay_down(c.layout, type, constant(value, type), contents)
    elif len(contents):
        rows = contents.reshape(-1, c.layout.size(leaf))
        leaves = np.resize(scalars_of(value, element_of(leaf)), (len(rows), *shape_of(leaf)))
        data = Codec(c.layout, leaf).pack(leaves)
        rows[:, : data.shape[1]] = data


def _declared(c: Compiler, definition: Operation, memory: str) -> Buffer:
    """To a check, a variable holds whatever the host or an earlier kernel has left in it."""
    type, name, buffers = (
        definition.get("global_type"),
        f"@{definition.get('sym_name')}",
        c.machine.buffers,
    )
    is_fixed = definition.get("constant") and not definition.get("externally_initialized")
    if memory == Memory.SHARED and not c.layout.size(type):
        return buffers.dynamic_shared()
    fresh = typed_buffer(c, name, type, memory)
    if memory != Memory.SHARED and c.machine.allows_unknown and not is_fixed:
        c.machine.addresses.make_unknown(fresh)
    elif memory != Memory.SHARED:
        c.machine.budget.reserve(name, c.layout.size(type))
        fresh.contents = np.zeros(c.layout.size(type), np.uint8)
    buffer = buffers.declare(definition, lambda: fresh)
    if buffer is fresh and fresh.contents is not None:  # only now, as it may hold its own address
        _initialize(c, definition, fresh.contents)
    return buffer


@model("llvm.mlir.addressof")
def address_of(op: Operation, c: Compiler) -> None:
    name = op.get("global_name")
    definition = c.program.symbols.lookup(op, name)
    if definition is not None and definition.name == "llvm.func":
        c.define(function_address(c, definition))
        return
    if definition is None or definition.name != "llvm.mlir.global":
        raise Unsupported(f"the address of @{name} is not modelled")
    c.define(c.pointer_to(_declared(c, definition, c.chip.memory_of(op.result.type))))
