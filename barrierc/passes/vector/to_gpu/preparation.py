"""Brings products into the one layout that a target has, by transposing what they read."""

from __future__ import annotations

from barrierc.ir.builtin.affine import affine_map
from barrierc.ir.builtin.affine_expressions import dim
from barrierc.ir.effects import lasting_op
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.to_gpu.webs import CONTRACT, K, M, N, Target, product_layout
from barrierc.passes.vector.transfers import READ, transfer_of
from barrierc.rewrite.canonical.vector.building import transpose
from barrierc.rewrite.patterns import Patterns, Rewriter

CONTRACTIONS = Patterns()  # given the target
TRANSPOSES = Patterns()

_EXTENSIONS = ("arith.extsi", "arith.extui", "arith.extf")
_FARTHEST_MOVE = 256  # in ops


@CONTRACTIONS.on(CONTRACT)
def normalize_layout(op: Operation, b: Rewriter, target: Target) -> Value | None:
    layout, wanted = product_layout(op), [[M, K], target.rhs, [M, N]]
    if layout is None or layout == wanted:
        return None
    (lhs, rhs, acc), (left, right, result) = op.operands, layout
    if result == [N, M]:
        lhs, rhs, left, right = rhs, lhs, right, left
    if right.index(K) != target.rhs.index(K):
        rhs = transpose(b, rhs, [1, 0])
    if left.index(K) != 1:
        lhs = transpose(b, lhs, [1, 0])
    maps = [affine_map(3, 0, [dim(loop) for loop in loops]) for loops in wanted]
    return b.value(
        CONTRACT, lhs, rhs, acc, result=acc.type, extra=op.attributes(), indexing_maps=maps
    )


def _may_sink(read: Operation, user: Operation) -> bool:
    """Whether memory is sure to be the same at the user."""
    op = read.next
    for _ in range(_FARTHEST_MOVE):
        if op is None or op is user or lasting_op(op):
            break
        op = op.next
    return op is user


@TRANSPOSES.on("vector.transpose")
def read_transposed(op: Operation, b: Rewriter) -> Value | None:
    source = op.operands[0]
    extension = source.op if source.op and source.op.name in _EXTENSIONS else None
    read = (extension.operands[0] if extension else source).defined_by(READ)
    if read is None:
        return None
    transfer = transfer_of(read)
    if transfer.mask or not all(transfer.in_bounds) or not transfer.moves_scalars():
        return None
    if not _may_sink(read, op):
        b.place_before(read)
    value = transfer.with_dimensions(op.get("permutation")).read(b)
    return b.value(extension.name, value, result=op.result.type) if extension else value
