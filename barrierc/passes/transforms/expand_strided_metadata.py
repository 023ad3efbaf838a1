"""Turns views of memrefs into arithmetic on the offset, sizes and strides of their source.

%v = memref.subview %m[%i] [4] [1]    %base, %offset, ... = memref.extract_strided_metadata %m
                                  =>  %0 = affine.apply ()[s0, s1] -> (s0 + s1) ()[%offset, %i]
                                      %v = memref.reinterpret_cast %base to offset: [%0], ...
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from barrierc.dialects.common.mixed import Mixed, index_values, merge
from barrierc.dialects.memref.layouts import (
    is_plain,
    is_strided,
    kept_by_subview,
    layout_of,
    plain_type,
    slice_of,
)
from barrierc.ir.builtin.affine_expressions import AffineExpr, symbol
from barrierc.ir.builtin.shaped import DYNAMIC
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.affine.compose import evaluate, product_of
from barrierc.rewrite.canonical.memref.access import memref_type
from barrierc.rewrite.canonical.memref.views import create_slice, has_long_chain, metadata_of
from barrierc.rewrite.greedy import GreedyConfig, rewrite_greedily
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter

EXTRACT = "memref.extract_strided_metadata"
SAME_POINTER = ("memref.subview", "memref.reinterpret_cast")

RULES = Patterns()


def run(root: Operation, options: Mapping[str, object]) -> None:
    rewrite_greedily(root, RULES, GreedyConfig(top_down=has_long_chain(root, VIEWS)))


class Metadata:
    def __init__(
        self, base: Value, offset: Mixed, sizes: Sequence[Mixed], strides: Sequence[Mixed]
    ) -> None:
        self.base = base
        self.offset = offset
        self.sizes = sizes
        self.strides = strides


def _of_source(view: Operation, b: Rewriter) -> Metadata:
    extract = b.create(EXTRACT, view.operands[0])
    offsets, sizes, strides = metadata_of(extract)
    return Metadata(extract.results[0], offsets[0], sizes, strides)


def linear_offset(
    b: Rewriter, start: Mixed, indices: Sequence[Mixed], strides: Sequence[Mixed]
) -> Mixed:
    symbols = [start]
    for pair in zip(indices, strides, strict=True):
        symbols += pair
    return evaluate(b, _position(len(indices)), symbols)


@cache
def _position(rank: int) -> AffineExpr:
    """Of an offset, and then an index and a stride for each dimension."""
    position: AffineExpr = symbol(0)
    for axis in range(rank):
        position += symbol(2 * axis + 1) * symbol(2 * axis + 2)
    return position


def _of_subview(view: Operation, b: Rewriter) -> Metadata:
    source = _of_source(view, b)
    offsets, sizes, steps = slice_of(view)
    strides = [product_of(b, pair) for pair in zip(steps, source.strides, strict=True)]
    offset = linear_offset(b, source.offset, offsets, source.strides)
    kept = kept_by_subview(view)
    return Metadata(source.base, offset, [sizes[at] for at in kept], [strides[at] for at in kept])


def _of_expansion(view: Operation, b: Rewriter) -> Metadata:
    source = _of_source(view, b)
    sizes = merge(view.get("static_output_shape"), view.group("output_shape"))
    strides: list[Mixed] = [1] * len(sizes)
    for group, stride in zip(view.get("reassociation"), source.strides, strict=True):
        for at in reversed(group):
            strides[at] = stride
            if at != group[0]:
                stride = product_of(b, [stride, sizes[at]])
    return Metadata(source.base, source.offset, sizes, strides)


def _of_collapse(view: Operation, b: Rewriter) -> Metadata:
    source = _of_source(view, b)
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    declared = layout_of(view.type_of("result"))[0]
    for group, stride in zip(view.get("reassociation"), declared, strict=True):
        sizes.append(product_of(b, [source.sizes[at] for at in group]))
        spanning = [at for at in group if source.sizes[at] != 1]
        if spanning:
            strides.append(source.strides[spanning[-1]])
        else:  # any stride will do, provided that it is as dynamic as the type says
            dynamic = [source.strides[at] for at in group if isinstance(source.strides[at], Value)]
            strides.append(dynamic[0] if stride == DYNAMIC else stride)
    return Metadata(source.base, source.offset, sizes, strides)


VIEWS = {
    "memref.subview": _of_subview,
    "memref.expand_shape": _of_expansion,
    "memref.collapse_shape": _of_collapse,
}


@RULES.on(*VIEWS)
def expand_view(op: Operation, b: Rewriter) -> Value:
    if DYNAMIC < layout_of(op.type_of("result"))[1] < 0:
        raise Decline("no memref.reinterpret_cast can have a negative offset in its type")
    found = VIEWS[op.name](op, b)
    lists = [[found.offset], found.sizes, found.strides]
    return create_slice(b, "memref.reinterpret_cast", found.base, lists, op.result.type)


def _of_whole_buffer(maker: Operation, b: Rewriter) -> Metadata | None:
    type = memref_type(maker.result)
    if not is_plain(type):
        return None
    sizes = merge(type.shape, maker.operands)
    strides = [product_of(b, sizes[at + 1 :]) for at in reversed(range(type.rank))]
    base, base_type = maker.result, plain_type(type, ())
    if type is not base_type:
        base = create_slice(b, "memref.reinterpret_cast", base, [[0], [], []], base_type)
    return Metadata(base, 0, sizes, strides[::-1])


def _of_reinterpretation(cast: Operation, b: Rewriter) -> Metadata | None:
    if not is_strided(cast.operands[0].type):
        return None
    offsets, sizes, strides = slice_of(cast)
    return Metadata(_of_source(cast, b).base, offsets[0], sizes, strides)


def _of_space_cast(cast: Operation, b: Rewriter) -> Metadata:
    found = _of_source(cast, b)
    type = plain_type(cast.type_of("dest"), ())
    found.base = b.value(cast.name, found.base, result=type)
    return found


def _of_base_buffer(extract: Operation, b: Rewriter) -> Metadata:
    return Metadata(extract.results[0], 0, [], [])


PRODUCERS = {
    **VIEWS,
    "memref.alloc": _of_whole_buffer,
    "memref.alloca": _of_whole_buffer,
    "memref.get_global": _of_whole_buffer,
    "memref.reinterpret_cast": _of_reinterpretation,
    "memref.memory_space_cast": _of_space_cast,
    "memref.assume_alignment": _of_source,
    EXTRACT: _of_base_buffer,
}


@RULES.on(EXTRACT)
def look_through_producer(op: Operation, b: Rewriter) -> list[Value] | None:
    producer = op.operands[0].op
    if producer is None or producer.name not in PRODUCERS:
        return None
    found = PRODUCERS[producer.name](producer, b)
    if found is None:
        return None
    return [found.base, *index_values(b, [found.offset, *found.sizes, *found.strides])]


@RULES.on("memref.extract_aligned_pointer_as_index")
def take_pointer_of_source(op: Operation, b: Rewriter) -> Operation | None:
    view = op.operands[0].op
    if view is None or view.name not in SAME_POINTER:
        return None
    op.set_operands(view.operands[:1])
    return op
