"""Lowers undefined behaviour.

%0 = ub.poison : index   =>   %0 = spirv.Undef : i32
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.hints import Any
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.converter import lower, require_function
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options, keeps_casts=False)


@PATTERNS.on("ub.poison", uniform=True)
def lower_poison(op: Operation, b: ConversionRewriter) -> Value:
    return b.value("spirv.Undef", result=b.types.convert(op.result.type))


@PATTERNS.on("ub.unreachable")
def lower_unreachable(op: Operation, b: ConversionRewriter) -> Operation:
    require_function(op)
    assert op.block is not None and op.block.region is not None
    if op.block is op.block.region.entry:
        raise Decline("'spirv.Unreachable' cannot end an entry block")
    return b.create("spirv.Unreachable")
