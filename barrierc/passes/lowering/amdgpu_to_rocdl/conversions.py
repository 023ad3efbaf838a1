"""Lowers conversions to and from small floats, which LLVM sees as integers."""

from __future__ import annotations

from barrierc.dialects.amdgpu.conversions import scale_place
from barrierc.dialects.amdgpu.elements import (
    small_names,
)
from barrierc.dialects.rocdl.availability import chips_of
from barrierc.dialects.rocdl.scale_places import SCALE_PLACES
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import VectorType, element_of, lane_count, total_bits, vector
from barrierc.ir.builtin.types import F32, I16, I32, bit_width
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.amdgpu_to_rocdl.refusals import chips_help
from barrierc.passes.lowering.to_llvm.words import as_type, as_words, number
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.refusal import refusal
from barrierc.rewrite.patterns import Decline, Patterns

RULES = Patterns()


def _format(op: Operation, field: str, chip: Chip) -> str:
    """The name of a field's element type, once the chip is known to have the op and the type."""
    if chip not in chips_of(op.definition):
        raise Decline(chips_help(chips_of(op.definition), chip))
    element, names = element_of(op.type_of(field)), small_names(chip)
    if element not in names:
        first, second, *_ = names
        raise Decline(f"the 8-bit floats of {chip} are {first} and {second}, not {element}")
    return names[element]


def _pair_index(op: Operation, field: str) -> int:
    pairs = 16 // bit_width(element_of(op.type_of(field)))
    index: int = op.get("index")
    if index >= pairs:
        raise refusal(op, f"index must be less than {pairs}, the number of pairs in a word")
    return index


def _source_word(b: ConversionRewriter, padding: str) -> Value:
    source = b.operand("source")
    if total_bits(source.type) == 32:
        return as_type(b, source, I32)
    element = element_of(source.type)
    word = b.value(padding, result=vector(32 // bit_width(element), element))
    for at in range(lane_count(source.type)):
        position, part = number(b, at), source
        if isinstance(source.type, VectorType):
            part = b.value("llvm.extractelement", source, position)
        word = b.value("llvm.insertelement", word, part, position)
    return as_type(b, word, I32)


def _existing(b: ConversionRewriter, type: Type, padding: str) -> Value:
    existing = b.optional("existing")
    return b.value(padding, result=type) if existing is None else as_type(b, existing, type)


@RULES.on("amdgpu.ext_packed_fp8")
def lower_extension(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    small, word = _format(op, "source", chip), _source_word(b, "llvm.mlir.undef")
    if op.result.type is F32:
        return b.value(f"rocdl.cvt.f32.{small}", word, byteSel=op.get("index"), result=F32)
    pair = _pair_index(op, "source")
    return b.value(f"rocdl.cvt.pk.f32.{small}", word, wordSel=pair, result=op.result.type)


@RULES.on("amdgpu.packed_trunc_2xfp8")
def lower_truncation(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    name = f"rocdl.cvt.pk.{_format(op, 'res', chip)}.f32"
    pair = [b.operand("sourceA"), b.optional("sourceB") or b.value("llvm.mlir.undef", result=F32)]
    old = _existing(b, I32, "llvm.mlir.undef")
    word = b.value(name, *pair, old, wordSel=op.get("wordIndex"), result=I32)
    return as_type(b, word, b.types.convert(op.result.type))


@RULES.on("amdgpu.packed_stoch_round_fp8")
def lower_stochastic_rounding(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    name = f"rocdl.cvt.sr.{_format(op, 'res', chip)}.f32"
    old = _existing(b, I32, "llvm.mlir.undef")
    word = b.value(name, *b.operands[:2], old, byteSel=op.get("storeIndex"), result=I32)
    return as_type(b, word, b.types.convert(op.result.type))


@RULES.on("amdgpu.scaled_ext_packed")
def lower_scaled_extension(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    small = _format(op, "source", chip)
    name = f"rocdl.cvt.scalef32.pk.{element_of(op.result.type)}.{small}"
    word, pair = _source_word(b, "llvm.mlir.zero"), _pair_index(op, "source")
    if small == "fp4":
        return b.value(name, word, b.operand("scale"), srcSelIndex=pair)
    return b.value(name, word, b.operand("scale"), srcLoHiSel=pair)


@RULES.on("amdgpu.packed_scaled_trunc")
def lower_scaled_truncation(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    small, source = _format(op, "res", chip), b.operand("source")
    wide, pair = element_of(source.type), _pair_index(op, "res")
    old = _existing(b, I32 if small == "fp4" else vector(2, I16), "llvm.mlir.zero")
    if lane_count(source.type) == 1:
        first = number(b, 0)
        only = b.value("llvm.extractelement", source, first)
        zeros = b.value("llvm.mlir.zero", result=vector(2, wide))
        source = b.value("llvm.insertelement", zeros, only, first)
    sources = [source]
    if wide is F32:
        positions = [number(b, 0), number(b, 1)]
        sources = [b.value("llvm.extractelement", source, at) for at in positions]
    name, operands = f"rocdl.cvt.scalef32.pk.{small}.{wide}", [old, *sources, b.operand("scale")]
    if small == "fp4":
        word = b.value(name, *operands, dstSelIndex=pair)
    else:
        word = b.value(name, *operands, dstLoHiSel=pair)
    return as_type(b, word, b.types.convert(op.result.type))


@RULES.on("amdgpu.scaled_ext_packed_matrix")
def lower_matrix_extension(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    small, result = _format(op, "source", chip), op.type_of("res")
    places = SCALE_PLACES[op.type_of("source").element.width]
    selectors = {place: selector for selector, place in places.items()}
    scale = as_words(b, b.operand("scale"))
    return b.value(
        f"rocdl.cvt.scale.pk{lane_count(result)}.{result.element}.{small}",
        as_words(b, b.operand("source")),
        scale,
        scaleSel=selectors[scale_place(op.signature)],
    )
