"""Loads, stores and atomics of any dialect. Memory keeps integers, and pointers as addresses."""

from __future__ import annotations

from barrierc.check import atomics, memory
from barrierc.check.allocations import LARGEST_KEPT, Allocation
from barrierc.check.clocks import Order
from barrierc.check.code import Code
from barrierc.check.layout import SHARED, is_pointer, lane_count, space_of, stored_size, width_of
from barrierc.check.models.integers import combine
from barrierc.check.threads import Thread
from barrierc.check.values import Datum, choose, regrouped
from barrierc.ir.builtin.shaped import MemRefType, element_of
from barrierc.ir.builtin.types import INDEX, IntegerType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value

ATOMIC_ORDER = "what its ordering and scope say, between it and the atomic whose value it reads"


def _is_kept(type: Type) -> bool:
    scalar = type if isinstance(type, MemRefType) else element_of(type)
    is_integer = isinstance(scalar, IntegerType) or scalar is INDEX
    if is_pointer(type):  # only a shared address fits fewer bytes
        return stored_size(type) == 8 or space_of(type) == SHARED
    return is_integer and stored_size(type) <= LARGEST_KEPT


def loaded_data(c: Code, base: Value) -> object:
    where = "shared memory" if space_of(base.type) == SHARED else "memory"
    return c.unknown(f"data that is loaded from {where}")


def bits_of(c: Code, value: Value) -> object:
    type = value.type
    if not _is_kept(type):
        return None
    if is_pointer(type):
        return c.call(c.program.addresses.address_of, value)
    count, width = lane_count(type), width_of(type)
    return f"{c.call(regrouped, value, width, count, width * count)}[0]" if count else value


def define_from_bits(c: Code, result: Value, expression: str) -> None:
    type, bits = result.type, c.temporary(expression)
    count, width = lane_count(type), width_of(type)
    if not _is_kept(type):
        c.bind(result, c.unknown("data that is loaded from memory"))
    elif is_pointer(type):
        c.assign([result], [c.call(c.program.addresses.pointer_to, bits)])
    elif count:
        lanes = c.call(regrouped, bits, width * count, 1, width)
        c.assign([result], [f"{bits} if {bits}.__class__ is Unknown else {lanes}"])
    else:
        c.assign([result], [bits if width % 8 == 0 else f"{bits} & {(1 << width) - 1}"])


def write_load(c: Code, base: Value, pointer: str) -> None:
    result = c.op.result
    size = stored_size(result.type)
    c.keep_step()
    c.count_access(base, size)
    if _is_kept(result.type):
        define_from_bits(c, result, c.invoke(memory.load, pointer, size, loaded_data(c, base)))
    else:
        c.line(c.invoke(memory.read, pointer, size))
        c.give_unknown("data that is loaded from memory")


def write_store(c: Code, base: Value, pointer: str, value: Value) -> None:
    size = stored_size(value.type)
    c.keep_step()
    c.count_access(base, size)
    c.line(c.invoke(memory.write, pointer, size, bits_of(c, value)))


def write_atomic_load(c: Code, base: Value, pointer: str, order: Order) -> None:
    size = stored_size(c.op.result.type)
    c.keep_step()
    call = c.invoke(atomics.load, pointer, size, order, loaded_data(c, base))
    define_from_bits(c, c.op.result, call)


def write_atomic_store(c: Code, base: Value, pointer: str, order: Order, value: Value) -> None:
    data, size = loaded_data(c, base), stored_size(value.type)
    c.keep_step()
    c.line(c.invoke(atomics.modify, pointer, size, order, data, None, bits_of(c, value) or data))


def write_update(c: Code, base: Value, pointer: str, order: Order, type: Type, new: str) -> str:
    """`new` is an expression in `old`. Gives the variable that holds the old bits."""
    data = loaded_data(c, base)
    is_scalar = _is_kept(type) and not is_pointer(type) and not lane_count(type)
    update = f"lambda old: {new if is_scalar else c.text(data)}"
    c.keep_step()
    return c.temporary(c.invoke(atomics.modify, pointer, stored_size(type), order, data, update))


def write_combine(
    c: Code, base: Value, pointer: str, order: Order, keyword: str, operand: Value | int
) -> None:
    type = operand.type if isinstance(operand, Value) else c.op.result.type
    new = c.call(combine, c.quoted(keyword), width_of(type), "old", operand)
    old = write_update(c, base, pointer, order, type, new)
    for result in c.op.results:
        define_from_bits(c, result, old)


def write_swap(
    c: Code, base: Value, pointer: str, order: Order, expected: Value, new: Value
) -> str:
    chosen = c.call(choose, f"old == {c.of(expected)}", new, "old")
    return write_update(c, base, pointer, order, new.type, chosen)


def private(t: Thread, op: Operation, datum: Datum) -> Datum:
    """Note that a pointer or memref is to an allocation of this thread's own."""
    t.private.append(datum[0])
    return datum


def new_variable(t: Thread, op: Operation, size: Datum) -> Datum:
    allocation = Allocation("a private variable", size if isinstance(size, int) else None)
    return private(t, op, (allocation, 0))


def _scalars(datum: Datum) -> list[Datum]:
    if not isinstance(datum, tuple):
        return [datum]
    return [each for part in datum for each in _scalars(part)]


def initialize(allocation: Allocation, datum: Datum, element_size: int) -> None:
    """Fill it with the integers of a constant, if that has one for each element."""
    scalars = _scalars(datum)
    if len(scalars) * element_size == allocation.size:
        for at, bits in enumerate(scalars):
            allocation.set_bits(at * element_size, element_size, bits)
