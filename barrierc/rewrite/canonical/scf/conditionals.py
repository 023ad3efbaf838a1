"""Simplifies scf.if: merges neighbours and nests, and selects values instead of branching.

%r = scf.if %c { scf.yield %a } else { scf.yield %b }    =>    %r = arith.select %c, %a, %b
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from barrierc.ir.builtin.attributes import bool_attr
from barrierc.ir.builtin.types import I1
from barrierc.ir.dialect import op_named
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Region, Value
from barrierc.rewrite.bodies import (
    does_nothing,
    may_need_as_symbols,
    ops_in,
    replace_within,
    users_within,
    yielded,
)
from barrierc.rewrite.constants import Constants
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

MOST_MERGED = 512  # ops in a branch that may still grow: each merge costs a look at them all


def truth(b: Rewriter, value: bool) -> Value:
    return b.value("arith.constant", value=bool_attr(value))


def _negated(condition: Value) -> Value | None:
    flip = condition.defined_by("arith.xori")
    return flip.operands[0] if flip and constant_integer(flip.operands[1]) == 1 else None


def _new_if(b: Rewriter, condition: Value, arms: Sequence[Sequence[Region]]) -> Operation:
    """An if whose branches run these regions in turn, and yield all that those yield."""
    types = [value.type for region in arms[0] for value in yielded(region)]
    new = b.create("scf.if", condition, results=types)
    for target, regions in zip(new.regions, arms, strict=True):
        blocks = [region.entry for region in regions if region.blocks]
        if not blocks:
            continue
        assert blocks[0].region is not None
        b.move_blocks(blocks[0].region, target)
        for block in blocks[1:]:
            earlier = target.entry.terminator()
            end = block.terminator()
            end.set_operands(earlier.operands + end.operands)
            b.erase(earlier)
            b.inline_block(block, target.entry)
    return new


@op_named("scf.if").folder
def fold_negation(op: Operation, constants: Constants) -> Operation | None:
    plain = _negated(op.operands[0])
    if plain is None or not op.regions[1].blocks:
        return None
    op.set_operands([plain])
    op.set_regions(op.regions[::-1])
    return op


@PATTERNS.on("scf.if")
def merge_with_previous(op: Operation, b: Rewriter) -> Operation | None:
    previous = op.previous
    if previous is None or previous.name != op.name or _is_huge(previous):
        return None
    merged = _merge(b, previous, op)
    if merged is None:
        return None
    while merged is not None and not merged.results:  # a whole run at once, to stay linear
        following = merged.next
        merged = None if following is None or following.results else _merge(b, merged, following)
    return op


def _is_huge(op: Operation) -> bool:
    return any(next(islice(ops_in(each), MOST_MERGED, None), None) for each in op.regions)


def _merge(b: Rewriter, previous: Operation, op: Operation) -> Operation | None:
    if op.name != previous.name:
        return None
    first, second = previous.operands[0], op.operands[0]
    if first is second:
        later = op.regions
    elif _negated(first) is second or _negated(second) is first:
        later = op.regions[::-1]
    else:
        return None
    if any(may_need_as_symbols(region, previous.results) for region in later):
        return None
    arms = list(zip(previous.regions, later, strict=True))
    for earlier, region in arms:
        for result, value in zip(previous.results, yielded(earlier), strict=True):
            replace_within(b, region, result, value)
    b.place_before(op)
    merged = _new_if(b, first, arms)
    b.replace(op, merged.results[len(previous.results) :])
    b.replace(previous, merged.results[: len(previous.results)])
    return merged


@PATTERNS.on("scf.if")
def merge_with_nested(op: Operation, b: Rewriter) -> list[Value] | None:
    then, otherwise = op.regions
    inner = then.entry.first
    if inner is None or inner.name != op.name or inner.next is not then.entry.last:
        return None
    if not (does_nothing(otherwise) and does_nothing(inner.regions[1])):
        return None
    inner_then, inner_else = [
        dict(zip(inner.results, yielded(region), strict=True)) for region in inner.regions
    ]
    pairs = list(zip(yielded(then), yielded(otherwise), strict=True))
    if any(inner_else.get(taken, skipped) is not skipped for taken, skipped in pairs):
        return None
    both = b.value("arith.andi", op.operands[0], inner.operands[0])
    selects = [
        None if pair[0] in inner_then else b.value("arith.select", op.operands[0], *pair)
        for pair in pairs
    ]
    end = inner.regions[0].entry.terminator()
    end.set_operands([inner_then.get(taken, taken) for taken, _ in pairs])
    merged = _new_if(b, both, [[inner.regions[0]], [otherwise] if pairs else []])
    return [select or result for select, result in zip(selects, merged.results, strict=True)]


@PATTERNS.on("scf.if")
def propagate_condition(op: Operation, b: Rewriter) -> Operation | None:
    condition = op.operands[0]
    if constant_integer(condition) is not None:
        return None
    changed = None
    for region, value in ((op.regions[1], False), (op.regions[0], True)):
        if users_within(region, condition):
            replace_within(b, region, condition, truth(b, value))
            changed = op
    return changed


@PATTERNS.on("scf.if")
def select_outer_values(op: Operation, b: Rewriter) -> list[Value] | None:
    then, otherwise = op.regions
    pairs = list(zip(yielded(then), yielded(otherwise), strict=True))
    stays = [then.defines(taken) or otherwise.defines(skipped) for taken, skipped in pairs]
    if all(stays):
        return None
    chosen = [
        taken
        if stay or taken is skipped
        else b.value("arith.select", op.operands[0], taken, skipped)
        for (taken, skipped), stay in zip(pairs, stays, strict=True)
    ]
    for region in op.regions:
        kept = [each for each, stay in zip(yielded(region), stays, strict=True) if stay]
        region.entry.terminator().set_operands(kept)
    results = iter(_new_if(b, op.operands[0], [[then], [otherwise]]).results)
    return [next(results) if stay else each for each, stay in zip(chosen, stays, strict=True)]


@PATTERNS.on("scf.if")
def drop_empty_else(op: Operation, b: Rewriter) -> Operation | None:
    otherwise = op.regions[1]
    if op.results or not otherwise.blocks or not does_nothing(otherwise):
        return None
    b.erase_block(otherwise.entry)
    return op


@PATTERNS.on("scf.if")
def yield_condition(op: Operation, b: Rewriter) -> Operation | None:
    """A result that is true in one branch and false in the other is the condition, or not it."""
    changed = None
    for result, *pair in zip(op.results, *map(yielded, op.regions), strict=True):
        truths = [constant_integer(each) for each in pair]
        if result.type is I1 and result.is_used() and truths in ([1, 0], [0, 1]):
            value = op.operands[0]
            if not truths[0]:
                value = b.value("arith.xori", value, truth(b, True))
            b.replace_uses(result, value)
            changed = op
    return changed
