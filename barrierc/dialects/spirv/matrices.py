"""Matrices, and the cooperative matrices that a whole scope holds between its invocations."""

from __future__ import annotations

from barrierc.dialects.spirv.constraints import (
    COOPERATIVE_MATRIX,
    FLOAT,
    FLOAT_VECTOR,
    INT32,
    INTEGER,
    MATRIX,
    POINTER,
    cooperative,
)
from barrierc.dialects.spirv.enums import MATRIX_LAYOUT, MATRIX_OPERANDS, MEMORY_ACCESS
from barrierc.dialects.spirv.instructions import IN_SPEC_CONSTANT, Fields, instruction, same_element
from barrierc.dialects.spirv.memory import ACCESS_SCOPE, ALIGNMENT, check_scope
from barrierc.dialects.spirv.types import MatrixType, is_scalar
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import IntegerType
from barrierc.ir.constraints import Constraint, any_of
from barrierc.ir.declaration import PURE, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import CROSS_LANE, MATRIX_PRODUCT, reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.traits import Check, Holds, SameType
from barrierc.syntax import kinds

_FLOAT_MATRIX = Constraint(
    f"Matrix of {FLOAT.summary} values",
    lambda type: isinstance(type, MatrixType) and FLOAT.accepts(type.element),
)
_AXES = {"rows": 0, "columns": 1, "elements": 0}


def _agree(first: str, second: str) -> Trait:
    """Each argument is a field and one of its axes, such as "matrix rows"."""

    def extent(op: Signature, stated: str) -> int:
        name, axis = stated.split()
        return int(op.type_of(name).shape[_AXES[axis]])

    return Holds(
        f"{first} count matches {second} count", lambda op: extent(op, first) == extent(op, second)
    )


def _product(name: str, summary: str, fields: Fields, result: Constraint, *traits: Trait) -> None:
    types = " `,` ".join([f"type(${each})" for each in fields])
    spelled = f"operands attr-dict `:` {types} `->` type($result)"
    instruction(name, summary, fields, result, *traits, effects=PURE, format=spelled)


_product(
    "Transpose",
    "Swap a matrix's rows and columns.",
    {"matrix": MATRIX},
    MATRIX,
    _agree("matrix rows", "result columns"),
    _agree("matrix columns", "result rows"),
    same_element("matrix", "result"),
)
_product(
    "MatrixTimesMatrix",
    "Multiply two matrices.",
    {"leftmatrix": MATRIX, "rightmatrix": MATRIX},
    MATRIX,
    _agree("leftmatrix columns", "rightmatrix rows"),
    _agree("rightmatrix columns", "result columns"),
    _agree("leftmatrix rows", "result rows"),
    same_element("leftmatrix", "rightmatrix", "result"),
)
_product(
    "MatrixTimesVector",
    "Multiply a matrix by a column.",
    {"matrix": _FLOAT_MATRIX, "vector": FLOAT_VECTOR},
    FLOAT_VECTOR,
    same_element("vector", "result"),
    same_element("matrix", "result"),
    _agree("matrix columns", "vector elements"),
    _agree("matrix rows", "result elements"),
)
_product(
    "VectorTimesMatrix",
    "Multiply a row by a matrix.",
    {"vector": FLOAT_VECTOR, "matrix": _FLOAT_MATRIX},
    FLOAT_VECTOR,
    same_element("vector", "result"),
    same_element("matrix", "result"),
    _agree("matrix rows", "vector elements"),
    _agree("matrix columns", "result elements"),
)
_product(
    "OuterProduct",
    "Multiply a column by a row.",
    {"vector1": FLOAT_VECTOR, "vector2": FLOAT_VECTOR},
    _FLOAT_MATRIX,
    same_element("vector1", "vector2", "result"),
    _agree("result rows", "vector1 elements"),
    _agree("result columns", "vector2 elements"),
)

_SQUARE = _agree("matrix rows", "matrix columns")
_product(
    "GL.Determinant",
    "Take a matrix's determinant.",
    {"matrix": MATRIX},
    FLOAT,
    _SQUARE,
    same_element("matrix", "result"),
)
_product(
    "GL.MatrixInverse",
    "Invert a matrix.",
    {"matrix": MATRIX},
    MATRIX,
    _SQUARE,
    SameType("matrix", "result"),
)

_SCALABLE = any_of(MATRIX, cooperative(FLOAT))
instruction(
    "MatrixTimesScalar",
    "Multiply each element by a float.",
    {"matrix": _SCALABLE, "scalar": FLOAT},
    _SCALABLE,
    SameType("matrix", "result"),
    same_element("matrix", "scalar"),
    effects=PURE,
    format="operands attr-dict `:` type($matrix) `,` type($scalar)",
)

# Cooperative matrices. All but the first op are convergent, and so state no effects.

instruction(
    "KHR.CooperativeMatrixLength",
    "Count the elements that each invocation holds.",
    {"cooperative_matrix_type": kinds.type_kind(COOPERATIVE_MATRIX)},
    INT32,
    IN_SPEC_CONSTANT,
    effects=PURE,
    format="attr-dict `:` $cooperative_matrix_type",
)


def _check_access(op: Signature, forbidden: str) -> None:
    pointee, flags = op.type_of("pointer").pointee, op.get("memory_operand") or ()
    if not (is_scalar(pointee) or isinstance(pointee, VectorType)):
        raise Invalid(f"Pointer must point to a scalar or vector type but provided '{pointee}'")
    if forbidden in flags:
        raise Invalid(f"not compatible with memory operand '{forbidden}'")
    if "Aligned" in flags and op.get("alignment") is None:
        raise Invalid("missing value for the 'Aligned' memory operand")
    if "Aligned" not in flags and op.get("alignment") is not None:
        raise Invalid("found alignment attribute for non-'Aligned' memory operand")
    check_scope(op, flags)


_ACCESS: Fields = {
    "matrix_layout": MATRIX_LAYOUT.kind,
    "stride": INTEGER,
    "memory_operand": MEMORY_ACCESS.kind.optional(),
    "alignment": ALIGNMENT,
    **ACCESS_SCOPE,
}
_ACCESS_FORMAT = """$stride `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)?
    attr-dict `:` type(operands)"""

instruction(
    "KHR.CooperativeMatrixLoad",
    "Load a cooperative matrix.",
    {"pointer": POINTER, **_ACCESS},
    COOPERATIVE_MATRIX,
    Check(lambda op: _check_access(op, forbidden="MakePointerAvailable")),
    reads("pointer"),
    CROSS_LANE,
    format=f"$pointer `,` {_ACCESS_FORMAT} `->` type($result)",
)

instruction(
    "KHR.CooperativeMatrixStore",
    "Store a cooperative matrix.",
    {"pointer": POINTER, "object": COOPERATIVE_MATRIX, **_ACCESS},
    None,
    Check(lambda op: _check_access(op, forbidden="MakePointerVisible")),
    writes("pointer"),
    CROSS_LANE,
    format=f"$pointer `,` $object `,` {_ACCESS_FORMAT}",
)

MULTIPLY_ADD = instruction(
    "KHR.CooperativeMatrixMulAdd",
    "Multiply two cooperative matrices, and add a third.",
    {
        **dict.fromkeys("abc", COOPERATIVE_MATRIX),
        "matrix_operands": MATRIX_OPERANDS.kind.optional(),
    },
    COOPERATIVE_MATRIX,
    SameType("c", "result"),
    MATRIX_PRODUCT,
    format="""$a `,` $b `,` $c (`,` $matrix_operands^)? attr-dict
        `:` type($a) `,` type($b) `->` type($c)""",
)


@MULTIPLY_ADD.verifier
def verify_multiply_add(op: Signature) -> None:
    a, b, c = matrices = [op.type_of(name) for name in "abc"]
    for index, use in enumerate(("MatrixA", "MatrixB", "MatrixAcc")):
        if matrices[index].use != use:
            raise Invalid(f"operand #{index} must be of use '{use}'")
    if not a.scope == b.scope == c.scope:
        raise Invalid("matrix scope mismatch")
    sizes = {"M": (a.rows, c.rows), "N": (b.columns, c.columns), "K": (a.columns, b.rows)}
    for axis, (first, second) in sizes.items():
        if first != second:
            raise Invalid(f"matrix size mismatch on dimension '{axis}'")
    if op.get("matrix_operands") is not None and not all(
        isinstance(each.element, IntegerType) for each in matrices
    ):
        raise Invalid("Matrix Operands require all matrix element types to be Integer Types")
