"""Simplifies memref ops, mostly by moving what is constant from their operands into types."""

from __future__ import annotations

from barrierc.dialects.memref import memref
from barrierc.rewrite.canonical.arith import materialize_constant
from barrierc.rewrite.canonical.memref import access, reshapes, views

memref.materializer(materialize_constant)

PATTERNS = access.PATTERNS + reshapes.PATTERNS + views.PATTERNS
