"""The addresses of other blocks' shared memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

import numpy as np

from barrierc.hardware.address_spaces import CONSTANT, GLOBAL, LOCAL, SHARED, SHARED_CLUSTER, Memory
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model
from barrierc.simulator.runtime.compiler import WORKGROUP, Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.values.arithmetic import on_integers
from barrierc.simulator.values.numbers import Array, uniform
from barrierc.simulator.values.pointers import OFFSET_BITS, RANK_SHIFT, displaced
from barrierc.simulator.values.unknown import Datum, Unknown, elementwise, sample_of, tainted

_RANKS: Final = 0xFF
_MEMORIES: Final = {
    GLOBAL: Memory.GLOBAL,
    SHARED: Memory.SHARED,
    SHARED_CLUSTER: Memory.SHARED,
    CONSTANT: Memory.CONSTANT,
    LOCAL: Memory.PRIVATE,
}


def rank_of(pointers: Any) -> Any:
    """Of the block whose shared memory they point to. An int gives an int."""
    return pointers >> RANK_SHIFT & _RANKS


def in_rank(pointers: Any, rank: Any) -> Any:
    """The same place in the shared memory of another block."""
    return pointers ^ (rank_of(pointers) ^ rank) << RANK_SHIFT


def _require_cluster(lanes: Lanes, rank: int) -> None:
    if rank and len(lanes.workgroup.cluster) == 1:
        message = f"this uses block {rank} of a cluster, but the launch has no clusters"
        raise Unsupported(message, 'give their size as "cluster" in a launch file')


def ranks_in(lanes: Lanes, mask: int) -> Sequence[int]:
    """Those of a multicast's mask."""
    size = len(lanes.workgroup.cluster)
    _require_cluster(lanes, max(mask.bit_length() - 1, 0))
    if mask >> size:
        lanes.machine.misuse(lanes, f"the mask {mask:#x} names a block beyond the cluster's {size}")
    return [rank for rank in range(size) if mask >> rank & 1]


def _mapped(pointers: Datum, ranks: Datum) -> Datum:
    distances = on_integers("sub")(ranks, rank_of(sample_of(pointers)))
    return displaced(pointers, on_integers("shl")(distances, uniform(RANK_SHIFT)))


@model("nvvm.mapa")
def map_address(op: Operation, c: Compiler) -> None:
    def require_cluster(lanes: Lanes, ranks: Datum) -> None:
        _require_cluster(lanes, int(lanes.known(ranks, "the block's rank").max()))

    if c.launch.cluster == (1, 1, 1):
        c.run(require_cluster, op.value("b"))
    c.define(c.pure(_mapped, op.value("a"), c.index(op.value("b"), is_signed=False)))


@model("ptx.getctarank")
def rank_of_address(op: Operation, c: Compiler) -> None:
    c.define(c.pure(elementwise(lambda a: rank_of(a).astype(np.uint32)), op.value("addr")))


@model("ptx.isspacep")
def is_in_space(op: Operation, c: Compiler) -> None:
    space, regions = op.get("space"), c.machine.addresses.regions
    if space not in _MEMORIES:
        raise Unsupported(f"the test for address space {space} is not modelled")

    def test(workgroup: Workgroup, pointers: Datum) -> Datum:
        sample = sample_of(pointers)
        numbers, at = np.unique(sample >> OFFSET_BITS, return_inverse=True)
        memories = [getattr(regions.get(number), "memory", "") for number in numbers.tolist()]
        is_in: Array = (np.array(memories) == _MEMORIES[space])[at]
        if space == SHARED:
            is_in &= rank_of(sample) == workgroup.rank
        is_wild = pointers.__class__ is Unknown and pointers.bounds is None
        return tainted(is_in, pointers.codes) if is_wild else is_in

    c.define(c.pure(test, WORKGROUP, op.value("addr")))
