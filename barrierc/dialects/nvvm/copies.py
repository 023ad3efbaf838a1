"""Asynchronous copies: a thread's few bytes, bulk ranges, and tensor boxes (TMA)."""

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.types import ANY_POINTER, PointerType
from barrierc.dialects.nvvm import nvvm, require, require_bare
from barrierc.dialects.nvvm.attributes import (
    CTA_GROUP,
    OFF_BY_DEFAULT,
    PREDICATE,
    PREDICATE_FORMAT,
    enum,
    keyword_enum,
    pointer,
    space_of,
)
from barrierc.dialects.nvvm.availability import (
    SM_80,
    SM_90,
    SM_90_PTX_86,
    SM_100,
    TENSOR_MEMORY,
    RequiresSM,
    RequiresSMBy,
)
from barrierc.hardware.address_spaces import GENERIC, GLOBAL, SHARED, SHARED_CLUSTER
from barrierc.ir.builtin.types import I16, I32, I64
from barrierc.ir.constraints import optional, variadic
from barrierc.ir.declaration import ANY_EFFECT
from barrierc.ir.interfaces import (
    CP_ASYNC,
    CP_ASYNC_BULK,
    MBARRIER,
    PREFETCHES,
    AsyncCopy,
    Commit,
    Wait,
    updates,
    writes,
)
from barrierc.ir.signature import Signature
from barrierc.syntax import kinds

LOAD_MODE = enum(
    "tma_load_mode",
    "List of Load-Modes supported for TMA Tensor Ops",
    "tile im2col im2col_w im2col_w_128 tile_gather4",
).default("tile")
STORE_MODE = enum("tma_store_mode", "NVVM TMA Store Mode", "tile im2col tile_scatter4").default(
    "tile"
)
_CACHE_MODIFIER = keyword_enum(
    "load_cache_modifier", "NVVM load cache modifier kind", "ca cg cs lu cv"
)

_HINT = "(`l2_cache_hint` `=` $l2CacheHint^)?"
_MULTICAST = "(`multicast_mask` `=` $multicastMask^)?"
_BOX = "`box` `[` $coordinates `]`"
_IM2COL = "(`im2col` `[` $im2colOffsets^ `]`)?"
_BOTH_TYPES = "attr-dict `:` type($dstMem) `,` type($srcMem)"
_STORE_TYPES = "attr-dict `:` type($tmaDescriptor) `,` type($srcMem)"


def _tensor_load_needs(op: Signature) -> RequiresSM:
    mode = op.get("mode")
    if op.get("isCTAOnly") and mode != "im2col_w_128":
        return SM_90_PTX_86 if mode in ("tile", "im2col") else SM_100
    return TENSOR_MEMORY if op.get("group") else _NEEDS_OF_MODE.of(op)


_NEEDS_OF_MODE = TENSOR_MEMORY.but(SM_90, where=lambda op: op.get("mode") in ("tile", "im2col"))

_TILE = "tmaDescriptor coordinates"
_STORES_TILE = AsyncCopy("srcMem", _TILE, CP_ASYNC_BULK, outward=True)

COPY = nvvm.op(
    "cp.async.shared.global",
    "Start to copy 4, 8 or 16 bytes from global to shared memory.",
    operands={"dst": pointer(SHARED), "src": pointer(GLOBAL), "cpSize": optional(I32)},
    attributes={"size": kinds.I32, "modifier": _CACHE_MODIFIER},
    traits=[SM_80, AsyncCopy("src", "dst", CP_ASYNC)],
    format="$dst `,` $src `,` $size `,` `cache` `=` $modifier (`,` $cpSize^)? attr-dict "
    "`:` type(operands)",
)
nvvm.op(
    "cp.async.commit.group",
    "Close a group of the copies started so far.",
    traits=[SM_80, Intrinsic("llvm.nvvm.cp.async.commit.group"), Commit(CP_ASYNC)],
    format="attr-dict",
)
nvvm.op(
    "cp.async.wait.group",
    "Wait until at most this many groups of copies are pending.",
    attributes={"n": kinds.I32},
    traits=[SM_80, Intrinsic("llvm.nvvm.cp.async.wait.group", arguments="n"), Wait(CP_ASYNC)],
    format="$n attr-dict",
)
nvvm.op(
    "cp.async.bulk.commit.group",
    "Close a group of the bulk copies started so far.",
    traits=[SM_90, Intrinsic("llvm.nvvm.cp.async.bulk.commit.group"), Commit(CP_ASYNC_BULK)],
    format="attr-dict",
)
nvvm.op(
    "cp.async.bulk.wait_group",
    "Wait until at most this many groups of bulk copies are pending, or still reading.",
    attributes={"group": kinds.at_least(kinds.I32, 0), "read": kinds.UNIT},
    traits=[SM_90, Wait(CP_ASYNC_BULK)],
    format="$group attr-dict",
)

BULK_LOAD = nvvm.op(
    "cp.async.bulk.shared.cluster.global",
    "Start to copy a range of global memory to shared memory; a barrier counts the bytes.",
    operands={
        "dstMem": pointer(SHARED, SHARED_CLUSTER),
        "srcMem": pointer(GLOBAL),
        "mbar": pointer(SHARED),
        "size": I32,
        "multicastMask": optional(I16),
        "l2CacheHint": optional(I64),
    },
    traits=[
        SM_90.but(SM_90_PTX_86, where=lambda op: space_of(op, "dstMem") == SHARED),
        AsyncCopy("srcMem", "dstMem", MBARRIER),
        updates("mbar"),
    ],
    format=f"$dstMem `,` $srcMem `,` $mbar `,` $size {_MULTICAST} {_HINT} {_BOTH_TYPES}",
)
nvvm.op(
    "cp.async.bulk.shared.cluster.shared.cta",
    "Start to copy a range of shared memory to another block; a barrier counts the bytes.",
    operands={
        "dstMem": pointer(SHARED_CLUSTER),
        "srcMem": pointer(SHARED),
        "mbar": pointer(SHARED),
        "size": I32,
    },
    traits=[
        SM_90,
        Intrinsic(
            "llvm.nvvm.cp.async.bulk.shared.cta.to.cluster", arguments="dstMem mbar srcMem size"
        ),
        AsyncCopy("srcMem", "dstMem", MBARRIER),
        updates("mbar"),
    ],
    format=f"$dstMem `,` $srcMem `,` $mbar `,` $size {_BOTH_TYPES}",
)
nvvm.op(
    "cp.async.bulk.global.shared.cta",
    "Start to copy a range of shared memory to global memory.",
    operands={
        "dstMem": pointer(GLOBAL),
        "srcMem": pointer(SHARED),
        "size": I32,
        "l2CacheHint": optional(I64),
        "byteMask": optional(I16),
    },
    traits=[
        SM_90.but(SM_100, where=lambda op: op.count("byteMask")),
        AsyncCopy("srcMem", "dstMem", CP_ASYNC_BULK, outward=True),
    ],
    format=f"$dstMem `,` $srcMem `,` $size {_HINT} (`byte_mask` `=` $byteMask^)? {_BOTH_TYPES}",
)
nvvm.op(
    "cp.async.bulk.prefetch",
    "Start to bring a range of global memory into the L2 cache.",
    operands={"srcMem": pointer(GLOBAL), "size": I32, "l2CacheHint": optional(I64)},
    traits=[SM_90, PREFETCHES],
    format=f"$srcMem `,` $size {_HINT} attr-dict `:` type($srcMem)",
)
BULK_FILL = nvvm.op(
    "st.bulk",
    "Fill a range of shared memory with zeros.",
    operands={"addr": pointer(GENERIC, SHARED), "size": I64},
    attributes={"initVal": kinds.I64.default(0)},
    traits=[SM_100, writes("addr")],
    effects=ANY_EFFECT,
    format="$addr `,` `size` `=` $size (`,` `init` `=` $initVal^)? attr-dict `:` type($addr)",
)

TENSOR_LOAD = nvvm.op(
    "cp.async.bulk.tensor.shared.cluster.global",
    "Start to copy a box of a tensor to shared memory; a barrier counts the bytes.",
    operands={
        "dstMem": pointer(SHARED, SHARED_CLUSTER),
        "tmaDescriptor": pointer(GENERIC),
        "coordinates": variadic(I32),
        "mbar": pointer(SHARED),
        "im2colOffsets": variadic(I16),
        "multicastMask": optional(I16),
        "l2CacheHint": optional(I64),
        "predicate": PREDICATE,
    },
    attributes={"mode": LOAD_MODE, "isCTAOnly": OFF_BY_DEFAULT, "group": CTA_GROUP.optional()},
    traits=[
        RequiresSMBy(_tensor_load_needs),
        AsyncCopy(_TILE, "dstMem", MBARRIER),
        updates("mbar"),
    ],
    format=f"$dstMem `,` $tmaDescriptor `,` $mbar `,` {_BOX} {_IM2COL} {_MULTICAST} {_HINT} "
    "(`predicate` `=` $predicate^)? attr-dict `:` type($dstMem) `,` type($tmaDescriptor)",
)
TENSOR_PREFETCH = nvvm.op(
    "cp.async.bulk.tensor.prefetch",
    "Start to bring a box of a tensor into the L2 cache.",
    operands={
        "tmaDescriptor": pointer(GENERIC),
        "coordinates": variadic(I32),
        "im2colOffsets": variadic(I16),
        "l2CacheHint": optional(I64),
    },
    attributes={"mode": LOAD_MODE},
    traits=[_NEEDS_OF_MODE, PREFETCHES],
    format=f"$tmaDescriptor `,` {_BOX} {_IM2COL} {_HINT} attr-dict `:` type($tmaDescriptor)",
)
_STORED = {"srcMem": pointer(SHARED), "coordinates": variadic(I32), "l2CacheHint": optional(I64)}
TENSOR_STORE = nvvm.op(
    "cp.async.bulk.tensor.global.shared.cta",
    "Start to copy shared memory to a box of a tensor.",
    operands={"tmaDescriptor": pointer(GENERIC), **_STORED, "predicate": PREDICATE},
    attributes={"mode": STORE_MODE},
    traits=[_NEEDS_OF_MODE, _STORES_TILE],
    format=f"$tmaDescriptor `,` $srcMem `,` {_BOX} {_HINT} {PREDICATE_FORMAT} {_STORE_TYPES}",
)
TENSOR_REDUCE = nvvm.op(
    "cp.async.bulk.tensor.reduce",
    "Start to combine shared memory into a box of a tensor.",
    operands={"tmaDescriptor": PointerType.constraint(ANY_POINTER.summary), **_STORED},
    attributes={
        "redKind": enum("tma_redux_kind", "NVVM TMA redux kind", "add min max inc dec and or xor"),
        "mode": STORE_MODE,
    },
    traits=[SM_90, _STORES_TILE],
    format=f"$tmaDescriptor `,` $srcMem `,` {_BOX} {_HINT} {_STORE_TYPES}",
)


@COPY.verifier
def verify_copy(op: Signature) -> None:
    size, modifier = op.get("size"), op.get("modifier")
    require_bare(modifier in ("ca", "cg"), "Only CG and CA cache modifiers are supported.")
    require_bare(size in (4, 8, 16), "expected byte size to be either 4, 8 or 16.")
    require_bare(
        modifier == "ca" or size == 16, "CG cache modifier is only support for 16 bytes copy."
    )


@BULK_LOAD.verifier
def verify_bulk_load(op: Signature) -> None:
    if space_of(op, "dstMem") == SHARED:
        _refuse_multicast(op)


def _refuse_multicast(op: Signature) -> None:
    require_bare(not op.count("multicastMask"), "Multicast is not supported with shared::cta mode.")


@BULK_FILL.verifier
def verify_bulk_fill(op: Signature) -> None:
    value = op.get("initVal") % (1 << 64)
    require(value == 0, f"only 0 is supported for initVal, got {value}")


def _verify_rank(op: Signature) -> None:
    rank, mode = op.count("coordinates"), op.get("mode")
    require_bare(1 <= rank <= 5, "expects coordinates between 1 to 5 dimension")
    require_bare(
        rank >= 3 or not mode.startswith("im2col"),
        f"to use {mode} mode, the tensor has to be at least 3-dimensional",
    )


@TENSOR_LOAD.verifier
def verify_tensor_load(op: Signature) -> None:
    own_block = op.get("isCTAOnly")
    if op.count("predicate"):
        require_bare(not own_block, "Predicate is supported only for shared::cluster mode.")
        require_bare(
            op.get("mode") in ("tile", "im2col"),
            "Predicate is supported only for Tile and Im2col modes.",
        )
        return
    noun, space = ("cta", SHARED) if own_block else ("cluster", SHARED_CLUSTER)
    require_bare(
        space_of(op, "dstMem") == space,
        f"Shared::{noun} destination requires address-space {space}.",
    )
    if own_block:
        _refuse_multicast(op)
        require_bare(not op.get("group"), "CTAGroup is not supported with shared::cta mode.")


@TENSOR_LOAD.verifier
@TENSOR_PREFETCH.verifier
def verify_loaded_box(op: Signature) -> None:
    _verify_rank(op)
    rank, mode, offsets = op.count("coordinates"), op.get("mode"), op.count("im2colOffsets")
    require_bare(mode != "tile_gather4" or rank == 5, "Gather4 mode expects 5 coordinates")
    expected = {"im2col": rank - 2, "im2col_w": 2, "im2col_w_128": 2}.get(mode, 0)
    require_bare(offsets == expected, f" im2col offsets expected {expected} (provided {offsets})")


@TENSOR_STORE.verifier
def verify_tensor_store(op: Signature) -> None:
    if op.count("predicate"):
        require_bare(op.get("mode") == "tile", "Inline-ptx lowering supported only for Tile mode.")
        require_bare(
            not op.count("l2CacheHint"), "Inline-ptx lowering unsupported with L2 cache-hint."
        )
    if op.get("mode") == "tile_scatter4":
        require_bare(op.count("coordinates") == 5, "Scatter4 mode expects 5 coordinates")
    _verify_rank(op)


@TENSOR_REDUCE.verifier
def verify_tensor_reduce(op: Signature) -> None:
    scatters = op.get("mode") == "tile_scatter4"
    require_bare(not scatters, "Scatter mode unsupported for CpAsyncBulkTensorReduceOp")
    _verify_rank(op)
