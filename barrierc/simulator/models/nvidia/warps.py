"""What the lanes of a warp do together: its barrier, shuffles, votes and reductions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.hardware.chip import WARP_SIZE
from barrierc.ir.builtin.types import F32, I32
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import combiner
from barrierc.simulator.faults import Cause, Unsupported
from barrierc.simulator.models import model
from barrierc.simulator.models.gpu.ids import scalar
from barrierc.simulator.models.gpu.lanes import lanes_model
from barrierc.simulator.models.nvidia.barriers import optional
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import FULL
from barrierc.simulator.sync.exchanges import ballot, from_lane, lane_ids, order_warps, reduction
from barrierc.simulator.sync.rendezvous import gather_masked
from barrierc.simulator.values.arithmetic import arithmetic, comparison, resizing
from barrierc.simulator.values.numbers import Array, uniform
from barrierc.simulator.values.unknown import (
    Datum,
    code_array,
    elementwise,
    marked,
    sample_of,
    select,
    tainted,
)

_EVERY_LANE: Final = (1 << WARP_SIZE) - 1
_LAST_LANE: Final = WARP_SIZE - 1
_MASK: Final = "the mask of lanes"


def _order_by_mask(lanes: Lanes, masks: Datum) -> None:
    for part, _ in lanes.parts(_MASK, masks):
        order_warps(part, FULL)


def _complete_elsewhere(lanes: Lanes, masks: Array) -> Lanes | None:
    """Lanes may meet at different ops. Gives those whose whole mask is here or waits at one."""
    workgroup, op = lanes.workgroup, lanes.op
    others = [
        each.lanes
        for each in workgroup.rendezvous.values()
        if each.lanes.op.name == op.name and each.lanes.op.attributes() == op.attributes()
    ]
    if all(each.position == lanes.position for each in others):
        return None
    present = Lanes(workgroup, np.any([each.mask for each in (lanes, *others)], 0), lanes.block)
    absent = Lanes(workgroup, workgroup.live & ~present.mask, lanes.block)
    present.op = op
    return present.split_off(ballot(absent, absent.mask) & masks == 0)


def _synchronize(lanes: Lanes, given: Datum) -> None:
    size = lanes.workgroup.size
    masks, has_met = lanes.workgroup.state(
        _synchronize, lambda: (np.zeros(size, np.uint32), np.zeros(size, bool))
    )
    lanes.require_certain()
    masks[lanes.threads] = lanes.known(given, _MASK)
    passing = lanes.split_off(has_met)
    complete = _complete_elsewhere(lanes, masks) if lanes.count else None
    if complete is not None and complete.count:
        _order_by_mask(complete, masks)
        has_met[complete.threads] = True
        passing.set_mask(passing.mask | lanes.split_off(has_met).mask)
        for rendezvous in list(lanes.workgroup.rendezvous.values()):
            rendezvous.wake()
    if lanes.count:
        gather_masked(lanes, masks)
    if lanes.count:
        _order_by_mask(lanes, masks)
    has_met[passing.threads] = False
    lanes.set_mask(lanes.mask | passing.mask)


@model("nvvm.bar.warp.sync", counts="the lanes of its mask", orders="all memory, among those lanes")
def warp_sync(op: Operation, c: Compiler) -> None:
    c.wait(_synchronize, op.value("mask"))


def _meet(lanes: Lanes, masks: Datum) -> None:
    complete = _complete_elsewhere(lanes, sample_of(masks))
    if complete is not None:
        for each in lanes.workgroup.rendezvous.values():
            is_partner = (each.absent & lanes.mask).any() and complete.mask[
                each.lanes.threads
            ].any()
            if is_partner and each.lanes.position != lanes.position:
                raise Unsupported("lanes that exchange values at different ops are not modelled")
    gather_masked(lanes, masks)
    if lanes.count:
        order_warps(lanes)


def _source_lanes(kind: str, lane: Array, offset: Array, clamp: Array) -> tuple[Array, Array]:
    """The lane that a shuffle reads, and whether that is in range (PTX ISA, "shfl.sync")."""
    lane, offset = lane.astype(np.int64), offset & _LAST_LANE
    segment = (clamp >> 8 & _LAST_LANE).astype(np.int64)
    limit = lane & segment | clamp & _LAST_LANE & ~segment
    if kind == "up":
        return lane - offset, lane - offset >= limit
    if kind == "idx":
        source = lane & segment | offset & ~segment
    else:
        source = lane + offset if kind == "down" else lane ^ offset
    return source, source <= limit


def _permute(lanes: Lanes, value: Datum, source: Datum, masks: Datum) -> Datum:
    """For a check, what comes from a lane that takes no part is unknown."""
    result, machine = from_lane(lanes, value, source), lanes.machine
    is_whole = lanes.is_everyone and len(lanes.mask) % WARP_SIZE == 0
    if not machine.allows_unknown or (is_whole and sample_of(masks).min() == _EVERY_LANE):
        return result
    takes_part = (_members(lanes, masks) >> sample_of(source) & 1 == 1) | ~lanes.mask
    if takes_part.all():
        return result
    code = machine.addresses.causes.code(Cause("a lane that takes no part in a shuffle", lanes.op))
    return tainted(result, np.where(takes_part, 0, code))


@lanes_model("nvvm.shfl.sync")
def shuffle(op: Operation, c: Compiler) -> None:
    mask, value, offset, clamp = op.operands
    kind, lane = op.get("kind"), scalar(c, "SubgroupLocalInvocationId", 32)
    find_source = elementwise(lambda *a: _source_lanes(kind, *a)[0].astype(np.uint32))
    is_valid = c.pure(elementwise(lambda *a: _source_lanes(kind, *a)[1]), lane, offset, clamp)
    source = c.pure(select, is_valid, c.pure(find_source, lane, offset, clamp), lane)
    c.wait(_meet, mask)
    result = c.run(_permute, value, source, mask)
    c.define([result, is_valid] if op.get("return_value_and_is_valid") else result)


def _members(lanes: Lanes, masks: Datum) -> Array:
    """The active lanes that each thread's mask names."""
    return np.asarray(ballot(lanes, lanes.mask) & sample_of(masks)).astype(np.uint32)


def _ballot(c: Compiler, predicate: Operand, mask: Operand) -> Register:
    return c.integer("and", c.pure(resizing("trunc", 64, 32), c.run(ballot, predicate)), mask, 32)


@lanes_model("nvvm.vote.sync")
def vote(op: Operation, c: Compiler) -> None:
    (mask, predicate), kind = op.operands, op.get("kind")
    c.wait(_meet, mask)
    votes = _ballot(c, predicate, mask)
    if kind == "ballot":
        c.define(votes)
        return
    some = c.pure(comparison("ne", I32), votes, uniform(0, 32))
    every = c.pure(comparison("eq", I32), votes, c.run(_members, mask))
    is_uniform = c.pure(elementwise(lambda some, every: every | ~some), some, every)
    c.define({"any": some, "all": every, "uni": is_uniform}[kind])


@lanes_model("ptx.activemask")
def active_mask(op: Operation, c: Compiler) -> None:
    c.define(c.run(_members, uniform(_EVERY_LANE, 32)))


def _is_elected(lanes: Lanes, masks: Datum) -> Array:
    """The lowest lane is."""
    members = _members(lanes, masks)
    return np.asarray(members & -members == 1 << lane_ids(lanes))


@lanes_model("nvvm.elect.sync")
def elect(op: Operation, c: Compiler) -> None:
    mask = optional(op, "membermask", _EVERY_LANE)
    c.wait(_meet, mask)
    c.define(c.run(_is_elected, mask))


def _matching(lanes: Lanes, value: Datum, masks: Datum) -> Datum:
    """The members that hold the same value as each thread."""
    size, places = lanes.workgroup.size, np.arange(WARP_SIZE, dtype=np.uint32)
    sample, codes = [np.broadcast_to(a, size) for a in (sample_of(value), code_array(value))]
    peers = np.minimum(lanes.workgroup.warp_of[:, None] * WARP_SIZE + places, size - 1)
    is_member = _members(lanes, masks)[:, None] >> places & 1
    bits = (is_member & (sample[peers] == sample[:, None])) << places
    return marked(bits.sum(1, np.uint32), (codes[peers] * is_member).max(1))


@lanes_model("nvvm.match.sync")
def match(op: Operation, c: Compiler) -> None:
    mask, value = op.operands
    c.wait(_meet, mask)
    alike = c.run(_matching, value, mask)
    if op.get("kind") == "any":
        c.define(alike)
    else:
        agree = c.pure(comparison("eq", I32), alike, c.run(_members, mask))
        c.define([c.pure(select, agree, alike, uniform(0, 32)), agree])


def _reduce(lanes: Lanes, combine: Callable[..., Datum], value: Datum, masks: Datum) -> Datum:
    keys = lanes.workgroup.warp_of << WARP_SIZE | sample_of(masks)
    return reduction(lanes, value, combine, np.unique(keys, return_inverse=True)[1])


@lanes_model("nvvm.redux.sync")
def redux(op: Operation, c: Compiler) -> None:
    (value, mask), kind, type = op.operands, op.get("kind"), op.result.type
    operation = {"fmin": "minimum", "fmax": "maximum"}[kind] if op.get("nan") else combiner(kind)
    operand = c.pure(arithmetic("fabs", F32), value) if op.get("abs") else value
    c.wait(_meet, mask)
    c.define(c.run(_reduce, arithmetic(operation, type), operand, mask))
