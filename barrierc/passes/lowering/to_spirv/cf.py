"""Lowers branches, and with them the arguments of the blocks that they lead to.

cf.br ^next(%i : index)   =>   spirv.Branch ^next(%i : i32)
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.hints import Any
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_spirv.converter import EMULATIONS, lower, require_function
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Patterns

OPTIONS = EMULATIONS

PATTERNS = Patterns()


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options, keeps_casts=False)


def _convert_successors(op: Operation, b: ConversionRewriter) -> None:
    require_function(op)
    for block in op.successors:
        b.convert_block(block)


@PATTERNS.on("cf.br")
def lower_branch(op: Operation, b: ConversionRewriter) -> Operation:
    _convert_successors(op, b)
    return b.create("spirv.Branch", b.operands, successors=op.successors)


@PATTERNS.on("cf.cond_br")
def lower_conditional_branch(op: Operation, b: ConversionRewriter) -> Operation:
    _convert_successors(op, b)
    weights = op.get("branch_weights")
    return b.create(
        "spirv.BranchConditional",
        b.operand("condition"),
        b.successor_operands(0),
        b.successor_operands(1),
        successors=op.successors,
        branch_weights=weights if any(weights or ()) else None,
    )
