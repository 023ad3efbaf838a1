"""Simplifies casts and strided views.

memref.subview %m[%c0] [%c4] [%c1]    =>    memref.cast (memref.subview %m[0] [4] [1])
"""

from __future__ import annotations

from collections.abc import Container, Sequence

from barrierc.dialects.common.mixed import (
    Mixed,
    dynamic_part,
    index_value,
    known,
    static_part,
    with_constants,
)
from barrierc.dialects.memref.layouts import (
    SLICE_LISTS,
    can_cast,
    is_fully_static,
    is_plain,
    keeping,
    kept_by_subview,
    layout_of,
    out_of_bounds,
    slice_of,
    subview_type,
    view_type,
)
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import dense_array
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.memref.access import (
    before_cast,
    before_forgetful_cast,
    cast_to,
    fold_casts,
    memref_type,
)
from barrierc.rewrite.constants import Constants
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

LONG_CHAIN = 16  # views, each of the one before

Lists = Sequence[Sequence[Mixed]]  # offsets, sizes and strides
Folded = Operation | Value | None


def _negatives_as_values(b: Builder, entries: Sequence[Mixed]) -> list[Mixed]:
    return [index_value(b, each) if (known(each) or 0) < 0 else each for each in entries]


def create_slice(b: Builder, name: str, source: Value, lists: Lists, type: Type) -> Value:
    # The verifier takes a negative offset or size only as a value.
    offsets, sizes, strides = lists
    lists = [_negatives_as_values(b, offsets), _negatives_as_values(b, sizes), strides]
    numbers = {
        f"static_{each}": dense_array(static_part(entries))
        for each, entries in zip(SLICE_LISTS, lists, strict=True)
    }
    return b.value(name, source, *map(dynamic_part, lists), result=type, extra=numbers)


def _prefer_type(type: MemRefType, lists: Lists) -> list[list[Mixed]]:
    """The lists, with the numbers that the type knows."""
    strides, offset = layout_of(type)
    return [
        [entry if number == DYNAMIC else number for number, entry in zip(*pair, strict=True)]
        for pair in zip(([offset], type.shape, strides), lists, strict=True)
    ]


def metadata_of(extract: Operation) -> list[list[Mixed]]:
    """The offset, as a list, the sizes and the strides that an extract_strided_metadata gives."""
    results = [extract.group(name) for name in ("offset", "sizes", "strides")]
    return _prefer_type(extract.type_of("source"), results)


def _with_constants(lists: Lists) -> list[list[Mixed]]:
    offsets, sizes, strides = lists
    return [with_constants(offsets, 0), with_constants(sizes, 0), with_constants(strides)]


def _set_source(op: Operation, source: Value) -> Operation:
    op.set_operand(0, source)
    return op


def _all_equal(entries: Sequence[Mixed], number: int) -> bool:
    return all(known(entry) == number for entry in entries)


@op_named("memref.cast").folder
def fold_cast(op: Operation, constants: Constants) -> Folded:
    source, result = op.operands[0], memref_type(op.result)
    if source.type is result:
        return source
    return fold_casts(op, constants) if can_cast(memref_type(before_cast(source)), result) else None


@op_named("memref.memory_space_cast").folder
def fold_space_cast(op: Operation, constants: Constants) -> Folded:
    source = op.operands[0]
    inner = source.defined_by(op.name)
    if inner is not None:
        return _set_source(op, inner.operands[0])
    return source if source.type is op.result.type else None


@op_named("memref.assume_alignment").folder
def fold_repeated_assumption(op: Operation, constants: Constants) -> Folded:
    inner = op.operands[0].defined_by(op.name)
    return inner.result if inner and inner.get("alignment") == op.get("alignment") else None


@op_named("memref.transpose").folder
def fold_transpose(op: Operation, constants: Constants) -> Folded:
    source, permutation = op.operands[0], op.get("permutation")
    if permutation.is_identity() and source.type is op.result.type:
        return source
    inner = source.defined_by(op.name)
    if inner is None:
        return None
    op.set_attribute("permutation", permutation.compose(inner.get("permutation")))
    return _set_source(op, inner.operands[0])


@op_named("memref.view").folder
def fold_whole_view(op: Operation, constants: Constants) -> Folded:
    source, shift = op.operands[:2]
    is_whole = source.type is op.result.type and memref_type(source).is_static()
    return source if is_whole and known(shift) == 0 else None


@PATTERNS.on("memref.view")
def view_before_cast(op: Operation, b: Rewriter) -> Operation | None:
    source = before_cast(op.operands[0])
    is_usable = source is not op.operands[0] and is_plain(memref_type(source))
    return _set_source(op, source) if is_usable else None


@op_named("memref.extract_strided_metadata").folder
def fold_metadata(op: Operation, constants: Constants) -> Folded:
    """A folder replaces all results or none, so this one redirects the known ones itself."""
    type = op.type_of("source")
    strides, offset = layout_of(type)
    changed = None
    for result, number in zip(op.results[1:], (offset, *type.shape, *strides), strict=True):
        if number != DYNAMIC and result.is_used():
            builder = Builder(op.location)
            builder.place_before(op)
            result.replace_uses(index_value(builder, number))
            changed = op
    return fold_casts(op, constants) or changed


@op_named("memref.reinterpret_cast").folder
def fold_reinterpretation(op: Operation, constants: Constants) -> Folded:
    source, type = op.operands[0], memref_type(op.result)
    inner = source.op
    if inner is not None and (
        inner.name in (op.name, "memref.cast")
        or (inner.name == "memref.subview" and _all_equal(slice_of(inner)[0], 0))
    ):
        return _set_source(op, inner.operands[0])
    return source if source.type is type and is_fully_static(type) else None


def _reinterpreted(op: Operation) -> list[list[Mixed]]:
    return _prefer_type(op.type_of("result"), _with_constants(slice_of(op)))


@PATTERNS.on("memref.reinterpret_cast")
def skip_base_buffer(op: Operation, b: Rewriter) -> Folded:
    extract = op.operands[0].defined_by("memref.extract_strided_metadata")
    if extract is None:
        return None
    if _reinterpreted(op) == metadata_of(extract):
        return cast_to(b, extract.operands[0], op.result.type)
    return _set_source(op, extract.operands[0])


@PATTERNS.on("memref.reinterpret_cast")
def fold_constant_layout(op: Operation, b: Rewriter) -> Value | None:
    lists = _reinterpreted(op)
    if sum(len(dynamic_part(each)) for each in lists) == len(op.operands) - 1:
        return None
    offsets, sizes, strides = map(static_part, lists)
    type = view_type(op.type_of("result"), sizes, strides, offsets[0])
    return cast_to(b, create_slice(b, op.name, op.operands[0], lists, type), op.result.type)


def _takes_everything(op: Operation) -> bool:
    offsets, sizes, steps = slice_of(op)
    inner = op.operands[0].defined_by(op.name)
    whole = slice_of(inner)[1] if inner else None
    is_whole = sizes == whole or list(map(known, sizes)) == list(op.type_of("source").shape)
    return is_whole and _all_equal(offsets, 0) and _all_equal(steps, 1)


@op_named("memref.subview").folder
def fold_subview(op: Operation, constants: Constants) -> Folded:
    source, type = op.operands[0], memref_type(op.result)
    if source.type is not type:
        return None
    is_whole = is_fully_static(type) or (source.defined_by(op.name) and _takes_everything(op))
    return source if is_whole else None


def _remake_subview(op: Operation, b: Rewriter, source: Value, lists: Lists) -> Value | None:
    numbers = [static_part(each) for each in lists]
    if out_of_bounds(memref_type(source).shape, *numbers):
        return None
    type = keeping(subview_type(memref_type(source), *numbers), kept_by_subview(op))
    return cast_to(b, create_slice(b, op.name, source, lists, type), op.result.type)


@PATTERNS.on("memref.subview")
def fold_constant_slice(op: Operation, b: Rewriter) -> Value | None:
    lists = _with_constants(slice_of(op))
    return None if lists == slice_of(op) else _remake_subview(op, b, op.operands[0], lists)


@PATTERNS.on("memref.subview")
def slice_before_cast(op: Operation, b: Rewriter) -> Value | None:
    source = before_forgetful_cast(op.operands[0])
    return None if source is op.operands[0] else _remake_subview(op, b, source, slice_of(op))


@PATTERNS.on("memref.subview")
def drop_whole_subview(op: Operation, b: Rewriter) -> Value | None:
    source, result = op.type_of("source"), op.type_of("result")
    if source.rank != result.rank or not source.is_static() or not _takes_everything(op):
        return None
    return cast_to(b, op.operands[0], result)


def has_long_chain(root: Operation, views: Container[str]) -> bool:
    """If so, rewrite from the top: from the bottom, each user would walk the chain anew."""
    depths: dict[Value, int] = {}
    for op in root.walk():
        if op.name in views:
            depths[op.result] = depths.get(op.operand_at(0), 0) + 1
    return max(depths.values(), default=0) > LONG_CHAIN
