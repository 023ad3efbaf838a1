"""Making vectors, and moving their lanes about."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from barrierc.dialects.common.mixed import Mixed, merge
from barrierc.ir.builtin.types import I1, I64
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.models import model
from barrierc.simulator.models.llvm.aggregates import extracted_lane, inserted_lane, shuffled
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.arithmetic import arithmetic, comparison
from barrierc.simulator.values.numbers import Array, shape_of, width_of, wrapped
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.unknown import Datum, broadcast, rearranged, stacked, unstacked

_EVERY_THREAD = slice(None)


def moved(c: Compiler, move: Callable[..., Array], *operands: Operand) -> Register:
    return c.pure(partial(rearranged, move), *operands)


def reshaped(c: Compiler, vector: Operand, shape: Sequence[int]) -> Register:
    return moved(c, lambda array: array.reshape(len(array), *shape), vector)


def transposed(c: Compiler, vector: Operand, order: Sequence[int]) -> Register:
    if list(order) == sorted(order):
        return c.register(vector)
    axes = [0, *[at + 1 for at in order]]
    return moved(c, lambda array: array.transpose(axes), vector)


def steps_along(shape: Sequence[int], axis: int) -> Array:
    """Each lane's 64-bit position along an axis, to be broadcast against vectors of this shape."""
    extents = [size if at == axis else 1 for at, size in enumerate(shape)]
    return np.arange(shape[axis], dtype=np.uint64).reshape(1, *extents)


def _part(c: Compiler, vector: Operand, place: Sequence[int | slice]) -> Register:
    index = (_EVERY_THREAD, *place)
    return moved(c, lambda array: array[index], vector)


def _replaced(
    c: Compiler, vector: Operand, part: Operand, place: Sequence[int | slice]
) -> Register:
    index = (_EVERY_THREAD, *place)

    def replace(array: Array, new: Array) -> Array:
        result = array.repeat(len(new), 0) if len(array) < len(new) else array.copy()
        result[index] = new
        return result

    return moved(c, replace, vector, part)


def _position(op: Operation) -> list[Mixed]:
    """A poison index is -1, for which the last lane will do."""
    return merge(op.get("static_position"), op.group("dynamic_position"))


def _extracted(c: Compiler, vector: Operand, at: Mixed) -> Register:
    return c.pure(extracted_lane, vector, at) if isinstance(at, Value) else _part(c, vector, [at])


@model("vector.extract")
def extract(op: Operation, c: Compiler) -> None:
    part = c.register(op.value("source"))
    if op.group("dynamic_position"):
        for at in _position(op):
            part = _extracted(c, part, at)
        c.define(part)
    else:
        c.define(_part(c, part, op.get("static_position")))


@model("vector.insert")
def insert(op: Operation, c: Compiler) -> None:
    value, whole = op.value("valueToStore"), op.value("dest")

    def inserted(vector: Operand, position: list[Mixed]) -> Register:
        if not position:
            return c.register(value)
        part = inserted(_extracted(c, vector, position[0]), position[1:])
        return c.pure(inserted_lane, vector, part, c.index(position[0]))

    if op.group("dynamic_position"):
        c.define(inserted(whole, _position(op)))
    else:
        c.define(_replaced(c, whole, value, op.get("static_position")))


@model("vector.extract_strided_slice")
def extract_slice(op: Operation, c: Compiler) -> None:
    spans = zip(op.get("offsets"), op.get("sizes"))
    c.define(_part(c, op.value("source"), [slice(start, start + size) for start, size in spans]))


@model("vector.insert_strided_slice")
def insert_slice(op: Operation, c: Compiler) -> None:
    value, offsets = op.value("valueToStore"), op.get("offsets")
    shape = shape_of(value.type)
    leading = len(offsets) - len(shape)
    spans = [slice(start, start + size) for start, size in zip(offsets[leading:], shape)]
    c.define(_replaced(c, op.value("dest"), value, [*offsets[:leading], *spans]))


@model("vector.broadcast")
def broadcast_op(op: Operation, c: Compiler) -> None:
    c.define(c.pure(broadcast, op.operands[0], shape_of(op.result.type)))


@model("vector.shuffle")
def shuffle(op: Operation, c: Compiler) -> None:
    vectors = [each if shape_of(each.type) else reshaped(c, each, [1]) for each in op.operands]
    c.define(c.pure(shuffled, op.get("mask"), *vectors))


@model("vector.from_elements")
def from_elements(op: Operation, c: Compiler) -> None:
    flat = c.pure(lambda *elements: stacked(elements), *op.operands)
    shape = shape_of(op.result.type)
    c.define(flat if len(shape) == 1 else reshaped(c, flat, shape))


@model("vector.to_elements")
def to_elements(op: Operation, c: Compiler) -> None:
    elements = c.pure(unstacked, reshaped(c, op.operands[0], [len(op.results)]))
    for at, result in enumerate(op.results):
        c.bind(result, c.member(elements, at))


@model("vector.shape_cast")
def shape_cast(op: Operation, c: Compiler) -> None:
    c.define(reshaped(c, op.operands[0], shape_of(op.result.type)))


@model("vector.bitcast")
def bitcast(op: Operation, c: Compiler) -> None:
    c.define(c.pure(caster(op.operands[0].type, op.result.type), op.operands[0]))


@model("vector.transpose")
def transpose(op: Operation, c: Compiler) -> None:
    c.define(transposed(c, op.operands[0], op.get("permutation")))


@model("vector.interleave")
def interleave(op: Operation, c: Compiler) -> None:
    shape = shape_of(op.result.type)

    def alternate(left: Array, right: Array) -> Array:
        return np.stack(np.broadcast_arrays(left, right), -1).reshape(-1, *shape)

    c.define(moved(c, alternate, *op.operands))


@model("vector.deinterleave")
def deinterleave(op: Operation, c: Compiler) -> None:
    source = op.operands[0]
    rows = [slice(None)] * (len(shape_of(source.type)) - 1)
    for first, result in enumerate(op.results):
        c.bind(result, _part(c, source, [*rows, slice(first, None, 2)]))


@model("vector.step")
def step(op: Operation, c: Compiler) -> None:
    c.define(wrapped(steps_along(shape_of(op.result.type), 0), width_of(op.result.type)))


def leading_block(shape: Sequence[int], sizes: Sequence[Datum]) -> Datum:
    """A mask of the lanes below these signed sizes."""
    mask, single = np.ones((1, *shape), bool), (1,) * len(shape)
    for axis, size in enumerate(sizes):
        is_below = comparison("slt", I64)(steps_along(shape, axis), broadcast(size, single))
        mask = arithmetic("and", I1)(mask, is_below)
    return mask


@model("vector.create_mask vector.constant_mask")
def create_mask(op: Operation, c: Compiler) -> None:
    shape = shape_of(op.result.type)
    sizes = [c.index(each) for each in op.operands or op.get("mask_dim_sizes")]
    mask = c.pure(leading_block, shape or (1,), sizes)
    c.define(mask if shape else reshaped(c, mask, ()))
