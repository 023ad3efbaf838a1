"""Gives each buffer its number, and finds what a pointer reaches."""

from __future__ import annotations

import copy
from collections.abc import Hashable
from typing import Final, NamedTuple

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.ir.terms import Type
from barrierc.simulator.budget import Budget
from barrierc.simulator.faults import Cause, OutOfBudget
from barrierc.simulator.memory.allocations import WIDEST_UNIT, Allocation, Buffer, sample_contents
from barrierc.simulator.runtime.memo import frozen
from barrierc.simulator.values.composites import members_of
from barrierc.simulator.values.numbers import Array, uniform
from barrierc.simulator.values.packing import packed_size, unpacker
from barrierc.simulator.values.pointers import (
    MOST_ALLOCATIONS,
    OFFSET_BITS,
    RANK_SHIFT,
    base_address,
)
from barrierc.simulator.values.unknown import Causes, Datum, Unknown, sample_of

OWN_BUFFERS: Final = "a pointer that is loaded from unknown data leads to a buffer of its own"
_ALIGNMENT: Final = 1024  # the most that a swizzled tile needs


class BufferResource(NamedTuple):
    """AMD's window on a buffer: past `limit` bytes from `base`, reads give 0 and writes vanish."""

    base: int
    limit: int
    stride: int = 0  # for a structured access, to which `limit` counts records


class AddressSpace:
    """What host code and the kernels that it launches have in common."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.sample = sample_contents(0)  # stands for the data that nobody supplied
        self.causes = Causes()
        self.regions: dict[int, Buffer | BufferResource] = {}
        self.allocations: dict[int, Allocation] = {}  # of the global buffers
        self.symbols: dict[Hashable, Buffer] = {}  # the global buffers that ops declare
        self.freed: dict[int, str] = {}  # the names of buffers that are gone
        self._resources: dict[BufferResource, int] = {}
        self._last_number = 0
        self._samples_taken = 0

    def copy(self, budget: Budget, sample: Array) -> AddressSpace:
        """For a launch that leaves this one as it is, and that may take another sample."""
        twin = copy.copy(self)
        twin.budget, twin.sample = budget, sample
        twin.regions, twin.symbols = dict(self.regions), dict(self.symbols)
        twin._resources = dict(self._resources)
        twin.allocations = {at: each.copy(budget) for at, each in self.allocations.items()}
        for allocation in twin.allocations.values():
            allocation.sample = None if allocation.sample is None else sample
        return twin

    def take_symbols(self, twin: AddressSpace) -> None:
        """The global buffers that a launch, which ran on a copy, was the first to use."""
        self._last_number = twin._last_number
        for key in twin.symbols.keys() - self.symbols.keys():
            buffer = self.symbols[key] = twin.symbols[key]
            self.regions[buffer.number] = buffer
            self.allocations[buffer.number] = twin.allocations[buffer.number].copy(self.budget)

    def take_writes(self, twin: AddressSpace) -> set[int]:
        """Those of a launch that ran on a copy. Gives the numbers of the buffers."""
        written = {at for at, each in twin.allocations.items() if each.is_written}
        for number in written & self.allocations.keys():
            self.allocations[number].take_contents(twin.allocations[number])
        return written

    def blur(self, numbers: set[int], code: int) -> None:
        """These buffers may have been written with anything."""
        for number in numbers & self.allocations.keys():
            self.allocations[number].forget_contents(code)

    def numbers_in(self, datum: Datum) -> set[int]:
        """Of the buffers into which any part of a value points."""
        if isinstance(datum, tuple):
            return {number for part in datum for number in self.numbers_in(part)}
        sample = sample_of(datum)
        return set((sample >> OFFSET_BITS).ravel().tolist()) if sample.dtype == np.uint64 else set()

    def begin_launch(self) -> None:
        for allocation in self.allocations.values():
            allocation.begin_launch()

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
        buffer.initial_code, buffer.sample = self.causes.code(cause), self.sample

    def unknown(self, type: Type, cause: Cause) -> Datum:
        """A value that all threads hold, with a sample of its own."""
        members = members_of(type)
        if members is not None:
            return tuple([self.unknown(member, cause) for member in members])
        self._samples_taken += WIDEST_UNIT
        at = self._samples_taken + np.arange(packed_size(type))
        data = self.sample.take(at, mode="wrap")
        return Unknown(unpacker(type)(data[None]), self.causes.code(cause))

    def free(self, pointer: int) -> None:
        """A later access through it is out of bounds."""
        allocation = self.allocations.pop(pointer >> OFFSET_BITS, None)
        if allocation is not None:
            del self.regions[allocation.buffer.number]
            self.freed[allocation.buffer.number] = allocation.buffer.name
            if allocation.buffer.contents is None:
                self.budget.hold(-allocation.filled_bytes())

    def resource(self, base: int, limit: int, stride: int = 0) -> int:
        """The pointer to the start of a buffer resource."""
        resource = BufferResource(base, limit, stride)
        if resource not in self._resources:
            self._resources[resource] = self._number(resource)
        return base_address(self._resources[resource])


def pointer_to(buffer: Buffer) -> Array:
    return frozen(uniform(base_address(buffer.number) + buffer.address))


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
