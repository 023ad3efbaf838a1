"""Finds where an extracted lane or row comes from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from barrierc.dialects.ub import POISON
from barrierc.dialects.vector.lanes import EXTRACT, POISON_INDEX
from barrierc.ir.builtin.elements import lanes_of
from barrierc.ir.builtin.shaped import VectorType, lane_count
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    position_of,
    shape_cast,
    shape_of,
    vector_type,
)
from barrierc.rewrite.canonical.vector.queries import (
    absorb_constant_position,
    broadcast_source,
    can_broadcast,
    ends_with,
    flat_index,
    position_at,
    same_lane_count,
    search_depth,
    set_position,
    static_position,
)
from barrierc.rewrite.canonical.vector.slices import block_in_inserts
from barrierc.rewrite.constants import Constants, from_lanes
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

# A vector, and a position in it.
Place = tuple[Value, Sequence[int | Value]]


def _through_extract(maker: Operation, position: list[int], op: Operation) -> Place | None:
    outer = static_position(maker)
    return None if outer is None else (maker.value("source"), outer + position)


def _unpermuted(position: list[int], transpose: Operation) -> list[int]:
    found = position.copy()
    for at, axis in enumerate(transpose.get("permutation")):
        found[axis] = position[at]
    return found


def _may_overlap(first: list[int], second: list[int]) -> bool:
    return all(a == b or a < 0 or b < 0 for a, b in zip(first, second))


def _through_inserts(maker: Operation, position: list[int], op: Operation) -> Place | None:
    """Look past transposes, and past inserts elsewhere. A negative index is a whole dimension."""
    source = maker.result
    whole = [-1 - axis for axis in range(vector_type(source).rank - len(position))]
    wanted = position + whole
    part_count = prod(vector_type(source).shape[: len(position)])
    for _ in range(search_depth(part_count) + 1):
        transpose = source.defined_by("vector.transpose")
        if transpose is not None:
            source, wanted = transpose.operand_at(0), _unpermuted(wanted, transpose)
            continue
        insert = source.defined_by("vector.insert")
        if insert is None:
            break
        written = list(insert.get("static_position"))
        if written == wanted[: len(written)] and static_position(insert) is not None:
            source, wanted = insert.value("valueToStore"), wanted[len(written) :]
            break
        if _may_overlap(wanted, written):
            return None
        source = insert.value("dest")
    else:
        return None
    return (source, wanted[: len(wanted) - len(whole)]) if ends_with(wanted, whole) else None


def _through_shuffle(maker: Operation, position: list[int], op: Operation) -> Place | None:
    first, second = maker.operands
    if vector_type(first).rank != 1:
        return None
    origin, count = maker.get("mask")[position[0]], vector_type(first).shape[0]
    return (first, [origin]) if origin < count else (second, [origin - count])


def _through_shape_cast(maker: Operation, position: list[int], op: Operation) -> Place | None:
    source, kept = maker.value("source"), shape_of(op.result.type)
    shape = vector_type(source).shape
    if not ends_with(shape, kept) or vector_type(source).is_scalable():
        return None
    flat = flat_index(position, vector_type(maker.result).shape[: len(position)])
    return source, position_at(flat, shape[: len(shape) - len(kept)])


def _through_slice(maker: Operation, position: list[int], op: Operation) -> Place | None:
    source, offsets = maker.value("source"), [*maker.get("offsets"), *[0] * len(position)]
    if not ends_with(vector_type(source).shape, shape_of(op.result.type)):
        return None
    return source, [index + offset for index, offset in zip(position, offsets, strict=False)]


def _through_inserted_slices(maker: Operation, position: list[int], op: Operation) -> Place | None:
    kept = shape_of(op.result.type)
    found = block_in_inserts(
        maker.result, position + [0] * len(kept), [*[1] * len(position), *kept]
    )
    if found is None or not ends_with(vector_type(found[0]).shape, kept):
        return None
    return found[0], found[1][: len(found[1]) - len(kept)]


def _through_elements(maker: Operation, position: list[int], op: Operation) -> Place | None:
    if isinstance(op.result.type, VectorType):
        return None
    return maker.operand_at(flat_index(position, vector_type(maker.result).shape)), []


_ORIGINS: dict[str, Callable[[Operation, list[int], Operation], Place | None]] = {
    "vector.extract": _through_extract,
    "vector.insert": _through_inserts,
    "vector.transpose": _through_inserts,
    "vector.shuffle": _through_shuffle,
    "vector.shape_cast": _through_shape_cast,
    "vector.extract_strided_slice": _through_slice,
    "vector.insert_strided_slice": _through_inserted_slices,
    "vector.from_elements": _through_elements,
}


def _through_broadcast(op: Operation) -> Place | None:
    source, kept = broadcast_source(op.operand_at(0)), shape_of(op.result.type)
    if source is None or not ends_with(shape_of(source.type), kept):
        return None
    shape, position = shape_of(source.type), position_of(op)
    depth = len(shape) - len(kept)
    pairs = zip(shape, position[len(position) - depth :], strict=False)
    place = source, [0 if size == 1 else index for size, index in pairs]
    return place if not isinstance(source.type, VectorType) or _scales_alike(source, op) else None


def _scales_alike(source: Value, op: Operation) -> bool:
    type = op.result.type
    kept = type.scalable if isinstance(type, VectorType) else ()
    return ends_with(vector_type(source).scalable, kept)


def _extracted_constant(op: Operation, constant: Attribute | None) -> Attribute | None:
    lanes, position, type = lanes_of(constant), static_position(op), op.result.type
    if lanes is not None and len(lanes) == 1:
        return from_lanes(type, list(lanes))
    if lanes is None or position is None:
        return None
    start = flat_index(position, op.type_of("source").shape)
    count = lane_count(type)
    return from_lanes(type, list(lanes[start : start + count]))


@EXTRACT.folder
def fold_extract(op: Operation, constants: Constants) -> Operation | Value | Attribute | None:
    source = op.operand_at(0)
    if source.type is op.result.type:
        return source
    absorbed = absorb_constant_position(op, vector_type(source)) if op.operand_count() > 1 else None
    if constants[0] is POISON or POISON_INDEX in op.get("static_position"):
        return POISON
    maker, position = source.op, static_position(op)
    if constants[0] is not None or maker is None:
        return _extracted_constant(op, constants[0]) or absorbed
    place = _through_broadcast(op)
    if place is None and position is not None and maker.name in _ORIGINS:
        place = _ORIGINS[maker.name](maker, position, op)
    if place is None or place[0] is source:
        return absorbed
    if place[0].type is op.result.type:
        return place[0]
    op.set_operand(0, place[0])
    set_position(op, place[1])
    return op


@PATTERNS.on(EXTRACT.name)
def broadcast_less(op: Operation, b: Rewriter) -> Value | None:
    source = broadcast_source(op.value("source"))
    if source is None or not can_broadcast(source.type, op.result.type):
        return None
    return broadcast(b, source, op.result.type)


@PATTERNS.on(EXTRACT.name)
def extract_only_row(op: Operation, b: Rewriter) -> Value | None:
    source = op.value("source")
    if static_position(op) is None or not same_lane_count(source.type, op.result.type):
        return None
    return shape_cast(b, source, op.result.type)


@PATTERNS.on(EXTRACT.name)
def row_of_inserted_lane(op: Operation, b: Rewriter) -> Value | None:
    """A row of one lane has nothing but what was inserted into it."""
    maker, type = op.value("source").defined_by("vector.insert"), op.result.type
    if maker is None or not isinstance(type, VectorType) or type.is_scalable():
        return None
    read, written = static_position(op), static_position(maker)
    if type.element_count() > 1 or read is None or written is None or read != written[: len(read)]:
        return None
    return broadcast(b, maker.value("valueToStore"), type)


@PATTERNS.on(EXTRACT.name)
def row_of_elements(op: Operation, b: Rewriter) -> Value | None:
    maker, position = op.value("source").defined_by("vector.from_elements"), static_position(op)
    if maker is None or position is None or not isinstance(op.result.type, VectorType):
        return None
    start = flat_index(position, op.type_of("source").shape)
    elements = maker.operands[start : start + op.result.type.element_count()]
    return b.value(maker.name, elements, result=op.result.type)
