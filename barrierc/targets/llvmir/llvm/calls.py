"""Calls of functions and of inline assembly."""

from __future__ import annotations

import re
from importlib import import_module

from barrierc.dialects.llvm.types import StructType
from barrierc.ir.attributes import DictionaryAttr, TypeAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.attributes import Attributes
from barrierc.targets.llvmir.builder import Builder, Call, Result
from barrierc.targets.llvmir.intrinsics import annotate, describe_call
from barrierc.targets.llvmir.llvm import TRANSLATION
from barrierc.targets.llvmir.spelling import type_text
from barrierc.targets.llvmir.symbols import (
    ENTRY_POINTS,
    address_of,
    calling_convention,
    check_passed,
    spaced,
)
from barrierc.targets.llvmir.values import Operand

_PLAIN = frozenset(
    "callee var_callee_type CConv TailCallKind fastmathFlags operandSegmentSizes op_bundle_sizes "
    "arg_attrs res_attrs".split()
)
_OUTPUT, _INPUT, _CLOBBER = range(3)
_ROLES = {"=": _OUTPUT, "~": _CLOBBER}
_CONSTRAINT = r"~\{[^}]*\}|(=\*?&?|\*?%?)(?![=~&%*])(\{[^}]*\}|[^{])+"
_TAIL_CONVENTIONS = ("tailcc", "swifttailcc")  # whose tail calls may take other arguments


def _call_parts(kind: str) -> Call:
    parts = Call()
    parts.tail = "" if kind == "none" else kind + " "
    return parts


def _check_types(b: Builder, operands: list[Operand], callee: str) -> None:
    check_passed([type_text(b.result_type), *[type_text(each.type) for each in operands]], callee)


def _check_required_tail_call(op: Operation, b: Builder) -> None:
    b.uncached()
    caller, after = op.ancestor("llvm.func"), op.next
    if caller is None or after is None or after.name != "llvm.return":
        raise Invalid("is 'musttail', and so must be followed by 'llvm.return'")
    type, convention = caller.get("function_type"), op.get("CConv")
    passed = tuple(each.type for each in b.group("callee_operands")[op.get("callee") is None :])
    is_alike = type.variadic == (op.get("var_callee_type") is not None) and (
        passed[: len(type.inputs) if type.variadic else None] == type.inputs
        or convention in _TAIL_CONVENTIONS
    )
    if not is_alike or convention != caller.get("CConv") or after.operands != op.results:
        raise Invalid(
            "is 'musttail', but does not match the function that it ends",
            "it needs the same calling convention and argument types, and its result returned",
        )


@TRANSLATION.op("llvm.call")
def call(op: Operation, b: Builder) -> Result:
    operands, name = b.group("callee_operands"), op.get("callee")
    first = 1 if name is None else 0
    callee = operands[0] if name is None else address_of(b.module, name)
    _check_types(b, operands, name or "")
    if calling_convention(op) in ENTRY_POINTS:
        raise Invalid(f"has the convention '{op.get('CConv')}', which is not for calls")
    if op.get("TailCallKind") == "musttail":
        _check_required_tail_call(op, b)
    parts = _call_parts(op.get("TailCallKind"))
    parts.flags = spaced(calling_convention(op))
    parts.space = getattr(callee.type, "address_space", 0)
    if op.get("var_callee_type") is not None:
        parts.variadic_type = type_text(op.get("var_callee_type"))
    if not _PLAIN.issuperset(op.signature.properties):
        attributes = Attributes()
        import_module("barrierc.targets.llvmir.function_attributes").describe(op, attributes)
        parts.attributes = attributes.text()
    describe_call(b, parts, {at: at - first for at in range(first, len(operands))})
    result = b.call(callee.text, operands[first:], b.result_type, parts)
    annotate(b)
    return result


def _check_order(constraints: list[str]) -> None:
    """Outputs come first and clobbers last, and a number ties an input to an output."""
    roles = [_ROLES.get(each[:1], _INPUT) for each in constraints]
    untied = {str(at) for at, role in enumerate(roles) if role == _OUTPUT}
    for at, each in enumerate(constraints):
        if not re.fullmatch(_CONSTRAINT, each):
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
    results = len(type.elements) if isinstance(type, StructType) else len(op.results)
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
    parts = _call_parts(op.get("tail_call_kind"))
    for at, stated in enumerate(op.get("operand_attrs") or ()):
        type = stated.entries.get("elementtype") if isinstance(stated, DictionaryAttr) else None
        if isinstance(type, TypeAttr):
            parts.parameters[at] = f" elementtype({type_text(type.value)})"
    _check_types(b, b.operands, "")
    _check_constraints(op, b, parts)
    flags = " sideeffect" * op.get("has_side_effects") + " alignstack" * op.get("is_align_stack")
    flags += " inteldialect" * (op.get("asm_dialect") == "intel")
    text, constraints = op.get("asm_string"), op.get("constraints")
    return b.inline_asm(text, constraints, b.operands, b.result_type, flags, parts)
