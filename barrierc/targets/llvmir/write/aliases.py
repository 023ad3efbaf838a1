"""What LLVM demands of the symbols that an alias points to."""

from __future__ import annotations

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.module import Module
from barrierc.targets.llvmir.write.symbols import ELSEWHERE, REPLACEABLE, symbol_named


def check_alias(alias: Operation, module: Module) -> None:
    _check_targets(alias, module)
    _check_acyclic(alias, module)


def _aliasees(alias: Operation, module: Module) -> list[Operation]:
    """The symbols whose addresses go into that of an alias."""
    *ops, last = alias.regions[0].ops()
    needed, names = set(last.operands), []
    for op in reversed(ops):
        if not needed.isdisjoint(op.results):
            needed.update(op.operands)
            if op.name == "llvm.mlir.addressof":
                names.append(op.get("global_name"))
    return [symbol_named(module, name) for name in names]


def _is_defined(symbol: Operation) -> bool:
    if symbol.get("linkage") in ("extern_weak", ELSEWHERE):
        return False
    if any(region.blocks for region in symbol.regions) or symbol.name == "llvm.mlir.ifunc":
        return True
    is_variable = symbol.name == "llvm.mlir.global"
    return is_variable and (symbol.get("value") is not None or symbol.get("linkage") != "external")


def _check_targets(alias: Operation, module: Module) -> None:
    for symbol in _aliasees(alias, module):
        name, linkage = symbol.get("sym_name"), symbol.get("linkage")
        if alias.get("linkage") == ELSEWHERE:
            if linkage != ELSEWHERE:
                raise Invalid(f"is '{ELSEWHERE}', but '@{name}' is not")
        elif not _is_defined(symbol):
            raise Invalid(f"must point to a definition, and '@{name}' is none")
        if symbol.definition is alias.definition and linkage in REPLACEABLE:
            raise Invalid(f"points to the alias '@{name}', which the linker may replace")


def _check_acyclic(start: Operation, module: Module) -> None:
    """A depth-first search, which remembers for the module the aliases that it has left."""
    finished: set[Operation] = module.translated.setdefault("acyclic aliases", set())
    entered: set[Operation] = set()
    pending = [start]
    while pending:
        alias = pending[-1]
        if alias in entered or alias in finished:
            finished.add(pending.pop())
            continue
        entered.add(alias)
        for symbol in _aliasees(alias, module):
            if symbol in entered and symbol not in finished:
                raise Invalid(f"leads to a circle of aliases through '@{symbol.get('sym_name')}'")
            if symbol.definition is alias.definition:
                pending.append(symbol)
