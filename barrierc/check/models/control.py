"""Structured control flow and calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from barrierc.check import models
from barrierc.check.blocks import skip_loop
from barrierc.check.code import Code, refuse_guess
from barrierc.check.layout import is_float, width_of
from barrierc.check.models import harmless, model
from barrierc.check.threads import CALLED, Position, Thread
from barrierc.check.values import Datum, Stuck, Unknown, either, extracted, first_unknown, signed
from barrierc.dialects.scf.parallel import forall_bounds
from barrierc.ir.builtin.attributes import SymbolRefAttr
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.tree import Operation, Region, Value

_DEEPEST_CALLS = 100
# Functions of AMD's library that take an axis, with the sizes of the launch that they give.
_SIZE_QUERIES = {"__ockl_get_local_size": "block", "__ockl_get_num_groups": "grid"}

harmless("cf.assert")


def write_choice(c: Code, selector: str, sides: Sequence[tuple[str, Region]]) -> None:
    """Run the side whose test holds, or every side if the selector is unknown."""
    results = [result for result in c.op.results if not is_float(result.type)]
    guess = c.temporary(f"type({selector}) is Unknown and t.guess({c.text(c.op)}, {selector})")
    earlier = c.temporary()
    for at, (test, region) in enumerate(sides):
        if at and region.blocks:
            with c.under(f"if {guess}"):
                c.line("t.guess_again()")
                c.line(f"{earlier} = {c.text(list(results))}")
        if region.blocks:
            with c.under(f"if {guess} or {test}"):
                c.region(region, c.op.results)
        if at and results:
            with c.under(f"if {guess}"):
                parts = enumerate(results)
                c.assign(
                    results, [c.call(either, f"{earlier}[{n}]", r, selector) for n, r in parts]
                )
    c.line(f"if {guess}: t.settle()")


def write_if(c: Code, condition: str) -> None:
    write_choice(c, condition, list(zip([condition, f"not {condition}"], c.op.regions)))


@model("scf.if")
def if_(c: Code) -> None:
    write_if(c, c["condition"])


@model("scf.index_switch")
def switch(c: Code) -> None:
    selector, cases = c["arg"], [case % (1 << 64) for case in c.op.get("cases")]
    tests = [f"{selector} not in {c.text(cases)}", *[f"{selector} == {case}" for case in cases]]
    write_choice(c, selector, list(zip(tests, c.op.regions)))


@contextmanager
def _iterating(c: Code, head: str) -> Iterator[None]:
    counter, outer, cost = c.temporary("0"), c.path, c.cost
    c.path = [*outer, str(c.program.number()), counter]
    with c.under(head):
        c.line(f"{counter} += 1")
        yield
        c.spend(c.cost - cost, c.op)
    c.path, c.cost = outer, cost


def _counting(t: Thread, op: Operation, low: Datum, high: Datum, step: Datum) -> range | Unknown:
    if low.__class__ is high.__class__ is step.__class__ is int and step > 0:
        return range(low, high, step)
    unknown = first_unknown(low, high, step)
    if unknown is None and step <= 0:
        raise Stuck(op, f"the loop's step is {step}")
    if unknown is None:
        return range(low, high, step)
    skip_loop(t, op, op.regions[0].ops(), unknown)
    return unknown


def write_loops(
    c: Code,
    counters: Sequence[Value],
    bounds: Sequence[Sequence[object]],
    carried: Sequence[Value],
    write_body: Callable[[], None],
) -> None:
    """A nest of counted loops, whose bounds are signed. `carried` are set, and stay so."""
    if not counters:
        write_body()
        return
    numbers = c.temporary(c.invoke(_counting, *bounds[0]))
    with c.under(f"if {numbers}.__class__ is Unknown"):
        c.assign(carried, [numbers] * len(carried))
        c.line(f"{numbers} = ()")
    counter = c.variable(counters[0])
    with _iterating(c, f"for {counter} in {numbers}"):
        c.line(f"if {counter} < 0: {counter} += {1 << width_of(counters[0].type)}")
        write_loops(c, counters[1:], bounds[1:], carried, write_body)


def signed_text(c: Code, operand: Value | int) -> str:
    if isinstance(operand, int):
        return c.text(operand)
    width = width_of(operand.type)
    if isinstance(c.constants.get(operand), int):
        return c.text(signed(c.constants[operand], width))
    return f"(({c.of(operand)} ^ {1 << width >> 1}) - {1 << width >> 1})"


def write_for(c: Code, bounds: Sequence[object], initial: Sequence[Value]) -> None:
    region = c.op.regions[0]
    counter, *carried = region.entry.arguments
    c.assign(carried, initial)
    write_loops(c, [counter], [bounds], carried, lambda: c.region(region, carried))
    c.assign(c.op.results, carried)


@model("scf.for")
def for_(c: Code) -> None:
    spell = Code.of if c.op.get("unsignedCmp") else signed_text
    write_for(c, [spell(c, each) for each in c.op.operands[:3]], c.op.group("initArgs"))


@model("scf.parallel")
def parallel(c: Code) -> None:
    """Unmapped, each thread runs all of its iterations."""
    op, region = c.op, c.op.regions[0]
    if op.attribute("mapping") is not None:
        models.not_modelled(c, "a loop that is yet to be mapped to threads")
        return
    groups = [op.group(name) for name in ("lowerBound", "upperBound", "step")]
    bounds = [[signed_text(c, each) for each in bound] for bound in zip(*groups)]

    def write_body() -> None:
        reduced = zip(op.results, c.body(region), region.entry.terminator().regions)
        for result, part, reduction in reduced:
            c.assign(reduction.entry.arguments, [result, part])
            c.region(reduction, [result])

    c.assign(op.results, op.group("initVals"))
    write_loops(c, region.entry.arguments, bounds, op.results, write_body)


@model("scf.forall")
def forall(c: Code) -> None:
    if c.op.get("mapping") or c.op.results:
        models.not_modelled(c, "a loop that is yet to be mapped to threads")
        return
    region = c.op.regions[0]
    bounds = [[signed_text(c, each) for each in bound] for bound in zip(*forall_bounds(c.op))]
    write_loops(c, region.entry.arguments, bounds, [], lambda: c.region(region))


@model("scf.while")
def while_(c: Code) -> None:
    op = c.op
    before, after = op.regions
    c.assign(before.entry.arguments, op.operands)
    with _iterating(c, "while True"):
        condition, *passed = c.body(before)
        c.assign(op.results, passed)
        with c.under(f"if type({condition}) is Unknown"):
            c.line(c.invoke(skip_loop, tuple(before.ops() + after.ops()), condition))
            c.assign(op.results, [condition] * len(op.results))
            c.line("break")
        c.line(f"if not {condition}: break")
        c.assign(after.entry.arguments, passed)
        c.region(after, before.entry.arguments)


@model("scf.execute_region spirv.mlir.selection spirv.mlir.loop spirv.SpecConstantOperation")
def scope(c: Code) -> None:
    c.region(c.op.regions[0], c.op.results)


@model("spirv.Return spirv.ReturnValue")
def nested_return(c: Code) -> None:
    """From inside a selection or a loop; a function's own terminators need no model."""
    c.line(f"if len(t.guesses) > guesses: {c.invoke(refuse_guess)}")
    c.line(f"return {c.text(list(c.op.operands))}")


def _check_depth(op: Operation, path: Position) -> Position:
    if len(path) > _DEEPEST_CALLS and path.count(CALLED) > _DEEPEST_CALLS:
        raise Stuck(op, f"calls nest more than {_DEEPEST_CALLS} deep")
    return path


def _is_size_query(call: Operation, callee: str) -> bool:
    types = call.signature.operand_types + call.signature.result_types
    return callee in _SIZE_QUERIES and types == [I32, I64]


@model(*models.CALLS)
def call(c: Code) -> None:
    op, symbol = c.op, c.op.attribute("callee")
    callee = models.callee_of(c.launch, op)
    if callee is not None:
        arguments = op.operands[: len(callee.regions[0].entry.arguments)]
        path = c.call(_check_depth, op, c.callee_path())
        given = c.temporary(
            f"yield from {c.call(c.program.function(callee), 't', path, *arguments)}"
        )
        c.assign(op.results, [f"{given}[{at}]" for at in range(len(op.results))])
    elif isinstance(symbol, SymbolRefAttr) and _is_size_query(op, symbol.name):
        sizes = getattr(c.launch, _SIZE_QUERIES[symbol.name])
        c.assign(op.results, [c.call(extracted, sizes, op.operands[0])])
    elif models.is_library_call(op) and not c.launch.may_touch_shared(op):
        c.give_unknown()
    else:
        models.not_modelled(c, f"a call to {symbol or 'a pointer'}, which has no body here,")
