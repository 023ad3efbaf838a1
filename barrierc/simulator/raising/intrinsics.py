"""Raises a call of an LLVM intrinsic, by reading backwards what each op says of its intrinsic."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect, find_dialect
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion, case_numbered
from barrierc.simulator.raising.generic_intrinsics import IRREGULAR

_TYPE_SUFFIX = re.compile(r"\.((nx)?v\d+)?([ifp]|bf)\d+$")
_KEPT = ("fastmathFlags", "arg_attrs")


def expand(b: Expansion, name: str) -> None:
    if b.op.name != "func.call" and b.op.count("op_bundle_operands"):
        if name != "llvm.assume":
            raise Invalid("it has operand bundles")
        del b.operands[1:]  # they are further promises
    family = name.split(".")[1]
    fault = Invalid(f"the intrinsic '{name}' is not known")
    for stem in _stems(name):
        try:
            if stem in IRREGULAR:
                IRREGULAR[stem](b, stem)
                return
            for definition, call in _by_name(family).get(stem, ()):
                _build(b, definition, call)
                return
        except Invalid as reason:
            fault = reason
    if family != "nvvm" or not import_module(f"{__package__}.ptx.equivalents").expand(b, name):
        raise fault


def _stems(name: str) -> Iterator[str]:
    """The name, and what is left as the types that it is overloaded on are taken off."""
    yield name
    while (shorter := _TYPE_SUFFIX.sub("", name)) != name:
        yield (name := shorter)


def _dialects(family: str) -> list[Dialect | None]:
    if family not in ("nvvm", "amdgcn"):
        return [find_dialect("llvm")]
    from barrierc.simulator.raising.internal import amdgcn, ptx

    return [find_dialect("nvvm"), ptx] if family == "nvvm" else [find_dialect("rocdl"), amdgcn]


@cache
def _by_name(family: str) -> dict[str, list[tuple[OpDef, Intrinsic]]]:
    table: dict[str, list[tuple[OpDef, Intrinsic]]] = {}
    for dialect in filter(None, _dialects(family)):
        for definition in dialect.load_all().ops.values():
            if (call := definition.find(Intrinsic)) is not None:
                table.setdefault(call.name, []).append((definition, call))
    return table


def _build(b: Expansion, definition: OpDef, call: Intrinsic) -> None:
    fields = call.fields(definition)
    if len(fields) != len(b.operands):
        raise Invalid(f"'{definition.name}' passes {len(fields)} arguments")
    operands: dict[str, Value] = {}
    attributes = {
        name: each
        for name in _KEPT
        if (each := b.op.attribute(name)) and name in definition.attributes
    }
    for field, argument in zip(fields, b.operands, strict=True):
        if isinstance(field, Attribute):
            if not isinstance(field, IntegerAttr) or b.number(argument) != field.value:
                raise Invalid(f"'{definition.name}' passes only {field}")
        elif (name := field.partition(":")[0]) in definition.operands:
            operands[name] = argument
        else:
            attributes[name] = case_numbered(definition.attributes[name], b.immediate(argument))
    groups = [operands.get(name) for name in definition.operands]
    types = [b.result_type] if b.result_members() else []
    b.results = b.create(definition.name, *groups, results=types, extra=attributes).results
