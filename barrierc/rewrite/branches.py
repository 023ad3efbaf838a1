"""The values that branches pass to blocks, for a branch of any dialect."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from barrierc.hints import Final
from barrierc.ir.declaration import OpDef, Successor
from barrierc.ir.terms import Type
from barrierc.ir.traits import SingleBlock
from barrierc.ir.tree import Block, BlockArgument, Operation, Value

Edge = tuple[Operation, int]  # a branch, and the position of one of its successors

_FORWARDING: Final[dict[OpDef, bool]] = {}


def passes_operands(branch: Operation) -> bool:
    """Whether we know which operands of a terminator become its successors' arguments."""
    known = _FORWARDING.get(branch.signature.definition)
    if known is None:
        declared = branch.signature.definition.successors.values()
        known = bool(declared) and all(successor.operands for successor in declared)
        _FORWARDING[branch.signature.definition] = known
    if known:
        return True
    return branch.signature.definition.registered and not any(
        block.arguments for block in branch.successors
    )


def _declared_successor(branch: Operation, index: int) -> Successor:
    declared = list(branch.definition.successors.values())
    return declared[min(index, len(declared) - 1)]


def can_pass(branch: Operation, index: int, type: Type) -> bool:
    """Whether a branch may give one of its successors a further value, of this type."""
    if not branch.definition.successors:
        return False
    group = branch.definition.operands.get(_declared_successor(branch, index).operands)
    return group is not None and group.accepts(type)


def set_successor_operands(branch: Operation, index: int, values: list[Value]) -> None:
    _set_passed(branch, {index: values})


def _set_passed(branch: Operation, passed: dict[int, list[Value]]) -> None:
    for first, successor in enumerate(branch.definition.successors.values()):
        if not successor.variadic:
            if first in passed:
                branch.set_group(successor.operands, passed[first])
        elif max(passed) >= first:
            groups = [
                passed[at] if at in passed else branch.successor_operands(at)
                for at in range(first, len(branch.successors))
            ]
            branch.set_group(successor.operands, [value for group in groups for value in group])
            branch.set_attribute(successor.segments, [len(group) for group in groups])


class EdgeEdits:
    """Gathers changes to edges, since making one takes as long as its branch is wide."""

    def __init__(self) -> None:
        self.passed: dict[Operation, dict[int, list[Value]]] = {}
        self.successors: dict[Operation, list[Block]] = {}

    def set_operands(self, edge: Edge, values: list[Value]) -> None:
        branch, index = edge
        self.passed.setdefault(branch, {})[index] = values

    def redirect(self, edge: Edge, block: Block) -> None:
        branch, index = edge
        if branch not in self.successors:
            self.successors[branch] = list(branch.successors)
        self.successors[branch][index] = block

    def apply_to(self, branch: Operation) -> None:
        if branch in self.passed:
            _set_passed(branch, self.passed.pop(branch))
        if branch in self.successors:
            branch.set_successors(self.successors.pop(branch))

    def apply(self) -> None:
        for branch in [*self.successors, *self.passed]:
            self.apply_to(branch)


def is_unterminated(block: Block) -> bool:
    """Whether it makes use of the right of a region's only block to end in any op."""
    last = block.last
    if last is None or block.region is None or len(block.region.blocks) > 1:
        return False
    return last.definition.registered and not last.definition.is_terminator


def why_not_splittable(block: Block) -> str:
    """What keeps a block from being cut into several; empty if nothing does."""
    owner = block.parent()
    if owner is not None and owner.definition.find(SingleBlock) is not None:
        return f"it cannot branch inside '{owner.name}'; lower that op first"
    return "it cannot branch in a block that has no terminator" if is_unterminated(block) else ""


class EdgeIndex:
    """Finds the edges into blocks, reading a wide branch only once for as long as it stays so."""

    def __init__(self) -> None:
        self.known: dict[Operation, tuple[list[Block], dict[Block, list[int]]]] = {}

    def into(self, block: Block) -> Iterator[Edge]:
        for branch in block.use_counts():
            for index in self._positions(branch, block):
                yield branch, index

    def _positions(self, branch: Operation, block: Block) -> list[int]:
        successors = branch.successors
        if len(successors) <= 2:
            return [index for index, each in enumerate(successors) if each is block]
        if branch not in self.known or self.known[branch][0] is not successors:
            positions: dict[Block, list[int]] = {}
            for index, each in enumerate(successors):
                positions.setdefault(each, []).append(index)
            self.known[branch] = successors, positions
        return self.known[branch][1][block]


def edges_into(block: Block) -> list[Edge]:
    return list(EdgeIndex().into(block))


def only_branch_to(block: Block | None) -> Operation | None:
    """The branch that makes the block's one incoming edge."""
    uses = {} if block is None else block.use_counts()
    return next(iter(uses)) if len(uses) == 1 and 1 in uses.values() else None


def drop_arguments(dropped: list[BlockArgument]) -> None:
    """Remove arguments from their blocks, with what the branches pass for them."""
    doomed, edges, edits = set(dropped), EdgeIndex(), EdgeEdits()
    for block in dict.fromkeys([each.block for each in dropped]):
        kept = [at for at, argument in enumerate(block.arguments) if argument not in doomed]
        for branch, index in edges.into(block):
            passed = branch.successor_operands(index)
            edits.set_operands((branch, index), [passed[at] for at in kept])
        block.set_arguments([block.arguments[at] for at in kept])
    edits.apply()


def only_incoming_value(argument: Value, position: int, edges: Iterable[Edge]) -> Value | None:
    """The one other value that all the edges into its block pass for an argument, if any."""
    found: Value | None = None
    for branch, index in edges:
        if not passes_operands(branch):
            return None
        value = branch.operand_at(branch.signature.successor_span(index)[0] + position)
        if value is argument or (found is not None and value is not found):
            return None
        found = value
    return found
