"""Forwards what a transfer writes into a tensor, and drops writes that change nothing.

%1 = vector.transfer_write %v, %t[%i]
%2 = vector.transfer_read %1[%i], %pad     =>   %v
"""

from __future__ import annotations

from barrierc.dialects.vector.transfers import READ, WRITE
from barrierc.dialects.vector.types import dimensions, with_dimensions
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.vector.building import broadcast, is_masked, transferred
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

MOST_SKIPPED = 32  # writes that a transfer looks past, so that time stays linear

# For each dimension of the tensor that a transfer runs along, the size of the vector there.
Extents = dict[int, tuple[int, bool]]


def _extents(op: Operation) -> Extents:
    pairs = zip(op.get("permutation_map").positions(), dimensions(transferred(op)), strict=False)
    return {axis: size for axis, size in pairs if axis is not None}


def _has_mask(op: Operation) -> bool:
    return is_masked(op) or op.optional("mask") is not None


def _holds_lanes(op: Operation) -> bool:
    """Whether each element of the tensor is one lane."""
    return op.type_of("base").element is transferred(op).element


def _moves_every_lane(op: Operation) -> bool:
    return _holds_lanes(op) and all(op.get("in_bounds")) and not _has_mask(op)


def _is_same_block(first: Operation, second: Operation) -> bool:
    """Whether two transfers put each lane in the same place."""
    return (
        first.group("indices") == second.group("indices")
        and first.get("permutation_map") is second.get("permutation_map")
        and transferred(first) is transferred(second)
    )


def _are_apart(first: Operation, second: Operation) -> bool:
    """Whether constant indices show that two transfers share no element."""
    if not (_holds_lanes(first) and _holds_lanes(second)):
        return False
    for earlier, later in ((first, second), (second, first)):
        extents = _extents(earlier)
        for axis, pair in enumerate(zip(earlier.group("indices"), later.group("indices"))):
            start, other = map(constant_integer, pair)
            size, scalable = extents.get(axis, (1, False))
            if start is not None and other is not None and not scalable and start + size <= other:
                return True
    return False


def _last_overlapping_write(op: Operation) -> tuple[Operation | None, list[Operation]]:
    """That which made the op's tensor, or an earlier version; and the writes in between."""
    between: list[Operation] = []
    write = op.value("base").defined_by(WRITE.name)
    while write is not None and _are_apart(write, op) and len(between) < MOST_SKIPPED:
        between.append(write)
        write = write.value("base").defined_by(WRITE.name)
    return write, between


def _covers_tensor(op: Operation) -> bool:
    return (
        _moves_every_lane(op)
        and op.get("permutation_map").is_identity()
        and not transferred(op).is_scalable()
        and transferred(op).shape == op.type_of("base").shape
        and all(constant_integer(index) == 0 for index in op.group("indices"))
    )


def forwarded(op: Operation) -> Value | None:
    """The result of a transfer, if some earlier value is the same."""
    if not op.results or _has_mask(op):
        return None
    if op.definition is READ:
        write, _ = _last_overlapping_write(op)
        if write is None or not (_is_same_block(write, op) and _moves_every_lane(write)):
            return None
        return write.value("valueToStore")
    read = op.value("valueToStore").defined_by(READ.name)
    if read is None or _has_mask(read) or read.type_of("base") is not op.result.type:
        return None
    puts_back = read.value("base") is op.value("base") and _is_same_block(read, op)
    copies_all = _covers_tensor(read) and _covers_tensor(op)
    return read.value("base") if puts_back or copies_all else None


@PATTERNS.on(READ.name)
def rearrange_written_vector(op: Operation, b: Rewriter) -> Value | None:
    """A read of just the block that was written may still repeat or permute its lanes."""
    write = op.value("base").defined_by(WRITE.name)
    if write is None or not (_moves_every_lane(write) and _moves_every_lane(op)):
        return None
    if write.group("indices") != op.group("indices") or _extents(write) != _extents(op):
        return None
    type, axes = transferred(op), op.get("permutation_map").positions()
    origins = [at for at, axis in enumerate(axes) if axis is None]
    origins += [axes.index(axis) for axis in _extents(write)]
    repeated = with_dimensions([dimensions(type)[at] for at in origins], type.element)
    source = broadcast(b, write.value("valueToStore"), repeated)
    order = [origins.index(at) for at in range(type.rank)]
    return b.value("vector.transpose", source, result=type, permutation=order)


@PATTERNS.on(WRITE.name)
def skip_overwritten_write(op: Operation, b: Rewriter) -> Operation | None:
    if not op.results:
        return None
    write, between = _last_overlapping_write(op)
    if write is None or write is op or not _is_same_block(write, op) or is_masked(op):
        return None
    if op.optional("mask") not in (None, write.optional("mask")):
        return None
    if not all(each.result.has_one_use() for each in between):
        return None
    following = between[-1] if between else op
    following.set_group("base", [write.value("base")])
    b.modified(following)
    b.modified(write)
    return op
