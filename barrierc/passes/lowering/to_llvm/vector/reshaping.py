"""Rewrites shape casts, transposes and slices into extracts, inserts and shuffles."""

from __future__ import annotations

from math import gcd, prod

from barrierc.dialects.vector.types import with_dimensions
from barrierc.ir.builtin.elements import MOST_WRITTEN_OUT
from barrierc.ir.builtin.shaped import VectorType, vector
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.vector.unrolling import pieces, zeros
from barrierc.rewrite.canonical.vector.building import (
    extract,
    extract_slice,
    inner,
    insert,
    insert_slice,
    poison,
    positions,
    shape_cast,
    shuffle,
    stack,
    vector_type,
)
from barrierc.rewrite.canonical.vector.shapes import keeps_order
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()
TRANSPOSES = Patterns()  # these take the name of a strategy


def _move_parts(b: Rewriter, source: Value, depth: int, type: VectorType, new_depth: int) -> Value:
    """Move whole lanes or rows, in order, from one depth to another."""
    result = poison(b, type)
    origins, targets = vector_type(source).shape[:depth], type.shape[:new_depth]
    for origin, target in zip(pieces(origins), pieces(targets), strict=True):
        result = insert(b, extract(b, source, *origin), result, *target)
    return result


def _move_runs(b: Rewriter, source: Value, axis: int, type: VectorType, new_axis: int) -> Value:
    """Move the longest runs that both `axis` and `new_axis` divide into."""
    shape, size = vector_type(source).shape, type.shape[new_axis]
    run = gcd(shape[axis], size)
    rest = shape[axis + 1 :]
    run_count = unrolled(prod(shape[: axis + 1]) // run)
    if not rest and run_count * size > MOST_WRITTEN_OUT:
        raise Invalid(
            f"would take {run_count} shuffles of {size} lanes each, too many to write out",
            f"the limit is {MOST_WRITTEN_OUT} lanes in all",
        )
    origin = [0] * len(rest)
    targets = positions(type.shape[:new_axis])
    result = poison(b, type)
    row = blank = poison(b, inner(type, new_axis))
    filled = 0
    for position in positions(shape[:axis]):
        whole = extract(b, source, *position)
        for start in range(0, shape[axis], run):
            part = extract_slice(b, whole, [start, *origin], [run, *rest])
            row = insert_slice(b, part, row, [filled, *origin])
            filled += run
            if filled == size:
                result = insert(b, row, result, *next(targets))
                row, filled = blank, 0
    return result


@PATTERNS.on("vector.shape_cast")
def expand_shape_cast(op: Operation, b: Rewriter) -> Value | None:
    source, type = op.value("source"), vector_type(op.result)
    if type.is_scalable():
        return None
    shape = vector_type(source).shape
    depth, new_depth = len(shape), type.rank
    while depth and new_depth and shape[depth - 1] == type.shape[new_depth - 1]:
        depth, new_depth = depth - 1, new_depth - 1
    if depth and new_depth and gcd(shape[depth - 1], type.shape[new_depth - 1]) > 1:
        return _move_runs(b, source, depth - 1, type, new_depth - 1)
    return _move_parts(b, source, depth, type, new_depth)


@PATTERNS.on("vector.shape_cast")
def expand_scalable_shape_cast(op: Operation, b: Rewriter) -> Value | None:
    source, type = op.value("source"), vector_type(op.result)
    old = vector_type(source)
    if not all(each.scalable[-1:] == (True,) and sum(each.scalable) == 1 for each in (old, type)):
        return None
    length, new_length = old.shape[-1], type.shape[-1]
    run = gcd(length, new_length)
    unrolled(type.element_count() // run)
    run_type = with_dimensions([(run, True)], type.element)
    targets = positions(type.shape[:-1])
    result, filled = poison(b, type), 0
    for position in positions(old.shape[:-1]):
        whole = extract(b, source, *position)
        for start in range(0, length, run):
            part = whole
            if run < length:
                part = b.value("vector.scalable.extract", whole, result=run_type, pos=start)
            if not filled:
                target = next(targets)
                row = part if run == new_length else extract(b, result, *target)
            if run < new_length:
                row = b.value("vector.scalable.insert", part, row, pos=filled)
            filled = (filled + run) % new_length
            if not filled:
                result = insert(b, row, result, *target)
    return result


@PATTERNS.on("vector.transpose", benefit=2)
def transpose_thin_matrix(op: Operation, b: Rewriter) -> Value | None:
    if vector_type(op.result).rank != 2 or not keeps_order(op):
        return None
    return shape_cast(b, op.value("vector"), op.result.type)


@TRANSPOSES.on("vector.transpose")
def transpose_flat(op: Operation, b: Rewriter, strategy: str) -> Value | None:
    """Transpose a matrix as one long row."""
    source, order = op.value("vector"), list(op.get("permutation"))
    type = vector_type(source)
    axes = [axis for axis, size in enumerate(type.shape) if size > 1]
    if strategy == "llvmintr":
        axes = [0, 1] if type.rank == 2 else []
    swaps = len(axes) == 2 and order.index(axes[0]) > order.index(axes[1])
    if strategy == "eltwise" or type.is_scalable() or not swaps:
        return None
    rows, columns = (type.shape[axis] for axis in axes)
    flat = shape_cast(b, source, vector(rows * columns, type.element))
    if strategy == "llvmintr":
        name = "llvm.intr.matrix.transpose"  # which takes its matrix column by column
        flat = b.value(name, flat, result=flat.type, rows=columns, columns=rows)
    else:
        mask = [row * columns + column for column, row in positions([columns, rows])]
        flat = shuffle(b, flat, flat, mask)
    return shape_cast(b, flat, op.result.type)


@TRANSPOSES.on("vector.transpose")
def transpose_lanes(op: Operation, b: Rewriter, strategy: str) -> Value | None:
    source, order = op.value("vector"), list(op.get("permutation"))
    type = vector_type(source)
    while order and order[-1] == len(order) - 1:
        order.pop()
    if type.is_scalable():
        return None
    result = poison(b, op.result.type)
    for position in pieces(type.shape[: len(order)]):
        part = b.fold("vector.extract", source, [], static_position=position)
        target = [position[axis] for axis in order]
        result = b.fold("vector.insert", part, result, [], static_position=target)
    return result


@PATTERNS.on("vector.extract_strided_slice")
def expand_extract_slice(op: Operation, b: Rewriter) -> Value | None:
    source, offsets, sizes = op.value("source"), op.get("offsets"), op.get("sizes")
    type = vector_type(op.result)
    if not offsets or type.scalable[0]:
        return None
    first = offsets[0]
    if len(offsets) == 1 and type.is_scalable():
        rows = [extract(b, source, first + at) for at in range(sizes[0])]
        return stack(b, zeros(b, type), rows.__getitem__)
    if len(offsets) == 1:
        return shuffle(b, source, source, range(first, first + sizes[0]))
    return stack(
        b,
        zeros(b, type),
        lambda at: extract_slice(b, extract(b, source, first + at), offsets[1:], sizes[1:]),
    )


@PATTERNS.on("vector.insert_strided_slice")
def expand_insert_slice(op: Operation, b: Rewriter) -> Value | None:
    part, whole, offsets = op.value("valueToStore"), op.value("dest"), op.get("offsets")
    small, large = vector_type(part), vector_type(whole)
    skipped = large.rank - small.rank
    if skipped:
        row = insert_slice(b, part, extract(b, whole, *offsets[:skipped]), offsets[skipped:])
        return insert(b, row, whole, *offsets[:skipped])
    if small.scalable[0]:
        return None
    first, count, length = offsets[0], small.shape[0], large.shape[0]
    if small.rank == 1:
        widened = shuffle(b, part, part, [at if at < count else 0 for at in range(length)])
        mask = [at - first if first <= at < first + count else length + at for at in range(length)]
        return shuffle(b, widened, whole, mask)
    result = whole
    for at in range(count):
        row = insert_slice(b, extract(b, part, at), extract(b, whole, first + at), offsets[1:])
        result = insert(b, row, result, first + at)
    return result
