"""Ops for the instructions that no op of nvvm or rocdl expresses.

Only raising makes them: the parser does not know their dialects. Where a sibling op exists, the
fields have its names, so that one model can serve both.
"""

from itertools import product

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.memory import ATOMIC_OPERATIONS
from barrierc.dialects.llvm.types import ANY_POINTER, LLVM_TYPE
from barrierc.dialects.nvvm.attributes import SCOPE, pointer
from barrierc.hardware.address_spaces import GLOBAL, SHARED, SHARED_CLUSTER
from barrierc.ir.builtin.types import I1, I32, I64
from barrierc.ir.constraints import optional, variadic
from barrierc.ir.declaration import CONVERGENT, PURE
from barrierc.ir.dialect import Dialect, find_op, op_named
from barrierc.ir.interfaces import (
    CP_ASYNC_BULK,
    CROSS_LANE,
    FENCES,
    MBARRIER,
    Async,
    AsyncCopy,
    behaviours_of,
    reads,
    writes,
)
from barrierc.semantics.operations import Combines
from barrierc.syntax import kinds

ptx = Dialect("ptx", internal=True)
amdgcn = Dialect("amdgcn", internal=True)

_UPDATE = ATOMIC_OPERATIONS.integer_kind(I64)

_WGMMA = op_named("nvvm.wgmma.mma_async")
ptx.op(
    "wgmma.mma_async",
    "As nvvm.wgmma.mma_async, but `scaleD` is a value, and A is either in shared memory or in four "
    "registers a thread, where each warp holds 16 rows as it would for mma.sync.",
    operands={
        "inouts": _WGMMA.operands["inouts"],
        "descriptorA": optional(I64),
        "descriptorB": I64,
        "scaleD": I1,
        "registersA": variadic(I32),
    },
    attributes={name: kind for name, kind in _WGMMA.attributes.items() if name != "scaleD"},
    results=_WGMMA.results,
    traits=behaviours_of(_WGMMA),
).signature_checks.extend(_WGMMA.signature_checks)

_REDUCTION = op_named("nvvm.barrier.reduction")
ptx.op(
    "barrier.reduction",
    "As nvvm.barrier.reduction, among a given number of threads.",
    operands={"barrierId": I32, "reductionPredicate": I32, "numberOfThreads": I32},
    attributes=_REDUCTION.attributes,
    results=_REDUCTION.results,
    traits=behaviours_of(_REDUCTION),
)
ptx.op(
    "activemask",
    "Give the mask of the warp's lanes that execute this together.",
    results={"res": I32},
    traits=[Intrinsic("llvm.nvvm.activemask"), CROSS_LANE],
    effects=CONVERGENT,
)
ptx.op(
    "isspacep",
    "Tell whether a generic address lies in the address space `space`, numbered as in LLVM.",
    operands={"addr": ANY_POINTER},
    attributes={"space": kinds.I32},
    results={"res": I1},
    effects=PURE,
)
ptx.op(
    "getctarank",
    "Give the rank in the cluster of the block whose shared memory holds this address.",
    operands={"addr": pointer(SHARED_CLUSTER)},
    results={"res": I32},
    effects=PURE,
)
ptx.op(
    "reserved_smem_offset",
    "Give the 32-bit address of a part of the shared memory that the driver reserves in each "
    "block: `part` is begin, end, cap, 0 or 1. Cooperative groups keep scratch space in part 1.",
    attributes={"part": kinds.STRING},
    results={"res": I32},
    effects=PURE,
)
ptx.op(
    "tensormap.cp_fenceproxy",
    "With the whole warp, copy a 128-byte tensor map from shared to global memory, then release it "
    "as nvvm.fence.proxy.release does.",
    operands={"dst": pointer(GLOBAL), "src": pointer(SHARED)},
    attributes={"scope": SCOPE},
    traits=[reads("src"), writes("dst"), FENCES],
)
ptx.op(
    "cp.reduce.async.bulk",
    "As a bulk copy out of shared memory, but combine each `element` into the destination, "
    "atomically. With `mbar` a barrier counts the bytes; without, it joins the bulk group.",
    operands={
        "dstMem": pointer(GLOBAL, SHARED_CLUSTER),
        "srcMem": pointer(SHARED),
        "size": I32,
        "mbar": optional(pointer(SHARED_CLUSTER)),
    },
    attributes={"bin_op": _UPDATE, "element": kinds.TYPE},
    traits=[AsyncCopy("srcMem", "dstMem", CP_ASYNC_BULK, outward=True)],
)
ptx.op(
    "st.async",
    "Start to store a value to the cluster's shared memory, or with `bin_op` to combine it there "
    "atomically. A barrier in the same block as `addr` counts the bytes.",
    operands={"addr": pointer(SHARED_CLUSTER), "value": LLVM_TYPE, "mbar": pointer(SHARED_CLUSTER)},
    attributes={"bin_op": _UPDATE.optional()},
    traits=[writes("addr"), Async(MBARRIER)],
)

AMD_COUNTERS = ("vmcnt", "expcnt", "lgkmcnt", "vscnt")
amdgcn.op(
    "s.waitcnt",
    "As rocdl.s.waitcnt, with each counter by its name. An absent one is not waited for.",
    attributes=dict.fromkeys(AMD_COUNTERS, kinds.I32.optional()),
    traits=behaviours_of(op_named("rocdl.s.waitcnt")),
)


def _like(sibling: str, name: str, summary: str, update: str = "") -> None:
    """The intrinsic `llvm.amdgcn.NAME`, which takes the arguments of a rocdl op.

    A buffer op may take its resource as four words instead, or an index after it.
    """
    model = op_named(f"rocdl.{sibling}")
    call = model.find(Intrinsic)
    assert call is not None
    operands, arguments = {}, call.fields(model)
    for field, type in model.operands.items():
        operands[field] = _WORDS if field == "rsrc" and ".ptr." not in name else type
        if field == "rsrc" and name.startswith("struct."):
            operands["vindex"] = model.operands["soffset"]
            at = arguments.index("rsrc") + 1
            arguments = [*arguments[:at], "vindex", *arguments[at:]]
    amdgcn.op(
        name,
        summary,
        operands=operands,
        attributes=model.attributes,
        results=model.results,
        traits=[
            Intrinsic(f"llvm.amdgcn.{name}", call.overloads, " ".join(arguments)),
            *behaviours_of(model),
            *([Combines(update)] if update else []),
        ],
        effects=model.effects,
    )


_WORDS = op_named("rocdl.raw.buffer.load").operands["rsrc"]
BUFFER_FORMS = ("raw.ptr.buffer", "raw.buffer", "struct.ptr.buffer", "struct.buffer")
# Each atomic update of a buffer, with its operation.
BUFFER_UPDATES = {
    **{name: name for name in "add sub and or xor smin smax umin umax fadd fmin fmax".split()},
    "swap": "xchg",
    "inc": "uinc_wrap",
    "dec": "udec_wrap",
}
BUFFER_COPIES = ("load.lds", "load.async.lds")
BUFFER_ACTIONS = ("load", "store", "atomic.cmpswap", *[f"atomic.{each}" for each in BUFFER_UPDATES])
for form, action in product(BUFFER_FORMS, (*BUFFER_ACTIONS, *BUFFER_COPIES)):
    if find_op(f"rocdl.{form}.{action}") is None:
        update = BUFFER_UPDATES.get(action.removeprefix("atomic."), "")
        sibling = f"raw.ptr.buffer.{'atomic.smax' if update else action}"
        _like(sibling, f"{form}.{action}", f"Do a '{action}' in a buffer.", update)

_like("permlanex16", "permlane16", "Read a lane of this row of 16, picked by a table in two words.")
_like("readfirstlane", "permlane64", "Read the lane 32 away, in the wave's other half.")
_like("ds_bpermute", "ds.permute", "Send `src` to the lane `index` / 4; a lane sent none gets 0.")
amdgcn.op(
    "writelane",
    "Give `src` in one lane, the same for the whole wave, and `old` in the others.",
    operands={"src": LLVM_TYPE, "lane": I32, "old": LLVM_TYPE},
    results={"res": LLVM_TYPE},
    traits=[Intrinsic("llvm.amdgcn.writelane", "res"), CROSS_LANE],
    effects=CONVERGENT,
)
amdgcn.op(
    "s.setreg",
    "Write bits of a hardware register. `field` packs its number (bits 0 to 5), the first bit "
    "(6 to 10) and the width less one. Triton sets FP16_OVFL, bit 23 of register 1, so that "
    "conversions to f16 and fp8 clamp to the greatest finite value.",
    operands={"value": I32},
    attributes={"field": kinds.I32},
    traits=[Intrinsic("llvm.amdgcn.s.setreg", arguments="field value")],
)
for name, what in (("implicitarg", "hidden arguments"), ("dispatch", "dispatch packet")):
    amdgcn.op(
        f"{name}.ptr",
        f"Point to the launch's {what}, which state its sizes.",
        results={"res": ANY_POINTER},
        traits=[Intrinsic(f"llvm.amdgcn.{name}.ptr")],
        effects=PURE,
    )
for name, what in (("s.memtime", "cycle counter"), ("s.memrealtime", "real-time counter")):
    amdgcn.op(
        name,
        f"Read the {what}.",
        results={"res": I64},
        traits=[
            Intrinsic(f"llvm.amdgcn.{name}"),
            *behaviours_of(op_named("nvvm.read.ptx.sreg.clock64")),
        ],
    )
