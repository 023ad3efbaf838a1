"""Where a thread is in its launch, and when, in every dialect."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Final

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.budget import FEWEST_LANES
from barrierc.simulator.faults import Cause
from barrierc.simulator.launch import Launch, coordinate
from barrierc.simulator.models import model
from barrierc.simulator.runtime.compiler import WORKGROUP, Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.numbers import Array, uniform, width_of, wrapped
from barrierc.simulator.values.unknown import Datum, tainted

_SREG: Final = "nvvm.read.ptx.sreg."

Numbers = Array | int


def _threads(launch: Launch) -> Array:
    return np.arange(launch.thread_count, dtype=np.uint64)


def _lane(launch: Launch) -> Array:
    return _threads(launch) % launch.chip.lanes


def _thread_id(launch: Launch, axis: int) -> Numbers:
    return coordinate(_threads(launch), launch.block, axis) if launch.block[axis] > 1 else 0


# Each quantity has SPIR-V's name where there is one.
_FIXED: Final[dict[str, Callable[[Launch, int], Numbers]]] = {
    "LocalInvocationId": _thread_id,
    "WorkgroupSize": lambda launch, axis: launch.block[axis],
    "NumWorkgroups": lambda launch, axis: launch.grid[axis],
    "GlobalSize": lambda launch, axis: launch.grid[axis] * launch.block[axis],
    "clusters": lambda launch, axis: -(-launch.grid[axis] // launch.cluster[axis]),
    "cluster size": lambda launch, axis: launch.cluster[axis],
}
_BY_WORKGROUP: Final[dict[str, Callable[[Launch, int, int], Numbers]]] = {
    "WorkgroupId": lambda launch, axis, id: id,
    "GlobalInvocationId": lambda launch, axis, id: (
        id * launch.block[axis] + _thread_id(launch, axis)
    ),
    "cluster": lambda launch, axis, id: id // launch.cluster[axis],
    "place in cluster": lambda launch, axis, id: id % launch.cluster[axis],
}
_SCALARS: Final[dict[str, Callable[[Launch], Numbers]]] = {
    "LocalInvocationIndex": _threads,
    "SubgroupLocalInvocationId": _lane,
    "SubgroupId": lambda launch: _threads(launch) // launch.chip.lanes,
    "SubgroupSize": lambda launch: launch.chip.lanes,
    "SubgroupMaxSize": lambda launch: launch.chip.lanes,
    "NumSubgroups": lambda launch: launch.warp_count,
    "cluster members": lambda launch: prod(launch.cluster),
    "eq": lambda launch: 1 << _lane(launch),
    "lt": lambda launch: (1 << _lane(launch)) - 1,
    "le": lambda launch: (2 << _lane(launch)) - 1,
    "ge": lambda launch: -(1 << _lane(launch)),
    "gt": lambda launch: -(2 << _lane(launch)),
}
_RANK: Final = "rank in cluster"
BY_AXIS: Final = (*_FIXED, *_BY_WORKGROUP)
SCALARS: Final = (*_SCALARS, _RANK)


def _value(numbers: Numbers, width: int) -> Array:
    return wrapped(np.atleast_1d(np.asarray(numbers, np.uint64)), width)


def by_axis(c: Compiler, quantity: str, axis: int, width: int = 64) -> Register:
    launch = c.launch
    if quantity in _FIXED:
        return c.register(_value(_FIXED[quantity](launch, axis), width))
    c.machine.reads_workgroup_id[axis] = True
    compute = _BY_WORKGROUP[quantity]
    return c.pure(
        lambda workgroup: _value(compute(launch, axis, workgroup.id[axis]), width), WORKGROUP
    )


def scalar(c: Compiler, quantity: str, width: int = 64) -> Register:
    if quantity == _RANK:
        return c.pure(lambda workgroup: _value(workgroup.rank, width), WORKGROUP)
    return c.register(_value(_SCALARS[quantity](c.launch), width))


_AXIS_OPS: Final = {
    "LocalInvocationId": f"gpu.thread_id {_SREG}tid rocdl.workitem.id",
    "WorkgroupSize": f"gpu.block_dim {_SREG}ntid",
    "WorkgroupId": f"gpu.block_id {_SREG}ctaid rocdl.workgroup.id",
    "NumWorkgroups": f"gpu.grid_dim {_SREG}nctaid",
    "GlobalInvocationId": "gpu.global_id",
    "cluster": f"gpu.cluster_id {_SREG}clusterid rocdl.cluster.id",
    "clusters": f"gpu.cluster_dim {_SREG}nclusterid",
    "place in cluster": f"gpu.cluster_block_id {_SREG}cluster.ctaid rocdl.cluster.workgroup.id",
    "cluster size": f"gpu.cluster_dim_blocks {_SREG}cluster.nctaid",
}
_SCALAR_OPS: Final = {
    "SubgroupLocalInvocationId": f"gpu.lane_id {_SREG}laneid",
    "SubgroupId": f"gpu.subgroup_id {_SREG}warpid rocdl.wave.id",
    "SubgroupSize": f"gpu.subgroup_size {_SREG}warpsize rocdl.wavefrontsize",
    "NumSubgroups": "gpu.num_subgroups",
    _RANK: f"{_SREG}cluster.ctarank",
    "cluster members": f"{_SREG}cluster.nctarank",
    **{relation: f"{_SREG}lanemask.{relation}" for relation in ("eq", "lt", "le", "ge", "gt")},
}
_QUANTITIES: Final = {
    name + suffix: quantity
    for quantity, names in (_AXIS_OPS | _SCALAR_OPS).items()
    for name in names.split()
    for suffix in ((".x", ".y", ".z") if quantity in BY_AXIS and name[:3] != "gpu" else ("",))
}


@model(*_QUANTITIES)
def index(op: Operation, c: Compiler) -> None:
    quantity, width = _QUANTITIES[op.name], width_of(op.result.type)
    if quantity in BY_AXIS:
        axis = op.get("dimension") if op.definition.dialect == "gpu" else op.name[-1]
        c.define(by_axis(c, quantity, "xyz".index(axis), width))
    else:
        c.define(scalar(c, quantity, width))


@model(
    *[_SREG + name for name in ("clock", "clock64", "globaltimer", "globaltimer.lo")],
    "amdgcn.s.memtime amdgcn.s.memrealtime",
)
def clock(op: Operation, c: Compiler) -> None:
    """It counts the simulator's steps. For a check it is unknown."""
    machine, width = c.machine, width_of(op.result.type)
    code = machine.addresses.causes.code(Cause("the clock", op)) if machine.allows_unknown else 0

    def read(lanes: Lanes) -> Datum:
        return tainted(uniform(machine.budget.steps // FEWEST_LANES, width), code)

    c.define(c.run(read))
