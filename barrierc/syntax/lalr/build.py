"""Has Lark build a grammar's LALR table, and flattens it into plain data for the driver.

Words in capitals need no `%declare`: they are notations, which the driver finds by name. Every
rule whose name does not start with `_` is an entry point.
"""

from __future__ import annotations

import marshal
import re
from collections import Counter

from lark import Lark
from lark.grammar import Rule
from lark.lexer import Lexer
from lark.parsers.lalr_analysis import Shift

from barrierc.hints import Any
from barrierc.syntax.lalr.encoding import ACCEPT, DROP, ERROR, KEEP, NOTHING, SPLICE, TableData


class _NoLexer(Lexer):
    """Lark insists on a lexer, though only its table is wanted."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, lexer_state: Any, parser_state: Any) -> Any:
        raise NotImplementedError


def build(grammar: str) -> TableData:
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|//.*', "", grammar)
    notations = sorted(set(re.findall(r"\b[A-Z][A-Z0-9_]*\b", code)))
    entries = re.findall(r"^[?!]*([a-z]\w*)\s*:", code, re.MULTILINE)
    declarations = f"\n%declare {' '.join(notations)}\n" if notations else ""
    # With `debug`, a state stays the set of its items instead of becoming a number.
    lark = Lark(grammar + declarations, parser="lalr", lexer=_NoLexer, start=entries, debug=True)
    return _Flattener(lark).table()


class _Flattener:
    def __init__(self, lark: Lark) -> None:
        self.parse_table: Any = lark.parser.parser._parse_table
        self.literals = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
        self.rules = {rule: index for index, rule in enumerate(lark.rules)}
        self.states = {state: index for index, state in enumerate(self.parse_table.states)}

    def table(self) -> TableData:
        entries = {str(name): self.states[at] for name, at in self.parse_table.start_states.items()}
        rows = [marshal.dumps(self.row(state)) for state in self.states]
        return entries, rows, [marshal.dumps(_production(rule)) for rule in self.rules]

    def row(self, state: Any) -> tuple[Any, ...]:
        shifts, calls, gotos, reductions = {}, {}, {}, {}
        for symbol, (action, argument) in self.parse_table.states[state].items():
            name = str(symbol)
            if action is not Shift:
                reductions[name] = self.rules[argument]
            elif name in self.literals:
                shifts[self.literals[name]] = self.states[argument]
            elif name.isupper():
                calls[name] = self.states[argument]
            else:
                gotos[name] = self.states[argument]
        default = self.default(state, reductions)
        others = {name: rule for name, rule in reductions.items() if rule != default}
        by_literal = {self.literals[name]: others[name] for name in others if name in self.literals}
        by_call = {name: others[name] for name in others if name not in self.literals}
        by_call.pop("$END", None)
        return shifts, calls, gotos, by_literal, by_call, default, self.expectations(state)

    def default(self, state: Any, reductions: dict[str, int]) -> int:
        """What to do when nothing shifts: any token at all may follow the text of a rule."""
        if state in self.parse_table.end_states.values():
            return ACCEPT
        if "$END" in reductions:
            return reductions["$END"]
        if reductions:
            votes = Counter(reductions.values())
            return min(votes, key=lambda rule: (-votes[rule], rule))
        return min((self.rules[item.rule] for item in state if item.is_satisfied), default=ERROR)

    def expectations(self, state: Any) -> list[str]:
        """The keys under which a grammar may give this state an error message."""
        keys = []
        waiting = [item for item in state if not item.is_satisfied]
        for item in sorted(waiting, key=lambda item: (-item.index, str(item))):
            origin = str(item.rule.origin.name)
            symbol = self.literals.get(item.next.name, str(item.next.name))
            if origin.startswith("$root"):
                keys.append(symbol)
            elif item.index:
                owner = re.sub(r"^__(.*)_(star|plus)_\d+$", r"\1", origin)
                keys += [f"{name} {symbol}" for name in (item.rule.alias, owner) if name]
        return list(dict.fromkeys(keys))


def _production(rule: Rule) -> tuple[Any, ...]:
    """Its name, action and children, by Lark's rules for building trees."""
    origin = str(rule.origin.name)
    treatments: list[int] = []
    symbols = iter(rule.expansion)
    for is_placeholder in rule.options.empty_indices or [False] * len(rule.expansion):
        symbol = None if is_placeholder else next(symbols)
        if symbol is None:
            treatments.append(NOTHING)
        elif not symbol.is_term:
            treatments.append(SPLICE if symbol.name.startswith("_") else KEEP)
        else:
            dropped = getattr(symbol, "filter_out", False) and not rule.options.keep_all_tokens
            treatments.append(DROP if dropped else KEEP)
    transparent = rule.options.expand1 and not rule.alias
    return origin, str(rule.alias or origin), bytes(reversed(treatments)), bool(transparent)
