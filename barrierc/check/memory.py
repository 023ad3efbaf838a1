"""Reads and writes, each checked against the earlier accesses to the same bytes."""

from __future__ import annotations

from collections.abc import Sequence, Set

from barrierc.check import races
from barrierc.check.allocations import UNBOUNDED, Access, Allocation, Crowd, Window
from barrierc.check.clocks import BLANK, COLUMN_MASK, ROW_BITS, epoch_in
from barrierc.check.layout import GENERIC, GLOBAL, PRIVATE, space_of
from barrierc.check.report import OUT_OF_BOUNDS, Finding
from barrierc.check.threads import PLAIN, Thread
from barrierc.check.values import Datum, Undecided, Unknown, signed
from barrierc.ir.tree import Operation

READS, WRITES = "reads", "writes"
SKIPPED = Unknown("an access that is out of bounds")
UNCHECKED = "accesses to global memory at unknown addresses are in bounds and do not race"
_WIDE = 64  # bytes, beyond which an access costs a step for each cell


def resolve(
    t: Thread, op: Operation, pointer: Datum, size: int, verb: str
) -> tuple[Allocation, int] | None:
    """Where an access falls; None, after any report that is due, if it cannot be followed."""
    allocation, start = pointer[0], pointer[1]
    machine = t.machine
    if isinstance(allocation, Window):
        if (start < 0) is True or (start + size > allocation.limit) is True:
            return None
        unknown = allocation.limit if isinstance(allocation.limit, Unknown) else None
        start = allocation.start + start if unknown is None else unknown
        allocation = allocation.target
    if start is SKIPPED:
        return None
    if isinstance(allocation, Unknown):
        start = allocation
    if isinstance(start, Unknown):
        if isinstance(allocation, Allocation):
            shared = allocation.shared
            if verb == WRITES:
                allocation.blurred = True
                allocation.values.clear()
        else:
            shared = machine.launch.may_touch_shared(op)
            if shared and verb == WRITES:
                raise Undecided(op, "an address that may be in shared memory", start)
            if verb == WRITES:
                forget_values(t, set(map(space_of, op.signature.operand_types)))
        if shared:
            machine.leave_gap(Undecided(op, "an address in shared memory", start))
        else:
            machine.report.assume(UNCHECKED)
        return None
    if allocation.low <= start <= allocation.size - size:
        return allocation, int(start)
    message = f"{t} {verb} bytes {start} to {start + size - 1} of {allocation.name}"
    extent = "" if allocation.size == UNBOUNDED else f", which has {allocation.size}"
    _out_of_bounds(t, op, allocation, message + extent)
    return None


def forget_values(t: Thread, spaces: Set[str]) -> None:
    """Anything that pointers to these spaces reach, shared memory aside, may have changed."""
    if spaces & {PRIVATE, GENERIC}:
        for allocation in t.private:
            allocation.values.clear()
    if spaces & {GLOBAL, GENERIC}:
        for allocation in t.machine.addresses.buffers:
            if not allocation.shared:
                allocation.values.clear()


def outside(t: Thread, op: Operation, memref: Datum, indices: Sequence[Datum]) -> Datum:
    """The pointer to an element whose indices are not all known to be in range."""
    allocation, sizes = memref[0], memref[2]
    indices = [signed(index) for index in indices]
    beyond = [
        (index < 0) is True or (index >= sizes[at]) is True for at, index in enumerate(indices)
    ]
    if any(beyond) and isinstance(allocation, Allocation) and not isinstance(allocation, Window):
        subscripts = ", ".join(_number(index) for index in indices)
        shape = "x".join(_number(sizes[at]) for at in range(len(indices)))
        message = (
            f"{t} uses element [{subscripts}] of a memref of size {shape} in {allocation.name}"
        )
        _out_of_bounds(t, op, allocation, message)
        return allocation, SKIPPED
    return element(memref, indices)


def element(memref: Datum, indices: Sequence[Datum]) -> Datum:
    """The indices are signed, and are not checked."""
    strides = memref[3]
    return memref[0], memref[1] + sum([index * strides[at] for at, index in enumerate(indices)])


def _number(datum: Datum) -> str:
    return "?" if isinstance(datum, Unknown) else str(datum)


def _out_of_bounds(t: Thread, op: Operation, allocation: Allocation, message: str) -> None:
    if t.guesses:
        what = f"whether {message.replace(', which has', ', beyond its')}"
        t.machine.leave_gap(Undecided(op, what + ",", t.guesses[-1].cause))
    elif (OUT_OF_BOUNDS, op) not in t.machine.causes:
        races.report_with(
            t, (OUT_OF_BOUNDS, allocation), op, Finding(OUT_OF_BOUNDS, message, [(op, "")])
        )
    allocation.blurred = True  # the element that was meant may stay unwritten


def read(t: Thread, op: Operation, pointer: Datum, size: int, access: Access | None = None) -> None:
    """`access` is given for a copy. This and `write` spell their tests out, for speed."""
    allocation = pointer[0]
    start = pointer[1]
    if start.__class__ is not int or not allocation.low <= start <= allocation.size - size:
        resolved = resolve(t, op, pointer, size, READS)
        if resolved is None:
            return
        allocation, start = resolved
    shift = allocation.shift
    cells = (
        (start >> shift,)
        if size == 1 << shift and not start & size - 1
        else allocation.cells(start, size)
    )
    if size > _WIDE:
        t.machine.budget.spend(op, len(cells))
    if access is None:
        access = (t.number, t.epoch, op, t, t.manner)
    reads = allocation.reads
    checked = None
    for cell in cells:
        write = allocation.writes.get(cell)
        if write is None:
            if allocation.shared:
                races.read_unwritten(allocation, cell, access)
        elif write is not checked:
            checked = write
            agent = write[0]
            clock = t.view.clocks[allocation.clock]
            if (
                clock.get(agent >> ROW_BITS, BLANK)[agent & COLUMN_MASK] < write[1]
                and agent != t.number
            ):
                races.suspect(allocation, cell, write, WRITES, access, READS)
        if cell in reads:
            reads[cell][access[0]] = access
        else:
            reads[cell] = {access[0]: access}
    if allocation.unusual:
        for cell in cells:
            check_crowd(allocation, cell, allocation.atomic_writes, WRITES, access, READS)
            guess = allocation.perhaps_written.get(cell)
            if guess is not None and not t.guesses:
                what = f"whether {allocation.place(cell << allocation.shift)} has been written"
                t.machine.leave_gap(Undecided(op, what, guess.cause))


def load(t: Thread, op: Operation, pointer: Datum, size: int, otherwise: Unknown) -> Datum:
    """Read, and give the bits if they are known."""
    read(t, op, pointer, size)
    allocation, start = pointer[0], pointer[1]
    is_placed = start.__class__ is int and allocation.__class__ is Allocation
    bits = allocation.bits_at(start, size) if is_placed else None
    return otherwise if bits is None else bits


def write(
    t: Thread,
    op: Operation,
    pointer: Datum,
    size: int,
    bits: Datum = None,
    access: Access | None = None,
) -> None:
    allocation = pointer[0]
    start = pointer[1]
    if start.__class__ is not int or not allocation.low <= start <= allocation.size - size:
        resolved = resolve(t, op, pointer, size, WRITES)
        if resolved is None:
            return
        allocation, start = resolved
    cells = allocation.cells(start, size)
    t.last_write = op
    if size > _WIDE:
        t.machine.budget.spend(op, len(cells))
    if access is None:
        access = (t.number, t.epoch, op, t, t.manner)
    if allocation.unusual or t.manner is not PLAIN:
        _write_unusual(allocation, cells, access)
        if t.guesses and (bits == allocation.bits_at(start, size)) is not True:
            bits = None
    writes, reads, own = allocation.writes, allocation.reads, t.number
    clock = t.view.clocks[allocation.clock]
    checked = None
    for cell in cells:
        last = writes.get(cell)
        writes[cell] = access
        if last is not checked and last is not None:
            checked = last
            if last[0] != own and epoch_in(clock, last[0]) < last[1]:
                races.suspect(allocation, cell, last, WRITES, access, WRITES)
        if cell in reads:
            for agent, earlier in reads.pop(cell).items():
                if (
                    clock.get(agent >> ROW_BITS, BLANK)[agent & COLUMN_MASK] < earlier[1]
                    and agent != own
                ):
                    races.suspect(allocation, cell, earlier, READS, access, WRITES)
    if bits is not None or allocation.values:
        allocation.set_bits(start, size, bits)


def _write_unusual(allocation: Allocation, cells: range, access: Access) -> None:
    guess = access[4].guess
    for cell in cells:
        for record, verb in (
            (allocation.atomic_writes, WRITES),
            (allocation.atomic_reads, READS),
            (allocation.older_reads, READS),
        ):
            check_crowd(allocation, cell, record, verb, access, WRITES)
            record.pop(cell, None)
        earlier = allocation.perhaps_written.get(cell)
        if guess is None or (earlier and earlier.op is guess.op and earlier.side != guess.side):
            allocation.perhaps_written.pop(cell, None)
        elif allocation.shared and cell not in allocation.writes:
            allocation.perhaps_written[cell] = guess
            allocation.unusual = True
    if allocation.objects:
        for offset in range(cells.start << allocation.shift, cells.stop << allocation.shift):
            allocation.objects.pop(offset, None)


def check_crowd(
    allocation: Allocation,
    cell: int,
    record: dict[int, Crowd],
    crowd_verb: str,
    access: Access,
    verb: str,
) -> None:
    crowd = record.get(cell)
    clock = access[3].view.clocks[allocation.clock]
    if crowd is not None and crowd.cleared is not clock:
        doubtful = [each for each in crowd.accesses.values() if epoch_in(clock, each[0]) < each[1]]
        for earlier in doubtful:
            races.suspect(allocation, cell, earlier, crowd_verb, access, verb)
        if not doubtful:
            crowd.cleared = clock


def copy(t: Thread, op: Operation, target: Datum, source: Datum, size: Datum) -> None:
    if isinstance(size, Unknown):
        target, source, size = (target[0], size), (source[0], size), 1
    if size:
        bits = load(t, op, source, size, SKIPPED)
        write(t, op, target, size, bits)


def fill(t: Thread, op: Operation, target: Datum, size: Datum, byte: Datum) -> None:
    if isinstance(size, Unknown):
        write(t, op, (target[0], size), 1)
    elif size:
        write(t, op, target, size, 0 if (byte == 0) is True else None)
