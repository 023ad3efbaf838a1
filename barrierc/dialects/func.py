"""Functions and calls."""

from barrierc.dialects.common.functions import (
    FUNCTION,
    FUNCTION_ATTRIBUTES,
    SPELLED_IN_HEAD,
    Entries,
    Prototype,
    add_function_attributes,
    body_text,
    check_body,
    check_returned,
    signature_text,
)
from barrierc.dialects.common.grammar import COMMON
from barrierc.ir.builtin.spelling import symbol_text
from barrierc.ir.builtin.types import FunctionType, function_type, quoted_types
from barrierc.ir.constraints import ANY_TYPE, instance_of, variadic
from barrierc.ir.declaration import ANY_REGION, ISOLATED, PURE, TERMINATOR
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.interfaces import RETURNS, Call
from barrierc.ir.symbols import SYMBOL, SymbolTables, visibility
from barrierc.ir.traits import Constant, DerivedType, HasParent
from barrierc.ir.tree import Operation, Region
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

func = Dialect("func")
GRAMMAR = Grammar("func", uses=[COMMON])

CALL_ATTRIBUTES = {name: FUNCTION_ATTRIBUTES[name] for name in ("arg_attrs", "res_attrs")}

FUNC = func.op(
    "func",
    "Define or declare a function.",
    attributes={
        **FUNCTION_ATTRIBUTES,
        "function_type": kinds.FUNCTION_TYPE,
        "sym_visibility": kinds.STRING.optional(),
        "no_inline": kinds.UNIT,
    },
    regions={"body": ANY_REGION},
    traits=[ISOLATED, SYMBOL, FUNCTION],
    rule="function",
    default_dialect="func",
)

RETURN = func.op(
    "return",
    "Leave the function with these results.",
    operands={"operands": variadic(ANY_TYPE)},
    traits=[TERMINATOR, HasParent("func.func"), RETURNS],
    effects=PURE,
    format="attr-dict ($operands^ `:` type($operands))?",
)

CALL = func.op(
    "call",
    "Call a function by name.",
    operands={"operands": variadic(ANY_TYPE)},
    attributes={"callee": kinds.FLAT_SYMBOL_REF, **CALL_ATTRIBUTES, "no_inline": kinds.UNIT},
    results={"outputs": variadic(ANY_TYPE)},
    traits=[Call("operands")],
    format="$callee `(` $operands `)` attr-dict `:` functional-type($operands, results)",
)

func.op(
    "call_indirect",
    "Call a function value.",
    operands={
        "callee": instance_of(FunctionType, "function type"),
        "callee_operands": variadic(ANY_TYPE),
    },
    attributes=CALL_ATTRIBUTES,
    results={"results": variadic(ANY_TYPE)},
    traits=[
        DerivedType(
            "callee_operands",
            "callee",
            lambda type: type.inputs,
            "callee input types match argument types",
        ),
        DerivedType(
            "results", "callee", lambda type: type.results, "callee result types match result types"
        ),
        Call("callee_operands"),
    ],
    format="$callee `(` $callee_operands `)` attr-dict `:` type($callee)",
)

CONSTANT = func.op(
    "constant",
    "Take a function as a value.",
    attributes={"value": kinds.FLAT_SYMBOL_REF},
    results={"result": ANY_TYPE},
    traits=[Constant(lambda op: op.properties["value"])],
    effects=PURE,
    format="attr-dict $value `:` type(results)",
)
CONSTANT.result_namer(lambda op: ["f"])


@GRAMMAR.action
def head(
    reader: Reader, stated: str | None, name: str, prototype: Prototype, entries: Entries | None
) -> None:
    if prototype.variadic:
        raise Invalid("expected non-function type", "func.func takes no `...`", bare=True)
    reader.draft.set("sym_visibility", stated)
    reader.draft.set("sym_name", name)
    reader.draft.set("function_type", function_type(prototype.input_types, prototype.result_types))
    prototype.apply(reader)
    add_function_attributes(reader, entries)


@GRAMMAR.action
def function(reader: Reader, head: None, body: Region | None) -> None:
    check_body(body)


@GRAMMAR.printer("function")
def print_function(p: Printer, op: Operation) -> str:
    type: FunctionType = op.get("function_type")
    stated = op.get("sym_visibility")
    return (
        (f" {stated} " if stated else " ")
        + symbol_text(op.get("sym_name"))
        + signature_text(p, op, type.inputs, type.results)
        + p.dictionary(op, SPELLED_IN_HEAD, keyword=True)
        + body_text(p, op)
    )


@FUNC.op_verifier
def verify_function(op: Operation) -> None:
    if not op.regions[0].blocks and visibility(op) == "public":
        raise Invalid("symbol declaration cannot have public visibility")


@RETURN.op_verifier
def verify_return(op: Operation) -> None:
    function = op.parent()
    assert function is not None
    check_returned(op, function)


@CALL.symbol_verifier
def verify_call(op: Operation, symbols: SymbolTables) -> None:
    callee = symbols.lookup(op, op.get("callee"))
    if callee is None or callee.definition is not FUNC:
        raise Invalid(f"'{op.get('callee')}' does not reference a valid function")
    type: FunctionType = callee.get("function_type")
    if len(op.operands) != len(type.inputs):
        raise Invalid("incorrect number of operands for callee")
    for index, (operand, wanted) in enumerate(zip(op.operands, type.inputs, strict=True)):
        if operand.type is not wanted:
            raise Invalid(
                f"operand type mismatch: expected operand type '{wanted}', but provided "
                f"'{operand.type}' for operand number {index}"
            )
    if len(op.results) != len(type.results):
        raise Invalid("incorrect number of results for callee")
    for index, (result, wanted) in enumerate(zip(op.results, type.results, strict=True)):
        if result.type is not wanted:
            notes = [
                f"      op result types: {quoted_types(op.signature.result_types)}",
                f"function result types: {quoted_types(type.results)}",
            ]
            raise Invalid(f"result type mismatch at index {index}", notes=notes)


@CONSTANT.symbol_verifier
def verify_constant(op: Operation, symbols: SymbolTables) -> None:
    function = symbols.lookup(op, op.get("value"))
    if function is None or function.definition is not FUNC:
        raise Invalid(f"reference to undefined function '{op.get('value')}'")
    if function.get("function_type") is not op.result.type:
        raise Invalid("reference to function with mismatched type")
