"""Enums, and the kinds of attribute that hold them.

The Python value of an `Enum` is the case's keyword; that of `Flags` is a frozenset of keywords.
Each is also a notation, for use as a parameter or in a grammar.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from barrierc.hints import Any
from barrierc.ir.builtin.attributes import IntegerAttr, integer_attr
from barrierc.ir.builtin.spelling import TermPrinter, quote, word_or_string
from barrierc.ir.builtin.types import I32
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.diagnostics import DiagnosticError, suggestion
from barrierc.ir.dialect import Dialect
from barrierc.ir.terms import Type
from barrierc.syntax.formats.terms import Stripped
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lexer import STRING_KEY
from barrierc.syntax.notations import WORD_OR_STRING, Converted
from barrierc.syntax.parametric import DialectAttribute, declare, parameter
from barrierc.syntax.reader import Reader


class Enum(Notation):
    """`cases` maps keywords to numbers, or lists them between spaces to number them from 0.

    `summary` is upstream's description of the enum. A `quoted` enum prints as a string.
    """

    def __init__(self, summary: str, cases: str | Mapping[str, int], quoted: bool = False) -> None:
        self.summary = summary
        self.quoted = quoted
        if isinstance(cases, str):
            cases = {keyword: number for number, keyword in enumerate(cases.split())}
        self.cases = dict(cases)
        self._keywords: dict[int, str] = {}  # by number; filled on first use

    def coerce(self, value: Any) -> Any:
        """The Python value for a keyword or a number."""
        if isinstance(value, int):
            return self.value_of(value)
        if value not in self.cases:
            raise ValueError(f"{value} is no case of {self.summary}")
        return value

    def number(self, value: Any) -> int:
        return self.cases[value]

    def value_of(self, number: int) -> Any:
        """None if no case has this number."""
        if not self._keywords:
            for keyword, each in self.cases.items():
                self._keywords.setdefault(each, keyword)
        return self._keywords.get(number)

    def starts(self, reader: Reader) -> bool:
        return reader.key == STRING_KEY if self.quoted else reader.key in self.cases

    def read(self, reader: Reader) -> Any:
        start = reader.start
        keyword = WORD_OR_STRING.read(reader) if WORD_OR_STRING.starts(reader) else ""
        if keyword not in self.cases:
            raise self.unknown(reader, start, keyword)
        return keyword

    def unknown(self, reader: Reader, offset: int, keyword: str) -> DiagnosticError:
        message = f"expected one of [{', '.join(self.cases)}] for {self.summary}, got: {keyword}"
        return reader.op_error(offset, message, suggestion(keyword, self.cases))

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return quote(value) if self.quoted else word_or_string(value)

    def for_field(self, name: str) -> Notation:
        return EnumField(self, name)

    def unbracketed(self) -> Notation:
        return self

    def attribute_kind(
        self, dialect: Dialect, mnemonic: str, format: str = "$value"
    ) -> AttrConstraint[Any]:
        """Declare `#dialect<mnemonic value>`, or with brackets in the format `#dialect.name<x>`."""
        members = {"value": parameter(self), "__module__": __name__}
        cls: Any = declare(dialect, mnemonic, format)(type(mnemonic, (EnumAttr,), members))
        attribute_of = cache(cls.of)
        return AttrConstraint(
            self.summary,
            lambda attribute: isinstance(attribute, cls),
            lambda value: attribute_of(self.coerce(value)),
            lambda attribute: attribute.value,
            Stripped(cls),
        )

    def integer_kind(self, type: Type = I32) -> AttrConstraint[Any]:
        """Held as a plain integer attribute, but spelled by keyword in a format."""

        @cache
        def attribute_of(value: Any) -> IntegerAttr:
            return integer_attr(self.number(self.coerce(value)), type)

        def encode(value: Any) -> IntegerAttr:
            return attribute_of(value if isinstance(value, (int, str)) else frozenset(value))

        def decode(attribute: IntegerAttr) -> Any:
            return self.value_of(attribute.unsigned())

        return AttrConstraint(
            self.summary,
            lambda each: (
                isinstance(each, IntegerAttr) and each.type is type and decode(each) is not None
            ),
            encode,
            decode,
            Converted(self, encode, decode),
        )


class Flags(Enum):
    """Cases are bit masks: 0 names the empty set, and one with several bits names a group.

    A group prints in place of its members unless `prefer_groups` is false.
    """

    def __init__(
        self,
        summary: str,
        cases: Mapping[str, int],
        separator: str = "|",
        quoted: bool = False,
        prefer_groups: bool = True,
    ) -> None:
        super().__init__(summary, cases, quoted)
        self.separator = separator
        self.bits = {keyword: mask for keyword, mask in cases.items() if mask.bit_count() == 1}
        self.groups = {keyword: mask for keyword, mask in cases.items() if mask.bit_count() > 1}
        self.prefer_groups = prefer_groups
        self._values: dict[int, frozenset[str] | None] = {}  # by mask

    def coerce(self, value: Any) -> Any:
        """The Python value for a mask, a keyword, or a collection of keywords."""
        return self.value_of(value if isinstance(value, int) else self.number(value))

    def number(self, value: Any) -> int:
        mask = 0
        for keyword in [value] if isinstance(value, str) else value:
            mask |= self.cases[keyword]
        return mask

    def value_of(self, number: int) -> Any:
        if number not in self._values:
            value = frozenset(keyword for keyword, bit in self.bits.items() if bit & number)
            self._values[number] = value if self.number(value) == number else None
        return self._values[number]

    def read(self, reader: Reader) -> Any:
        separator = self.separator.strip()
        if reader.key == STRING_KEY:
            start = reader.start
            keywords = [each.strip() for each in WORD_OR_STRING.read(reader).split(separator)]
            for keyword in keywords:
                if keyword not in self.cases:
                    raise self.unknown(reader, start, keyword)
        else:
            keywords = [super().read(reader)]
            while reader.accept(separator):
                keywords.append(super().read(reader))
        return self.coerce(keywords)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        mask = self.number(value)
        keywords = [keyword for keyword, each in self.cases.items() if each == 0 and mask == 0][:1]
        groups = reversed(self.groups.items()) if self.prefer_groups else ()
        for keyword, each in [*groups, *self.bits.items()]:
            if mask & each == each:
                keywords.append(keyword)
                mask &= ~each
        text = self.separator.join(keywords)
        return quote(text) if self.quoted else text


class EnumField(Notation):
    """An enum that is an op's own attribute, for which upstream words its errors differently."""

    def __init__(self, enum: Enum, name: str) -> None:
        self.enum = enum
        self.name = name

    def starts(self, reader: Reader) -> bool:
        return self.enum.starts(reader)

    def read(self, reader: Reader) -> Any:
        start, spelling, cases = reader.start, reader.spelling, self.enum.cases
        if reader.key == STRING_KEY:
            message = f"invalid {self.name} attribute specification: {spelling}"
        else:
            message = (
                "expected string or keyword containing one of the following enum values for "
                f"attribute '{self.name}' [{', '.join(cases)}]"
            )
        try:
            return self.enum.read(reader)
        except DiagnosticError:
            raise reader.op_error(start, message, suggestion(spelling.strip('"'), cases)) from None

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return self.enum.spell(printer, value)

    def unbracketed(self) -> Notation:
        return self


class EnumAttr(DialectAttribute):
    """The base of the classes that `Enum.attribute_kind` declares."""

    value: Any
