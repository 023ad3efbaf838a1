"""Makes arith's constants, which other dialects fold to as well."""

from __future__ import annotations

from barrierc.dialects.arith import arith
from barrierc.dialects.ub import POISON
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import FloatAttr, IntegerAttr
from barrierc.ir.builtin.elements import Elements
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import IntegerType, is_signless
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Value
from barrierc.rewrite.constants import filled


@arith.materializer
def materialize_constant(b: Builder, attribute: Attribute, type: Type) -> Value | None:
    if attribute is POISON:
        return b.value("ub.poison", result=type)
    element = element_of(type)
    if isinstance(element, IntegerType) and not is_signless(element):
        return None
    if isinstance(attribute, (IntegerAttr, FloatAttr, Elements)) and attribute.value_type() is type:
        return b.value("arith.constant", value=attribute)
    return None


def constant(b: Builder, number: int, type: Type) -> Value:
    """An integer in every lane of a type of static shape."""
    return b.value("arith.constant", value=filled(type, number))
