"""What an operation on specialization constants gives if each of them has its default."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.spirv import composites
from barrierc.ir.builtin.attributes import ArrayAttr, IntegerAttr, array_attr, integer_attr
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.builtin.types import IntegerType, bit_width
from barrierc.ir.declaration import OpDef
from barrierc.ir.terms import Attribute, Type
from barrierc.semantics.integers import BINARY, CASTS, COMPARISONS, UNARY
from barrierc.semantics.operations import Computes
from barrierc.syntax import kinds


def _part(whole: Attribute | None, path: Sequence[int]) -> Attribute | None:
    for index in path:
        if isinstance(whole, ArrayAttr) and 0 <= index < len(whole.elements):
            whole = whole.elements[index]
        elif isinstance(whole, DenseElements) and 0 <= index < whole.type.element_count():
            whole = whole.element(index)
        else:
            return None
    return whole


def _computed(trait: Computes, numbers: list[int], width: int) -> int | None:
    operation, count = trait.operation, len(numbers)
    if operation == "select" and count == 3:
        return numbers[1 if numbers[0] else 2]
    if operation == "icmp" and count == 2:
        return int(COMPARISONS[trait.predicate](numbers[0], numbers[1], width))
    if operation in BINARY and count == 2:
        return BINARY[operation](numbers[0], numbers[1], width)
    function = UNARY.get(operation) or CASTS.get(operation)
    return function(numbers[0], width) if function is not None and count == 1 else None


def default_of(
    definition: OpDef,
    operands: Sequence[Attribute | None],
    attributes: dict[str, Attribute],
    type: Type,
) -> Attribute | None:
    """None unless it is a part of a composite, or an integer that is defined."""
    if definition is composites.EXTRACT:
        indices = attributes.get("indices")
        if len(operands) != 1 or indices is None or not kinds.I32_ARRAY.accepts(indices):
            return None
        return _part(operands[0], kinds.I32_ARRAY.decode(indices))
    trait = definition.find(Computes)
    integers = [each for each in operands if isinstance(each, IntegerAttr)]
    if trait is None or not isinstance(type, IntegerType) or not 0 < len(integers) == len(operands):
        return None
    number = _computed(trait, [each.unsigned() for each in integers], bit_width(integers[0].type))
    return None if number is None else integer_attr(number % (1 << type.width), type)


def composite_of(parts: Sequence[Attribute | None]) -> Attribute | None:
    """None if any part is."""
    known = [each for each in parts if each is not None]
    return array_attr(known) if len(known) == len(parts) else None
