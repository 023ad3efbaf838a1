"""Parses each shape of statement once.

With its value, block and location names blanked, a line of compiler output is usually one seen
before. Such a line only needs its names looked up. Anything unusual, every error included, is left
to the parser, so the memo changes nothing but the time taken.
"""

from __future__ import annotations

from typing import Final

from barrierc.ir.locations import Location, SourceOffset
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Block, Operation, Value
from barrierc.syntax.lexer import blanks_end, name_end, value_name_end, word_end
from barrierc.syntax.reader import AliasLocation, Reader, Use
from barrierc.syntax.scopes import BlockNames, ValueNames

MAX_LINE: Final = 2000


class Statement:
    """Where the parser found the parts of a statement."""

    def __init__(
        self,
        start: int,
        name_offset: int,
        results: list[tuple[Use, int]],
        operands: list[Use],
        successors: list[Use],
    ) -> None:
        self.start = start
        self.name_offset = name_offset
        self.results = results
        self.operands = operands
        self.successors = successors


class Shape:
    """How to build an op from a line's names. The lists hold positions among those names."""

    def __init__(self, signature: Signature, location: Location | None) -> None:
        self.signature = signature
        self.location = location
        self.result_counts: list[int] = []
        self.operands: list[int] = []
        self.successors: list[int] = []
        self.name_gap = 0  # from the end of the last result's name to the op's name
        self.has_alias_location = False
        self.followers = 0  # the kinds of token known not to continue the statement


def _follower(text: str, at: int) -> int:
    """A bit for the kind of token at `at`; 0 for a kind that might be part of some op's syntax."""
    if at >= len(text):
        return 0
    kind = '%^}"'.find(text[at])
    if kind >= 0:
        return 1 << kind
    return 16 if text[at].isalpha() and text.find(".", at, word_end(text, at)) >= 0 else 0


class Memo:
    def __init__(self, reader: Reader, names: ValueNames) -> None:
        self.reader = reader
        self.value_names = names
        self.shapes: dict[str, dict[str, Shape]] = {}  # by default dialect, then by blanked line
        self.names: list[str] = []  # of the line last blanked; blocks and locations keep a sigil
        self.offsets: list[int] = []  # of their sigils

    def _blank(self, start: int, end: int) -> str:
        line = self.reader.text[start:end]
        if "^" in line:
            line = line.replace("^", "%^")
        if "(#" in line:
            line = line.replace("loc(#", "loc(%#")
        pieces = line.split("%")
        self.names = names = []
        self.offsets = offsets = []
        offset = start + len(pieces[0])
        for index in range(1, len(pieces)):
            piece = pieces[index]
            offsets.append(offset)
            length = value_name_end(piece, 0)
            if length or not piece.startswith(("^", "#")):
                offset += len(piece) + 1
                pieces[index] = piece[length:] if length else "%" + piece
            else:
                offset += len(piece)
                length = name_end(piece, 1)
                pieces[index] = piece[0] + piece[length:] if length > 1 else "%" + piece
            names.append(piece[:length])
        return "\n".join(pieces)

    def replay(self, block: Block, blocks: BlockNames, default_dialect: str) -> None:
        """Add statements to the block for as long as their shapes are known."""
        shapes = self.shapes.get(default_dialect)
        if shapes is None:
            return
        reader = self.reader
        text = reader.text
        start = reader.start
        last_end = 0
        while (end := text.find("\n", start, start + MAX_LINE)) >= 0:
            shape = shapes.get(self._blank(start, end))
            following = blanks_end(text, end)
            if shape is None or not shape.followers & _follower(text, following):
                break
            if not self._build(shape, start, block, blocks):
                break
            last_end, start = end, following
        if last_end:
            reader.seek(last_end)

    def _build(self, shape: Shape, start: int, block: Block, blocks: BlockNames) -> bool:
        names, values = self.names, self.value_names.values
        types = shape.signature.operand_types
        operands: list[Value] = []
        for position in shape.operands:
            value = values.get(names[position])
            if value is None or value.type is not types[len(operands)]:
                return False
            operands.append(value)

        named = len(shape.result_counts)
        location = shape.location
        if shape.has_alias_location:
            location = self.reader.alias_location(names[-1], self.offsets[-1])
        elif location is None:
            if named:
                start = self.offsets[named - 1] + len(names[named - 1]) + 1
            location = SourceOffset(self.reader.source, start + shape.name_gap)
        op = Operation(shape.signature, operands, location)
        if shape.successors:
            op.successors = [blocks.mention(names[at], self.offsets[at]) for at in shape.successors]
        block.append(op)

        first = 0
        for position, count in enumerate(shape.result_counts):
            use = Use("%" + names[position], self.offsets[position])
            self.value_names.define(use, op.results[first : first + count])
            first += count
        return True

    def learn(
        self, statement: Statement, signature: Signature, location: Location | None, dialect: str
    ) -> None:
        """Remember a statement that the parser has just read, if it was the rest of its line."""
        reader = self.reader
        end = reader.text.find("\n", statement.start, statement.start + MAX_LINE)
        follower = _follower(reader.text, reader.start)
        if not (reader.previous_end <= end < reader.start and follower):
            return
        key = self._blank(statement.start, end)
        shapes = self.shapes.setdefault(dialect, {})
        shape = shapes.get(key) or self._shape(statement, signature, location)
        if shape is not None:
            shape.followers |= follower
            shapes[key] = shape

    def _shape(
        self, statement: Statement, signature: Signature, location: Location | None
    ) -> Shape | None:
        shape = Shape(signature, location)
        shape.has_alias_location = isinstance(location, AliasLocation)
        accounted = len(statement.results) + len(statement.operands) + len(statement.successors)
        if accounted + shape.has_alias_location != len(self.names):
            return None  # a sigil in a string or a comment, or a name that the op used twice
        if len({use.offset for use in statement.operands}) != len(statement.operands):
            return None
        shape.result_counts = [count for _, count in statement.results]
        shape.operands = [self.offsets.index(use.offset) for use in statement.operands]
        shape.successors = [self.offsets.index(use.offset) for use in statement.successors]
        if statement.results:
            last = statement.results[-1][0]
            shape.name_gap = statement.name_offset - last.offset - len(last.name)
        return shape
