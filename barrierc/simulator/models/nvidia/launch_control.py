"""Ending a thread early, and cancelling a cluster that has not started, to do its work."""

from __future__ import annotations

from itertools import count
from typing import Final

import numpy as np

from barrierc.analysis.kernels import FUNCTIONS
from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.models.nvidia.bulk import LOAD_WORDS, NO_MULTICAST, Delivery
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.numbers import uniform, width_of
from barrierc.simulator.values.unknown import Datum

# The words of an answer. Any request may fail; a cluster's first few succeed here, so that both
# its loop over tiles and its races with other clusters are run.
_FIELDS: Final = ("get_first_cta_id_x", "get_first_cta_id_y", "get_first_cta_id_z", "is_canceled")
_MOST_CANCELLED: Final = 3


def _try_to_cancel(lanes: Lanes, multicasts: bool, answers: Datum, barriers: Datum) -> None:
    cluster = lanes.workgroup.cluster
    requests = cluster[0].state(_try_to_cancel, count)
    mask = (1 << len(cluster)) - 1 if multicasts else NO_MULTICAST
    for threads, (target, barrier) in lanes.distinct("the place of the answer", answers, barriers):
        for thread in threads[:, None]:
            may_succeed = next(requests) < _MOST_CANCELLED
            origin = lanes.machine.cancel_cluster() if may_succeed else None
            words = np.array([[*origin, 1] if origin else [0] * len(_FIELDS)], np.uint32)
            Delivery(thread, uniform(target), barrier, mask).send(lanes, words.view(np.uint8))


@model("nvvm.clusterlaunchcontrol.try.cancel", **LOAD_WORDS)
def try_cancel(op: Operation, c: Compiler) -> None:
    c.machine.reads_workgroup_id[0] = True
    c.run(_try_to_cancel, bool(op.get("multicast")), *op.operands)


@model("nvvm.clusterlaunchcontrol.query.cancel")
def query(op: Operation, c: Compiler) -> None:
    word = c.integer("lshr", op.operands[0], 32 * _FIELDS.index(op.get("query_type")), 128)
    c.define(c.pure(resizing("trunc", 128, width_of(op.result.type)), word))


@model("nvvm.exit")
def exit_thread(op: Operation, c: Compiler) -> None:
    """In the kernel itself it is a return, which unknown data may decide."""
    if op.ancestor("gpu.launch", *FUNCTIONS) is c.launch.kernel:
        c.jump(c.routine.exit)
    else:
        c.run(lambda lanes: lanes.workgroup.end(lanes))
