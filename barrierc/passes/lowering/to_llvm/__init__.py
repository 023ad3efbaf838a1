"""Lowerings to the llvm dialect, one module per source dialect, and what they share."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module

from barrierc.ir.queries import dialects_in
from barrierc.ir.tree import Operation
from barrierc.rewrite.patterns import Patterns

DIALECTS = ("arith", "cf", "func", "index", "math", "memref", "nvvm", "ub", "vector")


def patterns_of(dialects: Iterable[str]) -> Patterns:
    """The rules of those of these dialects that go straight to llvm."""
    patterns, wanted = Patterns(), set(dialects)
    for name in DIALECTS:
        if name in wanted:
            patterns += import_module(f"{__package__}.{name}").PATTERNS
    return patterns


def dialects_needed(root: Operation) -> set[str]:
    """Those of the ops inside, and those that lowering or folding these may bring in."""
    return {"arith", "ub", "memref"} | dialects_in(root)
