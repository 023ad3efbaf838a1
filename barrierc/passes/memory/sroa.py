"""Scalar replacement of aggregates: gives each member that is used a stack slot of its own.

%0 = llvm.alloca %one x !llvm.struct<(i32, f32)>
%1 = llvm.getelementptr %0[0, 1]                    =>   %0 = llvm.alloca %one x f32
%2 = llvm.load %1                                        %2 = llvm.load %0
"""

from __future__ import annotations

from barrierc.ir.tree import Operation
from barrierc.passes.memory.allocations import improve_slots
from barrierc.passes.memory.slots import Slot, discard, with_dependents
from barrierc.passes.options import Options
from barrierc.rewrite.patterns import Rewriter


def run(root: Operation, options: Options) -> bool:
    return improve_slots(root, _split)


def _split(slot: Slot) -> list[Operation] | None:
    if not slot.is_splittable():
        return None
    used: set[int] = set()
    accesses: list[Operation] = []
    strays: list[Operation] = []
    for user in slot.pointer.users():
        reached = slot.members_used(user, strays)
        (strays if reached is None else accesses).append(user)
        used.update(reached or ())
    discarded = with_dependents(slot, strays)
    if discarded is None:
        return None
    b = Rewriter()
    discard(discarded, b)
    b.start_at(slot.allocation)
    members = {member: slot.allocate_member(b, member) for member in sorted(used)}
    for user in accesses:
        b.start_at(user)
        slot.rewire(user, b, members)
    slot.allocation.erase()
    return [pointer.op for pointer in members.values() if pointer.op is not None]
