"""Matrices as `!gpu.mma_matrix`, whose spread over the lanes is hidden."""

from __future__ import annotations

from barrierc.dialects.gpu.mma import SI8, UI8, MatrixType
from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.shaped import DYNAMIC
from barrierc.ir.builtin.types import F16, F32, F64, I8, I32
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.to_gpu.webs import (
    CONTRACT,
    C,
    Emitter,
    K,
    M,
    N,
    Planner,
    Target,
    product_layout,
    whole_tile,
)
from barrierc.passes.vector.transfers import READ, WRITE
from barrierc.rewrite.canonical.vector.building import vector_type
from barrierc.rewrite.constants import uniform_scalar

ELEMENTWISE = {
    **{f"arith.{name}": name for name in "addf mulf subf divf addi muli subi extf truncf".split()},
    "arith.maximumf": "maxf",
    "arith.minimumf": "minf",
    "arith.divsi": "divs",
    "arith.divui": "divu",
    "arith.negf": "negatef",
}
_FLOATS = (F16, F32, F64)
_FILLED = (I32, F16, F32)  # what a constant matrix can hold
_BYTES = {"arith.extsi": SI8, "arith.extui": UI8}  # how a byte is extended gives its sign


def _matrix(value: Value, role: str, element: Type | None = None) -> Type:
    type = vector_type(value)
    return MatrixType.of(shape=type.shape, element=element or type.element, role=role)


def _layout(op: Operation) -> dict[str, Any] | None:
    """The attributes of a load or a store, if rows or columns are contiguous and evenly spaced."""
    transfer = whole_tile(op)
    if transfer is None:
        return None
    last, (rows, columns) = len(transfer.indices) - 1, transfer.axes
    if last not in (rows, columns):
        return None
    outer = columns if rows == last else rows
    stride = 0 if outer is None else op.type_of("base").strides_and_offset()[0][outer]
    return None if stride == DYNAMIC else {"leadDimension": stride, "transpose": rows == last}


def plan_read(op: Operation, role: str) -> Emitter | None:
    layout, element = _layout(op), vector_type(op.result).element
    if element is I8 and op.result.has_one_use():
        element = _BYTES.get(op.result.users()[0].name, element)
    if layout is None or element not in (*_FLOATS, I32, SI8, UI8):
        return None
    type = _matrix(op.result, role, element)
    return lambda b: b.value(
        "gpu.subgroup_mma_load_matrix", op.value("base"), op.group("indices"), result=type, **layout
    )


def plan_write(op: Operation, role: str) -> Emitter | None:
    layout = _layout(op)
    if layout is None or layout["transpose"]:
        return None

    def emit(b: Builder, matrix: Value) -> None:
        address = op.value("base"), op.group("indices")
        b.create("gpu.subgroup_mma_store_matrix", matrix, *address, **layout)

    return emit


def plan_extension(op: Operation, role: str) -> Emitter | None:
    """The product itself extends the bytes that were read."""
    source = op.operands[0]
    is_factor = role != C and all(user.name == CONTRACT for user in op.result.users())
    if not is_factor or vector_type(source).element is not I8 or not source.defined_by(READ):
        return None
    return lambda b, matrix: matrix


def plan_product(op: Operation, role: str) -> Emitter | None:
    if product_layout(op) != [[M, K], [K, N], [M, N]]:
        return None
    are_bytes = all(each.op and each.op.name in _BYTES for each in op.operands[:2])
    if not are_bytes and op.type_of("lhs").element not in _FLOATS:
        return None
    return lambda b, *matrices: b.value("gpu.subgroup_mma_compute", *matrices)


def _filled(b: Builder, scalar: Value, op: Operation, role: str) -> Value:
    return b.value("gpu.subgroup_mma_constant_matrix", scalar, result=_matrix(op.result, role))


def plan_constant(op: Operation, role: str) -> Emitter | None:
    scalar = uniform_scalar(op.get("value"))
    if scalar is None or vector_type(op.result).element not in _FILLED:
        return None
    return lambda b: _filled(b, b.value("arith.constant", value=scalar), op, role)


def plan_broadcast(op: Operation, role: str) -> Emitter | None:
    if op.operands[0].type not in _FILLED:
        return None
    return lambda b: _filled(b, op.operands[0], op, role)


def plan_elementwise(op: Operation, role: str) -> Emitter | None:
    if op.attribute("roundingmode") or vector_type(op.result).element not in (*_FLOATS, I32):
        return None
    type, kind = _matrix(op.result, role), ELEMENTWISE[op.name]
    return lambda b, *matrices: b.value(
        "gpu.subgroup_mma_elementwise", matrices, result=type, opType=kind
    )


_PLANNERS: dict[str, Planner] = {
    READ: plan_read,
    WRITE: plan_write,
    CONTRACT: plan_product,
    "arith.constant": plan_constant,
    "vector.broadcast": plan_broadcast,
    **dict.fromkeys(_BYTES, plan_extension),
    **dict.fromkeys(ELEMENTWISE, plan_elementwise),
}
TARGET = Target(_PLANNERS, rhs=[K, N], seeds=frozenset([CONTRACT, *ELEMENTWISE]))
