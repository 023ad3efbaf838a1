"""The special registers that do not say where a thread is."""

from __future__ import annotations

from typing import Final

from barrierc.hardware.address_spaces import Memory
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.models import model
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.numbers import uniform

_SREG: Final = "nvvm.read.ptx.sreg."
_RESERVED: Final = "the shared memory that the driver reserves"
_RESERVED_BYTES: Final = 1024
_RESERVED_PARTS: Final = {
    "begin": 0,
    "0": 0,
    "1": 64,
    "end": _RESERVED_BYTES,
    "cap": _RESERVED_BYTES,
}


@model(f"{_SREG}dynamic.smem.size")
def dynamic_shared_size(op: Operation, c: Compiler) -> None:
    size, source = c.launch.shared_bytes, "the size of dynamic shared memory"
    if size is None and not c.machine.allows_unknown:
        raise Unsupported(f"{source} is not known", "pass --shared")
    c.define(
        c.unknown(op.result.type, source, "pass --shared") if size is None else uniform(size, 32)
    )


@model("ptx.reserved_smem_offset")
def reserved_offset(op: Operation, c: Compiler) -> None:
    buffer = c.machine.buffers.declare(
        _RESERVED, lambda: Buffer(_RESERVED, _RESERVED_BYTES, Memory.SHARED)
    )
    pointer = c.integer("add", c.pointer_to(buffer), _RESERVED_PARTS[op.get("part")])
    c.define(c.pure(resizing("trunc", 64, 32), pointer))
