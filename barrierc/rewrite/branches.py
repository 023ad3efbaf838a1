"""The values that branches pass to blocks, for a branch of any dialect."""

from __future__ import annotations

from typing import Final

from barrierc.ir.declaration import OpDef, Successor
from barrierc.ir.terms import Type
from barrierc.ir.traits import SingleBlock
from barrierc.ir.tree import Block, Operation, Value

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
    successor = _declared_successor(branch, index)
    if not successor.variadic:
        branch.set_group(successor.operands, values)
        return
    first = len(branch.definition.successors) - 1
    groups = [branch.successor_operands(at) for at in range(first, len(branch.successors))]
    groups[index - first] = values
    branch.set_group(successor.operands, [value for group in groups for value in group])
    branch.set_attribute(successor.segments, [len(group) for group in groups])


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


def edges_into(block: Block) -> list[tuple[Operation, int]]:
    """Each branch to the block, with the block's position among its successors."""
    return [
        (branch, index)
        for branch in block.use_counts()
        for index, successor in enumerate(branch.successors)
        if successor is block
    ]


def only_branch_to(block: Block | None) -> Operation | None:
    """The branch that makes the block's one incoming edge."""
    uses = {} if block is None else block.use_counts()
    return next(iter(uses)) if len(uses) == 1 and 1 in uses.values() else None


def drop_arguments(block: Block, dropped: set[Value]) -> None:
    """Remove some arguments of a block, and what its predecessors pass for them."""
    kept = [at for at, argument in enumerate(block.arguments) if argument not in dropped]
    for branch, index in edges_into(block):
        passed = branch.successor_operands(index)
        set_successor_operands(branch, index, [passed[at] for at in kept])
    block.set_arguments([block.arguments[at] for at in kept])


def only_incoming_value(block: Block, position: int) -> Value | None:
    """The one other value that every branch passes for an argument, if there is such."""
    argument = block.arguments[position]
    found: Value | None = None
    for branch in block.use_counts():
        if not passes_operands(branch):
            return None
        for index, successor in enumerate(branch.successors):
            if successor is not block:
                continue
            value = branch.operand_at(branch.signature.successor_span(index)[0] + position)
            if value is argument or (found is not None and value is not found):
                return None
            found = value
    return found
