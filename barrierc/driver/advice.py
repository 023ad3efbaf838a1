"""What to tell the user about ops that are not lowered yet."""

from __future__ import annotations

from barrierc.ir.tree import Operation
from barrierc.passes.table import passes_that_lower
from barrierc.targets.llvmir.write.writer import MODULES, is_translatable

_CAST = "builtin.unrealized_conversion_cast"
_MOST_NAMES = 12
_MOST_LINES = 5


def lowering_advice(first: Operation) -> list[str]:
    """Help on the first op that has no translation, and on all others in its module."""
    root = first
    while root.name not in MODULES and (parent := root.parent()) is not None:
        root = parent
    tops = [op for op in root.regions[0].ops() if op.name not in MODULES]
    left = [op for top in tops for op in top.walk() if not is_translatable(op)]
    return ([_blame(first)] if first.name == _CAST else []) + _inventory(left)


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
            if other.name != _CAST and not is_translatable(other):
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
