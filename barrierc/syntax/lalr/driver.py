"""Runs LALR tables.

A table's terminals are literals and notations. A notation reads a whole piece of syntax, often by
running another table, so tables stay small and never conflict with one another. In each state a
literal is tried first, then the notations, then the state's one default reduction. Shifting
whenever possible is upstream's greedy reading.
"""

from __future__ import annotations

from collections.abc import Callable
from marshal import loads

from barrierc.hints import Any, Final, mypyc_attr
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.diagnostics import DiagnosticError, Invalid, suggestion
from barrierc.syntax.lalr.encoding import ACCEPT, DROP, ERROR, KEEP, NOTHING, SPLICE, TableData
from barrierc.syntax.reader import Reader

Action = Callable[..., Any]

_CLOSERS: Final = (")", "]", ">", "}")


@mypyc_attr(allow_interpreted_subclasses=True)
class Notation:
    """A piece of syntax that reads as one Python value, and can spell such a value."""

    def starts(self, reader: Reader) -> bool:
        """Whether the present token can begin it. The answer may depend only on its `key`."""
        raise NotImplementedError

    def read(self, reader: Reader) -> Any:
        """Called even where `starts` is false if nothing else fits, so as to say what is wrong."""
        raise NotImplementedError

    def spell(self, printer: TermPrinter, value: Any) -> str:
        raise NotImplementedError

    def for_field(self, name: str) -> Notation:
        """The notation to use for an op's attribute of this name, which its errors may mention."""
        return self

    def unbracketed(self) -> Notation | None:
        """For an enum, its cases alone: releases differ in whether `<` and `>` go around them."""
        return None

    def rank(self) -> int:
        """Where several notations could start, the lowest rank is taken."""
        return 0


class Language:
    """What a table's names mean."""

    def notation(self, name: str) -> Notation:
        raise NotImplementedError

    def action_for(self, name: str) -> Action | None:
        return None

    def builds_values(self) -> bool:
        """False if the notations store what they read, so that rules need no values."""
        return True

    def complaint(self, reader: Reader, key: str) -> DiagnosticError | None:
        return None

    def complains(self, key: str) -> bool:
        return False

    def prefix(self, reader: Reader) -> str:
        return reader.op_prefix

    def locate(self, reader: Reader, fault: Invalid, offset: int) -> DiagnosticError:
        return fault.at(reader.location(offset), self.prefix(reader))


class Frame:
    """An entry of the parse stack: a symbol's value and offset, and the state that it led to.

    Making one costs more than a whole move, so a stack keeps its frames for the next push.
    """

    __slots__ = ("above", "below", "start", "state", "value")

    def __init__(self, below: Frame | None, state: State) -> None:
        self.below = below
        self.above: Frame | None = None
        self.state = state
        self.value: Any = None
        self.start = 0

    def push(self, state: State, value: Any, start: int) -> Frame:
        top = self.above
        if top is None:
            top = self.above = Frame(self, state)
        top.state = state
        top.value = value
        top.start = start
        return top


class Production:
    def __init__(self, data: Any, language: Language) -> None:
        self.language = language
        self.origin: str = data[0]
        self.action = language.action_for(data[1])
        self.treatments: bytes = data[2]  # of its symbols and absent options, last to first
        self.transparent: bool = data[3]
        self.length: int = len(self.treatments) - self.treatments.count(NOTHING)
        # Many rules only pass on one symbol's value, or have no use for theirs.
        self.is_unit = self.transparent and self.treatments == bytes([KEEP])
        self.has_value = language.builds_values()
        self.last_from: State | None = None  # a production mostly leads where it did before
        self.last_to: State | None = None

    def goto(self, state: State) -> State:
        target = self.last_to
        if target is None or state is not self.last_from:
            self.last_from = state
            target = self.last_to = state.table.state(state.gotos[self.origin])
        return target

    def reduce(self, reader: Reader, top: Frame) -> Frame:
        """Replace the frames of the production's symbols with one for its value."""
        if self.has_value and not self.is_unit:
            return self._build(reader, top)
        value, start = top.value, reader.start
        for _ in range(self.length):
            start = top.start
            assert top.below is not None
            top = top.below
        reader.rule_start = start
        return top.push(self.goto(top.state), value, start)

    def _build(self, reader: Reader, top: Frame) -> Frame:
        children: list[Any] = []
        head: list[Any] | None = None
        start = reader.start
        for index in range(len(self.treatments)):
            treatment = self.treatments[index]
            if head is not None and treatment != DROP:
                children.extend(reversed(head))
                head = None
            if treatment == NOTHING:
                children.append(None)
                continue
            if treatment == KEEP:
                children.append(top.value)
            elif treatment == SPLICE:
                head = top.value
            start = top.start
            assert top.below is not None
            top = top.below
        children.reverse()
        if head is not None:  # a left-recursive list grows in place, which keeps it linear
            head.extend(children)
            children = head
        reader.rule_start = start
        return top.push(self.goto(top.state), self._value(reader, children), start)

    def _value(self, reader: Reader, children: list[Any]) -> Any:
        action = self.action
        if self.transparent and len(children) == 1:
            return children[0]
        if action is None:
            return children
        try:
            if len(children) == 1:  # compiled, a call with `*` is slow
                return action(reader, children[0])
            if len(children) == 2:
                return action(reader, children[0], children[1])
            return action(reader, *children)
        except Invalid as fault:
            raise self.language.locate(reader, fault, reader.rule_start) from None


class Move:
    """Shift to `target`, through `notation` if there is one; or else reduce; or else accept."""

    def __init__(
        self,
        target: State | None = None,
        notation: Notation | None = None,
        production: Production | None = None,
    ) -> None:
        self.target = target
        self.notation = notation
        self.production = production


def _decoded(entries: list[Any], index: int) -> Any:
    """In place, since the ops of one shape of format share their table's data."""
    if isinstance(entries[index], bytes):
        entries[index] = loads(entries[index])
    return entries[index]


class Table:
    def __init__(self, data: TableData, language: Language) -> None:
        self.entries, self.rows, self.productions = data
        self.language = language
        self.states: dict[int, State] = {}
        self.reductions: dict[int, Move] = {}

    def state(self, index: int) -> State:
        state = self.states.get(index)
        if state is None:
            state = self.states[index] = State(self, _decoded(self.rows, index))
        return state

    def reduction(self, index: int) -> Move:
        if index == ACCEPT:
            return Move()
        move = self.reductions.get(index)
        if move is None:
            production = Production(_decoded(self.productions, index), self.language)
            move = self.reductions[index] = Move(production=production)
        return move


class State:
    def __init__(self, table: Table, row: Any) -> None:
        self.table = table
        self.shifts: dict[str, int] = row[0]
        self.calls: dict[str, int] = row[1]
        self.gotos: dict[str, int] = row[2]
        self.literal_reductions: dict[str, int] = row[3]
        self.call_reductions: dict[str, int] = row[4]
        self.default: int = row[5]
        self.expectations: list[str] = row[6]
        self.ranked: list[Move] = []  # the `calls`, once they are needed
        self.moves: dict[str, Move] = {}  # by token key, as they are met
        self.only_move: Move | None = None  # where the token makes no difference
        self.last_key = ""  # a state mostly meets what it met before
        self.last_move: Move | None = None

    def move(self, reader: Reader) -> Move:
        move = self.last_move
        if move is None or reader.key is not self.last_key:
            move = self.last_move = self.moves.get(reader.key) or self.choose(reader)
            self.last_key = reader.key
        return move

    def can_start(self, reader: Reader) -> bool:
        if self._shift(reader) is not None:
            return True
        production = self.table.reduction(self.default).production if self.default >= 0 else None
        if production is None or production.length:
            return False
        return production.goto(self).can_start(reader)

    def choose(self, reader: Reader) -> Move:
        move = self._shift(reader) or self._reduction(reader) or self._last_resort(reader)
        self.moves[reader.key] = move
        if not (self.shifts or self.literal_reductions or self.call_reductions):
            options = len(self.calls) + (self.default != ERROR)
            if options == 1 and not any(map(self.table.language.complains, self.expectations)):
                self.only_move = move
        return move

    def _ranked_calls(self) -> list[Move]:
        if len(self.ranked) < len(self.calls):
            notation = self.table.language.notation
            ranks = sorted([(notation(name).rank(), name) for name in self.calls])
            self.ranked = [
                Move(self.table.state(self.calls[name]), notation(name)) for _, name in ranks
            ]
        return self.ranked

    def _shift(self, reader: Reader) -> Move | None:
        if reader.key in self.shifts:
            return Move(self.table.state(self.shifts[reader.key]))
        for call in self._ranked_calls():
            if call.notation is not None and call.notation.starts(reader):
                return call
        return None

    def _reduction(self, reader: Reader) -> Move | None:
        if reader.key in self.literal_reductions:
            return self.table.reduction(self.literal_reductions[reader.key])
        for name, production in self.call_reductions.items():
            if self.table.language.notation(name).starts(reader):
                return self.table.reduction(production)
        return None if self.default == ERROR else self.table.reduction(self.default)

    def _last_resort(self, reader: Reader) -> Move:
        """Nothing fits. A notation may still read as empty, or else give the best error."""
        for key in self.expectations:
            complaint = self.table.language.complaint(reader, key)
            if complaint is not None:
                raise complaint
        if self.calls:
            return self._ranked_calls()[0]
        closers = [literal for literal in self.shifts if literal in _CLOSERS]
        raise expected(reader, closers or sorted(self.shifts))


def expected(reader: Reader, literals: list[str]) -> DiagnosticError:
    message = "expected " + " or ".join([f"'{literal}'" for literal in literals])
    if not literals[0][0].isalpha():
        return reader.missing(message)
    help = suggestion(reader.spelling, literals) if reader.is_word else ""
    return reader.op_error(reader.start, message, help)


def run(reader: Reader, entry: State) -> Any:
    """Parse from an entry state for as long as tokens fit, and give the rule's value."""
    bottom: Frame = Frame(None, entry) if reader.spare_stack is None else reader.spare_stack
    reader.spare_stack = bottom.below
    bottom.state = entry
    top = bottom
    start = reader.start
    try:
        while True:
            state = top.state
            move = state.only_move or state.move(reader)
            target, production = move.target, move.production
            if target is not None:
                start = reader.start
                notation = move.notation
                value = reader.take() if notation is None else notation.read(reader)
                top = top.push(target, value, start)
            elif production is not None:
                top = production.reduce(reader, top)
            else:
                bottom.below, reader.spare_stack = reader.spare_stack, bottom
                return top.value
    except Invalid as fault:
        raise entry.table.language.locate(reader, fault, start) from None
