"""Asynchronous copies: a thread's few elements, and whole boxes of a tensor (TMA)."""

from barrierc.dialects.memref.types import INDICES, UNRANKED, has_unit_stride
from barrierc.dialects.nvgpu import nvgpu
from barrierc.dialects.nvgpu.types import (
    BARRIER_GROUP,
    COPY_TOKEN,
    SWIZZLE_BYTES,
    TENSOR_MAP,
    TensorMap,
    is_shared,
)
from barrierc.dialects.nvvm import require, require_bare
from barrierc.dialects.nvvm.attributes import PREDICATE, PREDICATE_FORMAT
from barrierc.dialects.nvvm.availability import SM_80, SM_90, RequiresSM
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import I16, INDEX, bit_width
from barrierc.ir.constraints import ANY_MEMREF, optional, variadic
from barrierc.ir.interfaces import (
    CP_ASYNC,
    CP_ASYNC_BULK,
    FENCES,
    HIDDEN_ACCESS,
    MBARRIER,
    PREFETCHES,
    AsyncCopy,
    Commit,
    Wait,
    updates,
)
from barrierc.ir.signature import Signature
from barrierc.syntax import kinds

MAX_RANK = 5
MAX_BOX_EXTENT = 256
IN_SHARED_MEMORY = (
    "must have a memory space attribute of IntegerAttr(3) or gpu::AddressSpaceAttr(Workgroup)"
)

_BOX = "$tensorMapDescriptor `[` $coordinates `]`"

COPY = nvgpu.op(
    "device_async_copy",
    "Start to copy elements to shared memory; any beyond `srcElements` become zero.",
    operands={
        "dst": ANY_MEMREF,
        "dstIndices": INDICES,
        "src": ANY_MEMREF,
        "srcIndices": INDICES,
        "srcElements": optional(INDEX),
    },
    attributes={"dstElements": kinds.INDEX, "bypassL1": kinds.UNIT},
    results={"asyncToken": COPY_TOKEN},
    traits=[SM_80, AsyncCopy("src srcIndices", "dst dstIndices", CP_ASYNC)],
    format="$src `[` $srcIndices `]` `,` $dst `[` $dstIndices `]` `,` $dstElements "
    "(`,` $srcElements^)? attr-dict `:` type($src) `to` type($dst)",
)
nvgpu.op(
    "device_async_create_group",
    "Close a group of the copies started so far.",
    operands={"inputTokens": variadic(COPY_TOKEN)},
    results={"asyncToken": COPY_TOKEN},
    traits=[SM_80, Commit(CP_ASYNC)],
    format="$inputTokens attr-dict",
)
nvgpu.op(
    "device_async_wait",
    "Wait until at most `numGroups` groups of copies are pending.",
    operands={"asyncDependencies": COPY_TOKEN},
    attributes={"numGroups": kinds.I32.optional()},
    traits=[SM_80, Wait(CP_ASYNC)],
    format="$asyncDependencies attr-dict",
)

CREATE = nvgpu.op(
    "tma.create.descriptor",
    "On the host, make the tensor map through which a kernel copies boxes of a tensor.",
    operands={"tensor": UNRANKED, "boxDimensions": INDICES},
    results={"tensorMap": TENSOR_MAP},
    traits=[HIDDEN_ACCESS],
    format="$tensor `box` `[` $boxDimensions `]` attr-dict `:` type($tensor) `->` type($tensorMap)",
)
nvgpu.op(
    "tma.prefetch.descriptor",
    "Bring a tensor map into the cache.",
    operands={"tensorMapDescriptor": TENSOR_MAP, "predicate": PREDICATE},
    traits=[SM_90, PREFETCHES],
    format=f"$tensorMapDescriptor {PREDICATE_FORMAT} attr-dict `:` type($tensorMapDescriptor)",
)
nvgpu.op(
    "tma.fence.descriptor",
    "Acquire a tensor map that the host wrote to global memory.",
    operands={"tensorMapDescriptor": TENSOR_MAP},
    traits=[RequiresSM("90", ptx=83), FENCES],
    format="$tensorMapDescriptor attr-dict `:` type($tensorMapDescriptor)",
)
LOAD = nvgpu.op(
    "tma.async.load",
    "Start to copy a box of a tensor to shared memory; a barrier counts the bytes.",
    operands={
        "dst": ANY_MEMREF,
        "barriers": BARRIER_GROUP,
        "tensorMapDescriptor": TENSOR_MAP,
        "coordinates": INDICES,
        "mbarId": INDEX,
        "multicastMask": optional(I16),
        "predicate": PREDICATE,
    },
    traits=[
        SM_90,
        AsyncCopy("tensorMapDescriptor coordinates", "dst", MBARRIER),
        updates("barriers mbarId"),
    ],
    format=f"{_BOX} `,` $barriers `[` $mbarId `]` `to` $dst "
    f"(`multicast_mask` `=` $multicastMask^)? {PREDICATE_FORMAT} attr-dict "
    "`:` type($tensorMapDescriptor) `,` type($barriers) `->` type($dst)",
)
STORE = nvgpu.op(
    "tma.async.store",
    "Start to copy shared memory to a box of a tensor.",
    operands={
        "src": ANY_MEMREF,
        "tensorMapDescriptor": TENSOR_MAP,
        "coordinates": INDICES,
        "predicate": PREDICATE,
    },
    traits=[
        SM_90,
        AsyncCopy("src", "tensorMapDescriptor coordinates", CP_ASYNC_BULK, outward=True),
    ],
    format=f"$src `to` {_BOX} {PREDICATE_FORMAT} attr-dict "
    "`:` type($src) `->` type($tensorMapDescriptor)",
)


@COPY.verifier
def verify_copy(op: Signature) -> None:
    source, target = op.type_of("src"), op.type_of("dst")
    sides = (("source", source, "srcIndices"), ("destination", target, "dstIndices"))
    for noun, type, _ in sides:
        require_bare(has_unit_stride(type), f"{noun} memref most minor dim must have unit stride")
    require_bare(is_shared(target.space), f"destination memref {IN_SHARED_MEMORY}")
    require_bare(
        source.element is target.element, "source and destination must have the same element type"
    )
    for noun, type, indices in sides:
        count = op.count(indices)
        require(count == type.rank, f"expected {type.rank} {noun} indices, got {count}")

    width, elements = bit_width(target.element), op.get("dstElements")
    require(width, "copies only integers and floats")
    counts = ", ".join(str(bits // width) for bits in (32, 64, 128) if bits >= width)
    require_bare(
        width * elements // 8 in (4, 8, 16),
        f"Requested copy elements is {elements} with width {width}. "
        f"But copy elements could be one of {counts}.",
    )
    require(
        width * elements // 8 == 16 or not op.get("bypassL1"),
        f"bypassL1 does not satify alignment for '{target}' with destination element {elements}. "
        f"Unset bypassL1, or set destination element to {128 // width}",
    )


def _row_bytes(box: MemRefType) -> int:
    return bit_width(box.element) * box.shape[-1] // 8


def verify_tensor_map(map: TensorMap) -> None:
    box, subject = map.tensor, "the tensor map descriptor"
    require_bare(map.interleave == "none", "Interleave options are not supported yet.")
    require_bare(
        is_shared(box.space),
        f"{subject} has incorrect address space, it must be shared memory address space.",
    )
    require_bare(box.is_static(), f"{subject} must be static shaped")
    for extent in box.shape:
        require_bare(
            0 < extent <= MAX_BOX_EXTENT,
            f"{subject} must have dimensions between 1 and {MAX_BOX_EXTENT} but it is {extent}",
        )
    if box.rank > 1 and map.swizzle != "none":
        wanted = SWIZZLE_BYTES[map.swizzle]
        require_bare(
            _row_bytes(box) == wanted,
            f"the tensormap descriptor must have last dimension of {wanted} bytes but it is "
            f"{_row_bytes(box)} bytes",
        )


def _verify_rank(count: int) -> None:
    require_bare(count <= MAX_RANK, f"Maximum {MAX_RANK} coordinates are supported.")


@CREATE.verifier
def verify_create(op: Signature) -> None:
    _verify_rank(op.count("boxDimensions"))
    verify_tensor_map(op.type_of("tensorMap"))


@LOAD.verifier
@STORE.verifier
def verify_box(op: Signature) -> None:
    map = op.type_of("tensorMapDescriptor")
    buffer = op.type_of("dst" if op.definition is LOAD else "src")
    verify_tensor_map(map)
    box, both = map.tensor, "of tensor map descriptor and memref must"
    require_bare(box.element is buffer.element, f"the element type {both} be same")
    require_bare(
        is_shared(buffer.space),
        "the destination memref has incorrect address space, it must be shared memory address "
        "space.",
    )
    require_bare(buffer.is_static(), "the destination memref must be static shaped")
    require_bare(box.rank == buffer.rank, f"the shape {both} have same rank")
    require_bare(
        box.shape == buffer.shape, f"memref and tensor map shapes mismatch '{box}' != '{buffer}'"
    )
    require_bare(
        box.rank and _row_bytes(box) % 16 == 0,
        "the bytes in the last dimension of the tensor map must be a multiple of 16",
    )
    _verify_rank(op.count("coordinates"))
    require_bare(
        op.count("coordinates") == box.rank,
        "number of coordinates do not match with the rank of tensor descriptor map.",
    )
