"""A file in `grammars/`, with the Python that gives its rules meaning.

The file is in Lark's syntax, and values are built as Lark builds trees: literals are dropped
unless the rule starts with `!`, an absent `[x]` is None, `_rule` is spliced into its parent, and
`?rule` is its only child. The action named after a rule or its `-> alias` gets the reader and the
children. A rule without an action is the list of its children.

A word in capitals is a notation. It is looked for among this grammar's `notations`, then among
the notations and rules (in lower case) of the grammars that it `uses`, then in the core grammar.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from barrierc.hints import Any, Final, TypeVar
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.diagnostics import DiagnosticError
from barrierc.syntax.lalr.driver import Action, Language, Notation, State, Table, run
from barrierc.syntax.lalr.tables import load_table
from barrierc.syntax.reader import Reader

F = TypeVar("F", bound=Callable[..., Any])

USED_BY_ALL: Final[list[Grammar]] = []  # the core grammar, which puts itself here
_PRINTED_RULES: Final[dict[tuple[str, str], Rule]] = {}


class Grammar(Language):
    """`name` is the file's stem. Up to any `_`, it names the dialect that the rules belong to.

    `missing` and `wrong` replace the driver's own error messages. A key is "rule symbol", for
    where that symbol should come next in the rule, or "rule" for its start. The first points just
    after the previous token; the second points at the present one.
    """

    def __init__(
        self,
        name: str,
        notations: Mapping[str, Notation] | None = None,
        uses: Sequence[Grammar] = (),
        missing: Mapping[str, str] | None = None,
        wrong: Mapping[str, str] | None = None,
        names_op: bool = True,
    ) -> None:
        self.name = name
        self.notations = dict(notations or {})
        self.uses = list(uses)
        self.missing = dict(missing or {})
        self.wrong = dict(wrong or {})
        self.names_op = names_op  # whether errors inside an op start with "custom op 'name'"
        self.actions: dict[str, Action] = {}
        self.rules: dict[str, Rule] = {}
        self._table: Table | None = None

    def action(self, action: F) -> F:
        """`action(reader, *children)`, named after its rule; a trailing `_` is ignored.

        Raising `Invalid` gives an error where the rule's text starts.
        """
        self.actions[action.__name__.rstrip("_")] = action
        return action

    def printer(self, rule: str) -> Callable[[F], F]:
        """Say how a rule prints, which makes it fit for a format's `custom<rule>(...)`.

        There the rule's value is a tuple with an entry per argument that is not a `ref` (or the
        one entry itself), and the printer gets `(printer, op or term, *arguments)`. As an op's
        whole `rule`, its actions fill `reader.draft`, and the printer gets `(printer, op)` and
        gives all that follows the op's name.
        """

        def register(printer: F) -> F:
            self.rule(rule).printer = printer
            _PRINTED_RULES[self.name.partition("_")[0], rule] = self.rule(rule)
            return printer

        return register

    def rule(self, name: str) -> Rule:
        """The rule as a notation. To `spell`, it calls its printer with `(printer, value)`."""
        if name not in self.rules:
            self.rules[name] = Rule(self, name)
        return self.rules[name]

    def table(self) -> Table:
        if self._table is None:
            self._table = Table(load_table(self.name, is_file=True), self)
        return self._table

    def notation(self, name: str) -> Notation:
        if name not in self.notations:
            self.notations[name] = self._borrow(name)
        return self.notations[name]

    def _borrow(self, name: str) -> Notation:
        for grammar in [*self.uses, *USED_BY_ALL]:
            if name in grammar.notations:
                return grammar.notations[name]
            if name.lower() in grammar.table().entries:
                return grammar.rule(name.lower())
        raise LookupError(f"{self.name}.lark uses {name}, which nothing defines")

    def action_for(self, name: str) -> Action | None:
        return self.actions.get(name)

    def prefix(self, reader: Reader) -> str:
        return reader.op_prefix if self.names_op else ""

    def complains(self, key: str) -> bool:
        return key in self.missing or key in self.wrong

    def complaint(self, reader: Reader, key: str) -> DiagnosticError | None:
        if key in self.missing:
            return reader.missing(self.missing[key])
        if key in self.wrong:
            return reader.error(self.prefix(reader) + self.wrong[key])
        return None


class Rule(Notation):
    def __init__(self, grammar: Grammar, name: str) -> None:
        self.grammar = grammar
        self.name = name
        self.printer: Callable[..., str] | None = None
        self._entry: State | None = None

    def entry(self) -> State:
        entry = self._entry
        if entry is None:
            table = self.grammar.table()
            entry = self._entry = table.state(table.entries[self.name])
        return entry

    def starts(self, reader: Reader) -> bool:
        return self.entry().can_start(reader)

    def read(self, reader: Reader) -> Any:
        return run(reader, self.entry())

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return self.print(printer, [value])

    def print(self, printer: TermPrinter, arguments: list[Any]) -> str:
        assert self.printer is not None, f"the rule {self.name} has no printer"
        return self.printer(printer, *arguments)


def printed_rule(dialect: str, name: str) -> Rule:
    """The rule that a declaration of this dialect means by `name`: its own, or a common one."""
    rule = _PRINTED_RULES.get((dialect, name)) or _PRINTED_RULES.get(("common", name))
    if rule is None:
        raise LookupError(f"no printer is registered for the {dialect} rule {name}")
    return rule
