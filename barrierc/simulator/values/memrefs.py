"""A memref, as the descriptor that it is lowered to."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from barrierc.dialects.llvm.types import array, pointer, struct
from barrierc.hardware.address_spaces import address_space_of
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin import affine_expressions as affine
from barrierc.ir.builtin.affine import AffineMap
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, row_major_strides
from barrierc.ir.builtin.types import I64
from barrierc.ir.terms import Type
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.values.arithmetic import on_integers
from barrierc.simulator.values.numbers import uniform
from barrierc.simulator.values.unknown import Datum

BASE, OFFSET, SIZES, STRIDES = range(4)
HIGHEST_RANK = 32  # of one whose rank is data


class MemRef(NamedTuple):
    """`base` is the aligned pointer. The rest are 64-bit values that count elements.

    An unranked memref is the same, and its rank is the number of its sizes.
    """

    base: Datum
    offset: Datum
    sizes: tuple[Datum, ...]
    strides: tuple[Datum, ...]


def dense_strides(sizes: Sequence[Datum]) -> tuple[Datum, ...]:
    strides = [uniform(1)]
    for size in sizes[:0:-1]:
        strides.insert(0, on_integers("mul")(strides[0], size))
    return tuple(strides[: len(sizes)])


def new_memref(base: Datum, type: MemRefType, sizes: Sequence[Datum]) -> MemRef:
    """What its layout leaves open is as in a dense one."""
    stated, offset = type.strides_and_offset() or ((DYNAMIC,) * type.rank, 0)
    strides = [d if s == DYNAMIC else uniform(s) for s, d in zip(stated, dense_strides(sizes))]
    return MemRef(base, uniform(0 if offset == DYNAMIC else offset), tuple(sizes), tuple(strides))


def stored_type(type: Type) -> Type:
    """A memref lies in memory as its descriptor; any other type as itself."""
    if not isinstance(type, MemRefType):
        return type
    if not type.ranked:
        raise Unsupported("an unranked memref in memory is not modelled")
    pointers, extents = [pointer(address_space_of(type) or 0)] * 2, [array(type.rank, I64)] * 2
    return struct([*pointers, I64, *(extents if type.rank else ())])


def element_size(layout: DataLayout, type: MemRefType) -> int:
    """Each element takes whole bytes, even one of a few bits."""
    return layout.size(stored_type(type.element))


def _range_of(expression: affine.AffineExpr, shape: Sequence[int]) -> tuple[int, int]:
    if isinstance(expression, affine.Constant):
        return expression.value, expression.value
    if isinstance(expression, affine.Variable):
        return 0, shape[expression.position] - 1
    assert isinstance(expression, affine.Binary)
    left, right = _range_of(expression.left, shape), _range_of(expression.right, shape)
    if expression.operator == affine.MOD:
        return 0, right[1] - 1
    ends = [affine.compute(expression.operator, a, b) or 0 for a in left for b in right]
    return min(ends), max(ends)


def linear_layout(type: MemRefType) -> tuple[AffineMap, int]:
    """For a layout that is not strided: the map to an element's position, and how many there are.

    As in `--normalize-memrefs`, the layout's results index a dense array that just holds them.
    """
    layout = type.layout
    if not isinstance(layout, AffineMap) or layout.symbol_count or not type.is_static():
        raise Unsupported(f"the layout of {type} is not modelled")
    extents = [_range_of(each, type.shape)[1] + 1 for each in layout.results]
    position: affine.AffineExpr = affine.constant(0)
    for result, stride in zip(layout.results, row_major_strides(extents)):
        position += result * stride
    return layout.with_results([position]), prod(extents)


def extent_in_bytes(layout: DataLayout, type: MemRefType, sizes: Sequence[int]) -> int:
    """How much memory `new_memref` spans with these sizes."""
    stated = type.strides_and_offset()
    if stated is None:
        return linear_layout(type)[1] * element_size(layout, type)
    dense = [prod(sizes[at + 1 :]) for at in range(len(sizes))]
    strides = [d if s == DYNAMIC else s for s, d in zip(stated[0], dense)]
    last = sum((size - 1) * max(stride, 0) for size, stride in zip(sizes, strides))
    offset = 0 if stated[1] == DYNAMIC else stated[1]
    return (offset + last + 1) * element_size(layout, type) if all(sizes) else 0
