"""Each named operation as a function on any data, known or not."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType, integer
from barrierc.ir.terms import Type
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.values.bounds import absorbing, deciding, with_bounds
from barrierc.simulator.values.floats import float_comparison, float_function
from barrierc.simulator.values.integers import integer_cast, integer_comparison, integer_function
from barrierc.simulator.values.numbers import dtype_of, width_of
from barrierc.simulator.values.unknown import Datum, elementwise, shortcut

Function = Callable[..., Datum]


@cache
def arithmetic(operation: str, type: Type) -> Function:
    """For operands and a result that all have the element type of `type`."""
    is_float, width = isinstance(element_of(type), FloatType), width_of(type)
    found = float_function(operation, dtype_of(type)) if is_float else None
    if found is not None:
        return elementwise(found)
    found = None if is_float else integer_function(operation, width)
    if found is None:
        raise Unsupported(f"'{operation}' is not modelled for {type}")
    if width == 1 and operation in ("and", "or"):
        return shortcut(found, absorbing(operation == "or", elementwise(found)))
    return shortcut(found, with_bounds(operation, width, width, elementwise(found)))


def on_integers(operation: str, width: int = 64) -> Function:
    return arithmetic(operation, integer(width))


@cache
def comparison(predicate: str, type: Type) -> Function:
    if isinstance(element_of(type), FloatType):
        return elementwise(float_comparison(predicate))
    width = width_of(type)
    compare = integer_comparison(predicate, width)
    return shortcut(compare, deciding(predicate, width, elementwise(compare)))


@cache
def resizing(operation: str, width: int, new_width: int) -> Function:
    """`operation` is `sext`, `zext` or `trunc`."""
    cast, rule = (
        integer_cast(operation, width, new_width),
        operation if new_width > width else "trunc",
    )
    return shortcut(cast, with_bounds(rule, width, new_width, elementwise(cast)))
