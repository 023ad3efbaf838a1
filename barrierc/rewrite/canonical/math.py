"""Computes math ops on constants."""

from __future__ import annotations

import math
from collections.abc import Callable, Container

from barrierc.dialects.math import math as dialect
from barrierc.ir.builtin.floats import FloatFormat
from barrierc.ir.builtin.shaped import lane_width
from barrierc.ir.builtin.types import F32, F64
from barrierc.ir.dialect import op_named
from barrierc.ir.tree import Operation
from barrierc.rewrite.canonical.arith import materialize_constant
from barrierc.rewrite.canonical.arith.floats import fold_unary
from barrierc.rewrite.constants import Constants, Folded, lane_format, map_lanes
from barrierc.rewrite.folding import shallow
from barrierc.semantics import integers, softfloat
from barrierc.semantics.operations import operation_of, ops_computing

dialect.materializer(materialize_constant)

LIBRARY_FORMATS = (F32.format, F64.format)
# Python raises an error at the poles, where these functions have an infinite value.
POLES = {
    ("log", 0.0): -math.inf,
    ("log2", 0.0): -math.inf,
    ("log10", 0.0): -math.inf,
    ("log1p", -1.0): -math.inf,
    ("atanh", -1.0): -math.inf,
    ("atanh", 1.0): math.inf,
    ("rsqrt", 0.0): math.inf,
}
UNSIGNED_DOMAIN = ("log", "log2", "log10", "sqrt", "rsqrt")


def _call(name: str, format: FloatFormat, *arguments: float) -> int | None:
    """None outside the function's domain or range, where targets differ in what they give."""
    if format not in LIBRARY_FORMATS:
        return None
    if name in UNSIGNED_DOMAIN and math.copysign(1, arguments[0]) < 0:
        return None
    try:
        return format.encode(POLES.get((name, arguments[0])) or softfloat.LIBRARY[name](*arguments))
    except (ValueError, OverflowError):
        return None


def _library(name: str, op: Operation, constants: Constants) -> Folded:
    type = op.operands[0].type
    format = lane_format(type)
    return map_lanes(type, lambda *bits: _call(name, format, *map(format.decode, bits)), constants)


def _folds(
    operations: Container[str],
) -> Callable[[Callable[[Operation, Constants], object]], None]:
    def attach(folder: Callable[[Operation, Constants], object]) -> None:
        for name in ops_computing(dialect, operations):
            op_named(name).folder(shallow()(folder))

    return attach


_folds(softfloat.UNARY)(fold_unary)


@_folds(softfloat.LIBRARY)
def fold_library_call(op: Operation, constants: Constants) -> Folded:
    return _library(operation_of(op), op, constants)


@_folds(["sincos"])
def fold_sine_and_cosine(op: Operation, constants: Constants) -> list[Folded] | None:
    both = [_library(name, op, constants) for name in ("sin", "cos")]
    return None if None in both else both


@_folds(["powi"])
def fold_integer_power(op: Operation, constants: Constants) -> Folded:
    format, width = lane_format(op.result.type), lane_width(op.operands[1].type)

    def power(base: int, exponent: int) -> int | None:
        exponent = integers.SIGNED(exponent, width)
        if abs(exponent) >> format.precision:
            return None
        return _call("pow", format, format.decode(base), exponent)

    return map_lanes(op.result.type, power, constants)


@_folds(["copysign"])
def fold_copysign(op: Operation, constants: Constants) -> Folded:
    meaning, format = softfloat.BINARY[operation_of(op)], lane_format(op.result.type)
    return map_lanes(op.result.type, lambda a, b: meaning(format, a, b, ""), constants)


@_folds(softfloat.CLASSES)
def fold_classification(op: Operation, constants: Constants) -> Folded:
    holds, format = softfloat.CLASSES[operation_of(op)], lane_format(op.operands[0].type)
    return map_lanes(op.result.type, lambda bits: holds(format, bits), constants)


@_folds([*integers.UNARY, *integers.BINARY])
def fold_integers(op: Operation, constants: Constants) -> Folded:
    operation, width = operation_of(op), lane_width(op.result.type)
    meaning: Callable[..., int | None] = integers.UNARY.get(operation) or integers.BINARY[operation]
    return map_lanes(op.result.type, lambda *numbers: meaning(*numbers, width), constants)
