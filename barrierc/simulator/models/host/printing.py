"""`vector.print`, with the text of MLIR's runner library."""

from __future__ import annotations

from collections.abc import Callable
from math import copysign, isnan
from typing import Any, Final

import numpy as np

from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import UNSIGNED, FloatType, IntegerType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.numbers import Array, signed, width_of
from barrierc.simulator.values.unknown import Datum, sample_of

PUNCTUATION: Final = {"newline": "\n", "comma": ", ", "open": "( ", "close": " )"}


def float_text(number: float) -> str:
    """As `%g` gives it in C, where a NaN has a sign."""
    return "-nan" if isnan(number) and copysign(1, number) < 0 else f"{number:g}"


def numbers_text(array: Array, type: Type) -> Any:
    """Nested lists of the elements' texts. A signless integer is signed, except for `i1`."""
    element = element_of(type)
    if isinstance(element, FloatType):
        return np.frompyfunc(float_text, 1, 1)(array.astype(float)).tolist()
    is_signed = isinstance(element, IntegerType) and element.signedness != UNSIGNED
    numbers = signed(array, width_of(type)) if is_signed and width_of(type) > 1 else array
    return np.frompyfunc("{:d}".format, 1, 1)(numbers).tolist()


def emit(c: Compiler, text_of: Callable[..., str], *operands: Operand) -> None:
    """Each active thread prints, in turn. `text_of` gets its row of each operand, as an array."""

    def write(lanes: Lanes, *values: Datum) -> None:
        columns = [sample_of(lanes.used(lanes.pick(each), lanes.threads)) for each in values]
        if lanes.speculation is None:
            texts = [text_of(*[each[at : at + 1] for each in columns]) for at in range(lanes.count)]
            lanes.machine.write("".join(texts).encode(errors="surrogateescape"))

    c.run(write, *operands)


def _nested(texts: Any) -> str:
    return texts if isinstance(texts, str) else f"( {', '.join(map(_nested, texts))} )"


@model("vector.print")
def print_op(op: Operation, c: Compiler) -> None:
    ending = op.get("stringLiteral")
    if ending is None:
        ending = PUNCTUATION.get(op.get("punctuation"), "")
    if not op.operands:
        emit(c, lambda: ending)
        return
    type = op.operands[0].type
    is_single = isinstance(type, VectorType) and not type.rank

    def text_of(row: Array) -> str:
        texts = numbers_text(row, type)
        return f"{_nested(texts if is_single else texts[0])}{ending}"

    emit(c, text_of, op.operands[0])
