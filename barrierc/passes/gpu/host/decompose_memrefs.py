"""Inside a gpu.launch, addresses memrefs by one offset, for targets that pass no descriptors.

%v = memref.load %m[%i, %j]    =>    %0 = affine.apply (s0 * s1 + s2) ()[%i, %stride, %j]
                                     %1 = memref.reinterpret_cast %base to offset: [%0], ...
                                     %v = memref.load %1[]
"""

from __future__ import annotations

from barrierc.dialects.common.mixed import Mixed, static_part, with_constants
from barrierc.dialects.memref.layouts import is_plain, kept_by_subview, slice_of, view_type
from barrierc.ir.builtin.shaped import MemRefType, StridedLayout
from barrierc.ir.tree import Operation, Value
from barrierc.passes.options import Options
from barrierc.passes.transforms.expand_strided_metadata import EXTRACT, linear_offset
from barrierc.rewrite.canonical.affine.compose import product_of
from barrierc.rewrite.canonical.memref.access import memref_type
from barrierc.rewrite.canonical.memref.views import create_slice, has_long_chain, metadata_of
from barrierc.rewrite.greedy import GreedyConfig, rewrite_greedily
from barrierc.rewrite.patterns import Patterns, Rewriter

CAST = "memref.reinterpret_cast"

RULES = Patterns()


def run(root: Operation, options: Options) -> None:
    rewrite_greedily(root, RULES, GreedyConfig(top_down=has_long_chain(root, ["memref.subview"])))


def _is_decomposed(op: Operation, type: MemRefType) -> bool:
    has_strides = is_plain(type) or isinstance(type.layout, StridedLayout)
    return type.rank > 0 and has_strides and op.ancestor("gpu.launch") is not None


def _metadata(b: Rewriter, memref: Value) -> tuple[Value, Mixed, list[Mixed]]:
    """The base, offset and strides, read where the memref is made: on the host, if it is there."""
    block = memref.defining_block()
    assert block is not None
    with b.excursion():
        if memref.op is None:
            b.place_at_start(block)
        else:
            b.place_after(memref.op)
        extract = b.create(EXTRACT, memref)
    (offset,), _, strides = metadata_of(extract)
    return extract.results[0], offset, strides


@RULES.on("memref.load", "memref.store")
def flatten_access(op: Operation, b: Rewriter) -> Operation | None:
    if not _is_decomposed(op, op.type_of("memref")):
        return None
    base, start, strides = _metadata(b, op.value("memref"))
    offset = linear_offset(b, start, with_constants(op.group("indices")), strides)
    type = view_type(memref_type(base), (), (), *static_part([offset]))
    element = create_slice(b, CAST, base, [[offset], [], []], type)
    stored = op.group("value") if op.name == "memref.store" else []
    return b.create(op.name, *stored, element, extra=op.attributes())


@RULES.on("memref.subview")
def flatten_view(op: Operation, b: Rewriter) -> Value | None:
    if not _is_decomposed(op, op.type_of("source")):
        return None
    base, start, outer_strides = _metadata(b, op.value("source"))
    offsets, sizes, steps = slice_of(op)
    strides = [product_of(b, pair) for pair in zip(steps, outer_strides, strict=True)]
    offset, kept = linear_offset(b, start, offsets, outer_strides), kept_by_subview(op)
    lists = [[offset], [sizes[at] for at in kept], [strides[at] for at in kept]]
    return create_slice(b, CAST, base, lists, op.result.type)
