"""The attributes of all matrix ops, and the ops that move 8-row tiles to and from registers."""

from collections.abc import Sequence

from barrierc.dialects.llvm.types import struct
from barrierc.dialects.nvvm import nvvm, require
from barrierc.dialects.nvvm.attributes import enum, pointer
from barrierc.dialects.nvvm.availability import BLACKWELL, SM_75, RequiresSM
from barrierc.hardware.address_spaces import SHARED
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import F16, I32
from barrierc.ir.constraints import ANY_TYPE, variadic
from barrierc.ir.interfaces import CROSS_LANE, reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.syntax import kinds
from barrierc.syntax.notations import INT32
from barrierc.syntax.parametric import DialectAttribute, declare, parameter

HALF_PAIR = vector([2], F16)


@declare(nvvm, "shape", "`<` struct(params) `>`")
class ShapeAttr(DialectAttribute):
    m: int = parameter(INT32)
    n: int = parameter(INT32)
    k: int = parameter(INT32)

    def extents(self) -> tuple[int, int, int]:
        return self.m, self.n, self.k

    def geometry(self) -> str:
        """As instruction names have it."""
        return f"m{self.m}n{self.n}k{self.k}"


@declare(nvvm, "ld_st_matrix_shape", "`<` struct(params) `>`")
class TileAttr(DialectAttribute):
    m: int = parameter(INT32)
    n: int = parameter(INT32)


SHAPE = ShapeAttr.kind("Attribute for MMA operation shape.")
LAYOUT = enum("mma_layout", "NVVM MMA layout", "row col")
ELEMENT = enum(
    "mma_type",
    "NVVM MMA types",
    "f16 f32 tf32 bf16 s8 u8 s32 s4 u4 b1 f64 e4m3 e5m2 e3m2 e2m3 e2m1",
)
OVERFLOW = enum("mma_int_overflow", "MMA overflow options", "satfinite wrapped")

_PADDED = ("b8x16.b4x16_p64", "b8x16.b6x16_p32")
_TILE = {
    "layout": LAYOUT,
    "shape": TileAttr.kind("Matrix shape for ldmatrix and stmatrix"),
    "eltType": enum(
        "ld_st_matrix_elt_type",
        "Element type for ldmatrix and stmatrix",
        "b16 b8 b8x16.b6x16_p32 b8x16.b4x16_p64",
    ),
}


def tile_of(op: Signature) -> str:
    return f"{op.get('shape').m}x{op.get('shape').n}"


LOAD = nvvm.op(
    "ldmatrix",
    "Load tiles from shared memory into the warp's registers.",
    operands={"ptr": pointer(SHARED)},
    attributes={"num": kinds.I32, **_TILE},
    results={"res": ANY_TYPE},
    traits=[BLACKWELL.but(SM_75, where=lambda op: tile_of(op) == "8x8"), reads("ptr"), CROSS_LANE],
    format="$ptr attr-dict `:` functional-type($ptr, $res)",
)
STORE = nvvm.op(
    "stmatrix",
    "Store tiles from the warp's registers to shared memory.",
    operands={"ptr": pointer(SHARED), "sources": variadic(I32)},
    attributes=_TILE,
    traits=[
        BLACKWELL.but(RequiresSM("90", ptx=78), where=lambda op: tile_of(op) == "8x8"),
        writes("ptr"),
        CROSS_LANE,
    ],
    format="$ptr `,` $sources attr-dict `:` type(operands)",
)
TRANSPOSE = nvvm.op(
    "movmatrix",
    "Transpose a tile that is held in the warp's registers.",
    operands={"src": I32},
    attributes={**_TILE, "layout": LAYOUT.default("col")},
    results={"dst": I32},
    traits=[
        RequiresSM("75", ptx=78),
        CROSS_LANE,
    ],
    format="$src attr-dict `:` type($src)",
)

# For each tile: the counts, the layout if only one will do, and the element types.
_LOADS: dict[str, tuple[tuple[int, ...], str, tuple[str, ...]]] = {
    "8x8": ((1, 2, 4), "", ("b16",)),
    "8x16": ((1, 2, 4), "row", _PADDED),
    "16x16": ((1, 2), "col", ("b8", *_PADDED)),
}


def _alternatives(choices: Sequence[object]) -> str:
    *rest, last = map(str, choices)
    return f"{', '.join(rest)} or {last}" if rest else last


@LOAD.verifier
def verify_load(op: Signature) -> None:
    tile = tile_of(op)
    require(tile in _LOADS, f"expected shape to be {_alternatives(list(_LOADS))}")
    counts, layout, elements = _LOADS[tile]
    for noun, value, allowed in (
        ("num attribute", op.get("num"), counts),
        ("layout", op.get("layout"), [layout or op.get("layout")]),
        ("element type", op.get("eltType"), elements),
    ):
        require(
            value in allowed, f"expected {noun} to be {_alternatives(allowed)} for {tile} matrix"
        )
    words = op.get("num") * (2 if tile == "16x16" else 1)
    result: Type = op.type_of("res")
    if words == 1:
        require(result is I32, "expected destination type is i32")
    else:
        require(
            result is struct([I32] * words),
            f"expected destination type is a structure of {words} elements of type i32",
        )


@STORE.verifier
def verify_store(op: Signature) -> None:
    require(op.count("sources") in (1, 2, 4), "expected num attribute to be 1, 2 or 4")
    tile = tile_of(op)
    require(tile in ("8x8", "16x8"), "expected shape to be 8x8 or 16x8")
    element = "b16" if tile == "8x8" else "b8"
    require(
        op.get("eltType") == element,
        f"expected element type to be {element.upper()} for {tile} matrix",
    )
    require(tile == "8x8" or op.get("layout") == "col", "expected layout to be col for 16x8 matrix")


@TRANSPOSE.verifier
def verify_transpose(op: Signature) -> None:
    require(tile_of(op) == "8x8", "expected shape to be 8x8")
    require(op.get("layout") == "col", "expected layout to be col")
    require(op.get("eltType") == "b16", "expected element type to be b16")
