"""Matrix products by a warp, on each thread's rows of registers, and by a warp group."""

from barrierc.dialects.memref.types import INDICES
from barrierc.dialects.nvgpu import nvgpu
from barrierc.dialects.nvgpu.copies import IN_SHARED_MEMORY, verify_tensor_map
from barrierc.dialects.nvgpu.types import (
    ACCUMULATOR,
    MATRIX_DESCRIPTOR,
    SWIZZLE_BYTES,
    TENSOR_MAP,
    TensorMap,
    is_shared,
)
from barrierc.dialects.nvvm import require, require_bare
from barrierc.dialects.nvvm.availability import SM_75, SM_80, SM_90A, RequiresSM
from barrierc.hardware.chip import WARP_SIZE
from barrierc.ir.builtin.shaped import MemRefType, vector
from barrierc.ir.builtin.types import (
    BF16,
    F16,
    F32,
    F64,
    FLOAT_TYPES,
    I1,
    I8,
    I16,
    I32,
    bit_width,
    integer,
)
from barrierc.ir.constraints import ANY_MEMREF, ANY_TYPE, Constraint, vector_of
from barrierc.ir.declaration import ANY_EFFECT, CONVERGENT, PURE, READS
from barrierc.ir.interfaces import COMPUTATION, CROSS_LANE, MATRIX_PRODUCT, reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import Holds
from barrierc.syntax import kinds

WARPGROUP_SIZE = 4 * WARP_SIZE
WARPGROUP_ROWS = 64

_E4M3, _E5M2, _TF32 = (FLOAT_TYPES[name] for name in ("f8E4M3FN", "f8E5M2", "tf32"))
# PTX's name for each type that a warp multiplies.
FACTORS: dict[Type, str] = {
    integer(4): "s4",
    I8: "s8",
    F16: "f16",
    BF16: "bf16",
    F32: "tf32",
    F64: "f64",
    _E4M3: "e4m3",
    _E5M2: "e5m2",
}
# For each type of a warp group's A: the types of B, and those of the accumulator.
_GROUP_PRODUCTS: dict[Type, tuple[list[Type], list[Type]]] = {
    F16: ([F16], [F16, F32]),
    BF16: ([BF16], [F16, F32]),
    _TF32: ([_TF32], [F32]),
    _E4M3: ([_E4M3, _E5M2], [F16, F32]),
    _E5M2: ([_E4M3, _E5M2], [F16, F32]),
    I16: ([I16], [I32]),
    I1: ([I1], [I32]),
}

_ROWS = vector_of(ANY_TYPE)
_PAIR_OF_I16 = vector_of(I16, lengths=[2], fixed=True)
_MATRICES = dict.fromkeys(("matrixA", "matrixB", "matrixC"), _ROWS)
_PRODUCT = {"mmaShape": kinds.I64_ARRAY, "tf32Enabled": kinds.UNIT}
_OPERANDS = "`(` $matrixA `,` $matrixB `,` $matrixC `)`"
_TYPES = (
    "attr-dict `:` `(` type($matrixA) `,` type($matrixB) `,` type($matrixC) `)` `->` type($res)"
)


_DESCRIPTOR_UNIT = 16  # a descriptor counts addresses and strides in units of this many bytes
_SWIZZLE_128 = 1
DEPTH_BITS = 256  # how much of a row of A one instruction consumes


def descriptor_fields(map: TensorMap) -> dict[int, int]:
    """Those of a matrix descriptor other than its address, by their first bit."""
    row_units = SWIZZLE_BYTES[map.swizzle] // _DESCRIPTOR_UNIT
    return {62: _SWIZZLE_128, 49: 0, 32: 8 * row_units, 16: map.tensor.shape[0] * row_units}


def factor_bits(element: Type) -> int:
    return 32 if element is _TF32 else bit_width(element)


def descriptor_steps(a: MemRefType) -> list[list[tuple[int, int]]]:
    """What each instruction for each band of 64 rows adds to the descriptors of A and B."""
    (rows, depth), width = a.shape, factor_bits(a.element)
    return [
        [
            (
                (row * depth + k) * width // 8 // _DESCRIPTOR_UNIT,
                k * depth * width // 8 // _DESCRIPTOR_UNIT,
            )
            for k in range(0, depth, DEPTH_BITS // width)
        ]
        for row in range(0, rows, WARPGROUP_ROWS)
    ]


def _same_element(first: str, second: str) -> Holds:
    return Holds(
        f"{first} and {second} have same element type",
        lambda op: op.type_of(first).element is op.type_of(second).element,
    )


def _runs_on_turing(op: Signature) -> bool:
    m, _, k = op.get("mmaShape")
    element = op.type_of("matrixA").element
    return (element is F16 and k == 8) or (m == 8 and element is not F64)


def _has_narrow_floats(op: Signature) -> bool:
    return op.type_of("matrixA").element in (_E4M3, _E5M2)


LOAD = nvgpu.op(
    "ldmatrix",
    "Load tiles of 8 rows from shared memory into the warp's registers.",
    operands={"srcMemref": ANY_MEMREF, "indices": INDICES},
    attributes={"transpose": kinds.BOOL, "numTiles": kinds.I32},
    results={"res": _ROWS},
    traits=[SM_75, _same_element("srcMemref", "res"), reads("srcMemref indices"), CROSS_LANE],
    effects=CONVERGENT | READS,
    format="$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` type($res)",
)
DENSE = nvgpu.op(
    "mma.sync",
    "Multiply matrices A and B, which the warp holds in registers, and add C.",
    operands=_MATRICES,
    attributes=_PRODUCT,
    results={"res": _ROWS},
    traits=[
        SM_80.but(SM_75, where=_runs_on_turing),
        _same_element("matrixA", "matrixB"),
        MATRIX_PRODUCT,
    ],
    effects=CONVERGENT,
    format=f"{_OPERANDS} {_TYPES}",
)
SPARSE = nvgpu.op(
    "mma.sp.sync",
    "Multiply a half-empty matrix A by B, and add C.",
    operands={
        **_MATRICES,
        "sparseMetadata": Constraint(_PAIR_OF_I16.summary, _PAIR_OF_I16.accepts, vector(2, I16)),
    },
    attributes={**_PRODUCT, "sparsitySelector": kinds.I32.default(0)},
    results={"res": _ROWS},
    traits=[
        RequiresSM("80", ptx=71).but(RequiresSM("89", ptx=84), where=_has_narrow_floats),
        _same_element("matrixA", "matrixB"),
        MATRIX_PRODUCT,
    ],
    effects=CONVERGENT,
    format=f"{_OPERANDS} `metadata` `(` $sparseMetadata `)` {_TYPES}",
)

DESCRIBE = nvgpu.op(
    "warpgroup.generate.descriptor",
    "Describe a matrix in shared memory to the warp group's product.",
    operands={"tensor": ANY_MEMREF, "tensorMap": TENSOR_MAP},
    results={"descriptor": MATRIX_DESCRIPTOR},
    traits=[SM_90A],
    effects=PURE,
    format="$tensor `,` $tensorMap attr-dict `:` type($tensor) `,` type($tensorMap) "
    "`->` type($descriptor)",
)
CLEAR = nvgpu.op(
    "warpgroup.mma.init.accumulator",
    "Make an accumulator of zeros.",
    results={"matrixC": ACCUMULATOR},
    traits=[SM_90A, COMPUTATION],
    format="attr-dict `->` type($matrixC)",
)
GROUP_PRODUCT = nvgpu.op(
    "warpgroup.mma",
    "Multiply two matrices in shared memory, and add an accumulator.",
    operands={
        "descriptorA": MATRIX_DESCRIPTOR,
        "descriptorB": MATRIX_DESCRIPTOR,
        "matrixC": ACCUMULATOR,
    },
    attributes={
        "waitGroup": kinds.I64.optional(1),
        "transposeA": kinds.UNIT,
        "transposeB": kinds.UNIT,
    },
    results={"matrixD": ACCUMULATOR},
    traits=[SM_90A, MATRIX_PRODUCT, reads("descriptorA"), reads("descriptorB")],
    format="$descriptorA `,` $descriptorB `,` $matrixC attr-dict `:` type($descriptorA) `,` "
    "type($descriptorB) `,` type($matrixC) `->` type($matrixD)",
)
STORE = nvgpu.op(
    "warpgroup.mma.store",
    "Store an accumulator, each thread its own elements.",
    operands={"matrixD": ACCUMULATOR, "dstMemref": ANY_MEMREF},
    traits=[SM_90A, writes("dstMemref")],
    effects=ANY_EFFECT,
    format="$matrixD `,` $dstMemref attr-dict `:` type($matrixD) `to` type($dstMemref)",
)


@LOAD.verifier
def verify_load(op: Signature) -> None:
    rows = op.type_of("res")
    width = bit_width(rows.element)
    in_shared_memory = is_shared(op.type_of("srcMemref").space)
    require_bare(in_shared_memory, f"expected {op.name} srcMemref {IN_SHARED_MEMORY}")
    require_bare(0 < width <= 32, f"{op.name} works for 32b or lower")
    require_bare(
        width == 16 or not op.get("transpose"), f"{op.name} transpose works only at 16b granularity"
    )
    require_bare(rows.rank == 2, "results must be 2 dimensional vector")
    tiles, columns = rows.shape
    require_bare(columns == 32 // width, f"expected vector register shape[1] = {32 // width}")
    require_bare(
        tiles == op.get("numTiles"), "expected vector register shape[0] and numTiles to match"
    )


@SPARSE.verifier
def verify_selector(op: Signature) -> None:
    require(op.get("sparsitySelector") in (0, 1), "sparsity selector should be 0 or 1")


@DENSE.verifier
@SPARSE.verifier
def verify_product(op: Signature) -> None:
    require(len(op.get("mmaShape")) == 3, "mmaShape must have exactly 3 elements")
    m, n, k = op.get("mmaShape")
    element, sparsity = op.type_of("matrixA").element, 2 if op.definition is SPARSE else 1
    require_bare(sparsity == 1 or element is not F64, "f64 is not supported for sparse mode")
    require_bare(
        element in FACTORS,
        "expected input data type (i4,i8,f16,bf16,tf32,f64,f8E4M3FN,f8E5M2) "
        f"supported by {op.name}",
    )
    # Each thread holds one row of a vector for each tile of 8 by `depth` elements.
    columns = max(1, 32 // bit_width(element))
    depth = 4 * columns
    expected = {
        "A": (m * k, m // 8 * (k // depth), columns, sparsity),
        "B": (k * n, k // depth * (n // 8), columns, 1),
        "C": (m * n, m // 8 * (n // 8), 2, 1),
    }
    types = {x: op.type_of(f"matrix{x}") for x in expected}
    for x, type in types.items():
        require_bare(type.rank == 2, f"matrix{x} must be 2 dimensional vector")
    for x, (total, _, _, divisor) in expected.items():
        held = types[x].element_count() * WARP_SIZE
        require(held == total // divisor, f"expected {total} warp-wide matrix {x} elements")
    require(
        element is F32 or not op.get("tf32Enabled"),
        "expected tf32 tensor cores only for F32 operands",
    )
    for x, (_, rows, width, divisor) in expected.items():
        shaped = types[x].shape == (rows // divisor, width)
        require(shaped, f"expected matrix {x} to be shaped ({rows} x {width})")


@DESCRIBE.verifier
def verify_descriptor(op: Signature) -> None:
    map = op.type_of("tensorMap")
    verify_tensor_map(map)
    message = "supports only swizzle_128b is supported for the time being"
    require_bare(map.swizzle == "swizzle_128b", message)


def _allows_columns(n: int, element: Type) -> bool:
    if element in (I8, I1):
        return 0 < n <= 256 and n % (16 if n > 24 else 8) == 0
    return 0 < n <= 256 and n % 8 == 0 and element in (F32, _TF32, F16, BF16, _E4M3, _E5M2)


@CLEAR.verifier
def verify_accumulator(op: Signature) -> None:
    type = op.type_of("matrixC")
    matrix = type.fragmented
    require(
        matrix.rank == 2
        and matrix.shape[0] % WARPGROUP_ROWS == 0
        and _allows_columns(matrix.shape[1], matrix.element),
        f"has type '{matrix}'. It does not fit into warp-group level (wgmma) matrix "
        "multiplication instruction (or not supported yet)",
    )


@GROUP_PRODUCT.verifier
def verify_group_product(op: Signature) -> None:
    require(
        op.get("transposeB") or not op.get("transposeA"),
        "supports non-transpose A (Row Major) and transpose B (Column Major) for the time being ",
    )
    a, b = op.type_of("descriptorA").tensor, op.type_of("descriptorB").tensor
    c = op.type_of("matrixC").fragmented
    require(c is op.type_of("matrixD").fragmented, "type of matrix C and matrix D must be the same")
    require(
        a.rank == b.rank == c.rank == 2, "has matrices A, B, C and D, they must be 2 dimensional"
    )
    (m, k), (depth, n), (rows, columns) = a.shape, b.shape, c.shape
    require(k == depth, f"2nd dim matrix-A ({k})!= 1st dim matrix-B ({depth} )")
    require(m == rows, f"1st dim matrix-A ( {m} )!= 1st dim matrix-C ( {rows} )")
    require(n == columns, f"2nd dim matrix-B ( {n} ) != 2nd dim matrix-C ( {columns} )")

    formula = f"'{c.element}' += '{a.element}' * '{b.element}'"
    factors, sums = _GROUP_PRODUCTS.get(a.element, ([], []))
    require(b.element in factors and c.element in sums, f"{formula}, it is not supported.")
    require(
        _allows_columns(n, a.element), f"has input type '{b}' n is set to {n}, it is not supported"
    )
    require(
        c.element is F32 or a.element in (F16, BF16),
        f"hit a limitation: {formula}, it is not supported yet",
    )


@STORE.verifier
def verify_store(op: Signature) -> None:
    matrix, target = op.type_of("matrixD").fragmented, op.type_of("dstMemref")
    require(matrix.element is F32, "hit a limitation: only f32 results for the time being")
    require(matrix.rank > 1 and target.rank > 1, "needs an accumulator and a memref of rank 2")
    require(
        matrix.shape[:2] == target.shape[:2],
        f"results ['{matrix}'][{matrix.shape[1]}] values. However, destination "
        f"memref[{target.shape[0]}][{target.shape[1]}]  does not have same size as results",
    )
