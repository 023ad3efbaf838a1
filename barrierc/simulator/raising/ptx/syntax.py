"""Parses PTX statements."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from barrierc.ir.builtin.attributes import FloatAttr, float_attr, float_from_bits
from barrierc.ir.builtin.locations import Source
from barrierc.ir.builtin.types import F32, F64
from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.simulator.raising.ptx.lexer import TOKEN, PtxReader
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.lexer import END_KEY
from barrierc.syntax.reader import Reader

SINK = "_"  # a destination whose value is not wanted
MAX_DECLARED = 1 << 16  # in one text, by declarations of the form `name<count>`


@dataclass
class Inverted:
    """`!p`."""

    name: str


@dataclass
class Pair:
    """`d|p`."""

    first: str
    second: str


@dataclass
class Displaced:
    """`name + 4`."""

    name: str
    offset: int


@dataclass
class Address:
    """`[base + 4]`, or for a tensor `[map, {x, y}]`."""

    base: str | int
    offset: int
    coordinates: list[Operand]


Operand = str | int | FloatAttr | Inverted | Pair | Displaced | Address | list["Operand"]


@dataclass(eq=False)
class Scope:
    """What braces hide from the outside. `registers` has the PTX type of each name."""

    registers: dict[str, str] = field(default_factory=dict)
    labels: dict[str, Label] = field(default_factory=dict)
    parent: Scope | None = None
    body: list[Statement | Label] = field(default_factory=list)  # with that of inner scopes

    def outwards(self) -> list[Scope]:
        scopes = [self]
        while scopes[-1].parent is not None:
            scopes.append(scopes[-1].parent)
        return scopes


@dataclass(eq=False)
class Label:
    name: str


@dataclass(eq=False)
class Statement:
    guard: str | Inverted | None
    opcode: str
    operands: list[Operand]
    scope: Scope = field(init=False)


class Token(Notation):
    def __init__(self, key: str) -> None:
        self.key = key

    def starts(self, reader: Reader) -> bool:
        return reader.key == self.key

    def read(self, reader: Reader) -> Any:
        if not self.starts(reader):
            raise reader.error(f"expected a {self.key.lower()}")
        return _number(reader.take()) if self.key == "NUMBER" else reader.take()


def _number(spelling: str) -> int | FloatAttr:
    prefix = spelling[:2].lower()
    if prefix in ("0f", "0d"):
        return float_from_bits(int(spelling[2:], 16), F32 if prefix == "0f" else F64)
    if "." in spelling:
        return float_attr(float(spelling))
    base = {"0x": 16, "0b": 2}.get(prefix, 8 if spelling[0] == "0" else 10)
    return int(spelling.removesuffix("U"), base)


GRAMMAR = Grammar("ptx", {key: Token(key) for key in TOKEN.groupindex})


@GRAMMAR.action
def statements(reader: Reader, *parts: Statement | Label | Scope | dict[str, str]) -> Scope:
    whole = Scope()
    for part in parts:
        if isinstance(part, dict):
            whole.registers |= part
        elif isinstance(part, Scope):
            part.parent = whole
            whole.body += part.body
        elif isinstance(part, Statement):
            part.scope = whole
            whole.body.append(part)
        elif whole.labels.setdefault(part.name, part) is part:
            whole.body.append(part)
        else:
            raise Invalid(f"the label '{part.name}' is defined twice")
    return whole


@GRAMMAR.action
def scope(reader: Reader, inside: Scope) -> Scope:
    return inside


@GRAMMAR.action
def label(reader: Reader, name: str) -> Label:
    return Label(name)


@GRAMMAR.action
def declaration(reader: Reader, type: str, *groups: list[str]) -> dict[str, str]:
    return {name: type[1:] for group in groups for name in group}


@GRAMMAR.action
def registers(reader: Reader, name: str, count: object) -> list[str]:
    if count is None:
        return [name]
    earlier = reader.state.get("registers", 0)
    if not isinstance(count, int) or not 0 <= count <= MAX_DECLARED - earlier:
        raise Invalid(f"expected counts of at most {MAX_DECLARED} registers in all")
    reader.state["registers"] = earlier + count
    return [f"{name}{number}" for number in range(count)]


@GRAMMAR.action
def nothing(reader: Reader, *ignored: str) -> dict[str, str]:
    return {}


@GRAMMAR.action
def instruction(reader: Reader, guard: str | Inverted, name: str, rest: list[Operand]) -> Statement:
    return Statement(guard, name, rest)


@GRAMMAR.action
def unguarded(reader: Reader, name: str, rest: list[Operand]) -> Statement:
    return Statement(None, name, rest)


@GRAMMAR.action
def opcode(reader: Reader, *words: str) -> str:
    return "".join(words)


@GRAMMAR.action
def inverted(reader: Reader, name: str) -> Inverted:
    return Inverted(name)


@GRAMMAR.action
def pair(reader: Reader, first: str, second: str) -> Pair:
    return Pair(first, second)


@GRAMMAR.action
def address(reader: Reader, place: Operand, coordinates: list[Operand] | None) -> Address:
    if isinstance(place, Displaced):
        return Address(place.name, place.offset, coordinates or [])
    if not isinstance(place, str | int):
        raise Invalid("expected an address")
    return Address(place, 0, coordinates or [])


def _integer(operand: Operand) -> int:
    if not isinstance(operand, int) or operand.bit_length() > 128:
        raise Invalid("expected an integer")
    return operand


@GRAMMAR.action
def add(reader: Reader, left: Operand, right: Operand) -> Operand:
    if isinstance(left, str):
        return Displaced(left, _integer(right))
    if isinstance(left, Displaced):
        return Displaced(left.name, left.offset + _integer(right))
    return _integer(left) + _integer(right)


@GRAMMAR.action
def subtract(reader: Reader, left: Operand, right: Operand) -> Operand:
    return add(reader, left, -_integer(right))


@GRAMMAR.action
def multiply(reader: Reader, left: Operand, right: Operand) -> int:
    return _integer(left) * _integer(right)


@GRAMMAR.action
def negate(reader: Reader, number: Operand) -> Operand:
    if isinstance(number, FloatAttr):
        return float_attr(-number.value, number.type)
    return -_integer(number)


def parse_ptx(text: str) -> Scope:
    """Raises `Invalid` for text that is not PTX."""
    reader = PtxReader(Source(text, "<ptx>"))
    try:
        reader.advance()
        whole: Scope = GRAMMAR.rule("statements").read(reader)
        if reader.key != END_KEY:
            raise reader.error("expected a statement")
    except DiagnosticError as error:
        place = (
            f"at '{text[reader.start :][:20].strip()}'" if reader.key != END_KEY else "at its end"
        )
        raise Invalid(f"{error.diagnostics[0].message} in the PTX, {place}") from None
    return whole
