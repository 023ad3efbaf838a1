"""Asynchronous copies.

A copy makes its accesses as soon as it starts, but in the name of an agent of its own. So it
holds its bytes until a wait tells some thread of that agent's epoch; a barrier alone never does.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from barrierc.check import memory, races
from barrierc.check.report import Label, counted
from barrierc.check.threads import Manner, Thread, Warp
from barrierc.check.timeline import DONE
from barrierc.check.values import Datum
from barrierc.ir.tree import Operation

Explanation = tuple[str, list[Label], str]  # the missing edge, places that show it, and help


class Engine(NamedTuple):
    """A kind of queue. `wait` names the op that drains it."""

    name: str
    wait: str
    unit: str = "group"
    by_proxy: bool = False  # goes through NVIDIA's asynchronous proxy
    in_order: bool = False  # each write lands after those that were started before it
    awaited_by_compiler: bool = False  # before the wave's own accesses, and at its release fences


class Transfer:
    """One copy, which is epoch `epoch` of `agent`."""

    def __init__(
        self,
        engine: Engine,
        owner: Thread | Warp,
        agent: int,
        epoch: int,
        explain: Callable[[Transfer, Thread], Explanation],
    ) -> None:
        self.engine = engine
        self.owner = owner
        self.agent = agent
        self.epoch = epoch
        self.explain = explain

    @property
    def name(self) -> str:
        return f"{self.owner}'s {self.engine.name}"

    def why_pending(self, t: Thread) -> Explanation:
        return self.explain(self, t)

    def precedes(self, t: Thread, later: Transfer | None, both_write: bool) -> bool:
        """Whether it is done before an access of `t` even without a wait."""
        if later is None:
            return self.engine.awaited_by_compiler and self.owner is t.warp
        follows = later.agent == self.agent and later.epoch > self.epoch
        return follows and both_write and self.engine.in_order

    def read(self, t: Thread, op: Operation, pointer: Datum, size: int) -> None:
        self._access(t, op, pointer, size, False)

    def write(self, t: Thread, op: Operation, pointer: Datum, size: int) -> None:
        self._access(t, op, pointer, size, True)

    def _access(self, t: Thread, op: Operation, pointer: Datum, size: int, writes: bool) -> None:
        access = (self.agent, self.epoch, op, t, Manner(None, self))
        timeline = t.machine.timeline
        if timeline is not None:
            timeline.add_copy(str(t.warp), self.engine.name, op.location, self, t.epoch, self.epoch)
        if self.engine.by_proxy:
            verb = memory.WRITES if writes else memory.READS
            resolved = memory.resolve(t, op, pointer, size, verb)
            if resolved is None:
                return
            allocation, start = resolved
            if allocation.shared:
                races.check_proxy(allocation, allocation.cells(start, size), access, writes)
        if writes:
            memory.write(t, op, pointer, size, None, access)
        else:
            memory.read(t, op, pointer, size, access)


class Queue:
    """The copies of one thread or wave that one kind of wait covers, oldest first."""

    def __init__(self, engine: Engine, owner: Thread | Warp, agent: int) -> None:
        self.engine = engine
        self.owner = owner
        self.agent = agent
        self.started = 0
        self.finished = 0
        self.groups: list[int] = []  # how many copies had started when each was closed
        self.signals: list[tuple[int, Callable[[Thread], Explanation]]] = []  # at a barrier
        self.last_wait: tuple[Operation, int, int] | None = None  # its count, and `started` then

    def start(self) -> Transfer:
        self.started += 1
        return Transfer(self.engine, self.owner, self.agent, self.started, self._explain)

    def commit(self) -> None:
        self.groups.append(self.started)

    def wait_for_groups(self, threads: Sequence[Thread], op: Operation, leaving: int) -> None:
        leaving %= 1 << 32  # the instruction has no sign
        closed = len(self.groups) - leaving
        self.finish(threads, op, self.groups[closed - 1] if closed > 0 else 0, leaving)

    def finish(self, threads: Sequence[Thread], op: Operation, copies: int, leaving: int) -> None:
        self.finished = max(self.finished, copies)
        self.last_wait = op, leaving, self.started
        for t in threads:
            t.finished = {**t.finished, self.agent: self.finished}
            t.last_sync = op
        if self.started:
            first = threads[0]
            text = f"{self.engine.name}: at most {counted(leaving, self.engine.unit)} left"
            first.machine.note(first, DONE, op, (self.engine, self.started, self.finished), text)

    def _explain(self, transfer: Transfer, t: Thread) -> Explanation:
        engine, owner, number = self.engine, self.owner, transfer.epoch
        for covered, explain in self.signals:
            if covered >= number:
                return explain(t)
        own = t.queues.get(engine.name) or t.warp.queues.get(engine.name)
        for queue in (self, own):
            if queue is not None and queue.last_wait is not None and queue.finished >= number:
                edge = f"a wait tells only {owner} that it is done, and no barrier passes that on"
                label = (queue.last_wait[0], f"this wait covers only {queue.owner}'s own copies")
                return edge, [label], "wait first, then pass a barrier"
        what = f"{engine.name} {number - 1}"
        if engine.unit == "group":
            group = next((at for at, end in enumerate(self.groups) if end >= number), None)
            if group is None:
                return "it is in no committed group, so no wait covers it", [], "commit it first"
            what = f"{engine.name} group {group}"
        if self.last_wait is None or self.last_wait[2] < number:
            help = f"wait for it with {engine.wait}; a barrier alone does not"
            return f"{what} is still pending: nothing has waited for it", [], help
        op, leaving, _ = self.last_wait
        label = (op, f"this wait lets the newest {counted(leaving, engine.unit)} stay pending")
        edge = f"{what} is still pending: the wait leaves {leaving} in flight"
        return edge, [label], "lower the wait's count"


def thread_queue(t: Thread, engine: Engine) -> Queue:
    queue = t.queues.get(engine.name)
    if queue is None:
        machine = t.machine
        if engine not in machine.objects:  # neighbouring threads share a row of the clock
            machine.objects[engine] = machine.new_agents(len(machine.threads))
        queue = t.queues[engine.name] = Queue(engine, t, machine.objects[engine] + t.number)
    return queue


def warp_queue(t: Thread, engine: Engine) -> Queue:
    queues = t.warp.queues
    if engine.name not in queues:
        queues[engine.name] = Queue(engine, t.warp, t.machine.new_agents())
    return queues[engine.name]
