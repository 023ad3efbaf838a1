"""Barriers, fences, exchanges within a warp, and the control of threads and launches."""

from barrierc.dialects.llvm.types import pointer, struct
from barrierc.dialects.nvvm import TENSOR_MAP_BYTES
from barrierc.dialects.nvvm.attributes import space_of
from barrierc.hardware.address_spaces import GLOBAL, LOCAL, PARAMETER, SHARED
from barrierc.ir.builtin.types import I1, I16, I32
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.builder import Builder, Result
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION, named, refuse_predicate
from barrierc.targets.llvmir.write.intrinsics.calls import immediate_operand
from barrierc.targets.llvmir.write.values import integer


@TRANSLATION.op("nvvm.barrier", "nvvm.barrier.arrive")
def barrier(op: Operation, b: Builder) -> Result:
    action = "arrive" if op.name.endswith("arrive") else "sync"
    count = b.group("numberOfThreads")
    name = named(
        "barrier.cta", action, op.get("aligned") and "aligned", "count" if count else "all"
    )
    return b.intrinsic(name, [b.optional("barrierId") or integer(0), *count])


@TRANSLATION.op("nvvm.barrier.reduction")
def barrier_reduction(op: Operation, b: Builder) -> Result:
    kind = op.get("reductionOp")
    vote = b.compare("icmp", "ne", b.operand("reductionPredicate"), integer(0))
    name = named("barrier.cta.red", kind, op.get("aligned") and "aligned", "all")
    arguments = [b.optional("barrierId") or integer(0), vote]
    return b.cast("zext", b.intrinsic(name, arguments, I32 if kind == "popc" else I1), I32)


@TRANSLATION.op("nvvm.cluster.arrive", "nvvm.cluster.arrive.relaxed", "nvvm.cluster.wait")
def cluster_barrier(op: Operation, b: Builder) -> Result:
    action = op.name.removeprefix("nvvm.")
    return b.intrinsic(named("barrier", action, op.get("aligned") and "aligned"))


@TRANSLATION.op("nvvm.shfl.sync")
def shuffle(op: Operation, b: Builder) -> Result:
    type, with_flag = op.type_of("val"), op.get("return_value_and_is_valid")
    name = named("shfl.sync", op.get("kind"), f"{type}{'p' * with_flag}")
    return b.intrinsic(name, b.operands, struct([type, I1]) if with_flag else type)


@TRANSLATION.op("nvvm.vote.sync")
def vote(op: Operation, b: Builder) -> Result:
    return b.intrinsic(named("vote", op.get("kind"), "sync"), b.operands)


@TRANSLATION.op("nvvm.match.sync")
def match(op: Operation, b: Builder) -> Result:
    kind, type = op.get("kind"), op.type_of("val")
    if kind == "any":
        return b.intrinsic(named("match.any.sync", type), b.operands)
    return b.intrinsic(named("match.all.sync", f"{type}p"), b.operands, struct([I32, I1]))


@TRANSLATION.op("nvvm.redux.sync")
def redux(op: Operation, b: Builder) -> Result:
    name = named("redux.sync", op.get("kind"), op.get("abs") and "abs", op.get("nan") and "NaN")
    return b.intrinsic(name, b.operands)


@TRANSLATION.op("nvvm.elect.sync")
def elect(op: Operation, b: Builder) -> Result:
    lanes = b.optional("membermask") or integer(-1)
    return b.extract_value(b.intrinsic(named("elect.sync"), [lanes], struct([I32, I1])), 1)


@TRANSLATION.op("nvvm.memory.barrier")
def memory_barrier(op: Operation, b: Builder) -> Result:
    scope = op.get("scope")
    renamed = {"cluster": "fence.sc.cluster", "gpu": "membar.gl"}
    return b.intrinsic(named(renamed.get(scope, f"membar.{scope}")))


@TRANSLATION.op("nvvm.fence.proxy")
def proxy_fence(op: Operation, b: Builder) -> Result:
    kind, space = op.get("kind"), op.get("space")
    return b.intrinsic(named("fence.proxy", f"{kind}_{space}" if space else kind))


@TRANSLATION.op("nvvm.fence.proxy.acquire")
def acquire_tensor_map(op: Operation, b: Builder) -> Result:
    size = immediate_operand(b, b.operand("size"), "size")
    if size.text != str(TENSOR_MAP_BYTES):
        raise Invalid(f"needs a 'size' of {TENSOR_MAP_BYTES}, that of a tensor map")
    return b.intrinsic(named("fence.proxy.tensormap_generic.acquire", op.get("scope")), b.operands)


@TRANSLATION.op("nvvm.fence.proxy.release")
def release_tensor_map(op: Operation, b: Builder) -> Result:
    return b.intrinsic(named("fence.proxy.tensormap_generic.release", op.get("scope")))


@TRANSLATION.op("nvvm.fence.sync_restrict", "nvvm.fence.proxy.sync_restrict")
def restricted_fence(op: Operation, b: Builder) -> Result:
    order = op.get("order")
    proxy = "toProxy" in op.definition.attributes and "proxy.async_generic"
    space = "cluster" if order == "acquire" else "cta"
    return b.intrinsic(named("fence", proxy, order, "sync_restrict.space", space, "scope.cluster"))


@TRANSLATION.op("nvvm.pmevent")
def event(op: Operation, b: Builder) -> Result:
    number = op.get("eventId")
    mask = op.get("maskedEventId") if number is None else 1 << number
    return b.intrinsic(named("pm.event.mask"), [integer(mask, I16)])


@TRANSLATION.op("nvvm.setmaxregister")
def set_register_count(op: Operation, b: Builder) -> Result:
    name = named("setmaxnreg", op.get("action")[:3], "sync.aligned.u32")
    return b.intrinsic(name, [integer(op.get("regCount"))])


@TRANSLATION.op("nvvm.griddepcontrol")
def control_dependents(op: Operation, b: Builder) -> Result:
    return b.intrinsic(named("griddepcontrol", op.get("kind").replace("_", ".")))


@TRANSLATION.op("nvvm.mapa")
def map_address(op: Operation, b: Builder) -> Result:
    is_shared = space_of(op.signature, "a") == SHARED
    return b.intrinsic(named("mapa", is_shared and "shared.cluster"), b.operands)


@TRANSLATION.op("nvvm.clusterlaunchcontrol.try.cancel")
def try_cancel(op: Operation, b: Builder) -> Result:
    multicast = op.get("multicast") and "multicast"
    return b.intrinsic(
        named("clusterlaunchcontrol.try_cancel.async", multicast, "shared"), b.operands
    )


@TRANSLATION.op("nvvm.clusterlaunchcontrol.query.cancel")
def query_cancel(op: Operation, b: Builder) -> Result:
    field = op.get("query_type").replace("cta_id_", "ctaid.")
    return b.intrinsic(named("clusterlaunchcontrol.query_cancel", field), b.operands)


@TRANSLATION.op("nvvm.prefetch")
def prefetch(op: Operation, b: Builder) -> Result:
    refuse_predicate(b)
    address = b.operand("addr")
    if op.get("tensormap"):
        if op.get("in_param_space"):
            address = b.cast("addrspacecast", address, pointer(PARAMETER))
        return b.intrinsic(named("prefetch.tensormap"), [address], overloads=[address.type])
    name = named(
        "prefetchu" if op.get("uniform") else "prefetch",
        {GLOBAL: "global", LOCAL: "local"}.get(space_of(op.signature, "addr")),
        op.get("cacheLevel"),
        (op.get("evictPriority") or "").replace("_", "."),
    )
    return b.intrinsic(name, [address])
