"""The NVVM intrinsics and libdevice functions that have no op, but are one PTX instruction."""

from __future__ import annotations

import re

from barrierc.dialects.llvm.types import PointerType
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.terms import Type
from barrierc.simulator.raising.expansion import Expansion, bits_of
from barrierc.simulator.raising.ptx import program
from barrierc.simulator.raising.slots import Slot

# How names abbreviate types.
_TYPES = {
    **dict.fromkeys(("f", "float"), "f32"),
    **dict.fromkeys(("d", "double"), "f64"),
    **dict.fromkeys(("i", "int"), "s32"),
    **dict.fromkeys(("ui", "uint"), "u32"),
    "h": "f16",
    "s": "s16",
    "us": "u16",
    "ll": "s64",
    "ull": "u64",
}
_WORDS = _TYPES | {"ru": "rp", "rd": "rm", "nan": "NaN"}
_FLOAT = r"(?:f|d|float|double)"
_INTEGER = r"u?(?:i|int|ll)"
_MODES = r"(?P<modes>(?:\.(?:r[nzmp]|approx|ftz|sat|relu|nan|xorsign|abs))*)"
_ANY_TYPE = r"(?:\.(?:f|d|(?:v2)?b?f(?:16|32|64)(?:x2)?))?"

# A name's pattern, and the instruction. `{result}` is the PTX type of the result. Without
# operands of its own, an instruction gets the result and then the arguments.
_INTRINSICS = {
    rf"f?(?P<op>abs|neg|min|max|add|mul|div|fma|rcp|sqrt|rsqrt|ex2|lg2|tanh){_MODES}{_ANY_TYPE}": (
        "{op}{modes}.{result}"
    ),
    rf"(?P<from>{_FLOAT})2(?P<to>{_INTEGER})\.(?P<mode>r[nzmp]){_MODES}": (
        "cvt.{mode}i{modes}.{to}.{from}"
    ),
    rf"(?P<from>{_INTEGER}|d)2(?P<to>{_FLOAT}){_MODES}": "cvt{modes}.{to}.{from}",
    rf"f2h{_MODES}": "cvt{modes}.f16.f32",
    rf"saturate{_MODES}{_ANY_TYPE}": "cvt{modes}.sat.{result}.{result}",
    rf"floor{_MODES}{_ANY_TYPE}": "cvt.rmi{modes}.{result}.{result}",
    rf"ceil{_MODES}{_ANY_TYPE}": "cvt.rpi{modes}.{result}.{result}",
    rf"trunc{_MODES}{_ANY_TYPE}": "cvt.rzi{modes}.{result}.{result}",
    rf"round{_MODES}{_ANY_TYPE}": "cvt.rni{modes}.{result}.{result}",
    r"mulhi\.(?P<type>\w+)": "mul.hi.{type}",
    r"mul24\.(?P<type>\w+)": "mul24.lo.{type}",
    r"sad\.(?P<type>\w+)": "sad.{type}",
    r"bmsk\.(?P<mode>clamp|wrap)": "bmsk.{mode}.b32",
    r"fsh(?P<way>[lr])\.clamp(?:\.i32)?": "shf.{way}.clamp.b32 $0, $2, $1, $3",
    r"d2i\.lo": "mov.b64 {{$0, _}}, $1",
    r"d2i\.hi": "mov.b64 {{_, $0}}, $1",
    r"lohi\.i2d": "mov.b64 $0, {{$1, $2}}",
    r"isspacep\.(?P<space>global|shared|const|local)": "isspacep.{space}",
    r"isspacep\.shared\.cluster": "isspacep.shared::cluster",
    r"getctarank": "getctarank.u64",
    r"getctarank\.shared\.cluster": "getctarank.shared::cluster.u32",
    r"ld[gu]\.global\.[fi]\.[fi](?P<bits>\d+)\.p[01]": "ld.global.nc.b{bits} $0, [$1]",
    r"elect\.sync": "elect.sync $0|$1, $2",
    r"cp\.async\.wait\.all": "cp.async.wait_all",
    r"barrier\.cta\.red\.popc(?P<aligned>\.aligned|)\.(?:all|count)": (
        "barrier.red.popc{aligned}.u32"
    ),
    r"barrier\.cta\.red\.(?P<op>and|or)(?P<aligned>\.aligned|)\.(?:all|count)": (
        "barrier.red.{op}{aligned}.pred"
    ),
    r"barrier0": "bar.sync 0",
    r"bar\.sync|barrier\.n|barrier": "bar.sync",
    r"barrier\.sync(?:\.cnt)?": "barrier.sync",
    r"barrier0\.popc": "{{ .reg .pred p; setp.ne.b32 p, $1, 0; bar.red.popc.u32 $0, 0, p; }}",
    r"barrier0\.(?P<op>and|or)": (
        "{{ .reg .pred p; setp.ne.b32 p, $1, 0; bar.red.{op}.pred p, 0, p; selp.b32 $0, 1, 0, p; }}"
    ),
    r"mbarrier\.arrive": "mbarrier.arrive.b64 $0, [$1]",
    r"mbarrier\.arrive\.drop": "mbarrier.arrive_drop.b64 $0, [$1]",
    r"mbarrier\.test\.wait(?P<space>\.shared|)": "mbarrier.test_wait{space}.b64 $0, [$1], $2",
    r"atomic\.(?P<op>add|exch|and|x?or|cas)\.gen\.i\.(?P<scope>cta|sys)\.i(?P<bits>\d+)\.p0": (
        "atom.{scope}.{op}.u{bits} $0, [$1], {rest}"
    ),
    r"atomic\.add\.gen\.f\.(?P<scope>cta|sys)\.f\d+\.p0": "atom.{scope}.add.{result} $0, [$1], $2",
}
_FUNCTIONS = {
    r"[fd](?P<op>add|sub|mul|div|rcp|sqrt)_(?P<mode>r[nzud])": "{op}.{mode}.{result}",
    r"fmaf?_(?P<mode>r[nzud])": "fma.{mode}.{result}",
    r"fast_fdividef": "div.approx.f32",
    r"fdividef": "div.rn.f32",
    r"saturatef": "cvt.sat.f32.f32",
    rf"(?P<from>{_FLOAT})2(?P<to>{_INTEGER})_(?P<mode>r[nzud])": "cvt.{mode}i.{to}.{from}",
    rf"(?P<from>{_INTEGER}|double)2(?P<to>{_FLOAT})_(?P<mode>r[nzud])": "cvt.{mode}.{to}.{from}",
    r"(?:float|int|uint|double|longlong)_as_\w+": "mov.{result}",
    r"mul(?:64)?hi": "mul.hi.s{bits}",
    r"umul(?:64)?hi": "mul.hi.u{bits}",
    r"mul24": "mul24.lo.s32",
    r"umul24": "mul24.lo.u32",
    r"(?:ll)?(?P<op>min|max|abs|sad)": "{op}.s{bits}",
    r"u(?:ll)?(?P<op>min|max|sad)": "{op}.u{bits}",
    r"(?P<op>popc|clz|brev)": "{op}.b32",
    r"(?P<op>popc|clz|brev)ll": "{op}.b64",
    r"ffs": "{{ .reg .b32 r; brev.b32 r, $1; bfind.shiftamt.u32 r, r; add.s32 $0, r, 1; }}",
    r"ffsll": (
        "{{ .reg .b64 r; .reg .b32 n; brev.b64 r, $1; bfind.shiftamt.u64 n, r; add.s32 $0, n, 1; }}"
    ),
    r"byte_perm": "{{ .reg .b32 s; and.b32 s, $3, 0x7777; prmt.b32 $0, $1, $2, s; }}",
}
_TABLES = {"llvm.nvvm.": _INTRINSICS, "__nv_": _FUNCTIONS}


def _ptx_type(type: Type) -> str:
    if isinstance(element_of(type), FloatType):
        return f"{element_of(type)}{'x2' * isinstance(type, VectorType)}"
    return f"b{64 if isinstance(type, PointerType) else bits_of(type)}"


def _instruction(b: Expansion, template: str, found: re.Match[str]) -> str:
    numbers = [f"${at}" for at in range(len(b.result_members()) + len(b.operands))]
    result = _ptx_type(b.result_members()[0]) if b.result_members() else ""
    words = {"result": result, "bits": result[1:], "rest": ", ".join(numbers[2:])}
    for name, text in found.groupdict().items():
        words[name] = ".".join(_WORDS.get(word, word) for word in text.split("."))
    text = template.format(**words)
    return f"{text} {'' if ' ' in text else ', '.join(numbers)};"


def expand(b: Expansion, name: str) -> bool:
    """Whether the name is known."""
    prefix = next(prefix for prefix in _TABLES if name.startswith(prefix))
    for pattern, template in _TABLES[prefix].items():
        if found := re.fullmatch(pattern, name.removeprefix(prefix)):
            slots = [Slot("", None, type) for type in b.result_members()]
            slots += [Slot("", value, None) for value in b.operands]
            program.expand(b, _instruction(b, template, found), slots)
            return True
    return False
