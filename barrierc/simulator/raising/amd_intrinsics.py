"""AMD's intrinsics that HIP's headers use, and that other ops can spell."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.llvm.types import struct
from barrierc.hardware.address_spaces import LDS
from barrierc.ir.builtin.types import I1, I32, I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion

Rule = Callable[[Expansion, str], Value]

RULES: dict[str, Rule] = {}

_PREDICATES = dict(enumerate("eq ne ugt uge ult ule sgt sge slt sle".split(), 32))
_REDUCTIONS = {
    **{name: name for name in ("add", "and", "or", "xor")},
    **{f"u{end}": f"{end}ui" for end in ("min", "max")},
    **{end: f"{end}si" for end in ("min", "max")},
}


def _rule(*names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update({f"llvm.amdgcn.{name}": rule for name in names})
        return rule

    return register


def _lane(b: Expansion) -> Value:
    every = b.constant(-1)
    low = b.value("rocdl.mbcnt.lo", every, b.constant(0), result=I32)
    return b.value("rocdl.mbcnt.hi", every, low, result=I32)


@_rule("mov.dpp")
def move_by_pattern(b: Expansion, name: str) -> Value:
    value, *controls = b.arguments(5)
    control, rows, banks, gives_zero = map(b.immediate, controls)
    return b.value(
        "rocdl.update.dpp",
        b.undefined(value.type),
        value,
        dppCtrl=control,
        rowMask=rows,
        bankMask=banks,
        boundCtrl=bool(gives_zero),
    )


@_rule("icmp")
def compare_lanes(b: Expansion, name: str) -> Value:
    left, right, code = b.arguments(3)
    if b.immediate(code) not in _PREDICATES:
        raise Invalid(f"{b.immediate(code)} is no predicate")
    holds = b.compare(_PREDICATES[b.immediate(code)], left, right)
    return b.value("rocdl.ballot", holds, result=b.result_type)


@_rule("inverse.ballot")
def own_bit(b: Expansion, name: str) -> Value:
    (mask,) = b.arguments(1)
    return b.resize(b.apply("lshr", mask, b.resize(_lane(b), mask.type)), I1)


@_rule(*[f"wave.reduce.{kind}" for kind in _REDUCTIONS])
def reduce_wave(b: Expansion, name: str) -> Value:
    value, _ = b.arguments(2)
    return b.value("gpu.subgroup_reduce", value, op=_REDUCTIONS[name.rpartition(".")[2]])


@_rule("is.shared")
def is_in_lds(b: Expansion, name: str) -> Value:
    return b.value("ptx.isspacep", *b.arguments(1), space=LDS, result=I1)


@_rule("ubfe", "sbfe")
def extract_field(b: Expansion, name: str) -> Value:
    """In 64 bits, where no shift is as wide as its operand."""
    value, *numbers = b.arguments(3)
    if value.type is not I32:
        raise Invalid("it takes an i32")
    is_signed = name.endswith("sbfe")
    offset, width = [b.resize(b.apply("and", each, 31), I64) for each in numbers]
    shifted = b.apply("ashr", b.resize(value, I64, is_signed), offset)
    size = b.apply("shl", b.constant(1, I64), width)
    field, sign = b.apply("and", shifted, b.apply("sub", size, 1)), b.apply("lshr", size, 1)
    return b.resize(b.apply("sub", b.apply("xor", field, sign), sign) if is_signed else field, I32)


@_rule("alignbyte")
def align_bytes(b: Expansion, name: str) -> Value:
    high, low, count = b.arguments(3)
    return b.apply("intr.fshr", high, low, b.apply("shl", count, 3))


@_rule("class")
def classify(b: Expansion, name: str) -> Value:
    value, mask = b.arguments(2)
    return b.value("llvm.intr.is.fpclass", value, result=I1, bit=b.immediate(mask) & 0x3FF)


@_rule("frexp.mant", "frexp.exp")
def split_float(b: Expansion, name: str) -> Value:
    (value,) = b.arguments(1)
    parts = b.value("llvm.intr.frexp", value, result=struct([value.type, I32]))
    mantissa, exponent = b.members(parts)
    return mantissa if name.endswith("mant") else b.resize(exponent, b.result_type, signed=True)
