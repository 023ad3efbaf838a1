"""Reads the offset, sizes and strides of a fat buffer from the memref that it was cast from.

%f = amdgpu.fat_raw_buffer_cast %m          =>    %f = amdgpu.fat_raw_buffer_cast %m
... = memref.extract_strided_metadata %f          ... = memref.extract_strided_metadata %m
"""

from __future__ import annotations

from barrierc.dialects.common.mixed import index_value
from barrierc.ir.tree import Operation, Value
from barrierc.passes.options import Options
from barrierc.passes.transforms.expand_strided_metadata import EXTRACT
from barrierc.rewrite.canonical.memref.views import create_slice
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.patterns import Patterns, Rewriter

RULES = Patterns()


def run(root: Operation, options: Options) -> None:
    rewrite_greedily(root, RULES)


@RULES.on(EXTRACT)
def look_through_fat_cast(op: Operation, b: Rewriter) -> list[Value] | None:
    cast = op.operands[0].defined_by("amdgpu.fat_raw_buffer_cast")
    if cast is None:
        return None
    b.location = cast.location
    _, offset, *shape = b.create(EXTRACT, cast.value("source")).results
    base, base_type = cast.result, op.results[0].type
    if base.type is not base_type:
        base = create_slice(b, "memref.reinterpret_cast", base, [[0], [], []], base_type)
    return [base, index_value(b, 0) if cast.get("resetOffset") else offset, *shape]
