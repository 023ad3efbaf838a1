"""Barriers, fences, mbarriers, and the control of threads and launches."""

from __future__ import annotations

from typing import Any

from barrierc.hardware.address_spaces import GENERIC, SHARED, SHARED_CLUSTER
from barrierc.ir.builtin.types import I1, I32, I64, I128
from barrierc.ir.diagnostics import Invalid
from barrierc.simulator.raising.expansion import Expansion
from barrierc.simulator.raising.ptx.instruction import Instruction, as_list, instruction
from barrierc.simulator.raising.ptx.memory import SYNC_SCOPES
from barrierc.simulator.raising.ptx.syntax import SINK

SCOPES = " ".join(SYNC_SCOPES)

# Instructions without operands that are one op, with these attributes.
_PLAIN: dict[str, tuple[str, dict[str, Any]]] = {
    "exit": ("nvvm.exit", {}),
    "trap": ("llvm.intr.trap", {}),
    "brkpt": ("nvvm.breakpoint", {}),
    "griddepcontrol.wait": ("nvvm.griddepcontrol", {"kind": "wait"}),
    "griddepcontrol.launch_dependents": ("nvvm.griddepcontrol", {"kind": "launch_dependents"}),
    "membar.cta": ("nvvm.memory.barrier", {"scope": "cta"}),
    "membar.gl": ("nvvm.memory.barrier", {"scope": "gpu"}),
    "membar.sys": ("nvvm.memory.barrier", {"scope": "sys"}),
    "membar.proxy.alias": ("nvvm.fence.proxy", {"kind": "alias"}),
    "fence.proxy.alias": ("nvvm.fence.proxy", {"kind": "alias"}),
    "fence.proxy.async": ("nvvm.fence.proxy", {"kind": "async"}),
    "fence.proxy.async.global": ("nvvm.fence.proxy", {"kind": "async.global"}),
    **{
        f"fence.proxy.async.shared::{space}": (
            "nvvm.fence.proxy",
            {"kind": "async.shared", "space": space},
        )
        for space in ("cta", "cluster")
    },
    "fence.mbarrier_init.release.cluster": ("nvvm.fence.mbarrier.init", {}),
    "cp.async.commit_group": ("nvvm.cp.async.commit.group", {}),
    "cp.async.bulk.commit_group": ("nvvm.cp.async.bulk.commit.group", {}),
    "wgmma.fence.sync.aligned": ("nvvm.wgmma.fence.aligned", {}),
    "wgmma.commit_group.sync.aligned": ("nvvm.wgmma.commit.group.sync.aligned", {}),
    "tcgen05.wait::ld.sync.aligned": ("nvvm.tcgen05.wait", {"kind": "load"}),
    "tcgen05.wait::st.sync.aligned": ("nvvm.tcgen05.wait", {"kind": "store"}),
    "tcgen05.fence::before_thread_sync": ("nvvm.tcgen05.fence", {"kind": "before"}),
    "tcgen05.fence::after_thread_sync": ("nvvm.tcgen05.fence", {"kind": "after"}),
}
# Likewise, with an immediate that becomes the attribute named last.
_COUNTED: dict[str, tuple[str, dict[str, Any], str]] = {
    "cp.async.wait_group": ("nvvm.cp.async.wait.group", {}, "n"),
    "cp.async.bulk.wait_group": ("nvvm.cp.async.bulk.wait_group", {}, "group"),
    "cp.async.bulk.wait_group.read": ("nvvm.cp.async.bulk.wait_group", {"read": True}, "group"),
    "wgmma.wait_group.sync.aligned": ("nvvm.wgmma.wait.group.sync.aligned", {}, "group"),
    "setmaxnreg.inc.sync.aligned.u32": ("nvvm.setmaxregister", {"action": "increase"}, "regCount"),
    "setmaxnreg.dec.sync.aligned.u32": ("nvvm.setmaxregister", {"action": "decrease"}, "regCount"),
    "pmevent": ("nvvm.pmevent", {}, "eventId"),
    "pmevent.mask": ("nvvm.pmevent", {}, "maskedEventId"),
}


@instruction(*_PLAIN)
def plain(i: Instruction, b: Expansion) -> None:
    name, attributes = _PLAIN[i.name]
    b.create(name, **attributes)


@instruction(*_COUNTED)
def counted(i: Instruction, b: Expansion) -> None:
    name, attributes, count = _COUNTED[i.name]
    attributes = attributes | {count: i.immediate()}
    b.create(name, **attributes)


@instruction("nanosleep.u32")
def sleep(i: Instruction, b: Expansion) -> None:
    b.create("nvvm.nanosleep", i.read(I32))


# Barriers


@instruction("bar.warp.sync")
def warp_barrier(i: Instruction, b: Expansion) -> None:
    b.create("nvvm.bar.warp.sync", i.read(I32))


@instruction("bar", "barrier")
def barrier(i: Instruction, b: Expansion) -> None:
    i.skip("cta")
    aligned, action = i.flag("aligned") or i.name == "bar", i.require("sync arrive red")
    if action != "red":
        name = "nvvm.barrier" if action == "sync" else "nvvm.barrier.arrive"
        b.create(name, i.read(I32), i.read_if(i.operands, I32), aligned=aligned)
        return
    kind, type, target = i.require("popc and or"), i.type()[1], i.next()
    number, count = i.read(I32), i.read_if(len(i.operands) == 2, I32)
    operands = [number, b.resize(i.read(I1), I32), *([count] if count else [])]
    name = "ptx.barrier.reduction" if count else "nvvm.barrier.reduction"
    result = b.value(name, *operands, reductionOp=kind, aligned=aligned)
    i.write(target, b.compare("ne", result, 0) if type is I1 else result)


@instruction("barrier.cluster.arrive", "barrier.cluster.wait")
def cluster_barrier(i: Instruction, b: Expansion) -> None:
    action = i.name.rpartition(".")[2]
    if action == "arrive" and i.choice("release relaxed") == "relaxed":
        action += ".relaxed"
    i.skip("acquire" if action == "wait" else "")
    b.create(f"nvvm.cluster.{action}", aligned=i.flag("aligned"))


# Fences


@instruction("fence", "fence.proxy.async::generic")
def fence(i: Instruction, b: Expansion) -> None:
    order = i.choice("sc acq_rel acquire release", "acq_rel")
    restriction = f"sync_restrict::shared::{'cluster' if order == 'acquire' else 'cta'}"
    if i.name != "fence" or restriction in i.modifiers:
        i.require(restriction)
        i.require("cluster")
        b.create(f"nvvm.{i.name.removesuffix('.async::generic')}.sync_restrict", order=order)
    else:
        ordering = "seq_cst" if order == "sc" else order
        b.create("llvm.fence", ordering=ordering, syncscope=SYNC_SCOPES[i.require(SCOPES)])


@instruction("fence.proxy.tensormap::generic")
def tensor_map_fence(i: Instruction, b: Expansion) -> None:
    order, scope = i.require("acquire release"), i.require(SCOPES)
    operands = [i.address(GENERIC), i.read(I32)] if order == "acquire" else []
    b.create(f"nvvm.fence.proxy.{order}", *operands, scope=scope)


# mbarriers


def _ordered(i: Instruction, usual: str) -> dict[str, Any]:
    i.require("b64")
    is_relaxed = i.choice(f"{usual} relaxed") == "relaxed"
    return {"scope": i.choice("cta cluster", "cta"), "relaxed": is_relaxed}


@instruction("mbarrier.init", "mbarrier.inval")
def start_or_end(i: Instruction, b: Expansion) -> None:
    i.require("b64")
    address = i.address(i.space())
    b.create(f"nvvm.{i.name}", address, *i.read_all(I32, int(i.name == "mbarrier.init")))


@instruction("mbarrier.expect_tx", "mbarrier.complete_tx")
def count_bytes(i: Instruction, b: Expansion) -> None:
    scope, address = _ordered(i, "relaxed")["scope"], i.address(i.space(), SHARED, SHARED_CLUSTER)
    b.create(f"nvvm.{i.name}", address, i.read(I32), scope=scope)


@instruction("mbarrier.arrive", "mbarrier.arrive_drop")
def arrive(i: Instruction, b: Expansion) -> None:
    attributes, variant = _ordered(i, "release"), i.choice("expect_tx noComplete").lower()
    target, address, count = i.next(), i.address(i.space()), i.read_if(i.operands, I32)
    if variant == "nocomplete":
        if attributes != {"scope": "cta", "relaxed": False}:
            raise Invalid("'.noComplete' is understood only as a release within the block")
        attributes = {}
    has_state = target != SINK or variant == "nocomplete"
    name = f"nvvm.{i.name}.{variant}".removesuffix(".")
    arrival = b.create(name, address, count, results=[I64] * has_state, **attributes)
    if has_state:
        i.write(target, arrival.result)


@instruction("mbarrier.test_wait", "mbarrier.try_wait")
def wait(i: Instruction, b: Expansion) -> None:
    attributes, target, address = _ordered(i, "acquire"), i.next(), i.address(i.space())
    operands = [address, i.read(I32 if i.flag("parity") else I64)]
    if i.name == "mbarrier.try_wait" and i.operands:
        operands.append(i.read(I32))
    name = f"nvvm.{i.name.replace('test_', 'test.')}"
    i.write(target, b.value(name, *operands, **attributes))


@instruction("cp.async.mbarrier.arrive")
def arrive_after_copies(i: Instruction, b: Expansion) -> None:
    i.require("b64")
    b.create("nvvm.cp.async.mbarrier.arrive", i.address(i.space()), noinc=int(i.flag("noinc")))


# Cancelling clusters


@instruction("clusterlaunchcontrol.try_cancel.async")
def try_cancel(i: Instruction, b: Expansion) -> None:
    i.skip("mbarrier::complete_tx::bytes b128")
    space = i.space()
    answer, barrier = i.address(space, SHARED), i.address(space, SHARED)
    multicast = i.flag("multicast::cluster::all")
    b.create("nvvm.clusterlaunchcontrol.try.cancel", answer, barrier, multicast=multicast)


@instruction("clusterlaunchcontrol.query_cancel")
def query_cancel(i: Instruction, b: Expansion) -> None:
    i.skip("pred v4 b32 b128")
    query = i.require("is_canceled get_first_ctaid(?:::[xyz])?")
    targets, answer = as_list(i.next()), i.read(I128)
    axes = query.partition("::")[2] or "xyz"
    fields = [query] if query == "is_canceled" else [f"get_first_cta_id_{axis}" for axis in axes]
    values = [
        b.value(
            "nvvm.clusterlaunchcontrol.query.cancel",
            answer,
            result=I1 if field == "is_canceled" else I32,
            query_type=field,
        )
        for field in fields
    ]
    i.write_vector(targets, values + [b.undefined(I32)] * (len(values) == 3))
