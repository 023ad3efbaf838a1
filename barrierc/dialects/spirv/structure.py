"""Modules, functions and entry points."""

from __future__ import annotations

from barrierc.dialects.common.functions import (
    FUNCTION,
    FUNCTION_ATTRIBUTES,
    SPELLED_IN_HEAD,
    Entries,
    Prototype,
    body_text,
    entries_at,
    signature_text,
)
from barrierc.dialects.common.grammar import COMMON
from barrierc.dialects.spirv import enums, spirv
from barrierc.dialects.spirv.attributes import VceTriple
from barrierc.dialects.spirv.constraints import ANY
from barrierc.dialects.spirv.enums import Keyword, Quoted
from barrierc.dialects.spirv.instructions import IN_FUNCTION, IN_MODULE, instruction
from barrierc.dialects.spirv.memory import (
    GLOBAL_VARIABLE,
    LINKAGE,
    SPEC_CONSTANTS,
    holds_buffer_pointers,
    is_imported,
)
from barrierc.dialects.spirv.types import ArrayType, PointerType
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import SymbolRefAttr
from barrierc.ir.builtin.spelling import symbol_text
from barrierc.ir.builtin.types import I32, FunctionType, function_type
from barrierc.ir.constraints import optional, variadic
from barrierc.ir.declaration import ANY_REGION, ISOLATED, NO_TERMINATOR, SYMBOL_TABLE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import INERT, Call
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import OPTIONAL_SYMBOL, SYMBOL, SymbolTables
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import NO_REGION_ARGUMENTS, SingleBlock
from barrierc.ir.tree import Operation, Region
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar(
    "spirv_structure",
    notations={
        "ADDRESSING_MODEL": Keyword(enums.ADDRESSING_MODEL),
        "MEMORY_MODEL": Keyword(enums.MEMORY_MODEL),
        "FUNCTION_CONTROL": Quoted(enums.FUNCTION_CONTROL),
        "EXECUTION_MODEL": Quoted(enums.EXECUTION_MODEL),
        "EXECUTION_MODE": Quoted(enums.EXECUTION_MODE),
        "SYMBOL": kinds.OfClass(SymbolRefAttr),
        "I32": kinds.Untyped(Attribute, I32),
    },
    uses=[COMMON],
)

SYMBOLS = kinds.array_kind(kinds.FLAT_SYMBOL_REF, "symbol ref array attribute")
_MODES_WITH_IDS = ("SubgroupsPerWorkgroupId", "LocalSizeId", "LocalSizeHintId")

MODULE = spirv.op(
    "module",
    "Hold all that goes into one binary.",
    attributes={
        "addressing_model": enums.ADDRESSING_MODEL.kind,
        "memory_model": enums.MEMORY_MODEL.kind,
        "vce_triple": VceTriple.kind("version-capability-extension attribute").optional(),
        "sym_name": kinds.STRING.optional(),
    },
    regions={"body": ANY_REGION},
    traits=[
        ISOLATED,
        NO_TERMINATOR,
        NO_REGION_ARGUMENTS,
        SingleBlock(),
        SYMBOL_TABLE,
        OPTIONAL_SYMBOL,
    ],
    rule="module",
)

FUNC = spirv.op(
    "func",
    "Define or declare a function.",
    attributes={
        **FUNCTION_ATTRIBUTES,
        "function_type": kinds.FUNCTION_TYPE,
        "function_control": enums.FUNCTION_CONTROL.kind,
        "linkage_attributes": LINKAGE,
    },
    regions={"body": ANY_REGION},
    traits=[IN_MODULE, ISOLATED, SYMBOL, FUNCTION],
    rule="function",
)

CALL = spirv.op(
    "FunctionCall",
    "Call a function by name.",
    operands={"arguments": variadic(ANY)},
    attributes={
        "callee": kinds.FLAT_SYMBOL_REF,
        "arg_attrs": FUNCTION_ATTRIBUTES["arg_attrs"],
        "res_attrs": FUNCTION_ATTRIBUTES["res_attrs"],
    },
    results={"return_value": optional(ANY)},
    traits=[IN_FUNCTION, Call("arguments")],
    format="$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, results)",
)

ENTRY_POINT = instruction(
    "EntryPoint",
    "Let the host run a function, which uses these global variables.",
    {
        "execution_model": enums.EXECUTION_MODEL.kind,
        "fn": kinds.FLAT_SYMBOL_REF,
        "interface": SYMBOLS,
    },
    None,
    IN_MODULE,
    INERT,
    rule="entry_point",
)

MODE, MODE_BY_ID = [
    instruction(
        name,
        f"Say how an entry point runs, with {noun}.",
        {"fn": kinds.FLAT_SYMBOL_REF, "execution_mode": enums.EXECUTION_MODE.kind, "values": kind},
        None,
        IN_MODULE,
        INERT,
        rule=rule,
    )
    for name, rule, kind, noun in (
        ("ExecutionMode", "execution_mode", kinds.I32_ARRAY, "numbers"),
        ("ExecutionModeId", "execution_mode_id", SYMBOLS, "specialization constants"),
    )
]

# Syntax


def _set_in_order(reader: Reader, *values: object) -> None:
    """Set the op's attributes, in the order of its declaration."""
    for name, value in zip(reader.draft.definition.attributes, values):
        reader.draft.set(name, value)


@GRAMMAR.action
def module(
    reader: Reader,
    name: str | None,
    addressing: str,
    memory: str,
    triple: Attribute | None,
    entries: Entries | None,
    body: Region,
) -> None:
    _set_in_order(reader, addressing, memory, triple, name)
    reader.draft.update(entries)
    reader.ensure_terminator(body, "")


@GRAMMAR.printer("module")
def print_module(p: Printer, op: Operation) -> str:
    name, triple = op.get("sym_name"), op.get("vce_triple")
    return (
        ("" if name is None else f" {symbol_text(name)}")
        + f" {op.get('addressing_model')} {op.get('memory_model')}"
        + ("" if triple is None else f" requires {p.text(triple)}")
        + p.dictionary(op, MODULE.attributes, keyword=True)
        + f" {p.region(op.regions[0])}"
    )


@GRAMMAR.action
def head(
    reader: Reader, name: str, prototype: Prototype, control: object, entries: Entries | None
) -> None:
    if prototype.variadic:
        raise Invalid("expected SSA identifier", "spirv.func takes no `...`")
    reader.draft.set("sym_name", name)
    reader.draft.set("function_type", function_type(prototype.input_types, prototype.result_types))
    reader.draft.set("function_control", control)
    prototype.apply(reader)
    reader.draft.update(entries)


@GRAMMAR.printer("function")
def print_function(p: Printer, op: Operation) -> str:
    type: FunctionType = op.get("function_type")
    spelled = {*SPELLED_IN_HEAD, "function_control"} - {"sym_visibility"}
    return (
        f" {symbol_text(op.get('sym_name'))}{signature_text(p, op, type.inputs, type.results)}"
        f' "{enums.FUNCTION_CONTROL.spell(p, op.get("function_control"))}"'
        f"{p.dictionary(op, spelled, keyword=True)}{body_text(p, op)}"
    )


@GRAMMAR.action
def entry_point(reader: Reader, model: str, function: Attribute, *rest: Any) -> None:
    _set_in_order(reader, model, function, rest[:-1])
    reader.draft.update(rest[-1])


@GRAMMAR.printer("entry_point")
def print_entry_point(p: Printer, op: Operation) -> str:
    symbols = ", ".join(map(symbol_text, [op.get("fn"), *op.get("interface")]))
    return f' "{op.get("execution_model")}" {symbols}{p.dictionary(op, ENTRY_POINT.attributes)}'


@GRAMMAR.action
def execution_mode(reader: Reader, function: Attribute, mode: str, *rest: Any) -> None:
    _set_in_order(reader, function, mode, rest[:-1])
    reader.draft.update(rest[-1])


@GRAMMAR.printer("execution_mode")
@GRAMMAR.printer("execution_mode_id")
def print_execution_mode(p: Printer, op: Operation) -> str:
    head = f' {symbol_text(op.get("fn"))} "{op.get("execution_mode")}"'
    attributes = p.dictionary(op, op.definition.attributes)
    if op.definition is MODE_BY_ID:
        return f"{head} {', '.join(map(symbol_text, op.get('values')))}{attributes}"
    return ", ".join([head, *map(str, op.get("values"))]) + attributes


# Checks


def _error(op: Operation, message: str) -> Exception:
    return op.locate(Invalid(message, bare=True))


@MODULE.region_verifier
def verify_module(module: Operation) -> None:
    symbols = SymbolTables().of(module)
    entry_points: set[tuple[str, str]] = set()
    for op in module.regions[0].ops():
        if op.definition.dialect != spirv.name:
            raise _error(op, "'spirv.module' can only contain spirv.* ops")
        if op.definition is FUNC:
            _check_contents(op)
        elif op.definition is ENTRY_POINT:
            _check_entry_point(op, symbols)
            if (op.get("fn"), op.get("execution_model")) in entry_points:
                raise _error(op, "duplicate of a previous EntryPointOp")
            entry_points.add((op.get("fn"), op.get("execution_model")))


def _check_contents(function: Operation) -> None:
    if not function.regions[0].blocks and not is_imported(function):
        raise _error(
            function,
            "'spirv.module' cannot contain external functions without 'Import' "
            "linkage_attributes (LinkageAttributes)",
        )
    for op in function.regions[0].ops():
        if op.signature.definition.dialect != "spirv":
            raise _error(op, "functions in 'spirv.module' can only contain spirv.* ops")


def _check_entry_point(op: Operation, symbols: dict[str, Operation]) -> None:
    function = symbols.get(op.get("fn"))
    if function is None or function.definition is not FUNC:
        raise _error(op, f"function '{op.get('fn')}' not found in 'spirv.module'")
    for name in op.get("interface"):
        if name not in symbols or symbols[name].definition is not GLOBAL_VARIABLE:
            raise _error(
                op,
                f"expected spirv.GlobalVariable symbol reference instead of'{symbol_text(name)}'",
            )


@MODE_BY_ID.symbol_verifier
def verify_mode_by_id(op: Operation, symbols: SymbolTables) -> None:
    if op.get("execution_mode") not in _MODES_WITH_IDS:
        raise Invalid(
            "expected ExecutionMode that takes extra operands that are <id> operands, got: "
            + op.get("execution_mode")
        )
    if not op.get("values"):
        raise Invalid("expected at least one value operand")
    for name in op.get("values"):
        constant = symbols.lookup(op, name)
        if constant is None or constant.name not in SPEC_CONSTANTS:
            raise Invalid(f"cannot find symbol referenced by value operand: {name}")


@FUNC.verifier
def verify_results(op: Signature) -> None:
    if len(op.get("function_type").results) > 1:
        raise Invalid("cannot have more than one result")


@FUNC.op_verifier
def verify_parameters(op: Operation) -> None:
    for index, type in enumerate(op.get("function_type").inputs):
        stated = entries_at(op, "arg_attrs", index).get("spirv.decoration")
        decoration = None if stated is None else enums.DECORATION.kind.decode(stated)
        if not isinstance(type, PointerType):
            continue
        if isinstance(type.pointee, PointerType):
            is_stated = decoration in ("AliasedPointer", "RestrictPointer")
            if holds_buffer_pointers(type.pointee) and not is_stated:
                raise Invalid(
                    "with a pointer points to a physical buffer pointer must be decorated either "
                    "'AliasedPointer' or 'RestrictPointer'"
                )
            continue
        passed = type.pointee if isinstance(type.pointee, ArrayType) else type
        if holds_buffer_pointers(passed) and decoration not in ("Aliased", "Restrict"):
            raise Invalid(
                "with physical buffer pointer must be decorated either 'Aliased' or 'Restrict'"
            )


@CALL.symbol_verifier
def verify_call(op: Operation, symbols: SymbolTables) -> None:
    callee = symbols.lookup(op, op.get("callee"))
    if callee is None or callee.definition is not FUNC:
        raise Invalid(f"callee function '{op.get('callee')}' not found in nearest symbol table")
    type: FunctionType = callee.get("function_type")
    if len(op.operands) != len(type.inputs):
        raise Invalid(
            f"has incorrect number of operands for callee: expected {len(type.inputs)}, but "
            f"provided {len(op.operands)}"
        )
    for index, (operand, wanted) in enumerate(zip(op.operands, type.inputs)):
        if operand.type is not wanted:
            raise Invalid(
                f"operand type mismatch: expected operand type '{wanted}', but provided "
                f"'{operand.type}' for operand number {index}"
            )
    if len(op.results) != len(type.results):
        raise Invalid(
            "has incorrect number of results has for callee: expected "
            f"{len(type.results)}, but provided {len(op.results)}"
        )
    if op.results and op.result.type is not type.results[0]:
        raise Invalid(
            f"result type mismatch: expected '{type.results[0]}', but provided '{op.result.type}'"
        )
