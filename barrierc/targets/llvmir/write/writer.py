"""Translates the parts of a module, in upstream's order."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.functions import may_have_debug_info
from barrierc.ir.diagnostics import WARNING, Diagnostic, Invalid, report
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import STYLE, Style
from barrierc.targets.llvmir.write.bodies import BodyWriter
from barrierc.targets.llvmir.write.functions import write_function
from barrierc.targets.llvmir.write.module import Module
from barrierc.targets.llvmir.write.printer import print_module
from barrierc.targets.llvmir.write.translation import translation_of
from barrierc.targets.llvmir.write.values import integer

MODULES = ("builtin.module", "gpu.module")
FUNCTION = "llvm.func"
SYMBOLS = ("llvm.mlir.global", "llvm.mlir.alias", "llvm.mlir.ifunc")
_WITHOUT_RULES = (FUNCTION, *SYMBOLS, *MODULES, "llvm.comdat_selector")
_DEBUG_VERSION = "Debug Info Version"


def translate(root: Operation, portable: bool = True, keeps_names: bool = False) -> list[str]:
    """The LLVM IR of a verified module, in chunks. Raises `DiagnosticError`.

    A `portable` text is spelled as LLVM 22 reads it. Any other is upstream's, which is newer.
    With `keeps_names`, values and blocks go by their source names.
    """
    if root.name not in MODULES:
        raise root.error("can not be translated to an LLVMIR module")
    ops = root.regions[0].ops()
    if len(ops) == 1 and ops[0].name == "gpu.module":
        root = ops[0]
    token = STYLE.set(Style(portable))
    try:
        return _write(Module(root), keeps_names)
    finally:
        STYLE.reset(token)


def is_translatable(op: Operation) -> bool:
    if op.name in _WITHOUT_RULES:
        return True
    if op.definition.find(Intrinsic) is not None:
        return True
    translation = translation_of(op.definition.dialect)
    return translation is not None and translation.rule(op.name) is not None


def _write(module: Module, keeps_names: bool) -> list[str]:
    ops = module.op.regions[0].ops()
    bodies = BodyWriter(module, keeps_names)
    if module.op.signature.discardable:
        from barrierc.targets.llvmir.write.module_attributes import read_attributes

        _at(module.op, read_attributes, module)
    if may_have_debug_info():
        from barrierc.targets.llvmir.write.debug.locations import DebugInfo

        module.debug = DebugInfo(module)
        for op in ops:
            if op.name == FUNCTION:
                _at(op, module.debug.declare, op)
    for op in ops:
        if op.name in SYMBOLS:
            from barrierc.targets.llvmir.write.globals import write_symbol

            _at(op, write_symbol, op, bodies)
    if module.op.signature.discardable:
        from barrierc.targets.llvmir.write.module_attributes import add_identification

        _at(module.op, add_identification, module)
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
    chunks = print_module(module)
    _warn_of_omissions(module, [op for op in ops if op.name in MODULES])
    return chunks


def _warn_of_omissions(module: Module, nested: list[Operation]) -> None:
    has_code = [op for op in nested if any(each.regions for each in op.regions[0].ops())]
    if has_code and not module.functions:
        message = f"the code in this '{has_code[0].name}' is left out, so no function is written"
        help = "'barrierc compile' translates device code, and '--module NAME' picks among modules"
        if has_code[0].name != "gpu.module":
            help = "only the outermost module is translated"
        report(Diagnostic(has_code[0].location, message, WARNING, help=[help]))


def _at(op: Operation, work: Callable[..., None], *arguments: object) -> None:
    try:
        work(*arguments)
    except Invalid as fault:
        raise op.locate(fault) from None
