"""Replaces the integers whose range holds one value, and drops remainders that change nothing.

%0 = arith.minui %x, %c3
%1 = arith.cmpi ult, %0, %c4      =>   %1 = arith.constant true
"""

from __future__ import annotations

from barrierc.analysis.dataflow.integer_ranges import IntegerRanges
from barrierc.analysis.dataflow.solver import solve
from barrierc.ir.declaration import OpDef
from barrierc.ir.effects import is_dead
from barrierc.ir.traits import Constant, constant_integer
from barrierc.ir.tree import BlockArgument, Operation, Value
from barrierc.passes.options import Options
from barrierc.passes.propagation.constants import Constants, number_in
from barrierc.rewrite.canonical import load_dialect
from barrierc.rewrite.constants import filled
from barrierc.rewrite.folding import materialize
from barrierc.rewrite.greedy import GreedyConfig, rewrite_by
from barrierc.rewrite.patterns import Rewriter, Rule
from barrierc.semantics.operations import Computes, operation_of
from barrierc.semantics.ranges import Range

Ranges = dict[Value, Range]


def run(root: Operation, options: Options) -> bool:
    constants = solve(root, Constants()).items()
    numbers = {value: each for value, fact in constants if (each := number_in(fact)) is not None}
    ranges: Ranges = solve(root, IntegerRanges(numbers))
    fixed = _fixed_values(ranges)
    makers = {op.definition for op in fixed}
    load_dialect("arith")

    def rules_for(definition: OpDef) -> list[Rule]:
        rules = [Rule(replace_fixed, 1, False, (fixed, ranges))] if definition in makers else []
        computes = definition.find(Computes) if definition.dialect == "arith" else None
        if computes is not None and computes.operation in ("srem", "urem"):
            rules.append(Rule(drop_remainder, 1, False, (ranges,)))
        return rules

    return rewrite_by(root, rules_for, GreedyConfig(region_simplify="disabled", fold=False)).changed


def _fixed_values(ranges: Ranges) -> dict[Operation, list[Value]]:
    """Those that have one value, by the op that gives them as results or to its blocks."""
    fixed: dict[Operation, list[Value]] = {}
    for value, range in ranges.items():
        if range.width and range.only_value() is not None:
            op = value.block.parent() if isinstance(value, BlockArgument) else value.op
            if op is not None and op.definition.find(Constant) is None:
                fixed.setdefault(op, []).append(value)
    return fixed


def replace_fixed(
    op: Operation, b: Rewriter, fixed: dict[Operation, list[Value]], ranges: Ranges
) -> Operation | None:
    values = set(fixed.pop(op, ()))
    if not values:
        return None
    changed = [_replace(each, op, b, ranges) for each in op.results if each in values]
    if is_dead(op):
        b.erase(op)
        return op
    for block in [block for region in op.regions for block in region.blocks]:
        b.place_at_start(block)
        changed += [_replace(each, op, b, ranges) for each in block.arguments if each in values]
    return op if any(changed) else None


def _replace(value: Value, op: Operation, b: Rewriter, ranges: Ranges) -> bool:
    attribute = filled(value.type, ranges[value].only_value() or 0)
    if attribute is None or not value.is_used():
        return False
    b.location = value.location if isinstance(value, BlockArgument) else op.location
    for dialect in (op.definition.dialect, "arith"):
        if made := materialize(b, dialect, attribute, value.type):
            ranges[made.result] = ranges[value]
            b.replace_uses(value, made.result)
            return True
    return False


def drop_remainder(op: Operation, b: Rewriter, ranges: Ranges) -> Value | None:
    dividend, modulus = op.operands[0], constant_integer(op.operands[1])
    if modulus is None or dividend not in ranges:
        return None
    low, high = ranges[dividend].read(operation_of(op) == "srem")
    return dividend if 0 <= low <= high < modulus else None
