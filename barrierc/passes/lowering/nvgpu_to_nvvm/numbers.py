"""Reciprocals, and float conversions, which take a pair of lanes at a time out of 32-bit words."""

from collections.abc import Callable

from barrierc.dialects.nvvm.conversions import E8M0, F4, F6, F8
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import float_from_bits
from barrierc.ir.builtin.elements import splat
from barrierc.ir.builtin.shaped import VectorType, element_of, lane_count, vector
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I8, I16, I32, I64, bit_width, integer
from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.expansion.formulas import Formula
from barrierc.passes.expansion.small_floats import rounded_to_odd
from barrierc.passes.lowering.to_llvm.descriptors import constant, poison
from barrierc.passes.lowering.to_llvm.elementwise import by_rows
from barrierc.passes.lowering.to_llvm.words import as_type
from barrierc.rewrite.conversion.casts import CAST
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Decline, Patterns, Replacement

PATTERNS = Patterns()

_NARROW = (*F4, *F6, *F8, E8M0)


def _lane(b: ConversionRewriter, lanes: Value, index: int) -> Value:
    return b.value("llvm.extractelement", lanes, constant(b, index, I64))


def _with_lane(b: ConversionRewriter, lanes: Value, value: Value, index: int) -> Value:
    return b.value("llvm.insertelement", lanes, value, constant(b, index, I64))


def _undefined(b: ConversionRewriter, count: int, element: Type) -> Value:
    return b.value("llvm.mlir.undef", result=vector(count, element))


def _unrolled_lanes(type: Type) -> int:
    """Declines a type that cannot be taken apart lane by lane."""
    if isinstance(type, VectorType) and type.is_scalable():
        raise Decline("NVIDIA's chips have no scalable vectors")
    return unrolled(lane_count(type))


@PATTERNS.on("nvgpu.rcp")
def reciprocal(op: Operation, b: ConversionRewriter) -> Replacement:
    _unrolled_lanes(op.result.type)

    def of_row(type: Any, rows: list[Value]) -> Value:
        result = poison(b, type)
        for lane in range(type.element_count()):
            index = constant(b, lane, I64)
            inverse = b.value(
                "nvvm.rcp.approx.ftz.f", b.value("llvm.extractelement", rows[0], index)
            )
            result = b.value("llvm.insertelement", result, inverse, index)
        return result

    return by_rows(b, b.types.convert(op.result.type), b.operands, of_row)


def _stored_bits(type: Type) -> int:
    """A 6-bit float takes a byte."""
    return 8 if type in F6 else bit_width(type)


def _pair_name(type: Type) -> str:
    return f"f{bit_width(type)}x2" if type in _NARROW else f"{type}x2"


def _whole_words(
    op: Operation, b: ConversionRewriter, convert: Callable[[Value, int], Value]
) -> Value:
    """Flatten and pad the operand, `convert(lanes, count)`, and give the result its shape."""
    value, result = op.value("in"), op.result.type
    source: Any = element_of(value.type)
    target = element_of(result)
    widths = _stored_bits(source), _stored_bits(target)
    count = _unrolled_lanes(result)
    padded = count + -count % (max(32, *widths) // min(widths))

    if not isinstance(result, VectorType):
        value = b.value("vector.broadcast", value, result=vector(1, source))
    elif result.rank > 1:
        value = b.value("vector.shape_cast", value, result=vector(count, source))
    if padded > count:
        zeros = splat(vector(padded, source), float_from_bits(0, source))
        blank = b.value("arith.constant", value=zeros)
        value = b.value("vector.insert_strided_slice", value, blank, offsets=[0], strides=[1])
    value = convert(value, padded)
    if padded > count:
        window: dict[str, Any] = {"offsets": [0], "sizes": [count], "strides": [1]}
        value = b.value(
            "vector.extract_strided_slice", value, result=vector(count, target), **window
        )
    if not isinstance(result, VectorType):
        return b.value("vector.extract", value, result=result, static_position=[0])
    return b.value("vector.shape_cast", value, result=result) if result.rank > 1 else value


def _refuse_relu(op: Operation) -> None:
    if op.get("relu"):
        raise Decline("no instruction applies relu while it converts between these types")


def _check_supported(*types: Type) -> None:
    for type in types:
        if type not in (*_NARROW, F16, BF16, F32, F64):
            raise Decline(f"NVIDIA's chips do not convert '{type}'")


@PATTERNS.on("nvgpu.extf", converts=False)
def extend(op: Operation, b: ConversionRewriter) -> Replacement:
    source, target = element_of(op.type_of("in")), element_of(op.result.type)
    _check_supported(source, target)
    if source is E8M0 or source not in _NARROW:
        _refuse_relu(op)
    half = BF16 if source is E8M0 or target is BF16 else F16

    def convert(lanes: Value, count: int) -> Value:
        if source in _NARROW:
            lanes = _widen(op, b, lanes, count, half)
        type = vector(count, target)
        return lanes if lanes.type is type else b.value("llvm.fpext", lanes, result=type)

    return _whole_words(op, b, convert)


def _widen(op: Operation, b: ConversionRewriter, lanes: Value, count: int, half: Type) -> Value:
    source = element_of(lanes.type)
    pairs_per_word, pair = (4, I8) if source in F4 else (2, I16)
    bits = b.value(CAST, [lanes], result=vector(count, integer(bit_width(source))))
    if source in F6:
        bits = b.value("llvm.zext", bits, result=vector(count, I8))
    word_count = count // 2 // pairs_per_word
    words = as_type(b, bits, vector(word_count, I32))
    result = _undefined(b, count // 2, I32)
    for index in range(word_count):
        pairs = as_type(b, _lane(b, words, index), vector(pairs_per_word, pair))
        for position in range(pairs_per_word):
            halves = b.value(
                f"nvvm.convert.{_pair_name(source)}.to.{_pair_name(half)}",
                as_type(b, _lane(b, pairs, position), I8 if pair is I8 else vector(2, I8)),
                result=vector(2, half),
                srcType=source,
                relu=op.get("relu"),
            )
            place = index * pairs_per_word + position
            result = _with_lane(b, result, as_type(b, halves, I32), place)
    return as_type(b, result, vector(count, half))


@PATTERNS.on("nvgpu.truncf", converts=False)
def truncate(op: Operation, b: ConversionRewriter) -> Replacement:
    source, target = element_of(op.type_of("in")), element_of(op.result.type)
    _check_supported(source, target)
    if target is E8M0 or (source is F64 and target not in _NARROW):
        _refuse_relu(op)
    if source is F16 and target is E8M0:
        raise Decline(f"no instruction converts f16 to '{target}'")
    if target in F8 and op.get("sat") != "satfinite":
        raise Decline(f"conversions to '{target}' always saturate")

    def convert(lanes: Value, count: int) -> Value:
        if source is F64 and target in _NARROW:
            lanes = rounded_to_odd(Formula(b, lanes.type), lanes)
        elif source is F64:
            lanes = b.value("llvm.fptrunc", lanes, result=vector(count, target))
        return lanes if element_of(lanes.type) is target else _narrow(op, b, lanes, count)

    return _whole_words(op, b, convert)


def _narrow(op: Operation, b: ConversionRewriter, lanes: Value, count: int) -> Value:
    source, target = element_of(lanes.type), element_of(op.result.type)
    words = as_type(b, lanes, vector(count * bit_width(source) // 32, I32))
    pair = integer(2 * _stored_bits(target))
    pairs_per_word = 32 // pair.width
    word_count = count // 2 // pairs_per_word
    result = _undefined(b, word_count, I32)
    for index in range(word_count):
        place = constant(b, index, I64)
        if target in _NARROW:
            packed = _undefined(b, pairs_per_word, pair)
            for position in reversed(range(pairs_per_word)):
                narrow = _narrow_pair(op, b, words, source, index * pairs_per_word + position, pair)
                packed = _with_lane(b, packed, narrow, position)
        else:
            packed = _narrow_pair(op, b, words, source, index, vector(2, target))
        result = b.value("llvm.insertelement", result, as_type(b, packed, I32), place)
    if target not in _NARROW:
        return as_type(b, result, vector(count, target))
    result = as_type(b, result, vector(count, integer(_stored_bits(target))))
    if target in F6:
        result = b.value("llvm.trunc", result, result=vector(count, integer(6)))
    return b.value(CAST, [result], result=vector(count, target))


def _narrow_pair(
    op: Operation, b: ConversionRewriter, words: Value, source: Type, index: int, type: Type
) -> Value:
    if source is F32:
        bits = [_lane(b, words, 2 * index + side) for side in (0, 1)]
        operands = [as_type(b, each, F32) for each in bits][::-1]  # PTX takes the high one first
    else:
        operands = [as_type(b, _lane(b, words, index), vector(2, source))]
    target = element_of(op.result.type)
    name = f"nvvm.convert.{_pair_name(source)}.to.{_pair_name(target)}"
    modes = {"dstTy": target, **{each: op.get(each) for each in ("rnd", "sat", "relu")}}
    accepted = {key: mode for key, mode in modes.items() if key in op_named(name).attributes}
    return b.value(name, *operands, *op.group("random_bits"), result=type, **accepted)
