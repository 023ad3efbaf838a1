"""Making, editing and finding tensor maps."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Final, NamedTuple

from barrierc.dialects.nvgpu.types import SWIZZLE_BYTES
from barrierc.dialects.nvvm import TENSOR_MAP_BYTES
from barrierc.dialects.nvvm.attributes import case_number
from barrierc.hardware.address_spaces import GLOBAL, Memory
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I32, I64
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import RACE, Finding
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.memory.typed import store_bytes
from barrierc.simulator.models import model
from barrierc.simulator.models.nvidia.tensor_maps import LAYOUT, TensorMap
from barrierc.simulator.monitor import AccessFlags
from barrierc.simulator.names import result_name
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import FULL
from barrierc.simulator.sync.exchanges import first_active, lane_ids, order_warps
from barrierc.simulator.sync.rendezvous import gather_warps
from barrierc.simulator.values.memrefs import MemRef
from barrierc.simulator.values.numbers import Array, uniform, width_of
from barrierc.simulator.values.packing import packer
from barrierc.simulator.values.pointers import OFFSET_BITS, base_address, displaced
from barrierc.simulator.values.unknown import Datum, Unknown, code_array, sample_of, worst_code

_ADDRESS: Final = "the address of a tensor map"
_ELEMENTS: Final = {F16: "f16", BF16: "bf16", F32: "f32", F64: "f64", I32: "s32", I64: "s64"}


def _offset_of(field: str) -> int:
    assert LAYOUT.fields is not None
    return int(LAYOUT.fields[field][1])


_BOX_FIELDS: Final = slice(_offset_of("box_dim"), _offset_of("spare"))
_ADDRESS_FIELD: Final = slice(_offset_of("global_stride"))


# A map that the kernel writes reaches TMA only through a release and an acquire between proxies.


@dataclass
class _Edit:
    op: Operation
    time: int
    is_released: bool


def _edits(lanes: Lanes) -> dict[int, _Edit]:
    """The last one of each map in global memory."""
    edits: dict[int, _Edit] = lanes.machine.objects.setdefault(_Edit, {})
    return edits


def _acquisitions(lanes: Lanes) -> dict[int, int]:
    """When the block last acquired each map."""
    return lanes.workgroup.state(_acquisitions, dict)


def _note_edits(lanes: Lanes, pointers: Datum, is_released: bool) -> None:
    for pointer in lanes.known(pointers, _ADDRESS).tolist():
        _edits(lanes)[pointer] = _Edit(lanes.op, lanes.machine.tick(), is_released)


def _check_acquired(lanes: Lanes, thread: Array, pointer: int, edit: _Edit) -> None:
    if edit.is_released and _acquisitions(lanes).get(pointer, 0) >= edit.time:
        return
    lacking = "acquire" if edit.is_released else "release"
    message = f"this copy may use a stale tensor map: no proxy fence {lacking}s the edit"
    labels = [(lanes.op, ""), (edit.op, "the map is written here")]
    finding = Finding(RACE, message, labels, f"put nvvm.fence.proxy.{lacking} between the two")
    lanes.machine.find((RACE, edit.op), finding, lanes, thread)


@model("nvvm.fence.proxy.release", orders="edits of tensor maps, before an acquire of them")
def release(op: Operation, c: Compiler) -> None:
    def release_edits(lanes: Lanes) -> None:
        for edit in _edits(lanes).values():
            if not edit.is_released:
                edit.is_released, edit.time = True, lanes.machine.tick()

    c.run(release_edits)


@model(
    "nvvm.fence.proxy.acquire nvgpu.tma.fence.descriptor",
    orders="released edits of this tensor map, before the block's copies through it",
)
def acquire(op: Operation, c: Compiler) -> None:
    def acquire_maps(lanes: Lanes, pointers: Datum) -> None:
        for pointer in set(sample_of(lanes.pick(pointers)).tolist()):
            _acquisitions(lanes)[pointer] = lanes.machine.time

    c.run(acquire_maps, op.operands[0])


@model("nvvm.tensormap.replace")
def replace(op: Operation, c: Compiler) -> None:
    field, pointer = op.get("field"), op.value("addr")
    offset = _offset_of(field) + (op.get("ord") or 0) * LAYOUT[field].base.itemsize
    if offset == _offset_of(field) + LAYOUT[field].itemsize:
        return  # no dimension has a fifth stride
    if op.group("new_value"):
        data = c.pure(packer(op.type_of("new_value")), op.value("new_value"))
    else:
        data = c.pure(packer(I32), uniform(case_number(op.signature, "new_value_attr"), 32))
    c.run(store_bytes, c.pure(displaced, pointer, uniform(offset)), data)
    if op.type_of("addr").address_space == GLOBAL:
        c.run(_note_edits, pointer, False)


def _publish(lanes: Lanes, targets: Datum, sources: Datum) -> None:
    """A warp makes one copy, which comes after what each of its lanes did, and before the rest."""
    order_warps(lanes, FULL)
    leaders = lanes.split_off(lane_ids(lanes) == first_active(lanes))
    data = accesses.read(leaders, leaders.threads, leaders.pick(sources), TENSOR_MAP_BYTES)
    accesses.write(leaders, leaders.threads, leaders.pick(targets), data)
    _note_edits(leaders, targets, True)
    lanes.set_mask(lanes.mask | leaders.mask)
    order_warps(lanes, FULL)


@model(
    "ptx.tensormap.cp_fenceproxy",
    counts="the lanes of a warp",
    orders="the copy of the tensor map, before an acquire of it",
)
def publish(op: Operation, c: Compiler) -> None:
    c.wait(gather_warps)
    c.run(_publish, op.value("dst"), op.value("src"))


@model("nvgpu.tma.create.descriptor")
def create(op: Operation, c: Compiler) -> None:
    """A descriptor is the pointer to its map. Of an unknown tensor, it is one nobody described."""
    type, name = op.type_of("tensorMap"), result_name(op, "tensor map")
    width = width_of(type.tensor.element)

    def make(lanes: Lanes, tensor: MemRef, box: tuple[Datum, ...]) -> Array:
        addresses = lanes.machine.addresses
        if worst_code((tensor, box)):
            return addresses.add_unknown(Buffer(name, TENSOR_MAP_BYTES))
        shape, strides, extents = [
            tuple(int(each[0]) for each in numbers[::-1])
            for numbers in (tensor.sizes, tensor.strides, box)
        ]
        made = TensorMap(
            address=int(tensor.base[0]) + int(tensor.offset[0]) * width // 8,
            shape=shape,
            strides=tuple(stride * width // 8 for stride in strides[1:]),
            box=extents,
            element=_ELEMENTS.get(
                type.tensor.element, "b4x16" if width == 4 else f"u{max(width, 8)}"
            ),
            swizzle=SWIZZLE_BYTES.get(type.swizzle, 0),
            fills_nan=type.oob == "nan",
        )
        if flaw := made.flaw():
            lanes.machine.misuse(lanes, f"the driver refuses this tensor map: {flaw}")
        return addresses.add(Buffer(name, TENSOR_MAP_BYTES, contents=made.encode()))

    c.define(c.run(make, op.value("tensor"), list(op.group("boxDimensions"))))


class Description(NamedTuple):
    """What is known of the tensor map at some address.

    `map` is None if nobody has described even its box. Otherwise `code` says why the tensor's
    extents are unknown, if they are, and `is_placed` whether its address is known.
    """

    name: str
    map: TensorMap | None = None
    code: int = 0
    is_placed: bool = False
    stated_bytes: int = 0  # a map's argument may be given the size of its box


_decode: Final = lru_cache(256)(TensorMap.decode)


def describe(lanes: Lanes, thread: Array, pointer: Datum) -> Description:
    """For a copy that this thread starts. `pointer` has one row."""
    address = int(sample_of(pointer)[0])
    buffer = lanes.machine.addresses.regions.get(address >> OFFSET_BITS)
    if pointer.__class__ is Unknown or not isinstance(buffer, Buffer):
        return Description("a tensor map")
    is_whole = buffer.memory == Memory.GLOBAL and address == base_address(buffer.number)
    stated = (buffer.size or 0) if is_whole and buffer.size != TENSOR_MAP_BYTES else 0
    opaque = Description(buffer.name, stated_bytes=stated)
    if 0 < stated < TENSOR_MAP_BYTES and buffer.initial_code:
        return opaque
    edit = _edits(lanes).get(address) if lanes.machine.monitor.is_active else None
    if edit is not None:
        _check_acquired(lanes, thread, address, edit)
    data = accesses.read(lanes, thread, pointer, TENSOR_MAP_BYTES, AccessFlags(silent=not edit))
    codes = code_array(data)[0]
    if codes[_BOX_FIELDS].any():
        return opaque
    found = _decode(sample_of(data).tobytes())
    if found is None:
        lanes.machine.misuse(lanes, f"{buffer.name} holds no tensor map")
    code = int(codes[: _BOX_FIELDS.start].max())
    return Description(buffer.name, found, code, not codes[_ADDRESS_FIELD].any())
