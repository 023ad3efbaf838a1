"""Transfers as one smaller transfer for each row, with no loop and no buffer."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import prod

from barrierc.dialects.common.mixed import Mixed, index_value
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.to_scf.rows import Scope, continued, mask_has_rows, row, updating
from barrierc.passes.vector.transfers import READ, WRITE, Transfer
from barrierc.rewrite.canonical.vector.building import broadcast, extract, insert, position_of
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter

ROWS = Patterns()  # given the scope, and a set for the inserts of rows into padding


def _unrollable(op: Operation, scope: Scope) -> Transfer:
    transfer = scope.transfer(op)
    if not scope.splits(transfer):
        raise Decline("it has no rows to unroll")
    unrolled(prod(transfer.type.shape[: transfer.type.rank - scope.rank]))
    return transfer


def _masked(b: Rewriter, part: Transfer, whole: Transfer, at: int) -> Transfer:
    if whole.mask is None or not mask_has_rows(whole):
        return part
    return part._replace(mask=extract(b, whole.mask, at))


def _insert_to_absorb(
    op: Operation, transfer: Transfer, padded: set[Operation]
) -> Operation | None:
    """The read's only user, if it is an insert whose work the rows' own inserts can do."""
    user = op.result.users()[0] if op.result.has_one_use() else None
    if user is None or user.name != "vector.insert" or user.operands[0] is not op.result:
        return None
    if user in padded:
        return user
    # A skipped row has to read as padding, which another vector does not hold.
    if transfer.mask is not None or not all(transfer.in_bounds[:-1] or transfer.in_bounds):
        return None
    makers = [each.op for each in user.operands[1:] if each.op and each.op.block is op.block]
    return user if user.block is op.block and all(each.is_before(op) for each in makers) else None


@ROWS.on(READ)
def unroll_read(op: Operation, b: Rewriter, scope: Scope, padded: set[Operation]) -> Operation:
    transfer = _unrollable(op, scope)
    user = _insert_to_absorb(op, transfer, padded)
    outer: Sequence[Mixed] = position_of(user) if user else []
    whole = user.operands[1] if user else broadcast(b, op.value("padding"), transfer.type)

    def read_row(at: int, step: Value, so_far: Value) -> list[Value]:
        part = _masked(b, row(b, transfer, step), transfer, at)
        value = part.read(b) if part.type.rank else extract(b, part.read(b))
        filled = insert(b, value, so_far, *outer, at)
        if filled.op and (user is None or user in padded):
            padded.add(filled.op)
        return [filled]

    for at in range(transfer.type.shape[0]):
        step = index_value(b, at)
        (whole,) = updating(b, transfer, step, [whole], partial(read_row, at, step, whole))
    b.replace(user or op, whole)
    if user:
        b.erase(op)
    return op


@ROWS.on(WRITE)
def unroll_write(op: Operation, b: Rewriter, scope: Scope, _: set[Operation]) -> Sequence[Value]:
    transfer, whole = _unrollable(op, scope), op.value("valueToStore")
    outer: Sequence[Mixed] = []
    if maker := whole.defined_by("vector.extract"):
        whole, outer = maker.operands[0], position_of(maker)

    def write_row(at: int, step: Value, updated: Sequence[Value]) -> list[Value]:
        part = row(b, continued(transfer, updated), step)
        value = extract(b, whole, *outer, at)
        if not part.type.rank:
            value = broadcast(b, value, part.type)
        return _masked(b, part, transfer, at).write(b, value)

    updated: Sequence[Value] = transfer.updated()
    for at in range(transfer.type.shape[0]):
        step = index_value(b, at)
        updated = updating(b, transfer, step, updated, partial(write_row, at, step, updated))
    return updated
