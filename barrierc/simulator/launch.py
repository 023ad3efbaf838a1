"""One start of a kernel, with every size decided."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any, NamedTuple

from barrierc.analysis.kernels import Extent
from barrierc.hardware.chip import Chip
from barrierc.hardware.vendors import AMD
from barrierc.ir.tree import Operation, Value

SINGLE: Extent = (1, 1, 1)


class KernelStart(NamedTuple):
    """What host code asks for at `op`. A size is None where it is not known.

    `given` has the kernel's parameters, or what a `gpu.launch` takes from around it.
    """

    op: Operation
    kernel: Operation
    given: Mapping[Value, Any]
    block: Extent | None = None
    grid: Extent | None = None
    cluster: Extent | None = None
    shared_bytes: int | None = None
    assumptions: Sequence[str] = ()  # that were made on the way here


@dataclass(frozen=True)
class Launch:
    """Host code is a launch of one thread. `shared_bytes` is None where nobody has stated it."""

    kernel: Operation
    chip: Chip
    block: Extent = SINGLE
    grid: Extent = SINGLE
    cluster: Extent = SINGLE
    shared_bytes: int | None = None
    is_host: bool = False

    @property
    def thread_count(self) -> int:
        return prod(self.block)

    @property
    def warp_count(self) -> int:
        return -(-self.thread_count // self.chip.lanes)

    @property
    def lockstep(self) -> bool:
        """Whether the lanes of a wave take every step together."""
        return self.chip.vendor is AMD

    def cluster_origins(self) -> Iterator[Extent]:
        """The first workgroup of each cluster, x fastest."""
        (x, y, z), (dx, dy, dz) = self.grid, self.cluster
        for k in range(0, z, dz):
            for j in range(0, y, dy):
                for i in range(0, x, dx):
                    yield i, j, k

    def cluster_members(self, origin: Extent) -> list[Extent]:
        """In the order of their ranks."""
        places = product(*map(range, self.cluster[::-1]))
        return [(origin[0] + x, origin[1] + y, origin[2] + z) for z, y, x in places]

    def thread_name(self, thread: int) -> str:
        if self.block[0] == self.thread_count:
            return f"thread {thread}"
        axes = range(3 if self.block[2] > 1 else 2)
        return f"thread {tuple(coordinate(thread, self.block, axis) for axis in axes)}"


def coordinate(number: Any, extent: Sequence[int], axis: int) -> Any:
    """Of a linear index, or of an array of them."""
    return number // prod(extent[:axis]) % extent[axis]


def extent_text(extent: Extent) -> str:
    return "x".join(map(str, extent))
