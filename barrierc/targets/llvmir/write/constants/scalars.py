"""From the number in an attribute to LLVM's constant."""

from __future__ import annotations

from barrierc.ir.builtin.types import FloatType, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.targets.llvmir.write.values import Constant, Number, integer


def mismatch(type: Type) -> Invalid:
    return Invalid("unsupported constant value", f"the value is no '{type}'", bare=True)


def number(value: int, source: Type, type: Type) -> Constant:
    """`value` is an integer, or the bits of a float, of the type `source`."""
    if isinstance(source, FloatType):
        if type is not source and not (
            isinstance(type, IntegerType) and type.width == source.width
        ):
            raise Invalid("FloatAttr does not match expected type of the constant", bare=True)
        return Number(type, value)
    if not isinstance(type, IntegerType):
        raise mismatch(type)
    return integer(value, type)
