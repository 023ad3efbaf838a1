"""Lowers the subgroup matrices to nvvm's wmma ops. A matrix becomes the struct of its registers."""

from __future__ import annotations

from barrierc.dialects.gpu.mma import SI8, UI8, MatrixType
from barrierc.dialects.llvm.types import StructType, struct
from barrierc.dialects.nvvm.wmma import PRODUCTS, Geometry, has_fragment, registers_of
from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import float_attr
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import F32, I32, FloatType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.lowering import Lowering
from barrierc.passes.lowering.to_llvm.addressing import element_pointer
from barrierc.passes.lowering.to_llvm.descriptors import (
    constant,
    extract,
    index_constant,
    insert,
    poison,
)
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

RULES = Patterns()

FRAGMENTS = {"AOp": "a", "BOp": "b", "COp": "c"}
AXES = {"a": (0, 2), "b": (2, 1), "c": (0, 1)}  # of (m, n, k), for the rows and the columns
INTEGER_ELEMENTS: dict[Type, str] = {SI8: "s8", UI8: "u8", I32: "s32"}
ARITHMETIC = {
    **{f"{name}f": f"llvm.f{name}" for name in ("add", "sub", "mul", "div")},
    **{f"{name}i": f"llvm.{name}" for name in ("add", "sub", "mul")},
    "divs": "llvm.sdiv",
    "divu": "llvm.udiv",
    "negatef": "llvm.fneg",
}
EXTREMES = {"maxf": "ogt", "minf": "olt"}


def _element(type: MatrixType) -> str:
    if type.element is F32 and type.role != "COp":
        return "tf32"
    return INTEGER_ELEMENTS.get(type.element) or str(type.element)


def _geometry(type: MatrixType) -> Geometry:
    fragment = FRAGMENTS[type.role]
    for geometry in PRODUCTS:
        shape = tuple(geometry[axis] for axis in AXES[fragment])
        if shape == type.shape and has_fragment(geometry, _element(type), fragment):
            return geometry
    raise Decline(f"the chip has no matrix fragment like '{type}'")


def fragment_type(type: MatrixType) -> Type:
    registers = registers_of(_geometry(type), _element(type), FRAGMENTS[type.role])
    return registers[0] if len(registers) == 1 and registers[0] is not I32 else struct(registers)


def _register_types(type: Type) -> list[Type]:
    return list(type.elements) if isinstance(type, StructType) else [type]


def _register(b: Builder, matrix: Value, index: int) -> Value:
    return extract(b, matrix, index) if isinstance(matrix.type, StructType) else matrix


def _registers(b: Builder, matrix: Value) -> list[Value]:
    return [_register(b, matrix, index) for index in range(len(_register_types(matrix.type)))]


def _with_register(b: Builder, matrix: Value, register: Value, index: int) -> Value:
    return insert(b, matrix, register, index) if isinstance(matrix.type, StructType) else register


def _layout(transposed: bool) -> str:
    return "col" if transposed else "row"


def _access(
    op: Operation, b: ConversionRewriter, memory: str, type: MatrixType
) -> tuple[Value, Value, dict[str, Any]]:
    """The address, the distance between rows, and the attributes of a load or a store."""
    attributes: dict[str, Any] = dict(zip("mnk", _geometry(type), strict=True))
    attributes.update(layout=_layout(op.get("transpose")), eltype=_element(type))
    address = element_pointer(b, op.type_of(memory), b.operand(memory), b.group("indices"))
    return address, index_constant(b, op.get("leadDimension"), I32), attributes


@RULES.on("gpu.subgroup_mma_load_matrix")
def lower_load(op: Operation, b: ConversionRewriter, state: Lowering) -> Value:
    type = op.type_of("res")
    address, stride, attributes = _access(op, b, "srcMemref", type)
    attributes["frag"] = FRAGMENTS[type.role]
    return b.value("nvvm.wmma.load", address, stride, result=fragment_type(type), **attributes)


@RULES.on("gpu.subgroup_mma_store_matrix")
def lower_store(op: Operation, b: ConversionRewriter, state: Lowering) -> Operation:
    registers = _registers(b, b.operand("src"))
    address, stride, attributes = _access(op, b, "dstMemref", op.type_of("src"))
    return b.create("nvvm.wmma.store", address, registers, stride, **attributes)


@RULES.on("gpu.subgroup_mma_compute")
def lower_compute(op: Operation, b: ConversionRewriter, state: Lowering) -> Value:
    left, right, sums = [op.type_of(name) for name in ("opA", "opB", "opC")]
    (m, k), n = left.shape, sums.shape[1]
    accumulators = PRODUCTS.get((m, n, k), {}).get(_element(left), ())
    if left.element is not right.element or _element(sums) not in accumulators:
        raise Decline("the chip cannot multiply matrices of these shapes and element types")
    return b.value(
        "nvvm.wmma.mma",
        [register for matrix in b.operands for register in _registers(b, matrix)],
        result=b.operand("opC").type,
        m=m,
        n=n,
        k=k,
        layoutA=_layout(op.get("a_transpose")),
        layoutB=_layout(op.get("b_transpose")),
        eltypeA=_element(left),
        eltypeB=_element(sums),
    )


def _require_plain_registers(type: MatrixType) -> None:
    if element_of(_register_types(fragment_type(type))[0]) is not type.element:
        raise Decline(f"the elements of '{type}' are packed into integers")


@RULES.on("gpu.subgroup_mma_constant_matrix")
def lower_constant(op: Operation, b: ConversionRewriter, state: Lowering) -> Value:
    _require_plain_registers(op.type_of("res"))
    type, register = b.types.convert(op.result.type), b.operands[0]
    types = _register_types(type)
    if isinstance(types[0], VectorType):
        register = poison(b, types[0])
        for lane in range(types[0].shape[0]):
            register = b.value(
                "llvm.insertelement", register, b.operands[0], constant(b, lane, I32)
            )
    matrix = poison(b, type)
    for index in range(len(types)):
        matrix = _with_register(b, matrix, register, index)
    return matrix


def _apply(b: ConversionRewriter, kind: str, values: list[Value], state: Lowering) -> Value:
    if kind in ARITHMETIC:
        return b.value(ARITHMETIC[kind], *values)
    if state.standalone:  # upstream's NaN below is a scalar in a vector, which does not translate
        return b.value(f"llvm.intr.{kind[:3]}imum", *values)
    chosen = b.value(
        "llvm.select", b.value("llvm.fcmp", *values, predicate=EXTREMES[kind]), *values
    )
    has_nan, element = b.value("llvm.fcmp", *values, predicate="uno"), element_of(chosen.type)
    assert isinstance(element, FloatType)
    nan = b.value("llvm.mlir.constant", result=chosen.type, value=float_attr(float("nan"), element))
    return b.value("llvm.select", has_nan, nan, chosen)


@RULES.on("gpu.subgroup_mma_elementwise")
def lower_elementwise(op: Operation, b: ConversionRewriter, state: Lowering) -> Value:
    kind, type = op.get("opType"), op.type_of("res")
    if kind not in ARITHMETIC and kind not in EXTREMES:
        raise Decline(f"'{kind}' has no lowering for matrices")
    operand_types = [type] * (1 if kind == "negatef" else 2)
    suits_element = kind.endswith("f") == isinstance(type.element, FloatType)
    if op.signature.operand_types != operand_types or not suits_element:
        raise Decline(f"its operands and result do not suit '{kind}'")
    _require_plain_registers(type)
    matrix = poison(b, b.types.convert(type))
    for index in range(len(_register_types(matrix.type))):
        register = _apply(b, kind, [_register(b, each, index) for each in b.operands], state)
        matrix = _with_register(b, matrix, register, index)
    return matrix
