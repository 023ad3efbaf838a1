"""Affine maps, as steps on 64-bit integers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from barrierc.ir.builtin import affine_expressions as affine
from barrierc.ir.builtin.affine import AffineMap
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register

_OPERATIONS: Final = {
    affine.ADD: "add",
    affine.MUL: "mul",
    affine.MOD: "smod",
    affine.FLOORDIV: "sfloordiv",
    affine.CEILDIV: "sceildiv",
}


def apply_map(c: Compiler, map: AffineMap, operands: Sequence[Operand]) -> list[Register]:
    """`operands` are the dimensions, and then the symbols."""
    inputs = dict(zip(map.inputs(), operands))

    def evaluate(expression: affine.AffineExpr) -> Register:
        if isinstance(expression, affine.Constant):
            return c.index(expression.value)
        if isinstance(expression, affine.Binary):
            left, right = evaluate(expression.left), evaluate(expression.right)
            return c.integer(_OPERATIONS[expression.operator], left, right)
        return c.register(inputs[expression])

    return [evaluate(each) for each in map.results]
