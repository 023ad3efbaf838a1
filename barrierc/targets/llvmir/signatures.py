"""The signatures of common intrinsics, for `llvm.call_intrinsic`, where no op covers them whole.

A row reads `result: arguments`, in LLVM's types. A capital is a type that the intrinsic is
overloaded on, and is the same type wherever it appears; a digit makes another of the same kind.
`?V` is an i1 for each lane of `V`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.llvm.types import (
    FLOATS,
    INTEGERS,
    LLVM_VECTOR,
    LOADABLE,
    POINTERS,
    PointerType,
    StructType,
    bools_like,
    struct,
)
from barrierc.ir.terms import Type
from barrierc.targets.llvmir.spelling import type_text

_KINDS: dict[str, Callable[[Type], bool]] = {
    "F": FLOATS.accepts,
    "I": INTEGERS.accepts,
    "P": lambda type: isinstance(type, PointerType),
    "Q": lambda type: POINTERS.accepts(type) and LLVM_VECTOR.accepts(type),
    "V": LLVM_VECTOR.accepts,
    "T": LOADABLE.accepts,
}
_IMMEDIATE = " immarg"

# By what follows `llvm.` in their names.
_ROWS = {
    "": {
        "void:": "donothing sideeffect reset.fpenv reset.fpmode",
        "void: ...": "localescape fake.use",
        "void: i64 immarg, i32 immarg, ...": "experimental.stackmap",
        "void: i32": "set.rounding",
        "void: I": "set.fpenv set.fpmode",
        "void: metadata, I": "write_register",
        "void: P, P2, I, i1 immarg": "memcpy.inline",
        "void: P, i8, I, i1 immarg": "memset.inline",
        "void: V, P, ?V": "masked.store",
        "void: V, Q, ?V": "masked.scatter",
        "i1:": "experimental.widenable.condition",
        "i32:": "get.rounding",
        "i64:": "readcyclecounter readsteadycounter",
        "?F: F, i32 immarg": "is.fpclass",
        "F: F": "canonicalize",
        "F: F, F": "minimumnum maximumnum",
        "F: F, I": "ldexp powi",
        "F: F2, metadata": "fptrunc.round",
        "{F, F}: F": "modf sincospi",
        "I:": "get.fpenv get.fpmode get.dynamic.area.offset",
        "I: metadata": "read_register read_volatile_register",
        "I: F": "fptosi.sat fptoui.sat",
        "I: I, I": "clmul expect",
        "I: I, I, double immarg": "expect.with.probability",
        "I: I, I, i32 immarg": "smul.fix umul.fix sdiv.fix udiv.fix smul.fix.sat umul.fix.sat "
        "sdiv.fix.sat udiv.fix.sat",
        "I: P, i1 immarg, i1 immarg, i1 immarg": "objectsize",
        "I: V, i1 immarg": "experimental.cttz.elts",
        "P:": "addressofreturnaddress thread.pointer sponentry stackaddress",
        "P: i32 immarg": "frameaddress",
        "V: V": "vector.reverse",
        "V: V, ?V, V": "experimental.vector.compress",
        "V: P, ?V, V": "masked.load",
        "V: Q, ?V, V": "masked.gather",
    },
    "amdgcn.": {
        "void:": "endpgm s.dcache.inv s.dcache.wb",
        "void: i1": "kill",
        "void: i32": "s.sleep.var",
        "void: i32 immarg": "s.sethalt s.incperflevel s.decperflevel",
        "void: i32 immarg, i32": "s.setreg s.sendmsg s.sendmsghalt",
        "void: P, i32": "s.prefetch.data",
        "i1:": "live.mask ps.live",
        "i1: ptr": "is.shared is.private",
        "i1: I": "inverse.ballot",
        "i1: F, i32": "class",
        "i32:": "groupstaticsize",
        "i32: i32 immarg": "s.getreg",
        "i32: i32, i32": "ds.permute mulhi.i24 mulhi.u24",
        "i32: i32, i32, i32": "perm alignbyte lerp sad.u8 sad.hi.u8 sad.u16 msad.u8",
        "i32: P, i1 immarg": "ds.append ds.consume",
        "i64:": "dispatch.id s.getpc s.memtime s.memrealtime",
        "float: float, float": "fmul.legacy",
        "ptr addrspace(4):": "implicitarg.ptr dispatch.ptr queue.ptr kernarg.segment.ptr",
        "F: F": "fract rsq.clamp frexp.mant log.clamp",
        "F: F, i32": "trig.preop",
        "F: F, F, F": "div.fixup fmad.ftz",
        "F: F, F, F, i1": "div.fmas",
        "{F, i1}: F, F, i1 immarg": "div.scale",
        "I: i32 immarg": "s.sendmsg.rtn",
        "I: i32, i32": "mul.i24 mul.u24",
        "I: F": "frexp.exp",
        "I: F, F, i32 immarg": "fcmp",
        "I: I": "sffbh",
        "I: I2": "s.quadmask s.wqm",
        "I: I, i32, i32": "ubfe sbfe",
        "I: I, i32 immarg, i32 immarg, i32 immarg, i1 immarg": "mov.dpp",
        "I: I, I, I, i32 immarg": "bitop3",
        "I: I2, I2, i32 immarg": "icmp",
        "T: T": "permlane64 wqm softwqm strict.wqm wwm strict.wwm",
        "T: T, T": "set.inactive",
        "T: T, i32": "wave.shuffle",
        "T: T, i32, T": "writelane",
        "T: T, i32 immarg": "mov.dpp8",
        "T: T, T, i32, i32, i1 immarg, i1 immarg": "permlane16",
    },
    "amdgcn.raw.ptr.buffer.atomic.": {
        "T: T, ptr addrspace(8), i32, i32, i32 immarg": "add sub and or xor inc dec swap smin umax",
    },
    "amdgcn.wave.reduce.": {
        "T: T, i32 immarg": "add sub and or xor min max umin umax fadd fsub fmin fmax",
    },
    "nvvm.": {
        "i1: ptr": "isspacep.shared isspacep.global isspacep.local isspacep.const",
        "i32:": "activemask",
        "i32: I, i1 immarg": "flo.s flo.u",
        "i32: i32, i32": "mulhi.i mulhi.ui mul24.i mul24.ui",
        "i32: i32, i32, i32": "prmt sad.i sad.ui fns",
        "i64: i64, i64": "mulhi.ll mulhi.ull",
        "float: float": "rsqrt.approx.f sqrt.approx.f sqrt.rn.f lg2.approx.f sin.approx.f "
        "cos.approx.f rcp.rn.f saturate.f",
        "float: float, float": "div.approx.f div.rn.f div.full fmin.f fmax.f",
        "double: double": "rsqrt.approx.d sqrt.rn.d rcp.rn.d",
        "F: F": "ex2.approx ex2.approx.ftz fabs fabs.ftz",
        "F: P, i32": "ldu.global.f",
        "I: P, i32": "ldu.global.i",
        "I: I, I, I": "fshl.clamp fshr.clamp",
        "P: P2, i32": "ldu.global.p",
    },
    "x86.sse41.round.": {
        "<4 x float>: <4 x float>, i32 immarg": "ps",
        "<2 x double>: <2 x double>, i32 immarg": "pd",
        "<4 x float>: <4 x float>, <4 x float>, i32 immarg": "ss",
        "<2 x double>: <2 x double>, <2 x double>, i32 immarg": "sd",
    },
}
# These took another number of arguments in LLVM 22 than their ops now pass.
_RELEASE_ROWS = {
    "amdgcn.tensor.": {
        "void: <4 x i32>, <8 x i32>, <4 x i32>, <4 x i32>, i32 immarg": "load.to.lds "
        "store.from.lds",
    },
    "amdgcn.wmma.": {
        "F: i1 immarg, F2, i1 immarg, F2, i16 immarg, F, i1 immarg, i1 immarg": "f32.16x16x4.f32 "
        "f32.16x16x32.f16 f32.16x16x32.bf16 f16.16x16x32.f16 bf16.16x16x32.bf16",
        "F: i1 immarg, F2, i1 immarg, F2, i16 immarg, F3, i1 immarg, i1 immarg": (
            "bf16f32.16x16x32.bf16"
        ),
    },
}
# The ops of these hold as an attribute what the intrinsic also takes at run time.
WITHOUT_IMMEDIATES = [
    f"llvm.amdgcn.s.{name}" for name in ("barrier.init", "barrier.signal.var", "get.barrier.state")
]


def _by_name(table: dict[str, dict[str, str]]) -> dict[str, str]:
    return {
        f"llvm.{prefix}{name}": row
        for prefix, rows in table.items()
        for row, names in rows.items()
        for name in names.split()
    }


SIGNATURES = _by_name(_ROWS)
RELEASE_SIGNATURES = _by_name(_RELEASE_ROWS)


class Row:
    """One of `SIGNATURES`, taken apart."""

    def __init__(self, text: str) -> None:
        self.result, _, listed = text.partition(":")
        stated = [each.strip() for each in listed.split(",") if each]
        self.variadic = stated[-1:] == ["..."]
        self.parameters = [each.removesuffix(_IMMEDIATE) for each in stated if each != "..."]
        self.immediates = [at for at, each in enumerate(stated) if each.endswith(_IMMEDIATE)]
        self.is_overloaded = not text.islower()

    def overloads(self, result: Type, inputs: Sequence[Type]) -> list[Type] | None:
        """The types that the capitals stand for, in order; None if a call does not match."""
        results = self.result.strip("{}").split(", ")
        given = _members(result) if len(results) > 1 else [result]
        if len(given) != len(results) or len(inputs) != len(self.parameters):
            return None
        pairs = list(zip([*results, *self.parameters], [*given, *inputs], strict=True))
        chosen = {word: type for word, type in pairs if word[0] in _KINDS}
        fits = all(_fits(word, type, chosen) for word, type in pairs)
        return list(chosen.values()) if fits else None


def _members(type: Type) -> Sequence[Type]:
    """Those of a struct that is neither packed nor named, as intrinsics return them."""
    return type.elements if isinstance(type, StructType) and type is struct(type.elements) else ()


def _fits(word: str, type: Type, chosen: dict[str, Type]) -> bool:
    if word in chosen:
        return type is chosen[word] and _KINDS[word[0]](type)
    if word[0] == "?":
        return type is bools_like(chosen[word[1:]])
    return word == type_text(type)
