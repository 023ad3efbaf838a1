"""Functions and returns."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from barrierc.dialects.common.functions import (
    FUNCTION_ATTRIBUTES,
    Entries,
    Function,
    Prototype,
    body_text,
    check_returned,
    signature_text,
)
from barrierc.dialects.common.grammar import COMMON
from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import (
    CONVENTION,
    CONVENTIONS,
    LINKAGE,
    LINKAGES,
    UNNAMED_ADDRESS,
    UNNAMED_ADDRESSES,
    VISIBILITIES,
    VISIBILITY,
    is_a,
    kind_named,
)
from barrierc.dialects.llvm.types import LLVM_TYPE, VOID, LLVMFunctionType, function, is_compatible
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import SymbolRefAttr, integer_attr
from barrierc.ir.builtin.locations import FusedLocation
from barrierc.ir.builtin.spelling import symbol_text
from barrierc.ir.builtin.types import I32
from barrierc.ir.constraints import instance_of, optional
from barrierc.ir.declaration import ANY_REGION, ISOLATED, PURE, TERMINATOR, AttrConstraint
from barrierc.ir.diagnostics import Invalid, note
from barrierc.ir.interfaces import RETURNS
from barrierc.ir.symbols import SYMBOL, SymbolTables
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar(
    "llvm",
    notations={
        "LINKAGE": LINKAGES,
        "LLVM_VISIBILITY": VISIBILITIES,
        "UNNAMED_ADDRESS": UNNAMED_ADDRESSES,
        "CONVENTION": CONVENTIONS,
    },
    uses=[COMMON],
    wrong={"function_head function_name": "expected valid '@'-identifier for symbol name"},
)

FUNCTION_TYPE = kinds.type_kind(instance_of(LLVMFunctionType, "LLVM function type"))
OPTIONAL_STRING = kinds.STRING.optional()
COMDAT = kinds.SYMBOL_REF.optional()


def each_of(names: str, kind: AttrConstraint[Any]) -> dict[str, AttrConstraint[Any]]:
    return dict.fromkeys(names.split(), kind)


# What may be said both of a function and of one call.
CALLABLE_ATTRIBUTES = {
    "CConv": CONVENTION,
    "memory_effects": kind_named("memory_effects").optional(),
    "nobuiltins": kinds.ARRAY.optional(),
    "allocsize": kinds.DENSE_I32.optional(),
    "default_func_attrs": kinds.DICTIONARY.optional(),
    **each_of("modular_format zero_call_used_regs", OPTIONAL_STRING),
    **each_of(
        "convergent no_inline always_inline inline_hint no_unwind will_return noreturn "
        "returns_twice hot cold noduplicate no_caller_saved_registers nocallback optsize minsize "
        "save_reg_params",
        kinds.UNIT,
    ),
}


def _inputs_and_results(op: Operation) -> tuple[Sequence[Type], Sequence[Type]]:
    type: LLVMFunctionType = op.get("function_type")
    return type.inputs, type.results


FUNC = llvm.op(
    "func",
    "Define or declare a function.",
    attributes={
        **FUNCTION_ATTRIBUTES,
        **CALLABLE_ATTRIBUTES,
        "function_type": FUNCTION_TYPE,
        "linkage": LINKAGE.default("external"),
        "visibility_": VISIBILITY,
        "unnamed_addr": UNNAMED_ADDRESS.optional(),
        "comdat": COMDAT,
        "personality": kinds.FLAT_SYMBOL_REF.optional(),
        "passthrough": kinds.ARRAY.optional(),
        "alignment": kinds.I64.optional(),
        "intel_reqd_sub_group_size": kinds.I32.optional(),
        "function_entry_count": kind_named(
            "function_entry_count", "LLVM function entry count profile metadata"
        ).optional(),
        "vscale_range": kind_named("vscale_range").optional(),
        "frame_pointer": kind_named("framePointerKind").optional(),
        "uwtable_kind": kind_named("uwtableKind").optional(),
        "denormal_fpenv": kind_named("denormal_fpenv").optional(),
        "target_features": kind_named(
            "target_features", "LLVM target features attribute"
        ).optional(),
        "vec_type_hint": kind_named(
            "vec_type_hint", "Explicit vectorization compiler hint"
        ).optional(),
        **each_of("work_group_size_hint reqd_work_group_size", kinds.DENSE_I32.optional()),
        **each_of("no_signed_zeros_fp_math use_sample_profile", kinds.BOOL.optional()),
        **each_of(
            "sym_visibility garbageCollector section target_cpu tune_cpu reciprocal_estimates "
            "prefer_vector_width fp_contract instrument_function_entry instrument_function_exit",
            OPTIONAL_STRING,
        ),
        **each_of(
            "dso_local optimize_none arm_streaming arm_locally_streaming arm_streaming_compatible "
            "arm_new_za arm_in_za arm_out_za arm_inout_za arm_preserves_za",
            kinds.UNIT,
        ),
    },
    regions={"body": ANY_REGION},
    traits=[ISOLATED, SYMBOL, Function(_inputs_and_results)],
    rule="function",
)

RETURN = llvm.op(
    "return",
    "Leave a function, or give the value of an initializer.",
    operands={"arg": optional(LLVM_TYPE)},
    traits=[TERMINATOR, RETURNS],
    effects=PURE,
    format="attr-dict ($arg^ `:` type($arg))?",
)

_IN_HEAD = (
    *FUNCTION_ATTRIBUTES,
    *("function_type", "linkage", "visibility_", "unnamed_addr", "CConv", "comdat", "vscale_range"),
)


@GRAMMAR.action
def symbol_keywords(reader: Reader, linkage: str | None, visibility: str | None) -> None:
    reader.draft.set("linkage", linkage or "external")
    reader.draft.set("visibility_", visibility)


@GRAMMAR.action
def function_name(reader: Reader, name: str) -> None:
    reader.draft.set("sym_name", name)


@GRAMMAR.action
def comdat(reader: Reader, selector: SymbolRefAttr) -> None:
    reader.draft.set("comdat", selector)


@GRAMMAR.action
def vscale_range(reader: Reader, least: int, most: int) -> None:
    cls = llvm.lookup(llvm.attributes, "vscale_range")
    assert cls is not None
    reader.draft.set("vscale_range", cls.of(integer_attr(least, I32), integer_attr(most, I32)))


@GRAMMAR.action
def prototype(reader: Reader, stated: Prototype) -> None:
    failure = "failed to construct function type: expected"
    results = stated.result_types
    if len(results) > 1:
        raise Invalid(f"{failure} zero or one function result")
    if not all(map(is_compatible, set(stated.input_types))):
        raise Invalid(f"{failure} LLVM type for function arguments")
    if results and not is_compatible(results[0]):
        raise Invalid(f"{failure} LLVM type for function results'{results[0]}'")
    type = function(results[0] if results else VOID, stated.input_types, stated.variadic)
    reader.draft.set("function_type", type)
    stated.apply(reader)


@GRAMMAR.action
def function_head(
    reader: Reader, keywords: None, unnamed: str | None, convention: str | None, *rest: Entries
) -> None:
    reader.draft.set("CConv", convention)
    reader.draft.update(rest[-1])
    if unnamed or "unnamed_addr" not in reader.draft.attributes:
        reader.draft.set("unnamed_addr", unnamed or "")


def keywords_text(*keywords: str | None) -> str:
    return "".join([f" {keyword}" for keyword in keywords if keyword])


def comdat_text(p: Printer, op: Operation) -> str:
    selector = op.get("comdat")
    return "" if selector is None else f" comdat({p.text(selector)})"


@GRAMMAR.printer("function")
def print_function(p: Printer, op: Operation) -> str:
    type: LLVMFunctionType = op.get("function_type")
    linkage, convention, vscale = op.get("linkage"), op.get("CConv"), op.get("vscale_range")
    head = keywords_text(
        "" if linkage == "external" else linkage,
        op.get("visibility_"),
        op.get("unnamed_addr"),
        "" if convention == "ccc" else convention,
        symbol_text(op.get("sym_name")),
    )
    head += signature_text(p, op, type.inputs, type.results, type.variadic)
    if vscale is not None:
        head += f" vscale_range({vscale.min_range.value}, {vscale.max_range.value})"
    return head + comdat_text(p, op) + p.dictionary(op, _IN_HEAD, keyword=True) + body_text(p, op)


def may_have_debug_info() -> bool:
    """A quick test: the attributes of debug info are declared only once a text has used one."""
    return "di_subprogram" in llvm.attributes


def has_subprogram(function: Operation | None) -> bool:
    """Whether its location carries debug info."""
    location = None if function is None else function.location.resolved()
    return isinstance(location, FusedLocation) and is_a(location.metadata, "di_subprogram")


def verify_comdat(op: Operation, symbols: SymbolTables) -> None:
    reference = op.get("comdat")
    if reference is not None:
        selector = symbols.lookup(op, reference)
        if selector is None or selector.name != "llvm.comdat_selector":
            raise Invalid("expected comdat symbol", bare=True)


FUNC.symbol_verifier(verify_comdat)


@FUNC.op_verifier
def verify_function(op: Operation) -> None:
    linkage = op.get("linkage")
    if linkage == "common":
        raise Invalid("functions cannot have 'common' linkage")
    if not op.regions[0].blocks:
        if linkage not in ("external", "extern_weak"):
            raise Invalid("external functions must have 'external' or 'extern_weak' linkage")
        return
    if op.get("no_inline") and op.get("always_inline"):
        raise Invalid("no_inline and always_inline attributes are incompatible", bare=True)
    if op.get("optimize_none") and not op.get("no_inline"):
        raise Invalid("with optimize_none must also be no_inline")


@FUNC.region_verifier
def verify_arguments(op: Operation) -> None:
    _check_function_type(op.get("function_type"), bool(op.regions[0].blocks))


@cache
def _check_function_type(type: LLVMFunctionType, has_body: bool) -> None:
    for each in dict.fromkeys(type.inputs):
        if not is_compatible(each):
            noun = "entry block argument" if has_body else "argument"
            raise Invalid(f"{noun} #{type.inputs.index(each)} is not of LLVM type")
    if not all(map(is_compatible, type.results)):
        raise Invalid("result is not of LLVM type")


@RETURN.op_verifier
def verify_return(op: Operation) -> None:
    parent, owner = op.parent(), op.ancestor("llvm.func")
    if parent is not None and parent.name == "func.func":
        check_returned(op, parent)
    if owner is None:
        return
    wanted = owner.get("function_type").results
    if tuple(op.signature.operand_types) != wanted:
        message = "mismatching result types" if op.operands else "expected 1 operand"
        notes = [note(owner.location, "when returning from function")]
        raise Invalid(message if wanted else "expected no operands", notes=notes)
