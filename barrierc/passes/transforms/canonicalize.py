"""Folds constants, applies each dialect's simplifications and deletes what is left unused.

%c2 = arith.constant 2 : i32
%0 = arith.muli %c2, %x : i32      =>   %c4 = arith.constant 4 : i32
%1 = arith.muli %0, %c2 : i32           %1 = arith.muli %x, %c4 : i32
"""

from __future__ import annotations

from functools import cache, partial

from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.passes.options import Option, Options
from barrierc.passes.transforms.cse import eliminate_in
from barrierc.rewrite.canonical import load_dialect
from barrierc.rewrite.greedy import NO_LIMIT, REGION_LEVELS, GreedyConfig, rewrite_by
from barrierc.rewrite.merging import drop_uniform_arguments
from barrierc.rewrite.patterns import Rule

OPTIONS = (
    Option("top-down", True, "Visit ops in the order written"),
    Option("region-simplify", "normal", "How far to simplify control flow", REGION_LEVELS),
    Option("max-iterations", 10, "The most rounds over the input; -1 for no limit"),
    Option("max-num-rewrites", NO_LIMIT, "The most rewrites in a round; -1 for no limit"),
    Option("cse-between-iterations", False, "Merge equal ops after each round"),
    Option("test-convergence", False, "Fail if the last round still changed something"),
    Option("disable-patterns", (), "Skip the patterns with these function names"),
    Option("enable-patterns", (), "Use only the patterns with these function names"),
)


@cache
def _rules(disabled: frozenset[str], enabled: frozenset[str], definition: OpDef) -> list[Rule]:
    patterns = load_dialect(definition.dialect)
    rules = [] if patterns is None else patterns.rules.get(definition.name, [])
    if definition.successors:
        rules = [*rules, Rule(drop_uniform_arguments, benefit=1, converts=False)]
    return [
        rule
        for rule in rules
        if rule.name() not in disabled and (not enabled or rule.name() in enabled)
    ]


def run(op: Operation, options: Options) -> bool:
    disabled, enabled = options["disable-patterns"], options["enable-patterns"]
    rules_for = partial(_rules, frozenset(disabled), frozenset(enabled))
    settings = GreedyConfig(
        options["top-down"],
        options["region-simplify"],
        options["max-iterations"],
        options["max-num-rewrites"],
        between_rounds=eliminate_in if options["cse-between-iterations"] else None,
    )
    outcome = rewrite_by(op, rules_for, settings)
    if options["test-convergence"] and not outcome.converged:
        help = "raise max-iterations, or drop test-convergence"
        raise op.locate(Invalid("canonicalization failed to converge", help, bare=True))
    return outcome.changed
