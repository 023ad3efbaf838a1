"""The types that views of a memref have, and which memref types may stand for which."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from barrierc.dialects.common.mixed import Mixed, merge
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, memref, strided
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation

Groups = Sequence[Sequence[int]]  # for each dimension of the lower rank, those of the higher

SLICE_LISTS = ("offsets", "sizes", "strides")


def slice_of(op: Operation) -> list[list[Mixed]]:
    """The offsets, sizes and strides of a subview or a reinterpret_cast."""
    return [merge(op.get(f"static_{name}"), op.group(name)) for name in SLICE_LISTS]


def _saturated(number: int) -> int:
    return number if DYNAMIC < number < -DYNAMIC else DYNAMIC


def times(*factors: int) -> int:
    """A product of extents, which is dynamic if one of them is and none is zero."""
    if DYNAMIC in factors and 0 not in factors:
        return DYNAMIC
    total = 1
    for factor in factors:
        total *= factor
    return _saturated(total)


def plus(*terms: int) -> int:
    return DYNAMIC if DYNAMIC in terms else _saturated(sum(terms))


def may_agree(first: int, second: int) -> bool:
    return first == second or DYNAMIC in (first, second)


def is_strided(type: Type) -> bool:
    return isinstance(type, MemRefType) and type.ranked and type.strides_and_offset() is not None


def is_plain(type: MemRefType) -> bool:
    """Whether its layout is the identity map, which `strided<[1]>` also spells."""
    return type.layout is None or type.layout is strided([1], 0)


def is_fully_static(type: MemRefType) -> bool:
    strides, offset = layout_of(type)
    return DYNAMIC not in (*type.shape, *strides, offset)


def layout_of(type: MemRefType) -> tuple[tuple[int, ...], int]:
    """The strides and offset of a type that should have them."""
    layout = type.strides_and_offset()
    if layout is None:
        raise Invalid(f"base type '{type}' is not strided", bare=True)
    return layout


def view_type(
    source: MemRefType, shape: Iterable[int], strides: Iterable[int], offset: int
) -> MemRefType:
    return memref(list(shape), source.element, strided(list(strides), offset), source.space)


def plain_type(source: MemRefType, shape: Iterable[int]) -> MemRefType:
    """A type with the identity layout."""
    return memref(list(shape), source.element, None, source.space)


def subview_type(
    source: MemRefType, offsets: Sequence[int], sizes: Sequence[int], steps: Sequence[int]
) -> MemRefType:
    """The type of a subview that keeps every dimension."""
    strides, offset = layout_of(source)
    offset = plus(offset, *map(times, offsets, strides))
    return view_type(source, sizes, map(times, strides, steps), offset)


def keeping(type: MemRefType, dimensions: Sequence[int]) -> MemRefType:
    """The type with just these dimensions, in this order."""
    strides, offset = layout_of(type)
    shape = [type.shape[at] for at in dimensions]
    return view_type(type, shape, [strides[at] for at in dimensions], offset)


def kept_dimensions(full: MemRefType, reduced: MemRefType, by_strides: bool) -> list[int] | None:
    """Which dimensions remain where `reduced` drops some of size 1; None if it does not."""
    have: list[object] = list(full.shape)
    want: list[object] = list(reduced.shape)
    if by_strides:
        have = list(zip(have, layout_of(full)[0], strict=True))
        want = list(zip(want, layout_of(reduced)[0], strict=True))
    order = list(enumerate(have))
    if by_strides and DYNAMIC not in layout_of(full)[0]:
        # Of unit dimensions with the same known stride, upstream keeps the last.
        order.reverse()
        want.reverse()
    kept: list[int] = []
    for at, dimension in order:
        if len(kept) < len(want) and dimension == want[len(kept)]:
            kept.append(at)
        elif full.shape[at] != 1:
            return None
    return sorted(kept) if len(kept) == len(want) else None


def kept_by_subview(op: Operation) -> list[int]:
    """The dimensions of a valid subview's source that its result has."""
    return list(_kept_by(op.signature))


@cache
def _kept_by(op: Signature) -> list[int]:
    full = subview_type(op.type_of("source"), *[op.get(f"static_{each}") for each in SLICE_LISTS])
    result = op.type_of("result")
    return kept_dimensions(full, result, True) or kept_dimensions(full, result, False) or []


def out_of_bounds(
    shape: Sequence[int], offsets: Sequence[int], sizes: Sequence[int], steps: Sequence[int]
) -> str:
    """What is wrong with a slice, as far as its numbers tell; empty if nothing is."""
    for at, (extent, offset, size, step) in enumerate(
        zip(shape, offsets, sizes, steps, strict=True)
    ):
        if DYNAMIC in (extent, offset):
            continue
        if offset >= extent:
            return f"offset {at} is out-of-bounds: {offset} >= {extent}"
        last = offset + (size - 1) * step
        if DYNAMIC not in (size, step) and size > 0 and last >= extent:
            return f"slice along dimension {at} runs out-of-bounds: {last} >= {extent}"
    return ""


def expanded_type(source: MemRefType, shape: Sequence[int], groups: Groups) -> MemRefType:
    if is_plain(source):
        return plain_type(source, shape)
    source_strides, offset = layout_of(source)
    strides = [1] * len(shape)
    for group, stride in zip(groups, source_strides, strict=True):
        for at in reversed(group):
            strides[at] = stride
            stride = times(stride, shape[at])
    return view_type(source, shape, strides, offset)


def collapsed_type(source: MemRefType, groups: Groups) -> MemRefType | None:
    """None where the dimensions of some group are known not to be contiguous."""
    sizes = source.shape
    extents = [[sizes[at] for at in group] for group in groups]
    shape = [DYNAMIC if DYNAMIC in each else times(*each) for each in extents]
    if is_plain(source):
        return plain_type(source, shape)
    source_strides, offset = layout_of(source)
    strides: list[int] = []
    for group in groups:
        spanning = [at for at in group if sizes[at] != 1]
        last = spanning[-1] if spanning else group[0]
        # A dynamic size may turn out to be 1, and then its stride means nothing.
        stride = DYNAMIC if sizes[last] == DYNAMIC and last != group[0] else source_strides[last]
        strides.append(stride)
        for at in reversed(group[1:]):
            stride = times(stride, sizes[at])
            if sizes[at - 1] != 1 and not may_agree(stride, source_strides[at - 1]):
                return None
    return view_type(source, shape, strides, offset)


def _extents(type: MemRefType) -> list[int] | None:
    """The sizes, the offset and the strides that matter, which those of unit dimensions do not."""
    layout = type.strides_and_offset()
    if layout is None:
        return None
    pairs = zip(type.shape, layout[0], strict=True)
    return [*type.shape, layout[1], *[DYNAMIC if size == 1 else stride for size, stride in pairs]]


def can_cast(source: MemRefType, target: MemRefType) -> bool:
    if source.element is not target.element or source.space is not target.space:
        return False
    if not (source.ranked and target.ranked):
        return True
    if source.rank != target.rank:
        return False
    if source.layout is target.layout:
        return all(map(may_agree, source.shape, target.shape))
    have, want = _extents(source), _extents(target)
    return have is not None and want is not None and all(map(may_agree, have, want))


def cast_only_forgets(source: MemRefType, target: MemRefType) -> bool:
    """Whether a cast's source says all that its result does, so that a user may take that."""
    if not (is_strided(source) and is_strided(target)):
        return False
    (strides, offset), (target_strides, target_offset) = layout_of(source), layout_of(target)
    have, want = [*source.shape, offset, *strides], [*target.shape, target_offset, *target_strides]
    return all(a != DYNAMIC or b == DYNAMIC for a, b in zip(have, want, strict=True))
