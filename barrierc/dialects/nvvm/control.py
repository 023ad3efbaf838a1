"""Ops that steer a thread, a launch or a cache, and inline PTX."""

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.nvvm import nvvm, require
from barrierc.dialects.nvvm.attributes import (
    OFF_BY_DEFAULT,
    PREDICATE,
    PREDICATE_FORMAT,
    keyword_enum,
    pointer,
    space_of,
)
from barrierc.dialects.nvvm.availability import (
    ANY_CHIP,
    BLACKWELL,
    SM_70,
    SM_90,
    SM_100,
    RequiresSM,
)
from barrierc.hardware.address_spaces import (
    CONSTANT,
    GENERIC,
    GLOBAL,
    LOCAL,
    SHARED,
    SHARED_CLUSTER,
)
from barrierc.ir.builtin.types import I1, I32, I128
from barrierc.ir.constraints import ANY_TYPE, any_of, variadic
from barrierc.ir.declaration import ANY_EFFECT
from barrierc.ir.interfaces import (
    COMPUTATION,
    FENCES,
    INERT,
    MBARRIER,
    PREFETCHES,
    STOPS,
    Async,
    updates,
    writes,
)
from barrierc.ir.signature import Signature
from barrierc.ir.traits import Holds
from barrierc.syntax import kinds

_EVICTION = keyword_enum(
    "cache_eviction_priority",
    "NVVM Cache Eviction Priority",
    "evict_normal evict_first evict_last evict_unchanged no_allocate",
)
_CACHE_LEVEL = keyword_enum("prefetch_cache_level", "NVVM Prefetch Cache Level", "L1 L2")
_QUERY = keyword_enum(
    "cluster_launch_control_query_type",
    "NVVM ClusterLaunchControlQueryType",
    "is_canceled get_first_cta_id_x get_first_cta_id_y get_first_cta_id_z",
)
_GRID_ACTION = keyword_enum(
    "grid_dep_action", "Action kind for grid dependency control", "wait launch_dependents"
)

nvvm.op(
    "inline_ptx",
    "Run PTX text, whose {$r0}, {$rw0} and {$w0} stand for operands and results.",
    operands={
        "readOnlyArgs": variadic(ANY_TYPE),
        "readWriteArgs": variadic(ANY_TYPE),
        "predicate": PREDICATE,
    },
    attributes={"ptxCode": kinds.STRING, "memoryClobber": OFF_BY_DEFAULT},
    results={"writeOnlyArgs": variadic(ANY_TYPE)},
    traits=[ANY_CHIP],
    effects=ANY_EFFECT,
    format="$ptxCode (`ro` `(` $readOnlyArgs^ `:` type($readOnlyArgs) `)`)? "
    "(`rw` `(` $readWriteArgs^ `:` type($readWriteArgs) `)`)? "
    f"(`memory_clobber` `=` $memoryClobber^)? {PREDICATE_FORMAT} attr-dict "
    "(`->` type($writeOnlyArgs)^)?",
)
nvvm.op(
    "exit",
    "End the thread.",
    traits=[ANY_CHIP, Intrinsic("llvm.nvvm.exit"), STOPS],
    format="attr-dict",
)
nvvm.op(
    "breakpoint",
    "Stop in the debugger.",
    traits=[ANY_CHIP, Intrinsic("llvm.debugtrap"), INERT],
    format="attr-dict",
)
nvvm.op(
    "nanosleep",
    "Suspend the thread for about this many nanoseconds.",
    operands={"duration": I32},
    traits=[SM_70, Intrinsic("llvm.nvvm.nanosleep"), INERT],
    format="attr-dict $duration",
)
EVENT = nvvm.op(
    "pmevent",
    "Signal performance monitor events.",
    attributes={"maskedEventId": kinds.I16.optional(), "eventId": kinds.I32.optional()},
    traits=[ANY_CHIP, INERT],
    format="attr-dict (`id` `=` $eventId^)? (`mask` `=` $maskedEventId^)?",
)
SET_REGISTERS = nvvm.op(
    "setmaxregister",
    "Change how many registers each thread of the warp group owns.",
    attributes={
        "regCount": kinds.I32,
        "action": keyword_enum("action", "NVVM set max register action", "increase decrease"),
    },
    traits=[RequiresSM("90a 100f 101f 110f 120f", ptx=80), INERT],
    format="$action $regCount attr-dict",
)
nvvm.op(
    "griddepcontrol",
    "Wait for the grids that this one depends on, or let its dependents start.",
    attributes={"kind": _GRID_ACTION},
    traits=[SM_90, FENCES],
    format="$kind attr-dict",
)
nvvm.op(
    "mapa",
    "Give the address of a shared variable in another block of the cluster.",
    operands={"a": pointer(GENERIC, SHARED), "b": I32},
    results={"res": pointer(GENERIC, SHARED_CLUSTER)},
    traits=[
        SM_90,
        Holds(
            "Valid address-space check(or mapping) for mapa Op",
            lambda op: (space_of(op, "a") == GENERIC) == (space_of(op, "res") == GENERIC),
        ),
        COMPUTATION,
    ],
    format="$a `,` $b attr-dict `:` type($a) `->` type($res)",
)
nvvm.op(
    "clusterlaunchcontrol.try.cancel",
    "Ask to cancel a cluster that has not started; a barrier counts the answer's bytes.",
    operands={"smemAddress": pointer(SHARED), "mbarrier": pointer(SHARED)},
    attributes={"multicast": kinds.UNIT},
    traits=[
        SM_100.but(BLACKWELL, where=lambda op: op.get("multicast")),
        writes("smemAddress"),
        updates("mbarrier"),
        Async(MBARRIER),
    ],
    format="(`multicast` $multicast^ `,`)? $smemAddress `,` $mbarrier attr-dict",
)
QUERY_CANCEL = nvvm.op(
    "clusterlaunchcontrol.query.cancel",
    "Read a field of the answer to a request to cancel.",
    operands={"try_cancel_response": I128},
    attributes={"query_type": _QUERY},
    results={"res": any_of(I1, I32)},
    traits=[SM_100, COMPUTATION],
    format="`query` `=` $query_type `,` $try_cancel_response attr-dict `:` type($res)",
)
PREFETCH = nvvm.op(
    "prefetch",
    "Bring a cache line or a tensor map nearer.",
    operands={"addr": pointer(GLOBAL, LOCAL, GENERIC, CONSTANT), "predicate": PREDICATE},
    attributes={
        "cacheLevel": _CACHE_LEVEL.optional(),
        "evictPriority": _EVICTION.optional(),
        "tensormap": kinds.UNIT,
        "uniform": kinds.UNIT,
        "in_param_space": kinds.UNIT,
    },
    traits=[SM_90, PREFETCHES],  # PTX has the plain forms earlier, but LLVM does not
    format="(`level` `=` $cacheLevel^ (`uniform` $uniform^)? `,`)? "
    "(`tensormap` $tensormap^ (`in_param_space` $in_param_space^)? `,`)? "
    f"(`evict_priority` `=` $evictPriority^ `,`)? $addr {PREDICATE_FORMAT} attr-dict "
    "`:` type(operands)",
)


@EVENT.verifier
def verify_event(op: Signature) -> None:
    event, mask = op.get("eventId"), op.get("maskedEventId")
    require(event is not None or mask is not None, "either `id` or `mask` must be set")
    require(event is None or mask is None, "`id` and `mask` cannot be set at the same time")
    require(event is None or 0 <= event <= 15, "`id` must be between 0 and 15")


@SET_REGISTERS.verifier
def verify_register_count(op: Signature) -> None:
    require(op.get("regCount") % 8 == 0, "new register size must be multiple of 8")
    require(24 <= op.get("regCount") <= 256, "new register size must be in between 24 to 256")


@QUERY_CANCEL.verifier
def verify_query(op: Signature) -> None:
    if op.get("query_type") == "is_canceled":
        require(op.type_of("res") is I1, "is_canceled query type returns an i1")
    else:
        require(
            op.type_of("res") is I32,
            "get_first_cta_id_x, get_first_cta_id_y, get_first_cta_id_z query types return an i32",
        )


@PREFETCH.verifier
def verify_prefetch(op: Signature) -> None:
    space, level, eviction = space_of(op, "addr"), op.get("cacheLevel"), op.get("evictPriority")
    if op.get("tensormap"):
        require(not level, "cannot specify both tensormap and cache level")
        require(
            space in (GENERIC, CONSTANT),
            "prefetch tensormap requires a generic or constant pointer",
        )
        require(not eviction, "prefetch tensormap does not support eviction priority")
        require(
            space == GENERIC or not op.get("in_param_space"),
            "in_param_space can only be specified for a generic pointer",
        )
        require(not op.get("uniform"), "prefetch tensormap cannot be uniform")
        return
    require(level, "requires specification of either cache level or tensormap")
    require(
        space != CONSTANT, "prefetch to cache level requires a generic, global, or local pointer"
    )
    if op.get("uniform"):
        require(
            level == "L1", "unsupported cache level, the only supported uniform cache level is L1"
        )
        require(space == GENERIC, "prefetch to uniform cache requires a generic pointer")
    if eviction:
        require(level == "L2", "cache eviction priority supported only for cache level L2")
        require(space == GLOBAL, "cache eviction priority requires a global pointer")
        require(
            eviction in ("evict_normal", "evict_last"),
            "unsupported cache eviction priority, only evict_last and evict_normal are supported",
        )
    require(not op.count("predicate"), "predicate supported only on prefetch tensormap")
    require(not op.get("in_param_space"), "in_param_space supported only on prefetch tensormap")
