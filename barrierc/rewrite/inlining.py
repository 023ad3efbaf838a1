"""Inlines the regions of a structured op as blocks of the region around it."""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.rewrite.branches import is_unterminated
from barrierc.rewrite.patterns import Rewriter


def split_at(op: Operation, b: Rewriter) -> tuple[Block, Region, Block]:
    """The block up to the op, its region, and a new block that has the op and all after it."""
    before = op.block
    assert before is not None and before.region is not None
    if is_unterminated(before):
        raise op.error("cannot become branches in a block that has no terminator")
    return before, before.region, b.split_block(before, op)


def branch_instead(
    b: Rewriter, end: Operation, target: Block, annotations: Mapping[str, Attribute] | None = None
) -> None:
    b.place_before(end)
    b.create("cf.br", end.operands, successors=[target], extra=annotations)
    b.erase(end)


def inline_arm(b: Rewriter, arm: Region, join: Block) -> Block:
    """Move a region ahead of `join`, to which it then branches. Gives its first block."""
    assert join.region is not None
    entry = arm.entry
    for block in arm.blocks:
        if block.terminator().name == "scf.yield":
            branch_instead(b, block.terminator(), join)
    b.move_blocks(arm, join.region, join)
    return entry


def take_results(op: Operation, join: Block) -> list[Value]:
    return [join.add_argument(result.type, op.location) for result in op.results]


def lower_execute_region(op: Operation, b: Rewriter) -> list[Value]:
    before, _, after = split_at(op, b)
    entry = inline_arm(b, op.regions[0], after)
    b.place_at_end(before)
    b.create("cf.br", successors=[entry])
    return take_results(op, after)


def split_before(b: Rewriter, op: Operation) -> Block:
    """Give the ops before `op`, and the block's role, to a new block.

    For a pass that works forwards, moving the ops after each split would take quadratic time.
    """
    block = op.block
    assert block is not None and block.region is not None
    head = b.add_block(block.region, before=block)
    head.source_name, block.source_name = block.source_name, head.source_name
    while block.first is not None and block.first is not op:
        b.move(block.first, head)
    head.set_arguments(block.arguments)
    block.set_arguments([])
    for argument in head.arguments:
        argument.block = head
    for branch in list(block.use_counts()):
        branch.set_successors([head if each is block else each for each in branch.successors])
    return head
