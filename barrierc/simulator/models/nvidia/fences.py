"""Fences, within a proxy and between proxies."""

from __future__ import annotations

from typing import Final

from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.models.llvm.memory import fence
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import (
    ALL_MEMORY,
    CLUSTER,
    DEVICE,
    GLOBAL_MEMORY,
    SHARED_MEMORY,
    WORKGROUP,
    Order,
)

SCOPES: Final = {"cta": WORKGROUP, "cluster": CLUSTER, "gpu": DEVICE, "sys": DEVICE}
_PROXIED: Final = {
    "async": ALL_MEMORY,
    "async.shared": SHARED_MEMORY,
    "async.global": GLOBAL_MEMORY,
}
_RESTRICTED: Final = {
    "release": Order(SHARED_MEMORY, 0, CLUSTER),
    "acquire": Order(0, SHARED_MEMORY, CLUSTER),
}


@model(
    "nvvm.memory.barrier nvvm.fence.sc.cluster",
    orders="all memory, around a relaxed arrival, wait or atomic; alone, nothing between threads",
)
def memory_fence(op: Operation, c: Compiler) -> None:
    scope = op.get("scope") if "scope" in op.definition.attributes else "cluster"
    c.run(fence, Order(ALL_MEMORY, ALL_MEMORY, SCOPES[scope]))


@model("nvvm.fence.sync_restrict", orders="shared memory, around a relaxed arrival or wait")
def shared_fence(op: Operation, c: Compiler) -> None:
    c.run(fence, _RESTRICTED[op.get("order")])


def _fence_proxy(lanes: Lanes, memories: int) -> None:
    lanes.require_certain()
    lanes.workgroup.clocks.fence_proxy(lanes.threads, memories)


@model("nvvm.fence.proxy", orders="ordinary accesses, before bulk copies and wgmma")
def proxy_fence(op: Operation, c: Compiler) -> None:
    if op.get("kind") in _PROXIED:
        c.run(_fence_proxy, _PROXIED[op.get("kind")])


@model(
    "nvvm.fence.proxy.sync_restrict",
    orders="ordinary shared accesses before bulk copies, around a relaxed arrival or wait",
)
def restricted_proxy_fence(op: Operation, c: Compiler) -> None:
    """The proxies are crossed after an acquire, and before a release."""
    c.run(fence, _RESTRICTED[op.get("order")]._replace(release=0))
    c.run(_fence_proxy, SHARED_MEMORY)
    c.run(fence, _RESTRICTED[op.get("order")]._replace(acquire=0))


@model("nvvm.griddepcontrol", orders="nothing within the grid; earlier grids have ended")
def grid_dependency(op: Operation, c: Compiler) -> None:
    """Launches run one after the other."""
