"""The vector ops that barrierc reads and prints but cannot lower yet."""

from __future__ import annotations

from typing import NoReturn

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_llvm.vector.transfers import TRANSFERS
from barrierc.rewrite.canonical.vector.building import transferred
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter

REFUSALS = Patterns()  # upstream's pass lowers these, so leaving them would be a surprise
PATTERNS = Patterns()

# What they are called, and what to write in their place.
_UNSUPPORTED = {
    "vector.contract": ("contractions", "vector.outerproduct or vector.fma"),
    "vector.multi_reduction": ("multi-reductions", "vector.reduction on each row"),
    "vector.scan": ("scans", "vector.extract and arith ops"),
    **dict.fromkeys(TRANSFERS, ("multi-dimensional transfers", "one transfer for each row")),
}


def why_unsupported(op: Operation) -> str | None:
    if op.name not in _UNSUPPORTED or (op.name in TRANSFERS and transferred(op).rank <= 1):
        return None
    what, instead = _UNSUPPORTED[op.name]
    return f"{what} are not supported yet; use {instead}"


@REFUSALS.on("vector.contract")
def refuse(op: Operation, b: Rewriter) -> NoReturn:
    raise Invalid(f"cannot be lowered: {why_unsupported(op)}")


@PATTERNS.on(*[name for name in _UNSUPPORTED if name not in TRANSFERS], converts=False)
def decline_unsupported(op: Operation, b: Rewriter) -> None:
    reason = why_unsupported(op)
    if reason is not None:
        raise Decline(reason)
