"""The signatures of lines that differ only in one literal, such as the number of `7 : i32`."""

from __future__ import annotations

from barrierc.ir.builtin.attributes import (
    FloatAttr,
    IntegerAttr,
    StringAttr,
    float_from_bits,
    integer_attr,
    string_attr,
)
from barrierc.ir.signature import Signature, signature
from barrierc.ir.terms import Attribute
from barrierc.syntax.kinds import OfClass
from barrierc.syntax.notations import Number


class Variants:
    """Once two parsed lines show which attribute the literal is, no more need to be parsed."""

    def __init__(self, literal: str, first: Signature) -> None:
        self.first_literal = literal
        self.first = first
        self.known = {literal: first}
        self.attribute = ""

    def add(self, literal: str, parsed: Signature) -> None:
        self.known[literal] = parsed
        before = {**self.first.discardable, **self.first.properties}
        after = {**parsed.discardable, **parsed.properties}
        changed = [name for name in before if after.get(name) is not before[name]]
        if len(changed) == 1 and _is_read_plainly(parsed, changed[0]):
            name = changed[0]
            is_the_literal = _like(before[name], self.first_literal) is before[name]
            if is_the_literal and _substituted(self.first, name, literal) is parsed:
                self.attribute = name

    def find(self, literal: str) -> Signature | None:
        found = self.known.get(literal)
        if found is None and self.attribute:
            found = _substituted(self.first, self.attribute, literal)
            if found is not None:
                self.known[literal] = found
        return found


def _is_read_plainly(op: Signature, name: str) -> bool:
    """Whether no code of the op's own sees the literal while the op is parsed."""
    definition = op.definition
    if definition.rule or "custom<" in (definition.format or "") or definition.infer_results:
        return False
    kind = definition.attributes.get(name)
    return kind is None or kind.notation is None or isinstance(kind.notation, OfClass)


def _like(model: Attribute | None, literal: str) -> Attribute | None:
    """The literal as an attribute of the model's type; None where the parser would object."""
    if literal.startswith('"'):
        return string_attr(literal[1:-1], model.type) if isinstance(model, StringAttr) else None
    digits = literal.removeprefix("-")
    number = Number(len(digits) < len(literal), digits, "." in digits, 0)
    if isinstance(model, FloatAttr) and number.is_float:
        return float_from_bits(number.bits_of(model.type), model.type)
    if isinstance(model, IntegerAttr) and not number.is_float:
        value = number.integer_of(model.type)
        return None if value is None else integer_attr(value, model.type)
    return None


def _substituted(op: Signature, name: str, literal: str) -> Signature | None:
    attribute = _like(op.attribute(name), literal)
    if attribute is None:
        return None
    properties, discardable = op.properties, op.discardable
    if name in properties:
        properties = properties.copy()
        properties[name] = attribute
    else:
        discardable = discardable.copy()
        discardable[name] = attribute
    return signature(op.definition, op.operand_types, op.result_types, properties, discardable)
