"""Notations for single tokens and plain Python values."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import wrap
from barrierc.ir.builtin.shaped import DYNAMIC, extent_text
from barrierc.ir.builtin.spelling import TermPrinter, quote, symbol_text, word_or_string
from barrierc.ir.builtin.types import INDEX, SIGNED, UNSIGNED, FloatType, IntegerType, bit_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lexer import (
    BLOCK_KEY,
    FLOAT_KEY,
    INTEGER_KEY,
    MAX_NESTING,
    STRING_KEY,
    SYMBOL_KEY,
    VALUE_KEY,
    blanks_end,
    decimal_value,
    digits_end,
    unquote,
)
from barrierc.syntax.reader import Reader, Use

MAX_RANK: Final = MAX_NESTING  # a lowering may turn each dimension into a level of nesting
TOO_MANY_DIMENSIONS: Final = f"a shape has more than {MAX_RANK} dimensions"


class Named(Notation):
    """`%value` or `^block`, as a `Use`."""

    def __init__(self, key: str, complaint: str) -> None:
        self.key = key
        self.complaint = complaint

    def starts(self, reader: Reader) -> bool:
        return reader.key == self.key

    def read(self, reader: Reader) -> Use:
        if reader.key != self.key:
            raise reader.missing(self.complaint)
        use = Use(reader.spelling, reader.start)
        reader.advance()
        return use


class Text(Notation):
    """A bare word, a string literal, or either, as a `str`."""

    def __init__(self, words: bool, strings: bool, complaint: str) -> None:
        self.words = words
        self.strings = strings
        self.complaint = complaint

    def starts(self, reader: Reader) -> bool:
        return self.words if reader.is_word else self.strings and reader.key == STRING_KEY

    def read(self, reader: Reader) -> str:
        if not self.starts(reader):
            raise reader.op_error(reader.start, self.complaint)
        return reader.take() if reader.is_word else unquote(reader.take())

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return word_or_string(value) if self.words else quote(value)

    def rank(self) -> int:
        return 1 if self.words else 0  # a word is a type or an enum case before it is just a word


class SymbolName(Notation):
    def starts(self, reader: Reader) -> bool:
        return reader.key == SYMBOL_KEY

    def read(self, reader: Reader) -> str:
        if reader.key != SYMBOL_KEY:
            raise reader.op_error(reader.start, "expected valid '@'-identifier for symbol name")
        name = reader.take()[1:]
        return unquote(name) if name.startswith('"') else name

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return symbol_text(value)


class Number:
    """A numeric literal whose type is not known yet."""

    def __init__(self, negative: bool, digits: str, is_float: bool, offset: int) -> None:
        self.negative = negative
        self.digits = digits
        self.is_float = is_float
        self.offset = offset

    def is_hexadecimal(self) -> bool:
        return self.digits.startswith("0x")

    def integer(self) -> int:
        magnitude = int(self.digits, 16) if self.is_hexadecimal() else int(self.digits)
        return -magnitude if self.negative else magnitude

    def integer_of(self, type: Type) -> int | None:
        """The value as an attribute of this type holds it; None if it is out of range."""
        value = self.integer()
        signed = type is INDEX or (isinstance(type, IntegerType) and type.signedness == SIGNED)
        unsigned = isinstance(type, IntegerType) and type.signedness == UNSIGNED
        needed = (~value if value < 0 else value).bit_length() + (signed or value < 0)
        if (value and needed > bit_width(type)) or (self.negative and (unsigned or not value)):
            return None
        return wrap(value, type)

    def bits_of(self, type: FloatType) -> int:
        if self.is_float and type.width > 64:
            return type.format.encode_decimal(self.negative, self.digits)
        if self.is_float:
            return type.format.encode(-float(self.digits) if self.negative else float(self.digits))
        if not self.is_hexadecimal():
            raise Invalid(
                "unexpected decimal integer literal for a floating point value",
                notes=["add a trailing dot to make the literal a float"],
                bare=True,
            )
        if self.negative:
            raise Invalid("hexadecimal float literal should not have a leading minus", bare=True)
        if self.integer().bit_length() > type.width:
            raise Invalid("hexadecimal float constant out of range for type", bare=True)
        return self.integer()


class NumberLiteral(Notation):
    def starts(self, reader: Reader) -> bool:
        return reader.key in (INTEGER_KEY, FLOAT_KEY, "-")

    def read(self, reader: Reader) -> Number:
        negative = reader.accept("-")
        if reader.key not in (INTEGER_KEY, FLOAT_KEY):
            raise reader.missing("expected constant integer or floating point value")
        number = Number(negative, reader.spelling, reader.key == FLOAT_KEY, reader.start)
        reader.advance()
        return number


class Integer(Notation):
    """An `int` in `lowest..highest`."""

    def __init__(self, lowest: int, highest: int, fault: str = "integer value too large") -> None:
        self.lowest = lowest
        self.highest = highest
        self.fault = fault

    def starts(self, reader: Reader) -> bool:
        return reader.key == INTEGER_KEY or (reader.key == "-" and self.lowest < 0)

    def read(self, reader: Reader) -> int:
        start = reader.start
        negative = reader.accept("-")
        if reader.key != INTEGER_KEY:
            raise reader.op_error(start, "expected integer value")
        value = Number(negative, reader.take(), False, start).integer()
        if not self.lowest <= value <= self.highest:
            raise reader.op_error(start, self.fault)
        return value

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return str(value)


class Boolean(Notation):
    def starts(self, reader: Reader) -> bool:
        return reader.key in ("true", "false")

    def read(self, reader: Reader) -> bool:
        if reader.key == INTEGER_KEY and reader.spelling in ("0", "1"):
            return reader.take() == "1"
        if not self.starts(reader):
            raise reader.op_error(reader.start, "expected integer value")
        return reader.take() == "true"

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return "true" if value else "false"


class Shape:
    """`extents` is None for `*x`."""

    def __init__(self, extents: list[int] | None, scalable: list[bool]) -> None:
        self.extents = extents
        self.scalable = scalable


class Dimensions(Notation):
    """`4x?x[8]x`, which ordinary tokens would cut in the wrong places, as a `Shape`.

    Without `trailing` there is no last `x`, as in `16x16x4`.
    """

    def __init__(self, trailing: bool) -> None:
        self.trailing = trailing

    def starts(self, reader: Reader) -> bool:
        return reader.key in (INTEGER_KEY, "?", "[", "*")

    def read(self, reader: Reader) -> Shape:
        extents: list[int] = []
        scalable: list[bool] = []
        if reader.accept("*"):
            self._cross(reader)
            return Shape(None, scalable)
        while reader.key in (INTEGER_KEY, "?", "["):
            if len(extents) == MAX_RANK:
                raise reader.error(TOO_MANY_DIMENSIONS)
            scalable.append(reader.accept("["))
            extents.append(DYNAMIC if reader.accept("?") else self._extent(reader))
            if scalable[-1] and not reader.accept("]"):
                raise reader.missing("missing ']' closing scalable dimension")
            if not self.trailing and not reader.spelling.startswith("x"):
                break
            self._cross(reader)
        return Shape(extents, scalable)

    def _extent(self, reader: Reader) -> int:
        end = digits_end(reader.codes, reader.start)
        extent = decimal_value(reader.codes, reader.start, end)
        if end == reader.start or extent < 0:
            raise reader.error("invalid dimension")
        # The word after an extent is lexed only as far as its `x`, so long lists stay linear.
        following = blanks_end(reader.codes, end)
        if reader.codes[following] == ord("x"):
            reader.previous_end, reader.start, reader.end = end, following, following + 1
            reader.key = reader.spelling = "x"
            reader.is_word = True
        else:
            reader.seek(end)
        return extent

    def _cross(self, reader: Reader) -> None:
        if not (reader.is_word and reader.spelling.startswith("x")):
            raise reader.missing("expected 'x' in dimension list")
        reader.seek(reader.start + 1)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return "x".join([extent_text(extent) for extent in value]) + "x" * self.trailing


class Here(Notation):
    """Reads nothing, and gives the present offset for an error to point at."""

    def starts(self, reader: Reader) -> bool:
        return True

    def read(self, reader: Reader) -> int:
        return reader.start

    def rank(self) -> int:
        return 9


class ListOf(Notation):
    """Values separated by commas, as a tuple, perhaps between `brackets` such as "[]"."""

    def __init__(self, element: Notation, brackets: str = "", may_be_empty: bool = True) -> None:
        self.element = element
        self.brackets = brackets
        self.may_be_empty = may_be_empty

    def starts(self, reader: Reader) -> bool:
        return reader.key == self.brackets[0] if self.brackets else self.element.starts(reader)

    def read(self, reader: Reader) -> tuple[Any, ...]:
        return tuple(self.read_list(reader))

    def read_list(self, reader: Reader) -> list[Any]:
        values: list[Any] = []
        if self.brackets:
            reader.expect(self.brackets[0])
        absent = reader.key == self.brackets[1] if self.brackets else not self.starts(reader)
        if not (absent and self.may_be_empty):
            values.append(self.element.read(reader))
            while reader.accept(","):
                values.append(self.element.read(reader))
        if self.brackets:
            reader.expect(self.brackets[1])
        return values

    def spell(self, printer: TermPrinter, value: Any) -> str:
        text = ", ".join([self.element.spell(printer, each) for each in value])
        return self.brackets[:1] + text + self.brackets[1:]


class Converted(Notation):
    """Another notation, with its values converted on the way in and out."""

    def __init__(
        self,
        inner: Notation,
        after_reading: Callable[[Any], Any],
        before_spelling: Callable[[Any], Any],
    ) -> None:
        self.inner = inner
        self.after_reading = after_reading
        self.before_spelling = before_spelling

    def starts(self, reader: Reader) -> bool:
        return self.inner.starts(reader)

    def read(self, reader: Reader) -> Any:
        return self.after_reading(self.inner.read(reader))

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return self.inner.spell(printer, self.before_spelling(value))

    def for_field(self, name: str) -> Notation:
        return Converted(self.inner.for_field(name), self.after_reading, self.before_spelling)

    def unbracketed(self) -> Notation | None:
        inner = self.inner.unbracketed()
        return None if inner is None else Converted(inner, self.after_reading, self.before_spelling)

    def rank(self) -> int:
        return self.inner.rank()


VALUE: Final = Named(VALUE_KEY, "expected SSA operand")
BLOCK: Final = Named(BLOCK_KEY, "expected block name")
WORD: Final = Text(True, False, "expected valid keyword")
STRING: Final = Text(False, True, "expected string")
WORD_OR_STRING: Final = Text(True, True, "expected valid keyword or string")
SYMBOL_NAME: Final = SymbolName()
NUMBER: Final = NumberLiteral()
INTEGER: Final = Integer(-(1 << 63), (1 << 64) - 1)
INT32: Final = Integer(-(1 << 31), (1 << 31) - 1)
UINT32: Final = Integer(0, (1 << 32) - 1)
UINT64: Final = Integer(0, (1 << 64) - 1)
BOOLEAN: Final = Boolean()
DIMENSIONS: Final = Dimensions(trailing=True)
EXTENTS: Final = Dimensions(trailing=False)
HERE: Final = Here()
