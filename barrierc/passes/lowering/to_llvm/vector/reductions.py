"""Lowers reductions to LLVM's intrinsics. Each rule takes the pass's options."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf, nan
from typing import Any

from barrierc.ir.builtin.attributes import float_attr, float_from_bits, integer_attr
from barrierc.ir.builtin.types import FloatType, bit_width
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.elementwise import filled, require_llvm_floats
from barrierc.passes.lowering.to_llvm.vector.unsupported import why_unsupported
from barrierc.rewrite.canonical.vector.building import is_masked
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()

# By kind: the intrinsic, what joins its result to the accumulator, and the neutral lane.
_ON_FLOATS = {
    "add": ("fadd", "", -0.0),
    "mul": ("fmul", "", 1.0),
    "minnumf": ("fmin", "minnum", nan),
    "maxnumf": ("fmax", "maxnum", nan),
    "minimumf": ("fminimum", "minimum", inf),
    "maximumf": ("fmaximum", "maximum", -inf),
}
# The same, where a join is an op or a predicate. A signed neutral lane has its sign bit flipped.
_ON_INTEGERS = {
    "add": ("add", "llvm.add", 0),
    "mul": ("mul", "llvm.mul", 1),
    "and": ("and", "llvm.and", -1),
    "or": ("or", "llvm.or", 0),
    "xor": ("xor", "llvm.xor", 0),
    "minui": ("umin", "ule", -1),
    "maxui": ("umax", "uge", 0),
    "minsi": ("smin", "sle", -1),
    "maxsi": ("smax", "sge", 0),
}
_REDUCE = "llvm.intr.vector.reduce."


def _neutral(kind: str, type: Type, flags: set[str]) -> Attribute:
    if not isinstance(type, FloatType):
        flipped = kind.endswith("si") << bit_width(type) - 1
        return integer_attr(_ON_INTEGERS[kind][2] ^ flipped, type)
    # Under `nnan` or `ninf`, a NaN or an infinity would poison the result.
    if "nnan" in flags:
        kind = kind.replace("numf", "imumf")
    if "ninf" in flags and kind.endswith("imumf"):
        sign = type.format.sign_bit if kind == "maximumf" else 0
        return float_from_bits(type.format.largest() | sign, type)
    return float_attr(_ON_FLOATS[kind][2], type)


def _reduce_integers(
    b: ConversionRewriter, kind: str, lanes: Value, acc: Value | None, type: Type
) -> Value:
    name, join, _ = _ON_INTEGERS[kind]
    result = b.value(_REDUCE + name, lanes, result=type)
    if acc is None:
        return result
    if join.startswith("llvm."):
        return b.value(join, acc, result)
    return b.value("llvm.select", b.value("llvm.icmp", acc, result, predicate=join), acc, result)


def _reduce(
    op: Operation, b: ConversionRewriter, mask: Value | None, options: Mapping[str, Any]
) -> Value:
    require_llvm_floats(op, b)
    kind, type, flags = op.get("kind"), b.types.convert(op.result.type), set(op.get("fastmath"))
    (lanes,) = b.converted(op.value("vector"))
    acc = next((b.converted(each)[0] for each in op.group("acc")), None)
    if mask is not None:
        lanes = b.value(
            "llvm.select", mask, lanes, filled(b, lanes.type, _neutral(kind, type, flags))
        )
    if not isinstance(type, FloatType):
        return _reduce_integers(b, kind, lanes, acc, type)
    name, join, neutral = _ON_FLOATS[kind]
    if options["reassociate-fp-reductions"]:
        flags.add("reassoc")
    if not join:
        start = acc or filled(b, type, float_attr(abs(neutral), type))
        return b.value(_REDUCE + name, start, lanes, result=type, fastmathFlags=flags)
    result = b.value(_REDUCE + name, lanes, result=type, fastmathFlags=flags)
    return result if acc is None else b.value(f"llvm.intr.{join}", result, acc, result=type)


@PATTERNS.on("vector.reduction")
def lower_reduction(op: Operation, b: ConversionRewriter, options: Mapping[str, Any]) -> Value:
    if is_masked(op):
        raise Decline("it is lowered together with its mask")
    return _reduce(op, b, None, options)


@PATTERNS.on("vector.mask")
def lower_masked_reduction(
    op: Operation, b: ConversionRewriter, options: Mapping[str, Any]
) -> Value:
    """The lanes that are masked off take a value that changes nothing."""
    masked = op.regions[0].ops()[0]
    if masked.name != "vector.reduction":
        raise Decline(why_unsupported(masked) or f"it cannot lower the mask of '{masked.name}'")
    return _reduce(masked, b, b.operand("mask"), options)
