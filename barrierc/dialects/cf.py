"""Unstructured control flow."""

from collections.abc import Sequence
from typing import Any

from barrierc.dialects.common.grammar import COMMON, Branch
from barrierc.ir.attributes import wrap
from barrierc.ir.constraints import ANY_INTEGER, ANY_TYPE, variadic
from barrierc.ir.declaration import PURE, TERMINATOR, WRITES, Kind, Successor
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.elements import DenseElements, dense_elements
from barrierc.ir.shaped import vector
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.ir.types import I1, IntegerType
from barrierc.syntax import kinds
from barrierc.syntax.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

cf = Dialect("cf")
GRAMMAR = Grammar("cf", uses=[COMMON], wrong={"switch_cases switch_case": "expected integer value"})

INTEGER_ELEMENTS = Kind(
    "integer elements attribute",
    lambda each: isinstance(each, DenseElements) and isinstance(each.type.element, IntegerType),
)

cf.op(
    "assert",
    "Stop the program with a message unless the condition holds.",
    operands={"arg": I1},
    attributes={"msg": kinds.STRING},
    effects=WRITES,
    format="$arg `,` $msg attr-dict",
)

cf.op(
    "br",
    "Go to a block.",
    operands={"destOperands": variadic(ANY_TYPE)},
    successors={"dest": Successor("destOperands")},
    traits=[TERMINATOR],
    effects=PURE,
    format="$dest (`(` $destOperands^ `:` type($destOperands) `)`)? attr-dict",
)

CONDITIONAL_BRANCH = cf.op(
    "cond_br",
    "Go to one of two blocks.",
    operands={
        "condition": I1,
        "trueDestOperands": variadic(ANY_TYPE),
        "falseDestOperands": variadic(ANY_TYPE),
    },
    attributes={"branch_weights": kinds.DENSE_I32.optional()},
    successors={
        "trueDest": Successor("trueDestOperands"),
        "falseDest": Successor("falseDestOperands"),
    },
    traits=[TERMINATOR],
    effects=PURE,
    format="""$condition (`weights` `(` $branch_weights^ `)`)? `,`
        $trueDest (`(` $trueDestOperands^ `:` type($trueDestOperands) `)`)? `,`
        $falseDest (`(` $falseDestOperands^ `:` type($falseDestOperands) `)`)? attr-dict""",
)

SWITCH = cf.op(
    "switch",
    "Go to the block whose case equals an integer.",
    operands={
        "flag": ANY_INTEGER,
        "defaultOperands": variadic(ANY_TYPE),
        "caseOperands": variadic(ANY_TYPE),
    },
    attributes={
        "case_values": INTEGER_ELEMENTS.optional(),
        "case_operand_segments": kinds.DENSE_I32,
    },
    successors={
        "defaultDestination": Successor("defaultOperands"),
        "caseDestinations": Successor("caseOperands", segments="case_operand_segments"),
    },
    traits=[TERMINATOR],
    effects=PURE,
    format=r"""$flag `:` type($flag) `,` `[` `\n`
        custom<switch_cases>(successors, $defaultOperands, type($defaultOperands), $caseOperands,
            type($caseOperands), $case_values, $case_operand_segments)
        `]` attr-dict""",
)


@GRAMMAR.action
def switch_cases(reader: Reader, default: Branch, *cases: tuple[int, Branch]) -> tuple[Any, ...]:
    (flag,) = reader.draft.types["flag"]
    if not isinstance(flag, IntegerType):
        raise Invalid(f"'flag' must be integer, but got '{flag}'")
    branches = [branch for _, branch in cases]
    values = [wrap(value, flag) for value, _ in cases]
    return (
        [block for block, _, _ in [default, *branches]],
        default[1],
        default[2],
        [use for _, uses, _ in branches for use in uses],
        [type for _, _, types in branches for type in types],
        dense_elements(vector(len(values), flag), values) if values else None,
        [len(uses) for _, uses, _ in branches],
    )


def case_values(op: Operation) -> Sequence[int]:
    values: DenseElements | None = op.get("case_values")
    return () if values is None else values.expanded()


@GRAMMAR.printer("switch_cases")
def print_switch_cases(p: Printer, op: Operation, *fields: object) -> str:
    flag: Type = op.type_of("flag")
    assert isinstance(flag, IntegerType)
    labels = ["default", *[str(value % (1 << flag.width)) for value in case_values(op)]]
    lines = [
        f"{label}: {p.successor(block, op.successor_operands(index))}"
        for index, (label, block) in enumerate(zip(labels, op.successors, strict=True))
    ]
    return "  " + f",{p.newline(2)}".join(lines) + (p.newline() if len(lines) > 1 else "")


@SWITCH.op_verifier
def verify_switch(op: Operation) -> None:
    values: DenseElements | None = op.get("case_values")
    count = 0 if values is None else values.type.element_count()
    if values is not None and values.type.element is not op.type_of("flag"):
        raise Invalid(
            f"'flag' type ('{op.type_of('flag')}') should match case value type "
            f"('{values.type.element}')"
        )
    if count != len(op.successors) - 1:
        raise Invalid(
            f"number of case values ({count}) should match number of case destinations "
            f"({len(op.successors) - 1})"
        )


@CONDITIONAL_BRANCH.verifier
def verify_weights(op: Signature) -> None:
    weights = op.get("branch_weights")
    if weights and len(weights) != 2:
        raise Invalid(
            f"expects number of branch weights to match number of successors: {len(weights)} vs 2",
            bare=True,
        )
    if weights and not any(weights):
        raise Invalid("branch weights cannot all be zero", bare=True)
