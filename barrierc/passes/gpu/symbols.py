"""Adding ops to a module under names that are not yet taken."""

from __future__ import annotations

from typing import Any

from barrierc.dialects.llvm.types import VOID, LLVMFunctionType, array, function, pointer
from barrierc.ir.attributes import string_attr
from barrierc.ir.builder import Builder
from barrierc.ir.diagnostics import note
from barrierc.ir.spelling import to_bytes
from barrierc.ir.symbols import NAME, SymbolTables, is_symbol_table, symbol_name
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.ir.types import I8


class Symbols(SymbolTables):
    def __init__(self) -> None:
        super().__init__()
        self.next_numbers: dict[tuple[Operation, str], int] = {}

    def numbered(self, table: Operation, stem: str) -> str:
        """The first free name of `stem_0`, `stem_1` and so on."""
        number = self.next_numbers.get((table, stem), 0)
        while f"{stem}_{number}" in self.of(table):
            number += 1
        self.next_numbers[table, stem] = number
        return f"{stem}_{number}"

    def free(self, table: Operation, name: str) -> str:
        return self.numbered(table, name) if name in self.of(table) else name

    def add(self, table: Operation, op: Operation, before: Operation | None = None) -> str:
        """Insert a detached op, renamed if need be, and give its name."""
        name = self.free(table, symbol_name(op) or "")
        op.set_attribute(NAME, string_attr(name))
        self.of(table)[name] = op
        table.regions[0].entry.insert(op, before)
        return name


def top_level(op: Operation) -> tuple[Operation, Operation]:
    """The module around an op, and the function or global in it that holds the op."""
    parent = op.parent()
    while parent is not None and not is_symbol_table(parent):
        op, parent = parent, parent.parent()
    assert parent is not None
    return parent, op


class LibrarySymbols(Symbols):
    """The functions and strings that lowered ops refer to. Each is added once."""

    def __init__(self) -> None:
        super().__init__()
        self.strings: dict[tuple[Operation, str, int], str] = {}

    def declare(
        self,
        user: Operation,
        name: str,
        type: LLVMFunctionType,
        at_top: bool = True,
        **attributes: Any,
    ) -> None:
        """At the top of the module, or else just ahead of the function that has the `user`."""
        table, holder = top_level(user)
        found = self.of(table).get(name)
        if found is None:
            b = Builder(user.location)
            declaration = b.create("llvm.func", sym_name=name, function_type=type, **attributes)
            self.add(table, declaration, table.regions[0].entry.first if at_top else holder)
        elif found.name not in ("llvm.func", "func.func") or (
            found.name == "llvm.func" and found.get("function_type") is not type
        ):
            clash = note(found.location, "this has the name")
            raise user.error(f"needs the function '{name}', of type '{type}'", notes=[clash])

    def call(
        self, b: Builder, user: Operation, name: str, arguments: list[Value], *results: Type
    ) -> Operation:
        type = function(results[0] if results else VOID, [each.type for each in arguments])
        self.declare(user, name, type)
        return b.create("llvm.call", arguments, results=results, callee=name)

    def string(self, b: Builder, user: Operation, stem: str, text: str, space: int = 0) -> Value:
        """The address of a C string."""
        table, _ = top_level(user)
        type = array(len(to_bytes(text)) + 1, I8)
        name = self.strings.get((table, text, space))
        if name is None:
            constant = Builder(user.location).create(
                "llvm.mlir.global",
                sym_name=self.numbered(table, stem),
                global_type=type,
                constant=True,
                linkage="internal",
                value=string_attr(text + "\0"),
                addr_space=space,
            )
            name = self.add(table, constant, table.regions[0].entry.first)
            self.strings[table, text, space] = name
        return step_into(b, address_of(b, name, space), type, 0, 0)


def address_of(b: Builder, name: str, space: int) -> Value:
    return b.value("llvm.mlir.addressof", global_name=name, result=pointer(space))


def step_into(b: Builder, base: Value, type: Type, *indices: int) -> Value:
    return b.value(
        "llvm.getelementptr", base, result=base.type, elem_type=type, rawConstantIndices=indices
    )
