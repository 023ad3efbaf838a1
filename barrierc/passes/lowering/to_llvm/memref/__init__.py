"""Lowers memrefs to descriptors and pointers. Subviews and reshapes must be expanded first.

%0 = memref.load %m[%i] : memref<?xf32>   =>   %p = llvm.extractvalue %descriptor[1]
                                               %q = llvm.getelementptr %p[%i]
                                               %0 = llvm.load %q
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.hints import Any
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_llvm.converter import INDEX_BITWIDTH, LLVMTypes, llvm_target
from barrierc.passes.lowering.to_llvm.memref import access, allocation, views
from barrierc.passes.options import Option
from barrierc.rewrite.conversion.driver import convert
from barrierc.rewrite.patterns import Patterns

OPTIONS = (
    INDEX_BITWIDTH,
    Option("use-aligned-alloc", False, "Call aligned_alloc rather than malloc"),
    Option("use-generic-functions", False, "Call _mlir_memref_to_llvm_alloc and its kin instead"),
)


def patterns(heap: allocation.Heap) -> Patterns:
    return access.PATTERNS + views.PATTERNS + allocation.PATTERNS + allocation.ON_HEAP.given(heap)


PATTERNS = patterns(allocation.Heap())


def run(op: Operation, options: Mapping[str, Any]) -> None:
    heap = allocation.Heap(options["use-aligned-alloc"], options["use-generic-functions"])
    target = llvm_target()
    target.allow("func.func")
    convert(op, patterns(heap), target, LLVMTypes(op, options["index-bitwidth"]))
