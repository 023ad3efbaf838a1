"""Simplifies the extraction and insertion of blocks of lanes."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from barrierc.dialects.vector.shapes import EXTRACT_SLICE, INSERT_SLICE
from barrierc.ir.builtin.elements import dense_elements, lanes_of
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.arith import materialize_constant
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    extract,
    extract_slice,
    positions,
    shape_cast,
    vector_type,
)
from barrierc.rewrite.canonical.vector.queries import (
    LARGEST_COPY,
    all_lanes,
    flat_index,
    respread,
    search_depth,
)
from barrierc.rewrite.constants import Constants
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()


def offsets_of(op: Operation) -> list[int]:
    """Those of an extracted slice, in every dimension."""
    offsets = list(op.get("offsets"))
    return offsets + [0] * (op.type_of("source").rank - len(offsets))


def _padded(shape: Sequence[int], rank: int) -> list[int]:
    return [*[1] * (rank - len(shape)), *shape]


def _lanes_in_block(offsets: Sequence[int], sizes: Sequence[int], whole: VectorType) -> list[int]:
    start = flat_index(offsets, whole.shape)
    return [start + flat_index(at, whole.shape) for at in positions(_padded(sizes, whole.rank))]


def block_in_inserts(
    whole: Value, offsets: Sequence[int], sizes: Sequence[int]
) -> tuple[Value, list[int]] | None:
    """The inserted slice that holds all of a block, and the block's offsets in that."""
    for _ in range(search_depth(vector_type(whole).element_count() // prod(sizes))):
        insert = whole.defined_by(INSERT_SLICE.name)
        if insert is None:
            break
        part = insert.value("valueToStore")
        shape = vector_type(part).shape
        starts = [at - origin for at, origin in zip(offsets, insert.get("offsets"), strict=True)]
        spans = list(zip(starts, sizes, _padded(shape, len(sizes)), strict=True))
        if all(0 <= start <= room - size for start, size, room in spans):
            return part, starts[len(starts) - len(shape) :]
        if all(-size < start < room for start, size, room in spans):
            break
        whole = insert.value("dest")
    return None


@EXTRACT_SLICE.folder
def fold_extract_slice(op: Operation, constants: Constants) -> Operation | Value | Attribute | None:
    source, type = op.value("source"), vector_type(op.result)
    if source.type is type:
        return source
    found = block_in_inserts(source, offsets_of(op), type.shape)
    if found is not None and len(found[1]) == len(op.get("offsets")) == type.rank:
        op.set_operand(0, found[0])
        op.set_attribute("offsets", found[1])
        return op
    uniform = respread(constants[0], type)
    lanes = None if uniform else lanes_of(constants[0])
    if lanes is None:
        return uniform
    chosen = _lanes_in_block(offsets_of(op), type.shape, vector_type(source))
    return dense_elements(type, [lanes[at] for at in chosen])


@PATTERNS.on(EXTRACT_SLICE.name)
def slice_once(op: Operation, b: Rewriter) -> Value | None:
    earlier = op.value("source").defined_by(op.name)
    if earlier is None:
        return None
    depth = max(len(op.get("offsets")), len(earlier.get("offsets")))
    offsets = [sum(pair) for pair in zip(offsets_of(op), offsets_of(earlier), strict=True)]
    sizes = vector_type(op.result).shape
    return extract_slice(b, earlier.value("source"), offsets[:depth], sizes[:depth])


@PATTERNS.on(EXTRACT_SLICE.name)
def slice_before_broadcast(op: Operation, b: Rewriter) -> Value | None:
    maker, type = op.value("source").defined_by("vector.broadcast"), vector_type(op.result)
    if maker is None:
        return None
    source = maker.value("source")
    if isinstance(source.type, VectorType):
        shape, skipped = source.type.shape, type.rank - source.type.rank
        offsets = [at % size for at, size in zip(offsets_of(op)[skipped:], shape, strict=True)]
        sizes = tuple(map(min, type.shape[skipped:], shape))
        if sizes != shape:
            source = extract_slice(b, source, offsets, sizes)
    return broadcast(b, source, type)


@PATTERNS.on(EXTRACT_SLICE.name)
def slice_whole_rows(op: Operation, b: Rewriter) -> Value | None:
    """A slice that is one row, with leading dimensions of 1, is an extract."""
    source, type = op.value("source"), vector_type(op.result)
    shape, depth = vector_type(source).shape, len(op.get("sizes"))
    while depth and type.shape[depth - 1] == shape[depth - 1]:
        depth -= 1
    if type.is_scalable() or depth in (0, type.rank) or set(type.shape[:depth]) != {1}:
        return None
    while depth < type.rank - 1 and type.shape[depth] == 1:
        depth += 1
    return shape_cast(b, extract(b, source, *offsets_of(op)[:depth]), type)


@INSERT_SLICE.folder
def fold_insert_slice(op: Operation, constants: Constants) -> Value | None:
    part = op.value("valueToStore")
    return part if part.type is op.result.type else None


@PATTERNS.on(INSERT_SLICE.name)
def put_slice_back(op: Operation, b: Rewriter) -> Value | None:
    maker, whole = op.value("valueToStore").defined_by(EXTRACT_SLICE.name), op.value("dest")
    if maker is None or maker.value("source") is not whole:
        return None
    return whole if offsets_of(maker) == list(op.get("offsets")) else None


@PATTERNS.on(INSERT_SLICE.name)
def insert_constant_slice(op: Operation, b: Rewriter) -> Value | None:
    (part, whole), type = op.operands, vector_type(op.result)
    if type.element_count() > LARGEST_COPY and not whole.has_one_use():
        return None
    new, lanes = all_lanes(constant_of(part)), all_lanes(constant_of(whole))
    if new is None or lanes is None:
        return None
    chosen = _lanes_in_block(op.get("offsets"), vector_type(part).shape, type)
    for at, lane in zip(chosen, new, strict=True):
        lanes[at] = lane
    return materialize_constant(b, dense_elements(type, lanes), type)
