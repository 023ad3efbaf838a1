"""Loads, stores and atomics of any dialect, once its model has worked out the pointer."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.ir.builtin.shaped import total_bits
from barrierc.ir.builtin.types import integer
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.semantics.operations import Combines
from barrierc.simulator.memory.typed import Codec, loader, storer
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.sync import atomics
from barrierc.simulator.sync.clocks import Order
from barrierc.simulator.values.arithmetic import arithmetic, comparison
from barrierc.simulator.values.composites import members_of
from barrierc.simulator.values.numbers import width_of
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.pointers import OFFSET_BITS
from barrierc.simulator.values.unknown import Datum, select

ATOMIC_ORDER: Final = "what its ordering says, between it and the atomic whose value it reads"


def load(c: Compiler, pointer: Operand, type: Type, order: Order | None = None) -> Register:
    """With an `order` it is atomic."""
    if order is None or members_of(type) is not None:
        return c.run(loader(c.layout, type), pointer)
    return c.wait(atomics.load, Codec(c.layout, type), order, pointer)


def store(c: Compiler, pointer: Operand, value: Value, order: Order | None = None) -> None:
    if order is None or members_of(value.type) is not None:
        c.run(storer(c.layout, value.type), pointer, value)
    else:
        c.wait(atomics.store, Codec(c.layout, value.type), order, pointer, value)
    note_store(c, pointer, value)


def note_store(c: Compiler, pointer: Operand, value: Operand) -> None:
    """For the analysis of what a loop depends on."""
    address = c.constant(pointer)
    region = (
        c.machine.addresses.regions.get(int(address.flat[0]) >> OFFSET_BITS)
        if isinstance(address, np.ndarray)
        else None
    )
    if getattr(region, "memory", "") == Memory.PRIVATE:
        c.block.assignments.append((c.register(value), c.register(pointer)))
    else:
        c.routine.stored.add(c.register(value))


def combine_atomically(c: Compiler, pointer: Operand, operand: Operand, order: Order) -> None:
    """For an op with the trait `Combines`. Its result, if it has one, is the old value."""
    op = c.op
    trait, type = (
        op.definition.find(Combines),
        operand.type if isinstance(operand, Value) else op.result.type,
    )
    assert trait is not None
    operation = trait.operation_of(op.signature)
    combine = atomics.exchange if operation == "xchg" else arithmetic(operation, type)
    old = c.wait(atomics.update, Codec(c.layout, type), order, combine, pointer, operand)
    if op.results:
        c.define(old)


def compare_and_swap(
    c: Compiler, pointer: Operand, expected: Value, new: Value, success: Order, failure: Order
) -> Register:
    """Gives the old value. A vector is swapped whole, or not at all."""
    bits = integer(total_bits(expected.type) or width_of(expected.type))
    equals, as_bits = comparison("eq", bits), caster(expected.type, bits)

    def swapped(old: Datum, expected: Datum, new: Datum) -> Datum:
        return select(equals(as_bits(old), as_bits(expected)), new, old)

    return c.wait(
        atomics.swap, Codec(c.layout, new.type), success, failure, swapped, pointer, expected, new
    )
