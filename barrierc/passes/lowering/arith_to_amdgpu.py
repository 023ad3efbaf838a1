"""Turns casts of small floats into AMD's instructions, which work on pairs in a 32-bit word.

%y = arith.extf %x : f8E5M2 to f16    =>    %0 = amdgpu.ext_packed_fp8 %x[0] : f8E5M2 to f32
                                            %y = arith.truncf %0 : f32 to f16
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import inf, prod

from barrierc.dialects.amdgpu.elements import BF8, BF8_FNUZ, FP4, FP8, FP8_FNUZ
from barrierc.dialects.rocdl.availability import GFX950, WITH_FP8, Chips
from barrierc.hardware.chip import Chip
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import VectorType, element_of, vector
from barrierc.ir.builtin.types import BF16, F16, F32, F64, bit_width
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.expansion.formulas import Formula
from barrierc.passes.expansion.small_floats import rounded_to_odd
from barrierc.passes.lowering.amdgpu_to_rocdl import OPTIONS as CHIPSET
from barrierc.passes.lowering.amdgpu_to_rocdl import chip_named
from barrierc.passes.options import Option, Options
from barrierc.passes.vector.contractions import PROMOTIONS
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    extract,
    extract_slice,
    insert,
    insert_slice,
    positions,
    shape_cast,
    shape_of,
)
from barrierc.rewrite.constants import filled
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Patterns, Rewriter

OPTIONS = (
    *CHIPSET,
    Option("saturate-fp8-truncf", False, "Clamp a finite value that is too large for 8 bits"),
    Option("allow-packed-f16-round-to-zero", False, "Round f32 to f16 toward zero, in pairs"),
    Option("standalone", False, "Cast the factors of contractions too"),
)

EIGHT_BITS = Patterns()  # to be given the chip's two types, and the options
TOWARD_ZERO = Patterns()
SCALED = Patterns()


def run(root: Operation, options: Options) -> None:
    chip, rules = chip_named(root, options["chipset"]), Patterns()
    if chip in WITH_FP8:
        rules += EIGHT_BITS.given(_eight_bit_types(chip), options)
    if options["standalone"]:
        rules += PROMOTIONS
    if options["allow-packed-f16-round-to-zero"]:
        rules += TOWARD_ZERO
    rewrite_greedily(root, rules + SCALED if chip in GFX950 else rules)


def _eight_bit_types(chip: Chip) -> tuple[Type, ...]:
    return (FP8_FNUZ, BF8_FNUZ) if chip in Chips("gfx94x") else (FP8, BF8)


def _can_unroll(type: Type) -> bool:
    if not isinstance(type, VectorType):
        return type is element_of(type)
    unrolled(type.element_count())
    return not type.is_scalable()


def _cast(b: Rewriter, value: Value, element: Type) -> Value:
    if element_of(value.type) is element:
        return value
    name = (
        "arith.extf" if bit_width(element_of(value.type)) < bit_width(element) else "arith.truncf"
    )
    type = value.type.with_element(element) if isinstance(value.type, VectorType) else element
    return b.value(name, value, result=type)


def _constant(b: Rewriter, number: float, type: Type) -> Value:
    scalar: Any = element_of(type)
    return b.value("arith.constant", value=filled(type, scalar.format.encode(number)))


def _spans(count: int, step: int) -> Iterator[tuple[int, int]]:
    return ((start, min(step, count - start)) for start in range(0, count, step))


def _first(b: Rewriter, lanes: Value, count: int) -> Value:
    return lanes if shape_of(lanes.type) == (count,) else extract_slice(b, lanes, [0], [count])


def _flattened(
    b: Rewriter, source: Value, type: VectorType, fill: Callable[[Value, Value], Value]
) -> Value:
    """`fill` takes the source's lanes in one row, and a row of zeros to put the results in."""
    count = type.element_count()
    zeros = _constant(b, 0, vector(count, type.element))
    if type.rank == 1:
        return fill(source, zeros)
    row = shape_cast(b, source, vector(count, element_of(source.type)))
    return shape_cast(b, fill(row, zeros), type)


def _only_lane(op: Operation, b: Rewriter, source: Value) -> Value:
    """The op on the scalar in a vector of no dimensions."""
    scalar = b.value(op.name, extract(b, source), result=element_of(op.result.type))
    return insert(b, scalar, _constant(b, 0, op.result.type))


@EIGHT_BITS.on("arith.extf")
def widen(op: Operation, b: Rewriter, types: Sequence[Type], options: Options) -> Value | None:
    source, type, element = op.operands[0], op.result.type, element_of(op.result.type)
    if element_of(source.type) not in types or not _can_unroll(type):
        return None

    def unpack(word: Value, index: int, result: Type) -> Value:
        return _cast(b, b.value("amdgpu.ext_packed_fp8", word, index=index, result=result), element)

    def fill(row: Value, result: Value) -> Value:
        for start, size in _spans(shape_of(row.type)[0], 4):
            word = extract_slice(b, row, [start], [size])
            for at, count in _spans(size, 2):
                if count == 2:
                    pair = unpack(word, at // 2, vector(2, F32))
                    result = insert_slice(b, pair, result, [start + at])
                else:
                    result = insert(b, unpack(word, at, F32), result, start + at)
        return result

    if not isinstance(type, VectorType):
        return unpack(source, 0, F32)
    return _flattened(b, source, type, fill) if type.rank else _only_lane(op, b, source)


def _saturated(b: Rewriter, value: Value, narrow: Any) -> Value:
    """Infinities and NaNs stay as they are."""
    most = narrow.format.decode(narrow.format.largest())
    low, high, *infinities = [_constant(b, each, value.type) for each in (-most, most, inf, -inf)]
    above, below = [b.value("arith.cmpf", value, each, predicate="oeq") for each in infinities]
    is_nan = b.value("arith.cmpf", value, value, predicate="uno")
    is_special = b.value("arith.ori", b.value("arith.ori", above, below), is_nan)
    clamped = b.value("arith.minimumf", b.value("arith.maximumf", value, low), high)
    return b.value("arith.select", is_special, value, clamped)


@EIGHT_BITS.on("arith.truncf")
def narrow(op: Operation, b: Rewriter, types: Sequence[Type], options: Options) -> Value | None:
    source, type, element = op.operands[0], op.result.type, element_of(op.result.type)
    if element not in types or op.get("roundingmode") is not None or not _can_unroll(type):
        return None
    if bit_width(element_of(source.type)) > 64:
        return None
    if isinstance(type, VectorType) and not type.rank:
        return _only_lane(op, b, source)
    if options["saturate-fp8-truncf"]:
        source = _saturated(b, source, element)
    if element_of(source.type) is F64:
        source = rounded_to_odd(Formula(b, source.type), source)

    def pack(pair: Sequence[Value], index: int, word: Value | None) -> Value:
        name, result = "amdgpu.packed_trunc_2xfp8", vector(4, element)
        return b.value(name, pair[0], pair[1:], word, wordIndex=index, result=result)

    def fill(row: Value, result: Value) -> Value:
        for start, size in _spans(shape_of(row.type)[0], 4):
            word = None
            for at, count in _spans(size, 2):
                lanes = range(start + at, start + at + count)
                word = pack([_cast(b, extract(b, row, lane), F32) for lane in lanes], at // 2, word)
            assert word is not None
            result = insert_slice(b, _first(b, word, size), result, [start])
        return result

    if not isinstance(type, VectorType):
        return extract(b, pack([_cast(b, source, F32)], 0, None), 0)
    return _flattened(b, source, type, fill)


@TOWARD_ZERO.on("arith.truncf")
def halve(op: Operation, b: Rewriter) -> Value | None:
    source, type = op.operands[0], op.result.type
    if (element_of(source.type), element_of(type)) != (F32, F16) or not _can_unroll(type):
        return None
    if op.get("roundingmode") not in (None, "toward_zero"):
        return None

    def pack(pair: Sequence[Value]) -> Value:
        second = pair[1:] or [b.value("llvm.mlir.poison", result=F32)]
        return b.value("rocdl.cvt.pkrtz", pair[0], *second, result=vector(2, F16))

    def fill(row: Value, result: Value) -> Value:
        for start, size in _spans(shape_of(row.type)[0], 2):
            pair = pack([extract(b, row, start + lane) for lane in range(size)])
            result = insert_slice(b, _first(b, pair, size), result, [start])
        return result

    if not isinstance(type, VectorType):
        return extract(b, pack([source]), 0)
    return _flattened(b, source, type, fill) if type.rank else _only_lane(op, b, source)


def _scale_sources(scale: Value) -> tuple[tuple[int, ...], list[tuple[int, ...]]]:
    """The shape that the scales were broadcast from, and the place there of each lane's."""
    while (cast := scale.defined_by("vector.shape_cast")) is not None:
        scale = cast.operands[0]
    spread = scale.defined_by("vector.broadcast")
    shape = shape_of(spread.operands[0].type if spread else scale.type)
    return shape, [
        tuple([at % size for at, size in zip(lane[::-1], shape[::-1])])
        for lane in positions(shape_of(scale.type))
    ]


def _block_shape(scale: Value) -> list[int]:
    """That of the blocks of lanes that share a scale. Upstream goes by the shapes alone."""
    whole, (origin, sources) = shape_of(scale.type), _scale_sources(scale)
    block = [max(size // count, 1) for size, count in zip(whole, [*origin, *[1] * len(whole)])]
    of_block: dict[tuple[int, ...], tuple[int, ...]] = {}
    is_uniform = not any(size % each for size, each in zip(whole, block)) and all(
        of_block.setdefault(tuple([at // size for at, size in zip(lane, block)]), source) == source
        for lane, source in zip(positions(whole), sources)
    )
    return block if is_uniform else [1] * len(whole)


def _widen_scaled(b: Rewriter, row: Value, scale: Value, result: Value) -> Value:
    pair = vector(2, element_of(result.type))
    for start, size in _spans(shape_of(row.type)[0], 32 // bit_width(element_of(row.type))):
        word = extract_slice(b, row, [start], [size])
        for at, count in _spans(size, 2):
            wide = b.value("amdgpu.scaled_ext_packed", word, scale, index=at // 2, result=pair)
            result = insert_slice(b, _first(b, wide, count), result, [start + at])
    return result


def _word_of(element: Type) -> VectorType:
    return vector(32 // bit_width(element), element)


def _narrow_scaled(b: Rewriter, row: Value, scale: Value, result: Value) -> Value:
    name, type = "amdgpu.packed_scaled_trunc", _word_of(element_of(result.type))
    for start, size in _spans(shape_of(row.type)[0], type.shape[0]):
        word = _constant(b, 0, type) if size > 2 else None
        for at, count in _spans(size, 2):
            pair = extract_slice(b, row, [start + at], [count])
            word = b.value(name, pair, scale, word, index=at // 2, result=type)
        assert word is not None
        result = insert_slice(b, _first(b, word, size), result, [start])
    return result


@SCALED.on("arith.scaling_extf", "arith.scaling_truncf")
def cast_scaled(op: Operation, b: Rewriter) -> Value | None:
    (source, stated), type = op.operands, op.result.type
    old, new, widens = element_of(source.type), element_of(type), op.name == "arith.scaling_extf"
    small, wide = (old, new) if widens else (new, old)
    if small not in (FP8, BF8, FP4) or wide not in (F32, F16, BF16) or not _can_unroll(type):
        return None
    if op.attribute("roundingmode") or (isinstance(type, VectorType) and not type.rank):
        return None
    scale = _cast(b, stated, F32)
    if not isinstance(type, VectorType):
        name = "amdgpu.scaled_ext_packed" if widens else "amdgpu.packed_scaled_trunc"
        lane, packed = (
            broadcast(b, source, vector(1, old)),
            vector(2, new) if widens else _word_of(new),
        )
        return extract(b, b.value(name, lane, scale, index=0, result=packed), 0)

    block, result = _block_shape(stated), _constant(b, 0, type)
    for corner in product(*[range(0, size, step) for size, step in zip(type.shape, block)]):
        row = shape_cast(b, extract_slice(b, source, corner, block), vector(prod(block), old))
        fill = _widen_scaled if widens else _narrow_scaled
        row = fill(b, row, extract(b, scale, *corner), _constant(b, 0, vector(prod(block), new)))
        result = insert_slice(b, shape_cast(b, row, vector(block, new)), result, corner)
    return result
