"""Tokens, streams and events. They change no result; they tell which launches may overlap."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.streams import Streams
from barrierc.simulator.values.numbers import uniform
from barrierc.simulator.values.unknown import Datum, sample_of


def streams_of(lanes: Lanes) -> Streams:
    streams: Streams = lanes.machine.objects.setdefault(Streams, Streams())
    return streams


def handles(values: Sequence[Datum]) -> list[int]:
    """One that is not known counts as its sample: distinct arguments are distinct streams."""
    return [int(sample_of(each).flat[0]) for each in values]


def _new_handle(lanes: Lanes) -> Datum:
    return uniform(streams_of(lanes).new_handle())


def give_token(op: Operation, c: Compiler) -> list[Register]:
    """The op's new token, if it is `async`."""
    tokens = {each: c.run(_new_handle) for each in op.results if each not in c.registers}
    for token, register in tokens.items():
        c.bind(token, register)
    return list(tokens.values())


def _join(lanes: Lanes, later: Datum, earlier: Datum) -> None:
    """A wait of the host that unknown data may skip orders nothing."""
    if later or lanes.speculation is None:
        streams_of(lanes).join(next(iter(handles(later)), None), handles(earlier))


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
    c.run(lambda lanes, pair: streams_of(lanes).record(*handles(pair)), list(op.operands))
