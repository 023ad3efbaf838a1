"""PTX subtracts by adding the negation, so one form serves both."""

from barrierc.ir.tree import Operation
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter

PATTERNS = Patterns()


@PATTERNS.on("nvvm.subf")
def add_negation(op: Operation, b: Rewriter) -> Replacement:
    left, right = op.operands
    return b.create("nvvm.addf", left, b.value("llvm.fneg", right), extra=op.signature.properties)
