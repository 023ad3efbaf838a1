"""Parses a function's blocks, with a memo in front of the driver.

The memo blanks the local names and the debug location of a line. If the driver has accepted a
line of that shape, the two share one `Instruction`, and so all that is later derived from it.
"""

from __future__ import annotations

from barrierc.dialects.llvm.types import VOID
from barrierc.hints import Any, Final
from barrierc.ir.diagnostics import Invalid
from barrierc.syntax.lexer import END_KEY, digits_end
from barrierc.targets.llvmir.read.parse.entities import (
    PHI,
    BasicBlock,
    Instruction,
    MetadataOperand,
    Node,
    Operand,
    Statement,
)
from barrierc.targets.llvmir.read.parse.grammar import GRAMMAR, token
from barrierc.targets.llvmir.read.parse.instructions import record
from barrierc.targets.llvmir.read.parse.lexer import (
    LABEL_KEY,
    LOCAL_KEY,
    MAX_LINE,
    RECORD_KEY,
    IRReader,
    local_name,
    name_end,
)
from barrierc.targets.llvmir.read.parse.metadata import metadata_list

MEMO: Final = "memo"  # its key in the reader's state

_LOCATED: Final = ", !dbg !"
# Tokens that continue no statement, so that one which fills its line ends there.
_FOLLOWERS: Final = {
    *(LOCAL_KEY, LABEL_KEY, RECORD_KEY, "}"),
    *"store br call tail ret fence switch unreachable".split(),
}


@GRAMMAR.action
def statement(reader: IRReader, hole: int | None, made: Instruction, *attached: Any) -> Statement:
    made.is_named = hole is not None
    if made.is_named and made.type is VOID:
        raise Invalid("instructions returning void cannot have a name")
    for name, node in attached:
        if not isinstance(node, Node):
            raise Invalid(f"expected a node after '!{name}'")
        made.attachments[name] = node
    if len(made.attachments) < len(attached):
        reader.location_offset = -1  # the memo cannot tell which of two locations counts
    return Statement(made, reader.names, made.attachments.pop("dbg", None), reader.rule_start)


@GRAMMAR.action
def debug_record(reader: IRReader, kind: str, *listed: Any) -> Statement:
    parts = metadata_list(list(listed))
    location = parts.pop()
    if not kind.startswith("dbg_") or not isinstance(location, Node):
        raise Invalid("expected a debug record that ends in its location")
    operands: list[Operand] = [MetadataOperand(each) for each in parts]
    return Statement(record(kind[4:], operands), reader.names, location, reader.rule_start)


@GRAMMAR.action
def no_statement(reader: IRReader, order: object) -> None:
    return None


class Shape:
    """The lines that differ only in names. Those that name types choose the instruction."""

    def __init__(self, type_holes: list[int]) -> None:
        self.type_holes = type_holes
        self.instructions: dict[object, tuple[Instruction, int]] = {}  # with its types' expansion

    def variant(self, names: list[str]) -> object:
        return tuple([names[hole] for hole in self.type_holes]) if self.type_holes else None


class StatementMemo:
    def __init__(self, is_enabled: bool) -> None:
        self.is_enabled = is_enabled
        self.shapes: dict[str, Shape] = {}

    def read(self, reader: IRReader) -> Statement | None:
        """The next statement; None for a `uselistorder`."""
        text, start = reader.text, reader.start
        end = text.find("\n", start, start + MAX_LINE)
        if end < 0 or reader.key == RECORD_KEY or not self.is_enabled:
            return _parse(reader)
        located, number = text.find(_LOCATED, start, end), ""
        texts: list[str] = []
        names: list[str] = []
        if located < 0:
            _split_at_names(reader, start, end, texts, names)
        else:
            first = located + len(_LOCATED)
            last = digits_end(reader.codes, first)
            number = text[first:last]
            _split_at_names(reader, start, first, texts, names)
            texts.append("0" if number else "")
            _split_at_names(reader, last, end, texts, names)
        key = "\n".join(texts)
        shape = self.shapes.get(key)
        known = None if shape is None else shape.instructions.get(shape.variant(names))
        if known is not None:
            reader.seek(end)
            if reader.key in _FOLLOWERS and reader.afford(known[1]):
                location = reader.node(number, first - 1) if number else None
                return Statement(known[0], names, location, start)
            reader.seek(start)
        expansion = reader.expansion
        made = _parse(reader)
        if (
            made is not None
            and reader.previous_end <= end < reader.start
            and made.names == names
            and text.find("/*", start, end) < 0
            and (reader.location_offset == located and number if made.location else located < 0)
        ):
            shape = self.shapes.setdefault(key, Shape(reader.type_holes))
            shape.instructions[shape.variant(names)] = (
                made.instruction,
                reader.expansion - expansion,
            )
        return made


def _split_at_names(
    reader: IRReader, start: int, end: int, texts: list[str], names: list[str]
) -> None:
    """Add the local names in this stretch of a line, and the texts around them."""
    text = reader.text
    sigil = text.find("%", start, end)
    while sigil >= 0:
        is_quoted = reader.codes[sigil + 1] == ord('"')
        stop = (
            text.find('"', sigil + 2, end) + 1 if is_quoted else name_end(reader.codes, sigil + 1)
        )
        if stop > sigil + len('%""' if is_quoted else "%"):
            texts.append(text[start:sigil])
            name = text[sigil + 1 : stop]
            names.append(local_name(name) if is_quoted else name)
            start = stop
        sigil = text.find("%", max(stop, sigil + 1), end)
    texts.append(text[start:end])


def _parse(reader: IRReader) -> Statement | None:
    reader.names, reader.type_holes, reader.location_offset = [], [], -1
    made: Statement | None = GRAMMAR.rule("statement").read(reader)
    return made


class Numbering:
    """The names of one function. What has none gets the number after the last."""

    def __init__(self, reader: IRReader) -> None:
        self.reader = reader
        self.defined: set[str] = set()
        self.last = "-1"

    def define(self, name: str, offset: int) -> str:
        if not name:
            name = str(int(self.last) + 1)
        if name in self.defined:
            raise self.reader.error_at(offset, f"multiple definition of local value '%{name}'")
        self.defined.add(name)
        if len(name) <= 20 and name.isdigit():
            self.last = name
        return name


def _take_body(reader: IRReader) -> dict[str, BasicBlock]:
    memo: StatementMemo = reader.state[MEMO]
    numbering = Numbering(reader)
    blocks: dict[str, BasicBlock] = {}
    for parameter in reader.symbol.parameters:
        parameter.name = numbering.define(parameter.name, reader.symbol.offset)
    reader.advance()
    if reader.key == "}":
        raise reader.error("function body requires at least one basic block")
    while reader.key != "}":
        if reader.key == END_KEY:
            raise reader.error("found end of file when expecting more instructions")
        if reader.key.startswith("uselistorder"):
            _parse(reader)
            continue
        offset = reader.start
        label = local_name(reader.take()[:-1]) if reader.key == LABEL_KEY else ""
        block = BasicBlock(numbering.define(label, offset), len(blocks), offset)
        blocks[block.name] = block
        _fill(reader, block, memo, numbering)
    reader.advance()
    reader.names, reader.type_holes = [], []  # the last statement keeps its own
    return blocks


def _fill(reader: IRReader, block: BasicBlock, memo: StatementMemo, numbering: Numbering) -> None:
    while True:
        made = memo.read(reader)
        if made is None:
            continue
        instruction = made.instruction
        if instruction.type is not VOID:
            name = made.names[0] if instruction.is_named else ""
            made.result = numbering.define(name, made.offset)
        if instruction.name != PHI:
            block.statements.append(made)
        elif all(each.instruction.is_record for each in block.statements):
            block.phis.append(made)
        else:
            raise reader.error_at(made.offset, "PHI nodes not grouped at top of basic block")
        if instruction.is_terminator:
            return


token("BODY", "'{' in function body", "{", _take_body)
