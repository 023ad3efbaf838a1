"""Runs LALR tables.

A table's terminals are literals and notations. A notation reads a whole piece of syntax, often by
running another table, so tables stay small and never conflict with one another. In each state a
literal is tried first, then the notations, then the state's one default reduction. Shifting
whenever possible is upstream's greedy reading.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from mypy_extensions import mypyc_attr

from barrierc.ir.diagnostics import DiagnosticError, Invalid, suggestion
from barrierc.ir.spelling import Speller
from barrierc.syntax.reader import Reader
from barrierc.syntax.tables import ACCEPT, ERROR, KEEP, SPLICE, TableData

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

    def spell(self, speller: Speller, value: Any) -> str:
        raise NotImplementedError

    def for_field(self, name: str) -> Notation:
        """The notation to use for an op's attribute of this name, which its errors may mention."""
        return self

    def rank(self) -> int:
        """Where several notations could start, the lowest rank is taken."""
        return 0


class Language:
    """What a table's names mean."""

    def notation(self, name: str) -> Notation:
        raise NotImplementedError

    def action_for(self, name: str) -> Action | None:
        return None

    def complaint(self, reader: Reader, key: str) -> DiagnosticError | None:
        return None

    def prefix(self, reader: Reader) -> str:
        return reader.op_prefix


class Production:
    def __init__(self, data: Any, language: Language) -> None:
        self.origin: str = data[0]
        self.length: int = data[1]
        self.action = language.action_for(data[2])
        self.treatments: list[int] = [child[0] for child in data[3]]
        self.positions: list[int] = [child[1] for child in data[3]]
        self.transparent: bool = data[4]

    def children(self, values: list[Any], base: int) -> list[Any]:
        children: list[Any] = []
        for index, treatment in enumerate(self.treatments):
            if treatment == KEEP:
                children.append(values[base + self.positions[index]])
            elif treatment != SPLICE:
                children.append(None)
            elif children:
                children.extend(values[base + self.positions[index]])
            else:  # grow a left-recursive list in place, to keep it linear
                children = values[base + self.positions[index]]
        return children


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


class Table:
    def __init__(self, data: TableData, language: Language) -> None:
        self.entries, self.rows, self.productions = data
        self.language = language
        self.states: dict[int, State] = {}

    def state(self, index: int) -> State:
        state = self.states.get(index)
        if state is None:
            state = self.states[index] = State(self, self.rows[index])
        return state

    def reduction(self, index: int) -> Move:
        if index == ACCEPT:
            return Move()
        return Move(production=Production(self.productions[index], self.language))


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
        self.moves: dict[str, Move] = {}  # by token key, as they are met
        self.successors: dict[str, State] = {}

    def after(self, production: Production) -> State:
        state = self.successors.get(production.origin)
        if state is None:
            state = self.table.state(self.gotos[production.origin])
            self.successors[production.origin] = state
        return state

    def can_start(self, reader: Reader) -> bool:
        if self._shift(reader) is not None:
            return True
        production = self.table.reduction(self.default).production if self.default >= 0 else None
        if production is None or production.length:
            return False
        return self.after(production).can_start(reader)

    def choose(self, reader: Reader) -> Move:
        move = self._shift(reader) or self._reduction(reader) or self._last_resort(reader)
        self.moves[reader.key] = move
        return move

    def _ranked_calls(self) -> list[str]:
        language = self.table.language
        return sorted(self.calls, key=lambda name: (language.notation(name).rank(), name))

    def _call(self, name: str) -> Move:
        return Move(self.table.state(self.calls[name]), self.table.language.notation(name))

    def _shift(self, reader: Reader) -> Move | None:
        if reader.key in self.shifts:
            return Move(self.table.state(self.shifts[reader.key]))
        for name in self._ranked_calls():
            if self.table.language.notation(name).starts(reader):
                return self._call(name)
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
            return self._call(self._ranked_calls()[0])
        closers = [literal for literal in self.shifts if literal in _CLOSERS]
        raise expected(reader, closers or sorted(self.shifts))


def expected(reader: Reader, literals: list[str]) -> DiagnosticError:
    message = "expected " + " or ".join([f"'{literal}'" for literal in literals])
    if not literals[0][0].isalpha():
        return reader.missing(message)
    help = suggestion(reader.spelling, literals) if reader.is_word else ""
    return reader.op_error(reader.start, message, help)


def run(reader: Reader, state: State) -> Any:
    """Parse from an entry state for as long as tokens fit, and give the rule's value."""
    states = [state]
    values: list[Any] = []
    starts: list[int] = []
    start = reader.start
    try:
        while True:
            move = state.moves.get(reader.key)
            if move is None:
                move = state.choose(reader)
            target, production = move.target, move.production
            start = reader.start
            if target is not None:
                notation = move.notation
                values.append(reader.take() if notation is None else notation.read(reader))
                state = target
            elif production is not None:
                base = len(values) - production.length
                children = production.children(values, base)
                for _ in range(production.length):
                    values.pop()
                    states.pop()
                    start = starts.pop()
                reader.rule_start = start
                if production.transparent and len(children) == 1:
                    values.append(children[0])
                elif production.action is None:
                    values.append(children)
                else:
                    values.append(production.action(reader, *children))
                state = states[-1].after(production)
            else:
                return values[-1]
            states.append(state)
            starts.append(start)
    except Invalid as fault:
        raise fault.at(reader.location(start), state.table.language.prefix(reader)) from None
