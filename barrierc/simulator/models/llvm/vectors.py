"""The intrinsics on whole vectors: reductions, masked accesses and rearrangements."""

from __future__ import annotations

from functools import reduce
from typing import Final

import numpy as np

from barrierc.ir.builtin.shaped import element_of, lane_count
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import Combines
from barrierc.simulator.memory.typed import loader, storer
from barrierc.simulator.models import model
from barrierc.simulator.models.llvm.aggregates import shuffled
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.values.arithmetic import arithmetic
from barrierc.simulator.values.constants import array_of, zero
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.unknown import Datum, broadcast, mixing, select, unstacked

_REDUCTIONS: Final = "add mul and or xor smax smin umax umin fmax fmin fmaximum fminimum fadd fmul"


@model(*[f"llvm.intr.vector.reduce.{name}" for name in _REDUCTIONS.split()])
def reduction(op: Operation, c: Compiler) -> None:
    """From the first lane to the last, after the start value if there is one."""
    trait = op.definition.find(Combines)
    assert trait is not None
    combine = arithmetic(trait.operation_of(op.signature), op.result.type)

    def total(*operands: Datum) -> Datum:
        return reduce(combine, (*operands[:-1], *unstacked(operands[-1])))

    c.define(c.pure(total, *op.operands))


@model("llvm.intr.stepvector")
def steps(op: Operation, c: Compiler) -> None:
    type = op.result.type
    c.define(array_of(range(lane_count(type)), element_of(type))[None])


@model("llvm.intr.get.active.lane.mask")
def active_lanes(op: Operation, c: Compiler) -> None:
    places = np.arange(lane_count(op.result.type), dtype=np.uint64)

    def mask(base: Array, end: Array) -> Array:
        return np.asarray((base < end)[:, None] & (places < (end - base)[:, None]))

    c.define(c.pure(mixing(mask), *op.operands))


def _places(op: Operation, part: int, whole: int) -> Array:
    """The lanes of a vector that a part of it takes."""
    start = op.get("pos")
    if not 0 <= start <= whole - part:
        raise Invalid(f"{part} lanes from {start} on do not lie within a vector of {whole}")
    return np.arange(start, start + part)


@model("llvm.intr.vector.extract")
def extract(op: Operation, c: Compiler) -> None:
    picks = _places(op, lane_count(op.result.type), lane_count(op.operands[0].type))
    c.define(c.pure(shuffled, picks, *op.operands))


@model("llvm.intr.vector.insert")
def insert(op: Operation, c: Compiler) -> None:
    whole, part = map(lane_count, op.signature.operand_types)
    picks = np.arange(whole)
    picks[_places(op, part, whole)] = whole + np.arange(part)
    c.define(c.pure(shuffled, picks, *op.operands))


@model("llvm.intr.vector.interleave2")
def interleave(op: Operation, c: Compiler) -> None:
    picks = np.arange(lane_count(op.result.type)).reshape(2, -1).T.ravel()
    c.define(c.pure(shuffled, picks, *op.operands))


@model("llvm.intr.vector.deinterleave2")
def deinterleave(op: Operation, c: Compiler) -> None:
    count = lane_count(op.operands[0].type)
    if count % 2:
        raise Invalid("needs an even number of lanes")
    halves = np.arange(count).reshape(-1, 2).T
    c.define([c.pure(shuffled, picks, *op.operands) for picks in halves])


@model("llvm.intr.matrix.transpose")
def transpose(op: Operation, c: Compiler) -> None:
    rows, columns = op.get("rows"), op.get("columns")
    count = rows * columns
    if rows < 1 or {lane_count(each.type) for each in (*op.operands, op.result)} != {count}:
        raise Invalid("needs vectors of rows times columns elements")
    picks = np.arange(count).reshape(columns, rows).T.ravel()
    c.define(c.pure(shuffled, picks, *op.operands))


# For each masked access: its pointer, the vector that it stores or falls back on, and its layout.
_MASKED: Final = {
    "load": ("data", "pass_thru", "dense"),
    "store": ("data", "value", "dense"),
    "expandload": ("ptr", "passthru", "packed"),
    "compressstore": ("ptr", "value", "packed"),
    "gather": ("ptrs", "pass_thru", "scattered"),
    "scatter": ("ptrs", "value", "scattered"),
}


@model(*[f"llvm.intr.masked.{name}" for name in _MASKED])
def masked(op: Operation, c: Compiler) -> None:
    address, vector, layout = _MASKED[op.name.rpartition(".")[2]]
    type, mask = op.result.type if op.results else op.type_of(vector), op.value("mask")
    count, element = lane_count(type), element_of(type)
    pointers, size = c.register(op.value(address)), c.layout.size(element)
    if layout != "scattered":
        offsets = c.register(np.arange(count, dtype=np.uint64)[None] * size)
        if layout == "packed":
            offsets = c.pure(mixing(lambda m: (m.cumsum(1, np.uint64) - m) * size), mask)
        pointers = c.pure(displaced, c.pure(broadcast, pointers, (count,)), offsets)
    if op.results:
        loaded = c.run(loader(c.layout, element), pointers, mask)
        c.define(c.pure(select, mask, loaded, op.optional(vector) or zero(type)))
    else:
        c.run(storer(c.layout, element), pointers, op.value(vector), mask)
