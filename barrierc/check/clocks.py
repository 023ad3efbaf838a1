"""Happens-before, as vector clocks that threads share.

An agent is a thread or a queue of asynchronous copies, and numbers its steps in epochs. A clock
holds the last known epoch of each agent, in immutable rows of 32. Threads that pass a barrier
together end up with the same `View`, and joins are remembered, so a barrier costs each thread a
few look-ups however many there are.
"""

from __future__ import annotations

from typing import Final, NamedTuple

Row = tuple[int, ...]
Clock = dict[int, Row]  # never changed once made
Epochs = dict[int, int]  # by agent

ROW_BITS: Final = 5
COLUMN_MASK: Final = (1 << ROW_BITS) - 1
BLANK: Final[Row] = (0,) * (1 << ROW_BITS)

# A view has a clock for each of these. EXECUTION passes at every rendezvous, the next two only
# from a release to an acquire. PROXY has the shared accesses that a proxy fence has covered.
EXECUTION: Final = 0
SHARED: Final = 1
GLOBAL: Final = 2
PROXY: Final = 3

# Sets of clocks are bit masks.
NO_MEMORY: Final = 1 << EXECUTION
SHARED_MEMORY: Final = 1 << SHARED | 1 << PROXY
GLOBAL_MEMORY: Final = 1 << GLOBAL
ALL_MEMORY: Final = SHARED_MEMORY | GLOBAL_MEMORY
EVERYTHING: Final = NO_MEMORY | ALL_MEMORY


class Order(NamedTuple):
    """The memory that an op releases and acquires; if `narrow`, only within the warp."""

    release: int = 0
    acquire: int = 0
    narrow: bool = False


RELAXED: Final = Order()
FULL: Final = Order(ALL_MEMORY, ALL_MEMORY)


def epoch_in(clock: Clock, agent: int) -> int:
    return clock.get(agent >> ROW_BITS, BLANK)[agent & COLUMN_MASK]


def merged(old: Clock, new: Clock) -> Clock:
    """Gives `new` itself where that already has all of `old`."""
    if old is new or not new:
        return old
    result = new
    for key, row in old.items():
        other = new.get(key)
        if other is not row:
            top = row if other is None else tuple([a if a > b else b for a, b in zip(row, other)])
            if top != other:
                if result is new:
                    result = dict(new)
                result[key] = row if top == row else top
    return result


def advanced(clock: Clock, epochs: Epochs) -> Clock:
    rows: dict[int, list[int]] = {}
    for agent, epoch in epochs.items():
        row = rows.get(agent >> ROW_BITS)
        if row is None:
            row = rows[agent >> ROW_BITS] = list(clock.get(agent >> ROW_BITS, BLANK))
        if row[agent & COLUMN_MASK] < epoch:
            row[agent & COLUMN_MASK] = epoch
    return {**clock, **{key: tuple(row) for key, row in rows.items()}} if rows else clock


class View:
    """What is known to have happened. It never changes, but remembers what was made from it."""

    __slots__ = ("_fenced", "_joins", "_results", "clocks", "includes")

    def __init__(self, clocks: tuple[Clock, ...] = ({},) * 4) -> None:
        self.clocks = clocks
        self.includes: dict[View, int] = {}  # the clocks of other views that this one has all of
        self._joins: dict[tuple[View, int], View] = {}
        self._results: dict[tuple[int, ...], View] = {}
        self._fenced: View | None = None

    def added_to(self, old: View, mask: int) -> View:
        """`old` with this view's clocks of `mask` joined in."""
        view = self._joins.get((old, mask))
        if view is None:
            view = self._joins[old, mask] = self._join(old, mask)
        return view

    def _join(self, old: View, mask: int) -> View:
        included = self.includes.get(old, 0)
        made: dict[tuple[int, int], Clock] = {}
        clocks = list(old.clocks)
        for index, new in enumerate(self.clocks):
            if mask >> index & 1:
                pair = id(clocks[index]), id(new)
                if pair not in made:
                    made[pair] = new if included >> index & 1 else merged(clocks[index], new)
                clocks[index] = made[pair]
        return self._results.setdefault(tuple(map(id, clocks)), View(tuple(clocks)))

    def proxy_fenced(self) -> View:
        if self._fenced is None:
            proxy = merged(self.clocks[PROXY], self.clocks[SHARED])
            self._fenced = View((*self.clocks[:PROXY], proxy))
        return self._fenced


class Stamp(NamedTuple):
    """A thread's past at one moment: its view, and the epochs that only it knows of so far."""

    view: View
    epochs: Epochs


class Gather:
    """Collects what the arrivals at one rendezvous publish."""

    __slots__ = ("epochs", "views")

    def __init__(self) -> None:
        self.views: dict[View, int] = {}  # with the mask of the clocks that count
        self.epochs: dict[int, Epochs] = {}  # by such a mask

    def add_view(self, view: View, mask: int) -> None:
        self.views[view] = self.views.get(view, 0) | mask

    def add_epochs(self, epochs: Epochs, mask: int) -> Epochs:
        held = self.epochs.get(mask)
        if held is None:
            held = self.epochs[mask] = {}
        for agent, epoch in epochs.items():
            if held.get(agent, 0) < epoch:
                held[agent] = epoch
        return held

    def add(self, stamp: Stamp, mask: int) -> None:
        self.add_view(stamp.view, mask)
        self.add_epochs(stamp.epochs, mask)

    def close(self) -> View:
        made: dict[tuple[int, ...], Clock] = {}  # the clocks are often all alike
        clocks = []
        for index in (EXECUTION, SHARED, GLOBAL, PROXY):
            given = [view.clocks[index] for view, mask in self.views.items() if mask >> index & 1]
            parts = {id(clock): clock for clock in given}
            masks = [mask for mask in self.epochs if mask >> index & 1 and index != PROXY]
            key = (*parts, *masks)
            if key not in made:
                clock: Clock = {}
                for part in parts.values():
                    clock = merged(clock, part)
                for mask in masks:
                    clock = advanced(clock, self.epochs[mask])
                made[key] = clock
            clocks.append(made[key])
        view = View(tuple(clocks))
        view.includes = dict(self.views)
        return view
