"""Rewrites transfers of at most one dimension into plain or masked loads and stores."""

from __future__ import annotations

from barrierc.dialects.vector.access import has_plain_rows, runs_backwards
from barrierc.ir.builtin.shaped import MemRefType, vector
from barrierc.ir.builtin.types import I1, INDEX
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.masks import restrict
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    is_masked,
    transferred,
    vector_type,
)
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

TRANSFERS = ("vector.transfer_read", "vector.transfer_write")


def _is_simple(op: Operation) -> bool:
    return (
        isinstance(op.type_of("base"), MemRefType)
        and len(op.get("permutation_map").results) <= 1
        and not is_masked(op)
    )


def is_contiguous(op: Operation) -> bool:
    """Whether it stays in bounds and moves adjacent elements, or one for all lanes."""
    if not _is_simple(op) or not all(op.get("in_bounds")):
        return False
    base, type, axes = op.type_of("base"), transferred(op), op.get("permutation_map").positions()
    if runs_backwards(base) or base.element not in (type, type.element):
        return False
    return axes in ([], [None]) or (axes == [base.rank - 1] and has_plain_rows(base))


@PATTERNS.on(*TRANSFERS)
def mask_overhang(op: Operation, b: Rewriter) -> Operation | None:
    """Mask the lanes that may lie beyond the end."""
    if not _is_simple(op) or all(op.get("in_bounds")):
        return None
    type, (axis,) = transferred(op), op.get("permutation_map").positions()
    if op.type_of("base").element is not type.element:
        return None
    if axis is not None:
        size = b.fold("memref.dim", op.value("base"), constant(b, axis, INDEX))
        room = b.value("arith.subi", size, op.group("indices")[axis])
        restrict(op, b, b.value("vector.create_mask", [room], result=type.with_element(I1)))
    op.set_attribute("in_bounds", [True])
    return op


@PATTERNS.on("vector.transfer_read")
def read_by_load(op: Operation, b: Rewriter) -> Value | None:
    if not is_contiguous(op):
        return None
    type, mask = transferred(op), op.optional("mask")
    repeats = op.get("permutation_map").positions() == [None]
    loaded = vector(1, type.element) if repeats or (mask and not type.rank) else type
    address = op.value("base"), op.group("indices")
    if mask is None:
        result = b.value("vector.load", *address, result=loaded)
    else:
        padding = broadcast(b, op.value("padding"), loaded)
        result = b.value("vector.maskedload", *address, mask, padding, result=loaded)
    if loaded is type:
        return result
    return b.value("vector.broadcast" if repeats else "vector.shape_cast", result, result=type)


@PATTERNS.on("vector.transfer_write")
def write_by_store(op: Operation, b: Rewriter) -> Operation | None:
    if not is_contiguous(op):
        return None
    value, mask = op.value("valueToStore"), op.optional("mask")
    address = op.value("base"), op.group("indices")
    if mask is None:
        return b.create("vector.store", value, *address)
    row = broadcast(b, value, vector_type(mask).with_element(transferred(op).element))
    return b.create("vector.maskedstore", *address, mask, row)
