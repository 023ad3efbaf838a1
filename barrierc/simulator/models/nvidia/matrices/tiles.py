"""ldmatrix, stmatrix and movmatrix: tiles whose rows of 16 bytes each have a lane's address."""

from __future__ import annotations

from functools import cache
from typing import Final

import numpy as np

from barrierc.dialects.nvvm.matrix import tile_of
from barrierc.hardware.chip import WARP_SIZE
from barrierc.ir.tree import Operation
from barrierc.simulator.memory import accesses
from barrierc.simulator.models import model
from barrierc.simulator.models.core.accesses import note_store
from barrierc.simulator.models.memref.access import element_of_operands
from barrierc.simulator.models.nvidia.matrices.fragments import (
    IN_QUAD,
    QUAD,
    RegisterTypes,
    fragments_in,
)
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.rendezvous import gather_whole_warps
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.packing import packed_size, recut, unpacker
from barrierc.simulator.values.products import Layout
from barrierc.simulator.values.unknown import Datum, rearranged

ROW_BYTES: Final = 16
_PACKED_BITS: Final = {"b8x16.b6x16_p32": 6, "b8x16.b4x16_p64": 4}


@cache
def _byte_layout(tile: str, is_transposed: bool, words: int) -> Layout:
    """The row, among those of all tiles, and the place in it of each byte of a lane's registers."""
    word, byte = np.divmod(np.arange(4 * words), 4)
    if not is_transposed:
        return Layout(8 * word + QUAD, 4 * IN_QUAD + byte)
    transposed = {
        "8x8": (8 * word + 2 * IN_QUAD + byte // 2, 2 * QUAD + byte % 2),
        "16x8": (8 * word + 2 * IN_QUAD + byte % 2, QUAD + 8 * (byte // 2)),
        "16x16": (16 * (word // 2) + 4 * IN_QUAD + byte, QUAD + 8 * (word % 2)),
    }
    return Layout(*transposed[tile])


def _layout_of(op: Operation, words: int) -> Layout:
    return _byte_layout(tile_of(op.signature), op.get("layout") == "col", words)


def _unpadded(rows: Datum, bits: int) -> Datum:
    """Each row of 16 bytes starts with 16 narrow elements. Gives each of them a byte."""
    return recut(rearranged(lambda array: array[..., : 2 * bits], rows), 8, bits)


def _row_addresses(lanes: Lanes, layout: Layout, pointers: Datum) -> tuple[Array, Datum]:
    """The first lanes of each warp give one each."""
    gives = lanes.threads % WARP_SIZE < layout.shape[0]
    threads, pointers = lanes.threads[gives], accesses.rows_of(lanes.pick(pointers), gives)
    if pointers.__class__ is np.ndarray and (pointers % ROW_BYTES).any():
        name = lanes.workgroup.thread_name(threads[(pointers % ROW_BYTES).argmax()])
        lanes.machine.misuse(lanes, f"{name} gives a row that is not aligned to {ROW_BYTES} bytes")
    return threads, pointers


def _load(lanes: Lanes, layout: Layout, pointers: Datum, bits: int = 8) -> Datum:
    rows = accesses.read(lanes, *_row_addresses(lanes, layout, pointers), ROW_BYTES)
    return layout.fragments(rows if bits == 8 else _unpadded(rows, bits))


@model("nvvm.ldmatrix")
def load(op: Operation, c: Compiler) -> None:
    layout = _layout_of(op, op.get("num") * op.get("shape").m // 8)
    result, bits = RegisterTypes(op.result.type), _PACKED_BITS.get(op.get("eltType"), 8)

    def step(lanes: Lanes, pointers: Datum) -> Datum:
        return result.holding(lanes, _load(lanes, layout, pointers, bits))

    c.wait(gather_whole_warps)
    c.define(c.run(step, op.value("ptr")))


@model("nvgpu.ldmatrix")
def load_vector(op: Operation, c: Compiler) -> None:
    type = op.result.type
    layout, unpack = (
        _byte_layout("8x8", op.get("transpose"), packed_size(type) // 4),
        unpacker(type),
    )
    pointers = element_of_operands(op, c, "srcMemref", checked=False)  # some lanes' go unused
    c.wait(gather_whole_warps)
    c.define(c.run(lambda lanes, at: lanes.spread(unpack(_load(lanes, layout, at))), pointers))


def _bytes_in(lanes: Lanes, registers: tuple[Datum, ...]) -> Datum:
    return recut(fragments_in(lanes, registers), 32, 8)


def _store(lanes: Lanes, layout: Layout, pointers: Datum, *registers: Datum) -> None:
    tiles = layout.matrices(_bytes_in(lanes, registers))
    rows = rearranged(lambda array: array.reshape(-1, ROW_BYTES), tiles)
    accesses.write(lanes, *_row_addresses(lanes, layout, pointers), rows)


@model("nvvm.stmatrix")
def store(op: Operation, c: Compiler) -> None:
    c.wait(gather_whole_warps)
    c.run(_store, _layout_of(op, len(op.group("sources"))), *op.operands)
    note_store(c, op.value("ptr"), list(op.group("sources")))


@model("nvvm.movmatrix")
def transpose(op: Operation, c: Compiler) -> None:
    straight, result = _byte_layout("8x8", False, 1), RegisterTypes(op.result.type)
    transposed = _layout_of(op, 1)

    def step(lanes: Lanes, *source: Datum) -> Datum:
        tiles = straight.matrices(_bytes_in(lanes, source))
        return result.holding(lanes, transposed.fragments(tiles))

    c.wait(gather_whole_warps)
    c.define(c.run(step, op.value("src")))
