"""Lowers the index dialect.

%0 = index.divu %a, %b   =>   %0 = spirv.UDiv %a, %b : i32
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.index import index
from barrierc.hints import Any
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.addressing import integer_constant
from barrierc.passes.lowering.to_spirv.arithmetic.rules import computations
from barrierc.passes.lowering.to_spirv.converter import USE_64BIT_INDEX, lower, types_of
from barrierc.rewrite.conversion.driver import ConversionRewriter

OPTIONS = (USE_64BIT_INDEX,)

PATTERNS = computations(index)


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options, illegal=["index"])


@PATTERNS.on("index.constant", "index.bool.constant", uniform=True)
def lower_constant(op: Operation, b: ConversionRewriter) -> Value:
    """This dialect defines its constants as cut to the width of the index."""
    return integer_constant(b, op.get("value"), b.types.convert(op.result.type))


@PATTERNS.on("index.sizeof", uniform=True)
def lower_size(op: Operation, b: ConversionRewriter) -> Value:
    type = types_of(b).index
    return integer_constant(b, type.width, type)
