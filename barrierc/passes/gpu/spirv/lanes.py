"""Rewrites accesses of vectors in memory into one for each lane, as Vulkan casts no pointers."""

from __future__ import annotations

from barrierc.ir.builder import Builder
from barrierc.ir.builtin.shaped import MemRefType, VectorType
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.passes.gpu.reductions import constant

ACCESSES = tuple(
    f"vector.{name}"
    for name in "load store maskedload maskedstore transfer_read transfer_write".split()
)


def _optional(op: Operation, name: str) -> Value | None:
    return op.optional(name) if name in op.definition.operands else None


def _lane(b: Builder, value: Value, lane: int) -> Value:
    if not isinstance(value.type, VectorType):
        return value
    return b.value("vector.extract", value, static_position=[lane] * value.type.rank)


def split_access(op: Operation) -> None:
    """It stays if its vector has several dimensions, or is an element of the memref."""
    base, stored = op.value("base"), _optional(op, "valueToStore")
    type, memory = (stored or op.result).type, base.type
    assert isinstance(type, VectorType)
    is_flat = type.rank <= 1 and not type.is_scalable()
    if not (is_flat and isinstance(memory, MemRefType) and memory.element is type.element):
        return
    axis, in_bounds = memory.rank - 1 if memory.rank else None, True
    if "permutation_map" in op.definition.attributes and type.rank:
        (axis,), in_bounds = op.get("permutation_map").positions(), all(op.get("in_bounds"))
    b, mask = Builder(op.location), _optional(op, "mask")
    fallback = _optional(op, "padding") or _optional(op, "pass_thru")
    b.place_before(op)
    loaded: list[Value] = []
    for lane in range(type.element_count()):
        place = list(op.group("indices"))
        guard = mask and _lane(b, mask, 0 if axis is None else lane)
        if axis is not None:
            place[axis] = b.value("arith.addi", place[axis], constant(b, lane, INDEX))
        if axis is not None and not in_bounds:
            size = b.value("memref.dim", base, constant(b, axis, INDEX))
            is_inside = b.value("arith.cmpi", place[axis], size, predicate="slt")
            guard = is_inside if guard is None else b.value("arith.andi", guard, is_inside)
        if stored is None:
            access = b.create("memref.load", base, place)
        else:
            access = b.create("memref.store", _lane(b, stored, lane), base, place)
        if guard is not None:
            access = only_if(b, guard, [access], [_lane(b, fallback, lane)] if fallback else [])
        loaded += access.results
    if loaded:
        op.replace_uses([b.value("vector.from_elements", loaded, result=type)])
    op.erase()


def only_if(b: Builder, condition: Value, ops: list[Operation], others: list[Value]) -> Operation:
    """Move ops into an `scf.if`, which gives the last one's results, or else the `others`."""
    regions = [Region([Block()]), Region([Block()] if others else [])]
    branch = b.create("scf.if", condition, results=[it.type for it in others], regions=regions)
    for op in ops:
        op.detach()
        regions[0].entry.append(op)
    with b.excursion():
        for region, given in zip(regions, (ops[-1].results, others), strict=True):
            if region.blocks:
                b.place_at_end(region.entry)
                b.create("scf.yield", given)
    return branch
