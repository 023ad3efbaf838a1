"""Variables of each storage class: built-ins, bindings, push constants and plain memory."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from typing import Final

import numpy as np

from barrierc.dialects.spirv import memory
from barrierc.dialects.spirv.types import (
    ArrayType,
    ImageType,
    PointerType,
    RuntimeArrayType,
    SampledImageType,
    SamplerType,
    StructType,
    held_types,
    is_composite,
    is_specialized,
    part_count,
)
from barrierc.hardware.address_spaces import Memory
from barrierc.ir.builtin.shaped import lane_count
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Cause, Unsupported, counted
from barrierc.simulator.memory.address_space import pointer_to
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.memory.typed import Codec
from barrierc.simulator.models import model
from barrierc.simulator.models.gpu.ids import BY_AXIS, SCALARS, by_axis, scalar
from barrierc.simulator.models.spirv.composites import vector_of
from barrierc.simulator.models.spirv.constants import keep_defaults, specialized, zero_of
from barrierc.simulator.models.spirv.images import blank_image
from barrierc.simulator.models.spirv.layouts import Placement, measurable, store_of
from barrierc.simulator.models.spirv.promotion import promotion_in
from barrierc.simulator.names import result_name
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.values.composites import array_shape
from barrierc.simulator.values.numbers import Array, dtype_of, uniform, width_of
from barrierc.simulator.values.unknown import Datum, code_array, sample_of

_SAME_BUILT_IN: Final = {
    "EnqueuedWorkgroupSize": "WorkgroupSize",
    "NumEnqueuedSubgroups": "NumSubgroups",
}
_ZERO_BUILT_INS: Final = ("GlobalOffset", "DeviceIndex")
_LANE_MASKS: Final = {
    "SubgroupEqMask": np.equal,
    "SubgroupGeMask": np.greater_equal,
    "SubgroupGtMask": np.greater,
    "SubgroupLeMask": np.less_equal,
    "SubgroupLtMask": np.less,
}
BALLOT_BITS: Final = 128
_PUSH_ADVICE: Final = "give `push_constants` in a launch file"


def ballot_words(flags: Array) -> Array:
    """A row of 128 flags as four words."""
    return np.packbits(flags, 1, "little").view(np.uint32)


def built_in(c: Compiler, name: str, type: Type, axes: Container[int]) -> Register:
    """Only the `axes` that are used, since the kernel's use of them decides which grid is tried."""
    name, width = _SAME_BUILT_IN.get(name, name), width_of(type)
    if name in BY_AXIS:
        parts = [
            by_axis(c, name, axis, width) if axis in axes else uniform(0, width)
            for axis in range(lane_count(type))
        ]
        return c.pure(vector_of, *parts)
    if name in SCALARS:
        return scalar(c, name, width)
    if name in _LANE_MASKS:
        places, lanes = np.arange(BALLOT_BITS), np.arange(c.launch.thread_count) % c.chip.lanes
        flags = _LANE_MASKS[name](places, lanes[:, None]) & (places < c.chip.lanes)
        return c.register(ballot_words(flags))
    if name in _ZERO_BUILT_INS:
        return c.register(zero_of(c, type))
    raise Unsupported(f"the built-in {name} is not modelled")


def _is_open(type: Type) -> bool:
    return isinstance(type, RuntimeArrayType) or any(map(_is_open, held_types(type)))


def _buffer(c: Compiler, name: str, type: Type, where: str) -> Buffer:
    named = measurable(c.launch, type)
    while isinstance(named, StructType) and len(named.members) == 1 and not named.members[0][1]:
        named = named.elements[0]
    size = None if _is_open(type) else Placement(c.launch, type).size()
    return Buffer(name, size, where, *array_shape(c.layout, named))


def _scalars(place: Placement, offset: int = 0) -> Iterator[tuple[int, Type]]:
    """Each with its offset, in the order of their declaration."""
    if not is_composite(place.type):
        yield offset, place.type
    for index in range(part_count(place.type) or 0):
        yield from _scalars(place.part(index), offset + place.offset(index))


def _flat(value: Datum) -> Iterator[Array]:
    if isinstance(value, tuple):
        for part in value:
            yield from _flat(part)
    else:
        yield from value.reshape(-1, 1)


def _fill(c: Compiler, buffer: Buffer, type: Type, numbers: Iterable[Datum]) -> None:
    """With a number for each scalar of the type."""
    contents, codes = np.zeros((2, buffer.size or 0), np.uint8)
    for (offset, each), number in zip(_scalars(Placement(c.launch, type)), numbers):
        codec = Codec(c.layout, each)
        data, part = codec.pack(number), slice(offset, offset + codec.size)
        contents[part], codes[part] = sample_of(data)[0], code_array(data)[0]
    buffer.contents, buffer.content_codes = contents, codes if codes.any() else None


def _push_constant(c: Compiler, index: int, type: Type) -> Datum:
    """A pointer that nobody gives leads to a buffer of its own, as a kernel's argument does."""
    given, name = c.machine.push_constants, f"push constant {index}"
    number = given[index] if index < len(given) else None
    if number is None and isinstance(type, PointerType):
        return c.machine.addresses.add_unknown(Buffer(f"the buffer of {name}", None))
    if number is None:
        return c.machine.addresses.unknown(type, Cause(name, None, _PUSH_ADVICE))
    if isinstance(type, FloatType) and (isinstance(number, float) or abs(number) < 1 << 64):
        return np.array([number], dtype_of(type))
    width = width_of(type)
    if isinstance(number, float) or not -(1 << width - 1) <= number < 1 << width:
        raise Unsupported(f"push_constants[{index}] is {number}, but the kernel takes an {type}")
    return uniform(number, width)


def _push_constants(c: Compiler, name: str, type: Type) -> Buffer:
    """The given numbers go to its scalars in turn."""
    if (_push_constants, type) not in c.machine.objects:
        scalars = list(_scalars(Placement(c.launch, type)))
        if len(c.machine.push_constants) > len(scalars):
            taken = counted(len(scalars), "number")
            raise Unsupported(f"push_constants has more than the {taken} that the kernel takes")
        buffer = _buffer(c, name, type, Memory.CONSTANT)
        _fill(
            c, buffer, type, [_push_constant(c, at, each) for at, (_, each) in enumerate(scalars)]
        )
        c.machine.addresses.add(buffer)
        c.machine.objects[_push_constants, type] = buffer
    found: Buffer = c.machine.objects[_push_constants, type]
    return found


def _binding_of(definition: Operation) -> tuple[int, int | None]:
    return definition.get("descriptor_set") or 0, definition.get("binding")


def given_buffer(c: Compiler, definition: Operation) -> Buffer | None:
    """A launch file's binding is that of the lowest descriptor set that has its number."""
    group, number = _binding_of(definition)
    assert definition.block is not None
    variables = [op for op in definition.block.ops() if op.definition is memory.GLOBAL_VARIABLE]
    groups = [each for each, other in map(_binding_of, variables) if other == number]
    return c.machine.bindings.get(number) if number is not None and group == min(groups) else None


def resource(c: Compiler, definition: Operation, fresh: Buffer, element: int = 0) -> Buffer:
    """Variables with one binding are one buffer. It is `fresh`, and unknown, if none is given."""
    given = given_buffer(c, definition)
    if given is not None and element == 0:
        return given
    is_bound = definition.get("binding") is not None
    key = (definition.parent(), _binding_of(definition), element) if is_bound else definition
    c.machine.addresses.make_unknown(fresh)
    buffer = c.machine.buffers.declare(key, lambda: fresh)
    if buffer is not fresh and fresh.size != buffer.size:
        buffer.size = c.machine.addresses.allocations[buffer.number].capacity = None
    return buffer


def is_descriptor_array(type: PointerType) -> bool:
    """Whether each element is a buffer or an image of its own."""
    pointee = type.pointee
    if type.storage_class not in ("StorageBuffer", "Uniform", "UniformConstant"):
        return False
    return isinstance(pointee, (ArrayType, RuntimeArrayType)) and (
        is_opaque(pointee.element)
        or (isinstance(pointee.element, StructType) and not pointee.stride)
    )


def is_opaque(type: Type) -> bool:
    return isinstance(type, (ImageType, SampledImageType, SamplerType))


def global_named(c: Compiler, address: Operation) -> Operation:
    definition = c.program.symbols.lookup(address, address.get("variable"))
    assert definition is not None
    return definition


def _name(definition: Operation, type: Type) -> str:
    """A GLSL block often has a name where its variable has none."""
    name = definition.get("sym_name")
    if name.startswith("spirv_var_") and isinstance(type, StructType) and type.name:
        return f"the block {type.name}"
    return f"@{name}"


def descriptor(c: Compiler, definition: Operation, type: Type, element: int | None = None) -> Array:
    """The pointer to a buffer or an image, or to an element of an array of them."""
    name = _name(definition, type) + ("" if element is None else f"[{element}]")
    fresh = blank_image(name, type) if is_opaque(type) else _buffer(c, name, type, Memory.GLOBAL)
    return pointer_to(resource(c, definition, fresh, element or 0))


def _own_memory(c: Compiler, definition: Operation, type: PointerType) -> Buffer:
    """Under an explicit layout, all of a workgroup's blocks are one."""
    name, where, pointee = f"@{definition.get('sym_name')}", c.chip.memory_of(type), type.pointee
    buffer = _buffer(c, name, pointee, where)
    if definition.get("initializer") is not None:
        _fill(c, buffer, pointee, _flat(specialized(c, definition.get("initializer"))))
    elif definition.get("zero_initialized"):
        buffer.contents = np.zeros(buffer.size or 0, np.uint8)
    if _is_shared_block(type):
        assert definition.block is not None
        variables = [op for op in definition.block.ops() if op.definition is memory.GLOBAL_VARIABLE]
        blocks = [op.get("type").pointee for op in variables if _is_shared_block(op.get("type"))]
        buffer.size = max(Placement(c.launch, each).size() for each in blocks)
        return c.machine.buffers.declare(_is_shared_block, lambda: buffer)
    return c.machine.buffers.declare(definition, lambda: buffer)


def _is_shared_block(type: PointerType) -> bool:
    pointee = type.pointee
    return (
        type.storage_class == "Workgroup"
        and isinstance(pointee, StructType)
        and pointee.has("Block")
    )


@model("spirv.mlir.addressof")
def address_of(op: Operation, c: Compiler) -> None:
    definition, type = global_named(c, op), op.type_of("pointer")
    if is_specialized(type.pointee):
        keep_defaults(c)
    if definition.get("built_in") is not None or is_descriptor_array(type):
        return  # the load or the access chain stands for it
    if type.storage_class == "Input":
        raise Unsupported("the inputs of a graphics stage are not modelled")
    if type.storage_class == "PushConstant":
        c.define(pointer_to(_push_constants(c, f"@{op.get('variable')}", type.pointee)))
    elif c.chip.memory_of(type) in (Memory.SHARED, Memory.PRIVATE) or definition.get("initializer"):
        c.define(c.pointer_to(_own_memory(c, definition, type)))
    else:
        c.define(descriptor(c, definition, type.pointee))


@model("spirv.Variable")
def variable(op: Operation, c: Compiler) -> None:
    promotion, type = promotion_in(c), op.type_of("pointer").pointee
    initial = op.optional("initializer")
    if op.result in promotion.parts:
        promotion.made[op].register = c.register(initial or zero_of(c, type))
        return
    name = result_name(op, "variable")
    buffer = c.machine.buffers.declare(op, lambda: _buffer(c, name, type, Memory.PRIVATE))
    c.define(pointer_to(buffer))
    if initial is not None:
        c.run(store_of(Placement(c.launch, type)), op.result, initial)
