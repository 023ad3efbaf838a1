"""Tokens, streams and events. They change no result; they tell which jobs may overlap."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Final

from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.numbers import uniform
from barrierc.simulator.values.unknown import Datum, sample_of

# The last argument of each is its stream.
STREAM_CALLS: Final = ("mgpuMemcpy", "mgpuMemset16", "mgpuMemset32", "mgpuMemFree")


def _handles(values: Sequence[Datum]) -> list[int]:
    """One that is not known counts as its sample: distinct arguments are distinct streams."""
    return [int(sample_of(each).flat[0]) for each in values]


def _new_handle(lanes: Lanes) -> Datum:
    return uniform(lanes.machine.streams.new_handle())


def give_token(op: Operation, c: Compiler) -> list[Register]:
    """The op's new token, if it is `async`."""
    tokens = {each: c.run(_new_handle) for each in op.results if each not in c.registers}
    for token, register in tokens.items():
        c.bind(token, register)
    return list(tokens.values())


def _join(lanes: Lanes, later: Datum, earlier: Datum) -> None:
    """A wait of the host that unknown data may skip orders nothing."""
    if later or lanes.speculation is None:
        lanes.machine.streams.join(next(iter(_handles(later)), None), _handles(earlier))


def _begin_job(lanes: Lanes, later: Datum, earlier: Datum) -> None:
    lanes.machine.streams.begin_job(next(iter(_handles(later)), None), _handles(earlier))


@contextmanager
def job(c: Compiler, later: Sequence[Operand], earlier: Sequence[Operand]) -> Iterator[None]:
    """The steps within run after `earlier`, and before `later` ends, or else the host waits."""
    c.run(_begin_job, list(later), list(earlier))
    yield
    c.run(lambda lanes: lanes.machine.streams.end_job())


def transfer(op: Operation, c: Compiler) -> AbstractContextManager[None]:
    """For a copy, fill or release. Without a token it is the host's own work, after a wait."""
    if op.group("asyncToken"):
        return job(c, give_token(op, c), op.group("asyncDependencies"))
    await_dependencies(op, c)
    return nullcontext()


def in_stream(op: Operation, c: Compiler) -> AbstractContextManager[None]:
    """The same for a call, which is a job if it is one of the GPU wrappers."""
    stream = op.operands[-1:]
    return job(c, stream, stream) if op.get("callee") in STREAM_CALLS else nullcontext()


@model("gpu.wait")
def await_dependencies(op: Operation, c: Compiler) -> None:
    """The op's token ends after them; without one, the host waits."""
    c.run(_join, give_token(op, c), list(op.group("asyncDependencies")))


@model("@mgpuStreamCreate @mgpuEventCreate")
def create(op: Operation, c: Compiler) -> None:
    c.define(c.run(_new_handle))


@model("@mgpuStreamSynchronize @mgpuEventSynchronize")
def synchronize(op: Operation, c: Compiler) -> None:
    c.run(_join, [], list(op.operands))


@model("@mgpuStreamWaitEvent")
def wait_for_event(op: Operation, c: Compiler) -> None:
    c.run(_join, list(op.operands[:1]), list(op.operands[1:]))


@model("@mgpuEventRecord")
def record_event(op: Operation, c: Compiler) -> None:
    c.run(lambda lanes, pair: lanes.machine.streams.record(*_handles(pair)), list(op.operands))
