"""What each element of a format means for a dialect's type or attribute."""

from __future__ import annotations

from collections.abc import Mapping
from operator import attrgetter

from barrierc.hints import Any, Final
from barrierc.ir.builtin.spelling import TermPrinter, dialect_term_text
from barrierc.ir.diagnostics import DiagnosticError, Invalid, suggestion
from barrierc.ir.dialect import Dialect
from barrierc.ir.terms import Type, intern
from barrierc.syntax.core import ATTRIBUTE, TYPE
from barrierc.syntax.dialect_terms import read_dialect_term
from barrierc.syntax.formats.compiled import CompiledFormat, Slot
from barrierc.syntax.formats.language import CUSTOM, Element, parse_format
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Rule, printed_rule
from barrierc.syntax.lexer import BANG_KEY, HASH_KEY
from barrierc.syntax.notations import Converted
from barrierc.syntax.reader import Reader

REQUIRED: Final[Any] = object()


class Parameter(Slot):
    def __init__(self, notation: Notation, default: Any, key: str) -> None:
        self.notation = notation
        self.default = default
        self.key = key
        self.name = ""

    def starts(self, reader: Reader) -> bool:
        return self.notation.starts(reader)

    def read(self, reader: Reader) -> None:
        if self.default is REQUIRED or self.starts(reader):
            self.read_value(reader)

    def read_value(self, reader: Reader) -> None:
        start = reader.location(reader.start)
        try:
            value = self.notation.read(reader)
        except (Invalid, DiagnosticError) as fault:
            error = fault.at(start) if isinstance(fault, Invalid) else fault
            error.diagnostics[0].in_parameter = True
            raise error from None
        reader.parameters[self.name] = value

    def spell(self, printer: TermPrinter, value: Any) -> str:
        held = getattr(value, self.name)
        return "" if held is None else self.notation.spell(printer, held)

    def is_present(self, subject: Any) -> bool:
        return bool(getattr(subject, self.name) != self.default)


class Sequence(Slot):
    """`params`: the values in order, between commas."""

    def __init__(self, parameters: list[Parameter]) -> None:
        self.parameters = parameters

    def starts(self, reader: Reader) -> bool:
        return self.parameters[0].starts(reader)

    def read(self, reader: Reader) -> None:
        self.parameters[0].read(reader)
        for each in self.parameters[1:]:
            if each.default is REQUIRED:
                reader.expect(",")
            elif not reader.accept(","):
                break
            each.read_value(reader)

    def is_present(self, subject: Any) -> bool:
        return any(each.is_present(subject) for each in self.parameters)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return ", ".join(
            [each.spell(printer, value) for each in self.parameters if each.is_present(value)]
        )


class Struct(Sequence):
    """`struct(...)`: `key = value` pairs in any order."""

    def starts(self, reader: Reader) -> bool:
        return reader.is_word

    def read(self, reader: Reader) -> None:
        unseen = {each.key: each for each in self.parameters}
        more = reader.is_word
        while more:
            if not reader.is_word:
                raise reader.error("expected a parameter name in struct")
            if reader.key not in unseen:
                message = f"duplicate or unknown struct parameter name: {reader.key}"
                raise reader.error(message, suggestion(reader.key, unseen))
            each = unseen.pop(reader.take())
            reader.expect("=")
            each.read_value(reader)
            more = reader.accept(",")
        for key, each in unseen.items():
            if each.default is REQUIRED:
                raise reader.error(f"struct is missing required parameter: {key}")

    def spell(self, printer: TermPrinter, value: Any) -> str:
        shown = [each for each in self.parameters if each.is_present(value)]
        return ", ".join([f"{each.key} = {each.spell(printer, value)}" for each in shown])


class Custom(Sequence):
    def __init__(self, rule: Rule, parameters: list[Parameter], shown: list[Parameter]) -> None:
        super().__init__(parameters)
        self.rule = rule
        self.shown = shown

    def starts(self, reader: Reader) -> bool:
        return self.rule.starts(reader)

    def read(self, reader: Reader) -> None:
        value = self.rule.read(reader)
        values = [value] if len(self.parameters) == 1 else value
        for each, held in zip(self.parameters, values, strict=True):
            if held is not None:
                reader.parameters[each.name] = held

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return self.rule.print(
            printer, [value, *[getattr(value, each.name) for each in self.shown]]
        )


class Schema(Notation):
    """The declaration of one class of terms. As a notation it is the text after the mnemonic."""

    def __init__(self, cls: Any, dialect: Dialect, mnemonic: str, format: str, rule: str) -> None:
        self.cls = cls
        self.dialect = dialect
        self.mnemonic = mnemonic
        self.sigil = "!" if issubclass(cls, Type) else "#"
        self.format = format
        self.rule = rule
        self.parameters: dict[str, Parameter] = {}
        self.compiled: CompiledFormat | None = None

    def add_parameters(self, members: Mapping[str, object], camel_keys: bool) -> None:
        for name, each in members.items():
            if isinstance(each, Parameter):
                each.name = name
                each.key = each.key or (_camel_case(name) if camel_keys else name)
                self.parameters[name] = each

    def syntax(self) -> CompiledFormat | None:
        if self.compiled is None and not self.rule:
            self.compiled = CompiledFormat(parse_format(self.format), self._slot)
        return self.compiled

    def _slot(self, element: Element) -> Slot:
        if element.kind == CUSTOM:
            bound = [each for each in element.arguments if not each.is_directive("ref")]
            rule = printed_rule(self.dialect.name, element.name)
            return Custom(rule, self._parameters(bound), self._parameters(element.arguments))
        if element.is_directive("struct"):
            return Struct(self._parameters(element.arguments))
        if element.is_directive("params"):
            return Sequence(self._parameters([element]))
        return self._parameters([element])[0]

    def _parameters(self, elements: list[Element]) -> list[Parameter]:
        found: list[Parameter] = []
        for element in elements:
            if element.is_directive("params"):
                found += self.parameters.values()
            elif element.is_directive("ref"):
                found += self._parameters(element.arguments)
            elif element.is_directive("qualified"):
                plain = self._parameters(element.arguments)[0]
                is_type = isinstance(plain.notation, Stripped) and plain.notation.key == BANG_KEY
                found.append(Parameter(TYPE if is_type else ATTRIBUTE, plain.default, plain.key))
                found[-1].name = plain.name
            else:
                found.append(self.parameters[element.name])
        return found

    def term(self, positional: tuple[Any, ...], named: dict[str, Any]) -> Any:
        """The term for these values. `named` is used up."""
        values = list(positional)
        if len(values) < len(self.parameters):
            for each in list(self.parameters.values())[len(values) :]:
                values.append(named.pop(each.name, each.default))
        if named or REQUIRED in values:
            raise TypeError(f"{self.cls.__name__} takes {', '.join(self.parameters)}")
        return intern(
            self.cls, *[tuple(each) if isinstance(each, list) else each for each in values]
        )

    def starts(self, reader: Reader) -> bool:
        return (self.syntax() or printed_rule(self.dialect.name, self.rule)).starts(reader)

    def read(self, reader: Reader) -> Any:
        outer = reader.parameters, reader.op_prefix
        reader.parameters, reader.op_prefix = {}, ""
        reader.descend()
        syntax = self.syntax()
        if syntax is None:
            term = printed_rule(self.dialect.name, self.rule).read(reader)
        else:
            syntax.read(reader)
            term = self.term((), reader.parameters)
        reader.ascend()
        reader.parameters, reader.op_prefix = outer
        return term

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return (self.syntax() or printed_rule(self.dialect.name, self.rule)).spell(printer, value)

    def unbracketed(self) -> Notation | None:
        if len(self.parameters) != 1:
            return None
        (only,) = self.parameters.values()
        cases = only.notation.unbracketed()
        return None if cases is None else Converted(cases, self.cls.of, attrgetter(only.name))

    def full_text(self, printer: TermPrinter, value: Any) -> str:
        body = self.mnemonic + self.spell(printer, value)
        return dialect_term_text(self.sigil, self.dialect.name, body)


class Stripped(Notation):
    """A term of one class, which prints without its dialect and mnemonic and reads either way."""

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.key = BANG_KEY if issubclass(cls, Type) else HASH_KEY

    def starts(self, reader: Reader) -> bool:
        return reader.key == self.key or self.cls.schema.starts(reader)

    def read(self, reader: Reader) -> Any:
        if reader.key != self.key:
            return self.cls.schema.read(reader)
        term = read_dialect_term(reader)
        if not isinstance(term, self.cls):
            noun = "Type" if self.key == BANG_KEY else "attribute"
            raise Invalid(f"invalid kind of {noun} specified")
        return term

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return printer.stripped(value)

    def unbracketed(self) -> Notation | None:
        schema: Schema = self.cls.schema
        return schema.unbracketed()


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join([word.capitalize() for word in rest])
