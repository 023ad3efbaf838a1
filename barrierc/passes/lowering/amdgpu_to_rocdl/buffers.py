"""Lowers accesses through buffer resources, and the cast that makes a fat pointer of one."""

from __future__ import annotations

from barrierc.dialects.amdgpu.buffers import RAW_ACCESSES, static_extent
from barrierc.dialects.llvm.types import pointer
from barrierc.dialects.rocdl.availability import CDNA3_UP, GFX900_UP, GFX1000_UP, GFX1250_UP
from barrierc.hardware.address_spaces import BUFFER_SPACES
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, element_of, lane_count, total_bits
from barrierc.ir.builtin.types import I16, I32, I64, FloatType, bit_width, integer
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.amdgpu_to_rocdl.refusals import require
from barrierc.passes.lowering.to_llvm.addressing import buffer_pointer, index
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import (
    ALIGNED,
    ALLOCATED,
    OFFSET,
    SIZES,
    STRIDES,
    Descriptor,
    extract,
    layout_of,
)
from barrierc.passes.lowering.to_llvm.words import as_type, number, resized, with_number, words_type
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.refusal import refusal
from barrierc.rewrite.patterns import Patterns

RULES = Patterns()

# The last word of a resource. Raw accesses ignore the data format, but it must be a valid one.
FLOAT32_FORMAT = 7 << 12 | 4 << 15
RDNA_RESERVED = 1 << 24
RDNA_CHECKED, RDNA_UNCHECKED = 3 << 28, 2 << 28
SWIZZLES = 1 << 14  # in the stride
ALL_BYTES = (1 << 45) - 1  # gfx1250 has no unchecked mode, so the size is made the greatest
WIDEST_ACCESS = 128

INTRINSICS = {
    name: name.replace("amdgpu.raw_", "rocdl.raw.ptr.").replace("_", ".") for name in RAW_ACCESSES
}


def _element_size(b: ConversionRewriter, type: MemRefType) -> int:
    return llvm_types(b).layout.store_size(b.types.convert(type.element))


def _byte_count(op: Operation, b: ConversionRewriter, chip: Chip, memref: str) -> Value:
    """How far the memref reaches beyond its first element."""
    if chip in GFX1250_UP and not op.get("boundsCheck"):
        return number(b, ALL_BYTES, I64)
    type: MemRefType = op.type_of(memref)
    strides, size = layout_of(type)[0], _element_size(b, type)
    if type.is_static() and DYNAMIC not in strides:
        return number(b, static_extent(type.shape, strides) * size, I64)
    fields = Descriptor(b, b.operand(memref))
    most = b.value("llvm.mul", fields.size(0), fields.stride(0))
    for axis in range(1, type.rank):
        extent = b.value("llvm.mul", fields.size(axis), fields.stride(axis))
        most = b.value("llvm.intr.umax", most, extent)
    return with_number(b, "llvm.mul", resized(b, most, I64), size)


def _resource(
    op: Operation,
    b: ConversionRewriter,
    chip: Chip,
    base: Value,
    byte_count: Value,
    space: str,
    swizzle: Value | None = None,
) -> Value:
    """Only gfx942 and gfx950 swizzle their cache; to other chips that hint means nothing."""
    if swizzle is not None and chip in CDNA3_UP:
        stride = b.value(
            "llvm.or", resized(b, swizzle, I16), number(b, SWIZZLES, I16), isDisjoint=True
        )
    else:
        stride = number(b, 0, I16)
    flags = FLOAT32_FORMAT
    if chip in GFX1250_UP:
        flags = 0
    elif chip in GFX1000_UP:
        flags |= RDNA_RESERVED | (RDNA_CHECKED if op.get("boundsCheck") else RDNA_UNCHECKED)
    operands = (base, stride, byte_count, number(b, flags))
    return b.value("rocdl.make.buffer.rsrc", *operands, result=pointer(BUFFER_SPACES[space]))


@RULES.on("amdgpu.fat_raw_buffer_cast")
def lower_fat_cast(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    type, source = op.type_of("source"), Descriptor(b, b.operand("source"))
    byte_count = b.optional("validBytes") or _byte_count(op, b, chip, "source")
    if op.get("resetOffset"):
        base, offset = buffer_pointer(b, type, source.value), index(b, 0)
    else:
        base, offset = source.aligned(), source.offset()
    shape = {field: extract(b, source.value, field) for field in (SIZES, STRIDES) if type.rank}
    swizzle = b.optional("cacheSwizzleStride")
    fat = _resource(op, b, chip, base, byte_count, "fat_raw_buffer", swizzle)
    result = Descriptor.blank(b, b.types.convert(op.result.type))
    for field, value in {ALLOCATED: fat, ALIGNED: fat, OFFSET: offset, **shape}.items():
        result.set(value, field)
    return result.value


def _transferred_type(op: Operation, type: Type) -> Type:
    """The type in which the intrinsic moves a value of this LLVM type."""
    bits = total_bits(type)
    if bits == 0:
        raise refusal(
            op, f"cannot transfer '{op.type_of('value')}'", "use a number or a 1-D vector"
        )
    if bits > WIDEST_ACCESS:
        raise refusal(
            op,
            f"Total width of loads or stores must be no more than {WIDEST_ACCESS} bits, but we "
            f"call for {bits} bits. This should've been caught in validation",
        )
    element = element_of(type)
    if "cmp" in op.definition.operands and isinstance(type, FloatType):
        return integer(bits)
    adds_pair = op.name == "amdgpu.raw_buffer_atomic_fadd"
    if element is type or bit_width(element) >= 32 or adds_pair:
        return element if lane_count(type) == 1 else type
    if bits > 32 and bits % 32:
        message = "Load or store of more than 32-bits that doesn't fit into words. Can't happen"
        raise refusal(op, message)
    return words_type(bits) if bits > 32 else integer(bits)


def _element_offset(op: Operation, b: ConversionRewriter) -> Value:
    fields, total = Descriptor(b, b.operand("memref")), None
    strides = layout_of(op.type_of("memref"))[0]
    for axis, (step, stride) in enumerate(zip(b.group("indices"), strides, strict=True)):
        if stride == DYNAMIC:
            step = b.value("llvm.mul", step, resized(b, fields.stride(axis), I32))
        elif stride != 1:
            step = with_number(b, "llvm.mul", step, stride)
        total = step if total is None else b.value("llvm.add", total, step)
    total = total or number(b, 0)
    extra = op.get("indexOffset")
    return with_number(b, "llvm.add", total, extra) if extra else total


@RULES.on(*INTRINSICS)
def lower_raw_access(op: Operation, b: ConversionRewriter, chip: Chip) -> list[Value]:
    require(op, chip, GFX900_UP, "raw buffer ops require GCN or higher")
    type: MemRefType = op.type_of("memref")
    if 0 < total_bits(type.element) < 8:
        help = "offsets count bytes, so view the memref as i8"
        raise refusal(op, "cannot address elements of less than a byte", help)
    wanted = b.types.convert(op.type_of("value"))
    transferred = _transferred_type(op, wanted)
    size = number(b, _element_size(b, type))
    first_place = op.signature.operand_spans()["memref"][0]
    data = [as_type(b, value, transferred) for value in b.operands[:first_place]]
    base = buffer_pointer(b, type, b.operand("memref"))
    resource = _resource(op, b, chip, base, _byte_count(op, b, chip, "memref"), "buffer_rsrc")
    offset = b.value("llvm.mul", _element_offset(op, b), size)
    wave_offset = b.value("llvm.mul", b.optional("sgprOffset") or number(b, 0), size)
    results = [transferred for _ in op.results]
    access = b.create(INTRINSICS[op.name], *data, resource, offset, wave_offset, results=results)
    return [as_type(b, value, wanted) for value in access.results]
