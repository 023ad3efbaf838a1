"""Lowers gpu.func and the memory that it reserves."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

from barrierc.dialects.gpu import KERNEL, KNOWN_SIZES
from barrierc.dialects.gpu.collectives import is_power_of_two
from barrierc.dialects.gpu.functions import BUFFER_ATTRIBUTES, buffers_of, is_kernel
from barrierc.dialects.llvm.types import ArrayType, array, pointer
from barrierc.hardware.address_spaces import SHARED
from barrierc.hardware.vendors import Vendor
from barrierc.ir.builtin.attributes import UNIT, IntegerAttr, string_attr
from barrierc.ir.builtin.shaped import MemRefType, memref
from barrierc.ir.builtin.types import I8, I64
from barrierc.ir.diagnostics import WARNING, Diagnostic, report
from barrierc.ir.symbols import NAME, symbol_name
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.lowering import Lowering, address_of
from barrierc.passes.lowering.to_llvm.addressing import (
    contiguous_layout,
    new_descriptor,
    size_in_bytes,
)
from barrierc.passes.lowering.to_llvm.converter import fits_pointer, llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import Descriptor, constant, gep
from barrierc.passes.lowering.to_llvm.func import lower_return
from barrierc.passes.lowering.to_llvm.symbols import define_function
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.naming import top_level
from barrierc.rewrite.patterns import Decline, Patterns

RULES = Patterns()
TOO_MANY_CELLS = 1 << 63

Entries = Mapping[str, Attribute]

POINTER_ATTRIBUTES = [
    f"llvm.{name}"
    for name in "noalias readonly writeonly readnone nonnull dereferenceable "
    "dereferenceable_or_null align nocapture nofree".split()
]


def _function_attributes(op: Operation, vendor: Vendor) -> dict[str, Attribute]:
    attributes = {name: each for name, each in op.signature.discardable.items() if name != NAME}
    kernel = is_kernel(op)
    if kernel:
        attributes[KERNEL] = attributes[vendor.kernel_attribute] = UNIT
    for name, sizes in op.signature.properties.items():
        if name in KNOWN_SIZES:
            attributes[f"gpu.{name}"] = sizes
            if kernel and name in vendor.size_attributes:
                attributes[vendor.size_attributes[name]] = sizes
    return attributes


def _spread_attributes(op: Operation, entries: Entries, type: Type, pieces: int) -> list[Entries]:
    """The attributes of each argument that one of the old function's becomes."""
    if not isinstance(type, MemRefType):
        return [entries] * pieces
    general = {name: entries[name] for name in ("llvm.noundef", "llvm.inreg") if name in entries}
    of_pointer = {name: entries[name] for name in POINTER_ATTRIBUTES if name in entries}
    if pieces > 1 and "llvm.noalias" in of_pointer:
        del of_pointer["llvm.noalias"]
        help = "a descriptor's two pointers alias; try use-bare-ptr-memref-call-conv"
        message = "Cannot copy noalias with non-bare pointers."
        report(Diagnostic(op.location, message, WARNING, help=[help]))
    pointers = min(pieces, 2) if type.ranked else 0
    return [general | of_pointer if piece < pointers else general for piece in range(pieces)]


def _alignment(op: Operation, space: str, index: int) -> int | None:
    stated = op.get(BUFFER_ATTRIBUTES[space]) or ()
    alignment = stated[index].get("llvm.align") if index < len(stated) else None
    if alignment is None:
        return None
    if not (isinstance(alignment, IntegerAttr) and is_power_of_two(alignment.value)):
        raise Decline(f"the alignment of its {space} buffer is not a power of two")
    return alignment.value


def cell_count(type: MemRefType) -> int:
    """A layout may reach further than the number of elements."""
    count = prod(type.shape)
    strides, offset = type.strides_and_offset() or ((), 0)
    last = sum((size - 1) * stride for size, stride in zip(type.shape, strides, strict=True))
    return max(count, offset + last + 1) if count else 0


def _reserve(
    op: Operation, b: ConversionRewriter, state: Lowering, space: str, index: int, type: Type
) -> Value:
    """The descriptor of a buffer in the `workgroup` or `private` space."""
    if not isinstance(type, MemRefType) or not fits_pointer(type):
        raise Decline(f"the size of its {space} buffer of type '{type}' is not static")
    types, alignment = llvm_types(b), _alignment(op, space, index)
    element, wanted = types.convert(type.element), types.pointer_to(type)
    count = cell_count(type)
    if count >= TOO_MANY_CELLS:
        raise Decline(f"its {space} buffer of type '{type}' is larger than any memory")
    if space == "workgroup":
        assert b.block is not None
        cells, name = array(count, element), f"__wg_{symbol_name(op)}_{index}"
        holder = state.add_global(
            op, name, cells, b.block.parent(), alignment=alignment, addr_space=SHARED
        )
        start = gep(b, address_of(b, holder), cells, 0, 0)
    else:
        stack = pointer(state.vendor.stack_space)
        size = constant(b, count, I64)
        start = b.value("llvm.alloca", size, result=stack, elem_type=element, alignment=alignment)
    if start.type is not wanted:
        start = b.value("llvm.addrspacecast", start, result=wanted)
    return Descriptor.of_static(b, types.convert(type), type, start, start).value


@RULES.on("gpu.func")
def lower_function(op: Operation, b: ConversionRewriter, state: Lowering) -> list[Value]:
    types, old, buffers = llvm_types(b), op.get("function_type"), buffers_of(op)
    type, groups = types.signature(old, types.bare_pointers)
    stated = zip(op.get("arg_attrs") or (), old.inputs, groups, strict=False)
    spread = [
        new for own, each, group in stated for new in _spread_attributes(op, own, each, len(group))
    ]
    made = define_function(
        b,
        extra=_function_attributes(op, state.vendor),
        sym_name=string_attr(symbol_name(op) or ""),
        function_type=type,
        arg_attrs=spread if any(spread) else None,
        res_attrs=op.get("res_attrs") if len(old.results) == 1 else None,
    )
    body = made.regions[0]
    b.move_blocks(op.regions[0], body)
    b.place_at_start(body.entry)
    descriptors = {
        buffer: _reserve(op, b, state, space, index, buffer.type)
        for space, group in buffers.items()
        for index, buffer in enumerate(group)
    }
    b.convert_region(body, [*groups, *[[] for _ in descriptors]])
    for buffer, descriptor in descriptors.items():
        b.replace_value(buffer, [descriptor])
    return []


@RULES.on("gpu.return")
def lower_gpu_return(op: Operation, b: ConversionRewriter, state: Lowering) -> Operation:
    return lower_return(op, b)


def _is_dynamic_memory(op: Operation, alignment: int | None) -> bool:
    if op.name != "llvm.mlir.global" or op.get("addr_space") != SHARED:
        return False
    type = op.get("global_type")
    return isinstance(type, ArrayType) and type.count == 0 and op.get("alignment") == alignment


@RULES.on("gpu.dynamic_shared_memory")
def lower_dynamic_memory(op: Operation, b: ConversionRewriter, state: Lowering) -> Value:
    """All arrays of no length share one address, past the static shared memory."""
    if state.dynamic_memory is None:
        alignment = state.vendor.dynamic_memory_alignment
        others = top_level(op)[0].regions[0].ops()
        found = next((each for each in others if _is_dynamic_memory(each, alignment)), None)
        state.dynamic_memory = found or state.add_numbered(
            op, "__dynamic_shmem_", array(0, I8), alignment=alignment, addr_space=SHARED
        )
    start = gep(b, address_of(b, state.dynamic_memory), I8, 0)
    type = memref([0], I8, space=op.type_of("resultMemref").space)
    sizes, strides, count = contiguous_layout(b, type, [])
    size_in_bytes(b, I8, count)  # unused, but users' tests of upstream count the lines
    return new_descriptor(b, type, start, start, sizes, strides)
