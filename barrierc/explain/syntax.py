"""An op's syntax for people to read, from its format or from its rules in the grammar."""

from __future__ import annotations

import re
from collections.abc import Sequence
from textwrap import wrap
from typing import Any

from barrierc.ir.declaration import AttrConstraint, OpDef
from barrierc.syntax.enums import Enum, EnumAttr
from barrierc.syntax.formats.language import (
    CUSTOM,
    GROUP,
    LITERAL,
    OILIST,
    VARIABLE,
    Element,
    parse_format,
)
from barrierc.syntax.formats.terms import Stripped
from barrierc.syntax.lalr.grammar import printed_rule
from barrierc.syntax.lalr.tables import grammar_text
from barrierc.syntax.notations import Converted

_WIDTH = 76
_OPENING, _CLOSING = ("(", "[", "<"), (")", "]", ">", ",")
_DIRECTIVES = {"attr-dict": "⟨{attributes}⟩?", "attr-dict-with-keyword": "⟨attributes {...}⟩?"}


def enum_of(kind: AttrConstraint[Any]) -> Enum | None:
    """The enum whose keywords spell an attribute of this kind."""
    notation = kind.notation
    if isinstance(notation, Converted):
        notation = notation.inner
    elif isinstance(notation, Stripped) and issubclass(notation.cls, EnumAttr):
        notation = notation.cls.schema.parameters["value"].notation
    return notation if isinstance(notation, Enum) else None


def described(summary: str, notation: object) -> str:
    """A dialect's own type or attribute goes by its name where upstream's summary names none."""
    if not isinstance(notation, Stripped) or (summary and not summary.endswith(".")):
        return summary or "whatever the op's verifier accepts"
    schema = notation.cls.schema
    return f"{schema.sigil}{schema.dialect.name}.{schema.mnemonic}"


def syntax_of(definition: OpDef) -> list[str]:
    """The op's line, and then any rules of the grammar that it refers to."""
    return [
        line
        for each in _lines(definition)
        for line in wrap(each, _WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    ]


def _lines(definition: OpDef) -> list[str]:
    results = ", ".join(f"%{name}" for name in definition.results)
    assigned = f"{results} = " if results else ""
    if definition.format is not None:
        spelled = _sequence(parse_format(definition.format), definition)
        return [f"{assigned}{definition.name} {spelled}".rstrip()]
    if definition.rule:
        grammar = printed_rule(definition.dialect, definition.rule).grammar
        rules = _rules_from(definition.rule, grammar.name)
        return [f"{assigned}{definition.name} {definition.rule}", *rules]
    operands = ", ".join(f"%{name}" for name in definition.operands)
    entries = ", ".join(f"{name} = ${name}" for name in definition.attributes)
    properties = f" <{{{entries}}}>" if entries else ""
    return [f'{assigned}"{definition.name}"({operands}){properties} : (types) -> (types)']


def _sequence(elements: Sequence[Element], definition: OpDef) -> str:
    text = ""
    for element in elements:
        word = _element(element, definition).strip()
        is_attached = element.kind == LITERAL and word in _CLOSING
        is_spaced = text and word and not is_attached and not text.endswith(_OPENING)
        text += f" {word}" if is_spaced else word
    return text


def _element(element: Element, definition: OpDef) -> str:
    name = element.name
    if element.kind == LITERAL:
        return name.replace("\\n", "")
    if element.kind == VARIABLE:
        is_value = name in definition.operands or name in definition.results
        return ("%" if is_value else "^" if name in definition.successors else "$") + name
    branches = [_sequence(branch, definition) for branch in element.branches if branch]
    if element.kind == GROUP:
        return f"⟨{' | '.join(branches)}⟩" + "?" * (len(branches) == 1)
    if element.kind == OILIST:
        return f"⟨{' | '.join(branches)}⟩*"
    shown = [each for each in element.arguments if not each.is_directive("ref")]
    arguments = ", ".join(_element(each, definition) for each in shown)
    if name == "qualified":
        return arguments
    if element.kind == CUSTOM or arguments:
        return f"{name}({arguments})"
    return _DIRECTIVES.get(name, name)


def _rules_from(start: str, grammar: str) -> list[str]:
    """The rule and those that it reaches within its file, without the marks that build values."""
    text = re.sub(r"(?m)(^|\s)//.*| -> \w+$", "", grammar_text(grammar))
    bodies = {
        name: " ".join(body.split())
        for name, body in re.findall(r"(?m)^[!?]*(\w+):(.*(?:\n +.*)*)", text)
    }
    reached = [start]
    for name in reached:
        words = re.findall(r"\w+", re.sub(r'"[^"]*"', " ", bodies[name]))
        reached += [word for word in dict.fromkeys(words) if word in bodies and word not in reached]
    return [f"{name}: {bodies[name]}" for name in reached]
