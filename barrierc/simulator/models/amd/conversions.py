"""Conversions to and from the small floats, which travel packed in words."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.dialects.amdgpu.conversions import scale_place
from barrierc.dialects.rocdl import rocdl
from barrierc.dialects.rocdl.scale_places import SCALE_PLACES
from barrierc.ir.builtin.shaped import element_of, lane_count, total_bits, vector
from barrierc.ir.builtin.types import F16, I8, bit_width
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.semantics.softfloat import TOWARD_ZERO
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model
from barrierc.simulator.models.amd.formats import format_named, part_of, power_of_two, unpacked
from barrierc.simulator.models.amd.lanes import lane_numbers
from barrierc.simulator.models.unmodelled import leave_uncomputed
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.exchanges import from_lane
from barrierc.simulator.values.constants import zero
from barrierc.simulator.values.numbers import Array, dtype_of, float_info, uniform
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.rounding import rounded, widened
from barrierc.simulator.values.unknown import (
    Datum,
    concatenated,
    elementwise,
    rearranged,
    stacked,
)

_MODE, _SCHEDULING_MODE = 1, 26  # hardware registers
_CLAMPS_BIT, _REPLAY_BIT = 23, 25  # of the first
_SELECTORS: Final = ("byteSel", "wordSel", "srcSelIndex", "srcLoHiSel", "dstSelIndex", "dstLoHiSel")
_CONVERSIONS: Final = [name for name in rocdl.load_all().ops if ".cvt." in f".{name}"]


def _clamping(lanes: Lanes) -> Array:
    """Whether each thread's wave has set FP16_OVFL."""
    return lanes.workgroup.state("FP16_OVFL", lambda: np.zeros((len(lanes.mask), 1), bool))


def _set_clamping(lanes: Lanes, value: Datum) -> None:
    lanes.require_certain()
    _clamping(lanes)[lanes.threads, 0] = lanes.known(value, "the mode") & 1


@model("amdgcn.s.setreg")
def set_register(op: Operation, c: Compiler) -> None:
    field = op.get("field")
    register, first, width = field & 63, field >> 6 & 31, (field >> 11 & 31) + 1
    if (register, first, width) == (_MODE, _CLAMPS_BIT, 1):
        c.run(_set_clamping, op.value("value"))
    elif register != _SCHEDULING_MODE and (register, first, width) != (_MODE, _REPLAY_BIT, 1):
        raise Unsupported(f"bit {first} of the hardware register {register} is not modelled")


def _factor(c: Compiler, op: Operation) -> Operand:
    """Only the exponent of an f32 scale counts."""
    if "scale" not in op.definition.operands:
        return np.ones((1, 1))
    decode = elementwise(lambda scale: power_of_two(scale.view(np.uint32) >> 23 & 255))
    return c.pure(lambda scale: stacked([decode(scale)]), op.value("scale"))


def _define(
    c: Compiler, part: Register, element: Type, count: int, old: Value | None, index: int
) -> None:
    """The result has `count` new elements as its `index`th run, and the rest from `old`."""
    result = c.op.result.type
    whole = vector(total_bits(result) // bit_width(element), element)
    if (index + 1) * count > whole.shape[0]:
        raise Unsupported(f"{result} has no part {index}")
    if whole.shape[0] > count:
        rest = zero(whole) if old is None else unpacked(c, old, element)[0]

        def insert(part: Datum, rest: Datum) -> Datum:
            before = rearranged(lambda a: a[:, : index * count], rest)
            return concatenated(
                [before, part, rearranged(lambda a: a[:, (index + 1) * count :], rest)]
            )

        part = c.pure(insert, part, rest)
    c.define(c.pure(caster(whole, result), part))


def _widen(c: Compiler, small: Register, factor: Operand, element: Type) -> Register:
    dtype = dtype_of(element)
    return c.pure(elementwise(lambda a, factor: rounded(widened(a) * factor, dtype)), small, factor)


def _narrow(c: Compiler, sources: list[Value], element: Type, seed: Value | None) -> Register:
    """Several sources are interleaved. A seed's bits are added below the last bit that is kept."""
    dtype, info = dtype_of(element), float_info(dtype_of(element))
    parts = [unpacked(c, each, element_of(each.type))[0] for each in sources]

    def interleave(*parts: Array) -> Array:
        both = np.stack(np.broadcast_arrays(*parts), -1)
        return both.reshape(len(both), -1)

    def convert(numbers: Array, factor: Array, clamps: Array, seeds: Array) -> Array:
        exact = widened(numbers) / factor
        if seed is not None:
            unit = np.ldexp(1.0, np.maximum(np.frexp(exact)[1] - 1, info.minexp) - info.nmant)
            exact = np.copysign(np.floor(abs(exact) / unit + seeds / 2.0**32) * unit, exact)
        if clamps.any():
            largest = float(info.max)
            exact = np.where(clamps & np.isfinite(exact), exact.clip(-largest, largest), exact)
        return rounded(exact, dtype)

    numbers = c.pure(lambda *parts: rearranged(interleave, *parts), *parts)
    seeds = uniform(0)[None] if seed is None else c.pure(stacked, [seed])
    clamps = c.run(lambda lanes: _clamping(lanes).copy())
    return c.pure(elementwise(convert), numbers, _factor(c, c.op), clamps, seeds)


def _selector(op: Operation, *names: str) -> int:
    return next((int(op.get(name)) for name in names if name in op.definition.attributes), 0)


@model(*[name for name in _CONVERSIONS if not name.startswith("rocdl.cvt.scale.")])
def convert(op: Operation, c: Compiler) -> None:
    """The name ends with the format converted to and the one converted from."""
    if op.name.endswith("pkrtz"):
        pair = c.pure(stacked, list(op.operands))
        c.define(c.pure(elementwise(lambda a: rounded(a, dtype_of(F16), TOWARD_ZERO)), pair))
        return
    target, source = [format_named(c, name) for name in op.name.split(".")[-2:]]
    fields = dict(zip(op.definition.operands, op.operands))
    old = fields.get("old") or fields.get("oldVdst")
    seed = fields.get("seed", fields.get("srcB")) if ".sr." in op.name else None
    sources = [each for name, each in fields.items() if name[:3] == "src" and each is not seed]
    if bit_width(source) < bit_width(target):
        count = 1 if old else lane_count(op.result.type) or 1
        small = part_of(c, sources[0], source, count, _selector(op, *_SELECTORS[:4]))
        wide = _widen(c, small, _factor(c, op), target)
        _define(c, wide, target, count, old, _selector(op, "dstLoHiSel"))
        return
    count = sum(lane_count(each.type) or 1 for each in sources)
    if seed is not None and count > 1:
        leave_uncomputed(
            op, c, Unsupported("the random bits of several roundings are not modelled")
        )
    else:
        _define(
            c, _narrow(c, sources, target, seed), target, count, old, _selector(op, *_SELECTORS)
        )


@model("amdgpu.ext_packed_fp8 amdgpu.scaled_ext_packed")
def extend(op: Operation, c: Compiler) -> None:
    source, count = op.value("source"), lane_count(op.result.type) or 1
    small, wide = element_of(source.type), element_of(op.result.type)
    part = part_of(c, source, small, count, op.get("index"))
    _define(c, _widen(c, part, _factor(c, op), wide), wide, count, None, 0)


@model("amdgpu.packed_trunc_2xfp8 amdgpu.packed_stoch_round_fp8 amdgpu.packed_scaled_trunc")
def truncate(op: Operation, c: Compiler) -> None:
    """A pair that lacks its second element gets a zero."""
    fields, small = op.definition.operands, element_of(op.result.type)
    sources = [each for name in fields if name.startswith("source") for each in op.group(name)]
    seed = op.value("stochiasticParam") if "stochiasticParam" in fields else None
    part, count = _narrow(c, sources, small, seed), 1 if seed else 2
    if sum(lane_count(each.type) or 1 for each in sources) < count:
        part = c.pure(concatenated, [part, zero(vector(1, small))])
    index = _selector(op, "wordIndex", "storeIndex", "index")
    _define(c, part, small, count, op.optional("existing"), index)


@model(
    "amdgpu.scaled_ext_packed_matrix",
    *[name for name in _CONVERSIONS if name.startswith("rocdl.cvt.scale.")],
)
def extend_matrix(op: Operation, c: Compiler) -> None:
    """Sixteen lanes have the scales of both halves of the wave, in one byte or in two."""
    source, scale = op.operands
    if op.definition.dialect == "amdgpu":
        small, place = element_of(source.type), scale_place(op.signature)
    else:
        small, selector = format_named(c, op.name.rpartition(".")[2]), op.get("scaleSel")
        if selector not in SCALE_PLACES[bit_width(small)]:
            leave_uncomputed(op, c, Unsupported(f"the scale selector {selector} is not modelled"))
            return
        place = SCALE_PLACES[bit_width(small)][selector]
    lane = lane_numbers(c)
    to_upper_half = (place.block_size == 16) + (bit_width(small) < 8)
    bytes = (place.byte + lane // 16 % 2 * to_upper_half)[:, None]

    def pick(scales: Datum) -> Datum:
        picked = rearranged(lambda a: np.take_along_axis(a, bytes, 1), scales)
        return elementwise(power_of_two)(picked)

    scales = c.run(from_lane, unpacked(c, scale, I8)[0], place.first_lane + lane % 16)
    elements = unpacked(c, source, small)[0]
    c.define(_widen(c, elements, c.pure(pick, scales), element_of(op.result.type)))
