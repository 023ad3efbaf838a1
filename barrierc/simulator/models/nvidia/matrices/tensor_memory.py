"""Tensor memory: 128 lanes of 512 columns of 32 bits, and the ops that move it to registers.

An address has its lane in the high half of 32 bits, and its column in the low half.
"""

from __future__ import annotations

from functools import cache, partial
from typing import Final

import numpy as np

from barrierc.dialects.nvvm.tcgen05 import SPLIT_SHAPE
from barrierc.hardware.address_spaces import Memory
from barrierc.hardware.chip import WARP_SIZE
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import MISUSE, Finding, Halt
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.address_space import pointer_to
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.models import model
from barrierc.simulator.models.core.accesses import note_store
from barrierc.simulator.models.nvidia.clusters import in_rank
from barrierc.simulator.models.nvidia.matrices.elements import reinterpreted
from barrierc.simulator.models.nvidia.matrices.fragments import LANE, QUAD, quad_layout
from barrierc.simulator.monitor import PLAIN, AccessFlags
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes, WaitCondition
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import CLOCKS, FULL, SHARED, Engine, view_of
from barrierc.simulator.sync.queues import queues_of
from barrierc.simulator.sync.rendezvous import gather_whole_warps
from barrierc.simulator.values.numbers import UNSIGNED, Array, dtype_of, shape_of
from barrierc.simulator.values.products import Layout
from barrierc.simulator.values.unknown import Datum, marked, mixing, rearranged, sample_of

LANES: Final = 128
COLUMNS: Final = 512
WORD: Final = 4
_ALLOCATION_SIZES: Final = (32, 64, 128, 256, 512)
_NAME: Final = "tensor memory"

# A warp's loads and stores keep their order among each other, even before a wait.
_ENGINES: Final = {
    kind: Engine(
        f"tcgen05.{name}",
        f"nvvm.tcgen05.wait <{kind}>",
        "access",
        per_warp=True,
        by_proxy=True,
        pipeline=_NAME,
    )
    for kind, name in (("load", "ld"), ("store", "st"))
}
_ALLOCATOR: Final = Engine("tcgen05.alloc", per_warp=True, by_proxy=True)


class TensorMemory(WaitCondition):
    """That of one workgroup. A warp that finds no room in it waits."""

    def __init__(self, workgroup: Workgroup) -> None:
        super().__init__()
        self.workgroup = workgroup
        self.buffer = workgroup.machine.buffers.declare(
            _NAME,
            lambda: Buffer(_NAME, LANES * COLUMNS * WORD, Memory.TENSOR, (LANES, COLUMNS), WORD),
        )
        self.start = in_rank(pointer_to(self.buffer), workgroup.rank)
        self.owners: list[Operation | None] = [None] * COLUMNS  # what allocated each column
        self.relinquished: Operation | None = None
        workgroup.on_exit.append(self._check_freed)

    def state(self) -> str:
        return f"{self.owners.count(None)} of {COLUMNS} columns of {_NAME} are free"

    def _check_freed(self, lanes: Lanes) -> None:
        owner = next(filter(None, self.owners), None)
        if owner is not None and not self.workgroup.live_count:
            message = f"the kernel ends without freeing this {_NAME}"
            finding = Finding(MISUSE, message, [(owner, "")], "add nvvm.tcgen05.dealloc")
            lanes.machine.find((MISUSE, owner), finding, lanes, lanes.threads[:1])

    def _pointers(self, lanes: Lanes, threads: Array, addresses: Array, columns: int) -> Array:
        lane, column = addresses >> 16, addresses & 0xFFFF
        for first in set(column.tolist()):
            if first + columns > COLUMNS or None in self.owners[first : first + columns]:
                what = f"columns {first} to {first + columns - 1} of {_NAME}, beyond what it holds"
                accesses.report_out_of_bounds(lanes, threads[column == first], None, f"uses {what}")
                raise Halt
        return np.asarray(self.start + ((lane * COLUMNS + column) * WORD).astype(np.uint64))

    def read(
        self, lanes: Lanes, threads: Array, addresses: Array, columns: int, flags: AccessFlags
    ) -> Datum:
        """The bytes of so many columns from each address."""
        pointers = self._pointers(lanes, threads, addresses, columns)
        return accesses.read(lanes, threads, pointers, columns * WORD, flags)

    def write(
        self, lanes: Lanes, threads: Array, addresses: Array, rows: Datum, flags: AccessFlags
    ) -> None:
        rows = reinterpreted(rows, UNSIGNED[1])
        pointers = self._pointers(lanes, threads, addresses, sample_of(rows).shape[1] // WORD)
        accesses.write(lanes, threads, pointers, rows, flags)


def tensor_memory(workgroup: Workgroup) -> TensorMemory:
    return workgroup.state(TensorMemory, partial(TensorMemory, workgroup))


def low_halves(rows: Datum) -> Datum:
    """Of each word."""
    return rearranged(lambda halves: halves[..., ::2], reinterpreted(rows, UNSIGNED[2]))


def in_low_halves(rows: Datum) -> Datum:
    """Each 16 bits in a word of their own."""

    def spaced(halves: Array) -> Array:
        return np.stack([halves, np.zeros_like(halves)], -1).reshape(*halves.shape[:-1], -1)

    return rearranged(spaced, reinterpreted(rows, UNSIGNED[2]))


def _by_warp(lanes: Lanes, value: Datum, what: str) -> Array:
    """A 32-bit number on which the lanes of each warp agree."""
    numbers = (lanes.known(value, what) & 0xFFFF_FFFF).astype(np.int64).reshape(-1, WARP_SIZE)
    if (numbers != numbers[:, :1]).any():
        lanes.machine.misuse(lanes, f"the lanes of a warp must agree on {what}")
    return numbers[:, 0]


def _sizes(lanes: Lanes, counts: Datum) -> list[int]:
    sizes: list[int] = _by_warp(lanes, counts, "a count of columns").tolist()
    for size in set(sizes).difference(_ALLOCATION_SIZES):
        lanes.machine.misuse(lanes, f"{size} columns are no power of two from 32 to {COLUMNS}")
    return sizes


def _allocate(lanes: Lanes, pointers: Datum, counts: Datum) -> None:
    memory, queues = tensor_memory(lanes.workgroup), queues_of(lanes.workgroup, _ALLOCATOR)
    queues.bank.explain = None  # for the warp itself it is done at once
    if memory.relinquished is not None:
        label = memory.relinquished, "the workgroup gives it up here"
        lanes.machine.misuse(lanes, f"this allocates {_NAME} without the right to", "", label)
    for warp, size in zip(lanes.threads.reshape(-1, WARP_SIZE), _sizes(lanes, counts)):
        free = [at for at in range(0, COLUMNS - size + 1, 32) if not any(memory.owners[at:][:size])]
        if not free:
            lanes.wait(warp, memory)
            continue
        memory.owners[free[0] : free[0] + size] = [lanes.op] * size
        pointer = accesses.rows_of(pointers, warp[:1] % len(sample_of(pointers)))
        address = np.array([free[:1]], np.uint32).view(np.uint8)
        accesses.write(lanes, warp[:1], pointer, address, queues.flags)
        queues.done[:, warp[0] // WARP_SIZE] = lanes.machine.time


@model("nvvm.tcgen05.alloc", counts="its warp", orders="nothing; it stores the address")
def allocate(op: Operation, c: Compiler) -> None:
    c.wait(gather_whole_warps)
    c.wait(_allocate, *op.operands)


def _free(lanes: Lanes, addresses: Datum, counts: Datum) -> None:
    """That is a write of garbage. A load that it knows to have started is taken to be done."""
    workgroup = lanes.workgroup
    memory, clocks = tensor_memory(workgroup), workgroup.clocks
    loads = queues_of(workgroup, _ENGINES["load"]).bank
    firsts = _by_warp(lanes, addresses, "an address") & 0xFFFF
    for warp, first, size in zip(
        lanes.threads.reshape(-1, WARP_SIZE), firsts, _sizes(lanes, counts)
    ):
        known = clocks.publish(warp, FULL).times(
            clocks.bank.agents_of(np.arange(0, workgroup.size, WARP_SIZE)), SHARED
        )
        clocks.learn(warp, view_of(loads, np.arange(loads.width), known))
        garbage = marked(np.zeros((LANES, size * WORD), np.uint8), memory.buffer.initial_code)
        threads, rows = warp[:1].repeat(LANES), np.arange(LANES) << 16 | first
        memory.write(lanes, threads, rows, garbage, PLAIN)
        memory.owners[first : first + size] = [None] * size
    memory.wake()


@model("nvvm.tcgen05.dealloc", counts="its warp", orders="nothing; all uses must come before it")
def free(op: Operation, c: Compiler) -> None:
    c.wait(gather_whole_warps)
    c.run(_free, *op.operands)


@model("nvvm.tcgen05.relinquish_alloc_permit")
def relinquish(op: Operation, c: Compiler) -> None:
    def step(lanes: Lanes) -> None:
        tensor_memory(lanes.workgroup).relinquished = op

    c.wait(gather_whole_warps)
    c.run(step)


@cache
def _layout(shape: str, words: int) -> Layout:
    """The halves of a split shape lie one below the other."""
    word = np.arange(words)
    if shape == "shape_16x64b":
        return Layout(QUAD + 8 * (LANE % 2), 2 * word + LANE // 2 % 2)
    if shape in ("shape_16x128b", "shape_16x256b"):
        return quad_layout(16, 2 * words, 1 if shape == "shape_16x128b" else 2)
    return Layout(LANE, word)


def _rows(lanes: Lanes, layout: Layout, addresses: Datum, offset: Datum) -> tuple[Array, Array]:
    """The thread and the address for each row of each warp's matrix.

    A warp gets its own quarter of the lanes, whichever the address names. Mosaic relies on that.
    """
    starts, threads = _by_warp(lanes, addresses, "an address"), lanes.threads[::WARP_SIZE]
    row = np.arange(layout.shape[0])
    steps = row << 16
    if offset is not None:
        steps = row % 16 << 16 | row // 16 * int(lanes.known(offset, "an offset")[0])
    within = starts % (WARP_SIZE << 16)
    if (within + steps[-1] >> 16 >= WARP_SIZE).any():
        lanes.machine.misuse(lanes, f"this leaves the 32 lanes of {_NAME} that its warp can reach")
    rows = (within + (threads % LANES << 16))[:, None] + steps
    return threads.repeat(len(row)), rows.ravel()


def _offset(op: Operation) -> Operand:
    return op.value("offset") if op.get("shape") == SPLIT_SHAPE else None


def _load(lanes: Lanes, layout: Layout, packs: bool, addresses: Datum, offset: Datum) -> Datum:
    flags = queues_of(lanes.workgroup, _ENGINES["load"]).flags
    threads, rows = _rows(lanes, layout, addresses, offset)
    data = tensor_memory(lanes.workgroup).read(
        lanes, threads, rows, layout.shape[1] << packs, flags
    )
    words = reinterpreted(low_halves(data) if packs else data, UNSIGNED[WORD])
    return lanes.spread(layout.fragments(words))


_UNTIL_WAITED: Final = "nothing: other warps and tcgen05.mma must come after a wait for it"


@model("nvvm.tcgen05.ld", counts="its warp", orders=_UNTIL_WAITED)
def load(op: Operation, c: Compiler) -> None:
    layout = _layout(op.get("shape"), shape_of(op.result.type)[0])
    c.wait(gather_whole_warps)
    c.define(c.run(_load, layout, bool(op.get("pack")), op.operands[0], _offset(op)))


@model("nvvm.tcgen05.ld.red", counts="its warp", orders=_UNTIL_WAITED)
def load_and_reduce(op: Operation, c: Compiler) -> None:
    type = op.results[0].type
    layout, magnitude = _layout(op.get("shape"), shape_of(type)[0]), op.get("abs")
    choices = (np.minimum, np.maximum) if op.get("nan") else (np.fmin, np.fmax)
    extreme = choices[op.get("op") == "max"].reduce
    c.wait(gather_whole_warps)
    words = c.run(_load, layout, False, op.operands[0], _offset(op))
    data = c.pure(reinterpreted, words, dtype_of(type))
    c.define([data, c.pure(mixing(lambda a: extreme(abs(a) if magnitude else a, 1)), data)])


@model("nvvm.tcgen05.st", counts="its warp", orders=_UNTIL_WAITED)
def store(op: Operation, c: Compiler) -> None:
    layout = _layout(op.get("shape"), shape_of(op.type_of("val"))[0])

    def step(lanes: Lanes, addresses: Datum, words: Datum, offset: Datum) -> None:
        flags = queues_of(lanes.workgroup, _ENGINES["store"]).flags
        threads, rows = _rows(lanes, layout, addresses, offset)
        data = rearranged(lambda a: a.reshape(len(rows), -1), layout.matrices(lanes.pick(words)))
        data = in_low_halves(data) if op.get("unpack") else data
        tensor_memory(lanes.workgroup).write(lanes, threads, rows, data, flags)

    c.wait(gather_whole_warps)
    c.run(step, op.value("tmemAddr"), op.value("val"), _offset(op))
    note_store(c, op.value("tmemAddr"), op.value("val"))


def _wait(lanes: Lanes, engine: Engine) -> None:
    queues_of(lanes.workgroup, engine).finish(lanes, lanes.machine.time, clocks=tuple(CLOCKS))


@model(
    "nvvm.tcgen05.wait",
    counts="the warp's loads from tensor memory, or its stores",
    orders="those, before what the warp does next",
)
def wait(op: Operation, c: Compiler) -> None:
    c.wait(gather_whole_warps)
    c.run(_wait, _ENGINES[op.get("kind")])


@model("nvvm.tcgen05.fence", orders="nothing more than the barrier beside it, as Triton assumes")
def fence(op: Operation, c: Compiler) -> None:
    """Triton writes none, so a barrier alone has to do."""
