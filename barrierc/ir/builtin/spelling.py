"""How types and attributes turn into text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from barrierc.hints import Any, Final, mypyc_attr
from barrierc.ir.recursion import DeepRecursion

LETTERS: Final = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
DIGITS: Final = "0123456789"
WORD_CHARACTERS: Final = LETTERS + DIGITS + "_$."
_IN_WORDS: Final = bytes([chr(code) in WORD_CHARACTERS for code in range(128)])
MAX_UNALIASED_TEXT: Final = 1 << 24
MAX_DECIMAL_LENGTH: Final = 3000  # converting decimal digits takes quadratic time
MOST_SPELLED_ELEMENTS: Final = 100  # more are printed as hexadecimal bytes
NO_LIMIT: Final = -1


@mypyc_attr(allow_interpreted_subclasses=True, weakrefs=True)
class Term:
    """A type or an attribute. Terms are immutable and interned, so `is` compares them."""

    is_large = False  # then it is interned only for as long as something else holds it

    def spell(self, printer: TermPrinter) -> str:
        """The full text. Nested terms go through `printer`, which may alias them."""
        raise NotImplementedError

    def spell_untyped(self, printer: TermPrinter) -> str:
        """The text without a trailing `: type`, for places where the type is implied."""
        return self.spell(printer)

    def spell_stripped(self, printer: TermPrinter) -> str:
        """The text without its dialect and mnemonic, for places where those are implied."""
        return self.spell(printer)

    def alias(self) -> str:
        """The name under which a printed file hoists this term to its top, if any."""
        return ""

    def has_default_type(self) -> bool:
        """Whether the untyped text reads back as this very term."""
        return False

    def __str__(self) -> str:
        try:
            return TermPrinter().text(self)
        except RecursionError:
            with DeepRecursion():
                return TermPrinter().text(self)

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> Any:
        raise TypeError("cannot pickle a type or attribute on its own; pickle its text")

    def __copy__(self) -> Term:
        return self

    def __deepcopy__(self, memo: object) -> Term:
        return self


@mypyc_attr(allow_interpreted_subclasses=True)
class TermPrinter:
    """Spells terms in full. The file printer extends it with aliases."""

    def __init__(self) -> None:
        self.open_terms: list[Term] = []  # recursive terms whose body is being spelled
        self.distinct_numbers: dict[Term, int] = {}
        self.resources: dict[str, Term] = {}  # the resource handles that the text names
        self.elide_above = NO_LIMIT  # these two count the elements of a constant
        self.hex_above = MOST_SPELLED_ELEMENTS
        self.pretty_locations = False  # for people: the parser cannot read them

    def text(self, term: Term) -> str:
        text = term.spell(self)
        if len(text) > MAX_UNALIASED_TEXT and term.alias():
            # Aliases share their parts, so that written out a few of them may be any size.
            raise MemoryError(f"a #{term.alias()} is too long to print without aliases")
        return text

    def alias_of(self, term: Term) -> str:
        """The `#name` or `!name` that stands for the term; empty where it is spelled out."""
        return ""

    def texts(self, terms: Iterable[Term]) -> str:
        return ", ".join([self.text(term) for term in terms])

    def untyped(self, term: Term) -> str:
        return self.alias_of(term) or term.spell_untyped(self)

    def stripped(self, term: Term) -> str:
        return self.alias_of(term) or term.spell_stripped(self)

    def brief(self, term: Term) -> str:
        """Leave out the type of an i64 or f64 number, as array elements do."""
        return self.untyped(term) if term.has_default_type() else self.text(term)

    def hex_string(self, data: bytes) -> str:
        return f'"0x{hex_digits(data)}"'

    def result_types(self, types: Sequence[Term]) -> str:
        """What follows `->`: parentheses are needed except around one non-function type."""
        text = self.texts(types)
        return text if len(types) == 1 and not text.startswith("(") else f"({text})"

    def function_type(self, inputs: Sequence[Term], results: Sequence[Term]) -> str:
        return f"({self.texts(inputs)}) -> {self.result_types(results)}"


def to_bytes(text: str) -> bytes:
    """MLIR strings are bytes; those that are not UTF-8 are held as lone surrogates."""
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def quote(text: str) -> str:
    """A string literal. MLIR and LLVM IR escape alike."""
    if text.isascii() and text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return quote_bytes(to_bytes(text))


def quote_bytes(data: bytes) -> str:
    return '"' + data.decode("latin-1").translate(_ESCAPED) + '"'


def _escape(byte: int) -> str:
    if byte == ord("\\"):
        return "\\\\"
    return chr(byte) if 32 <= byte < 127 and byte != ord('"') else f"\\{byte:02X}"


_ESCAPED: Final = [_escape(byte) for byte in range(256)]


def hex_digits(data: bytes) -> str:
    return data.hex().upper()


def number_text(value: int) -> str:
    """For any integer that the input may have chosen: a very long one is in hexadecimal."""
    return str(value) if value.bit_length() < 3 * MAX_DECIMAL_LENGTH else hex(value)


def is_word(text: str) -> bool:
    for index in range(len(text)):
        code = ord(text[index])
        if code >= len(_IN_WORDS) or not _IN_WORDS[code]:
            return False
    return text != "" and text[0] not in "0123456789$."


def word_or_string(text: str) -> str:
    return text if is_word(text) else quote(text)


def symbol_text(name: str) -> str:
    return "@" + word_or_string(name)


def dialect_term_text(sigil: str, dialect: str, body: str) -> str:
    """`!dialect.body` where the lexer can find the body's end, else `!dialect<body>`."""
    rest = body.lstrip(LETTERS + DIGITS + "._")
    if body[:1].isalpha() and (not rest or (rest.startswith("<") and rest.endswith(">"))):
        return f"{sigil}{dialect}.{body}"
    return f"{sigil}{dialect}<{body}>"
