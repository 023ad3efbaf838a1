"""Globals, aliases, indirect functions, comdats and constructors."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.functions import Entries, body_text
from barrierc.dialects.llvm import functions, llvm
from barrierc.dialects.llvm.attributes import (
    LINKAGE,
    LINKAGES,
    UNNAMED_ADDRESS,
    UNNAMED_ADDRESSES,
    VISIBILITY,
    ZERO,
    kind_named,
)
from barrierc.dialects.llvm.constants import string_type
from barrierc.dialects.llvm.functions import COMDAT, comdat_text, keywords_text, verify_comdat
from barrierc.dialects.llvm.types import (
    ArrayType,
    LLVMFunctionType,
    PointerType,
    TargetExtensionType,
    is_outwardly_compatible,
    is_storable,
)
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import ArrayAttr, FloatAttr, IntegerAttr, StringAttr
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.builtin.spelling import symbol_text
from barrierc.ir.builtin.types import I64
from barrierc.ir.declaration import (
    ANY_REGION,
    ISOLATED,
    NO_TERMINATOR,
    ONE_BLOCK,
    PURE,
    SYMBOL_TABLE,
    UNSPECULATABLE,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import INERT
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import SYMBOL, SymbolTables
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import NO_REGION_ARGUMENTS, SingleBlock
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

TLS_MODES = Enum(
    "TLS Mode", {"": 0, "generaldynamic": 1, "localdynamic": 2, "initialexec": 3, "localexec": 4}
)
GRAMMAR = Grammar(
    "llvm_globals",
    notations={"LINKAGE": LINKAGES, "TLS_MODE": TLS_MODES, "UNNAMED_ADDRESS": UNNAMED_ADDRESSES},
    uses=[functions.GRAMMAR],
)

_SYMBOL = {
    "sym_name": kinds.SYMBOL_NAME,
    "linkage": LINKAGE,
    "dso_local": kinds.UNIT,
    "unnamed_addr": UNNAMED_ADDRESS.optional(),
    "visibility_": VISIBILITY,
}
_VARIABLE = {**_SYMBOL, "tls_mode": TLS_MODES.integer_kind(I64).default("")}
_ADDRESS_SPACE = kinds.non_negative(kinds.I32).default(0)

GLOBAL = llvm.op(
    "mlir.global",
    "Define or declare a global variable.",
    attributes={
        **_VARIABLE,
        "global_type": kinds.TYPE,
        "constant": kinds.UNIT,
        "externally_initialized": kinds.UNIT,
        "value": kinds.ANY.optional(),
        "alignment": kinds.I64.optional(),
        "addr_space": _ADDRESS_SPACE,
        "section": kinds.STRING.optional(),
        "comdat": COMDAT,
        "dbg_exprs": kinds.array_kind(
            kind_named("di_global_variable_expression"), "an array of variable expressions"
        ).optional(),
        "target_specific_attrs": kinds.ARRAY.optional(),
    },
    regions={"initializer": ANY_REGION},
    traits=[ISOLATED, SingleBlock("llvm.return"), SYMBOL],
    rule="global",
)

ALIAS = llvm.op(
    "mlir.alias",
    "Give another name to the address that the initializer returns.",
    attributes={**_VARIABLE, "alias_type": kinds.TYPE},
    regions={"initializer": ONE_BLOCK},
    traits=[ISOLATED, SingleBlock("llvm.return"), SYMBOL],
    rule="alias",
)

INDIRECT_FUNCTION = llvm.op(
    "mlir.ifunc",
    "Declare a function whose address a resolver gives at load time.",
    attributes={
        **_SYMBOL,
        "unnamed_addr": UNNAMED_ADDRESS.default(""),
        "i_func_type": kinds.TYPE,
        "resolver": kinds.FLAT_SYMBOL_REF,
        "resolver_type": kinds.TYPE,
        "address_space": _ADDRESS_SPACE,
    },
    traits=[SYMBOL],
    format="""custom<linkage>($linkage) ($visibility_^)? ($unnamed_addr^)? $sym_name
        `:` $i_func_type `,` $resolver_type $resolver attr-dict""",
)

COMDATS = llvm.op(
    "comdat",
    "Hold comdat selectors.",
    attributes={"sym_name": kinds.SYMBOL_NAME},
    regions={"body": ONE_BLOCK},
    traits=[NO_TERMINATOR, NO_REGION_ARGUMENTS, SYMBOL_TABLE, SYMBOL, SingleBlock()],
    format="$sym_name $body attr-dict",
)

SELECTIONS = Enum("LLVM Comdat Types", "any exactmatch largest nodeduplicate samesize")
SELECTIONS.attribute_kind(llvm, "comdat")
SELECTOR = llvm.op(
    "comdat_selector",
    "Say which of several definitions the linker keeps.",
    attributes={"sym_name": kinds.SYMBOL_NAME, "comdat": SELECTIONS.integer_kind(I64)},
    traits=[SYMBOL],
    format="$sym_name $comdat attr-dict",
)


def _callbacks(field: str, summary: str) -> None:
    definition = llvm.op(
        f"mlir.global_{field}",
        summary,
        attributes={
            field: kinds.array_kind(kinds.FLAT_SYMBOL_REF, "flat symbol ref array attribute"),
            "priorities": kinds.I32_ARRAY,
            "data": kinds.ARRAY,
        },
        traits=[INERT],
        format=f"""`{field}` `=` ${field} `,` `priorities` `=` $priorities `,` `data` `=` $data
            attr-dict""",
    )

    @definition.verifier
    def verify_lists(op: Signature) -> None:
        if not all(each is ZERO or kinds.FLAT_SYMBOL_REF.accepts(each) for each in op.get("data")):
            raise Invalid("data element must be symbol or #llvm.zero", bare=True)
        if not len(op.get(field)) == len(op.get("priorities")) == len(op.get("data")):
            message = f"{field}, priorities, and data must have the same number of elements"
            raise Invalid(message, bare=True)

    @definition.symbol_verifier
    def verify_functions(op: Operation, symbols: SymbolTables) -> None:
        for name in op.get(field):
            function = symbols.lookup(op, name)
            if function is None or function.definition is not functions.FUNC:
                raise Invalid(f"'{name}' does not reference a valid LLVM function")
            if not function.regions[0].blocks:
                raise Invalid(f"'{name}' does not have a definition")


_callbacks("ctors", "List the functions that run when the module is loaded.")
_callbacks("dtors", "List the functions that run when the module is unloaded.")


# Syntax


@GRAMMAR.action
def linkage(reader: Reader, stated: str | None) -> str:
    return stated or "external"


@GRAMMAR.printer("linkage")
def print_linkage(p: Printer, op: Operation, stated: str) -> str:
    return stated


@GRAMMAR.action
def thread_local(reader: Reader, mode: str | None) -> None:
    reader.draft.set("tls_mode", mode or "generaldynamic")


@GRAMMAR.action
def keywords(reader: Reader, common: None, local: None, unnamed: str | None) -> None:
    reader.draft.set("unnamed_addr", unnamed or "")


@GRAMMAR.action
def global_(
    reader: Reader,
    keywords: None,
    constant: object,
    name: str,
    value: Attribute | None,
    comdat: None,
    entries: Entries | None,
    body: Sequence[Any] | None,
) -> None:
    draft = reader.draft
    if body is not None:
        draft.set("global_type", body[0])
    elif isinstance(value, StringAttr):
        draft.set("global_type", string_type(value))
    else:
        raise Invalid("type can only be omitted for string globals")
    draft.set("constant", constant is not None)
    draft.set("sym_name", name)
    draft.set("value", value)
    draft.update(entries)


@GRAMMAR.action
def only_type(reader: Reader, types: list[Type]) -> Type:
    if len(types) > 1:
        raise Invalid("expected zero or one type")
    return types[0]


@GRAMMAR.action
def alias(
    reader: Reader, keywords: None, name: str, entries: Entries | None, body: Sequence[Any]
) -> None:
    reader.draft.set("sym_name", name)
    reader.draft.set("alias_type", body[0])
    reader.draft.update(entries)


_IN_SYNTAX = (
    *("sym_name", "linkage", "visibility_", "tls_mode", "unnamed_addr"),
    *("global_type", "alias_type", "constant", "value", "comdat"),
)


def thread_local_text(op: Operation) -> str:
    """As both MLIR and LLVM IR spell it; empty for a symbol that all threads share."""
    mode: str = op.get("tls_mode")
    return "thread_local" if mode == "generaldynamic" else mode and f"thread_local({mode})"


def _keywords_text(op: Operation) -> str:
    local = thread_local_text(op)
    return keywords_text(op.get("linkage"), op.get("visibility_"), local, op.get("unnamed_addr"))


def _entries_text(p: Printer, op: Operation) -> str:
    """Unlike `Printer.dictionary`, this shows `addr_space` even at its default."""
    attributes = op.attributes()
    return p.entries({name: attributes[name] for name in attributes if name not in _IN_SYNTAX})


def _body_text(p: Printer, op: Operation, type: Type) -> str:
    return f" : {p.text(type)}{body_text(p, op)}"


@GRAMMAR.printer("global")
def print_global(p: Printer, op: Operation) -> str:
    value = op.get("value")
    return (
        _keywords_text(op)
        + keywords_text("constant" * op.get("constant"), symbol_text(op.get("sym_name")))
        + f"({'' if value is None else p.text(value)})"
        + comdat_text(p, op)
        + _entries_text(p, op)
        + ("" if isinstance(value, StringAttr) else _body_text(p, op, op.get("global_type")))
    )


@GRAMMAR.printer("alias")
def print_alias(p: Printer, op: Operation) -> str:
    head = f"{_keywords_text(op)} {symbol_text(op.get('sym_name'))}"
    return head + _entries_text(p, op) + _body_text(p, op, op.get("alias_type"))


# Checks

_DEFINING_LINKAGES = ("private", "internal", "linkonce", "weak", "linkonce_odr", "weak_odr")


def _is_zero(value: Attribute) -> bool:
    if isinstance(value, IntegerAttr | FloatAttr):
        return value.value == 0
    if isinstance(value, DenseElements):
        return not any(value.values)
    return isinstance(value, ArrayAttr) and all(map(_is_zero, value.elements))


def _suits_symbol(type: Type) -> bool:
    if not is_outwardly_compatible(type):
        return False
    return is_storable(type) or isinstance(type, LLVMFunctionType)


@GLOBAL.verifier
def verify_global(op: Signature) -> None:
    type, value, alignment = op.get("global_type"), op.get("value"), op.get("alignment")
    if not _suits_symbol(type):
        raise Invalid("expects type to be a valid element type for an LLVM global")
    if isinstance(value, StringAttr) and type is not string_type(value):
        raise Invalid(
            "requires an i8 array type of the length equal to that of the string attribute"
        )
    if isinstance(type, TargetExtensionType):
        if not type.may_be_global():
            raise Invalid("this target extension type cannot be used in a global")
        if value is not None:
            raise Invalid(
                "global with target extension type can only be initialized with zero-initializer"
            )
    if op.get("linkage") == "common" and value is not None and not _is_zero(value):
        raise Invalid("expected zero value for 'common' linkage")
    if op.get("linkage") == "appending" and not isinstance(type, ArrayType):
        raise Invalid("expected array type for 'appending' linkage")
    if alignment is not None and (alignment % (1 << 64)).bit_count() != 1:
        raise Invalid("alignment attribute is not a power of 2", bare=True)


GLOBAL.symbol_verifier(verify_comdat)


def _check_no_effects(op: Operation, message: str) -> None:
    for inner in op.regions[0].ops():
        if inner.definition.effects not in (PURE, UNSPECULATABLE):
            raise inner.locate(Invalid(message, bare=True))


@GLOBAL.region_verifier
def verify_initializer(op: Operation) -> None:
    if not op.regions[0].blocks:
        return
    type, returned = op.get("global_type"), op.regions[0].entry.terminator().type_of("arg")
    if returned is None:
        raise Invalid("initializer region cannot return void")
    if returned is not type:
        raise Invalid(f"initializer region type '{returned}' does not match global type '{type}'")
    _check_no_effects(op, "ops with side effects not allowed in global initializers")
    if op.get("value") is not None:
        raise Invalid("cannot have both initializer value and region")


@ALIAS.verifier
def verify_alias(op: Signature) -> None:
    if not _suits_symbol(op.get("alias_type")):
        raise Invalid("expects type to be a valid element type for an LLVM global alias")
    if op.get("linkage") not in (*_DEFINING_LINKAGES, "external", "available_externally"):
        raise Invalid(
            f"'{op.get('linkage')}' linkage not supported in aliases, available options: "
            f"{', '.join(_DEFINING_LINKAGES)}, external or available_externally"
        )


@ALIAS.region_verifier
def verify_aliasee(op: Operation) -> None:
    if not isinstance(op.regions[0].entry.terminator().type_of("arg"), PointerType):
        raise Invalid("initializer region must always return a pointer")
    _check_no_effects(op, "ops with side effects are not allowed in alias initializers")


@INDIRECT_FUNCTION.verifier
def verify_indirect_function(op: Signature) -> None:
    if op.get("linkage") not in (*_DEFINING_LINKAGES, "external"):
        raise Invalid(
            f"'{op.get('linkage')}' linkage not supported in ifuncs, available options: "
            f"{', '.join(_DEFINING_LINKAGES)}, or external linkage"
        )


def aliasee(op: Operation, symbols: SymbolTables) -> Operation | None:
    """The symbol at the end of a chain of plain aliases; the last alias if it computes more."""
    known: dict[Operation, Operation | None] = symbols.memo.setdefault(aliasee, {})
    seen: set[Operation] = set()
    symbol: Operation | None = op
    while symbol is not None and symbol.definition is ALIAS and symbol not in seen:
        if symbol in known:
            symbol = known[symbol]
            break
        seen.add(symbol)
        address = symbol.regions[0].entry.terminator().operands[0].defined_by("llvm.mlir.addressof")
        if address is None:
            break
        symbol = symbols.lookup(address, address.get("global_name"))
    known.update(dict.fromkeys(seen, symbol))
    return symbol


@INDIRECT_FUNCTION.symbol_verifier
def verify_resolver(op: Operation, symbols: SymbolTables) -> None:
    named = symbols.lookup(op, op.get("resolver"))
    resolver = None if named is None else aliasee(named, symbols)
    if resolver is not None and resolver.definition is ALIAS:
        return
    if resolver is None or resolver.definition is not functions.FUNC:
        raise Invalid("must have a function resolver")
    if not resolver.regions[0].blocks or resolver.get("linkage") == "available_externally":
        raise Invalid("resolver must be a definition")
    if not isinstance(resolver.get("function_type").result, PointerType):
        raise Invalid("resolver must return a pointer")
    type = op.get("resolver_type")
    if not isinstance(type, PointerType) or type.address_space != op.get("address_space"):
        raise Invalid("resolver has incorrect type")


@COMDATS.region_verifier
def verify_selectors(op: Operation) -> None:
    for inner in op.regions[0].ops():
        if inner.definition is not SELECTOR:
            message = "only comdat selector symbols can appear in a comdat region"
            raise inner.locate(Invalid(message, bare=True))
