"""What all `#llvm.di_*` attributes are made of, and those that source lines need."""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.llvm import dwarf, llvm
from barrierc.dialects.llvm.attributes import DISTINCT, TEXT, AliasedAttr, LazyNotation
from barrierc.dialects.llvm.records import FieldKinds, record
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import StringAttr, wrap_unsigned
from barrierc.ir.builtin.spelling import TermPrinter, word_or_string
from barrierc.syntax.core import ATTRIBUTE
from barrierc.syntax.enums import Enum, Flags
from barrierc.syntax.kinds import OfClass
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.notations import BOOLEAN, UINT32, UINT64, ListOf
from barrierc.syntax.parametric import DialectAttribute, declare, parameter
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar(
    "llvm_debug_info",
    notations={"OPERATION": dwarf.OPERATIONS, "ENCODING": dwarf.ENCODINGS},
    names_op=False,
)

# An operation and its arguments, each a number or the name of an encoding.
Step = tuple[str | int, ...]


class Node(DialectAttribute):
    pass


class Scope(Node):
    pass


class SourceType(Scope):
    pass


class Variable(Node):
    pass


@declare(llvm, "di_null_type")
class NullType(AliasedAttr, SourceType):
    pass


@declare(llvm, "di_file", "`<` $name `in` $directory `>`")
class File(AliasedAttr, Scope):
    name: StringAttr = parameter(TEXT)
    directory: StringAttr = parameter(TEXT)


@declare(llvm, "di_expression", "`` $operations")
class Expression(DialectAttribute):
    operations: tuple[Step, ...] = parameter(GRAMMAR.rule("steps"))

    def with_merged_fragments(self) -> Expression:
        """LLVM allows one fragment, so a fragment of a fragment adds up their offsets."""
        merged: list[Step] = []
        for step in self.operations:
            if merged and _is_fragment(merged[-1]) and _is_fragment(step):
                name, offset, size = merged[-1]
                total = argument_number(offset) + argument_number(step[1])
                merged[-1] = (name, wrap_unsigned(total, 64), size)
            else:
                merged.append(step)
        return Expression.of(tuple(merged))


def argument_number(argument: str | int) -> int:
    if isinstance(argument, str):
        return dwarf.ENCODINGS.number(argument)
    return wrap_unsigned(argument, 64)


def _is_fragment(step: Step) -> bool:
    return step[0] == "DW_OP_LLVM_fragment" and len(step) == 3


@GRAMMAR.action
def step(reader: Reader, *parts: str | int) -> Step:
    return parts


@GRAMMAR.action
def steps(reader: Reader, *stated: Step) -> tuple[Step, ...]:
    return stated


@GRAMMAR.printer("steps")
def print_steps(printer: TermPrinter, stated: tuple[Step, ...]) -> str:
    texts = [
        f"{name}({', '.join(map(str, arguments))})" if arguments else str(name)
        for name, *arguments in stated
    ]
    return f"<[{', '.join(texts)}]>" if texts else "<>"


class DebugFlags(Flags):
    """One flag is a bare word, and several are a string. `names` gives each bit's, or `-`."""

    def __init__(self, summary: str, names: str, others: Mapping[str, int]) -> None:
        bits = {name: 1 << at for at, name in enumerate(names.split()) if name != "-"}
        super().__init__(summary, {**bits, **others})

    def starts(self, reader: Reader) -> bool:
        return True

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return word_or_string(super().spell(printer, value))


class RetainedNodes(Notation):
    """In brackets, which release 22 leaves out."""

    bracketed, bare = ListOf(ATTRIBUTE, "[]"), ListOf(ATTRIBUTE)

    def starts(self, reader: Reader) -> bool:
        return ATTRIBUTE.starts(reader)

    def read(self, reader: Reader) -> tuple[Any, ...]:
        return (self.bracketed if self.bracketed.starts(reader) else self.bare).read(reader)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return self.bracketed.spell(printer, value)


FLAGS = DebugFlags(
    "LLVM DI flags",
    "Private Protected FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped "
    "ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference "
    "ExportSymbols SingleInheritance - IntroducedVirtual BitField NoReturn - TypePassByValue "
    "TypePassByReference EnumClass Thunk NonTrivial BigEndian LittleEndian AllCallsDescribed",
    {"Zero": 0, "Public": 3},
)
SUBPROGRAM_FLAGS = DebugFlags(
    "LLVM DISubprogram flags",
    "Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive MainSubprogram "
    "Deleted - ObjCDirect",
    {},
)
EMISSION_KINDS = "None Full LineTablesOnly DebugDirectivesOnly"
_EMISSION = Enum("LLVM debug emission kind", EMISSION_KINDS)
_NAME_TABLES = Enum("LLVM debug name table kind", "Default GNU None Apple")

_KINDS: FieldKinds = {
    **dict.fromkeys(("text", "name", "linkage_name"), (TEXT, None)),
    **dict.fromkeys(("number", "line", "column"), (UINT32, 0)),
    **dict.fromkeys(("size_in_bits", "align_in_bits", "offset_in_bits"), (UINT64, 0)),
    **dict.fromkeys(("id", "rec_id"), (DISTINCT, None)),
    **dict.fromkeys(("flag", "is_rec_self"), (BOOLEAN, False)),
    "any": (ATTRIBUTE, None),
    "anys": (RetainedNodes(), ()),
    "space": (UINT32, None),
    "tag": (dwarf.TAGS, None),
    "encoding": (dwarf.ENCODINGS, None),
    "source_language": (dwarf.LANGUAGES, None),
    "source_language_dialect": (dwarf.DIALECTS, None),
    "calling_convention": (dwarf.CONVENTIONS, None),
    "emission_kind": (_EMISSION, "None"),
    "name_table_kind": (_NAME_TABLES, "Default"),
    "flags": (FLAGS, frozenset()),
    "subprogram_flags": (SUBPROGRAM_FLAGS, frozenset()),
    "file": (LazyNotation("di_file"), None),
    "expression": (LazyNotation("di_expression"), None),
    "scope": (OfClass(Scope), None),
    "type": (OfClass(SourceType), None),
    "types": (ListOf(OfClass(SourceType)), ()),
    "variable": (OfClass(Variable), None),
    "node": (OfClass(Node), None),
    "nodes": (ListOf(OfClass(Node)), ()),
}


def declare_nodes(bases: tuple[type, ...], **records: str) -> None:
    """`bases` say what they may stand for. The fields are in the notation of `record`."""
    for name, fields in records.items():
        record(f"di_{name}", fields, _KINDS, bases)


declare_nodes(
    (AliasedAttr, SourceType),
    basic_type="tag name size_in_bits encoding",
    derived_type="tag name file line scope base_type:type size_in_bits align_in_bits "
    "offset_in_bits dwarf_address_space:space flags extra_data:any",
    subroutine_type="calling_convention types",
)
declare_nodes(
    (AliasedAttr, Scope),
    compile_unit="rec_id is_rec_self id source_language source_language_dialect file "
    "producer:text is_optimized:flag emission_kind is_debug_info_for_profiling:flag "
    "name_table_kind split_debug_filename:text imported_entities:nodes",
    subprogram="rec_id is_rec_self id compile_unit:di_compile_unit scope name linkage_name "
    "file line scope_line:number subprogram_flags type:di_subroutine_type retained_nodes:anys "
    "annotations:nodes",
    lexical_block="scope! file line column",
    lexical_block_file="scope! file discriminator:number!",
)
