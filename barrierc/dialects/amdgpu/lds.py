"""Copies from global memory to LDS, transposing loads, and prefetches."""

from barrierc.dialects.amdgpu import amdgpu
from barrierc.dialects.amdgpu.elements import (
    BF6,
    BF8,
    BF8_FNUZ,
    FP4,
    FP6,
    FP8,
    FP8_FNUZ,
    I4,
    I6,
)
from barrierc.dialects.amdgpu.spaces import require_indices, require_space
from barrierc.dialects.rocdl.availability import (
    GFX950_OR_1250_UP,
    GFX1200_UP,
    GFX1250_UP,
    WITH_LDS_DMA,
)
from barrierc.hardware.address_spaces import FAT_RAW_BUFFER, FLAT, GLOBAL, LDS
from barrierc.ir.builtin.shaped import MemRefType, lane_count, total_bits
from barrierc.ir.builtin.types import BF16, F16, I1, I8, I16, I64, INDEX, bit_width
from barrierc.ir.constraints import ANY_MEMREF, ANY_TYPE, any_of, optional, variadic, vector_of
from barrierc.ir.declaration import READS, WRITES
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import ASYNCCNT, PREFETCHES, VMCNT, AsyncCopy, reads
from barrierc.ir.signature import Signature
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum

SOURCE = {"src": ANY_MEMREF, "srcIndices": variadic(INDEX)}
DESTINATION = {"dst": ANY_MEMREF, "dstIndices": variadic(INDEX)}
_PLACES = "$src `[` $srcIndices `]` `,` $dst `[` $dstIndices `]`"
_TYPES = "attr-dict `:` $transferType `,` type($src) `,` type($dst)"
_NOT_LDS = "destination memory address space must be Workgroup"

GATHER = amdgpu.op(
    "gather_to_lds",
    "Copy a value from each lane's address to consecutive places in LDS.",
    operands={**SOURCE, **DESTINATION},
    attributes={"transferType": kinds.TYPE, "async": kinds.UNIT},
    traits=[WITH_LDS_DMA, AsyncCopy("src srcIndices", "dst dstIndices", VMCNT)],
    effects=READS | WRITES,
    format=f"(`async` $async^)? {_PLACES} {_TYPES}",
)

ASYNC_LOAD = amdgpu.op(
    "global_load_async_to_lds",
    "Start copying a value to LDS in each lane whose mask is true.",
    operands={**SOURCE, **DESTINATION, "mask": optional(I1)},
    attributes={"transferType": kinds.TYPE},
    traits=[GFX1250_UP, AsyncCopy("src srcIndices", "dst dstIndices", ASYNCCNT)],
    effects=READS | WRITES,
    format=f"{_PLACES} (`,` $mask^)? {_TYPES}",
)


def _check_ends(op: Signature) -> None:
    require_indices(op, "src", "srcIndices", "source")
    require_indices(op, "dst", "dstIndices", "destination")


def _check_elements(op: Signature) -> None:
    if op.type_of("src").element is not op.type_of("dst").element:
        raise Invalid("source and destination element types must match")


@GATHER.verifier
def verify_gather(op: Signature) -> None:
    _check_ends(op)
    destination: MemRefType = op.type_of("dst")
    layout = destination.strides_and_offset()
    if destination.rank and (layout is None or (layout[0][-1] != 1 and destination.shape[-1] != 1)):
        raise Invalid("destination type inner most dim must be contiguous")
    _check_elements(op)
    if total_bits(op.get("transferType")) not in (8, 16, 32, 96, 128):
        raise Invalid("Transfering type size must be 8, 16, 32, 96 or 128 bits")
    message = "source memory address space must be global or fat raw buffer"
    require_space(op, "src", message, FLAT, GLOBAL, FAT_RAW_BUFFER)
    require_space(op, "dst", _NOT_LDS, LDS)


@ASYNC_LOAD.verifier
def verify_async_load(op: Signature) -> None:
    _check_ends(op)
    _check_elements(op)
    if total_bits(op.get("transferType")) not in (8, 32, 64, 128):
        raise Invalid("transfer type size must be 8, 32, 64, or 128 bits")
    require_space(op, "src", "source memory address space must be global", GLOBAL)
    require_space(op, "dst", _NOT_LDS, LDS)


_TRANSPOSING = "$src `[` $srcIndices `]` attr-dict `:` type($src) `->` type($result)"
# How many elements of each width a lane can load.
TRANSPOSED_COUNTS = {4: (16,), 6: (16,), 8: (8,), 16: (4, 8)}

TRANSPOSE = amdgpu.op(
    "transpose_load",
    "Load a matrix tile from LDS, transposed across the wave.",
    operands=SOURCE,
    results={"result": vector_of(ANY_TYPE)},
    traits=[GFX950_OR_1250_UP, reads("src srcIndices")],
    format=_TRANSPOSING,
)

GLOBAL_TRANSPOSE = amdgpu.op(
    "global_transpose_load",
    "Load a matrix tile from global memory, transposed across the wave.",
    operands=SOURCE,
    results={
        "result": any_of(
            vector_of(I8, BF8_FNUZ, FP8_FNUZ, BF8, FP8, F16, BF16, I16, lengths=[8], fixed=True),
            vector_of(I4, FP4, I6, FP6, BF6, lengths=[16], fixed=True),
        )
    },
    traits=[GFX1200_UP, reads("src srcIndices")],
    format=_TRANSPOSING,
)


@TRANSPOSE.verifier
def verify_transpose(op: Signature) -> None:
    require_indices(op, "src", "srcIndices", "source")
    require_space(op, "src", "source memory address space must be Workgroup", LDS)
    width = bit_width(op.type_of("result").element)
    if width not in TRANSPOSED_COUNTS:
        raise Invalid(f"Unsupported element type size for transpose load: {width} bits")
    if lane_count(op.type_of("result")) not in TRANSPOSED_COUNTS[width]:
        counts = " or ".join(map(str, TRANSPOSED_COUNTS[width]))
        raise Invalid(f"Transferring type size mismatch: expected num of elements: {counts}")


@GLOBAL_TRANSPOSE.verifier
def verify_global_transpose(op: Signature) -> None:
    require_indices(op, "src", "srcIndices", "source")
    require_space(op, "src", "source memory address space must be Global", GLOBAL)


CACHE_SCOPES = Enum("AMDGPU-specific cache scopes", "WGP SE DEV SYS")
TEMPORAL_HINTS = Enum(
    "AMDGPU-specific prefetch temporal hints for load instructions",
    "RT NT HT LU NT_RT RT_NT NT_HT",
)

PREFETCH = amdgpu.op(
    "global_prefetch",
    "Bring an element's line into the cache; `speculative` allows a bad address.",
    operands={"src": ANY_MEMREF, "indices": variadic(I64)},
    attributes={
        "temporalHint": TEMPORAL_HINTS.attribute_kind(amdgpu, "load_temporal_hint"),
        "cacheScope": CACHE_SCOPES.attribute_kind(amdgpu, "cache_scope"),
        "speculative": kinds.UNIT,
    },
    traits=[GFX1250_UP, PREFETCHES],
    effects=READS | WRITES,
    format="""$src `[` $indices `]` $temporalHint $cacheScope (`speculative` $speculative^)?
        attr-dict `:` type($src)""",
)


@PREFETCH.verifier
def verify_prefetch(op: Signature) -> None:
    require_indices(op, "src", "indices", "source")
    if op.type_of("src").space is None:
        require_space(op, "src", "the source must have address space attribute", GLOBAL)
    require_space(op, "src", "the source must reside in global address space", GLOBAL)
    hint, is_speculative = op.get("temporalHint"), op.get("speculative")
    if is_speculative and op.get("cacheScope") == "WGP":
        raise Invalid("does not support speculative prefetch in WGP scope")
    if hint in ("NT", "LU"):
        raise Invalid("does not support NT and LU modes")
    if hint not in ("RT", "HT") and not is_speculative:
        raise Invalid("operates only in the speculative mode")
