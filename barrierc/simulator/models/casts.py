"""`builtin.unrealized_conversion_cast`, as what its two sides would be after lowering."""

from __future__ import annotations

from barrierc.dialects.llvm.types import ArrayType, PointerType, StructType
from barrierc.ir.builtin.shaped import MemRefType, VectorType, element_of, lane_count
from barrierc.ir.builtin.types import I64, INDEX, IntegerType, bit_width
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.launching.by_value import as_parameter
from barrierc.simulator.models import model
from barrierc.simulator.models.memref.access import element_pointer, static_memref
from barrierc.simulator.models.memref.descriptors import from_descriptor, to_descriptor
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.composites import member_count
from barrierc.simulator.values.numbers import shape_of, width_of
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.unknown import Datum, stacked, unstacked

CAST = "builtin.unrealized_conversion_cast"


def _origin(op: Operation, c: Compiler) -> list[Value] | None:
    """The earliest values of the result's types from which a chain of casts leads here."""
    found, step = None, op
    while step.operands:
        values = step.operands
        is_compiled = all(each in c.registers for each in values)
        if is_compiled and step.signature.operand_types == op.signature.result_types:
            found = values
        earlier = values[0].defined_by(CAST)
        if earlier is None or list(earlier.results) != list(values):
            break
        step = earlier
    return found


def _is_descriptor(type: Type, memref: MemRefType) -> bool:
    if not (memref.ranked and isinstance(type, StructType)):
        return False
    extents = [member_count(each) for each in type.elements[3:]]
    return len(type.elements) >= 3 and extents == ([memref.rank] * 2 if memref.rank else [])


def _from_memref(c: Compiler, value: Value, old: MemRefType, new: Type) -> Operand | None:
    if isinstance(new, MemRefType):
        return value if (old.ranked, old.rank) == (new.ranked, new.rank) else None
    if _is_descriptor(new, old):
        return to_descriptor(c, value, old, new)
    is_bare = isinstance(new, PointerType) and old.ranked and bit_width(element_of(old.element))
    return element_pointer(c, value, []) if is_bare else None


def _to_memref(c: Compiler, value: Value, old: Type, new: MemRefType) -> Register | None:
    if _is_descriptor(old, new):
        return from_descriptor(c, value, new, old)
    is_bare = isinstance(old, PointerType) and new.is_static()
    return static_memref(c, value, new) if is_bare else None


def _rows(type: Type) -> tuple[tuple[int, ...], Type]:
    """The extents of nested arrays, and what they hold."""
    extents: tuple[int, ...] = ()
    while isinstance(type, ArrayType):
        extents, type = (*extents, type.count), type.element
    return extents, type


def _is_unrolled(arrays: Type, vector: Type) -> bool:
    extents, row = _rows(arrays)
    fits = bool(extents) and (*extents, *shape_of(row)) == shape_of(vector)
    elements = {element_of(row), element_of(vector)}
    return fits and (len(elements) == 1 or elements == {INDEX, I64})


def _split(vector: Datum, depth: int) -> Datum:
    return tuple([_split(each, depth - 1) for each in unstacked(vector)]) if depth else vector


def _joined(rows: Datum) -> Datum:
    return stacked([_joined(each) for each in rows]) if isinstance(rows, tuple) else rows


def _between_numbers(c: Compiler, value: Value, old: Type, new: Type) -> Register | None:
    elements = element_of(old), element_of(new)
    if lane_count(old) != lane_count(new) or not all(map(bit_width, elements)):
        return None
    if width_of(old) == width_of(new):
        return c.pure(caster(old, new), value)
    is_integer = all(each is INDEX or isinstance(each, IntegerType) for each in elements)
    if is_integer and shape_of(old) == shape_of(new):
        extension = "sext" if INDEX in elements else "zext"
        return c.pure(resizing(extension, width_of(old), width_of(new)), value)
    return None


def _passed_by_value(c: Compiler, value: Value) -> Operand | None:
    """Mosaic GPU so asks for the address of an array that its `gpu.launch` takes from the host."""
    kernel = c.launch.kernel
    if kernel.name != "gpu.launch" or kernel.regions[0].defines(value):
        return None
    return as_parameter(c.machine, "the kernel's parameter", value.type, c.constant(value))


def _converted(c: Compiler, value: Value, new: Type) -> Operand | None:
    old = value.type
    if isinstance(old, MemRefType):
        return _from_memref(c, value, old, new)
    if isinstance(new, MemRefType):
        return _to_memref(c, value, old, new)
    if isinstance(old, VectorType) and _is_unrolled(new, old):
        return c.pure(_split, value, len(_rows(new)[0]))
    if isinstance(new, VectorType) and _is_unrolled(old, new):
        return c.pure(_joined, value)
    if isinstance(old, ArrayType) and isinstance(new, PointerType):
        return _passed_by_value(c, value)
    if any(isinstance(each, PointerType) for each in (old, new)):
        is_handle = all(member_count(each) is None and not shape_of(each) for each in (old, new))
        return value if is_handle and width_of(old) == width_of(new) else None
    return _between_numbers(c, value, old, new)


@model(CAST)
def cast(op: Operation, c: Compiler) -> None:
    """One that means nothing here is harmless if other casts undo it."""
    origin = _origin(op, c)
    if origin is not None:
        c.registers.update(zip(op.results, map(c.register, origin)))
        return
    is_simple = len(op.operands) == len(op.results) == 1 and op.operands[0] in c.registers
    converted = _converted(c, op.operands[0], op.result.type) if is_simple else None
    if converted is not None:
        c.define(converted)
    elif any(user.name != CAST for each in op.results for user in each.users()):
        old, new = op.signature.operand_types, op.signature.result_types
        source = old[0] if len(old) == 1 else f"{len(old)} values"
        raise Unsupported(f"a cast from {source} to {new[0]} is not modelled")
