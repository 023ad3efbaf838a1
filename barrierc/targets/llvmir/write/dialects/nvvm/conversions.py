"""Conversions to and from narrow floats. The intrinsics hold a pair of those in an i16."""

from barrierc.dialects.nvvm import nvvm
from barrierc.dialects.nvvm.conversions import E8M0, F8
from barrierc.ir.builtin.types import I8, I16
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.builder import Builder, Result
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION, named
from barrierc.targets.llvmir.write.values import Operand, integer

UNIT_SCALES = 0x7F7F  # 1.0 twice, in ue8m0
_SCALED = "scale.n2.ue8m0"


def _ops(sources: str, targets: str) -> list[str]:
    names = [f"nvvm.convert.{a}.to.{b}" for a in sources.split() for b in targets.split()]
    return [name for name in names if name in nvvm.ops]


def _ptx_name(type: Type) -> str:
    """`f8E4M3FN` is `e4m3`."""
    return "u" * (type is E8M0) + str(type)[2:6].lower()


def _sides(op: Operation) -> tuple[str, str]:
    _, _, source, _, target = op.name.split(".")
    return source.replace("f32x2", "ff"), target


def _relu(op: Operation) -> str:
    return "relu" if op.get("relu") else ""


def _satfinite(op: Operation) -> str:
    mode: str = op.get("sat")
    if mode == "sat":
        raise Invalid("cannot saturate to the unit interval", "did you mean 'satfinite'?")
    return mode.removeprefix("none")


def _scale(b: Builder) -> Operand:
    return b.optional("scaleFactor") or integer(UNIT_SCALES, I16)


def _narrowed(b: Builder, name: str, arguments: list[Operand]) -> Operand:
    opcode = "trunc" if b.result_type is I8 else "bitcast"
    return b.cast(opcode, b.intrinsic(name, arguments, I16), b.result_type)


def _packed_source(b: Builder) -> Operand:
    source = b.operand("src")
    return b.cast("zext" if source.type is I8 else "bitcast", source, I16)


@TRANSLATION.op("nvvm.convert.float.to.tf32", *_ops("f32x2", "f16x2 bf16x2"))
def to_wide(op: Operation, b: Builder) -> Result:
    source, target = _sides(op)
    stem = f"{source.replace('float', 'f')}2{target}"
    return b.intrinsic(named(stem, op.get("rnd"), _relu(op), _satfinite(op)), b.operands)


@TRANSLATION.op(*_ops("f32x2 f16x2 bf16x2", "f4x2 f6x2 f8x2"))
def to_narrow_pair(op: Operation, b: Builder) -> Result:
    source, type = _sides(op)[0], op.get("dstTy")
    if type is E8M0:
        modes = [op.get("rnd"), _satfinite(op)]
    else:  # all saturate, but the oldest intrinsics do not say so
        modes = ["rn", _relu(op), "satfinite" * (type not in F8 or source == "bf16x2")]
    return _narrowed(b, named(source, "to", f"{_ptx_name(type)}x2", *modes), b.operands)


@TRANSLATION.op(*_ops("f32x4", "f4x4 f6x4 f8x4"))
def to_narrow_quad(op: Operation, b: Builder) -> Result:
    name = named("f32x4.to", f"{_ptx_name(op.get('dstTy'))}x4.rs", _relu(op), "satfinite")
    return b.intrinsic(name, b.operands)


@TRANSLATION.op(*_ops("f32x2 bf16x2", "s2f6x2"))
def to_fixed_point(op: Operation, b: Builder) -> Result:
    sources = b.operands[: len(op.definition.operands) - 1]
    name = named(_sides(op)[0], "to.s2f6x2.rn", _relu(op), "satfinite", _SCALED)
    return _narrowed(b, name, [*sources, _scale(b)])


@TRANSLATION.op(*_ops("f4x2 f6x2 f8x2", "f16x2"))
def to_halves(op: Operation, b: Builder) -> Result:
    name = named(f"{_ptx_name(op.get('srcType'))}x2.to.f16x2.rn", _relu(op))
    return b.intrinsic(name, [_packed_source(b)])


@TRANSLATION.op(*_ops("f4x2 f6x2 f8x2 s2f6x2", "bf16x2"))
def to_bfloats(op: Operation, b: Builder) -> Result:
    type = op.get("srcType") if "srcType" in op.definition.attributes else None
    stem = f"{'s2f6' if type is None else _ptx_name(type)}x2.to.bf16x2"
    if type is E8M0:
        return b.intrinsic(named(stem), [_packed_source(b)])
    name = named(stem, "rn", _relu(op), _satfinite(op), _SCALED)
    return b.intrinsic(name, [_packed_source(b), _scale(b)])
