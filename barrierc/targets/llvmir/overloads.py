"""Completes the name in an `llvm.call_intrinsic` with the types that it is overloaded on.

LLVM's own table is not at hand. The ops that carry an `Intrinsic` trait tell about most intrinsics
and `_OTHERS` and `SIGNATURES` about some more. Any other name is written as given, and LLVM
completes it on reading.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.types import VOID
from barrierc.ir.constraints import ONE
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import find_dialect
from barrierc.ir.spelling import quote
from barrierc.ir.terms import Type
from barrierc.ir.traits import SAME_OPERANDS_AND_RESULT_TYPE
from barrierc.ir.tree import Operation
from barrierc.ir.types import F32, I32
from barrierc.targets.llvmir.builder import Builder, Call
from barrierc.targets.llvmir.intrinsics import argument_fields, describe_call
from barrierc.targets.llvmir.signatures import SIGNATURES, check_count, check_signature
from barrierc.targets.llvmir.spelling import type_text
from barrierc.targets.llvmir.values import Operand, member_count, member_type

_DIALECTS = {"nvvm": "nvvm", "amdgcn": "rocdl"}  # by the word after `llvm.`; otherwise llvm

_TYPE_SUFFIX = r".*\.((nx)?v\d+)?([ifp]|bf)\d+"
_REDUCTIONS = "add sub and or xor min max umin umax fadd fsub fmin fmax"

# `r` is the result, `r.0` a member of it, and a number an argument.
_OTHERS = {
    "r": "canonicalize minimumnum maximumnum smul.fix umul.fix smul.fix.sat umul.fix.sat sdiv.fix "
    "udiv.fix sdiv.fix.sat udiv.fix.sat vector.reverse read_register read_volatile_register "
    "frameaddress addressofreturnaddress thread.pointer clmul "
    "amdgcn.fract amdgcn.rsq.clamp amdgcn.frexp.mant amdgcn.div.fmas amdgcn.div.fixup "
    "amdgcn.trig.preop amdgcn.ubfe amdgcn.sbfe amdgcn.mov.dpp amdgcn.mov.dpp8 amdgcn.permlane16 "
    "amdgcn.permlane64 amdgcn.writelane amdgcn.wqm amdgcn.strict.wwm amdgcn.set.inactive "
    "amdgcn.bitop3 amdgcn.fmad.ftz amdgcn.log.clamp amdgcn.mul.i24 amdgcn.mul.u24 amdgcn.sffbh "
    "amdgcn.s.sendmsg.rtn amdgcn.softwqm amdgcn.strict.wqm amdgcn.wwm amdgcn.wave.shuffle "
    "nvvm.ex2.approx nvvm.ex2.approx.ftz nvvm.fabs nvvm.fabs.ftz nvvm.fshl.clamp nvvm.fshr.clamp "
    "get.fpenv get.fpmode get.dynamic.area.offset sponentry stackaddress "
    + " ".join([f"amdgcn.wave.reduce.{each}" for each in _REDUCTIONS.split()]),
    "0": "is.fpclass set.fpenv set.fpmode amdgcn.class amdgcn.ds.append amdgcn.ds.consume "
    "amdgcn.inverse.ballot amdgcn.s.prefetch.data nvvm.flo.s nvvm.flo.u",
    "1": "write_register",
    "r.0": "modf sincospi amdgcn.div.scale",
    "r 0": "masked.load masked.gather objectsize fptosi.sat fptoui.sat fptrunc.round "
    "amdgcn.fcmp amdgcn.icmp amdgcn.frexp.exp nvvm.ldu.global.f nvvm.ldu.global.i "
    "nvvm.ldu.global.p",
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


class Known:
    """`places` are its overloads. `definition` is the op that calls it, with `fields` in order."""

    def __init__(
        self, places: list[str], definition: OpDef | None = None, fields: Sequence[str] = ()
    ) -> None:
        self.places = places
        self.definition = definition
        self.fields = fields

    def accepts(self, result: Type, inputs: list[Type]) -> bool:
        if self.definition is None:
            return all(_type_at(place, result, inputs) for place in self.places)
        operands = self.definition.operands
        is_uniform = self.definition.has(SAME_OPERANDS_AND_RESULT_TYPE)
        return (
            len(inputs) == len(self.fields)
            and all(_type_at(place, result, inputs) for place in self.places)
            and all(
                operands[field].accepts(type) and (type is result or not is_uniform)
                for field, type in zip(self.fields, inputs)
                if field in operands
            )
        )

    def result_fault(self, result: Type) -> str:
        """LLVM's words for a result of the wrong kind, where it has the type of the operands."""
        if self.definition is None or not self.definition.has(SAME_OPERANDS_AND_RESULT_TYPE):
            return ""
        operand = next(iter(self.definition.operands.values()))
        kinds = [
            kind for kind, sample in (("fp", F32), ("integer", I32)) if operand.accepts(sample)
        ]
        if len(kinds) != 1 or operand.accepts(result):
            return ""
        return (
            f": intrinsic return type (overload type 0) expected any {kinds[0]} or {kinds[0]} "
            f"vector, but got {type_text(result)}"
        )


def _described(definition: OpDef, intrinsic: Intrinsic) -> Known | None:
    """None where the op's operands are not simply the intrinsic's arguments."""
    fields = argument_fields(definition.operands, intrinsic)
    names = [field.partition(":")[0] if isinstance(field, str) else "" for field in fields]
    if any(definition.operands[name].arity != ONE for name in names if name in definition.operands):
        return None
    places = []
    for overload in intrinsic.overloads.split():
        name, dot, member = overload.partition(":")[0].partition(".")
        if name not in definition.results and name not in names:
            return None
        places.append(f"{'r' if name in definition.results else names.index(name)}{dot}{member}")
    return Known(places, definition, names)


@cache
def _known(dialect_name: str) -> dict[str, Known]:
    table = {
        f"llvm.{name}": Known(places.split())
        for places, names in _OTHERS.items()
        for name in names.split()
    }
    dialect = find_dialect(dialect_name)
    assert dialect is not None
    for definition in dialect.load_all().ops.values():
        intrinsic = definition.find(Intrinsic)
        if intrinsic is not None and (known := _described(definition, intrinsic)):
            table[intrinsic.name] = known
    return table


def _type_at(place: str, result: Type, inputs: list[Type]) -> Type | None:
    which, _, member = place.partition(".")
    type = result if which == "r" else [*inputs[int(which) :], VOID][0]
    if member:
        return member_type(type, int(member)) if int(member) < member_count(type) else None
    return None if type is VOID else type


def _without_types(name: str, table: dict[str, Known]) -> str:
    """Types that the input appends to a known name may be wrong, so they are derived anew."""
    stem = name
    while stem not in table and re.fullmatch(_TYPE_SUFFIX, stem):
        stem = stem.rpartition(".")[0]
    return stem if stem in table and table[stem].places else name


def call_by_name(op: Operation, b: Builder) -> Operand:
    name, arguments, result = op.get("intrin"), b.group("args"), b.result_type
    family = [*name.split("."), ""][1]
    table = _known(_DIALECTS.get(family, "llvm"))
    families = _FAMILIES.split() + [each.split(".")[1] for each in (*table, *SIGNATURES)]
    if family not in families:
        raise Invalid(f"could not find LLVM intrinsic: {quote(name)}", bare=True)
    inputs = [each.type for each in arguments]
    texts = [type_text(each) for each in inputs]
    signature = f"{type_text(result)} ({', '.join(texts)})"
    name = _without_types(name, table)
    known, parts = table.get(name), Call()
    if name in SIGNATURES:
        check_signature(b, name)
    if known is not None and not known.places:
        check_count(name, len(inputs), len(known.fields))
    if known is not None and not known.accepts(result, inputs):
        raise Invalid(
            f"call intrinsic signature {signature} to overloaded intrinsic {quote(name)} does not "
            f"match any of the overloads{known.result_fault(result)}",
            bare=True,
        )
    places = [] if known is None else known.places
    overloads = [_type_at(place, result, inputs) or VOID for place in places]
    if name in _VARIADIC:
        fixed = [*texts[: _VARIADIC[name]], "..."]
        parts.variadic_type = f"{type_text(result)} ({', '.join(fixed)})"
    elif not places and b.module.translated.setdefault(("intrinsic", name), signature) != signature:
        overloads = [result, *inputs]  # any distinct suffix will do, as LLVM corrects it
    describe_call(b, parts, {at: at for at in range(len(arguments))})
    return b.intrinsic(name, arguments, result, overloads, parts)
