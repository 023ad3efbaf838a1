"""Turns a call through a constant into a direct one."""

from __future__ import annotations

from barrierc.ir.builtin.attributes import SymbolRefAttr
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter

PATTERNS = Patterns()


@PATTERNS.on("func.call_indirect")
def call_directly(op: Operation, b: Rewriter) -> Replacement:
    callee = constant_of(op.operands[0])
    if not isinstance(callee, SymbolRefAttr):
        return None
    results, kept = op.signature.result_types, op.signature.properties
    return b.create("func.call", op.operands[1:], results=results, extra=kept, callee=callee)
