"""Simplifies loads, stores and transfers."""

from __future__ import annotations

from barrierc.dialects.vector.access import has_plain_rows
from barrierc.dialects.vector.transfers import READ, WRITE
from barrierc.dialects.vector.types import dimensions
from barrierc.ir.builtin.affine import minor_identity_map
from barrierc.ir.builtin.elements import lanes_of
from barrierc.ir.builtin.shaped import DYNAMIC, lane_width
from barrierc.ir.dialect import op_named
from barrierc.ir.traits import constant_integer, constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.memref.access import before_cast, fold_casts
from barrierc.rewrite.canonical.vector.building import is_masked, transferred, vector_type
from barrierc.rewrite.canonical.vector.masks import uniform_mask
from barrierc.rewrite.canonical.vector.tensors import forwarded
from barrierc.rewrite.constants import Constants
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()


@shallow("memref.cast")
def fold_access(op: Operation, constants: Constants) -> Operation | None:
    """The cast stays if it is what promises adjacent elements."""
    return fold_casts(op, constants) if has_plain_rows(before_cast(op.value("base")).type) else None


for name in ("load", "store", "maskedload", "maskedstore"):
    op_named(f"vector.{name}").folder(fold_access)


def _proven_bounds(op: Operation) -> list[bool]:
    type, shape, indices = transferred(op), op.type_of("base").shape, op.group("indices")
    axes, inside = op.get("permutation_map").positions(), list(op.get("in_bounds"))
    for at, axis in enumerate(axes):
        start = None if axis is None else constant_integer(indices[axis])
        if start is not None and shape[axis] != DYNAMIC and not type.scalable[at]:
            inside[at] |= 0 <= start <= shape[axis] - type.shape[at]
    if all(known for known, axis in zip(inside, axes, strict=True) if axis is not None):
        return [True] * len(axes)
    return inside


def _fold_direction(op: Operation) -> Operation | None:
    """A single lane in bounds is the same along any dimension, so name the last."""
    type, map, rank = transferred(op), op.get("permutation_map"), op.type_of("base").rank
    if dimensions(type) != [(1, False)] or not all(op.get("in_bounds")) or map.is_minor_identity():
        return None
    if not rank or op.type_of("base").element is not type.element:
        return None
    op.set_attribute("permutation_map", minor_identity_map(rank, 1))
    return op


@READ.folder
@WRITE.folder
@shallow("memref.cast", READ.name, WRITE.name, "vector.constant_mask", "vector.create_mask")
def fold_transfer(op: Operation, constants: Constants) -> Operation | Value | None:
    stated, mask = list(op.get("in_bounds")), op.optional("mask")
    if not all(stated) and (inside := _proven_bounds(op)) != stated:
        op.set_attribute("in_bounds", inside)
        return op
    if mask is not None and uniform_mask(mask):
        op.set_group("mask", [])
        return op
    return forwarded(op) or _fold_direction(op) or fold_casts(op, constants)


def _counts_lanes(offsets: Value) -> bool:
    type, lanes = vector_type(offsets), lanes_of(constant_of(offsets))
    if type.shape[0] > 2 ** (lane_width(type) - 1):
        return False  # offsets are signed, so the last would be negative
    if lanes is None:
        return offsets.defined_by("vector.step") is not None
    is_listed = not type.is_scalable() and type.shape == (len(lanes),)
    return is_listed and lanes == tuple(range(len(lanes)))


@PATTERNS.on("vector.gather", "vector.scatter")
def access_adjacent_elements(op: Operation, b: Rewriter) -> Operation | None:
    if not has_plain_rows(op.type_of("base")) or is_masked(op):
        return None
    if op.type_of("indices").rank != 1 or not _counts_lanes(op.value("indices")):
        return None
    name = "vector.maskedload" if op.results else "vector.maskedstore"
    operands = op.value("base"), op.group("offsets"), op.value("mask"), op.operands[-1]
    types = op.signature.result_types
    return b.create(name, *operands, results=types, alignment=op.get("alignment"))
