"""Lowers the index dialect.

%0 = index.maxs %a, %b   =>   %0 = llvm.intr.smax(%a, %b) : (i64, i64) -> i64
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.index import index
from barrierc.hints import Any
from barrierc.ir.builtin.types import bit_width
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.converter import INDEX_BITWIDTH, llvm_types, lower
from barrierc.passes.lowering.to_llvm.descriptors import constant
from barrierc.passes.lowering.to_llvm.elementwise import renamings
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.semantics.integers import SIGNED, bounds
from barrierc.semantics.operations import operation_of

OPTIONS = (INDEX_BITWIDTH,)

PATTERNS = renamings(index)


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options, folds_casts=True)


def _numbers(b: ConversionRewriter, *numbers: int) -> list[Value]:
    return [constant(b, number, llvm_types(b).index) for number in numbers]


def _compare(b: ConversionRewriter, predicate: str, left: Value, right: Value) -> Value:
    return b.value("llvm.icmp", left, right, predicate=predicate)


@PATTERNS.on("index.constant", "index.bool.constant", uniform=True)
def lower_constant(op: Operation, b: ConversionRewriter) -> Value:
    return constant(b, op.get("value"), b.types.convert(op.result.type))


@PATTERNS.on("index.sizeof", uniform=True)
def lower_size(op: Operation, b: ConversionRewriter) -> list[Value]:
    return _numbers(b, llvm_types(b).index.width)


@PATTERNS.on("index.cmp", uniform=True)
def lower_comparison(op: Operation, b: ConversionRewriter) -> Value:
    return _compare(b, op.get("pred"), *b.operands)


@PATTERNS.on("index.casts", "index.castu", uniform=True)
def lower_cast(op: Operation, b: ConversionRewriter) -> Value:
    source, target = b.operands[0], b.types.convert(op.result.type)
    if source.type is target:
        return source
    widens = bit_width(source.type) < bit_width(target)
    return b.value(f"llvm.{operation_of(op)}" if widens else "llvm.trunc", source, result=target)


@PATTERNS.on("index.ceildivu", uniform=True)
def lower_unsigned_ceiling(op: Operation, b: ConversionRewriter) -> Value:
    """`n == 0 ? 0 : (n - 1) / m + 1`."""
    (n, m), (zero, one) = b.operands, _numbers(b, 0, 1)
    rounded = b.value("llvm.add", b.value("llvm.udiv", b.value("llvm.sub", n, one), m), one)
    return b.value("llvm.select", _compare(b, "eq", n, zero), zero, rounded)


def _is_constant_but(value: Value, b: ConversionRewriter, *excluded: int) -> bool:
    number = constant_integer(value)
    return number is not None and SIGNED(number, llvm_types(b).index.width) not in excluded


def _corrected_quotient(b: ConversionRewriter, step: int) -> Value:
    """An inexact quotient moves by `step` if it has that sign. Nothing overflows on the way."""
    (n, m), (zero, correction) = b.operands, _numbers(b, 0, step)
    quotient, remainder = b.value("llvm.sdiv", n, m), b.value("llvm.srem", n, m)
    has_sign = _compare(b, "sge" if step > 0 else "slt", b.value("llvm.xor", n, m), zero)
    moves = b.value("llvm.and", _compare(b, "ne", remainder, zero), has_sign)
    return b.value("llvm.select", moves, b.value("llvm.add", quotient, correction), quotient)


@PATTERNS.on("index.ceildivs")
def lower_signed_ceiling(op: Operation, b: ConversionRewriter) -> Value:
    """Upstream has `(n - sign(m)) / m + 1` if positive, else `-(-n / m)`: wrong at the extremes."""
    if not _is_constant_but(op.operands[0], b, *bounds(True, llvm_types(b).index.width)):
        return _corrected_quotient(b, 1)
    (n, m), (zero, one, minus_one) = b.operands, _numbers(b, 0, 1, -1)
    m_positive = _compare(b, "sgt", m, zero)
    nudged = b.value("llvm.add", n, b.value("llvm.select", m_positive, minus_one, one))
    positive = b.value("llvm.add", b.value("llvm.sdiv", nudged, m), one)
    other = b.value("llvm.sub", zero, b.value("llvm.sdiv", b.value("llvm.sub", zero, n), m))
    alike = _compare(b, "eq", _compare(b, "sgt", n, zero), m_positive)
    is_positive = b.value("llvm.and", alike, _compare(b, "ne", n, zero))
    return b.value("llvm.select", is_positive, positive, other)


@PATTERNS.on("index.floordivs")
def lower_signed_floor(op: Operation, b: ConversionRewriter) -> Value:
    """Upstream has `-1 - (-sign(m) - n) / m` if negative, else `n / m`: it traps at `-max / -1`."""
    (dividend, divisor), highest = op.operands, bounds(True, llvm_types(b).index.width)[1]
    if not (_is_constant_but(divisor, b, -1) or _is_constant_but(dividend, b, -highest)):
        return _corrected_quotient(b, -1)
    (n, m), (zero, one, minus_one) = b.operands, _numbers(b, 0, 1, -1)
    m_negative = _compare(b, "slt", m, zero)
    nudged = b.value("llvm.sub", b.value("llvm.select", m_negative, one, minus_one), n)
    negative = b.value("llvm.sub", minus_one, b.value("llvm.sdiv", nudged, m))
    other = b.value("llvm.sdiv", n, m)
    unlike = _compare(b, "ne", _compare(b, "slt", n, zero), m_negative)
    is_negative = b.value("llvm.and", unlike, _compare(b, "ne", n, zero))
    return b.value("llvm.select", is_negative, negative, other)
