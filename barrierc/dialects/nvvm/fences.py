"""Memory fences, within a proxy and between proxies."""

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.nvvm import nvvm, require
from barrierc.dialects.nvvm.attributes import SCOPE, among, enum, pointer
from barrierc.dialects.nvvm.availability import ANY_CHIP, SM_90, SM_90_PTX_86, RequiresSM
from barrierc.hardware.address_spaces import GENERIC
from barrierc.ir.builtin.types import I32
from barrierc.ir.interfaces import FENCES
from barrierc.ir.signature import Signature

PROXY = enum("proxy_kind", "Proxy kind", "alias async async.global async.shared tensormap generic")
ORDER = enum(
    "mem_order",
    "NVVM Memory Ordering kind",
    "weak relaxed acquire release acq_rel sc mmio volatile",
)

_ONE_WAY = {"order": among(ORDER, "acquire release")}
_TO_TENSORMAP = {
    "scope": SCOPE,
    "fromProxy": PROXY.default("generic"),
    "toProxy": PROXY.default("tensormap"),
}
_PROXIES_FORMAT = "(`from_proxy` `=` $fromProxy^)? (`to_proxy` `=` $toProxy^)? attr-dict"

nvvm.op(
    "memory.barrier",
    "Order this thread's accesses, as seen within a scope.",
    attributes={"scope": SCOPE},
    traits=[ANY_CHIP.but(SM_90, where=lambda op: op.get("scope") == "cluster"), FENCES],
    format="$scope attr-dict",
)
nvvm.op(
    "fence.sc.cluster",
    "Order this thread's accesses, as seen within the cluster.",
    traits=[SM_90, Intrinsic("llvm.nvvm.fence.sc.cluster"), FENCES],
    format="attr-dict",
)
nvvm.op(
    "fence.mbarrier.init",
    "Release earlier barrier initializations to the cluster.",
    traits=[SM_90, Intrinsic("llvm.nvvm.fence.mbarrier_init.release.cluster"), FENCES],
    format="attr-dict",
)
nvvm.op(
    "fence.sync_restrict",
    "Acquire or release shared memory alone, within the cluster.",
    attributes=_ONE_WAY,
    traits=[SM_90_PTX_86, FENCES],
    format="attr-dict",
)
PROXY_FENCE = nvvm.op(
    "fence.proxy",
    "Order accesses between the generic proxy and another, both ways.",
    attributes={
        "kind": PROXY.where(
            lambda kind: kind not in ("tensormap", "generic"),
            "whose value is none of {tensormap, generic}",
        ),
        "space": enum("shared_space", "Shared memory space", "cta cluster").optional(),
    },
    traits=[
        SM_90.but(RequiresSM("70", ptx=75), where=lambda op: op.get("kind") == "alias"),
        FENCES,
    ],
    format="attr-dict",
)
ACQUIRE = nvvm.op(
    "fence.proxy.acquire",
    "Acquire a tensor map that was written through the generic proxy.",
    operands={"addr": pointer(GENERIC), "size": I32},
    attributes=_TO_TENSORMAP,
    traits=[RequiresSM("90", ptx=83), FENCES],
    format=f"$scope $addr `,` $size {_PROXIES_FORMAT}",
)
RELEASE = nvvm.op(
    "fence.proxy.release",
    "Release tensor maps that were written through the generic proxy.",
    attributes=_TO_TENSORMAP,
    traits=[RequiresSM("90", ptx=83), FENCES],
    format=f"$scope {_PROXIES_FORMAT}",
)
RESTRICTED = nvvm.op(
    "fence.proxy.sync_restrict",
    "Acquire or release shared memory between the generic and the asynchronous proxy.",
    attributes={
        **_ONE_WAY,
        "fromProxy": PROXY.default("generic"),
        "toProxy": PROXY.default("async"),
    },
    traits=[SM_90_PTX_86, FENCES],
    format="attr-dict",
)


@PROXY_FENCE.verifier
def verify_proxy_fence(op: Signature) -> None:
    if op.get("kind") == "async.shared":
        require(op.get("space"), "async_shared fence requires space attribute")
    else:
        require(not op.get("space"), "only async_shared fence can have space attribute")


@ACQUIRE.verifier
@RELEASE.verifier
def verify_tensormap_fence(op: Signature) -> None:
    only = "uni-directional proxies only support"
    require(op.get("fromProxy") == "generic", f"{only} generic for from_proxy attribute")
    require(op.get("toProxy") == "tensormap", f"{only} tensormap for to_proxy attribute")


@RESTRICTED.verifier
def verify_restricted_fence(op: Signature) -> None:
    require(op.get("fromProxy") == "generic", "only generic is support for from_proxy attribute")
    require(op.get("toProxy") == "async", "only async is supported for to_proxy attribute")
