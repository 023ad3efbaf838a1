"""Tells, from the flow of its result, what a read of a flag or a barrier is for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from barrierc.ir.cfg import depth_first
from barrierc.simulator.runtime.blocks import Block, Routine
from barrierc.simulator.runtime.flow import join_of


class Poll(NamedTuple):
    """It `spins` if a loop goes on until it sees the right value, and `times_out` if a count may
    end that loop too. It `only_steers` if it decides a branch, and is stored nowhere.
    """

    spins: bool
    times_out: bool
    only_steers: bool


class _Flow:
    """Which registers each one feeds, within some blocks. A variable stands for its contents."""

    def __init__(self, routine: Routine, blocks: Sequence[Block], through_branches: bool) -> None:
        self.fed: dict[int, list[int]] = {}
        for block in blocks:
            for step in block.steps:
                self._feed(routine.inputs[step.target], step.target)
            for value, variable in block.assignments:
                self._feed([value], variable)
            for target, arguments in block.edges:
                for at, parameter in enumerate(target.parameters):
                    self._feed(arguments if block.callee else arguments[at : at + 1], parameter)
            join = join_of(block) if through_branches and len(block.edges) > 1 else None
            if join:
                for parameter in join.parameters:
                    self._feed([block.selector], parameter)

    def _feed(self, sources: Iterable[int], target: int) -> None:
        for source in sources:
            self.fed.setdefault(source, []).append(target)

    def reached(self, sources: Sequence[int], avoiding: Iterable[int] = ()) -> set[int]:
        return set(depth_first(sources, avoiding, lambda each: self.fed.get(each, ())))

    def is_counter(self, register: int, avoiding: Iterable[int]) -> bool:
        """Whether it is made from its own earlier value."""
        return register in self.reached(self.fed.get(register, []), avoiding)


def _loops_around(block: Block) -> list[Block]:
    """Their headers, innermost first."""
    assert block.routine is not None
    return [each for each in block.routine.blocks[block.index :: -1] if each.holds(block)]


def _in_loop(header: Block, sources: Sequence[int]) -> tuple[bool, bool]:
    """Whether the sources can end the loop, and whether a count can, other than by a trap."""
    routine = header.routine
    assert routine is not None
    body = routine.blocks[header.index : header.loop_end + 1]
    exits = [
        (block, edge.target)
        for block in body
        for edge in block.edges
        if not header.holds(edge.target)
    ]
    flow, data = _Flow(routine, body, True), _Flow(routine, body, False)
    if not flow.reached(sources) & {block.selector for block, _ in exits}:
        return False, False
    variables = [variable for block in body for _, variable in block.assignments]
    counters = [each for each in (*header.parameters, *variables) if data.is_counter(each, sources)]
    counted = flow.reached(counters, sources)
    return True, any(block.selector in counted and join_of(target) for block, target in exits)


def classify(block: Block, callers: Sequence[Block]) -> Poll:
    """Of the step that starts a block."""
    places = [(block, [block.steps[0].target])]
    places += [(each, list(each.edges[0].target.parameters)) for each in reversed(callers)]
    steers = is_stored = False
    for place, sources in places:
        for header in _loops_around(place):
            spins, times_out = _in_loop(header, sources)
            if spins:
                return Poll(True, times_out, True)
        routine = place.routine
        assert routine is not None
        reached = _Flow(routine, routine.blocks, False).reached(sources)
        steers |= any(each.selector in reached for each in routine.blocks)
        is_stored |= not reached.isdisjoint(routine.stored)
    return Poll(False, False, steers and not is_stored)
