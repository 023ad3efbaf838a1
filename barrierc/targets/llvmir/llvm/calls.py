"""Calls of functions and of inline assembly."""

from __future__ import annotations

from importlib import import_module

from barrierc.ir.attributes import DictionaryAttr, TypeAttr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.attributes import Attributes
from barrierc.targets.llvmir.builder import Builder, Call, Result
from barrierc.targets.llvmir.intrinsics import annotate, describe_call
from barrierc.targets.llvmir.llvm import TRANSLATION
from barrierc.targets.llvmir.spelling import type_text
from barrierc.targets.llvmir.symbols import address_of, calling_convention, spaced
from barrierc.targets.llvmir.values import member_count

_PLAIN = frozenset(
    "callee var_callee_type CConv TailCallKind fastmathFlags operandSegmentSizes op_bundle_sizes "
    "arg_attrs res_attrs".split()
)
_TAIL_CONVENTIONS = ("tailcc", "swifttailcc")  # whose tail calls may take other arguments


def _call_parts(kind: str) -> Call:
    parts = Call()
    parts.tail = "" if kind == "none" else kind + " "
    return parts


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


def _check_constraints(op: Operation, b: Builder, parts: Call) -> None:
    """LLVM's parser matches the constraints with the operands and the result."""
    stated = [each for each in op.get("constraints").split(",") if each and each[0] != "~"]
    outputs = [each for each in stated if each[0] == "=" and each[1:2] != "*"]
    inputs = [each for each in stated if each[0] != "=" or each[1:2] == "*"]
    results = member_count(b.result_type) if len(outputs) > 1 else len(op.results)
    if (len(outputs), len(inputs)) != (results, len(b.operands)):
        raise Invalid(
            f"has constraints for {len(outputs)} result(s) and {len(inputs)} operand(s)",
            "each result needs a constraint such as '=r', and each operand one such as 'r'",
        )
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
    _check_constraints(op, b, parts)
    flags = " sideeffect" * op.get("has_side_effects") + " alignstack" * op.get("is_align_stack")
    flags += " inteldialect" * (op.get("asm_dialect") == "intel")
    text, constraints = op.get("asm_string"), op.get("constraints")
    return b.inline_asm(text, constraints, b.operands, b.result_type, flags, parts)
