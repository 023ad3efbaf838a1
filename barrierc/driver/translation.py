"""Translation to LLVM IR, with help on the passes that a module still needs."""

from __future__ import annotations

from barrierc.ir.diagnostics import DiagnosticError
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write import writer
from barrierc.targets.llvmir.write.templates import Untranslatable


def translate(root: Operation, portable: bool = True, keeps_names: bool = False) -> list[str]:
    """As the writer's `translate`, which knows of no passes."""
    try:
        return writer.translate(root, portable, keeps_names)
    except Untranslatable as error:
        from barrierc.driver.advice import lowering_advice

        error.diagnostics[0].help.extend(lowering_advice(error.op))
        raise DiagnosticError(*error.diagnostics) from None
