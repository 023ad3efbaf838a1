"""The folders and canonicalization patterns of amdgpu.

%c64 = arith.constant 64 : index
amdgpu.make_dma_descriptor %base globalSize [%c64] ...    =>    ... globalSize [64] ...
"""

from __future__ import annotations

from barrierc.dialects.amdgpu.buffers import RAW_ACCESSES, static_extent
from barrierc.dialects.amdgpu.descriptors import DESCRIPTORS
from barrierc.dialects.amdgpu.sync import COUNTERS
from barrierc.dialects.amdgpu.tdm import LISTS, list_of
from barrierc.dialects.common.mixed import dynamic_part, static_part, with_constants
from barrierc.ir.builtin.shaped import (
    DYNAMIC,
    MemRefType,
    VectorType,
    element_of,
    lane_count,
    row_major_strides,
    vector,
)
from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.memref.access import bypass_casts
from barrierc.rewrite.constants import filled
from barrierc.rewrite.folding import materialize
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter

PATTERNS = Patterns()

SCALES_IN_WORD = 4


def fold_constant_sizes(op: Operation, constants: list[Attribute | None]) -> Operation | None:
    lists = {keyword: with_constants(list_of(op, keyword), least=1) for keyword in LISTS}
    if all(entries == list_of(op, keyword) for keyword, entries in lists.items()):
        return None
    for keyword, (values, numbers) in LISTS.items():
        op.set_group(values, dynamic_part(lists[keyword]))
        op.set_attribute(numbers, static_part(lists[keyword]))
    return op


for name in DESCRIPTORS:
    op_named(name).folder(fold_constant_sizes)


def _is_out_of_bounds(op: Operation) -> bool:
    """Whether the hardware's bounds check is certain to drop the access."""
    buffer: MemRefType = op.type_of("memref")
    layout = buffer.strides_and_offset()
    if not (op.get("boundsCheck") and buffer.is_static()) or layout is None or DYNAMIC in layout[0]:
        return False
    strides = layout[0]
    position: int = (op.get("indexOffset") or 0) % (1 << 32)
    offsets = [*op.group("indices"), *op.group("sgprOffset")]
    for value, stride in zip(offsets, [*strides, 1], strict=False):
        index = constant_integer(value)
        if index is None:
            return False
        position += index % (1 << 32) * stride
    extent = static_extent(buffer.shape, strides)
    return extent <= position < 1 << 32  # beyond that the position wraps, perhaps back inside


@PATTERNS.on(*RAW_ACCESSES)
def drop_out_of_bounds(op: Operation, b: Rewriter) -> Replacement:
    if not _is_out_of_bounds(op):
        return None
    if not op.results:
        return []
    zero = filled(op.result.type, 0)
    return None if zero is None else materialize(b, "arith", zero, op.result.type)


@PATTERNS.on("amdgpu.lds_barrier")
def drop_repeated_barrier(op: Operation, b: Rewriter) -> Replacement:
    return [] if op.next is not None and op.next.name == op.name else None


@PATTERNS.on("amdgpu.memory_counter_wait")
def fuse_waits(op: Operation, b: Rewriter) -> Replacement:
    """Two waits in a row are one, for the lesser of each count."""
    following = op.next
    if following is None or following.name != op.name:
        return None
    for counter in COUNTERS:
        counts = [each.get(counter) for each in (op, following) if each.get(counter) is not None]
        op.set_attribute(counter, min(counts, key=lambda count: count % (1 << 32), default=None))
    b.erase(following)
    return op


@PATTERNS.on("amdgpu.gather_to_lds")
def gather_without_casts(op: Operation, b: Rewriter) -> Replacement:
    return bypass_casts(op)


@PATTERNS.on("amdgpu.global_load_async_to_lds")
def apply_constant_mask(op: Operation, b: Rewriter) -> Replacement:
    mask = op.optional("mask")
    is_enabled = None if mask is None else constant_integer(mask)
    if is_enabled is None:
        return None
    if not is_enabled:
        return []
    op.set_group("mask", [])
    return op


def _origin_of_scale(scales: Value, index: int) -> tuple[Value, int] | None:
    """The longer vector that `scales[index]` was taken from, and its flat position there."""
    insert = scales.defined_by("vector.insert")
    if insert is None or insert.get("static_position") != (index,):
        return None
    extract = insert.operands[0].defined_by("vector.extract")
    if extract is None:
        return None
    source, position = extract.operands[0], extract.get("static_position")
    type = source.type
    assert isinstance(type, VectorType)
    if type.is_scalable() or type.element_count() < SCALES_IN_WORD or min(position) < 0:
        return None
    strides = row_major_strides(type.shape)
    return source, sum(at * stride for at, stride in zip(position, strides, strict=True))


@PATTERNS.on("amdgpu.scaled_mfma")
def pack_scales(op: Operation, b: Rewriter) -> Replacement:
    """Pick each scale from a whole word of its source, so that neighbours share one register."""
    changed = None
    for matrix in "AB":
        origin = _origin_of_scale(op.value(f"scales{matrix}"), op.get(f"scalesIdx{matrix}"))
        if origin is None:
            break
        source, position = origin
        count, element = lane_count(source.type), element_of(source.type)
        first = min(position - position % SCALES_IN_WORD, count - SCALES_IN_WORD)
        word = b.value(
            "vector.extract_strided_slice",
            b.value("vector.shape_cast", source, result=vector(count, element)),
            result=vector(SCALES_IN_WORD, element),
            offsets=[first],
            sizes=[SCALES_IN_WORD],
            strides=[1],
        )
        op.set_group(f"scales{matrix}", [word])
        op.set_attribute(f"scalesIdx{matrix}", position - first)
        changed = op
    return changed
