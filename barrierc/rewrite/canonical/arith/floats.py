"""Float arithmetic: constant operands, exact identities, and negations that cancel."""

from __future__ import annotations

import math

from barrierc.dialects.arith import arith
from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation
from barrierc.rewrite.constants import Constants, Folded, lane_format, map_lanes, uniform_float
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter
from barrierc.semantics.identities import FLOAT_IDENTITIES
from barrierc.semantics.operations import operation_of, ops_computing
from barrierc.semantics.softfloat import BINARY, DOWNWARD, NEAREST_EVEN, UNARY

PATTERNS = Patterns()

IDEMPOTENT = ("maximum", "minimum", "maxnum", "minnum")


def rounding_of(op: Operation) -> str:
    declared = "roundingmode" in op.definition.attributes
    return (op.get("roundingmode") if declared else None) or NEAREST_EVEN


def _is_exactly(constant: Attribute | None, number: float | None) -> bool:
    """Tells the zeros apart, and takes any NaN for any other."""
    scalar = uniform_float(constant)
    if scalar is None or number is None or scalar.value.hex() != number.hex():
        return False
    return math.isnan(number) or scalar.bits == scalar.type.format.encode(number)


@shallow()
def fold_binary(op: Operation, constants: Constants) -> Folded:
    a, b = op.operands
    if a is b and operation_of(op) in IDEMPOTENT:
        return a
    if constants[0] is None and constants[1] is None:
        return None
    operation = operation_of(op)
    mode, neutral = rounding_of(op), FLOAT_IDENTITIES.get(operation)
    # Rounding downward, +0 - +0 is -0.
    if _is_exactly(constants[1], neutral) and not (neutral == 0 and mode == DOWNWARD):
        return a
    by_zero = _is_exactly(constants[1], 0.0) or _is_exactly(constants[1], -0.0)
    if by_zero and operation == "fmul" and {"nnan", "nsz"} <= set(op.get("fastmath")):
        return b
    meaning, format = BINARY[operation], lane_format(a.type)
    return map_lanes(a.type, lambda x, y: meaning(format, x, y, mode), constants)


for _name in ops_computing(arith, BINARY):
    op_named(_name).folder(fold_binary)


def fold_unary(op: Operation, constants: Constants) -> Folded:
    meaning, format = UNARY[operation_of(op)], lane_format(op.result.type)
    return map_lanes(op.result.type, lambda bits: meaning(format, bits), constants)


@op_named("arith.negf").folder
def fold_negation(op: Operation, constants: Constants) -> Folded:
    inner = op.operands[0].defined_by(op.name)
    return fold_unary(op, constants) if inner is None else inner.operands[0]


@op_named("arith.flush_denormals").folder
def fold_flush(op: Operation, constants: Constants) -> Folded:
    return op.operands[0] if op.operands[0].defined_by(op.name) else fold_unary(op, constants)


@PATTERNS.on("arith.mulf", "arith.divf")
@shallow("arith.negf")
def cancel_negations(op: Operation, b: Rewriter) -> Replacement:
    left, right = (operand.defined_by("arith.negf") for operand in op.operands)
    if left is None or right is None or op.get("roundingmode") is not None:
        return None
    return b.value(op.name, left.operands[0], right.operands[0], extra=op.signature.properties)


@PATTERNS.on("arith.addf")
@shallow("arith.negf")
def add_negation(op: Operation, b: Rewriter) -> Replacement:
    for term, x in (op.operands, op.operands[::-1]):
        if (negation := term.defined_by("arith.negf")) is not None:
            return b.value("arith.subf", x, negation.operands[0], extra=op.signature.properties)
    return None


@PATTERNS.on("arith.subf")
@shallow()
def subtract_from_negative_zero(op: Operation, b: Rewriter) -> Replacement:
    if op.get("roundingmode") is not None or not _is_exactly(constant_of(op.operands[0]), -0.0):
        return None
    return b.value("arith.negf", op.operands[1], fastmath=op.attribute("fastmath"))
