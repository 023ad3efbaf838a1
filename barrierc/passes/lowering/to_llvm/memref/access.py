"""Reading, writing and copying elements."""

from __future__ import annotations

from itertools import combinations
from math import comb

from barrierc.dialects.llvm.memory import ATOMIC_OPERATIONS
from barrierc.dialects.llvm.types import VOID, function, pointer
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import string_attr
from barrierc.ir.builtin.shaped import MemRefType, row_major_strides
from barrierc.ir.builtin.types import I1, FloatType, IntegerType, integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm import unranked
from barrierc.passes.lowering.to_llvm.addressing import (
    access_flags,
    buffer_pointer,
    element_pointer,
    index,
    size_in_bytes,
)
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import (
    Descriptor,
    constant,
    extract,
    gep,
    layout_of,
    spill,
)
from barrierc.passes.lowering.to_llvm.symbols import call, declare_function
from barrierc.rewrite.conversion.casts import CAST
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Decline, Patterns
from barrierc.semantics.operations import combiner

PATTERNS = Patterns()

_ATOMIC_KINDS = {combiner(kind): kind for kind in ATOMIC_OPERATIONS.cases}


def _address(op: Operation, b: ConversionRewriter, in_bounds: bool = False) -> Value:
    type = op.type_of("memref")
    flags = access_flags(type) if in_bounds else ()
    return element_pointer(b, type, b.operand("memref"), b.group("indices"), flags)


def _hints(op: Operation) -> dict[str, Any]:
    """`alignment`, `nontemporal` and `invariant` have the same names in LLVM."""
    return {name: op.get(name) or None for name in op.definition.attributes}


@PATTERNS.on("memref.load", uniform=True)
def lower_load(op: Operation, b: ConversionRewriter) -> Value:
    type = b.types.convert(op.result.type)
    return b.value("llvm.load", _address(op, b, in_bounds=True), result=type, **_hints(op))


@PATTERNS.on("memref.store", uniform=True)
def lower_store(op: Operation, b: ConversionRewriter) -> Operation:
    return b.create("llvm.store", b.operand("value"), _address(op, b, in_bounds=True), **_hints(op))


@PATTERNS.on("memref.prefetch")
def lower_prefetch(op: Operation, b: ConversionRewriter) -> Operation:
    return b.create(
        "llvm.intr.prefetch",
        _address(op, b),
        rw=op.get("isWrite"),
        hint=op.get("localityHint"),
        cache=op.get("isDataCache"),
    )


@PATTERNS.on("memref.atomic_rmw")
def lower_atomic(op: Operation, b: ConversionRewriter) -> Value:
    operation = _ATOMIC_KINDS.get(combiner(op.get("kind")))
    if operation is None:
        raise Decline(f"LLVM has no atomic '{op.get('kind')}'; use memref.generic_atomic_rmw")
    address, value = _address(op, b), b.operand("value")
    return b.value("llvm.atomicrmw", address, value, bin_op=operation, ordering="acq_rel")


@PATTERNS.on("memref.generic_atomic_rmw")
def lower_atomic_loop(op: Operation, b: ConversionRewriter) -> Value:
    """Compute, then compare and exchange, until no other thread has come between."""
    block, body, type = op.block, op.regions[0].entry, b.types.convert(op.result.type)
    assert block is not None and block.region is not None
    bits = integer(type.width) if isinstance(type, FloatType) else type
    if isinstance(bits, IntegerType) and (bits.width < 8 or bits.width.bit_count() > 1):
        raise Decline(f"LLVM cannot compare and exchange a '{op.result.type}'")

    def cast(value: Value, to_bits: bool) -> Value:
        wanted = bits if to_bits else type
        return value if bits is type else b.value("llvm.bitcast", value, result=wanted)

    rest = b.split_block(block, op)
    loop = b.add_block(block.region, [bits], before=rest)
    b.place_at_end(block)
    address = _address(op, b)
    b.create("llvm.br", cast(b.value("llvm.load", address, result=type), True), successors=[loop])
    b.place_at_end(loop)
    current = cast(loop.arguments[0], False)
    if type is not op.result.type:
        current = b.value(CAST, current, result=op.result.type)
    values: dict[Value, Value] = {body.arguments[0]: current}
    for inner in body.ops()[:-1]:
        b.clone(inner, values)
    yielded = body.terminator().operands[0]
    (updated,) = b.converted(values.get(yielded, yielded))
    outcome = b.value(
        "llvm.cmpxchg",
        address,
        loop.arguments[0],
        cast(updated, True),
        success_ordering="acq_rel",
        failure_ordering="monotonic",
    )
    found, succeeded = extract(b, outcome, 0), extract(b, outcome, 1)
    b.create("llvm.cond_br", succeeded, [], [found], successors=[rest, loop])
    b.place_before(op)
    return cast(found, False)


def _assume(b: ConversionRewriter, truth: Value, tag: str, *values: Value) -> None:
    sizes, tags = [len(values)], [string_attr(tag)]
    b.create("llvm.intr.assume", truth, values, op_bundle_sizes=sizes, op_bundle_tags=tags)


@PATTERNS.on("memref.assume_alignment")
def lower_alignment(op: Operation, b: ConversionRewriter) -> list[Value]:
    address = buffer_pointer(b, op.type_of("memref"), b.operands[0])
    _assume(b, constant(b, True, I1), "align", address, index(b, op.get("alignment")))
    return b.operands


@PATTERNS.on("memref.distinct_objects")
def lower_distinctness(op: Operation, b: ConversionRewriter) -> list[Value]:
    if len(b.operands) > 1:
        addresses = [
            buffer_pointer(b, type, value)
            for type, value in zip(op.signature.operand_types, b.operands, strict=True)
            if isinstance(type, MemRefType)
        ]
        truth = constant(b, True, I1)
        unrolled(comb(len(addresses), 2))
        for pair in combinations(addresses, 2):
            _assume(b, truth, "separate_storage", *pair)
    return b.operands


def is_contiguous(type: MemRefType) -> bool:
    if type.layout is None:
        return type.ranked
    if not type.is_static() or not type.element_count():
        return False
    axes = zip(type.shape, layout_of(type)[0], row_major_strides(type.shape), strict=True)
    return all(size == 1 or stride == dense for size, stride, dense in axes)


@PATTERNS.on("memref.copy")
def lower_copy(op: Operation, b: ConversionRewriter) -> Operation:
    source, target = op.type_of("source"), op.type_of("target")
    if not (is_contiguous(source) and is_contiguous(target)):
        return _copy_by_runtime(op, b, [source, target])
    descriptors = [Descriptor(b, each) for each in b.operands]
    count = index(b, 1)
    for axis in range(source.rank):
        count = b.value("llvm.mul", count, descriptors[0].size(axis))
    size = b.value("llvm.mul", count, size_in_bytes(b, source.element))
    element = b.types.convert(source.element)
    starts = [gep(b, each.aligned(), element, each.offset()) for each in descriptors]
    return b.create("llvm.intr.memcpy", starts[1], starts[0], size, isVolatile=False)


def _copy_by_runtime(op: Operation, b: ConversionRewriter, types: list[MemRefType]) -> Operation:
    """The runtime library's `memrefCopy` takes the addresses of two unranked descriptors."""
    index_type = llvm_types(b).index
    saved = b.value("llvm.intr.stacksave", result=pointer())
    descriptors = [
        unranked.wrap(b, constant(b, type.rank, index_type), unranked.stack_copy(b, value))
        if type.ranked
        else value
        for type, value in zip(types, b.operands, strict=True)
    ]
    one = index(b, 1)
    addresses = [spill(b, each, one) for each in descriptors]
    size = size_in_bytes(b, types[0].element)
    signature = function(VOID, [index_type, pointer(), pointer()])
    call(b, declare_function(b, op, "memrefCopy", signature), [size, *addresses])
    return b.create("llvm.intr.stackrestore", saved)
