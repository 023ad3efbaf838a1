"""Parses each shape of line once.

With its value, block and location names and its typed number blanked, a line of compiler output is
usually one seen before. Such a line only needs its names looked up. Anything unusual, every error
included, is left to the parser, so the memo changes nothing but the time taken.

This is the hottest code in barrierc. It goes through the text a character at a time because,
compiled, that allocates nothing: a hash finds the shape, which is then compared with the line.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from barrierc.ir.locations import Location, SourceOffset
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import NO_VALUES, Block, BlockArgument, Operation, Value
from barrierc.syntax.lexer import (
    FOREIGN,
    blanks_end,
    name_end,
    number_end,
    value_name_end,
    word_end,
)
from barrierc.syntax.reader import AliasLocation, Reader, Use
from barrierc.syntax.scopes import BlockNames, ValueNames
from barrierc.syntax.variants import Variants

MAX_LINE: Final = 2000
_HASH_MASK: Final = (1 << 50) - 1


class Hole:
    """A blanked name or number, after the literal `text`. The last one is only the line's tail."""

    __slots__ = ("index", "name", "next", "offset", "text")

    def __init__(self) -> None:
        self.text = b""
        self.index = 0  # among the operands or arguments; for results, their count
        self.next: Hole | None = None
        self.name = ""  # in the line last matched, and its sigil's offset
        self.offset: i64 = 0


class Shape:
    """A statement of some signature, or a block label if that is None."""

    def __init__(self, first: Hole, signature: Signature | None) -> None:
        self.first = first
        self.signature = signature
        self.number: Hole | None = None
        self.variants: Variants | None = None  # by that number
        self.operands: list[Hole] = []
        self.successors: list[Hole] = []
        self.results: list[Hole] = []
        self.argument_types: list[Type] = []
        self.location: Location | None = None
        self.location_hole: Hole | None = None
        self.name_gap: i64 = 0  # from the end of the last result's name to the op's name
        self.end_hole: Hole | None = None  # the last one before any comment
        self.end_gap: i64 = 0  # from the end of its name to that of the last token
        self.followers: i64 = 0  # the kinds of token known not to continue the statement


def _follower(codes: bytes, at: i64) -> i64:
    """A bit for the kind of token at `at`; 0 for a kind that might be part of some op's syntax."""
    code = codes[at]
    if code == ord("%"):
        return 1
    if code == ord("^"):
        return 2
    if code == ord("}"):
        return 4
    if code == ord('"'):
        return 8
    end = word_end(codes, at)
    while at < end and codes[at] != ord("."):
        at += 1
    return 16 if at < end and code >= ord("A") else 0  # a word with a dot is an op's name


def _is_sigil(code: i64) -> bool:
    return code == ord("%") or code == ord("^") or code == ord("#")


def _blanked_end(codes: bytes, at: i64) -> i64:
    """Where the name after the sigil at `at` ends; `at + 1` if that is no name to blank."""
    code = codes[at]
    if code == ord("%"):
        return value_name_end(codes, at + 1)
    if code == ord("^") or (at > 0 and codes[at - 1] == ord("(")):
        return name_end(codes, at + 1)
    return at + 1


def _typed_number_end(codes: bytes, at: i64) -> i64:
    """Where the number after the blank or bracket at `at` ends, if ` :` follows; else `at + 1`."""
    first = at + 2 if codes[at + 1] == ord("-") else at + 1
    if ord("0") <= codes[first] <= ord("9"):
        end = number_end(codes, first)
        if codes[end] == ord(" ") and codes[end + 1] == ord(":"):
            return end
    return at + 1


def _after(hole: Hole | None, start: i64) -> i64:
    return start if hole is None else hole.offset + len(hole.name)


class Memo:
    def __init__(self, reader: Reader, names: ValueNames) -> None:
        self.reader = reader
        self.names = names
        self.shapes: dict[str, dict[int, Shape]] = {}  # by default dialect, then by hash
        self.numbered: list[str] = []
        self.file_start = SourceOffset(reader.source, 0)
        self.line_end: i64 = 0  # of the line last hashed
        self.number_start: i64 = 0  # of its first typed number, if any
        self.number_end: i64 = 0

    def _hash(self, start: i64) -> i64:
        """The hash of the blanked rest of the line; 0 if it is too long, endless or not ASCII."""
        codes = self.reader.codes
        limit: i64 = start + MAX_LINE
        value: i64 = 1
        self.number_start = 0
        at = start
        while at < limit:
            code: i64 = codes[at]
            if code == ord("\n"):
                self.line_end = at
                return value
            if code >= FOREIGN:
                break
            value = (value * 131 + code) & _HASH_MASK
            if _is_sigil(code):
                at = _blanked_end(codes, at)
            elif (code == ord(" ") or code == ord("(")) and not self.number_start:
                end = _typed_number_end(codes, at)
                if end > at + 1:
                    self.number_start, self.number_end = at + 1, end
                at = end
            else:
                at += 1
        return 0

    def _match(self, shape: Shape, start: i64) -> bool:
        """Compare the line with the shape, and note its names in the holes."""
        codes = self.reader.codes
        hole = shape.first
        at = start
        while True:
            literal = hole.text
            length: i64 = len(literal)
            if at + length > self.line_end:
                return False
            index: i64 = 0
            while index < length:
                if codes[at + index] != literal[index]:
                    return False
                index += 1
            at += length
            following = hole.next
            if following is None:
                return at == self.line_end
            if hole is shape.number:
                if at != self.number_start:
                    return False
                end = self.number_end
                hole.name, hole.offset = self.reader.text[at:end], at
            else:
                end = _blanked_end(codes, at - 1)
                if end == at:
                    return False
                hole.name, hole.offset = self._name(at - 1, end), at - 1
            hole, at = following, end

    def _name(self, start: i64, end: i64) -> str:
        """The text of a name. `%12` is always the same string, whose hash is already known."""
        codes = self.reader.codes
        if codes[start] == ord("%") and codes[start + 1] != ord("0") and end - start <= 5:
            number: i64 = 0
            at = start + 1
            while at < end and ord("0") <= codes[at] <= ord("9"):
                number = number * 10 + codes[at] - ord("0")
                at += 1
            if at == end:
                while len(self.numbered) <= number:
                    self.numbered.append(f"%{len(self.numbered)}")
                return self.numbered[number]
        return self.reader.text[start:end]

    def replay(self, block: Block, blocks: BlockNames, default_dialect: str) -> Block:
        """Add statements and blocks for as long as their shapes are known; give the last block."""
        shapes = self.shapes.get(default_dialect)
        if shapes is None:
            return block
        reader = self.reader
        codes = reader.codes
        start: i64 = reader.start
        last_end: i64 = 0
        while True:
            shape = shapes.get(self._hash(start))
            if shape is None or not self._match(shape, start):
                break
            following = blanks_end(codes, self.line_end)
            signature = shape.signature
            if shape.number is not None and shape.variants is not None:
                signature = shape.variants.find(shape.number.name)
                if signature is None:
                    break
            if signature is None:
                assert block.region is not None
                block = block.region.add(self._build_block(shape, blocks))
            elif not (
                shape.followers & _follower(codes, following)
                and self._build_op(shape, signature, start, block, blocks)
            ):
                break
            last_end, start = _after(shape.end_hole, start) + shape.end_gap, following
        if last_end:
            reader.seek(last_end)
        return block

    def _build_op(
        self, shape: Shape, signature: Signature, start: i64, block: Block, blocks: BlockNames
    ) -> bool:
        values = self.names.values
        operands: list[Value] = [] if shape.operands else NO_VALUES
        for hole in shape.operands:
            value = values.get(hole.name)
            if value is None or value.type is not signature.operand_types[hole.index]:
                return False
            operands.append(value)

        alias = shape.location_hole
        if alias is not None:
            op = Operation(
                signature, operands, self.reader.alias_location(alias.name, alias.offset)
            )
        elif shape.location is not None:
            op = Operation(signature, operands, shape.location)
        else:
            offset = _after(shape.results[-1] if shape.results else None, start) + shape.name_gap
            op = Operation(signature, operands, self.file_start, offset)
        if shape.successors:
            op.successors = [blocks.mention(hole.name, hole.offset) for hole in shape.successors]
        block.append(op)

        first = 0
        for hole in shape.results:
            if op.only_result is not None:
                self.names.define(hole.name, hole.offset, op.only_result)
            else:
                self.names.define_group(
                    hole.name, hole.offset, op.results[first : first + hole.index]
                )
                first += hole.index
        return True

    def _build_block(self, shape: Shape, blocks: BlockNames) -> Block:
        block = blocks.define(shape.first.name, shape.first.offset)
        for hole in shape.results:
            location = SourceOffset(self.reader.source, hole.offset)
            argument = BlockArgument(shape.argument_types[hole.index], block, location)
            block.arguments.append(argument)
            self.names.define(hole.name, hole.offset, argument)
        return block

    # Learning from what the parser has just read

    def _blank(self, start: i64, signature: Signature | None, dialect: str) -> Shape | None:
        """A new shape for the line from `start`, if the parser has read just that."""
        reader = self.reader
        text, codes = reader.text, reader.codes
        key = self._hash(start)
        if not (key and reader.previous_end <= self.line_end < reader.start):
            return None
        shapes = self.shapes.setdefault(dialect, {})
        known = shapes.get(key)
        if known is not None and self._match(known, start):
            known.followers |= _follower(codes, reader.start)
            if known.number is not None and known.variants is not None and signature is not None:
                known.variants.add(known.number.name, signature)
            return None
        shape = Shape(Hole(), signature)
        hole = shape.first
        at = literal_start = start
        while at < self.line_end:
            end = _blanked_end(codes, at) if _is_sigil(codes[at]) else at + 1
            name_start = at
            if at + 1 == self.number_start:
                shape.number, name_start, end = hole, at + 1, self.number_end
            if end > at + 1:
                hole.text = codes[literal_start : at + 1]
                hole.name, hole.offset = text[name_start:end], name_start
                if at < reader.previous_end:
                    shape.end_hole = hole
                hole.next = following = Hole()
                hole, literal_start = following, end
            at = end
        hole.text = codes[literal_start:at]
        if shape.number is not None and signature is not None:
            shape.variants = Variants(shape.number.name, signature)
        shape.end_gap = reader.previous_end - _after(shape.end_hole, start)
        shape.followers = _follower(codes, reader.start)
        return shape

    def _holes_read(self, shape: Shape) -> dict[int, Hole]:
        """The holes by offset, less the number and those in a trailing comment."""
        holes: dict[int, Hole] = {}
        hole = shape.first
        while hole.next is not None:
            if hole.offset < self.reader.previous_end and hole is not shape.number:
                holes[hole.offset] = hole
            hole = hole.next
        return holes

    def learn_op(
        self,
        op: Operation,
        start: int,
        name_offset: int,
        results: list[tuple[Use, int]],
        uses: list[Use],
        successors: list[Use],
        dialect: str,
    ) -> None:
        shape = self._blank(start, op.signature, dialect)
        if shape is None:
            return
        holes = self._holes_read(shape)
        named = [*[use for use, _ in results], *uses, *successors]
        if len({use.offset for use in named}) < len(named):
            return
        for use, count in results:
            shape.results.append(holes.pop(use.offset))
            shape.results[-1].index = count
            shape.name_gap = name_offset - use.offset - len(use.name)
        for index, use in enumerate(uses):
            shape.operands.append(holes.pop(use.offset))
            shape.operands[-1].index = index
        shape.successors = [holes.pop(use.offset) for use in successors]
        if isinstance(op.location, AliasLocation) and holes:
            shape.location_hole = holes.popitem()[1]
        elif not isinstance(op.location, SourceOffset):
            if shape.number is not None:
                return  # the number may be part of the location
            shape.location = op.location
        # A hole left over lies in a string or an attribute, where its name matters.
        if not holes:
            self.shapes[dialect][self._hash(start)] = shape

    def learn_label(self, block: Block, start: int, dialect: str) -> None:
        shape = self._blank(start, None, dialect)
        if shape is None or not all(
            isinstance(each.location, SourceOffset) for each in block.arguments
        ):
            return
        shape.results = list(self._holes_read(shape).values())[1:]
        shape.argument_types = block.argument_types()
        for index, hole in enumerate(shape.results):
            hole.index = index
        if len(shape.results) == len(block.arguments) and shape.number is None:
            self.shapes[dialect][self._hash(start)] = shape
