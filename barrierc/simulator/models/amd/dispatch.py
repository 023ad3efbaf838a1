"""What the runtime tells a kernel of its launch, in memory. HIP's `blockDim` reads it there."""

from __future__ import annotations

import struct

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.launch import Launch
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.models import model
from barrierc.simulator.runtime.compiler import Compiler


def _dimensions(launch: Launch) -> int:
    return max([axis + 1 for axis in range(3) if launch.grid[axis] * launch.block[axis] > 1] or [1])


def _implicit_arguments(launch: Launch) -> bytes:
    """Of code object version 5. The remainders, offsets and service buffers are all zero."""
    fields = *launch.grid, *launch.block, _dimensions(launch), launch.shared_bytes or 0
    return struct.pack("<3I3H46xH54xI132x", *fields)


def _packet(launch: Launch) -> bytes:
    """It has the grid's size in threads."""
    threads = [count * size % (1 << 32) for count, size in zip(launch.grid, launch.block)]
    return struct.pack("<2xH3H2x3I40x", _dimensions(launch), *launch.block, *threads)


_RECORDS = {
    "amdgcn.implicitarg.ptr": ("the implicit arguments", _implicit_arguments),
    "amdgcn.dispatch.ptr": ("the dispatch packet", _packet),
}


@model(*_RECORDS)
def launch_record(op: Operation, c: Compiler) -> None:
    name, encode = _RECORDS[op.name]
    data = encode(c.launch)
    buffer = Buffer(name, len(data), contents=np.frombuffer(data, np.uint8).copy())
    c.define(c.pointer_to(c.machine.buffers.declare(data, lambda: buffer)))
