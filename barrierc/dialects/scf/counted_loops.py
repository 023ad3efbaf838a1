"""What counted loops have in common: the values that they carry, and how often they run."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.common.region_branch import RegionBranch, RegionEdge, Steering, verify_edges
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.constraints import SIGNLESS_OR_INDEX
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation, Region, Value


def _edges(op: Operation) -> list[RegionEdge]:
    body = op.regions[0].entry
    first_init = list(op.signature.operand_spans().values())[-1][0]
    return [
        RegionEdge(op, first_init, body, 1),
        RegionEdge(op, first_init, op),
        RegionEdge(body.terminator(), 0, body, 1),
        RegionEdge(body.terminator(), 0, op),
    ]


class CountedLoop(RegionBranch):
    """The body takes a counter and then the carried values, which start as the last operands."""

    def verify_regions(self, op: Operation) -> None:
        edges = self.edges(op)
        entering, _, repeating, _ = edges
        counter = op.regions[0].entry.arguments[0]
        if not SIGNLESS_OR_INDEX.accepts(counter.type):
            raise Invalid(f"0-th induction variable has invalid type: '{counter.type}'")
        pairs: list[tuple[str, Sequence[Value], Sequence[Value]]]
        pairs = [("inits and region iter_args", entering.passed, entering.inputs)]
        if repeating.passed:  # an empty yield is reported with its edge
            pairs += [("region iter_args and yielded values", repeating.inputs, repeating.passed)]
        for nouns, first, second in pairs:
            if len(first) != len(second):
                raise Invalid(f"different number of {nouns}: {len(first)} != {len(second)}")
        verify_edges(op, edges)


COUNTED_LOOP = CountedLoop(_edges)


def steered_by(trip_count: Callable[[Operation], int | None]) -> Steering:
    def targets(op: Operation, source: Operation, _: int | None) -> list[Region | Operation] | None:
        trips = trip_count(op)
        if source is not op:
            return [op] if trips == 1 else None
        return None if trips is None else [op.regions[0]] if trips > 0 else [op]

    return Steering(targets)


def _number(value: Value, unsigned: bool) -> int | None:
    constant = constant_of(value)
    if not isinstance(constant, IntegerAttr):
        return None
    return constant.unsigned() if unsigned else constant.signed()


def _distance(lower: Value, upper: Value, unsigned: bool) -> int | None:
    start, end = _number(lower, unsigned), _number(upper, unsigned)
    if start is not None and end is not None:
        return end - start
    added = upper.defined_by("arith.addi")
    if added is None or added.operands[0] is not lower:
        return 0 if lower is upper else None
    cannot_wrap = ("nuw" if unsigned else "nsw") in added.get("overflowFlags")
    return _number(added.operands[1], unsigned) if cannot_wrap else None


def constant_trip_count(lower: Value, upper: Value, step: Value, unsigned: bool) -> int | None:
    distance, stride = _distance(lower, upper, unsigned), _number(step, unsigned)
    if distance is not None and distance <= 0:
        return 0
    if upper is step and _number(lower, unsigned) == 0:
        return 1  # a step is positive
    if distance is None or stride is None or stride <= 0:
        return None
    return -(-distance // stride)
