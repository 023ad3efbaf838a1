"""The debug records, which tie values and labels to the source and are no instructions."""

from __future__ import annotations

from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.builder import Builder, Result
from barrierc.targets.llvmir.write.debug.expressions import expression_text
from barrierc.targets.llvmir.write.dialects.llvm import TRANSLATION


@TRANSLATION.op("llvm.intr.dbg.declare", "llvm.intr.dbg.value", "llvm.intr.dbg.label")
def debug_record(op: Operation, b: Builder) -> Result:
    """LLVM has no record without a location, so as upstream, such an op gives none."""
    b.uncached()
    debug = b.module.debug
    location = None if debug is None else debug.locate(op.location)
    if debug is None or location is None:
        return None
    if b.operands:
        variable = debug.nodes.node(op.get("varInfo"))
        parts = [b.operands[0].typed, variable.text, expression_text(op.get("locationExpr"))]
    else:
        parts = [debug.nodes.node(op.get("label")).text]
    b.debug_record(f"#dbg_{op.name.rpartition('.')[2]}({', '.join(parts)}, {location.text})")
    return None
