"""The buffers that a kernel declares, each made when it is first wanted."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Final

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.ir.terms import Type
from barrierc.simulator.launch import Launch
from barrierc.simulator.memory.address_space import AddressSpace, Window, pointer_to
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.pointers import OFFSET_BITS
from barrierc.simulator.values.unknown import UNWRITTEN, Datum, Unknown, bounds_of

_NVIDIA_START: Final = 1024  # the system keeps the first bytes of shared memory
_MOST_DYNAMIC: Final = 1 << 17  # addresses set aside for dynamic shared memory of unknown size


class Declarations:
    """If it `starts_unwritten`, reading shared memory before a write gives garbage, and else 0."""

    def __init__(self, launch: Launch, addresses: AddressSpace, starts_unwritten: bool) -> None:
        self.launch = launch
        self.addresses = addresses
        self.starts_unwritten = starts_unwritten
        self.shared = shared = Window(addresses, 0 if launch.lockstep else _NVIDIA_START)
        self._windows = {
            Memory.SHARED: shared,
            Memory.CLUSTER_SHARED: shared,
            Memory.PRIVATE: Window(addresses, _NVIDIA_START),
        }
        self._declared: dict[Hashable, Buffer] = {}

    def declare(self, key: Hashable, make: Callable[[], Buffer]) -> Buffer:
        """One for each key. A global buffer outlasts the launch."""
        buffer = self._declared.get(key) or self.addresses.symbols.get(key)
        if buffer is None:
            buffer = make()
            if buffer.memory in (Memory.SHARED, Memory.TENSOR) and buffer.contents is None:
                buffer.initial_code = UNWRITTEN if self.starts_unwritten else 0
            if buffer.memory in self._windows:
                reserved = _MOST_DYNAMIC if buffer.size is None else buffer.size
                self.addresses.budget.reserve(buffer.name, reserved)
                self._windows[buffer.memory].add(buffer, reserved)
            else:
                self.addresses.add(buffer)
            is_global = buffer.number in self.addresses.allocations
            (self.addresses.symbols if is_global else self._declared)[key] = buffer
        return buffer

    def on_stack(self, buffer: Buffer) -> Array:
        """Points to a new private buffer. The host's is global, so that kernels can reach it."""
        if not self.launch.is_host:
            return pointer_to(self.declare(buffer, lambda: buffer))
        buffer.memory = Memory.GLOBAL
        return self.addresses.add(buffer)

    def dynamic_shared(self) -> Buffer:
        name = "dynamic shared memory"
        return self.declare(name, lambda: Buffer(name, self.launch.shared_bytes, Memory.SHARED))

    def pointer_from(self, address: Datum, type: Type) -> Datum:
        """A 64-bit integer as a pointer of this type."""
        window = self._windows.get(self.launch.chip.memory_of(type))
        if window is None:
            return address
        if address.__class__ is not Unknown:
            return window.pointers_at(address)
        low, high = [
            window.pointers_at(end.view(np.uint64)).view(np.int64) for end in bounds_of(address)
        ]
        is_in_one = ((low >> OFFSET_BITS == high >> OFFSET_BITS) & (low <= high)).all()
        return Unknown(
            window.pointers_at(address.sample), address.codes, (low, high) if is_in_one else None
        )
