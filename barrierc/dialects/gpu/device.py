"""What a thread may ask about itself, barriers, shared memory and printing."""

from __future__ import annotations

from barrierc.dialects.gpu import gpu
from barrierc.dialects.gpu.attributes import (
    ADDRESS_SPACE,
    AXIS,
    BRACKETED,
    NAMED_BARRIER,
    WORKGROUP,
)
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import I8, I32, INDEX
from barrierc.ir.constraints import (
    ANY_FLOAT,
    ANY_INTEGER,
    Constraint,
    any_of,
    memref_of,
    optional,
    variadic,
)
from barrierc.ir.declaration import ALLOCATES, PURE, UNSPECULATABLE, WRITES
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import BARRIER_STATE, INERT, Barrier
from barrierc.ir.signature import Signature
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum

BOUND = {"upper_bound": kinds.INDEX.optional()}
BOUND_FORMAT = "(`upper_bound` $upper_bound^)? attr-dict"

PER_AXIS = {
    "thread_id": "the thread's position in its block",
    "block_dim": "the number of threads in a block",
    "block_id": "the block's position in the grid",
    "grid_dim": "the number of blocks in the grid",
    "global_id": "the thread's position in the grid",
    "cluster_id": "the cluster's position in the grid",
    "cluster_dim": "the number of clusters in the grid",
    "cluster_block_id": "the block's position in its cluster",
    "cluster_dim_blocks": "the number of blocks in a cluster",
}
PER_SUBGROUP = {
    "lane_id": "the thread's position in its subgroup",
    "subgroup_id": "the subgroup's position in its block",
    "subgroup_size": "the number of threads in a subgroup",
    "num_subgroups": "the number of subgroups in a block",
}
# The size that bounds each id, and the one that each size is.
IDS = {"gpu.thread_id": "block", "gpu.block_id": "grid", "gpu.cluster_block_id": "cluster"}
SIZES = {
    "gpu.block_dim": "block",
    "gpu.grid_dim": "grid",
    "gpu.cluster_dim_blocks": "cluster",
    "gpu.cluster_dim": "",  # the number of clusters, which no attribute states
}


def _name_after_axis(op: Signature) -> list[str]:
    return [f"{op.name.removeprefix('gpu.')}_{op.get('dimension')}"]


for name, meaning in PER_AXIS.items():
    gpu.op(
        name,
        f"Give {meaning}, along one axis.",
        attributes={"dimension": AXIS, **BOUND},
        results={"result": INDEX},
        effects=PURE,
        format=f"$dimension {BOUND_FORMAT}",
    ).result_namer(_name_after_axis)

for name, meaning in PER_SUBGROUP.items():
    gpu.op(
        name,
        f"Give {meaning}.",
        attributes=BOUND,
        results={"result": INDEX},
        effects=PURE,
        format=BOUND_FORMAT + ("" if name == "lane_id" else " `:` type($result)"),
    )

SCOPES = Enum("barrier execution scope", {"subgroup": 1, "workgroup": 2, "cluster": 3})

BARRIER = gpu.op(
    "barrier",
    "Wait for the other threads of a scope, and see what they wrote before it.",
    operands={"named_barrier": optional(NAMED_BARRIER)},
    attributes={
        "address_spaces": kinds.array_kind(ADDRESS_SPACE, "GPU Address Space array").optional(),
        "scope": SCOPES.attribute_kind(gpu, "barrier_scope", BRACKETED).default("workgroup"),
    },
    traits=[Barrier("scope")],
    format="oilist(`named` `(` $named_barrier `:` type($named_barrier) `)` "
    "| `memfence` $address_spaces | `scope` $scope) attr-dict",
)

gpu.op(
    "initialize_named_barrier",
    "Make a barrier for this many subgroups.",
    operands={"member_count": I32},
    results={"result": NAMED_BARRIER},
    traits=[BARRIER_STATE],
    effects=UNSPECULATABLE | ALLOCATES | WRITES,
    format="$member_count attr-dict `:` type($member_count) `->` type($result)",
)

BYTES = memref_of(I8)

DYNAMIC_SHARED_MEMORY = gpu.op(
    "dynamic_shared_memory",
    "Give the workgroup memory whose size the launch chose.",
    results={
        "resultMemref": Constraint(
            f"1D {BYTES.summary}",
            lambda type: isinstance(type, MemRefType) and type.rank == 1 and BYTES.accepts(type),
        )
    },
    effects=PURE,
    format="attr-dict `:` type($resultMemref)",
)

gpu.op(
    "printf",
    "Print from the device.",
    operands={"args": variadic(any_of(ANY_INTEGER, INDEX, ANY_FLOAT))},
    attributes={"format": kinds.STRING},
    traits=[INERT],
    effects=WRITES,
    format="$format attr-dict (`,` $args^ `:` type($args))?",
)


@BARRIER.verifier
def verify_barrier(op: Signature) -> None:
    if op.operand_types and op.get("scope") != "workgroup":
        raise Invalid("named barriers require workgroup scope")


@DYNAMIC_SHARED_MEMORY.verifier
def verify_dynamic_shared_memory(op: Signature) -> None:
    type = op.type_of("resultMemref")
    if type.space is not WORKGROUP:
        raise Invalid("address space must be address_space<workgroup>")
    if type.is_static():
        raise Invalid(f"result memref type must be memref<?xi8, {WORKGROUP}>")
