"""Makes the values of a function's parameters from what the user gives. The rest is unknown."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import Final, NamedTuple, NoReturn

import numpy as np

from barrierc.dialects.nvvm import TENSOR_MAP_BYTES
from barrierc.hardware.address_spaces import Memory, address_space_of
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, VectorType, element_of, is_number
from barrierc.ir.builtin.types import INDEX, FloatType, FunctionType, OpaqueType
from barrierc.ir.diagnostics import Invalid, suggestion
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Cause, Unsupported, counted
from barrierc.simulator.launching.buffers import GivenBuffers
from barrierc.simulator.launching.by_value import from_bytes, passed_type
from barrierc.simulator.launching.launch_file import MAX_BUFFER_BYTES
from barrierc.simulator.launching.settings import BadSettings, Given, GivenBuffer, Settings
from barrierc.simulator.memory.address_space import pointer_to
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.models.nvidia.tensor_maps import ELEMENT_BITS, TensorMap
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.values.composites import member_count, members_of
from barrierc.simulator.values.constants import array_of
from barrierc.simulator.values.memrefs import MemRef, dense_strides, extent_in_bytes, new_memref
from barrierc.simulator.values.numbers import Array, dtype_of, require_followable, uniform, width_of
from barrierc.simulator.values.unknown import Datum, stacked

DISTINCT: Final = "distinct buffer arguments do not overlap"
_MOST_PASSED_BYTES: Final = 1 << 16  # twice what any chip passes to a kernel
_HANDLES: Final = ("!nvgpu.tensormap.descriptor", "!gpu.async.token", "!spirv.image")
_NOTHING: Final = GivenBuffer()
_TRUTH: Final = {"true": "1", "false": "0"}


class Slot(NamedTuple):
    """A parameter, or a member of one.

    `name` is the input's, `key` says where the user gave it, and `label` names its saved buffer.
    """

    name: str
    key: str
    label: str
    is_member: bool = False
    is_host: bool = False  # it is no parameter at all, but a value that host code computes

    def member(self, index: int) -> Slot:
        return Slot(f"{self.name}.{index}", f"{self.key}[{index}]", self.label, True)

    def advice(self, value: str) -> str:
        if self.is_host:
            return "make the host code that computes it simple enough to follow"
        return "give it in a launch file" if self.is_member else f"pass --arg {self.name}={value}"

    def __str__(self) -> str:
        return f"the host's %{self.name}" if self.is_host else f"the argument %{self.name}"


def parameters_of(function: Operation) -> Sequence[Value]:
    if function.name == "gpu.launch":
        return []
    return function.regions[0].entry.arguments[: len(function.get("function_type").inputs)]


def check_names(settings: Settings, functions: Sequence[Sequence[str]], owner: str) -> None:
    """Each of `functions` is the names of one's parameters."""
    names = list(dict.fromkeys(name for each in functions for name in each))
    most = max(map(len, functions), default=0)
    listing = f"the arguments are: {', '.join(names) or 'none'}"
    for name in settings.arguments:
        if name not in names and name not in map(str, range(most)):
            help = "" if name.isdigit() else suggestion(name, names)
            raise BadSettings(f"no {owner} has an argument '{name}'", help or listing)
    if len(settings.positional) > most:
        given = counted(len(settings.positional), "value")
        raise BadSettings(f"'arguments' has {given}, but the {owner} takes {most}", listing)


def supplied(
    settings: Settings, names: Mapping[Value, str], parameters: Sequence[Value]
) -> dict[Value, tuple[Slot, Given]]:
    """What the settings say of each parameter. A name comes before a position."""
    found = {}
    taken = {names[each] for each in parameters}
    for at, parameter in enumerate(parameters):
        name, position = names[parameter], str(at)
        slot = Slot(name, f"arguments[{at}]", position)
        given = settings.positional[at] if at < len(settings.positional) else None
        keys = [name] if position in taken else [position, name]
        for key in keys:
            if key in settings.arguments:
                slot, given = slot._replace(key=f"argument '{key}'"), settings.arguments[key]
        found[parameter] = slot, given
    return found


class Arguments:
    """It tells `machine` what it assumes."""

    def __init__(self, machine: Machine, buffers: GivenBuffers) -> None:
        self.machine = machine
        self.addresses = machine.addresses
        self.layout = machine.launch.chip.layout
        self.buffers = buffers
        self._members_made = 0

    def parameter(self, parameter: Value, slot: Slot, given: Given) -> Datum:
        """One that is passed by value through a pointer gets the value, and not the pointer."""
        if isinstance(given, (int, float, str)):
            self.machine.assume(f"%{slot.name} is {given}")
        is_size = isinstance(given, (int, str))
        passed = None if is_size else passed_type(parameter)
        if parameter.is_used() and _has_hidden_parts(parameter.type):
            raise Unsupported(f"{slot} has type {parameter.type}, which no launch can pass")
        try:
            if passed is not None and self.layout.size(passed) > _MOST_PASSED_BYTES:
                raise Unsupported(f"{slot} has more than {_MOST_PASSED_BYTES} bytes")
            if passed is not None and members_of(passed) is None:
                return self._members([passed], parameter.type, slot, given)
            return self.value(passed or parameter.type, slot, given)
        except Invalid as fault:
            raise Unsupported(f"{slot} {fault.message}") from None

    def value(self, type: Type, slot: Slot, given: Given) -> Datum:
        require_followable(type)
        members = members_of(type)
        if isinstance(given, GivenBuffer) and given.tensor_map is not None:
            return self._tensor_map(type, slot, given)
        if isinstance(given, GivenBuffer) and given.encode is not None:
            return self._described(type, slot, given, None, given.encode)
        if members is not None:
            return self._members(members, type, slot, given)
        if isinstance(type, MemRefType) and type.ranked:
            return self._memref(type, slot, given)
        if isinstance(type, VectorType) and given is not None and len(type.shape) == 1:
            return stacked(self._members([type.element] * type.shape[0], type, slot, given))
        if address_space_of(type) is not None and not isinstance(type, (VectorType, MemRefType)):
            return self._pointer(type, slot, given)
        if given is None:
            cause = Cause(str(slot), advice=slot.advice("VALUE"))
            return self.addresses.unknown(type, cause)
        return _scalar(type, slot, given)

    def _members(
        self, members: Sequence[Type], type: Type, slot: Slot, given: Given
    ) -> tuple[Datum, ...]:
        given = [] if given is None else given
        self._members_made += len(members)
        if self._members_made > _MOST_PASSED_BYTES:
            raise Unsupported(f"the arguments have more than {_MOST_PASSED_BYTES} members")
        if not isinstance(given, list) or len(given) > len(members):
            _refuse(type, slot, given, f"a list of up to {counted(len(members), 'member')}")
        givens = [*given, *[None] * len(members)]
        if not given and len(set(members)) == 1 and is_number(members[0]):
            return tuple(
                [self.value(each, slot._replace(is_member=True), None) for each in members]
            )
        return tuple(
            [self.value(each, slot.member(at), givens[at]) for at, each in enumerate(members)]
        )

    def _pointer(self, type: Type, slot: Slot, given: Given) -> Datum:
        if isinstance(given, (int, str)):
            given = GivenBuffer(_sizes(slot, given, 1)[0])
        given = _NOTHING if given is None else given
        if not isinstance(given, GivenBuffer):
            _refuse(type, slot, given, 'a buffer, such as {"bytes": 4096} or {"file": "a.npy"}')
        return self._place(Buffer(f"%{slot.name}", given.size), type, slot, given)

    def _place(self, buffer: Buffer, type: Type, slot: Slot, given: GivenBuffer) -> Array:
        self.machine.assume(DISTINCT)
        if self.machine.launch.chip.memory_of(type) != Memory.SHARED:
            return self.buffers.add(buffer, given, slot.label)[1]
        if given.array is not None:
            _refuse(type, slot, given, "a size, since shared memory starts without contents")
        if prod(self.machine.launch.cluster) > 1:
            raise Unsupported(f"%{slot.name}, an argument in a cluster's memory, is not modelled")
        buffer.memory = Memory.SHARED
        return pointer_to(self.machine.buffers.declare(slot, lambda: buffer))

    def _memref(self, type: MemRefType, slot: Slot, given: Given) -> MemRef:
        if isinstance(given, (list, float)):
            _refuse(type, slot, given, "a buffer, or its sizes")
        is_buffer = isinstance(given, GivenBuffer)
        is_dense = type.layout is None or type.layout.is_identity()
        element_size = self.layout.size(type.element)
        is_typed = not isinstance(type.element, VectorType)  # compilers use vectors as raw words
        if is_buffer and given.array is not None and is_typed:
            _check_dtype(type, slot, given.array, element_size)
        sizes = self._memref_sizes(type, slot, given)
        if sizes is None or (given is None and DYNAMIC in _stated_strides(type)):
            pointer = self._place(Buffer(f"%{slot.name}", None), type, slot, _NOTHING)
            return self._unknown_memref(pointer, type, slot)
        if prod(sizes) > MAX_BUFFER_BYTES:
            raise Unsupported(f"%{slot.name} has more than {MAX_BUFFER_BYTES} elements")
        needed = extent_in_bytes(self.layout, type, sizes)
        memref = new_memref(None, type, [uniform(each) for each in sizes])
        if is_buffer and given.array is not None and not given.array.flags.c_contiguous:
            memref = memref._replace(strides=_array_strides(type, slot, given, element_size))
        elif is_buffer and (_size_of(given) or 0) < needed and _size_of(given) is not None:
            _refuse(type, slot, given, f"{needed} bytes")
        elif DYNAMIC in _stated_strides(type):
            self.machine.assume(f"what the layout of %{slot.name} leaves open is as in a dense one")
        buffer = Buffer(
            f"%{slot.name}", needed, shape=sizes, element_size=element_size if is_dense else 0
        )
        source = given if is_buffer else _NOTHING if given is None else GivenBuffer(needed)
        return memref._replace(base=self._place(buffer, type, slot, source))

    def _memref_sizes(self, type: MemRefType, slot: Slot, given: Given) -> Sequence[int] | None:
        """A buffer without a shape of its rank still tells one size that the type leaves open."""
        sizes: Sequence[int] = type.shape
        if isinstance(given, (int, str)):
            sizes = _sizes(slot, given, type.rank)
        elif given is not None and given.array is not None and given.array.ndim == type.rank:
            sizes = given.array.shape if element_of(type.element) is type.element else sizes
        size = _size_of(given) if isinstance(given, GivenBuffer) else None
        if DYNAMIC in sizes and size is not None:
            rest = prod(each for each in sizes if each != DYNAMIC) * self.layout.size(type.element)
            if list(sizes).count(DYNAMIC) > 1 or not rest or size % rest:
                _refuse(type, slot, given, "an array of its rank")
            sizes = [size // rest if each == DYNAMIC else each for each in sizes]
        if any(stated not in (each, DYNAMIC) for stated, each in zip(type.shape, sizes)):
            _refuse(type, slot, given)
        return None if DYNAMIC in sizes else sizes

    def _unknown_memref(self, pointer: Array, type: MemRefType, slot: Slot) -> MemRef:
        def known(stated: int, what: str) -> Datum:
            advice = slot.advice("x".join("N" * type.rank))
            cause = Cause(f"the {what} of %{slot.name}", advice=advice)
            return self.addresses.unknown(INDEX, cause) if stated == DYNAMIC else uniform(stated)

        sizes = [known(each, "size") for each in type.shape]
        memref = new_memref(pointer, type, sizes)
        if type.layout is None or type.layout.is_identity():
            return memref._replace(strides=dense_strides(sizes))
        return memref._replace(strides=tuple([known(n, "layout") for n in _stated_strides(type)]))

    def _tensor_map(self, type: Type, slot: Slot, given: GivenBuffer) -> Datum:
        described = given.tensor_map
        assert described is not None
        is_aggregate = members_of(type) is not None
        if is_number(type) or isinstance(type, (MemRefType, VectorType)):
            _refuse(type, slot, given)
        if is_aggregate and self.layout.size(type) != TENSOR_MAP_BYTES:
            _refuse(type, slot, given, "a list of its members")
        shape, bits = described.shape, ELEMENT_BITS[described.element]
        dense = TensorMap.row_major(
            0, shape, described.box, described.element, described.swizzle_bytes
        )
        strides = tuple([each * bits // 8 for each in described.strides[-2::-1]]) or dense.strides
        tensor_map = dense._replace(strides=strides, fills_nan=described.fills_nan)
        if flaw := tensor_map.flaw():
            raise BadSettings(f"{slot.key}.tensor_map is not valid: {flaw}")
        needed = shape[-1] * bits // 8 + sum((n - 1) * s for n, s in zip(shape[-2::-1], strides))
        is_view = given.array is not None and not given.array.flags.c_contiguous
        size = _size_of(given)
        if size is not None and size < needed and not is_view:
            raise BadSettings(f"{slot.key} has {size} bytes, but its tensor map spans {needed}")

        def encode(address: int) -> Array:
            return tensor_map._replace(address=address).encode()

        return self._described(type, slot, given, size or needed, encode)

    def _described(
        self,
        type: Type,
        slot: Slot,
        given: GivenBuffer,
        size: int | None,
        encode: Callable[[int], Array],
    ) -> Datum:
        """The descriptor of a tensor, as a value or behind a pointer."""
        buffer = Buffer(f"the tensor of %{slot.name}", size)
        self.machine.assume(DISTINCT)
        _, pointer = self.buffers.add(buffer, given._replace(size=size), slot.label)
        data = encode(int(pointer[0]))
        if address_space_of(type) is None:
            return from_bytes(self.layout, type, data)
        return self.addresses.add(Buffer(f"%{slot.name}", len(data), contents=data))


def _has_hidden_parts(type: Type) -> bool:
    """Whether only the op that makes such a value knows what it consists of."""
    if isinstance(type, MemRefType):
        return not type.ranked
    is_plain = is_number(type) or isinstance(type, VectorType) or member_count(type) is not None
    is_handle = isinstance(type, (FunctionType, OpaqueType)) or str(type).startswith(_HANDLES)
    return not (is_plain or is_handle or address_space_of(type) is not None)


def _size_of(given: GivenBuffer) -> int | None:
    return given.size if given.array is None else given.array.nbytes


def _stated_strides(type: MemRefType) -> Sequence[int]:
    """Those of the layout; none for a dense memref, whose strides follow from its sizes."""
    if type.layout is None or type.layout.is_identity():
        return ()
    return (type.strides_and_offset() or ((DYNAMIC,) * type.rank, 0))[0]


def _array_strides(
    type: MemRefType, slot: Slot, given: GivenBuffer, element_size: int
) -> tuple[Datum, ...]:
    """Of a view, which the memref's layout must be able to express."""
    assert given.array is not None
    steps, stated = given.array.strides, _stated_strides(type)
    fits = len(stated) == len(steps) and all(
        step % element_size == 0 and each in (DYNAMIC, step // element_size)
        for step, each in zip(steps, stated)
    )
    if not fits:
        _refuse(type, slot, given, "an array that is contiguous")
    return tuple([uniform(step // element_size) for step in steps])


def _check_dtype(type: MemRefType, slot: Slot, array: Array, size: int) -> None:
    """A float that NumPy lacks may come as integers or raw bytes of its size."""
    element, kind = element_of(type.element), array.dtype.kind
    if not is_number(element):
        return
    wanted = dtype_of(element)
    if isinstance(element, FloatType):
        is_native = wanted.type in (np.float16, np.float32, np.float64)
        fits = array.dtype == wanted or (not is_native and kind in "iuV")
    else:
        fits = kind in "biu"
    if not fits or array.itemsize != size:
        _refuse(type, slot, GivenBuffer(array=array), f"elements of type {element}")


def _sizes(slot: Slot, given: int | str, count: int) -> list[int]:
    numbers = _integers(slot, given, count)
    if not all(0 <= each <= MAX_BUFFER_BYTES for each in numbers):
        raise BadSettings(f"{slot.key} is a buffer, and cannot be {given}")
    return numbers


def _integers(slot: Slot, given: int | str, count: int) -> list[int]:
    if isinstance(given, int) and count == 1:
        return [int(given)]
    words = _TRUTH.get(str(given).lower(), str(given))
    try:
        numbers = [int(word, 0) for word in (words.split("x") if count > 1 else [words])]
    except ValueError:
        numbers = []
    if len(numbers) != count:
        wanted = "an integer" if count == 1 else f"{count} sizes joined by 'x'"
        raise BadSettings(f"{slot.key} takes {wanted}, not '{given}'")
    return numbers


def _scalar(type: Type, slot: Slot, given: Given) -> Array:
    if not is_number(type) or not isinstance(given, (int, float, str)):
        _refuse(type, slot, given, "a number" if is_number(type) else "null")
    if isinstance(type, FloatType):
        try:
            return array_of([type.format.encode(float(given))], type)
        except (ValueError, OverflowError):
            raise BadSettings(f"{slot.key} takes a float, not '{given}'") from None
    if isinstance(given, float):
        _refuse(type, slot, given, "an integer")
    (number,), width = _integers(slot, given, 1), width_of(type)
    if not width or not -(1 << width >> 1) <= number < 1 << width:
        _refuse(type, slot, given)
    return uniform(number, width)


def _refuse(type: Type, slot: Slot, given: Given, wanted: str = "") -> NoReturn:
    name = "" if f"'{slot.name}'" in slot.key else f" (%{slot.name})"
    message = f"{slot.key}{name} has type {type}, and cannot be {_described(given)}"
    raise BadSettings(message, f"it takes {wanted}" if wanted else "")


def _described(given: Given) -> str:
    if isinstance(given, list):
        return f"a list of {len(given)}"
    if not isinstance(given, GivenBuffer):
        return str(given)
    if given.tensor_map is not None:
        return "a tensor map"
    if given.array is not None:
        return f"an array of {'x'.join([*map(str, given.array.shape), given.array.dtype.name])}"
    return "a buffer" if given.size is None else f"a buffer of {given.size} bytes"
