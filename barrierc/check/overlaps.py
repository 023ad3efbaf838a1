"""Finds launches that nothing orders and that share a buffer, which one of them writes.

Each launch is checked alone, so whether their accesses meet stays open.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Final, NamedTuple

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import INCOMPLETE, Finding
from barrierc.simulator.launch import KernelStart
from barrierc.simulator.memory.address_space import AddressSpace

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


class Overlaps:
    """For one run of host code. `leave_gap` takes a kernel and what is open about it."""

    def __init__(
        self, memory: AddressSpace, leave_gap: Callable[[Operation, Finding], None]
    ) -> None:
        self.memory = memory
        self.leave_gap = leave_gap
        self._launches: list[tuple[Operation, Operation]] = []  # each op, with its kernel
        self._users: defaultdict[int, int] = defaultdict(int)  # a bit for each launch, by buffer
        self._writers: defaultdict[int, int] = defaultdict(int)
        self._told: set[tuple[Operation, Operation]] = set()

    def add(self, start: KernelStart, footprint: Footprint) -> None:
        launch = 1 << len(self._launches)
        self._launches.append((start.op, start.kernel))
        for buffer in sorted(footprint.used & self.memory.allocations.keys()):
            writes = buffer in footprint.written
            if rivals := (self._users if writes else self._writers)[buffer] & start.concurrent:
                self._tell(start, *self._launches[rivals.bit_length() - 1], buffer)
            self._users[buffer] |= launch
            self._writers[buffer] |= launch * writes

    def _tell(self, start: KernelStart, other: Operation, kernel: Operation, buffer: int) -> None:
        if (start.op, other) in self._told:
            return
        self._told.add((start.op, other))
        name = self.memory.allocations[buffer].buffer.name
        message = f"this launch may race on {name} with an earlier one, which nothing waits for"
        labels = [(start.op, ""), (other, "the earlier launch")]
        for each in dict.fromkeys([start.kernel, kernel]):
            self.leave_gap(each, Finding(INCOMPLETE, message, labels, _ADVICE))


def has_branching_order(
    functions: list[Operation], may_repeat: Callable[[Operation], bool]
) -> bool:
    """Whether the text leaves room for launches that overlap: its tokens are no single chain."""
    ops = [op for function in functions for op in function.walk()]
    awaiting = [op for op in ops if "asyncDependencies" in op.definition.operands]
    tokens = [token for op in awaiting for token in op.group("asyncToken")]
    launches = [op for op in awaiting if "asyncObject" in op.definition.operands]
    streams = {op: stream for op in launches for stream in op.group("asyncObject")}
    if not streams and not any(op.results for op in launches):
        return False
    heads = [op for op in awaiting if op in launches or op.group("asyncToken")]
    heads = [op for op in heads if not op.group("asyncDependencies") and op not in streams]
    if len(heads) + len(set(streams.values())) > 1 or any(map(may_repeat, heads)):
        return True
    return any(len(token.use_counts()) > 1 for token in tokens) or any(
        may_repeat(op) and token.op is not None and token.op.block is not op.block
        for op in awaiting
        for token in op.group("asyncDependencies")
    )
