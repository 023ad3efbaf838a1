"""TDM transfers, from a descriptor's operands or from the words that it is lowered to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import Final

from barrierc.check.allocations import LARGEST_ACCESS, Span
from barrierc.check.code import Code
from barrierc.check.layout import lane_count, width_of
from barrierc.check.models import model
from barrierc.check.models.amd_copies import TDM, once_per_wave, refuse_multicast
from barrierc.check.models.control import signed_text
from barrierc.check.models.memref import element
from barrierc.check.phases import barrier_at
from barrierc.check.queues import warp_queue
from barrierc.check.report import DIVERGENCE, MISUSE, Finding
from barrierc.check.threads import Thread
from barrierc.check.values import Datum, Unknown, first_unknown, known, regrouped, spread
from barrierc.dialects.amdgpu.descriptors import COPIES, DESCRIPTORS, contents_of, mode_fault
from barrierc.dialects.amdgpu.layouts import (
    DESCRIPTOR,
    GATHER,
    GROUP_WORDS,
    ITERATING,
    MAX_RANK,
    TILED,
    WORD,
    Field,
    fields_of,
)
from barrierc.dialects.amdgpu.tdm import mode_of
from barrierc.ir.tree import Operation

_PAD_UNIT: Final = 4  # bytes; other encoders of these descriptors count gaps in words


class Descriptor:
    """`fields` are by their names in the layout table; those that hold addresses hold pointers."""

    def __init__(
        self, op: Operation, mode: str, fields: dict[str, Datum], rows: Sequence[Datum]
    ) -> None:
        self.op = op  # that makes it, or that is given its words
        self.mode = mode
        self.fields = fields
        self.rows = rows

    def check(self, t: Thread) -> None:
        """Whether the hardware can take it."""
        if self.op.name in DESCRIPTORS and (conflict := mode_fault(self.op)):
            t.machine.misuse(t, self.op, f"a descriptor {conflict[0]}", conflict[1])
        for field in fields_of(self.mode):
            value = self.fields.get(field.name)
            if isinstance(value, int) and (fault := field.fault(value)):
                labels = [(self.op, f"in {t}")]
                finding = Finding(MISUSE, f"{field.name} {fault}", labels, field.capacity())
                t.machine.halt(finding, t)

    def tile(self, op: Operation) -> list[int]:
        """Its extents, innermost first. Those beyond its rank are stored as 0."""
        extents = [self.fields.get(f"tile_dim{at}", 0) for at in range(MAX_RANK[self.mode])]
        if self.mode == GATHER:
            extents[1] = self.fields["row_count"]
        known(op, "the size of a tile", tuple(extents))
        return extents[: max([at + 1 for at, extent in enumerate(extents) if extent], default=1)]

    def steps(self, op: Operation, increment: str) -> list[Datum]:
        """Where each repeat of the copy starts, in bytes."""
        if self.mode != ITERATING:
            return [0]
        count = known(op, "the number of copies", self.fields["iteration_count"])
        return [at * self.fields[increment] * self.fields["element_size"] for at in range(count)]

    def lds_spans(self, op: Operation, with_gaps: bool) -> Iterator[Span]:
        fields = self.fields
        allocation, start = fields["lds_address"][0], fields["lds_address"][1]
        size = prod(self.tile(op)) * fields["element_size"]
        run, gap = size, 0
        if fields.get("pads"):
            pad = known(op, "the padding", (fields["pad_interval"], fields["pad_amount"]))
            run, gap = pad[0] * _PAD_UNIT, pad[1] * _PAD_UNIT
        for step in self.steps(op, "lds_increment") if size else ():
            if with_gaps or size > LARGEST_ACCESS:
                yield (allocation, start + step), size + (size - 1) // run * gap
            else:
                for at in range(0, size, run):
                    yield (allocation, start + step + at + at // run * gap), min(run, size - at)

    def global_spans(self, op: Operation) -> Iterator[Span]:
        """What lies outside the tensor is left out."""
        fields, size = self.fields, self.fields["element_size"]
        allocation, start = fields["global_address"][0], fields["global_address"][1]
        tile = self.tile(op)
        if prod(tile) > LARGEST_ACCESS:  # which no LDS holds, as the other end will show
            return
        limits = [fields.get(f"tensor_dim{at}", 1) for at in range(len(tile))]
        strides = [fields.get(f"stride{at}", 0) for at in range(len(tile) - 1)]
        unknown = first_unknown(start, *limits, *strides, *self.rows)
        if unknown is not None:
            yield (allocation, unknown), 1
            return
        ranges: list[Sequence[int]] = [range(min(each)) for each in zip(tile[1:], limits[1:])]
        if self.mode == GATHER and ranges:
            ranges = [[row for row in self.rows if row < limits[1]]]
        for step in self.steps(op, "global_increment") if min(tile[0], limits[0]) else ():
            for indices in product(*ranges):
                offset = sum([index * stride for index, stride in zip(indices, strides)])
                yield (allocation, start + step + offset * size), min(tile[0], limits[0]) * size


@model("amdgpu.make_dma_base amdgpu.make_gather_dma_base")
def base(c: Code) -> None:
    c.assign(
        c.op.results,
        [[element(c, "global", "global_indices", False), element(c, "lds", "lds_indices")]],
    )


@model(*DESCRIPTORS)
def describe(c: Code) -> None:
    op, mode = c.op, mode_of(c.op.signature)
    fields = {"global_address": f"{c['base']}[0]", "lds_address": f"{c['base']}[1]"}
    for name, entry in contents_of(op).items():
        if name == "barrier_address":
            fields[name] = element(c, "atomic_barrier_address", "atomic_barrier_indices")
        elif isinstance(entry, int) or width_of(entry.type) > 1:
            fields[name] = signed_text(c, entry) if name != "workgroup_mask" else c.text(entry)
        elif lane_count(entry.type):
            fields[name] = f"{c.call(regrouped, entry, 1, lane_count(entry.type), WORD)}[0]"
    rows = c.call(spread, c["indices"], lane_count(op.type_of("indices"))) if mode == GATHER else ()
    named = c.call(dict, c.call(zip, tuple(fields), list(fields.values())))
    c.assign(op.results, [c.call(Descriptor, op, c.quoted(mode), named, rows)])


def _read_field(field: Field, groups: Sequence[Sequence[Datum]]) -> Datum:
    words = groups[field.group]
    unknown = first_unknown(*[words[word] for word, _, _ in field.places()])
    if unknown is not None:
        return unknown
    return field.read([0 if isinstance(word, Unknown) else word for word in words])


def _decoded(t: Thread, op: Operation, words: Sequence[Datum]) -> Descriptor:
    groups = [spread(group, count) for group, count in zip(words, GROUP_WORDS)]
    gathers, iterates = [_read_field(DESCRIPTOR[name], groups) for name in ("gather", "iterates")]
    known(op, "the kind of descriptor", (gathers, iterates))
    mode = GATHER if gathers else ITERATING if iterates else TILED
    fields = {field.name: _read_field(field, groups) for field in fields_of(mode)}
    for name in ("lds_address", "global_address", "barrier_address"):
        fields[name] = t.machine.addresses.pointer_to(fields[name])
    rows: Sequence[Datum] = ()
    if mode == GATHER:
        rows = regrouped(
            (*groups[2], *groups[3]), WORD, 8, WORD if fields["wide_indices"] else WORD // 2
        )
        rows = rows[: known(op, "the number of rows", fields["row_count"])]
    return Descriptor(op, mode, fields, rows)


def _differ(first: Datum, second: Datum) -> bool:
    """Whether they are known to."""
    if isinstance(first, Descriptor) and isinstance(second, Descriptor):
        first, second = [(*each.fields.values(), *each.rows) for each in (first, second)]
    if isinstance(first, tuple) and isinstance(second, tuple):
        return any(map(_differ, first, second))
    return (first != second) is True


def _transfer(lanes: list[Thread], op: Operation) -> None:
    t, offer = lanes[0], lanes[0].offer
    if other := next((lane for lane in lanes[:0:-1] if _differ(offer, lane.offer)), None):
        message = "a TDM descriptor must be the same for the whole wave"
        message += f", but {t} and {other} differ"
        t.machine.find((DIVERGENCE, op), Finding(DIVERGENCE, message, [(op, "")]), t)
    descriptor = _decoded(t, op, offer) if len(offer) > 1 else known(op, "the descriptor", offer[0])
    descriptor.check(t)
    fields, queue = descriptor.fields, warp_queue(t, TDM)
    known(op, "an address in shared memory", fields["lds_address"][0])
    refuse_multicast(op, fields.get("workgroup_mask", 0))
    transfer, loads = queue.start(), "load" in op.name
    ends = descriptor.global_spans(op), descriptor.lds_spans(op, with_gaps=loads)
    for spans, writes in zip(ends, (not loads, loads)):
        for pointer, size in spans:
            t.machine.budget.spend(op, 1)
            (transfer.write if writes else transfer.read)(t, op, pointer, size)
    if fields.get("arrives"):
        barrier_at(t, op, fields["barrier_address"]).arrive_after(t, op, queue, 1)


@model(
    *COPIES,
    *COPIES.values(),
    counts="transfers: one for the wave, on the tensor counter and at its atomic barrier",
    orders="the transfer before a wait on the counter, or a poll that sees the barrier's phase end",
)
def transfer(c: Code) -> None:
    c.run(once_per_wave, _transfer, list(c.op.operands))
