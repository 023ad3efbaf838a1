"""Simplifies structured control flow: the values it carries, its conditionals and its loops."""

from __future__ import annotations

from barrierc.rewrite.canonical.scf import conditionals, flow, loops

PATTERNS = conditionals.PATTERNS + loops.PATTERNS + flow.PATTERNS
