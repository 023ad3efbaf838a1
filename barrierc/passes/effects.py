"""What an op does besides computing its results, going by its declaration."""

from __future__ import annotations

from typing import Final

from barrierc.ir.declaration import FREES, RECURSIVE, WRITES, OpDef
from barrierc.ir.symbols import Symbol
from barrierc.ir.tree import Operation

LASTING: Final = WRITES | FREES  # effects that matter even if no one uses the results


def effects_of(op: Operation) -> int:
    """The effects of the op, with those of the ops in its regions."""
    definition = op.signature.definition
    finder = definition.effects_of
    effects = definition.effects if finder is None else finder(op)
    if effects & RECURSIVE:
        for region in op.regions:
            for inner in region.ops():
                effects |= effects_of(inner)
    return effects & ~RECURSIVE


def may_be_removable(definition: OpDef) -> bool:
    """False where no op of this kind can ever go for want of users."""
    if definition.is_terminator or definition.find(Symbol) is not None:
        return False
    return definition.effects_of is not None or not definition.effects & LASTING


def is_removable(op: Operation) -> bool:
    """Whether the op could go if nothing used its results."""
    return may_be_removable(op.signature.definition) and not effects_of(op) & LASTING


def is_unused(op: Operation) -> bool:
    results = op.results
    return not results[0].use_counts() if len(results) == 1 else not op.is_used()


def is_dead(op: Operation) -> bool:
    return is_unused(op) and is_removable(op)
