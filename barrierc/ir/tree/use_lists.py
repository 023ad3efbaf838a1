"""Builds use lists, which the parser leaves out: most trees are only printed or translated.

They can be built only while the tree is whole, so each method that changes it asks for them first.
"""

from __future__ import annotations

from barrierc.hints import TYPE_CHECKING

if TYPE_CHECKING:
    from barrierc.ir.tree.operations import Operation


def count_use(uses: dict[Operation, int], op: Operation) -> None:
    uses[op] = uses.get(op, 0) + 1


def add_operand_uses(op: Operation) -> None:
    for index in range(op.operand_count()):
        count_use(op.operand_at(index).use_counts(), op)


def reset_result_uses(op: Operation, root: Operation) -> None:
    if op.only_result is not None:
        op.only_result.uses = _outside(root, op.only_result.uses)
    for result in op.result_list:
        result.uses = _outside(root, result.uses)


def _outside(root: Operation, uses: dict[Operation, int] | None) -> dict[Operation, int]:
    """The uses by ops that are still being built, which no walk of the tree would find."""
    if not uses:
        return {}
    return {op: count for op, count in uses.items() if not root.encloses(op)}


def _recount(op: Operation) -> None:
    """A value that has left the tree keeps its list, in which `op` must not count twice."""
    for index in range(op.operand_count()):
        uses = op.operand_at(index).uses
        if uses is not None and op in uses:
            uses[op] = 0


def track_uses(inside: Operation) -> None:
    """Build the use lists of the whole tree that holds this op."""
    root = inside.root()
    ops = root.walk()
    is_rebuilt = False
    for op in ops:
        reset_result_uses(op, root)
        for region in op.regions:
            for block in region.blocks:
                is_rebuilt = is_rebuilt or block.uses is not None
                block.uses = _outside(root, block.uses)
                for argument in block.arguments:
                    argument.uses = _outside(root, argument.uses)
    for op in ops:
        if is_rebuilt:
            _recount(op)
        add_operand_uses(op)
        for block in op.successors:
            count_use(block.use_counts(), op)


def forget_uses(root: Operation) -> None:
    """Free the use lists, which take as much memory as the ops, until someone needs them."""
    for op in root.walk():
        if op.only_result is not None:
            op.only_result.uses = None
        for region in op.regions:
            for block in region.blocks:
                block.uses = None
