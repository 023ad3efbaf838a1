"""Reads and writes of bytes: finds their allocations, checks their bounds, and tells the monitor.

Each function takes a row for each access: the thread that makes it, and its pointer.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final, NamedTuple

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.simulator.faults import OUT_OF_BOUNDS, Cause, Finding, Undecided
from barrierc.simulator.memory.address_space import BufferResource
from barrierc.simulator.memory.allocations import WIDEST_UNIT, Allocation, Buffer, Cells
from barrierc.simulator.memory.journal import blur
from barrierc.simulator.monitor import ANY_DATA, PLAIN, Access, AccessFlags, Doubt
from barrierc.simulator.sync.clusters import note_remote_use
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.pointers import BIAS, OFFSET_BITS, RANK_SHIFT, base_address
from barrierc.simulator.values.unknown import (
    GARBAGE,
    PERHAPS_GARBAGE,
    UNWRITTEN,
    Datum,
    Unknown,
    bounds_of,
    code_array,
    marked,
    rearranged,
    sample_of,
    tainted,
    worst_code,
)

if TYPE_CHECKING:
    from barrierc.simulator.runtime.lanes import Lanes

ALL: Final = slice(None)
READS_IN_BOUNDS: Final = "reads at unknown addresses stay within buffers that nothing writes"
_MOST_IN_RANGE: Final = 1 << 22  # cells that one access at unknown addresses may reach, in all
_WORD: Final = 4
_LARGEST_REMEMBERED: Final = 1024  # bytes of a private variable
_RANK_MASK: Final = 0xFF << RANK_SHIFT
_RANKED: Final = (Memory.SHARED, Memory.TENSOR)  # each block of a cluster has its own

Rows = Array | slice


@dataclass(slots=True)
class Span:
    """The accesses that fall in one allocation: which `rows` they are, and their positions."""

    allocation: Allocation
    rows: Rows
    positions: Array
    cells: Cells


def locate(lanes: Lanes, threads: Array, pointers: Array, size: int, verb: str) -> list[Span]:
    """Leaves out the rows that are out of bounds, after reporting them."""
    workgroup, memo = lanes.workgroup, lanes.machine.memo
    is_constant = threads is lanes.threads and not pointers.flags.writeable
    key = id(pointers), id(threads), size
    if is_constant and (entry := memo.entries.get(key)):
        buffer, start, end, positions, cells = entry
        allocation = workgroup.allocation_of(buffer)
        allocation.reach(start, end)
        return [Span(allocation, ALL, positions, cells)]
    spans = list(_spans(lanes, threads, pointers.view(np.int64), ALL, size, verb))
    if is_constant and len(spans) == 1 and spans[0].rows is ALL:
        allocation, positions, cells = spans[0].allocation, spans[0].positions, spans[0].cells
        if (
            workgroup.allocations.get(allocation.buffer.number) is allocation
            and len(workgroup.cluster) == 1
        ):
            entry = (
                allocation.buffer,
                int(positions.min()),
                int(positions.max()) + size,
                positions,
                cells,
            )
            memo.keep(key, entry, pointers, threads, cells.indices)
    return spans


def own_variable(lanes: Lanes, pointers: Datum, size: int) -> Span | None:
    """Where all threads use one place in their private memory, which is located only once."""
    if pointers.__class__ is Unknown or len(pointers) > 1 or not lanes.is_everyone:
        return None
    workgroup, pointer = lanes.workgroup, int(pointers[0])
    region = workgroup.machine.addresses.regions.get(pointer >> OFFSET_BITS)
    if not isinstance(region, Buffer) or region.memory != Memory.PRIVATE:
        return None
    offset = pointer - base_address(region.number) - region.address
    if not 0 <= offset <= (region.size or 0) - size or (region.size or 0) > _LARGEST_REMEMBERED:
        return None
    return workgroup.state(
        (pointer, size), lambda: locate(lanes, lanes.threads, lanes.pick(pointers), size, "uses")[0]
    )


def _within(rows: Rows, part: Array) -> Array:
    return np.flatnonzero(part) if isinstance(rows, slice) else rows[part]


def _spans(
    lanes: Lanes, threads: Array, pointers: Array, rows: Rows, size: int, verb: str
) -> Iterator[Span]:
    if not len(pointers):
        return
    low, high, workgroup = int(pointers.min()), int(pointers.max()), lanes.workgroup
    region = workgroup.machine.addresses.regions.get(low >> OFFSET_BITS)
    has_ranks = len(workgroup.cluster) > 1 and getattr(region, "memory", "") in _RANKED
    shift = RANK_SHIFT if has_ranks else OFFSET_BITS
    if low >> shift != high >> shift:
        keys = pointers >> shift
        for key in np.unique(keys):
            part = keys == key
            yield from _spans(lanes, threads[part], pointers[part], _within(rows, part), size, verb)
        return
    base = base_address(low >> OFFSET_BITS)
    if isinstance(region, BufferResource):
        offsets = pointers - base & 0xFFFF_FFFF
        part = offsets + size <= region.limit
        inside = offsets[part] + region.base
        yield from _spans(lanes, threads[part], inside, _within(rows, part), size, verb)
        return
    rank = (low & _RANK_MASK) >> RANK_SHIFT if has_ranks else 0
    if region is None or rank >= len(workgroup.cluster):
        what = "memory of a block that the cluster lacks" if region else "a null or invalid pointer"
        if freed := workgroup.machine.addresses.freed.get(low >> OFFSET_BITS):
            what = f"{freed}, which has been freed"
        report_out_of_bounds(lanes, threads, None, f"{verb} {what}")
        return
    allocation = (workgroup.cluster[rank] if has_ranks else workgroup).allocation_of(region)
    if has_ranks and rank != workgroup.rank:
        note_remote_use(lanes, threads, workgroup.cluster[rank])
    base += region.address + (rank << RANK_SHIFT)
    first = -BIAS if allocation.origin else 0
    last = (BIAS if region.size is None else region.size) - size
    if low - base < first or high - base > last:
        part = (pointers - base >= first) & (pointers - base <= last)
        start = int(pointers[~part][0]) - base
        if not (allocation.is_shared and workgroup.machine.is_past_shared_memory(start)):
            extent = "" if region.size is None else f", which has {region.size}"
            what = f"{verb} bytes {start} to {start + size - 1} of {region.name}{extent}"
            report_out_of_bounds(lanes, threads[~part], allocation, what)
        yield from _spans(lanes, threads[part], pointers[part], _within(rows, part), size, verb)
    elif allocation.is_private:
        allocation.reach(0, allocation.capacity or 0)
        positions = pointers - base + threads * allocation.stride
        yield Span(allocation, rows, positions, Cells(positions, size))
    else:
        base -= allocation.origin
        allocation.reach(low - base, high - base + size)
        positions = pointers - base
        yield Span(allocation, rows, positions, Cells(positions, size))


def report_out_of_bounds(
    lanes: Lanes, threads: Array, allocation: Allocation | None, what: str
) -> None:
    """`what` the first of `threads` does, such as "reads bytes 8 to 11 of %a, which has 8"."""
    machine = lanes.machine
    message = f"{lanes.workgroup.thread_name(threads[0])} {what}"
    if lanes.speculation is not None:
        what = f"whether {message.replace(', which has', ', beyond its')},"
        machine.leave_gap(Undecided(what, lanes.speculation.cause, lanes.op))
    elif not machine.accepts(finding := Finding(OUT_OF_BOUNDS, message, [(lanes.op, "")])):
        machine.find((OUT_OF_BOUNDS, allocation and allocation.buffer), finding, lanes, threads)
        machine.findings[OUT_OF_BOUNDS, allocation and allocation.buffer].add_place(
            lanes.op, "likewise here"
        )
    if allocation is not None:
        allocation.is_blurred = True  # the element that was meant may stay unwritten
        if not (allocation.is_shared or allocation.is_private or machine.first_to_leave_buffer):
            machine.first_to_leave_buffer = lanes.workgroup.id


def _observe(
    lanes: Lanes,
    span: Span,
    threads: Array,
    size: int,
    flags: AccessFlags,
    data: Datum,
    doubt: Doubt | None,
) -> None:
    monitor = lanes.machine.monitor
    if monitor.is_active and not span.allocation.is_private and not flags.silent:
        if span.allocation.guard is not None:
            span.allocation.guard(lanes, span.positions, size)
        threads, speculation = threads[span.rows], lanes.speculation
        if doubt is not None:
            doubt = doubt._replace(
                is_ghost=np.broadcast_to(doubt.is_ghost[span.rows], len(threads))
            )
        if speculation is not None:
            is_ghost = speculation.is_ghost[threads] | (doubt is not None and doubt.is_ghost)
            is_branch = doubt is None or doubt.is_branch
            doubt = Doubt(speculation.op, speculation.cause, is_ghost, is_branch)
        access = Access(
            span.allocation, threads, span.positions, span.cells, size, flags, data, doubt
        )
        monitor.access(lanes, access)
        for react in lanes.machine.on_access:
            react(lanes, access)


def note_use(lanes: Lanes, allocation: Allocation, writes: bool) -> None:
    """Host code has no monitor, but may race with the kernels that it starts."""
    if lanes.machine.on_use is not None:
        lanes.machine.on_use(lanes.op, allocation.buffer, writes)


def _straddles_resource(lanes: Lanes, pointers: Array, size: int) -> bool:
    """Whether some row has words on both sides of the end of a buffer resource."""
    regions = lanes.machine.addresses.regions
    if size % _WORD or not len(pointers):
        return False
    if not isinstance(regions.get(int(pointers[0]) >> OFFSET_BITS), BufferResource):
        return False
    numbers, offsets = pointers >> OFFSET_BITS, pointers.view(np.int64) & 0xFFFF_FFFF
    for number in set(numbers.tolist()):
        room = getattr(regions.get(number), "limit", 0) - offsets[numbers == number]
        if ((room >= _WORD) & (room < size)).any():
            return True
    return False


def _by_words(
    threads: Array, pointers: Array, size: int, doubt: Doubt | None
) -> tuple[Array, Array, Doubt | None]:
    """The hardware checks each word of an access against the end of a resource."""
    offsets = np.arange(0, size, _WORD, dtype=np.uint64)
    doubt = doubt and doubt._replace(is_ghost=doubt.is_ghost.repeat(len(offsets)))
    return threads.repeat(len(offsets)), (pointers[:, None] + offsets).ravel(), doubt


def read(
    lanes: Lanes,
    threads: Array,
    pointers: Datum,
    size: int,
    flags: AccessFlags = PLAIN,
    doubt: Doubt | None = None,
) -> Datum:
    """A row of `size` bytes for each pointer; zeros where it is out of bounds.

    An unknown result may have `bounds`, which are those of each row as one integer.
    """
    pointers = lanes.used(pointers, threads)
    if pointers.__class__ is Unknown:
        return _read_unknown(lanes, threads, pointers, size, flags, doubt)
    if size > _WORD and _straddles_resource(lanes, pointers, size):
        threads, pointers, doubt = _by_words(threads, pointers, size, doubt)
        words = read(lanes, threads, pointers, _WORD, flags, doubt)
        return rearranged(lambda array: array.reshape(-1, size), words)
    parts = []
    for span in locate(lanes, threads, pointers, size, "reads"):
        if lanes.machine.monitor.is_active:
            _observe(lanes, span, threads, size, flags, None, doubt)
        parts.append((span.rows, fetch(lanes, span, threads, size)))
    if len(parts) == 1 and parts[0][0] is ALL:
        return parts[0][1]
    return _assembled(len(threads), size, parts)


def fetch(lanes: Lanes, span: Span, threads: Array, size: int) -> Datum:
    """The bytes of a span, of which the monitor is not told."""
    allocation = span.allocation
    note_use(lanes, allocation, False)
    rows = allocation.get(span.cells)
    if rows.__class__ is not Unknown:
        return rows
    if allocation.is_shared and worst_code(rows) == UNWRITTEN:
        rows = _as_garbage(lanes, span, threads[span.rows], rows)
    bounds = allocation.get_bounds(span.positions, size) if size <= 8 else None
    if bounds is not None and rows.__class__ is Unknown:
        rows.bounds = bounds[0][:, None], bounds[1][:, None]
    return rows


def _as_garbage(lanes: Lanes, span: Span, threads: Array, rows: Unknown) -> Datum:
    """From here on, the code of unwritten bytes names this read."""
    machine, codes = lanes.machine, code_array(rows)

    def describe() -> Cause:
        row, byte = np.argwhere(codes == UNWRITTEN)[0]
        place = span.allocation.place(int(span.positions[row] + byte))
        return Cause(f"{lanes.workgroup.thread_name(threads[row])} reads {place}", lanes.op)

    code = machine.addresses.causes.garbage_code(lanes.op, describe)
    machine.garbage_sources[code] = span.allocation
    return marked(rows.sample, np.where(codes == UNWRITTEN, code, codes))


def _assembled(count: int, size: int, parts: list[tuple[Rows, Datum]]) -> Datum:
    data, codes = np.zeros((count, size), np.uint8), np.zeros((count, size), np.uint8)
    for rows, part in parts:
        data[rows], codes[rows] = sample_of(part), code_array(part)
    return marked(data, codes)


def write(
    lanes: Lanes,
    threads: Array,
    pointers: Datum,
    data: Datum,
    flags: AccessFlags = PLAIN,
    doubt: Doubt | None = None,
) -> None:
    """`data` has a row of bytes for each pointer, with `bounds` as `read` gives them."""
    pointers, size = lanes.used(pointers, threads), sample_of(data).shape[1]
    if pointers.__class__ is Unknown:
        _write_unknown(lanes, threads, pointers, data, flags, doubt)
        return
    if size > _WORD and _straddles_resource(lanes, pointers, size):
        threads, pointers, doubt = _by_words(threads, pointers, size, doubt)
        data, size = rearranged(lambda array: array.reshape(-1, _WORD), data), _WORD
    for span in locate(lanes, threads, pointers, size, "writes"):
        part = data if span.rows is ALL else rows_of(data, span.rows)
        _observe(lanes, span, threads, size, flags, part, doubt)
        put(lanes, span, threads, part)


def put(lanes: Lanes, span: Span, threads: Array, data: Datum) -> None:
    """Store the bytes of a span, without telling the monitor."""
    allocation, size = span.allocation, sample_of(data).shape[1]
    note_use(lanes, allocation, True)
    if not allocation.is_private:
        lanes.workgroup.note_effect(lanes)
        if not allocation.is_shared:
            data = lanes.used(data, threads[span.rows])
    if lanes.speculation is not None:
        is_real = np.repeat(~lanes.speculation.is_ghost[threads[span.rows]], size)
        lanes.speculation.journal.note(
            allocation, Cells(span.positions, size, 1).indices.ravel(), is_real
        )
    allocation.set(span.cells, data)
    if data.__class__ is Unknown and data.bounds is not None and size <= 8:
        low, high = bounds_of(data)
        allocation.set_bounds(span.positions, size, (low[:, 0], high[:, 0]))


def rows_of(datum: Datum, rows: Rows) -> Datum:
    return rearranged(lambda array: array[rows], datum)


class _Reach(NamedTuple):
    """All that accesses at unknown addresses may touch: the accessing thread of each unit."""

    span: Span
    threads: Array
    unit: int


def _reach(lanes: Lanes, threads: Array, pointers: Unknown, size: int) -> list[_Reach] | None:
    """None if some address is not sure to lie within its allocation, or there are too many."""
    low, high = bounds_of(pointers)
    if (high.astype(np.float64) - low).sum() > _MOST_IN_RANGE * WIDEST_UNIT:
        return None
    bits = int(np.bitwise_or.reduce(low | high)) | size | WIDEST_UNIT
    unit = bits & -bits
    counts = (high - low + size) // unit
    regions = lanes.machine.addresses.regions
    if counts.sum() > _MOST_IN_RANGE:
        return None
    for number in np.unique(low >> OFFSET_BITS).tolist():
        region, part = regions.get(number), low >> OFFSET_BITS == number
        if region is None:
            return None
        if not isinstance(region, BufferResource):
            start = base_address(number) + region.address + lanes.workgroup.rank_bits(region)
            if low[part].min() < start or high[part].max() + size > start + (region.size or BIAS):
                return None
    steps = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    every, threads = np.repeat(low, counts) + steps * unit, np.repeat(threads, counts)
    lanes.machine.budget.spend(len(threads))
    return [_Reach(span, threads, unit) for span in locate(lanes, threads, every, unit, "uses")]


def _possible_allocations(lanes: Lanes, pointers: Unknown) -> list[Allocation] | None:
    """None if a pointer could lead anywhere."""
    low, high = bounds_of(pointers)
    if (low >> OFFSET_BITS != high >> OFFSET_BITS).any():
        return None
    regions, found = lanes.machine.addresses.regions, []
    for number in np.unique(low >> OFFSET_BITS).tolist():
        region = regions.get(number)
        if isinstance(region, BufferResource):
            region = regions.get(region.base >> OFFSET_BITS)
        if region is None or isinstance(region, BufferResource):
            return None
        found.append(lanes.workgroup.allocation_of(region))
    return found


def _doubts(lanes: Lanes, cause: Cause, count: int, given: Doubt | None) -> Doubt:
    is_ghost = np.zeros(count, bool) if given is None else given.is_ghost
    return Doubt(lanes.op, cause, is_ghost, False)


def _observe_reach(
    lanes: Lanes, reach: _Reach, flags: AccessFlags, cause: Cause, writes: bool
) -> None:
    """What may be written is taken to differ from anything else."""
    doubt = Doubt(lanes.op, cause, np.ones(len(reach.threads), bool), False)
    data = ANY_DATA if writes else None
    _observe(lanes, reach.span, reach.threads, reach.unit, flags, data, doubt)


def _read_unknown(
    lanes: Lanes,
    threads: Array,
    pointers: Unknown,
    size: int,
    flags: AccessFlags,
    doubt: Doubt | None,
) -> Datum:
    machine, code = lanes.machine, worst_code(pointers)
    cause = machine.addresses.causes[code]
    reaches = _reach(lanes, threads, pointers, size)
    if reaches is None:
        _read_anywhere(lanes, pointers, cause)
        indices = (pointers.sample % (1 << 32)).astype(np.int64)[:, None] + np.arange(size)
        return Unknown(machine.addresses.sample.take(indices, mode="wrap"), code)
    data = read(
        lanes, threads, pointers.sample, size, flags, _doubts(lanes, cause, len(threads), doubt)
    )
    for reach in reaches:
        _observe_reach(lanes, reach, flags, cause, False)
        found = reach.span.allocation.get(reach.span.cells)
        code = max(code, min(worst_code(found), PERHAPS_GARBAGE))
    return tainted(data, code)


def _read_anywhere(lanes: Lanes, pointers: Unknown, cause: Cause) -> None:
    """That is harmless only in a buffer that nothing writes, which the end of the run shows."""
    machine, allocations = lanes.machine, _possible_allocations(lanes, pointers)
    for allocation in allocations or ():
        doubt = Undecided(f"an address in {allocation.buffer.name}", cause, lanes.op)
        if allocation.is_shared or allocation.is_private:
            machine.leave_gap(doubt)
        allocation.read_anywhere = allocation.read_anywhere or doubt
        note_use(lanes, allocation, False)
    if allocations is None:
        machine.wild_read = machine.wild_read or Undecided("an address", cause, lanes.op)
    machine.assume(READS_IN_BOUNDS)


def _write_unknown(
    lanes: Lanes,
    threads: Array,
    pointers: Unknown,
    data: Datum,
    flags: AccessFlags,
    doubt: Doubt | None,
) -> None:
    machine, code = lanes.machine, min(worst_code(pointers), GARBAGE - 1)
    cause, size = machine.addresses.causes[code], sample_of(data).shape[1]
    reaches = _reach(lanes, threads, pointers, size)
    if reaches is None:
        allocations = _possible_allocations(lanes, pointers)
        if allocations is None:
            raise Undecided("the address of a write", cause)
        for allocation in allocations:
            machine.leave_gap(Undecided(f"an address in {allocation.buffer.name}", cause, lanes.op))
            allocation.is_blurred = True
            blur(allocation, ALL, code)
            note_use(lanes, allocation, True)
        return
    write(lanes, threads, pointers.sample, data, flags, _doubts(lanes, cause, len(threads), doubt))
    for reach in reaches:
        _observe_reach(lanes, reach, flags, cause, True)
        positions = Cells(np.unique(reach.span.positions), reach.unit, 1).indices.ravel()
        blur(reach.span.allocation, positions, code)
