"""A `memref.alloca` as a slot: one element can be promoted, and a few can be split."""

from __future__ import annotations

from collections.abc import Iterable

from barrierc.ir.builtin.shaped import MemRefType, memref
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.memory.slots import MOST_ELEMENTS, Contents, Slot
from barrierc.rewrite.patterns import Rewriter


class MemRefSlot(Slot):
    def __init__(self, allocation: Operation) -> None:
        self.memref: MemRefType = allocation.type_of("memref")
        self.count = self.memref.element_count() if self.memref.is_static() else 0
        super().__init__(allocation, self.memref.element)

    def is_promotable(self) -> bool:
        return self.count == 1

    def mode_of(self, user: Operation) -> int:
        is_access = (
            user.name in ("memref.load", "memref.store") and user.value("memref") is self.pointer
        )
        return user.definition.effects if is_access else 0

    def initial_value(self, b: Rewriter) -> Value:
        return b.value("ub.poison", result=self.type)

    def read(self, access: Operation, b: Rewriter, contents: Value) -> None:
        access.result.replace_uses(contents)

    def write(self, access: Operation, b: Rewriter, before: Contents) -> Value:
        return access.value("value")

    def is_splittable(self) -> bool:
        """A layout might put two elements in one place."""
        return 1 < self.count <= MOST_ELEMENTS and self.memref.layout is None

    def _element_of(self, access: Operation) -> int | None:
        position = 0
        for index, extent in zip(access.group("indices"), self.memref.shape, strict=True):
            number = constant_integer(index)
            if number is None or not 0 <= number < extent:
                return None
            position = position * extent + number
        return position

    def members_used(self, user: Operation, strays: list[Operation]) -> Iterable[int] | None:
        position = self._element_of(user) if self.mode_of(user) else None
        return None if position is None else [position]

    def allocate_member(self, b: Rewriter, member: int) -> Value:
        return b.value("memref.alloca", result=memref((), self.type, None, self.memref.space))

    def rewire(self, user: Operation, b: Rewriter, members: dict[int, Value]) -> None:
        position = self._element_of(user)
        assert position is not None
        start = user.signature.operand_spans()["memref"][0]
        user.set_operands([*user.operands[:start], members[position]])
