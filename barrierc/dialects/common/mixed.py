"""Lists of indices, such as `[%i, 4]`, in which each entry is a number or a value.

An op holds one as an operand group and an array attribute, with `DYNAMIC` in each value's place.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.shaped import DYNAMIC
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Value

Mixed = int | Value


def merge(numbers: Iterable[int], values: Iterable[Value]) -> list[Mixed]:
    remaining = iter(values)
    return [next(remaining) if number == DYNAMIC else number for number in numbers]


def static_part(entries: Iterable[Mixed]) -> tuple[int, ...]:
    return tuple(DYNAMIC if isinstance(entry, Value) else entry for entry in entries)


def dynamic_part(entries: Iterable[Mixed]) -> list[Value]:
    return [entry for entry in entries if isinstance(entry, Value)]


def known(entry: Mixed) -> int | None:
    """The number, also where a constant op gives it."""
    return constant_integer(entry) if isinstance(entry, Value) else entry


def with_constants(entries: Iterable[Mixed], least: int = DYNAMIC + 1) -> list[Mixed]:
    """The list with a number for each value that is a constant of at least `least`."""
    pairs = [(entry, known(entry)) for entry in entries]
    return [entry if number is None or number < least else number for entry, number in pairs]


def index_value(builder: Builder, entry: Mixed) -> Value:
    """The value, or a new constant for the number."""
    if isinstance(entry, Value):
        return entry
    return builder.value("arith.constant", value=integer_attr(entry, INDEX))


def index_values(builder: Builder, entries: Sequence[Mixed]) -> list[Value]:
    return [index_value(builder, entry) for entry in entries]
