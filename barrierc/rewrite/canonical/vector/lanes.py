"""Simplifies the ops that put vectors together or take them apart."""

from __future__ import annotations

from functools import cache
from math import prod

from barrierc.dialects.ub import POISON
from barrierc.dialects.vector.lanes import BROADCAST, INSERT, POISON_INDEX, SHUFFLE
from barrierc.ir.builtin.elements import dense_elements
from barrierc.ir.builtin.shaped import VectorType, lane_width
from barrierc.ir.dialect import op_named
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    poison,
    positions,
    shape_cast,
    shape_of,
    vector_type,
)
from barrierc.rewrite.canonical.vector.queries import (
    LARGEST_COPY,
    LARGEST_EDIT,
    absorb_constant_position,
    all_lanes,
    can_broadcast,
    ends_with,
    flat_index,
    respread,
    same_lane_count,
    splat_source,
    static_position,
)
from barrierc.rewrite.constants import Constants, integer_in
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns, Rewriter
from barrierc.semantics.integers import COMPARISONS, UNSIGNED

PATTERNS = Patterns()

Folded = Operation | Value | Attribute | None


def _same_position(first: Operation, second: Operation) -> bool:
    same_numbers = first.attribute("static_position") is second.attribute("static_position")
    return same_numbers and first.operands[2:] == second.operands[2:]


@INSERT.folder
def fold_insert(op: Operation, constants: Constants) -> Folded:
    part, type = op.operand_at(0), vector_type(op.result)
    if part.type is type:
        return part
    absorbed = absorb_constant_position(op, type) if op.operand_count() > 2 else None
    earlier = op.operand_at(1).defined_by(INSERT.name)
    if earlier is not None and earlier is not op and _same_position(earlier, op):
        op.set_operand(1, earlier.value("dest"))
        return op
    if POISON_INDEX in op.get("static_position"):
        return POISON
    position = None if constants[0] is None else static_position(op)
    if position is None or (type.element_count() > LARGEST_COPY and not op.result.has_one_use()):
        return absorbed
    new = all_lanes(constants[0])
    lanes = None if new is None else all_lanes(constants[1])
    if new is None or lanes is None:
        return absorbed
    start = flat_index(position, type.shape)
    lanes[start : start + len(new)] = new
    return dense_elements(type, lanes)


@PATTERNS.on(INSERT.name)
@shallow()
def insert_only_row(op: Operation, b: Rewriter) -> Value | None:
    part = op.operand_at(0)
    if not same_lane_count(part.type, op.result.type):
        return None
    return broadcast(b, part, op.result.type)


@PATTERNS.on(INSERT.name, "vector.insert_strided_slice", SHUFFLE.name)
@shallow(BROADCAST.name)
def mix_splats(op: Operation, b: Rewriter) -> Value | None:
    if op.operand_at(0).defined_by(BROADCAST.name) is None:
        return None
    scalar = splat_source(op.operand_at(0), op.operand_at(1))
    return None if scalar is None else broadcast(b, scalar, op.result.type)


@cache
def _lanes_written(insert: Signature) -> range | None:
    position, shape = static_position(insert), insert.type_of("dest").shape
    if position is None:
        return None
    start = flat_index(position, shape)
    return range(start, start + prod(shape[len(position) :]))


@PATTERNS.on(INSERT.name)
def insert_every_lane(op: Operation, b: Rewriter) -> Value | None:
    """A chain of inserts that leaves nothing of the first vector lists the elements."""
    for user in op.result.users():
        if user.definition is INSERT and user.operand_at(1) is op.result:
            return None  # wait for the end of the chain
    type = vector_type(op.result)
    count = type.element_count()
    if type.is_scalable() or count > LARGEST_EDIT:
        return None
    parts: list[tuple[int, Value]] = []
    covered: set[int] = set()
    link: Operation | None = op
    while len(covered) < count:
        if link is None or len(parts) > LARGEST_EDIT:
            return None
        written = _lanes_written(link.signature)
        if written is None or (link is not op and not link.result.has_one_use()):
            return None
        covered.update(written)
        parts.append((written.start, link.operand_at(0)))
        link = link.operand_at(1).defined_by(INSERT.name)
    elements = [op.result] * len(covered)
    for start, part in reversed(parts):
        is_row = isinstance(part.type, VectorType)
        lanes = b.create("vector.to_elements", part).results if is_row else [part]
        elements[start : start + len(lanes)] = lanes
    return b.value("vector.from_elements", elements, result=type)


@BROADCAST.folder
def fold_broadcast(op: Operation, constants: Constants) -> Folded:
    source, type = op.value("source"), vector_type(op.result)
    if source.type is type:
        return source
    cast = source.defined_by("vector.shape_cast")
    if cast is not None and can_broadcast(cast.type_of("source"), type):
        shapes = sorted([cast.type_of("source").shape, shape_of(source.type)], key=len)
        if ends_with(shapes[1], shapes[0]):
            op.set_operand(0, cast.value("source"))
            return op
    return respread(constants[0], type)


@PATTERNS.on(BROADCAST.name)
def broadcast_once(op: Operation, b: Rewriter) -> Value | None:
    earlier = op.value("source").defined_by(BROADCAST.name)
    return None if earlier is None else broadcast(b, earlier.value("source"), op.result.type)


@PATTERNS.on(BROADCAST.name)
def broadcast_without_repeats(op: Operation, b: Rewriter) -> Value | None:
    source = op.value("source")
    if not same_lane_count(source.type, op.result.type):
        return None
    return shape_cast(b, source, op.result.type)


@SHUFFLE.folder
def fold_shuffle(op: Operation, constants: Constants) -> Folded:
    first, second = op.operands
    if vector_type(first).rank == 0:
        return None
    mask, count = list(op.get("mask")), vector_type(first).shape[0]
    for start, operand in ((0, first), (count, second)):
        if operand.type is op.result.type and mask == list(range(start, start + len(mask))):
            return operand
    if constants[0] is POISON and constants[1] is POISON:
        return POISON
    live = [POISON_INDEX if constants[at >= count] is POISON else at for at in mask]
    if live != mask:
        op.set_attribute("mask", live)
        return op
    return _shuffled_constant(op, constants, count) if vector_type(first).rank == 1 else None


def _shuffled_constant(op: Operation, constants: Constants, count: int) -> Attribute | None:
    first, second = [[] if each is POISON else all_lanes(each) for each in constants]
    if first is None or second is None:
        return None
    lanes = dict(enumerate(first)) | dict(enumerate(second, count))
    filler = (first or second)[0]  # any number will do for poison
    return dense_elements(vector_type(op.result), [lanes.get(at, filler) for at in op.get("mask")])


@PATTERNS.on(SHUFFLE.name)
def shuffle_by_simpler_op(op: Operation, b: Rewriter) -> Value | None:
    (first, second), mask = op.operands, list(op.get("mask"))
    type = vector_type(first)
    if type.rank == 0 and mask in ([0], [1]):
        return broadcast(b, op.operand_at(mask[0]), op.result.type)
    if type.rank != 1 or second.type is not type or len(mask) != 2 * type.shape[0]:
        return None
    if mask[::2] + mask[1::2] != list(range(len(mask))):
        return None
    return b.value("vector.interleave", first, second)


@PATTERNS.on(SHUFFLE.name)
def forget_unused_operand(op: Operation, b: Rewriter) -> Operation | None:
    count = (op.type_of("v1").shape or (1,))[0]
    used = {at >= count for at in op.get("mask") if at != POISON_INDEX}
    for at, operand in enumerate(op.operands):
        if bool(at) not in used and operand.defined_by("ub.poison") is None:
            op.set_operand(at, poison(b, operand.type))
            return op
    return None


@op_named("vector.from_elements").folder
def fold_from_elements(op: Operation, constants: Constants) -> Folded:
    type, parts = vector_type(op.result), op.operand_at(0).defined_by("vector.to_elements")
    if parts is not None and parts.results == op.operands and parts.type_of("source") is type:
        return parts.value("source")
    if None in constants:
        return None
    lanes = [all_lanes(each) for each in constants]
    known = [each[0] for each in lanes if each is not None]
    return dense_elements(type, known) if len(known) == len(lanes) else None


@PATTERNS.on("vector.from_elements")
def repeat_one_element(op: Operation, b: Rewriter) -> Value | None:
    return broadcast(b, op.operand_at(0), op.result.type) if len(set(op.operands)) == 1 else None


@PATTERNS.on("vector.from_elements")
def reshape_extracted_elements(op: Operation, b: Rewriter) -> Value | None:
    """All the lanes of some part of one vector, in order, are that part."""
    first, count = op.operand_at(0).defined_by("vector.extract"), op.operand_count()
    start = None if first is None else static_position(first)
    if first is None or start is None or first.type_of("source").is_scalable():
        return None
    source, shape = first.value("source"), first.type_of("source").shape
    depth = next((at for at in range(len(shape), -1, -1) if prod(shape[at:]) == count), None)
    if depth is None:
        return None
    for element, rest in zip(op.operands, positions(shape[depth:]), strict=True):
        maker = element.defined_by("vector.extract")
        if maker is None or maker.value("source") is not source:
            return None
        if static_position(maker) != [*start[:depth], *rest]:
            return None
    part = b.fold("vector.extract", source, [], static_position=start[:depth])
    return shape_cast(b, part, op.result.type)


@op_named("vector.to_elements").folder
def fold_to_elements(op: Operation, constants: Constants) -> list[Value] | Operation | None:
    source = op.value("source")
    maker, cast = source.defined_by("vector.from_elements"), source.defined_by("vector.shape_cast")
    if maker is not None:
        return maker.operands
    if cast is not None:
        op.set_operand(0, cast.value("source"))
        return op
    scalar = splat_source(source)
    return None if scalar is None else [scalar] * len(op.results)


@PATTERNS.on("vector.to_elements")
def elements_of_broadcast(op: Operation, b: Rewriter) -> list[Value] | None:
    maker = op.value("source").defined_by(BROADCAST.name)
    if maker is None or not isinstance(maker.type_of("source"), VectorType):
        return None
    small, large = maker.type_of("source").shape, op.type_of("source").shape
    elements = b.create(op.name, maker.value("source")).results
    origins = (zip(at[len(large) - len(small) :], small, strict=True) for at in positions(large))
    return [elements[flat_index([at % size for at, size in each], small)] for each in origins]


@PATTERNS.on("vector.interleave")
def rejoin_halves(op: Operation, b: Rewriter) -> Value | None:
    maker = op.value("lhs").defined_by("vector.deinterleave")
    return maker.value("source") if maker is not None and maker.results == op.operands else None


@PATTERNS.on("vector.step")
def decide_comparisons(op: Operation, b: Rewriter) -> Operation | None:
    """Comparing each lane's number with a bound gives one answer, if the bound lies outside."""
    type, changed = vector_type(op.result), None
    last, width = type.shape[0] - 1, lane_width(type)
    if type.is_scalable() or last >> width:
        return None
    for user in op.result.users():
        if user.name != "arith.cmpi" or user.get("predicate").startswith("s"):
            continue
        bound, holds = integer_in(user.value("rhs")), COMPARISONS[user.get("predicate")]
        if bound is None:
            continue
        answers = {holds(at, bound, width) for at in (0, last, min(last, UNSIGNED(bound, width)))}
        if len(answers) == 1:
            b.start_at(user)
            b.replace(user, constant(b, answers.pop(), user.result.type))
            changed = op
    return changed
