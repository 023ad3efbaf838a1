"""Simplifies control flow: unreachable blocks, values that only feed themselves, equal blocks."""

from __future__ import annotations

from typing import Final

from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.passes.branches import drop_arguments, edges_into, passes_operands
from barrierc.passes.effects import is_dead, is_removable
from barrierc.passes.merging import drop_redundant_arguments, merge_equal_blocks
from barrierc.passes.patterns import Rewriter

SHORT_SEARCH: Final = 64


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


def _erase_blocks(rewriter: Rewriter, region: Region, doomed: set[Block]) -> None:
    for block in region.blocks:
        if block in doomed:
            for op in reversed(block.ops()):
                rewriter.erase(op)
    for block in doomed:
        block.region = None
    region.blocks = [block for block in region.blocks if block not in doomed]


def erase_unreachable_blocks(rewriter: Rewriter, regions: list[Region]) -> bool:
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
                _erase_blocks(rewriter, region, unreached)
                changed = True
    return changed


def _own_operands(branch: Operation) -> list[Value]:
    """Those that the branch does not merely pass on."""
    spans = [branch.signature.successor_span(at) for at in range(len(branch.successors))]
    passed = {at for start, end in spans for at in range(start, end)}
    return [each for at, each in enumerate(branch.operands) if at not in passed]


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
            self.pending.extend(_own_operands(op))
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
                    self.pending.extend(branch.successor_operands(index)[position : position + 1])


def erase_unused_ops(rewriter: Rewriter, regions: list[Region]) -> None:
    """The worklist does not hear of ops that lose a user to a change in place."""
    for region in reversed(regions):
        for block in reversed(region.blocks):
            op = block.last
            while op is not None:
                previous = op.previous
                if op.signature.result_types and is_dead(op):
                    rewriter.erase(op)
                op = previous


def _erase_dead_cycles(rewriter: Rewriter, regions: list[Region]) -> bool:
    """Delete the ops that only block arguments keep alive, with those arguments."""
    blocks = [block for region in regions for block in region.blocks[1:] if block.arguments]
    if not blocks or all(_is_plainly_live(each) for block in blocks for each in block.arguments):
        return False
    ops = [op for region in regions for op in region.ops()]
    live = _Liveness()
    for op in ops:
        if op not in live.ops and not is_removable(op):
            live.mark_op(op)
            live.propagate()
    changed = False
    for block in blocks:
        dead: set[Value] = {each for each in block.arguments if each not in live.arguments}
        if dead:
            drop_arguments(block, dead)
            changed = True
    for op in reversed(ops):
        if op not in live.ops and op.block is not None:
            rewriter.erase(op)
            changed = True
    return changed


def _is_plainly_live(argument: Value) -> bool:
    """A short search for an op that needs the argument, which nearly always finds one."""
    reached = [argument]
    for value in reached:
        for user in value.use_counts():
            if len(reached) > SHORT_SEARCH:
                return False
            if not user.successors:
                if not is_removable(user):
                    return True
                reached.extend(user.results)
            elif value in _own_operands(user):
                return True
            else:
                for index, block in enumerate(user.successors):
                    pairs = zip(user.successor_operands(index), block.arguments, strict=False)
                    reached.extend([target for passed, target in pairs if passed is value])
    return False


def simplify_regions(rewriter: Rewriter, regions: list[Region], merge_blocks: bool) -> bool:
    changed = _erase_dead_cycles(rewriter, regions)
    if merge_blocks:
        for region in regions:
            changed |= merge_equal_blocks(rewriter, region)
            for block in region.blocks[1:]:
                changed |= drop_redundant_arguments(rewriter, block)
    return changed
