"""Structured control flow, and the branches that carry promoted variables along."""

from __future__ import annotations

from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.models.core.control import branch
from barrierc.simulator.models.spirv.promotion import promotion_in, register_of
from barrierc.simulator.runtime.compiler import Compiler


@model("spirv.mlir.selection spirv.mlir.loop spirv.SpecConstantOperation")
def construct(op: Operation, c: Compiler) -> None:
    if op.regions[0].blocks:
        c.registers.update(zip(op.results, c.inline(op.regions[0])))


@model("spirv.Branch spirv.BranchConditional spirv.Switch")
def branch_with_variables(op: Operation, c: Compiler) -> None:
    promotion, block = promotion_in(c), c.block
    assert op.block is not None
    branch(op, c)
    sources, edges = {c.blocks[each]: each for each in op.successors}, []
    for target, arguments in block.edges:
        source = sources[target]
        carried = promotion.parameters.get(source, [])
        own = target.parameters[: len(source.arguments)]
        target.parameters = [*own, *[register_of(c, each) for each in carried]]
        passed = [register_of(c, promotion.at_end[op.block][each.variable]) for each in carried]
        edges.append(c.edge(target, [*arguments, *passed]))
    block.edges = edges
