"""Folds the initializer region of a global or an alias to one constant."""

from __future__ import annotations

from collections import Counter

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation, Value
from barrierc.targets.llvmir.bodies import BodyWriter
from barrierc.targets.llvmir.folding import Update, insert_values
from barrierc.targets.llvmir.values import Constant

_INSERT = "llvm.insertvalue"


def initial_value(op: Operation, bodies: BodyWriter) -> Constant:
    *ops, last = op.regions[0].ops()
    uses = Counter([operand for each in op.regions[0].ops() for operand in each.operands])
    continued = {each.operands[0] for each in ops if each.name == _INSERT}
    # Large tables are built by a chain of insertions, which is folded as one, in linear time.
    chains: dict[Value, tuple[Constant, list[Update]]] = {}
    for each in ops:
        if each.name != _INSERT:
            bodies.evaluate(each)
            continue
        container, value = each.operands
        if container not in chains:
            chains[container] = bodies.constants[container], []
        start, updates = chains.pop(container)
        updates.append((each.get("position"), bodies.constants[value]))
        if each.result in continued and uses[each.result] == 1:
            chains[each.result] = start, updates
        elif (folded := insert_values(start, updates)) is not None:
            bodies.constants[each.result] = folded
        else:
            raise each.error("does not fold to a constant")
    if len(last.operands) != 1:
        raise Invalid("has an initializer that returns no value")
    return bodies.constants[last.operands[0]]
