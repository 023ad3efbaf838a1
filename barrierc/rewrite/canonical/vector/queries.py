"""What folders need to know about vectors and their constants."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from barrierc.dialects.common.mixed import Mixed, dynamic_part, static_part
from barrierc.dialects.ub import POISON
from barrierc.dialects.vector.lanes import POISON_INDEX
from barrierc.dialects.vector.types import dimensions
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.elements import DenseElements, dense_elements, lanes_of
from barrierc.ir.builtin.shaped import DYNAMIC, VectorType
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.vector.building import position_of, shape_of

LONGEST_CHAIN = 256  # of inserts that one fold looks through, so that time stays linear
LARGEST_COPY = 256  # lanes of a constant that a fold may leave in two versions
LARGEST_EDIT = 4096  # lanes that a rewrite may list, where the input does not


def search_depth(part_count: int) -> int:
    """How many inserts to look through, in a vector of so many parts.

    Unrolling fills a vector part by part and then reads each, so a deep search is quadratic.
    """
    return LONGEST_CHAIN if part_count <= LONGEST_CHAIN else 8


def flat_index(position: Sequence[int], shape: Sequence[int]) -> int:
    """The number of the first lane at a position."""
    return sum(index * prod(shape[axis + 1 :]) for axis, index in enumerate(position))


def position_at(flat: int, shape: Sequence[int]) -> list[int]:
    return [flat // prod(shape[axis + 1 :]) % size for axis, size in enumerate(shape)]


def static_position(op: Operation | Signature) -> list[int] | None:
    """That of an extract or insert, unless part of it is dynamic or poison."""
    position = list(op.get("static_position"))
    return position if min(position, default=0) >= 0 else None


def set_position(op: Operation, position: Sequence[Mixed]) -> None:
    op.set_group("dynamic_position", dynamic_part(position))
    op.set_attribute("static_position", static_part(position))


def absorb_constant_position(op: Operation, whole: VectorType) -> Operation | None:
    """Make the constant indices of an extract or insert static, where they are in range."""
    if DYNAMIC not in op.get("static_position"):
        return None
    position = position_of(op)
    for axis, index in enumerate(position):
        known = constant_of(index) if isinstance(index, Value) else None
        if isinstance(known, IntegerAttr) and POISON_INDEX <= known.value < whole.shape[axis]:
            position[axis] = known.value
    if position == position_of(op):
        return None
    set_position(op, position)
    return op


def all_lanes(constant: Attribute | None) -> list[int] | None:
    """Each lane's number or bits, for a scalar or a vector of fixed and modest length."""
    lanes = lanes_of(constant)
    if lanes is None or not isinstance(constant, DenseElements):
        return None if lanes is None else list(lanes)
    type = constant.type
    is_scalable = isinstance(type, VectorType) and type.is_scalable()
    return None if is_scalable or type.element_count() > LARGEST_EDIT else list(constant.expanded())


def respread(constant: Attribute | None, type: VectorType) -> Attribute | None:
    """Poison, or a constant whose lanes are all alike, in another shape."""
    if constant is POISON:
        return POISON
    lanes = lanes_of(constant)
    return dense_elements(type, lanes) if lanes is not None and len(lanes) == 1 else None


def splat_source(*values: Value) -> Value | None:
    """The one scalar that all of these vectors are broadcast from."""
    makers = [value.defined_by("vector.broadcast") for value in values]
    sources = {None if maker is None else maker.value("source") for maker in makers}
    source = sources.pop()
    return None if sources or source is None or isinstance(source.type, VectorType) else source


def broadcast_source(value: Value) -> Value | None:
    """What a broadcast, or a shape cast that only adds leading dimensions, starts from."""
    repeater, cast = value.defined_by("vector.broadcast"), value.defined_by("vector.shape_cast")
    if repeater is not None:
        return repeater.value("source")
    if cast is not None and ends_with(shape_of(value.type), cast.type_of("source").shape):
        return cast.value("source")
    return None


def ends_with(shape: Sequence[int], suffix: Sequence[int]) -> bool:
    return len(suffix) <= len(shape) and tuple(shape[len(shape) - len(suffix) :]) == tuple(suffix)


def can_broadcast(source: Type, target: Type) -> bool:
    if not isinstance(target, VectorType) or not isinstance(source, VectorType):
        return isinstance(target, VectorType)
    pairs = zip(reversed(dimensions(source)), reversed(dimensions(target)), strict=False)
    return source.rank <= target.rank and all(old in (new, (1, False)) for old, new in pairs)


def same_lane_count(first: Type, second: Type) -> bool:
    """Whether a shape cast can turn one into the other."""
    if not (isinstance(first, VectorType) and isinstance(second, VectorType)):
        return False
    scales_alike = sum(first.scalable) == sum(second.scalable)
    return scales_alike and first.element_count() == second.element_count()
