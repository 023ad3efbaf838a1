"""The values of a kernel's arguments, and of what a gpu.launch takes from around it."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from barrierc.check.allocations import Allocation
from barrierc.check.code import Code, Program
from barrierc.check.launch import BadSettings
from barrierc.check.layout import SHARED, is_pointer, size_of, space_of
from barrierc.check.values import Datum, Unknown
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import FloatType, bit_width
from barrierc.ir.terms import Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Value

_DISTINCT = "distinct buffer arguments do not overlap"


def dense_strides(sizes: Sequence[Datum], element_size: int) -> tuple[Datum, ...]:
    return tuple([element_size * prod(sizes[at + 1 :]) for at in range(len(sizes))])


def new_memref(name: str, type: MemRefType, sizes: Sequence[Datum], shared: bool) -> Datum:
    """A memref on an allocation of its own."""
    element = size_of(type.element)
    strides, offset = dense_strides(sizes, element), 0
    is_dense = type.layout is None or type.layout.is_identity()
    if not is_dense:
        unknown = Unknown(f"the layout of {name}")
        steps, first = type.strides_and_offset() or ((DYNAMIC,) * type.rank, 0)
        strides = tuple([unknown if step == DYNAMIC else step * element for step in steps])
        offset = 0 if first == DYNAMIC else first * element
    end = offset + element + sum([(size - 1) * stride for size, stride in zip(sizes, strides)])
    is_sized = isinstance(end, int)
    shape = sizes if is_dense and is_sized else ()
    allocation = Allocation(
        name, max(end, 0) if is_sized else None, shared, shape, element if shape or not sizes else 0
    )
    return allocation, offset, tuple(sizes), strides, 0


def _numbers(name: str, given: int | str, count: int) -> list[int]:
    words = {"true": "1", "false": "0"}.get(str(given).lower(), str(given))
    try:
        numbers = [int(word, 0) for word in (words.split("x") if count > 1 else [words])]
    except ValueError:
        numbers = []
    if len(numbers) != count:
        wanted = "an integer" if count == 1 else f"{count} sizes joined by 'x'"
        raise BadSettings(f"argument '{name}' takes {wanted}, not '{given}'")
    return numbers


def argument(program: Program, name: str, type: Type, given: int | str | None) -> Datum:
    """What is not `given` is unknown. A buffer gets an allocation of its own."""
    if given is not None:
        program.assumptions.append(f"%{name} is {given}")
    if isinstance(type, MemRefType) and type.ranked:
        shape = "x".join(["N"] * type.rank)
        unknown = Unknown(f"the size of %{name}", advice=f"pass --arg {name}={shape}")
        sizes: list[Datum] = [unknown if size == DYNAMIC else size for size in type.shape]
        if given is not None:
            sizes = _numbers(name, given, type.rank)
            if any(new < 0 or old not in (new, DYNAMIC) for old, new in zip(type.shape, sizes)):
                raise BadSettings(f"argument '{name}' has type {type}, and cannot be {given}")
        datum = new_memref(f"%{name}", type, sizes, space_of(type) == SHARED)
    elif is_pointer(type):
        size = None if given is None else _numbers(name, given, 1)[0]
        datum = Allocation(f"%{name}", size, space_of(type) == SHARED), 0
    elif given is None or isinstance(type, FloatType):
        return Unknown(f"the argument %{name}", advice=f"pass --arg {name}=VALUE")
    else:
        (number,), width = _numbers(name, given, 1), bit_width(type)
        if not width or not -(1 << width >> 1) <= number < 1 << width:
            raise BadSettings(f"argument '{name}' has type {type}, and cannot be {given}")
        return number % (1 << width)
    program.assumptions.append(_DISTINCT)
    program.buffer(datum[0], datum[0])
    return datum


def captured(c: Code, value: Value) -> Datum:
    """A value that a gpu.launch takes from the host code around it."""
    number = constant_integer(value)
    if number is not None:
        return number % (1 << bit_width(value.type))
    name = c.launch.names.get(value, "host")
    datum = argument(c.program, name, value.type, c.launch.settings.arguments.get(name))
    if isinstance(datum, Unknown) and value not in c.launch.names:
        return Unknown("a value that the host computes", value.op)
    return datum
