"""Makes accesses through a subview or a reshape go to the memref underneath.

%v = memref.subview %m[4] [8] [2]     =>    %j = affine.apply (s0 * 2 + 4) [%i]
%x = memref.load %v[%i]                     %x = memref.load %m[%j]
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.amdgpu.spaces import ADDRESS_SPACE
from barrierc.dialects.common.mixed import (
    Mixed,
    dynamic_part,
    index_value,
    known,
    merge,
    static_part,
)
from barrierc.dialects.memref.layouts import kept_by_subview, slice_of
from barrierc.ir.builtin.affine import AffineMap, affine_map, minor_identity_map
from barrierc.ir.builtin.affine_expressions import dim, symbol
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, VectorType, vector
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.declaration import READS, OpDef
from barrierc.ir.interfaces import Locates, accesses_of
from barrierc.ir.tree import Operation, Value
from barrierc.passes.options import Options
from barrierc.rewrite.canonical.affine.compose import evaluate, product_of
from barrierc.rewrite.canonical.memref.views import create_slice, has_long_chain
from barrierc.rewrite.greedy import GreedyConfig, rewrite_greedily
from barrierc.rewrite.patterns import Patterns, Rewriter, Rule

Place = tuple[str, str]  # the names of a memref operand and of its indices

_SUBVIEWS = Patterns()
_STRIDED = symbol(0) + symbol(1) * symbol(2)  # of an offset, an index and a stride


class View:
    """How the indices of an op's result become those of its source."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.source = op.operands[0]
        self.source_type: MemRefType = self.source.type  # type: ignore[assignment]
        self.source_rank = len(self.source_type.shape)

    def keeps_last(self, count: int) -> bool:
        """Whether an access that spans the last `count` dimensions can span the source's."""
        raise NotImplementedError

    def transfer_map(self, map: AffineMap) -> AffineMap | None:
        """The permutation map of the same transfer on the source, if there is one."""
        raise NotImplementedError

    def source_indices(self, b: Rewriter, indices: list[Value], in_bounds: bool) -> list[Value]:
        raise NotImplementedError

    def _renumbered(self, map: AffineMap, dimensions: Sequence[int]) -> AffineMap:
        return map.compose(affine_map(self.source_rank, 0, [dim(each) for each in dimensions]))


class Subview(View):
    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.offsets, self.sizes, self.strides = slice_of(op)
        self.kept = kept_by_subview(op)

    def keeps_last(self, count: int) -> bool:
        if count == 0:
            return True
        inner = range(max(0, self.source_rank - count + 1), self.source_rank)
        steps = [*self.strides[-count:], *[self.strides[each] for each in self.kept[-count:]]]
        return all(step == 1 for step in steps) and all(each in self.kept for each in inner)

    def transfer_map(self, map: AffineMap) -> AffineMap | None:
        walked = [self.kept[each] for each in map.positions() if each is not None]
        if any(known(self.strides[each]) != 1 for each in walked):
            return None
        return self._renumbered(map, self.kept)

    def source_indices(self, b: Rewriter, indices: list[Value], in_bounds: bool) -> list[Value]:
        given = dict(zip(self.kept, indices, strict=True))
        found = []
        for axis, position in enumerate(self.offsets):
            if axis in given:
                terms = [position, given[axis], self.strides[axis]]
                position = evaluate(b, _STRIDED, terms)
            found.append(index_value(b, position))
        return found


class Reshape(View):
    def __init__(self, op: Operation) -> None:
        super().__init__(op)
        self.groups: list[list[int]] = [list(group) for group in op.get("reassociation")]

    def has_single_last(self, count: int) -> bool:
        """Whether each of the last `count` groups is one dimension."""
        last = self.groups[max(0, len(self.groups) - count) :]
        return len(last) >= count and all(len(group) == 1 for group in last)

    def keeps_last(self, count: int) -> bool:
        return self.has_single_last(max(0, count - 1))


class Expansion(Reshape):
    def transfer_map(self, map: AffineMap) -> AffineMap | None:
        innermost = {group[-1]: axis for axis, group in enumerate(self.groups)}
        axes = [innermost.get(-1 if each is None else each) for each in map.positions()]
        if None in axes:
            return None
        return affine_map(self.source_rank, 0, [dim(each) for each in axes if each is not None])

    def source_indices(self, b: Rewriter, indices: list[Value], in_bounds: bool) -> list[Value]:
        shape = merge(self.op.get("static_output_shape"), self.op.group("output_shape"))
        found = []
        for group in self.groups:
            digits, basis = [indices[each] for each in group], [shape[each] for each in group]
            if len(group) > 1:
                digits[0] = b.value(
                    "affine.linearize_index",
                    digits,
                    dynamic_part(basis),
                    result=INDEX,
                    static_basis=static_part(basis),
                    disjoint=in_bounds,
                )
            found.append(digits[0])
        return found


class Collapse(Reshape):
    def transfer_map(self, map: AffineMap) -> AffineMap | None:
        rank = len(map.results)
        is_usable = map.is_minor_identity() and self.has_single_last(rank)
        return minor_identity_map(self.source_rank, rank) if is_usable else None

    def source_indices(self, b: Rewriter, indices: list[Value], in_bounds: bool) -> list[Value]:
        if not self.groups:
            return [index_value(b, 0)] * self.source_rank
        shape = self._source_shape(b)
        found: list[Value] = []
        for group, index in zip(self.groups, indices, strict=True):
            if len(group) == 1:
                found.append(index)
                continue
            basis = [shape[each] for each in (group if in_bounds else group[1:])]
            found += b.create(
                "affine.delinearize_index",
                index,
                dynamic_part(basis),
                results=[INDEX] * len(group),
                static_basis=static_part(basis),
            ).results
        return found

    def _source_shape(self, b: Rewriter) -> list[Mixed]:
        shape = self.source_type.shape
        if DYNAMIC not in shape:
            return list(shape)
        sizes = b.create("memref.extract_strided_metadata", self.source).group("sizes")
        return [
            value if size == DYNAMIC else size for size, value in zip(shape, sizes, strict=True)
        ]


_VIEWS: dict[str, type[View]] = {
    "memref.subview": Subview,
    "memref.expand_shape": Expansion,
    "memref.collapse_shape": Collapse,
}


def _view_at(op: Operation, place: Place) -> View | None:
    memref, indices = op.optional(place[0]), op.group(place[1])
    source = None if memref is None else memref.op
    if source is None or source.name not in _VIEWS:
        return None
    if [index.type for index in indices] != [INDEX] * len(op.type_of(place[0]).shape):
        return None
    return _VIEWS[source.name](source)


def _redirect(op: Operation, b: Rewriter, place: Place, view: View, in_bounds: bool) -> None:
    op.set_group(place[1], view.source_indices(b, op.group(place[1]), in_bounds))
    op.set_group(place[0], [view.source])
    b.modified(view.op)


def _fold_element(op: Operation, b: Rewriter, place: Place) -> Operation | None:
    """For an op that only needs the address of one element."""
    view = _view_at(op, place)
    if view is None:
        return None
    # Both of these are given indices out of bounds on purpose, to have the access dropped.
    is_checked = view.source_type.space is ADDRESS_SPACE.attribute("fat_raw_buffer")
    is_masked = _is_masked(op) and _mode(op.definition, place) != READS
    _redirect(op, b, place, view, not (is_checked or is_masked))
    return op


def _is_masked(op: Operation) -> bool:
    return "mask" in op.definition.operands and op.optional("mask") is not None


def _mode(definition: OpDef, place: Place) -> int:
    return next(each.mode for each in accesses_of(definition) if each.address == place[0])


def _moved(op: Operation) -> VectorType:
    values = op.results or op.group("valueToStore")
    assert isinstance(values[0].type, VectorType)
    return values[0].type


def _fold_vector(op: Operation, b: Rewriter, place: Place) -> Operation | Value | None:
    """For an op that moves a vector along the last dimensions, perhaps beyond their ends."""
    view, moved = _view_at(op, place), _moved(op)
    if view is None:
        return None
    spanned = len(moved.shape)
    while spanned and moved.shape[-spanned] == 1 and not moved.scalable[-spanned]:
        spanned -= 1
    if moved is view.source_type.element:
        spanned = 0
    layout = view.source_type.strides_and_offset()
    if not view.keeps_last(spanned) or layout is None or layout[0][-1:] not in ((), (1,)):
        return None
    rank = max(1, view.source_rank)
    if spanned > rank:
        return None
    _redirect(op, b, place, view, False)
    if len(moved.shape) <= rank or moved is view.source_type.element:
        return op
    return _with_rank(op, b, rank)


def _with_rank(op: Operation, b: Rewriter, rank: int) -> Operation | Value:
    """The op on vectors without their leading dimensions of size one."""

    def last(value: Value) -> VectorType:
        type = value.type
        assert isinstance(type, VectorType)
        return vector(type.shape[-rank:], type.element, type.scalable[-rank:])

    for at, operand in enumerate(op.operands):
        if isinstance(operand.type, VectorType):
            op.set_operand(at, b.value("vector.shape_cast", operand, result=last(operand)))
    if not op.results:
        return op
    groups = [op.group(name) for name in op.definition.operands]
    loaded = b.value(op.name, *groups, result=last(op.result), extra=op.attributes())
    return b.value("vector.shape_cast", loaded, result=op.result.type)


def _fold_transfer(op: Operation, b: Rewriter, place: Place) -> Operation | None:
    view, parent = _view_at(op, place), op.parent()
    if view is None or not all(op.get("in_bounds")) or (parent and parent.name == "vector.mask"):
        return None
    map = view.transfer_map(op.get("permutation_map"))
    if map is None:
        return None
    _redirect(op, b, place, view, not _is_masked(op))
    op.set_attribute("permutation_map", map)
    return op


@_SUBVIEWS.on("memref.subview")
def merge_subviews(op: Operation, b: Rewriter) -> Value | None:
    source = op.operands[0].defined_by(op.name)
    if source is None:
        return None
    outer = Subview(source)
    inner_offsets, inner_sizes, inner_strides = slice_of(op)
    offsets, sizes, strides = list(outer.offsets), list(outer.sizes), list(outer.strides)
    for at, axis in enumerate(outer.kept):
        terms = [inner_offsets[at], strides[axis], offsets[axis]]
        offsets[axis] = evaluate(b, symbol(0) * symbol(1) + symbol(2), terms)
        sizes[axis] = inner_sizes[at]
        strides[axis] = product_of(b, [strides[axis], inner_strides[at]])
    return create_slice(b, op.name, outer.source, [offsets, sizes, strides], op.result.type)


def _rules_for(definition: OpDef) -> list[Rule]:
    locates = definition.find(Locates)
    places = [(each.address, each.indices) for each in accesses_of(definition) if each.indices]
    if "map" in definition.attributes or "offsets" in definition.operands:
        return []  # Its indices are not all that it adds to the address.
    fold = _fold_element
    if "permutation_map" in definition.attributes:
        fold = _fold_transfer
    elif definition.name.startswith("vector."):
        return [Rule(_fold_vector, 1, True, (place,)) for place in places]
    return [Rule(fold, 1, True, (place,)) for place in (locates.places if locates else places)]


def run(root: Operation, options: Options) -> None:
    accesses = Patterns()
    for definition in dict.fromkeys(op.definition for op in root.walk()):
        for rule in _rules_for(definition):
            accesses.add(definition.name, rule)
    rewrite_greedily(
        root, _SUBVIEWS + accesses, GreedyConfig(top_down=has_long_chain(root, _VIEWS))
    )
