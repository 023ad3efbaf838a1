"""The grammar of LLVM IR, and its terminals that are one token or one of some words."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from barrierc.hints import Any, Final
from barrierc.ir.builtin.spelling import MAX_DECIMAL_LENGTH
from barrierc.ir.builtin.types import MAX_INTEGER_WIDTH
from barrierc.ir.diagnostics import Invalid, suggestion
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.lexer import STRING_KEY
from barrierc.syntax.reader import Reader
from barrierc.targets.llvmir.read.parse.lexer import (
    ATTACHED_KEY,
    COMDAT_KEY,
    GLOBAL_KEY,
    GROUP_KEY,
    LABEL_KEY,
    LOCAL_KEY,
    METADATA_NAME_KEY,
    NODE_KEY,
    NODE_KIND_KEY,
    NUMBER_KEY,
    RECORD_KEY,
    IRReader,
    local_name,
    unescape,
)

GRAMMAR: Final = Grammar(
    "llvmir",
    names_op=False,
    wrong={
        "entity": "expected top-level entity",
        "statement": "expected instruction opcode",
        "statement instruction": "expected instruction opcode",
        "variable VARIABLE_KIND": "expected 'global', 'constant', 'alias' or 'ifunc'",
        "node_definition compound_metadata": "expected metadata node",
    },
)


class Terminal(Notation):
    """Starts at a token whose key passes `test`, and is read by `take`."""

    def __init__(
        self, noun: str, test: Callable[[str], bool], take: Callable[[IRReader], Any], order: int
    ) -> None:
        self.noun = noun
        self.test = test
        self.take = take
        self.order = order
        self.words: list[str] = []
        self.last_key = ""  # which passed the test

    def starts(self, reader: Reader) -> bool:
        return self.test(reader.key)

    def rank(self) -> int:
        return self.order

    def read(self, reader: Reader) -> Any:
        assert isinstance(reader, IRReader)
        if reader.key is not self.last_key:
            if not self.test(reader.key):
                help = suggestion(reader.spelling, self.words) if reader.is_word else ""
                raise reader.error(f"expected {self.noun}", help)
            self.last_key = reader.key
        return self.take(reader)


def terminal(
    name: str,
    noun: str,
    test: Callable[[str], bool],
    take: Callable[[IRReader], Any],
    order: int = 0,
) -> Terminal:
    """Where two could start, that of the lower `order` is taken."""
    made = GRAMMAR.notations[name] = Terminal(noun, test, take, order)
    return made


def take_spelling(reader: IRReader) -> str:
    return reader.take()


def words(name: str, noun: str, listed: Iterable[str]) -> list[str]:
    choices = list(listed)
    terminal(name, noun, set(choices).__contains__, take_spelling).words = choices
    return choices


def token(name: str, noun: str, key: str, take: Callable[[IRReader], Any]) -> None:
    terminal(name, noun, key.__eq__, take)


def is_word(key: str) -> bool:
    return key[0].isalpha() or key[0] == "_"


def integer_of(spelling: str) -> int:
    """`u0x` and `s0x` come before the bits of an unsigned and a signed number."""
    is_hex = spelling.startswith(("u0x", "s0x"))
    limit = MAX_INTEGER_WIDTH // 4 if is_hex else MAX_DECIMAL_LENGTH
    if len(spelling) > limit:
        raise Invalid(f"number is longer than {limit} characters")
    digits = spelling[3:] if is_hex else spelling.removeprefix("-")
    if not digits or digits.strip("0123456789abcdefABCDEF" if is_hex else "0123456789"):
        raise Invalid(f"expected an integer, but got '{spelling}'")
    if not is_hex:
        return int(spelling)
    value = int(digits, 16)
    return value - (1 << value.bit_length()) if value and spelling[0] == "s" else value


def _take_long_integer(reader: IRReader) -> int:
    return integer_of(reader.take())


def _take_integer(reader: IRReader) -> int:
    value = _take_long_integer(reader)
    if value.bit_length() > 64:
        raise Invalid("expected a number that fits 64 bits")
    return value


def _take_string(reader: IRReader) -> str:
    return unescape(reader.take()[1:-1])


def _take_name(reader: IRReader) -> str:
    name = reader.take()[1:]
    return unescape(name[1:-1] if name.startswith('"') else name)


def _take_attached(reader: IRReader) -> str:
    if reader.spelling == "!dbg":
        reader.location_offset = reader.start
    return _take_name(reader)


def _take_group(reader: IRReader) -> int:
    return integer_of(reader.take()[1:])


def _take_parameter_name(reader: IRReader) -> str:
    return local_name(reader.take()[1:])


def _take_hole(reader: IRReader) -> int:
    return reader.take_hole()


def _take_symbol_name(reader: IRReader) -> str:
    return reader.take_symbol_name()


token("INTEGER", "integer", NUMBER_KEY, _take_integer)
token("BOUND", "integer", NUMBER_KEY, _take_long_integer)
token("STRING", "string constant", STRING_KEY, _take_string)
token("LOCAL", "a '%' name", LOCAL_KEY, _take_hole)
token("PARAMETER_NAME", "a '%' name", LOCAL_KEY, _take_parameter_name)
token("GLOBAL", "an '@' name", GLOBAL_KEY, _take_symbol_name)
token("COMDAT_NAME", "comdat variable", COMDAT_KEY, _take_name)
token("GROUP", "attribute group id", GROUP_KEY, _take_group)
token("RECORD_KIND", "debug record", RECORD_KEY, _take_name)
token("FIELD_NAME", "field label", LABEL_KEY, take_spelling)
token("NODE_NUMBER", "metadata number", NODE_KEY, _take_name)
token("NODE_KIND", "metadata node", NODE_KIND_KEY, _take_name)
token("METADATA_NAME", "metadata name", METADATA_NAME_KEY, _take_name)
token("ATTACHED", "metadata after comma", ATTACHED_KEY, _take_attached)
terminal("NEW_WORD", "a keyword", is_word, take_spelling, order=1)
