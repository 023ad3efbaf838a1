"""`cvt`, between integers and floats of every width."""

from __future__ import annotations

from typing import Any

from barrierc.dialects.nvvm.conversions import E8M0, F4, F6, F8, ptx_name
from barrierc.ir.builtin.shaped import VectorType, element_of, vector
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I8, I16, I32, FloatType, integer
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import find_op
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion, bits_of
from barrierc.simulator.raising.numbers import range_of, saturating_integer
from barrierc.simulator.raising.ptx.floats import DIRECTED, clamp, flush
from barrierc.simulator.raising.ptx.instruction import Instruction, instruction
from barrierc.simulator.raising.ptx.registers import TYPES

_NARROW = {f"{ptx_name(type)}x2": type for type in (*F4, *F6, *F8, E8M0)}
_TO_INTEGRAL = {"rni": "roundeven", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}


@instruction("cvt")
def convert(i: Instruction, b: Expansion) -> None:
    names = " ".join([*TYPES, *_NARROW])
    to, source, target = i.require(names), i.require(names), i.next()
    if to in _NARROW:
        value = _to_narrow_pair(i, b, _NARROW[to], source)
    elif source in _NARROW:
        value = _from_narrow_pair(i, b, to, _NARROW[source])
    elif to == "tf32":
        value = b.value("nvvm.convert.float.to.tf32", i.read(F32), **_modes(i))
    elif source == "f32" and (to in ("f16x2", "bf16x2") or "satfinite" in i.modifiers):
        value = _to_halves(i, b, TYPES[to])
    else:
        value = _convert_scalar(i, b, to, source)
    i.write(target, value, signed=to[0] == "s")


def _modes(i: Instruction) -> dict[str, Any]:
    rounding = i.require("rn rz rm rp rna rs")
    return {"rnd": rounding, "sat": i.choice("satfinite", "none"), "relu": i.flag("relu")}


def _to_halves(i: Instruction, b: Expansion, type: Type) -> Value:
    modes, is_pair = _modes(i), isinstance(type, VectorType)
    sources = i.read_all(F32, 2) if is_pair else [i.read(F32)] * 2
    random_bits, half = i.read_if(modes["rnd"] == "rs", I32), element_of(type)
    if half not in (F16, BF16):
        raise Invalid(f"'{type}' does not saturate to finite values")
    name = f"nvvm.convert.f32x2.to.{half}x2"
    pair = b.value(name, *sources, random_bits, result=vector([2], half), **modes)
    return pair if is_pair else b.lanes(pair)[0]


def _pair_op(source: str, to: str) -> OpDef:
    definition = find_op(f"nvvm.convert.{source}.to.{to}")
    if definition is None:
        raise Invalid(f"no conversion leads from '{source}' to '{to}'")
    return definition


def _stated(definition: OpDef, modes: dict[str, Any], implied: dict[str, Any]) -> dict[str, Any]:
    """The modes that the op has attributes for. The others must be those that it implies."""
    for name, mode in modes.items():
        if name not in definition.attributes and mode != implied[name]:
            raise Invalid(f"'{definition.name}' has no such '{name}'")
    return {name: mode for name, mode in modes.items() if name in definition.attributes}


def _to_narrow_pair(i: Instruction, b: Expansion, type: Type, source: str) -> Value:
    definition = _pair_op("f32x2" if source == "f32" else source, f"f{bits_of(type)}x2")
    sources = i.read_all(F32, 2) if source == "f32" else [i.read(TYPES[source])]
    modes = _stated(definition, _modes(i), {"rnd": "rn", "sat": "satfinite"})
    result = I8 if type in F4 else I16
    return b.value(definition.name, *sources, result=result, dstTy=type, **modes)


def _from_narrow_pair(i: Instruction, b: Expansion, to: str, type: Type) -> Value:
    definition = _pair_op(f"f{bits_of(type)}x2", to)
    modes = _stated(definition, _modes(i), {"rnd": "rn", "sat": "none", "relu": False})
    packed = i.read(I8 if type in F4 else vector([2], I8))
    return b.value(definition.name, packed, result=TYPES[to], srcType=type, **modes)


def _convert_scalar(i: Instruction, b: Expansion, to: str, source: str) -> Value:
    type, value = TYPES[to], i.read(TYPES[source])
    if isinstance(type, VectorType) or isinstance(value.type, VectorType):
        raise Invalid(f"no conversion leads from '{source}' to '{to}'")
    flushes = i.flag("ftz")  # which bears on f32 alone
    if flushes and value.type is F32:
        value = flush(b, value)
    if isinstance(value.type, FloatType):
        integral = i.lookup(_TO_INTEGRAL, "")
        value = b.apply(f"intr.{integral}", value) if integral else value
        if not isinstance(type, FloatType):
            i.skip("sat")
            if not integral:
                raise Invalid("a rounding to an integer is needed")
            return _float_to_integer(b, value, type, to[0] == "s")
        value = _to_float(i, b, value, type)
    elif isinstance(type, FloatType):
        value = _integer_to_float(i, b, value, type, source[0] == "s")
    else:
        if i.flag("sat"):
            value = _clamp_integer(b, value, source[0] == "s", *range_of(type, to[0] == "s"))
        return b.resize(value, type, source[0] == "s")
    return clamp(i, b, flush(b, value) if flushes and type is F32 else value)


def _to_float(i: Instruction, b: Expansion, value: Value, type: Type) -> Value:
    mode = DIRECTED.get(i.choice("rn rz rm rp"))
    if bits_of(value.type) == bits_of(type) and value.type is not type:  # f16 and bf16
        value = b.cast("fpext", value, F32)
    if bits_of(value.type) <= bits_of(type):
        return b.cast("fpext", value, type)
    if mode is None:
        return b.cast("fptrunc", value, type)
    return b.value("arith.truncf", value, result=type, roundingmode=mode)


def _integer_to_float(
    i: Instruction, b: Expansion, value: Value, type: Type, signed: bool
) -> Value:
    name = "sitofp" if signed else "uitofp"
    if i.flag("rn"):
        return b.cast(name, value, type)
    if bits_of(value.type) <= 32:
        return _to_float(i, b, b.cast(name, value, F64), type)
    # Each half is exact in f64. Two roundings in one direction are as good as one.
    mode = DIRECTED[i.require(" ".join(DIRECTED))]
    high, low = b.apply("and", value, -1 << 32), b.apply("and", value, (1 << 32) - 1)
    whole = b.value(
        "arith.addf", b.cast(name, high, F64), b.cast(name, low, F64), roundingmode=mode
    )
    return whole if type is F64 else b.value("arith.truncf", whole, result=type, roundingmode=mode)


def _clamp_integer(b: Expansion, value: Value, signed: bool, lowest: int, highest: int) -> Value:
    least, greatest = range_of(value.type, signed)
    if lowest > least:
        value = b.apply("intr.smax", value, lowest)
    if highest < greatest:
        value = b.apply("intr.smin" if signed else "intr.umin", value, highest)
    return value


def _float_to_integer(b: Expansion, value: Value, type: Type, signed: bool) -> Value:
    """From f64, or to 64 bits, a NaN gives the top bit alone (PTX ISA, "cvt")."""
    number = saturating_integer(b, value, type, signed)
    if value.type is not F64 and bits_of(type) != 64:
        return number
    return b.select(b.compare("uno", value, value), 1 << bits_of(type) - 1, number)


@instruction("cvt.pack.sat")
def pack(i: Instruction, b: Expansion) -> None:
    """The first source goes above the second, and a third fills what is left above both."""
    found, target = i.matching(r"([us])(2|4|8|16)"), i.next()
    if found is None:
        raise Invalid("the type to convert to is needed")
    i.skip("s32 b32")
    bits = int(found[2])
    limits = range_of(integer(bits), found[1] == "s")
    high, low = [
        b.apply("and", _clamp_integer(b, each, True, *limits), (1 << bits) - 1)
        for each in i.read_all(I32, 2)
    ]
    both = b.apply("or", b.apply("shl", high, bits), low)
    i.write(
        target, both if bits == 16 else b.apply("or", both, b.apply("shl", i.read(I32), 2 * bits))
    )
