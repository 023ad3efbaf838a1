"""Catches up with what a user of the API did to the tree behind its methods' backs.

The tree's lists are plain, for speed. So where one was changed in place, as by
`op.operands[0] = value`, signatures and use lists are stale, and a part may have the wrong owner.
"""

from __future__ import annotations

from barrierc.ir.diagnostics import DiagnosticError
from barrierc.ir.tree.operations import Operation
from barrierc.ir.tree.use_lists import track_uses
from barrierc.ir.tree.values import Value


def resynchronize(op: Operation) -> list[tuple[Operation, Value]]:
    """Mend the isolated op around `op`, or raise if its parts no longer form a tree.

    Gives the uses of values that it does not define, such as the results of an erased op.
    """
    root = op
    while not root.definition.is_isolated and (parent := root.parent()) is not None:
        root = parent
    audit = _Audit()
    ops = audit.collect(root)
    for each in ops:
        if each is not root or root.block is None:
            audit.check_operands(each)
    if audit.is_stale or audit.unmatched_uses:
        track_uses(root)
    return audit.dangling


def dangling_use(user: Operation, value: Value) -> DiagnosticError:
    message = f"operand #{user.operands.index(value)} is not defined in the regions around it"
    return user.error(message, "replace the uses of an op before erasing it")


class _Audit:
    def __init__(self) -> None:
        self.parts: set[object] = set()  # all but the ops and their only results, to save time
        self.unmatched_uses = 0  # in use lists, less those found among the operands
        self.is_stale = False
        self.dangling: list[tuple[Operation, Value]] = []

    def collect(self, root: Operation) -> list[Operation]:
        """Level by level, since a part in the wrong place may close a circle."""
        ops = [root]
        for op in ops:
            for region in op.regions:
                self._claim(op, region, region.op is op, "a region")
                for block in region.blocks:
                    self._claim(op, block, block.region is region, "a block")
                    for argument in block.arguments:
                        is_own = argument.block is block and argument.op is None
                        self._claim(op, argument, is_own, "a block argument")
                        self._count_uses(argument)
                    ops.extend(block.ops())
            if op is not root:
                self._check_results(op)
        return ops

    def _claim(self, op: Operation, part: object, is_own: bool, noun: str) -> None:
        if not is_own or part in self.parts:
            raise op.error(f"has {noun} twice, or one that belongs elsewhere")
        self.parts.add(part)

    def _count_uses(self, value: Value) -> None:
        if value.uses is not None:
            for count in value.use_counts().values():
                self.unmatched_uses += count

    def _check_results(self, op: Operation) -> None:
        only, types = op.only_result, op.signature.result_types
        if only is not None and not op.result_list and only.op is op and only.type is types[0]:
            self._count_uses(only)
            return
        op.results = op.results  # which sets `only_result`
        for result in op.results:
            self._claim(op, result, result.op is op, "a result")
            self._count_uses(result)
        if [result.type for result in op.results] != types:
            op.refresh_signature()

    def _defines(self, value: Value) -> bool:
        op = value.op
        if op is not None and op.only_result is value:
            return op.block in self.parts
        return value in self.parts

    def check_operands(self, op: Operation) -> None:
        count, types = op.operand_count(), op.signature.operand_types
        same_types = count == len(types)
        found: dict[Value, int] = {}
        for index in range(count):
            operand = op.operand_at(index)
            same_types = same_types and operand.type is types[index]
            if not self._defines(operand):
                self.dangling.append((op, operand))
            elif operand.uses is not None:
                found[operand] = found.get(operand, 0) + 1
        for operand, uses in found.items():
            self.unmatched_uses -= uses
            self.is_stale = self.is_stale or operand.use_counts().get(op) != uses
        if not same_types:
            op.refresh_signature()
        for block in op.successors:
            self.is_stale = self.is_stale or (block.uses is not None and op not in block.uses)
            if block not in self.parts:
                raise op.error("branches to a block that is not in its region")
