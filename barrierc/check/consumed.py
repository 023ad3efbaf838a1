"""Global loads that are known to be complete, since what they read has gone on to shared memory.

AMD's barriers often order LDS alone. A load whose value was stored there first cannot see a later
write, which IREE relies on to accumulate in place.
"""

from __future__ import annotations

import numpy as np

from barrierc.ir.cfg import depth_first
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.values.numbers import Array


def _latest_stores(workgroup: Workgroup) -> dict[Operation, Array]:
    return workgroup.state(_latest_stores, dict)


def note_shared_store(lanes: Lanes, threads: Array, time: int) -> None:
    stores = _latest_stores(lanes.workgroup)
    if lanes.op not in stores:
        stores[lanes.op] = np.zeros(lanes.workgroup.size, np.int64)
    stores[lanes.op][threads] = time


def _fed_by(value: Value) -> list[Value]:
    fed: list[Value] = []
    for user in value.users():
        fed += user.results
        for at, target in enumerate(user.successors):
            passed = zip(user.successor_operands(at), target.arguments)
            fed += [argument for operand, argument in passed if operand is value]
    return fed


def times_of_use(workgroup: Workgroup, load: Operation, threads: Array) -> list[Array]:
    """For each shared store that depends on `load`, when each of `threads` last ran it."""
    users = workgroup.state(
        (times_of_use, load),
        lambda: {op for each in depth_first(load.results, (), _fed_by) for op in each.users()},
    )
    return [times[threads] for op, times in _latest_stores(workgroup).items() if op in users]
