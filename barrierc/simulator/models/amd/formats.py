"""The number formats that AMD's instructions name, and how they lie packed in registers."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.dialects.amdgpu.elements import small_names
from barrierc.ir.builtin.shaped import element_of, total_bits, vector
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I8, IntegerType, bit_width, integer
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.values.numbers import Array, signed
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.unknown import elementwise, rearranged

_EVERYWHERE: Final[dict[str, Type]] = {
    **{str(each): each for each in (F16, BF16, F32, F64, I8)},
    "xf32": F32,
    "iu8": I8,
    "iu4": integer(4),
}


def format_named(c: Compiler, name: str) -> Type:
    """What `fp8` and `bf8` mean depends on the chip."""
    if name in _EVERYWHERE:
        return _EVERYWHERE[name]
    if not c.chip.version and not c.machine.allows_unknown:
        raise Unsupported(f"what {name} is depends on the chip", "pass --target")
    for type, each in small_names(c.chip).items():
        if each == name:
            return type
    raise Unsupported(f"{c.chip} does not have {name}")


def unpacked(c: Compiler, value: Value, element: Type) -> tuple[Register, int]:
    """A value's bits as a vector of these elements, and its length."""
    length = total_bits(value.type) // bit_width(element)
    if value.type is vector(length, element):
        return c.register(value), length
    return c.pure(caster(value.type, vector(length, element)), value), length


def part_of(c: Compiler, value: Value, element: Type, count: int, index: int) -> Register:
    """The `index`th run of `count` elements. Past the value's end they are zeros."""
    elements, length = unpacked(c, value, element)
    start, lacking = index * count, max((index + 1) * count - length, 0)

    def cut(array: Array) -> Array:
        return (np.pad(array, [(0, 0), (0, lacking)]) if lacking else array)[
            :, start : start + count
        ]

    return c.pure(lambda elements: rearranged(cut, elements), elements)


def numbers_in(c: Compiler, value: Value, element: Type, is_signed: bool) -> tuple[Register, int]:
    """The same, with integers in a signed dtype if they are."""
    elements, length = unpacked(c, value, element)
    if is_signed and isinstance(element_of(element), IntegerType):
        return c.pure(elementwise(lambda a: signed(a, bit_width(element))), elements), length
    return elements, length


def power_of_two(exponents: Array) -> Array:
    """The value of an E8M0 scale."""
    return np.where(exponents == 255, np.nan, np.ldexp(1.0, exponents.astype(np.int32) - 127))
