"""Builds use lists, which the parser leaves out: most trees are only printed or translated.

They can be built only while the tree is whole, so each method that changes it asks for them first.
"""

from __future__ import annotations

from barrierc.hints import TYPE_CHECKING, Final

if TYPE_CHECKING:
    from barrierc.ir.tree.operations import Operation
    from barrierc.ir.tree.values import Value

UNUSED: Final = False  # a value's `uses`, once it is known to have none


def count_use(uses: dict[Operation, int], op: Operation) -> None:
    uses[op] = uses.get(op, 0) + 1


def add_operand_uses(op: Operation) -> None:
    for index in range(op.operand_count()):
        op.operand_at(index).add_use(op)


def reset_result_uses(op: Operation, root: Operation) -> None:
    if op.only_result is not None:
        _reset_uses(op.only_result, root)
    for result in op.result_list:
        _reset_uses(result, root)


def _reset_uses(value: Value, root: Operation) -> None:
    value.uses = UNUSED if value.uses is None else _outside(root, value.use_counts())


def _outside(root: Operation, uses: dict[Operation, int] | None) -> dict[Operation, int]:
    """The uses by ops that are still being built, which no walk of the tree would find."""
    if not uses:
        return {}
    return {op: count for op, count in uses.items() if not root.encloses(op)}


def _recount(op: Operation) -> None:
    """A value that has left the tree keeps its list, in which `op` must not count twice."""
    for index in range(op.operand_count()):
        operand = op.operand_at(index)
        if operand.uses is not None and op in operand.use_counts():
            operand.use_counts()[op] = 0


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
                    _reset_uses(argument, root)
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
