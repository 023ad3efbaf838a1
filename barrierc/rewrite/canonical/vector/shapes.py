"""Simplifies shape casts, bit casts and transposes."""

from __future__ import annotations

from barrierc.dialects.vector.shapes import BITCAST, SHAPE_CAST, TRANSPOSE
from barrierc.dialects.vector.types import dimensions
from barrierc.ir.builtin.elements import dense_elements, lanes_of
from barrierc.ir.builtin.types import F16, F32, IntegerType, bit_width
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    positions,
    shape_cast,
    shape_of,
    vector_type,
)
from barrierc.rewrite.canonical.vector.queries import (
    can_broadcast,
    flat_index,
    respread,
)
from barrierc.rewrite.constants import WIDEST_FOLDED, Constants
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()
TRANSPOSE_CHAINS = Patterns()  # the lowering wants these too


def keeps_order(transpose: Operation) -> bool:
    """Whether it moves only dimensions of one lane."""
    sizes = dimensions(transpose.type_of("vector"))
    moved = [axis for axis in transpose.get("permutation") if sizes[axis] != (1, False)]
    return moved == sorted(moved)


@SHAPE_CAST.folder
def fold_shape_cast(op: Operation, constants: Constants) -> Operation | Value | Attribute | None:
    source, type = op.value("source"), vector_type(op.result)
    if source.type is type:
        return source
    earlier = source.defined_by(SHAPE_CAST.name) or source.defined_by(TRANSPOSE.name)
    if earlier is not None and (earlier.name == op.name or keeps_order(earlier)):
        op.set_operand(0, earlier.operand_at(0))
        return op
    lanes = lanes_of(constants[0])
    return respread(constants[0], type) if lanes is None else dense_elements(type, lanes)


@PATTERNS.on(SHAPE_CAST.name)
def reshape_broadcast(op: Operation, b: Rewriter) -> Value | None:
    maker = op.value("source").defined_by("vector.broadcast")
    if maker is None or not can_broadcast(maker.type_of("source"), op.result.type):
        return None
    # The lanes keep their order if each dimension of the source spans as many as before.
    small = shape_of(maker.type_of("source"))
    depth = max((len(small) - axis for axis, size in enumerate(small) if size != 1), default=0)
    if depth and op.type_of("source").shape[-depth:] != shape_of(op.result.type)[-depth:]:
        return None
    return broadcast(b, maker.value("source"), op.result.type)


@PATTERNS.on(SHAPE_CAST.name)
def reshape_elements(op: Operation, b: Rewriter) -> Value | None:
    maker = op.value("source").defined_by("vector.from_elements")
    return None if maker is None else b.value(maker.name, maker.operands, result=op.result.type)


@BITCAST.folder
def fold_bitcast(op: Operation, constants: Constants) -> Operation | Value | Attribute | None:
    source, type = op.value("source"), vector_type(op.result)
    if source.type is type:
        return source
    earlier = source.defined_by(BITCAST.name)
    if earlier is not None:
        op.set_operand(0, earlier.value("source"))
        return op
    lanes, elements = lanes_of(constants[0]), (vector_type(source).element, type.element)
    if lanes is None or len(lanes) != 1:
        return None
    narrow, wide = map(bit_width, elements)
    on_integers = all(isinstance(each, IntegerType) for each in elements)
    if wide > WIDEST_FOLDED:
        return None
    if not (on_integers or elements == (F16, F32)) or narrow >= wide or wide % narrow:
        return None
    bits = lanes[0] % (1 << narrow)
    return dense_elements(type, [sum(bits << shift for shift in range(0, wide, narrow))])


@TRANSPOSE.folder
@shallow()
def fold_transpose(op: Operation, constants: Constants) -> Value | Attribute | None:
    source, type = op.value("vector"), vector_type(op.result)
    uniform = respread(constants[0], type)
    return source if uniform is None and source.type is type and keeps_order(op) else uniform


@TRANSPOSE_CHAINS.on(TRANSPOSE.name, benefit=2)
def transpose_once(op: Operation, b: Rewriter) -> Value | None:
    earlier = op.value("vector").defined_by(TRANSPOSE.name)
    if earlier is None:
        return None
    order = [earlier.get("permutation")[axis] for axis in op.get("permutation")]
    return b.value(op.name, earlier.value("vector"), result=op.result.type, permutation=order)


@PATTERNS.on(TRANSPOSE.name)
def transpose_elements(op: Operation, b: Rewriter) -> Value | None:
    maker = op.value("vector").defined_by("vector.from_elements")
    if maker is None:
        return None
    order, shape = op.get("permutation"), op.type_of("vector").shape
    origins = (sorted(zip(order, at, strict=True)) for at in positions(shape_of(op.result.type)))
    elements = [maker.operand_at(flat_index([at for _, at in each], shape)) for each in origins]
    return b.value(maker.name, elements, result=op.result.type)


@PATTERNS.on(TRANSPOSE.name)
def transpose_broadcast(op: Operation, b: Rewriter) -> Value | None:
    """Nothing changes if repeated dimensions move only among their repeated neighbours."""
    maker = op.value("vector").defined_by("vector.broadcast")
    if maker is None or not can_broadcast(maker.type_of("source"), op.result.type):
        return None
    order, small = op.get("permutation"), shape_of(maker.type_of("source"))
    for axis, size in enumerate(small, len(order) - len(small)):
        if size != 1 and (order[axis] != axis or max(order[: axis + 1]) != axis):
            return None
    return broadcast(b, maker.value("source"), op.result.type)


@PATTERNS.on(TRANSPOSE.name)
def transpose_reshaped(op: Operation, b: Rewriter) -> Value | None:
    earlier = op.value("vector").defined_by(SHAPE_CAST.name)
    if earlier is None or not keeps_order(op):
        return None
    return shape_cast(b, earlier.value("source"), op.result.type)
