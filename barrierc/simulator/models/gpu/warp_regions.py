"""`gpu.warp_execute_on_lane_0`, whose region sees whole the vectors that the lanes share out."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import I64
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models.gpu.lanes import lanes_model
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.exchanges import from_lane, lane_ids, order_warps
from barrierc.simulator.sync.rendezvous import gather_warps
from barrierc.simulator.values.arithmetic import comparison
from barrierc.simulator.values.constants import zero
from barrierc.simulator.values.memrefs import new_memref
from barrierc.simulator.values.numbers import Array, shape_of, uniform
from barrierc.simulator.values.unknown import Datum, rearranged


def _owners(whole: Sequence[int], share: Sequence[int]) -> tuple[Array, Array]:
    """For each element of the whole: the lane that holds it, and its place in that lane's share."""
    blocks, places = np.divmod(np.indices(whole).reshape(len(whole), -1).T, share)
    counts = [size // part for size, part in zip(whole, share)]
    return np.ravel_multi_index(tuple(blocks.T), counts), np.ravel_multi_index(
        tuple(places.T), share
    )


def _joined(lanes: Lanes, value: Datum, whole: Sequence[int], share: Sequence[int]) -> Datum:
    owners, places = _owners(whole, share)
    threads = (np.arange(len(lanes.mask)) - lane_ids(lanes))[:, None] + owners

    def join(array: Array) -> Array:
        return array.reshape(len(array), -1)[threads % len(array), places].reshape(-1, *whole)

    return rearranged(join, value)


def _shared_out(lanes: Lanes, value: Datum, whole: Sequence[int], share: Sequence[int]) -> Datum:
    value = from_lane(lanes, value, uniform(0))
    if whole == share:
        return value
    owners, places = _owners(whole, share)
    elements = np.lexsort((places, owners)).reshape(lanes.workgroup.wave_size, -1)[lane_ids(lanes)]
    threads = np.arange(len(lanes.mask))[:, None]

    def part(array: Array) -> Array:
        return array.reshape(len(array), -1)[threads % len(array), elements].reshape(-1, *share)

    return rearranged(part, value)


def _meet(c: Compiler) -> None:
    c.wait(gather_warps)
    c.run(order_warps)


@lanes_model("gpu.warp_execute_on_lane_0")
def on_first_lane(op: Operation, c: Compiler) -> None:
    if op.get("warp_size") != c.chip.lanes:
        raise Unsupported(f"this is for warps of {op.get('warp_size')} lanes", "pass --wave-size")
    region, arguments = op.regions[0], []
    if op.group("args"):
        _meet(c)
    for inner, outer in zip(region.entry.arguments, op.group("args")):
        shapes = shape_of(inner.type), shape_of(outer.type)
        arguments.append(outer if inner.type is outer.type else c.run(_joined, outer, *shapes))
    body, join = c.new_block(), c.new_block(len(op.results))
    yielded = [each.type for each in region.entry.terminator().operands]
    is_first = c.pure(comparison("eq", I64), op.value("laneid"), c.index(0))
    c.branch(is_first, [c.edge(join, [_blank(each) for each in yielded]), c.edge(body)])
    c.enter(body)
    c.jump(join, c.inline(region, arguments))
    wholes = c.enter(join)
    if op.results:
        _meet(c)
    for result, whole, type in zip(op.results, wholes, yielded):
        c.bind(result, c.run(_shared_out, whole, shape_of(type), shape_of(result.type)))


def _blank(type: Type) -> Datum:
    if not isinstance(type, MemRefType):
        return zero(type)
    return new_memref(uniform(0), type, [uniform(0)] * type.rank)
