"""The core grammar: builtin types, attributes and locations, and the frame of an op."""

from __future__ import annotations

from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import (
    UNIT,
    ArrayAttr,
    DictionaryAttr,
    DistinctAttr,
    FloatAttr,
    OpaqueAttr,
    SymbolRefAttr,
    TypeAttr,
    UnitAttr,
    array_attr,
    bool_attr,
    dictionary_attr,
    float_from_bits,
    integer_attr,
    string_attr,
    symbol_ref,
    type_attr,
)
from barrierc.ir.builtin.locations import (
    UNKNOWN,
    CallSiteLocation,
    FileLocation,
    Location,
    NameLocation,
    fuse,
)
from barrierc.ir.builtin.shaped import DYNAMIC, Layout, memref, strided, tensor, vector
from barrierc.ir.builtin.spelling import Term, TermPrinter
from barrierc.ir.builtin.types import (
    F64,
    I64,
    INDEX,
    UNSIGNED,
    FloatType,
    IntegerType,
    complex_of,
    scalar_named,
    tuple_of,
)
from barrierc.ir.builtin.types import function_type as make_function_type
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type, intern
from barrierc.syntax import notations
from barrierc.syntax.dialect_terms import is_at_alias, read_dialect_term
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import USED_BY_ALL, Grammar
from barrierc.syntax.lexer import BANG_KEY, HASH_KEY
from barrierc.syntax.notations import Number, Shape
from barrierc.syntax.reader import Argument, Reader, Use

_MISSING: Final = {
    "composite_type": "expected non-function type",
    "function_type ->": "expected '->' in function type",
    "complex_type <": "expected '<' in complex type",
    "complex_type >": "expected '>' in complex type",
    "tuple_type <": "expected '<' in tuple type",
    "tuple_type >": "expected '>' in tuple type",
    "vector_type <": "expected '<' in vector type",
    "vector_type >": "expected '>' in vector type",
    "tensor_type <": "expected '<' in tensor type",
    "tensor_type >": "expected '>' in tensor type",
    "memref_type <": "expected '<' in memref type",
    "composite_attribute": "expected attribute value",
    "composite_attribute (": "expected '(' in inline location",
    "composite_attribute )": "expected ')' in inline location",
    "strided_layout <": "expected '<' after 'strided'",
    "strided_layout offset": "expected 'offset' after comma",
    "strided_layout :": "expected ':' after 'offset'",
    "distinct [": "expected '[' after 'distinct'",
    "distinct DISTINCT_ID": "expected distinct ID",
    "distinct ]": "expected ']' to close distinct ID",
    "distinct <": "expected '<' after distinct ID",
    "distinct >": "expected '>' to close distinct attribute",
    "dictionary": "expected '{' in attribute dictionary",
    "keyword_dictionary dictionary": "expected '{' in attribute dictionary",
    "dictionary entry": "expected attribute name",
    "composite_location": "expected location instance",
    "name_location )": "expected ')' after child location of NameLoc",
    "call_site (": "expected '(' in callsite location",
    "call_site at": "expected 'at' in callsite location",
    "call_site )": "expected ')' in callsite location",
    "fused >": "expected '>' after fused location metadata",
    "fused [": "expected '[' in fused location",
    "fused ]": "expected ']' in fused location",
    "array ]": "expected ',' or ']'",
    "memref_type >": "expected ',' or '>' in memref type",
    "dictionary }": "expected '}' in attribute dictionary",
    "file_range UINT32": "expected integer line number in FileLineColRange",
    "column UINT32": "expected integer column number in FileLineColRange",
    "range_end UINT32": "expected integer column number in FileLineColRange",
    "range_end :": "expected either integer or `:` post `to` in FileLineColRange",
    "stated_location (": "expected '(' in location",
    "stated_location )": "expected ')' in location",
    "results =": "expected '=' after SSA name",
    "results result": "expected valid ssa identifier",
    "result UINT32": "expected integer number of results",
    "generic_op": "expected '(' to start operand list",
    "generic_op :": "expected ':' followed by operation type",
    "properties >": "expected '>' to close properties",
    "successors ]": "expected ',' or ']'",
    "regions )": "expected ')' to end region list",
    "block_label :": "expected ':' after block name",
    "argument :": "expected ':' and type for SSA operand",
}
_BAD_STRIDE: Final = "expected a 64-bit signed integer or '?'"
_WRONG: Final = {
    "strided_layout extent": _BAD_STRIDE,
    "extents extent": _BAD_STRIDE,
    "symbol_reference SYMBOL_NAME": "expected nested symbol reference identifier",
}

GRAMMAR: Final = Grammar("core", missing=_MISSING, wrong=_WRONG, names_op=False)
USED_BY_ALL.append(GRAMMAR)

_NO_SPACES: Final = (ArrayAttr, FloatAttr, Location, SymbolRefAttr, TypeAttr, UnitAttr)
_TYPE_OPENERS: Final = {"(", "complex", "tuple", "vector", "tensor", "memref", BANG_KEY}


class Nested(Notation):
    """A rule that may recur through this notation, and so counts towards the nesting limit."""

    def __init__(self, rule: str) -> None:
        self.rule = GRAMMAR.rule(rule)

    def starts(self, reader: Reader) -> bool:
        return self.rule.starts(reader)

    def read(self, reader: Reader) -> Any:
        reader.descend()
        value = self.rule.read(reader)
        reader.ascend()
        return value

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return printer.text(value)


class AnyType(Nested):
    def starts(self, reader: Reader) -> bool:
        if reader.key in _TYPE_OPENERS:
            return True
        return reader.is_word and scalar_named(reader.key) is not None

    def read(self, reader: Reader) -> Any:
        if reader.key == BANG_KEY:
            return read_dialect_term(reader)
        if not reader.is_word:
            return super().read(reader)
        scalar = None if reader.key in _TYPE_OPENERS else scalar_named(reader.key)
        if scalar is not None:
            reader.advance()
            return scalar
        return self._read_once(reader)

    def _read_once(self, reader: Reader) -> Term:
        """A shaped type is parsed the first time that its text is met, and then looked up."""
        start = reader.start
        close = reader.text.find(">", start, start + 200) + 1
        known = reader.known_term(reader.text[start:close]) if close else None
        if known is not None:
            type = reader.expand(known)
            reader.seek(close)
            return type
        known = reader.measure(_COMPOSITE_TYPE.read)
        if reader.previous_end == close:
            reader.terms[reader.text[start:close]] = known
        return known.term


class DialectAttribute(Notation):
    def starts(self, reader: Reader) -> bool:
        return reader.key == HASH_KEY

    def read(self, reader: Reader) -> Any:
        may_be_typed = not is_at_alias(reader)
        attribute = read_dialect_term(reader)
        if may_be_typed and reader.accept(":"):
            type: Type = TYPE.read(reader)
            if isinstance(attribute, OpaqueAttr):
                return intern(OpaqueAttr, attribute.dialect, attribute.body, type)
        return attribute


class DeferredLocation(Notation):
    """A location that may be an alias defined further down."""

    def starts(self, reader: Reader) -> bool:
        return LOCATION.starts(reader)

    def read(self, reader: Reader) -> Any:
        if reader.key != HASH_KEY or not is_at_alias(reader):
            return LOCATION.read(reader)
        start = reader.start
        reader.references += 1
        return reader.location_aliases.mention(reader.take(), start)


class TrailingLocation(Notation):
    def starts(self, reader: Reader) -> bool:
        return reader.key == "loc"

    def read(self, reader: Reader) -> Any:
        return reader.read_location()


class RegionBody(Notation):
    """Reads a region into the draft, and gives it."""

    def starts(self, reader: Reader) -> bool:
        return reader.key == "{"

    def read(self, reader: Reader) -> Any:
        return reader.read_region()

    def rank(self) -> int:
        return 2  # `{` opens a dictionary wherever one may come


_COMPOSITE_TYPE: Final = Nested("composite_type")
TYPE: Final = AnyType("composite_type")
ATTRIBUTE: Final = Nested("composite_attribute")
LOCATION: Final = Nested("composite_location")
REGION: Final = RegionBody()
DICTIONARY: Final = GRAMMAR.rule("dictionary")

GRAMMAR.notations.update(
    {
        "TYPE": TYPE,
        "ATTRIBUTE": ATTRIBUTE,
        "LOCATION": LOCATION,
        "REGION": REGION,
        "TRAILING_LOCATION": TrailingLocation(),
        "DEFERRED_LOCATION": DeferredLocation(),
        "DIALECT_ATTRIBUTE": DialectAttribute(),
        "VALUE": notations.VALUE,
        "BLOCK": notations.BLOCK,
        "WORD": notations.WORD,
        "STRING": notations.STRING,
        "WORD_OR_STRING": notations.WORD_OR_STRING,
        "SYMBOL_NAME": notations.SYMBOL_NAME,
        "NUMBER": notations.NUMBER,
        "INTEGER": notations.INTEGER,
        "INT32": notations.INT32,
        "INT64": notations.Integer(DYNAMIC + 1, -DYNAMIC - 1),
        "STRIDE": notations.Integer(DYNAMIC + 1, -DYNAMIC - 1, _BAD_STRIDE),
        "DISTINCT_ID": notations.Integer(0, (1 << 64) - 1, "expected an unsigned 64-bit integer"),
        "UINT32": notations.UINT32,
        "UINT64": notations.UINT64,
        "BOOLEAN": notations.BOOLEAN,
        "DIMENSIONS": notations.DIMENSIONS,
        "EXTENTS": notations.EXTENTS,
        "HERE": notations.HERE,
    }
)


@GRAMMAR.action
def one(reader: Reader, value: Any) -> list[Any]:
    return [value]


@GRAMMAR.action
def function_type(reader: Reader, inputs: list[Type], results: list[Type]) -> Type:
    return make_function_type(inputs, results)


@GRAMMAR.action
def complex_type(reader: Reader, element: Type) -> Type:
    return complex_of(element)


@GRAMMAR.action
def tuple_type(reader: Reader, elements: list[Type] | None) -> Type:
    return tuple_of(elements or [])


@GRAMMAR.action
def vector_type(reader: Reader, shape: Shape, element: Type) -> Type:
    if shape.extents is None or DYNAMIC in shape.extents:
        raise Invalid("expected non-function type", "a vector's sizes must be constants")
    return vector(shape.extents, element, shape.scalable)


def _fixed_extents(shape: Shape) -> list[int] | None:
    if True in shape.scalable:
        raise Invalid("expected non-function type", "only a vector has scalable sizes")
    return shape.extents


@GRAMMAR.action
def tensor_type(reader: Reader, shape: Shape, element: Type, encoding: Attribute | None) -> Type:
    if shape.extents is None and encoding is not None:
        raise Invalid("cannot apply encoding to unranked tensor")
    return tensor(_fixed_extents(shape), element, encoding)


@GRAMMAR.action
def memref_type(reader: Reader, shape: Shape, element: Type, *attributes: Attribute) -> Type:
    layout: Layout | None = None
    space: Attribute | None = None
    for attribute in attributes:
        if not isinstance(attribute, Layout):
            if space is not None:
                raise Invalid("multiple memory spaces specified in memref type")
            if isinstance(attribute, _NO_SPACES):
                raise Invalid("unsupported memory space Attribute")
            space = attribute
        elif shape.extents is None:
            raise Invalid("cannot have affine map for unranked memref type")
        elif space is not None:
            raise Invalid("expected memory space to be last in memref type")
        else:
            layout = attribute
    return memref(_fixed_extents(shape), element, layout, space)


@GRAMMAR.action
def array(reader: Reader, *elements: Attribute) -> Attribute:
    return array_attr(elements)


@GRAMMAR.action
def empty_array(reader: Reader) -> Attribute:
    return array_attr(())


@GRAMMAR.action
def dictionary_attribute(reader: Reader, entries: dict[str, Attribute]) -> Attribute:
    return dictionary_attr(entries)


@GRAMMAR.action
def boolean(reader: Reader, value: bool) -> Attribute:
    return bool_attr(value)


@GRAMMAR.action
def unit(reader: Reader) -> Attribute:
    return UNIT


@GRAMMAR.action
def number(reader: Reader, literal: Number, type: Type | None) -> Attribute:
    if type is None:
        type = F64 if literal.is_float else I64
    if isinstance(type, FloatType):
        return float_from_bits(literal.bits_of(type), type)
    if literal.is_float:
        raise reader.error("floating point value not valid for specified type")
    if not (isinstance(type, IntegerType) or type is INDEX):
        raise reader.error_at(literal.offset, "integer literal not valid for specified type")
    value = literal.integer_of(type)
    if value is not None:
        return integer_attr(value, type)
    if literal.negative and isinstance(type, IntegerType) and type.signedness == UNSIGNED:
        message = "negative integer literal not valid for unsigned integer type"
        raise reader.error_at(literal.offset, message)
    raise reader.error_at(literal.offset, "integer constant out of range for attribute")


@GRAMMAR.action
def string(reader: Reader, value: str, type: Type | None) -> Attribute:
    return string_attr(value, type)


@GRAMMAR.action
def symbol_reference(reader: Reader, *path: str) -> Attribute:
    return symbol_ref(*path)


@GRAMMAR.action
def dynamic(reader: Reader) -> int:
    return DYNAMIC


@GRAMMAR.action
def strided_layout(reader: Reader, strides: list[int], offset: int | None) -> Attribute:
    return strided(strides, offset or 0)


@GRAMMAR.action
def distinct(reader: Reader, number: int, referenced: Attribute | None) -> Attribute:
    known: dict[int, DistinctAttr] = reader.definitions("distinct", {})
    attribute = known.setdefault(number, DistinctAttr(referenced or UNIT))
    if attribute.referenced is not (referenced or UNIT):
        raise Invalid(
            f"referenced attribute does not match previous definition: {attribute.referenced}"
        )
    return attribute


@GRAMMAR.action
def type_attribute(reader: Reader, type: Type) -> Attribute:
    return type_attr(type)


@GRAMMAR.action
def entry(reader: Reader, name: str, value: Attribute | None) -> tuple[str, Attribute, int]:
    if not name:
        raise Invalid("expected valid attribute name")
    return name, value or UNIT, reader.rule_start


@GRAMMAR.action
def dictionary(reader: Reader, *entries: tuple[str, Attribute, int]) -> dict[str, Attribute]:
    found: dict[str, Attribute] = {}
    for name, value, offset in entries:
        if name in found:
            raise reader.error_at(offset, f"duplicate key '{name}' in dictionary attribute")
        found[name] = value
    return found


@GRAMMAR.action
def unknown_location(reader: Reader) -> Location:
    return UNKNOWN


@GRAMMAR.action
def file_range(
    reader: Reader, file: str, line: int, column: int | None = None, end: list[Any] | None = None
) -> Location:
    end_line, end_column = end or [None, column or 0]
    return intern(
        FileLocation, file, line, column or 0, line if end_line is None else end_line, end_column
    )


@GRAMMAR.action
def name_location(reader: Reader, name: str, child: Location | None) -> Location:
    return intern(NameLocation, name, child or UNKNOWN)


@GRAMMAR.action
def call_site(reader: Reader, callee: Location, caller: Location) -> Location:
    return intern(CallSiteLocation, callee, caller)


@GRAMMAR.action
def fused(reader: Reader, metadata: Attribute | None, *parts: Location) -> Location:
    return fuse(parts, metadata)


@GRAMMAR.action
def location_attribute(reader: Reader, attribute: Attribute) -> Location:
    if not isinstance(attribute, Location):
        raise Invalid(f"expected location attribute, but got{attribute}")
    return attribute


@GRAMMAR.action
def result(reader: Reader, use: Use, count: int | None) -> tuple[Use, int]:
    if count == 0:
        raise Invalid("expected named operation to have at least 1 result")
    return use, count or 1


@GRAMMAR.action
def argument(reader: Reader, use: Use, type: Type, location: Location | None) -> Argument:
    return Argument(use, type, None, location)


def properties_of(attribute: Attribute) -> dict[str, Attribute]:
    if not isinstance(attribute, DictionaryAttr):
        raise Invalid(f"expected DictionaryAttr to set properties, but got {attribute}", bare=True)
    return attribute.entries
