"""Lowers the ops that move values between lanes. The hardware moves a word at a time."""

from __future__ import annotations

from barrierc.dialects.amdgpu.lanes import dpp_control
from barrierc.dialects.rocdl.availability import GFX1200_UP, Chips
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import VectorType, total_bits, vector
from barrierc.ir.builtin.types import I32, integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.amdgpu_to_rocdl.refusals import require
from barrierc.passes.lowering.to_llvm.words import as_type, from_words, join, number, split
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.refusal import refusal
from barrierc.rewrite.patterns import Patterns

RULES = Patterns()

SWIZZLE_MASKS = ("and_mask", "or_mask", "xor_mask")  # five bits each, from the lowest up


def _in_low_bits(b: ConversionRewriter, value: Value) -> Value:
    """A word whose other bits are undefined."""
    width = total_bits(value.type)
    bits = as_type(b, value, integer(width))
    word = b.value("llvm.mlir.undef", result=vector(32 // width, bits.type))
    return as_type(b, b.value("llvm.insertelement", word, bits, number(b, 0)), I32)


@RULES.on("amdgpu.dpp")
def lower_dpp(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    def update(source: Value, old: Value) -> Value:
        return b.value(
            "rocdl.update.dpp",
            old,
            source,
            dppCtrl=dpp_control(op.signature),
            rowMask=op.get("row_mask"),
            bankMask=op.get("bank_mask"),
            boundCtrl=op.get("bound_ctrl"),
        )

    source, old = b.operand("src"), b.operand("old")
    width = None if isinstance(source.type, VectorType) else total_bits(source.type)
    if width in (32, 64):
        return update(source, old)
    if width in (1, 2, 4, 8, 16):
        return from_words(b, update(_in_low_bits(b, source), _in_low_bits(b, old)), source.type)
    return join(b, list(map(update, split(b, source), split(b, old))), source.type)


@RULES.on("amdgpu.swizzle_bitmode")
def lower_swizzle(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    for mask in SWIZZLE_MASKS:
        if not 0 <= op.get(mask) < 32:
            raise refusal(op, f"{mask} must be from 0 to 31, but is {op.get(mask)}")
    source = b.operand("src")
    words = split(b, source)
    pattern = number(b, sum(op.get(mask) << 5 * at for at, mask in enumerate(SWIZZLE_MASKS)))
    return join(b, [b.value("rocdl.ds_swizzle", word, pattern) for word in words], source.type)


def _permute(op: Operation, b: ConversionRewriter, name: str, *operands: Value) -> Value:
    return b.value(name, *operands, fi=op.get("fetch_inactive"), boundControl=op.get("bound_ctrl"))


@RULES.on("amdgpu.permlane_swap")
def lower_swap(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    """Swapping a word with itself leaves each lane its own and its neighbour's, in either order."""
    require(op, chip, Chips("gfx950+"), "permlane_swap is only supported on gfx950+")
    source, swapped = b.operand("src"), []
    for word in split(b, source):
        pair = _permute(op, b, f"rocdl.permlane{op.get('row_length')}.swap", word, word)
        first, second = [b.value("llvm.extractvalue", pair, position=[at]) for at in (0, 1)]
        is_own = b.value("llvm.icmp", first, word, predicate="eq")
        swapped.append(b.value("llvm.select", is_own, second, first))
    return join(b, swapped, source.type)


@RULES.on("amdgpu.permlane_var")
def lower_selected(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    require(op, chip, GFX1200_UP, "permlane_var is only supported on GFX12+")
    name = "rocdl.permlanex16.var" if op.get("cross") else "rocdl.permlane16.var"
    source, selector = b.operand("src"), b.operand("selector")
    words = [_permute(op, b, name, word, word, selector) for word in split(b, source)]
    return join(b, words, source.type)
