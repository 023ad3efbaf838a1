"""Replaces an op by an identical one that dominates it, and deletes unused ops.

    %0 = arith.addi %a, %b : i32
    %1 = arith.addi %a, %b : i32     =>   %0 = arith.addi %a, %b : i32
    %2 = arith.muli %0, %1 : i32          %2 = arith.muli %0, %0 : i32

Ops that read memory merge only within a block, and only if nothing between them may write.
"""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.ir.builtin.locations import UNKNOWN
from barrierc.ir.cfg import Dominance
from barrierc.ir.declaration import COMMUTATIVE, READS, RECURSIVE, UNSPECULATABLE, OpDef
from barrierc.ir.effects import LASTING, effects_of, is_unused, may_be_removable
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.passes.options import Options

Key = tuple[object, ...]


class _Facts:
    def __init__(self, definition: OpDef) -> None:
        self.removable = may_be_removable(definition)
        self.commutative = definition.has(COMMUTATIVE)
        self.recursive = definition.effects & RECURSIVE != 0
        self.hides_outer_values = definition.is_isolated or not definition.registered


_FACTS: Final[dict[OpDef, _Facts]] = {}


def _facts(op: Operation) -> _Facts:
    definition = op.signature.definition
    facts = _FACTS.get(definition)
    if facts is None:
        facts = _FACTS[definition] = _Facts(definition)
    return facts


class _Eliminator:
    def __init__(self) -> None:
        self.dominance = Dominance()
        self.doomed: list[Operation] = []

    def region(self, region: Region, known: dict[Key, Operation]) -> None:
        """Walk down the dominator tree, and forget each block's ops on the way back up."""
        several = len(region.blocks) > 1
        pending: list[Block | int] = [region.blocks[0]] if region.blocks else []
        while pending:
            item = pending.pop()
            if isinstance(item, int):
                while len(known) > item:
                    known.popitem()
                continue
            pending.append(len(known))
            self.block(item, known)
            if several:
                pending.extend(self.dominance.children(item)[::-1])

    def block(self, block: Block, known: dict[Key, Operation]) -> None:
        last_write: object = block
        op = block.first
        while op is not None:
            facts = _facts(op)
            for region in op.regions:
                self.region(region, {} if facts.hides_outer_values else known)
            effects = effects_of(op)
            if effects & LASTING:
                last_write = op
            elif facts.removable:
                effects &= ~UNSPECULATABLE
                if is_unused(op):
                    self.doomed.append(op)
                elif effects == 0:
                    self.merge(op, facts, None, known)
                elif effects == READS and not facts.recursive:
                    self.merge(op, facts, last_write, known)
            op = op.next

    def merge(
        self, op: Operation, facts: _Facts, memory: object, known: dict[Key, Operation]
    ) -> None:
        parts: list[object] = [op.signature, memory]
        count = op.operand_count()
        for at in range(count):
            parts.append(op.operand_at(at))
        if facts.commutative and count == 2 and id(parts[2]) > id(parts[3]):
            parts[2], parts[3] = parts[3], parts[2]
        if op.regions and not _describe_regions(op, {}, parts):
            return
        earlier = known.setdefault(tuple(parts), op)
        if earlier is not op:
            op.replace_uses(earlier.results)
            self.doomed.append(op)
            if earlier.location is UNKNOWN:
                earlier.location = op.location


def _describe_regions(op: Operation, numbers: dict[Value, int], parts: list[object]) -> bool:
    """Spell out the regions, with their own values numbered. False if one has several blocks."""
    for region in op.regions:
        if len(region.blocks) > 1:
            return False
        for block in region.blocks:
            for argument in block.arguments:
                numbers[argument] = len(numbers)
                parts.append(argument.type)
            for inner in block.ops():
                parts.append(inner.signature)
                parts.extend([numbers.get(operand, operand) for operand in inner.operands])
                for result in inner.results:
                    numbers[result] = len(numbers)
                if not _describe_regions(inner, numbers, parts):
                    return False
        parts.append(None)
    return True


def eliminate_in(region: Region) -> bool:
    """Whether any op went."""
    eliminator = _Eliminator()
    eliminator.region(region, {})
    for each in eliminator.doomed:
        each.erase()
    return bool(eliminator.doomed)


def run(op: Operation, options: Options) -> bool:
    for region in op.regions:
        eliminate_in(region)
    return False  # an equal op that dominates is valid wherever the old one was
