"""Calls of functions, intrinsics and inline assembly."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.functions import Entries, Prototype
from barrierc.dialects.common.grammar import COMMON
from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import (
    ACCESS_ATTRIBUTES,
    ANGLED,
    CONVENTIONS,
    FASTMATH,
    PARAMETER_ATTRIBUTES,
)
from barrierc.dialects.llvm.functions import (
    CALLABLE_ATTRIBUTES,
    FUNCTION_TYPE,
    OPTIONAL_STRING,
    each_of,
    has_subprogram,
    keywords_text,
    may_have_debug_info,
)
from barrierc.dialects.llvm.types import ANY_POINTER, LLVM_TYPE, VOID, LLVMFunctionType, PointerType
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import StringAttr, string_attr
from barrierc.ir.builtin.locations import UNKNOWN
from barrierc.ir.builtin.spelling import quote, symbol_text
from barrierc.ir.builtin.types import I64
from barrierc.ir.constraints import optional, variadic
from barrierc.ir.declaration import ANY_EFFECT, READS, UNSPECULATABLE, WRITES
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import Call
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import Check
from barrierc.ir.tree import Operation, Value
from barrierc.syntax import kinds
from barrierc.syntax.core import TYPE
from barrierc.syntax.enums import Enum
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

TAIL_CALLS = Enum("Tail Call Kind", "none tail musttail notail")
TAIL_CALL = (
    TAIL_CALLS.attribute_kind(llvm, "tailcallkind", ANGLED)
    .called("LLVM Calling Convention specification")
    .default("none")
)


class PointerOperandType(Notation):
    """The type of an indirect callee: any but one in parentheses, which is the call's own."""

    def starts(self, reader: Reader) -> bool:
        return reader.key != "(" and TYPE.starts(reader)

    def read(self, reader: Reader) -> Any:
        return TYPE.read(reader)


GRAMMAR = Grammar(
    "llvm_calls",
    notations={
        "CONVENTION": CONVENTIONS,
        "TAIL_CALL": TAIL_CALLS,
        "POINTER_TYPE": PointerOperandType(),
    },
    uses=[COMMON],
)

Bundle = tuple[str, list[Use] | None, list[Type] | None]

BUNDLE_OPERANDS = {"op_bundle_operands": variadic(LLVM_TYPE)}
BUNDLE_ATTRIBUTES = {
    "op_bundle_sizes": kinds.DENSE_I32.default(()),
    "op_bundle_tags": kinds.ARRAY.optional(),
}


def _check_bundles(op: Signature) -> None:
    sizes, tags = op.get("op_bundle_sizes"), op.get("op_bundle_tags") or ()
    count = op.count("op_bundle_operands")
    if any(size < 0 for size in sizes):
        raise Invalid("'op_bundle_sizes' attribute cannot have negative elements")
    if sum(sizes) != count:
        raise Invalid(
            f"op_bundle_operands count ({count}) does not match with the total size "
            f"({sum(sizes)}) specified in attribute 'op_bundle_sizes'"
        )
    if not all(isinstance(tag, StringAttr) for tag in tags):
        raise Invalid("operand bundle tag must be a StringAttr", bare=True)
    if len(tags) != len(sizes):
        message = f"expected {len(sizes)} operand bundle tags, but actually got {len(tags)}"
        raise Invalid(message, bare=True)


VALID_BUNDLES = Check(_check_bundles)

CALL = llvm.op(
    "call",
    "Call a function by name, or through the pointer that is the first operand.",
    operands={"callee_operands": variadic(LLVM_TYPE), **BUNDLE_OPERANDS},
    attributes={
        "callee": kinds.FLAT_SYMBOL_REF.optional(),
        "var_callee_type": FUNCTION_TYPE.optional(),
        "TailCallKind": TAIL_CALL,
        "trap_func_name": OPTIONAL_STRING,
        **each_of("builtin nobuiltin", kinds.UNIT),
        **CALLABLE_ATTRIBUTES,
        **FASTMATH,
        **BUNDLE_ATTRIBUTES,
        **PARAMETER_ATTRIBUTES,
        **ACCESS_ATTRIBUTES,
    },
    results={"result": optional(LLVM_TYPE)},
    traits=[VALID_BUNDLES, Call("callee_operands")],
    rule="call",
)

CALL_INTRINSIC = llvm.op(
    "call_intrinsic",
    "Call an LLVM intrinsic by name.",
    operands={"args": variadic(LLVM_TYPE), **BUNDLE_OPERANDS},
    attributes={
        "intrin": kinds.STRING,
        **FASTMATH,
        **BUNDLE_ATTRIBUTES,
        **PARAMETER_ATTRIBUTES,
        **ACCESS_ATTRIBUTES,
    },
    results={"results": optional(LLVM_TYPE)},
    traits=[VALID_BUNDLES],
    effects=ANY_EFFECT,
    rule="intrinsic_call",
)

INLINE_ASM = llvm.op(
    "inline_asm",
    "Run a piece of the target's assembly language.",
    operands={"operands": variadic(LLVM_TYPE)},
    attributes={
        "asm_string": kinds.STRING,
        "constraints": kinds.STRING,
        "has_side_effects": kinds.UNIT,
        "is_align_stack": kinds.UNIT,
        "convergent": kinds.UNIT,
        "tail_call_kind": TAIL_CALL,
        "asm_dialect": Enum("ATT (0) or Intel (1) asm dialect", "att intel")
        .integer_kind(I64)
        .optional(),
        "operand_attrs": kinds.ARRAY.optional(),
    },
    results={"res": optional(LLVM_TYPE)},
    effects=ANY_EFFECT,
    format="""(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)?
        (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)?
        (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints operands
        `:` functional-type(operands, results)""",
)

llvm.op(
    "va_arg",
    "Take the next of a function's variadic arguments.",
    operands={"arg": ANY_POINTER},
    results={"res": LLVM_TYPE},
    effects=ANY_EFFECT,
    format="$arg attr-dict `:` functional-type($arg, $res)",
)


@INLINE_ASM.effects_finder
def assembly_effects(op: Operation) -> int:
    touches_memory = op.get("has_side_effects") or "~{memory}" in op.get("constraints")
    return UNSPECULATABLE | READS | WRITES if touches_memory else UNSPECULATABLE


@INLINE_ASM.verifier
def verify_assembly(op: Signature) -> None:
    if op.get("tail_call_kind") == "musttail":
        raise Invalid("tail call kind 'musttail' is not supported by this operation")


# Syntax


@GRAMMAR.action
def bundles(reader: Reader, *stated: Bundle) -> tuple[Any, ...]:
    for index, (_, uses, types) in enumerate(stated):
        if len(uses or ()) != len(types or ()):
            raise Invalid(
                f"expected {len(uses or ())} types for operand bundle operands for operand bundle "
                f"#{index}, but actually got {len(types or ())}"
            )
    return (
        [use for _, uses, _ in stated for use in uses or ()],
        [type for _, _, types in stated for type in types or ()],
        [len(uses or ()) for _, uses, _ in stated],
        [string_attr(tag) for tag, _, _ in stated] or None,
    )


def bundles_of(op: Operation) -> list[tuple[str, list[Value]]]:
    """Each operand bundle's tag and values."""
    values = iter(op.group("op_bundle_operands"))
    pairs = zip(op.get("op_bundle_tags") or (), op.get("op_bundle_sizes"), strict=True)
    return [(tag.value, [next(values) for _ in range(size)]) for tag, size in pairs]


@GRAMMAR.printer("bundles")
def print_bundles(p: Printer, op: Operation, *fields: object) -> str:
    texts = [
        f"{quote(tag)}({p.values(values)} : {p.types_of(values)})" if values else f"{quote(tag)}()"
        for tag, values in bundles_of(op)
    ]
    return f"[{', '.join(texts)}]"


@GRAMMAR.action
def call_tail(reader: Reader, stated: tuple[Any, ...] | None, entries: Entries | None) -> None:
    draft = reader.draft
    if stated is not None:
        uses, types, sizes, tags = stated
        draft.bind("op_bundle_operands", uses, types)
        draft.set("op_bundle_sizes", sizes)
        draft.set("op_bundle_tags", tags)
    draft.update(entries)


def _apply_types(reader: Reader, uses: list[Use], leading: list[Type], types: Prototype) -> None:
    if len(types.results) > 1:
        raise Invalid("expected function with 0 or 1 result")
    if VOID in types.result_types:
        raise Invalid("expected a non-void result type")
    draft = reader.draft
    draft.bind(next(iter(draft.definition.operands)), uses, leading + types.input_types)
    draft.types[next(iter(draft.definition.results))] = types.result_types
    types.apply(reader)


@GRAMMAR.action
def call(
    reader: Reader,
    convention: str | None,
    tail_call: str | None,
    callee: str | Use,
    uses: list[Use],
    variadic_type: Type | None,
    tail: None,
    pointer: Type | None,
    types: Prototype,
) -> None:
    if isinstance(callee, Use) == (pointer is None):
        wanted = "indirect call to have 2" if pointer is None else "direct call to have 1"
        raise Invalid(f"expected {wanted} trailing type{'s' * (pointer is None)}")
    draft = reader.draft
    draft.set("CConv", convention)
    draft.set("TailCallKind", tail_call)
    draft.set("var_callee_type", variadic_type)
    if isinstance(callee, Use):
        uses = [callee, *uses]
    else:
        draft.set("callee", callee)
    _apply_types(reader, uses, [] if pointer is None else [pointer], types)


@GRAMMAR.action
def intrinsic_call(
    reader: Reader, name: str, uses: list[Use], tail: None, types: Prototype
) -> None:
    reader.draft.set("intrin", name)
    _apply_types(reader, uses, [], types)


_IN_SYNTAX = (
    *("callee", "intrin", "var_callee_type", "CConv", "TailCallKind"),
    *BUNDLE_ATTRIBUTES,
    *PARAMETER_ATTRIBUTES,
)


def _tail_text(p: Printer, op: Operation) -> str:
    text = f" {print_bundles(p, op)}" if op.get("op_bundle_sizes") else ""
    return f"{text}{p.dictionary(op, _IN_SYNTAX)} : "


def _annotated(p: Printer, types: Sequence[Type], entries: Sequence[dict[str, Attribute]]) -> str:
    padded = [*entries, *[None] * len(types)]
    return ", ".join(
        [p.text(type) + p.entries(each) for type, each in zip(types, padded, strict=False)]
    )


def _types_text(p: Printer, op: Operation, arguments: Sequence[Value]) -> str:
    inputs = _annotated(p, [each.type for each in arguments], op.get("arg_attrs") or ())
    results, entries = op.signature.result_types, op.get("res_attrs") or ()
    if any(entries):
        return f"({inputs}) -> ({_annotated(p, results, entries)})"
    return f"({inputs}) -> {p.result_types(results)}"


@GRAMMAR.printer("call")
def print_call(p: Printer, op: Operation) -> str:
    name, arguments = op.get("callee"), op.group("callee_operands")
    convention, tail_call = op.get("CConv"), op.get("TailCallKind")
    pointer = arguments.pop(0) if name is None else None
    text = keywords_text(
        "" if convention == "ccc" else convention,
        "" if tail_call == "none" else tail_call,
        symbol_text(name) if pointer is None else pointer.name,
    )
    text += f"({p.values(arguments)})"
    if op.get("var_callee_type") is not None:
        text += f" vararg({p.text(op.get('var_callee_type'))})"
    text += _tail_text(p, op) + ("" if pointer is None else f"{p.text(pointer.type)}, ")
    return text + _types_text(p, op, arguments)


@GRAMMAR.printer("intrinsic_call")
def print_intrinsic_call(p: Printer, op: Operation) -> str:
    arguments = op.group("args")
    head = f" {quote(op.get('intrin'))}({p.values(arguments)})"
    return head + _tail_text(p, op) + _types_text(p, op, arguments)


# Checks


@CALL_INTRINSIC.verifier
def verify_intrinsic_name(op: Signature) -> None:
    if not op.get("intrin").startswith("llvm."):
        raise Invalid("intrinsic name must start with 'llvm.'")


@CALL.verifier
def verify_call(op: Signature) -> None:
    types, is_indirect = op.types_of("callee_operands"), op.get("callee") is None
    stated: LLVMFunctionType | None = op.get("var_callee_type")
    if stated is not None:
        _check_variadic_type(stated, types[is_indirect:], op.type_of("result"))
    if is_indirect and not types:
        raise Invalid("must have either a `callee` attribute or at least an operand")
    if is_indirect and not isinstance(types[0], PointerType):
        raise Invalid(f"indirect call expects a pointer as callee: '{types[0]}'")


def _check_variadic_type(stated: LLVMFunctionType, types: list[Type], result: Type | None) -> None:
    if not stated.variadic:
        raise Invalid("expected var_callee_type to be a variadic function type")
    if len(stated.inputs) > len(types):
        raise Invalid(f"expected var_callee_type to have at most {len(types)} parameters")
    for wanted, found in zip(stated.inputs, types, strict=False):
        if wanted is not found:
            raise Invalid(f"var_callee_type parameter type mismatch: '{wanted}' != '{found}'")
    if result is None and stated.result is not VOID:
        raise Invalid("expected var_callee_type to return void")
    if result is not None and stated.result is not result:
        raise Invalid(f"var_callee_type return type mismatch: '{stated.result}' != '{result}'")


# The ops that can be called, and the attribute that holds each one's type.
CALLEE_TYPES = {
    "llvm.func": "function_type",
    "llvm.mlir.ifunc": "i_func_type",
    "llvm.mlir.alias": "alias_type",
}


@CALL.symbol_verifier
def verify_callee(op: Operation, symbols: SymbolTables) -> None:
    name = op.get("callee")
    if name is None:
        return
    callee = symbols.lookup(op, name)
    if callee is None:
        raise Invalid(f"'{name}' does not reference a symbol in the current scope")
    if callee.name not in CALLEE_TYPES:
        raise Invalid(f"'{name}' does not reference a valid LLVM function, IFunc, or alias")
    _check_debug_location(op, callee)
    type = callee.get(CALLEE_TYPES[callee.name])
    if isinstance(type, PointerType):  # an alias that does not say what it points to
        return
    if not isinstance(type, LLVMFunctionType):
        raise Invalid(f"callee does not have a functional type: '{type}'")
    if type.variadic and op.get("var_callee_type") is None:
        raise Invalid("missing var_callee_type attribute for vararg call")
    _check_against(op.signature, type)


def _check_against(op: Signature, type: LLVMFunctionType) -> None:
    types, result, count = op.types_of("callee_operands"), op.type_of("result"), len(type.inputs)
    if not type.variadic and len(types) != count:
        raise Invalid(
            f"incorrect number of operands ({len(types)}) for callee (expecting: {count})"
        )
    if len(types) < count:
        raise Invalid(
            f"incorrect number of operands ({len(types)}) for varargs callee (expecting at least: "
            f"{count})"
        )
    for index, (found, wanted) in enumerate(zip(types, type.inputs, strict=False)):
        if found is not wanted:
            raise Invalid(f"operand type mismatch for operand {index}: '{found}' != '{wanted}'")
    if result is None and type.result is not VOID:
        raise Invalid("expected function call to produce a value")
    if result is not None and type.result is VOID:
        raise Invalid("calling function with void result must not produce values")
    if result is not None and result is not type.result:
        raise Invalid(f"result type mismatch: '{result}' != '{type.result}'")


def _check_debug_location(op: Operation, callee: Operation) -> None:
    if (
        may_have_debug_info()
        and op.location.resolved() is UNKNOWN
        and callee.regions
        and callee.regions[0].blocks
        and has_subprogram(callee)
        and has_subprogram(op.ancestor("llvm.func"))
    ):
        raise Invalid(
            "inlinable function call in a function with a DISubprogram location must have a debug "
            "location",
            bare=True,
        )
