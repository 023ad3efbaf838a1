"""Fifth-generation tensor cores, and the tensor memory that they work in."""

from barrierc.dialects.llvm.types import ANY_POINTER
from barrierc.dialects.nvvm import nvvm, require_bare
from barrierc.dialects.nvvm.attributes import (
    CTA_GROUP,
    REDUCTION,
    Fields,
    among,
    enum,
    lanes,
    pointer,
)
from barrierc.dialects.nvvm.availability import ANY_CHIP, TENSOR_MEMORY, RequiresSM, RequiresSMBy
from barrierc.hardware.address_spaces import SHARED, TENSOR
from barrierc.ir.builtin.types import F32, I1, I8, I16, I32, I64
from barrierc.ir.constraints import any_of, optional
from barrierc.ir.declaration import READS, WRITES
from barrierc.ir.interfaces import (
    COMPUTATION,
    CROSS_LANE,
    FENCES,
    TCGEN05,
    Access,
    Async,
    AsyncCopy,
    Behaviour,
    Commit,
    Wait,
    arrives_at,
    reads,
    writes,
)
from barrierc.ir.signature import Signature
from barrierc.syntax import kinds

_TENSOR_ADDRESS = pointer(TENSOR)
_SHARED_ADDRESS = any_of(ANY_POINTER, pointer(SHARED))
_GROUP = {"group": CTA_GROUP.default("cta_1")}
_TYPES = "attr-dict `:` type(operands)"

_ASYNC = Async(TCGEN05)
_MULTIPLIES = (reads("matrixA"), reads("matrixB"), Access("matrixD", READS | WRITES), _ASYNC)
_BEHAVIOURS: dict[str, list[Behaviour]] = {
    "alloc": [writes("addr"), CROSS_LANE],
    "dealloc": [writes("taddr"), CROSS_LANE],
    "relinquish_alloc_permit": [CROSS_LANE],
    "commit": [*arrives_at("addr"), Commit(TCGEN05)],
}

_GROUP_OPS: tuple[tuple[str, str, Fields, str], ...] = (
    (
        "alloc",
        "Allocate columns of tensor memory, and write their address to shared memory.",
        {"addr": _SHARED_ADDRESS, "nCols": I32},
        f"$addr `,` $nCols {_TYPES}",
    ),
    (
        "dealloc",
        "Free columns of tensor memory.",
        {"taddr": _TENSOR_ADDRESS, "nCols": I32},
        f"$taddr `,` $nCols {_TYPES}",
    ),
    ("relinquish_alloc_permit", "Promise to allocate no more tensor memory.", {}, "attr-dict"),
    (
        "commit",
        "Arrive at a barrier once this thread's earlier tensor core work is done.",
        {"addr": _SHARED_ADDRESS, "multicastMask": optional(I16)},
        f"$addr (`,` `multicast_mask` `=` $multicastMask^)? {_TYPES}",
    ),
)
for name, summary, operands, format in _GROUP_OPS:
    nvvm.op(
        f"tcgen05.{name}",
        summary,
        operands=operands,
        attributes=_GROUP,
        traits=[TENSOR_MEMORY, *_BEHAVIOURS[name]],
        format=format,
    )

nvvm.op(
    "tcgen05.shift",
    "Start to move the rows of a matrix in tensor memory down by one.",
    operands={"taddr": _TENSOR_ADDRESS},
    attributes=_GROUP,
    traits=[
        RequiresSM("100a 101a 103a 107a 110a", ptx=86),
        Access("taddr", READS | WRITES),
        _ASYNC,
    ],
    format=f"$taddr {_TYPES}",
)
for name, summary, cases in (
    ("fence", "Order tensor core work before or after a synchronization.", "before after"),
    ("wait", "Wait for this thread's loads from, or stores to, tensor memory.", "load store"),
):
    nvvm.op(
        f"tcgen05.{name}",
        summary,
        attributes={"kind": enum(f"tcgen05_{name}", f"NVVM Tcgen05 {name} kind", cases)},
        traits=[TENSOR_MEMORY, FENCES if name == "fence" else Wait(TCGEN05)],
        format="$kind attr-dict",
    )

COPY = nvvm.op(
    "tcgen05.cp",
    "Start to copy a matrix from shared memory to tensor memory.",
    operands={"taddr": _TENSOR_ADDRESS, "smem_desc": I64},
    attributes={
        "shape": enum(
            "tcgen05_cp_shape",
            "tcgen05 cp shapes",
            "shape_128x256b shape_4x256b shape_128x128b shape_64x128b shape_32x128b",
        ),
        **_GROUP,
        "multicast": enum(
            "tcgen05_cp_multicast", "tcgen05 cp multicast", "none warpx2_02_13 warpx2_01_23 warpx4"
        ).default("none"),
        "srcFormat": enum(
            "tcgen05_cp_src_fmt", "tcgen05 cp source format", "b6x16_p32 b4x16_p64"
        ).optional(),
    },
    traits=[TENSOR_MEMORY, AsyncCopy("smem_desc", "taddr", TCGEN05)],
    format="$taddr `,` $smem_desc attr-dict",
)

# A shared memory descriptor's fields: (operand, or None for the fixed 1; bits; position).
DESCRIPTOR_FIELDS = (
    ("startAddr", 14, 0),
    ("leadingDimOffset", 14, 16),
    ("strideDimOffset", 14, 32),
    (None, 3, 46),
    ("baseOffset", 3, 49),
    ("leadingDimMode", 1, 52),
    ("swizzleMode", 3, 61),
)
nvvm.op(
    "tcgen05.mma_smem_desc",
    "Pack the fields of a shared memory matrix descriptor.",
    operands={
        **dict.fromkeys(("startAddr", "leadingDimOffset", "strideDimOffset"), I32),
        "baseOffset": I8,
        "leadingDimMode": I1,
        "swizzleMode": I8,
    },
    results={"res": I64},
    traits=[ANY_CHIP, COMPUTATION],
    format="`(` operands `)` attr-dict `:` `(` type(operands) `)` `->` type($res)",
)


@COPY.verifier
def verify_copy(op: Signature) -> None:
    allowed, message = {
        "shape_64x128b": (
            "warpx2",
            "Shape 64x128b requires multicast warpx2_01_23 or warpx2_02_13",
        ),
        "shape_32x128b": ("warpx4", "Shape 32x128b requires multicast warpx4"),
    }.get(op.get("shape"), ("none", "Invalid multicast type"))
    require_bare(op.get("multicast").startswith(allowed), f"{message} for tcgen05.cp Op")


# How many registers one repetition of each shape fills.
WORDS_PER_REPEAT = {
    "shape_16x64b": 1,
    "shape_16x128b": 2,
    "shape_16x256b": 4,
    "shape_32x32b": 1,
    "shape_16x32bx2": 1,
}
SPLIT_SHAPE = "shape_16x32bx2"

_LENGTHS = [1 << power for power in range(8)]
_WORDS = lanes(I32, lengths=_LENGTHS)
_ACCESS_SHAPE = enum(
    "tcgen05_ldst_shape",
    "allowed 32-bit signless integer cases: 0, 1, 2, 3, 4",
    " ".join(WORDS_PER_REPEAT),
)

LOAD = nvvm.op(
    "tcgen05.ld",
    "Start to load from tensor memory into the warp's registers.",
    operands={"tmemAddr": _TENSOR_ADDRESS, "offset": optional(I64)},
    attributes={"pack": kinds.UNIT, "shape": _ACCESS_SHAPE},
    results={"res": _WORDS},
    traits=[TENSOR_MEMORY, reads("tmemAddr"), _ASYNC],
    format="$tmemAddr (`,` $offset^)? (`pack` $pack^)? attr-dict `:` type($res)",
)
STORE = nvvm.op(
    "tcgen05.st",
    "Start to store the warp's registers to tensor memory.",
    operands={"tmemAddr": _TENSOR_ADDRESS, "val": _WORDS, "offset": optional(I64)},
    attributes={"unpack": kinds.UNIT, "shape": _ACCESS_SHAPE},
    traits=[TENSOR_MEMORY, writes("tmemAddr"), _ASYNC],
    format="$tmemAddr `,` $val (`,` $offset^)? (`unpack` $unpack^)? attr-dict `:` type($val)",
)
LOAD_AND_REDUCE = nvvm.op(
    "tcgen05.ld.red",
    "Start to load from tensor memory, and find the least or greatest value loaded.",
    operands={"addr": _TENSOR_ADDRESS, "offset": optional(I64)},
    attributes={"shape": _ACCESS_SHAPE, "op": REDUCTION, "abs": kinds.UNIT, "nan": kinds.UNIT},
    results={"data": lanes(I32, F32, lengths=_LENGTHS[1:]), "redVal": any_of(I32, F32)},
    traits=[RequiresSM("101f 103f 110f", ptx=88), reads("addr"), _ASYNC],
    format="$op $addr (`,` $offset^)? attr-dict `:` type($data) `,` type($redVal)",
)
LOAD_AND_REDUCE.result_namer(lambda op: ["data", "redVal"])


@LOAD.verifier
@STORE.verifier
def verify_access(op: Signature) -> None:
    shape, loads = op.get("shape"), op.definition is LOAD
    if shape == SPLIT_SHAPE:
        require_bare(op.count("offset"), "shape 16x32bx2 requires offset argument")
    elif loads:
        message = "offset argument is only supported for shape 16x32bx2"
        require_bare(not op.count("offset"), message)
    length = op.type_of("res" if loads else "val").element_count()
    require_bare(
        length >= WORDS_PER_REPEAT[shape],
        f"invalid {'result type' if loads else 'input'} length {length} for shape {shape} in "
        f"{op.name.removeprefix('nvvm.')} Op",
    )


@LOAD_AND_REDUCE.verifier
def verify_reduction(op: Signature) -> None:
    type = op.type_of("redVal")
    require_bare(
        op.type_of("data").element is type,
        "type of reduction value and element type of vector data should match",
    )
    require_bare(op.get("op") in ("min", "max"), "only min and max reduction kinds are supported")
    require_bare(
        type is F32 or not (op.get("abs") or op.get("nan")),
        "abs or nan is only applicable for f32 type",
    )


_KIND = enum(
    "tcgen05_mma_kind",
    "tcgen05 MMA Supported Types",
    "f16 tf32 f8f6f4 i8 mxf8f6f4 mxf4 mxf4nvf4",
)
_PLAIN_KIND = among(_KIND, "f16 tf32 f8f6f4 i8")
_SCALED_KIND = among(_KIND, "mxf8f6f4 mxf4 mxf4nvf4")
_COLLECTOR = enum(
    "tcgen05_mma_collectorop", "tcgen05.mma Collector Buffer Operation", "discard lastuse fill use"
).default("discard")
_BUFFER = enum(
    "tcgen05_mma_collectorb", "tcgen05 MMA Collector Buffer B Attribute", "b0 b1 b2 b3"
).default("b0")
_BLOCK = enum(
    "tcgen05_mma_block_scale", "tcgen05.mma block scale attribute", "default block16 block32"
).default("default")


def _product_needs(op: Signature) -> RequiresSM:
    kind, fields = op.get("kind"), op.definition.operands
    ptx = 88 if "scaleA" in fields else 86
    if kind == "i8":
        return RequiresSM("100a 101a 110a", ptx)
    if kind in ("mxf4", "mxf4nvf4") and "sparseMetadata" in fields:
        return RequiresSM("100a 101a 103a 107a 110a", ptx)
    if "scaleInputD" in fields and op.count("scaleInputD"):
        return RequiresSM("100f", ptx)
    return RequiresSM("100f 101f 110f", ptx)


def verify_product(op: Signature) -> None:
    mask, shifts = op.type_of("disableOutputLane"), op.get("aShift")
    if mask is not None:
        length = mask.element_count()
        require_bare(
            length == (4 if op.get("ctaGroup") == "cta_1" else 8),
            f"Disable Output Lane of length {length} is incompatible with CtaGroupAttr",
        )
    require_bare(
        not shifts or op.type_of("matrixA") is not I64,
        "A-shift can be applied only when matrix A is in tensor memory",
    )
    require_bare(
        not shifts or op.get("collectorOp") not in ("fill", "use"),
        "Cannot use collector buffer operation fill or use with ashift",
    )


def verify_block_scale(op: Signature) -> None:
    kind, block = op.get("kind"), op.get("blockScale")
    if kind == "mxf4nvf4":
        require_bare(block != "default", "mxf4nvf4 requires block scale attribute")
    else:
        require_bare(block != "block16", f"{kind} kind does not support block16 attribute")


for sparse, factor in (("", "matrix"), (".sp", "half-empty matrix")):
    common: Fields = {
        "matrixD": _TENSOR_ADDRESS,
        "matrixA": any_of(_TENSOR_ADDRESS, I64),
        "matrixB": I64,
        "idesc": I32,
        "enableInputD": I1,
        **({"sparseMetadata": _TENSOR_ADDRESS} if sparse else {}),
    }
    head = " `,` ".join(f"${name}" for name in common)
    tail = "attr-dict `:` `(` type(operands) `)`"
    summary = f"Start to multiply a {factor} A by B into tensor memory"
    nvvm.op(
        f"tcgen05.mma{sparse}",
        f"{summary}.",
        operands={
            **common,
            "scaleInputD": optional(I64),
            "disableOutputLane": optional(lanes(I32, lengths=[4, 8], fixed=True)),
        },
        attributes={
            "kind": _PLAIN_KIND,
            "ctaGroup": CTA_GROUP,
            "collectorOp": _COLLECTOR,
            "aShift": kinds.UNIT,
        },
        traits=[RequiresSMBy(_product_needs), *_MULTIPLIES],
        format=f"{head} (`scale` `=` $scaleInputD^)? (`mask` `=` $disableOutputLane^)? {tail}",
    ).verifier(verify_product)
    nvvm.op(
        f"tcgen05.mma{sparse}.block_scale",
        f"{summary}, scaling each block by block.",
        operands={**common, "scaleA": _TENSOR_ADDRESS, "scaleB": _TENSOR_ADDRESS},
        attributes={
            "kind": _SCALED_KIND,
            "ctaGroup": CTA_GROUP,
            "blockScale": _BLOCK,
            "collectorOp": _COLLECTOR,
        },
        traits=[RequiresSMBy(_product_needs), *_MULTIPLIES],
        format=f"{head} `,` $scaleA `,` $scaleB {tail}",
    ).verifier(verify_block_scale)
    nvvm.op(
        f"tcgen05.mma.ws{sparse}",
        f"{summary}, keeping the weights B in a buffer.",
        operands={**common, "zeroColMask": optional(I64)},
        attributes={"kind": _PLAIN_KIND, "collectorBBuffer": _BUFFER, "collectorOp": _COLLECTOR},
        traits=[RequiresSMBy(_product_needs), *_MULTIPLIES],
        format=f"{head} (`,` $zeroColMask^)? {tail}",
    )
