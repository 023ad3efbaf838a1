"""Matrices that the lanes of a subgroup hold between them, and multiply together."""

from __future__ import annotations

from barrierc.dialects.gpu import gpu
from barrierc.dialects.gpu.collectives import NUMBER
from barrierc.dialects.memref.types import has_unit_stride
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import F16, F32, F64, I8, I32, INDEX, SIGNED, UNSIGNED, integer
from barrierc.ir.constraints import Constraint, any_of, memref_of, variadic, vector_of
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import MATRIX_PRODUCT, reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import DerivedType, SameType
from barrierc.syntax import kinds
from barrierc.syntax.core import TYPE
from barrierc.syntax.enums import Enum
from barrierc.syntax.notations import DIMENSIONS, STRING, Converted
from barrierc.syntax.parametric import DialectType, declare, parameter

SI8, UI8 = integer(8, SIGNED), integer(8, UNSIGNED)
ROLES = ("AOp", "BOp", "COp")
SHAPE = Converted(DIMENSIONS, lambda shape: tuple(shape.extents or ()), lambda extents: extents)


@declare(gpu, "mma_matrix", "`<` $shape `` $element `,` $role `>`")
class MatrixType(DialectType):
    """`role` is its place in `C += A * B`."""

    shape: tuple[int, ...] = parameter(SHAPE)
    element: Type = parameter(TYPE)
    role: str = parameter(STRING)

    def verify(self) -> None:
        if self.role not in ROLES:
            raise Invalid("operand expected to be one of AOp, BOp or COp", bare=True)
        if len(self.shape) != 2:
            raise Invalid("MMAMatrixType must have exactly two dimensions", bare=True)
        if DYNAMIC in self.shape:
            raise Invalid("expected static shape", bare=True)
        if self.element not in (SI8, UI8, I32, F16, F32, F64):
            raise Invalid(
                "MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64", bare=True
            )


def matrix_of(*elements: Type) -> Constraint:
    return Constraint(
        f"gpu.mma_matrix of {any_of(*elements).summary} values",
        lambda type: isinstance(type, MatrixType) and type.element in elements,
    )


def _element(name: str, matrix: str) -> DerivedType:
    summary = "value type matches element type of mma_matrix"
    return DerivedType(name, matrix, lambda type: type.element, summary)


MATRIX = Constraint("MMAMatrix type", lambda type: isinstance(type, MatrixType))
FACTOR = matrix_of(SI8, UI8, F16, F32, F64)
STORED = (I8, I32, F16, F32, F64)
MEMORY = memref_of(*STORED, vector_of(*STORED, ranks=[1]))
LAYOUT = {"leadDimension": kinds.INDEX, "transpose": kinds.UNIT}
ELEMENTWISE_OPS = Enum(
    "elementwise operation to apply to mma matrix",
    "addf mulf subf maxf minf divf addi muli subi divs divu negatef negates extf truncf",
)

LOAD = gpu.op(
    "subgroup_mma_load_matrix",
    "Load a matrix whose rows lie `leadDimension` elements apart.",
    operands={"srcMemref": MEMORY, "indices": variadic(INDEX)},
    attributes=LAYOUT,
    results={"res": MATRIX},
    traits=[reads("srcMemref indices")],
    format="$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` type($res)",
)

STORE = gpu.op(
    "subgroup_mma_store_matrix",
    "Store a matrix with its rows `leadDimension` elements apart.",
    operands={
        "src": matrix_of(SI8, UI8, I32, F16, F32, F64),
        "dstMemref": MEMORY,
        "indices": variadic(INDEX),
    },
    attributes=LAYOUT,
    traits=[writes("dstMemref indices")],
    format="$src `,` $dstMemref `[` $indices `]` attr-dict `:` type($src) `,` type($dstMemref)",
)

COMPUTE = gpu.op(
    "subgroup_mma_compute",
    "Give A * B + C.",
    operands={"opA": FACTOR, "opB": FACTOR, "opC": matrix_of(I32, F16, F32, F64)},
    attributes={"a_transpose": kinds.UNIT, "b_transpose": kinds.UNIT},
    results={"res": MATRIX},
    traits=[SameType("opC", "res"), MATRIX_PRODUCT],
    effects=PURE,
    format="$opA `,` $opB `,` $opC attr-dict `:` type($opA) `,` type($opB) `->` type($res)",
)

gpu.op(
    "subgroup_mma_constant_matrix",
    "Fill a matrix with one value.",
    operands={"value": any_of(SI8, UI8, I32, F16, F32)},
    results={"res": MATRIX},
    traits=[_element("value", "res")],
    effects=PURE,
    format="$value attr-dict `:` type($res)",
)

gpu.op(
    "subgroup_mma_elementwise",
    "Apply an operation to each element.",
    operands={"args": variadic(MATRIX)},
    attributes={"opType": ELEMENTWISE_OPS.attribute_kind(gpu, "mma_element_wise")},
    results={"res": MATRIX},
    effects=PURE,
    format="$opType $args attr-dict `:` functional-type($args, $res)",
)

gpu.op(
    "subgroup_mma_extract_thread_local",
    "Give one of the elements that this lane holds.",
    operands={"matrix": MATRIX, "indices": variadic(INDEX)},
    results={"res": NUMBER},
    traits=[_element("res", "matrix")],
    effects=PURE,
    format="$matrix `[` $indices `]` attr-dict `:` type($matrix) `->` type($res)",
)

gpu.op(
    "subgroup_mma_insert_thread_local",
    "Replace one of the elements that this lane holds.",
    operands={"value": NUMBER, "matrix": MATRIX, "indices": variadic(INDEX)},
    results={"res": MATRIX},
    traits=[_element("value", "matrix")],
    effects=PURE,
    format="$value `,` $matrix `[` $indices `]` attr-dict `:` type($value) `,` type($matrix) "
    "`->` type($res)",
)


def _check_rows(memory: MemRefType, noun: str) -> None:
    if not has_unit_stride(memory):
        raise Invalid(f"expected {noun} memref most minor dim must have unit stride", bare=True)


@LOAD.verifier
def verify_load(op: Signature) -> None:
    _check_rows(op.type_of("srcMemref"), "source")


@STORE.verifier
def verify_store(op: Signature) -> None:
    _check_rows(op.type_of("dstMemref"), "destination")
    if op.type_of("src").role != "COp":
        message = "expected the operand matrix being stored to have 'COp' operand type"
        raise Invalid(message, bare=True)


@COMPUTE.verifier
def verify_compute(op: Signature) -> None:
    a, b, c = [op.type_of(name) for name in COMPUTE.operands]
    if (a.role, b.role, c.role) != ROLES:
        raise Invalid("operands must be in the order AOp, BOp, COp", bare=True)
    if a.shape[1] != b.shape[0] or c.shape != (a.shape[0], b.shape[1]):
        raise Invalid("operand shapes do not satisfy matmul constraints", bare=True)
