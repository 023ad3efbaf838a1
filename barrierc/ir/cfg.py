"""Walks over the blocks of a region, none of them recursive, and dominance."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from barrierc.hints import Any, TypeVar
from barrierc.ir.declaration import GRAPH_REGIONS
from barrierc.ir.tree import Block, Operation, Region, Value

AnyBlock = TypeVar("AnyBlock")  # of the tree, or of the simulator


def depth_first(
    starts: Sequence[AnyBlock],
    avoiding: Iterable[AnyBlock] = (),
    edges: Callable[[Any], Sequence[Any]] = Block.successors,
) -> list[AnyBlock]:
    """The blocks that each of `starts` reaches in turn, each after those that dominate it."""
    order: list[AnyBlock] = []
    seen = set(avoiding)
    pending = list(reversed(starts))
    while pending:
        block = pending.pop()
        if block not in seen:
            seen.add(block)
            order.append(block)
            pending.extend(reversed(edges(block)))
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
    return post_order_from(region.entry, Block.successors)


def post_order_from(
    entry: AnyBlock, edges: Callable[[AnyBlock], Sequence[AnyBlock]]
) -> list[AnyBlock]:
    order: list[AnyBlock] = []
    seen = {entry}
    path = [entry]
    successors = [edges(entry)]
    next_edges = [0]
    while path:
        edge = next_edges[-1]
        if edge == len(successors[-1]):
            order.append(path.pop())
            successors.pop()
            next_edges.pop()
            continue
        next_edges[-1] = edge + 1
        target = successors[-1][edge]
        if target not in seen:
            seen.add(target)
            path.append(target)
            successors.append(edges(target))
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


class Node:
    """A reachable block. It dominates the nodes whose `enter` lies in `enter..leave`."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.post_order = 0
        self.predecessors: list[Node] = []
        self.parent: Node | None = None
        self.children: list[Node] = []
        self.frontier: list[Node] = []  # filled in when first asked for
        self.enter = 0
        self.leave = 0


class Dominance:
    """Analyses a region when first asked about it. A change to its branches needs `forget`."""

    def __init__(self) -> None:
        self.trees: dict[Region, dict[Block, Node]] = {}
        self.with_frontiers: set[Region] = set()

    def forget(self, region: Region) -> None:
        self.trees.pop(region, None)
        self.with_frontiers.discard(region)

    def _node(self, block: Block) -> Node | None:
        region = block.region
        assert region is not None
        tree = self.trees.get(region)
        if tree is None:
            tree = self.trees[region] = _dominator_tree(region)
        return tree.get(block)

    def is_reachable(self, block: Block) -> bool:
        return block.region is None or block is block.region.entry or self._node(block) is not None

    def children(self, block: Block) -> list[Block]:
        """The blocks that this one dominates immediately."""
        node = self._node(block)
        return [] if node is None else [child.block for child in node.children]

    def dominates(self, first: Block, second: Block) -> bool:
        """For two blocks of one region. Every block dominates an unreachable one."""
        if first is second or (first.region is not None and first is first.region.entry):
            return True
        upper, lower = self._node(first), self._node(second)
        return lower is None or (upper is not None and upper.enter <= lower.enter <= upper.leave)

    def in_tree_order(self, blocks: Iterable[Block]) -> list[Block]:
        """The reachable ones, each followed directly by those that it dominates."""
        nodes = [node for node in map(self._node, blocks) if node is not None]
        return [node.block for node in sorted(nodes, key=lambda node: node.enter)]

    def merge_points(self, region: Region, blocks: Iterable[Block]) -> list[Block]:
        """Where values defined in these blocks meet others: their iterated dominance frontier."""
        pending = [node for node in map(self._node, blocks) if node is not None]
        if pending and region not in self.with_frontiers:
            self.with_frontiers.add(region)
            _find_frontiers(self.trees[region].values())
        found: dict[Block, None] = {}
        while pending:
            for node in pending.pop().frontier:
                if node.block not in found:
                    found[node.block] = None
                    pending.append(node)
        return list(found)

    def value_dominates(self, value: Value, user: Operation) -> bool:
        home = value.defining_block()
        op: Operation | None = user
        while home is not None and op is not None and op.block is not None:
            if op.block.region is home.region:
                if op.block is not home:
                    return self.dominates(home, op.block)
                definer = value.op
                return definer is None or definer.is_before(op) or is_graph(home)
            op = op.parent()
        return False


def is_graph(block: Block) -> bool:
    """Whether the order of this block's ops means nothing."""
    parent = block.parent()
    if parent is None or block.region is None or len(block.region.blocks) > 1:
        return False
    return not parent.definition.registered or parent.definition.has(GRAPH_REGIONS)


def _dominator_tree(region: Region) -> dict[Block, Node]:
    """Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm"."""
    nodes = {block: Node(block) for block in post_order(region)}
    for number, node in enumerate(nodes.values()):
        node.post_order = number
        for successor in node.block.successors():
            nodes[successor].predecessors.append(node)
    root, *others = reversed(nodes.values())
    root.parent = root
    changed = True
    while changed:
        changed = False
        for node in others:
            parent = _common_dominator(node.predecessors)
            if parent is not node.parent:
                node.parent = parent
                changed = True

    # A parent comes before its children here, so sizes add up backwards and positions forwards.
    for node in reversed(others):
        assert node.parent is not None
        node.parent.leave += node.leave + 1
    for node in others:
        parent = node.parent
        assert parent is not None
        node.enter = (parent.children[-1].leave if parent.children else parent.enter) + 1
        node.leave += node.enter
        parent.children.append(node)
    return nodes


def _find_frontiers(nodes: Iterable[Node]) -> None:
    for node in nodes:
        for source in node.predecessors:
            runner: Node | None = source
            while runner is not None and runner is not node.parent:
                if runner.frontier and runner.frontier[-1] is node:
                    break
                runner.frontier.append(node)
                runner = runner.parent


def _common_dominator(nodes: list[Node]) -> Node | None:
    common: Node | None = None
    passed: set[Node] = set()  # these lie below `common`, so no climb need repeat theirs
    for node in nodes:
        if node.parent is None:
            continue
        other: Node | None = node
        common = common or node
        while common is not None and other is not None and common is not other:
            if other in passed:
                break
            if common.post_order < other.post_order:
                passed.add(common)
                common = common.parent
            else:
                passed.add(other)
                other = other.parent
    return common
