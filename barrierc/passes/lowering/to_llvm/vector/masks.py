"""Turns masks into constants and comparisons."""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.elements import dense_elements
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I32, I64, INDEX
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.vector.unrolling import has_rows
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.canonical.vector.building import broadcast, inner, insert, stack, vector_type
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter

PATTERNS = Patterns()
COMPARISONS = Patterns()  # these and the next take the pass's options
CONVERSIONS = Patterns()

LARGEST_I32 = (1 << 31) - 1


@PATTERNS.on("vector.constant_mask")
def expand_constant_mask(op: Operation, b: Rewriter) -> Value | None:
    type, (count, *rest) = vector_type(op.result), op.get("mask_dim_sizes")
    if type.rank == 0 or (type.rank == 1 and count in (0, type.shape[0])):
        return constant(b, int(count > 0), type)
    if type.rank == 1:
        lanes = [int(at < count) for at in range(type.shape[0])]
        return b.value("arith.constant", value=dense_elements(type, lanes))
    if not has_rows(type):
        return None
    row = b.value(op.name, result=inner(type), mask_dim_sizes=rest)
    result = constant(b, 0, type)
    for at in range(count):
        result = insert(b, row, result, at)
    return result


@PATTERNS.on("vector.create_mask")
def unroll_mask(op: Operation, b: Rewriter) -> Value | None:
    type, (count, *rest) = vector_type(op.result), op.operands
    if not has_rows(type):
        return None
    row, empty = b.value(op.name, rest, result=inner(type)), constant(b, 0, inner(type))

    def choose_row(at: int) -> Value:
        inside = b.value("arith.cmpi", constant(b, at, INDEX), count, predicate="slt")
        return b.value("arith.select", inside, row, empty)

    return stack(b, constant(b, 0, type), choose_row)


def _counter_type(op: Operation, options: Mapping[str, Any]) -> VectorType:
    narrow = options["force-32bit-vector-indices"]
    return vector_type(op.result).with_element(I32 if narrow else I64)


def _lanes_below(b: Builder, counter: Value, bound: Value) -> Value:
    type = vector_type(counter)
    if type.element is I32:
        bound = b.value("arith.minsi", bound, constant(b, LARGEST_I32, INDEX))
    bounds = broadcast(b, b.value("arith.index_cast", bound, result=type.element), type)
    return b.value("arith.cmpi", counter, bounds, predicate="slt")


@COMPARISONS.on("vector.create_mask")
def compare_lanes(op: Operation, b: Rewriter, options: Mapping[str, Any]) -> Value | None:
    type = _counter_type(op, options)
    if type.rank > 1 or type.is_scalable():
        return None
    counter = b.value("arith.constant", value=dense_elements(type, range(type.element_count())))
    return _lanes_below(b, counter, op.operands[0])


@CONVERSIONS.on("vector.create_mask", converts=False)
def lower_scalable_mask(op: Operation, b: ConversionRewriter, options: Mapping[str, Any]) -> Value:
    type = _counter_type(op, options)
    if type.scalable != (True,):
        raise Decline("--convert-vector-to-llvm has to turn it into comparisons first")
    return _lanes_below(b, b.value("llvm.intr.stepvector", result=type), op.operands[0])
