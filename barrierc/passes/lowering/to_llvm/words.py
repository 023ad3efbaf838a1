"""Small pieces of LLVM code for packing values into 32-bit words."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.ir.builder import Builder
from barrierc.ir.builtin.shaped import element_of, total_bits, vector
from barrierc.ir.builtin.types import I32, bit_width, integer
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.passes.lowering.to_llvm.descriptors import constant


def number(b: Builder, value: int, type: Type = I32) -> Value:
    return constant(b, value, type)


def with_number(b: Builder, name: str, value: Value, right: int) -> Value:
    """The binary op `name` of a value and a new constant."""
    return b.value(name, value, number(b, right, value.type))


def as_type(b: Builder, value: Value, type: Type) -> Value:
    """The same bits as another type."""
    return value if value.type is type else b.value("llvm.bitcast", value, result=type)


def resized(b: Builder, value: Value, type: Type) -> Value:
    """An unsigned integer, or a vector of them, at another width."""
    if value.type is type:
        return value
    grows = bit_width(element_of(value.type)) < bit_width(element_of(type))
    return b.value("llvm.zext" if grows else "llvm.trunc", value, result=type)


def words_type(bits: int) -> Type:
    return I32 if bits <= 32 else vector(bits // 32, I32)


def as_words(b: Builder, value: Value) -> Value:
    """The value's bits as an i32 or a vector of them, filled up with zeros."""
    bits = total_bits(value.type)
    if bits % 32:
        value = resized(b, as_type(b, value, integer(bits)), integer(bits + -bits % 32))
    return as_type(b, value, words_type(bits + -bits % 32))


def from_words(b: Builder, words: Value, type: Type) -> Value:
    """The inverse of `as_words`."""
    bits = total_bits(type)
    if bits % 32:
        words = resized(b, as_type(b, words, integer(bits + -bits % 32)), integer(bits))
    return as_type(b, words, type)


def split(b: Builder, value: Value) -> list[Value]:
    """The value's words, one by one."""
    words = as_words(b, value)
    if words.type is I32:
        return [words]
    if words is value:  # upstream casts even so, and users' tests count the lines
        words = b.value("llvm.bitcast", value, result=value.type)
    count = total_bits(words.type) // 32
    return [b.value("llvm.extractelement", words, number(b, at)) for at in range(count)]


def join(b: Builder, parts: Sequence[Value], type: Type) -> Value:
    """The inverse of `split`."""
    words = parts[0]
    if len(parts) > 1:
        words = b.value("llvm.mlir.poison", result=vector(len(parts), I32))
        for at, part in enumerate(parts):
            words = b.value("llvm.insertelement", words, part, number(b, at))
    return from_words(b, words, type)
