"""What every kind of printing has in common: the step that prints, and the text of numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from math import copysign, isnan, prod
from typing import Final

import numpy as np

from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import I32, UNSIGNED, FloatType, IntegerType
from barrierc.ir.terms import Type
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.monitor import AccessFlags
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.numbers import Array, signed, uniform, width_of
from barrierc.simulator.values.pointers import OFFSET_BITS, base_address
from barrierc.simulator.values.unknown import Datum, sample_of

_LONGEST_STRING: Final = 1 << 16


def decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Thread:
    """One of the active lanes, which reads memory on behalf of a library function."""

    def __init__(self, lanes: Lanes, row: int) -> None:
        self.lanes = lanes
        self.threads = lanes.threads[row : row + 1]

    def read(self, pointer: int, size: int) -> bytes:
        data = accesses.read(self.lanes, self.threads, uniform(pointer), size)
        return self.lanes.certain(data, self.threads, "what is read here").tobytes()

    def string(self, pointer: int) -> str:
        """Up to its NUL, or else the end of its buffer."""
        buffer, size = self.lanes.machine.addresses.regions.get(pointer >> OFFSET_BITS), 1
        if isinstance(buffer, Buffer) and buffer.size:
            size = base_address(buffer.number) + buffer.address + buffer.size - pointer
        size = min(max(size, 1), _LONGEST_STRING)
        flags = AccessFlags(silent=True)
        data = accesses.read(self.lanes, self.threads, uniform(pointer), size, flags)
        length = len(sample_of(data).tobytes().partition(b"\0")[0])
        return decoded(self.read(pointer, min(length + 1, size))[:length])


def emit(c: Compiler, text_of: Callable[..., str], *operands: Operand) -> Register:
    """Each active thread prints `text_of(thread, *rows)` in turn. Gives the number of bytes.

    A check prints nothing, but the values still count as used.
    """

    def use(lanes: Lanes, *values: Datum) -> None:
        for value in values:
            lanes.used(lanes.pick(value), lanes.threads)

    def write(lanes: Lanes, *values: Datum) -> Datum:
        lanes.require_certain()
        columns = [lanes.known(each, "what is printed") for each in values]
        texts = [
            encoded(text_of(Thread(lanes, at), *[each[at : at + 1] for each in columns]))
            for at in range(lanes.count)
        ]
        lanes.machine.write(b"".join(texts))
        return lanes.spread(np.array([len(each) for each in texts], np.uint32))

    if not c.machine.allows_unknown:
        return c.run(write, *operands)
    c.run(use, *operands)
    return c.register(c.unknown(I32, "the length of what is printed") if c.op.is_used() else 0)


def float_text(number: float, format: str = "%g") -> str:
    """As in C, where a NaN has a sign."""
    sign = "-" if isnan(number) and copysign(1, number) < 0 else ""
    return sign + format % number


@cache
def number_texts(type: Type) -> Callable[[Array], list[str]]:
    """Gives the texts of an array's elements. A signless integer is signed, except for `i1`."""
    element, width = element_of(type), width_of(type)
    if isinstance(element, FloatType):
        return lambda array: list(map(float_text, array.astype(float).ravel().tolist()))
    if isinstance(element, IntegerType) and element.signedness != UNSIGNED and width > 1:
        return lambda array: list(map(str, signed(array, width).ravel().tolist()))
    return lambda array: [f"{each:d}" for each in array.ravel().tolist()]


def nested(texts: list[str], shape: Sequence[int], join: Callable[[list[str], int], str]) -> str:
    """`join(parts, depth)` brackets each row of the shape. The outermost has depth 1."""
    for depth in range(len(shape), 0, -1):
        size = shape[depth - 1]
        rows = range(prod(shape[: depth - 1]))
        texts = [join(texts[row * size : (row + 1) * size], depth) for row in rows]
    return texts[0]
