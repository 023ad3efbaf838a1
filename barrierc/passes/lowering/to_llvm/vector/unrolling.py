"""Rewrites ops on vectors of several dimensions into ops on their rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod

from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import INDEX, FloatType, is_signless
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    extract,
    inner,
    insert,
    is_masked,
    poison,
    positions,
    stack,
    vector_type,
)
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()


def has_rows(type: VectorType) -> bool:
    """Whether it is a known number of vectors."""
    return type.rank > 1 and not type.scalable[0]


def pieces(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Each position in a shape, for a rule that makes ops for every one."""
    unrolled(prod(shape))
    return positions(shape)


def zeros(b: Rewriter, type: VectorType) -> Value:
    """A vector to fill in. Not every element type has a constant."""
    has_zero = is_signless(type.element) or type.element is INDEX
    if has_zero or isinstance(type.element, FloatType):
        return constant(b, 0, type)
    return poison(b, type)


@PATTERNS.on("vector.broadcast")
def unroll_broadcast(op: Operation, b: Rewriter) -> Value | None:
    source, type = op.value("source"), vector_type(op.result)
    if not isinstance(source.type, VectorType):
        return None
    if source.type.element_count() == 1 and not source.type.is_scalable():
        return broadcast(b, extract(b, source, *[0] * source.type.rank), type)
    if not has_rows(type):
        return None
    if source.type.rank < type.rank:
        row = broadcast(b, source, inner(type))
        return stack(b, poison(b, type), lambda at: row)
    blank = poison(b, type)
    if source.type.shape[0] != type.shape[0]:
        row = broadcast(b, extract(b, source, 0), inner(type))
        return stack(b, blank, lambda at: row)
    return stack(b, blank, lambda at: broadcast(b, extract(b, source, at), inner(type)))


@PATTERNS.on("vector.bitcast", "vector.interleave", "vector.deinterleave")
def unroll_to_last_dimension(op: Operation, b: Rewriter) -> list[Value] | None:
    type = vector_type(op.results[0])
    if not has_rows(type):
        return None
    depth = (*type.scalable[:-1], True).index(True)
    blank = poison(b, type) if op.name == "vector.bitcast" else zeros(b, type)
    results = [blank] * len(op.results)
    for position in pieces(type.shape[:depth]):
        rows = [extract(b, each, *position) for each in op.operands]
        made = b.create(op.name, *rows, results=[inner(type, depth)] * len(results))
        pairs = zip(made.results, results, strict=True)
        results = [insert(b, row, whole, *position) for row, whole in pairs]
    return results


@PATTERNS.on("vector.fma")
def unroll_fma(op: Operation, b: Rewriter) -> Value | None:
    type = vector_type(op.result)
    if not has_rows(type):
        return None
    return stack(
        b,
        zeros(b, type),
        lambda at: b.value(op.name, *[extract(b, each, at) for each in op.operands]),
    )


@PATTERNS.on("vector.gather")
def unroll_gather(op: Operation, b: Rewriter) -> Value | None:
    type = vector_type(op.result)
    if not has_rows(type) or is_masked(op):
        return None

    def gather_row(at: int) -> Value:
        rows = [extract(b, op.value(name), at) for name in ("indices", "mask", "pass_thru")]
        address = op.value("base"), op.group("offsets")
        return b.value(op.name, *address, *rows, result=inner(type), alignment=op.get("alignment"))

    return stack(b, poison(b, type), gather_row)


@PATTERNS.on("vector.from_elements")
def unroll_from_elements(op: Operation, b: Rewriter) -> Value | None:
    type, elements = vector_type(op.result), op.operands
    if not has_rows(type):
        return None
    count = inner(type).element_count()
    return stack(
        b,
        poison(b, type),
        lambda at: b.value(op.name, elements[at * count : (at + 1) * count], result=inner(type)),
    )


@PATTERNS.on("vector.to_elements")
def unroll_to_elements(op: Operation, b: Rewriter) -> list[Value] | None:
    source = op.value("source")
    if not has_rows(vector_type(source)):
        return None
    unrolled(len(op.results))
    rows = [extract(b, source, at) for at in range(vector_type(source).shape[0])]
    return [element for row in rows for element in b.create(op.name, row).results]


@PATTERNS.on("vector.print")
def unroll_print(op: Operation, b: Rewriter) -> Operation | None:
    """Prints `( 1, 2 )`."""
    source = op.optional("source")
    if source is None or not isinstance(source.type, VectorType) or source.type.is_scalable():
        return None
    unrolled(source.type.element_count())
    b.create(op.name, punctuation="open")
    rows = list(positions(source.type.shape[:1]))
    for position in rows:
        after = "no_punctuation" if position is rows[-1] else "comma"
        b.create(op.name, extract(b, source, *position), punctuation=after)
    b.create(op.name, punctuation="close")
    return b.create(op.name, punctuation=op.get("punctuation"))
