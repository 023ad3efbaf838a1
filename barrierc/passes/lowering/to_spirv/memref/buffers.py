"""Lowers the ops that make a memref, or view or copy a whole one."""

from __future__ import annotations

from barrierc.dialects.spirv.types import PointerType, is_composite
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, total_bits
from barrierc.ir.builtin.types import I32
from barrierc.ir.terms import Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.addressing import integer_constant, stored_element
from barrierc.passes.lowering.to_spirv.converter import storage_class_of, types_of
from barrierc.passes.lowering.to_spirv.variables import (
    GLOBAL,
    function_variable,
    workgroup_variable,
)
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()
WHOLE_MODULE = Patterns()  # for a conversion that leaves no other dialect behind


def variable_type(b: ConversionRewriter, type: Type, storage_class: str) -> Type:
    assert isinstance(type, MemRefType)
    if storage_class_of(type) != storage_class or not type.is_static():
        raise Decline(f"it needs a static shape and the storage class {storage_class}")
    return b.types.convert(type)


@PATTERNS.on("memref.alloc")
def lower_alloc(op: Operation, b: ConversionRewriter) -> Value:
    return workgroup_variable(b, op, variable_type(b, op.result.type, "Workgroup"))


@PATTERNS.on("memref.dealloc", converts=False)
def lower_dealloc(op: Operation, b: ConversionRewriter) -> list[Value]:
    variable_type(b, op.operands[0].type, "Workgroup")
    return []


@PATTERNS.on("memref.alloca")
def lower_alloca(op: Operation, b: ConversionRewriter) -> Value:
    function = op.ancestor("func.func", "gpu.func", "spirv.func")
    if function is None:
        raise Decline("it is in no function")
    return function_variable(b, function, variable_type(b, op.result.type, "Function"))


@WHOLE_MODULE.on("memref.global")
def lower_global(op: Operation, b: ConversionRewriter) -> Operation:
    if op.attribute("initial_value") not in (None, UNIT):
        raise Decline("a SPIR-V kernel has no memory with initial contents; pass an argument")
    type = variable_type(b, op.get("type"), "Workgroup")
    return b.create(GLOBAL, sym_name=op.get("sym_name"), type=type)


@WHOLE_MODULE.on("memref.get_global")
def lower_get_global(op: Operation, b: ConversionRewriter) -> Value:
    type = b.types.convert(op.result.type)
    return b.value("spirv.mlir.addressof", result=type, variable=op.get("name"))


@WHOLE_MODULE.on("memref.assume_alignment")
def drop_assumption(op: Operation, b: ConversionRewriter) -> Value:
    return b.operands[0]


@WHOLE_MODULE.on("memref.dim")
def lower_dim(op: Operation, b: ConversionRewriter) -> Value:
    """The length of the bound buffer tells the outermost size. Static sizes have folded."""
    types, type, buffer = types_of(b), op.type_of("source"), b.operand("source")
    strides, _ = type.strides_and_offset() or ((DYNAMIC,), 0)
    if (
        types.environment.is_kernel
        or constant_integer(op.value("index")) != 0
        or type.layout is not None
        or min(strides) <= 0
        or types.stored_bits(type.element) != total_bits(stored_element(buffer.type))
    ):
        raise Decline("a SPIR-V pointer does not carry this size; pass it as an argument")
    length = b.value("spirv.ArrayLength", buffer, result=I32, array_member=0)
    size = b.fold("spirv.UDiv", length, integer_constant(b, strides[0], I32))
    return size if types.index is I32 else b.value("spirv.UConvert", size, result=types.index)


@PATTERNS.on("memref.copy")
def lower_copy(op: Operation, b: ConversionRewriter) -> Operation:
    source, target = op.signature.operand_types
    assert isinstance(source, MemRefType) and isinstance(target, MemRefType)
    if source is not target or source.layout is not None or not source.is_static():
        raise Decline("both memrefs need the same static and contiguous type")
    return b.create("spirv.CopyMemory", b.operand("target"), b.operand("source"))


def _offset(type: MemRefType) -> int:
    return (type.strides_and_offset() or ((), DYNAMIC))[1]


def _same_pointer(op: Operation, b: ConversionRewriter) -> Value:
    """Accesses add a static offset to the pointer, while a dynamic one is part of it."""
    source = b.operand("source")
    if b.types.convert(op.result.type) is not source.type:
        raise Decline("its operand and its result become pointers of different types")
    return source


@PATTERNS.on("memref.cast")
def lower_cast(op: Operation, b: ConversionRewriter) -> Value:
    source = _same_pointer(op, b)
    offsets = {_offset(op.type_of("source")), _offset(op.type_of("dest"))}
    if len(offsets) > 1 and 0 not in offsets:
        raise Decline("it changes whether the offset is static")
    return source


@PATTERNS.on("memref.reinterpret_cast")
def lower_reinterpret_cast(op: Operation, b: ConversionRewriter) -> Value:
    source = _same_pointer(op, b)
    assert isinstance(source.type, PointerType)
    if _offset(op.type_of("source")) == DYNAMIC:
        raise Decline("the start of its operand's buffer is not known")
    (static,) = op.get("static_offsets")
    if static == 0 or _offset(op.type_of("result")) != DYNAMIC:
        return source
    element = op.type_of("result").element
    if source.type.pointee is not b.types.convert(element) or is_composite(element):
        raise Decline("only a pointer to a single element can be advanced")
    offsets = b.group("offsets") or [integer_constant(b, static, types_of(b).index)]
    return b.value("spirv.InBoundsPtrAccessChain", source, offsets[0], [], result=source.type)


@PATTERNS.on("memref.memory_space_cast")
def lower_space_cast(op: Operation, b: ConversionRewriter) -> Value:
    if not types_of(b).environment.is_kernel:
        raise Decline("only OpenCL has casts between storage classes")
    pointer, wanted = b.operands[0], b.types.convert(op.result.type)
    assert isinstance(pointer.type, PointerType) and isinstance(wanted, PointerType)
    if pointer.type.storage_class != "Generic":
        generic = PointerType.of(pointer.type.pointee, "Generic")
        pointer = b.value("spirv.PtrCastToGeneric", pointer, result=generic)
    if wanted.storage_class != "Generic":
        pointer = b.value("spirv.GenericCastToPtr", pointer, result=wanted)
    return pointer


@PATTERNS.on("memref.extract_aligned_pointer_as_index")
def lower_address(op: Operation, b: ConversionRewriter) -> Value:
    return b.value("spirv.ConvertPtrToU", b.operands[0], result=types_of(b).index)
