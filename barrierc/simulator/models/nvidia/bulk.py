"""Bulk copies of ranges, and the two ends that TMA's copies of boxes share with them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Final, NamedTuple

import numpy as np

from barrierc.ir.builtin.shaped import element_of, vector
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import combiner
from barrierc.simulator.faults import UNFINISHED_COPY, Finding
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.accesses import rows_of
from barrierc.simulator.models import model
from barrierc.simulator.models.nvidia.barriers import optional
from barrierc.simulator.models.nvidia.clusters import in_rank, rank_of, ranks_in
from barrierc.simulator.models.nvidia.copies import (
    GROUPS,
    UNTIL_WAITED,
    commit_group,
    report_misuse,
    require_aligned,
)
from barrierc.simulator.monitor import AccessFlags, Transfer
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import DEVICE, NO_MEMORY, SHARED, Engine, view_of
from barrierc.simulator.sync.phases import barrier_at
from barrierc.simulator.sync.queues import COMPLETE, SHARED_SIDE, queues_of
from barrierc.simulator.values.arithmetic import arithmetic
from barrierc.simulator.values.numbers import Array, width_of
from barrierc.simulator.values.packing import packer, unpacker
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.unknown import Datum, rearranged, sample_of

BULK_LOAD: Final = Engine("bulk copy", "a wait on its mbarrier", by_proxy=True)
BULK_STORE: Final = Engine("bulk store", "nvvm.cp.async.bulk.wait_group", by_proxy=True)
_REMOTE_STORE: Final = Engine("st.async", "a wait on its mbarrier")
NO_MULTICAST: Final = 1 << 16  # a mask that no operand can hold

_ALIGNMENT: Final = 16
_MOST_BYTES: Final = 1 << 20  # more than any shared memory, or than an mbarrier counts
_OPERANDS: Final = "the size, the mask or the barrier of a copy"
_SHARED_ADDRESS: Final = "the address of a copy in shared memory"

LOAD_WORDS: Final = {
    "counts": "bytes, at its mbarrier",
    "orders": "this copy alone before a wait for the phase in which it ends",
}
STORE_WORDS: Final = {"counts": "copies, in the thread's open bulk group", "orders": UNTIL_WAITED}

# Takes the lanes, and then a thread, a pointer and a row of bytes for each access, and the flags.
Write = Callable[[Lanes, Array, Datum, Datum, AccessFlags], None]


@cache
def combining(kind: str, element: Type) -> Write:
    """A write that combines its elements with those in memory, atomically."""
    element = element_of(element)  # of a pair, such as f16x2
    combine = arithmetic(combiner(kind, element), element)

    def write(
        lanes: Lanes, threads: Array, pointers: Datum, data: Datum, flags: AccessFlags
    ) -> None:
        size = sample_of(data).shape[1]
        if 8 * size % width_of(element):
            return  # its size has been reported
        type = vector([8 * size // width_of(element)], element)
        is_disjoint = (np.diff(np.sort(sample_of(pointers))) >= size).all()
        for rows in [accesses.ALL] if is_disjoint else np.arange(len(threads))[:, None]:
            at = rows_of(pointers, rows)
            old = accesses.read(lanes, threads[rows], at, size, AccessFlags(silent=True))
            new = packer(type)(combine(*map(unpacker(type), (old, rows_of(data, rows)))))
            accesses.write(lanes, threads[rows], at, new, flags._replace(scope=DEVICE))

    return write


class Delivery(NamedTuple):
    """Where a copy into shared memory goes: to a target for each thread, in each block of `mask`.

    If it `is_paired`, the bytes count in whichever block of the target's pair is like `barrier`'s.
    """

    threads: Array
    targets: Array
    barrier: int
    mask: int = NO_MULTICAST
    is_paired: bool = False
    engine: Engine = BULK_LOAD
    write: Write = accesses.write

    def _destinations(self, lanes: Lanes) -> list[tuple[Array, int]]:
        """The block's own comes first."""
        if self.mask == NO_MULTICAST:
            return [(self.targets, self.barrier)]
        ranks = sorted(ranks_in(lanes, self.mask), key=lambda rank: rank != lanes.workgroup.rank)
        parity = rank_of(self.barrier) & 1
        return [
            (in_rank(self.targets, rank), in_rank(self.barrier, counting))
            for rank in ranks
            for counting in [rank & ~1 | parity if self.is_paired else rank]
        ]

    def send(self, lanes: Lanes, rows: Datum) -> None:
        """Bytes that come from no memory."""
        self.carry_out(lanes, sample_of(rows).shape[1], lambda _: rows)

    def carry_out(self, lanes: Lanes, size: int, fetch: Callable[[AccessFlags], Datum]) -> None:
        """`fetch` gives a row of bytes for each thread, of which a barrier counts `size`."""
        threads, data = self.threads, None
        for targets, pointer in self._destinations(lanes):
            barrier = barrier_at(lanes, threads, pointer)
            flags = barrier.transfer_flags(self.engine)
            if size:
                data = fetch(flags) if data is None else data
                self.write(lanes, threads, targets, data, flags)
                barrier.home.state(_Incoming, partial(_Incoming, barrier.home)).note(lanes, flags)
            barrier.land_bytes(lanes, threads, size * len(threads), self.engine)


class _Incoming:
    """The latest copy that each barrier of a block counts. Some thread must know of its end."""

    def __init__(self, workgroup: Workgroup) -> None:
        self.latest: dict[Transfer, tuple[Operation, int]] = {}
        workgroup.on_exit.append(self._check_exit)

    def note(self, lanes: Lanes, flags: AccessFlags) -> None:
        assert flags.transfer is not None
        self.latest[flags.transfer] = lanes.op, lanes.machine.time

    def _check_exit(self, lanes: Lanes) -> None:
        workgroup, machine = lanes.workgroup, lanes.machine
        if workgroup.live_count or not machine.monitor.is_active or machine.findings:
            return
        known = workgroup.clocks.present.view(np.arange(workgroup.size), NO_MEMORY, machine.time)
        for (bank, column), (op, time) in self.latest.items():
            if not known.includes(view_of(bank, column or 0, time)):
                message = "the workgroup ends while this copy may still be writing shared memory"
                finding = Finding(UNFINISHED_COPY, message, [(op, "")], "wait for its mbarrier")
                machine.find(UNFINISHED_COPY, finding, lanes, lanes.threads[:1])


class _Outgoing:
    """The latest bulk store of each thread of a block, whose shared memory must outlast them."""

    def __init__(self, workgroup: Workgroup) -> None:
        self.queues = queues_of(workgroup, BULK_STORE)
        self.times: Array = np.zeros(workgroup.size, np.int64)
        self.ops: Array = np.full(workgroup.size, None, object)
        workgroup.on_exit.append(self._check_exit)

    def _check_exit(self, lanes: Lanes) -> None:
        (unfinished,) = (lanes.mask & (self.queues.done[SHARED] < self.times)).nonzero()
        if len(unfinished) and lanes.machine.monitor.is_active:
            name = lanes.workgroup.thread_name(unfinished[0])
            message = f"{name} ends while a bulk store may still be reading shared memory"
            help = "commit it, and wait with nvvm.cp.async.bulk.wait_group 0 {read}"
            finding = Finding(UNFINISHED_COPY, message, [(self.ops[unfinished[0]], "")], help)
            if self.queues.has_waited(unfinished[0]):  # JAX's pipelines leave their last in flight
                lanes.machine.warnings.setdefault(UNFINISHED_COPY, finding)
            else:
                lanes.machine.find(UNFINISHED_COPY, finding, lanes, unfinished)


def take_out(lanes: Lanes, threads: Array, sources: Array, size: int) -> tuple[Datum, AccessFlags]:
    """Start bulk stores. Gives their bytes, and the flags with which to write them."""
    outgoing = lanes.workgroup.state(_Outgoing, lambda: _Outgoing(lanes.workgroup))
    data = accesses.read(lanes, threads, sources, size, outgoing.queues.flags)
    outgoing.times[threads], outgoing.ops[threads] = lanes.machine.time, lanes.op
    return data, outgoing.queues.flags


def _ends(
    lanes: Lanes, threads: Array, size: int, targets: Datum, sources: Datum
) -> tuple[Datum, Datum]:
    """The rows of these threads, once checked."""
    if size >= _MOST_BYTES:
        lanes.machine.misuse(lanes, f"this copies {size} bytes, more than shared memory holds")
    if size % _ALIGNMENT:
        message = f"the size of this copy must be a multiple of {_ALIGNMENT}, but is {size}"
        report_misuse(lanes, threads, message)
    rows = lanes.threads.searchsorted(threads)
    targets, sources = [rows_of(lanes.pick(each), rows) for each in (targets, sources)]
    require_aligned(lanes, threads, targets, _ALIGNMENT, "destination")
    require_aligned(lanes, threads, sources, _ALIGNMENT, "source")
    return targets, sources


def _load(lanes: Lanes, write: Write, targets: Datum, sources: Datum, *operands: Datum) -> None:
    lanes.known(targets, _SHARED_ADDRESS)
    for threads, (size, barrier, mask) in lanes.distinct(_OPERANDS, *operands):
        to, origin = _ends(lanes, threads, size, targets, sources)
        fetch = partial(accesses.read, lanes, threads, origin, size)
        Delivery(threads, sample_of(to), barrier, mask, write=write).carry_out(lanes, size, fetch)


def _store(lanes: Lanes, write: Write, targets: Datum, sources: Datum, sizes: Datum) -> None:
    for threads, (size,) in lanes.distinct(_OPERANDS, sizes):
        to, origin = _ends(lanes, threads, size, targets, sources)
        if size:
            write(lanes, threads, to, *take_out(lanes, threads, origin, size))


def _compile_copy(op: Operation, c: Compiler, write: Write) -> None:
    operands = write, op.value("dstMem"), op.value("srcMem"), op.value("size")
    barrier = optional(op, "mbar")
    if barrier is None:
        c.run(_store, *operands)
    else:
        c.run(_load, *operands, barrier, optional(op, "multicastMask", NO_MULTICAST))


@model(
    "nvvm.cp.async.bulk.shared.cluster.global nvvm.cp.async.bulk.shared.cluster.shared.cta",
    **LOAD_WORDS,
)
def load(op: Operation, c: Compiler) -> None:
    _compile_copy(op, c, accesses.write)


def _write_masked(
    mask: int, lanes: Lanes, threads: Array, pointers: Datum, data: Datum, flags: AccessFlags
) -> None:
    """The mask says which bytes of every 16 are written."""
    (chosen,) = (mask >> np.arange(sample_of(data).shape[1]) % _ALIGNMENT & 1).nonzero()
    each = displaced(rearranged(lambda a: a[:, None], pointers), chosen.astype(np.uint64))
    single = rearranged(lambda a: a[:, chosen].reshape(-1, 1), data)
    accesses.write(lanes, threads.repeat(len(chosen)), rearranged(np.ravel, each), single, flags)


def _store_masked(lanes: Lanes, masks: Datum, *operands: Datum) -> None:
    for part, (mask,) in lanes.parts(_OPERANDS, masks):
        _store(part, partial(_write_masked, mask), *operands)


@model("nvvm.cp.async.bulk.global.shared.cta", **STORE_WORDS)
def store(op: Operation, c: Compiler) -> None:
    if op.group("byteMask"):
        c.run(_store_masked, *map(op.value, ("byteMask", "dstMem", "srcMem", "size")))
    else:
        _compile_copy(op, c, accesses.write)


@model("ptx.cp.reduce.async.bulk", **STORE_WORDS)
def reduce(op: Operation, c: Compiler) -> None:
    _compile_copy(op, c, combining(op.get("bin_op"), op.get("element")))


@model("nvvm.cp.async.bulk.commit.group", counts=f"{GROUPS}, an empty one too", orders="nothing")
def commit(op: Operation, c: Compiler) -> None:
    c.run(commit_group, BULK_STORE)


@model(
    "nvvm.cp.async.bulk.wait_group",
    counts=GROUPS,
    orders="all but the newest bulk stores before this thread's later accesses; "
    "with `read`, only their sources",
)
def wait(op: Operation, c: Compiler) -> None:
    leaving, clocks = op.get("group"), SHARED_SIDE if op.get("read") else COMPLETE
    c.run(lambda lanes: queues_of(lanes.workgroup, BULK_STORE).wait(lanes, leaving, clocks))


@model("ptx.st.async", **LOAD_WORDS)
def store_remotely(op: Operation, c: Compiler) -> None:
    type, kind = op.type_of("value"), op.get("bin_op")
    write: Write = accesses.write if kind is None else combining(kind, element_of(type))

    def send(lanes: Lanes, targets: Datum, data: Datum, barriers: Datum) -> None:
        for part, (barrier,) in lanes.parts(_OPERANDS, barriers):
            to, rows = part.known(targets, _SHARED_ADDRESS), part.pick(data)
            delivery = Delivery(part.threads, to, barrier, engine=_REMOTE_STORE, write=write)
            delivery.send(part, rows)

    c.run(send, op.value("addr"), c.pure(packer(type), op.value("value")), op.value("mbar"))


def _fill(lanes: Lanes, pointers: Datum, sizes: Datum) -> None:
    for part, (size,) in lanes.parts("the size of a fill", sizes):
        if size % 8 or size >= _MOST_BYTES:
            part.machine.misuse(part, f"st.bulk cannot fill {size} bytes")
        if size:
            zeros = np.zeros((part.count, size), np.uint8)
            accesses.write(part, part.threads, part.pick(pointers), zeros)


@model("nvvm.st.bulk")
def fill(op: Operation, c: Compiler) -> None:
    c.run(_fill, op.value("addr"), op.value("size"))
