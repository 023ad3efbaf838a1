"""Lowers loads and stores of vectors. Each rule takes the pass's options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.dialects.llvm.memory import DYNAMIC_INDEX
from barrierc.dialects.vector.access import has_plain_rows
from barrierc.hardware.data_layout import DataLayout
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import array_attr, dictionary_attr, integer_attr
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, VectorType
from barrierc.ir.builtin.types import I1, IntegerType, integer
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.addressing import IN_BOUNDS, element_pointer, index
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import (
    ALIGNED,
    ALLOCATED,
    OFFSET,
    SIZES,
    STRIDES,
    Descriptor,
    layout_of,
)
from barrierc.passes.lowering.to_llvm.elementwise import filled, rows_of
from barrierc.passes.lowering.to_llvm.vector.lanes import as_row, result_row, splat
from barrierc.passes.lowering.to_llvm.vector.transfers import TRANSFERS, is_contiguous
from barrierc.passes.lowering.to_llvm.vector.unsupported import decline_unsupported
from barrierc.passes.lowering.to_llvm.words import resized
from barrierc.rewrite.canonical.vector.building import is_masked, transferred, vector_type
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()

Options = Mapping[str, Any]

DEFAULT_LAYOUT = DataLayout("")


def _preferred_alignment(type: Type) -> int:
    return DEFAULT_LAYOUT.alignment(rows_of(type)[1], preferred=True)


def _alignment(op: Operation, b: ConversionRewriter, data: Type, options: Options) -> int:
    stated: int | None = op.get("alignment")
    element = b.types.convert(op.type_of("base").element)
    return stated or _preferred_alignment(data if options["use-vector-alignment"] else element)


def _memref(op: Operation) -> MemRefType:
    type = op.type_of("base")
    if not isinstance(type, MemRefType):
        raise Decline("a tensor has no address")
    return type


def _address(
    op: Operation, b: ConversionRewriter, group: str = "indices", flags: Sequence[str] = ()
) -> Value:
    return element_pointer(b, _memref(op), b.operand("base"), b.group(group), flags)


def _in_memory(op: Operation, type: Type) -> Type:
    """The vector whose lanes lie as the op's elements do.

    LLVM packs a vector's lanes bit by bit, but each element of a memref takes whole bytes.
    """
    is_adjacent = "offsets" not in op.definition.operands
    if not is_adjacent or isinstance(_memref(op).element, VectorType):
        return type
    row = as_row(type)
    stride = _padded_bits(row.element)
    if not stride or (row.element_count() == 1 and not row.is_scalable()):
        return type
    if not isinstance(row.element, IntegerType):
        raise Decline(f"a memref leaves gaps between elements of '{row.element}'")
    return row.with_element(integer(stride))


def _padded_bits(element: Type) -> int:
    """The bits from one element to the next, if that is more than it has; otherwise 0."""
    stride = 8 * DEFAULT_LAYOUT.size(element)
    return stride if stride != DEFAULT_LAYOUT.bits(element) else 0


def _spread(op: Operation, b: ConversionRewriter, operand: str) -> Value:
    value = b.operand(operand)
    return resized(b, value, _in_memory(op, value.type))


def _plain_access(
    op: Operation, b: ConversionRewriter, data: Type, options: Options
) -> tuple[Value, dict[str, Any]]:
    flags = IN_BOUNDS if options["enable-gep-inbounds-nuw"] else ()
    alignment = _alignment(op, b, as_row(data), options)
    attributes = {"alignment": alignment, "nontemporal": op.get("nontemporal")}
    return _address(op, b, flags=flags), attributes


@PATTERNS.on("vector.load")
def lower_load(op: Operation, b: ConversionRewriter, options: Options) -> Value:
    type = result_row(op, b)
    address, attributes = _plain_access(op, b, type, options)
    return resized(
        b, b.value("llvm.load", address, result=_in_memory(op, type), **attributes), type
    )


@PATTERNS.on("vector.store")
def lower_store(op: Operation, b: ConversionRewriter, options: Options) -> Operation:
    address, attributes = _plain_access(op, b, b.operand("valueToStore").type, options)
    return b.create("llvm.store", _spread(op, b, "valueToStore"), address, **attributes)


def _pointers(b: ConversionRewriter, start: Value, element: Type, offsets: Value) -> Value:
    return b.value(
        "llvm.getelementptr",
        start,
        [offsets],
        result=vector_type(offsets).with_element(start.type),
        rawConstantIndices=[DYNAMIC_INDEX],
        elem_type=b.types.convert(element),
    )


def _masked_target(op: Operation, b: ConversionRewriter) -> Value:
    """A pointer to adjacent elements, or a vector of pointers for an op that has offsets."""
    as_row(b.operand("mask").type)
    if "offsets" not in op.definition.operands:
        return _address(op, b)
    if is_masked(op):
        raise Decline("--convert-vector-to-llvm has to merge its two masks first")
    if not has_plain_rows(_memref(op)):
        raise Decline("the last dimension of its memref must have a stride of 1")
    start = _address(op, b, "offsets")
    return _pointers(b, start, _memref(op).element, b.operand("indices"))


def _intrinsic(op: Operation) -> str:
    return "llvm.intr.masked." + op.name.removeprefix("vector.").removeprefix("masked")


@PATTERNS.on("vector.maskedload", "vector.gather")
def lower_masked_load(op: Operation, b: ConversionRewriter, options: Options) -> Value:
    type = result_row(op, b)
    operands = _masked_target(op, b), b.operand("mask"), _spread(op, b, "pass_thru")
    alignment = _alignment(op, b, type, options)
    loaded = b.value(_intrinsic(op), *operands, result=_in_memory(op, type), alignment=alignment)
    return resized(b, loaded, type)


@PATTERNS.on("vector.maskedstore", "vector.scatter")
def lower_masked_store(op: Operation, b: ConversionRewriter, options: Options) -> Operation:
    value = b.operand("valueToStore")
    operands = _spread(op, b, "valueToStore"), _masked_target(op, b), b.operand("mask")
    return b.create(_intrinsic(op), *operands, alignment=_alignment(op, b, value.type, options))


def _argument_alignment(op: Operation, pointer_at: int) -> Attribute | None:
    if op.get("alignment") in (None, 1):
        return None
    aligned = {"llvm.align": integer_attr(op.get("alignment"))}
    return array_attr(dictionary_attr(aligned if at == pointer_at else {}) for at in range(3))


@PATTERNS.on("vector.expandload")
def lower_expanding_load(op: Operation, b: ConversionRewriter, options: Options) -> Value:
    type = result_row(op, b)
    operands = _masked_target(op, b), b.operand("mask"), _spread(op, b, "pass_thru")
    aligned = _argument_alignment(op, 0)
    loaded = b.value(_intrinsic(op), *operands, result=_in_memory(op, type), arg_attrs=aligned)
    return resized(b, loaded, type)


@PATTERNS.on("vector.compressstore")
def lower_compressing_store(op: Operation, b: ConversionRewriter, options: Options) -> Operation:
    operands = _spread(op, b, "valueToStore"), _masked_target(op, b), b.operand("mask")
    return b.create(_intrinsic(op), *operands, arg_attrs=_argument_alignment(op, 1))


@PATTERNS.on(*TRANSFERS)
def lower_strided_transfer(op: Operation, b: ConversionRewriter, options: Options) -> Operation:
    """A transfer whose elements lie apart gathers or scatters them."""
    base, axes = _memref(op), op.get("permutation_map").positions()
    decline_unsupported(op, b)
    if base.element is not transferred(op).element:
        raise Decline("its vector and its memref have different elements")
    if axes in ([], [None]) or is_contiguous(op) or not all(op.get("in_bounds")) or is_masked(op):
        raise Decline("--convert-vector-to-llvm has to simplify it first")
    type = as_row(b.types.convert(transferred(op)))
    stride, counter = layout_of(base)[0][axes[0]], type.with_element(llvm_types(b).index)
    step = (
        Descriptor(b, b.operand("base")).stride(axes[0]) if stride == DYNAMIC else index(b, stride)
    )
    lanes = b.value("llvm.intr.stepvector", result=counter)
    offsets = b.value("llvm.mul", lanes, splat(b, step, counter))
    pointers = _pointers(b, _address(op, b), base.element, offsets)
    mask = b.optional("mask") or filled(b, type.with_element(I1), integer_attr(1, I1))
    alignment = _preferred_alignment(type.element)
    if not op.results:
        operands = b.operand("valueToStore"), pointers, mask
        return b.create("llvm.intr.masked.scatter", *operands, alignment=alignment)
    operands = pointers, mask, splat(b, b.operand("padding"), type)
    return b.create("llvm.intr.masked.gather", *operands, results=[type], alignment=alignment)


@PATTERNS.on("vector.type_cast")
def lower_type_cast(op: Operation, b: ConversionRewriter, options: Options) -> Value:
    type: MemRefType = op.type_of("result")
    if not type.is_static():
        raise Decline("its result must have a static shape")
    element = b.types.convert(op.type_of("memref").element)
    if not isinstance(element, VectorType) and _padded_bits(element):
        raise Decline(f"a vector packs its lanes of '{element}', and a memref leaves gaps")
    source = Descriptor(b, b.operand("memref"))
    made = Descriptor.blank(b, b.types.convert(type))
    made.set(source.allocated(), ALLOCATED).set(source.aligned(), ALIGNED).set(0, OFFSET)
    for axis, (size, stride) in enumerate(zip(type.shape, layout_of(type)[0], strict=True)):
        made.set(size, SIZES, axis).set(stride, STRIDES, axis)
    return made.value
