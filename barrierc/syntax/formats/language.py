"""Parses the format language into elements."""

from __future__ import annotations

from barrierc.hints import Any, Final
from barrierc.ir.builtin.locations import Source
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.lexer import END_KEY, blanks_end, name_end
from barrierc.syntax.notations import WORD
from barrierc.syntax.reader import Reader

LITERAL: Final = "literal"
VARIABLE: Final = "variable"
DIRECTIVE: Final = "directive"
CUSTOM: Final = "custom"
GROUP: Final = "group"
OILIST: Final = "oilist"


class Element:
    """`branches` are a group's two arms, or an oilist's clauses."""

    def __init__(self, kind: str, name: str = "") -> None:
        self.kind = kind
        self.name = name
        self.arguments: list[Element] = []
        self.branches: list[list[Element]] = []
        self.is_anchor = False

    def is_directive(self, name: str) -> bool:
        return self.kind == DIRECTIVE and self.name == name

    def is_optional(self) -> bool:
        if self.kind == GROUP:
            return not self.branches[1]
        return self.kind == OILIST or self.is_directive("attr-dict")


class FormatReader(Reader):
    """Formats have tokens of their own: `` `literals` ``, `$variables` and words with dashes."""

    def __init__(self, format: str) -> None:
        super().__init__(Source(format, "<format>"))

    def advance(self) -> None:
        text = self.text
        self.previous_end = self.end
        self.start = blanks_end(self.codes, self.end)
        first = text[self.start : self.start + 1]
        self.is_word = first.isalpha()
        if first == "`":
            self.end = text.index("`", self.start + 1) + 1
        elif first == "$" or self.is_word:
            self.end = name_end(self.codes, self.start)
        else:
            self.end = self.start + len(first)
        self.spelling = text[self.start : self.end]
        self.key = self.spelling if self.is_word else first or END_KEY


class Sigiled(Notation):
    def __init__(self, sigil: str, kind: str) -> None:
        self.sigil = sigil
        self.kind = kind

    def starts(self, reader: Reader) -> bool:
        return reader.key == self.sigil

    def read(self, reader: Reader) -> Any:
        if not self.starts(reader):
            raise reader.error("expected a format element")
        return Element(self.kind, reader.take().strip(self.sigil))


GRAMMAR: Final = Grammar(
    "format", {"LITERAL": Sigiled("`", LITERAL), "VARIABLE": Sigiled("$", VARIABLE), "WORD": WORD}
)


@GRAMMAR.action
def anchor(reader: Reader, element: Element) -> Element:
    element.is_anchor = True
    return element


@GRAMMAR.action
def directive(reader: Reader, name: str, arguments: list[Element] | None = None) -> Element:
    element = Element(DIRECTIVE, name)
    element.arguments = arguments or []
    return element


@GRAMMAR.action
def custom(reader: Reader, rule: str, arguments: list[Element]) -> Element:
    element = Element(CUSTOM, rule)
    element.arguments = arguments
    return element


@GRAMMAR.action
def oilist(reader: Reader, *clauses: list[Element]) -> Element:
    element = Element(OILIST)
    element.branches = list(clauses)
    return element


@GRAMMAR.action
def group(reader: Reader, present: list[Element], absent: list[Element] | None) -> Element:
    element = Element(GROUP)
    element.branches = [present, absent or []]
    return element


_PARSED: Final[dict[str, list[Element]]] = {}


def parse_format(format: str) -> list[Element]:
    if format not in _PARSED:
        reader = FormatReader(format)
        reader.advance()
        elements: list[Element] = GRAMMAR.rule("format").read(reader)
        if reader.key != END_KEY:
            raise SyntaxError(f"unexpected {reader.spelling} in the format {format}")
        _PARSED[format] = elements
    return _PARSED[format]
