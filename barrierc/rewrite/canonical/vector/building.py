"""Short ways to make the vector ops that rewrites are built from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product

from barrierc.dialects.arith.attributes import INTEGER_LIKE
from barrierc.dialects.arith.ops import OP_COMPUTING
from barrierc.dialects.common.mixed import Mixed, dynamic_part, merge, static_part
from barrierc.dialects.vector.types import combines, dimensions, with_dimensions
from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.semantics.operations import combiner


def vector_type(value: Value) -> VectorType:
    assert isinstance(value.type, VectorType)
    return value.type


def shape_of(type: Type) -> tuple[int, ...]:
    return type.shape if isinstance(type, VectorType) else ()


def inner(type: VectorType, depth: int = 1) -> VectorType:
    """The type without its first `depth` dimensions."""
    return with_dimensions(dimensions(type)[depth:], type.element)


def positions(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    return product(*map(range, shape))


def position_of(op: Operation, dynamic: Sequence[Value] | None = None) -> list[Mixed]:
    """That of an extract or insert. `dynamic` stands in for its own index operands."""
    values = op.group("dynamic_position") if dynamic is None else dynamic
    return merge(op.get("static_position"), values)


def is_masked(op: Operation) -> bool:
    parent = op.parent()
    return parent is not None and parent.name == "vector.mask"


def transferred(op: Operation) -> VectorType:
    """The type of the vector that a transfer reads or writes."""
    is_write = "valueToStore" in op.definition.operands
    return vector_type(op.value("valueToStore") if is_write else op.result)


def poison(b: Builder, type: Type) -> Value:
    return b.value("ub.poison", result=type)


def extract(b: Builder, source: Value, *position: Mixed) -> Value:
    dynamic, static = dynamic_part(position), static_part(position)
    return b.value("vector.extract", source, dynamic, static_position=static)


def insert(b: Builder, part: Value, whole: Value, *position: Mixed) -> Value:
    dynamic, static = dynamic_part(position), static_part(position)
    return b.value("vector.insert", part, whole, dynamic, static_position=static)


def stack(b: Builder, blank: Value, make_row: Callable[[int], Value]) -> Value:
    """Fill a vector along its first dimension."""
    for at in range(vector_type(blank).shape[0]):
        blank = insert(b, make_row(at), blank, at)
    return blank


def broadcast(b: Builder, source: Value, type: Type) -> Value:
    return b.value("vector.broadcast", source, result=type)


def shape_cast(b: Builder, source: Value, type: Type) -> Value:
    return b.value("vector.shape_cast", source, result=type)


def transpose(b: Builder, source: Value, order: Sequence[int]) -> Value:
    result = _transposed(vector_type(source), tuple(order))
    return b.value("vector.transpose", source, result=result, permutation=list(order))


@cache
def _transposed(type: VectorType, order: tuple[int, ...]) -> VectorType:
    sizes = dimensions(type)
    return with_dimensions([sizes[axis] for axis in order], type.element)


def shuffle(b: Builder, first: Value, second: Value, mask: Sequence[int]) -> Value:
    return b.value("vector.shuffle", first, second, mask=list(mask))


def extract_slice(b: Builder, source: Value, offsets: Sequence[int], sizes: Sequence[int]) -> Value:
    type = vector_type(source)
    shape = [*sizes, *type.shape[len(sizes) :]]
    return b.value(
        "vector.extract_strided_slice",
        source,
        result=with_dimensions(list(zip(shape, type.scalable, strict=True)), type.element),
        offsets=offsets,
        sizes=sizes,
        strides=[1] * len(sizes),
    )


def insert_slice(b: Builder, part: Value, whole: Value, offsets: Sequence[int]) -> Value:
    strides = [1] * vector_type(part).rank
    return b.value("vector.insert_strided_slice", part, whole, offsets=offsets, strides=strides)


@cache
def has_arithmetic(kind: str, type: Type) -> bool:
    """Whether `combine` can be used. No arith op takes a signed or an unsigned integer."""
    element = element_of(type)
    is_number = isinstance(element, FloatType) or INTEGER_LIKE.accepts(type)
    return is_number and combines(kind, element)


def combine(b: Builder, kind: str, first: Value, second: Value, **flags: Any) -> Value:
    """Apply a combining kind. `flags` are for floats alone."""
    type = first.type
    on_floats = isinstance(element_of(type), FloatType)
    name = _combining_op(kind, type)
    return b.value(name, first, second, result=type, **(flags if on_floats else {}))


@cache
def _combining_op(kind: str, type: Type) -> str:
    return OP_COMPUTING[combiner(kind, type)]
