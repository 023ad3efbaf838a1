"""Folders and canonicalization patterns of the vector dialect."""

from barrierc.dialects.vector import vector
from barrierc.rewrite.canonical.arith import materialize_constant
from barrierc.rewrite.canonical.vector import (
    access,
    extracts,
    lanes,
    masks,
    reductions,
    shapes,
    slices,
    tensors,
)

vector.materializer(materialize_constant)

PATTERNS = (
    access.PATTERNS
    + extracts.PATTERNS
    + lanes.PATTERNS
    + masks.PATTERNS
    + masks.KNOWN_MASKS
    + reductions.PATTERNS
    + shapes.PATTERNS
    + shapes.TRANSPOSE_CHAINS
    + slices.PATTERNS
    + tensors.PATTERNS
)
