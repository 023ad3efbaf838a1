"""Stack slots, as `mem2reg` and `sroa` see them. Each dialect's allocation has a subclass."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from barrierc.ir.declaration import PURE
from barrierc.ir.interfaces import COMPUTATION, DEBUG_INFO, INERT
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.patterns import Rewriter

MOST_ELEMENTS = 16  # of an array that is split

Contents = Callable[[], Value]  # gives what a slot holds, making its initial value if need be


class Slot:
    """`type` is that of the contents. An access is any user of `pointer` that reads or writes."""

    def __init__(self, allocation: Operation, type: Type) -> None:
        self.allocation = allocation
        self.pointer = allocation.result
        self.type = type

    def may_discard(self, user: Operation) -> bool:
        """Whether a user only remarks on the address, or passes it on."""
        return False

    # To become a value

    def is_promotable(self) -> bool:
        raise NotImplementedError

    def mode_of(self, user: Operation) -> int:
        """`READS` or `WRITES` for an access that a value can serve; else 0."""
        raise NotImplementedError

    def initial_value(self, b: Rewriter) -> Value:
        raise NotImplementedError

    def read(self, access: Operation, b: Rewriter, contents: Value) -> None:
        """Do without the slot what the access does. The caller erases it."""
        raise NotImplementedError

    def write(self, access: Operation, b: Rewriter, before: Contents) -> Value:
        """The contents after the access."""
        raise NotImplementedError

    # To be split

    def is_splittable(self) -> bool:
        raise NotImplementedError

    def members_used(self, user: Operation, strays: list[Operation]) -> Iterable[int] | None:
        """None if the user cannot be rewired. `strays` gains the ops after it that must go."""
        raise NotImplementedError

    def allocate_member(self, b: Rewriter, member: int) -> Value:
        raise NotImplementedError

    def rewire(self, user: Operation, b: Rewriter, members: dict[int, Value]) -> None:
        """Change or replace the user, so that it reaches the members instead."""
        raise NotImplementedError


def is_remark(op: Operation) -> bool:
    return op.definition.has(INERT) or op.definition.has(DEBUG_INFO)


def passes_on(op: Operation) -> bool:
    """Whether it makes a pointer from one other and nothing else."""
    types = op.signature.operand_types + op.signature.result_types
    computes = op.definition.effects == PURE or op.definition.has(COMPUTATION)
    return computes and len(types) == 2 and type(types[0]) is type(types[1])


def with_dependents(slot: Slot, strays: list[Operation]) -> list[Operation] | None:
    """These ops and all that use their results; None if one of them has to stay."""
    found, seen = list(dict.fromkeys(strays)), set(strays)
    for op in found:
        if not slot.may_discard(op):
            return None
        users = [user for result in op.results for user in result.users() if user not in seen]
        seen.update(users)
        found += dict.fromkeys(users)
    return found


def discard(strays: list[Operation], b: Rewriter) -> None:
    """A variable whose value was such an address stays known to the debugger, as optimized out."""
    for op in strays:
        if op.definition.has(DEBUG_INFO) and "value" in op.definition.operands:
            b.start_at(op)
            op.set_operands([b.value("llvm.mlir.undef", result=op.operands[0].type)])
        else:
            op.erase()
