"""Structured control flow, and the branches that carry promoted variables along."""

from __future__ import annotations

from barrierc.dialects.spirv.control import CONDITIONAL_BRANCH
from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.models.core.control import branch
from barrierc.simulator.models.spirv.promotion import promotion_in, register_of
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.numbers import uniform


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
    for index, (target, arguments) in enumerate(block.edges):
        source = sources[target]
        carried = promotion.parameters.get(source, [])
        own = target.parameters[: len(source.arguments)]
        target.parameters = [*own, *[register_of(c, each) for each in carried]]
        passed = [register_of(c, promotion.at_end[op.block][each.variable]) for each in carried]
        values: list[Operand] = [*map(Register, arguments), *passed]
        if op.definition is CONDITIONAL_BRANCH:  # `a && b` passes `a` on, whose edge shows it
            values = [uniform(index, 1) if each == block.selector else each for each in values]
        edges.append(c.edge(target, values))
    block.edges = edges
