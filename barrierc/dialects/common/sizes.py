"""The size of a number, or of a vector of numbers."""

from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import bit_width
from barrierc.ir.terms import Type


def lane_count(type: Type) -> int:
    return type.element_count() if isinstance(type, VectorType) else 1


def total_bits(type: Type) -> int:
    """The size of a number or a vector of numbers; 0 for any other type."""
    return lane_count(type) * bit_width(element_of(type) if isinstance(type, VectorType) else type)
