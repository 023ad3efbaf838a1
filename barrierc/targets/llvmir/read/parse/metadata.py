"""Parses metadata into nodes. What they mean is left to whoever they are attached to."""

from __future__ import annotations

from barrierc.hints import Any, Final, i64
from barrierc.ir.diagnostics import Invalid
from barrierc.syntax.lexer import digits_end
from barrierc.targets.llvmir.read.parse.entities import Local, Node, Operand
from barrierc.targets.llvmir.read.parse.grammar import GRAMMAR, integer_of, is_word, terminal
from barrierc.targets.llvmir.read.parse.lexer import (
    MAX_LINE,
    METADATA_STRING_KEY,
    NODE_KEY,
    NODE_KIND_KEY,
    NUMBER_KEY,
    IRReader,
    unescape,
)
from barrierc.targets.llvmir.read.parse.types import starts_type, take_type
from barrierc.targets.llvmir.read.parse.values import VALUE, with_type

_MOST_DIGITS: Final = 18  # of a hole
_COMPOUND_STARTS: Final = ("!{", NODE_KIND_KEY, "distinct")


class _Null:
    """`null`, in a list where the driver gives None for an absent option."""


_NULL: Final = _Null()


def _starts_metadata(key: str) -> bool:
    is_token = key in (NODE_KEY, METADATA_STRING_KEY, "null")
    return is_token or key in _COMPOUND_STARTS or starts_type(key)


def _take_metadata(reader: IRReader) -> Any:
    key = reader.key
    if key == NODE_KEY:
        node = reader.node(reader.spelling[1:], reader.start)
        reader.advance()
        return node
    if key == METADATA_STRING_KEY:
        return unescape(reader.take()[2:-1])
    if reader.accept("null"):
        return _NULL
    if key not in _COMPOUND_STARTS:
        type = take_type(reader)
        return with_type(reader, type, VALUE.read(reader))
    reader.descend()
    node = GRAMMAR.rule("compound_metadata").read(reader)
    reader.ascend()
    return node


def _starts_symbol(key: str) -> bool:
    return key == NUMBER_KEY or is_word(key)


def _take_symbol(reader: IRReader) -> int | str:
    symbol: int | str = reader.spelling if reader.is_word else integer_of(reader.spelling)
    reader.advance()
    return symbol


terminal("ANY_METADATA", "metadata", _starts_metadata, _take_metadata, order=-1)
terminal("SYMBOL", "a keyword or a number", _starts_symbol, _take_symbol, order=1)


def metadata_list(listed: list[Any]) -> list[Any]:
    return [None if each is _NULL else each for each in listed if each is not None]


@GRAMMAR.action
def tuple_node(reader: IRReader, *listed: Any) -> Node:
    operands = metadata_list(list(listed))
    if any(isinstance(each, Local) for each in operands):
        raise Invalid("invalid use of function-local name")
    return Node(reader.rule_start, "", operands, {})


@GRAMMAR.action
def symbols(reader: IRReader, *listed: int | str) -> Any:
    return listed[0] if len(listed) == 1 and isinstance(listed[0], int) else listed


@GRAMMAR.action
def specialized_node(reader: IRReader, kind: str, *listed: Any) -> Node:
    node = Node(reader.rule_start, kind, [], {})
    for field in listed:
        if field is None:
            continue
        label, value = field[0], None if field[1] is _NULL else field[1]
        if label is None:
            node.operands.append(value)
        elif node.fields.setdefault(label[:-1], value) is not value:
            raise Invalid(f"field '{label[:-1]}' cannot be specified more than once")
    return node


@GRAMMAR.action
def distinct_node(reader: IRReader, node: Node) -> Node:
    node.is_distinct = True
    return node


@GRAMMAR.action
def node_definition(reader: IRReader, number: str, body: Node) -> None:
    _define(reader, number, body, reader.rule_start)


def _define(reader: IRReader, number: str, body: Node, offset: int) -> None:
    node = reader.node(number, offset)
    if node.is_defined:
        raise Invalid(f"metadata id '!{number}' is already used")
    node.is_defined, node.offset, node.is_distinct = True, offset, body.is_distinct
    node.kind, node.operands, node.fields = body.kind, body.operands, body.fields


@GRAMMAR.action
def named_metadata(reader: IRReader, name: str, *listed: Any) -> None:
    operands = metadata_list(list(listed))
    if not all(isinstance(each, Node) for each in operands):
        raise Invalid(f"expected only nodes in '!{name}'")
    named = reader.module.named_metadata.setdefault(name, Node(reader.rule_start, "", [], {}))
    named.operands += operands


class NodeShape:
    """The definitions that differ only in their numbers and strings, which are the holes.

    A part is a field's name, or "" for an operand, with the hole that holds it or else its value.
    """

    def __init__(self, model: Node, texts: list[str]) -> None:
        self.kind = model.kind
        self.is_distinct = model.is_distinct
        self.is_reference = [text.endswith("!") for text in texts]  # by hole
        self.parts: list[tuple[str, int, Any]] = []
        self.holes = 1  # the first is the node's own number
        for name, value in [*model.fields.items(), *[("", each) for each in model.operands]]:
            is_fixed = value is None or isinstance(value, tuple)
            self.parts.append((name, 0 if is_fixed else self.holes, value))
            self.holes += not is_fixed

    def node(self, reader: IRReader, holes: list[str], offset: int) -> Node:
        made = Node(offset, self.kind, [], {})
        made.is_distinct = self.is_distinct
        for name, hole, fixed in self.parts:
            value = fixed
            if hole:
                text = holes[hole]
                if text.startswith('"'):
                    value = unescape(text[1:-1])
                else:
                    value = reader.node(text, offset) if self.is_reference[hole] else int(text)
            if name:
                made.fields[name] = value
            else:
                made.operands.append(value)
        return made


class NodeMemo:
    """Stands in front of the driver for `!0 = ...`, and learns from what that has accepted."""

    def __init__(self) -> None:
        self.shapes: dict[str, NodeShape] = {}

    def read(self, reader: IRReader) -> None:
        start, number = reader.start, reader.spelling[1:]
        end = reader.text.find("\n", start, start + MAX_LINE)
        holes, texts = _split_at_holes(reader, start, max(start, end))
        key = "\n".join(texts)
        shape = self.shapes.get(key)
        if shape is not None and holes[0] == number and not reader.node(number, start).is_defined:
            _define(reader, number, shape.node(reader, holes, start), start)
            reader.seek(end)
            return
        GRAMMAR.rule("entity").read(reader)
        model = reader.nodes[number]
        if reader.previous_end == end and all(
            map(_is_flat, model.operands + list(model.fields.values()))
        ):
            shape = NodeShape(model, texts)
            is_plain = sum([key.count(mark) for mark in "({;/"]) == 1  # no inner node or comment
            if is_plain and not (model.fields and model.operands) and shape.holes == len(holes):
                self.shapes[key] = shape


def _split_at_holes(reader: IRReader, start: i64, end: i64) -> tuple[list[str], list[str]]:
    """The numbers and strings that stand alone in a line, and the texts around them."""
    text, codes = reader.text, reader.codes
    holes: list[str] = []
    texts: list[str] = []
    at = start + 1
    while at < end:
        stop: i64 = 0
        if codes[at - 1] == ord(" ") or codes[at - 1] == ord("!"):
            if codes[at] == ord('"'):
                stop = text.find('"', at + 1, end) + 1
            elif digits_end(codes, at) - at <= _MOST_DIGITS:
                stop = digits_end(codes, at)
        if at < stop < end and text[stop] in " ,)}":
            texts.append(text[start:at])
            holes.append(text[at:stop])
            start = at = stop
        at += 1
    texts.append(text[start:end])
    return holes, texts


def _is_flat(value: object) -> bool:
    """Whether its text is one hole, or none at all."""
    if isinstance(value, tuple):
        return all(isinstance(each, str) for each in value)
    return not isinstance(value, Operand)
