"""Branches, traps, and structured control flow, which becomes branches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

import numpy as np

from barrierc.dialects.scf.parallel import forall_bounds
from barrierc.ir.builtin.types import integer
from barrierc.ir.interfaces import RETURNS, STOPS, Branches
from barrierc.ir.tree import Operation, Region
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model, trait_model
from barrierc.simulator.runtime.compiler import WORKGROUP, Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import comparison
from barrierc.simulator.values.numbers import Array, width_of
from barrierc.simulator.values.unknown import Datum, elementwise


@trait_model(RETURNS)
def return_(op: Operation, c: Compiler) -> None:
    c.jump(c.routine.exit, op.operands)


@trait_model(STOPS)
def trap(op: Operation, c: Compiler) -> None:
    c.branch(WORKGROUP, [])


def fail(c: Compiler, reason: Callable[..., str], *operands: Operand) -> None:
    """A trap at which `reason(lanes, *values)` says what the first of the threads does."""

    def stop(lanes: Lanes, *values: Datum) -> None:
        if lanes.speculation is None:
            who = "the host" if c.launch.is_host else lanes.workgroup.thread_name(lanes.threads[0])
            raise Unsupported(f"{who} {reason(lanes, *values)}")

    c.run(stop, *operands)
    c.branch(WORKGROUP, [])


@model("cf.assert")
def assertion(op: Operation, c: Compiler) -> None:
    failure, following = c.new_block(), c.new_block()
    c.branch(op.value("arg"), [c.edge(failure), c.edge(following)])
    c.enter(failure)
    fail(c, lambda lanes: f"fails the assertion: {op.get('msg')}")
    c.enter(following)


def case_index(c: Compiler, selector: Operand, cases: Sequence[int], width: int) -> Register:
    """0 is the default, and the first case is 1."""

    def index(numbers: Array) -> Array:
        found = np.zeros(numbers.shape, np.uint32)
        for at, case in enumerate(cases, 1):
            found[numbers == case % (1 << width)] = at
        return found

    return c.pure(elementwise(index), selector)


@trait_model(Branches)
def branch(op: Operation, c: Compiler) -> None:
    trait = op.definition.find(Branches)
    assert trait is not None
    edges = [
        c.edge(c.blocks[block], op.successor_operands(at)) for at, block in enumerate(op.successors)
    ]
    if len(edges) == 1:
        c.branch(WORKGROUP, edges)
    elif trait.cases:
        selector = op.operands[0]
        c.branch(
            case_index(c, selector, op.get(trait.cases).expanded(), width_of(selector.type)), edges
        )
    else:
        c.branch(op.operands[0], edges[::-1])


def choose_region(op: Operation, c: Compiler, selector: Operand, regions: Sequence[Region]) -> None:
    """Run the region with the index that `selector` holds. It gives the op's results."""
    join = c.new_block(len(op.results))
    sides = [c.new_block() if region.blocks else join for region in regions]
    c.branch(selector, [c.edge(side) for side in sides])
    for side, region in zip(sides, regions):
        if region.blocks:
            c.enter(side)
            c.jump(join, c.inline(region))
    c.registers.update(zip(op.results, c.enter(join)))


@model("scf.if")
def if_(op: Operation, c: Compiler) -> None:
    choose_region(op, c, op.value("condition"), op.regions[::-1])


@model("scf.index_switch")
def switch(op: Operation, c: Compiler) -> None:
    choose_region(op, c, case_index(c, op.value("arg"), op.get("cases"), 64), op.regions)


@model("scf.execute_region memref.alloca_scope")
def scope(op: Operation, c: Compiler) -> None:
    c.registers.update(zip(op.results, c.inline(op.regions[0])))


Body = Callable[[list[Register], list[Register]], Sequence[Operand]]


def counted_loops(
    c: Compiler,
    bounds: Sequence[Sequence[Operand]],
    initial: Sequence[Operand],
    body: Body,
    width: int = 64,
    predicate: str = "slt",
) -> list[Register]:
    """A nest, with a low end, a high end and a step for each loop. Gives what it carries.

    `body(counters, carried)` compiles an iteration, and gives what that carries on.
    """

    def nest(counters: list[Register], carried: Sequence[Operand]) -> list[Register]:
        if len(counters) == len(bounds):
            return [c.register(each) for each in body(counters, list(map(c.register, carried)))]
        low, high, step = bounds[len(counters)]
        header, inside, after = (
            c.new_block(1 + len(carried)),
            c.new_block(),
            c.new_block(len(carried)),
        )
        c.jump(header, [low, *carried])
        counter, *present = c.enter(header)
        goes_on = c.pure(comparison(predicate, integer(width)), counter, high)
        c.branch(goes_on, [c.edge(after, present), c.edge(inside)])
        c.enter(inside)
        following = nest([*counters, counter], present)
        c.jump(header, [c.integer("add", counter, step, width), *following])
        return c.enter(after)

    return nest([], initial)


@model("scf.for")
def for_(op: Operation, c: Compiler) -> None:
    def body(counters: list[Register], carried: list[Register]) -> list[Register]:
        return c.inline(op.regions[0], [*counters, *carried])

    width, predicate = width_of(op.operands[0].type), "ult" if op.get("unsignedCmp") else "slt"
    results = counted_loops(c, [op.operands[:3]], op.group("initArgs"), body, width, predicate)
    c.registers.update(zip(op.results, results))


_UNMAPPED: Final = "a loop that is yet to be mapped to threads is not modelled"


@model("scf.parallel")
def parallel(op: Operation, c: Compiler) -> None:
    """Each thread runs all of its iterations."""
    region = op.regions[0]
    if op.attribute("mapping") is not None and op.ancestor("gpu.launch", "gpu.func"):
        raise Unsupported(_UNMAPPED)

    def body(counters: list[Register], carried: list[Register]) -> list[Register]:
        parts = zip(region.entry.terminator().regions, carried, c.inline(region, counters))
        return [c.inline(reduction, pair)[0] for reduction, *pair in parts]

    bounds = list(zip(*[op.group(name) for name in ("lowerBound", "upperBound", "step")]))
    c.registers.update(zip(op.results, counted_loops(c, bounds, op.group("initVals"), body)))


@model("scf.forall")
def forall(op: Operation, c: Compiler) -> None:
    if op.get("mapping") or op.results:
        raise Unsupported(_UNMAPPED)
    bounds = [[c.index(each) for each in bound] for bound in zip(*forall_bounds(op))]
    counted_loops(c, bounds, [], lambda counters, _: c.inline(op.regions[0], counters))


@model("scf.while")
def while_(op: Operation, c: Compiler) -> None:
    before, after = op.regions
    header, inside, done = (
        c.new_block(len(op.operands)),
        c.new_block(),
        c.new_block(len(op.results)),
    )
    c.jump(header, op.operands)
    condition, *passed = c.inline(before, c.enter(header))
    c.branch(condition, [c.edge(done, passed), c.edge(inside)])
    c.enter(inside)
    c.jump(header, c.inline(after, passed))
    c.registers.update(zip(op.results, c.enter(done)))
