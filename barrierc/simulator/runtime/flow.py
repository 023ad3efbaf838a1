"""Orders a routine's blocks, and finds where the sides of a branch join."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.ir.cfg import depth_first, post_order_from
from barrierc.simulator.runtime.blocks import Block, Routine


def _predecessors(blocks: Sequence[Block]) -> dict[Block, list[Block]]:
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for target in block.successors():
            found[target].append(block)
    return found


def lay_out(routine: Routine) -> None:
    """Number the blocks so that only a loop's edges go backwards, and its blocks lie together.

    Running the lanes with the lowest number first then joins them again as early as can be.
    """
    blocks = post_order_from(routine.entry, lambda block: block.successors()[::-1])[::-1]
    rank = {block: at for at, block in enumerate(blocks)}
    predecessors = _predecessors(blocks)
    headers: dict[Block, list[Block]] = {block: [] for block in blocks}  # outermost first
    for header in blocks:
        latches = [each for each in predecessors[header] if rank[each] >= rank[header]]
        if latches:
            for block in [header, *_loop_body(header, latches, predecessors, rank)]:
                headers[block].append(header)
    blocks.sort(key=lambda block: [rank[each] for each in (*headers[block], block)])
    for index, block in enumerate(blocks):
        block.index, block.routine = index, routine
        for header in headers[block]:
            block.loop, header.loop_end = header, index
    routine.blocks = blocks


def _loop_body(
    header: Block,
    latches: list[Block],
    predecessors: dict[Block, list[Block]],
    rank: dict[Block, int],
) -> list[Block]:
    def earlier(block: Block) -> list[Block]:
        return [each for each in predecessors[block] if rank[each] > rank[header]]

    return depth_first(latches, [header], earlier)


def reaches(source: Block, target: Block) -> bool:
    return target in depth_first([source], edges=Block.successors)


def join_of(branch: Block) -> Block | None:
    """The first block that every way from it to the exit passes; None if there is no such way."""
    routine = branch.routine
    assert routine is not None
    if not routine.joins:
        routine.joins = _post_dominators(routine)
    return routine.joins.get(branch)


def _post_dominators(routine: Routine) -> dict[Block, Block | None]:
    """By the iteration of Cooper, Harvey and Kennedy, on the reversed edges."""
    predecessors = _predecessors(routine.blocks)
    order = post_order_from(routine.exit, lambda block: predecessors.get(block, []))
    rank = {block: at for at, block in enumerate(order)}
    nearest = {routine.exit: routine.exit}
    has_changed = True
    while has_changed:
        has_changed = False
        for block in order[-2::-1]:
            common, *others = [each for each in block.successors() if each in nearest]
            for other in others:
                while common is not other:
                    if rank[common] < rank[other]:
                        common = nearest[common]
                    else:
                        other = nearest[other]
            has_changed |= nearest.get(block) is not common
            nearest[block] = common
    return dict(nearest)
