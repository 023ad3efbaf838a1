"""Memory on the heap, on the stack and in globals."""

from __future__ import annotations

from math import prod

from barrierc.dialects.llvm.types import VOID, array, function, pointer
from barrierc.ir.builtin.elements import DenseElements, Elements
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import INDEX, FloatType, is_signless
from barrierc.ir.symbols import visibility
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.addressing import (
    contiguous_layout,
    index,
    new_descriptor,
    size_in_bytes,
)
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import ALLOCATED, gep
from barrierc.passes.lowering.to_llvm.symbols import call, declare_function, register
from barrierc.passes.lowering.to_llvm.unranked import pointers_of
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()
ON_HEAP = Patterns()  # to be given a `Heap`

LEAST_ALIGNMENT = 16  # of aligned_alloc
NEVER_ALLOCATED = 0xDEADBEEF  # so that freeing a global fails loudly


class Heap:
    def __init__(self, aligned: bool = False, generic: bool = False) -> None:
        self.aligned = aligned
        prefix = "_mlir_memref_to_llvm_" if generic else ""
        self.allocate = prefix + ("aligned_alloc" if aligned else "alloc" if generic else "malloc")
        self.free = prefix + "free"


def _plain_type(op: Operation, b: ConversionRewriter) -> MemRefType:
    type = op.result.type
    assert isinstance(type, MemRefType)
    if type.layout is not None:
        raise Decline("only a memref without a layout can be allocated")
    b.types.convert(type)
    return type


def _round_up(b: ConversionRewriter, number: Value, alignment: Value) -> Value:
    bumped = b.value("llvm.add", number, b.value("llvm.sub", alignment, index(b, 1)))
    return b.value("llvm.sub", bumped, b.value("llvm.urem", bumped, alignment))


def in_space(b: ConversionRewriter, address: Value, type: Type) -> Value:
    return address if address.type is type else b.value("llvm.addrspacecast", address, result=type)


@ON_HEAP.on("memref.alloc")
def lower_alloc(op: Operation, b: ConversionRewriter, heap: Heap) -> Value:
    type, types = _plain_type(op, b), llvm_types(b)
    signature = function(pointer(), [types.index] * (1 + heap.aligned))
    allocate = declare_function(b, op, heap.allocate, signature)
    sizes, strides, count = contiguous_layout(b, type, b.group("dynamicSizes"))
    size = size_in_bytes(b, type.element, count)
    padding = None if heap.aligned else _padding(op, b, type.element)
    if padding is not None:
        size = b.value("llvm.add", size, padding)
    arguments = _aligned_request(op, b, type, size) if heap.aligned else [size]
    allocated = aligned = in_space(b, call(b, allocate, arguments).result, types.pointer_to(type))
    if padding is not None:
        address = _round_up(b, b.value("llvm.ptrtoint", allocated, result=types.index), padding)
        aligned = b.value("llvm.inttoptr", address, result=allocated.type)
    return new_descriptor(b, type, allocated, aligned, sizes, strides)


def _padding(op: Operation, b: ConversionRewriter, element: Type) -> Value | None:
    """The alignment that must be made by hand; malloc's own suits any scalar."""
    if op.get("alignment"):
        return index(b, op.get("alignment"))
    is_scalar = is_signless(element) or element is INDEX or isinstance(element, FloatType)
    return None if is_scalar else size_in_bytes(b, element)


def _aligned_request(
    op: Operation, b: ConversionRewriter, type: MemRefType, size: Value
) -> list[Value]:
    """aligned_alloc wants a power of two, and a size that is a multiple of it."""
    element = llvm_types(b).layout.store_size(b.types.convert(type.element))
    wanted = op.get("alignment") or max(LEAST_ALIGNMENT, 1 << (element - 1).bit_length())
    alignment = index(b, wanted)
    if element * prod(each for each in type.shape if each != DYNAMIC) % wanted:
        size = _round_up(b, size, alignment)
    return [alignment, size]


@ON_HEAP.on("memref.dealloc")
def lower_dealloc(op: Operation, b: ConversionRewriter, heap: Heap) -> list[Value]:
    free = declare_function(b, op, heap.free, function(VOID, [pointer()]))
    (allocated,) = pointers_of(b, op.type_of("memref"), b.operands[0], ALLOCATED)
    call(b, free, [in_space(b, allocated, pointer())])
    return []


@PATTERNS.on("memref.alloca")
def lower_alloca(op: Operation, b: ConversionRewriter) -> Value:
    type = _plain_type(op, b)
    sizes, strides, count = contiguous_layout(b, type, b.group("dynamicSizes"))
    slot = b.value(
        "llvm.alloca",
        count,
        result=llvm_types(b).pointer_to(type),
        elem_type=b.types.convert(type.element),
        alignment=op.get("alignment") or None,
    )
    return new_descriptor(b, type, slot, slot, sizes, strides)


@PATTERNS.on("memref.alloca_scope")
def lower_scope(op: Operation, b: ConversionRewriter) -> list[Value]:
    block, body = op.block, op.regions[0].entry
    assert block is not None and block.region is not None
    end, types = body.terminator(), b.types.convert_all(op.signature.result_types)
    join = rest = b.split_block(block, op)
    if types:
        join = b.add_block(block.region, types, before=rest)
        b.place_at_end(join)
        b.create("llvm.br", successors=[rest])
    b.move_blocks(op.regions[0], block.region, before=join)
    b.place_at_end(block)
    saved = b.value("llvm.intr.stacksave", result=pointer())
    b.create("llvm.br", successors=[body])
    b.place_before(end)
    b.create("llvm.intr.stackrestore", saved)
    results = [each for value in end.operands for each in b.converted(value)]
    b.create("llvm.br", results, successors=[join])
    b.erase(end)
    return list(join.arguments)


def _storage_type(b: ConversionRewriter, type: MemRefType) -> Type:
    storage = b.types.convert(type.element)
    for size in reversed(type.shape):
        storage = array(size, storage)
    return storage


@PATTERNS.on("memref.global")
def lower_global(op: Operation, b: ConversionRewriter) -> list[Value]:
    type: MemRefType = op.get("type")
    if type.layout is not None:
        raise Decline("only a memref without a layout can be a global")
    stated = op.attribute("initial_value")
    value: Attribute | None = stated if isinstance(stated, Elements) else None
    if isinstance(value, DenseElements) and not type.rank:
        value = value.element(0)
    storage = _storage_type(b, type)
    made = b.create(
        "llvm.mlir.global",
        sym_name=op.get("sym_name"),
        global_type=storage,
        constant=op.get("constant"),
        linkage="external" if visibility(op) == "public" else "private",
        value=value,
        alignment=op.get("alignment") or None,
        addr_space=llvm_types(b).address_space(type),
    )
    register(b, made)
    if stated is not None and value is None:
        b.place_at_end(b.add_block(made.regions[0]))
        b.create("llvm.return", b.value("llvm.mlir.undef", result=storage))
    return []


@PATTERNS.on("memref.get_global")
def lower_global_address(op: Operation, b: ConversionRewriter) -> Value:
    type = _plain_type(op, b)
    sizes, strides, count = contiguous_layout(b, type, [])
    size_in_bytes(b, type.element, count)  # unused, but users' CHECK lines expect it
    space = llvm_types(b).pointer_to(type)
    address = b.value("llvm.mlir.addressof", result=space, global_name=op.get("name"))
    first = gep(b, address, _storage_type(b, type), *[0] * (type.rank + 1))
    allocated = b.value("llvm.inttoptr", index(b, NEVER_ALLOCATED), result=space)
    return new_descriptor(b, type, allocated, first, sizes, strides)
