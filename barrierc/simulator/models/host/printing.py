"""`vector.print`, and the functions of MLIR's runner library that it is lowered to."""

from __future__ import annotations

from typing import Final

from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I64, INDEX
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.models.host.output import emit, nested, number_texts
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.values.numbers import bits_of, from_bits

_PUNCTUATION: Final = {"newline": "\n", "comma": ", ", "open": "( ", "close": " )"}
_SCALARS: Final[dict[str, Type]] = {
    "printF16": F16,
    "printBF16": BF16,
    "printF32": F32,
    "printF64": F64,
    "printI64": I64,
    "printU64": INDEX,
}


def _bracketed(parts: list[str], depth: int) -> str:
    return f"( {', '.join(parts)} )"


@model("vector.print")
def print_op(op: Operation, c: Compiler) -> None:
    ending = op.get("stringLiteral")
    if ending is None:
        ending = _PUNCTUATION.get(op.get("punctuation"), "")

    if not op.operands:
        emit(c, lambda _: ending)
        return
    type = op.operands[0].type
    shape, texts_of = (
        (type.shape or (1,)) if isinstance(type, VectorType) else (),
        number_texts(type),
    )
    emit(c, lambda _, row: nested(texts_of(row), shape, _bracketed) + ending, op.operands[0])


@model(*[f"@print{name.title()}" for name in _PUNCTUATION])
def print_punctuation(op: Operation, c: Compiler) -> None:
    emit(c, lambda _: _PUNCTUATION[op.get("callee").removeprefix("print").lower()])


@model(*[f"@{name}" for name in _SCALARS])
def print_scalar(op: Operation, c: Compiler) -> None:
    type = _SCALARS[op.get("callee")]
    emit(c, lambda _, row: number_texts(type)(from_bits(bits_of(row), type))[0], op.operands[0])


@model("@printString")
def print_string(op: Operation, c: Compiler) -> None:
    emit(c, lambda thread, pointer: thread.string(int(pointer[0])), op.operands[0])
