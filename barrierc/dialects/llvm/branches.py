"""Branches and switches."""

from __future__ import annotations

from barrierc.dialects.common.branches import (
    CASE_ATTRIBUTES,
    CONDITIONAL_FORMAT,
    JUMP_FORMAT,
    SWITCH_NOTATIONS,
    WEIGHTS,
    case_attribute,
    case_values,
    destination,
    flattened,
    verify_weights,
)
from barrierc.dialects.common.grammar import COMMON, Branch
from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import LOOP_ANNOTATION
from barrierc.dialects.llvm.types import ANY_POINTER, LLVM_TYPE
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import wrap_signed
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.builtin.spelling import number_text
from barrierc.ir.builtin.types import I1, IntegerType
from barrierc.ir.constraints import ANY_TYPE, SIGNLESS_INTEGER, variadic
from barrierc.ir.declaration import PURE, TERMINATOR, Successor
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import BRANCHES, STOPS, Branches
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar("llvm_branches", SWITCH_NOTATIONS, uses=[COMMON])


llvm.op(
    "br",
    "Go to a block.",
    operands={"destOperands": variadic(LLVM_TYPE)},
    attributes={"loop_annotation": LOOP_ANNOTATION},
    successors={"dest": Successor("destOperands")},
    traits=[TERMINATOR, BRANCHES],
    format=JUMP_FORMAT,
)

CONDITIONAL_BRANCH = llvm.op(
    "cond_br",
    "Go to one of two blocks.",
    operands={
        "condition": I1,
        "trueDestOperands": variadic(LLVM_TYPE),
        "falseDestOperands": variadic(LLVM_TYPE),
    },
    attributes={"branch_weights": WEIGHTS, "loop_annotation": LOOP_ANNOTATION},
    successors={side: Successor(f"{side}Operands") for side in ("trueDest", "falseDest")},
    traits=[TERMINATOR, BRANCHES],
    format=CONDITIONAL_FORMAT,
)

SWITCH = llvm.op(
    "switch",
    "Go to the block whose case equals an integer.",
    operands={
        "value": SIGNLESS_INTEGER,
        "defaultOperands": variadic(ANY_TYPE),
        "caseOperands": variadic(ANY_TYPE),
    },
    attributes={**CASE_ATTRIBUTES, "branch_weights": WEIGHTS},
    successors={
        "defaultDestination": Successor("defaultOperands"),
        "caseDestinations": Successor("caseOperands", segments="case_operand_segments"),
    },
    traits=[TERMINATOR, Branches("case_values")],
    format=f"""$value `:` type($value) `,` {destination("defaultDestination", "defaultOperands")}
        custom<switch_cases>($case_values, $caseDestinations, $caseOperands, type($caseOperands),
            $case_operand_segments) attr-dict""",
)

llvm.op(
    "indirectbr",
    "Go to the block whose address is given.",
    operands={"addr": ANY_POINTER, "succOperands": variadic(ANY_TYPE)},
    attributes={"indbr_operand_segments": kinds.DENSE_I32},
    successors={"successors": Successor("succOperands", segments="indbr_operand_segments")},
    traits=[TERMINATOR],
    effects=PURE,
    format="""$addr `:` type($addr) `,` custom<destinations>($successors, $succOperands,
        type($succOperands), $indbr_operand_segments) attr-dict""",
)

llvm.op(
    "unreachable",
    "Mark a place that is never reached.",
    traits=[TERMINATOR, STOPS],
    format="attr-dict",
)


@GRAMMAR.action
def destinations(reader: Reader, *branches: Branch) -> tuple[Any, ...]:
    return flattened(branches)


@GRAMMAR.action
def switch_cases(reader: Reader, *cases: tuple[int, Branch]) -> tuple[Any, ...]:
    (type,) = reader.draft.types["value"]
    if not isinstance(type, IntegerType):
        raise Invalid(f"'value' must be signless integer, but got '{type}'")
    labels = case_attribute([value for value, _ in cases], type)
    return labels, *flattened([branch for _, branch in cases])


def _branch_text(p: Printer, op: Operation, index: int) -> str:
    return p.successor(op.successors[index], op.successor_operands(index))


@GRAMMAR.printer("destinations")
def print_destinations(p: Printer, op: Operation, *fields: object) -> str:
    lines = [p.newline() + _branch_text(p, op, index) for index in range(len(op.successors))]
    return f"[{','.join(lines)}{p.newline()}]" if lines else "[]"


@GRAMMAR.printer("switch_cases")
def print_switch_cases(p: Printer, op: Operation, *fields: object) -> str:
    width = op.type_of("value").width
    lines = [
        f"{p.newline(2)}{number_text(wrap_signed(value, width))}: {_branch_text(p, op, index)}"
        for index, value in enumerate(case_values(op), 1)
    ]
    return f"[{','.join(lines)}{p.newline()}]"


CONDITIONAL_BRANCH.op_verifier(verify_weights)
SWITCH.op_verifier(verify_weights)


@SWITCH.op_verifier
def verify_switch(op: Operation) -> None:
    values: DenseElements | None = op.get("case_values")
    if (0 if values is None else values.type.element_count()) != len(op.successors) - 1:
        raise Invalid("expects number of case values to match number of case destinations")
    if values is not None and values.type.element is not op.type_of("value"):
        raise Invalid("expects case value type to match condition value type", bare=True)
