"""An op's second format, which reads other releases' text where the first one fails.

It is the first format with three changes. A symbol's visibility may come first. Enums may come with
or without angle brackets. And ahead of `attr-dict`, any attribute or optional operand
may come as a clause:

    aligned    alignment = 4    leadDimension 32    cbsz(1)    fastmath<fast>    <alignment = 4>

The directive `clauses` reads these where there is no dictionary.
"""

from __future__ import annotations

from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import UNIT, string_attr
from barrierc.ir.constraints import OPTIONAL
from barrierc.ir.declaration import OpDef
from barrierc.ir.dialect import op_named
from barrierc.syntax.core import ATTRIBUTE, DICTIONARY
from barrierc.syntax.formats.compiled import CompiledFormat, Slot
from barrierc.syntax.formats.immediates import with_operands_for_immediates
from barrierc.syntax.formats.language import Element, parse_format
from barrierc.syntax.formats.ops import AttributeDictionary, Property, SlotMaker
from barrierc.syntax.kinds import PRESENCE
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lexer import HASH_KEY
from barrierc.syntax.notations import VALUE, WORD, WORD_OR_STRING
from barrierc.syntax.reader import Reader
from barrierc.syntax.releases import FormerName, keywords_of, respelling_of, unsupported


class AnyBrackets(Notation):
    """An attribute in full, or stripped with or without the brackets around an enum's case."""

    def __init__(self, stripped: Notation) -> None:
        self.stripped = stripped
        self.bare = stripped.unbracketed()

    def starts(self, reader: Reader) -> bool:
        if self.stripped.starts(reader):
            return True
        return self.bare is not None and (reader.key == "<" or self.bare.starts(reader))

    def read(self, reader: Reader) -> Any:
        if self.bare is None or reader.key == HASH_KEY:
            return (ATTRIBUTE if reader.key == HASH_KEY else self.stripped).read(reader)
        is_bracketed = reader.accept("<")
        value = self.bare.read(reader)
        if is_bracketed:
            reader.expect(">")
        return value


class Clauses(Slot):
    """Clauses in any order, with or without commas, and then perhaps the dictionary."""

    def __init__(self, definition: OpDef, dictionary: AttributeDictionary | None) -> None:
        self.definition = definition
        self.dictionary = dictionary
        self.added = respelling_of(definition).added
        optional = [name for name, group in definition.operands.items() if group.arity == OPTIONAL]
        self.fields = {
            keyword: name
            for name in [*optional, *definition.attributes, *self.added]
            for keyword in keywords_of(definition, name)
        }

    def starts(self, reader: Reader) -> bool:
        return True

    def read(self, reader: Reader) -> Any:
        while True:
            if reader.key in self.fields:
                self._read_clause(reader)
            elif reader.key == "," and reader.peek() in self.fields:
                reader.advance()
            elif reader.key == "<" and reader.peek() == "{":
                reader.advance()
                reader.draft.update(DICTIONARY.read(reader))
                reader.expect(">")
            elif reader.key == "<" and reader.peek() in self.fields:
                self._read_list(reader)
            else:
                break
        if self.dictionary is not None:
            self.dictionary.read(reader)

    def _read_list(self, reader: Reader) -> None:
        reader.expect("<")
        self._read_clause(reader)
        while reader.accept(","):
            self._read_clause(reader)
        reader.expect(">")

    def _read_clause(self, reader: Reader) -> None:
        start = reader.start
        keyword = WORD.read(reader)
        name, draft = self.fields.get(keyword), reader.draft
        if name is None:
            raise reader.op_error(start, f"has no property '{keyword}'")
        if name in draft.attributes or draft.operands.get(name):
            raise reader.op_error(start, f"`{keyword}` clause can appear at most once")
        if name in self.added:
            raise reader.op_error(start, unsupported(keyword))  # its default is never written
        if name in self.definition.operands:
            draft.operands[name] = [self._value(reader, VALUE, may_be_unit=False)]
        else:
            notation = self.definition.attributes[name].notation
            is_unit = notation is PRESENCE
            if is_unit or not isinstance(notation, Notation):
                draft.set(name, self._value(reader, ATTRIBUTE, is_unit))
            else:
                draft.set(name, self._value(reader, AnyBrackets(notation), may_be_unit=False))

    def _value(self, reader: Reader, notation: Notation, may_be_unit: bool) -> Any:
        if reader.accept("("):
            value = notation.read(reader)
            reader.expect(")")
            return value
        return notation.read(reader) if reader.accept("=") or not may_be_unit else UNIT


class Visibility(Slot):
    """Later releases put a symbol's visibility first, as a word or a string."""

    def starts(self, reader: Reader) -> bool:
        return True

    def read(self, reader: Reader) -> Any:
        if reader.spelling.strip('"') in ("public", "private", "nested"):
            reader.draft.update({"sym_visibility": string_attr(WORD_OR_STRING.read(reader))})


class RespeltSlotMaker(SlotMaker):
    def slot(self, element: Element) -> Slot:
        if element.is_directive("visibility"):
            return Visibility()
        if element.is_directive("clauses") or element.is_directive("prop-dict"):
            return Clauses(self.definition, None)
        slot = super().slot(element)
        if isinstance(slot, AttributeDictionary):
            return Clauses(self.definition, slot)
        if isinstance(slot, Property) and not slot.is_marker():
            slot.item = AnyBrackets(slot.item)
        return slot


_FORMATS: Final[dict[tuple[OpDef, str], CompiledFormat]] = {}


def _compiled(definition: OpDef, format: str) -> CompiledFormat:
    if (definition, format) not in _FORMATS:
        slots = RespeltSlotMaker(definition)
        _FORMATS[definition, format] = CompiledFormat(parse_format(format), slots.slot)
    return _FORMATS[definition, format]


def respelt_formats(definition: OpDef) -> list[tuple[OpDef, CompiledFormat]]:
    """What to try, in turn, where the op's own syntax fails, each with its declaration."""
    own, respelling = definition.format or "", respelling_of(definition)
    edited = "" if respelling.edit is None else own.replace(*respelling.edit)
    declared = definition.attributes  # `private` is also a linkage
    if "sym_name" in declared and "linkage" not in declared and "$sym_visibility" not in own:
        own = "visibility " + (own or f"custom<{definition.rule}>()")
    formats = [(definition, each) for each in (respelling.format, edited, own) if each]
    earlier = with_operands_for_immediates(definition)
    if earlier is not None:
        formats.append((earlier, earlier.format or ""))
    return [(declared, _compiled(declared, format)) for declared, format in formats]


def former_format(former: FormerName) -> CompiledFormat:
    definition = op_named(former.name)
    return _compiled(definition, former.format or definition.format or "")
