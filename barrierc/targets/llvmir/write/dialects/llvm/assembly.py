"""Inline assembly."""

from __future__ import annotations

from barrierc.dialects.llvm.types import VOID, StructType
from barrierc.ir.builtin.attributes import DictionaryAttr, TypeAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import type_text
from barrierc.targets.llvmir.write.builder import Builder, Call, Result
from barrierc.targets.llvmir.write.dialects.llvm import TRANSLATION
from barrierc.targets.llvmir.write.dialects.llvm.calls import call_parts, check_types

_OUTPUT, _INPUT, _CLOBBER = range(3)
_ROLES = {"=": _OUTPUT, "~": _CLOBBER}
# A clobber, or else modifiers and then codes, each a letter or a register in braces.
_CONSTRAINT = r"~\{[^}]*\}|(=\*?(&%?|%&?)?|\*?%?)(?![=~&%*])(\{[^}]*\}|[^{])+"


def _is_well_formed(constraint: str) -> bool:
    if constraint.removeprefix("=").isalnum():  # as nearly all are
        return True
    import re

    return re.fullmatch(_CONSTRAINT, constraint) is not None


def _check_order(constraints: list[str]) -> None:
    """Outputs come first and clobbers last, and a number ties an input to an output."""
    roles = [_ROLES.get(each[:1], _INPUT) for each in constraints]
    untied = {str(at) for at, role in enumerate(roles) if role == _OUTPUT}
    for at, each in enumerate(constraints):
        if not _is_well_formed(each):
            raise Invalid(f"has the malformed constraint '{each}'")
        if at and roles[at] < roles[at - 1]:
            raise Invalid("must list the constraints of outputs first, and clobbers last")
        if each.isdecimal() and each not in untied:
            raise Invalid(f"ties an input to the output {each}, which is missing or already tied")
        untied.discard(each)


def _check_constraints(op: Operation, b: Builder, parts: Call) -> None:
    """LLVM's parser matches the constraints with the operands and the result."""
    stated = op.get("constraints").split(",") if op.get("constraints") else []
    _check_order(stated)
    outputs = [each for each in stated if each[0] == "=" and each[1:2] != "*"]
    inputs = [each for each in stated if each[0] not in "=~" or each.startswith("=*")]
    type = b.result_type
    results = len(type.elements) if isinstance(type, StructType) else int(type is not VOID)
    if (len(outputs), len(inputs)) != (results, len(b.operands)):
        raise Invalid(
            f"has constraints for {len(outputs)} result(s) and {len(inputs)} operand(s)",
            "each result needs a constraint such as '=r', and each operand one such as 'r'",
        )
    if isinstance(type, StructType) and results < 2:
        raise Invalid("may give a struct only for two results or more")
    for at, constraint in enumerate(inputs):
        if (constraint.lstrip("=")[:1] == "*") != (at in parts.parameters):
            raise Invalid(f"must give operand {at} an 'elementtype' just if it is indirect ('*')")


@TRANSLATION.op("llvm.inline_asm")
def inline_assembly(op: Operation, b: Builder) -> Result:
    parts = call_parts(op.get("tail_call_kind"))
    for at, stated in enumerate(op.get("operand_attrs") or ()):
        type = stated.entries.get("elementtype") if isinstance(stated, DictionaryAttr) else None
        if isinstance(type, TypeAttr):
            parts.parameters[at] = f" elementtype({type_text(type.value)})"
    parts.attributes = " convergent" * op.get("convergent")
    check_types(b, b.operands, "")
    _check_constraints(op, b, parts)
    flags = " sideeffect" * op.get("has_side_effects") + " alignstack" * op.get("is_align_stack")
    flags += " inteldialect" * (op.get("asm_dialect") == "intel")
    text, constraints = op.get("asm_string"), op.get("constraints")
    return b.inline_asm(text, constraints, b.operands, b.result_type, flags, parts)
