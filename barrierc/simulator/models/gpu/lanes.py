"""The gpu dialect's shuffles, votes and reductions. Their lanes meet, but order no memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.ir.builtin.types import I32
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import Combines
from barrierc.simulator.models import Model, model
from barrierc.simulator.models.gpu.barriers import uniform_barrier
from barrierc.simulator.models.gpu.ids import scalar
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import RELAXED
from barrierc.simulator.sync.exchanges import (
    ballot,
    first_active,
    from_lane,
    lane_ids,
    order_warps,
    reduction,
)
from barrierc.simulator.sync.rendezvous import gather_masked, gather_warps, gather_workgroup
from barrierc.simulator.values.arithmetic import arithmetic, comparison, resizing
from barrierc.simulator.values.numbers import Array, uniform, width_of
from barrierc.simulator.values.unknown import Datum, rearranged, select

_SOURCES: Final = {"xor": "xor", "up": "sub", "down": "add"}


def lanes_model(*names: str) -> Callable[[Model], Model]:
    return model(*names, counts="the lanes of a warp", orders="execution only, no memory")


def _gather_first(lanes: Lanes, width: Datum) -> None:
    """The first `width` lanes of each warp must all come."""
    count = int(lanes.known(width, "the width of a shuffle").min())
    if count >= lanes.workgroup.wave_size:
        gather_warps(lanes)
    elif count <= 32:
        own = np.uint64(1) << lane_ids(lanes).astype(np.uint64)
        gather_masked(lanes, own | uniform((1 << count) - 1))


def permute(lanes: Lanes, value: Datum, source: Datum) -> Datum:
    order_warps(lanes)
    return from_lane(lanes, value, source)


@lanes_model("gpu.shuffle")
def shuffle(op: Operation, c: Compiler) -> None:
    value, offset, width = op.operands
    lane, mode = scalar(c, "SubgroupLocalInvocationId", 32), op.get("mode")
    source = c.integer(_SOURCES[mode], lane, offset, 32) if mode in _SOURCES else offset
    is_valid = c.pure(comparison("ult", I32), source, width)
    c.wait(_gather_first, width)
    c.define([c.run(permute, value, c.pure(select, is_valid, source, lane)), is_valid])


@lanes_model("gpu.rotate")
def rotate(op: Operation, c: Compiler) -> None:
    lane, width = np.arange(c.launch.thread_count) % c.chip.lanes, op.get("width")
    source = lane - lane % width + (lane + op.get("offset")) % width
    c.define([c.run(permute, op.value("value"), source), lane < width])


@lanes_model("gpu.ballot", "rocdl.ballot")
def vote(op: Operation, c: Compiler) -> None:
    c.define(c.pure(resizing("zext", 64, width_of(op.result.type)), c.run(ballot, op.operands[0])))


@lanes_model("gpu.subgroup_broadcast")
def broadcast(op: Operation, c: Compiler) -> None:
    c.define(c.run(permute, op.value("src"), op.optional("lane") or c.run(first_active)))


def _combiner(op: Operation) -> Callable[..., Datum]:
    trait = op.definition.find(Combines)
    assert trait is not None
    return arithmetic(trait.operation_of(op.signature), op.result.type)


@lanes_model("gpu.subgroup_reduce")
def subgroup_reduce(op: Operation, c: Compiler) -> None:
    threads, stride = np.arange(c.launch.thread_count), op.get("cluster_stride")
    span = min((op.get("cluster_size") or c.chip.lanes) * stride, c.chip.lanes)
    if op.get("uniform"):
        c.wait(gather_warps)
    c.define(
        c.run(
            reduction, op.value("value"), _combiner(op), threads // span * span + threads % stride
        )
    )


def _from_thread(lanes: Lanes, value: Datum, threads: Array) -> Datum:
    return rearranged(lambda array: array[threads % len(array)], value)


@model("gpu.all_reduce", counts="every thread of the workgroup", orders="execution only, no memory")
def all_reduce(op: Operation, c: Compiler) -> None:
    threads, body = np.arange(c.launch.thread_count), op.regions[0]
    uniform_barrier(c, "workgroup", RELAXED)
    if not body.blocks:
        c.define(c.run(reduction, op.value("value"), _combiner(op), np.zeros_like(threads)))
        return
    total, distance = c.register(op.value("value")), 1
    while distance < len(threads):
        (combined,) = c.inline(body, [total, c.run(_from_thread, total, threads + distance)])
        total = c.pure(select, threads + distance < len(threads), combined, total)
        c.wait(gather_workgroup)
        distance *= 2
    c.define(c.run(_from_thread, total, np.zeros(1, int)))
