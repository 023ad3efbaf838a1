"""Merges chains of expand_shape and collapse_shape, and moves casts from before them to after.

collapse_shape (expand_shape %m [[0, 1, 2]]) [[0], [1, 2]]    =>    expand_shape %m [[0, 1]]
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from math import prod

from barrierc.dialects.common.mixed import (
    Mixed,
    dynamic_part,
    index_value,
    merge,
    static_part,
    with_constants,
)
from barrierc.dialects.memref.layouts import (
    Groups,
    collapsed_type,
    expanded_type,
    is_plain,
    times,
)
from barrierc.ir.builtin.shaped import DYNAMIC
from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.memref.access import (
    before_forgetful_cast,
    cast_to,
    memref_type,
)
from barrierc.rewrite.constants import Constants
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

EXPAND = "memref.expand_shape"
COLLAPSE = "memref.collapse_shape"


def _output_shape(expand: Operation) -> list[Mixed]:
    return merge(expand.get("static_output_shape"), expand.group("output_shape"))


def _expand(
    b: Rewriter, source: Value, groups: Groups, sizes: Sequence[Mixed], type: Type
) -> Value:
    return b.value(
        EXPAND,
        source,
        dynamic_part(sizes),
        result=type,
        reassociation=groups,
        static_output_shape=static_part(sizes),
    )


def _collapse(b: Rewriter, source: Value, groups: Groups, type: Type) -> Value:
    return b.value(COLLAPSE, source, result=type, reassociation=groups)


def _plain_producer(op: Operation, name: str) -> Operation | None:
    """The reshape that feeds this one, if neither involves a layout."""
    inner = op.operands[0].defined_by(name)
    if inner is None:
        return None
    values = (inner.operands[0], inner.result, op.result)
    return inner if all(is_plain(memref_type(each)) for each in values) else None


def _chain(coarse: Groups, fine: Groups) -> Groups:
    return [[at for middle in group for at in fine[middle]] for group in coarse]


@op_named(EXPAND).folder
@op_named(COLLAPSE).folder
def fold_reshape(op: Operation, constants: Constants) -> Value | None:
    source, type = op.operands[0], memref_type(op.result)
    if source.type is type:
        return source
    inverse = source.defined_by(COLLAPSE if op.name == EXPAND else EXPAND)
    if inverse is None or inverse.operands[0].type is not type:
        return None
    return inverse.operands[0] if _restores_sizes(op, inverse) else None


def _restores_sizes(op: Operation, inverse: Operation) -> bool:
    """The same type is no proof: two dynamic sizes may share their product in another way."""
    shape, groups = memref_type(op.result).shape, op.get("reassociation")
    if shape.count(DYNAMIC) < 2:
        return True
    if groups != inverse.get("reassociation"):
        return False
    return op.name == COLLAPSE or all(
        [shape[at] for at in group].count(DYNAMIC) < 2 for group in groups
    )


@PATTERNS.on(EXPAND)
def merge_expansions(op: Operation, b: Rewriter) -> Value | None:
    inner = _plain_producer(op, EXPAND)
    if inner is None:
        return None
    groups = _chain(inner.get("reassociation"), op.get("reassociation"))
    return _expand(b, inner.operands[0], groups, _output_shape(op), op.result.type)


@PATTERNS.on(COLLAPSE)
def merge_collapses(op: Operation, b: Rewriter) -> Value | None:
    inner = _plain_producer(op, COLLAPSE)
    if inner is None:
        return None
    groups = _chain(op.get("reassociation"), inner.get("reassociation"))
    return _collapse(b, inner.operands[0], groups, op.result.type)


def _runs(lengths: Sequence[int]) -> Groups:
    ends = accumulate(lengths)
    return [range(end - length, end) for length, end in zip(lengths, ends, strict=True)]


@PATTERNS.on(COLLAPSE)
def collapse_expansion(op: Operation, b: Rewriter) -> Value | None:
    """One reshape will do where the groups of one op are unions of those of the other."""
    inner = _plain_producer(op, EXPAND)
    if inner is None:
        return None
    source, type = inner.operands[0], memref_type(op.result)
    fine, coarse = inner.get("reassociation"), op.get("reassociation")
    shrinks = len(fine) >= len(coarse)
    if not shrinks:
        fine, coarse = coarse, fine
    ends = [group[-1] for group in fine]
    if any(group[-1] not in ends for group in coarse):
        return None
    groups = _runs([sum(end in group for end in ends) for group in coarse])
    if len(fine) == len(coarse):
        return cast_to(b, source, type)
    if shrinks:
        exact = collapsed_type(memref_type(source), groups) is type
        return _collapse(b, source, groups, type) if exact else None
    given = _output_shape(inner)
    sizes = [_product(b, [given[at] for at in group]) for group in fine]
    return _expand(b, source, groups, sizes, type)


def _product(b: Rewriter, sizes: Sequence[Mixed]) -> Mixed:
    factors, number = dynamic_part(sizes), prod(each for each in sizes if isinstance(each, int))
    if not factors:
        return number
    if number != 1:
        factors.append(index_value(b, number))
    return reduce(
        lambda total, each: b.value("arith.muli", total, each, overflowFlags="nsw"), factors
    )


def _grouping(fine: Sequence[int], coarse: Sequence[int]) -> list[int] | None:
    """How many of the fine sizes make up each coarse one."""
    if len(coarse) == 1:
        return [len(fine)]
    if DYNAMIC in (*fine, *coarse):
        return [1] * len(fine) if fine == coarse and fine.count(DYNAMIC) < 2 else None
    lengths, start = [], 0
    for size in coarse:
        ends = [end for end in range(start + 1, len(fine) + 1) if times(*fine[start:end]) == size]
        if not ends:
            return None
        lengths.append(ends[0] - start)
        start = ends[0]
    lengths[-1] += len(fine) - start
    return lengths


@PATTERNS.on(EXPAND)
def expand_collapse(op: Operation, b: Rewriter) -> Value | None:
    inner = _plain_producer(op, COLLAPSE)
    if inner is None:
        return None
    source, type = inner.operands[0], memref_type(op.result)
    shape = memref_type(source).shape
    if len(shape) == type.rank or not (shape and type.shape):
        return None
    sides = [
        (shape, inner.get("reassociation") or [range(len(shape))]),
        (type.shape, op.get("reassociation") or [range(type.rank)]),
    ]
    shrinks = len(shape) > type.rank
    (fine, fine_groups), (coarse, coarse_groups) = sides if shrinks else sides[::-1]
    lengths: list[int] = []
    for many, few in zip(fine_groups, coarse_groups, strict=True):
        grouping = _grouping([fine[at] for at in many], [coarse[at] for at in few])
        if grouping is None:
            return None
        lengths += grouping
    if shrinks:
        return _collapse(b, source, _runs(lengths), type)
    return _expand(b, source, _runs(lengths), _output_shape(op), type)


@PATTERNS.on(EXPAND, COLLAPSE)
def reshape_before_cast(op: Operation, b: Rewriter) -> Value | None:
    source, groups = before_forgetful_cast(op.operands[0]), op.get("reassociation")
    type = memref_type(source)
    if source is op.operands[0]:
        return None
    if op.name == COLLAPSE:
        collapsed = collapsed_type(type, groups)
        if collapsed is None:
            return None
        return cast_to(b, _collapse(b, source, groups, collapsed), op.result.type)
    sizes = with_constants(_output_shape(op), least=0)
    shape = static_part(sizes)
    if [times(*[shape[at] for at in group]) for group in groups] != list(type.shape):
        return None
    expanded = _expand(b, source, groups, sizes, expanded_type(type, shape, groups))
    return cast_to(b, expanded, op.result.type)
