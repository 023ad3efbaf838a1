"""Parses each shape of line once.

With its names blanked, a line of compiler output is usually one seen before. Such a line only
needs its names looked up. Anything unusual, every error included, is left to the parser, so the
memo changes nothing but the time taken.
"""

from __future__ import annotations

from barrierc.hints import Final, i64
from barrierc.ir.builtin.locations import Location, SourceOffset
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import NO_VALUES, Block, BlockArgument, Operation, Value
from barrierc.syntax.lexer import blanks_end, stands_at, word_end
from barrierc.syntax.memo.lines import Hole, Line, Outline
from barrierc.syntax.memo.locations import LocationMemo
from barrierc.syntax.memo.variants import Variants
from barrierc.syntax.reader import Alias, Reader, Use
from barrierc.syntax.scopes import BlockNames, ValueNames

# The kinds of token that may be found to end a statement, as bits.
_VALUE: Final = 1
_LABEL: Final = 2
_REGION_END: Final = 4
_GENERIC_OP: Final = 8
_CUSTOM_OP: Final = 16
_LOCATION: Final = 32

_LEARNT_AT_SIGHT: Final = 1024  # any further shape has to come twice, since a file's may all differ


class Shape:
    """A statement of some signature, or a block label if that is None."""

    def __init__(self, outline: Outline, signature: Signature | None) -> None:
        self.outline = outline
        self.signature = signature
        self.variants: Variants | None = None  # by the outline's literal
        self.results: list[Hole] = []  # of a label, its arguments
        self.result_counts: list[int] = []
        self.operands: list[Hole] = []
        self.successors: list[Hole] = []
        self.argument_types: list[Type] = []
        self.name_gap: i64 = 0  # from the end of the last result's name to the op's name
        self.followers: i64 = 0  # the kinds of token known not to continue the statement
        self.expansion = 0  # what its aliases add
        self.owner: Reader | None = None  # as an alias has


class Learnt:
    """The shapes and terms that have been met. The chunks of a split file may share them."""

    def __init__(self) -> None:
        # By default dialect, then by key. None marks a line seen once, which may never come again.
        self.shapes: dict[str, dict[int, Shape | None]] = {}
        self.terms: dict[str, Alias] = {}


def _follower(codes: bytes, at: i64) -> i64:
    """The kind of the token at `at`; 0 for one that might be part of some op's syntax."""
    code = codes[at]
    if code == ord("%"):
        return _VALUE
    if code == ord("^"):
        return _LABEL
    if code == ord("}"):
        return _REGION_END
    if code == ord('"'):
        return _GENERIC_OP
    if stands_at(codes, at, b"loc("):
        return _LOCATION
    end = word_end(codes, at)
    while at < end and codes[at] != ord("."):
        at += 1
    return _CUSTOM_OP if at < end and code >= ord("A") else 0


class Memo:
    def __init__(
        self, reader: Reader, names: ValueNames, locations: LocationMemo, learnt: Learnt
    ) -> None:
        self.reader = reader
        self.names = names
        self.locations = locations
        self.line = Line(reader)
        self.file_start = SourceOffset(reader.source, 0)
        self.shapes = learnt.shapes

    def _fits(self, shape: Shape) -> bool:
        is_ours = shape.owner is None or shape.owner is self.reader
        return is_ours and self.line.matches(shape.outline)

    def replay(self, block: Block, blocks: BlockNames, default_dialect: str) -> Block:
        """Add statements and blocks for as long as their shapes are known; give the last block."""
        shapes = self.shapes.get(default_dialect)
        if shapes is None:
            return block
        reader, line = self.reader, self.line
        start: i64 = reader.start
        done: i64 = 0
        while True:
            line.scan(start)
            shape = shapes.get(line.key)
            if shape is None or not self._fits(shape):
                break
            if shape.expansion and not reader.afford(shape.expansion):
                break
            if shape.signature is None:
                assert block.region is not None
                block = block.region.add(self._build_block(shape, blocks))
                end = line.end
            else:
                end = self._replay_op(shape, block, blocks)
            if not end:
                reader.expansion -= shape.expansion
                break
            done, start = end, blanks_end(line.codes, end)
        if done:
            reader.seek(done)
        return block

    def _replay_op(self, shape: Shape, block: Block, blocks: BlockNames) -> i64:
        """Add the op and give where its text ends; 0 if the parser must read it after all."""
        line = self.line
        following = blanks_end(line.codes, line.end)
        follower = _follower(line.codes, following)
        signature, literal = shape.signature, shape.outline.literal
        if literal is not None and shape.variants is not None:
            signature = shape.variants.find(literal.spelling)
        if signature is None or not shape.followers & follower:
            return 0

        values = self.names.values
        operands: list[Value] = [] if shape.operands else NO_VALUES
        for hole in shape.operands:
            value = values.get(hole.spelling)
            if value is None or value.type is not signature.operand_types[len(operands)]:
                return 0
            operands.append(value)

        if follower == _LOCATION:
            location: Location | None = self.locations.recognize(following)
            if location is None:
                return 0
            if self.reader.keeps_positions:
                location = self.reader.stated_at(self._name_at(shape), location)
            op, end = Operation(signature, operands, location), self.locations.end
        else:
            op, end = (
                Operation(signature, operands, self.file_start, self._name_at(shape)),
                line.end,
            )
        if shape.successors:
            op.successors = [
                blocks.mention(hole.spelling, hole.offset) for hole in shape.successors
            ]
        block.append(op)
        self._name_results(shape, op)
        return end

    def _name_at(self, shape: Shape) -> i64:
        if not shape.results:
            return self.line.start
        last = shape.results[-1]
        return last.offset + len(last.spelling) + shape.name_gap

    def _name_results(self, shape: Shape, op: Operation) -> None:
        first = 0
        for index, hole in enumerate(shape.results):
            if op.only_result is not None:
                self.names.define(hole.spelling, hole.offset, op.only_result)
            else:
                group = op.results[first : first + shape.result_counts[index]]
                self.names.define_group(hole.spelling, hole.offset, group)
                first += len(group)

    def _build_block(self, shape: Shape, blocks: BlockNames) -> Block:
        label = shape.outline.first
        block = blocks.define(label.spelling, label.offset)
        for index, hole in enumerate(shape.results):
            location = SourceOffset(self.reader.source, hole.offset)
            argument = BlockArgument(shape.argument_types[index], block, location)
            block.arguments.append(argument)
            self.names.define(hole.spelling, hole.offset, argument)
        return block

    # Learning from what the parser has just read

    def _is_worth_a_shape(self, start: int, signature: Signature | None, dialect: str) -> bool:
        """Whether the parser has read just a line whose shape may recur, but is not yet known."""
        reader, line = self.reader, self.line
        line.scan(start)
        if not line.key or line.end != reader.previous_end:
            return False
        shapes = self.shapes.get(dialect)
        if shapes is None:
            shapes = self.shapes[dialect] = {}
        if line.key not in shapes:
            shapes[line.key] = None
            return len(shapes) < _LEARNT_AT_SIGHT
        known = shapes[line.key]
        if known is None or not self._fits(known):
            return True
        known.followers |= _follower(line.codes, reader.start)
        literal = known.outline.literal
        if literal is not None and known.variants is not None and signature is not None:
            known.variants.add(literal.spelling, signature)
        return False

    def learn_op(
        self,
        signature: Signature,
        start: int,
        name_offset: int,
        results: list[tuple[Use, int]],
        operands: list[Use],
        successors: list[Use],
        expansion: int,
        references: int,
        dialect: str,
    ) -> None:
        if not self._is_worth_a_shape(start, signature, dialect):
            return
        outline = self.line.outline([*[use for use, _ in results], *operands, *successors])
        if outline is None:
            return
        shape = Shape(outline, signature)
        shape.results = outline.names[: len(results)]
        shape.operands = outline.names[len(results) : len(results) + len(operands)]
        shape.successors = outline.names[len(results) + len(operands) :]
        for use, count in results:
            shape.result_counts.append(count)
            shape.name_gap = name_offset - use.offset - len(use.name)
        if outline.literal is not None:
            shape.variants = Variants(outline.literal.spelling, signature)
        shape.followers = _follower(self.line.codes, self.reader.start)
        self._add(shape, expansion, references, dialect)

    def learn_label(
        self, block: Block, names: list[Use], expansion: int, references: int, dialect: str
    ) -> None:
        """`names` are those of the block and its arguments."""
        if not self._is_worth_a_shape(names[0].offset, None, dialect):
            return
        outline = self.line.outline(names)
        is_located = any(not isinstance(each.location, SourceOffset) for each in block.arguments)
        if outline is None or outline.literal is not None or is_located:
            return
        shape = Shape(outline, None)
        shape.results = outline.names[1:]
        shape.argument_types = block.argument_types()
        self._add(shape, expansion, references, dialect)

    def _add(self, shape: Shape, expansion: int, references: int, dialect: str) -> None:
        """`expansion` and `references` are the reader's counts as they stood before the line."""
        shape.expansion = self.reader.expansion - expansion
        shape.owner = self.reader if self.reader.references > references else None
        self.shapes[dialect][self.line.key] = shape
