"""Finds the stack slots of every dialect, and works on them until none can be improved."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.hardware.data_layout import DataLayout, stated_layout
from barrierc.ir.queries import ops_named
from barrierc.ir.symbols import nearest_table
from barrierc.ir.tree import Operation
from barrierc.passes.memory.slots import Slot


class Slots:
    """A dialect's slots load only with it."""

    def __init__(self) -> None:
        self.layouts: dict[Operation | None, DataLayout] = {}

    def _layout(self, op: Operation) -> DataLayout:
        module = nearest_table(op)
        if module not in self.layouts:
            self.layouts[module] = stated_layout(module)
        return self.layouts[module]

    def of(self, allocation: Operation) -> Slot:
        if allocation.definition.dialect == "llvm":
            from barrierc.passes.memory.llvm_slots import LLVMSlot

            return LLVMSlot(allocation, self._layout(allocation))
        from barrierc.passes.memory.memref_slots import MemRefSlot

        return MemRefSlot(allocation)


def improve_slots(root: Operation, improve: Callable[[Slot], list[Operation] | None]) -> bool:
    """`improve` gives the allocations that replace a slot, or None. One slot may free another."""
    slots, pending, rounds = Slots(), ops_named(root, "llvm.alloca", "memref.alloca"), 0
    while True:
        left: list[Operation] = []
        for allocation in pending:
            new = improve(slots.of(allocation)) if allocation.is_used() else None
            left += [allocation] if new is None else new
        if left == pending:
            return rounds > 0
        pending, rounds = left, rounds + 1
