"""Simplifies affine ops."""

from __future__ import annotations

from barrierc.dialects.affine import affine
from barrierc.rewrite.canonical.affine import digits, maps
from barrierc.rewrite.canonical.arith import materialize_constant

affine.materializer(materialize_constant)

PATTERNS = maps.PATTERNS + digits.PATTERNS
