"""Which parameters of a function each pointer in it may be based on."""

from __future__ import annotations

from barrierc.analysis.dataflow.solver import Analysis, Ask, Fact
from barrierc.dialects.llvm.types import PointerType
from barrierc.hints import Final
from barrierc.ir.declaration import ALLOCATES, PURE
from barrierc.ir.symbols import symbol_references
from barrierc.ir.traits import Constant
from barrierc.ir.tree import Operation, Value

# A fact is a set of these, and of parameters' positions.
OTHER_OBJECT: Final = -1  # a stack slot or a global
ANYTHING: Final = -2
_ANY: Final = frozenset([ANYTHING])


class PointerBases(Analysis):
    def __init__(self, function: Operation) -> None:
        self.function = function

    def unknown(self, value: Value) -> Fact:
        return _ANY

    def join(self, first: Fact, second: Fact) -> Fact:
        return first | second

    def argument(self, op: Operation, argument: Value, position: int, ask: Ask) -> Fact:
        return frozenset([position]) if op is self.function else _ANY

    def results(self, op: Operation, operands: list[Fact], ask: Ask) -> list[Fact] | None:
        result, definition = op.only_result, op.definition
        if result is None or not isinstance(result.type, PointerType):
            return None
        if definition.effects == ALLOCATES or (not operands and symbol_references(op.attributes())):
            return [frozenset([OTHER_OBJECT])]
        if definition.find(Constant) is not None:
            return [frozenset()]
        pairs = zip(op.operands, operands, strict=True)
        sources = [fact for value, fact in pairs if isinstance(value.type, PointerType)]
        return [frozenset().union(*sources)] if sources and definition.effects == PURE else None
