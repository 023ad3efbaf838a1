"""Takes transposes and leading broadcasts out of transfers, so that their rows lie in memory's."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.vector.types import dimensions, with_dimensions
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.transfers import READ, WRITE, Transfer, transfer_of
from barrierc.rewrite.canonical.vector.building import broadcast, is_masked, transpose, vector_type
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter

PATTERNS = Patterns()


def _plain_transfer(op: Operation) -> Transfer:
    transfer = transfer_of(op)
    if is_masked(op) or not transfer.moves_scalars():
        raise Decline("it is inside vector.mask, or its lanes are not the base's elements")
    return transfer


def _inverse(permutation: Sequence[int]) -> list[int]:
    return sorted(range(len(permutation)), key=permutation.__getitem__)


def _minor_places(transfer: Transfer) -> list[int] | None:
    """Where each dimension goes to run along the base's last ones, with broadcasts in the gaps."""
    skipped = len(transfer.indices) - len(transfer.axes)
    taken = {axis - skipped for axis in transfer.axes if axis is not None}
    if any(place < 0 for place in taken):
        return None
    gaps = (place for place in range(len(transfer.axes)) if place not in taken)
    return [next(gaps) if axis is None else axis - skipped for axis in transfer.axes]


def _mask_places(transfer: Transfer) -> list[int]:
    """Where each dimension goes to be in the order of the mask's, which is memory's."""
    moving = [at for at, axis in enumerate(transfer.axes) if axis is not None]
    ordered = sorted(axis for axis in transfer.axes if axis is not None)
    places = dict(zip(ordered, moving, strict=True))
    return [at if axis is None else places[axis] for at, axis in enumerate(transfer.axes)]


@PATTERNS.on(READ)
def transpose_after_read(op: Operation, b: Rewriter) -> Value | None:
    transfer = _plain_transfer(op)
    places = _minor_places(transfer)
    if places is None and transfer.mask is not None:
        places = _mask_places(transfer)
    if places is None or places == sorted(places):
        return None
    return transpose(b, transfer.with_dimensions(_inverse(places)).read(b), places)


@PATTERNS.on(READ)
def broadcast_after_read(op: Operation, b: Rewriter) -> Value | None:
    transfer = _plain_transfer(op)
    rank = transfer.type.rank
    first = next((at for at, axis in enumerate(transfer.axes) if axis is not None), rank)
    rest = transfer.with_dimensions(range(first, rank))
    fits = len(rest.axes) <= len(rest.indices) and _minor_places(rest) == list(range(rank - first))
    return broadcast(b, rest.read(b), transfer.type) if first and fits else None


@PATTERNS.on(WRITE)
def transpose_before_write(op: Operation, b: Rewriter) -> list[Value] | None:
    transfer = _plain_transfer(op)
    places = _minor_places(transfer)
    if places is None or places == sorted(places):
        return None
    order = _inverse(places)
    return transfer.with_dimensions(order).write(b, transpose(b, op.value("valueToStore"), order))


def _with_unit_dimensions(b: Rewriter, value: Value, count: int) -> Value:
    type = vector_type(value)
    sizes = [(1, False)] * count + dimensions(type)
    return broadcast(b, value, with_dimensions(sizes, type.element))


@PATTERNS.on(WRITE)
def write_skipped_dimensions(op: Operation, b: Rewriter) -> list[Value] | None:
    """Give the vector a dimension of size 1 for each inner one of the base that it lacks."""
    transfer = _plain_transfer(op)
    if _minor_places(transfer) is not None:
        return None
    present = sorted(axis for axis in transfer.axes if axis is not None)
    missing = [axis for axis in range(present[0], len(transfer.indices)) if axis not in present]
    value, mask = _with_unit_dimensions(b, op.value("valueToStore"), len(missing)), transfer.mask
    if mask is not None:
        mask = transpose(
            b, _with_unit_dimensions(b, mask, len(missing)), _inverse(missing + present)
        )
    return transfer._replace(
        type=vector_type(value),
        axes=[*missing, *transfer.axes],
        in_bounds=[*[True] * len(missing), *transfer.in_bounds],
        mask=mask,
    ).write(b, value)
