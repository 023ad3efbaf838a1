"""wmma, whose fragments are opaque. Here they lie as those of mma.sync do."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.nvvm.wmma import Geometry, geometry_of, registers_of
from barrierc.hardware.chip import WARP_SIZE
from barrierc.ir.tree import Operation
from barrierc.simulator.memory.typed import load_bytes, store_bytes
from barrierc.simulator.models import model
from barrierc.simulator.models.core.accesses import note_store
from barrierc.simulator.models.gpu.matrices import element_pointers
from barrierc.simulator.models.nvidia.matrices.elements import (
    BITS,
    accumulators,
    factors,
    reinterpreted,
)
from barrierc.simulator.models.nvidia.matrices.fragments import (
    RegisterTypes,
    accumulator_layout,
    fragments_in,
    quad_layout,
)
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.rendezvous import gather_whole_warps
from barrierc.simulator.values.numbers import UNSIGNED
from barrierc.simulator.values.packing import packed_size
from barrierc.simulator.values.products import Layout, multiply_add
from barrierc.simulator.values.unknown import Datum, rearranged


def _layout(geometry: Geometry, element: str, fragment: str) -> Layout:
    """A fragment of f16 has room for several copies of its matrix."""
    m, n, k = geometry
    if fragment == "c":
        return accumulator_layout(m, n)
    rows, bits = m if fragment == "a" else n, BITS[element]
    held = 8 * sum(map(packed_size, registers_of(geometry, element, fragment))) // bits
    layout = quad_layout(rows, k, max(32 // bits, 1), held * WARP_SIZE // (rows * k))
    return layout if fragment == "a" else Layout(layout.columns, layout.rows)


def _pointers(op: Operation, c: Compiler, fragment: str) -> tuple[Register, int]:
    """To each element of a lane's fragment, and the size of one."""
    layout = _layout(geometry_of(op.signature), op.get("eltype"), fragment)
    size = BITS[op.get("eltype")] // 8
    stride = c.integer("mul", c.index(op.value("stride")), size)
    strides = (stride, c.index(size)) if op.get("layout") == "row" else (c.index(size), stride)
    return element_pointers(c, layout, op.value("ptr"), *strides), size


@model("nvvm.wmma.load")
def load(op: Operation, c: Compiler) -> None:
    (pointers, size), result = _pointers(op, c, op.get("frag")), RegisterTypes(op.result.type)

    def step(lanes: Lanes, pointers: Datum) -> Datum:
        data = lanes.pick(load_bytes(lanes, pointers, size))
        return result.holding(lanes, rearranged(lambda array: array.reshape(len(array), -1), data))

    c.wait(gather_whole_warps)
    c.define(c.run(step, pointers))


@model("nvvm.wmma.store")
def store(op: Operation, c: Compiler) -> None:
    pointers, size = _pointers(op, c, "c")

    def step(lanes: Lanes, pointers: Datum, registers: Sequence[Datum]) -> None:
        data = lanes.spread(reinterpreted(fragments_in(lanes, registers), UNSIGNED[1]))
        store_bytes(lanes, pointers, rearranged(lambda a: a.reshape(len(a), -1, size), data))

    c.wait(gather_whole_warps)
    registers = c.register(list(op.group("args")))
    c.run(step, pointers, registers)
    note_store(c, pointers, registers)


@model("nvvm.wmma.mma")
def multiply(op: Operation, c: Compiler) -> None:
    geometry, element, sums = geometry_of(op.signature), op.get("eltypeA"), op.get("eltypeB")
    a_layout, b_layout, c_layout = [_layout(geometry, element, each) for each in "abc"]
    a_count, b_count = [len(registers_of(geometry, element, each)) for each in "ab"]
    result = RegisterTypes(op.result.type)

    def step(lanes: Lanes, *registers: Datum) -> Datum:
        product = multiply_add(
            a_layout.matrices(factors(fragments_in(lanes, registers[:a_count]), element)),
            b_layout.matrices(factors(fragments_in(lanes, registers[a_count:][:b_count]), element)),
            c_layout.matrices(
                accumulators(fragments_in(lanes, registers[a_count + b_count :]), sums)
            ),
        )
        return result.holding(lanes, c_layout.fragments(product))

    c.wait(gather_whole_warps)
    c.define(c.run(step, *op.operands))
