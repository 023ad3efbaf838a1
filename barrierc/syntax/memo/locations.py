"""Puts off reading each `loc(...)` until someone asks for it, which most runs never do.

With its strings, numbers and aliases blanked, a location has one of a few shapes. Once the parser
has accepted a shape, any other location of that shape is known to be valid.
"""

from __future__ import annotations

from barrierc.hints import Final, i64
from barrierc.ir.builtin.locations import Location, file_location
from barrierc.syntax.core import LOCATION
from barrierc.syntax.lexer import (
    FOREIGN,
    MAX_NESTING,
    blanks_end,
    digits_end,
    name_end,
    stands_at,
    word_end,
)
from barrierc.syntax.memo.late_locations import LateLocation
from barrierc.syntax.reader import Reader

_MAX_DIGITS: Final = 9  # so that any such line or column is in range
_MAX_SHAPE: Final = 1 << 2000
_KEYWORD_LENGTH: Final = len("loc")


def _shape_of(blanked: str) -> int:
    """A shape is its characters as the digits of a number, which compiled code makes quickly."""
    shape = 0
    for code in blanked.encode():
        shape = shape * FOREIGN + code
    return shape


_ALIAS: Final = _shape_of("(#)")
_POSITION: Final = _shape_of('(":0:0)')


def _plain_string_end(codes: bytes, at: i64) -> i64:
    """Where a string without escapes ends, given where its text starts; else 0."""
    while codes[at] != ord('"'):
        if not ord(" ") <= codes[at] <= FOREIGN or codes[at] == ord("\\"):
            return 0
        at += 1
    return at + 1


class LocationMemo:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.shapes: set[int] = set()
        self.end: i64 = 0  # of the location last skimmed
        self.depth = 0  # its levels of nesting

    def _skim(self, start: i64, may_defer: bool) -> int:
        """The shape of the location whose `loc` is at `start`; 0 if only the parser can judge it.

        With `may_defer`, a lone alias need not be defined yet.
        """
        reader = self.reader
        codes = reader.codes
        at = start + _KEYWORD_LENGTH
        shape = level = self.depth = 0
        while shape == 0 or level > 0:
            code = codes[at]
            at += 1
            if code == ord('"'):
                at = _plain_string_end(codes, at)
            elif ord("0") <= code <= ord("9"):
                end = digits_end(codes, at)
                is_plain = end - at < _MAX_DIGITS and word_end(codes, end) == end
                code, at = ord("0"), end if is_plain else 0
            elif code == ord("#"):
                end = name_end(codes, at)
                is_lone = shape == ord("(") and codes[end] == ord(")")
                if not (is_lone and may_defer):
                    depth = reader.location_alias_depth(reader.text[at - 1 : end])
                    self.depth = max(self.depth, level + depth)
                    end = end if depth >= 0 else 0
                at = end
            elif code == ord("(") or code == ord("["):
                level += 1
                self.depth = max(self.depth, level)
            elif code == ord(")") or code == ord("]"):
                level -= 1
            elif code == ord("<") or code == ord("/") or not ord(" ") <= code < FOREIGN:
                return 0
            shape = shape * FOREIGN + code
            if at == 0 or (shape > _POSITION and shape > _MAX_SHAPE):
                return 0
        self.end = at
        return shape if reader.depth + self.depth < MAX_NESTING else 0

    def learn(self, start: int) -> None:
        """The parser has just accepted the location whose `loc` is at `start`."""
        shape = self._skim(start, may_defer=True)
        if shape and self.end == self.reader.previous_end:
            self.shapes.add(shape)

    def recognize(self, start: i64) -> Location | None:
        """The location of an op or argument, if its shape is known. It stops at `end`."""
        shape = self._skim(start, may_defer=True)
        if shape not in self.shapes:
            return None
        if shape != _ALIAS:
            return LateLocation(self.reader, start)
        name_start = start + _KEYWORD_LENGTH + 1
        name = self.reader.text[name_start : self.end - 1]
        if len(name) == 1 or "." in name:
            return None  # no alias is called that
        return self.reader.location_aliases.mention(name, name_start)

    def replay_aliases(self) -> None:
        """Pass over lines such as `#loc3 = loc("k.py":7:4)` while their shapes are known."""
        reader = self.reader
        codes = reader.codes
        at: i64 = reader.start
        done: i64 = 0
        while codes[at] == ord("#"):
            end = name_end(codes, at + 1)
            start = end + len(" = ")
            if end == at + 1 or not stands_at(codes, end, b" = loc("):
                break
            name = reader.text[at:end]
            if self._skim(start, may_defer=False) not in self.shapes:
                break
            if "." in name or name in reader.aliases:
                break
            location = reader.location_aliases.mention(name, at)
            if location.start:
                break
            location.start, location.depth = start, self.depth - 1
            done, at = self.end, blanks_end(codes, self.end)
        if done:
            reader.seek(done)

    def read(self, start: int) -> Location:
        """The location, known to be valid, whose `loc` is at `start`."""
        inside = start + _KEYWORD_LENGTH + 1
        if self._skim(start, may_defer=True) == _POSITION:  # nearly all are
            file, line, column = self.reader.text[inside : self.end - 1].rsplit(":", 2)
            return file_location(file[1:-1], int(line), int(column))
        reader = self.reader.fork()
        reader.seek(inside)
        location: Location = LOCATION.read(reader)
        return location
