"""Which functions call and name which others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from barrierc.dialects.common.functions import Function
from barrierc.ir.builtin.attributes import SymbolRefAttr
from barrierc.ir.interfaces import Call
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import (
    SymbolTables,
    is_symbol_table,
    symbol_name,
    symbol_references,
    visibility,
)
from barrierc.ir.tree import Operation

# LLVM's linkages by which the linker may choose another body.
INTERPOSABLE = ("weak", "linkonce", "extern_weak")


def is_function(op: Operation) -> bool:
    return op.definition.find(Function) is not None


def has_final_body(function: Operation) -> bool:
    is_interposable = (
        "linkage" in function.definition.attributes and function.get("linkage") in INTERPOSABLE
    )
    return bool(function.regions[0].blocks) and not is_interposable


class CallGraph:
    """Of the functions with a body in a symbol table, at any depth."""

    def __init__(self, root: Operation) -> None:
        self.tables = SymbolTables()
        self.functions: dict[Operation, None] = {}
        self.hidden: set[Operation] = set()  # which nothing outside `root` can name
        self.others: list[Operation] = []  # the rest of the tables' members
        self.references: dict[Signature, list[SymbolRefAttr]] = {}
        if is_symbol_table(root):
            self._enter(root, root.block is None)

    def _enter(self, table: Operation, sealed: bool) -> None:
        sealed = sealed or symbol_name(table) is None or visibility(table) == "private"
        for member in table.regions[0].ops():
            if is_symbol_table(member):
                self._enter(member, sealed)
            elif is_function(member) and member.regions[0].blocks:
                self.functions[member] = None
                if visibility(member) == "private" or (sealed and visibility(member) == "nested"):
                    self.hidden.add(member)
            else:
                self.others.append(member)

    def callee_of(self, op: Operation) -> Operation | None:
        """For a call by name of one of `functions`, that takes and gives what the function does."""
        call = op.definition.find(Call)
        name = None if call is None else call.callee_of(op)
        callee = self.tables.lookup(op, name) if isinstance(name, str) else None
        kind = None if callee is None else callee.definition.find(Function)
        if call is None or callee is None or kind is None or callee not in self.functions:
            return None
        inputs, results = kind.types(callee)
        passed = [each.type for each in call.arguments_of(op)]
        return callee if (passed, op.signature.result_types) == ([*inputs], [*results]) else None

    def named_by(self, op: Operation) -> list[Operation]:
        """The functions in the op's own attributes."""
        signature = op.signature
        references = self.references.get(signature)
        if references is None:
            references = self.references[signature] = symbol_references(op.attributes())
        if not references:
            return []
        found = [self.tables.lookup(op, each) for each in references]
        return [each for each in found if each is not None and each in self.functions]

    def named_within(self, op: Operation) -> Counter[Operation]:
        return Counter([function for inner in op.walk() for function in self.named_by(inner)])


def bottom_up(callees: dict[Operation, dict[Operation, None]]) -> Iterator[list[Operation]]:
    """The groups of functions that call each other, callees first, by Tarjan's algorithm."""
    numbers: dict[Operation, int] = {}
    lowest: dict[Operation, int] = {}  # only of those on the stack
    stack: list[Operation] = []
    for start in callees:
        path = [] if start in numbers else [(start, iter(callees[start]))]
        while path:
            function, edges = path[-1]
            if function not in numbers:
                numbers[function] = lowest[function] = len(numbers)
                stack.append(function)
            callee = next(edges, None)
            if callee is not None:
                if callee not in numbers:
                    path.append((callee, iter(callees[callee])))
                elif callee in lowest:
                    lowest[function] = min(lowest[function], numbers[callee])
                continue
            path.pop()
            if lowest[function] < numbers[function]:
                caller = path[-1][0]
                lowest[caller] = min(lowest[caller], lowest[function])
                continue
            group: list[Operation] = []
            while function in lowest:
                group.append(stack.pop())
                del lowest[group[-1]]
            yield group
