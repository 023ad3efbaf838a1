"""Lowers reductions to LLVM's intrinsics. Each rule takes the pass's options."""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.hints import Any
from barrierc.ir.builtin.attributes import float_attr, float_from_bits
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.elementwise import LLVM_OPS, filled, require_llvm_floats
from barrierc.passes.lowering.to_llvm.vector.unsupported import why_unsupported
from barrierc.rewrite.canonical.vector.building import is_masked
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns
from barrierc.semantics.identities import identity
from barrierc.semantics.operations import combiner

PATTERNS = Patterns()

_REDUCE = "llvm.intr.vector.reduce."
_EXTREMES = {"minnum": "fmin", "maxnum": "fmax", "minimum": "fminimum", "maximum": "fmaximum"}
_KEEPS_FIRST = {"umin": "ule", "umax": "uge", "smin": "sle", "smax": "sge"}


def _neutral(operation: str, type: Type, flags: set[str]) -> Attribute:
    """Under `nnan` or `ninf`, a NaN or an infinity would poison the result."""
    if "nnan" in flags:
        operation = operation.replace("num", "imum")
    if "ninf" in flags and operation.endswith("imum") and isinstance(type, FloatType):
        return float_from_bits(type.format.largest(operation == "maximum"), type)
    return identity(operation, type)


def _reduce_integers(
    b: ConversionRewriter, operation: str, lanes: Value, acc: Value | None, type: Type
) -> Value:
    result = b.value(_REDUCE + operation, lanes, result=type)
    if acc is None:
        return result
    if operation not in _KEEPS_FIRST:
        return b.value(LLVM_OPS[operation], acc, result)
    keeps = b.value("llvm.icmp", acc, result, predicate=_KEEPS_FIRST[operation])
    return b.value("llvm.select", keeps, acc, result)


def _reduce(
    op: Operation, b: ConversionRewriter, mask: Value | None, options: Mapping[str, Any]
) -> Value:
    require_llvm_floats(op, b)
    type, flags = b.types.convert(op.result.type), set(op.get("fastmath"))
    operation = combiner(op.get("kind"), type)
    (lanes,) = b.converted(op.value("vector"))
    acc = next((b.converted(each)[0] for each in op.group("acc")), None)
    if mask is not None:
        neutral = filled(b, lanes.type, _neutral(operation, type, flags))
        lanes = b.value("llvm.select", mask, lanes, neutral)
    if not isinstance(type, FloatType):
        return _reduce_integers(b, operation, lanes, acc, type)
    if options["reassociate-fp-reductions"]:
        flags.add("reassoc")
    if operation not in _EXTREMES:
        start = acc or filled(b, type, float_attr(float(operation == "fmul"), type))
        return b.value(_REDUCE + operation, start, lanes, result=type, fastmathFlags=flags)
    result = b.value(_REDUCE + _EXTREMES[operation], lanes, result=type, fastmathFlags=flags)
    return result if acc is None else b.value(LLVM_OPS[operation], result, acc, result=type)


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
