"""The builtin attributes, except for elements, affine structures and locations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from barrierc.hints import Final
from barrierc.ir.builtin.spelling import (
    TermPrinter,
    dialect_term_text,
    number_text,
    quote,
    symbol_text,
    word_or_string,
)
from barrierc.ir.builtin.types import (
    F64,
    I1,
    I64,
    NONE,
    UNSIGNED,
    FloatType,
    IntegerType,
    bit_width,
)
from barrierc.ir.terms import Attribute, Type, intern


class UnitAttr(Attribute):
    def spell(self, printer: TermPrinter) -> str:
        return "unit"


UNIT: Final = UnitAttr()


class IntegerAttr(Attribute):
    """`value` is the number as printed: unsigned for i1 and `ui` types, else signed."""

    def __init__(self, value: int, type: Type) -> None:
        self.value = value
        self.type = type

    def value_type(self) -> Type | None:
        return self.type

    def signed(self) -> int:
        return wrap_signed(self.value, bit_width(self.type))

    def unsigned(self) -> int:
        return wrap_unsigned(self.value, bit_width(self.type))

    def has_default_type(self) -> bool:
        return self.type is I64

    def spell_untyped(self, printer: TermPrinter) -> str:
        return integer_text(self.value, self.type)

    def spell(self, printer: TermPrinter) -> str:
        text = integer_text(self.value, self.type)
        return text if self.type is I1 else f"{text} : {printer.text(self.type)}"


class FloatAttr(Attribute):
    def __init__(self, bits: int, type: FloatType) -> None:
        self.bits = bits
        self.type = type

    @property
    def value(self) -> float:
        return self.type.format.decode(self.bits)

    def value_type(self) -> Type | None:
        return self.type

    def has_default_type(self) -> bool:
        return self.type is F64 and not self.type.format.spell(self.bits).startswith("0x")

    def spell_untyped(self, printer: TermPrinter) -> str:
        return self.type.format.spell(self.bits)

    def spell(self, printer: TermPrinter) -> str:
        return f"{self.spell_untyped(printer)} : {self.type.name}"


class StringAttr(Attribute):
    def __init__(self, value: str, type: Type | None) -> None:
        self.value = value
        self.type = type

    def value_type(self) -> Type | None:
        return self.type or NONE

    def spell_untyped(self, printer: TermPrinter) -> str:
        return quote(self.value)

    def spell(self, printer: TermPrinter) -> str:
        return quote(self.value) + _type_suffix(printer, self.type)


class TypeAttr(Attribute):
    def __init__(self, value: Type) -> None:
        self.value = value

    def spell(self, printer: TermPrinter) -> str:
        return printer.text(self.value)


class ArrayAttr(Attribute):
    def __init__(self, elements: tuple[Attribute, ...]) -> None:
        self.elements = elements

    def nested_attributes(self) -> list[Attribute]:
        return list(self.elements)

    def spell(self, printer: TermPrinter) -> str:
        return f"[{', '.join([printer.brief(element) for element in self.elements])}]"


class DictionaryAttr(Attribute):
    def __init__(self, entries: tuple[tuple[str, Attribute], ...]) -> None:
        self.entries = dict(entries)

    def nested_attributes(self) -> list[Attribute]:
        return list(self.entries.values())

    def spell(self, printer: TermPrinter) -> str:
        return dictionary_text(printer, self.entries)


class SymbolRefAttr(Attribute):
    """`@a::@b` has the path ("a", "b")."""

    def __init__(self, path: tuple[str, ...]) -> None:
        self.path = path
        self.name = path[-1]

    def spell(self, printer: TermPrinter) -> str:
        return "::".join([symbol_text(name) for name in self.path])


class DenseArrayAttr(Attribute):
    """`array<i32: 1, 2>`. Floats are held as their bits."""

    def __init__(self, values: tuple[int, ...], element: Type) -> None:
        self.values = values
        self.element = element

    def _values_text(self) -> str:
        element = self.element
        if isinstance(element, FloatType):
            return ", ".join([element.format.spell(bits) for bits in self.values])
        return ", ".join([integer_text(value, element) for value in self.values])

    def spell_stripped(self, printer: TermPrinter) -> str:
        return f"[{self._values_text()}]"

    def spell(self, printer: TermPrinter) -> str:
        values = ": " + self._values_text() if self.values else ""
        return f"array<{printer.text(self.element)}{values}>"


class DistinctAttr(Attribute):
    """Equal only to itself, and so never interned."""

    def __init__(self, referenced: Attribute) -> None:
        self.referenced = referenced
        self.is_large = referenced.is_large

    def alias(self) -> str:
        return "" if self.referenced is UNIT else "distinct"

    def spell(self, printer: TermPrinter) -> str:
        number = printer.distinct_numbers.setdefault(self, len(printer.distinct_numbers))
        referenced = "" if self.referenced is UNIT else printer.text(self.referenced)
        return f"distinct[{number}]<{referenced}>"


class OpaqueAttr(Attribute):
    """An attribute of a dialect that barrierc does not know."""

    def __init__(self, dialect: str, body: str, type: Type | None) -> None:
        self.dialect = dialect
        self.body = body
        self.type = type

    def value_type(self) -> Type | None:
        return self.type

    def spell_untyped(self, printer: TermPrinter) -> str:
        return dialect_term_text("#", self.dialect, self.body)

    def spell(self, printer: TermPrinter) -> str:
        return self.spell_untyped(printer) + _type_suffix(printer, self.type)


def _type_suffix(printer: TermPrinter, type: Type | None) -> str:
    return "" if type is None else f" : {printer.text(type)}"


def integer_text(value: int, type: Type) -> str:
    if type is I1:
        return "true" if value else "false"
    return number_text(value)


def in_name_order(entries: dict[str, Attribute]) -> dict[str, Attribute]:
    """The same dictionary if it is in order already, as those that a compiler prints are."""
    previous = ""
    for name in entries:
        if name < previous:
            return {each: entries[each] for each in sorted(entries)}
        previous = name
    return entries


def dictionary_text(printer: TermPrinter, entries: dict[str, Attribute]) -> str:
    parts: list[str] = []
    for name, value in in_name_order(entries).items():
        key = word_or_string(name)
        parts.append(key if value is UNIT else f"{key} = {printer.text(value)}")
    return f"{{{', '.join(parts)}}}"


def wrap_unsigned(value: int, width: int) -> int:
    if value >= 0 and value.bit_length() <= width:
        return int(value)  # compiled, a 64-bit mask is a slow, long integer
    return value & ((1 << width) - 1)


def wrap_signed(value: int, width: int) -> int:
    if value.bit_length() < width:
        return int(value)
    half = (1 << width) >> 1
    return wrap_unsigned(value + half, width) - half


def wrap(value: int, type: Type) -> int:
    """The number that an attribute of this integer or index type holds for `value`."""
    if type is I1 or (isinstance(type, IntegerType) and type.signedness == UNSIGNED):
        return wrap_unsigned(value, bit_width(type))
    return wrap_signed(value, bit_width(type))


def integer_attr(value: int, type: Type = I64) -> IntegerAttr:
    return intern(IntegerAttr, wrap(int(value), type), type)


def float_attr(value: float, type: FloatType = F64) -> FloatAttr:
    return float_from_bits(type.format.encode(value), type)


def float_from_bits(bits: int, type: FloatType) -> FloatAttr:
    return intern(FloatAttr, bits, type)


def bool_attr(value: int) -> IntegerAttr:
    return integer_attr(int(value), I1)


def string_attr(value: str, type: Type | None = None) -> StringAttr:
    return intern(StringAttr, value, None if type is NONE else type)


def type_attr(value: Type) -> TypeAttr:
    return intern(TypeAttr, value)


def array_attr(elements: Iterable[Attribute]) -> ArrayAttr:
    return intern(ArrayAttr, tuple(elements))


def dictionary_attr(entries: Mapping[str, Attribute]) -> DictionaryAttr:
    return intern(DictionaryAttr, tuple([(name, entries[name]) for name in sorted(entries)]))


def symbol_ref(*path: str) -> SymbolRefAttr:
    return intern(SymbolRefAttr, path)


def dense_array(values: Sequence[int], element: Type = I64) -> DenseArrayAttr:
    if not isinstance(element, FloatType):
        values = [wrap(int(value), element) for value in values]
    return intern(DenseArrayAttr, tuple(values), element)
