"""Simplifies while loops by what their test implies, and parallel loops by their bounds.

scf.parallel (%i, %j) = (%c0, %a) to (%c1, %b) step (%c1, %s)
    =>  scf.parallel (%j) = (%a) to (%b) step (%s), with %c0 for %i
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.mixed import (
    Mixed,
    dynamic_part,
    index_value,
    known,
    static_part,
    with_constants,
)
from barrierc.dialects.scf.parallel import BOUNDS, FORALL_BOUNDS, forall_bounds
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.bodies import (
    does_nothing,
    inline_region,
    may_need_as_symbols,
    replace_within,
    yielded,
)
from barrierc.rewrite.canonical.scf.conditionals import truth
from barrierc.rewrite.patterns import Patterns, Rewriter
from barrierc.semantics.integers import NEGATED

PATTERNS = Patterns()


def _passed_to_body(loop: Operation) -> tuple[Value, list[tuple[Value, Value]]]:
    """A while loop's condition, and each value that it passes with the argument that takes it."""
    condition, *passed = yielded(loop.regions[0])
    return condition, list(zip(passed, loop.regions[1].entry.arguments, strict=True))


@PATTERNS.on("scf.while")
def assume_condition(op: Operation, b: Rewriter) -> Operation | None:
    condition, pairs = _passed_to_body(op)
    copies = [argument for value, argument in pairs if value is condition and argument.is_used()]
    if not copies:
        return None
    true = truth(b, True)
    for argument in copies:
        b.replace_uses(argument, true)
    return op


@PATTERNS.on("scf.while")
def assume_comparison(op: Operation, b: Rewriter) -> Operation | None:
    """The body need not repeat the comparison that let it run."""
    condition, pairs = _passed_to_body(op)
    test = condition.defined_by("arith.cmpi")
    if test is None:
        return None
    outcomes = {test.get("predicate"): True, NEGATED[test.get("predicate")]: False}
    changed = None
    for value, argument in pairs:
        repeated = [argument if each is value else each for each in test.operands]
        for user in argument.users():
            if user.name == test.name and user.operands == repeated:
                outcome = outcomes.get(user.get("predicate"))
                if outcome is not None:
                    b.replace(user, truth(b, outcome))
                    changed = op
    return changed


@PATTERNS.on("scf.while")
def align_passed_values(op: Operation, b: Rewriter) -> Operation | None:
    """Where the test passes on its own arguments in another order, restore theirs."""
    head, body = (region.entry for region in op.regions)
    condition, *passed = head.terminator().operands
    if passed == head.arguments or len(passed) != len(head.arguments):
        return None
    if set(passed) != set(head.arguments):
        return None
    order = [passed.index(argument) for argument in head.arguments]
    head.terminator().set_operands([condition, *head.arguments])
    body.set_arguments([body.arguments[at] for at in order])
    op.results = [op.results[at] for at in order]
    op.refresh_signature()
    return op


@PATTERNS.on("scf.while")
def sink_guarded_work(op: Operation, b: Rewriter) -> list[Value] | None:
    """Work that the test does only if the loop goes on belongs in the body."""
    test, body = op.regions
    decision = test.entry.terminator()
    guard = decision.previous
    condition, pairs = _passed_to_body(op)
    if guard is None or guard.name != "scf.if" or guard.operands[0] is not condition:
        return None
    then, otherwise = guard.regions
    if not does_nothing(otherwise):
        return None
    used = dict.fromkeys(operand for inner in then.walk() for operand in inner.operands)
    needed = [each for each in used if each.defining_block() is test.entry]
    if may_need_as_symbols(then, needed):
        return None
    for result, taken, skipped in zip(
        guard.results, yielded(then), yielded(otherwise), strict=True
    ):
        for value, argument in pairs:
            if value is result:
                b.replace_uses(argument, taken)
        b.replace_uses(result, skipped)
    decision.set_operands(decision.operands + needed)
    assert body.entry.first is not None
    inline_region(b, body.entry.first, then)
    b.erase(guard)
    for value in needed:
        replace_within(b, body, value, body.entry.add_argument(value.type, op.location))
    wider = b.create(op.name, op.operands, results=body.entry.argument_types())
    for old, new in zip(op.regions, wider.regions, strict=True):
        b.move_blocks(old, new)
    return wider.results[: len(op.results)]


def _trips(lower: Mixed, upper: Mixed, step: Mixed) -> int | None:
    """How often one dimension runs, counting no further than 2."""
    if lower == upper:
        return 0
    start, end, stride = known(lower), known(upper), known(step)
    if start is None or end is None or stride is None or stride <= 0:
        return None
    return len(range(start, end, stride)[:2])


def _fix_counters(op: Operation, b: Rewriter, lowers: Sequence[Mixed], once: list[bool]) -> None:
    """Remove the counters of the dimensions that run once."""
    body = op.regions[0].entry
    for counter, lower, fixed in zip(list(body.arguments), lowers, once, strict=False):
        if fixed:
            b.replace_uses(counter, index_value(b, lower))
            body.arguments.remove(counter)


@PATTERNS.on("scf.parallel")
def drop_short_dimensions(op: Operation, b: Rewriter) -> Operation | list[Value] | None:
    bounds = [op.group(name) for name in BOUNDS]
    trips, inits = list(map(_trips, *bounds)), op.group("initVals")
    once = [count == 1 for count in trips]
    if 0 in trips:
        return inits
    if not any(once):
        return None
    _fix_counters(op, b, bounds[0], once)
    if not all(once):
        for name, values in zip(BOUNDS, bounds, strict=True):
            op.set_group(
                name, [each for each, fixed in zip(values, once, strict=True) if not fixed]
            )
        return op
    end = op.regions[0].entry.terminator()
    totals = [
        inline_region(b, end, region, [init, value])[0]
        for region, init, value in zip(end.regions, inits, end.operands, strict=True)
    ]
    end.set_operands(totals)
    return inline_region(b, op, op.regions[0])


@PATTERNS.on("scf.parallel")
def merge_nested_loops(op: Operation, b: Rewriter) -> Operation | None:
    body = op.regions[0].entry
    inner = body.first
    if inner is None or inner.name != op.name or inner.next is not body.last:
        return None
    if op.results or inner.results or not set(body.arguments).isdisjoint(inner.operands):
        return None
    for name in BOUNDS:
        op.set_group(name, op.group(name) + inner.group(name))
    counters = inner.regions[0].entry.arguments
    added = [body.add_argument(each.type, each.location) for each in counters]
    inline_region(b, inner, inner.regions[0], added)
    b.erase(inner)
    return op


def _set_forall_bounds(op: Operation, bounds: Sequence[Sequence[Mixed]]) -> Operation:
    for name, entries in zip(FORALL_BOUNDS, bounds, strict=True):
        op.set_group(f"dynamic{name}", dynamic_part(entries))
        op.set_attribute(f"static{name}", static_part(entries))
    return op


@PATTERNS.on("scf.forall")
def fold_forall_bounds(op: Operation, b: Rewriter) -> Operation | None:
    bounds = forall_bounds(op)
    folded = [with_constants(entries) for entries in bounds]
    return None if folded == bounds else _set_forall_bounds(op, folded)


@PATTERNS.on("scf.forall")
def drop_short_forall_dimensions(op: Operation, b: Rewriter) -> Operation | list[Value] | None:
    bounds, body = forall_bounds(op), op.regions[0].entry
    trips = list(map(_trips, *bounds))
    once = [count == 1 for count in trips]
    if op.get("mapping") or op.results:  # the dimensions stay, but a counter may be constant
        for counter, lower, fixed in zip(body.arguments, bounds[0], once, strict=False):
            if fixed and counter.is_used():
                b.replace_uses(counter, index_value(b, lower))
                return op
        return None
    if 0 in trips:
        return []
    if once and not any(once):
        return None
    _fix_counters(op, b, bounds[0], once)
    if all(once):
        return inline_region(b, op, op.regions[0])
    kept = [at for at, fixed in enumerate(once) if not fixed]
    return _set_forall_bounds(op, [[entries[at] for at in kept] for entries in bounds])
