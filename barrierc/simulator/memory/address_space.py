"""Gives each buffer its number, and finds what a pointer reaches."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Final, NamedTuple

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.ir.terms import Type
from barrierc.simulator.budget import Budget
from barrierc.simulator.faults import Cause, OutOfBudget
from barrierc.simulator.memory.allocations import WIDEST_UNIT, Allocation, Buffer, sample_contents
from barrierc.simulator.values.composites import members_of
from barrierc.simulator.values.numbers import Array, uniform
from barrierc.simulator.values.packing import packed_size, unpacker
from barrierc.simulator.values.pointers import (
    MOST_ALLOCATIONS,
    OFFSET_BITS,
    RANK_SHIFT,
    base_address,
)
from barrierc.simulator.values.unknown import Causes, Datum, Unknown

_ALIGNMENT: Final = 1024  # the most that a swizzled tile needs


class BufferResource(NamedTuple):
    """AMD's window on a buffer: past `limit` bytes from `base`, reads give 0 and writes vanish."""

    base: int
    limit: int


class AddressSpace:
    """What host code and the kernels that it launches have in common. `seed` picks the samples."""

    def __init__(self, budget: Budget, seed: int = 0) -> None:
        self.budget = budget
        self.seed = seed
        self.causes = Causes()
        self.regions: dict[int, Buffer | BufferResource] = {}
        self.allocations: dict[int, Allocation] = {}  # of the global buffers
        self.symbols: dict[Hashable, Buffer] = {}  # the global buffers that ops declare
        self._resources: dict[BufferResource, int] = {}
        self._last_number = 0
        self._samples_taken = 0

    def _number(self, region: Buffer | BufferResource) -> int:
        self._last_number += 1
        if self._last_number >= MOST_ALLOCATIONS:
            raise OutOfBudget(f"the run makes more than {MOST_ALLOCATIONS} allocations")
        self.regions[self._last_number] = region
        return self._last_number

    def add(self, buffer: Buffer) -> Array:
        """Gives the pointer to its start. A shared or private one is added through a `Window`."""
        buffer.number = self._number(buffer)
        if buffer.memory not in (Memory.SHARED, Memory.TENSOR, Memory.PRIVATE):
            self.allocations[buffer.number] = Allocation(buffer, self.budget)
        return pointer_to(buffer)

    def add_unknown(self, buffer: Buffer) -> Array:
        """The same, for one whose contents nobody has supplied."""
        self.make_unknown(buffer)
        return self.add(buffer)

    def make_unknown(self, buffer: Buffer) -> None:
        cause = Cause(f"the contents of {buffer.name}")
        buffer.initial_code, buffer.sample = self.causes.code(cause), sample_contents(self.seed)

    def unknown(self, type: Type, cause: Cause) -> Datum:
        """A value that all threads hold, with a sample of its own."""
        members = members_of(type)
        if members is not None:
            return tuple([self.unknown(member, cause) for member in members])
        self._samples_taken += WIDEST_UNIT
        at = self._samples_taken + np.arange(packed_size(type))
        data = sample_contents(self.seed).take(at, mode="wrap")
        return Unknown(unpacker(type)(data[None]), self.causes.code(cause))

    def free(self, pointer: int) -> None:
        """A later access through it is out of bounds."""
        allocation = self.allocations.pop(pointer >> OFFSET_BITS, None)
        if allocation is not None:
            del self.regions[allocation.buffer.number]
            if allocation.buffer.contents is None:
                self.budget.hold(-allocation.filled_bytes())

    def resource(self, base: int, limit: int) -> int:
        """The pointer to the start of a buffer resource."""
        resource = BufferResource(base, limit)
        if resource not in self._resources:
            self._resources[resource] = self._number(resource)
        return base_address(self._resources[resource])


def pointer_to(buffer: Buffer) -> Array:
    return uniform(base_address(buffer.number) + buffer.address)


class Window:
    """Gives buffers addresses that fit 32 bits, close together, as descriptors have even fewer."""

    def __init__(self, addresses: AddressSpace, start: int) -> None:
        self.addresses = addresses
        self._end = start
        self._starts = np.zeros(1, np.uint64)
        self._bases = np.zeros(1, np.uint64)  # the first serves addresses before any buffer

    def add(self, buffer: Buffer, reserved: int) -> Array:
        buffer.address = self._end
        self._end += (reserved // _ALIGNMENT + 1) * _ALIGNMENT
        pointer = self.addresses.add(buffer)
        self._starts = np.append(self._starts, uniform(buffer.address))
        self._bases = np.append(self._bases, uniform(base_address(buffer.number)))
        return pointer

    def pointers_at(self, addresses: Array) -> Array:
        """From 64-bit integers. Those that are whole pointers already stay as they are."""
        low = addresses & 0xFFFF_FFFF
        at = self._starts.searchsorted(low & (1 << RANK_SHIFT) - 1, "right") - 1
        is_whole = (addresses >> OFFSET_BITS) - 1 < MOST_ALLOCATIONS
        return np.where(is_whole, addresses, self._bases[at] + low)
