"""What memory does to a value that is stored as one llvm type and loaded as another."""

from __future__ import annotations

from barrierc.dialects.llvm.types import PointerType, is_compatible
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.shaped import VectorType, element_of, total_bits
from barrierc.ir.builtin.types import I8, FloatType, IntegerType, integer
from barrierc.ir.terms import Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Value
from barrierc.rewrite.patterns import Rewriter


def width_of(type: Type, layout: DataLayout) -> int:
    """0 for a type that no cast turns into an integer."""
    if isinstance(type, PointerType):
        return layout.bits(type)
    if isinstance(type, VectorType) and type.is_scalable():
        return 0
    is_plain = isinstance(element_of(type), IntegerType | FloatType) and is_compatible(type)
    return total_bits(type) if is_plain else 0


def fits_within(part: Type, whole: Type, layout: DataLayout) -> bool:
    if part is whole:
        return True
    inner, outer = width_of(part, layout), width_of(whole, layout)
    if inner == outer or (isinstance(part, PointerType) and isinstance(whole, PointerType)):
        return 0 < inner == outer
    return 0 < inner < outer and not (layout.big_endian and (inner % 8 or outer % 8))


def constant(b: Rewriter, number: int, type: Type) -> Value:
    return b.value("llvm.mlir.constant", result=type, value=integer_attr(number, type))


def _cast(b: Rewriter, value: Value, type: Type) -> Value:
    """Between an integer and another type of its width."""
    if value.type is type:
        return value
    name = "llvm.ptrtoint" if isinstance(value.type, PointerType) else "llvm.bitcast"
    return b.fold("llvm.inttoptr" if isinstance(type, PointerType) else name, value, result=type)


def _as_integer(b: Rewriter, value: Value, layout: DataLayout) -> Value:
    return _cast(b, value, integer(width_of(value.type, layout)))


def extract(b: Rewriter, whole: Value, type: Type, layout: DataLayout) -> Value:
    """The value's first bytes, as a `type`."""
    if whole.type is type:
        return whole
    are_pointers = isinstance(type, PointerType) and isinstance(whole.type, PointerType)
    if are_pointers and whole.defined_by("llvm.mlir.undef"):  # no bits to keep, as this cast won't
        return b.fold("llvm.addrspacecast", whole, result=type)
    bits, width = _as_integer(b, whole, layout), width_of(type, layout)
    spare = total_bits(bits.type) - width
    if spare and layout.big_endian:
        bits = b.fold("llvm.lshr", bits, constant(b, spare, bits.type))
    return _cast(b, b.value("llvm.trunc", bits, result=integer(width)) if spare else bits, type)


def insert(b: Rewriter, part: Value, whole: Value, layout: DataLayout) -> Value:
    """`whole`, with the narrower `part` for its first bytes."""
    old, new = _as_integer(b, whole, layout), _as_integer(b, part, layout)
    kept = -1 << total_bits(new.type)
    spare = total_bits(old.type) - total_bits(new.type)
    new = b.fold("llvm.zext", new, result=old.type)
    if layout.big_endian:
        new, kept = b.fold("llvm.shl", new, constant(b, spare, old.type)), (1 << spare) - 1
    rest = b.fold("llvm.and", old, constant(b, kept, old.type))
    return _cast(b, b.fold("llvm.or", rest, new), whole.type)


def repeat(b: Rewriter, byte: Value, type: Type) -> Value:
    """An integer or float that has this in each of its bytes."""
    width, known = total_bits(type), constant_integer(byte)
    word = integer(width)
    if known is not None:
        bits = constant(b, int.from_bytes(bytes([known & 0xFF]) * (width // 8), "little"), word)
    else:
        bits = byte if word is I8 else b.value("llvm.zext", byte, result=word)
        for doubling in range((width // 8 - 1).bit_length()):
            shifted = b.value("llvm.shl", bits, constant(b, 8 << doubling, word))
            bits = b.value("llvm.or", bits, shifted)
    return bits if type is word else b.value("llvm.bitcast", bits, result=type)
