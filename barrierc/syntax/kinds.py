"""The usual kinds of op attribute.

`KIND.optional()`, `.optional(default)`, `.default(value)`, `.where(...)` and `.called(...)` vary
them. Enums are in `enums`; a dialect's own attribute class has `.kind(summary)`.
"""

from __future__ import annotations

from barrierc.hints import Any, Final, TypeVar
from barrierc.ir.builtin import attributes as builtin
from barrierc.ir.builtin import types
from barrierc.ir.builtin.attributes import (
    ArrayAttr,
    DenseArrayAttr,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
    TypeAttr,
)
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.builtin.types import FloatType, FunctionType
from barrierc.ir.constraints import Constraint, constraint
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.syntax import notations
from barrierc.syntax.core import ATTRIBUTE, number
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lexer import HASH_KEY, STRING_KEY, SYMBOL_KEY
from barrierc.syntax.notations import NUMBER, Converted, ListOf
from barrierc.syntax.reader import Reader

A = TypeVar("A", bound=Attribute)
V = TypeVar("V")


class Presence(Notation):
    """A unit attribute, which the rest of its optional group spells."""

    def starts(self, reader: Reader) -> bool:
        return True

    def read(self, reader: Reader) -> Any:
        return builtin.UNIT

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return ""


class OfClass(Notation):
    """An attribute of one class, in full. `keys` are the tokens that can begin it, if known."""

    def __init__(self, cls: type[Attribute], *keys: str) -> None:
        self.cls = cls
        self.keys = keys

    def starts(self, reader: Reader) -> bool:
        return reader.key in self.keys if self.keys else ATTRIBUTE.starts(reader)

    def read(self, reader: Reader) -> Any:
        attribute = self.read_any(reader)
        if not isinstance(attribute, self.cls):
            raise Invalid("invalid kind of attribute specified")
        return attribute

    def read_any(self, reader: Reader) -> Any:
        return ATTRIBUTE.read(reader)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return printer.text(value)


class Untyped(OfClass):
    """A number or string without its `: type`, so that a following colon is the op's."""

    def __init__(self, cls: type[Attribute], type: Type | None) -> None:
        super().__init__(cls)
        self.type = type

    def starts(self, reader: Reader) -> bool:
        if self.type is None:
            return reader.key == STRING_KEY
        return NUMBER.starts(reader) or notations.BOOLEAN.starts(reader)

    def read_any(self, reader: Reader) -> Any:
        if reader.key == STRING_KEY:
            return builtin.string_attr(notations.STRING.read(reader))
        if NUMBER.starts(reader):
            return number(reader, NUMBER.read(reader), self.type)
        return ATTRIBUTE.read(reader)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return printer.untyped(value)


PRESENCE: Final = Presence()


def _value(attribute: Any) -> Any:
    return attribute.value


def of_class(cls: type[A], summary: str) -> AttrConstraint[A]:
    """Any attribute of a class. Its Python value is the attribute itself."""
    return AttrConstraint(
        summary, lambda attribute: isinstance(attribute, cls), notation=OfClass(cls)
    )


def integer_kind(type: Type) -> AttrConstraint[int]:
    """An `int`."""
    return AttrConstraint(
        f"{constraint(type).summary} attribute",
        lambda attribute: isinstance(attribute, IntegerAttr) and attribute.type is type,
        lambda value: builtin.integer_attr(value, type),
        _value,
        Untyped(IntegerAttr, type),
    )


def float_kind(type: FloatType) -> AttrConstraint[float]:
    """A `float`."""
    return AttrConstraint(
        f"{constraint(type).summary} attribute",
        lambda attribute: isinstance(attribute, FloatAttr) and attribute.type is type,
        lambda value: builtin.float_attr(value, type),
        _value,
        Untyped(FloatAttr, type),
    )


def type_kind(given: Constraint, summary: str = "") -> AttrConstraint[Type]:
    """A `Type`."""
    return AttrConstraint(
        summary or f"type attribute of {given.summary}",
        lambda attribute: isinstance(attribute, TypeAttr) and given.accepts(attribute.value),
        builtin.type_attr,
        _value,
        OfClass(TypeAttr),
    )


def array_kind(element: AttrConstraint[V], summary: str) -> AttrConstraint[tuple[V, ...]]:
    """An array attribute, as a tuple of its elements' Python values."""
    return AttrConstraint(
        summary,
        lambda attribute: (
            isinstance(attribute, ArrayAttr) and all(map(element.accepts, attribute.elements))
        ),
        lambda values: builtin.array_attr([_present(element.attribute(each)) for each in values]),
        lambda attribute: tuple([element.decode(each) for each in attribute.elements]),
        OfClass(ArrayAttr, "[", HASH_KEY),
    )


def _present(attribute: Attribute | None) -> Attribute:
    assert attribute is not None
    return attribute


def dense_array_kind(type: Type) -> AttrConstraint[tuple[int, ...]]:
    """`array<i32: 1, 2>`, which a format spells `[1, 2]`, as a tuple."""

    def encode(values: Any) -> Attribute:
        return builtin.dense_array(values, type)

    half = 1 << (types.bit_width(type) - 1)
    element = notations.Integer(-half, 2 * half - 1)
    return AttrConstraint(
        f"{type} dense array attribute",
        lambda attribute: isinstance(attribute, DenseArrayAttr) and attribute.element is type,
        encode,
        _values,
        Converted(ListOf(element, "[]"), encode, _values),
    )


def _values(attribute: Any) -> Any:
    return attribute.values


def at_least(kind: AttrConstraint[int], lowest: int) -> AttrConstraint[int]:
    return kind.where(lambda value: value >= lowest, f"whose minimum value is {lowest}")


def in_range(kind: AttrConstraint[int], lowest: int, highest: int) -> AttrConstraint[int]:
    limited = at_least(kind, lowest)
    return limited.where(lambda value: value <= highest, f"whose maximum value is {highest}")


def non_negative(kind: AttrConstraint[int]) -> AttrConstraint[int]:
    return kind.where(lambda value: value >= 0, "whose value is non-negative")


def positive(kind: AttrConstraint[int]) -> AttrConstraint[int]:
    return kind.where(lambda value: value > 0, "whose value is positive")


def one_of(kind: AttrConstraint[int], *values: int) -> AttrConstraint[int]:
    listed = ", ".join([str(value) for value in values])
    return kind.where(lambda value: value in values, f"whose value is one of {{{listed}}}")


def alignment(kind: AttrConstraint[int]) -> AttrConstraint[int]:
    return positive(kind).where(
        lambda value: value & (value - 1) == 0, "and whose value is a power of two > 0"
    )


ANY: Final[AttrConstraint[Attribute]] = AttrConstraint("any attribute", lambda attribute: True)
TYPED: Final[AttrConstraint[Attribute]] = AttrConstraint(
    "TypedAttr instance", lambda attribute: attribute.value_type() is not None
)

# Optional by nature: its Python value is whether it is there.
UNIT: Final[AttrConstraint[bool]] = AttrConstraint(
    "unit attribute",
    lambda attribute: attribute is builtin.UNIT,
    lambda present: builtin.UNIT if present else None,
    lambda attribute: True,
    PRESENCE,
).optional()
UNIT.absent = False

I1: Final = integer_kind(types.I1)
I8: Final = integer_kind(types.I8)
I16: Final = integer_kind(types.I16)
I32: Final = integer_kind(types.I32)
I64: Final = integer_kind(types.I64)
INDEX: Final = integer_kind(types.INDEX)
F32: Final = float_kind(types.F32)
F64: Final = float_kind(types.F64)
BOOL: Final[AttrConstraint[bool]] = AttrConstraint(
    "bool attribute", I1.accepts, builtin.bool_attr, lambda flag: flag.value != 0, I1.notation
)
STRING: Final[AttrConstraint[str]] = AttrConstraint(
    "string attribute",
    lambda attribute: isinstance(attribute, StringAttr),
    builtin.string_attr,
    _value,
    Untyped(StringAttr, None),
)
SYMBOL_NAME: Final = STRING.spelled(Converted(notations.SYMBOL_NAME, builtin.string_attr, _value))
SYMBOL_REF: Final[AttrConstraint[SymbolRefAttr]] = AttrConstraint(
    "symbol reference attribute",
    lambda attribute: isinstance(attribute, SymbolRefAttr),
    builtin.symbol_ref,
    notation=OfClass(SymbolRefAttr, SYMBOL_KEY),
)
# Its Python value is the name, whereas that of SYMBOL_REF is the attribute.
FLAT_SYMBOL_REF: Final[AttrConstraint[str]] = AttrConstraint(
    "flat symbol reference attribute",
    lambda attribute: isinstance(attribute, SymbolRefAttr) and len(attribute.path) == 1,
    builtin.symbol_ref,
    lambda attribute: attribute.name,
    SYMBOL_REF.notation,
)
TYPE: Final = type_kind(Constraint("any type", lambda type: True), "any type attribute")
FUNCTION_TYPE: Final = type_kind(
    Constraint("function type", lambda type: isinstance(type, FunctionType))
)
DICTIONARY: Final[AttrConstraint[dict[str, Attribute]]] = AttrConstraint(
    "dictionary of named attribute values",
    lambda attribute: isinstance(attribute, DictionaryAttr),
    builtin.dictionary_attr,
    lambda attribute: attribute.entries,
    OfClass(DictionaryAttr, "{"),
)
ARRAY: Final = array_kind(ANY, "array attribute")
I32_ARRAY: Final = array_kind(I32, "32-bit integer array attribute")
I64_ARRAY: Final = array_kind(I64, "64-bit integer array attribute")
BOOL_ARRAY: Final = array_kind(BOOL, "1-bit boolean array attribute")
STRING_ARRAY: Final = array_kind(STRING, "string array attribute")
DICTIONARY_ARRAY: Final = array_kind(DICTIONARY, "Array of dictionary attributes")
DENSE_I32: Final = dense_array_kind(types.I32)
DENSE_I64: Final = dense_array_kind(types.I64)
