"""Linear algebra on small matrices, and the cooperative ones that a group holds together."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.dialects.spirv.types import CooperativeMatrixType, MatrixType
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.typed import loader, storer
from barrierc.simulator.models import model
from barrierc.simulator.models.spirv.layouts import share_of, team_size
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.rendezvous import gather_warps, gather_workgroup
from barrierc.simulator.values.arithmetic import arithmetic
from barrierc.simulator.values.numbers import Array, dtype_of, signed, uniform
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.products import multiply_add
from barrierc.simulator.values.rounding import rounded, widened
from barrierc.simulator.values.unknown import (
    Datum,
    broadcast,
    elementwise,
    mixing,
    rearranged,
    stacked,
    unstacked,
)


def _inverse(matrices: Array) -> Array:
    """That of a singular matrix is undefined, and here NaN."""
    is_regular = (np.nan_to_num(np.linalg.det(matrices)) != 0)[:, None, None]
    regular = np.where(is_regular, matrices, np.eye(matrices.shape[1]))
    return np.where(is_regular, np.linalg.inv(regular), np.nan)


# On arrays with an axis for the thread, then the column, then the row.
_ALGEBRA: Final[dict[str, Callable[..., Array]]] = {
    "spirv.MatrixTimesMatrix": lambda left, right: right @ left,
    "spirv.MatrixTimesVector": lambda matrix, vector: (matrix * vector[:, :, None]).sum(1),
    "spirv.VectorTimesMatrix": lambda vector, matrix: (matrix * vector[:, None]).sum(2),
    "spirv.OuterProduct": lambda column, row: row[:, :, None] * column[:, None],
    "spirv.GL.Determinant": np.linalg.det,
    "spirv.GL.MatrixInverse": _inverse,
}


@model(*_ALGEBRA)
def algebra(op: Operation, c: Compiler) -> None:
    function, dtype = _ALGEBRA[op.name], dtype_of(element_of(op.result.type))
    compute = mixing(lambda *operands: rounded(function(*map(widened, operands)), dtype))
    operands = [
        c.pure(stacked, each) if isinstance(each.type, MatrixType) else each for each in op.operands
    ]
    result = c.pure(compute, *operands)
    c.define(c.pure(unstacked, result) if isinstance(op.result.type, MatrixType) else result)


@model("spirv.Transpose")
def transpose(op: Operation, c: Compiler) -> None:
    def swapped(columns: Datum) -> Datum:
        return unstacked(rearranged(lambda array: array.swapaxes(1, 2), stacked(columns)))

    c.define(c.pure(swapped, op.operands[0]))


@model("spirv.MatrixTimesScalar")
def scale(op: Operation, c: Compiler) -> None:
    matrix, factor = op.operands
    multiply, factors = arithmetic("fmul", factor.type), c.pure(broadcast, factor, (1,))
    if isinstance(matrix.type, MatrixType):
        c.define(
            [c.pure(multiply, c.member(matrix, at), factors) for at in range(matrix.type.columns)]
        )
    else:
        c.define(c.pure(multiply, matrix, factors))


@model("spirv.KHR.CooperativeMatrixLength")
def length(op: Operation, c: Compiler) -> None:
    c.define(uniform(share_of(c.launch, op.get("cooperative_matrix_type")).shape[0], 32))


def _gather(c: Compiler, type: CooperativeMatrixType) -> None:
    c.wait(gather_warps if type.scope == "Subgroup" else gather_workgroup)


def _element_pointers(op: Operation, c: Compiler, type: CooperativeMatrixType) -> Register:
    """To each element of a thread's share. The stride counts what the pointer points to."""
    shape, size = share_of(c.launch, type).shape, c.layout.size(type.element)
    members = np.arange(c.launch.thread_count, dtype=np.uint64) % team_size(c.launch, type)
    places = members[:, None] * shape[0] + np.arange(shape[0], dtype=np.uint64)
    major, minor = divmod(places, type.columns)
    if op.get("matrix_layout") == "ColumnMajor":
        major, minor = minor, major
    unit = c.layout.size(op.type_of("pointer").pointee)
    stride = c.pure(broadcast, c.index(op.value("stride"), is_signed=False), (1,))
    offsets = c.integer("add", c.integer("mul", stride, major * unit), minor * size)
    return c.pure(displaced, c.pure(broadcast, op.value("pointer"), shape), offsets)


@model("spirv.KHR.CooperativeMatrixLoad")
def load(op: Operation, c: Compiler) -> None:
    type = op.type_of("result")
    pointers = _element_pointers(op, c, type)
    _gather(c, type)
    c.define(c.run(loader(c.layout, type.element), pointers))


@model("spirv.KHR.CooperativeMatrixStore")
def store(op: Operation, c: Compiler) -> None:
    type = op.type_of("object")
    pointers = _element_pointers(op, c, type)
    _gather(c, type)
    c.run(storer(c.layout, type.element), pointers, op.value("object"))


@model("spirv.KHR.CooperativeMatrixMulAdd")
def product(op: Operation, c: Compiler) -> None:
    types, flags = [op.type_of(name) for name in "abc"], op.get("matrix_operands") or frozenset()
    threads, saturates = c.launch.thread_count, "AccSat" in flags
    if saturates and not flags >= {"CSigned", "ResultSigned"}:
        raise Unsupported("an unsigned sum that saturates is not modelled")

    def whole(shares: Datum, type: CooperativeMatrixType, is_signed: bool) -> Datum:
        matrices = rearranged(
            lambda a: np.broadcast_to(a, (threads, a.shape[1])).reshape(-1, *type.shape), shares
        )
        return elementwise(signed)(matrices) if is_signed else matrices

    def compute(lanes: Lanes, *shares: Datum) -> Datum:
        lanes.machine.budget.spend(lanes.count * types[0].columns)
        a, b, sums = map(whole, shares, types, ["ASigned" in flags, "BSigned" in flags, False])
        return rearranged(lambda d: d.reshape(threads, -1), multiply_add(a, b, sums, saturates))

    _gather(c, types[0])
    c.define(c.run(compute, *op.operands))
