"""Sparse conditional dataflow: a fact for each value, along the paths that control can take.

Facts flow from operands to results by the analysis, and through branches, regions and calls by the
ops' traits. A value that has no fact is never computed. Ops are visited in program order, so that
all paths to a merge are known before it, and a loop settles before what follows it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from heapq import heappop, heappush

from barrierc.analysis.call_graph import CallGraph, has_final_body, is_function
from barrierc.dialects.common.functions import entries_at
from barrierc.dialects.common.region_branch import RegionBranch, RegionEdge, Steering
from barrierc.hints import Any, Final, mypyc_attr
from barrierc.ir.cfg import post_order
from barrierc.ir.declaration import OpDef
from barrierc.ir.interfaces import RETURNS, Branches, Call
from barrierc.ir.tree import Block, Operation, Region, Value

Fact = Any  # never None, and compared by `==`
Ask = Callable[[Value], Fact]  # gives a fact or None, and has the op visited again if it changes

MOST_GROWTHS: Final = 3  # of a merged value, after which it is given up

_PLAIN: Final = 0
_RETURN: Final = 1
_YIELD: Final = 2
_CALL: Final = 3


@mypyc_attr(allow_interpreted_subclasses=True)
class Analysis:
    def unknown(self, value: Value) -> Fact:
        """The fact that holds of any such value."""
        raise NotImplementedError

    def join(self, first: Fact, second: Fact) -> Fact:
        raise NotImplementedError

    def results(self, op: Operation, operands: list[Fact], ask: Ask) -> list[Fact] | None:
        """For an op that is no call and has no regions. None if nothing is known."""
        raise NotImplementedError

    def argument(self, op: Operation, argument: Value, position: int, ask: Ask) -> Fact:
        """Of one that an op gives its region on its own, as a loop's counter. None if never."""
        return self.unknown(argument)

    def number(self, value: Value, fact: Fact) -> int | None:
        """The one integer that a value can be, by which a branch is decided."""
        return None


def _kind_of(definition: OpDef) -> int:
    if definition.find(Call) is not None:
        return _CALL
    if definition.has(RETURNS):
        return _RETURN
    return _YIELD if definition.is_terminator else _PLAIN


class Solver:
    """`pinned` facts are known to hold, and stand in place of what would be merged."""

    def __init__(self, root: Operation, analysis: Analysis, pinned: dict[Value, Fact]) -> None:
        self.analysis = analysis
        self.pinned = pinned
        self.facts: dict[Value, Fact] = {}
        self.live: set[Block] = set()
        self.ops: list[Operation] = []
        self.positions: dict[Operation, int] = {}
        self.kinds: dict[OpDef, int] = {}
        self.queue: list[int] = []
        self.queued: set[Operation] = set()
        self.current = root
        self.watchers: dict[Value, dict[Operation, None]] = {}
        self.sources: dict[Value, dict[Value, None]] = {}  # of each merged value
        self.growths: dict[Value, int] = {}
        self.graph = CallGraph(root)
        self.callers: dict[Operation, dict[Operation, None]] = {}
        self.returns: dict[Operation, dict[Operation, None]] = {}
        self.edges: dict[Operation, dict[Operation, list[RegionEdge]]] = {}  # by op, then source
        self._number(root)
        self.closed = self._closed_functions()

    def _number(self, op: Operation) -> None:
        self.positions[op] = len(self.ops)
        self.ops.append(op)
        for region in op.regions:
            blocks = region.blocks if len(region.blocks) < 2 else post_order(region)[::-1]
            for block in blocks:
                inner = block.first
                while inner is not None:
                    self._number(inner)
                    inner = inner.next

    def _closed_functions(self) -> set[Operation]:
        """Those that are entered only by the calls that can be followed."""
        closed = set(self.graph.hidden)
        for op in self.ops if closed else []:
            named = self.graph.named_by(op)
            if named and named != [self.graph.callee_of(op)]:
                closed.difference_update(named)
        return {function for function in closed if has_final_body(function)}

    def run(self) -> None:
        self._push(self.current)
        while self.queue:
            op = self.current = self.ops[heappop(self.queue)]
            self.queued.remove(op)
            self._visit(op)

    # Facts

    def ask(self, value: Value) -> Fact:
        self.watchers.setdefault(value, {})[self.current] = None
        return self.facts.get(value)

    def _number_of(self, value: Value) -> int | None:
        fact = self.facts.get(value)
        return None if fact is None else self.analysis.number(value, fact)

    def _push(self, op: Operation) -> None:
        if op not in self.queued:
            self.queued.add(op)
            heappush(self.queue, self.positions[op])

    def _learn(self, value: Value, fact: Fact) -> bool:
        """Whether that changed the value's fact."""
        old = self.facts.get(value)
        if old is not None:
            fact = old if old is fact else self.analysis.join(old, fact)
            if fact is old or fact == old:
                return False
        self.facts[value] = fact
        for user in value.use_counts():
            if user not in self.queued and user.block in self.live:
                self._push(user)
        if value in self.watchers:
            for watcher in self.watchers[value]:
                self._push(watcher)
        return True

    def _give_up(self, values: Sequence[Value]) -> None:
        for value in values:
            self._learn(value, self.analysis.unknown(value))

    def _merge(self, target: Value, source: Value) -> None:
        fact = self.facts.get(source)
        if fact is None:
            return
        sources = self.sources.setdefault(target, {})
        if self._learn(target, self.pinned.get(target, fact)) and source in sources:
            self.growths[target] = self.growths.get(target, 0) + 1
            if self.growths[target] >= MOST_GROWTHS:
                self._give_up([target])
        sources[source] = None

    def _forward(self, targets: Sequence[Value], sources: Sequence[Value]) -> None:
        for at, target in enumerate(targets):
            if len(sources) == len(targets) and sources[at].type is target.type:
                self._merge(target, sources[at])
            else:
                self._learn(target, self.analysis.unknown(target))
                self.sources.setdefault(target, {})[target] = None

    def narrowed(self) -> dict[Value, Fact]:
        """Of the values given up, those that their sources, now settled, say more about."""
        found: dict[Value, Fact] = {}
        for value, growths in self.growths.items():
            if growths >= MOST_GROWTHS:
                fact, *others = [self.facts[source] for source in self.sources[value]]
                for other in others:
                    fact = self.analysis.join(fact, other)
                if fact != self.facts[value]:
                    found[value] = fact
        return found

    # Control

    def _enter(self, block: Block) -> None:
        if block not in self.live:
            self.live.add(block)
            op = block.first
            while op is not None:
                self._push(op)
                op = op.next

    def _visit(self, op: Operation) -> None:
        definition = op.signature.definition
        kind = self.kinds.get(definition)
        if kind is None:
            kind = self.kinds[definition] = _kind_of(definition)
        if op.successors:
            self._visit_branch(op)
        if op.regions:
            self._visit_regions(op)
        elif kind == _PLAIN and not op.successors:
            self._visit_plain(op)
        elif kind == _CALL:
            self._visit_call(op)
        elif kind == _RETURN:
            self._visit_return(op)
        else:
            self._give_up(op.results)
            parent = op.parent()
            if parent is not None and parent.definition.find(RegionBranch) is not None:
                self._follow_edges(parent, op)

    def _visit_plain(self, op: Operation) -> None:
        if not op.signature.result_types:
            return
        operands: list[Fact] = []
        for at in range(op.operand_count()):
            fact = self.facts.get(op.operand_at(at))
            if fact is None:
                return
            operands.append(fact)
        found = self.analysis.results(op, operands, self.ask)
        only = op.only_result
        if only is not None and found is None:
            self._learn(only, self.analysis.unknown(only))
        elif found is None:
            self._give_up(op.results)
        else:
            for at, fact in enumerate(found):
                if fact is not None:
                    self._learn(only or op.results[at], fact)

    def _visit_branch(self, op: Operation) -> None:
        taken = list(range(len(op.successors)))
        branches = op.definition.find(Branches)
        if branches is not None and len(taken) > 1:
            if op.operand_at(0) not in self.facts:
                return
            selector = self._number_of(op.operand_at(0))
            if selector is not None:
                # Like upstream, this does not tell apart two edges to one block.
                target = op.successors[branches.successor_for(op, selector)]
                taken = [index for index in taken if op.successors[index] is target]
        for index in taken:
            self._enter(op.successors[index])
            self._forward(op.successors[index].arguments, op.successor_operands(index))

    def _visit_regions(self, op: Operation) -> None:
        if op.definition.find(RegionBranch) is not None:
            self._follow_edges(op, op)
            return
        if op not in self.closed:
            for region in op.regions:
                self._enter_region(op, region, None)
        self._give_up(op.results)

    def _enter_region(self, op: Operation, region: Region, edge: RegionEdge | None) -> None:
        if not region.blocks:
            return
        self._enter(region.entry)
        arguments = region.entry.arguments
        if edge is not None:
            self._forward(edge.inputs, edge.passed)
        if edge is not None and edge.source is not op:
            return
        for at in range(len(arguments) - (0 if edge is None else len(edge.inputs))):
            fact = self.analysis.argument(op, arguments[at], at, self.ask)
            if fact is not None:
                self._learn(arguments[at], fact)

    def _edges_from(self, op: Operation, source: Operation) -> list[RegionEdge]:
        by_source = self.edges.get(op)
        if by_source is None:
            by_source = self.edges[op] = {}
            trait = op.definition.find(RegionBranch)
            assert trait is not None
            for edge in trait.edges(op):
                by_source.setdefault(edge.source, []).append(edge)
        return by_source.get(source, [])

    def _follow_edges(self, op: Operation, source: Operation) -> None:
        """`source` is the op itself, or one of its regions' terminators."""
        steering = op.definition.find(Steering)
        chosen: list[Region | Operation] | None = None
        if steering is not None:
            selector = steering.selector(source)
            if selector is not None and selector not in self.facts:
                return
            number = None if selector is None else self._number_of(selector)
            chosen = steering.targets(op, source, number)
        edges = self._edges_from(op, source)
        for edge in edges:
            target = edge.target
            region = target.region if isinstance(target, Block) else None
            if chosen is not None and (region or op) not in chosen:
                continue
            if region is None:
                self._forward(edge.inputs, edge.passed)
            else:
                self._enter_region(op, region, edge)
        if source is op and not any(isinstance(edge.target, Block) for edge in edges):
            for each in op.regions if chosen is None else chosen:
                if isinstance(each, Region):
                    self._enter_region(op, each, None)

    def _visit_call(self, op: Operation) -> None:
        callee, call = self.graph.callee_of(op), op.definition.find(Call)
        if callee is None or call is None or not has_final_body(callee):
            self._give_up(op.results)
            return
        if callee in self.closed:
            body = callee.regions[0].entry
            self._enter(body)
            for at, passed in enumerate(call.arguments_of(op)):
                is_copied = "llvm.byval" in entries_at(callee, "arg_attrs", at)
                self._forward([body.arguments[at]], [] if is_copied else [passed])
        self.callers.setdefault(callee, {})[op] = None
        for end in self.returns.get(callee, {}):
            self._forward(op.results, end.operands)

    def _visit_return(self, op: Operation) -> None:
        function = op.parent()
        while function is not None and not is_function(function):
            function = function.parent()
        if function is not None:
            self.returns.setdefault(function, {})[op] = None
            for caller in self.callers.get(function, {}):
                self._forward(caller.results, op.operands)


def solve(root: Operation, analysis: Analysis) -> dict[Value, Fact]:
    """The facts of the values inside `root`."""
    solver = Solver(root, analysis, {})
    solver.run()
    narrowed = solver.narrowed()
    if narrowed:
        solver = Solver(root, analysis, narrowed)
        solver.run()
    return solver.facts
