"""One step along the first dimension of a transfer: where it lies, and whether it happens."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.mixed import index_value
from barrierc.hints import NamedTuple
from barrierc.ir.builtin.affine import affine_map
from barrierc.ir.builtin.affine_expressions import dim
from barrierc.ir.builtin.shaped import DYNAMIC, TensorType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.to_scf.control import Body, branch
from barrierc.passes.vector.transfers import Transfer, apply, transfer_of
from barrierc.rewrite.canonical.vector.building import extract, is_masked, vector_type
from barrierc.rewrite.patterns import Decline, Rewriter

_SUM = affine_map(2, 0, [dim(0) + dim(1)])


class Scope(NamedTuple):
    """Which transfers to split: those above `rank`, and those on tensors only with `tensors`."""

    rank: int
    tensors: bool

    def transfer(self, op: Operation) -> Transfer:
        transfer = transfer_of(op)
        if isinstance(transfer.base.type, TensorType) and not self.tensors:
            raise Decline("it is on a tensor")
        if is_masked(op) or not transfer.moves_scalars():
            raise Decline("it is inside vector.mask, or its lanes are not the base's elements")
        return transfer

    def splits(self, transfer: Transfer) -> bool:
        if transfer.type.rank <= self.rank or transfer.type.scalable[0]:
            return False
        base, axis = transfer.base_type, transfer.axes[0]
        if axis is None or transfer.in_bounds[0] or not isinstance(base, TensorType):
            return True
        return base.shape[axis] != DYNAMIC  # only the tensor dialect could ask for the size


def mask_has_rows(transfer: Transfer) -> bool:
    """Whether each row has its own part of the mask, with more than a bit in it."""
    mask = transfer.mask
    return mask is not None and transfer.axes[0] is not None and vector_type(mask).rank > 1


def row(b: Rewriter, transfer: Transfer, step: Value) -> Transfer:
    """If the mask has rows, the caller gives this one its own."""
    axis, indices = transfer.axes[0], list(transfer.indices)
    if axis is not None:
        indices[axis] = apply(b, _SUM, [indices[axis], step])
    rest = transfer.with_dimensions(range(1, transfer.type.rank))
    return rest._replace(indices=indices, mask=transfer.mask if axis is None else None)


def _size(b: Rewriter, transfer: Transfer, axis: int) -> Value:
    size = transfer.base_type.shape[axis]
    if size != DYNAMIC:
        return index_value(b, size)
    return b.fold("memref.dim", transfer.base, index_value(b, axis))


def _condition(b: Rewriter, transfer: Transfer, step: Value) -> Value | None:
    axis, condition = transfer.axes[0], None
    if axis is None:
        return None
    if not transfer.in_bounds[0]:
        size, index = _size(b, transfer, axis), apply(b, _SUM, [transfer.indices[axis], step])
        condition = b.value("arith.cmpi", size, index, predicate="sgt")
    if transfer.mask is not None and not mask_has_rows(transfer):
        bit = extract(b, transfer.mask, step)
        condition = bit if condition is None else b.value("arith.andi", condition, bit)
    return condition


def guarded(
    b: Rewriter, transfer: Transfer, step: Value, types: Sequence[Type], taken: Body, skipped: Body
) -> Sequence[Value]:
    """`taken` where the step is in bounds and not masked off, and else `skipped`."""
    condition = _condition(b, transfer, step)
    return taken() if condition is None else branch(b, condition, types, taken, skipped)


def updating(
    b: Rewriter, transfer: Transfer, step: Value, old: Sequence[Value], taken: Body
) -> Sequence[Value]:
    """As `guarded`, where a step that is skipped leaves `old` as it is."""
    return guarded(b, transfer, step, [each.type for each in old], taken, lambda: old)


def continued(transfer: Transfer, updated: Sequence[Value]) -> Transfer:
    """The same transfer on the latest version of its tensor, if it writes one."""
    return transfer._replace(base=updated[0]) if updated else transfer
