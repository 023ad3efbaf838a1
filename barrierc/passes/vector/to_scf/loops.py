"""Transfers as loops: over rows that pass through a stack buffer, or over single lanes."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.mixed import Mixed, index_value
from barrierc.dialects.memref.access import is_stack_scope
from barrierc.dialects.vector.access import has_plain_rows
from barrierc.hints import NamedTuple
from barrierc.ir.builtin.shaped import MemRefType, VectorType, memref
from barrierc.ir.builtin.types import I1, INDEX
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.to_scf.control import bounds, loop
from barrierc.passes.vector.to_scf.rows import (
    Scope,
    continued,
    guarded,
    mask_has_rows,
    row,
    updating,
)
from barrierc.passes.vector.transfers import READ, WRITE, Transfer
from barrierc.rewrite.canonical.vector.building import broadcast, extract, inner, insert
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter

ROWS = Patterns()  # given the scope, and a set for the transfers whose vectors are on the stack
LANES = Patterns()
SCALABLE_TRANSPOSES = Patterns()


class Slot(NamedTuple):
    """A vector on the stack, where a loop counter can choose among its rows."""

    buffer: Value
    indices: Sequence[Value] = ()

    def load(self, b: Rewriter) -> Value:
        return b.value("memref.load", self.buffer, self.indices)

    def store(self, b: Rewriter, value: Value) -> list[Value]:
        return b.create("memref.store", value, self.buffer, self.indices).results

    def as_rows(self, b: Rewriter) -> Slot:
        type = self.buffer.type
        assert isinstance(type, MemRefType) and isinstance(type.element, VectorType)
        rows = memref([*type.shape, type.element.shape[0]], inner(type.element))
        return Slot(b.value("vector.type_cast", self.buffer, result=rows), self.indices)

    def at(self, step: Value) -> Slot:
        return Slot(self.buffer, [*self.indices, step])


def _allocate(op: Operation, b: Rewriter, vectors: Sequence[Value]) -> list[Slot]:
    """A slot for each, at the start of the nearest op that has a stack frame."""
    scope = op.parent()
    while scope is not None and not is_stack_scope(scope):
        scope = scope.parent()
    if scope is None:
        raise Decline("there is no stack to put its rows on")
    with b.excursion():
        b.place_at_start(scope.regions[0].entry)
        return [Slot(b.value("memref.alloca", result=memref([], each.type))) for each in vectors]


def _slot_of(access: Operation | None) -> Slot:
    assert access is not None
    return Slot(access.value("memref"), access.group("indices"))


def _stage(b: Rewriter, transfer: Transfer, data: Slot, masks: Sequence[Slot]) -> Operation:
    """Make the transfer read into `data`, or write from it. `masks` has its mask, if any."""
    value = None if transfer.padding else data.load(b)
    if masks:
        transfer = transfer._replace(mask=masks[0].load(b))
    op = transfer.create(b, value)
    if value is None:
        data.store(b, op.result)
    return op


@ROWS.on(READ, WRITE)
def stage_on_stack(
    op: Operation, b: Rewriter, scope: Scope, staged: set[Operation]
) -> Sequence[Value] | None:
    if op in staged or not scope.splits(transfer := scope.transfer(op)):
        return None
    value = op.result if op.name == READ else op.value("valueToStore")
    data, *masks = _allocate(op, b, [value, *op.group("mask")])
    if transfer.mask is not None:
        masks[0].store(b, transfer.mask)
        transfer = transfer._replace(mask=masks[0].load(b))
    if op.name == WRITE:
        data.store(b, value)
    staged.add(made := _stage(b, transfer, data, []))
    return [data.load(b)] if op.name == READ else made.results


@ROWS.on(READ, WRITE)
def loop_over_rows(
    op: Operation, b: Rewriter, scope: Scope, staged: set[Operation]
) -> Operation | None:
    if op not in staged or not scope.splits(transfer := scope.transfer(op)):
        return None
    access = op.result.users()[0] if op.name == READ else op.value("valueToStore").op
    rows = _slot_of(access).as_rows(b)
    masks = [_slot_of(mask.op) for mask in op.group("mask")]
    mask_rows = masks[0].as_rows(b) if mask_has_rows(transfer) else None

    def body(step: Value, updated: Sequence[Value]) -> Sequence[Value]:
        def taken() -> Sequence[Value]:
            part = row(b, continued(transfer, updated), step)
            own = [mask_rows.at(step)] if mask_rows else masks if part.mask else []
            staged.add(made := _stage(b, part, rows.at(step), own))
            return made.results if updated else []

        def skipped() -> Sequence[Value]:
            if transfer.padding is None:
                return updated
            return rows.at(step).store(b, broadcast(b, transfer.padding, inner(transfer.type)))

        return guarded(b, transfer, step, [each.type for each in updated], taken, skipped)

    made = loop(b, bounds(b, transfer.type.shape[0]), transfer.updated(), body)
    if op.name == WRITE:
        return made
    b.erase(op.result.users()[0])
    b.erase(op)
    return op


@LANES.on(READ, WRITE)
def loop_over_lanes(op: Operation, b: Rewriter) -> Operation | None:
    """For one row whose lanes are not adjacent in memory."""
    transfer = Scope(rank=0, tensors=False).transfer(op)
    type, base = transfer.type, transfer.base
    if type.rank != 1 or (
        op.get("permutation_map").is_minor_identity() and has_plain_rows(base.type)
    ):
        return None

    def body(step: Value, so_far: Sequence[Value]) -> Sequence[Value]:
        element = Slot(base, row(b, transfer, step).indices)

        def taken() -> Sequence[Value]:
            if so_far:
                return [insert(b, element.load(b), so_far[0], step)]
            return element.store(b, extract(b, op.value("valueToStore"), step))

        return updating(b, transfer, step, so_far, taken)

    span = bounds(b, type.shape[0], type.scalable[0])
    start = [] if transfer.padding is None else [broadcast(b, transfer.padding, type)]
    return loop(b, span, start, body)


def _vscale_times(b: Rewriter, size: int) -> Value:
    return b.value("arith.muli", b.value("vector.vscale", result=INDEX), index_value(b, size))


def _mask_extents(b: Rewriter, mask: Value) -> tuple[Value, Mixed]:
    if made := mask.defined_by("vector.create_mask"):
        return made.operands[0], made.operands[1]
    if stated := mask.defined_by("vector.constant_mask"):
        height, width = stated.get("mask_dim_sizes")
        return _vscale_times(b, height), width
    raise Decline("its mask is not a rectangle")


@SCALABLE_TRANSPOSES.on(WRITE)
def write_scalable_columns(op: Operation, b: Rewriter, scope: Scope) -> Operation | None:
    """LLVM has no type for vector<[4]x2xf32>, so gather its rows from before a transpose."""
    transfer = scope.transfer(op)
    type, mask = transfer.type, transfer.mask
    transpose = op.value("valueToStore").defined_by("vector.transpose")
    if transpose is None or list(transpose.get("permutation")) != [1, 0]:
        return None
    if type.scalable != (True, False) or not transfer.map().is_identity():
        return None
    if not transfer.in_bounds[0]:
        return None

    height, width = _mask_extents(b, mask) if mask else (None, 0)
    columns = [extract(b, transpose.operands[0], at) for at in range(type.shape[1])]
    span = index_value(b, 0), height or _vscale_times(b, type.shape[0]), index_value(b, 1)
    if mask is not None:
        row_mask = inner(type).with_element(I1)
        mask = b.value("vector.create_mask", [index_value(b, width)], result=row_mask)

    def body(step: Value, updated: Sequence[Value]) -> Sequence[Value]:
        part = row(b, continued(transfer, updated), step)._replace(mask=mask)
        lanes = [extract(b, column, step) for column in columns]
        return part.write(b, b.value("vector.from_elements", lanes, result=part.type))

    return loop(b, span, transfer.updated(), body)
