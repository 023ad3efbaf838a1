"""Turns loops and conditionals into blocks and branches.

    scf.for %i = %a to %b step %s {        cf.br ^head(%a)
      work(%i)                           ^head(%i):
    }                              =>      cf.cond_br (%i < %b), ^body, ^after
                                         ^body:
                                           work(%i)
                                           cf.br ^head(%i + %s)
                                         ^after:

A parallel loop first becomes a nest of sequential ones.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.dialects.common.mixed import index_values
from barrierc.dialects.scf.parallel import forall_bounds
from barrierc.ir.builtin.elements import dense_elements
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.invariants import check_regions
from barrierc.ir.queries import ops_named, ops_with_regions
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import SingleBlock
from barrierc.ir.tree import Operation, Region, Value
from barrierc.passes.options import Option
from barrierc.rewrite.folding import fold_fully
from barrierc.rewrite.inlining import (
    branch_instead,
    inline_arm,
    lower_execute_region,
    split_at,
    take_results,
)
from barrierc.rewrite.patterns import Patterns, Rewriter, values_of

OPTIONS = (Option("allow-pattern-rollback", True, "Has no effect: nothing is ever rolled back"),)

SEQUENTIAL = Patterns()
BRANCHES = Patterns()
BRANCHES.on("scf.execute_region")(lower_execute_region)


def run(root: Operation, options: Mapping[str, object]) -> None:
    b = Rewriter()
    for patterns in (SEQUENTIAL, BRANCHES):
        # Going backwards, splitting a block moves only the ops up to the previous split.
        for op in reversed(ops_named(root, *patterns.rules)):
            for rule in patterns.rules[op.name]:
                b.start_at(op)
                b.replace(op, fold_fully(b, op) or values_of(rule.apply(op, b)))
    for op in ops_with_regions(root):
        _check_block_counts(op)


def _check_block_counts(op: Operation) -> None:
    """Branches need a region that may have several blocks."""
    if any(len(region.blocks) > 1 for region in op.regions):
        try:
            if (single := op.definition.find(SingleBlock)) is not None:
                single.verify_op(op)
            if op.definition.registered:
                check_regions(op)
        except Invalid as fault:
            raise op.error(fault.message, f"lower '{op.name}' before the scf ops in it") from None


def _loop_annotations(loop: Operation) -> dict[str, Attribute]:
    """The attributes that LLVM looks for on a loop's back edge."""
    attributes = loop.signature.discardable.items()
    return {name: each for name, each in attributes if str(each).startswith("#llvm.")}


def _loop_nest(
    op: Operation, b: Rewriter, bounds: Sequence[Sequence[Value]], inits: Sequence[Value]
) -> list[Value]:
    """Sequential loops around the body of a parallel one. Gives the outermost's results."""
    loops: list[Operation] = []
    counters: list[Value] = []
    types = [each.type for each in inits]
    for lower, upper, step in zip(*bounds, strict=True):
        block = b.new_block([lower.type, *types])
        loop = b.create(
            "scf.for", lower, upper, step, inits, results=types, regions=[Region([block])]
        )
        if loops:
            b.create("scf.yield", loop.results)
        loops.append(loop)
        counters.append(block.arguments[0])
        inits = block.arguments[1:]
        b.place_at_end(block)
    body = op.regions[0].entry
    end = body.terminator()
    b.inline_block(body, block, None, counters)
    partial = []
    for region, running, value in zip(end.regions, inits, end.operands, strict=False):
        last = region.entry.terminator()
        b.inline_block(region.entry, block, None, [running, value])
        partial += last.operands
        b.erase(last)
    b.erase(end)
    b.create("scf.yield", partial)
    return loops[0].results


@SEQUENTIAL.on("scf.parallel")
def lower_parallel(op: Operation, b: Rewriter) -> list[Value]:
    bounds = [op.group(name) for name in ("lowerBound", "upperBound", "step")]
    return _loop_nest(op, b, bounds, op.group("initVals"))


@SEQUENTIAL.on("scf.forall")
def lower_forall(op: Operation, b: Rewriter) -> list[Value]:
    if op.results:
        raise op.error("cannot be lowered to branches", help="bufferize its 'shared_outs' first")
    bounds = [index_values(b, each) for each in forall_bounds(op)]
    return _loop_nest(op, b, bounds, []) if bounds[0] else _run_once(op, b)


def _run_once(op: Operation, b: Rewriter) -> list[Value]:
    """A grid of no dimensions has one point."""
    assert op.block is not None
    body = op.regions[0].entry
    b.erase(body.terminator())
    b.inline_block(body, op.block, op)
    return []


@BRANCHES.on("scf.for")
def lower_for(op: Operation, b: Rewriter) -> list[Value]:
    before, region, after = split_at(op, b)
    head = op.regions[0].entry
    body = b.split_block(head, head.first)
    end = op.regions[0].blocks[-1].terminator()
    b.move_blocks(op.regions[0], region, after)
    lower, upper, step, *inits = op.operands
    counter, *carried = head.arguments

    b.place_before(end)
    end.set_operands([b.value("arith.addi", counter, step), *end.operands])
    branch_instead(b, end, head, _loop_annotations(op))
    b.place_at_end(before)
    b.create("cf.br", [lower, *inits], successors=[head])
    b.place_at_end(head)
    predicate = "ult" if op.get("unsignedCmp") else "slt"
    goes_on = b.value("arith.cmpi", counter, upper, predicate=predicate)
    b.create("cf.cond_br", goes_on, successors=[body, after])
    return list(carried)


@BRANCHES.on("scf.if")
def lower_if(op: Operation, b: Rewriter) -> list[Value]:
    before, region, join = split_at(op, b)
    if op.results:
        after, join = join, b.add_block(region, before=join)
        b.place_at_end(join)
        b.create("cf.br", successors=[after])
    arms = [inline_arm(b, arm, join) if arm.blocks else join for arm in op.regions]
    b.place_at_end(before)
    b.create("cf.cond_br", op.operands[0], successors=arms)
    return take_results(op, join)


@BRANCHES.on("scf.index_switch")
def lower_index_switch(op: Operation, b: Rewriter) -> list[Value]:
    before, _, after = split_at(op, b)
    arms = [inline_arm(b, arm, after) for arm in op.regions[1:]]
    default = inline_arm(b, op.regions[0], after)
    b.place_at_end(before)
    b.create(
        "cf.switch",
        b.value("arith.index_cast", op.operands[0], result=I64),
        successors=[default, *arms],
        case_values=dense_elements(vector(len(arms), I64), op.get("cases")) if arms else None,
        case_operand_segments=[0] * len(arms),
    )
    return take_results(op, after)


@BRANCHES.on("scf.while")
def lower_while(op: Operation, b: Rewriter) -> list[Value]:
    before, region, after = split_at(op, b)
    test, body = op.regions
    head, again = test.entry, body.entry
    decision, end = test.blocks[-1].terminator(), body.blocks[-1].terminator()
    goes_on, *passed = decision.operands
    annotations = _loop_annotations(op)
    b.move_blocks(test, region, after)
    if again.first is end and end.operands == again.arguments:
        again = head  # a do-while loop, whose second region only passes values on
    else:
        b.move_blocks(body, region, after)
        branch_instead(b, end, head, annotations)
        annotations = {}

    b.place_at_end(before)
    b.create("cf.br", op.operands, successors=[head])
    b.start_at(decision)
    b.create("cf.cond_br", goes_on, passed, successors=[again, after], extra=annotations)
    b.erase(decision)
    return passed
