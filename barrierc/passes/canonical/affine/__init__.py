"""Simplifies affine ops."""

from __future__ import annotations

from barrierc.dialects.affine import affine
from barrierc.passes.canonical.affine import digits, maps
from barrierc.passes.canonical.arith import materialize_constant

affine.materializer(materialize_constant)

PATTERNS = maps.PATTERNS + digits.PATTERNS
