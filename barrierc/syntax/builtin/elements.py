"""Reads dense, sparse and resource elements, dense arrays, and a file's resources."""

from __future__ import annotations

from barrierc.hints import Any, Final
from barrierc.ir.builtin import attributes
from barrierc.ir.builtin.attributes import ArrayAttr, FloatAttr, IntegerAttr
from barrierc.ir.builtin.elements import (
    DenseElements,
    ListedElements,
    Resource,
    ResourceElements,
    SparseElements,
    dense_elements,
    dense_from_attributes,
    dense_from_bytes,
    dense_strings,
    parts_of,
    scalar_of,
    shape_text,
)
from barrierc.ir.builtin.shaped import ShapedType, tensor
from barrierc.ir.builtin.spelling import TermPrinter, word_or_string
from barrierc.ir.builtin.types import I1, I64, INDEX, UNSIGNED, FloatType, IntegerType, bit_width
from barrierc.ir.diagnostics import WARNING, Diagnostic, Invalid, report
from barrierc.ir.terms import Attribute, Type, intern
from barrierc.syntax.core import ATTRIBUTE, TYPE
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.lexer import STRING_KEY, unquote
from barrierc.syntax.notations import BOOLEAN, MAX_RANK, NUMBER, TOO_MANY_DIMENSIONS, Number
from barrierc.syntax.reader import Reader, Use


class Quoted:
    """A string literal, left in the source because it may be a model's weights."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.start = reader.start
        self.end = reader.end

    def text(self) -> str:
        return unquote(self.reader.text[self.start : self.end])


Element = Number | bool | Quoted

_IMPLIED_TYPE: Final = "type of the next elements"
_DIALECT_RESOURCES: Final = "dialect_resources"
_KEYWORDS: Final = ("dense", "sparse", "dense_resource")

GRAMMAR: Final = Grammar(
    "elements",
    missing={
        "dense <": "expected '<' after 'dense'",
        "sparse <": "Expected '<' after 'sparse'",
        "dense_resource <": "expected '<' after 'dense_resource'",
        "dense_resource WORD_OR_STRING": "expected identifier key for 'resource' entry",
        "complex ,": "expected ',' between complex elements",
        "complex )": "expected ')' after complex elements",
        "dense_array <": "expected '<' after 'array'",
        "dense_array :": "expected ':' after dense array type",
        "dense_array >": "expected '>' to close an array attribute",
    },
    wrong={
        "dense_array array_type": "expected non-function type",
        "file_metadata section": "expected identifier key in file metadata dictionary",
        "section owner": "expected identifier key for 'resource' entry",
        "owner resource": "expected identifier key for 'resource' entry",
    },
    names_op=False,
)


class ElementNotation(Notation):
    def starts(self, reader: Reader) -> bool:
        return NUMBER.starts(reader) or BOOLEAN.starts(reader) or reader.key == STRING_KEY

    def read(self, reader: Reader) -> Any:
        if NUMBER.starts(reader):
            return NUMBER.read(reader)
        if not self.starts(reader):
            raise reader.error("expected element literal of primitive type")
        if reader.key != STRING_KEY:
            return BOOLEAN.read(reader)
        string = Quoted(reader)
        reader.advance()
        return string

    def rank(self) -> int:
        return -1  # where nothing fits, it has the better complaint


class LiteralType(Notation):
    """`: tensor<4xi32>`, or nothing where an op has said what the type is."""

    def starts(self, reader: Reader) -> bool:
        return True

    def read(self, reader: Reader) -> Any:
        type: Type | None = reader.state.pop(_IMPLIED_TYPE, None)
        if type is None:
            reader.expect(":")
        return type or TYPE.read(reader)


GRAMMAR.notations.update({"ELEMENT": ElementNotation(), "LITERAL_TYPE": LiteralType()})


def read_of_type(reader: Reader, type: Type) -> Attribute:
    """An attribute which, if it is an elements literal, leaves out its `: type`."""
    if reader.key in _KEYWORDS:
        reader.state[_IMPLIED_TYPE] = type
    attribute: Attribute = ATTRIBUTE.read(reader)
    reader.state.pop(_IMPLIED_TYPE, None)
    return attribute


def _static(type: Type) -> ShapedType:
    if not isinstance(type, ShapedType):
        raise Invalid("elements literal must be a shaped type")
    if not type.is_static():
        raise Invalid("elements literal type must have static shape")
    return type


class Literal:
    """Elements whose type is not known yet. A complex number is two; a splat has no shape."""

    def __init__(self, shape: tuple[int, ...], elements: list[Element]) -> None:
        self.shape = shape
        self.elements = elements


@GRAMMAR.action
def scalar(reader: Reader, element: Element) -> Literal:
    return Literal((), [element])


@GRAMMAR.action
def complex_(reader: Reader, real: Element, imaginary: Element) -> Literal:
    return Literal((), [real, imaginary])


@GRAMMAR.action
def row(reader: Reader, *items: Literal) -> Literal:
    inner = items[0].shape if items else ()
    if len(inner) == MAX_RANK:
        raise Invalid(TOO_MANY_DIMENSIONS)
    if any(item.shape != inner for item in items):
        raise reader.missing("tensor literal is invalid; ranks are not consistent between elements")
    return Literal((len(items), *inner), [each for item in items for each in item.elements])


def _number(element: Element, type: Type) -> int:
    """An element as `DenseElements` holds it."""
    if isinstance(type, FloatType):
        if not isinstance(element, Number):
            raise Invalid("expected floating point literal")
        return element.bits_of(type)
    if isinstance(element, Quoted):
        raise Invalid("expected integer elements, but parsed a string")
    if isinstance(element, bool):
        if bit_width(type) != 1:
            raise Invalid("expected i1 type for 'true' or 'false' values")
        return int(element)
    if element.negative and isinstance(type, IntegerType) and type.signedness == UNSIGNED:
        raise Invalid("expected unsigned integer elements, but parsed negative value")
    if element.is_float:
        raise Invalid("expected integer elements, but parsed floating-point")
    value = element.integer_of(type)
    if value is None:
        raise Invalid("integer constant out of range for type")
    return value


def _string(element: Element) -> str:
    if isinstance(element, Quoted):
        return element.text()
    spelling = element.digits if isinstance(element, Number) else str(element).lower()
    raise Invalid(f"expected string token, got {spelling}")


def _hex_bytes(string: Element, complaint: str) -> bytes:
    if not (isinstance(string, Quoted) and string.reader.text.startswith('"0x', string.start)):
        raise Invalid(complaint)
    from binascii import unhexlify  # which loads zlib

    try:
        return unhexlify(memoryview(string.reader.codes)[string.start + 3 : string.end - 1])
    except ValueError:
        raise Invalid(complaint) from None


def _typed(literal: Literal, type: ShapedType) -> ListedElements:
    elements, scalar = literal.elements, scalar_of(type.element)
    is_numeric = scalar is INDEX or isinstance(scalar, (IntegerType, FloatType))
    if is_numeric and not literal.shape and len(elements) == 1 and isinstance(elements[0], Quoted):
        data = _hex_bytes(elements[0], "expected string containing hex digits starting with `0x`")
        decoded = dense_from_bytes(type, data)
        if decoded is None:
            raise Invalid(f"elements hex data size is invalid for provided type: '{type}'")
        return decoded
    if literal.shape and literal.shape != type.shape:
        raise Invalid(
            f"inferred shape of elements literal ([{shape_text(literal.shape)}]) does not match "
            f"type ([{shape_text(type.shape)}])"
        )
    if not elements and type.element_count():
        raise Invalid(f"parsed zero elements, but type ('{type}') expected at least 1")
    wanted = parts_of(type.element) * (type.element_count() if literal.shape else 1)
    if elements and len(elements) != wanted:
        named = type if literal.shape else type.element
        raise Invalid(
            f"parsed {len(elements)} elements, but type ('{named}') expected {wanted} elements"
        )
    if is_numeric:
        return dense_elements(type, [_number(element, scalar) for element in elements])
    return dense_strings(type, [_string(element) for element in elements])


@GRAMMAR.action
def dense(reader: Reader, literal: Literal | None, type: Type) -> Attribute:
    return _typed(literal or Literal((), []), _static(type))


@GRAMMAR.action
def dense_of_attributes(reader: Reader, type: Type, value: Attribute) -> Attribute:
    if not isinstance(type, ShapedType):
        raise Invalid("expected a shaped type for dense elements")
    if not type.is_static():
        raise Invalid("dense elements type must have static shape")
    elements = [value]
    for extent in type.shape if isinstance(value, ArrayAttr) else ():
        rows = [each.elements if isinstance(each, ArrayAttr) else () for each in elements]
        for each in rows:
            if len(each) != extent:
                raise Invalid(f"expected {extent} elements in dimension, got {len(each)}")
        elements = [element for each in rows for element in each]
    for element in elements:
        if not isinstance(element, (IntegerAttr, FloatAttr)) or element.type is not type.element:
            raise Invalid("incompatible attribute for element type")
    return dense_from_attributes(type, elements)


@GRAMMAR.action
def sparse(
    reader: Reader, indices: Literal | None, values: Literal | None, given: Type
) -> Attribute:
    type = _static(given)
    points = indices or Literal((0, type.rank), [])
    listed = values or Literal((0,), [])
    shape = points.shape or (1, type.rank)
    typed_points = _typed(points, tensor(shape, I64))
    assert isinstance(typed_points, DenseElements)
    typed_values = _typed(listed, tensor(listed.shape or shape[:1], type.element))
    return intern(SparseElements, type, typed_points, typed_values)


def _resource(reader: Reader, name: str) -> Resource:
    resources: dict[str, Resource] = reader.definitions("resources", {})
    return resources.setdefault(name, Resource(name))


@GRAMMAR.action
def dense_resource(reader: Reader, name: str, type: Type) -> Attribute:
    if not isinstance(type, ShapedType):
        raise Invalid("`dense_resource` expected a shaped type")
    return intern(ResourceElements, type, _resource(reader, name))


@GRAMMAR.action
def array_type(reader: Reader, type: Type) -> Type:
    if not isinstance(type, (IntegerType, FloatType)):
        raise Invalid(f"expected integer or float type, got: '{type}'")
    if type.width % 8 and type.width != 1:
        raise Invalid("element type bitwidth must be a multiple of 8")
    return type


def _array_element(element: Element, type: Type) -> int:
    """Upstream words its complaints differently here than for `dense`."""
    if isinstance(type, IntegerType) and not isinstance(element, bool):
        if isinstance(element, Quoted) or element.is_float:
            raise Invalid("expected integer literal")
        if not element.negative and element.integer_of(type) is None:
            raise Invalid("integer constant out of range")
    return _number(element, type)


@GRAMMAR.action
def dense_array(reader: Reader, type: Type, *elements: Element) -> Attribute:
    if type is I1 and not all(isinstance(element, bool) for element in elements):
        raise Invalid("expected 'true' or 'false' values for i1 type")
    return attributes.dense_array([_array_element(element, type) for element in elements], type)


@GRAMMAR.action
def key(reader: Reader, name: str) -> Use:
    return Use(name, reader.rule_start)


@GRAMMAR.action
def section_name(reader: Reader, name: str) -> str:
    if name not in (_DIALECT_RESOURCES, "external_resources"):
        raise Invalid(f"unknown key '{name}' in file metadata dictionary")
    return name


@GRAMMAR.action
def section(reader: Reader, name: str, *owners: list[Any]) -> None:
    for owner, *resources in owners:
        if name != _DIALECT_RESOURCES:
            message = f"ignoring unknown external resources for '{owner.name}'"
            report(Diagnostic(reader.location(owner.offset), message, WARNING))
            continue
        for use, value in resources:
            try:
                _fill_resource(reader, owner.name, use.name, value)
            except Invalid as fault:
                raise fault.at(reader.location(use.offset)) from None


def _fill_resource(reader: Reader, dialect: str, name: str, value: Element) -> None:
    if dialect != "builtin":
        raise Invalid(f"unknown 'resource' key '{name}' for dialect '{dialect}'")
    expected = f"expected hex string blob for key '{name}'"
    data = _hex_bytes(value, expected)
    if len(data) < 4:
        raise Invalid(f"{expected} to encode alignment in first 4 bytes")
    alignment = int.from_bytes(data[:4], "little")
    if alignment & (alignment - 1):
        raise Invalid(
            f"{expected} to encode alignment in first 4 bytes, but got non-power-of-2 value: "
            f"{alignment}"
        )
    resource = _resource(reader, name)
    resource.alignment, resource.data = alignment, data[4:]


def file_metadata_text(printer: TermPrinter) -> str:
    """The resources that the text so far has named, for the end of the file."""
    texts = {name: resource.spell(printer) for name, resource in printer.resources.items()}
    entries = ",\n".join(
        [f"      {word_or_string(name)}: {text}" for name, text in texts.items() if text]
    )
    if not entries:
        return ""
    return f"\n{{-#\n  {_DIALECT_RESOURCES}: {{\n    builtin: {{\n{entries}\n    }}\n  }}\n#-}}\n"
