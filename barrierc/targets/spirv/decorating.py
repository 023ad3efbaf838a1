"""Turns an op's attributes into the operands of decorations, and back."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.spirv import enums
from barrierc.dialects.spirv.attributes import Linkage
from barrierc.dialects.spirv.decorations import (
    WITH_CACHE_CONTROL,
    WITH_ENUM,
    WITH_NUMBER,
    WITH_STRING,
    WITH_SYMBOL,
)
from barrierc.ir.builtin.attributes import (
    UNIT,
    ArrayAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    array_attr,
    integer_attr,
    string_attr,
    symbol_ref,
)
from barrierc.ir.builtin.types import I32
from barrierc.ir.diagnostics import Invalid, suggestion
from barrierc.ir.terms import Attribute
from barrierc.targets.spirv.words import OP, WORD_MASK, Cursor, string_words


def decorating_opcode(decoration: str) -> int:
    if decoration in WITH_SYMBOL:
        return OP["DecorateId"]
    return OP["DecorateString" if decoration in WITH_STRING else "Decorate"]


def _expected(noun: str, decoration: str) -> Invalid:
    return Invalid(f"expected {noun} for {decoration}", bare=True)


def encode(decoration: str, value: Attribute, symbol_id: Callable[[str], int]) -> list[list[int]]:
    """The operands of each instruction that the attribute stands for."""
    if decoration in WITH_CACHE_CONTROL:
        return _encode_cache_controls(decoration, value)
    if decoration in WITH_NUMBER:
        if not (isinstance(value, IntegerAttr) and value.unsigned() <= WORD_MASK):
            raise _expected("integer attribute", decoration)
        return [[value.unsigned()]]
    if decoration in WITH_ENUM:
        enum = WITH_ENUM[decoration]
        if not enum.kind.accepts(value):
            raise _expected(f"{enum.name}Attr attribute", decoration)
        return [[enum.number(enum.kind.decode(value))]]
    if decoration in WITH_SYMBOL:
        if not isinstance(value, SymbolRefAttr):
            raise _expected("symbol reference", decoration)
        return [[symbol_id(value.name)]]
    if decoration in WITH_STRING or decoration == "BuiltIn":
        if not isinstance(value, StringAttr):
            raise _expected("string attribute", decoration)
        return [string_words(value.value) if decoration in WITH_STRING else _built_in(value.value)]
    if decoration == "LinkageAttributes":
        if not isinstance(value, Linkage):
            raise _expected("LinkageAttributesAttr attribute", decoration)
        return [[*string_words(value.linkage_name), enums.LINKAGE_TYPE.number(value.type)]]
    if value is not UNIT and not enums.DECORATION.kind.accepts(value):
        raise _expected("unit attribute or decoration attribute", decoration)
    return [[]]


def _built_in(name: str) -> list[int]:
    if name not in enums.BUILT_IN.cases:
        help = suggestion(name, enums.BUILT_IN.cases)
        raise Invalid(f"invalid BuiltIn decoration attribute {name}", help, bare=True)
    return [enums.BUILT_IN.number(name)]


def _encode_cache_controls(decoration: str, value: Attribute) -> list[list[int]]:
    cls, enum = WITH_CACHE_CONTROL[decoration]
    wanted = f"array attribute of {decoration} for {decoration}"
    if not isinstance(value, ArrayAttr):
        raise Invalid(f"expecting {wanted}", bare=True)
    levels = [each for each in value.elements if isinstance(each, cls)]
    if len(levels) < len(value.elements) or not levels:
        raise Invalid(f"expecting {'' if value.elements else 'non-empty '}{wanted}", bare=True)
    return [[level.cache_level, enum.number(level.control)] for level in levels]


def decode(
    decoration: str, cursor: Cursor, earlier: Attribute | None, symbol_name: Callable[[int], str]
) -> Attribute:
    """`earlier` is what other instructions have said of this decoration on the same id."""
    if decoration in WITH_CACHE_CONTROL:
        cls, enum = WITH_CACHE_CONTROL[decoration]
        levels = earlier.nested_attributes() if earlier else []
        return array_attr([*levels, cls.of(cursor.word(), cursor.enum(enum))])
    if decoration in WITH_NUMBER:
        return integer_attr(cursor.word(), I32)
    if decoration in WITH_ENUM:
        return WITH_ENUM[decoration].attribute(cursor.enum(WITH_ENUM[decoration]))
    if decoration in WITH_SYMBOL:
        return symbol_ref(symbol_name(cursor.word()))
    if decoration in WITH_STRING:
        return string_attr(cursor.string())
    if decoration == "BuiltIn":
        return string_attr(cursor.enum(enums.BUILT_IN))
    if decoration == "LinkageAttributes":
        name = cursor.string()
        return Linkage.of(name, enums.LINKAGE_TYPE.attribute(cursor.enum(enums.LINKAGE_TYPE)))
    return UNIT
