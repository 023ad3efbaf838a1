"""Parses operands and constants, and gives each constant the one form that LLVM holds it in."""

from __future__ import annotations

from barrierc.dialects.llvm.types import (
    ArrayType,
    PointerType,
    StructType,
    array,
    has_values,
)
from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import wrap
from barrierc.ir.builtin.elements import written_out
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.spelling import to_bytes
from barrierc.ir.builtin.types import I1, I8, TOKEN, FloatType, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.targets.llvmir.read.parse.entities import (
    ADDRESS,
    AGGREGATE,
    BLOCK_ADDRESS,
    BYTES,
    EXPRESSION,
    LOCAL_EQUIVALENT,
    NO_TOKEN,
    NUMBER,
    POISON,
    SPLAT,
    UNDEF,
    ZERO,
    Constant,
    Local,
    Operand,
)
from barrierc.targets.llvmir.read.parse.floats import float_bits
from barrierc.targets.llvmir.read.parse.grammar import GRAMMAR, integer_of, terminal
from barrierc.targets.llvmir.read.parse.lexer import GLOBAL_KEY, LOCAL_KEY, NUMBER_KEY, IRReader

_WORDS: Final = ("true", "false", "null", ZERO, UNDEF, POISON, NO_TOKEN)
_UNSUPPORTED: Final = ("no_cfi", "ptrauth")
_POINTER_KINDS: Final = ("null", ADDRESS, BLOCK_ADDRESS, LOCAL_EQUIVALENT)
_BRACKETED: Final[dict[str, type[Type]]] = {"[": ArrayType, "<": VectorType, "{": StructType}

# The first tokens of the grammar's `compound_value`. The opcodes of expressions are added later.
COMPOUND_STARTS: Final = {"[", "<", "{", "c", "splat", BLOCK_ADDRESS, LOCAL_EQUIVALENT}


class Untyped:
    """A value before its type is known. `kind` is a kind of constant, a keyword or a bracket."""

    def __init__(self, kind: str, value: Any, offset: int) -> None:
        self.kind = kind
        self.value = value
        self.offset = offset


def _starts_value(key: str) -> bool:
    is_token = key in (LOCAL_KEY, NUMBER_KEY, GLOBAL_KEY) or key in _WORDS
    return is_token or key in COMPOUND_STARTS or key in _UNSUPPORTED


def _take_value(reader: IRReader) -> Untyped:
    key, offset = reader.key, reader.start
    if key == LOCAL_KEY:
        return Untyped(LOCAL_KEY, reader.take_hole(), offset)
    if key == NUMBER_KEY:
        spelling = reader.take()
        if reader.key == "(" and spelling.endswith("nan"):
            spelling += reader.take() + reader.take() + reader.take()
        return Untyped(NUMBER, spelling, offset)
    if key == GLOBAL_KEY:
        return Untyped(ADDRESS, reader.take_symbol_name(), offset)
    if key in _WORDS:
        return Untyped(reader.take(), None, offset)
    if key in _UNSUPPORTED:
        raise Invalid(f"unhandled constant, since {key} is unsupported")
    value: Untyped = reader.nested(GRAMMAR.rule("compound_value"), reader.known_values)
    return Untyped(value.kind, value.value, offset)


VALUE: Final = terminal("VALUE", "value token", _starts_value, _take_value, order=-1)


def constant(
    reader: IRReader, type: Type, kind: str, value: Any = None, elements: tuple[Constant, ...] = ()
) -> Constant:
    key = (type, kind, value, elements)
    found = reader.constants.get(key)
    if found is None:
        found = reader.constants[key] = Constant(type, kind, value, elements)
    return found


def number(reader: IRReader, type: Type, value: int) -> Constant:
    return constant(reader, type, NUMBER, wrap(value, type))


def zero(reader: IRReader, type: Type) -> Constant:
    if isinstance(type, (IntegerType, FloatType)):
        return constant(reader, type, NUMBER, 0)
    return constant(reader, type, NO_TOKEN if type is TOKEN else ZERO)


def is_zero(value: Constant) -> bool:
    return value.kind == ZERO or (value.kind == NUMBER and value.value == 0)


def as_constant(operand: Operand) -> Constant:
    if not isinstance(operand, Constant):
        raise Invalid("invalid use of function-local name")
    return operand


def mismatch(noun: str, found: Type, wanted: Type) -> Invalid:
    return Invalid(f"{noun} has type '{found}' but expected '{wanted}'")


@GRAMMAR.action
def typed(reader: IRReader, type: Type, value: Untyped) -> Operand:
    return with_type(reader, type, value)


def with_type(reader: IRReader, type: Type, value: Untyped) -> Operand:
    if value.kind == LOCAL_KEY:
        return Local(type, value.value)
    try:
        return _typed_constant(reader, type, value)
    except Invalid as fault:
        raise fault.at(reader.location(value.offset)) from None


def _typed_constant(reader: IRReader, type: Type, untyped: Untyped) -> Constant:
    kind, value = untyped.kind, untyped.value
    if kind == NUMBER:
        return _number(reader, type, value)
    if kind in _POINTER_KINDS:
        if not isinstance(type, PointerType):
            raise Invalid(f"{'null' if kind == 'null' else 'an address'} must have pointer type")
        made = zero(reader, type) if kind == "null" else constant(reader, type, kind, value)
        if kind == ADDRESS:
            reader.addresses.setdefault(made, untyped.offset)
        return made
    if kind in (ZERO, UNDEF, POISON):
        if not has_values(type):
            raise Invalid(f"invalid type for {kind} constant")
        return zero(reader, type) if kind == ZERO else constant(reader, type, kind)
    if kind in _BRACKETED:
        if not isinstance(type, _BRACKETED[kind]):
            raise Invalid(f"constant does not have the type '{type}'")
        return _aggregate(reader, type, value)
    made = _splat(reader, type, value) if kind == SPLAT else _self_typed(reader, kind, value)
    if made.type is not type:
        raise mismatch("constant", made.type, type)
    return made


def _number(reader: IRReader, type: Type, spelling: str) -> Constant:
    if isinstance(type, IntegerType):
        return number(reader, type, integer_of(spelling))
    if not isinstance(type, FloatType):
        raise Invalid(f"unhandled constant: a number cannot have the type '{type}'")
    key = (type, spelling)
    found = reader.constants.get(key)
    if found is None:
        found = reader.constants[key] = constant(reader, type, NUMBER, float_bits(spelling, type))
    return found


def _self_typed(reader: IRReader, kind: str, value: Any) -> Constant:
    if kind == BYTES:
        return _bytes(reader, value)
    if kind == EXPRESSION:
        return as_constant(value)
    return zero(reader, TOKEN) if kind == NO_TOKEN else number(reader, I1, int(kind == "true"))


def _bytes(reader: IRReader, data: bytes) -> Constant:
    type = array(len(data), I8)
    return constant(reader, type, BYTES, data) if data.strip(b"\0") else zero(reader, type)


def _splat(reader: IRReader, type: Type, element: Constant) -> Constant:
    if not isinstance(type, VectorType):
        raise Invalid("vector constant must have vector type")
    type = type.with_element(element.type)
    if is_zero(element):
        return zero(reader, type)
    if element.kind in (UNDEF, POISON):
        return constant(reader, type, element.kind)
    if element.kind == NUMBER:
        return constant(reader, type, SPLAT, None, (element,))
    if type.is_scalable():
        raise Invalid("unhandled constant: a scalable splat must be of a number")
    return constant(reader, type, AGGREGATE, None, (element,) * written_out(type.shape[0]))


def _aggregate(reader: IRReader, type: Any, elements: list[Constant]) -> Constant:
    is_struct, is_vector = isinstance(type, StructType), isinstance(type, VectorType)
    count = len(type.elements) if is_struct else type.shape[0] if is_vector else type.count
    if count != len(elements) or not has_values(type) or (is_vector and type.is_scalable()):
        raise Invalid(f"constant has the wrong number of elements for '{type}'")
    for at, each in enumerate(elements):
        wanted = type.elements[at] if is_struct else type.element
        if each.type is not wanted:
            raise mismatch(f"element {at}", each.type, wanted)
    if all(is_zero(each) for each in elements):
        return zero(reader, type)
    kinds = {each.kind for each in elements}
    if kinds == {UNDEF} or kinds == {POISON}:
        return constant(reader, type, elements[0].kind)
    if kinds == {NUMBER} and is_vector and len(set(elements)) == 1:
        return _splat(reader, type, elements[0])
    if kinds == {NUMBER} and isinstance(type, ArrayType) and type.element is I8:
        return _bytes(reader, bytes([each.value & 0xFF for each in elements]))
    return constant(reader, type, AGGREGATE, None, tuple(elements))


def _listed(reader: IRReader, bracket: str, elements: list[Operand | None]) -> Untyped:
    constants = [as_constant(each) for each in elements if each is not None]
    return Untyped(bracket, constants, reader.rule_start)


@GRAMMAR.action
def array_value(reader: IRReader, *elements: Operand | None) -> Untyped:
    return _listed(reader, "[", list(elements))


@GRAMMAR.action
def vector_value(reader: IRReader, *elements: Operand | None) -> Untyped:
    return _listed(reader, "<", list(elements))


@GRAMMAR.action
def struct_value(reader: IRReader, *elements: Operand | None) -> Untyped:
    return _listed(reader, "{", list(elements))


@GRAMMAR.action
def string_value(reader: IRReader, text: str) -> Untyped:
    return Untyped(BYTES, to_bytes(text), reader.rule_start)


@GRAMMAR.action
def splat_value(reader: IRReader, element: Operand) -> Untyped:
    return Untyped(SPLAT, as_constant(element), reader.rule_start)


@GRAMMAR.action
def block_address(reader: IRReader, function: str, block: str) -> Untyped:
    reader.module.addressed_blocks.setdefault((function, block), reader.rule_start)
    return Untyped(BLOCK_ADDRESS, (function, block), reader.rule_start)


@GRAMMAR.action
def local_equivalent(reader: IRReader, function: str) -> Untyped:
    return Untyped(LOCAL_EQUIVALENT, function, reader.rule_start)


@GRAMMAR.action
def expression_value(reader: IRReader, value: Constant) -> Untyped:
    return Untyped(EXPRESSION, value, reader.rule_start)
