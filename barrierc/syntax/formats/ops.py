"""What each element of a format means for an op."""

from __future__ import annotations

from barrierc.hints import TYPE_CHECKING, Any, Final, cast
from barrierc.ir.builtin.attributes import dictionary_text
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.builtin.types import FunctionType
from barrierc.ir.constraints import ONE, VARIADIC, Constraint
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.traits import SingleBlock
from barrierc.ir.tree import Block, Operation, Region
from barrierc.syntax.core import ATTRIBUTE, DICTIONARY, REGION, TYPE, properties_of
from barrierc.syntax.formats.compiled import CompiledFormat, Slot
from barrierc.syntax.formats.language import CUSTOM, DIRECTIVE, VARIABLE, Element, parse_format
from barrierc.syntax.kinds import PRESENCE
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Rule, printed_rule
from barrierc.syntax.notations import BLOCK, VALUE, ListOf
from barrierc.syntax.reader import ALL_OPERANDS, ALL_RESULTS, Draft, Reader

if TYPE_CHECKING:
    from barrierc.syntax.printer import Printer


class Field(Slot):
    """One operand group, type list, attribute, region or successor.

    To a custom directive its value is one item, one item or None, or a list, by its arity.
    """

    def __init__(self, name: str, item: Notation, arity: int) -> None:
        self.name = name
        self.item = item
        self.arity = arity
        self.items = ListOf(item)

    def store(self, draft: Draft, items: list[Any]) -> None:
        raise NotImplementedError

    def load(self, op: Operation) -> list[Any]:
        raise NotImplementedError

    def starts(self, reader: Reader) -> bool:
        return self.item.starts(reader)

    def read(self, reader: Reader) -> Any:
        if self.arity == VARIADIC:
            self.store(reader.draft, self.items.read_list(reader))
        elif self.arity == ONE or self.item.starts(reader):
            self.store(reader.draft, [self.item.read(reader)])

    def spell(self, printer: TermPrinter, value: Any) -> str:
        items = self.load(value)
        return (
            self.item.spell(printer, items[0])
            if len(items) == 1
            else self.items.spell(printer, items)
        )

    def is_present(self, subject: Any) -> bool:
        return len(self.load(subject)) > 0

    def store_value(self, draft: Draft, value: Any) -> None:
        if value is not None:
            self.store(draft, list(value) if self.arity == VARIADIC else [value])

    def load_value(self, op: Operation) -> Any:
        items = self.load(op)
        if self.arity == VARIADIC:
            return items
        return items[0] if items else None


class Operands(Field):
    def store(self, draft: Draft, items: list[Any]) -> None:
        draft.operands[self.name] = items

    def load(self, op: Operation) -> list[Any]:
        return op.operands if self.name == ALL_OPERANDS else op.group(self.name)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        op: Operation = value
        if self.arity == ONE:
            return op.operand_at(op.signature.operand_spans()[self.name][0]).name
        return cast("Printer", printer).values(self.load(op))


class Types(Field):
    def store(self, draft: Draft, items: list[Any]) -> None:
        draft.types[self.name] = items

    def load(self, op: Operation) -> list[Any]:
        if self.name == ALL_OPERANDS:
            return op.signature.operand_types
        if self.name == ALL_RESULTS:
            return op.signature.result_types
        return op.signature.types_of(self.name)


class Successors(Field):
    def __init__(self, name: str, first: int, arity: int) -> None:
        super().__init__(name, BLOCK, arity)
        self.first = first

    def store(self, draft: Draft, items: list[Any]) -> None:
        draft.successors.extend(items)

    def load(self, op: Operation) -> list[Any]:
        rest = op.successors[self.first :]
        return rest if self.arity == VARIADIC else rest[:1]

    def spell(self, printer: TermPrinter, value: Any) -> str:
        blocks: list[Block] = self.load(value)
        return ", ".join([block.name for block in blocks])


class Regions(Field):
    def __init__(self, name: str, first: int, arity: int, single: SingleBlock | None) -> None:
        super().__init__(name, REGION, arity)
        self.first = first
        self.single = single

    def read(self, reader: Reader) -> Any:
        super().read(reader)
        if self.single is not None:
            for region in reader.draft.regions[self.first :]:
                reader.ensure_terminator(region, self.single.terminator)

    def store(self, draft: Draft, items: list[Any]) -> None:
        """Reading a region has put it in the draft already."""

    def load(self, op: Operation) -> list[Any]:
        rest = op.regions[self.first :]
        return rest if self.arity == VARIADIC else rest[:1]

    def is_present(self, subject: Any) -> bool:
        regions: list[Region] = self.load(subject)
        return any(region.blocks for region in regions)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        file_printer = cast("Printer", printer)
        implied = self.single is not None and self.single.terminator != ""
        texts: list[str] = []
        for region in self.load(value):
            last = region.entry.last if region.blocks else None
            says_more = last is not None and bool(
                last.operands or last.results or last.attributes()
            )
            texts.append(file_printer.region(region, terminator=says_more or not implied))
        return ", ".join(texts)


class Property(Field):
    """To a custom directive its value is the Python value, not the attribute."""

    def __init__(self, name: str, definition: OpDef, qualified: bool) -> None:
        self.kind = definition.attributes[name]
        notation = self.kind.notation
        item = notation if isinstance(notation, Notation) and not qualified else ATTRIBUTE
        super().__init__(name, item.for_field(name), ONE)

    def is_marker(self) -> bool:
        return self.item is PRESENCE

    def store(self, draft: Draft, items: list[Any]) -> None:
        draft.set(self.name, items[0])

    def load(self, op: Operation) -> list[Any]:
        attribute = op.signature.properties.get(self.name) or self.kind.default_attribute
        return [] if attribute is None else [attribute]

    def is_present(self, subject: Any) -> bool:
        op: Operation = subject
        attribute = op.signature.properties.get(self.name)
        return attribute is not None and attribute is not self.kind.default_attribute

    def load_value(self, op: Operation) -> Any:
        return op.get(self.name)


class AttributeDictionary(Slot):
    """`attr-dict`: whatever no other element spells."""

    def __init__(self, keyword: bool, spelled: list[str]) -> None:
        self.keyword = keyword
        self.spelled = spelled

    def is_spaced(self) -> bool:
        return False

    def starts(self, reader: Reader) -> bool:
        return reader.key == ("attributes" if self.keyword else "{")

    def read(self, reader: Reader) -> Any:
        if self.starts(reader):
            if self.keyword:
                reader.advance()
            reader.draft.update(DICTIONARY.read(reader))

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return cast("Printer", printer).dictionary(value, self.spelled, self.keyword)


class PropertyDictionary(Slot):
    """`prop-dict`: the properties that no other element spells, as `<{...}>`."""

    def __init__(self, spelled: list[str]) -> None:
        self.spelled = spelled

    def is_spaced(self) -> bool:
        return False

    def starts(self, reader: Reader) -> bool:
        return reader.key == "<"

    def read(self, reader: Reader) -> Any:
        if reader.accept("<"):
            reader.draft.update(properties_of(ATTRIBUTE.read(reader)))
            reader.expect(">")

    def spell(self, printer: TermPrinter, value: Any) -> str:
        op: Operation = value
        shown = cast("Printer", printer).unspelled(op, self.spelled)
        entries = {name: shown[name] for name in shown if name in op.signature.properties}
        return f" <{dictionary_text(printer, entries)}>" if entries else ""


class FunctionalType(Slot):
    def __init__(self, inputs: Field, results: Field) -> None:
        self.inputs = inputs
        self.results = results

    def starts(self, reader: Reader) -> bool:
        return TYPE.starts(reader)

    def read(self, reader: Reader) -> Any:
        type = TYPE.read(reader)
        if not isinstance(type, FunctionType):
            raise Invalid("invalid kind of type specified")
        self.inputs.store(reader.draft, list(type.inputs))
        self.results.store(reader.draft, list(type.results))

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return printer.function_type(self.inputs.load(value), self.results.load(value))


class Custom(Slot):
    """`custom<rule>(...)`, or with `whole` the rule that is all of an op's syntax."""

    def __init__(self, rule: Rule, shown: list[Field], bound: list[Field], whole: bool) -> None:
        self.rule = rule
        self.shown = shown
        self.bound = bound
        self.whole = whole

    def is_spaced(self) -> bool:
        return not self.whole

    def is_present(self, subject: Any) -> bool:
        return any(field.is_present(subject) for field in self.bound)

    def starts(self, reader: Reader) -> bool:
        return self.rule.starts(reader)

    def read(self, reader: Reader) -> Any:
        value = self.rule.read(reader)
        for index, field in enumerate(self.bound):
            field.store_value(reader.draft, value if len(self.bound) == 1 else value[index])

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return self.rule.print(printer, [value, *[field.load_value(value) for field in self.shown]])


class SlotMaker:
    def __init__(self, definition: OpDef) -> None:
        self.definition = definition
        self.spelled: list[str] = []  # complete only once every element has its slot
        self.has_property_dictionary = "prop-dict" in (definition.format or "")

    def slot(self, element: Element) -> Slot:
        if element.kind == CUSTOM:
            return self._custom(element)
        if element.is_directive("functional-type"):
            inputs, results = element.arguments
            return FunctionalType(self._types(inputs, True), self._types(results, True))
        if element.is_directive("prop-dict"):
            return PropertyDictionary(self.spelled)
        if element.kind == DIRECTIVE and element.name in ("attr-dict", "attr-dict-with-keyword"):
            spelled = (
                list(self.definition.attributes) if self.has_property_dictionary else self.spelled
            )
            return AttributeDictionary(element.name != "attr-dict", spelled)
        return self._field(element, False)

    def _custom(self, element: Element) -> Slot:
        shown: list[Field] = []
        bound: list[Field] = []
        for argument in element.arguments:
            is_reference = argument.is_directive("ref")
            shown.append(self._field(argument.arguments[0] if is_reference else argument, False))
            if not is_reference:
                bound.append(shown[-1])
        rule = printed_rule(self.definition.dialect, element.name)
        return Custom(rule, shown, bound, whole=self.definition.format is None)

    def _field(self, element: Element, qualified: bool) -> Field:
        definition, name = self.definition, element.name
        if element.is_directive("qualified"):
            return self._field(element.arguments[0], True)
        if element.is_directive("type"):
            return self._types(element.arguments[0], qualified)
        if element.is_directive("operands"):
            return Operands(ALL_OPERANDS, VALUE, VARIADIC)
        if element.is_directive("regions"):
            return Regions(name, 0, VARIADIC, definition.find(SingleBlock))
        if element.is_directive("successors"):
            return Successors(name, 0, VARIADIC)
        if element.kind == VARIABLE and name in definition.operands:
            return Operands(name, VALUE, definition.operands[name].arity)
        if element.kind == VARIABLE and name in definition.attributes:
            self.spelled.append(name)
            return Property(name, definition, qualified)
        if element.kind == VARIABLE and name in definition.regions:
            arity = VARIADIC if definition.regions[name].variadic else ONE
            first = list(definition.regions).index(name)
            return Regions(name, first, arity, definition.find(SingleBlock))
        if element.kind == VARIABLE and name in definition.successors:
            arity = VARIADIC if definition.successors[name].variadic else ONE
            return Successors(name, list(definition.successors).index(name), arity)
        raise SyntaxError(f"the format of {definition.name} has an unknown element '{name}'")

    def _types(self, element: Element, qualified: bool) -> Field:
        if element.kind == DIRECTIVE:
            return Types(
                {"operands": ALL_OPERANDS, "results": ALL_RESULTS}[element.name], TYPE, VARIADIC
            )
        definition = self.definition
        group: Constraint = (
            definition.operands.get(element.name) or definition.results[element.name]
        )
        notation = group.notation
        stripped = isinstance(notation, Notation) and not qualified and group.arity != VARIADIC
        return Types(element.name, cast(Notation, notation) if stripped else TYPE, group.arity)


_SYNTAXES: Final[dict[OpDef, CompiledFormat]] = {}


def op_syntax(definition: OpDef) -> CompiledFormat | None:
    """The op's own syntax, compiled on first use; None if it has only the generic form."""
    syntax = _SYNTAXES.get(definition)
    if syntax is None and (definition.format is not None or definition.rule):
        if definition.format is None:
            elements = [Element(CUSTOM, definition.rule)]
        else:
            elements = parse_format(definition.format)
        syntax = _SYNTAXES[definition] = CompiledFormat(elements, SlotMaker(definition).slot)
    return syntax
