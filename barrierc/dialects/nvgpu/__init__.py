"""NVIDIA's asynchronous copies, barriers and tensor cores, on memrefs and vectors."""

from barrierc.ir.dialect import Dialect

nvgpu = Dialect("nvgpu", topics=("types", "mbarrier", "copies", "matrices", "arithmetic"))
