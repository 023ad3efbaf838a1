"""Folders and canonicalization patterns of the vector dialect."""

from barrierc.dialects.vector import vector
from barrierc.passes.canonical.arith import materialize_constant

vector.materializer(materialize_constant)
