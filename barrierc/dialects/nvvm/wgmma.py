"""A warp group's asynchronous matrix multiply-accumulate on shared memory."""

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.types import ANY_STRUCT
from barrierc.dialects.nvvm import nvvm, require
from barrierc.dialects.nvvm.attributes import enum
from barrierc.dialects.nvvm.availability import SM_90A
from barrierc.dialects.nvvm.matrix import LAYOUT, OVERFLOW, SHAPE
from barrierc.ir.builtin.types import I64
from barrierc.ir.interfaces import FENCES, MATRIX_PRODUCT, WGMMA, Async, Commit, Wait, reads
from barrierc.ir.signature import Signature
from barrierc.ir.traits import Holds
from barrierc.syntax import kinds

_ELEMENT = enum("wgmma_type", "NVVM WGMMA types", "f16 tf32 u8 s8 b1 bf16 e4m3 e5m2 f32 s32")
_SIGN = enum("wgmma_scale_in", "WGMMA overflow options", {"one": 1, "neg": -1})

# For each type of A: k, the types of B, and those of D.
_PRODUCTS = {
    "f16": (16, "f16", "f16 f32"),
    "bf16": (16, "bf16", "f16 f32"),
    "tf32": (8, "tf32", "f32"),
    "e4m3": (32, "e4m3 e5m2", "f16 f32"),
    "e5m2": (32, "e4m3 e5m2", "f16 f32"),
    "s8": (32, "s8 u8", "s32"),
    "u8": (32, "s8 u8", "s32"),
    "b1": (256, "b1", "s32"),
}

nvvm.op(
    "wgmma.fence.aligned",
    "Order register accesses before the warp group's next product.",
    traits=[SM_90A, Intrinsic("llvm.nvvm.wgmma.fence.sync.aligned"), FENCES],
    format="attr-dict",
)
nvvm.op(
    "wgmma.commit.group.sync.aligned",
    "Close a group of the products started so far.",
    traits=[SM_90A, Intrinsic("llvm.nvvm.wgmma.commit_group.sync.aligned"), Commit(WGMMA)],
    format="attr-dict",
)
nvvm.op(
    "wgmma.wait.group.sync.aligned",
    "Wait until at most this many groups of products are pending.",
    attributes={"group": kinds.I64},
    traits=[
        SM_90A,
        Intrinsic("llvm.nvvm.wgmma.wait_group.sync.aligned", arguments="group"),
        Wait(WGMMA),
    ],
    format="attr-dict $group",
)
MMA = nvvm.op(
    "wgmma.mma_async",
    "Start to multiply two matrices in shared memory into registers.",
    operands={"inouts": ANY_STRUCT, "descriptorA": I64, "descriptorB": I64},
    attributes={
        "shape": SHAPE,
        **dict.fromkeys(("typeA", "typeB", "typeD"), _ELEMENT),
        "scaleD": enum("wgmma_scale_out", "WGMMA input predicate", "zero one"),
        "scaleA": _SIGN,
        "scaleB": _SIGN,
        "layoutA": LAYOUT,
        "layoutB": LAYOUT,
        "satfinite": OVERFLOW.optional(),
    },
    results={"results": ANY_STRUCT},
    traits=[
        SM_90A,
        Holds(
            "input struct and result struct must be the same type",
            lambda op: op.type_of("inouts") is op.result_types[0],
        ),
        MATRIX_PRODUCT,
        reads("descriptorA"),
        reads("descriptorB"),
        Async(WGMMA),
    ],
    format="$descriptorA `,` $descriptorB `,` $inouts `,` $shape `,` "
    "`D` `[` $typeD `,` $scaleD (`,` $satfinite^)? `]` `,` "
    "`A` `[` $typeA `,` $scaleA `,` $layoutA `]` `,` `B` `[` $typeB `,` $scaleB `,` $layoutB `]` "
    "attr-dict `:` type($inouts) `->` type($results)",
)


@MMA.verifier
def verify_types(op: Signature) -> None:
    registers = op.type_of("inouts").elements
    for register in registers:
        message = f"all elements in struct must be same type but there is '{register}'"
        require(register is registers[0], message)
    a, b, d = op.get("typeA"), op.get("typeB"), op.get("typeD")
    require(d in ("f32", "f16", "s32"), f"does not support the given output type {d}")
    require(
        d != "s32" or "neg" not in (op.get("scaleA"), op.get("scaleB")),
        "has s32 output, scaleA and scaleB cannot be neg",
    )
    _, factors, sums = _PRODUCTS.get(a, (0, "", ""))
    require(b in factors.split() and d in sums.split(), f"{d} += {a} * {b}, it is not supported.")


@MMA.verifier
def verify_shape(op: Signature) -> None:
    a, d, (m, n, k) = op.get("typeA"), op.get("typeD"), op.get("shape").extents()
    require(m == 64, "shape 'm' must be 64")
    require(k == _PRODUCTS[a][0], f"shape 'k' must be {_PRODUCTS[a][0]} for input type {a}")
    require(
        0 < n <= 256 and n % (16 if d == "s32" and n > 24 else 8) == 0,
        f"has input type {a} n is set to {n}, it is not supported.",
    )
    layouts = op.get("layoutA"), op.get("layoutB")
    require(
        a in ("f16", "bf16") or layouts == ("row", "col"),
        f"given layouts layout_a = {layouts[0]} and layout_b = {layouts[1]} for input types {a} "
        f"and {op.get('typeB')} requires transpose. However, this is only supported for: "
        "f16 and bf16",
    )
    expected, actual = n // (4 if d == "f16" else 2), len(op.type_of("inouts").elements)
    require(actual == expected, f"results {expected}, however output struct has {actual} elements")
    require(
        d == "s32" or op.get("satfinite") != "satfinite",
        " `satfinite` can be only used with s32 accumulator, however the current "
        f"accumulator is {d}",
    )
