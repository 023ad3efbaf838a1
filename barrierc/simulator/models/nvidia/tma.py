"""TMA: copies between shared memory and a box of a tensor (PTX ISA 5.5, "Tensors")."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from math import prod
from typing import Final, NamedTuple

import numpy as np

from barrierc.ir.builtin.types import BF16, F16, F32, F64, integer
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Cause, Unsupported
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.accesses import rows_of
from barrierc.simulator.models import model
from barrierc.simulator.models.memref.access import element_pointer, memref_type
from barrierc.simulator.models.nvidia.barriers import optional
from barrierc.simulator.models.nvidia.bulk import (
    LOAD_WORDS,
    NO_MULTICAST,
    STORE_WORDS,
    Delivery,
    Write,
    combining,
    take_out,
)
from barrierc.simulator.models.nvidia.copies import report_misuse, require_aligned
from barrierc.simulator.models.nvidia.descriptors import Description, describe
from barrierc.simulator.models.nvidia.mbarriers import barrier_pointer
from barrierc.simulator.models.nvidia.tensor_maps import (
    ALIGNMENT,
    ELEMENT_BITS,
    TensorMap,
    swizzled,
)
from barrierc.simulator.monitor import AccessFlags
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.numbers import Array, signed, uniform, width_of
from barrierc.simulator.values.pointers import whole_allocation
from barrierc.simulator.values.unknown import (
    Datum,
    Unknown,
    code_array,
    marked,
    rearranged,
    sample_of,
    stacked,
    worst_code,
)

_SHARED_ALIGNMENT: Final = 128
_SWIZZLE_PERIOD: Final = 1024
_OPERANDS: Final = "the shared address, the mask or the barrier of a copy"
_UNDESCRIBED: Final = "TMA's accesses to global memory are in bounds and do not race"
_DESCRIBE_IT: Final = 'describe it as a "tensor_map" in a launch file'
_FLOATS: Final = {"f16": F16, "bf16": BF16, "f32": F32, "f32.ftz": F32, "tf32": F32, "f64": F64}
_REDUCTIONS: Final = {"min": "{}min", "max": "{}max", "inc": "uinc_wrap", "dec": "udec_wrap"}
_NAN: Final = np.array([0x7FF7], np.uint16).view(np.uint8)  # as the fill of any float type
_PACKED_GROUP: Final = 16  # elements of 4 or 6 bits, which some types pad to as many bytes


class _Form(NamedTuple):
    """What the op says. `box_bytes` is 0 unless a type states it."""

    mode: str
    box_bytes: int
    is_paired: bool
    reduction: str


@lru_cache(256)
def _swizzle_order(phase: int, size: int, span: int, atom: int) -> Array:
    """For each 16 bytes of a box in shared memory, which of the plain box they are, and back."""
    addresses = phase + np.arange(0, size, ALIGNMENT)
    return np.asarray((swizzled(addresses, span, atom) - phase) // ALIGNMENT)


@lru_cache(256)
def _row_steps(box: tuple[int, ...], steps: tuple[int, ...]) -> Array:
    """For each row of a box, how far it is from the first along each outer dimension."""
    counts = [-(-extent // step) for extent, step in zip(box[1:], steps[1:])]
    places = np.indices(counts[::-1]).reshape(len(counts), prod(counts))[::-1].T
    return places * np.array(steps[1 : len(box)], np.int64)


class _Box:
    """One copy's box, of a tensor map whose box is described.

    Each row that is `inside` the tensor has its bytes `columns` there, at one of `pointers`.
    """

    def __init__(
        self, lanes: Lanes, thread: Array, found: Description, mode: str, coordinates: Datum
    ) -> None:
        assert found.map is not None
        self.lanes, self.thread, self.map = lanes, thread, found.map
        self.code = max(found.code, worst_code(coordinates))
        self.is_placed = found.is_placed
        first, *outer = signed(sample_of(coordinates))[0].tolist()
        is_by_rows = mode != "tile"
        self._validate(found, 2 if is_by_rows else len(outer) + 1, mode)
        map = self.map
        if is_by_rows:
            places = np.array(outer)[:, None]
        else:
            places = np.array(outer, np.int64) + _row_steps(map.box, map.element_strides)
        self.rows, self.size = len(places), len(places) * map.row_bytes
        bits = ELEMENT_BITS[map.element]
        self.group_bytes = _PACKED_GROUP * bits // 8 if "_p" in map.element else ALIGNMENT
        self.shared_bytes = self.size * ALIGNMENT // self.group_bytes
        if not self.code:
            self._place(first * bits // 8, places)

    def _validate(self, found: Description, rank: int, mode: str) -> None:
        map, misuse = self.map, self.lanes.machine.misuse
        if mode.startswith("im2col"):
            raise Unsupported("a copy in im2col mode is not modelled")
        if flaw := "" if found.code else _flaw(map):
            misuse(self.lanes, f"the tensor map in {found.name} is invalid: {flaw}")
        if rank != len(map.box):
            misuse(self.lanes, f"this copy has {rank} dimensions, but its map has {len(map.box)}")
        if mode != "tile" and map.box[1] != 1:
            misuse(self.lanes, f"a copy of four rows needs a box of one, not of {map.box[1]}")
        if map.interleave or map.swizzle == 96 or map.swizzle_atom == 8:
            raise Unsupported("this interleave or swizzle of a tensor map is not modelled")
        if map.row_bytes < map.swizzle and "_p" not in map.element:
            raise Unsupported("a box whose rows are shorter than its swizzle is not modelled")

    def _place(self, start: int, places: Array) -> None:
        map = self.map
        if start % self.group_bytes:
            message = (
                f"a box must start at a multiple of {self.group_bytes} bytes in the tensor's "
                f"rows, but this starts at {start}"
            )
            report_misuse(self.lanes, self.thread, message)
        width = map.shape[0] * ELEMENT_BITS[map.element] // 8
        self.columns = slice(max(-start, 0), min(width - start, map.row_bytes))
        self.width = self.columns.stop - self.columns.start
        self.inside = ((places >= 0) & (places < map.shape[1:])).all(1) & (self.width > 0)
        offsets = places[self.inside] @ np.array(map.strides, np.int64)
        self.pointers = (offsets + (map.address + max(start, 0))).astype(np.uint64)
        self.threads = self.thread.repeat(len(offsets))

    def _anywhere(self) -> Unknown:
        """The pointer to some place in the tensor."""
        address = uniform(self.map.address)
        return Unknown(address, self.code, whole_allocation(address))

    def _swizzled(self, data: Datum, pointer: int) -> Datum:
        """It is its own inverse."""
        map, size = self.map, self.shared_bytes
        if not map.swizzle:
            return data
        order = _swizzle_order(pointer % _SWIZZLE_PERIOD, size, map.swizzle, map.swizzle_atom)
        return rearranged(lambda a: a.reshape(-1, ALIGNMENT).take(order, 0).reshape(1, size), data)

    def read(self, target: int, flags: AccessFlags) -> Datum:
        """Its bytes, as they are to lie in shared memory."""
        lanes, map = self.lanes, self.map
        if self.code:
            if self.is_placed:
                accesses.read(lanes, self.thread, self._anywhere(), ALIGNMENT, flags)
            else:
                lanes.machine.assume(_UNDESCRIBED)
            return _unknown_bytes(lanes, self.shared_bytes, self.code)
        box = accesses.read(lanes, self.threads, self.pointers, max(self.width, 1), flags)
        if len(self.threads) * self.width < self.size:
            data, codes = np.zeros((2, self.rows, map.row_bytes), np.uint8)
            if map.fills_nan:
                data[:] = np.resize(_NAN, map.row_bytes)
            if len(self.threads):
                data[self.inside, self.columns] = sample_of(box)
                codes[self.inside, self.columns] = code_array(box)
            box = marked(data, codes)
        return self._swizzled(rearranged(self._padded, box), target)

    def _padded(self, rows: Array) -> Array:
        if self.group_bytes < ALIGNMENT:
            gap = ALIGNMENT - self.group_bytes
            rows = np.pad(rows.reshape(-1, self.group_bytes), [(0, 0), (0, gap)])
        return rows.reshape(1, -1)

    def write(self, source: int, data: Datum, flags: AccessFlags, reduction: str) -> None:
        """What lies outside the tensor is dropped."""
        lanes, write = self.lanes, _writer(reduction, self.map.element)
        if self.group_bytes < ALIGNMENT:
            raise Unsupported("a store of padded elements is not modelled")
        if not self.code:
            plain = self._swizzled(data, source)
            rows = rearranged(lambda a: a.reshape(self.rows, -1)[self.inside, self.columns], plain)
            if len(self.threads):
                write(lanes, self.threads, self.pointers, rows, flags)
        elif self.is_placed:
            write(lanes, self.thread, self._anywhere(), data, flags)
        else:
            lanes.machine.assume(_UNDESCRIBED)


_flaw: Final = lru_cache(256)(TensorMap.flaw)


def _writer(reduction: str, element: str) -> Write:
    if not reduction:
        return accesses.write
    kind = _REDUCTIONS.get(reduction, reduction).format("f" if element in _FLOATS else element[0])
    return combining(kind, _FLOATS.get(element, integer(ELEMENT_BITS[element])))


def _unknown_bytes(lanes: Lanes, size: int, code: int) -> Unknown:
    start = lanes.machine.time * ALIGNMENT
    sample = lanes.machine.addresses.sample
    return Unknown(sample.take(np.arange(start, start + size), mode="wrap")[None], code)


class _OpaqueBox:
    """Of a tensor map that nobody has described. Only its shared side is followed."""

    def __init__(self, lanes: Lanes, thread: Array, found: Description, size: int) -> None:
        self.lanes, self.thread = lanes, thread
        self.size = self.shared_bytes = size or found.stated_bytes
        self.cause = Cause(f"the tensor behind {found.name}", None, _DESCRIBE_IT)
        if not self.size or not lanes.machine.allows_unknown:
            message = "how much this copies depends on a tensor map that nobody has described"
            raise Unsupported(message, _DESCRIBE_IT)
        if not size:
            lanes.machine.assume(f"a box of {found.name} has {self.size} bytes")
        lanes.machine.assume(_UNDESCRIBED)

    def read(self, target: int, flags: AccessFlags) -> Datum:
        code = self.lanes.machine.addresses.causes.code(self.cause._replace(advice=""))
        return _unknown_bytes(self.lanes, self.size, code)

    def write(self, source: int, data: Datum, flags: AccessFlags, reduction: str) -> None:
        self.lanes.used(data, self.thread)


def _boxes(
    lanes: Lanes, form: _Form, maps: Datum, coordinates: Datum, operands: Sequence[Datum]
) -> Iterator[tuple[Array, _Box | _OpaqueBox, list[int]]]:
    """Each thread's copy, with its other operands, of which the first is the shared address."""
    maps, coordinates = lanes.pick(maps), lanes.used(lanes.pick(coordinates), lanes.threads)
    columns = [lanes.known(each, _OPERANDS) for each in operands]
    require_aligned(lanes, lanes.threads, columns[0], _SHARED_ALIGNMENT, "shared address")
    for at in range(lanes.count):
        row = slice(at, at + 1)
        thread = lanes.threads[row]
        found = describe(lanes, thread, rows_of(maps, row))
        box: _Box | _OpaqueBox
        if found.map is None:
            box = _OpaqueBox(lanes, thread, found, form.box_bytes)
        else:
            box = _Box(lanes, thread, found, form.mode, rows_of(coordinates, row))
        yield thread, box, [int(column[at]) for column in columns]


def _load(lanes: Lanes, form: _Form, maps: Datum, coordinates: Datum, *operands: Datum) -> None:
    for thread, box, (target, barrier, mask) in _boxes(lanes, form, maps, coordinates, operands):
        delivery = Delivery(thread, uniform(target), barrier, mask, form.is_paired)
        delivery.carry_out(lanes, box.size, partial(box.read, target))


def _store(lanes: Lanes, form: _Form, maps: Datum, coordinates: Datum, sources: Datum) -> None:
    for thread, box, (source,) in _boxes(lanes, form, maps, coordinates, [sources]):
        data, flags = take_out(lanes, thread, uniform(source), box.shared_bytes)
        box.write(source, data, flags, form.reduction)


def _operands(op: Operation, c: Compiler, side: str) -> list[Operand]:
    """The form, the tensor map, the coordinates, and the address in shared memory."""
    stated = {name: op.get(name) for name in op.definition.attributes}
    if side in op.definition.operands:
        map, tile = op.value("tensorMapDescriptor"), memref_type(op.value(side))
        shared: Operand = element_pointer(c, op.value(side), [])
        box_bytes = tile.element_count() * width_of(tile.element) // 8
    else:
        map, shared, box_bytes = op.value("tmaDescriptor"), op.value(f"{side}Mem"), 0
    form = _Form(
        stated.get("mode", "tile"),
        box_bytes,
        stated.get("group") == "cta_2",
        stated.get("redKind", ""),
    )
    coordinates = [
        c.pure(resizing("trunc", 64, 32), c.index(each)) for each in op.group("coordinates")
    ]
    return [form, map, c.pure(stacked, coordinates), shared]


@model("nvvm.cp.async.bulk.tensor.shared.cluster.global nvgpu.tma.async.load", **LOAD_WORDS)
def load(op: Operation, c: Compiler) -> None:
    operands = _operands(op, c, "dst")
    operands += barrier_pointer(op, c, "mbar"), optional(op, "multicastMask", NO_MULTICAST)
    c.only_if(optional(op, "predicate"), lambda: c.run(_load, *operands))


@model(
    "nvvm.cp.async.bulk.tensor.global.shared.cta nvvm.cp.async.bulk.tensor.reduce",
    "nvgpu.tma.async.store",
    **STORE_WORDS,
)
def store(op: Operation, c: Compiler) -> None:
    operands = _operands(op, c, "src")
    c.only_if(optional(op, "predicate"), lambda: c.run(_store, *operands))
