"""cp.async, bulk copies and TMA."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from barrierc.check import memory
from barrierc.check.allocations import UNBOUNDED, Allocation
from barrierc.check.code import Code
from barrierc.check.layout import size_of, width_of
from barrierc.check.models import harmless, model, not_modelled
from barrierc.check.models.gpu import SCALARS
from barrierc.check.models.mbarrier import barrier_pointer
from barrierc.check.models.memref import element
from barrierc.check.phases import barrier_at
from barrierc.check.queues import Engine, Queue, thread_queue
from barrierc.check.report import MISUSE, UNFINISHED_COPY, Finding
from barrierc.check.threads import Thread
from barrierc.check.values import Datum, Stuck, Unknown, known
from barrierc.ir.tree import Operation

CP_ASYNC: Final = Engine("cp.async", "nvvm.cp.async.wait.group or nvgpu.device_async_wait")
BULK_LOAD: Final = Engine("bulk copy", "a wait on its mbarrier", by_proxy=True)
# A bulk store frees its source before its result is visible, so it is in two queues.
BULK_READ: Final = Engine("bulk store", "nvvm.cp.async.bulk.wait_group", by_proxy=True)
BULK_WRITE: Final = Engine("outgoing copy", "nvvm.cp.async.bulk.wait_group without `read`")

_BULK_ALIGNMENT: Final = 16
_TENSOR_ALIGNMENT: Final = 128
_TENSOR_MAPS: Final = "TMA's accesses to global memory are in bounds and do not race"
_UNTIL_WAITED: Final = "nothing: it holds its bytes until the thread waits for its group"
_GROUPS: Final = "the thread's own groups"

harmless(
    "nvvm.cp.async.bulk.prefetch nvvm.cp.async.bulk.tensor.prefetch",
    "nvgpu.tma.prefetch.descriptor nvgpu.tma.fence.descriptor",
)


def _require_multiples(t: Thread, op: Operation, unit: int, numbers: dict[str, Datum]) -> None:
    for what, number in numbers.items():
        if isinstance(number, int) and number % unit:
            message = f"the {what} of this copy must be a multiple of {unit}, but is {number}"
            t.machine.find((MISUSE, op), Finding(MISUSE, message, [(op, f"in {t}")]), t)


def _copy(t: Thread, op: Operation, target: Datum, source: Datum, size: int, taken: Datum) -> None:
    """Only `taken` bytes are read; the rest is filled with zeros."""
    if (target[1] % size == 0) is False:
        _require_multiples(t, op, size, {"offset in shared memory": target[1]})
    transfer = thread_queue(t, CP_ASYNC).start()
    if isinstance(taken, Unknown):
        t.machine.report.assume(memory.UNCHECKED)
    elif taken:
        transfer.read(t, op, source, min(taken, size))
    transfer.write(t, op, target, size)


@model(
    "nvvm.cp.async.shared.global", counts="copies, in the thread's open group", orders=_UNTIL_WAITED
)
def copy(c: Code) -> None:
    size = c.op.get("size")
    c.run(_copy, c["dst"], c["src"], size, c.optional("cpSize", size))


@model("nvgpu.device_async_copy", counts="copies, in the thread's open group", orders=_UNTIL_WAITED)
def copy_elements(c: Code) -> None:
    op, width = c.op, width_of(c.op.type_of("dst").element)
    size, is_partial = op.get("dstElements") * width // 8, bool(op.group("srcElements"))
    taken = f"{c['srcElements']} * {width} // 8" if is_partial else size
    source = element(c, "src", "srcIndices", checked=not is_partial)
    c.run(_copy, element(c, "dst", "dstIndices"), source, size or 1, taken)


def _commit(t: Thread, op: Operation, engines: Sequence[Engine]) -> None:
    for engine in engines:
        thread_queue(t, engine).commit()


def _wait(t: Thread, op: Operation, engines: Sequence[Engine], leaving: int) -> None:
    for engine in engines:
        thread_queue(t, engine).wait_for_groups([t], op, leaving)


@model(
    "nvvm.cp.async.commit.group nvgpu.device_async_create_group nvvm.cp.async.bulk.commit.group",
    counts=_GROUPS + ", an empty one too",
    orders="nothing",
)
def commit(c: Code) -> None:
    c.run(_commit, (BULK_READ, BULK_WRITE) if "bulk" in c.op.name else (CP_ASYNC,))


@model(
    "nvvm.cp.async.wait.group nvgpu.device_async_wait",
    counts=_GROUPS,
    orders="all but the newest groups before this thread's later accesses; others need a barrier",
)
def wait(c: Code) -> None:
    c.run(_wait, (CP_ASYNC,), c.op.get(next(iter(c.op.definition.attributes))) or 0)


@model(
    "nvvm.cp.async.bulk.wait_group",
    counts=_GROUPS,
    orders="all but the newest bulk stores before this thread's later accesses; "
    "with `read`, only their sources",
)
def wait_for_stores(c: Code) -> None:
    c.run(_wait, (BULK_READ,) if c.op.get("read") else (BULK_READ, BULK_WRITE), c.op.get("group"))


def _arrive_later(t: Thread, op: Operation, pointer: Datum, count: int) -> None:
    queue = thread_queue(t, CP_ASYNC)
    barrier_at(t, op, pointer).arrive_after(t, op, queue, count)


@model(
    "nvvm.cp.async.mbarrier.arrive",
    counts="with `noinc`, one arrival for each thread; otherwise none",
    orders="the thread's earlier cp.async copies, and only those, before a wait for this phase",
)
def arrive_later(c: Code) -> None:
    c.run(_arrive_later, c["addr"], 1 if c.op.get("noinc") else 0)


def _check_bulk(t: Thread, op: Operation, shared: Datum, other: Datum, size: Datum) -> None:
    known(op, "the size of a copy", size)
    if other is None:
        _require_multiples(t, op, _TENSOR_ALIGNMENT, {"offset in shared memory": shared[1]})
        t.machine.report.assume(_TENSOR_MAPS)
    else:
        numbers = {"size": size, "offset in shared memory": shared[1], "other offset": other[1]}
        _require_multiples(t, op, _BULK_ALIGNMENT, numbers)


def _load(
    t: Thread,
    op: Operation,
    target: Datum,
    source: Datum,
    size: Datum,
    pointer: Datum,
    alone: Datum,
) -> None:
    """`source` is None for a tensor."""
    if not known(op, "the multicast mask", alone):
        raise Stuck(op, "a multicast to the cluster's other blocks is not modelled")
    _check_bulk(t, op, target, source, size)
    barrier = barrier_at(t, op, pointer)
    transfer = barrier.start_copy(t, BULK_LOAD)
    if source is not None:
        transfer.read(t, op, source, size)
    transfer.write(t, op, target, size)
    barrier.land_bytes(t, op, size)


def _warn_if_still_reading(t: Thread, op: Operation, queue: Queue) -> None:
    machine = t.machine
    if not t.live and queue.finished < queue.started and UNFINISHED_COPY not in machine.causes:
        message = f"{t} ends while a bulk store may still be reading shared memory"
        help = "commit it, and wait with nvvm.cp.async.bulk.wait_group 0 {read}"
        machine.causes[UNFINISHED_COPY] = Finding(UNFINISHED_COPY, message, [(op, "")], help)
        machine.report.warnings.append(machine.causes[UNFINISHED_COPY])


def _store(t: Thread, op: Operation, source: Datum, target: Datum, size: Datum) -> None:
    _check_bulk(t, op, source, target, size)
    queue = thread_queue(t, BULK_READ)
    if not queue.started:
        t.machine.on_end.append(lambda: _warn_if_still_reading(t, op, queue))
    queue.start().read(t, op, source, size)
    transfer = thread_queue(t, BULK_WRITE).start()
    if target is not None:
        transfer.write(t, op, target, size)


def _box_size(op: Operation, tensor_map: Datum) -> int:
    """A tensor map is opaque, so the size that its argument is given stands for that of its box."""
    allocation = tensor_map[0]
    if (
        isinstance(allocation, Allocation)
        and allocation.size != UNBOUNDED
        and allocation.name[0] == "%"
    ):
        return allocation.size
    name = allocation.name[1:] if isinstance(allocation, Allocation) else "NAME"
    help = f"pass --arg {name}=BYTES, the size of one box"
    raise Stuck(op, "how much this copies depends on a tensor map, which is opaque", help)


def _ends(c: Code, shared: str, other: str) -> tuple[object, object, object]:
    """The pointer to shared memory, the other pointer if there is one, and the size."""
    operands = c.op.definition.operands
    if "tensorMapDescriptor" in operands:
        box = c.op.type_of("tensorMapDescriptor").tensor
        size = (
            box.element_count() * size_of(box.element) if box.is_static() else c.unknown("the box")
        )
        return c[shared[:3]], None, size
    if "tmaDescriptor" in operands:
        return c[shared], None, c.call(_box_size, c.op, c["tmaDescriptor"])
    return c[shared], c[other], c["size"]


@model(
    "nvvm.cp.async.bulk.shared.cluster.global nvvm.cp.async.bulk.shared.cluster.shared.cta",
    "nvvm.cp.async.bulk.tensor.shared.cluster.global nvgpu.tma.async.load",
    counts="bytes, at its mbarrier",
    orders="this copy alone before a wait for the phase in which it ends",
)
def load(c: Code) -> None:
    own = 1 << int(SCALARS["rank in cluster"](c))
    alone = f"{c.optional('multicastMask', own)} == {own}"
    arguments = *_ends(c, "dstMem", "srcMem"), barrier_pointer(c, "mbar"), alone
    c.run(_load, *arguments, only_if=c.optional("predicate", True))


@model(
    "nvvm.cp.async.bulk.global.shared.cta nvvm.cp.async.bulk.tensor.global.shared.cta",
    "nvvm.cp.async.bulk.tensor.reduce nvgpu.tma.async.store",
    counts="copies, in the thread's open bulk group",
    orders=_UNTIL_WAITED,
)
def store(c: Code) -> None:
    if c.optional("byteMask") != "None":
        not_modelled(c, "a bulk store with a byte mask")
        return
    c.run(_store, *_ends(c, "srcMem", "dstMem"), only_if=c.optional("predicate", True))
