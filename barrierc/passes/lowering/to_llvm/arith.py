"""Lowers arithmetic.

%0 = arith.addi %a, %b overflow<nsw> : index   =>   %0 = llvm.add %a, %b overflow<nsw> : i64
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.arith import arith
from barrierc.dialects.llvm.types import ArrayType, bools_like, scalar_of, struct
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.shaped import MemRefType, element_of, shaped_like
from barrierc.ir.builtin.types import F32, I1, bit_width, integer
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.expansion.divisions import ROUNDING_DIVISIONS
from barrierc.passes.lowering.to_llvm.converter import INDEX_BITWIDTH, lower
from barrierc.passes.lowering.to_llvm.descriptors import extract
from barrierc.passes.lowering.to_llvm.elementwise import (
    by_rows,
    carried_flags,
    filled,
    lower_to,
    name_pairs,
    renamings,
    require_llvm_floats,
)
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline
from barrierc.semantics.operations import operation_of

OPTIONS = (INDEX_BITWIDTH,)

_RESIZES = name_pairs("arith", "extsi:sext extui:zext trunci:trunc extf:fpext truncf:fptrunc")

PATTERNS = renamings(arith, _RESIZES) + ROUNDING_DIVISIONS


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options)


@PATTERNS.on("arith.constant", uniform=True)
def lower_constant(op: Operation, b: ConversionRewriter) -> Value:
    type = b.types.convert(op.result.type)
    return b.value("llvm.mlir.constant", result=type, extra=op.attributes())


@PATTERNS.on("arith.cmpi", "arith.cmpf", uniform=True)
def lower_comparison(op: Operation, b: ConversionRewriter) -> Value:
    require_llvm_floats(op, b)
    target, predicate = f"llvm.{operation_of(op)}", op.get("predicate")
    flags = carried_flags(op, target)
    flags["predicate"] = f"_{predicate}" if predicate in ("true", "false") else predicate
    return by_rows(
        b,
        b.types.convert(op.result.type),
        b.operands,
        lambda type, rows: b.value(target, *rows, **flags),
    )


@PATTERNS.on("arith.select", uniform=True)
def lower_select(op: Operation, b: ConversionRewriter) -> Value:
    if op.operands[0].type is I1:  # chooses between whole arrays too
        type, extra = b.types.convert(op.result.type), op.signature.discardable
        return b.value("llvm.select", *b.operands, result=type, extra=extra)
    return lower_to(op, b, "llvm.select")


@PATTERNS.on("arith.bitcast", uniform=True)
def lower_bitcast(op: Operation, b: ConversionRewriter) -> Value:
    if b.operands[0].type is b.types.convert(op.result.type):
        return b.operands[0]
    return lower_to(op, b, "llvm.bitcast")


@PATTERNS.on("arith.index_cast", "arith.index_castui", uniform=True)
def lower_index_cast(op: Operation, b: ConversionRewriter) -> Value:
    types = op.operands[0].type, op.result.type
    source, target = (bit_width(b.types.convert(element_of(each))) for each in types)
    if source == target:
        return b.operands[0]
    if isinstance(types[0], MemRefType):
        raise Decline("the elements of a memref cannot change width in place")
    return lower_to(op, b, f"llvm.{operation_of(op)}" if source < target else "llvm.trunc")


@PATTERNS.on("arith.convertf", uniform=True)
def lower_float_conversion(op: Operation, b: ConversionRewriter) -> Value:
    """LLVM converts between floats of one width only by way of a wider one."""
    require_llvm_floats(op, b)

    def convert(type: Type, rows: list[Value]) -> Value:
        wide = b.value("llvm.fpext", rows[0], result=shaped_like(type, F32))
        return b.value("llvm.fptrunc", wide, result=type)

    return by_rows(b, b.types.convert(op.result.type), b.operands, convert)


def _row_type(b: ConversionRewriter) -> Type:
    type = b.operands[0].type
    if isinstance(type, ArrayType):
        raise Decline("n-D vectors are not supported for an op with two results")
    return type


@PATTERNS.on("arith.addui_extended", "arith.subui_extended", uniform=True)
def lower_with_carry(op: Operation, b: ConversionRewriter) -> list[Value]:
    type = _row_type(b)
    parts = struct([type, bools_like(type)])
    pair = b.value(f"llvm.intr.{operation_of(op)}", *b.operands, result=parts)
    return [extract(b, pair, 0), extract(b, pair, 1)]


@PATTERNS.on("arith.mulsi_extended", "arith.mului_extended", uniform=True)
def lower_wide_product(op: Operation, b: ConversionRewriter) -> list[Value]:
    type = _row_type(b)
    width = bit_width(scalar_of(type))
    wide = shaped_like(type, integer(2 * width))
    extension = "llvm.sext" if operation_of(op) == "smul.extended" else "llvm.zext"
    factors = [b.value(extension, each, result=wide) for each in b.operands]
    product = b.value("llvm.mul", *factors)
    low = b.value("llvm.trunc", product, result=type)
    shift = filled(b, wide, integer_attr(width, scalar_of(wide)))
    return [low, b.value("llvm.trunc", b.value("llvm.lshr", product, shift), result=type)]


# Divisions that round otherwise than toward zero become plain arithmetic, which is lowered in turn.
