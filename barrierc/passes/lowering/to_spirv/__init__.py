"""Lowerings to the spirv dialect, one module per source dialect, and what they share."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import import_module

from barrierc.rewrite.patterns import Patterns

DIALECTS = ("arith", "cf", "func", "index", "math", "memref", "scf", "ub", "vector")


def patterns_of(dialects: Iterable[str]) -> Patterns:
    """The rules of these dialects, together."""
    return sum((import_module(f"{__package__}.{name}").PATTERNS for name in dialects), Patterns())
