"""Moves a `vector.mask` into the mask operand of the access inside it.

vector.mask %m { vector.transfer_write %v, %a[%i] }   =>   vector.transfer_write %v, %a[%i], %m
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.vector.types import dimensions, with_dimensions
from barrierc.hints import Any
from barrierc.ir.builtin.types import I1
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.vector.building import broadcast, shape_cast, transpose, vector_type
from barrierc.rewrite.canonical.vector.masks import uniform_mask, unwrap_mask
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

_ACCESSES = ("vector.transfer_read", "vector.transfer_write", "vector.gather")


def restrict(access: Operation, b: Rewriter, mask: Value) -> None:
    own = access.optional("mask")
    access.set_group("mask", [mask if own is None else b.value("arith.andi", mask, own)])


def _by_lane(b: Rewriter, mask: Value, access: Operation) -> Value:
    """A read's mask has the memory's order of dimensions, and lacks those that only repeat."""
    type = vector_type(access.result).with_element(I1)
    if access.name == "vector.gather":
        return mask
    axes = access.get("permutation_map").positions()
    moving = [axis for axis in axes if axis is not None]
    if moving != sorted(moving):
        mask = transpose(b, mask, [sorted(moving).index(axis) for axis in moving])
    axes += [None] * (type.rank - len(axes))
    sizes = [(1, False) if axis is None else size for axis, size in zip(axes, dimensions(type))]
    return broadcast(b, shape_cast(b, mask, with_dimensions(sizes, I1)), type)


@PATTERNS.on("vector.mask")
def move_mask_into_access(op: Operation, b: Rewriter) -> list[Value] | None:
    access, mask, passthru = op.regions[0].ops()[0], op.value("mask"), op.optional("passthru")
    if access.name not in _ACCESSES or op.block is None:
        return None
    if passthru and access.name == "vector.gather" and uniform_mask(access.value("mask")):
        access.set_group("pass_thru", [passthru])
        passthru = None
    restrict(access, b, mask)
    b.move(access, op.block, op)
    if passthru is None:
        return access.results
    return [b.value("arith.select", _by_lane(b, mask, access), access.result, passthru)]


def run(op: Operation, options: Mapping[str, Any]) -> None:
    trivial = Patterns()
    trivial.on("vector.mask")(unwrap_mask)
    rewrite_greedily(op, PATTERNS + trivial)
