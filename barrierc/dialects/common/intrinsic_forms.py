"""Intrinsics whose names and arguments vary with the op, as data that reads both ways.

A name is a template. Each hole spells one fact about the op, and takes the dot before it away if
its word is empty. A form applies to an op only if every hole has a word for it.

    {kind}             an attribute's value; an absent one, `none` and `default` are empty
    {kind!d}           the same, with dots for underscores
    {shape.m}          a parameter of an attribute
    {coordinates}      how many values an operand group has
    {@addr} {%val}     an operand's address space, or its type
    {rank}             one of the form's `derived` facts
    {kind:a=x,b=,*}    a word for each value; `*` keeps the words of an enum's other cases
    {nan?NaN}          a word for a flag that is set or an operand that is there; `{ftz?}` is its
    {count?yes|no}     own name
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.hints import Any
from barrierc.ir.builtin.types import scalar_named
from barrierc.ir.declaration import AttrConstraint, OpDef
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type

Facts = Mapping[str, Callable[[Signature], object]]

ABSENT = "none"


class Hole:
    """`words` has the word for each value of the fact; None takes any value."""

    def __init__(self, form: Form, dot: str, field: str, table: str, dotted: bool) -> None:
        self.form, self.dot = form, dot
        self.fact, is_flag, flag = field.partition("?")
        self.words: dict[str, str] | None = None
        self.cases = _cases(form.definition, self.fact)
        usual = {
            case: "" if case in (ABSENT, "default") else case.replace("_", ".") if dotted else case
            for case in self.cases
        }
        if usual and not form.definition.attributes[self.fact].required:
            usual[ABSENT] = ""
        if is_flag:
            yes, _, no = (flag or self.fact).partition("|")
            self.words = {"0": no, "1": yes}
        elif table:
            self.words = dict(each.split("=") for each in table.split(",") if each != "*")
            if table.endswith("*"):
                self.words |= {case: word for case, word in usual.items() if case not in self.words}
        elif usual:
            self.words = usual

    def value_in(self, op: Signature) -> str:
        fact = self.fact
        value: object
        if fact in self.form.derived:
            value = self.form.derived[fact](op)
        elif fact[0] in "@%":
            value = op.type_of(fact[1:]).address_space if fact[0] == "@" else op.type_of(fact[1:])
        elif fact in op.definition.operands:
            value = op.count(fact)
        else:
            name, _, parameter = fact.partition(".")
            value = getattr(op.get(name), parameter) if parameter else op.get(name)
        return ABSENT if value is None else str(int(value) if isinstance(value, bool) else value)

    def spell(self, op: Signature) -> str | None:
        value = self.value_in(op)
        word = self.words.get(value) if self.words else None if value == ABSENT else value
        return word and self.dot + word

    def options(self, text: str) -> Iterator[tuple[str, int]]:
        """Each value whose word starts the text, and the length of that word."""
        if self.words:
            for value, word in self.words.items():
                if text.startswith(word and self.dot + word):
                    yield value, len(word and self.dot + word)
        elif text.startswith(self.dot):
            import re  # only raising comes here

            is_attribute = self.fact.partition(".")[0] in self.form.definition.attributes
            found = re.match(r"\d{1,9}" if is_attribute else r"\w{1,9}", text[len(self.dot) :])
            for end in range(found.end() if found else 0, 0, -1):
                yield text[len(self.dot) :][:end], len(self.dot) + end

    def decode(self, value: str) -> object:
        if value in self.cases or value == ABSENT:
            return value if value in self.cases else None
        return int(value) if value.isdigit() else scalar_named(value)


def _attribute_class(definition: OpDef, name: str) -> Any:
    kind = definition.attributes.get(name)
    return getattr(kind and kind.notation, "cls", None)


def _cases(definition: OpDef, name: str) -> list[str]:
    """Those of an enum attribute."""
    schema = getattr(_attribute_class(definition, name), "schema", None)
    return list(schema.parameters["value"].notation.cases) if schema else []


class Form(Intrinsic):
    """One shape of an op's intrinsic. Its `arguments` may also be these:

        count=1       an optional operand, or the number that stands in for it
        count?        whether that operand is there
        src:i16       the operand's bits as that type
        addr:shared   a generic pointer, cast to shared memory

    `numbered` lists an attribute's values by the number that is passed for each, `kinds` narrows
    what an attribute can be, and `counts` has the sizes of groups that the op's verifier leaves
    open. `portable` limits the form to LLVM 22, or if false to later releases. With `by_lane`, a
    vector takes a call for each lane.
    """

    def __init__(
        self,
        definition: OpDef,
        name: str,
        arguments: str | None = None,
        overloads: str = "",
        returns: Type | None = None,
        *,
        derived: Facts | None = None,
        numbered: Mapping[str, Sequence[str]] | None = None,
        kinds: Mapping[str, AttrConstraint[Any]] | None = None,
        counts: Mapping[str, int] | None = None,
        portable: bool | None = None,
        by_lane: bool = False,
    ) -> None:
        super().__init__(name, overloads, arguments, returns)
        self.definition = definition
        self.derived = derived or {}
        self.numbered = numbered or {}
        self.kinds = {**definition.attributes, **(kinds or {})}
        self.counts = counts or {}
        self.portable = portable
        self.by_lane = by_lane

    @staticmethod
    def parse_field(field: str) -> tuple[str, str, str]:
        """The name in an entry of `arguments`, the mark after it, and the rest."""
        name = field.partition("=")[0].partition(":")[0].removesuffix("?")
        return name, field[len(name) : len(name) + 1], field[len(name) + 1 :]

    @cached_property
    def parts(self) -> list[str | Hole]:
        text, *pieces = self.name.split("{")
        parts: list[str | Hole] = []
        for piece in pieces:
            dot = "." if text.endswith(".") else ""
            parts.append(text.removesuffix(dot))
            hole, _, text = piece.partition("}")
            field, _, table = hole.partition(":")
            parts.append(Hole(self, dot, field.removesuffix("!d"), table, field.endswith("!d")))
        return [*parts, text]

    def name_for(self, op: Signature) -> str | None:
        """Without its overloaded types. None if the form does not apply."""
        words = [part if isinstance(part, str) else part.spell(op) for part in self.parts]
        return None if None in words else "".join(filter(None, words))

    def readings(self, name: str) -> Iterator[dict[str, Attribute]]:
        """The attributes that an op with this name may have. Other facts are not looked into, so
        a caller makes the op and then confirms the reading with `name_for`."""
        if name.startswith(self.name.partition("{")[0].removesuffix(".")):
            yield from map(self._attributes, self._match(self.parts, name))

    def _match(self, parts: list[str | Hole], text: str) -> Iterator[dict[str, object]]:
        if not parts:
            yield from [] if text else [{}]
        elif isinstance(first := parts[0], str):
            yield from self._match(parts[1:], text[len(first) :]) if text.startswith(first) else []
        else:
            for value, length in first.options(text):
                for rest in self._match(parts[1:], text[length:]):
                    yield rest | {first.fact: first.decode(value)}

    def _attributes(self, facts: dict[str, object]) -> dict[str, Attribute]:
        attributes: dict[str, Attribute] = {}
        for name, kind in self.definition.attributes.items():
            start = f"{name}."
            parameters = {key[len(start) :]: facts[key] for key in facts if key.startswith(start)}
            cls = _attribute_class(self.definition, name)
            attribute = cls.of(**parameters) if parameters else kind.attribute(facts.get(name))
            if attribute is not None:
                attributes[name] = attribute
        return attributes
