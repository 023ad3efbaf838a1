"""Threads and warps, and how a thread's knowledge passes to others."""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple, Protocol

from barrierc.check.clocks import (
    ALL_MEMORY,
    EVERYTHING,
    NO_MEMORY,
    PROXY,
    SHARED,
    Epochs,
    Gather,
    Order,
    Stamp,
    View,
    epoch_in,
)
from barrierc.check.report import Label, listed
from barrierc.check.values import Datum, Unknown
from barrierc.ir.tree import Operation

if TYPE_CHECKING:
    from barrierc.check.allocations import Allocation
    from barrierc.check.machine import Machine
    from barrierc.check.queues import Queue, Transfer

Steps = Generator[None, None, Datum]  # yields whenever the thread has to wait

# Where a thread is in its run: for each call and loop around it the op's number and the iteration
# (CALLED for a call), then its op's number. Lanes that execute an op together have equal positions.
Position = tuple[int, ...]
CALLED: Final = -1

# Added to an agent, this names the part of its past that its own proxy fence has covered.
FENCED: Final = 1 << 30


class Guess(NamedTuple):
    """A branch on an unknown value, of which the thread takes every side in turn."""

    op: Operation
    cause: Unknown
    side: int = 0


class Manner(NamedTuple):
    """How an access differs from a plain one."""

    guess: Guess | None = None
    transfer: Transfer | None = None
    atomic: bool = False
    narrow: bool = False


PLAIN: Final = Manner()


class Obstacle(Hashable, Protocol):
    """Whatever a thread can wait for."""

    def state(self) -> str: ...

    def labels(self) -> list[Label]: ...


# Runs once for the lanes that meet at an op. True means that it will wake them itself.
Action = Callable[[list["Thread"], Operation], bool | None]


class Thread:
    """Its number is also its agent."""

    def __init__(self, machine: Machine, number: int, warp: Warp, start: View) -> None:
        self.machine = machine
        self.number = number
        self.warp = warp
        self.lane = len(warp.lanes)
        self.epoch = 1
        self.view = start
        self.finished: Epochs = {}  # the copies that it has waited for; replaced, never changed
        self.fenced: dict[tuple[int, bool], Stamp] = {}  # by a release fence's mask and narrowness
        self.unacquired = start  # seen by relaxed reads, and awaiting an acquire fence
        self.unacquired_nearby = start
        self.lds_steps: list[Stamp] = []  # in lockstep, its past before each LDS access
        self.vector_accesses = 0  # which share a counter with AMD's LDS DMA
        self.queues: dict[str, Queue] = {}
        self.private: list[Allocation] = []
        self.variables: dict[Hashable, Datum] = {}
        self.seen: dict[Hashable, int] = {}  # how far it has followed each barrier or flag
        self.polls: dict[Hashable, Poll] = {}
        self.guesses: list[Guess] = []
        self.manner = PLAIN
        self.fuel = 0
        self.position: Position = ()
        self.live = True
        self.waits_at: Operation | None = None
        self.obstacle: Obstacle | None = None
        self.last_sync: Operation | None = None
        self.last_write: Operation | None = None
        self.action: Action | None = None
        self.offer: Datum = None  # what it brings to a meeting of lanes
        self.result: Datum = None  # and what it takes away

    def __str__(self) -> str:
        launch = self.machine.launch
        if launch.block[0] == launch.thread_count:
            return f"thread {self.number}"
        axes = range(3 if launch.block[2] > 1 else 2)
        return f"thread {tuple(launch.thread_id(self.number, axis) for axis in axes)}"

    def knows(self, agent: int, epoch: int, clock: int) -> bool:
        return (
            agent == self.number
            or epoch_in(self.view.clocks[clock], agent) >= epoch
            or self.finished.get(agent, 0) >= epoch
        )

    def knows_fenced(self, agent: int, epoch: int) -> bool:
        """Whether a proxy fence lies between that shared access and now."""
        by_another = epoch_in(self.view.clocks[PROXY], agent) >= epoch
        return by_another or self.knows(agent + FENCED, epoch, SHARED)

    def stamp(self) -> Stamp:
        """Its past so far, which ends the epoch."""
        self.epoch += 1
        return Stamp(self.view, {**self.finished, self.number: self.epoch - 1})

    def publish(self, gather: Gather, release: int, nearby: bool = False) -> None:
        """Arrive. Memory that this does not release is published as of the last release fence."""
        mask = release | NO_MEMORY
        gather.add_view(self.view, mask)
        gather.add_epochs(self.finished, mask)[self.number] = self.epoch
        self.epoch += 1
        if mask != EVERYTHING:
            for (fenced, narrow), stamp in self.fenced.items():
                if fenced & ~mask and (nearby or not narrow):
                    gather.add(stamp, fenced)
            if self.warp.finished:  # a wait on a counter leaves nothing for a fence to do
                gather.add_epochs(self.warp.finished, EVERYTHING)

    def observe(self, view: View, acquire: int, nearby: bool = False) -> None:
        self.view = view.added_to(self.view, acquire | NO_MEMORY)
        if acquire != ALL_MEMORY and nearby:
            self.unacquired_nearby = view.added_to(self.unacquired_nearby, ALL_MEMORY)
        elif acquire != ALL_MEMORY:
            self.unacquired = view.added_to(self.unacquired, ALL_MEMORY)

    def fence(self, order: Order) -> None:
        if order.acquire:
            self.view = self.unacquired_nearby.added_to(self.view, order.acquire)
            if not order.narrow:
                self.view = self.unacquired.added_to(self.view, order.acquire)
        if order.release:
            self.fenced[order.release, order.narrow] = self.stamp()

    def await_for_compiler(self) -> None:
        """Finish the copies that the compiler waits for by itself, at a release."""
        for queue in self.warp.queues.values():
            if queue.engine.awaited_by_compiler:
                self.finished = {**self.finished, queue.agent: queue.started}

    def fence_proxy(self) -> None:
        own = self.stamp().epochs
        covered = {agent + FENCED: epoch for agent, epoch in own.items() if agent < FENCED}
        self.finished = {**self.finished, **covered}
        self.view = self.view.proxy_fenced()

    def guess(self, op: Operation, cause: Unknown) -> bool:
        self.guesses.append(Guess(op, cause))
        self.manner = Manner(self.guesses[-1])
        return True

    def guess_again(self) -> None:
        op, cause, side = self.guesses[-1]
        self.guesses[-1] = Guess(op, cause, side + 1)
        self.manner = Manner(self.guesses[-1])

    def settle(self) -> None:
        self.guesses.pop()
        self.manner = Manner(self.guesses[-1]) if self.guesses else PLAIN

    def poll(self, target: Hashable, op: Operation) -> bool:
        """Note a read of `target`, and tell whether it repeats one that did not satisfy."""
        last, seen = self.polls.get(target), self.seen.get(target, 0)
        streak = last.streak + 1 if last and last.op is op and last.seen == seen else 0
        self.polls[target] = Poll(op, self.position, seen, streak)
        if last is None or last.op is not op:
            return False
        return streak > 2 or _is_next_iteration(last.position, self.position)


class Poll(NamedTuple):
    op: Operation
    position: Position
    seen: int
    streak: int


def _is_next_iteration(before: Position, now: Position) -> bool:
    """Whether only the innermost loop has gone round."""
    at = len(now) - 2
    while at > 0 and now[at] == CALLED:
        at -= 2
    return at > 0 and before[:at] == now[:at] and before[at + 1 :] == now[at + 1 :]


class Meeting:
    """The lanes of `members` wait here for each other. If `aligned`, at one and the same op."""

    def __init__(self, members: Sequence[Thread], action: Action, aligned: bool) -> None:
        self.members = members
        self.action = action
        self.aligned = aligned
        self.lanes: list[Thread] = []

    def absent(self) -> list[Thread]:
        return [lane for lane in self.members if lane.live and lane not in self.lanes]

    def state(self) -> str:
        return f"the warp lacks {named(self.absent())}"

    def labels(self) -> list[Label]:
        return []


class Warp:
    """Also a wave or a subgroup."""

    def __init__(self, number: int, noun: str) -> None:
        self.number = number
        self.noun = noun
        self.lanes: list[Thread] = []
        self.ended = 0
        self.running = 0
        self.parked: list[Thread] = []  # until it is clear which lanes execute their op with them
        self.meetings: dict[Hashable, Meeting] = {}
        self.queues: dict[str, Queue] = {}
        self.finished: Epochs = {}
        self.variables: dict[Hashable, Datum] = {}

    def __str__(self) -> str:
        return f"{self.noun} {self.number}"


def named(threads: Sequence[Thread]) -> str:
    return listed("thread", [thread.number for thread in threads])


def agreeing(threads: Sequence[Thread], verb: str) -> str:
    """Such as "thread 3 waits" or "threads 0-31 wait"."""
    ending = "" if len(threads) > 1 else "es" if verb.endswith("ch") else "s"
    return f"{named(threads)} {verb}{ending}"


def exchange(lanes: Sequence[Thread], order: Order) -> None:
    """Let lanes of one warp learn each other's past."""
    gather = Gather()
    for lane in lanes:
        lane.publish(gather, order.release, True)
    view = gather.close()
    for lane in lanes:
        lane.observe(view, order.acquire, True)
