"""What to tell the user about ops that are not lowered yet, and about what is left out."""

from __future__ import annotations

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.ir.diagnostics import WARNING, Diagnostic, DiagnosticError, report
from barrierc.ir.tree import Operation
from barrierc.passes.table import passes_that_lower
from barrierc.targets.llvmir.write.module import Module
from barrierc.targets.llvmir.write.translation import DIALECTS, translation_of
from barrierc.targets.llvmir.write.writer import FUNCTION, MODULES, SYMBOLS

_CAST = "builtin.unrealized_conversion_cast"
_MOST_NAMES = 12
_MOST_LINES = 5


def _is_translatable(op: Operation) -> bool:
    if op.name in (FUNCTION, *SYMBOLS, *MODULES, "llvm.comdat_selector"):
        return True
    if op.definition.find(Intrinsic) is not None:
        return True
    translation = translation_of(op.definition.dialect)
    return translation is not None and translation.rule(op.name) is not None


def not_lowered(first: Operation, root: Operation) -> DiagnosticError:
    """The error at the first op that has no translation, with help on all of them."""
    tops = [op for op in root.regions[0].ops() if op.name not in MODULES]
    left = [op for top in tops for op in top.walk() if not _is_translatable(op)]
    if first.definition.dialect in ("builtin", *DIALECTS):
        message = f"LLVM Translation failed for operation: {first.name}"
    else:
        message = (
            "cannot be converted to LLVM IR: missing `LLVMTranslationDialectInterface` "
            f"registration for dialect for op: {first.name}"
        )
    help = [_blame(first)] if first.name == _CAST else []
    return DiagnosticError(Diagnostic(first.location, message, help=help + _inventory(left)))


def _line(op: Operation) -> str:
    place = op.location.file_position()
    return "?" if place is None else str(place.line)


def _flags(dialect: str) -> list[str]:
    return [f"--{name}" for name in passes_that_lower(dialect)]


def _inventory(ops: list[Operation]) -> list[str]:
    by_name: dict[str, list[Operation]] = {}
    for op in ops:
        by_name.setdefault(op.name, []).append(op)
    lines = []
    for name, alike in list(by_name.items())[:_MOST_NAMES]:
        numbers = list(dict.fromkeys(map(_line, alike)))
        where = ", ".join(numbers[:_MOST_LINES] + ["..."] * (len(numbers) > _MOST_LINES))
        flags = _flags(alike[0].definition.dialect)
        if name == _CAST:
            remedy = "--reconcile-unrealized-casts removes it once both its sides are lowered"
        else:
            remedy = f"use {' or '.join(flags)}" if flags else "no pass of barrierc lowers it"
        if alike[0].definition.dialect == "vector":
            from barrierc.passes.lowering.to_llvm.vector.unsupported import why_unsupported

            remedy = why_unsupported(alike[0]) or remedy
        lines.append(f"'{name}' is not lowered (line{'s' * (len(numbers) > 1)} {where}): {remedy}")
    if len(by_name) > _MOST_NAMES:
        lines.append(f"and {len(by_name) - _MOST_NAMES} more kinds of op")
    if any(_flags(op.definition.dialect) for op, *_ in by_name.values()):
        lines.append("'barrierc opt' runs these passes, and 'barrierc compile' picks them itself")
    return lines


def _blame(cast: Operation) -> str:
    """Follow a chain of casts both ways, to an op that is not lowered."""
    seen, pending = {cast}, [cast]
    while pending:
        op = pending.pop()
        users = [user for result in op.results for user in result.users()]
        makers = [operand.op for operand in op.operands if operand.op is not None]
        for other in users + makers:
            if other.name != _CAST and not _is_translatable(other):
                role = "uses its result" if other in users else "makes its input"
                culprit = f"'{other.name}' on line {_line(other)}"
                return f"this cast is kept alive by {culprit}, which {role}"
            if other.name == _CAST and other not in seen:
                seen.add(other)
                pending.append(other)
    sources = [each.type for op in seen for each in op.operands if each.op not in seen]
    targets = [
        each.type
        for op in seen
        for each in op.results
        if any(user not in seen for user in each.users())
    ]
    if set(targets) <= set(sources):
        return "nothing needs this cast any more"
    return (
        f"this cast turns '{sources[0] if sources else '()'}' into '{targets[0]}', and no other op "
        "is to blame: check that block arguments are lowered (--convert-cf-to-llvm), and that all "
        "passes were given the same options, such as index-bitwidth"
    )


def warn_of_omissions(module: Module, nested: list[Operation]) -> None:
    has_code = [op for op in nested if any(each.regions for each in op.regions[0].ops())]
    if has_code and not module.functions:
        message = f"the code in this '{has_code[0].name}' is left out, so no function is written"
        help = "'barrierc compile' translates device code, and '--module NAME' picks among modules"
        if has_code[0].name != "gpu.module":
            help = "only the outermost module is translated"
        report(Diagnostic(has_code[0].location, message, WARNING, help=[help]))
