"""Barriers at which whole warps arrive: the workgroup's, and named and split ones."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple, NoReturn

from barrierc.check.clocks import EXECUTION, Gather, Order, View
from barrierc.check.machine import Machine, block, meet
from barrierc.check.report import MISUSE, Finding, Label, counted, listed
from barrierc.check.threads import Steps, Thread, Warp
from barrierc.check.timeline import ARRIVE, FLIP, WAIT
from barrierc.ir.tree import Operation


class Arrival(NamedTuple):
    op: Operation
    lanes: list[Thread]
    epoch: int  # of the first lane


class Gate:
    """`count` is in warps; None is every warp that has not ended."""

    def __init__(self, machine: Machine, name: str, count: int | None = None) -> None:
        self.machine = machine
        self.name = name
        self.count = count
        self.threads_per_unit = 0  # where the kernel counts in threads
        self.set_up: Operation | None = None
        self.members = machine.warps
        self.previous: Generation | None = None
        self.current = Generation(self, 0)
        machine.on_warp_end.append(self.try_to_open)

    def amount(self, warps: int) -> int:
        return warps * (self.threads_per_unit or 1)

    def arrive(
        self, lanes: list[Thread], op: Operation, release: int, uniform: bool = False
    ) -> Generation:
        """If `uniform`, every member must come to this very op, and none may have ended."""
        generation, t = self.current, lanes[0]
        if t.warp in generation.arrivals:
            first = (generation.arrivals[t.warp].op, "it first arrives here")
            self.refuse(t, op, f"{t.warp} arrives at {self.name} twice before it completes", first)
        self._check_reuse(lanes, op)
        generation.uniform |= uniform
        generation.arrivals[t.warp] = Arrival(op, lanes, t.epoch)
        self.machine.note(t, ARRIVE, op, generation, self.name)
        for lane in lanes:
            lane.publish(generation.gather, release)
            lane.last_sync = op
        return generation

    def _check_reuse(self, lanes: list[Thread], op: Operation) -> None:
        """Unless all warps take part, one that is early could be counted a generation too soon."""
        previous, warp = self.previous, lanes[0].warp
        if previous is None or warp in previous.informed:
            return
        for other, (other_op, others, epoch) in previous.arrivals.items():
            if not any(lane.knows(others[0].number, epoch, EXECUTION) for lane in lanes):
                message = (
                    f"{warp} can arrive at {self.name} before its previous use is complete, "
                    "and be counted in that one"
                )
                labels = [(op, f"{warp} arrives"), (other_op, f"{other} may not have arrived yet")]
                help = "use another barrier, or wait for the previous use first"
                finding = Finding(MISUSE, message, labels, help)
                self.machine.find((MISUSE, self), finding, lanes[0])
                return

    def refuse(self, t: Thread, op: Operation, message: str, *labels: Label) -> NoReturn:
        self.machine.halt(Finding(MISUSE, message, [(op, ""), *labels]), t)

    def expected(self) -> int:
        if self.count is not None:
            return self.count
        arrived = self.current.arrivals
        return sum(w.ended < len(w.lanes) or w in arrived for w in self.members)

    def try_to_open(self) -> None:
        generation = self.current
        arrivals = list(generation.arrivals.values())
        if not arrivals or len(arrivals) < self.expected():
            return
        if generation.uniform:
            position = arrivals[0].lanes[0].position
            same = [t for each in arrivals for t in each.lanes if t.position == position]
            members = [t for warp in self.members for t in warp.lanes]
            if len(same) < len(members):
                whole = "workgroup" if self.members is self.machine.warps else "warp group"
                self.machine.diverge(same, members, f"every thread of the {whole}")
        generation.view = generation.gather.close()
        self.previous, self.current = generation, Generation(self, generation.number + 1)
        if self.machine.timeline is not None:
            text = f"{self.name} opens"
            self.machine.timeline.add("", FLIP, arrivals[-1].op.location, generation, text, 0)
        if generation.then is not None:
            generation.then(generation)
        self.machine.wake_all(generation.waiters)


class Generation:
    """One use of a gate."""

    def __init__(self, gate: Gate, number: int) -> None:
        self.gate = gate
        self.number = number
        self.arrivals: dict[Warp, Arrival] = {}
        self.gather = Gather()
        self.view: View | None = None
        self.uniform = False
        self.waiters: list[Thread] = []
        self.informed: set[Warp] = set()
        self.then: Callable[[Generation], None] | None = None

    def lanes(self) -> list[Thread]:
        lanes = [lane for arrival in self.arrivals.values() for lane in arrival.lanes]
        return sorted(lanes, key=lambda lane: lane.number)

    def state(self) -> str:
        gate = self.gate
        unit = "thread" if gate.threads_per_unit else gate.machine.launch.warp_noun
        expected = counted(gate.amount(gate.expected()), unit)
        return f"{gate.name} has {gate.amount(len(self.arrivals))} of {expected}"

    def labels(self) -> list[Label]:
        gate = self.gate
        if gate.count is None:
            return []
        labels = [] if gate.set_up is None else [(gate.set_up, f"the count is set to {gate.count}")]
        for op in dict.fromkeys(arrival.op for arrival in self.arrivals.values()):
            warps = [warp.number for warp, each in self.arrivals.items() if each.op is op]
            labels.append((op, f"arrived here: {listed(gate.machine.launch.warp_noun, warps)}"))
        return labels

    def hold(self, lanes: list[Thread]) -> None:
        for lane in lanes:
            lane.obstacle = self
        self.waiters += lanes

    def pass_through(self, t: Thread, op: Operation, acquire: int) -> None:
        assert self.view is not None
        t.observe(self.view, acquire)
        self.informed.add(t.warp)
        t.last_sync = op
        t.machine.note(t, WAIT, op, self, self.gate.name)

    def wait(self, t: Thread, op: Operation, acquire: int) -> Steps:
        if self.view is None:
            yield from block(t, op, self, self.waiters)
        self.pass_through(t, op, acquire)


def gate_for(t: Thread, key: Hashable, name: str, count: int | None = None) -> Gate:
    objects = t.machine.objects
    if key not in objects:
        objects[key] = Gate(t.machine, name, count)
    gate: Gate = objects[key]
    return gate


def workgroup_gate(t: Thread) -> Gate:
    return gate_for(t, "workgroup", "the workgroup's barrier")


def cluster_gate(t: Thread, count: int | None = None) -> Gate:
    t.machine.report.assume("the cluster's other workgroups arrive at its barrier")
    return gate_for(t, "cluster", "the cluster's barrier", count)


class Use(NamedTuple):
    """How an op uses a gate. `prepare` sees each warp's lanes just before they arrive."""

    order: Order
    waits: bool = True
    aligned: bool = True
    uniform: bool = False
    prepare: Callable[[Gate, list[Thread], Operation], None] | None = None


def use_gate(t: Thread, op: Operation, gate: Gate, use: Use, offer: object = None) -> Steps:
    """Arrive with the rest of the warp, and perhaps wait. Gives the generation."""
    t.offer = offer
    yield from meet(t, op, (gate, use.waits), partial(_arrive, gate, use), use.aligned)
    generation: Generation = t.variables[gate]
    if use.waits:
        generation.pass_through(t, op, use.order.acquire)
    return generation


def _arrive(gate: Gate, use: Use, lanes: list[Thread], op: Operation) -> bool:
    if use.prepare is not None:
        use.prepare(gate, lanes, op)
    generation = gate.arrive(lanes, op, use.order.release, use.uniform)
    for lane in lanes:
        lane.variables[gate] = generation
    if use.waits:
        generation.hold(lanes)
    gate.try_to_open()
    return use.waits


def wait_at_gate(t: Thread, op: Operation, gate: Gate, acquire: int) -> Steps:
    """The second half of a split barrier. Without an arrival, it waits for the present use."""
    generation: Generation = t.variables.pop(gate, None) or gate.current
    return generation.wait(t, op, acquire)


def named_gate(t: Thread, op: Operation, key: Hashable, count: int) -> Gate:
    """Every warp may set a barrier up, as long as they agree."""
    noun = t.machine.launch.warp_noun
    gate = gate_for(t, key, "the named barrier")
    if not 0 < count <= len(t.machine.warps):
        message = (
            f"a named barrier counts {noun}s, of which the workgroup has "
            f"{len(t.machine.warps)}, but the count is {count}"
        )
        gate.refuse(t, op, message)
    if gate.set_up is not None and gate.count != count and gate.current.arrivals:
        earlier = (gate.set_up, f"it was set to {gate.count} here")
        gate.refuse(t, op, f"the count becomes {count} while the barrier is in use", earlier)
    gate.count, gate.set_up = count, op
    return gate
