"""Finds what runs beside a launch and shares a buffer with it, which one of the two writes.

That is another launch, a copy, or the host. Each launch is checked alone, so whether their accesses
meet stays open.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Final, NamedTuple

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import INCOMPLETE, Finding
from barrierc.simulator.launch import KernelStart
from barrierc.simulator.memory.address_space import AddressSpace
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.runtime.machine import Machine

_ADVICE: Final = "order them by a token or a wait, unless they keep to separate elements"


class Footprint(NamedTuple):
    """The numbers of the buffers that a launch reads or writes, and of those that it writes."""

    used: set[int]
    written: set[int]


def footprint_in(memory: AddressSpace) -> Footprint:
    """Of the launch that has run on it."""
    buffers = memory.allocations.items()
    written = {at for at, each in buffers if each.is_written or each.is_blurred}
    read = {at for at, each in buffers if each.shadow is not None or each.read_anywhere}
    return Footprint(read | written, written)


class Job(NamedTuple):
    """A launch has a kernel. A copy has none, and nor has an op of the host itself."""

    op: Operation
    kernel: Operation | None = None

    def noun(self) -> str:
        return "launch" if self.kernel else f"'{self.op.name}'"


class Overlaps:
    """Watches one run of host code. `leave_gap` takes a kernel and what is open about it."""

    def __init__(self, host: Machine, leave_gap: Callable[[Operation, Finding], None]) -> None:
        self.host = host
        self.leave_gap = leave_gap
        self._jobs: dict[int, Job] = {}  # by the length of their bit
        self._launches = 0
        self._users: defaultdict[Buffer, int] = defaultdict(int)  # a bit for each job
        self._writers: defaultdict[Buffer, int] = defaultdict(int)
        self._told: set[tuple[Job, Job]] = set()
        host.on_use = lambda op, buffer, writes: self._add(Job(op), buffer, writes)

    def add_launch(self, start: KernelStart, footprint: Footprint) -> None:
        allocations = self.host.addresses.allocations
        self._launches |= self.host.streams.present()[0]
        for at in sorted(footprint.used & allocations.keys()):
            self._add(Job(start.op, start.kernel), allocations[at].buffer, at in footprint.written)

    def _add(self, job: Job, buffer: Buffer, writes: bool) -> None:
        bit, concurrent = self.host.streams.present()
        if not job.kernel:
            concurrent &= self._launches
        if rivals := (self._users if writes else self._writers).get(buffer, 0) & concurrent:
            self._tell(job, self._jobs[rivals.bit_length()], buffer)
        if bit:
            self._jobs[bit.bit_length()] = job
            self._users[buffer] |= bit
            self._writers[buffer] |= bit * writes

    def _tell(self, job: Job, earlier: Job, buffer: Buffer) -> None:
        if (job, earlier) in self._told:
            return
        self._told.add((job, earlier))
        rival = "one" if earlier.noun() == job.noun() else earlier.noun()
        message = f"this {job.noun()} may race on {buffer.name} with an earlier {rival}"
        labels = [(job.op, ""), (earlier.op, f"the earlier {earlier.noun()}")]
        gap = Finding(INCOMPLETE, f"{message}, which nothing waits for", labels, _ADVICE)
        for kernel in dict.fromkeys(filter(None, [job.kernel, earlier.kernel])):
            self.leave_gap(kernel, gap)
