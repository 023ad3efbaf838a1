"""Lowers the gpu dialect's matrices to SPV_KHR_cooperative_matrix."""

from __future__ import annotations

from barrierc.dialects.gpu.mma import MatrixType
from barrierc.dialects.spirv.types import CooperativeMatrixType
from barrierc.ir.builtin.types import I32, UNSIGNED, IntegerType
from barrierc.ir.terms import Type, intern
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.addressing import integer_constant
from barrierc.passes.lowering.to_spirv.memref.access import Element
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()

_USES = {"AOp": "MatrixA", "BOp": "MatrixB", "COp": "MatrixAcc"}
_ELEMENTWISE = {
    "addf": "FAdd",
    "subf": "FSub",
    "mulf": "FMul",
    "divf": "FDiv",
    "negatef": "FNegate",
    "extf": "FConvert",
    "truncf": "FConvert",
    "addi": "IAdd",
    "subi": "ISub",
    "muli": "IMul",
    "divs": "SDiv",
    "divu": "UDiv",
    "negates": "SNegate",
}


def cooperative_matrix(type: MatrixType) -> Type:
    return intern(CooperativeMatrixType, type.shape, type.element, "Subgroup", _USES[type.role])


def _rows(op: Operation, b: ConversionRewriter, memref: str) -> tuple[Value, Value, str]:
    """Where the matrix starts, its layout, and its stride in what the pointer points to."""
    first = Element(op, b, memref)
    stride, remainder = divmod(op.get("leadDimension"), first.per_word)
    if remainder:
        raise Decline("its rows must start on whole words")
    layout = "ColumnMajor" if op.get("transpose") else "RowMajor"
    return first.pointer(), integer_constant(b, stride, I32), layout


@PATTERNS.on("gpu.subgroup_mma_load_matrix")
def lower_load(op: Operation, b: ConversionRewriter) -> Value:
    pointer, stride, layout = _rows(op, b, "srcMemref")
    type = b.types.convert(op.result.type)
    name = "spirv.KHR.CooperativeMatrixLoad"
    return b.value(name, pointer, stride, result=type, matrix_layout=layout)


@PATTERNS.on("gpu.subgroup_mma_store_matrix")
def lower_store(op: Operation, b: ConversionRewriter) -> Operation:
    pointer, stride, layout = _rows(op, b, "dstMemref")
    name = "spirv.KHR.CooperativeMatrixStore"
    return b.create(name, pointer, b.operand("src"), stride, matrix_layout=layout)


@PATTERNS.on("gpu.subgroup_mma_compute")
def lower_product(op: Operation, b: ConversionRewriter) -> Value:
    """A transposition is the business of the loads."""
    factors = {"ASigned": op.type_of("opA").element, "BSigned": op.type_of("opB").element}
    signed = [
        flag
        for flag, element in factors.items()
        if isinstance(element, IntegerType) and element.signedness != UNSIGNED
    ]
    return b.value(
        "spirv.KHR.CooperativeMatrixMulAdd",
        *b.operands,
        result=b.operand("opC").type,
        matrix_operands=frozenset(signed) or None,
    )


@PATTERNS.on("gpu.subgroup_mma_constant_matrix")
def lower_constant(op: Operation, b: ConversionRewriter) -> Value:
    return b.value("spirv.CompositeConstruct", b.operands, result=b.types.convert(op.result.type))


@PATTERNS.on("gpu.subgroup_mma_elementwise")
def lower_elementwise(op: Operation, b: ConversionRewriter) -> Value:
    kind, type = op.get("opType"), b.types.convert(op.result.type)
    if kind not in _ELEMENTWISE or len(b.operands) > 2:
        raise Decline(f"cooperative matrices have no '{kind}'")
    if kind == "mulf" and len(b.operands) == 2:
        for scale, matrix in (b.operands, b.operands[::-1]):
            if filling := scale.defined_by("spirv.CompositeConstruct"):
                return b.value("spirv.MatrixTimesScalar", matrix, *filling.operands, result=type)
    if len(b.operands) != (1 if kind.startswith(("negate", "ext", "trunc")) else 2):
        raise Decline(f"it has the wrong number of operands for '{kind}'")
    return b.value(f"spirv.{_ELEMENTWISE[kind]}", *b.operands, result=type)


def _position(op: Operation) -> list[int]:
    numbers = [constant_integer(index) for index in op.group("indices")]
    if len(numbers) != 1 or numbers[0] is None:
        raise Decline("it needs one constant index")
    return [numbers[0]]


@PATTERNS.on("gpu.subgroup_mma_extract_thread_local")
def lower_extract(op: Operation, b: ConversionRewriter) -> Value:
    matrix, type = b.operand("matrix"), op.result.type
    return b.value("spirv.CompositeExtract", matrix, result=type, indices=_position(op))


@PATTERNS.on("gpu.subgroup_mma_insert_thread_local")
def lower_insert(op: Operation, b: ConversionRewriter) -> Value:
    value, matrix = b.operand("value"), b.operand("matrix")
    return b.value(
        "spirv.CompositeInsert", value, matrix, result=matrix.type, indices=_position(op)
    )
