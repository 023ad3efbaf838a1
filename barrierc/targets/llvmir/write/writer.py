"""Translates the parts of a module, in upstream's order."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from barrierc.dialects.llvm.functions import may_have_debug_info
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import STYLE, Style
from barrierc.targets.llvmir.write.bodies import BodyWriter
from barrierc.targets.llvmir.write.functions import write_function
from barrierc.targets.llvmir.write.listing import listing
from barrierc.targets.llvmir.write.module import Module
from barrierc.targets.llvmir.write.templates import Untranslatable
from barrierc.targets.llvmir.write.values import integer

MODULES = ("builtin.module", "gpu.module")
FUNCTION = "llvm.func"
SYMBOLS = ("llvm.mlir.global", "llvm.mlir.alias", "llvm.mlir.ifunc")
_DEBUG_VERSION = "Debug Info Version"


def _part(name: str) -> Any:
    """A part of the writer that most modules do not need."""
    return import_module(f"barrierc.targets.llvmir.write.{name}")


def translate(root: Operation, portable: bool = True) -> list[str]:
    """The LLVM IR of a verified module, in chunks. Raises `DiagnosticError`.

    A `portable` text is spelled as LLVM 22 reads it. Any other is upstream's, which is newer.
    """
    if root.name not in MODULES:
        raise root.error("can not be translated to an LLVMIR module")
    ops = root.regions[0].ops()
    if len(ops) == 1 and ops[0].name == "gpu.module":
        root = ops[0]
    token = STYLE.set(Style(portable))
    try:
        return _write(Module(root))
    except Untranslatable as missing:
        raise _part("advice").not_lowered(missing.op, root) from None
    finally:
        STYLE.reset(token)


def _write(module: Module) -> list[str]:
    ops = module.op.regions[0].ops()
    bodies = BodyWriter(module)
    if module.op.signature.discardable:
        _at(module.op, _part("module_attributes").read_attributes, module)
    if may_have_debug_info():
        from barrierc.targets.llvmir.write.debug.locations import DebugInfo

        module.debug = DebugInfo(module)
        for op in ops:
            if op.name == FUNCTION:
                _at(op, module.debug.declare, op)
    for op in ops:
        if op.name in SYMBOLS:
            _at(op, _part("globals").write_symbol, op, bodies)
    if module.op.signature.discardable:
        _at(module.op, _part("module_attributes").add_identification, module)
    nested = [op for op in ops if op.name in MODULES]
    for op in ops:
        if op.name != FUNCTION and op.name not in SYMBOLS and op.name not in MODULES:
            bodies.evaluate(op)
    variable_comdats, module.comdats = module.comdats, {}  # LLVM lists those of functions first
    for op in ops:
        if op.name == FUNCTION:
            _at(op, write_function, op, bodies)
    module.comdats.update(variable_comdats)
    if _DEBUG_VERSION not in module.flag_keys:
        module.add_flag("warning", _DEBUG_VERSION, integer(3))
    if "-windows-msvc" in module.triple and "CodeView" not in module.flag_keys:
        module.add_flag("warning", "CodeView", integer(1))
    if module.debug is not None:
        module.debug.nodes.finish()
    chunks = listing(module)
    if nested:
        _part("advice").warn_of_omissions(module, nested)
    return chunks


def _at(op: Operation, work: Callable[..., None], *arguments: object) -> None:
    try:
        work(*arguments)
    except Invalid as fault:
        raise op.locate(fault) from None
