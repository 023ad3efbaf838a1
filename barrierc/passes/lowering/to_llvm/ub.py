"""Lowers poison and unreachable code.

%0 = ub.poison : index   =>   %0 = llvm.mlir.poison : i64
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.hints import Any
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.converter import INDEX_BITWIDTH, lower
from barrierc.passes.lowering.to_llvm.descriptors import poison
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Patterns

OPTIONS = (INDEX_BITWIDTH,)
PATTERNS = Patterns()


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options)


@PATTERNS.on("ub.poison")
def lower_poison(op: Operation, b: ConversionRewriter) -> Value:
    return poison(b, b.types.convert(op.result.type))


@PATTERNS.on("ub.unreachable")
def lower_unreachable(op: Operation, b: ConversionRewriter) -> Operation:
    return b.create("llvm.unreachable")
