"""The right operand that leaves the left one as it is, which is also where a reduction starts."""

from __future__ import annotations

from math import inf, nan

from barrierc.ir.builtin.attributes import float_attr, integer_attr, wrap_signed
from barrierc.ir.builtin.types import FloatType, bit_width
from barrierc.ir.terms import Attribute, Type

FLOAT_IDENTITIES = {
    "fadd": -0.0,
    "fsub": 0.0,
    "fmul": 1.0,
    "fdiv": 1.0,
    "maximum": -inf,
    "minimum": inf,
    "maxnum": nan,
    "minnum": nan,
}
# At any width.
INTEGER_IDENTITIES = {
    **dict.fromkeys(("add", "sub", "or", "xor", "shl", "lshr", "ashr", "umax"), 0),
    **dict.fromkeys(("mul", "udiv", "sdiv", "uceildiv", "sceildiv", "sfloordiv"), 1),
    **dict.fromkeys(("and", "umin"), -1),
}


def integer_identity(operation: str, width: int) -> int | None:
    """As a signed number."""
    half = (1 << width) >> 1
    number = {"smax": half, "smin": half - 1}.get(operation, INTEGER_IDENTITIES.get(operation))
    return None if number is None else wrap_signed(number, width)


def identity(operation: str, type: Type) -> Attribute:
    """Of an operation that has one, in a scalar type."""
    if isinstance(type, FloatType):
        return float_attr(FLOAT_IDENTITIES[operation], type)
    number = integer_identity(operation, bit_width(type))
    assert number is not None
    return integer_attr(number, type)
