"""Loops, conditions and accesses whose indices are affine functions of loop counters."""

from barrierc.ir.dialect import Dialect

affine = Dialect("affine", topics=("indices", "loops", "access"))
affine.absent_ops["affine.dma_"] = "barrierc has no affine DMA ops; use a GPU dialect's copies"
