"""Splits MLIR text into tokens, one at a time."""

from __future__ import annotations

from io import BytesIO

from barrierc.hints import Final, i64
from barrierc.ir.builtin.locations import Source, SourceOffset
from barrierc.ir.builtin.spelling import DIGITS, LETTERS, MAX_DECIMAL_LENGTH, from_bytes, to_bytes
from barrierc.ir.builtin.types import MAX_INTEGER_WIDTH
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError

# A token's key is its spelling if it is a word or punctuation, and otherwise one of these.
END_KEY: Final = "<end>"
VALUE_KEY: Final = "<value>"
BLOCK_KEY: Final = "<block>"
SYMBOL_KEY: Final = "<symbol>"
HASH_KEY: Final = "<hash>"
BANG_KEY: Final = "<bang>"
STRING_KEY: Final = "<string>"
INTEGER_KEY: Final = "<integer>"
FLOAT_KEY: Final = "<float>"

MAX_NESTING: Final = 500  # regions, types and attributes together
TOO_DEEP: Final = f"nesting is deeper than {MAX_NESTING} levels"
_MAX_HEX_LENGTH: Final = len("0x") + MAX_INTEGER_WIDTH // 4 + 1
_MAX_INT64: Final = (1 << 63) - 1
FOREIGN: Final = 0x80
_END: Final = 0xFF
_ENCODED_AT_ONCE: Final = 1 << 16

_WORD_START: Final = 1
_WORD: Final = 2
_NAME: Final = 4
_DIGIT: Final = 8
_HEX: Final = 16
_SPACE: Final = 32
_PUNCTUATION: Final = 64
_LONG_START: Final = 128

_LONG_PUNCTUATION: Final = {"-": "->", ":": "::", "{": "{-#", "#": "#-}", ".": "..."}


def _character_classes() -> bytes:
    members = {
        _WORD_START: LETTERS + "_",
        _WORD: LETTERS + DIGITS + "_$.",
        _NAME: LETTERS + DIGITS + "_$.-",
        _DIGIT: DIGITS,
        _HEX: DIGITS + "abcdefABCDEF",
        _SPACE: " \t\r\n\0",
        _PUNCTUATION: ":,()[]{}<>=+-*?|/",
        _LONG_START: "".join(_LONG_PUNCTUATION),
    }
    classes = bytearray(256)
    for bit, characters in members.items():
        for character in characters:
            classes[ord(character)] |= bit
    return bytes(classes)


_CLASSES: Final = _character_classes()
_CHARACTERS: Final = [chr(code) for code in range(256)]  # these know their hashes already
_SIGILS: Final = {"^": BLOCK_KEY, "#": HASH_KEY, "!": BANG_KEY}
_BAD_NAMES: Final = {
    VALUE_KEY: "invalid SSA name",
    BLOCK_KEY: "invalid block name",
    HASH_KEY: "invalid attribute name",
    BANG_KEY: "invalid type identifier",
}
_ESCAPES: Final = {"n": b"\n", "t": b"\t", '"': b'"', "\\": b"\\"}
_IRREGULAR: Final = "\\\n\v\f"  # in a string
_LONG_STRING: Final = 200  # is searched for those, which is quicker than reading it
_LONGEST_SPELLING: Final = 1 << 16  # of a string, which only `take` copies whole
_CLOSERS: Final = {"<": ">", "(": ")", "[": "]", "{": "}"}
_BRACKETS_PER_LEVEL: Final = 3  # at most; `!llvm.struct<(` opens two


def character_codes(text: str) -> bytes:
    """A byte per character, `FOREIGN` for any outside ASCII, and then `_END` for lookahead.

    Compiled code indexes bytes much faster than it does a string.
    """
    if not text.isascii():
        import re

        text = re.sub("[^\0-\x7f]", chr(FOREIGN), text)
    codes = BytesIO()  # which grows in place, where a concatenation would copy all
    for start in range(0, len(text), _ENCODED_AT_ONCE):
        codes.write(text[start : start + _ENCODED_AT_ONCE].encode("latin-1"))
    codes.write(bytes([_END] * 4))
    return codes.getvalue()


def _is(codes: bytes, at: i64, kind: i64) -> bool:
    classes: i64 = _CLASSES[codes[at]]
    return classes & kind != 0


def _skip(codes: bytes, at: i64, kind: i64) -> i64:
    classes = _CLASSES
    while classes[codes[at]] & kind:
        at += 1
    return at


def stands_at(codes: bytes, at: i64, text: bytes) -> bool:
    """Whether `text` comes next. The `_END` marks stop the comparison at the end."""
    length: i64 = len(text)
    index: i64 = 0
    while index < length:
        if codes[at + index] != text[index]:
            return False
        index += 1
    return True


def digits_end(codes: bytes, at: i64) -> i64:
    return _skip(codes, at, _DIGIT)


def decimal_value(codes: bytes, at: i64, end: i64) -> i64:
    """What these digits say; -1 if that does not fit a signed 64-bit integer."""
    value: i64 = 0
    while at < end:
        digit: i64 = codes[at] - ord("0")
        if value > (_MAX_INT64 - digit) // 10:
            return -1
        value = value * 10 + digit
        at += 1
    return value


def word_end(codes: bytes, at: i64) -> i64:
    return _skip(codes, at, _WORD)


def name_end(codes: bytes, at: i64) -> i64:
    """Where the name after a sigil ends. One that starts with a digit is all digits."""
    end = _skip(codes, at, _DIGIT)
    return end if end > at else _skip(codes, at, _NAME)


def value_name_end(codes: bytes, at: i64) -> i64:
    """As `name_end`, but taking in the `#1` that picks one of several results."""
    end = name_end(codes, at)
    if codes[end] == ord("#") and end > at and _is(codes, end + 1, _DIGIT):
        return digits_end(codes, end + 1)
    return end


def number_end(codes: bytes, start: i64) -> i64:
    end = digits_end(codes, start)
    if codes[start] == ord("0") and codes[start + 1] == ord("x") and _is(codes, start + 2, _HEX):
        return _skip(codes, start + 2, _HEX)
    if codes[end] != ord("."):
        return end
    end = digits_end(codes, end + 1)
    if codes[end] == ord("e") or codes[end] == ord("E"):
        signed = codes[end + 1] == ord("-") or codes[end + 1] == ord("+")
        exponent = end + 2 if signed else end + 1
        if _is(codes, exponent, _DIGIT):
            return digits_end(codes, exponent)
    return end


def blanks_end(codes: bytes, at: i64) -> i64:
    """The next position that is neither white space nor in a comment."""
    while True:
        at = _skip(codes, at, _SPACE)
        if codes[at] != ord("/") or codes[at + 1] != ord("/"):
            return at
        while codes[at] != ord("\n") and codes[at] != ord("\r") and codes[at] != _END:
            at += 1


def identify(character: str) -> str:
    """Names a character that is invisible, or that may look like one of MLIR's."""
    if character == "\x1b":
        return "that is the start of a terminal's colour code; save the text without colours"
    if 0xDC80 <= ord(character) <= 0xDCFF:  # as `from_bytes` holds it
        return f"that is the byte 0x{to_bytes(character)[0]:02X}, which is not UTF-8"
    if character.isascii() and character.isprintable():
        return ""
    import unicodedata

    return f"that is U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()


class Lexer:
    """The present token is `text[start:end]`; the one before it ended at `previous_end`."""

    def __init__(self, source: Source, codes: bytes = b"") -> None:
        """`codes` are those of the source, where they are already at hand."""
        self.source = source
        self.text = source.text
        self.codes = codes or character_codes(source.text)
        self.key = END_KEY
        self.spelling = ""
        self.is_word = False
        self.start = 0
        self.end = 0
        self.previous_end = 0

    def error_at(self, offset: int, message: str, help: str = "") -> DiagnosticError:
        return DiagnosticError(Diagnostic(SourceOffset(self.source, offset), message, help=[help]))

    def error(self, message: str, help: str = "") -> DiagnosticError:
        """An error at the present token."""
        return self.error_at(max(0, min(self.start, len(self.text) - 1)), message, help)

    def missing(self, message: str, help: str = "") -> DiagnosticError:
        """An error just after the previous token, where something else should have come."""
        if self.previous_end == 0:
            return self.error(message, help)
        return self.error_at(self.previous_end, message, help)

    def touches(self, character: str) -> bool:
        """Whether this character follows the present token with no space between."""
        return self.codes[self.end] == ord(character)

    def seek(self, offset: int) -> None:
        """Go on as if the previous token had ended at `offset`."""
        self.end = offset
        self.advance()

    def peek(self) -> str:
        """The word or the one character that begins the token after the present one."""
        start = blanks_end(self.codes, self.end)
        return self.text[start : max(word_end(self.codes, start), start + 1)]

    def take(self) -> str:
        spelling = self.spelling
        if len(spelling) == _LONGEST_SPELLING:
            spelling = self.text[self.start : self.end]
        self.advance()
        return spelling

    def accept(self, key: str) -> bool:
        if self.key != key:
            return False
        self.advance()
        return True

    def expect(self, key: str, context: str = "") -> None:
        if not self.accept(key):
            raise self.missing(f"expected '{key}'{context}")

    def advance(self) -> None:
        codes = self.codes
        self.previous_end = self.end
        start = self.start = blanks_end(codes, self.end)
        self.is_word = _is(codes, start, _WORD_START)
        if self.is_word:
            self.end = word_end(codes, start)
            self.key = self.spelling = self.text[start : self.end]
        elif codes[start] == ord("%"):
            self._name(VALUE_KEY, value_name_end(codes, start + 1))
        elif _is(codes, start, _DIGIT):
            self._number(start)
        elif codes[start] == _END:
            self._token(END_KEY, start)
        else:
            self._symbol(_CHARACTERS[codes[start]], start)

    def _token(self, key: str, end: int) -> None:
        self.key = key
        self.end = end
        self.spelling = self.text[self.start : end]

    def _name(self, key: str, end: int) -> None:
        if end == self.start + 1:
            raise self.error_at(self.start, _BAD_NAMES[key])
        self._token(key, end)

    def _symbol(self, first: str, start: int) -> None:
        codes = self.codes
        longer = _LONG_PUNCTUATION[first] if _is(codes, start, _LONG_START) else ""
        if (
            longer
            and codes[start + 1] == ord(longer[1])
            and self.text[start : start + len(longer)] == longer
        ):
            self._token(longer, start + len(longer))
        elif _is(codes, start, _PUNCTUATION):
            self.key = self.spelling = first
            self.end = start + 1
        elif first in _SIGILS:
            self._name(_SIGILS[first], name_end(codes, start + 1))
        elif first == '"':
            self.key, self.end = STRING_KEY, self.string_end(start)
            self.spelling = self.text[start : min(self.end, start + _LONGEST_SPELLING)]
        elif first != "@":
            raise self.error_at(start, "unexpected character", identify(self.text[start]))
        elif codes[start + 1] == ord('"'):
            self._token(SYMBOL_KEY, self.string_end(start + 1))
        elif _is(codes, start + 1, _WORD_START):
            self._token(SYMBOL_KEY, word_end(codes, start + 1))
        else:
            raise self.error_at(start + 1, "@ identifier expected to start with letter or '_'")

    def _number(self, start: int) -> None:
        end = number_end(self.codes, start)
        key = FLOAT_KEY if self.codes[digits_end(self.codes, start)] == ord(".") else INTEGER_KEY
        limit = _MAX_HEX_LENGTH if self.codes[start + 1] == ord("x") else MAX_DECIMAL_LENGTH
        if end - start > limit:
            raise self.error_at(start, f"number is longer than {limit} characters")
        self._token(key, end)

    def string_end(self, start: int) -> int:
        """Where the string literal that opens at `start` ends."""
        text, codes = self.text, self.codes
        at = start + 1
        close = text.find('"', at)
        if close - at > _LONG_STRING and all(
            [text.find(each, at, close) < 0 for each in _IRREGULAR]
        ):
            return close + 1
        while at < len(text):
            code = codes[at]
            if code == ord('"'):
                return at + 1
            if ord("\n") <= code <= ord("\f"):
                break
            if code != ord("\\"):
                at += 1
            elif text[at + 1 : at + 2] in _ESCAPES:
                at += 2
            elif _is(codes, at + 1, _HEX) and _is(codes, at + 2, _HEX):
                at += 3
            else:
                raise self.error_at(at, "unknown escape in string literal")
        raise self.error_at(min(at, len(text) - 1), "expected '\"' in string literal")

    def body_end(self, start: int) -> int:
        """Where the `<...>` that opens at `start` ends, going by its brackets alone."""
        text, codes = self.text, self.codes
        opened: list[str] = []
        at = start
        while at < len(text):
            at = _skip(codes, at, _WORD | _SPACE)
            character = _CHARACTERS[codes[at]]
            if character == '"':
                at = self.string_end(at)
                continue
            at += 1
            if character in _CLOSERS:
                opened.append(character)
                if len(opened) > _BRACKETS_PER_LEVEL * MAX_NESTING:
                    raise self.error_at(at - 1, TOO_DEEP)
            elif character == "-" and codes[at] == ord(">"):
                at += 1
            elif character == "/" and codes[at] == ord("/"):
                at = blanks_end(codes, at - 1)
            elif character in ">)]}":
                if _CLOSERS[opened[-1]] != character:
                    break
                opened.pop()
                if not opened:
                    return at
        raise self.error_at(start, f"unbalanced '{opened[-1]}' character in pretty dialect name")


def unquote(literal: str) -> str:
    """The text of a string literal that the lexer has accepted."""
    body = literal[1:-1]
    if "\\" not in body:
        return body
    pieces: list[bytes] = []
    at = 0
    while (escape := body.find("\\", at)) >= 0:
        pieces.append(to_bytes(body[at:escape]))
        named = _ESCAPES.get(body[escape + 1])
        at = escape + (3 if named is None else 2)
        pieces.append(bytes.fromhex(body[escape + 1 : at]) if named is None else named)
    pieces.append(to_bytes(body[at:]))
    return from_bytes(b"".join(pieces))
