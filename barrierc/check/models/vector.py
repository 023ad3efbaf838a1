"""Vectors, which are flat tuples, and the accesses that load and store them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import product
from typing import Final

from barrierc.check import memory
from barrierc.check.arguments import dense_strides
from barrierc.check.code import Code
from barrierc.check.layout import is_float, lane_count, size_of, stored_size, width_of
from barrierc.check.models import harmless, model, not_modelled
from barrierc.check.models.access import write_load, write_store
from barrierc.check.models.control import signed_text
from barrierc.check.models.integers import bitcast, combine
from barrierc.check.models.llvm import each_selected, picked, write_masked, write_picks
from barrierc.check.models.memref import element, pointer_at, reshaped
from barrierc.check.threads import Thread
from barrierc.check.values import UNDEFINED, Datum, Unknown, signed, spread
from barrierc.dialects.common.mixed import merge
from barrierc.ir.builtin.affine_expressions import Variable
from barrierc.ir.builtin.shaped import MemRefType, VectorType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value

harmless("vector.print")
model("vector.bitcast")(bitcast)


def _shape(type: Type) -> tuple[int, ...]:
    return type.shape if isinstance(type, VectorType) else ()


def _indices(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    return product(*map(range, shape))


def _flat(shape: Sequence[int], indices: Sequence[Datum]) -> Datum:
    return sum([index * stride for index, stride in zip(indices, dense_strides(shape, 1))])


def _rearrange(c: Code, origin: Callable[[tuple[int, ...]], Sequence[int]]) -> None:
    """Define the result by where in the operand each of its lanes comes from."""
    source, result = c.op.operands[0], c.op.result
    if not is_float(result.type):
        picks = [_flat(_shape(source.type), origin(at)) for at in _indices(_shape(result.type))]
        write_picks(c, [source], picks)


@model("vector.broadcast")
def broadcast(c: Code) -> None:
    old = _shape(c.op.operands[0].type)
    _rearrange(c, lambda at: [i % size for i, size in zip(at[len(at) - len(old) :], old)])


@model("vector.transpose")
def transpose(c: Code) -> None:
    order = list(c.op.get("permutation"))
    _rearrange(c, lambda at: [at[order.index(axis)] for axis in range(len(order))])


@model("vector.extract_strided_slice")
def extract_slice(c: Code) -> None:
    offsets = [*c.op.get("offsets"), *[0] * len(_shape(c.op.result.type))]
    _rearrange(c, lambda at: [i + offset for i, offset in zip(at, offsets)])


@model("vector.insert_strided_slice")
def insert_slice(c: Code) -> None:
    part, whole = c.op.operands
    shape, offsets = _shape(whole.type), c.op.get("offsets")
    picks = [lane_count(part.type) + at for at in range(lane_count(whole.type))]
    for lane, at in enumerate(_indices(_shape(part.type))):
        padded = [0] * (len(shape) - len(at)) + list(at)
        picks[_flat(shape, [i + offset for i, offset in zip(padded, offsets)])] = lane
    write_picks(c, c.op.operands, picks)


@model("vector.shape_cast")
def same(c: Code) -> None:
    c.alias(c.op.operands[0])


@model("vector.from_elements")
def from_elements(c: Code) -> None:
    c.let(list(c.op.operands))


@model("vector.to_elements")
def to_elements(c: Code) -> None:
    for at, result in enumerate(c.op.results):
        c.let(f"{c['source']}[{at}]", result)


@model("vector.step")
def step(c: Code) -> None:
    c.bind(c.op.result, tuple(range(lane_count(c.op.result.type))))


@model("vector.shuffle")
def shuffle(c: Code) -> None:
    mask = c.op.get("mask")
    row = lane_count(c.op.result.type) // len(mask)
    write_picks(
        c, c.op.operands, [at * row + i if at >= 0 else -1 for at in mask for i in range(row)]
    )


def _start(c: Code, shape: Sequence[int]) -> str:
    position = merge(c.op.get("static_position"), c.op.group("dynamic_position"))
    return c.call(_flat, tuple(shape), [signed_text(c, each) for each in position])


def _extracted(whole: Datum, count: int, start: Datum, length: int) -> Datum:
    if isinstance(start, Unknown):
        return start
    return picked([whole], [count], range(start, start + length))


def _inserted(whole: Datum, count: int, start: Datum, part: Datum, length: int) -> Datum:
    if not isinstance(start, int) or not 0 <= start <= count - length:
        return UNDEFINED if isinstance(start, int) else start
    lanes = spread(whole, count)
    return (*lanes[:start], *spread(part, length), *lanes[start + length :])


@model("vector.extract")
def extract(c: Code) -> None:
    type, length = c.op.type_of("source"), lane_count(c.op.result.type)
    if not is_float(type):
        lanes = c.call(
            _extracted, c["source"], lane_count(type), _start(c, type.shape), length or 1
        )
        c.let(lanes if length else f"{lanes}[0]")


@model("vector.insert")
def insert(c: Code) -> None:
    type, length = c.op.type_of("dest"), lane_count(c.op.type_of("valueToStore")) or 1
    if not is_float(type):
        start = _start(c, type.shape)
        c.let(c.call(_inserted, c["dest"], lane_count(type), start, c["valueToStore"], length))


def _reduced(keyword: str, width: int, lanes: Sequence[Datum]) -> Datum:
    return reduce(lambda a, b: combine(keyword, width, a, b), lanes)


@model("vector.reduction")
def reduction(c: Code) -> None:
    vector, *start = c.op.operands
    lanes = f"{c.call(spread, vector, lane_count(vector.type))} + {c.text(start)}"
    c.let(c.call(_reduced, c.quoted(c.op.get("kind")), width_of(vector.type), lanes))


def _mask(shape: Sequence[int], limits: Sequence[Datum]) -> Datum:
    return tuple(
        [
            reduce(lambda a, b: a & b, [i < limit for i, limit in zip(at or (0,), limits)])
            for at in _indices(shape)
        ]
    )


@model("vector.create_mask vector.constant_mask")
def mask(c: Code) -> None:
    limits = c.op.operands or c.op.get("mask_dim_sizes")
    c.let(c.call(_mask, _shape(c.op.result.type), [signed_text(c, each) for each in limits]))


@model("vector.type_cast")
def type_cast(c: Code) -> None:
    reshaped(c, c["memref"], (), ())


def _tile(
    t: Thread,
    op: Operation,
    memref: Datum,
    start: Sequence[Datum],
    shape: Sequence[int],
    size: int,
    writes: bool,
) -> None:
    """An access of several rows, whose values are not followed."""
    for at in _indices(shape[:-1]):
        offsets = [0] * (len(start) - len(shape)) + [*at, 0]
        pointer = memory.outside(t, op, memref, [i + offset for i, offset in zip(start, offsets)])
        (memory.write if writes else memory.read)(t, op, pointer, size * shape[-1])


def write_access(c: Code, base: Value, indices: Sequence[str]) -> None:
    """Load the op's result, or else store its first operand."""
    op, memref = c.op, base.type
    assert isinstance(memref, MemRefType)
    type = op.result.type if op.results else op.operands[0].type
    if len(_shape(type)) > 1 and type is not memref.element:
        size = size_of(memref.element)
        c.keep_step()
        c.line(c.invoke(_tile, base, list(indices), _shape(type), size, not op.results))
        c.give_unknown()
    elif op.results:
        write_load(c, base, pointer_at(c, base, indices))
    else:
        write_store(c, base, pointer_at(c, base, indices), op.operands[0])


@model("vector.load vector.store")
def access(c: Code) -> None:
    write_access(c, c.op.value("base"), [c.of(each) for each in c.op.group("indices")])


_MASKED: Final = {
    "vector.maskedload": ("pass_thru", "dense"),
    "vector.maskedstore": ("valueToStore", "dense"),
    "vector.expandload": ("pass_thru", "packed"),
    "vector.compressstore": ("valueToStore", "packed"),
}


@model(*_MASKED)
def masked(c: Code) -> None:
    if c.op.type_of("mask").rank > 1:
        not_modelled(c, "a masked access of several rows")
        return
    write_masked(c, element(c, "base", checked=False), *_MASKED[c.op.name])


def _scattered(pointer: Datum, indices: Datum, count: int, width: int, size: int) -> list[Datum]:
    return [(pointer[0], pointer[1] + signed(at, width) * size) for at in spread(indices, count)]


@model("vector.gather vector.scatter")
def gather(c: Code) -> None:
    base, type = c.op.type_of("base"), c.op.type_of("indices")
    if not isinstance(base, MemRefType):
        c.give_unknown()
        return
    start = element(c, "base", "offsets", checked=False)
    pointers = c.call(
        _scattered, start, c["indices"], lane_count(type), width_of(type), size_of(base.element)
    )
    write_masked(c, pointers, "pass_thru" if c.op.results else "valueToStore", "scattered")


class _Transfer:
    """For each lane: its offset along each dimension of the memref, and its lane of the mask."""

    def __init__(self, op: Operation) -> None:
        self.writes = not op.results
        type = op.type_of("valueToStore" if self.writes else "vector")
        memref, results = op.type_of("base"), op.get("permutation_map").results
        axes = {
            each.position: axis for axis, each in enumerate(results) if isinstance(each, Variable)
        }
        self.clipped = [dim for dim, axis in axes.items() if not op.get("in_bounds")[axis]]
        self.size = stored_size(memref.element)
        lanes = list(_indices(type.shape[: len(results)]))
        self.offsets = [
            [at[axes[dim]] if dim in axes else 0 for dim in range(memref.rank)] for at in lanes
        ]
        masked = [axes[dim] for dim in sorted(axes)]
        mask_shape = [type.shape[axis] for axis in masked]
        self.mask_lanes = [_flat(mask_shape, [at[axis] for axis in masked]) for at in lanes]
        self.has_values = not isinstance(memref.element, VectorType)
        self.is_row = (
            list(axes.items()) == [(memref.rank - 1, 0)] and len(results) == 1 and is_float(type)
        )

    def run(
        self,
        t: Thread,
        op: Operation,
        memref: Datum,
        start: Sequence[Datum],
        mask: Datum,
        lanes: Datum,
    ) -> Datum:
        count, sizes = len(self.offsets), memref[2]
        if self.is_row and mask is True:
            last = len(start) - 1
            is_inside = (start[last] + count <= sizes[last]) & (memref[3][last] == self.size)
            if is_inside is True:
                pointer = memory.outside(t, op, memref, start)
                (memory.write if self.writes else memory.read)(t, op, pointer, self.size * count)
                return lanes
        pointers, selected = [], []
        for offsets, lane in zip(self.offsets, self.mask_lanes):
            at = [signed(i) + offset for i, offset in zip(start, offsets)]
            chosen = mask[lane] if isinstance(mask, tuple) else mask
            for dim in self.clipped:
                chosen &= at[dim] < sizes[dim]
            is_certain = (chosen == 1) is True
            unsigned = [i % (1 << 64) for i in at]
            pointers.append(
                memory.outside(t, op, memref, unsigned)
                if is_certain
                else memory.element(memref, at)
            )
            selected.append(chosen)
        given = lanes if self.has_values else UNDEFINED
        loaded = each_selected(
            t, op, pointers, tuple(selected), count, self.size, given, self.writes
        )
        return loaded if self.has_values else UNDEFINED


@model("vector.transfer_read vector.transfer_write")
def transfer(c: Code) -> None:
    op, around = c.op, c.op.parent()
    if not isinstance(op.type_of("base"), MemRefType):
        c.give_unknown()
        return
    masked = around is not None and around.name == "vector.mask"
    mask = c.of(around.value("mask")) if around and masked else c.optional("mask", True)
    lanes = c["padding"] if op.results else c["valueToStore"]
    c.run(_Transfer(op).run, c["base"], list(op.group("indices")), mask, lanes)


@model("vector.mask")
def mask_region(c: Code) -> None:
    inner = c.op.regions[0].ops()[0]
    if inner.name.startswith("vector.transfer"):
        c.region(c.op.regions[0], c.op.results)
        if c.op.group("passthru"):  # the lanes that are masked off hold the padding instead
            c.give_unknown()
    elif inner.name in ("vector.gather", "vector.scatter"):
        not_modelled(c, f"a masked '{inner.name}'")
    else:
        c.give_unknown()
