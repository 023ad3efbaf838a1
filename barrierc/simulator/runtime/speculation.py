"""A branch on an unknown value: the lanes take every side in turn, up to where the sides join.

A lane on a side that the sample does not give it is a ghost. Each side's writes are undone, and
then merged. A loop that an unknown value ends goes round until all that changes in it is unknown,
so that its last round stands for every later one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Final

import numpy as np

from barrierc.simulator.faults import Cause, Undecided, Unsupported
from barrierc.simulator.memory.allocations import Allocation
from barrierc.simulator.memory.journal import Journal, blur, merge_sides
from barrierc.simulator.runtime.blocks import Block, Edge
from barrierc.simulator.runtime.flow import join_of
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import ReadyQueue
from barrierc.simulator.values.numbers import Array, bits_of
from barrierc.simulator.values.pointers import OFFSET_BITS, whole_allocation
from barrierc.simulator.values.unknown import (
    PERHAPS_GARBAGE,
    POLLED,
    Datum,
    Unknown,
    bounds_of,
    code_array,
    map_parts,
    marked,
    sample_of,
    select,
    where,
    worst_code,
)

_DEEPEST: Final = 64
_MOST_LAPS: Final = 8

Follow = Callable[[Lanes, Edge], None]
Advance = Callable[[Lanes, ReadyQueue], int]


class Speculation:
    """One side of one such branch. `cause` is the least certain of those that lead here."""

    def __init__(self, lanes: Lanes, code: int, is_ghost: Array, join: Block) -> None:
        outer = self.outer = lanes.speculation
        self.branch = lanes.block
        self.callers = lanes.callers
        self.op = lanes.op
        self.code = code
        self.join = join
        self.cause: Cause = lanes.machine.addresses.causes[code]
        self.is_ghost: Array = is_ghost
        self.depth: int = 0 if outer is None else outer.depth + 1
        if outer is not None:
            self.is_ghost = is_ghost | outer.is_ghost
            self.cause = outer.cause if outer.cause.advice else self.cause
        self.has_polled = False
        self.journal = Journal()
        self.laps: list[tuple[Block, int]] = []  # a header, and the bytes written up to that lap

    def _within(self, header: Block) -> Iterator[Speculation]:
        """This and the outer ones whose branches lie in a loop."""
        each: Speculation | None = self
        while each is not None and each.callers == self.callers and header.holds(each.branch):
            yield each
            each = each.outer

    def takes_lap(self, lanes: Lanes, edge: Edge) -> bool:
        """Follow a back edge, if the loop may be one of unknown length."""
        header = edge.target
        chain = list(self._within(header)) if lanes.callers == self.callers else []
        if not chain or header is self.join:
            return False
        laps = [size for each in chain[::-1] for lapped, size in each.laps if lapped is header]
        waits = any(each.code == POLLED for each in chain) and any(
            each.has_polled for each in chain
        )
        if waits or len(laps) > _MOST_LAPS:
            raise Undecided("the end of a loop", self.cause, self.op)
        self.laps.append((header, self._blur_written(chain)))
        is_settled = laps[-1:] == [self.laps[-1][1]]
        registers = lanes.workgroup.registers
        for parameter, new in zip(header.parameters, [registers[each] for each in edge.arguments]):
            widened = _widened(registers[parameter], new, self.code)
            is_settled &= _covers(lanes.pick(registers[parameter]), lanes.pick(widened))
            lanes.assign(parameter, widened)
        lanes.block = header
        if is_settled:
            lanes.split_off(lanes.mask)
        return True

    def _blur_written(self, chain: list[Speculation]) -> int:
        written: dict[Allocation, Array] = {}
        for each in chain:
            for allocation, positions in each.journal.written().items():
                written[allocation] = np.union1d(written.get(allocation, positions), positions)
        for allocation, positions in written.items():
            self.journal.note(allocation, positions, np.zeros(len(positions), bool))
            blur(allocation, positions, self.code)
        return sum(map(len, written.values()))


def _widened(old: Datum, new: Datum, code: int) -> Datum:
    """Unknown, and with no range but a pointer's allocation, wherever the value changes."""
    if isinstance(new, tuple):
        return map_parts(lambda a, b: _widened(a, b, code), old, new)
    if old is new:
        return new
    before, after = np.broadcast_arrays(sample_of(old), sample_of(new))
    codes = np.maximum(code_array(old), code_array(new))
    changes = (bits_of(before) != bits_of(after)) | (codes != 0)
    bounds = None
    if after.dtype == np.uint64:
        numbers = [end >> OFFSET_BITS for each in (old, new) for end in bounds_of(each)]
        if all(((number == numbers[0]) & (number > 0)).all() for number in numbers):
            low, high = whole_allocation(np.ascontiguousarray(after))
            exact = after.astype(np.int64)
            bounds = np.where(changes, low, exact), np.where(changes, high, exact)
    return marked(after, np.where(changes, np.maximum(codes, code), 0), bounds)


def _covers(old: Datum, new: Datum) -> bool:
    """Whether a round with `old` has already allowed for every value that `new` may have."""
    if isinstance(new, tuple):
        return all(map(_covers, old, new))
    if ((code_array(new) != 0) & (code_array(old) == 0)).any():
        return False
    if old.__class__ is not Unknown or old.bounds is None:
        return True
    (low, high), (new_low, new_high) = bounds_of(old), bounds_of(new)
    return bool(((low <= new_low) & (new_high <= high)).all())


def speculate(lanes: Lanes, selector: Unknown, follow: Follow, advance: Advance) -> None:
    """Take the lanes, for each of which `selector` is unknown, to the join of their branch."""
    machine, branch, outer = lanes.machine, lanes.block, lanes.speculation
    code, join = min(worst_code(lanes.pick(selector)), PERHAPS_GARBAGE), join_of(branch)
    cause = machine.addresses.causes[code]
    if join is None or (outer is not None and outer.depth >= _DEEPEST):
        raise Undecided("a deep nest of branches" if join else "the end of a loop", cause)
    machine.is_steered_by_data = True
    registers, size = lanes.workgroup.registers, len(lanes.mask)
    before = [registers[each] for each in join.parameters]
    merged, arrived, outcomes = before, np.zeros(size, bool), []
    for index, edge in enumerate(branch.edges):
        is_ghost = np.broadcast_to(selector.sample != index, size)
        side = Lanes(lanes.workgroup, lanes.mask, branch, lanes.callers)
        side.op = lanes.op
        side.speculation = speculation = Speculation(lanes, code, is_ghost, join)
        follow(side, edge)
        here = _run_to_join(side, speculation, advance)
        outcome = speculation.journal.undo()
        if here.any():
            outcomes.append(outcome)
            choice = Unknown(~is_ghost, np.where(arrived & here, code, 0).astype(np.uint8))
            values = [registers[each] for each in join.parameters]
            merged = [_merged(choice, here, arrived, *pair) for pair in zip(values, merged)]
            arrived = arrived | here
        for parameter, value in zip(join.parameters, before):
            registers[parameter] = value
    for parameter, value in zip(join.parameters, merged):
        registers[parameter] = value
    merge_sides(outcomes, code, bool(cause.advice), outer.journal if outer else None)
    lanes.block = join
    stranded = lanes.split_off(~arrived)
    if stranded.count and outer is None:
        raise Undecided("whether a thread traps", cause)


def _merged(choice: Unknown, here: Array, earlier: Array, new: Datum, old: Datum) -> Datum:
    if old is None:
        return new
    if not earlier.any():
        return where(here, new, old)
    return where(here & ~earlier, new, where(here, select(choice, new, old), old))


def _run_to_join(side: Lanes, speculation: Speculation, advance: Advance) -> Array:
    """Gives the mask of the lanes that get there."""
    ready, arrived = ReadyQueue(), np.zeros(len(side.mask), bool)
    if side.count:
        ready.add(side)
    while ready:
        lanes = ready.pop(min(ready))
        if lanes.block is speculation.join and lanes.callers == speculation.callers:
            arrived |= lanes.mask
        else:
            try:
                advance(lanes, ready)
            except Unsupported as error:
                error.op = error.op or lanes.op
                raise
    return arrived
