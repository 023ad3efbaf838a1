"""Simplifies control flow: unreachable blocks, values that only feed themselves, equal blocks."""

from __future__ import annotations

from barrierc.dialects.common.loops import FIXED_BACK_EDGE, KEEPS_BLOCKS, NAMES_BLOCK
from barrierc.ir.cfg import unreachable_blocks
from barrierc.ir.effects import is_dead, is_removable
from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.rewrite.branches import drop_arguments, passes_operands
from barrierc.rewrite.merging import drop_redundant_arguments, merge_equal_blocks
from barrierc.rewrite.patterns import Rewriter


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


def _keeps_blocks(region: Region) -> bool:
    return region.op is not None and region.op.definition.has(KEEPS_BLOCKS)


def _erase_blocks(rewriter: Rewriter, region: Region, doomed: set[Block]) -> None:
    for block in region.blocks:
        if block in doomed:
            for op in reversed(block.ops()):
                rewriter.erase(op)
    for block in doomed:
        block.region = None
    region.blocks = [block for block in region.blocks if block not in doomed]


def _is_named(block: Block) -> bool:
    return any(op.definition.has(NAMES_BLOCK) for op in block.ops())


def erase_unreachable_blocks(rewriter: Rewriter, regions: list[Region]) -> bool:
    changed = False
    for region in regions:
        if len(region.blocks) > 1 and not _keeps_blocks(region):
            unreached = unreachable_blocks(region)
            # A block that must stay may use the values of the others.
            if unreached and not any(_is_named(block) for block in unreached):
                _erase_blocks(rewriter, region, unreached)
                changed = True
    return changed


def _own_operands(branch: Operation) -> list[Value]:
    """Those that the branch does not merely pass on."""
    spans = [branch.signature.successor_span(at) for at in range(len(branch.successors))]
    passed = {at for start, end in spans for at in range(start, end)}
    return [each for at, each in enumerate(branch.operands) if at not in passed]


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


def _derived_values(value: Value) -> list[Value] | None:
    """The results and block arguments that come straight from a value; None if it is needed."""
    derived: list[Value] = []
    for user in value.use_counts():
        if not user.successors:
            if not is_removable(user):
                return None
            derived.extend(user.results)
        elif not passes_operands(user) or value in _own_operands(user):
            return None
        else:
            for index, block in enumerate(user.successors):
                pairs = zip(user.successor_operands(index), block.arguments, strict=True)
                derived.extend([argument for passed, argument in pairs if passed is value])
    return derived


def _needless_values(arguments: list[Value], needed: set[Value]) -> list[Value]:
    """Those arguments, and values derived from them, from which no needed value is derived."""
    needless: dict[Value, None] = {}
    for argument in arguments:
        source_of: dict[Value, Value | None] = {argument: None}
        pending = [argument]
        while pending and argument not in needed:
            value = pending.pop()
            derived = None if value in needed else _derived_values(value)
            link = value if derived is None else None
            while link is not None:
                needed.add(link)
                link = source_of[link]
            for each in derived or []:
                if each not in source_of and each not in needless:
                    source_of[each] = value
                    pending.append(each)
        if argument not in needed:
            needless.update(dict.fromkeys(source_of))
    return list(needless)


def erase_dead_cycles(rewriter: Rewriter, regions: list[Region]) -> bool:
    """Delete the block arguments that nothing needs, and the ops that only they keep alive."""
    arguments: list[Value] = []
    fixed: set[Value] = set()
    for region in regions:
        for block in region.blocks[1:]:
            arguments.extend(block.arguments)
            if block.arguments and not all(map(passes_operands, block.use_counts())):
                fixed.update(block.arguments)
    needless = _needless_values(arguments, fixed)
    drop_arguments([each for each in needless if isinstance(each, BlockArgument)])
    for value in needless:
        for user in value.users():
            rewriter.erase(user)
    return len(needless) > 0


def merge_blocks(rewriter: Rewriter, regions: list[Region]) -> bool:
    changed = False
    for region in regions:
        if region.op is None or not region.op.definition.has(FIXED_BACK_EDGE):
            changed |= merge_equal_blocks(rewriter, region)
        changed |= drop_redundant_arguments(rewriter, region.blocks[1:])
    return changed
