"""Turns an op into a template of its instructions, by way of its rule."""

from __future__ import annotations

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.types import VOID, has_values
from barrierc.hints import Final
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError, Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import type_text
from barrierc.targets.llvmir.write.builder import DEBUG_LOCATION, HOLE, VOID_CALL, Builder, hole
from barrierc.targets.llvmir.write.intrinsics.calls import call_declared
from barrierc.targets.llvmir.write.module import Module
from barrierc.targets.llvmir.write.translation import (
    DIALECTS,
    INSTRUCTION,
    run_hooks,
    translation_of,
)
from barrierc.targets.llvmir.write.values import Constant, Operand

_ALWAYS: Final[list[list[int]]] = [[]]  # the guards of a template that suits no op


class Untranslatable(DiagnosticError):
    """No rule exists for `op`."""

    def __init__(self, op: Operation) -> None:
        message = f"LLVM Translation failed for operation: {op.name}"
        if op.definition.dialect != "builtin" and op.definition.dialect not in DIALECTS:
            message = (
                "cannot be converted to LLVM IR: missing `LLVMTranslationDialectInterface` "
                f"registration for dialect for op: {op.name}"
            )
        super().__init__(Diagnostic(op.location, message))
        self.op = op


class Template:
    """`texts` surround the holes at `positions`; `Builder` explains those, and `guards`.

    Each result is a constant or the position of a hole.
    """

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.positions: list[int] = []
        self.value_count = 0
        self.results: list[Constant | int] = []
        self.guards = _ALWAYS
        self.is_plain = False  # its one result is its one new value


def general_template(module: Module, op: Operation) -> Template:
    """For all ops of this one's signature, as far as its guards allow."""
    types = op.signature.operand_types
    b = Builder(module, op, [Operand(type, hole(at), at) for at, type in enumerate(types)])
    try:
        template = _trace(b)
    except DiagnosticError:
        if b.guards:  # it may do better once it sees the constants
            return Template()
        raise
    if b.cacheable:
        passed_on = [[each] for each in template.results if isinstance(each, int) and each >= 0]
        template.guards = b.guards + passed_on
    return template


def exact_template(module: Module, op: Operation, constants: list[Constant | None]) -> Template:
    """For this op alone, given those of its operands that are constant."""
    operands: list[Operand] = [
        constants[at] or Operand(type, hole(at), at)
        for at, type in enumerate(op.signature.operand_types)
    ]
    return _trace(Builder(module, op, operands))


def refusal(op: Operation, fault: Invalid) -> DiagnosticError:
    """Upstream follows the reason with a second error."""
    failure = f"LLVM Translation failed for operation: {op.name}"
    if fault.message == failure:
        return op.locate(fault)
    return DiagnosticError(*op.locate(fault).diagnostics, Diagnostic(op.location, failure))


def _trace(b: Builder) -> Template:
    op = b.op
    try:
        if VOID in op.signature.operand_types:
            raise Invalid("uses a value of type '!llvm.void', which LLVM IR cannot have")
        given = _run_rule(b)
        if isinstance(given, Operand):
            _check_result(b, given)
        if isinstance(given, Constant):
            _ = given.text  # spelling may refuse it, and the error belongs at this op
        if op.signature.discardable:
            run_hooks(INSTRUCTION, b, op.signature.discardable)
    except Invalid as fault:
        raise refusal(op, fault) from None
    template = Template()
    template.value_count = b.value_count
    lines: list[str] = []
    location = "" if b.module.debug is None else hole(DEBUG_LOCATION)
    for each in b.instructions:
        attached = b.module.attachments(each.metadata, ", ") if each.metadata else ""
        lines.append(
            f"    {each.text}\n" if each.is_debug_record else f"  {each.text}{location}{attached}\n"
        )
    if lines:
        parts = "".join(lines).split(HOLE)
        template.texts = parts[0::2]
        template.positions = [int(part) for part in parts[1::2]]
    if op.signature.result_types:
        for result in given if isinstance(given, (list, tuple)) else [given]:
            assert isinstance(result, Operand)
            if isinstance(result, Constant):
                template.results.append(result)
            elif result.type is not VOID:
                template.results.append(int(result.text[1:-1]))
    template.is_plain = b.value_count == 1 and template.results == [-1]
    return template


def _check_result(b: Builder, given: Operand) -> None:
    """Upstream lets an op state a type that its instruction does not have, if nothing uses it."""
    result = b.op.only_result
    if result is None or (result.type is VOID and given is VOID_CALL):
        return
    if not has_values(given.type) and b.op.name != "llvm.mlir.metadata_as_value":
        b.uncached()
        if b.instructions or result.is_used():
            raise Invalid(f"gives a value of type '{given.type}', which LLVM IR cannot have")
    if type_text(given.type) != type_text(result.type):
        b.uncached()
        if result.is_used():
            raise Invalid(f"gives '{given.type}' in LLVM IR, not '{result.type}'")


def _run_rule(b: Builder) -> object:
    definition = b.op.signature.definition
    if definition.name.startswith("llvm.intr."):
        from barrierc.targets.llvmir.write.intrinsics.intrinsic_verifier import check_intrinsic

        check_intrinsic(b.op.signature, b)
    intrinsic = definition.find(Intrinsic)
    if intrinsic is not None and not intrinsic.has_rule:
        return call_declared(b, intrinsic)
    translation = translation_of(definition.dialect)
    name = definition.name if intrinsic is None else f"{definition.dialect}.*"
    rule = None if translation is None else translation.rule(name)
    if rule is None:
        raise Untranslatable(b.op)
    return rule(b.op, b)
