"""Parses a whole module: its target, globals, functions and attribute groups."""

from __future__ import annotations

from barrierc.dialects.llvm.attributes import CONVENTIONS, LINKAGES
from barrierc.dialects.llvm.types import function
from barrierc.hardware.layout_string import check_layout_string
from barrierc.hints import Any, Final
from barrierc.ir.builtin.locations import Source
from barrierc.ir.builtin.types import IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.syntax.lexer import END_KEY
from barrierc.targets.llvmir.attribute_names import CONVENTION_WORDS, NUMBERED, PLAIN, TYPED
from barrierc.targets.llvmir.read.parse.bodies import MEMO, StatementMemo
from barrierc.targets.llvmir.read.parse.entities import (
    BasicBlock,
    Node,
    Operand,
    Parameter,
    Property,
    Symbol,
)
from barrierc.targets.llvmir.read.parse.grammar import GRAMMAR, terminal, words
from barrierc.targets.llvmir.read.parse.instructions import checked_alignment
from barrierc.targets.llvmir.read.parse.lexer import NODE_KEY, IRReader
from barrierc.targets.llvmir.read.parse.metadata import NodeMemo
from barrierc.targets.llvmir.read.parse.types import without_ellipsis
from barrierc.targets.llvmir.read.parse.values import VALUE, Untyped, as_constant, with_type

GROUP_REFERENCE: Final = "#"  # the name of the property that `#0` is
_UNNAMED_ADDRESSES: Final = ["unnamed_addr", "local_unnamed_addr"]
_QUALIFIERS: Final = (
    "default hidden protected dso_local dso_preemptable dllimport dllexport externally_initialized"
)
_SANITIZERS: Final = (
    "no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit sanitize_memtag"
)
# Attributes that LLVM reads as others.
_OLD_ATTRIBUTES: Final = "nocapture argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly"
_NAMING_PLACEMENTS: Final = ["section", "partition", "code_model", "gc"]
_CONSTANT_PLACEMENTS: Final = ["prefix", "prologue", "personality"]
_PLACEMENTS: Final = {
    *("align", "addrspace", "comdat"),
    *(*_UNNAMED_ADDRESSES, *_NAMING_PLACEMENTS, *_CONSTANT_PLACEMENTS),
}
_CONVENTIONS: Final = {
    **{f"cc{number}": case for case, number in CONVENTIONS.cases.items()},
    **{word: case for case, word in CONVENTION_WORDS.items()},
}

words("QUALIFIER", "a linkage", [*LINKAGES.cases, *_QUALIFIERS.split(), *_UNNAMED_ADDRESSES])
words("CONVENTION", "calling convention", _CONVENTIONS)
words("THREAD_LOCAL", "'thread_local'", ["thread_local"])
words("UNNAMED_ADDRESS", "'unnamed_addr'", _UNNAMED_ADDRESSES)
words("VARIABLE_KIND", "'global' or 'constant'", ["global", "constant"])
words("ALIAS_KIND", "'alias' or 'ifunc'", ["alias", "ifunc"])
words("SELECTION", "comdat selection kind", "any exactmatch largest nodeduplicate samesize".split())
words("NAMING_PLACEMENT", "'section'", _NAMING_PLACEMENTS)
words("CONSTANT_PLACEMENT", "'personality'", _CONSTANT_PLACEMENTS)
words("COMDAT_KEYWORD", "'comdat'", ["comdat"])
words("SANITIZER", "a sanitizer's mark", _SANITIZERS.split())
words("ALIGN", "'align'", ["align"])
words("TYPE_ATTRIBUTE", "attribute", TYPED)
words("ATTRIBUTE", "attribute", {*PLAIN, *NUMBERED, *_OLD_ATTRIBUTES.split()} - {"align", "range"})


def parse_module(source: Source, literal_structs: bool, uses_memo: bool) -> IRReader:
    """The reader, whose `module` is then whole."""
    reader = IRReader(source, literal_structs)
    reader.state[MEMO] = StatementMemo(uses_memo)
    reader.advance()
    entity, nodes = GRAMMAR.rule("entity"), NodeMemo()
    while reader.key != END_KEY:
        if reader.key == NODE_KEY and uses_memo:
            nodes.read(reader)
        else:
            entity.read(reader)
    for number, node in reader.nodes.items():
        if not node.is_defined:
            import re

            line = source.text.rfind("\n", 0, node.offset) + 1  # all that the memo knows
            use = re.compile(f"!{number}(?![0-9])").search(source.text, line)
            assert use is not None
            raise reader.error_at(use.start(), f"use of undefined metadata '!{number}'")
    for address, offset in reader.addresses.items():
        name = address.value
        if name not in reader.module.symbols and not name.startswith("llvm."):
            raise reader.error_at(offset, f"use of undefined value '@{name}'")
    return reader


@GRAMMAR.action
def source_filename(reader: IRReader, name: str) -> None:
    reader.module.source_name = name


@GRAMMAR.action
def data_layout(reader: IRReader, text: str) -> None:
    check_layout_string(text)
    reader.module.data_layout = text


@GRAMMAR.action
def triple(reader: IRReader, text: str) -> None:
    reader.module.triple = text


@GRAMMAR.action
def module_assembly(reader: IRReader, properties: object, texts: list[str]) -> None:
    reader.module.assembly += [line for text in texts for line in text.split("\n") if line]


@GRAMMAR.action
def comdat(reader: IRReader, name: str, selection: str) -> None:
    if name in reader.module.comdats:
        raise Invalid(f"redefinition of comdat '${name}'")
    reader.module.comdats[name] = selection


# Properties


@GRAMMAR.action
def property_(reader: IRReader, name: str, arguments: list[Any] | None = None) -> Property:
    return Property(name, arguments or [], reader.rule_start)


@GRAMMAR.action
def property_of(reader: IRReader, name: str, argument: Any) -> Property:
    made = Property(name, [] if argument is None else [argument], reader.rule_start)
    if name == "align":
        checked_alignment(made)
    return made


@GRAMMAR.action
def placement(reader: IRReader, alignment: Property) -> Property:
    return alignment


@GRAMMAR.action
def separator(reader: IRReader, mark: str) -> str:
    return mark


@GRAMMAR.action
def convention(reader: IRReader, word: str) -> Property:
    return Property("cc", [_CONVENTIONS[word]], reader.rule_start)


@GRAMMAR.action
def numbered_convention(reader: IRReader, number: int) -> Property:
    case = CONVENTIONS.value_of(number)
    if case is None:
        raise Invalid(f"unhandled calling convention: {number}")
    return Property("cc", [case], reader.rule_start)


@GRAMMAR.action
def address_space_property(reader: IRReader, space: int) -> Property:
    return Property("addrspace", [space], reader.rule_start)


@GRAMMAR.action
def range_attribute(reader: IRReader, type: Type, lower: int, upper: int) -> Property:
    if not isinstance(type, IntegerType):
        raise Invalid("the range must have integer type")
    return Property("range", [type.width, lower, upper], reader.rule_start)


@GRAMMAR.action
def string_attribute(reader: IRReader, key: str, value: str | None) -> Property:
    return Property(key, [value or ""], reader.rule_start, True)


@GRAMMAR.action
def group_reference(reader: IRReader, number: int) -> Property:
    return Property(GROUP_REFERENCE, [number], reader.rule_start)


@GRAMMAR.action
def attribute_group(reader: IRReader, number: int, *attributes: Property) -> None:
    if any(each.name == GROUP_REFERENCE and not each.is_string for each in attributes):
        raise Invalid("cannot have an attribute group reference in an attribute group")
    reader.module.groups.setdefault(number, []).extend(attributes)


# Symbols


def _declare(reader: IRReader, name: str, qualifiers: list[Property]) -> Symbol:
    if name in reader.module.symbols:
        raise Invalid(f"redefinition of global '@{name}'")
    reader.symbol = reader.module.symbols[name] = Symbol(name, qualifiers, reader.rule_start)
    return reader.symbol


def _attach(symbol: Symbol, name: str, node: Any) -> None:
    if not isinstance(node, Node):
        raise Invalid(f"expected a node after '!{name}'")
    symbol.attachments.append((name, node))


def _add_tail(symbol: Symbol, tail: list[Any]) -> None:
    for each in tail:
        if not isinstance(each, Property):
            _attach(symbol, each[0], each[1])
        elif each.name in _PLACEMENTS and not each.is_string:
            symbol.qualifiers[each.name] = each.arguments
        else:
            symbol.attributes.append(each)


@GRAMMAR.action
def symbol_head(reader: IRReader, name: str, *qualifiers: Property) -> Symbol:
    return _declare(reader, name, list(qualifiers))


def _take_initializer(reader: IRReader) -> Any:
    """Only the linkage tells whether a value follows."""
    qualifiers = reader.symbol.qualifiers
    return None if "external" in qualifiers or "extern_weak" in qualifiers else VALUE.read(reader)


terminal("INITIALIZER", "value token", bool, _take_initializer)


@GRAMMAR.action
def variable(
    reader: IRReader, symbol: Symbol, kind: str, type: Type, value: Untyped | None, *tail: Any
) -> None:
    symbol.kind, symbol.type = kind, type
    symbol.value = None if value is None else as_constant(with_type(reader, type, value))
    _add_tail(symbol, list(tail))


@GRAMMAR.action
def alias(
    reader: IRReader, symbol: Symbol, kind: str, type: Type, value: Operand, *tail: Any
) -> None:
    symbol.kind, symbol.type, symbol.value = kind, type, as_constant(value)
    _add_tail(symbol, list(tail))


@GRAMMAR.action
def parameter(
    reader: IRReader, type: Type, attributes: list[Property], name: str | None
) -> Parameter:
    return Parameter(type, attributes, name or "")


@GRAMMAR.action
def function_head(
    reader: IRReader,
    qualifiers: list[Property],
    result_attributes: list[Property],
    result: Type,
    name: str,
    listed: list[Any],
    tail: list[Any],
) -> Symbol:
    symbol = _declare(reader, name, qualifiers)
    symbol.parameters, is_variadic = without_ellipsis(listed)
    symbol.type = function(result, [each.type for each in symbol.parameters], is_variadic)
    symbol.result_attributes = result_attributes
    _add_tail(symbol, tail)
    return symbol


@GRAMMAR.action
def declaration(reader: IRReader, attachments: list[Any], symbol: Symbol) -> None:
    for at in range(0, len(attachments), 2):
        _attach(symbol, attachments[at], attachments[at + 1])
    symbol.offset = reader.rule_start


@GRAMMAR.action
def definition(
    reader: IRReader, symbol: Symbol, attachments: list[Any], blocks: dict[str, BasicBlock]
) -> None:
    declaration(reader, attachments, symbol)
    symbol.blocks = blocks
