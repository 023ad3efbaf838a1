"""Replaces calls by their callees' bodies, from the leaves of the call graph upwards.

Each function is simplified before and after calls are inlined into it. A private function goes once
nothing names it, and recursion is left alone.
"""

from __future__ import annotations

from collections import Counter

from barrierc.analysis.call_graph import CallGraph, bottom_up, is_function
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import Call
from barrierc.ir.symbols import is_symbol_table
from barrierc.ir.tree import Block, Operation
from barrierc.passes.inlining.legality import Callee
from barrierc.passes.inlining.splicing import Splicer
from barrierc.passes.manager import Pipeline
from barrierc.passes.options import Option, Options, PipelineError

NO_THRESHOLD = (1 << 32) - 1
MOST_GROWTH = 1 << 21  # in ops; each level of calls may double a program

OPTIONS = (
    Option("default-pipeline", "canonicalize", "The passes that simplify each function"),
    Option("inlining-threshold", NO_THRESHOLD, "The most ops in a callee, per 100 in its caller"),
    Option("max-iterations", 4, "The most rounds of simplifying and inlining"),
    Option("op-pipelines", (), "Other passes for some functions, as in func.func(cse)"),
)

# The functions through whose inlining a call has come to be, the latest first.
History = tuple[Operation, "History"] | None


def run(root: Operation, options: Options) -> None:
    if not is_symbol_table(root):
        raise root.error(
            " was scheduled to run under the inliner, but does not define a symbol table"
        )
    try:
        pipelines = _pipelines(options)
    except PipelineError as fault:
        raise root.locate(Invalid(fault.message, fault.help, bare=True)) from None
    _Inliner(root, options, pipelines).run()


def _pipelines(options: Options) -> dict[str, Pipeline]:
    """By the name of the op that each is for, or else `any`."""
    found: dict[str, Pipeline] = {}
    for text in (f"any({options['default-pipeline']})", *options["op-pipelines"]):
        pipeline = Pipeline()
        pipeline.add_text(text)
        found[pipeline.anchor] = pipeline
    return found


def _calls_in(blocks: list[Block]) -> list[Operation]:
    """In upstream's order, on which that of the stack slots taken along depends."""
    calls: list[Operation] = []
    pending = list(blocks)
    while pending:
        for op in pending.pop().ops():
            if op.regions and not (is_symbol_table(op) or is_function(op)):
                pending += [block for region in op.regions for block in region.blocks]
            elif op.definition.find(Call) is not None:
                calls.append(op)
    return calls


class _Inliner:
    def __init__(self, root: Operation, options: Options, pipelines: dict[str, Pipeline]) -> None:
        self.options = options
        self.pipelines = pipelines
        self.graph = graph = CallGraph(root)
        self.splicer = Splicer()
        self.callees: dict[Operation, Callee] = {}
        self.calls: dict[Operation, dict[Operation, None]] = {}
        for function in graph.functions:
            called = [graph.callee_of(op) for op in function.walk()]
            self.calls[function] = dict.fromkeys(filter(None, called))
        # How often each function is named: by each function, and in all.
        self.names = {function: graph.named_within(function) for function in graph.functions}
        self.uses: Counter[Operation] = Counter()
        for named in (*self.names.values(), *map(graph.named_within, graph.others)):
            self.uses.update(named)
        self.dead: dict[Operation, None] = {}
        self.growth = 0

    def run(self) -> None:
        for group in bottom_up(self.calls):
            for _ in range(max(self.options["max-iterations"], 1)):
                alive = [function for function in group if function not in self.dead]
                for function in alive:
                    self._simplify(function)
                if not self._inline_into(alive):
                    break
        for function in self.dead:
            function.erase()

    def _simplify(self, function: Operation) -> None:
        pipeline = self.pipelines.get(function.name) or self.pipelines["any"]
        if pipeline.steps:
            pipeline.run(function, verify_each=False)
            self.callees.pop(function, None)
            if self.names[function]:
                self.uses.subtract(self.names[function])
                self.names[function] = self.graph.named_within(function)
                self.uses.update(self.names[function])

    def _callee(self, function: Operation) -> Callee:
        if function not in self.callees:
            self.callees[function] = Callee(function)
        return self.callees[function]

    def _inline_into(self, functions: list[Operation]) -> bool:
        work: list[tuple[Operation, Operation, History]] = []
        for function in functions:
            if function in self.graph.hidden and not self.uses[function]:
                self.dead[function] = None
            elif self.names[function]:
                work += [(call, function, None) for call in _calls_in(function.regions[0].blocks)]
        changed = False
        sizes: dict[Operation, int] = {}
        for call, caller, history in work:
            target = None if caller in self.dead else self.graph.callee_of(call)
            if target is None or self._is_recursive(caller, target, history):
                continue
            callee = self._callee(target)
            sizes[caller] = sizes.get(caller) or len(caller.walk()) - 1
            if self._is_small(callee, sizes[caller]) and callee.can_replace(call):
                sizes[caller] += callee.size - 2
                new_calls = self._inline(call, caller, callee)
                work += [(each, caller, (target, history)) for each in new_calls]
                changed = True
        return changed

    def _is_recursive(self, caller: Operation, target: Operation, history: History) -> bool:
        while history is not None and history[0] is not target:
            history = history[1]
        return history is not None or target in self.calls[target] or caller in self.calls[target]

    def _is_small(self, callee: Callee, caller_size: int) -> bool:
        threshold: int = self.options["inlining-threshold"] & NO_THRESHOLD
        return threshold > 0 and callee.size * 100 // caller_size <= threshold

    def _inline(self, call: Operation, caller: Operation, callee: Callee) -> list[Operation]:
        """Gives the calls that came with the body."""
        target = callee.function
        is_last = target in self.graph.hidden and self.uses[target] == 1
        self.growth += 0 if is_last else callee.size
        if self.growth > MOST_GROWTH:
            help = "mark some functions no_inline, or set inlining-threshold"
            raise call.error(f"would make inlining add more than {MOST_GROWTH} ops", help)
        body = self.splicer.body_for(call, callee, may_take=is_last)
        new_calls = _calls_in(body.blocks)
        self.splicer.replace_call(call, body)
        self.callees.pop(caller, None)
        self.names[caller][target] -= 1
        self.uses[target] -= 1
        self.names[caller].update(self.names[target])
        if is_last:
            self.dead[target] = None
        else:
            self.uses.update(self.names[target])
        return new_calls
