"""Splits LLVM IR into tokens, and holds what the grammar's actions share."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, filterfalse

from barrierc.hints import Any, Final, i64
from barrierc.ir.builtin.locations import Source
from barrierc.ir.builtin.spelling import DIGITS, LETTERS, from_bytes, to_bytes
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lexer import END_KEY, MAX_NESTING, STRING_KEY, digits_end, identify
from barrierc.syntax.reader import Reader
from barrierc.targets.llvmir.read.parse.entities import Constant, Module, Node, Symbol

# A token's key is its spelling if it is a word or punctuation, and otherwise one of these.
LOCAL_KEY: Final = "<local>"
GLOBAL_KEY: Final = "<global>"
COMDAT_KEY: Final = "<comdat>"
LABEL_KEY: Final = "<label>"
NUMBER_KEY: Final = "<number>"
GROUP_KEY: Final = "<group>"  # `#0`
RECORD_KEY: Final = "<record>"  # `#dbg_value`
NODE_KEY: Final = "<node>"  # `!0`
NODE_KIND_KEY: Final = "<node kind>"  # `!DIFile`, before a parenthesis
METADATA_NAME_KEY: Final = "<metadata name>"  # `!dbg`
METADATA_STRING_KEY: Final = "<metadata string>"
ATTACHED_KEY: Final = "<attached>"  # `, !dbg`

MAX_LINE: Final = 20_000  # that a memo looks at

_END: Final = 0xFF
_NAME: Final = 1
_DIGIT: Final = 2
_SPACE: Final = 4
_PUNCTUATION: Final = 8
_HEX_DIGITS: Final = b"0123456789abcdefABCDEF"
_CLOSERS: Final = {"<": ">", "[": "]", "{": "}"}
_NAMELESS: Final = "mlir.llvm.nameless_global"


def _character_classes() -> bytes:
    members = {
        _NAME: LETTERS + DIGITS + "-$._",
        _DIGIT: DIGITS,
        _SPACE: " \t\r\n\0",
        _PUNCTUATION: "=()[]{}<>*|",
    }
    classes = bytearray(256)
    for bit, characters in members.items():
        for character in characters:
            classes[ord(character)] |= bit
    return bytes(classes)


_CLASSES: Final = _character_classes()
_CHARACTERS: Final = [chr(code) for code in range(256)]
_SIGILS: Final = {"%": LOCAL_KEY, "@": GLOBAL_KEY, "$": COMDAT_KEY}


def _is(codes: bytes, at: i64, kind: i64) -> bool:
    classes: i64 = _CLASSES[codes[at]]
    return classes & kind != 0


def name_end(codes: bytes, at: i64) -> i64:
    while _is(codes, at, _NAME):
        at += 1
    return at


def _metadata_name_end(codes: bytes, at: i64) -> i64:
    while _is(codes, at, _NAME) or codes[at] == ord("\\"):
        at += 1
    return at


def _is_number(codes: bytes, at: i64) -> bool:
    """Besides digits, there are `-1`, `+inf`, and `u0x`, `s0x` or `f0x` before bits."""
    first = codes[at]
    if _is(codes, at, _DIGIT) or first == ord("-") or first == ord("+"):
        return True
    has_prefix = first == ord("u") or first == ord("s") or first == ord("f")
    return has_prefix and codes[at + 1] == ord("0") and codes[at + 2] == ord("x")


def unescape(body: str) -> str:
    """LLVM's escapes are `\\\\` and two hexadecimal digits. Any other backslash is itself."""
    if "\\" not in body:
        return body
    data, pieces, at = to_bytes(body), [], 0
    while (escape := data.find(b"\\", at)) >= 0:
        pieces.append(data[at:escape])
        digits = data[escape + 1 : escape + 3]
        if len(digits) == 2 and not digits.strip(_HEX_DIGITS):
            pieces.append(bytes([int(digits, 16)]))
            at = escape + 3
        else:
            pieces.append(b"\\")
            at = escape + (2 if digits.startswith(b"\\") else 1)
    pieces.append(data[at:])
    return from_bytes(b"".join(pieces))


def local_name(spelling: str) -> str:
    """For a name without its sigil or colon. `%"7"` keeps a quote, as it is not `%7`."""
    if not spelling.startswith('"'):
        return spelling
    name = unescape(spelling[1:-1])
    return '"' + name if name.isdigit() else name


class IRReader(Reader):
    def __init__(self, source: Source, literal_structs: bool) -> None:
        super().__init__(source)
        self.literal_structs = literal_structs  # whether identified structs lose their names
        self.module = Module(source.name)
        self.symbol = Symbol("", [], 0)  # the one being parsed
        self.names: list[str] = []  # of the statement being parsed
        self.type_holes: list[int] = []  # those of them that name types
        self.location_offset = -1  # of its `, !dbg`
        self.nodes: dict[str, Node] = {}
        self.constants: dict[tuple[Any, ...], Constant] = {}
        self.addresses: dict[Constant, int] = {}  # of symbols, with the offset of the first use
        self.nameless: dict[str, str] = {}  # the names given to numbered symbols
        self.spare_names: Iterator[str] = iter(())
        self.known_types: dict[str, tuple[Any, int]] = {}  # for `nested`
        self.known_values: dict[str, tuple[Any, int]] = {}

    def advance(self) -> None:
        codes = self.codes
        self.previous_end = self.end
        start = self.start = self._blanks_end(self.end)
        first = _CHARACTERS[codes[start]]
        self.is_word = False
        if _is(codes, start, _PUNCTUATION):
            self.key = self.spelling = first
            self.end = start + 1
        elif first == ",":
            self._comma(start)
        elif first in _SIGILS:
            self._named(first, start)
        elif _is(codes, start, _NAME) or first == "+":
            self._word_or_number(start)
        elif first == "!":
            self._metadata(start)
        elif first == '"':
            end = self._string_end(start)
            is_label = codes[end] == ord(":")
            self._token(LABEL_KEY if is_label else STRING_KEY, end + 1 if is_label else end)
        elif first == "#":
            is_group = _is(codes, start + 1, _DIGIT)
            self._token(GROUP_KEY if is_group else RECORD_KEY, name_end(codes, start + 1))
        elif codes[start] == _END:
            self._token(END_KEY, start)
        else:
            raise self.error_at(start, "unexpected character", identify(self.text[start]))

    def _blanks_end(self, at: i64) -> i64:
        codes = self.codes
        while True:
            while _is(codes, at, _SPACE):
                at += 1
            # A line that starts with `^` is the summary for ThinLTO, which LLVM skips too.
            if codes[at] == ord(";") or (codes[at] == ord("^") and codes[at - 1] == ord("\n")):
                while codes[at] != ord("\n") and codes[at] != ord("\r") and codes[at] != _END:
                    at += 1
            elif codes[at] == ord("/") and codes[at + 1] == ord("*"):
                end = self.text.find("*/", at + 2)
                if end < 0:
                    raise self.error_at(at, "unterminated comment")
                at = end + 2
            else:
                return at

    def _string_end(self, start: int) -> int:
        end = self.text.find('"', start + 1)
        if end < 0:
            raise self.error_at(start, "end of file in string constant")
        return end + 1

    def _comma(self, start: i64) -> None:
        codes = self.codes
        at = self._blanks_end(start + 1)
        if codes[at] == ord("!") and not _is(codes, at + 1, _DIGIT):
            end = _metadata_name_end(codes, at + 1)
            if end > at + 1 and codes[self._blanks_end(end)] != ord("("):
                self.key, self.end, self.spelling = ATTACHED_KEY, end, self.text[at:end]
                return
        self.key = self.spelling = ","
        self.end = start + 1

    def _named(self, sigil: str, start: i64) -> None:
        codes = self.codes
        is_quoted = codes[start + 1] == ord('"')
        end = self._string_end(start + 1) if is_quoted else name_end(codes, start + 1)
        if end == start + 1 or (is_quoted and end == start + 3):
            raise self.error_at(start, f"expected a name after '{sigil}'")
        if sigil == "$" and codes[end] == ord(":"):
            self._token(LABEL_KEY, end + 1)
        else:
            self._token(_SIGILS[sigil], end)

    def _word_or_number(self, start: i64) -> None:
        codes = self.codes
        end = name_end(codes, start + 1)
        if codes[end] == ord(":"):
            self._token(LABEL_KEY, end + 1)
        elif _is_number(codes, start):
            has_exponent = codes[end] == ord("+") and _is(codes, end + 1, _DIGIT)
            self._token(NUMBER_KEY, digits_end(codes, end + 1) if has_exponent else end)
        else:
            self.is_word = True
            self.end = end
            self.key = self.spelling = self.text[start:end]

    def _metadata(self, start: i64) -> None:
        codes = self.codes
        after = self._blanks_end(start + 1)
        if codes[after] == ord("{"):
            self._token("!{", after + 1)
        elif codes[start + 1] == ord('"'):
            self._token(METADATA_STRING_KEY, self._string_end(start + 1))
        elif _is(codes, start + 1, _DIGIT):
            self._token(NODE_KEY, digits_end(codes, start + 1))
        else:
            end = _metadata_name_end(codes, start + 1)
            if end == start + 1:
                raise self.error_at(start, "expected metadata after '!'")
            is_kind = codes[self._blanks_end(end)] == ord("(")
            self._token(NODE_KIND_KEY if is_kind else METADATA_NAME_KEY, end)

    def nested(self, rule: Notation, known: dict[str, tuple[Any, int]]) -> Any:
        """Read a rule one level down. A text that ends at its first closer is read only once.

        `known` holds the value of each such text, and how deep it nests.
        """
        start, closer = self.start, _CLOSERS.get(self.key)
        end = self.text.find(closer, start, start + MAX_LINE) + 1 if closer else 0
        text = self.text[start:end]
        found = known.get(text)
        if found is not None and self.depth + found[1] <= MAX_NESTING:
            self.deepest = max(self.deepest, self.depth + found[1])
            self.seek(end)
            return found[0]
        outer, self.deepest = self.deepest, self.depth
        self.descend()
        value = rule.read(self)
        self.ascend()
        if self.previous_end == end and "%" not in text:
            known[text] = (value, self.deepest - self.depth)
        self.deepest = max(self.deepest, outer)
        return value

    # Names

    def take_hole(self) -> int:
        """Take a local name, and give its place among those of the statement."""
        self.names.append(local_name(self.take()[1:]))
        return len(self.names) - 1

    def take_symbol_name(self) -> str:
        """MLIR has no nameless symbols, so `@0` gets a name that the text lacks."""
        name = self.take()[1:]
        if name.startswith('"'):
            return unescape(name[1:-1])
        if not name.isdigit():
            return name
        if not self.nameless:
            taken = self._names_like_nameless() if _NAMELESS in self.text else set()
            self.spare_names = filterfalse(
                taken.__contains__, map(f"{_NAMELESS}_{{}}".format, count())
            )
        if name not in self.nameless:
            self.nameless[name] = next(self.spare_names)
        return self.nameless[name]

    def _names_like_nameless(self) -> set[str]:
        import re

        return set(re.findall(rf"(?m)^[ \t]*@({_NAMELESS}_\w+)", self.text))

    def node(self, number: str, offset: int) -> Node:
        """The node `!number`, which may be defined later."""
        node = self.nodes.get(number)
        if node is None:
            node = self.nodes[number] = Node(offset, "", [], {})
            node.is_defined = False
        return node
