"""Lowers in one step all the dialects that go straight to llvm, so that no casts are left.

func.func @f(%a: index) { cf.br ^bb1 ... }   =>   llvm.func @f(%a: i64) { llvm.br ^bb1 ... }
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module

from barrierc.hints import Any
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_llvm import DIALECTS, dialects_needed, patterns_of
from barrierc.passes.lowering.to_llvm.converter import lower
from barrierc.passes.options import Option

OPTIONS = (
    Option("filter-dialects", (), "Lower only these dialects"),
    Option("dynamic", False, "Lower a gpu.module as its #nvvm.target asks"),
    Option("allow-pattern-rollback", True, "Accepted for compatibility"),
)


def _targets_nvvm(op: Operation) -> bool:
    targets = op.get("targets") if op.name == "gpu.module" else None
    return any(str(target).startswith("#nvvm.target") for target in targets or ())


def run(op: Operation, options: Mapping[str, Any]) -> None:
    targeted = [each for each in op.walk() if _targets_nvvm(each)] if options["dynamic"] else []
    for module in targeted:
        import_module("barrierc.passes.gpu.nvvm.lowering").lower_module(module)
    if targeted:
        return
    chosen = options["filter-dialects"]
    for name in chosen:
        if name not in DIALECTS:
            message = f"dialect does not implement ConvertToLLVMPatternInterface: {name}"
            raise op.locate(Invalid(message, f"choose from {', '.join(DIALECTS)}", bare=True))
    dialects = chosen or dialects_needed(op)
    patterns = patterns_of(dialects)
    if "math" in dialects:
        patterns = import_module(f"{__package__}.math").CONSTRAINED + patterns
    lower(op, patterns, options, folds_casts=True)
