"""Lowers nvgpu to nvvm and llvm. Memrefs become addresses, and matrices become registers.

    %token = nvgpu.mbarrier.arrive %barriers[%i] : !group -> !nvgpu.mbarrier.token

becomes

    %base = llvm.extractvalue %descriptor[1] : !llvm.struct<(ptr<3>, ptr<3>, ...)>
    %barrier = llvm.getelementptr %base[%i] : (!llvm.ptr<3>, i64) -> !llvm.ptr<3>, i64
    %token = nvvm.mbarrier.arrive %barrier : !llvm.ptr<3> -> i64
"""

from collections.abc import Mapping

from barrierc.ir.tree import Operation
from barrierc.passes.lowering.nvgpu_to_nvvm import (
    copies,
    matrices,
    mbarrier,
    numbers,
    structure,
    warpgroup,
)
from barrierc.passes.lowering.nvgpu_to_nvvm.types import NVGPUTypes
from barrierc.rewrite.conversion.casts import CAST
from barrierc.rewrite.conversion.driver import convert
from barrierc.rewrite.conversion.legality import Target
from barrierc.rewrite.patterns import Patterns


def run(op: Operation, options: Mapping[str, object]) -> None:
    topics = (copies, matrices, mbarrier, numbers, structure, warpgroup)
    patterns = sum((topic.PATTERNS for topic in topics), Patterns())
    types = NVGPUTypes(op)
    target = Target(
        legal=["llvm", "nvvm", "arith", "memref", "vector", CAST],
        legal_if=structure.legality(types),
    )
    convert(op, patterns, target, types)
