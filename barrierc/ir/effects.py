"""What an op does besides computing its results, going by its declaration."""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.ir.declaration import FREES, RECURSIVE, WRITES, OpDef
from barrierc.ir.symbols import Symbol
from barrierc.ir.tree import Operation

LASTING: Final = WRITES | FREES  # effects that matter even if no one uses the results

_REMOVABLE: Final[dict[OpDef, bool]] = {}


def own_effects(op: Operation) -> int:
    """Without those of the ops in its regions."""
    definition = op.signature.definition
    finder = definition.effects_of
    return definition.effects if finder is None else finder(op)


def effects_of(op: Operation) -> int:
    """The effects of the op, with those of the ops in its regions."""
    effects = own_effects(op)
    if effects & RECURSIVE:
        for region in op.regions:
            for inner in region.ops():
                effects |= effects_of(inner)
    return effects & ~RECURSIVE


def lasting_op(op: Operation) -> Operation | None:
    """The op itself, or one inside it, whose effects outlast it."""
    effects = own_effects(op)
    if effects & LASTING:
        return op
    if effects & RECURSIVE:
        for region in op.regions:
            for block in region.blocks:
                inner = block.last
                while inner is not None:
                    if (found := lasting_op(inner)) is not None:
                        return found
                    inner = inner.previous
    return None


def may_be_removable(definition: OpDef) -> bool:
    """False where no op of this kind can ever go for want of users."""
    found = _REMOVABLE.get(definition)
    if found is None:
        structural = definition.is_terminator or definition.find(Symbol) is not None
        harmless = definition.effects_of is not None or not definition.effects & LASTING
        found = _REMOVABLE[definition] = harmless and not structural
    return found


def is_removable(op: Operation) -> bool:
    """Whether the op could go if nothing used its results."""
    return may_be_removable(op.signature.definition) and lasting_op(op) is None


def is_unused(op: Operation) -> bool:
    result = op.only_result
    if result is not None:
        return not result.is_used()
    return not (op.signature.result_types and op.is_used())


def is_dead(op: Operation) -> bool:
    return is_unused(op) and is_removable(op)
