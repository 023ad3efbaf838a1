"""Simplifies reductions that have only one lane to combine, and sums of contractions."""

from __future__ import annotations

from barrierc.dialects.vector.reductions import CONTRACT, MULTI_REDUCTION, REDUCTION
from barrierc.dialects.vector.types import dimensions
from barrierc.ir.builtin.elements import lanes_of
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.vector.building import (
    combine,
    extract,
    has_arithmetic,
    is_masked,
    shape_cast,
    vector_type,
)
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()


def _squeezed(b: Rewriter, source: Value, like: Value) -> Value:
    """Drop the dimensions of one lane that `like` does not have."""
    type = vector_type(source)
    if isinstance(like.type, VectorType):
        return shape_cast(b, source, like.type.with_element(type.element))
    return extract(b, source, *[0] * type.rank)


def _only_lane(op: Operation, b: Rewriter, mask: Value | None) -> Value | None:
    source, acc = op.operand_at(0), op.optional("acc")
    sizes = dimensions(vector_type(source))
    is_plain = op.definition is REDUCTION
    reduced = sizes if is_plain else [sizes[axis] for axis in op.get("reduction_dims")]
    if any(size != (1, False) for size in reduced):
        return None
    if acc is not None and not has_arithmetic(op.get("kind"), acc.type):
        return None
    if acc is None:
        return _squeezed(b, source, op.result) if mask is None else None
    is_set, lane = mask and _squeezed(b, mask, acc), _squeezed(b, source, acc)
    if is_plain:
        result = combine(b, op.get("kind"), lane, acc, fastmath=op.get("fastmath"))
    else:
        result = combine(b, op.get("kind"), acc, lane)
    return result if is_set is None else b.value("arith.select", is_set, result, acc)


@PATTERNS.on(REDUCTION.name, MULTI_REDUCTION.name)
def reduce_one_lane(op: Operation, b: Rewriter) -> Value | None:
    return None if is_masked(op) else _only_lane(op, b, None)


@PATTERNS.on("vector.mask")
def reduce_one_masked_lane(op: Operation, b: Rewriter) -> Value | None:
    masked = op.regions[0].ops()[0]
    if masked.definition not in (REDUCTION, MULTI_REDUCTION):
        return None
    return _only_lane(masked, b, op.value("mask"))


@PATTERNS.on(CONTRACT.name)
def accumulate_addend(op: Operation, b: Rewriter) -> Operation | None:
    """`contract(x, y, 0) + z` is `contract(x, y, z)`."""
    if op.get("kind") != "add" or lanes_of(constant_of(op.value("acc"))) != (0,):
        return None
    for user in op.result.users():
        if user.name in ("arith.addi", "arith.addf") and user.attribute("roundingmode") is None:
            left, right = user.operands
            operands = op.value("lhs"), op.value("rhs"), right if left is op.result else left
            b.start_at(user)
            fused = b.value(op.name, *operands, result=op.result.type, extra=op.attributes())
            b.replace(user, fused)
            return op
    return None
