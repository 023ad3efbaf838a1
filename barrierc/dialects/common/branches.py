"""What the branches and switches of the cf and llvm dialects have in common."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.grammar import Branch
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import wrap
from barrierc.ir.builtin.elements import DenseElements, dense_elements
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import IntegerType
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.notations import INTEGER, Integer
from barrierc.syntax.reader import Reader

WEIGHTS = kinds.DENSE_I32.optional()
CASE_ATTRIBUTES = {
    "case_values": AttrConstraint(
        "integer elements attribute",
        lambda each: isinstance(each, DenseElements) and isinstance(each.type.element, IntegerType),
    ).optional(),
    "case_operand_segments": kinds.DENSE_I32,
}


def destination(block: str, operands: str) -> str:
    """The format of a successor and its operands."""
    return f"${block} (`(` ${operands}^ `:` type(${operands}) `)`)?"


JUMP_FORMAT = f"{destination('dest', 'destOperands')} attr-dict"
CONDITIONAL_FORMAT = f"""$condition (`weights` `(` $branch_weights^ `)`)? `,`
    {destination("trueDest", "trueDestOperands")} `,`
    {destination("falseDest", "falseDestOperands")} attr-dict"""


def flattened(branches: Sequence[Branch]) -> tuple[Any, ...]:
    """The blocks, all their operands, the types of these, and how many each block gets."""
    return (
        [block for block, _, _ in branches],
        [use for _, uses, _ in branches for use in uses],
        [type for _, _, types in branches for type in types],
        [len(uses) for _, uses, _ in branches],
    )


class CaseValue(Notation):
    """An integer of 64 bits, or of more where the value that is switched on has more."""

    def starts(self, reader: Reader) -> bool:
        return INTEGER.starts(reader)

    def read(self, reader: Reader) -> int:
        draft = reader.draft
        (type,) = draft.types[draft.definition.operand_names[0]]
        width = max(64, type.width if isinstance(type, IntegerType) else 0)
        return Integer(-(1 << (width - 1)), (1 << width) - 1).read(reader)


SWITCH_NOTATIONS = {"CASE_VALUE": CaseValue()}


def case_attribute(values: Sequence[int], type: IntegerType) -> DenseElements | None:
    wrapped = [wrap(value, type) for value in values]
    return dense_elements(vector(len(values), type), wrapped) if values else None


def case_values(op: Operation) -> Sequence[int]:
    values: DenseElements | None = op.get("case_values")
    return () if values is None else values.expanded()


def verify_weights(op: Operation) -> None:
    weights = op.get("branch_weights")
    if weights and len(weights) != len(op.successors):
        raise Invalid(
            "expects number of branch weights to match number of successors: "
            f"{len(weights)} vs {len(op.successors)}",
            bare=True,
        )
    if weights and not any(weights):
        raise Invalid("branch weights cannot all be zero", bare=True)
