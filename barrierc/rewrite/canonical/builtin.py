"""Folds casts that change nothing, or that undo the cast before them."""

from __future__ import annotations

from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.conversion.casts import CAST, feeding_cast


@op_named(CAST).folder
def fold_cast(op: Operation, constants: list[Attribute | None]) -> list[Value] | None:
    for link in (op, feeding_cast(op)):
        if link is not None and link.signature.operand_types == op.signature.result_types:
            return link.operands or None
    return None
