"""Where a thread is in its launch, in every dialect; and the gpu dialect's barriers."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Final

from barrierc.check import memory
from barrierc.check.clocks import ALL_MEMORY, GLOBAL_MEMORY, SHARED_MEMORY, Order
from barrierc.check.code import Code
from barrierc.check.gates import Gate, Use, cluster_gate, named_gate, use_gate, workgroup_gate
from barrierc.check.launch import extent_text, result_name
from barrierc.check.layout import GLOBAL, SHARED, size_of
from barrierc.check.machine import meet
from barrierc.check.models import harmless, model
from barrierc.check.models.memref import element
from barrierc.check.threads import Steps, Thread, exchange
from barrierc.check.values import Datum, Unknown, known
from barrierc.ir.tree import Operation

_SREG: Final = "nvvm.read.ptx.sreg."
_FENCED_SPACES: Final = {SHARED: SHARED_MEMORY, GLOBAL: GLOBAL_MEMORY}

harmless("gpu.printf")


def _thread_id(c: Code, axis: int) -> str:
    block = c.launch.block
    return f"t.number // {prod(block[:axis])} % {block[axis]}"


def _workgroup_id(c: Code, axis: int) -> int:
    c.launch.reads_workgroup = True
    return c.launch.workgroup[axis]


def _grid(c: Code, axis: int) -> int:
    if not c.launch.stated_grid:
        c.program.assumptions.append(
            f"the grid is {extent_text(c.launch.grid)}; set it with --grid"
        )
    return c.launch.grid[axis]


def _rank_in_cluster(c: Code) -> int:
    launch = c.launch
    return sum(launch.workgroup[a] % launch.cluster[a] * prod(launch.cluster[:a]) for a in range(3))


# By SPIR-V's name where it has one: a number, or an expression that differs between threads.
BY_AXIS: Final[dict[str, Callable[[Code, int], int | str]]] = {
    "LocalInvocationId": _thread_id,
    "WorkgroupSize": lambda c, axis: c.launch.block[axis],
    "WorkgroupId": _workgroup_id,
    "NumWorkgroups": _grid,
    "GlobalInvocationId": lambda c, axis: (
        f"{_workgroup_id(c, axis) * c.launch.block[axis]} + {_thread_id(c, axis)}"
    ),
    "GlobalSize": lambda c, axis: _grid(c, axis) * c.launch.block[axis],
    "cluster": lambda c, axis: c.launch.workgroup[axis] // c.launch.cluster[axis],
    "clusters": lambda c, axis: -(-_grid(c, axis) // c.launch.cluster[axis]),
    "place in cluster": lambda c, axis: c.launch.workgroup[axis] % c.launch.cluster[axis],
    "cluster size": lambda c, axis: c.launch.cluster[axis],
}
SCALARS: Final[dict[str, Callable[[Code], int | str]]] = {
    "LocalInvocationIndex": lambda c: "t.number",
    "SubgroupLocalInvocationId": lambda c: "t.lane",
    "SubgroupId": lambda c: "t.warp.number",
    "SubgroupSize": lambda c: c.launch.wave_size,
    "SubgroupMaxSize": lambda c: c.launch.wave_size,
    "NumSubgroups": lambda c: -(-c.launch.thread_count // c.launch.wave_size),
    "rank in cluster": _rank_in_cluster,
    "cluster members": lambda c: prod(c.launch.cluster),
    "eq": lambda c: "1 << t.lane",
    "lt": lambda c: "(1 << t.lane) - 1",
    "le": lambda c: "(2 << t.lane) - 1",
    "ge": lambda c: "(1 << 32) - (1 << t.lane)",
    "gt": lambda c: "(1 << 32) - (2 << t.lane)",
}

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
    "rank in cluster": f"{_SREG}cluster.ctarank",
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
def index(c: Code) -> None:
    op, quantity = c.op, _QUANTITIES[c.op.name]
    if quantity in BY_AXIS:
        axis = op.get("dimension") if op.name.startswith("gpu") else op.name[-1]
        number = BY_AXIS[quantity](c, "xyz".index(axis))
    else:
        number = SCALARS[quantity](c)
    if isinstance(number, int):
        c.bind(op.result, number)
    else:
        c.assign(op.results, [number])


def warp_barrier(t: Thread, op: Operation, order: Order) -> Steps:
    yield from meet(t, op, "warp", lambda lanes, _: exchange(lanes, order))
    t.last_sync = op


def uniform_barrier(t: Thread, op: Operation, order: Order) -> Steps:
    if order.release & SHARED_MEMORY:
        t.await_for_compiler()
    yield from use_gate(t, op, workgroup_gate(t), Use(order, uniform=True))


def _cluster_barrier(t: Thread, op: Operation, order: Order) -> Steps:
    yield from use_gate(t, op, cluster_gate(t), Use(order, uniform=True))


def named_barrier(t: Thread, op: Operation, order: Order, gate: Datum) -> Steps:
    yield from use_gate(t, op, known(op, "the barrier", gate), Use(order))


@model(
    "gpu.barrier",
    counts="every thread of its scope; if named, subgroups",
    orders="the memory spaces of `memfence`, by default all, but no asynchronous copy",
)
def barrier(c: Code) -> None:
    spaces = c.op.get("address_spaces")
    mask = ALL_MEMORY if spaces is None else sum({_FENCED_SPACES.get(each, 0) for each in spaces})
    by_scope = {"subgroup": warp_barrier, "workgroup": uniform_barrier, "cluster": _cluster_barrier}
    if c.op.group("named_barrier"):
        c.run(named_barrier, Order(mask, mask), c["named_barrier"])
    else:
        c.run(by_scope[c.op.get("scope")], Order(mask, mask))


def _new_named_barrier(t: Thread, op: Operation, count: Datum, place: Datum, name: str) -> Gate:
    gate = named_gate(t, op, (op, place), known(op, "the barrier's count", count))
    gate.name = name
    return gate


@model(
    "gpu.initialize_named_barrier spirv.NamedBarrierInitialize",
    counts="subgroups, not threads",
    orders="nothing",
)
def initialize_named_barrier(c: Code) -> None:
    c.run(
        _new_named_barrier, c.op.operands[0], c.position(), c.quoted(result_name(c.op, "barrier"))
    )


@model("gpu.dynamic_shared_memory")
def dynamic_shared_memory(c: Code) -> None:
    allocation = c.program.dynamic_shared()
    size = c.launch.launched_with("dynamicSharedMemorySize") or c.unknown("its size")
    c.bind(c.op.result, (allocation, 0, (size,), (1,), 0))


def matrix_rows(
    t: Thread, op: Operation, pointer: Datum, rows: int, size: int, stride: Datum, writes: bool
) -> Unknown:
    """A warp's access to a matrix. Which lane takes which element is not specified."""
    own_rows = range(t.lane, rows, len(t.warp.lanes))
    t.machine.budget.spend(op, len(own_rows))
    for row in own_rows:
        start = pointer[0], pointer[1] + row * stride
        (memory.write if writes else memory.read)(t, op, start, size)
    return _MATRIX


_MATRIX: Final = Unknown("a matrix that is loaded from memory")


@model("gpu.subgroup_mma_load_matrix gpu.subgroup_mma_store_matrix")
def matrix_access(c: Code) -> None:
    op, writes = c.op, not c.op.results
    type, memref = op.type_of("src" if writes else "res"), "dstMemref" if writes else "srcMemref"
    rows, columns = type.shape[::-1] if op.get("transpose") else type.shape
    size = size_of(type.element)
    stride = op.get("leadDimension") * size
    c.require_whole_warp()
    c.run(matrix_rows, element(c, memref), rows, columns * size, stride, writes)


@model("gpu.subgroup_mma_compute")
def warp_product(c: Code) -> None:
    c.require_whole_warp()
    c.give_unknown()
