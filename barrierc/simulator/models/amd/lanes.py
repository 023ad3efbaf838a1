"""Ops that move values between the lanes of a wave."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.dialects.amdgpu.lanes import DPP_CONTROLS, dpp_control
from barrierc.ir.builtin.types import I32
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model
from barrierc.simulator.models.gpu.lanes import lanes_model
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.exchanges import first_active, from_lane, lane_ids
from barrierc.simulator.values.arithmetic import arithmetic, comparison
from barrierc.simulator.values.constants import zero
from barrierc.simulator.values.numbers import Array, uniform
from barrierc.simulator.values.unknown import Datum, select, where

_ROW, _HALF = 16, 32
_NOWHERE: Final = -1


def lane_numbers(c: Compiler) -> Array:
    return np.arange(c.launch.thread_count) % c.chip.lanes


def _is_active(lanes: Lanes, source: Datum) -> Datum:
    """Also false for the lanes that the last wave lacks."""
    workgroup = lanes.workgroup
    mask = np.pad(lanes.mask, (0, -workgroup.size % workgroup.wave_size))
    return from_lane(lanes, mask, source)


def _read(lanes: Lanes, value: Datum, source: Datum, otherwise: Datum) -> Datum:
    """A lane whose source is inactive gets `otherwise`, if that is given."""
    found, workgroup = from_lane(lanes, value, source), lanes.workgroup
    if otherwise is None or (lanes.is_everyone and workgroup.size % workgroup.wave_size == 0):
        return found
    return select(_is_active(lanes, source), found, otherwise)


def _read_or_zero(c: Compiler, value: Operand, source: Operand) -> Register:
    return c.run(_read, value, source, zero(c.op.result.type))


def _from_first(lanes: Lanes, value: Datum) -> Datum:
    return from_lane(lanes, value, first_active(lanes))


@lanes_model("rocdl.readfirstlane")
def read_first_lane(op: Operation, c: Compiler) -> None:
    """A constant that is the same within each wave stays one, and so does what follows from it."""
    value, threads = c.constant(op.value("src")), np.arange(c.launch.thread_count)
    firsts = threads - lane_numbers(c)
    if value.__class__ is np.ndarray and (value == value[firsts % len(value)]).all():
        c.define(op.value("src"))
    else:
        c.define(c.run(_from_first, op.value("src")))


@lanes_model("rocdl.readlane")
def read_lane(op: Operation, c: Compiler) -> None:
    c.define(c.run(from_lane, op.value("src0"), c.run(_from_first, op.value("src1"))))


@lanes_model("amdgcn.writelane")
def write_lane(op: Operation, c: Compiler) -> None:
    value, lane = [c.run(_from_first, op.value(name)) for name in ("src", "lane")]
    lane, own = c.integer("and", lane, c.chip.lanes - 1, 32), lane_numbers(c).astype(np.uint32)
    c.define(c.pure(select, c.pure(comparison("eq", I32), lane, own), value, op.value("old")))


@model("rocdl.mbcnt.lo rocdl.mbcnt.hi")
def count_earlier(op: Operation, c: Compiler) -> None:
    earlier = np.clip(lane_numbers(c) - _HALF * op.name.endswith("hi"), 0, _HALF)
    bits = c.integer("and", op.value("in0"), ((1 << earlier) - 1).astype(np.uint32), 32)
    c.define(c.integer("add", c.pure(arithmetic("ctpop", I32), bits), op.value("in1"), 32))


# Data-parallel patterns


def _in_row(lane: Array, column: Array | int) -> Array:
    return np.where((column >= 0) & (column < _ROW), lane - lane % _ROW + column, _NOWHERE)


def _in_quad(lane: Array, picks: int) -> Array:
    return lane & ~3 | picks >> 2 * (lane & 3) & 3


# The lane that each lane reads, given how far the control code is past the pattern's first.
_PATTERNS: Final[dict[str, tuple[int, Callable[[Array, int], Array]]]] = {
    "quad_perm": (256, _in_quad),
    "row_shl": (16, lambda lane, n: _in_row(lane, lane % _ROW + n)),
    "row_shr": (16, lambda lane, n: _in_row(lane, lane % _ROW - n)),
    "row_ror": (16, lambda lane, n: _in_row(lane, (lane - n) % _ROW)),
    "wave_shl": (1, lambda lane, _: np.where(lane < 63, lane + 1, _NOWHERE)),
    "wave_rol": (1, lambda lane, _: (lane + 1) % 64),
    "wave_shr": (1, lambda lane, _: lane - 1),
    "wave_ror": (1, lambda lane, _: (lane - 1) % 64),
    "row_mirror": (1, lambda lane, _: lane ^ 15),
    "row_half_mirror": (1, lambda lane, _: lane ^ 7),
    "row_bcast_15": (1, lambda lane, _: lane - lane % _ROW - 1),
    "row_bcast_31": (1, lambda lane, _: lane - lane % _HALF - 1),
    "row_share": (16, _in_row),
    "row_xmask": (16, lambda lane, n: lane ^ n),
}
_CONTROLS: Final = DPP_CONTROLS | {"row_share": 0x150, "row_xmask": 0x160}


def dpp_sources(lane: Array, control: int) -> Array:
    """Negative where a lane has none."""
    for name, (count, pattern) in _PATTERNS.items():
        if 0 <= control - _CONTROLS[name] < count:
            return pattern(lane, control - _CONTROLS[name])
    raise Unsupported(f"{control:#x} is no data-parallel pattern")


@lanes_model("rocdl.update.dpp amdgpu.dpp")
def update_by_pattern(op: Operation, c: Compiler) -> None:
    if op.name == "amdgpu.dpp":
        control, names = dpp_control(op.signature), ("row_mask", "bank_mask", "bound_ctrl")
    else:
        control, names = op.get("dppCtrl"), ("rowMask", "bankMask", "boundCtrl")
    (rows, banks, gives_zero), lane, old = map(op.get, names), lane_numbers(c), op.value("old")
    sources, otherwise = dpp_sources(lane, control), zero(old.type) if gives_zero else old
    is_written = (rows >> lane // _ROW & banks >> lane // 4 % 4 & 1).astype(bool)
    result = c.run(_read, op.value("src"), sources, otherwise)
    for mask, other in ((sources >= 0, otherwise), (is_written, old)):
        result = result if mask.all() else c.pure(where, mask, result, other)
    c.define(result)


# Through the crossbar of LDS


def _by_masks(lane: Array, keeps: int, sets: int, flips: int) -> Array:
    return np.asarray(lane & _HALF | ((lane & keeps | sets) ^ flips) % _HALF)


def swizzle_sources(lane: Array, pattern: int) -> Array:
    low, middle = pattern & 31, pattern >> 5 & 31
    if pattern < 0x8000:
        return _by_masks(lane, low, middle, pattern >> 10)
    if pattern < 0xC000:
        return _in_quad(lane, pattern & 0xFF)
    if pattern < 0xE000:  # a rotation
        turned = lane + (-middle if pattern >> 10 & 1 else middle)
        return np.asarray(lane & (_HALF | low) | turned & ~low & 31)
    reversed_bits = sum((lane >> at & 1) << 4 - at for at in range(5))  # as an FFT wants them
    return lane & (_HALF | low) | reversed_bits >> low.bit_count()


@lanes_model("rocdl.ds_swizzle")
def swizzle(op: Operation, c: Compiler) -> None:
    pattern = c.constant(op.value("offset"))
    if pattern.__class__ is not np.ndarray or len(pattern) > 1:
        raise Unsupported("the pattern of a swizzle must be a constant")
    sources = swizzle_sources(lane_numbers(c), int(pattern[0]) & 0xFFFF)
    c.define(_read_or_zero(c, op.value("src"), sources))


@lanes_model("amdgpu.swizzle_bitmode")
def swizzle_by_masks(op: Operation, c: Compiler) -> None:
    sources = _by_masks(lane_numbers(c), *map(op.get, ("and_mask", "or_mask", "xor_mask")))
    c.define(_read_or_zero(c, op.value("src"), sources))


def _addressed_lane(op: Operation, c: Compiler) -> Register:
    """On gfx10 and gfx11 each half of a wave of 64 keeps to itself."""
    span = _HALF if c.chip.generation in (10, 11) else c.chip.lanes
    lane = c.integer("and", c.integer("lshr", op.value("index"), 2, 32), span - 1, 32)
    return c.integer("add", lane, (lane_numbers(c) & -span).astype(np.uint32), 32)


@lanes_model("rocdl.ds_bpermute")
def pull(op: Operation, c: Compiler) -> None:
    c.define(_read_or_zero(c, op.value("src"), _addressed_lane(op, c)))


def _push(lanes: Lanes, value: Datum, target: Datum) -> Datum:
    """Of several that send to one lane, the highest wins."""
    size, threads = lanes.workgroup.wave_size, lanes.threads
    senders = np.full(len(lanes.mask) + size, _NOWHERE)
    targets = threads - threads % size + lanes.known(target, "the lane to send to")
    np.maximum.at(senders, targets, lane_ids(lanes)[threads])
    senders = senders[: len(lanes.mask)]
    return where(senders >= 0, from_lane(lanes, value, senders), uniform(0, 32))


@lanes_model("amdgcn.ds.permute")
def push(op: Operation, c: Compiler) -> None:
    c.define(c.run(_push, op.value("src"), _addressed_lane(op, c)))


# Between rows of 16


def _permuted(c: Compiler, value: Operand, source: Operand, old: Operand) -> Register:
    op = c.op
    is_amdgpu = op.definition.dialect == "amdgpu"
    names = ("fetch_inactive", "bound_ctrl") if is_amdgpu else ("fi", "boundControl")
    reads_inactive, gives_zero = map(op.get, names)
    otherwise = None if reads_inactive else zero(op.operands[0].type) if gives_zero else old
    return c.run(_read, value, source, otherwise)


def _from_row(
    c: Compiler, value: Operand, column: Operand, old: Operand, crosses: bool
) -> Register:
    row = (lane_numbers(c) & -_ROW ^ _ROW * crosses).astype(np.uint32)
    return _permuted(c, value, c.integer("add", c.integer("and", column, 15, 32), row, 32), old)


@lanes_model("rocdl.permlanex16 amdgcn.permlane16")
def permute_by_table(op: Operation, c: Compiler) -> None:
    old, value, low, high = op.operands
    lane = lane_numbers(c).astype(np.uint32)
    column = c.integer("lshr", c.pure(where, lane % _ROW < 8, low, high), lane % 8 * 4, 32)
    c.define(_from_row(c, value, column, old, "x16" in op.name))


@lanes_model("rocdl.permlane16.var rocdl.permlanex16.var")
def permute_by_lane(op: Operation, c: Compiler) -> None:
    old, value, column = op.operands
    c.define(_from_row(c, value, column, old, "x16" in op.name))


@lanes_model("amdgpu.permlane_var")
def permute_by_selector(op: Operation, c: Compiler) -> None:
    value, column = op.operands
    c.define(_from_row(c, value, column, value, op.get("cross")))


@lanes_model("rocdl.permlane16.swap rocdl.permlane32.swap")
def swap_rows(op: Operation, c: Compiler) -> None:
    """The odd rows of the first operand change places with the even rows of the second."""
    (first, second), lane = op.operands, lane_numbers(c)
    row = _ROW if "16" in op.name else _HALF
    is_odd = lane & row != 0
    c.define(
        [
            c.pure(where, is_odd, _permuted(c, second, lane ^ row, first), first),
            c.pure(where, is_odd, second, _permuted(c, first, lane ^ row, second)),
        ]
    )


@lanes_model("amdgpu.permlane_swap")
def read_next_row(op: Operation, c: Compiler) -> None:
    value = op.value("src")
    c.define(_permuted(c, value, lane_numbers(c) ^ op.get("row_length"), value))


@lanes_model("amdgcn.permlane64")
def read_other_half(op: Operation, c: Compiler) -> None:
    c.define(c.run(from_lane, op.value("src"), lane_numbers(c) ^ _HALF))
