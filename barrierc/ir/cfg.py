"""Walks over the blocks of a region, along their branches. None of them recurses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from barrierc.ir.tree import Block, Region

Edges = Callable[[Block], Sequence[Block]]


def depth_first(
    starts: Sequence[Block], avoiding: Iterable[Block] = (), edges: Edges | None = None
) -> list[Block]:
    """The blocks that each of `starts` reaches in turn, each after those that dominate it.

    `edges` gives the blocks that follow one, if those are not its successors.
    """
    order: list[Block] = []
    seen = set(avoiding)
    pending = list(reversed(starts))
    while pending:
        block = pending.pop()
        if block not in seen:
            seen.add(block)
            order.append(block)
            pending.extend(reversed(block.successors() if edges is None else edges(block)))
    return order


def breadth_first(start: Block, avoiding: Iterable[Block] = ()) -> list[Block]:
    order, seen = [start], {start, *avoiding}
    for block in order:
        found = [each for each in dict.fromkeys(block.successors()) if each not in seen]
        seen.update(found)
        order += found
    return order


def unreachable_blocks(region: Region) -> set[Block]:
    return set(region.blocks).difference(depth_first(region.blocks[:1]))


def post_order(region: Region) -> list[Block]:
    """The reachable blocks, each after those that it leads to, loops aside."""
    order: list[Block] = []
    seen = {region.entry}
    path = [region.entry]
    next_edges = [0]
    while path:
        successors = path[-1].successors()
        edge = next_edges[-1]
        if edge == len(successors):
            order.append(path.pop())
            next_edges.pop()
            continue
        next_edges[-1] = edge + 1
        if successors[edge] not in seen:
            seen.add(successors[edge])
            path.append(successors[edge])
            next_edges.append(0)
    return order


def blocks_in_loops(region: Region) -> set[Block]:
    """Those that can reach themselves, by Kosaraju's strongly connected components."""
    order = post_order(region)
    unplaced, found = set(order), set()
    for head in reversed(order):
        pending = [head] if head in unplaced else []
        while pending:
            for source in pending.pop().predecessors():
                if source in unplaced:
                    unplaced.remove(source)
                    found.add(source)
                    pending.append(source)
        unplaced.discard(head)
    return found
