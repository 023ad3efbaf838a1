"""The shape of a line: its text with the names, and one literal, blanked.

This is the hottest code in barrierc. It goes through the text a character at a time because,
compiled, that allocates nothing: a hash finds a shape, which is then compared with the line.
"""

from __future__ import annotations

from barrierc.hints import Final, i64
from barrierc.syntax.lexer import FOREIGN, name_end, number_end, stands_at, value_name_end
from barrierc.syntax.reader import Reader, Use

MAX_LINE: Final = 2000
_HASH_MASK: Final = (1 << 56) - 1
_ORDINARY: Final = bytes([code < FOREIGN and chr(code) not in '\n "%(/\\^' for code in range(256)])


class Hole:
    """A blanked name or literal, after the fixed `text`. The last one is only the line's tail."""

    __slots__ = ("next", "offset", "spelling", "text")

    def __init__(self) -> None:
        self.text = b""
        self.next: Hole | None = None
        self.spelling = ""  # in the line last matched, and its offset there
        self.offset: i64 = 0


class Outline:
    """`names` are the holes in the order in which they were asked for."""

    def __init__(self, first: Hole, names: list[Hole], literal: Hole | None) -> None:
        self.first = first
        self.names = names
        self.literal = literal


def _name_end(codes: bytes, sigil: i64) -> i64:
    if codes[sigil] == ord("%"):
        return value_name_end(codes, sigil + 1)
    return name_end(codes, sigil + 1)


def _literal_end(codes: bytes, at: i64) -> i64:
    """Where a typed number, or a dictionary's number or string, that starts here ends; else 0."""
    first = at + 1 if codes[at] == ord("-") else at
    if ord("0") <= codes[first] <= ord("9"):
        end = number_end(codes, first)
        if codes[end] == ord(" ") and codes[end + 1] == ord(":"):
            return end
    elif codes[at] == ord('"'):
        end = at + 1
        while ord(" ") <= codes[end] < FOREIGN and codes[end] != ord('"'):
            if codes[end] == ord("\\"):
                return 0
            end += 1
        if codes[end] != ord('"'):
            return 0
        end += 1
    else:
        return 0
    ends_entry = codes[end] == ord(",") or codes[end] == ord("}")
    return end if ends_entry and codes[at - 2] == ord("=") else 0


class Line:
    """The text from `start` to the end of its line, or to a comment or `loc(` before that."""

    def __init__(self, reader: Reader) -> None:
        self.text = reader.text
        self.codes = reader.codes
        self.numbered: list[str] = []  # "%0", "%1" and so on
        self.start: i64 = -1
        self.end: i64 = 0
        self.key: i64 = 0  # 0 if the line is too long, endless or not ASCII
        self.name_count: i64 = 0
        self.literal_start: i64 = 0  # 0 if there is none
        self.literal_end: i64 = 0

    def scan(self, start: i64) -> None:
        """Move to the line that starts here, and hash its shape."""
        if start == self.start:
            return
        self.start = start
        self.key = self.name_count = self.literal_start = 0
        codes = self.codes
        limit: i64 = start + MAX_LINE
        key: i64 = 1
        in_string = False
        at = start
        while at < limit:
            code: i64 = codes[at]
            at += 1
            if _ORDINARY[code]:
                pass
            elif code >= FOREIGN:
                return
            elif code == ord("\n"):
                break
            elif code == ord('"'):
                in_string = not in_string
            elif code == ord("\\"):
                at += 1
            elif in_string:
                pass
            elif code == ord("%") or code == ord("^"):
                at = _name_end(codes, at - 1)
                self.name_count += 1
            elif code == ord("/"):
                if codes[at] == ord("/"):
                    break
            elif codes[at] == ord("l") and code == ord(" ") and stands_at(codes, at, b"loc("):
                break
            elif codes[at] <= ord("9") and not self.literal_start:
                self.literal_end = _literal_end(codes, at)
                if self.literal_end:
                    self.literal_start, at = at, self.literal_end
            key = (key * 31 + code) & _HASH_MASK
        else:
            return
        at -= 1
        while at > start and codes[at - 1] <= ord(" "):
            at -= 1
        self.end, self.key = at, key

    def matches(self, outline: Outline) -> bool:
        """Compare the line with an outline, and note in its holes what fills them."""
        codes = self.codes
        hole = outline.first
        at = self.start
        while True:
            if not stands_at(codes, at, hole.text):
                return False
            at += len(hole.text)
            following = hole.next
            if following is None:
                return at == self.end
            if hole is outline.literal:
                if at != self.literal_start:
                    return False
                end = self.literal_end
                hole.spelling = self.text[at:end]
            else:
                end = _name_end(codes, at - 1)
                if end == at:
                    return False
                hole.spelling, hole.offset = self._name(at - 1, end), at - 1
            hole, at = following, end

    def _name(self, start: i64, end: i64) -> str:
        """The text of a name. `%12` is always the same string, whose hash is already known."""
        codes = self.codes
        if codes[start] == ord("%") and codes[start + 1] != ord("0") and end - start <= 5:
            number: i64 = 0
            at = start + 1
            while at < end and ord("0") <= codes[at] <= ord("9"):
                number = number * 10 + codes[at] - ord("0")
                at += 1
            if at == end:
                while len(self.numbered) <= number:
                    self.numbered.append(f"%{len(self.numbered)}")
                return self.numbered[number]
        return self.text[start:end]

    def outline(self, names: list[Use]) -> Outline | None:
        """The line with holes for these names; None unless they are just those in it."""
        # A name's sigil stays in the fixed text.
        ends = {use.offset + 1: use.offset + len(use.name) for use in names}
        if not len(ends) == len(names) == self.name_count:
            return None
        if self.literal_start:
            ends[self.literal_start] = self.literal_end
        holes: dict[int, Hole] = {}
        first = hole = Hole()
        at: int = self.start
        for start in sorted(ends):
            if start < at:
                return None
            holes[start] = hole
            hole.text = self.codes[at:start]
            hole.next = following = Hole()
            hole, at = following, ends[start]
        hole.text = self.codes[at : self.end]
        literal = holes.get(self.literal_start)
        outline = Outline(first, [holes[use.offset + 1] for use in names], literal)
        return outline if self.matches(outline) else None
