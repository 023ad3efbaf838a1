"""Simplifies control flow: unreachable blocks, values that only feed themselves, equal blocks."""

from __future__ import annotations

from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.passes.effects import is_removable
from barrierc.passes.patterns import Rewriter


def regions_within(scope: Region) -> list[Region]:
    """The region and all inside it, outer ones first."""
    found = [scope]
    for region in found:
        for block in region.blocks:
            op = block.first
            while op is not None:
                if op.regions:
                    found.extend(op.regions)
                op = op.next
    return found


def passes_operands(branch: Operation) -> bool:
    """Whether we know which operands of a terminator become its successors' arguments."""
    return (
        all(
            len(branch.successor_operands(index)) == len(block.arguments)
            for index, block in enumerate(branch.successors)
        )
        and branch.signature.definition.registered
    )


def set_successor_operands(branch: Operation, index: int, values: list[Value]) -> None:
    declared = list(branch.definition.successors.values())
    successor = declared[min(index, len(declared) - 1)]
    if not successor.variadic:
        branch.set_group(successor.operands, values)
        return
    first = len(declared) - 1
    groups = [
        branch.successor_operands(at) for at in range(first, len(branch.successors))
    ]
    groups[index - first] = values
    branch.set_group(successor.operands, [value for group in groups for value in group])
    branch.set_attribute(successor.segments, [len(group) for group in groups])


def edges_into(block: Block) -> list[tuple[Operation, int]]:
    """Each branch to the block, with the block's position among its successors."""
    return [
        (branch, index)
        for branch in block.use_counts()
        for index, successor in enumerate(branch.successors)
        if successor is block
    ]


def drop_arguments(block: Block, dropped: set[Value]) -> None:
    """Remove some arguments of a block, and what its predecessors pass for them."""
    kept = [
        at for at, argument in enumerate(block.arguments) if argument not in dropped
    ]
    for branch, index in edges_into(block):
        passed = branch.successor_operands(index)
        set_successor_operands(branch, index, [passed[at] for at in kept])
    block.arguments = [block.arguments[at] for at in kept]


def erase_blocks(rewriter: Rewriter, region: Region, doomed: set[Block]) -> None:
    for block in region.blocks:
        if block in doomed:
            for op in reversed(block.ops()):
                rewriter.erase(op)
    for block in doomed:
        block.region = None
    region.blocks = [block for block in region.blocks if block not in doomed]


def _erase_unreachable(rewriter: Rewriter, regions: list[Region]) -> bool:
    changed = False
    for region in regions:
        if len(region.blocks) > 1:
            unreached = set(region.blocks[1:])
            pending = [region.entry]
            while pending:
                for successor in pending.pop().successors():
                    if successor in unreached:
                        unreached.remove(successor)
                        pending.append(successor)
            if unreached:
                erase_blocks(rewriter, region, unreached)
                changed = True
    return changed


def erase_unreachable_blocks(rewriter: Rewriter, scope: Region) -> bool:
    return _erase_unreachable(rewriter, regions_within(scope))


class _Liveness:
    """Marks what ops with effects need, so that cycles of unneeded values can go."""

    def __init__(self) -> None:
        self.ops: set[Operation] = set()
        self.arguments: set[Value] = set()
        self.pending: list[Value] = []

    def mark_op(self, op: Operation) -> None:
        self.ops.add(op)
        if not op.successors:
            self.pending.extend(op.operands)
        elif passes_operands(op):
            spans = [
                op.signature.successor_span(at) for at in range(len(op.successors))
            ]
            passed = {at for start, end in spans for at in range(start, end)}
            self.pending.extend(
                [each for at, each in enumerate(op.operands) if at not in passed]
            )
        else:
            self.pending.extend(op.operands)
            for block in op.successors:
                self.pending.extend(block.arguments)

    def propagate(self) -> None:
        while self.pending:
            value = self.pending.pop()
            op = value.op
            if op is not None:
                if op not in self.ops:
                    self.mark_op(op)
            elif value not in self.arguments and isinstance(value, BlockArgument):
                self.arguments.add(value)
                position = value.index()
                for branch, index in edges_into(value.block):
                    self.pending.extend(
                        branch.successor_operands(index)[position : position + 1]
                    )


def _erase_dead_cycles(rewriter: Rewriter, regions: list[Region]) -> bool:
    """The worklist has removed unused ops; only block arguments keep the others alive."""
    blocks = [
        block for region in regions for block in region.blocks[1:] if block.arguments
    ]
    if not blocks or all(
        _is_plainly_live(each) for block in blocks for each in block.arguments
    ):
        return False
    ops = [op for region in regions for op in region.ops()]
    live = _Liveness()
    for op in ops:
        if op not in live.ops and not is_removable(op):
            live.mark_op(op)
            live.propagate()
    changed = False
    for block in blocks:
        dead: set[Value] = {
            each for each in block.arguments if each not in live.arguments
        }
        if dead:
            drop_arguments(block, dead)
            changed = True
    for op in reversed(ops):
        if op not in live.ops and op.block is not None:
            rewriter.erase(op)
            changed = True
    return changed


def _is_plainly_live(argument: Value) -> bool:
    return any(
        not user.successors and not is_removable(user) for user in argument.use_counts()
    )


def simplify_regions(rewriter: Rewriter, scope: Region, merge_blocks: bool) -> bool:
    regions = regions_within(scope)
    changed = _erase_unreachable(rewriter, regions)
    if changed:
        regions = regions_within(scope)
    changed |= _erase_dead_cycles(rewriter, regions)
    return changed
