"""Lowers reductions along several dimensions: sorts the dimensions, merges them, and unrolls.

%r = vector.multi_reduction <add>, %v, %acc [0] : vector<2x4xf32> to vector<4xf32>
  =>  %0 = arith.addf %v[0], %acc
      %r = arith.addf %v[1], %0
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from math import prod

from barrierc.dialects.vector.reductions import MULTI_REDUCTION
from barrierc.dialects.vector.types import with_dimensions
from barrierc.hints import Any
from barrierc.ir.builtin.types import I1
from barrierc.ir.queries import ops_named
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Operation, Value
from barrierc.passes.options import Option
from barrierc.passes.vector.maskable import keep_unless, masked, on_maskable
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.canonical.vector.building import (
    combine,
    extract,
    has_arithmetic,
    shape_cast,
    stack,
    transpose,
    vector_type,
)
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Patterns, Rewriter

OPTIONS = (
    Option(
        "lowering-strategy",
        "inner-parallel",
        "Combine whole rows, or reduce each row",
        choices=("inner-parallel", "inner-reduction"),
    ),
)

# Each is told whether the reduced dimensions go last.
SORTING, MERGING, UNROLLING = Patterns(), Patterns(), Patterns()


@cache
def _groups(op: Signature, reduces_last: bool) -> list[list[int]]:
    """The axes that are kept and those that are reduced, in the order wanted."""
    reduced = list(op.get("reduction_dims"))
    kept = [axis for axis in range(op.type_of("source").rank) if axis not in reduced]
    return [each for each in ([kept, reduced] if reduces_last else [reduced, kept]) if each]


@cache
def _is_sorted(op: Signature, reduces_last: bool) -> bool:
    first = _groups(op, reduces_last)[0]
    return max(first) < len(first)


def _reduce(
    op: Operation, b: Rewriter, mask: Value | None, source: Value, acc: Value, axes: Sequence[int]
) -> Value:
    kind = op.get("kind")
    return masked(b, mask, op.name, source, acc, kind=kind, reduction_dims=list(axes))


@on_maskable(SORTING, MULTI_REDUCTION.name)
def sort_dimensions(
    op: Operation, b: Rewriter, mask: Value | None, reduces_last: bool
) -> Value | None:
    if _is_sorted(op.signature, reduces_last):
        return None
    order = [axis for group in _groups(op.signature, reduces_last) for axis in group]
    mask = None if mask is None else transpose(b, mask, order)
    source = transpose(b, op.value("source"), order)
    axes = [order.index(axis) for axis in op.get("reduction_dims")]
    return _reduce(op, b, mask, source, op.value("acc"), axes)


@on_maskable(MERGING, MULTI_REDUCTION.name)
def merge_dimensions(
    op: Operation, b: Rewriter, mask: Value | None, reduces_last: bool
) -> Value | None:
    """No type can say that a length grows with the square of `vscale`."""
    type, groups = op.type_of("source"), _groups(op.signature, reduces_last)
    if (
        type.rank == len(groups)
        or sum(type.scalable) > 1
        or not _is_sorted(op.signature, reduces_last)
    ):
        return None
    sizes = [
        (prod(type.shape[axis] for axis in group), any(type.scalable[axis] for axis in group))
        for group in groups
    ]
    mask = None if mask is None else shape_cast(b, mask, with_dimensions(sizes, I1))
    source = shape_cast(b, op.value("source"), with_dimensions(sizes, type.element))
    axes = [at for at, group in enumerate(groups) if group[0] in op.get("reduction_dims")]
    kept = [size for at, size in enumerate(sizes) if at not in axes]
    if not kept:
        return _reduce(op, b, mask, source, op.value("acc"), axes)
    acc = shape_cast(b, op.value("acc"), with_dimensions(kept, type.element))
    return shape_cast(b, _reduce(op, b, mask, source, acc, axes), op.result.type)


@on_maskable(UNROLLING, MULTI_REDUCTION.name)
def unroll(op: Operation, b: Rewriter, mask: Value | None, reduces_last: bool) -> Value | None:
    source, acc, kind = op.value("source"), op.value("acc"), op.get("kind")
    type, axes = vector_type(source), list(op.get("reduction_dims"))
    if not has_arithmetic(kind, type):
        return None

    def reduce_row(row: Value, start: Value, lanes: Value | None) -> Value:
        return masked(b, lanes, "vector.reduction", row, start, result=start.type, kind=kind)

    def rows_at(at: int, *vectors: Value | None) -> list[Any]:
        return [None if each is None else extract(b, each, at) for each in vectors]

    if not axes:
        return keep_unless(b, mask, combine(b, kind, source, acc), acc)
    if type.rank == 1:
        return reduce_row(source, acc, mask)
    if type.rank > 2 or type.scalable[0] or axes != [int(reduces_last)]:
        return None
    count = unrolled(type.shape[0])
    if reduces_last:
        blank = constant(b, 0, acc.type)
        return stack(b, blank, lambda at: reduce_row(*rows_at(at, source, acc, mask)))
    for at in range(count):
        row, lanes = extract(b, source, at), None if mask is None else extract(b, mask, at)
        acc = keep_unless(b, lanes, combine(b, kind, row, acc), acc)
    return acc


def run(op: Operation, options: Mapping[str, Any]) -> None:
    reduces_last = options["lowering-strategy"] == "inner-reduction"
    rewrite_greedily(op, SORTING.given(reduces_last))
    # Each step ends with all else folded, so one that has nothing to rewrite would only cost time.
    left = {each.signature for each in ops_named(op, MULTI_REDUCTION.name)}
    if any(each.type_of("source").rank != len(_groups(each, reduces_last)) for each in left):
        rewrite_greedily(op, MERGING.given(reduces_last))
    if left:
        rewrite_greedily(op, UNROLLING.given(reduces_last))
