"""Folders and patterns of the arith dialect."""

from barrierc.rewrite.canonical.arith import casts, choices, floats, integers
from barrierc.rewrite.canonical.arith.constant import materialize_constant

__all__ = ["PATTERNS", "materialize_constant"]

PATTERNS = integers.PATTERNS + floats.PATTERNS + casts.PATTERNS + choices.PATTERNS
