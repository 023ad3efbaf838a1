"""Unstructured control flow."""

from barrierc.dialects.common.branches import (
    CASE_ATTRIBUTES,
    CONDITIONAL_FORMAT,
    JUMP_FORMAT,
    SWITCH_NOTATIONS,
    WEIGHTS,
    case_attribute,
    case_values,
    flattened,
    verify_weights,
)
from barrierc.dialects.common.grammar import COMMON, Branch
from barrierc.hints import Any
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.builtin.spelling import number_text
from barrierc.ir.builtin.types import I1, IntegerType
from barrierc.ir.constraints import ANY_INTEGER, ANY_TYPE, variadic
from barrierc.ir.declaration import TERMINATOR, WRITES, Successor
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.interfaces import BRANCHES, STOPS, Branches
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

cf = Dialect("cf")
GRAMMAR = Grammar(
    "cf",
    SWITCH_NOTATIONS,
    uses=[COMMON],
    wrong={"switch_cases switch_case": "expected integer value"},
)

cf.op(
    "assert",
    "Stop the program with a message unless the condition holds.",
    operands={"arg": I1},
    attributes={"msg": kinds.STRING},
    traits=[STOPS],
    effects=WRITES,
    format="$arg `,` $msg attr-dict",
)

cf.op(
    "br",
    "Go to a block.",
    operands={"destOperands": variadic(ANY_TYPE)},
    successors={"dest": Successor("destOperands")},
    traits=[TERMINATOR, BRANCHES],
    format=JUMP_FORMAT,
)

CONDITIONAL_BRANCH = cf.op(
    "cond_br",
    "Go to one of two blocks.",
    operands={
        "condition": I1,
        "trueDestOperands": variadic(ANY_TYPE),
        "falseDestOperands": variadic(ANY_TYPE),
    },
    attributes={"branch_weights": WEIGHTS},
    successors={
        "trueDest": Successor("trueDestOperands"),
        "falseDest": Successor("falseDestOperands"),
    },
    traits=[TERMINATOR, BRANCHES],
    format=CONDITIONAL_FORMAT,
)

SWITCH = cf.op(
    "switch",
    "Go to the block whose case equals an integer.",
    operands={
        "flag": ANY_INTEGER,
        "defaultOperands": variadic(ANY_TYPE),
        "caseOperands": variadic(ANY_TYPE),
    },
    attributes=CASE_ATTRIBUTES,
    successors={
        "defaultDestination": Successor("defaultOperands"),
        "caseDestinations": Successor("caseOperands", segments="case_operand_segments"),
    },
    traits=[TERMINATOR, Branches("case_values")],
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
    blocks, uses, types, sizes = flattened([branch for _, branch in cases])
    values = case_attribute([value for value, _ in cases], flag)
    return [default[0], *blocks], default[1], default[2], uses, types, values, sizes


@GRAMMAR.printer("switch_cases")
def print_switch_cases(p: Printer, op: Operation, *fields: object) -> str:
    flag: Type = op.type_of("flag")
    assert isinstance(flag, IntegerType)
    labels = ["default", *[number_text(value % (1 << flag.width)) for value in case_values(op)]]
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


CONDITIONAL_BRANCH.op_verifier(verify_weights)
