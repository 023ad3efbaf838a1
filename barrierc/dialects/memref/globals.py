"""Buffers that live as long as the program."""

from __future__ import annotations

from barrierc.dialects.memref import memref
from barrierc.dialects.memref.syntax import GRAMMAR
from barrierc.dialects.memref.types import ALIGNMENT, STATIC
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.builtin.elements import Elements, shape_text
from barrierc.ir.builtin.shaped import MemRefType, tensor
from barrierc.ir.constraints import Constraint
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import SYMBOL, SymbolTables
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.builtin.elements import read_of_type
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

NOT_ELEMENTS = "initial value should be a unit or elements attribute"
RANKED = Constraint("memref", lambda type: isinstance(type, MemRefType) and type.ranked)

GLOBAL = memref.op(
    "global",
    "Define or declare a global buffer.",
    attributes={
        "sym_name": kinds.SYMBOL_NAME,
        "sym_visibility": kinds.STRING.optional(),
        "type": kinds.type_kind(RANKED, "memref type attribute"),
        "initial_value": kinds.ANY.optional(),
        "constant": kinds.UNIT,
        "alignment": ALIGNMENT,
    },
    traits=[SYMBOL],
    format="($sym_visibility^)? (`constant` $constant^)? $sym_name `:` "
    "custom<global_contents>($type, $initial_value) attr-dict",
)

GET_GLOBAL = memref.op(
    "get_global",
    "Refer to a global buffer.",
    attributes={"name": kinds.FLAT_SYMBOL_REF},
    results={"result": STATIC},
    effects=PURE,
    format="$name `:` type($result) attr-dict",
)


class InitialElements(Notation):
    """Elements of the type that came before them."""

    def starts(self, reader: Reader) -> bool:
        return True

    def read(self, reader: Reader) -> Attribute:
        type = reader.state.pop("global type")
        attribute = read_of_type(reader, tensor(type.shape, type.element))
        if not isinstance(attribute, Elements):
            raise Invalid(NOT_ELEMENTS)
        return attribute


GRAMMAR.notations["GLOBAL_ELEMENTS"] = InitialElements()


def _check_static(type: Type) -> None:
    if not STATIC.accepts(type):
        raise Invalid(f"type should be static shaped memref, but got '{type}'")


@GRAMMAR.action
def global_type(reader: Reader, type: Type) -> Type:
    _check_static(type)
    reader.state["global type"] = type
    return type


@GRAMMAR.action
def uninitialized(reader: Reader) -> Attribute:
    return UNIT


@GRAMMAR.printer("global_contents")
def print_contents(p: Printer, op: Operation, type: Type, value: Attribute | None) -> str:
    if value is None:
        return p.text(type)
    return f"{p.text(type)} = {'uninitialized' if value is UNIT else p.untyped(value)}"


@GLOBAL.verifier
def verify_global(op: Signature) -> None:
    type, value = op.get("type"), op.get("initial_value")
    _check_static(type)
    if value is None or value is UNIT:
        return
    if not isinstance(value, Elements):
        raise Invalid(f"{NOT_ELEMENTS}, but got {value}")
    if value.type.element is not type.element:
        raise Invalid(
            f"initial value element expected to be of type '{type.element}', but was of type "
            f"'{value.type.element}'"
        )
    if value.type.shape != type.shape:
        raise Invalid(
            f"initial value shape expected to be {shape_text(type.shape)} but was "
            f"{shape_text(value.type.shape)}"
        )


@GET_GLOBAL.symbol_verifier
def verify_get_global(op: Operation, symbols: SymbolTables) -> None:
    name = op.get("name")
    found = symbols.lookup(op, name)
    if found is None or found.definition is not GLOBAL:
        raise Invalid(f"'{name}' does not reference a valid global memref")
    if found.get("type") is not op.result.type:
        raise Invalid(
            f"result type '{op.result.type}' does not match type '{found.get('type')}' of the "
            f"global memref @{name}"
        )
