"""Reads and computes constants for folders, whether they are scalars, splats or whole vectors."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.ub import POISON
from barrierc.ir.builtin.attributes import FloatAttr, IntegerAttr, float_from_bits, integer_attr
from barrierc.ir.builtin.elements import DenseElements, dense_elements, lanes_of
from barrierc.ir.builtin.floats import FloatFormat
from barrierc.ir.builtin.shaped import ShapedType, element_of, is_number, lane_width
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Value

Constants = list[Attribute | None]
Folded = Value | Attribute | None

WIDEST_FOLDED = 4096  # bits; a power or a quotient of far wider integers takes hours


def lane_format(type: Type) -> FloatFormat:
    element = element_of(type)
    assert isinstance(element, FloatType)
    return element.format


def _scalar(constant: Attribute | None) -> Attribute | None:
    if isinstance(constant, DenseElements) and len(constant.values) == 1:
        return constant.element()
    return constant


def uniform_scalar(constant: Attribute | None) -> Attribute | None:
    """The integer or float in every lane."""
    scalar = _scalar(constant)
    return scalar if isinstance(scalar, (IntegerAttr, FloatAttr)) else None


def uniform_integer(constant: Attribute | None) -> int | None:
    """The signed number in every lane. Mind that `true` is -1."""
    scalar = _scalar(constant)
    return scalar.signed() if isinstance(scalar, IntegerAttr) else None


def integer_in(value: Value) -> int | None:
    """As `uniform_integer`, of the constant that defines a value."""
    return uniform_integer(constant_of(value))


def is_one(constant: Attribute | None) -> bool:
    scalar = _scalar(constant)
    return isinstance(scalar, IntegerAttr) and scalar.unsigned() == 1


def uniform_float(constant: Attribute | None) -> FloatAttr | None:
    scalar = _scalar(constant)
    return scalar if isinstance(scalar, FloatAttr) else None


def from_lanes(type: Type, lanes: list[int]) -> Attribute | None:
    """From numbers or float bits: one for each lane, or one for all.

    None for a dynamic shape, or for lanes that are not numbers.
    """
    if not is_number(element_of(type)):
        return None
    if isinstance(type, ShapedType):
        return dense_elements(type, lanes) if type.is_static() else None
    if isinstance(type, FloatType):
        return float_from_bits(lanes[0], type)
    return integer_attr(lanes[0], type)


def filled(type: Type, number: int) -> Attribute | None:
    return from_lanes(type, [number])


def map_lanes(
    type: Type, compute: Callable[..., int | None], constants: Constants
) -> Attribute | None:
    """Compute a constant of `type` lane by lane, unless that gives None. Poison spreads."""
    if POISON in constants:
        return POISON
    if lane_width(type) > WIDEST_FOLDED:
        return None
    columns: list[tuple[int, ...]] = []
    for constant in constants:
        lanes = lanes_of(constant)
        if not lanes:
            return None
        columns.append(lanes)
    count = max([len(lanes) for lanes in columns])
    results: list[int] = []
    for row in zip(*[lanes * (count // len(lanes)) for lanes in columns], strict=True):
        result = compute(*row)
        if result is None:
            return None
        results.append(result)
    return from_lanes(type, results)
