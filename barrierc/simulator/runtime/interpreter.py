"""Takes lanes through blocks and along edges, splitting them where they disagree."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

import numpy as np

from barrierc.simulator.budget import FEWEST_LANES, HOST_LANES
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.runtime.blocks import Block, Edge
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.speculation import speculate
from barrierc.simulator.runtime.workgroup import ReadyQueue
from barrierc.simulator.values.numbers import BOOL, Array
from barrierc.simulator.values.unknown import Unknown, code_array, sample_of

_DEEPEST_CALLS: Final = 1000
_LONGEST_RUN: Final = 1000  # blocks, after which the scheduler gets a say


def advance(lanes: Lanes, ready: ReadyQueue) -> int:
    """Run until the lanes wait, end, or could meet others. Gives the number of blocks run."""
    machine = lanes.machine
    is_program = machine.launch.is_host and not machine.allows_unknown
    spend, fewest = machine.budget.spend, HOST_LANES if is_program else FEWEST_LANES
    for count in range(1, _LONGEST_RUN):
        block = lanes.block
        spend((len(block.steps) + 1) * max(lanes.count, fewest))
        _take_steps(lanes, block)
        if lanes.count:
            lanes.op, lanes.has_given_up, lanes.has_turn = block.op, False, False
            _leave(lanes, block, ready)
        if not lanes.count:
            return count
        if ready or lanes.speculation is not None:
            break
    ready.add(lanes)
    return count


def _take_steps(lanes: Lanes, block: Block) -> None:
    registers = lanes.workgroup.registers
    for compute, fetch, target, op in block.steps:
        if op is None:
            registers[target] = compute(*fetch(registers))
        else:
            lanes.op = op
            result = compute(lanes, *fetch(registers))
            if not lanes.count:
                return
            if target:
                lanes.assign(target, result)


def _leave(lanes: Lanes, block: Block, ready: ReadyQueue) -> None:
    edges = block.edges
    if block.callee is not None:
        _call(lanes, block)
    elif len(edges) == 1:
        follow(lanes, edges[0])
    elif edges:
        _branch(lanes, block, ready)
    elif block.routine is None or block is not block.routine.exit:
        _reach_dead_end(lanes)
    elif lanes.callers:
        caller, lanes.callers = lanes.callers[-1], lanes.callers[:-1]
        _enter(lanes, Edge(caller.edges[0].target, block.parameters))
    else:
        lanes.workgroup.end(lanes)


def _reach_dead_end(lanes: Lanes) -> None:
    """Data that leads to a trap is taken to be no valid input."""
    if lanes.speculation is None:
        name = lanes.workgroup.thread_name(lanes.threads[0])
        raise Unsupported(f"{name} traps, or reaches code that is marked unreachable")
    lanes.split_off(lanes.mask)


def _call(lanes: Lanes, block: Block) -> None:
    assert block.callee is not None
    if len(lanes.callers) >= _DEEPEST_CALLS:
        raise Unsupported(f"calls nest more than {_DEEPEST_CALLS} deep")
    lanes.callers += (block,)
    routine = lanes.machine.program.routine(block.callee, len(lanes.callers))
    lanes.machine.program.supply(lanes.workgroup.registers)
    _enter(lanes, Edge(routine.entry, block.edges[0].arguments))


def follow(lanes: Lanes, edge: Edge) -> None:
    if edge.target.index <= lanes.block.index:
        for rendezvous in list(lanes.workgroup.rendezvous.values()):
            rendezvous.check_lapping(lanes, edge.target)
        if lanes.speculation is not None and lanes.speculation.takes_lap(lanes, edge):
            return
    _enter(lanes, edge)


def _enter(lanes: Lanes, edge: Edge) -> None:
    target, arguments = edge
    if arguments:
        registers = lanes.workgroup.registers
        for parameter, value in zip(target.parameters, [registers[each] for each in arguments]):
            lanes.assign(parameter, value)
    lanes.block = target


def _branch(lanes: Lanes, block: Block, ready: ReadyQueue) -> None:
    selector = lanes.workgroup.registers[block.selector]
    if selector.__class__ is Unknown:
        rows = lanes.used(lanes.pick(selector), lanes.threads)
        if rows.__class__ is Unknown:
            undecided = lanes.split_off(lanes.flags(lanes.threads[code_array(rows) != 0]))
            speculate(undecided, selector, follow, advance)
            if undecided.count:
                ready.add(undecided)
        selector = sample_of(selector)
    if not lanes.count:
        return
    is_whole = lanes.is_everyone or len(selector) == 1
    first, *others = _distinct(selector if is_whole else selector[lanes.threads])
    for index in others:
        side = lanes.split_off(selector if selector.dtype is BOOL else selector == index)
        follow(side, block.edges[index])
        if side.count:
            ready.add(side)
    follow(lanes, block.edges[first])


def _distinct(chosen: Array) -> Sequence[int]:
    if chosen.dtype is not BOOL:
        return np.flatnonzero(np.bincount(chosen)).tolist()
    count = np.count_nonzero(chosen)
    return (0,) if not count else (1,) if count == len(chosen) else (0, 1)
