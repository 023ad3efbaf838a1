"""Making pointers: to globals and variables, to parts of them, and from integers."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.memory import gep_indices_of
from barrierc.hardware.address_spaces import Memory
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.models import model
from barrierc.simulator.names import result_name
from barrierc.simulator.runtime.compiler import WORKGROUP, Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.composites import STRUCTS, array_shape, member_offset, member_type
from barrierc.simulator.values.constants import zero
from barrierc.simulator.values.numbers import Array, shape_of, width_of
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.unknown import Datum, broadcast


def typed_buffer(c: Compiler, name: str, type: Type, memory: str, count: int = 1) -> Buffer:
    shape, element_size = array_shape(c.layout, type)
    return Buffer(
        name, count * c.layout.size(type), memory, [count] * (count > 1) + shape, element_size
    )


@model("llvm.alloca")
def allocate(op: Operation, c: Compiler) -> None:
    """One in the entry block has the same place each time; any other gets a new one."""
    name, type, count = result_name(op, "variable"), op.get("elem_type"), op.value("arraySize")

    def declare(number: int) -> Array:
        return c.machine.buffers.on_stack(typed_buffer(c, name, type, Memory.PRIVATE, number))

    def anew(lanes: Lanes, counts: Datum) -> Array:
        return declare(int(lanes.known(counts, "the size of a variable").max()))

    fixed = c.constant(count)
    is_fixed = getattr(fixed, "shape", None) == (1,) and c.block is c.routine.entry
    c.define(declare(int(fixed[0])) if is_fixed else c.run(anew, count))


def _lanewise(c: Compiler, operand: Operand, type: Type | None, result: Type) -> Operand:
    """A scalar that stands beside vectors gets an axis for their lanes."""
    if isinstance(result, VectorType) and not isinstance(type, VectorType):
        return c.pure(broadcast, operand, result.shape)
    return operand


def part_pointer(
    c: Compiler, base: Value, type: Type, first: Value | int, rest: Sequence[Value | int]
) -> Register:
    """To a part of element `first` of an array of `type`."""
    result, constant, terms = c.op.result.type, 0, []
    scaled = [(first, c.layout.size(type))] if first != 0 else []
    for index in rest:
        if isinstance(type, STRUCTS):
            member = index if isinstance(index, int) else int(c.constant(index).flat[0])
            constant += member_offset(c.layout, type, member)
            type = member_type(type, member)
        else:
            scaled.append((index, member_offset(c.layout, type, 1)))
            type = member_type(type)
    for index, size in scaled:
        if isinstance(index, int):
            constant += index * size
        else:
            terms.append(_lanewise(c, c.integer("mul", c.index(index), size), index.type, result))
    offset: Operand = c.index(constant)
    for term in terms:
        offset = c.integer("add", offset, term)
    return c.pure(displaced, _lanewise(c, base, base.type, result), offset)


@model("llvm.getelementptr")
def element_pointer(op: Operation, c: Compiler) -> None:
    if any(shape_of(each.type) not in ((), shape_of(op.result.type)) for each in op.operands):
        raise Unsupported("the operands of this address have other lanes than its result")
    first, *rest = gep_indices_of(op) or [0]
    c.define(part_pointer(c, op.value("base"), op.get("elem_type"), first, rest))


@model(
    "llvm.addrspacecast llvm.freeze llvm.intr.expect llvm.intr.expect.with.probability",
    "llvm.intr.launder.invariant.group llvm.intr.strip.invariant.group llvm.intr.ssa.copy",
    "llvm.intr.threadlocal.address llvm.intr.annotation llvm.intr.ptr.annotation",
    "llvm.intr.arithmetic.fence",
)
def same(op: Operation, c: Compiler) -> None:
    c.define(op.operands[0])


@model("llvm.ptrtoint llvm.ptrtoaddr")
def to_integer(op: Operation, c: Compiler) -> None:
    pointer, width = op.operands[0], width_of(op.result.type)
    is_narrow = c.chip.memory_of(pointer.type) in (Memory.SHARED, Memory.CLUSTER_SHARED)
    kept = min(width, 32 if is_narrow else 64)
    c.define(c.pure(resizing("zext", kept, width), c.pure(resizing("trunc", 64, kept), pointer)))


@model("llvm.inttoptr")
def to_pointer(op: Operation, c: Compiler) -> None:
    """Not at compile time, when some buffers may still lack their addresses."""
    address, type = c.index(op.operands[0], is_signed=False), op.result.type
    c.define(
        c.pure(lambda _, address: c.machine.buffers.pointer_from(address, type), WORKGROUP, address)
    )


@model("llvm.intr.ptrmask")
def mask_pointer(op: Operation, c: Compiler) -> None:
    c.define(c.integer("and", op.value("ptr"), c.index(op.value("mask"))))


@model("llvm.intr.stacksave llvm.intr.invariant.start llvm.intr.is.constant")
def token(op: Operation, c: Compiler) -> None:
    c.define(zero(op.result.type))


@model("llvm.intr.stackrestore")
def restore_stack(op: Operation, c: Compiler) -> None:
    """Variables last as long as their workgroup."""
