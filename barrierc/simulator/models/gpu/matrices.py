"""Matrices that a subgroup holds. No chip says in which lanes, so here they take turns."""

from __future__ import annotations

from functools import cache
from typing import Final

import numpy as np

from barrierc.dialects.gpu.mma import SI8, MatrixType
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.typed import loader, storer
from barrierc.simulator.models import model
from barrierc.simulator.models.core.accesses import note_store
from barrierc.simulator.models.llvm.aggregates import extracted_lane, inserted_lane
from barrierc.simulator.models.memref.access import element_of_operands
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.rendezvous import gather_whole_warps
from barrierc.simulator.values.arithmetic import arithmetic
from barrierc.simulator.values.numbers import dtype_of, signed
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.products import Layout, multiply_add
from barrierc.simulator.values.rounding import rounded
from barrierc.simulator.values.unknown import Datum, broadcast, elementwise

_MOST_ELEMENTS: Final = 1 << 16
_OPERATIONS: Final = {
    "addf": "fadd",
    "mulf": "fmul",
    "subf": "fsub",
    "maxf": "maximum",
    "minf": "minimum",
    "divf": "fdiv",
    "negatef": "fneg",
    "addi": "add",
    "muli": "mul",
    "subi": "sub",
    "divs": "sdiv",
    "divu": "udiv",
}


def element_pointers(
    c: Compiler, layout: Layout, start: Operand, row_bytes: Operand, column_bytes: Operand
) -> Register:
    """To each element of each thread's fragment of a matrix in memory."""
    lane = np.arange(c.launch.thread_count) % len(layout.rows)
    offsets = [
        c.integer("mul", c.pure(broadcast, step, (1,)), index[lane].astype(np.uint64))
        for step, index in ((row_bytes, layout.rows), (column_bytes, layout.columns))
    ]
    starts = c.pure(broadcast, start, layout.rows.shape[1:])
    return c.pure(displaced, starts, c.integer("add", *offsets))


@cache
def _layout(type: MatrixType, lanes: int) -> Layout:
    rows, columns = type.shape
    if rows * columns % lanes or not 0 < rows * columns <= _MOST_ELEMENTS:
        raise Unsupported(f"a {rows}x{columns} matrix in {lanes} lanes is not modelled")
    return Layout(*np.divmod(np.arange(rows * columns).reshape(-1, lanes).T, columns))


def _pointers(op: Operation, c: Compiler, type: MatrixType, memref: str) -> Register:
    """`leadDimension` counts the memref's elements, which may be vectors."""
    leading = op.get("leadDimension") * c.layout.size(op.type_of(memref).element)
    steps = [c.index(leading), c.index(c.layout.size(type.element))]
    start, layout = element_of_operands(op, c, memref), _layout(type, c.chip.lanes)
    return element_pointers(c, layout, start, *steps[:: -1 if op.get("transpose") else 1])


@model("gpu.subgroup_mma_load_matrix")
def load(op: Operation, c: Compiler) -> None:
    type = op.type_of("res")
    pointers = _pointers(op, c, type, "srcMemref")
    c.wait(gather_whole_warps)
    c.define(c.run(loader(c.layout, type.element), pointers))


@model("gpu.subgroup_mma_store_matrix")
def store(op: Operation, c: Compiler) -> None:
    type = op.type_of("src")
    pointers = _pointers(op, c, type, "dstMemref")
    c.wait(gather_whole_warps)
    c.run(storer(c.layout, type.element), pointers, op.value("src"))
    note_store(c, pointers, op.value("src"))


@model("gpu.subgroup_mma_compute")
def multiply(op: Operation, c: Compiler) -> None:
    """`a_transpose` and `b_transpose` only repeat how the factors were loaded."""
    types = [op.type_of(name) for name in op.definition.operands]
    layouts = [_layout(type, c.chip.lanes) for type in types]

    def step(lanes: Lanes, *fragments: Datum) -> Datum:
        a, b, sums = [
            layout.matrices(elementwise(signed)(each) if type.element is SI8 else each)
            for type, layout, each in zip(types, layouts, map(lanes.pick, fragments))
        ]
        return lanes.spread(layouts[2].fragments(multiply_add(a, b, sums)))

    c.wait(gather_whole_warps)
    c.define(c.run(step, *op.operands))


@model("gpu.subgroup_mma_constant_matrix")
def fill(op: Operation, c: Compiler) -> None:
    shape = _layout(op.type_of("res"), c.chip.lanes).rows.shape[1:]
    c.define(c.pure(broadcast, op.value("value"), shape))


@model("gpu.subgroup_mma_elementwise")
def apply(op: Operation, c: Compiler) -> None:
    kind, element = op.get("opType"), op.type_of("res").element
    if kind in ("extf", "truncf"):
        function = elementwise(lambda numbers: rounded(numbers, dtype_of(element)))
    elif kind == "negates":
        function = elementwise(np.negative)
    else:
        function = arithmetic(_OPERATIONS[kind], element)
    if len(op.operands) != (2 if kind in _OPERATIONS and kind != "negatef" else 1):
        raise Unsupported(f"'{kind}' of {len(op.operands)} matrices is not modelled")
    c.define(c.pure(function, *op.operands))


def _own_index(op: Operation) -> Operand:
    if len(op.group("indices")) != 1:
        raise Unsupported("a lane's element of a matrix needs exactly one index")
    return op.group("indices")[0]


@model("gpu.subgroup_mma_extract_thread_local")
def extract(op: Operation, c: Compiler) -> None:
    c.define(c.pure(extracted_lane, op.value("matrix"), _own_index(op)))


@model("gpu.subgroup_mma_insert_thread_local")
def insert(op: Operation, c: Compiler) -> None:
    c.define(c.pure(inserted_lane, op.value("matrix"), op.value("value"), _own_index(op)))
