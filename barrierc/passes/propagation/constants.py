"""Which values are constants, by asking folders what ops would give for constant operands."""

from __future__ import annotations

from barrierc.analysis.dataflow.solver import Analysis, Ask, Fact
from barrierc.hints import Final
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.folding import folding_of


class Known:
    """A constant, with the dialect that knows which op makes it."""

    def __init__(self, attribute: Attribute | None, dialect: str) -> None:
        self.attribute = attribute
        self.dialect = dialect


VARIES: Final = Known(None, "")


class Constants(Analysis):
    def unknown(self, value: Value) -> Fact:
        return VARIES

    def join(self, first: Fact, second: Fact) -> Fact:
        return first if first.attribute is second.attribute else VARIES

    def number(self, value: Value, fact: Fact) -> int | None:
        return number_in(fact)

    def results(self, op: Operation, operands: list[Fact], ask: Ask) -> list[Fact] | None:
        definition = op.signature.definition
        constant = folding_of(definition).constant
        if constant is not None and not operands:
            return [Known(constant.value_of(op.signature), definition.dialect)]
        folded = _try_folding(op, [each.attribute for each in operands])
        if folded is None or folded is op:
            return None
        found: list[Fact] = []
        for each in folded if isinstance(folded, (list, tuple)) else [folded]:
            if isinstance(each, Value):
                found.append(VARIES if each.op is op else ask(each))
            else:
                assert isinstance(each, Attribute)
                found.append(Known(each, definition.dialect))
        return found


def number_in(fact: Known) -> int | None:
    return fact.attribute.signed() if isinstance(fact.attribute, IntegerAttr) else None


def _try_folding(op: Operation, constants: list[Attribute | None]) -> object:
    """The constants may yet turn out to vary, so a change in place is taken back."""
    signature = op.signature
    folder = signature.definition.fold
    if folder is None:
        return None
    operands = op.operands
    try:
        folded: object = folder(op, constants)
    except Invalid:
        return None
    if op.signature is not signature or op.operands is not operands:
        op.set_operands(operands)
        op.signature = signature
    return folded
