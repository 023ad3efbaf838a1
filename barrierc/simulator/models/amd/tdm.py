"""TDM transfers, from a descriptor's operands or from the words that it is lowered to."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import gcd, prod
from typing import Final, NamedTuple

import numpy as np

from barrierc.dialects.amdgpu import layouts
from barrierc.dialects.amdgpu.descriptors import COPIES, DESCRIPTORS, contents_of, mode_fault
from barrierc.dialects.amdgpu.layouts import DESCRIPTOR, GATHER, ITERATING, MAX_RANK, WORD, Field
from barrierc.dialects.amdgpu.tdm import mode_of
from barrierc.ir.builtin.attributes import wrap_signed
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I16
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import DIVERGENCE, Finding, Undecided
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.models import model
from barrierc.simulator.models.amd.copies import check_multicast
from barrierc.simulator.models.amd.counters import TDM, count_copy, start_copy
from barrierc.simulator.models.amd.lds_barriers import arrive_after
from barrierc.simulator.models.memref.access import element_of_operands
from barrierc.simulator.monitor import AccessFlags
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.numbers import Array, uniform, width_of
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.pointers import OFFSET_BITS, RANK_SHIFT, whole_allocation
from barrierc.simulator.values.unknown import (
    PERHAPS_GARBAGE,
    Datum,
    Unknown,
    code_array,
    concatenated,
    rearranged,
    sample_of,
    stacked,
    unstacked,
)

_PAD_UNIT: Final = 4  # bytes
_PAST_ANY_LDS: Final = 1 << 20
_ROWS: Final = [field.name for field in layouts.row_fields(16, 16)]
_ADDRESSES: Final = ("lds_address", "global_address", "barrier_address")
_NAMES: Final = (*DESCRIPTOR, *_ROWS)  # an `!amdgpu.tdm_descriptor` is a vector of these
_STARTS: Final = np.cumsum([0, *layouts.GROUP_WORDS]).tolist()


class _Descriptor(NamedTuple):
    """Fields by their names in the layout table, each with its code. Addresses are pointers."""

    lanes: Lanes
    mode: str
    fields: dict[str, int]
    codes: dict[str, int]

    def code(self, *names: str) -> int:
        code = max([self.codes.get(name, 0) for name in names], default=0)
        if code >= PERHAPS_GARBAGE:
            self.lanes.machine.note_garbage(self.lanes, self.lanes.threads[:1], np.array([code]))
        return code

    def known(self, what: str, *names: str) -> list[int]:
        if code := self.code(*names):
            raise Undecided(what, self.lanes.machine.addresses.causes[code])
        return [self.fields.get(name, 0) for name in names]

    def is_set(self, switch: str) -> bool:
        return bool(self.known("the kind of descriptor", switch)[0])

    def tile(self) -> list[int]:
        """Its extents, innermost first. Those beyond its rank are stored as 0."""
        if self.mode == GATHER:
            return self.known("the size of a tile", "tile_dim0", "row_count")
        names = [f"tile_dim{at}" for at in range(MAX_RANK[self.mode])]
        extents = self.known("the size of a tile", *names)
        return extents[: max([at + 1 for at, extent in enumerate(extents) if extent], default=1)]

    def repeats(self) -> Array:
        if self.mode != ITERATING:
            return np.arange(1)
        return np.arange(self.known("the copies", "iteration_count", "lds_increment")[0])


# Descriptors that ops make


@model("amdgpu.make_dma_base amdgpu.make_gather_dma_base")
def base(op: Operation, c: Compiler) -> None:
    ends = ("global", False), ("lds", True)
    c.define([element_of_operands(op, c, end, f"{end}_indices", checked) for end, checked in ends])


def _number(c: Compiler, entry: Value | int) -> Operand:
    if isinstance(entry, Value) and isinstance(entry.type, VectorType):  # a flag for each workgroup
        return c.pure(resizing("zext", 16, 64), c.pure(caster(entry.type, I16), entry))
    return c.index(entry, is_signed=not isinstance(entry, Value) or width_of(entry.type) > 1)


@model(*DESCRIPTORS)
def describe(op: Operation, c: Compiler) -> None:
    if fault := mode_fault(op):
        c.run(c.machine.misuse, f"a descriptor {fault[0]}", fault[1])
    contents = contents_of(op) | {"valid": layouts.VALID, "gather": mode_of(op.signature) == GATHER}
    fields = {name: _number(c, each) for name, each in contents.items() if name not in _ADDRESSES}
    fields["global_address"], fields["lds_address"] = [
        c.member(op.value("base"), at) for at in (0, 1)
    ]
    if "barrier_address" in contents:
        barrier = element_of_operands(op, c, "atomic_barrier_address", "atomic_barrier_indices")
        fields["barrier_address"] = barrier
    if "row_count" in contents:
        indices = op.value("indices")
        rows = c.pure(unstacked, c.pure(resizing("zext", width_of(indices.type), 64), indices))
        fields |= {_ROWS[at]: c.member(rows, at) for at in range(op.type_of("indices").shape[0])}
    c.define(c.pure(stacked, [fields.get(name, uniform(0)) for name in _NAMES]))


def _from_fields(lanes: Lanes, numbers: Sequence[int], codes: Sequence[int]) -> _Descriptor:
    """Values that are known only now may not fit their fields."""
    fields = {name: wrap_signed(number, 64) for name, number in zip(_NAMES, numbers)}
    mode = GATHER if fields["gather"] else ITERATING if fields["iterates"] else layouts.TILED
    descriptor = _Descriptor(lanes, mode, fields, dict(zip(_NAMES, codes)))
    for field in layouts.fields_of(mode):
        is_used = fields[layouts.SWITCHED_BY.get(field.name, "valid")]
        if is_used and field.name not in _ADDRESSES and not descriptor.codes[field.name]:
            _check_field(lanes, field, fields[field.name])
    return descriptor


def _check_field(lanes: Lanes, field: Field, value: int) -> None:
    if fault := field.fault(value):
        lanes.machine.misuse(lanes, f"{field.name} {fault}", field.capacity())


# Descriptors as words


def _from_words(lanes: Lanes, words: Sequence[int], word_codes: Sequence[int]) -> _Descriptor:
    groups = [words[start:end] for start, end in pairwise(_STARTS)]
    mode = layouts.mode_of(groups)
    table = layouts.fields_of(mode)
    if mode == GATHER:
        width = WORD if DESCRIPTOR["wide_indices"].read(groups[0]) else WORD // 2
        count = DESCRIPTOR["row_count"].read(groups[1])
        table += layouts.row_fields(count, width)
    fields = {field.name: field.read(groups[field.group]) for field in table}
    codes = {
        field.name: max([word_codes[_STARTS[field.group] + word] for word, _, _ in field.places()])
        for field in (table if any(word_codes) else ())
    }
    descriptor = _Descriptor(lanes, mode, fields, codes)
    if descriptor.is_set("valid") and mode == ITERATING and not descriptor.code("iteration_count"):
        _check_field(lanes, DESCRIPTOR["iteration_count"], fields["iteration_count"])
    if fields["valid"] and mode == GATHER and count and f"row{count - 1}" not in fields:
        lanes.machine.misuse(lanes, f"a descriptor has no room for {count} indices of {width} bits")
    # The barrier's field is too narrow to tell which workgroup of a cluster it is in.
    fields["barrier_address"] |= lanes.workgroup.rank << RANK_SHIFT
    addresses = np.array([fields["lds_address"], fields["barrier_address"]], np.uint64)
    pointers = lanes.machine.buffers.shared.pointers_at(addresses)
    fields["lds_address"], fields["barrier_address"] = pointers.tolist()
    return descriptor


# Transfers


class _Pieces(NamedTuple):
    """A tile in pieces of `size` bytes: where each is in LDS, and in the tensor if it is inside."""

    size: int
    lds: Array
    memory: Datum
    is_inside: Array


def _origins(offsets: Array, limits: Sequence[int], strides: Sequence[int]) -> list[Array]:
    """The coordinates of the elements at which the repeats of a copy start."""
    origins = [np.zeros_like(offsets) for _ in limits]
    for at in sorted(range(1, len(limits)), key=lambda at: -strides[at]):
        if limits[at] > 1 and strides[at]:
            origins[at], offsets = np.divmod(offsets, strides[at])
    return [offsets, *origins[1:]]


def _pieces(descriptor: _Descriptor, tile: Sequence[int], is_padded: bool) -> _Pieces:
    """Where the tensor's side is unknown, the whole tile may lie anywhere in its allocation."""
    fields, rank, repeats = descriptor.fields, len(tile), descriptor.repeats()
    element, lds = descriptor.known("an address in LDS", "element_size", "lds_address")
    extents, steps = [f"tensor_dim{at}" for at in range(rank)], [f"stride{at}" for at in range(4)]
    rows = _ROWS[: tile[1]] if descriptor.mode == GATHER else []
    code = descriptor.code(
        "global_address", "global_increment", *extents, *steps[: rank - 1], *rows
    )
    limits = [fields[name] for name in extents]
    strides = [1, *[fields[name] for name in steps[: rank - 1]]]
    starts, lds_step = repeats * fields.get("global_increment", 0), fields.get("lds_increment", 0)
    origins = _origins(starts, limits, strides)
    interval, gap = descriptor.known("the padding", "pad_interval", "pad_amount")
    interval, gap = (interval * _PAD_UNIT, gap * _PAD_UNIT) if is_padded else (0, 0)

    widths = np.clip(limits[0] - origins[0], 0, tile[0]).tolist()
    run = gcd(tile[0], lds_step, interval // element, *widths)  # elements in a piece
    shape = len(repeats), *tile[:0:-1], tile[0] // run
    descriptor.lanes.machine.budget.spend(prod(shape))
    repeat, *places = np.indices(shape).reshape(len(shape), -1)
    places = [places[-1] * run, *places[-2::-1]]
    at = (np.arange(len(repeat)) % prod(shape[1:]) * run + repeat * lds_step) * element
    at = lds + (at + at // interval * gap if interval else at)
    if code:
        first = uniform(fields["global_address"])
        memory = Unknown(first + (at - lds).astype(np.uint64), code, whole_allocation(first))
        return _Pieces(run * element, at, memory, np.ones(len(at), bool))
    if rows:
        places[1] = np.array([fields[name] for name in rows])[places[1]]
    inside = [origin[repeat] + each < limit for origin, each, limit in zip(origins, places, limits)]
    is_inside = np.logical_and.reduce(inside)
    offsets = starts[repeat] + sum(each * stride for each, stride in zip(places, strides))
    memory = fields["global_address"] + offsets[is_inside] * element
    return _Pieces(run * element, at, memory.view(np.uint64), is_inside)


def _move(descriptor: _Descriptor, thread: Array, flags: AccessFlags, loads: bool) -> None:
    """A load fills what lies outside the tensor with zeros. A store skips it, and has no gaps."""
    lanes, tile = descriptor.lanes, descriptor.tile()
    if not prod(tile):
        return
    if prod(tile) > _PAST_ANY_LDS:
        what = f"copies a tile of {prod(tile)} elements, which no LDS holds"
        accesses.report_out_of_bounds(lanes, thread, None, what)
        return
    size, lds, memory, is_inside = _pieces(descriptor, tile, loads and descriptor.is_set("pads"))
    lds, threads = lds.view(np.uint64), thread.repeat(np.count_nonzero(is_inside))

    def with_zeros(found: Array) -> Array:
        whole = np.zeros((len(lds), size), found.dtype)
        whole[is_inside] = found
        return whole

    if loads:
        data = rearranged(with_zeros, accesses.read(lanes, threads, memory, size, flags))
        accesses.write(lanes, thread.repeat(len(lds)), lds, data, flags)
    elif len(threads):
        data = accesses.read(lanes, threads, lds[is_inside], size, flags)
        accesses.write(lanes, threads, memory, data, flags)


def _check_uniform(lanes: Lanes, numbers: Array, codes: Array, firsts: Array, waves: Array) -> None:
    leaders = firsts[waves]
    differs = ((numbers != numbers[leaders]) & (codes == 0) & (codes[leaders] == 0)).any(1)
    if differs.any():
        last = differs.nonzero()[0][-1]
        one, other = map(lanes.workgroup.thread_name, lanes.threads[[leaders[last], last]])
        message = (
            f"a TDM descriptor must be the same for the whole wave, but {one} and {other} differ"
        )
        finding = Finding(DIVERGENCE, message, [(lanes.op, "")])
        lanes.machine.find((DIVERGENCE, lanes.op), finding, lanes, lanes.threads[:1])


def _transfer(lanes: Lanes, decode: Callable[..., _Descriptor], loads: bool, value: Datum) -> None:
    """A null descriptor copies nothing and arrives nowhere, but takes its place on the counter."""
    queues, rows = start_copy(lanes, TDM), lanes.pick(value)
    numbers, codes = sample_of(rows), code_array(rows)
    _, firsts, waves = np.unique(lanes.workgroup.warp_of[lanes.threads], True, True)
    _check_uniform(lanes, numbers, codes, firsts, waves)
    for first in firsts.tolist():
        descriptor = decode(lanes, numbers[first].tolist(), codes[first].tolist())
        thread = lanes.threads[first : first + 1]
        if descriptor.is_set("valid"):
            check_multicast(lanes, *descriptor.known("the mask of workgroups", "workgroup_mask"))
            _move(descriptor, thread, queues.flags, loads)
            if descriptor.is_set("arrives"):
                (barrier,) = descriptor.known("the barrier's address", "barrier_address")
                arrive_after(lanes, thread, barrier, queues)
        elif loads:
            tile = lanes.machine.addresses.regions.get(
                descriptor.fields["lds_address"] >> OFFSET_BITS
            )
            if isinstance(tile, Buffer):
                lanes.machine.empty_copies[lanes.workgroup.allocation_of(tile)] = lanes.op
    count_copy(lanes, TDM)


@model(
    *COPIES,
    *COPIES.values(),
    counts="transfers: one for the wave, on the tensor counter and at its atomic barrier",
    orders="the transfer before a wait on the counter, or a poll that sees the barrier's phase end",
)
def transfer(op: Operation, c: Compiler) -> None:
    if op.name in COPIES:
        c.run(_transfer, _from_fields, "load" in op.name, op.value("desc"))
    else:
        words = c.pure(concatenated, op.operands[: len(layouts.GROUP_WORDS)])
        c.run(_transfer, _from_words, "load" in op.name, words)
