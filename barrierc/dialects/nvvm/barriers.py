"""The barriers of a warp, a block and a cluster."""

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.nvvm import nvvm
from barrierc.dialects.nvvm.attributes import enum
from barrierc.dialects.nvvm.availability import ANY_CHIP, SM_30, SM_90
from barrierc.ir.builtin.types import I32
from barrierc.ir.constraints import optional
from barrierc.ir.interfaces import CROSS_LANE, Barrier
from barrierc.syntax import kinds

BARRIER_REDUCTION = enum("reduction", "NVVM barrier reduction operation", "popc and or")

_ALIGNED = {"aligned": kinds.BOOL.default(True)}
_NEEDS = SM_30.but(ANY_CHIP, where=lambda op: op.get("aligned"))
_ID_FORMAT = "(`id` `=` $barrierId^)?"

nvvm.op(
    "barrier",
    "Wait until the block's threads, or the given number of them, have arrived.",
    operands={"barrierId": optional(I32), "numberOfThreads": optional(I32)},
    attributes=_ALIGNED,
    traits=[_NEEDS, Barrier("workgroup")],
    format=f"{_ID_FORMAT} (`number_of_threads` `=` $numberOfThreads^)? attr-dict",
)
nvvm.op(
    "barrier.arrive",
    "Arrive at a named barrier without waiting.",
    operands={"barrierId": optional(I32), "numberOfThreads": I32},
    attributes=_ALIGNED,
    traits=[_NEEDS, Barrier("workgroup", waits=False)],
    format=f"{_ID_FORMAT} `number_of_threads` `=` $numberOfThreads attr-dict",
)
nvvm.op(
    "barrier.reduction",
    "Wait for the block's threads, and combine a condition from each.",
    operands={"barrierId": optional(I32), "reductionPredicate": I32},
    attributes={"reductionOp": BARRIER_REDUCTION, **_ALIGNED},
    results={"res": I32},
    traits=[_NEEDS, Barrier("workgroup"), CROSS_LANE],
    format=f"qualified($reductionOp) $reductionPredicate {_ID_FORMAT} `->` type($res) attr-dict",
)
nvvm.op(
    "bar.warp.sync",
    "Wait for the lanes of the warp that the mask names.",
    operands={"mask": I32},
    traits=[SM_30, Intrinsic("llvm.nvvm.bar.warp.sync"), Barrier("subgroup")],
    format="$mask attr-dict `:` type($mask)",
)

for name, summary in {
    "arrive": "Arrive at the cluster's barrier, releasing earlier accesses.",
    "arrive.relaxed": "Arrive at the cluster's barrier, ordering no memory.",
    "wait": "Wait until all threads of the cluster have arrived.",
}.items():
    nvvm.op(
        f"cluster.{name}",
        summary,
        attributes={"aligned": kinds.UNIT},
        traits=[
            SM_90,
            Barrier("cluster", name != "wait", name == "wait", fences="relaxed" not in name),
        ],
        format="attr-dict",
    )
