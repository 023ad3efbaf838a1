"""Ops that only read a descriptor, or make another for the same memory."""

from __future__ import annotations

from barrierc.dialects.llvm.types import struct
from barrierc.dialects.memref.layouts import slice_of
from barrierc.hints import NoReturn
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import INDEX, bit_width
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm import unranked
from barrierc.passes.lowering.to_llvm.addressing import access_flags, element_pointer, index
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import (
    ALIGNED,
    ALLOCATED,
    OFFSET,
    RANK,
    RANKED,
    SIZES,
    STRIDES,
    Descriptor,
    descriptor_type,
    extract,
    gep,
    layout_of,
)
from barrierc.passes.lowering.to_llvm.unranked import field_address, pointers_of
from barrierc.rewrite.conversion.casts import CAST
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()


def _types(op: Operation) -> tuple[MemRefType, MemRefType]:
    """Those of the first operand and the first result."""
    source, result = op.operands[0].type, op.results[0].type
    assert isinstance(source, MemRefType) and isinstance(result, MemRefType)
    return source, result


def _blank(op: Operation, b: ConversionRewriter) -> Descriptor:
    return Descriptor.blank(b, b.types.convert(op.result.type))


def _same_memory(op: Operation, b: ConversionRewriter) -> Descriptor:
    """A descriptor for the result, with the source's two pointers."""
    made = _blank(op, b)
    allocated, aligned = pointers_of(b, _types(op)[0], b.operands[0], ALLOCATED, ALIGNED)
    return made.set(allocated, ALLOCATED).set(aligned, ALIGNED)


@PATTERNS.on("memref.subview", "memref.expand_shape", "memref.collapse_shape")
def decline_unexpanded(op: Operation, b: ConversionRewriter) -> NoReturn:
    raise Decline("it must be expanded first, by --expand-strided-metadata")


@PATTERNS.on("memref.rank")
def lower_rank(op: Operation, b: ConversionRewriter) -> Value:
    type: MemRefType = op.type_of("memref")
    return index(b, type.rank) if type.ranked else extract(b, b.operands[0], RANK)


@PATTERNS.on("memref.dim")
def lower_dimension(op: Operation, b: ConversionRewriter) -> Value:
    type, (descriptor, position), types = op.type_of("source"), b.operands, llvm_types(b)
    if not type.ranked:
        head = descriptor_type(0, types.address_space(type), types.index)
        offset = gep(b, extract(b, descriptor, RANKED), head, 0, OFFSET)
        address = gep(b, offset, types.index, b.value("llvm.add", index(b, 1), position))
        return b.value("llvm.load", address, result=types.index)
    if not type.rank:
        raise Decline("a memref of rank 0 has no dimensions")
    axis = constant_integer(op.value("index"))
    if axis is None or not 0 <= axis < type.rank:
        return Descriptor(b, descriptor).size_at(position)
    size = type.shape[axis]
    return Descriptor(b, descriptor).size(axis) if size == DYNAMIC else index(b, size)


@PATTERNS.on("memref.extract_aligned_pointer_as_index")
def lower_pointer_extraction(op: Operation, b: ConversionRewriter) -> Value:
    (aligned,) = pointers_of(b, op.type_of("source"), b.operands[0], ALIGNED)
    return b.value("llvm.ptrtoint", aligned, result=llvm_types(b).index)


@PATTERNS.on("memref.extract_strided_metadata", uniform=True)
def lower_metadata_extraction(op: Operation, b: ConversionRewriter) -> list[Value]:
    (type, base), source = _types(op), Descriptor(b, b.operands[0])
    pointers = source.allocated(), source.aligned()
    buffer = Descriptor.of_static(b, b.types.convert(base), base, *pointers).value
    offset, axes = source.offset(), range(type.rank)
    return [buffer, offset, *map(source.size, axes), *map(source.stride, axes)]


@PATTERNS.on("memref.cast")
def lower_cast(op: Operation, b: ConversionRewriter) -> Value:
    (source, result), (descriptor,) = _types(op), b.operands
    lowered = b.types.convert(result)
    if source.ranked == result.ranked:
        return descriptor
    if result.ranked:
        return b.value("llvm.load", extract(b, descriptor, RANKED), result=lowered)
    ranked = unranked.stack_copy(b, descriptor)
    return unranked.wrap(b, index(b, source.rank), ranked)


@PATTERNS.on("memref.memory_space_cast")
def lower_space_cast(op: Operation, b: ConversionRewriter) -> Value:
    (source, result), (descriptor,), types = _types(op), b.operands, llvm_types(b)
    space = types.pointer_to(result)

    def moved(pointers: list[Value]) -> list[Value]:
        return [b.value("llvm.addrspacecast", each, result=space) for each in pointers]

    if space is types.pointer_to(source):
        return descriptor
    if result.ranked:
        fields = Descriptor(b, descriptor).unpack()
        return Descriptor.pack(b, types.convert(result), moved(fields[:2]) + fields[2:]).value
    rank, old = extract(b, descriptor, RANK), extract(b, descriptor, RANKED)
    made, new, size = unranked.allocate(b, result, rank)
    pointers = [unranked.load_pointer(b, old, source, field) for field in (ALLOCATED, ALIGNED)]
    for field, value in enumerate(moved(pointers)):
        b.create("llvm.store", value, field_address(b, new, result, field))
    rest, target = field_address(b, old, source, OFFSET), field_address(b, new, result, OFFSET)
    size = b.value("llvm.sub", size, index(b, 2 * types.layout.store_size(space)))
    b.create("llvm.intr.memcpy", target, rest, size, isVolatile=False)
    return made


@PATTERNS.on("memref.reinterpret_cast")
def lower_reinterpretation(op: Operation, b: ConversionRewriter) -> Value:
    converted = dict(zip(op.operands, b.operands, strict=True))
    (offset,), sizes, strides = (
        [converted[each] if isinstance(each, Value) else each for each in entries]
        for entries in slice_of(op)
    )
    made = _same_memory(op, b).set(offset, OFFSET)
    for axis, (size, stride) in enumerate(zip(sizes, strides, strict=True)):
        made.set(size, SIZES, axis).set(stride, STRIDES, axis)
    return made.value


@PATTERNS.on("memref.transpose", uniform=True)
def lower_transpose(op: Operation, b: ConversionRewriter) -> Value:
    source, made = Descriptor(b, b.operands[0]), _blank(op, b)
    for field in (ALLOCATED, ALIGNED, OFFSET):
        made.set(source.get(field), field)
    for axis, origin in enumerate(op.get("permutation").positions()):
        made.set(source.size(origin), SIZES, axis).set(source.stride(origin), STRIDES, axis)
    return made.value


@PATTERNS.on("memref.view", uniform=True)
def lower_view(op: Operation, b: ConversionRewriter) -> Value:
    (bytes, type), source, made = _types(op), Descriptor(b, b.operands[0]), _blank(op, b)
    made.set(source.allocated(), ALLOCATED)
    start = gep(b, source.aligned(), b.types.convert(bytes.element), b.operand("byte_shift"))
    made.set(start, ALIGNED).set(0, OFFSET)
    dynamic, strides = b.group("sizes"), layout_of(type)[0]
    inner: list[Value] = []  # the stride and size of the axis before, from the innermost out
    for axis in reversed(range(type.rank)):
        size = dynamic.pop() if type.shape[axis] == DYNAMIC else index(b, type.shape[axis])
        made.set(size, SIZES, axis)
        is_known = strides[axis] != DYNAMIC
        stride = index(b, strides[axis]) if is_known else b.value("llvm.mul", *inner)
        made.set(stride, STRIDES, axis)
        inner = [stride, size]
    return made.value


def _load_size(op: Operation, b: ConversionRewriter, address: Value) -> Value:
    """An entry of a reshape's `shape`, whose integers need not be as wide as an index."""
    wanted = llvm_types(b).index
    size = b.value("llvm.load", address, result=b.types.convert(op.type_of("shape").element))
    if size.type is wanted:
        return size
    name = "llvm.sext" if bit_width(size.type) < wanted.width else "llvm.trunc"
    return b.value(name, size, result=wanted)


@PATTERNS.on("memref.reshape")
def lower_reshape(op: Operation, b: ConversionRewriter) -> Value:
    type, shape = _types(op)[1], op.type_of("shape")
    if not type.ranked:
        return _reshape_unranked(op, b)
    made, (strides, offset) = _same_memory(op, b), layout_of(type)
    made.set(offset, OFFSET)
    stride: Value | None = None
    for axis in reversed(range(type.rank)):
        if stride is None or strides[axis] != DYNAMIC:
            stride = index(b, strides[axis])
        if type.shape[axis] == DYNAMIC:
            at, flags = [index(b, axis)], access_flags(shape)
            size = _load_size(op, b, element_pointer(b, shape, b.operand("shape"), at, flags))
            if shape.element is INDEX:  # as upstream does, for the sake of users' CHECK lines
                size = b.value(CAST, b.value(CAST, size, result=INDEX), result=size.type)
        else:
            size = index(b, type.shape[axis])
        made.set(size, SIZES, axis).set(stride, STRIDES, axis)
        stride = b.value("llvm.mul", stride, size)
    return made.value


def _reshape_unranked(op: Operation, b: ConversionRewriter) -> Value:
    (source, type), types = _types(op), llvm_types(b)
    descriptor, shape = b.operands
    rank = Descriptor(b, shape).size(0)
    made, ranked, _ = unranked.allocate(b, type, rank)
    if source.ranked:
        head = [extract(b, descriptor, field) for field in (ALLOCATED, ALIGNED, OFFSET)]
    else:
        old = extract(b, descriptor, RANKED)
        head = [unranked.load_pointer(b, old, source, field) for field in (ALLOCATED, ALIGNED)]
        head.append(b.value("llvm.load", field_address(b, old, source, OFFSET), result=types.index))
    for field, value in enumerate(head):
        b.create("llvm.store", value, field_address(b, ranked, type, field))
    sizes = gep(b, ranked, struct([*[types.pointer_to(type)] * 2, *[types.index] * 2]), 0, SIZES)
    strides = gep(b, sizes, types.index, rank)
    _fill_extents(op, b, rank, sizes, strides)
    return made


def _fill_extents(
    op: Operation, b: ConversionRewriter, rank: Value, sizes: Value, strides: Value
) -> None:
    """A loop from the innermost axis out, which copies each size and multiplies up the stride."""
    block, stated, one = op.block, Descriptor(b, b.operand("shape")).aligned(), index(b, 1)
    assert block is not None and block.region is not None
    last, rest = b.value("llvm.sub", rank, one), b.split_block(block, op)
    test = b.add_block(block.region, [one.type] * 2, before=rest)
    body = b.add_block(block.region, before=rest)
    axis, stride = test.arguments
    b.place_at_end(block)
    b.create("llvm.br", [last, one], successors=[test])
    b.place_at_end(test)
    more = b.value("llvm.icmp", axis, index(b, 0), predicate="sge")
    b.create("llvm.cond_br", more, successors=[body, rest])
    b.place_at_end(body)
    size = _load_size(op, b, gep(b, stated, b.types.convert(op.type_of("shape").element), axis))
    b.create("llvm.store", size, gep(b, sizes, one.type, axis))
    b.create("llvm.store", stride, gep(b, strides, one.type, axis))
    following = b.value("llvm.mul", stride, size)
    b.create("llvm.br", [b.value("llvm.sub", axis, one), following], successors=[test])
