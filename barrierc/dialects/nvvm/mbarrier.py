"""Barriers that live in shared memory and count arrivals and bytes, phase by phase."""

from barrierc.dialects.nvvm import nvvm, require_bare
from barrierc.dialects.nvvm.attributes import (
    OFF_BY_DEFAULT,
    PREDICATE,
    PREDICATE_FORMAT,
    SCOPE,
    pointer,
    space_of,
)
from barrierc.dialects.nvvm.availability import SM_80, SM_90, SM_90_PTX_86, RequiresSM
from barrierc.hardware.address_spaces import GENERIC, SHARED, SHARED_CLUSTER
from barrierc.ir.builtin.types import I1, I32, I64
from barrierc.ir.constraints import any_of, optional
from barrierc.ir.interfaces import (
    BARRIER_STATE,
    CP_ASYNC,
    Async,
    arrives_at,
    updates,
    waits_at,
    writes,
)
from barrierc.ir.signature import Signature
from barrierc.ir.traits import Check
from barrierc.syntax import kinds

_OWN = pointer(GENERIC, SHARED)
_OWN_OR_REMOTE = pointer(GENERIC, SHARED, SHARED_CLUSTER)
_SCOPED = {"scope": SCOPE.default("cta")}
_ORDERED = {**_SCOPED, "relaxed": OFF_BY_DEFAULT}
_TYPES = "attr-dict `:` type(operands)"
_STATE = "(`->` type($res)^)?"


def is_plain(op: Signature) -> bool:
    """Whether an arrival or a test uses nothing that came with clusters."""
    return (
        op.get("scope") == "cta"
        and not op.get("relaxed")
        and space_of(op, "addr") != SHARED_CLUSTER
        and not ("count" in op.definition.operands and op.count("count"))
    )


def _verify_scope(op: Signature) -> None:
    scoped = op.get("scope") in ("cta", "cluster")
    require_bare(scoped, "mbarrier scope must be either CTA or Cluster")
    require_bare(
        not op.result_types or space_of(op, "addr") != SHARED_CLUSTER,
        "mbarrier in shared_cluster space cannot return any value",
    )


def _verify_guarded_arrival(op: Signature) -> None:
    if not op.count("predicate"):
        return
    remote = space_of(op, "addr") == SHARED_CLUSTER
    for holds, what in (
        (op.get("scope") == "cta", "mbarrier scope must be CTA"),
        (not remote, "mbarrier in shared_cluster space is not supported"),
        (not op.result_types, "return-value is not supported"),
        (not op.get("relaxed"), "mbarrier with relaxed semantics is not supported"),
    ):
        require_bare(holds, f"{what} when using predicate")


_VERIFY_SCOPE = Check(_verify_scope)
_CLUSTER_ERA = SM_90.but(SM_90_PTX_86, where=lambda op: op.get("relaxed"))
_SM_80_IF_PLAIN = _CLUSTER_ERA.but(RequiresSM("80", ptx=71), where=is_plain)

nvvm.op(
    "mbarrier.init",
    "Start a barrier's first phase, which expects this many arrivals.",
    operands={"addr": _OWN, "count": I32, "predicate": PREDICATE},
    traits=[SM_80, writes("addr"), BARRIER_STATE],
    format=f"$addr `,` $count {PREDICATE_FORMAT} {_TYPES}",
)
nvvm.op(
    "mbarrier.inval",
    "End a barrier's life, freeing its memory for other uses.",
    operands={"addr": _OWN},
    traits=[SM_80, writes("addr"), BARRIER_STATE],
    format=f"$addr {_TYPES}",
)

for name, verb in (("arrive", "Arrive"), ("arrive_drop", "Arrive for the last time")):
    nvvm.op(
        f"mbarrier.{name}",
        f"{verb} at a barrier.",
        operands={"addr": _OWN_OR_REMOTE, "count": optional(I32)},
        attributes=_ORDERED,
        results={"res": optional(I64)},
        traits=[_SM_80_IF_PLAIN, _VERIFY_SCOPE, *arrives_at("addr")],
        format=f"$addr (`,` $count^)? attr-dict `:` type($addr) {_STATE}",
    )
    nvvm.op(
        f"mbarrier.{name}.nocomplete",
        f"{verb} at a barrier, promising that this does not complete its phase.",
        operands={"addr": _OWN, "count": I32},
        results={"res": I64},
        traits=[SM_80, *arrives_at("addr")],
        format=f"$addr `,` $count {_TYPES} `->` type($res)",
    )

nvvm.op(
    "mbarrier.arrive.expect_tx",
    "Make the phase wait for more bytes, then arrive.",
    operands={"addr": _OWN_OR_REMOTE, "txcount": I32, "predicate": PREDICATE},
    attributes=_ORDERED,
    results={"res": optional(I64)},
    traits=[_CLUSTER_ERA, Check(_verify_guarded_arrival), _VERIFY_SCOPE, *arrives_at("addr")],
    format=f"$addr `,` $txcount {PREDICATE_FORMAT} {_TYPES} {_STATE}",
)
nvvm.op(
    "mbarrier.arrive_drop.expect_tx",
    "Make the phase wait for more bytes, then arrive for the last time.",
    operands={"addr": _OWN_OR_REMOTE, "txcount": I32},
    attributes=_ORDERED,
    results={"res": optional(I64)},
    traits=[_CLUSTER_ERA, _VERIFY_SCOPE, *arrives_at("addr")],
    format=f"$addr `,` $txcount {_TYPES} {_STATE}",
)

for name, summary in (
    ("expect_tx", "Make the phase wait for more bytes."),
    ("complete_tx", "Count bytes as delivered."),
):
    nvvm.op(
        f"mbarrier.{name}",
        summary,
        operands={"addr": pointer(SHARED, SHARED_CLUSTER), "txcount": I32},
        attributes=_SCOPED,
        traits=[SM_90, _VERIFY_SCOPE, updates("addr")],
        format=f"$addr `,` $txcount {_TYPES}",
    )

nvvm.op(
    "mbarrier.test.wait",
    "Tell, without blocking, whether the phase of a state (i64) or a parity (i32) is complete.",
    operands={"addr": _OWN, "stateOrPhase": any_of(I64, I32)},
    attributes=_ORDERED,
    results={"res": I1},
    traits=[_SM_80_IF_PLAIN, _VERIFY_SCOPE, *waits_at("addr")],
    format=f"$addr `,` $stateOrPhase {_TYPES} `->` type($res)",
)
nvvm.op(
    "mbarrier.try_wait",
    "Wait a limited time for a phase, and tell whether it is complete.",
    operands={"addr": _OWN, "stateOrPhase": any_of(I64, I32), "ticks": optional(I32)},
    attributes=_ORDERED,
    results={"res": I1},
    traits=[_CLUSTER_ERA, _VERIFY_SCOPE, *waits_at("addr")],
    format=f"$addr `,` $stateOrPhase (`,` $ticks^)? {_TYPES} `->` type($res)",
)
nvvm.op(
    "mbarrier.try_wait.parity",
    "Loop until the phase with this parity is complete.",
    operands={"addr": _OWN, "phase": I32, "ticks": I32},
    traits=[SM_90, *waits_at("addr")],
    format=f"$addr `,` $phase `,` $ticks {_TYPES}",
)
nvvm.op(
    "cp.async.mbarrier.arrive",
    "Arrive at a barrier once this thread's earlier asynchronous copies are done.",
    operands={"addr": _OWN},
    attributes={"noinc": kinds.I1.default(0)},
    traits=[SM_80, *arrives_at("addr"), Async(CP_ASYNC)],
    format=f"$addr {_TYPES}",
)
