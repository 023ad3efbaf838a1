"""Images of one level. An image is the pointer to its texels, which lie row by row.

A texel outside it reads as zero, and a write to one is dropped.
"""

from __future__ import annotations

from math import prod
from typing import Final

import numpy as np

from barrierc.dialects.spirv.types import ImageType, SampledImageType
from barrierc.ir.builtin.shaped import lane_count, vector
from barrierc.ir.builtin.types import I64, integer
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.address_space import pointer_to
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.memory.typed import loader, storer
from barrierc.simulator.models import model
from barrierc.simulator.models.spirv.composites import part_of, vector_of
from barrierc.simulator.models.spirv.texels import texel_of
from barrierc.simulator.models.unmodelled import leave_uncomputed
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import comparison, resizing
from barrierc.simulator.values.numbers import Array, dtype_of, shape_of, width_of
from barrierc.simulator.values.pointers import OFFSET_BITS, displaced
from barrierc.simulator.values.unknown import Datum, concatenated, elementwise, rearranged, select

_AXES: Final = {"Dim1D": 1, "Buffer": 1, "Dim2D": 2, "Rect": 2, "Dim3D": 3}
_ASSUMED_EXTENTS: Final = {1: (1 << 16,), 2: (1024, 1024), 3: (16, 256, 256)}  # outermost first
_OFFSETS: Final = frozenset({"Offset", "ConstOffset"})
_SAMPLED_APART: Final = "nothing writes an image while it is sampled"


def _rank(image: ImageType) -> int:
    """A layer, or a cube's face, is a further axis."""
    return _AXES[image.dim] + (image.arrayed == "Arrayed") if image.dim in _AXES else 3


def blank_image(name: str, type: Type) -> Buffer:
    """For an image or a sampler that nobody has given."""
    image = type.image if isinstance(type, SampledImageType) else type
    if not isinstance(image, ImageType):
        return Buffer(name, 0)
    shape, size = _ASSUMED_EXTENTS[min(_rank(image), 3)], texel_of(image).size
    return Buffer(name, prod(shape) * size, shape=shape, element_size=size)


def _extents(lanes: Lanes, handle: Datum, image: ImageType) -> Array:
    """Innermost first. A given array has an axis for each, and perhaps one for the channels."""
    rank, size, machine = _rank(image), texel_of(image).size, lanes.machine
    found = np.ones((len(lanes.mask), rank), np.uint64)
    for threads, (address,) in lanes.distinct("the image", handle):
        buffer = machine.addresses.regions.get(address >> OFFSET_BITS)
        if not isinstance(buffer, Buffer):
            raise Unsupported("an image that no binding holds is not modelled")
        shape = buffer.shape[:rank] if rank > 1 else [(buffer.size or 0) // size]
        if len(shape) < rank or prod(shape) * size != buffer.size or not buffer.size:
            help = f"give a file of {rank} axes, whose texels have {size} bytes"
            raise Unsupported(f"{buffer.name} is not known to have the shape of an image", help)
        if buffer.contents is None:
            machine.assume(f"the image {buffer.name} has {'x'.join(map(str, shape[::-1]))} texels")
        found[threads] = shape[::-1]
    return found


def _lane(c: Compiler, numbers: Value, axis: int) -> Register:
    lane = part_of(c, numbers, numbers.type, [axis] if shape_of(numbers.type) else [])
    return c.pure(resizing("sext", width_of(numbers.type), 64), lane)


def _texel(
    c: Compiler, handle: Value, image: ImageType, *terms: Value
) -> tuple[Register, Register]:
    """The pointer to the texel at the sum of some coordinates, and whether there is one."""
    if image.sampling != "SingleSampled":
        raise Unsupported("an image with several samples is not modelled")
    extents, rank = c.run(_extents, handle, image), _rank(image)
    index, is_inside = c.index(0), c.register(np.ones(1, bool))
    for axis in reversed(range(rank)):
        extent, place = part_of(c, extents, vector(rank, I64), [axis]), c.index(0)
        for term in terms:
            if axis < lane_count(term.type):
                place = c.integer("add", place, _lane(c, term, axis))
        is_inside = c.integer("and", is_inside, c.pure(comparison("ult", I64), place, extent), 1)
        place = c.integer("umin", place, c.integer("sub", extent, 1))
        index = c.integer("add", c.integer("mul", index, extent), place)
    return c.pure(displaced, handle, c.integer("mul", index, texel_of(image).size)), is_inside


def _stored_type(image: ImageType) -> Type:
    texel = texel_of(image)
    return vector(texel.channels, integer(texel.channel.width))


def _require_first_level(c: Compiler, level: Value) -> None:
    def require(lanes: Lanes, levels: Datum) -> None:
        if lanes.known(levels, "the level of an image").any():
            raise Unsupported("the further levels of an image are not modelled")

    c.run(require, level)


@model("spirv.ImageRead spirv.ImageFetch")
def read(op: Operation, c: Compiler) -> None:
    image, type, flags = op.type_of("image"), op.result.type, op.get("image_operands") or set()
    arguments, channel = list(op.group("operand_arguments")), texel_of(image).channel
    if "Lod" in flags:
        _require_first_level(c, arguments.pop(0))
    offsets = arguments[:1] if flags & _OFFSETS else []
    pointer, is_inside = _texel(c, op.value("image"), image, op.value("coordinate"), *offsets)
    bits = c.run(loader(c.layout, _stored_type(image)), pointer, is_inside)
    channels = c.pure(elementwise(lambda bits: channel.decode(bits, dtype_of(type))), bits)
    defaults = np.array([[0, 0, 0, 1]], dtype_of(type))[:, texel_of(image).channels :]
    count, shape = lane_count(type), shape_of(type)

    def filled(channels: Datum) -> Datum:
        whole = concatenated([channels, defaults])
        return rearranged(lambda a: a[:, :count].reshape(-1, *shape), whole)

    c.define(c.pure(filled, channels))


@model("spirv.ImageWrite")
def write(op: Operation, c: Compiler) -> None:
    image = op.type_of("image")
    texel, picks = (
        texel_of(image),
        np.arange(texel_of(image).channels) % lane_count(op.type_of("texel")),
    )
    pointer, is_inside = _texel(c, op.value("image"), image, op.value("coordinate"))
    channels = c.pure(
        lambda value: rearranged(lambda a: a[:, picks], vector_of(value)), op.value("texel")
    )
    bits = c.pure(elementwise(texel.channel.encode), channels)
    c.run(storer(c.layout, _stored_type(image)), pointer, bits, is_inside)


@model("spirv.ImageTexelPointer")
def texel_pointer(op: Operation, c: Compiler) -> None:
    """An atomic outside the image goes to a texel that nothing else uses."""
    image = op.type_of("image").pointee
    pointer, is_inside = _texel(c, op.value("image"), image, op.value("coordinate"))
    spare = c.machine.buffers.declare(op, lambda: Buffer("no texel", texel_of(image).size))
    c.define(c.pure(select, is_inside, pointer, pointer_to(spare)))


@model("spirv.ImageQuerySize spirv.ImageQuerySizeLod")
def size(op: Operation, c: Compiler) -> None:
    image, type = op.type_of("image"), op.result.type
    for level in op.operands[1:]:
        _require_first_level(c, level)
    faces = np.array([1, 1, 6 if image.dim == "Cube" else 1], np.uint64)[: lane_count(type)]

    def sizes(extents: Array) -> Array:
        return (
            (extents[:, : len(faces)] // faces).astype(dtype_of(type)).reshape(-1, *shape_of(type))
        )

    c.define(c.pure(sizes, c.run(_extents, op.value("image"), image)))


@model(
    "spirv.ImageSampleExplicitLod spirv.ImageSampleImplicitLod spirv.ImageGather",
    "spirv.ImageSampleDrefExplicitLod spirv.ImageSampleProjExplicitLod spirv.ImageDrefGather",
    "spirv.ImageSampleProjDrefExplicitLod spirv.ImageSampleProjDrefImplicitLod",
)
def sample(op: Operation, c: Compiler) -> None:
    leave_uncomputed(op, c, Unsupported("a sampler is not modelled: no launch file describes one"))
    c.machine.assume(_SAMPLED_APART)
