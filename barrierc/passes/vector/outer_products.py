"""Rewrites an outer product into a multiply-add for each row."""

from __future__ import annotations

from barrierc.hints import Any
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.maskable import keep_unless, on_maskable
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    combine,
    extract,
    has_arithmetic,
    stack,
    vector_type,
)
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()


def multiply_add(b: Rewriter, kind: str, lhs: Value, rhs: Value, acc: Value, **flags: Any) -> Value:
    type = acc.type
    if kind == "add" and isinstance(type, VectorType) and isinstance(type.element, FloatType):
        return b.value("vector.fma", lhs, rhs, acc)
    return combine(b, kind, combine(b, "mul", lhs, rhs, **flags), acc, **flags)


def _multiply_rows(
    b: Rewriter, kind: str, lhs: Value, rhs: Value, acc: Value | None, mask: Value | None
) -> Value:
    if acc is None:
        return combine(b, "mul", lhs, rhs)
    return keep_unless(b, mask, multiply_add(b, kind, lhs, rhs, acc), acc)


@on_maskable(PATTERNS, "vector.outerproduct")
def unroll_outer_product(op: Operation, b: Rewriter, mask: Value | None) -> Value | None:
    lhs, rhs, acc = op.value("lhs"), op.value("rhs"), op.optional("acc")
    type, kind = vector_type(op.result), op.get("kind")
    if not has_arithmetic(kind, type):
        return None
    if type.rank == 1:
        return _multiply_rows(b, kind, lhs, broadcast(b, rhs, type), acc, mask)
    if type.scalable[0]:
        return None

    def make_row(at: int) -> Value:
        factor = broadcast(b, extract(b, lhs, at), rhs.type)
        rest = [None if each is None else extract(b, each, at) for each in (acc, mask)]
        return _multiply_rows(b, kind, factor, rhs, *rest)

    return stack(b, constant(b, 0, type), make_row)
