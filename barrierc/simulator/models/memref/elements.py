"""Loads, stores and atomic updates of one element."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Region, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.typed import Codec, storer
from barrierc.simulator.models import model
from barrierc.simulator.models.core.accesses import combine_atomically, load, store
from barrierc.simulator.models.memref.access import element_of_operands
from barrierc.simulator.models.memref.descriptors import from_descriptor, to_descriptor
from barrierc.simulator.runtime.compiler import WORKGROUP, Compiler, Operand, Register
from barrierc.simulator.sync import atomics
from barrierc.simulator.sync.clocks import FULL
from barrierc.simulator.values.memrefs import stored_type
from barrierc.simulator.values.unknown import Datum, Unknown

_ACQUIRE_RELEASE = "all memory, between it and the atomic whose value it reads"


def load_element(c: Compiler, pointer: Operand, type: Type) -> Register:
    stored = stored_type(type)
    loaded = load(c, pointer, stored)
    return from_descriptor(c, loaded, type, stored) if isinstance(type, MemRefType) else loaded


def store_element(c: Compiler, pointer: Operand, value: Value) -> None:
    if isinstance(value.type, MemRefType):
        stored = stored_type(value.type)
        c.run(storer(c.layout, stored), pointer, to_descriptor(c, value, value.type, stored))
    else:
        store(c, pointer, value)


@model("memref.load")
def load_op(op: Operation, c: Compiler) -> None:
    c.define(load_element(c, element_of_operands(op, c, "memref"), op.result.type))


@model("memref.store")
def store_op(op: Operation, c: Compiler) -> None:
    store_element(c, element_of_operands(op, c, "memref"), op.value("value"))


@model("memref.atomic_rmw", orders=_ACQUIRE_RELEASE)
def atomic_update(op: Operation, c: Compiler) -> None:
    combine_atomically(c, element_of_operands(op, c, "memref"), op.value("value"), FULL)


def _as_function(c: Compiler, body: Region) -> tuple[Callable[..., Datum], list[Register]]:
    """It takes the body's argument, and then the values of the registers that come with it."""
    outer, block = c.block, c.new_block(1)
    (argument,) = c.enter(block)
    (result,) = c.inline(body, [argument])
    last, c.block = c.block, outer
    steps = [(step, c.routine.inputs[step.target]) for step in block.steps]
    if last is not block or any(step.op or WORKGROUP in inputs for step, inputs in steps):
        raise Unsupported("an atomic update whose body does more than compute is not modelled")
    used = {result, *[Register(each) for _, inputs in steps for each in inputs]}
    outside = used - {argument, *[step.target for step in block.steps]}
    fixed: dict[int, Datum] = {each: c.constant(each) for each in outside}
    by_thread = (np.ndarray, Unknown, type(None))
    captured = [each for each in outside if isinstance(fixed[each], by_thread)]

    def compute(*values: Datum) -> Datum:
        registers = fixed | dict(zip([argument, *captured], values))
        for step, inputs in steps:
            registers[step.target] = step.compute(*[registers[each] for each in inputs])
        return registers[result]

    return compute, captured


@model("memref.generic_atomic_rmw", orders=_ACQUIRE_RELEASE)
def generic_update(op: Operation, c: Compiler) -> None:
    pointer, codec = element_of_operands(op, c, "memref"), Codec(c.layout, op.result.type)
    combine, captured = _as_function(c, op.regions[0])
    c.define(c.wait(atomics.update, codec, FULL, combine, pointer, *captured))
