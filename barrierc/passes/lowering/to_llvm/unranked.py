"""Unranked memrefs, whose ranked descriptor lies in memory."""

from __future__ import annotations

from barrierc.dialects.llvm.types import VOID, function, pointer, struct
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import I8
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.addressing import index
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import (
    RANK,
    RANKED,
    Descriptor,
    extract,
    gep,
    spill,
)
from barrierc.passes.lowering.to_llvm.symbols import call, declare_function
from barrierc.rewrite.conversion.driver import ConversionRewriter


def wrap(b: ConversionRewriter, rank: Value, ranked: Value) -> Value:
    """An unranked descriptor, from a rank and the address of a ranked one."""
    return Descriptor.pack(b, struct([rank.type, pointer()]), [rank, ranked]).value


def stack_copy(b: ConversionRewriter, descriptor: Value) -> Value:
    return spill(b, descriptor, index(b, 1))


def field_address(b: ConversionRewriter, ranked: Value, type: MemRefType, field: int) -> Value:
    """That of the two pointers or of the offset, which follow one another."""
    return gep(b, ranked, llvm_types(b).pointer_to(type), field) if field else ranked


def load_pointer(b: ConversionRewriter, ranked: Value, type: MemRefType, field: int) -> Value:
    address = field_address(b, ranked, type, field)
    return b.value("llvm.load", address, result=llvm_types(b).pointer_to(type))


def ranked_size(b: ConversionRewriter, type: MemRefType, descriptor: Value) -> Value:
    """The bytes of two pointers, an offset, and a size and a stride for each axis."""
    types = llvm_types(b)
    one, two, index_size = index(b, 1), index(b, 2), index(b, -(-types.index.width // 8))
    pointers = b.value("llvm.mul", two, index(b, types.layout.store_size(types.pointer_to(type))))
    extents = b.value("llvm.mul", two, extract(b, descriptor, RANK))
    indices = b.value("llvm.mul", b.value("llvm.add", extents, one), index_size)
    return b.value("llvm.add", pointers, indices)


def _copy(b: ConversionRewriter, memory: Value, descriptor: Value, size: Value) -> Value:
    source = extract(b, descriptor, RANKED)
    b.create("llvm.intr.memcpy", memory, source, size, isVolatile=False)
    return source


def _pointing_at(b: ConversionRewriter, descriptor: Value, memory: Value) -> Value:
    made = Descriptor.blank(b, descriptor.type)
    return made.set(extract(b, descriptor, RANK), RANK).set(memory, RANKED).value


def copy_to_heap(b: ConversionRewriter, op: Operation, type: MemRefType, value: Value) -> Value:
    """A returned descriptor must outlive the callee's stack."""
    size = ranked_size(b, type, value)
    malloc = declare_function(b, op, "malloc", function(pointer(), [size.type]))
    memory = call(b, malloc, [size]).result
    _copy(b, memory, value, size)
    return _pointing_at(b, value, memory)


def move_to_stack(b: ConversionRewriter, op: Operation, type: MemRefType, value: Value) -> Value:
    """The caller's half of `copy_to_heap`."""
    size = ranked_size(b, type, value)
    free = declare_function(b, op, "free", function(VOID, [pointer()]))
    memory = b.value("llvm.alloca", size, result=pointer(), elem_type=I8)
    call(b, free, [_copy(b, memory, value, size)])
    return _pointing_at(b, value, memory)


def pointers_of(
    b: ConversionRewriter, type: MemRefType, descriptor: Value, *fields: int
) -> list[Value]:
    """The allocated or aligned pointers of a memref, ranked or not."""
    if type.ranked:
        return [extract(b, descriptor, field) for field in fields]
    ranked = extract(b, descriptor, RANKED)
    return [load_pointer(b, ranked, type, field) for field in fields]


def allocate(b: ConversionRewriter, type: MemRefType, rank: Value) -> tuple[Value, Value, Value]:
    """A descriptor, the stack room for its ranked part, and the size of that."""
    made = Descriptor.blank(b, b.types.convert(type)).set(rank, RANK)
    size = ranked_size(b, type, made.value)
    ranked = b.value("llvm.alloca", size, result=pointer(), elem_type=I8)
    return made.set(ranked, RANKED).value, ranked, size
