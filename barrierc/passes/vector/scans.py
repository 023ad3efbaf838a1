"""Rewrites a scan into one combining op for each slice along its dimension."""

from __future__ import annotations

from functools import partial
from itertools import accumulate
from math import prod

from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.canonical.vector.building import (
    combine,
    extract_slice,
    has_arithmetic,
    insert_slice,
    shape_cast,
    vector_type,
)
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()


@PATTERNS.on("vector.scan")
def unroll_scan(op: Operation, b: Rewriter) -> list[Value] | None:
    """Only an exclusive scan uses the initial value, and it leaves out the last slice."""
    source, initial = op.operands
    type, axis, kind = vector_type(source), op.get("reduction_dim"), op.get("kind")
    if any(type.scalable[: axis + 1]) or not has_arithmetic(kind, type):
        return None
    unrolled(prod(type.shape[: axis + 1]))
    count, leading = type.shape[axis], type.shape[:axis]
    terms = [extract_slice(b, source, [0] * axis + [at], [*leading, 1]) for at in range(count)]
    if not op.get("inclusive"):
        terms = [shape_cast(b, initial, terms[0].type), *terms[:-1]]
    result = constant(b, 0, type)
    for at, total in enumerate(accumulate(terms, partial(combine, b, kind))):
        result = insert_slice(b, total, result, [at * (each == axis) for each in range(type.rank)])
    return [result, shape_cast(b, total, initial.type)]
