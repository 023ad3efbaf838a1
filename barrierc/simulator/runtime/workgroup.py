"""The state of one workgroup: its registers, its memory, and where its threads are."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from barrierc.analysis.kernels import Extent
from barrierc.hardware.address_spaces import Memory
from barrierc.simulator.memory.allocations import Allocation, Buffer
from barrierc.simulator.runtime.blocks import Registers
from barrierc.simulator.runtime.lanes import Lanes, Position, WaitCondition
from barrierc.simulator.sync.clocks import Clocks
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.pointers import RANK_SHIFT

if TYPE_CHECKING:
    from barrierc.simulator.runtime.machine import Machine
    from barrierc.simulator.sync.rendezvous import Rendezvous

T = TypeVar("T")


class ReadyQueue(dict[Position, Lanes]):
    """Lanes that can run. Those that come to the same position merge."""

    def add(self, lanes: Lanes) -> None:
        other = self.setdefault(lanes.position, lanes)
        if other is not lanes:
            other.set_mask(other.mask | lanes.mask)
            other.has_given_up |= lanes.has_given_up
            other.has_turn |= lanes.has_turn


class Suspension(NamedTuple):
    condition: WaitCondition
    is_poll: bool


class Workgroup:
    def __init__(self, machine: Machine, id: Extent, cluster: list[Workgroup]) -> None:
        launch = machine.launch
        self.machine = machine
        self.id = id
        self.cluster = cluster  # by rank, and so with this one in it
        self.rank = len(cluster)
        self.size = launch.thread_count
        self.wave_size = launch.chip.lanes
        self.warp_of: Array = np.arange(self.size) // self.wave_size
        self.registers: Registers = [self]
        self.live: Array = np.ones(self.size, bool)
        self.live_count = self.size
        self.ready = ReadyQueue()
        self.suspended: dict[Lanes, Suspension] = {}
        self.rendezvous: dict[Position, Rendezvous] = {}
        self.clocks = Clocks(self)
        self.last_sync: Array = np.empty(self.size, object)  # all None
        self.on_exit: list[Callable[[Lanes], None]] = []  # told after any threads have ended
        self.allocations: dict[int, Allocation] = {}  # shared and private, by buffer number
        self._objects: dict[Hashable, Any] = {}
        cluster.append(self)

    def __str__(self) -> str:
        return f"workgroup {self.id}"

    def thread_name(self, thread: int) -> str:
        return self.machine.launch.thread_name(int(thread))

    def warp_name(self, warp: int) -> str:
        return f"{self.machine.launch.chip.vendor.warp_noun} {warp}"

    def state(self, key: Hashable, make: Callable[[], T]) -> T:
        """A barrier, a queue, or whatever else models keep for a workgroup; made on first use."""
        if key not in self._objects:
            self._objects[key] = make()
        found: T = self._objects[key]
        return found

    def allocation_of(self, buffer: Buffer) -> Allocation:
        found = self.allocations.get(buffer.number)
        found = found or self.machine.addresses.allocations.get(buffer.number)
        if found is None:
            copies = self.size if buffer.memory == Memory.PRIVATE else 1
            found = self.allocations[buffer.number] = Allocation(
                buffer, self.machine.budget, copies
            )
        return found

    def rank_bits(self, buffer: Buffer) -> int:
        """What a pointer to this workgroup's own copy of a buffer adds to the buffer's address."""
        return self.rank << RANK_SHIFT if buffer.memory == Memory.SHARED else 0

    def suspend(self, lanes: Lanes, condition: WaitCondition, is_poll: bool) -> None:
        condition.waiters.append(lanes)
        self.suspended[lanes] = Suspension(condition, is_poll)

    def resume(self, lanes: Lanes) -> None:
        del self.suspended[lanes]
        self.ready.add(lanes)

    def note_effect(self, lanes: Lanes) -> None:
        """The lanes write or synchronize, which they may not do past an op that others wait at."""
        if self.rendezvous:
            for rendezvous in list(self.rendezvous.values()):
                rendezvous.check_passing(lanes)

    def end(self, lanes: Lanes) -> None:
        """All of these threads exit."""
        lanes.require_certain()
        self.live = self.live & ~lanes.mask
        self.live_count -= lanes.count
        self.machine.changes += 1
        for rendezvous in list(self.rendezvous.values()):
            rendezvous.wake()
        for react in self.on_exit:
            react(lanes)
        lanes.split_off(lanes.mask)

    def release(self) -> None:
        """Free what nothing needs once the whole cluster has ended."""
        for held in (self.registers, self.allocations, self._objects, self.on_exit):
            held.clear()
        self.clocks.release()
