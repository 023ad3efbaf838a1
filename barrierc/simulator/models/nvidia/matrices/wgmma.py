"""wgmma: four warps start a product, and later wait for it. It orders nothing.

Each warp reads all of B and its own 16 rows of A, knowing only what its own lanes know.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final, NamedTuple

import numpy as np

from barrierc.dialects.nvgpu.matrices import (
    FACTORS,
    WARPGROUP_ROWS,
    WARPGROUP_SIZE,
    descriptor_fields,
    descriptor_steps,
)
from barrierc.dialects.nvvm.mma import NARROW_FLOATS
from barrierc.hardware.chip import WARP_SIZE
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I1
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import operation_of
from barrierc.simulator.faults import MISUSE, RACE, Finding, Unsupported
from barrierc.simulator.memory.typed import storer
from barrierc.simulator.models import model
from barrierc.simulator.models.core.accesses import note_store
from barrierc.simulator.models.gpu.matrices import element_pointers
from barrierc.simulator.models.memref.access import element_pointer, strides_and_offset
from barrierc.simulator.models.nvidia.matrices.descriptors import (
    DEPTH_BYTES,
    Source,
    Tile,
    read_matrices,
)
from barrierc.simulator.models.nvidia.matrices.elements import BITS, accumulators, factors, negated
from barrierc.simulator.models.nvidia.matrices.fragments import (
    RegisterTypes,
    accumulator_layout,
    fragments_in,
    quad_layout,
)
from barrierc.simulator.models.nvidia.matrices.in_flight import InFlight, Product
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import CLOCKS, EXECUTION, SHARED_PROXY, Engine, view_of
from barrierc.simulator.sync.queues import queues_of
from barrierc.simulator.sync.rendezvous import gather_whole_warps
from barrierc.simulator.values.numbers import Array, dtype_of, uniform
from barrierc.simulator.values.products import Layout, multiply_add, transposed
from barrierc.simulator.values.unknown import (
    Datum,
    concatenated,
    sample_of,
    select,
)

WGMMA: Final = Engine("wgmma", "nvvm.wgmma.wait.group.sync.aligned", per_warp=True, by_proxy=True)

_WARPS: Final = WARPGROUP_SIZE // WARP_SIZE
_WARP_ROWS: Final = WARPGROUP_ROWS // _WARPS
_WARP_GROUP: Final = "the four warps of a warp group"
_UNTIL_WAITED: Final = "nothing: it reads its operands until a wait covers its group"
_UNFOLLOWED: Final = "an accumulator that goes into a variable or through a call is not used early"
_HOPPER_BITS: Final = 0xC00E_3FFF_3FFF_3FFF  # of a descriptor; the others are ignored


class _Started(NamedTuple):
    op: Operation
    shape: tuple[int, ...]


class _History:
    """What the warps of a workgroup have started."""

    def __init__(self, workgroup: Workgroup) -> None:
        self.queues = queues_of(workgroup, WGMMA)
        self.has_fenced: Array = np.zeros(workgroup.size, bool)
        self.started: dict[int, _Started] = {}  # by stamp
        self.last_a: dict[tuple[Operation, int], tuple[int, bytes]] = {}  # by op and first thread

    def pending(self, threads: Array, stamps: Array | int) -> Array:
        return np.asarray(stamps > self.queues.done[EXECUTION, threads // WARP_SIZE])

    def report(self, lanes: Lanes, thread: int, stamp: int, action: str) -> None:
        workgroup, product = lanes.workgroup, self.started[stamp].op
        assert self.queues.bank.explain is not None
        edge, more, help = self.queues.bank.explain(thread // WARP_SIZE, stamp, workgroup, thread)
        name = workgroup.thread_name(thread)
        labels = [(lanes.op, f"{name} gets here"), (product, "the wgmma starts here"), *more]
        finding = Finding(RACE, f"{name} {action}: {edge}", labels, help)
        lanes.machine.find((RACE, WGMMA), finding, lanes, np.array([thread]))


def _history(lanes: Lanes) -> _History:
    return lanes.workgroup.state(_History, partial(_History, lanes.workgroup))


def _shape_of(op: Operation) -> tuple[int, ...]:
    if "shape" in op.definition.attributes:
        return tuple(op.get("shape").extents())
    return tuple(op.type_of("matrixC").fragmented.shape)


def _is_partial_sum(use: Operation, product: Operation) -> bool:
    """Triton adds up products of 8-bit floats itself, since the tensor cores drop bits."""
    is_narrow = "typeA" in product.definition.attributes and product.get("typeA") in NARROW_FLOATS
    return is_narrow and operation_of(use) == "fadd"


def _check_use(lanes: Lanes, stamp: Datum, is_chained: bool) -> None:
    history, stamps = _history(lanes), sample_of(stamp)
    stamps = stamps[0] if len(stamps) == 1 else stamps[lanes.threads]
    pending = history.pending(lanes.threads, stamps)
    if pending.any():
        at = pending.argmax()
        time = int(np.broadcast_to(stamps, lanes.count)[at])
        thread, started = int(lanes.threads[at]), history.started[time]
        is_committed = history.queues.groups_since(thread // WARP_SIZE, time) > 0
        if _is_partial_sum(lanes.op, started.op) and not is_committed:
            lanes.machine.assume("ptxas waits for a wgmma whose partial sums are added at once")
        elif not is_chained or started.shape != _shape_of(lanes.op):
            action = "uses an accumulator that a wgmma may still be writing"
            history.report(lanes, thread, time, action)


def _lose_sight(lanes: Lanes, stamp: Datum) -> None:
    if _history(lanes).pending(lanes.threads, sample_of(lanes.pick(stamp))).any():
        lanes.machine.assume(_UNFOLLOWED)


def _stamp(lanes: Lanes) -> Array:
    history, time = _history(lanes), lanes.machine.tick()
    history.started[time] = _Started(lanes.op, _shape_of(lanes.op))
    unfenced = lanes.threads[~history.has_fenced[lanes.threads]]
    if len(unfenced):
        message = (
            f"{lanes.workgroup.thread_name(unfenced[0])} starts a wgmma before any wgmma fence"
        )
        help = "put nvvm.wgmma.fence.aligned before the first product"
        lanes.machine.find(
            (MISUSE, WGMMA), Finding(MISUSE, message, [(lanes.op, "")], help), lanes, unfenced
        )
    return uniform(time)


def _check_a_registers(lanes: Lanes, registers: Sequence[Datum]) -> None:
    """If the op's last product is pending and had another A, its registers were overwritten."""
    history, thread = _history(lanes), int(lanes.threads[0])
    bits = sample_of(fragments_in(lanes, registers))[:WARP_SIZE].tobytes()
    time, last = history.last_a.get((lanes.op, thread), (0, bits))
    if last != bits and history.pending(lanes.threads[:1], time)[0]:
        history.report(lanes, thread, time, "overwrites registers that a wgmma may still read as A")
    history.last_a[lanes.op, thread] = next(reversed(history.started)), bits


def _start(
    c: Compiler, step: Callable[..., Datum], accumulator: Operand, *operands: Operand
) -> Register:
    if not c.machine.monitor.is_active:
        return c.run(step, accumulator, *operands)
    in_flight = c.finishers.setdefault(InFlight, InFlight(c, _check_use, _lose_sight))
    assert isinstance(in_flight, InFlight)
    stamp, result = c.run(_stamp), c.run(step, accumulator, *operands)
    in_flight.products[result] = Product(c.register(accumulator), stamp)
    return result


def _fence(lanes: Lanes) -> None:
    _history(lanes).has_fenced[lanes.threads] = True


def _commit(lanes: Lanes) -> None:
    _history(lanes).queues.commit(lanes.threads)


def _wait(lanes: Lanes, leaving: int) -> None:
    """As CUTLASS assumes, one thread may then let a bulk copy refill the whole group's operands."""
    queues, clocks = _history(lanes).queues, lanes.workgroup.clocks
    queues.wait(lanes, leaving, tuple(CLOCKS))
    if not clocks.is_active:
        return
    for threads in lanes.threads.reshape(-1, WARPGROUP_SIZE):
        warps = threads[::WARP_SIZE] // WARP_SIZE
        done = view_of(queues.bank, warps, queues.done[EXECUTION, warps], 1 << SHARED_PROXY)
        clocks.learn(threads, done)


@model("nvvm.wgmma.fence.aligned", counts=_WARP_GROUP, orders="registers, before the next product")
def fence(op: Operation, c: Compiler) -> None:
    c.wait(gather_whole_warps, _WARPS)
    c.run(_fence)


@model("nvvm.wgmma.commit.group.sync.aligned", counts=_WARP_GROUP, orders="nothing")
def commit(op: Operation, c: Compiler) -> None:
    c.wait(gather_whole_warps, _WARPS)
    c.run(_commit)


@model(
    "nvvm.wgmma.wait.group.sync.aligned",
    counts="the warp group's groups of products",
    orders="the reads of all but the newest groups before each warp's later accesses",
)
def wait(op: Operation, c: Compiler) -> None:
    c.wait(gather_whole_warps, _WARPS)
    c.run(_wait, op.get("group"))


class _Instruction(NamedTuple):
    """One m64nNk product. `elements` are those of A and B."""

    columns: int
    elements: tuple[str, str]
    transposes: tuple[bool, bool]
    is_negated: bool = False
    saturates: bool = False

    def _read(self, lanes: Lanes, which: int, descriptors: Datum) -> Datum:
        """A for 0, and B for 1; a matrix for each warp."""
        element, rank = self.elements[which], lanes.workgroup.rank
        tile = Tile(self.columns if which else _WARP_ROWS, BITS[element], self.transposes[which])
        words = lanes.known(descriptors, "a matrix descriptor")[::WARP_SIZE].tolist()
        sources = [
            Source(thread, word & _HOPPER_BITS, rank, 0 if which else at % _WARPS * _WARP_ROWS)
            for at, (thread, word) in enumerate(zip(lanes.threads[::WARP_SIZE].tolist(), words))
        ]
        return read_matrices(lanes, sources, tile, element, _history(lanes).queues.flags)

    def __call__(self, lanes: Lanes, a: Datum, b: Datum, sums: Datum) -> Datum:
        """`a` is a descriptor or a tuple of registers, and `sums` are fragments."""
        with lanes.workgroup.clocks.pooled_by_warp(lanes.threads):
            if isinstance(a, tuple):
                bits = BITS[self.elements[0]]
                layout = quad_layout(_WARP_ROWS, 8 * DEPTH_BYTES // bits, 32 // bits)
                a = layout.matrices(factors(fragments_in(lanes, a), self.elements[0]))
            else:
                a = self._read(lanes, 0, a)
            b = transposed(self._read(lanes, 1, b))
        layout = accumulator_layout(_WARP_ROWS, self.columns)
        a = negated(a) if self.is_negated else a
        return layout.fragments(multiply_add(a, b, layout.matrices(sums), self.saturates))


@model("nvvm.wgmma.mma_async ptx.wgmma.mma_async", counts=_WARP_GROUP, orders=_UNTIL_WAITED)
def multiply(op: Operation, c: Compiler) -> None:
    instruction = _Instruction(
        op.get("shape").n,
        (op.get("typeA"), op.get("typeB")),
        (op.get("layoutA") == "col", op.get("layoutB") == "row"),
        op.get("scaleA") != op.get("scaleB"),
        op.get("satfinite") == "satfinite",
    )
    result, element = RegisterTypes(op.result.type), op.get("typeD")
    is_internal = "scaleD" in op.definition.operands
    keeps = op.value("scaleD") if is_internal else uniform(op.get("scaleD") == "one", 1)
    registers = list(op.group("registersA")) if is_internal else []

    def step(lanes: Lanes, inputs: Sequence[Datum], a: Datum, b: Datum, keeps: Datum) -> Datum:
        sums = accumulators(fragments_in(lanes, inputs), element)
        if keeps.__class__ is not np.ndarray or not keeps.all():
            sums = select(lanes.pick(keeps), sums, np.zeros_like(sample_of(sums)))
        return result.holding(lanes, instruction(lanes, a, b, sums))

    c.wait(gather_whole_warps, _WARPS)
    a = c.register(registers or op.value("descriptorA"))
    c.define(_start(c, step, op.value("inouts"), a, op.value("descriptorB"), keeps))
    if registers and c.machine.monitor.is_active:
        c.run(_check_a_registers, a)


# nvgpu's ops do what they are lowered to. An accumulator is a tuple of fragments, one for each band
# of 64 rows.


def _matrix_type(op: Operation, operand: str) -> VectorType:
    type: VectorType = op.type_of(operand).fragmented
    if type.rank != 2 or type.shape[0] % WARPGROUP_ROWS or type.shape[1] % 8:
        raise Unsupported(f"an accumulator of type {type} is not modelled")
    return type


@model("nvgpu.warpgroup.generate.descriptor")
def describe(op: Operation, c: Compiler) -> None:
    start = c.integer("lshr", element_pointer(c, op.value("tensor"), []), 4)
    fields = sum(field << at for at, field in descriptor_fields(op.type_of("tensorMap")).items())
    c.define(c.integer("or", c.integer("and", start, 0x3FFF), fields))


@model("nvgpu.warpgroup.mma.init.accumulator")
def clear(op: Operation, c: Compiler) -> None:
    type = _matrix_type(op, "matrixC")
    rows, columns = type.shape
    c.define((np.zeros((1, columns // 2), dtype_of(type)),) * (rows // WARPGROUP_ROWS))


@model("nvgpu.warpgroup.mma", counts=_WARP_GROUP, orders=_UNTIL_WAITED + ", as `waitGroup` may")
def multiply_tiles(op: Operation, c: Compiler) -> None:
    tensors = [op.type_of(f"descriptor{each}").tensor for each in "AB"]
    a_element, b_element = [
        "b1" if each.element is I1 else FACTORS.get(each.element, str(each.element))
        for each in tensors
    ]
    if a_element not in BITS:
        raise Unsupported(f"a warp group's product of {a_element} is not modelled")
    instruction = _Instruction(
        _matrix_type(op, "matrixC").shape[1],
        (a_element, b_element),
        (bool(op.get("transposeA")), bool(op.get("transposeB"))),
    )
    offsets = descriptor_steps(tensors[0])

    def step(lanes: Lanes, bands: Sequence[Datum], a: Datum, b: Datum) -> Datum:
        a, b = [lanes.spread(lanes.known(each, "a matrix descriptor")) for each in (a, b)]
        results = []
        for band, steps in zip(map(lanes.pick, bands), offsets):
            for a_offset, b_offset in steps:
                band = instruction(lanes, a + a_offset, b + b_offset, band)
            results.append(lanes.spread(band))
        return tuple(results)

    fence(op, c)
    descriptors = op.value("descriptorA"), op.value("descriptorB")
    c.define(_start(c, step, op.value("matrixC"), *descriptors))
    c.run(_commit)
    c.run(_wait, op.get("waitGroup"))


@model("nvgpu.warpgroup.mma.store")
def store(op: Operation, c: Compiler) -> None:
    type, target = _matrix_type(op, "matrixD"), op.value("dstMemref")
    rows, columns = type.shape
    band = accumulator_layout(_WARP_ROWS, columns)
    tops = np.arange(0, rows, _WARP_ROWS).reshape(-1, _WARPS).T  # by warp and band
    places = np.broadcast_arrays(tops[:, None, :, None] + band.rows[:, None], band.columns[:, None])
    layout = Layout(*[each.reshape(WARPGROUP_SIZE, -1) for each in places])
    size = c.layout.size(type.element)
    strides = [c.integer("mul", each, size) for each in strides_and_offset(c, target)[0]]
    if len(strides) != 2:
        raise Unsupported("a store of an accumulator needs a memref of rank 2")
    pointers = element_pointers(c, layout, element_pointer(c, target, []), *strides)
    sums = c.pure(concatenated, op.value("matrixD"))
    c.run(storer(c.layout, type.element), pointers, sums)
    note_store(c, pointers, sums)
