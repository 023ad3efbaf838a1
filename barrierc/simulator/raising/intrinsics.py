"""Raises a call of an LLVM intrinsic, by reading backwards what each op says of its intrinsic."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import product

from barrierc.dialects.common.intrinsic_forms import Form
from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.types import PointerType, StructType, pointer, struct
from barrierc.hardware.address_spaces import GENERIC, PARAMETER, SHARED
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import I8, I16, I32
from barrierc.ir.constraints import ONE, OPTIONAL
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect, find_dialect
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.ir.verifier import verify_signature
from barrierc.simulator.raising import amd_intrinsics
from barrierc.simulator.raising.expansion import Expansion, case_numbered
from barrierc.simulator.raising.generic_intrinsics import IRREGULAR, upgrade

_TYPE_SUFFIX = re.compile(r"\.((nx)?v\d+)?([ifp]|bf)\d+$")
_KEPT = ("fastmathFlags", "arg_attrs")
_MOST_PER_GROUP = 32

# For a type that an nvvm intrinsic has, those that the op may have in its place.
_STAND_INS: dict[Type, list[Type]] = {
    I16: [vector([2], I8), I8],
    I32: [vector([4], I8), vector([2], I16), vector([1], I32), struct([I32])],
    pointer(GENERIC): [pointer(SHARED)],
    pointer(PARAMETER): [pointer(GENERIC)],
}


def expand(b: Expansion, name: str) -> None:
    if b.op.name != "func.call" and b.op.count("op_bundle_operands"):
        if name != "llvm.assume":
            raise Invalid("it has operand bundles")
        del b.operands[1:]  # they are further promises
    name = upgrade(b, name)
    family, stems = name.split(".")[1], _stems(name)
    for stem in stems:
        if stem in IRREGULAR:
            IRREGULAR[stem](b, stem)
            return
        if stem in amd_intrinsics.RULES:
            b.results = [amd_intrinsics.RULES[stem](b, stem)]
            return
    faults: list[Invalid] = []
    for form, stem, attributes in _readings(family, stems):
        for sizes in _group_sizes(form, len(b.operands)):
            try:
                _give_results(b, b.insert(_build(b, form, stem, attributes, sizes)))
                return
            except Invalid as fault:
                faults.append(fault)
        faults.append(Invalid(f"its arguments are not those of '{form.definition.name}'"))
    if family != "nvvm" or not import_module(f"{__package__}.ptx.equivalents").expand(b, name):
        raise faults[0] if faults else Invalid(f"the intrinsic '{name}' is not known")


def _stems(name: str) -> list[str]:
    """The name, and what is left as the types that it may be overloaded on are taken off."""
    stems = [name]
    while len(stems) < 8 and (found := _TYPE_SUFFIX.search(stems[-1])):
        stems.append(stems[-1][: found.start()])
    return stems


def _readings(family: str, stems: list[str]) -> Iterator[tuple[Form, str, dict[str, Attribute]]]:
    fixed = _fixed_forms({"nvvm": "nvvm", "amdgcn": "rocdl"}.get(family, "llvm"))
    yield from ((fixed[stem], stem, {}) for stem in stems if stem in fixed)
    if family == "nvvm":
        for form in import_module("barrierc.dialects.nvvm.intrinsics").all_forms():
            for stem in stems if form.overloads else stems[:1]:
                yield from ((form, stem, each) for each in form.readings(stem))


@cache
def _fixed_forms(dialect_name: str) -> dict[str, Form]:
    """By name, those of the ops that have an `Intrinsic` trait."""
    dialects: list[Dialect | None] = [find_dialect(dialect_name)]
    if dialect_name != "llvm":
        internal = import_module(f"{__package__}.internal")
        dialects.append(internal.ptx if dialect_name == "nvvm" else internal.amdgcn)
    return {
        call.name: Form(definition, call.name, " ".join(call.fields(definition)))
        for dialect in filter(None, dialects)
        for definition in dialect.load_all().ops.values()
        if (call := definition.find(Intrinsic))
    }


def _group_sizes(form: Form, count: int) -> Iterator[tuple[int, ...]]:
    """Each way to share the arguments among the fields."""
    choices: list[range] = []
    for name, mark, _ in map(form.parse_field, form.fields(form.definition)):
        group = form.definition.operands.get(name)
        if group is None or group.arity == ONE or mark in ("=", "?") or name in form.counts:
            size = form.counts.get(name, 1)
            choices.append(range(size, size + 1))
        else:
            choices.append(range(2 if group.arity == OPTIONAL else min(count, _MOST_PER_GROUP) + 1))
    return (sizes for sizes in product(*choices) if sum(sizes) == count)


def _build(
    b: Expansion, form: Form, stem: str, stated: dict[str, Attribute], sizes: tuple[int, ...]
) -> Operation:
    """The op, not yet inserted, if it is valid and would be written with this name."""
    definition, arguments = form.definition, iter(b.operands)
    attributes = {name: b.op.attribute(name) for name in _KEPT if name in definition.attributes}
    groups: dict[str, list[Value]] = {}
    for field, size in zip(form.fields(definition), sizes, strict=True):
        (name, mark, _), values = form.parse_field(field), [next(arguments) for _ in range(size)]
        if name in definition.attributes:
            attributes[name] = _attribute(form, name, b.immediate(*values))
        elif mark != "?":
            groups[name] = [_as_type(b, each, _fitting(form, name, each.type)) for each in values]
        elif not b.immediate(*values):
            del groups[name]
    op = Builder().create(
        definition.name,
        *[groups.get(name) for name in definition.operands],
        results=_result_types(b, form),
        extra=stated | {name: each for name, each in attributes.items() if each is not None},
    )
    try:
        verify_signature(op.signature)
        if form.name_for(op.signature) != stem:
            raise Invalid("its name and its arguments disagree")
    except Invalid as fault:
        op.erase()
        raise Invalid(f"it does not fit '{definition.name}': {fault.message}") from None
    return op


def _attribute(form: Form, name: str, number: int) -> Attribute | None:
    kind = form.kinds[name]
    if name in form.numbered:
        if not 0 <= number < len(form.numbered[name]):
            raise Invalid(f"{number} is no '{name}'")
        return kind.attribute(form.numbered[name][number])
    try:
        return case_numbered(kind, number)
    except Invalid:
        if number or kind.required:
            raise
    return None


def _fitting(form: Form, name: str, type: Type) -> Type:
    field = form.definition.operands.get(name) or form.definition.results[name]
    stand_ins = _STAND_INS.get(type, []) if form.definition.dialect == "nvvm" else []
    return next((each for each in (type, *stand_ins) if field.accepts(each)), type)


def _as_type(b: Expansion, value: Value, type: Type) -> Value:
    if isinstance(type, PointerType):
        return b.in_space(value, type.address_space)
    if isinstance(value.type, StructType) and value.type is not type:
        return b.members(value)[0]
    return b.reinterpret(value, type)


def _result_types(b: Expansion, form: Form) -> list[Type]:
    names = list(form.definition.results)
    if len(names) != 1 or not b.result_members():
        return list(b.result_members())
    return [_fitting(form, names[0], b.result_type)]


def _give_results(b: Expansion, op: Operation) -> None:
    b.results = [_as_type(b, op.result, b.result_type)] if len(op.results) == 1 else op.results
