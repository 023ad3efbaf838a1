"""The C library's heap and exits, and the `mgpu` calls that the gpu dialect's host ops become."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.memory.bulk import copy_bytes, fill_bytes
from barrierc.simulator.memory.typed import Codec
from barrierc.simulator.models import model
from barrierc.simulator.models.core.control import fail
from barrierc.simulator.models.host.output import Thread
from barrierc.simulator.models.host.streams import in_stream
from barrierc.simulator.models.memref.access import memref_from
from barrierc.simulator.models.memref.allocation import free, on_heap
from barrierc.simulator.models.memref.copies import fill_elements
from barrierc.simulator.names import result_name
from barrierc.simulator.runtime.compiler import WORKGROUP, Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.constants import zero
from barrierc.simulator.values.numbers import Array, uniform, width_of
from barrierc.simulator.values.unknown import Datum

# Which of each allocator's arguments is the size.
_ALLOCATORS: Final = {
    "malloc": 0,
    "aligned_alloc": 1,
    "_mlir_memref_to_llvm_alloc": 0,
    "_mlir_memref_to_llvm_aligned_alloc": 1,
    "mgpuMemAlloc": 0,
}
_NANOSECONDS: Final = 1e9


def _allocated(op: Operation, c: Compiler, size: Operand) -> Register:
    name = result_name(op, "buffer")

    def allocate(lanes: Lanes, sizes: Datum) -> Array:
        known = lanes.known(sizes, f"the size of {name}").tolist()
        return on_heap(lanes, [Buffer(name, each) for each in known])

    return c.run(allocate, size)


@model(*[f"@{name}" for name in _ALLOCATORS])
def malloc(op: Operation, c: Compiler) -> None:
    c.define(_allocated(op, c, op.operands[_ALLOCATORS[op.get("callee")]]))


@model("@calloc")
def calloc(op: Operation, c: Compiler) -> None:
    size = c.integer("mul", *[c.index(each, False) for each in op.operands])
    c.define(_allocated(op, c, size))
    c.run(fill_bytes, op.result, uniform(0, 8), size)


@model("@free @_mlir_memref_to_llvm_free @mgpuMemFree")
def free_function(op: Operation, c: Compiler) -> None:
    with in_stream(op, c):
        c.run(free, op.operands[0])


def _give_target(op: Operation, c: Compiler) -> None:
    if op.results:
        c.define(op.operands[0])


@model("@memcpy @memmove @mgpuMemcpy")
def memcpy(op: Operation, c: Compiler) -> None:
    with in_stream(op, c):
        c.run(copy_bytes, *op.operands[:3])
    _give_target(op, c)


@model("@memset")
def memset(op: Operation, c: Compiler) -> None:
    target, value, size = op.operands
    c.run(fill_bytes, target, c.pure(resizing("trunc", width_of(value.type), 8), value), size)
    _give_target(op, c)


@model("@mgpuMemset16 @mgpuMemset32")
def fill_words(op: Operation, c: Compiler) -> None:
    target, value, count = op.operands[:3]
    codec, words = Codec(c.layout, value.type), [c.index(count, False)]
    memref = memref_from(c, target, c.index(0), words, [c.index(1)])
    with in_stream(op, c):
        c.run(fill_elements, codec.size, memref, c.pure(codec.pack, value))
    _give_target(op, c)


@model(
    "@mgpuStreamDestroy @mgpuEventDestroy",
    "@mgpuMemHostRegister @mgpuMemHostRegisterMemRef @mgpuSetDefaultDevice",
    "@mgpuMemHostUnregister @mgpuMemHostUnregisterMemRef",
    "@printFlops",  # which writes a speed to standard error
)
def nothing(op: Operation, c: Compiler) -> None:
    if op.results:
        c.define(zero(op.result.type))


@model("@rtclock @nanoTime @_mlir_ciface_nanoTime")
def clock(op: Operation, c: Compiler) -> None:
    """A step takes a nanosecond, so that a run prints the same each time."""

    def now(lanes: Lanes) -> Array:
        steps = lanes.machine.budget.steps
        return np.array([steps / _NANOSECONDS]) if op.get("callee") == "rtclock" else uniform(steps)

    is_open = c.machine.allows_unknown
    c.define(c.unknown(op.result.type, "the clock") if is_open else c.run(now))


@model("@abort")
def abort(op: Operation, c: Compiler) -> None:
    fail(c, lambda lanes: "aborts")


@model("@__assertfail @__assert_fail")
def fail_assertion(op: Operation, c: Compiler) -> None:
    def reason(lanes: Lanes, message: Datum) -> str:
        pointer = int(lanes.known(message, "the message of an assertion")[0])
        return f"fails the assertion: {Thread(lanes, 0).string(pointer)}"

    fail(c, reason, op.operands[0])


@model("@exit")
def exit_program(op: Operation, c: Compiler) -> None:
    def leave(lanes: Lanes, status: Datum) -> None:
        if code := int(lanes.known(status, "the exit status")[0]):
            raise Unsupported(f"the program exits with status {code}")
        lanes.workgroup.end(lanes)

    if not c.launch.is_host:
        raise Unsupported("@exit is for host code only")
    c.run(leave, op.operands[0])
    c.branch(WORKGROUP, [])
