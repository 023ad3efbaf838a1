"""From the attribute of a constant or a global to LLVM's constant."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.attributes import POISON, UNDEF, ZERO
from barrierc.dialects.llvm.types import ArrayType, StructType
from barrierc.ir.builtin.attributes import (
    ArrayAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
)
from barrierc.ir.builtin.spelling import to_bytes
from barrierc.ir.builtin.types import I8
from barrierc.ir.terms import Attribute, Type
from barrierc.targets.llvmir.write.constants.scalars import mismatch, number
from barrierc.targets.llvmir.write.module import Module
from barrierc.targets.llvmir.write.symbols import address_of
from barrierc.targets.llvmir.write.values import (
    Constant,
    Number,
    aggregate,
    member_count,
    member_type,
    poison,
    undef,
    zero,
)


def from_attribute(attribute: Attribute, type: Type, module: Module | None = None) -> Constant:
    """`module` is needed where the attribute may name a symbol."""
    if isinstance(attribute, IntegerAttr):
        return number(attribute.value, attribute.type, type)
    if isinstance(attribute, FloatAttr):
        return number(attribute.bits, attribute.type, type)
    if attribute is ZERO:
        return zero(type)
    if attribute is UNDEF or attribute is POISON:
        return undef(type) if attribute is UNDEF else poison(type)
    if isinstance(attribute, SymbolRefAttr) and module is not None:
        address = address_of(module, attribute.name)
        if address.type is type:
            return address
    elif isinstance(attribute, StringAttr):
        data = to_bytes(attribute.value)
        if isinstance(type, ArrayType) and type.element is I8 and type.count == len(data):
            bytes_ = {byte: Number(I8, byte) for byte in set(data)}
            return aggregate(type, [bytes_[byte] for byte in data])
    elif isinstance(attribute, ArrayAttr):
        return _from_members(attribute.elements, type, module)
    else:
        from barrierc.targets.llvmir.write.constants.elements import from_elements

        return from_elements(attribute, type)
    raise mismatch(type)


def _from_members(members: Sequence[Attribute], type: Type, module: Module | None) -> Constant:
    if isinstance(type, StructType) and type.opaque:
        raise mismatch(type)
    if not isinstance(type, (ArrayType, StructType)) or member_count(type) != len(members):
        raise mismatch(type)
    return aggregate(
        type,
        [from_attribute(each, member_type(type, at), module) for at, each in enumerate(members)],
    )
