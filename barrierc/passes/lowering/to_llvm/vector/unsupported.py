"""Says why a vector op was not lowered, where --convert-vector-to-llvm is not the whole answer."""

from __future__ import annotations

from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_llvm.vector.transfers import TRANSFERS
from barrierc.rewrite.canonical.vector.building import transferred
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter

PATTERNS = Patterns()

# The pass that unrolls each.
_UNROLLED_BY = {
    "vector.contract": "convert-vector-to-llvm",
    "vector.scan": "convert-vector-to-llvm",
    "vector.multi_reduction": "lower-vector-multi-reduction",
}


def why_unsupported(op: Operation) -> str | None:
    if op.name in TRANSFERS and transferred(op).rank > 1:
        return "--convert-vector-to-scf splits it into rows, if its lanes are elements of a memref"
    if op.name not in _UNROLLED_BY:
        return None
    if any(isinstance(each.type, VectorType) and each.type.is_scalable() for each in op.operands):
        return f"--{_UNROLLED_BY[op.name]} cannot unroll a scalable dimension"
    return f"--{_UNROLLED_BY[op.name]} unrolls it, if arith has ops for its elements"


@PATTERNS.on(*_UNROLLED_BY, converts=False)
def decline_unsupported(op: Operation, b: Rewriter) -> None:
    reason = why_unsupported(op)
    if reason is not None:
        raise Decline(reason)
