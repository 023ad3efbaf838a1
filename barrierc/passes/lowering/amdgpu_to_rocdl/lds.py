"""Lowers copies to LDS, transposing loads and prefetches."""

from __future__ import annotations

from barrierc.dialects.amdgpu.lds import CACHE_SCOPES, TEMPORAL_HINTS
from barrierc.dialects.rocdl.availability import (
    GFX950,
    GFX950_OR_1250_UP,
    GFX1200_UP,
    GFX1250_UP,
    WITH_LDS_DMA,
)
from barrierc.dialects.rocdl.cache_policies import FAMILIES
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import lane_count, total_bits
from barrierc.ir.builtin.types import bit_width
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.amdgpu_to_rocdl.refusals import require
from barrierc.passes.lowering.amdgpu_to_rocdl.types import element_pointer
from barrierc.passes.lowering.to_llvm.words import as_type, number, words_type
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.refusal import refusal
from barrierc.rewrite.patterns import Patterns

RULES = Patterns()

NO_LDS_ADDRESS = -1  # a copy to it is dropped


def _ends(op: Operation, b: ConversionRewriter) -> tuple[Value, Value]:
    return element_pointer(op, b, "src", "srcIndices"), element_pointer(op, b, "dst", "dstIndices")


@RULES.on("amdgpu.gather_to_lds")
def lower_gather(op: Operation, b: ConversionRewriter, chip: Chip) -> Operation:
    require(op, chip, WITH_LDS_DMA, "pre-gfx9 and post-gfx10 not supported")
    size = total_bits(op.get("transferType")) // 8
    if size > 4:
        message = (
            "Gather to LDS instructions with 12-byte and 16-byte load widths are only supported "
            "on gfx950"
        )
        require(op, chip, GFX950, message)
    name = "rocdl.load.async.to.lds" if op.get("async") else "rocdl.load.to.lds"
    return b.create(name, *_ends(op, b), size=size, offset=0)


@RULES.on("amdgpu.global_load_async_to_lds")
def lower_async_load(op: Operation, b: ConversionRewriter, chip: Chip) -> Operation:
    require(op, chip, GFX1250_UP, "global_load_async_to_lds is only supported on gfx1250+")
    source, destination = _ends(op, b)
    mask = b.optional("mask")
    if mask is not None:
        nowhere = b.value("llvm.inttoptr", number(b, NO_LDS_ADDRESS), result=destination.type)
        destination = b.value("llvm.select", mask, destination, nowhere)
    bits = total_bits(op.get("transferType"))
    return b.create(f"rocdl.global.load.async.to.lds.b{bits}", source, destination, offset=0)


def _transposed(op: Operation, b: ConversionRewriter, stem: str, pointer: Value) -> Value:
    """Elements of fewer than 16 bits arrive packed in words."""
    type = b.types.convert(op.result.type)
    bits = total_bits(type)
    loaded = type if bits // lane_count(type) == 16 else words_type(bits)
    return as_type(b, b.value(f"{stem}.b{bits}", pointer, result=loaded), type)


@RULES.on("amdgpu.transpose_load")
def lower_transpose(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    message = "transpose_load is only supported on gfx950 and gfx1250+"
    require(op, chip, GFX950_OR_1250_UP, message)
    stored = total_bits(op.type_of("src").element)
    if stored < 8:
        raise refusal(
            op, f"Expect source memref to have at least 8 bits element size, got {stored}"
        )
    stem, count, chips = ("read", 4, "gfx950") if chip in GFX950 else ("load", 8, "gfx1250+")
    width = bit_width(op.type_of("result").element)
    if width == 16 and lane_count(op.result.type) != count:
        raise refusal(op, f"16-bit transpose_load requires {count} elements on {chips}")
    pointer = element_pointer(op, b, "src", "srcIndices")
    return _transposed(op, b, f"rocdl.ds.{stem}.tr{width}", pointer)


@RULES.on("amdgpu.global_transpose_load")
def lower_global_transpose(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    require(op, chip, GFX1200_UP, "global_transpose_load is only supported on gfx1200+")
    stem, width = "rocdl.global.load.tr", bit_width(op.type_of("result").element)
    if width < 8:
        require(op, chip, GFX1250_UP, f"{width}-bit global_transpose_load requires gfx1250+")
        stem += str(width)
    return _transposed(op, b, stem, element_pointer(op, b, "src", "srcIndices", in_bounds=True))


@RULES.on("amdgpu.global_prefetch")
def lower_prefetch(op: Operation, b: ConversionRewriter, chip: Chip) -> Operation:
    """The policy's lowest bit, which the hints RT and HT leave clear, makes a prefetch certain."""
    require(op, chip, GFX1250_UP, "is only supported on gfx1250+")
    is_certain = not op.get("speculative")
    hint = TEMPORAL_HINTS.number(op.get("temporalHint")) | is_certain
    policy = FAMILIES["gfx12"].attribute(hint | CACHE_SCOPES.number(op.get("cacheScope")) << 3)
    pointer = element_pointer(op, b, "src", "indices", in_bounds=is_certain)
    return b.create("rocdl.global.prefetch", pointer, cachePolicy=policy)
