"""Drops the masks of loads from fat buffers, whose bounds the hardware checks, and uniform masks.

%v = vector.maskedload %fat[%i], %mask, %other    =>    %0 = vector.load %fat[%i]
                                                        %v = arith.select %mask, %0, %other

The hardware zeroes a whole word that crosses the buffer's end, so there the mask stays.
"""

from __future__ import annotations

from collections.abc import Callable
from math import ceil

from barrierc.dialects.amdgpu.buffers import static_extent
from barrierc.dialects.amdgpu.spaces import ADDRESS_SPACE
from barrierc.dialects.common.mixed import (
    Mixed,
    dynamic_part,
    index_value,
    index_values,
    static_part,
)
from barrierc.dialects.memref.layouts import is_strided, layout_of
from barrierc.ir.builtin.affine import affine_map
from barrierc.ir.builtin.affine_expressions import symbol
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.builtin.shaped import MemRefType, VectorType, total_bits
from barrierc.ir.tree import Operation, Value
from barrierc.passes.options import Options
from barrierc.passes.transforms.expand_strided_metadata import EXTRACT, linear_offset
from barrierc.rewrite.canonical.affine.compose import composed
from barrierc.rewrite.canonical.memref.views import metadata_of
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.patterns import Patterns, Rewriter, values_of

FAT = ADDRESS_SPACE.attribute("fat_raw_buffer")
NEEDS_MASK = "amdgpu.buffer_maskedload_needs_mask"
WORD_BITS = 32

RULES = Patterns()


def run(root: Operation, options: Options) -> None:
    rewrite_greedily(root, RULES)


def _uniform_condition(op: Operation) -> Value | None:
    spread = op.value("mask").defined_by("vector.broadcast")
    if spread is None or isinstance(spread.operands[0].type, VectorType):
        return None
    return spread.operands[0]


def _branch(b: Rewriter, op: Operation, condition: Value, *arms: Callable[[], object]) -> Operation:
    """An `scf.if` with the results of `op`. Each arm makes an op that has them, or the value."""
    branch = b.create("scf.if", condition, results=op.signature.result_types)
    for region, arm in zip(branch.regions, arms):
        b.place_at_end(b.add_block(region))
        b.create("scf.yield", values_of(arm()))
    return branch


def _plain_load(op: Operation, b: Rewriter) -> Value:
    place = op.value("base"), op.group("indices")
    return b.value("vector.load", *place, result=op.result.type, extra=op.attributes())


def _load_and_select(op: Operation, b: Rewriter) -> Value:
    return b.value("arith.select", op.value("mask"), _plain_load(op, b), op.value("pass_thru"))


def _fat_cast(memref: Value) -> Operation | None:
    """The op that made the buffer, if only views lie between."""
    while (maker := memref.op) is not None and maker.definition.dialect == "memref":
        if not maker.operands:
            return None
        memref = maker.operands[0]
    return memref.defined_by("amdgpu.fat_raw_buffer_cast")


def _tells_end(type: MemRefType, cast: Operation | None) -> bool:
    """Whether the sizes say where the buffer ends. A tile's last row may reach beyond that."""
    is_tile = type.rank > 1 and layout_of(type)[1] != 0
    return not is_tile and (cast is None or cast.optional("validBytes") is None)


def _extent(b: Rewriter, sizes: list[Mixed], strides: list[Mixed]) -> Mixed:
    if not dynamic_part([*sizes, *strides]):
        return static_extent(static_part(sizes), static_part(strides))
    products = [symbol(2 * axis) * symbol(2 * axis + 1) for axis in range(len(sizes))]
    factors = index_values(b, [each for pair in zip(strides, sizes) for each in pair])
    map, operands = composed(affine_map(0, len(factors), products), factors)
    return b.fold("affine.max", operands, map=map)


def _splits_last_word(op: Operation, b: Rewriter, per_word: int) -> Value:
    _, sizes, strides = metadata_of(b.create(EXTRACT, op.value("base")))
    start = linear_offset(b, 0, op.group("indices"), strides)
    extent = _extent(b, sizes, strides)
    lanes = index_value(b, op.type_of("result").element_count())
    first, end = index_values(b, [start, extent])
    left = b.value("arith.subi", end, first)
    crosses_end = b.value("arith.cmpi", left, lanes, predicate="ult")
    word = index_value(b, per_word)
    zero = index_value(b, 0)
    is_partial = b.value("arith.cmpi", b.value("arith.remui", left, word), zero, predicate="ne")
    return b.value("arith.andi", crosses_end, is_partial)


@RULES.on("vector.maskedload")
def load_from_buffer(op: Operation, b: Rewriter) -> Value | Operation | None:
    type: MemRefType = op.type_of("base")
    if type.space is not FAT or op.attribute(NEEDS_MASK) is not None:
        return None
    cast = _fat_cast(op.value("base"))
    if cast is not None and not cast.get("boundsCheck"):
        return None
    if _uniform_condition(op) is not None:
        return _load_and_select(op, b)
    bits = total_bits(type.element)
    if not (bits and type.rank and is_strided(type)) or op.type_of("result").is_scalable():
        return None
    if bits < WORD_BITS and not _tells_end(type, cast):
        return None

    def masked_load() -> Operation:
        groups = [op.group(name) for name in op.definition.operands]
        marked = op.attributes() | {NEEDS_MASK: UNIT}
        return b.create(op.name, *groups, results=[op.result.type], extra=marked)

    needs_mask = _splits_last_word(op, b, ceil(WORD_BITS / bits))
    return _branch(b, op, needs_mask, masked_load, lambda: _load_and_select(op, b))


@RULES.on("vector.maskedload")
def load_if(op: Operation, b: Rewriter) -> Operation | None:
    condition = _uniform_condition(op)
    if condition is None:
        return None
    return _branch(b, op, condition, lambda: _plain_load(op, b), lambda: op.value("pass_thru"))


@RULES.on("vector.maskedstore")
def store_if(op: Operation, b: Rewriter) -> Operation | None:
    condition = _uniform_condition(op)
    if condition is None:
        return None
    operands = [op.group(name) for name in ("valueToStore", "base", "indices")]
    return _branch(
        b, op, condition, lambda: b.create("vector.store", *operands, extra=op.attributes())
    )
