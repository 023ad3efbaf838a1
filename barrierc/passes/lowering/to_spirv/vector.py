"""Lowers vectors of one dimension. One that has a single lane becomes a scalar.

%0 = vector.extract %v[2] : f32 from vector<4xf32>   =>   %0 = spirv.CompositeExtract %v[2 : i32]
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.dialects.spirv.types import LARGEST_WORD, PointerType
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import (
    DYNAMIC,
    MemRefType,
    VectorType,
    element_of,
    lane_count,
    lane_width,
    total_bits,
)
from barrierc.ir.builtin.types import I1
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv import ub
from barrierc.passes.lowering.to_spirv.addressing import (
    element_path,
    follow_path,
    integer_constant,
    stored_element,
)
from barrierc.passes.lowering.to_spirv.arithmetic.formulas import Formula, is_boolean
from barrierc.passes.lowering.to_spirv.arithmetic.rules import apply, require_floats
from barrierc.passes.lowering.to_spirv.converter import lower, types_of
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns
from barrierc.semantics.operations import combiner

POISON_INDEX = -1

PATTERNS = Patterns()


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS + ub.PATTERNS, options)


# Lanes


def _lane(b: ConversionRewriter, vector: Value, at: int) -> Value:
    if not isinstance(vector.type, VectorType):
        return vector
    return b.value("spirv.CompositeExtract", vector, result=vector.type.element, indices=[at])


def _lanes(b: ConversionRewriter, vector: Value) -> list[Value]:
    return [_lane(b, vector, at) for at in range(lane_count(vector.type))]


def _assemble(b: ConversionRewriter, result: Value, lanes: Sequence[Value]) -> Value:
    """What stands for `result`, which has these lanes."""
    type = b.types.convert(result.type)
    if not isinstance(type, VectorType):
        return lanes[0]
    return b.value("spirv.CompositeConstruct", lanes, result=type)


def _shuffle(
    b: ConversionRewriter, result: Value, first: Value, second: Value, mask: Sequence[int]
) -> Value:
    type = b.types.convert(result.type)
    if all(isinstance(each, VectorType) for each in (type, first.type, second.type)):
        return b.value("spirv.VectorShuffle", first, second, result=type, components=mask)

    def pick(at: int) -> Value:
        if at == POISON_INDEX:
            return b.value("spirv.Undef", result=element_of(type))
        count = lane_count(first.type)
        return _lane(b, first, at) if at < count else _lane(b, second, at - count)

    return _assemble(b, result, [pick(at) for at in mask])


@PATTERNS.on("vector.broadcast", uniform=True)
def lower_broadcast(op: Operation, b: ConversionRewriter) -> Value:
    count = lane_count(b.types.convert(op.result.type))
    return _assemble(b, op.result, b.operands * count)


@PATTERNS.on("vector.from_elements", uniform=True)
def lower_from_elements(op: Operation, b: ConversionRewriter) -> Value:
    return _assemble(b, op.result, b.operands)


@PATTERNS.on("vector.to_elements")
def lower_to_elements(op: Operation, b: ConversionRewriter) -> list[list[Value]]:
    return [
        [_lane(b, b.operands[0], at)] if result.use_counts() else []
        for at, result in enumerate(op.results)
    ]


@PATTERNS.on("vector.step", uniform=True)
def lower_step(op: Operation, b: ConversionRewriter) -> Value:
    type = b.types.convert(op.result.type)
    lanes = [integer_constant(b, at, element_of(type)) for at in range(lane_count(type))]
    return _assemble(b, op.result, lanes)


@PATTERNS.on("vector.shape_cast", uniform=True)
def lower_shape_cast(op: Operation, b: ConversionRewriter) -> Value | None:
    return b.operands[0] if b.types.convert(op.result.type) is b.operands[0].type else None


@PATTERNS.on("vector.bitcast", uniform=True)
def lower_bitcast(op: Operation, b: ConversionRewriter) -> Value:
    source, type = b.operands[0], b.types.convert(op.result.type)
    for original, held in ((op.operands[0].type, source.type), (op.result.type, type)):
        if lane_width(original) != lane_width(held):
            raise Decline(f"'{original}' is held in '{held}', which has other bits")
    return source if source.type is type else b.value("spirv.Bitcast", source, result=type)


def _static_position(op: Operation) -> int | None:
    (position,) = op.get("static_position")
    if position == POISON_INDEX:
        raise Decline("its position is poison")
    return None if position == DYNAMIC else int(position)


def _safe_position(op: Operation, b: ConversionRewriter, count: int) -> Value:
    """A poison position gives poison, but one out of bounds is undefined behaviour in SPIR-V."""
    f, position = Formula(b, op), b.operand("dynamic_position")
    if count.bit_count() == 1:
        return f("BitwiseAnd", position, f.constant(count - 1, position.type))
    is_poison = f("IEqual", position, f.constant(POISON_INDEX, position.type))
    return f("Select", is_poison, f.constant(0, position.type), position)


@PATTERNS.on("vector.extract", uniform=True)
def lower_extract(op: Operation, b: ConversionRewriter) -> Value:
    source, type = b.operand("source"), b.types.convert(op.result.type)
    if source.type is type:
        return source
    position = _static_position(op)
    if position is not None:
        return _lane(b, source, position)
    index = _safe_position(op, b, lane_count(source.type))
    return b.value("spirv.VectorExtractDynamic", source, index, result=type)


@PATTERNS.on("vector.insert", uniform=True)
def lower_insert(op: Operation, b: ConversionRewriter) -> Value:
    part, whole = b.operand("valueToStore"), b.operand("dest")
    if part.type is whole.type:
        return part
    position = _static_position(op)
    if position is not None:
        return b.value("spirv.CompositeInsert", part, whole, result=whole.type, indices=[position])
    index = _safe_position(op, b, lane_count(whole.type))
    return b.value("spirv.VectorInsertDynamic", whole, part, index, result=whole.type)


def _slice(op: Operation, part: Value) -> range:
    start = next(iter(op.get("offsets")), 0)
    return range(start, start + lane_count(part.type))


@PATTERNS.on("vector.extract_strided_slice", uniform=True)
def lower_extract_slice(op: Operation, b: ConversionRewriter) -> Value:
    return _shuffle(b, op.result, b.operands[0], b.operands[0], list(_slice(op, op.result)))


@PATTERNS.on("vector.insert_strided_slice", uniform=True)
def lower_insert_slice(op: Operation, b: ConversionRewriter) -> Value:
    part, whole = b.operands
    span, count = _slice(op, part), lane_count(whole.type)
    if count > 1 and len(span) == 1:
        return b.value("spirv.CompositeInsert", part, whole, result=whole.type, indices=list(span))
    mask = [count + at - span.start if at in span else at for at in range(count)]
    return _shuffle(b, op.result, whole, part, mask)


@PATTERNS.on("vector.shuffle", uniform=True)
def lower_shuffle(op: Operation, b: ConversionRewriter) -> Value:
    return _shuffle(b, op.result, b.operands[0], b.operands[1], op.get("mask"))


@PATTERNS.on("vector.interleave", uniform=True)
def lower_interleave(op: Operation, b: ConversionRewriter) -> Value:
    first, second = b.operands
    count = lane_count(first.type)
    mask = [start + at for at in range(count) for start in (0, count)]
    return _shuffle(b, op.result, first, second, mask)


@PATTERNS.on("vector.deinterleave", uniform=True)
def lower_deinterleave(op: Operation, b: ConversionRewriter) -> list[Value]:
    source = b.operands[0]
    return [
        _shuffle(b, result, source, source, list(range(start, lane_count(source.type), 2)))
        for start, result in enumerate(op.results)
    ]


# Arithmetic


@PATTERNS.on("vector.fma", uniform=True)
def lower_fma(op: Operation, b: ConversionRewriter) -> Value:
    f = Formula(b, op)
    return f.compute("fma", *b.operands, result=f.type)


@PATTERNS.on("vector.reduction")
def lower_reduction(op: Operation, b: ConversionRewriter) -> Value:
    parent = op.parent()
    if parent is not None and parent.name == "vector.mask":
        raise Decline("it is masked: run lower-vector-mask")
    require_floats(op, b)
    f = Formula(b, op, combiner(op.get("kind"), op.result.type))
    vector, accumulator = b.operand("vector"), b.group("acc")
    is_whole = isinstance(vector.type, VectorType)
    if f.operation == "fadd":
        parts = [*accumulator, _dot_product(f, vector) if is_whole else vector]
    elif is_whole and is_boolean(vector.type) and f.operation in ("and", "or"):
        _lanes(b, vector)  # unused, but upstream has them and so they count in value names
        parts = [f("All" if f.operation == "and" else "Any", vector, result=I1), *accumulator]
    else:
        parts = [*_lanes(b, vector), *accumulator]
    result = parts[0]
    for part in parts[1:]:
        result = apply(f, result, part)
    return result


def _dot_product(f: Formula, vector: Value) -> Value:
    product = vector.defined_by("arith.mulf")
    if product is None or "roundingmode" in product.signature.properties:
        return f("Dot", vector, f.real(1, vector.type), result=f.type)
    return f("Dot", *product.operands, result=f.type)


# Memory


def _has_logical_addresses(op: Operation) -> bool:
    module = op.parent()
    while module is not None and module.name != "spirv.module":
        module = module.parent()
    return module is not None and module.get("addressing_model") == "Logical"


def _pointers(op: Operation, b: ConversionRewriter, vector: Value) -> list[Value]:
    """One for the whole vector or, where a pointer cannot be cast, one for each lane."""
    memref, base, type = op.value("base").type, b.operand("base"), b.types.convert(vector.type)
    assert isinstance(memref, MemRefType)
    if not isinstance(base.type, PointerType) or base.type.storage_class == "UniformConstant":
        raise Decline(f"'{memref}' is not held in a buffer")
    element = stored_element(base.type)
    is_packed = total_bits(element) != types_of(b).stored_bits(memref.element)
    if is_packed or element_of(element) is not element_of(type):
        raise Decline(f"the elements of '{memref}' are packed in '{element}'")
    *outer, index = element_path(b, memref, b.group("indices"))
    first = follow_path(b, base, [*outer, index])
    if element is type:
        return [first]
    if not _has_logical_addresses(op):
        return [
            b.value("spirv.Bitcast", first, result=PointerType.of(type, base.type.storage_class))
        ]
    steps = (integer_constant(b, at, index.type) for at in range(1, lane_count(type)))
    return [
        first,
        *(follow_path(b, base, [*outer, b.fold("spirv.IAdd", index, step)]) for step in steps),
    ]


def _memory_operands(op: Operation, pointers: list[Value]) -> dict[str, Any]:
    alignment = op.get("alignment")
    if alignment is None or len(pointers) > 1:
        return {}
    if alignment > LARGEST_WORD:
        raise Decline(f"SPIR-V has no alignment of {alignment}")
    return {"memory_access": ["Aligned"], "alignment": alignment}


@PATTERNS.on("vector.load")
def lower_load(op: Operation, b: ConversionRewriter) -> Value:
    pointers = _pointers(op, b, op.result)
    type, operands = b.types.convert(op.result.type), _memory_operands(op, pointers)
    if len(pointers) == 1:
        return b.value("spirv.Load", pointers[0], result=type, **operands)
    lanes = [b.value("spirv.Load", each, result=element_of(type)) for each in pointers]
    return _assemble(b, op.result, lanes)


@PATTERNS.on("vector.store")
def lower_store(op: Operation, b: ConversionRewriter) -> list[Value]:
    pointers, value = _pointers(op, b, op.value("valueToStore")), b.operand("valueToStore")
    parts = [value] if len(pointers) == 1 else _lanes(b, value)
    for pointer, part in zip(pointers, parts, strict=True):
        b.create("spirv.Store", pointer, part, **_memory_operands(op, pointers))
    return []
