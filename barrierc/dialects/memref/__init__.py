"""Buffers: allocating, accessing and viewing them."""

from barrierc.ir.dialect import Dialect

memref = Dialect("memref", topics=("access", "views", "globals", "reshapes", "regions"))
memref.absent_ops["memref.dma_"] = "barrierc has no memref DMA ops; use a GPU dialect's copies"
