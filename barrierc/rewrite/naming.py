"""Adding ops to a module under names that are not yet taken."""

from __future__ import annotations

from barrierc.ir.builtin.attributes import string_attr
from barrierc.ir.symbols import NAME, SymbolTables, is_symbol_table, nearest_table, symbol_name
from barrierc.ir.tree import Operation
from barrierc.rewrite.patterns import Decline


class Symbols(SymbolTables):
    def __init__(self) -> None:
        super().__init__()
        self.next_numbers: dict[tuple[Operation, str], int] = {}

    def numbered(self, table: Operation, stem: str, joint: str = "_") -> str:
        """The first free name of `stem_0`, `stem_1` and so on."""
        number = self.next_numbers.get((table, stem), 0)
        while f"{stem}{joint}{number}" in self.of(table):
            number += 1
        self.next_numbers[table, stem] = number
        return f"{stem}{joint}{number}"

    def free(self, table: Operation, name: str) -> str:
        return self.numbered(table, name) if name in self.of(table) else name

    def add(self, table: Operation, op: Operation, before: Operation | None = None) -> str:
        """Insert a detached op, renamed if need be, and give its name."""
        name = self.free(table, symbol_name(op) or "")
        op.set_attribute(NAME, string_attr(name))
        self.of(table)[name] = op
        table.regions[0].entry.insert(op, before)
        return name


def module_of(op: Operation) -> Operation:
    module = nearest_table(op)
    if module is None:
        raise Decline("it is in no module")
    return module


def top_level(op: Operation) -> tuple[Operation, Operation]:
    """The module around an op, and the function or global in it that holds the op."""
    parent = op.parent()
    while parent is not None and not is_symbol_table(parent):
        op, parent = parent, parent.parent()
    assert parent is not None
    return parent, op
