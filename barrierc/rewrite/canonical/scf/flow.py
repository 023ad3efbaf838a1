"""Removes what structured ops carry needlessly, and inlines regions that run exactly once.

%r = scf.for ... iter_args(%a = %x) {           scf.for ... {
  use(%a)                                 =>      use(%x)
  scf.yield %a                                  }
}
"""

from __future__ import annotations

from barrierc.dialects.common.region_branch import RegionBranch, RegionEdge
from barrierc.dialects.scf.ops import trip_count
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import BlockArgument, Operation, Value
from barrierc.rewrite.bodies import inline_region
from barrierc.rewrite.inlining import lower_execute_region
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

CARRIERS = ("scf.for", "scf.while", "scf.if", "scf.index_switch", "scf.execute_region")
INLINING_PARENTS = ("func.func", "gpu.func", "llvm.func", "scf.execute_region")


def _edges(op: Operation) -> list[RegionEdge]:
    flow = op.definition.find(RegionBranch)
    assert flow is not None
    return flow.edges(op)


def _carrying_edges(op: Operation) -> list[RegionEdge]:
    """None at all where it is plain that no value is carried."""
    return _edges(op) if op.results or op.name == "scf.while" else []


def _sources(op: Operation) -> dict[Value, list[Value]]:
    """For each result and carried argument, the values that may be passed for it."""
    edges = _carrying_edges(op)
    if edges and op.name == "scf.for" and trip_count(op):
        edges = [edge for edge in edges if edge.source is not edge.target]
    sources: dict[Value, list[Value]] = {}
    for edge in edges:
        for passed, taken in zip(edge.passed, edge.inputs):
            if taken in sources:
                sources[taken].append(passed)
            else:
                sources[taken] = [passed]
    return sources


def _unique_source(value: Value, sources: dict[Value, list[Value]]) -> Value | None:
    seen, pending = {value}, [value]
    origin: Value | None = None
    while pending:
        for source in sources[pending.pop()]:
            if source not in sources:
                if origin is not None and origin is not source:
                    return None
                origin = source
            elif source not in seen:
                seen.add(source)
                pending.append(source)
    return origin


@PATTERNS.on("scf.execute_region")
def inline_blocks(op: Operation, b: Rewriter) -> list[Value] | None:
    parent = op.parent()
    if op.get("no_inline") or parent is None or len(op.regions[0].blocks) == 1:
        return None
    return lower_execute_region(op, b) if parent.name in INLINING_PARENTS else None


@PATTERNS.on(*CARRIERS)
def bypass_invariants(op: Operation, b: Rewriter) -> Operation | None:
    """Use an outer value directly where it is all that can arrive."""
    sources = _sources(op)
    changed = None
    for value in list(sources):
        origin = _unique_source(value, sources) if value.is_used() else None
        if origin is not None and not any(region.defines(origin) for region in op.regions):
            b.replace_uses(value, origin)
            changed = op
    return changed


@PATTERNS.on(*CARRIERS)
def merge_duplicates(op: Operation, b: Rewriter) -> Operation | None:
    """Two results, or two arguments, that are always passed the same value are one."""
    firsts: dict[tuple[object, ...], Value] = {}
    changed = None
    for value, passed in _sources(op).items():
        first = firsts.setdefault((value.op or value.defining_block(), tuple(passed)), value)
        if first is not value and value.is_used():
            b.replace_uses(value, first)
            changed = op
    return changed


@PATTERNS.on(*CARRIERS)
def drop_unused(op: Operation, b: Rewriter) -> Operation | None:
    """An operand that goes both to a result and to an argument stays while either is used."""
    leaving: dict[Operation, list[RegionEdge]] = {}
    for edge in _carrying_edges(op):
        leaving.setdefault(edge.source, []).append(edge)
    unused: set[Value] = set()
    for edges in leaving.values():
        for at in range(len(edges[0].inputs)):
            if not any(edge.inputs[at].is_used() for edge in edges):
                unused.update([edge.inputs[at] for edge in edges])
    if not unused:
        return None
    for source, edges in leaving.items():
        dropped = {at for at, each in enumerate(edges[0].inputs, edges[0].first) if each in unused}
        for definition in [source.operands[at].op for at in sorted(dropped)]:
            if definition is not None:
                b.modified(definition)
        source.set_operands([each for at, each in enumerate(source.operands) if at not in dropped])
    for block in {each.block for each in unused if isinstance(each, BlockArgument)}:
        block.set_arguments([each for each in block.arguments if each not in unused])
    op.results = [each for each in op.results if each not in unused]
    op.refresh_signature()
    return op


@PATTERNS.on("scf.execute_region")
def inline_single_block(op: Operation, b: Rewriter) -> list[Value] | None:
    region = op.regions[0]
    if op.get("no_inline") or len(region.blocks) > 1 or not _edges(op):
        return None
    return inline_region(b, op, region)


@PATTERNS.on("scf.if")
def inline_taken_branch(op: Operation, b: Rewriter) -> list[Value] | None:
    condition = constant_integer(op.operands[0])
    if condition is None:
        return None
    taken = op.regions[0 if condition else 1]
    return inline_region(b, op, taken) if taken.blocks else []


@PATTERNS.on("scf.index_switch")
def inline_taken_case(op: Operation, b: Rewriter) -> list[Value] | None:
    number, cases = constant_integer(op.operands[0]), list(op.get("cases"))
    if number is None and cases:
        return None
    return inline_region(b, op, op.regions[cases.index(number) + 1 if number in cases else 0])


@PATTERNS.on("scf.for")
def inline_short_loop(op: Operation, b: Rewriter) -> list[Value] | None:
    lower, inits = op.operand_at(0), op.operands[3:]
    trips = trip_count(op)
    if trips == 1:
        return inline_region(b, op, op.regions[0], [lower, *inits])
    return inits if trips == 0 else None


@PATTERNS.on("scf.while")
def inline_failing_test(op: Operation, b: Rewriter) -> list[Value] | None:
    if constant_integer(op.regions[0].entry.terminator().operands[0]) != 0:
        return None
    return inline_region(b, op, op.regions[0], op.operands)[1:]
