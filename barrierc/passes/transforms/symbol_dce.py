"""Deletes the symbols that are neither visible from outside nor reached from one that is.

func.func private @unused()
func.func @main() { ... }       =>   func.func @main() { ... }
"""

from __future__ import annotations

from barrierc.ir.builtin.attributes import SymbolRefAttr
from barrierc.ir.symbols import (
    Symbol,
    SymbolTables,
    is_symbol_table,
    symbol_name,
    symbol_references,
    visibility,
)
from barrierc.ir.tree import Operation
from barrierc.passes.options import Options


def run(op: Operation, options: Options) -> bool:
    if not is_symbol_table(op):
        raise op.error(" was scheduled to run under SymbolDCE, but does not define a symbol table")
    sealed = op.parent() is None or not _is_symbol(op) or visibility(op) == "private"
    liveness = _Liveness()
    liveness.enter(op, sealed)
    liveness.propagate()
    dead = [
        member
        for table in liveness.sealed
        for member in table.regions[0].ops()
        if member not in liveness.live
    ]
    for member in dead:
        member.erase()
    return bool(dead)


def _is_symbol(op: Operation) -> bool:
    return op.definition.find(Symbol) is not None and symbol_name(op) is not None


class _Liveness:
    def __init__(self) -> None:
        self.tables = SymbolTables()
        self.sealed: dict[Operation, bool] = {}  # for each live table: is it hidden from outside?
        self.live: set[Operation] = set()
        self.pending: list[tuple[Operation, Operation]] = []  # an op to search, and its table

    def enter(self, table: Operation, sealed: bool) -> None:
        self.sealed[table] = sealed
        kept = ("public",) if sealed else ("public", "nested")
        for member in table.regions[0].ops():
            if not _is_symbol(member) or visibility(member) in kept:
                self.mark(member, table)

    def mark(self, member: Operation, table: Operation) -> None:
        if member not in self.live:
            self.live.add(member)
            self.pending.append((member, table))

    def follow(self, reference: SymbolRefAttr, table: Operation) -> None:
        for name in reference.path:
            found = self.tables.lookup_in(table, name)
            if found is None:
                return
            self.mark(found, table)
            table = found

    def propagate(self) -> None:
        while self.pending:
            op, table = self.pending.pop()
            if op.signature.properties or op.signature.discardable:
                for reference in symbol_references(op.attributes()):
                    self.follow(reference, table)
            if is_symbol_table(op):
                hidden = not _is_symbol(op) or visibility(op) == "private"
                self.enter(op, hidden or self.sealed.get(table, False))
            elif len(op.regions) == 1 and not op.definition.registered:
                raise op.error(
                    "operation contains potentially unknown symbol table, meaning that we "
                    "can't reliable compute symbol uses"
                )
            else:
                self.pending.extend((inner, table) for each in op.regions for inner in each.ops())
