"""Loads that transpose a tile across the wave."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.ir.builtin.shaped import total_bits, vector
from barrierc.ir.builtin.types import I8, integer
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.typed import load_bytes
from barrierc.simulator.models import model
from barrierc.simulator.models.amd.fragments import gathered
from barrierc.simulator.models.amd.lanes import lane_numbers
from barrierc.simulator.models.memref.access import element_of_operands
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.numbers import Array, width_of
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.unknown import Datum, rearranged

Source = Callable[[Array, Array], Array]


def _cdna4(count: int) -> Source:
    """Each 16 lanes load `count` rows of 16 elements."""
    return lambda lane, at: lane & -16 | (16 * at + lane % 16) // count


# The bits of an element, the elements that a lane loads, and the lane that has loaded each element
# of a lane's result. There it is the element with the receiving lane's number, modulo their count.
_LOADS: Final[dict[str, tuple[int, int, Source]]] = {
    "ds.read.tr4.b64": (4, 16, _cdna4(16)),
    "ds.read.tr6.b96": (6, 16, _cdna4(16)),
    "ds.read.tr8.b64": (8, 8, _cdna4(8)),
    "ds.read.tr16.b64": (16, 4, _cdna4(4)),
    "ds.load.tr4.b64": (4, 16, lambda lane, at: lane // 16 * 8 + at // 8 * 16 + at % 8),
    "ds.load.tr6.b96": (6, 16, lambda lane, at: lane // 16 * 4 + at // 4 * 8 + at % 4),
    "ds.load.tr8.b64": (
        8,
        8,
        lambda lane, at: lane & -16 | lane // 8 % 2 * 4 + at // 4 * 8 + at % 4,
    ),
    "ds.load.tr16.b128": (16, 8, lambda lane, at: lane & -8 | at),
    "global.load.tr4.b64": (4, 16, lambda lane, at: lane // 16 * 8 + at // 8 * 16 + at % 8),
    "global.load.tr6.b96": (6, 16, lambda lane, at: lane // 16 * 4 + at // 4 * 8 + at % 4),
    "global.load.tr.b64": (8, 8, lambda lane, at: lane & -8 | at),
    "global.load.tr.b128": (16, 8, lambda lane, at: lane & -8 | at),
}


def _compile(c: Compiler, name: str, pointer: Operand) -> None:
    """In a wave of 64 on gfx12, the lower half loads and the upper half gets half of that."""
    (width, count, source), wave, result = _LOADS[name], c.chip.lanes, c.op.result.type
    loading = 64 if name.startswith("ds.read") else 32
    share = count * loading // wave
    if loading > wave or total_bits(result) != width * share:
        raise Unsupported(f"'{c.op.name}' does not give a {result} in a wave of {wave} lanes")
    lane, at = np.indices((wave, share))
    table = source(lane % loading, lane // loading * share + at) * count + lane % count
    size, threads, element = width * count // 8, c.launch.thread_count, integer(width)
    unpack = caster(vector(size, I8), vector(count, element))
    pack, mask = caster(vector(share, element), result), lane_numbers(c) < loading

    def load(lanes: Lanes, pointers: Datum) -> Datum:
        loaded = unpack(load_bytes(lanes, pointers, size, None if loading == wave else mask))
        by_wave = gathered(loaded, table, threads, wave)
        return pack(rearranged(lambda array: array.reshape(-1, share)[:threads], by_wave))

    c.define(c.run(load, pointer))


@model(*[f"rocdl.{name}" for name in _LOADS])
def load_by_pointer(op: Operation, c: Compiler) -> None:
    _compile(c, op.name.removeprefix("rocdl."), op.value("ptr"))


@model("amdgpu.transpose_load amdgpu.global_transpose_load")
def load_by_indices(op: Operation, c: Compiler) -> None:
    stem = "global" if "global" in op.name else "ds.read" if c.chip.lanes == 64 else "ds.load"
    width = width_of(op.result.type)
    name = next(name for name, row in _LOADS.items() if name.startswith(stem) and row[0] == width)
    _compile(c, name, element_of_operands(op, c, "src", "srcIndices"))
