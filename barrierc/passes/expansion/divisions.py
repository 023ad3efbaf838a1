"""Divisions that round up or down, in terms of the one that rounds towards zero."""

from __future__ import annotations

from barrierc.ir.tree import Operation, Value
from barrierc.passes.expansion.formulas import Formula
from barrierc.rewrite.patterns import Patterns, Rewriter

ROUNDING_DIVISIONS = Patterns()


@ROUNDING_DIVISIONS.on("arith.ceildivui", converts=False)
def expand_unsigned_ceiling(op: Operation, b: Rewriter) -> Value:
    f, (dividend, divisor) = Formula(b, op.result.type), op.operands
    zero = f.constant(0)
    is_zero = f.compare("eq", dividend, zero)
    one = f.constant(1)
    quotient = f("divui", f("subi", dividend, one), divisor)
    return f("select", is_zero, zero, f("addi", quotient, one))


@ROUNDING_DIVISIONS.on("arith.ceildivsi", "arith.floordivsi", converts=False)
def expand_signed_rounding(op: Operation, b: Rewriter) -> Value:
    """An inexact quotient moves one step, if its sign is that of the direction."""
    f, (dividend, divisor) = Formula(b, op.result.type), op.operands
    upward = op.name == "arith.ceildivsi"
    # Users' CHECK lines see where the constants stand, and upstream places them so.
    early = [f.constant(0), f.constant(1)] if upward else []
    quotient = f("divsi", dividend, divisor)
    inexact = f.compare("ne", dividend, f("muli", quotient, divisor))
    zero = early[0] if upward else f.constant(0)
    signs = [f.compare("slt", each, zero) for each in op.operands]
    moves = f("andi", inexact, f.compare("eq" if upward else "ne", *signs))
    step = early[1] if upward else f.constant(-1)
    return f("select", moves, f("addi", quotient, step), quotient)
