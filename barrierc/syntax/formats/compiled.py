"""Turns a format's elements into a Lark rule that parses it and pieces that print it.

Every element that carries data becomes a slot: a terminal that stores what it reads in the op or
term under construction. So the rule depends only on the format's shape, and many ops share one.
"""

from __future__ import annotations

from collections.abc import Callable

from barrierc.hints import Any, Final, mypyc_attr
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.syntax.formats.language import GROUP, LITERAL, OILIST, Element
from barrierc.syntax.lalr.driver import Language, Notation, State, Table, run
from barrierc.syntax.lalr.tables import load_table
from barrierc.syntax.reader import Reader

NEWLINE: Final = "\x01"  # the printer puts a line break and the present indentation here
_BLANKS: Final = ("", " ", "\\n", "\n")


@mypyc_attr(allow_interpreted_subclasses=True)
class Slot(Notation):
    """`spell` takes the whole op or term, and gives the text of this slot's part of it."""

    def is_present(self, subject: Any) -> bool:
        """Whether, as an anchor, it makes its optional group print."""
        return True

    def is_spaced(self) -> bool:
        """False for a slot that prints nothing, or that brings its own leading space."""
        return True

    def is_marker(self) -> bool:
        """Whether it has no text at all: reaching it is what sets its value."""
        return False


class Piece:
    """Prints `text`, then `slot`, then `present` if any anchor is, and otherwise `absent`."""

    def __init__(self, text: str = "", slot: Slot | None = None) -> None:
        self.text = text
        self.slot = slot
        self.anchors: list[Slot] = []
        self.present: list[Piece] = []
        self.absent: list[Piece] = []

    def is_only_text(self) -> bool:
        return self.slot is None and not self.anchors


def _add(pieces: list[Piece], text: str, slot: Slot | None) -> None:
    if pieces and pieces[-1].is_only_text():
        text = pieces.pop().text + text
    pieces.append(Piece(text, slot))


def _emit(pieces: list[Piece], printer: TermPrinter, subject: Any, out: list[str]) -> None:
    for piece in pieces:
        if piece.text:
            out.append(piece.text)
        if piece.slot is not None:
            out.append(piece.slot.spell(printer, subject))
        elif piece.anchors:
            present = any(anchor.is_present(subject) for anchor in piece.anchors)
            _emit(piece.present if present else piece.absent, printer, subject, out)


class OnlyOnce(Slot):
    """Refuses a repeated clause of an oilist."""

    def __init__(self, keyword: str) -> None:
        self.keyword = keyword

    def starts(self, reader: Reader) -> bool:
        return True

    def read(self, reader: Reader) -> Any:
        if (reader.draft, self) in reader.state.setdefault("clauses", set()):
            message = (
                f"`{self.keyword}` clause can appear at most once in the expansion of the "
                "oilist directive"
            )
            raise reader.op_error(reader.previous_end, message)
        reader.state["clauses"].add((reader.draft, self))


_TABLES: Final[dict[str, Any]] = {}


class CompiledFormat(Language):
    """The spacing rules are upstream's, on which users' CHECK lines depend."""

    def __init__(self, elements: list[Element], make_slot: Callable[[Element], Slot]) -> None:
        self.make_slot = make_slot
        self.slots: list[Slot] = []
        self.helper_rules: list[str] = []
        self.wants_space = True
        self.after_punctuation = False
        self.pieces: list[Piece] = []
        start = self._sequence(elements, self.pieces, [])
        self.may_be_empty = all(each.is_optional() for each in elements)
        self.grammar = "\n".join([f"start: {start}", *self.helper_rules])
        self._entry: State | None = None

    def notation(self, name: str) -> Notation:
        return self.slots[int(name[1:])]

    def builds_values(self) -> bool:
        return False

    def entry(self) -> State:
        entry = self._entry
        if entry is None:
            if self.grammar not in _TABLES:
                _TABLES[self.grammar] = load_table(self.grammar, is_file=False)
            table = Table(_TABLES[self.grammar], self)
            entry = self._entry = table.state(table.entries["start"])
        return entry

    def starts(self, reader: Reader) -> bool:
        return self.entry().can_start(reader)

    def read(self, reader: Reader) -> None:
        run(reader, self.entry())

    def spell(self, printer: TermPrinter, subject: Any) -> str:
        out: list[str] = []
        _emit(self.pieces, printer, subject, out)
        return "".join(out)

    def _sequence(self, elements: list[Element], pieces: list[Piece], anchors: list[Slot]) -> str:
        symbols: list[str] = []
        for element in elements:
            if element.kind == LITERAL:
                _add(pieces, self._literal_text(element.name), None)
                if element.name not in _BLANKS:
                    symbols.append(f'"{element.name}"')
            elif element.kind == GROUP:
                symbols.append(self._group(element, pieces))
            elif element.kind == OILIST:
                symbols.append(self._oilist(element, pieces))
            else:
                slot = self.make_slot(element)
                symbols.append(self._terminal(slot))
                _add(pieces, self._space_before(slot), slot)
                if element.is_anchor:
                    anchors.append(slot)
        return " ".join(symbols)

    def _terminal(self, slot: Slot) -> str:
        self.slots.append(slot)
        return f"S{len(self.slots) - 1}"

    def _helper(self, body: str) -> str:
        name = f"_part{len(self.helper_rules)}"
        self.helper_rules.append(f"{name}: {body.replace('<self>', name)}")
        return name

    def _group(self, element: Element, pieces: list[Piece]) -> str:
        piece = Piece()
        pieces.append(piece)
        first = self._sequence(element.branches[0], piece.present, piece.anchors)
        inverted = not piece.anchors
        second = self._sequence(element.branches[1], piece.absent, piece.anchors)
        if inverted:
            piece.present, piece.absent = piece.absent, piece.present
        # The empty helper makes the second arm the default, whatever it starts with.
        return self._helper(f"{first} | {self._helper('')} {second}" if second else f"{first} |")

    def _oilist(self, element: Element, pieces: list[Piece]) -> str:
        alternatives = [""]
        for clause in element.branches:
            piece = Piece()
            pieces.append(piece)
            keyword = self._sequence(clause[:1], piece.present, [])
            once = self._terminal(OnlyOnce(clause[0].name))
            first_slot = len(self.slots)
            rest = self._sequence(clause[1:], piece.present, [])
            piece.anchors = self.slots[first_slot:]
            alternatives.append(f"<self> {keyword} {once} {rest}")
        return self._helper(" | ".join(alternatives))

    def _literal_text(self, literal: str) -> str:
        if literal in ("\\n", "\n"):
            return NEWLINE
        if literal in _BLANKS:
            self.wants_space, self.after_punctuation = False, literal == ""
            return literal
        clingy = ">)}]," if self.after_punctuation else "<>(){}[],"
        spaced = self.wants_space and not (len(literal) == 1 and literal in clingy)
        self.wants_space = literal not in ("<", "(", "{", "[")
        self.after_punctuation = not (literal[0] == "_" or literal[0].isalpha())
        return " " + literal if spaced else literal

    def _space_before(self, slot: Slot) -> str:
        if slot.is_marker():
            return ""
        spaced = slot.is_spaced() and (self.wants_space or not self.after_punctuation)
        self.after_punctuation = False
        self.wants_space = self.wants_space or slot.is_spaced()
        return " " if spaced else ""
