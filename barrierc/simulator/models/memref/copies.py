"""All elements of a memref at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import gcd, prod
from typing import Final, NamedTuple

import numpy as np

from barrierc.ir.builtin.attributes import wrap_signed
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory import accesses
from barrierc.simulator.models import model
from barrierc.simulator.models.memref.access import memref_type, strides_and_offset
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import on_integers
from barrierc.simulator.values.memrefs import MemRef, element_size
from barrierc.simulator.values.numbers import Array, uniform
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.unknown import Datum, rearranged

_LONGEST_RUN: Final = 4096  # elements


class Runs(NamedTuple):
    """Stretches of `size` adjacent bytes, each with its thread and a pointer into each memref."""

    threads: Array
    pointers: list[Datum]
    size: int


def _offsets(sizes: Sequence[int], strides: Sequence[int]) -> Array:
    offsets = np.zeros(1, np.int64)
    for size, stride in zip(sizes, strides):
        offsets = np.add.outer(offsets, np.arange(size) * stride).ravel()
    return offsets


def _row_pointers(start: Datum, threads: Array, offsets: Array) -> Datum:
    starts = rearranged(lambda a: a[threads % len(a), None], start)
    return rearranged(np.ravel, displaced(starts, offsets.view(np.uint64)[None]))


def runs_of(lanes: Lanes, unit: int, *memrefs: MemRef) -> Iterator[Runs]:
    """The elements of memrefs of one shape, in row-major order. Each has `unit` bytes."""
    rank, multiply = len(memrefs[0].sizes), on_integers("mul")
    starts = [displaced(each.base, multiply(each.offset, uniform(unit))) for each in memrefs]
    extents = [extent for each in memrefs for extent in (*each.sizes, *each.strides)]
    for threads, numbers in lanes.distinct("the shape of a memref", *extents):
        parts = np.array([wrap_signed(each, 64) for each in numbers], np.int64)
        shapes, strides = parts.reshape(len(memrefs), 2, rank).transpose(1, 0, 2).tolist()
        if any(each != shapes[0] for each in shapes):
            texts = ["x".join(map(str, each)) for each in shapes]
            raise Unsupported(f"this copies between memrefs of sizes {' and '.join(texts)}")
        sizes, run = shapes[0], 1
        if min(sizes, default=1) <= 0:
            continue
        lanes.machine.budget.reserve("a copy", len(threads) * prod(sizes) * unit)
        lanes.machine.budget.spend(len(threads) * prod(sizes))
        while sizes and (sizes[-1] == 1 or all(each[len(sizes) - 1] == run for each in strides)):
            run *= sizes.pop()
        piece = run if run <= _LONGEST_RUN else gcd(run, _LONGEST_RUN)
        offsets = [
            _offsets([*sizes, run // piece], [*each[: len(sizes)], piece]) * unit
            for each in strides
        ]
        pointers = [_row_pointers(start, threads, each) for start, each in zip(starts, offsets)]
        yield Runs(threads.repeat(len(offsets[0])), pointers, piece * unit)


def copy_elements(lanes: Lanes, unit: int, source: MemRef, target: MemRef) -> None:
    if len(source.sizes) != len(target.sizes):
        raise Unsupported("this copies between memrefs of different ranks")
    for threads, (origins, destinations), size in runs_of(lanes, unit, source, target):
        accesses.write(lanes, threads, destinations, accesses.read(lanes, threads, origins, size))


def fill_elements(lanes: Lanes, unit: int, target: MemRef, data: Datum) -> None:
    """`data` has the bytes of one element, which may be fewer than `unit`."""
    for threads, (pointers,), size in runs_of(lanes, unit, target):

        def repeated(array: Array, threads: Array = threads, count: int = size // unit) -> Array:
            padded = np.pad(array, [(0, 0), (0, unit - array.shape[1])])
            return np.tile(padded[threads % len(array)], count)

        accesses.write(lanes, threads, pointers, rearranged(repeated, data))


def strided_element_size(c: Compiler, memref: Value) -> int:
    """Refuses a layout that `runs_of` cannot walk."""
    if memref_type(memref).ranked:
        strides_and_offset(c, memref)
    return element_size(c.layout, memref_type(memref))


def copy(c: Compiler, source: Value, target: Value) -> None:
    strided_element_size(c, source)
    c.run(copy_elements, strided_element_size(c, target), source, target)


@model("memref.copy")
def copy_op(op: Operation, c: Compiler) -> None:
    copy(c, op.value("source"), op.value("target"))
