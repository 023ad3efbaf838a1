"""Turns a `memref.reshape` to a known rank into a `memref.reinterpret_cast`.

%0 = memref.reshape %m(%shape)      =>   %n = memref.load %shape[%c0]
                                         %0 = memref.reinterpret_cast %m to ... sizes: [%n]
"""

from __future__ import annotations

from barrierc.dialects.common.mixed import Mixed, dynamic_part, index_value, static_part
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.tree import Operation, Value
from barrierc.passes.options import Options
from barrierc.rewrite.conversion.driver import Target, convert
from barrierc.rewrite.patterns import Patterns, Rewriter

RULES = Patterns()


def run(root: Operation, options: Options) -> None:
    target = Target(legal=["arith", "memref"])
    target.allow_if("memref.reshape", lambda op: not op.type_of("result").ranked)
    convert(root, RULES, target)


@RULES.on("memref.reshape", converts=False)
def expand_reshape(op: Operation, b: Rewriter) -> Value:
    type: MemRefType = op.type_of("result")
    sizes: list[Mixed] = []
    strides: list[Mixed] = []
    stride: Mixed = 1
    for dimension, extent in reversed(list(enumerate(type.shape))):
        size = _load_size(op, b, dimension) if extent == DYNAMIC else index_value(b, extent)
        sizes.insert(0, size if extent == DYNAMIC else extent)
        strides.insert(0, stride)
        if isinstance(stride, int) and extent != DYNAMIC:
            stride *= extent
        elif dimension:
            stride = b.value("arith.muli", index_value(b, stride), size)
    return b.value(
        "memref.reinterpret_cast",
        op.value("source"),
        [],
        dynamic_part(sizes),
        dynamic_part(strides),
        result=type,
        static_offsets=[0],
        static_sizes=static_part(sizes),
        static_strides=static_part(strides),
    )


def _load_size(op: Operation, b: Rewriter, dimension: int) -> Value:
    size = b.value("memref.load", op.value("shape"), [index_value(b, dimension)])
    return size if size.type is INDEX else b.value("arith.index_cast", size, result=INDEX)
