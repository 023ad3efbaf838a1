"""Merges blocks that do the same, and drops block arguments that only ever get one value."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.rewrite.branches import (
    EdgeEdits,
    can_pass,
    drop_arguments,
    only_branch_to,
    only_incoming_value,
)
from barrierc.rewrite.patterns import Rewriter


def _outline(block: Block) -> tuple[object, ...]:
    """A part of the shape that is quick to get, and tells most blocks apart."""
    return (block.first and block.first.signature, *block.successors())


def _groups(blocks: list[Block], describe: Callable[[Block], object]) -> list[list[Block]]:
    """The blocks that share a description with another."""
    groups: dict[object, list[Block]] = {}
    for block in blocks:
        groups.setdefault(describe(block) or block, []).append(block)
    return [group for group in groups.values() if len(group) > 1]


def _shape(block: Block) -> tuple[object, ...] | None:
    """What a block does, but for the outer values that it uses. None if it cannot be merged."""
    numbers: dict[Value, int] = {argument: at for at, argument in enumerate(block.arguments)}
    parts: list[object] = [*block.argument_types(), *block.successors()]
    for op in block.ops():
        if any(region.blocks for region in op.regions):
            return None
        parts.append(op.signature)
        parts.extend([numbers.get(operand) for operand in op.operands])
        for result in op.results:
            numbers[result] = len(numbers)
    if any(user.block is not block for value in numbers for user in value.users()):
        return None
    return tuple(parts)


def _merge(rewriter: Rewriter, blocks: list[Block], edits: EdgeEdits) -> bool:
    """Send all branches to the first block, with new arguments for the operands that differ."""
    for block in blocks:
        if block.last is not None:
            edits.apply_to(block.last)
    differing = [
        (ops[0], at, tuple([op.operands[at] for op in ops]))
        for ops in zip(*[block.ops() for block in blocks], strict=True)
        for at, operand in enumerate(ops[0].operands)
        if operand.defining_block() is not blocks[0]
        and any(op.operands[at] is not operand for op in ops)
    ]
    edges = [list(rewriter.edges.into(block)) for block in blocks]
    branches = {branch for each in edges for branch, _ in each}
    types = {values[0].type for _, _, values in differing}
    if not all(can_pass(*edge, type) for each in edges for edge in each for type in types):
        return False
    if any(value.op in branches for _, _, values in differing for value in values):
        return False
    leader = blocks[0]
    arguments: dict[tuple[Value, ...], Value] = {}
    for op, at, values in differing:
        if values not in arguments:
            arguments[values] = leader.add_argument(values[0].type, op.location)
        op.set_operand(at, arguments[values])
    for position, block_edges in enumerate(edges):
        for branch, index in block_edges:
            if arguments:
                added = [values[position] for values in arguments]
                edits.set_operands((branch, index), branch.successor_operands(index) + added)
            edits.redirect((branch, index), leader)
    for block in blocks[1:]:
        if block.last is not None:
            edits.apply_to(block.last)  # it may branch to one of these very blocks
        rewriter.erase_block(block)
    return True


def merge_equal_blocks(rewriter: Rewriter, region: Region) -> bool:
    changed = False
    while len(region.blocks) > 2:
        candidates = {block for group in _groups(region.blocks[1:], _outline) for block in group}
        groups = _groups([block for block in region.blocks if block in candidates], _shape)
        edits = EdgeEdits()
        merged = [_merge(rewriter, group, edits) for group in groups]
        edits.apply()
        if not any(merged):
            break
        changed = True
    return changed


def drop_redundant_arguments(rewriter: Rewriter, blocks: list[Block]) -> bool:
    """An argument for which every branch passes one value is that value."""
    dropped: list[BlockArgument] = []
    for block in blocks:
        for position, argument in reversed(list(enumerate(block.arguments))):
            edges = rewriter.edges.into(block)
            value = only_incoming_value(argument, position, edges) if argument.is_used() else None
            if value is not None:
                rewriter.replace_uses(argument, value)
                dropped.append(argument)
    if dropped:
        drop_arguments(dropped)
    return len(dropped) > 0


def drop_uniform_arguments(op: Operation, b: Rewriter) -> Operation | None:
    """A rule for branches of any dialect: do that to the successors where several edges meet."""
    joins = [
        block
        for block in dict.fromkeys(op.successors)
        if block.arguments and only_branch_to(block) is None
    ]
    return op if joins and drop_redundant_arguments(b, joins) else None
