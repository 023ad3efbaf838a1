"""Puts the buffers that the user gives into an address space."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds

from barrierc.hardware.address_spaces import Memory
from barrierc.simulator.launching.settings import BadSettings, Given, GivenBuffer, Settings
from barrierc.simulator.memory.address_space import AddressSpace, pointer_to
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.values.numbers import Array


class Placed(NamedTuple):
    """An array that the user gave, and the one that the kernel works on."""

    given: Array
    working: Array
    buffer: Buffer


class GivenBuffers:
    """Arrays are copied, unless `in_place`. Those that overlap become one buffer either way.

    A buffer that has a size and no contents holds zeros if `zeroed`, and else unknown data.
    """

    def __init__(
        self,
        addresses: AddressSpace,
        settings: Settings,
        zeroed: bool = False,
        in_place: bool = False,
    ) -> None:
        self.addresses = addresses
        self.zeroed = zeroed
        self.in_place = in_place
        self.placed: dict[str, Placed] = {}  # by the label under which it is saved
        givens = (*settings.positional, *settings.arguments.values(), *settings.bindings.values())
        givens += tuple(settings.push_constants)
        self._spans = _merged(byte_bounds(each) for each in _arrays_in(givens) if each.size)
        self._buffers: dict[tuple[int, int], Buffer] = {}

    def add(self, buffer: Buffer, given: GivenBuffer, label: str) -> tuple[Buffer, Array]:
        """`buffer` has the name and the shape. Gives the one that is used, and a pointer."""
        array = given.array
        if array is None:
            is_zeroed = self.zeroed and given.size is not None
            add = self.addresses.add if is_zeroed else self.addresses.add_unknown
            return buffer, add(buffer)
        low, high = next(
            (span for span in self._spans if span[0] <= array.ctypes.data < span[1] and array.size),
            (array.ctypes.data, array.ctypes.data),
        )
        if (low, high) not in self._buffers or low == high:
            memory = np.ctypeslib.as_array((ctypes.c_uint8 * (high - low)).from_address(low))
            buffer.contents = memory if self.in_place and array.flags.writeable else memory.copy()
            if buffer.size != high - low:
                buffer.size, buffer.shape, buffer.element_size = high - low, (), 0
            self.addresses.add(buffer)
            self._buffers[low, high] = buffer
        buffer, offset = self._buffers[low, high], array.ctypes.data - low
        working = np.ndarray(array.shape, array.dtype, buffer.contents, offset, array.strides)
        labels = (f"{label}.{at}" if at else label for at in range(len(self.placed) + 1))
        self.placed[next(each for each in labels if each not in self.placed)] = Placed(
            array, working, buffer
        )
        return buffer, pointer_to(buffer) + offset

    def bindings(self, settings: Settings) -> dict[int, Buffer]:
        """SPIR-V's, by number."""
        found = {}
        for number, given in settings.bindings.items():
            buffer = Buffer(f"binding {number}", given.size, Memory.GLOBAL)
            if given.array is not None and given.array.flags.c_contiguous:
                buffer.size, buffer.shape = given.array.nbytes, given.array.shape
                buffer.element_size = given.array.itemsize
            found[number], pointer = self.add(buffer, given, str(number))
            if pointer != pointer_to(found[number]):
                raise BadSettings(f"bindings[{number}] starts inside another array")
        return found

    def push_constants(self, settings: Settings) -> list[int | float | None]:
        """With each buffer's address in its place."""
        numbers = list(settings.push_constants)
        for at, given in enumerate(numbers):
            if isinstance(given, GivenBuffer):
                buffer = Buffer(f"the buffer of push constant {at}", given.size)
                numbers[at] = int(self.add(buffer, given, f"push{at}")[1][0])
        return numbers


def _arrays_in(givens: Iterable[Given]) -> Iterator[Array]:
    for given in givens:
        if isinstance(given, list):
            yield from _arrays_in(given)
        elif isinstance(given, GivenBuffer) and given.array is not None:
            yield given.array


def _merged(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for low, high in sorted(spans):
        if merged and low < merged[-1][1]:
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return merged
