"""Calls of functions."""

from __future__ import annotations

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import type_text
from barrierc.targets.llvmir.write.attributes.sets import Attributes
from barrierc.targets.llvmir.write.builder import Builder, Call, Result
from barrierc.targets.llvmir.write.dialects.llvm import TRANSLATION
from barrierc.targets.llvmir.write.intrinsics.calls import annotate, describe_call
from barrierc.targets.llvmir.write.symbols import (
    ENTRY_POINTS,
    address_of,
    calling_convention,
    check_passed,
    spaced,
)
from barrierc.targets.llvmir.write.values import Operand

_PLAIN = frozenset(
    "callee var_callee_type CConv TailCallKind fastmathFlags operandSegmentSizes op_bundle_sizes "
    "arg_attrs res_attrs".split()
)
_TAIL_CONVENTIONS = ("tailcc", "swifttailcc")  # whose tail calls may take other arguments


def call_parts(tail_kind: str) -> Call:
    parts = Call()
    parts.tail = "" if tail_kind == "none" else tail_kind + " "
    return parts


def check_types(b: Builder, operands: list[Operand], callee: str) -> None:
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
    check_types(b, operands, name or "")
    if calling_convention(op) in ENTRY_POINTS:
        raise Invalid(f"has the convention '{op.get('CConv')}', which is not for calls")
    if op.get("TailCallKind") == "musttail":
        _check_required_tail_call(op, b)
    parts = call_parts(op.get("TailCallKind"))
    parts.flags = spaced(calling_convention(op))
    parts.space = getattr(callee.type, "address_space", 0)
    if op.get("var_callee_type") is not None:
        parts.variadic_type = type_text(op.get("var_callee_type"))
    if not _PLAIN.issuperset(op.signature.properties):
        attributes = Attributes()
        from barrierc.targets.llvmir.write.attributes.functions import describe

        describe(op, attributes)
        parts.attributes = attributes.text()
    describe_call(b, parts, {at: at - first for at in range(first, len(operands))})
    result = b.call(callee.text, operands[first:], b.result_type, parts)
    annotate(b)
    return result
