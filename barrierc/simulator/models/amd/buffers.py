"""Buffer resources, past whose end reads give zero and writes vanish, and the accesses to them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import Final

import numpy as np

from barrierc.dialects.amdgpu.buffers import RAW_ACCESSES
from barrierc.dialects.rocdl.cache_policies import is_volatile
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I64
from barrierc.ir.dialect import find_op
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.address_space import AddressSpace, BufferResource
from barrierc.simulator.models import model
from barrierc.simulator.models.core.accesses import (
    combine_atomically,
    compare_and_swap,
    load,
    store,
)
from barrierc.simulator.models.core.guesses import swaps_seeded_by
from barrierc.simulator.models.memref.access import memref_type, sizes_of, strides_and_offset
from barrierc.simulator.raising.internal import BUFFER_ACTIONS, BUFFER_FORMS
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.sync.clocks import RELAXED, VOLATILE, Order
from barrierc.simulator.values.arithmetic import comparison
from barrierc.simulator.values.constants import zero
from barrierc.simulator.values.memrefs import BASE, MemRef
from barrierc.simulator.values.numbers import uniform
from barrierc.simulator.values.packing import regrouped
from barrierc.simulator.values.pointers import OFFSET_BITS, displaced, whole_allocation
from barrierc.simulator.values.unknown import (
    Datum,
    Unknown,
    codes_of,
    higher,
    marked,
    sample_of,
    select,
    unstacked,
)

_UNBOUNDED: Final = 1 << 32
_STRIDE_BITS, _SWIZZLES = 14, 1 << 15  # in the field of the stride
_ADDS_LANE: Final = 1 << 23  # in the flags, like the next
_CHECK_SHIFT, _UNCHECKED = 28, 2  # from gfx10 until gfx1250


def _resources(addresses: AddressSpace, base: Datum, limit: Datum, stride: Datum) -> Datum:
    """With an unknown part, it is known only to lie somewhere in the allocation of its base."""
    parts = np.stack(np.broadcast_arrays(*map(sample_of, (base, limit, stride))), 1)
    (starts,) = np.append(True, (parts[1:] != parts[:-1]).any(1)).nonzero()
    pointers = np.array([addresses.resource(*each) for each in parts[starts].tolist()], np.uint64)
    if len(starts) > 1:
        pointers = pointers.repeat(np.diff(starts, append=len(parts)))
    codes = reduce(higher, map(codes_of, (base, limit, stride)))
    if not np.any(codes):
        return pointers
    is_anywhere = base.__class__ is Unknown and base.bounds is None
    return marked(pointers, int(np.max(codes)), None if is_anywhere else whole_allocation(pointers))


def _resource(c: Compiler, base: Operand, limit: Operand, stride: Operand = None) -> Register:
    stride = uniform(0) if stride is None else stride
    return c.pure(partial(_resources, c.machine.addresses), base, limit, stride)


def _described(
    c: Compiler, base: Operand, stride: Operand, size: Operand, flags: Operand
) -> Register:
    """From the fields of a descriptor, each in 64 bits."""
    for field, bit in ((stride, _SWIZZLES), (flags, _ADDS_LANE)):
        stated = c.constant(field)
        if stated.__class__ is np.ndarray and (stated & bit).any():
            raise Unsupported("a buffer resource that swizzles, or adds the lane, is not modelled")
    if c.chip.generation >= 10 and c.chip.is_before("gfx1250"):
        check = c.integer("and", c.integer("lshr", flags, _CHECK_SHIFT), 3)
        is_off = c.pure(comparison("eq", I64), check, uniform(_UNCHECKED))
        whole = c.integer("mul", c.integer("umin", size, 1), _UNBOUNDED)
        size = c.pure(select, is_off, whole, size)
    return _resource(c, base, size, c.integer("and", stride, (1 << _STRIDE_BITS) - 1))


@model("rocdl.make.buffer.rsrc")
def make_resource(op: Operation, c: Compiler) -> None:
    base, *fields = op.operands
    c.define(_described(c, base, *[c.index(each, is_signed=False) for each in fields]))


def _from_words(c: Compiler, words: Value) -> Register:
    """The base has 48 bits, or on gfx1250 57, and the size follows it there."""

    def halves(words: Datum) -> tuple[Datum, ...]:
        pairs = regrouped(sample_of(words), 32, 64)
        return unstacked(marked(pairs, int(np.max(codes_of(words)))))

    def bits(half: int, offset: int, width: int) -> Register:
        shifted = c.integer("lshr", c.member(both, half), offset)
        return c.integer("and", shifted, (1 << width) - 1)

    both = c.pure(halves, words)
    if c.chip.version >= (12, 5):
        size = c.integer("or", bits(0, 57, 7), c.integer("shl", bits(1, 0, 38), 7))
        return _resource(c, bits(0, 0, 57), size, bits(1, 44, _STRIDE_BITS))
    if max(c.machine.addresses.allocations, default=0) >> 48 - OFFSET_BITS:
        raise Unsupported("among so many buffers, a resource's four words cannot tell which it is")
    return _described(c, bits(0, 0, 48), bits(0, 48, 16), bits(1, 0, 32), bits(1, 32, 32))


def _fields_of(addresses: AddressSpace, resources: Datum) -> Datum:
    """The base, the limit and the stride of each."""

    def fields(pointer: int) -> tuple[int, ...]:
        found = addresses.regions.get(pointer >> OFFSET_BITS)
        return found if isinstance(found, BufferResource) else (0, 0, 0)

    distinct, indices = np.unique(sample_of(resources), return_inverse=True)
    table = np.array([fields(each) for each in distinct.tolist()], np.uint64)[indices]
    return unstacked(marked(table, int(np.max(codes_of(resources)))))


def buffer_pointer(c: Compiler, resource: Value, offsets: Sequence[Value]) -> Register:
    """All of the offsets count in the check of bounds, which sees only 32 bits of their sum."""
    start: Operand = _from_words(c, resource) if isinstance(resource.type, VectorType) else resource
    total = reduce(partial(c.integer, "add"), [c.index(each) for each in offsets])
    if "vindex" in c.op.definition.operands:  # then the limit counts records
        fields = c.pure(partial(_fields_of, c.machine.addresses), start)
        base, count, stride = [c.member(fields, at) for at in range(3)]
        index = c.index(c.op.value("vindex"), is_signed=False)
        is_inside = c.pure(comparison("ult", I64), index, count)
        total = c.integer("add", total, c.integer("mul", index, stride))
        total = c.pure(select, is_inside, total, uniform(_UNBOUNDED - 1))
        start = _resource(c, base, uniform(_UNBOUNDED - 1))
    return c.pure(displaced, start, total)


def _view(op: Operation, c: Compiler, memref: Value, resets_offset: bool) -> Register:
    """A resource on a memref, or from gfx10 on a plain pointer if it is not to be checked."""
    size, (strides, offset) = (
        c.layout.size(memref_type(memref).element),
        strides_and_offset(c, memref),
    )
    base = c.member(memref, BASE)
    if resets_offset:
        base = c.pure(displaced, base, c.integer("mul", offset, size))
    if not op.get("boundsCheck") and c.chip.generation >= 10:
        return base
    if "validBytes" in op.definition.operands and op.group("validBytes"):
        return _resource(c, base, op.value("validBytes"))
    extents = [c.integer("mul", *each) for each in zip(sizes_of(c, memref), strides)]
    extent = reduce(partial(c.integer, "umax"), extents or [c.index(1)])
    return _resource(c, base, c.integer("mul", extent, size))


@model("amdgpu.fat_raw_buffer_cast")
def fat_cast(op: Operation, c: Compiler) -> None:
    source, resets = op.value("source"), op.get("resetOffset")
    strides, offset = strides_and_offset(c, source)
    parts = _view(op, c, source, resets), c.index(0) if resets else offset
    c.define(c.gather(MemRef, [*parts, sizes_of(c, source), strides]))


def _element_pointer(op: Operation, c: Compiler) -> Register:
    memref = op.value("memref")
    offset = c.integer("add", c.index(op.optional("sgprOffset") or 0), op.get("indexOffset") or 0)
    for index, stride in zip(op.group("indices"), strides_and_offset(c, memref)[0]):
        offset = c.integer("add", offset, c.integer("mul", c.index(index), stride))
    size = c.layout.size(memref_type(memref).element)
    return c.pure(displaced, _view(op, c, memref, True), c.integer("mul", offset, size))


def buffer_ops(actions: Sequence[str]) -> list[str]:
    """Those that rocdl lacks are internal."""
    names = [f"{form}.{action}" for form in BUFFER_FORMS for action in actions]
    return [f"{'rocdl' if find_op(f'rocdl.{name}') else 'amdgcn'}.{name}" for name in names]


def _access(op: Operation, c: Compiler, pointer: Operand, order: Order | None) -> None:
    if op.name.endswith("load"):
        c.define(load(c, pointer, op.result.type, RELAXED if swaps_seeded_by(op.result) else order))
    elif op.name.endswith("store"):
        store(c, pointer, op.operands[0], order)
    elif "cmp" in op.definition.operands:
        c.define(compare_and_swap(c, pointer, op.value("cmp"), op.value("src"), RELAXED, RELAXED))
    else:
        combine_atomically(c, pointer, op.operands[0], RELAXED)


@model(*RAW_ACCESSES)
def access_by_indices(op: Operation, c: Compiler) -> None:
    _access(op, c, _element_pointer(op, c), None)


def _unmasked(
    addresses: AddressSpace, mask: Datum, pointer: Datum, chosen: Datum, other: Datum
) -> tuple[Datum, Datum]:
    """Where to access, and whether to: `other` is the pointer of a lane that is masked out."""
    if mask.__class__ is Unknown and other.__class__ is not Unknown:
        limits = _fields_of(addresses, other)[1]
        if ((other & _UNBOUNDED - 1) >= limits).all():
            return chosen, mask
    return pointer, np.ones(1, bool)


@model(*buffer_ops(BUFFER_ACTIONS), "rocdl.ptr.s.buffer.load")
def access_by_offsets(op: Operation, c: Compiler) -> None:
    """Triton masks a lane by an offset past the end. An unknown mask then acts as a branch."""
    offset, *rest = [op.value(name) for name in op.definition.operands if name.endswith("offset")]
    resource, choice = op.value("rsrc"), offset.defined_by("llvm.select")
    pointer = buffer_pointer(c, resource, [offset, *rest])
    order = VOLATILE if is_volatile(op.attribute("aux")) else None
    if choice is None or c.constant(choice.operands[0]).__class__ is np.ndarray:
        _access(op, c, pointer, order)
        return
    mask, *sides = choice.operands
    pointers = [buffer_pointer(c, resource, [side, *rest]) for side in sides]
    both = c.pure(partial(_unmasked, c.machine.addresses), mask, pointer, *pointers)
    pointer, body, join = c.member(both, 0), c.new_block(), c.new_block(len(op.results))
    skipping = c.edge(join, [zero(each.type) for each in op.results])
    c.branch(c.member(both, 1), [skipping, c.edge(body)])
    c.enter(body)
    _access(op, c, pointer, order)
    c.jump(join, op.results)
    for result, register in zip(op.results, c.enter(join)):
        c.bind(result, register)
