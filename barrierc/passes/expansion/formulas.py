"""Builds formulas of arith and math ops, on scalars, vectors and tensors alike."""

from __future__ import annotations

from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.shaped import element_of, lane_width, shaped_like
from barrierc.ir.builtin.types import integer
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Value
from barrierc.rewrite.constants import filled, lane_format
from barrierc.rewrite.patterns import Decline


class Formula:
    """All its values have the shape of `type`. Calling it makes an arith op: `f("addi", x, y)`."""

    def __init__(self, builder: Builder, type: Type, fastmath: Attribute | None = None) -> None:
        self.builder = builder
        self.type = type
        self.element = element_of(type)
        self.fastmath = fastmath  # of the op expanded, for the few steps that may keep its flags

    def __call__(self, name: str, *operands: Value, **attributes: Any) -> Value:
        return self.builder.value(f"arith.{name}", *operands, **attributes)

    def math(self, name: str, *operands: Value) -> Value:
        return self.builder.value(f"math.{name}", *operands)

    def cast(self, name: str, value: Value, element: Type, **attributes: Any) -> Value:
        return self(name, value, result=shaped_like(self.type, element), **attributes)

    def bits_of(self, value: Value) -> Value:
        return self.cast("bitcast", value, integer(lane_width(value.type)))

    def compare(self, predicate: str, left: Value, right: Value) -> Value:
        return self("cmpi", left, right, predicate=predicate)

    def compare_floats(self, predicate: str, left: Value, right: Value) -> Value:
        return self("cmpf", left, right, predicate=predicate)

    def constant(self, number: int, element: Type | None = None) -> Value:
        """An integer or a float's bits in every lane; by default, of the formula's own type."""
        type = shaped_like(self.type, element or self.element)
        value = filled(type, number)
        if value is None:
            raise Decline(f"'{type}' has no constants")
        return self("constant", value=value)

    def constants(self, element: Type, *numbers: int) -> list[Value]:
        return [self.constant(number, element) for number in numbers]

    def real(self, number: float, element: Type | None = None) -> Value:
        return self.constant(lane_format(element or self.element).encode(number), element)
