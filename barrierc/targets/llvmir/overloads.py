"""Completes the name in an `llvm.call_intrinsic` with the types that it is overloaded on.

LLVM's own table is not at hand. The ops that carry an `Intrinsic` trait tell about most intrinsics
and `_OTHERS` about some more. Any other name is written as given, and LLVM completes it on reading.
"""

from __future__ import annotations

from functools import cache

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.ir.constraints import ONE
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import find_dialect
from barrierc.ir.spelling import quote
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.builder import Builder, Call
from barrierc.targets.llvmir.intrinsics import argument_fields, describe_call
from barrierc.targets.llvmir.spelling import mangled, type_text
from barrierc.targets.llvmir.values import Operand, member_count, member_type

_DIALECTS = {"nvvm": "nvvm", "amdgcn": "rocdl"}  # by the word after `llvm.`; otherwise llvm

# `r` is the result, `r.0` a member of it, and a number an argument.
_OTHERS = {
    "r": "canonicalize minimumnum maximumnum smul.fix umul.fix smul.fix.sat umul.fix.sat sdiv.fix "
    "udiv.fix sdiv.fix.sat udiv.fix.sat vector.reverse read_register read_volatile_register "
    "frameaddress addressofreturnaddress thread.pointer clmul",
    "0": "is.fpclass write_register",
    "r.0": "modf sincospi",
    "r 0": "masked.load masked.gather objectsize fptosi.sat fptoui.sat fptrunc.round",
    "0 1": "masked.store masked.scatter",
}
# How many of their arguments are fixed.
_VARIADIC = {"llvm.localescape": 0, "llvm.fake.use": 0, "llvm.experimental.stackmap": 2}

# What may follow `llvm.`, besides the first words of the intrinsics above.
_FAMILIES = """
aarch64 amdgcn arm bpf dx hexagon loongarch mips nvvm ppc r600 riscv s390 spv ve wasm x86 xcore
adjust allow asan call callbr clear_cache codeview cond convert coro dbg donothing eh experimental
flt frame gcread gcroot gcwrite get hwasan icall init instrprof load localaddress localescape
localrecover loop matrix objc pcmarker preserve protected pseudoprobe ptrauth public
readcyclecounter readsteadycounter reloc reset returnaddress seh set sideeffect sponentry
stackaddress stackguard stackprotector start structured swift test type vp xray alloc fake
"""


def _places(definition: OpDef, intrinsic: Intrinsic) -> list[str] | None:
    """The trait's overloads, in the notation of `_OTHERS`."""
    fields = argument_fields(definition.operands, intrinsic)
    names = [field.partition(":")[0] if isinstance(field, str) else "" for field in fields]
    places = []
    for overload in intrinsic.overloads.split():
        name, dot, member = overload.partition(":")[0].partition(".")
        if name in definition.results:
            places.append(f"r{dot}{member}")
            continue
        before = names[: names.index(name)] if name in names else None
        if before is None or any(
            each in definition.operands and definition.operands[each].arity != ONE
            for each in before
        ):
            return None
        places.append(f"{len(before)}{dot}{member}")
    return places


@cache
def _known(dialect_name: str) -> dict[str, list[str] | None]:
    table: dict[str, list[str] | None] = {
        f"llvm.{name}": places.split()
        for places, names in _OTHERS.items()
        for name in names.split()
    }
    dialect = find_dialect(dialect_name)
    assert dialect is not None
    for definition in dialect.load_all().ops.values():
        if (intrinsic := definition.find(Intrinsic)) is not None:
            table[intrinsic.name] = _places(definition, intrinsic)
    return table


def _type_at(place: str, result: Type, arguments: list[Operand]) -> Type:
    which, _, member = place.partition(".")
    if which == "r" or int(which) < len(arguments):
        type = result if which == "r" else arguments[int(which)].type
        if type_text(type) != "void" and (not member or int(member) < member_count(type)):
            return member_type(type, int(member)) if member else type
    raise Invalid("has operands or a result that do not suit the intrinsic")


def call_by_name(op: Operation, b: Builder) -> Operand:
    name, arguments, result = op.get("intrin"), b.group("args"), b.result_type
    family = [*name.split("."), ""][1]
    known = _known(_DIALECTS.get(family, "llvm"))
    if family not in _FAMILIES.split() and not any(each.split(".")[1] == family for each in known):
        raise Invalid(f"could not find LLVM intrinsic: {quote(name)}", bare=True)
    overloads = [_type_at(place, result, arguments) for place in known.get(name) or ()]
    parts = Call()
    inputs = [type_text(each.type) for each in arguments]
    if name in _VARIADIC:
        fixed = [*inputs[: _VARIADIC[name]], "..."]
        parts.variadic_type = f"{type_text(result)} ({', '.join(fixed)})"
    elif not overloads:
        signature = [type_text(result), *inputs]
        if b.module.translated.setdefault(("intrinsic", name), signature) != signature:
            # It must be overloaded. Any distinct suffix will do, as LLVM corrects it.
            name = ".".join([name, *map(mangled, [result, *[each.type for each in arguments]])])
    describe_call(b, parts, {at: at for at in range(len(arguments))})
    return b.intrinsic(name, arguments, result, overloads, parts)
