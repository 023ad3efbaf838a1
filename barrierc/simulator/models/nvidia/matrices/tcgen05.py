"""The work that one thread queues for the tensor cores: products into tensor memory, and copies.

A thread's queue keeps its order, and a commit tells a barrier when it is done.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Final

import numpy as np

from barrierc.dialects.nvvm.tcgen05 import DESCRIPTOR_FIELDS
from barrierc.ir.builtin.types import I64
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.accesses import rows_of
from barrierc.simulator.models import model
from barrierc.simulator.models.nvidia.matrices.descriptors import (
    DEPTH_BYTES,
    Source,
    Tile,
    read_matrices,
    read_tiles,
)
from barrierc.simulator.models.nvidia.matrices.elements import (
    accumulators,
    factors,
    negated,
    scaled,
)
from barrierc.simulator.models.nvidia.matrices.tensor_memory import (
    LANES,
    WORD,
    in_low_halves,
    low_halves,
    tensor_memory,
)
from barrierc.simulator.models.nvidia.mbarriers import arrive_when_done
from barrierc.simulator.monitor import AccessFlags
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import FULL, NOTHING, Engine
from barrierc.simulator.sync.queues import queues_of
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.products import multiply_add, transposed
from barrierc.simulator.values.unknown import (
    Datum,
    elementwise,
    rearranged,
    sample_of,
    select,
)

TENSOR_CORE: Final = Engine(
    "tcgen05.mma",
    "nvvm.tcgen05.commit and a wait at its barrier",
    "product",
    by_proxy=True,
    in_order=True,
)

_QUARTER: Final = LANES // 4  # of tensor memory, which a warp can reach
_ADDRESS_BITS: Final = 0x3FFF_FFFF  # CUTLASS keeps a scale's byte in the others
_SILENT: Final = AccessFlags(silent=True)
_UNTIL_COMMITTED: Final = "nothing: it uses its operands until a commit's barrier tells of its end"

_NARROW_FLOATS: Final = {0: "e4m3", 1: "e5m2", 3: "e2m3", 4: "e3m2", 5: "e2m1"}
# For each kind: the bits that an element takes, and the types by their numbers in the descriptor.
_KINDS: Final[dict[str, tuple[int, Mapping[int, str]]]] = {
    "f16": (16, {0: "f16", 1: "bf16"}),
    "tf32": (32, {2: "tf32"}),
    "i8": (8, {0: "u8", 1: "s8"}),
    "f8f6f4": (8, _NARROW_FLOATS),
    "mxf8f6f4": (8, _NARROW_FLOATS),
    "mxf4": (4, {1: "e2m1"}),
    "mxf4nvf4": (4, {1: "e2m1"}),
}
_SUMS: Final = {0: "f16", 1: "f32", 2: "s32"}
# The fields of an instruction descriptor, as their first bit and their width.
_FIELDS: Final = {
    "saturates": (3, 1),
    "D": (4, 2),
    "A": (7, 3),
    "B": (10, 3),
    "negates A": (13, 1),
    "negates B": (14, 1),
    "transposes A": (15, 1),
    "transposes B": (16, 1),
    "N / 8": (17, 6),
    "M / 16": (24, 5),
    # Only with block scales, which always have D in f32.
    "scale byte B": (4, 2),
    "scales are ue8m0": (23, 1),
    "scale byte A": (29, 2),
    "K is 96": (31, 1),
}


def _blocks(lanes: Lanes, group: str) -> list[Workgroup]:
    """Those whose tensor cores take part."""
    workgroup = lanes.workgroup
    if group == "cta_1":
        return [workgroup]
    pair = workgroup.cluster[workgroup.rank & ~1 :][:2]
    if len(pair) < 2:
        message = "this needs a pair of blocks, but the launch has no clusters of an even size"
        raise Unsupported(message, 'give their size as "cluster" in a launch file')
    if not all(each.live_count for each in pair):
        lanes.machine.misuse(lanes, "this uses the other block of its pair, which has ended")
    return pair


class _Queued:
    """What a thread has queued. The end of that work comes after its `past`."""

    def __init__(self) -> None:
        self.past = NOTHING
        self.accumulators: set[tuple[int, int, bytes]] = set()  # written since its last commit


def _queued(workgroup: Workgroup, thread: int) -> _Queued:
    return workgroup.state((_Queued, thread), _Queued)


def _each_thread(lanes: Lanes, *operands: Datum) -> Iterator[tuple[int, list[int]]]:
    """Those that queue work, with their operands."""
    lanes.require_certain()
    workgroup = lanes.workgroup
    for threads, numbers in lanes.distinct(f"an operand of '{lanes.op.name}'", *operands):
        for thread in threads.tolist():
            _queued(workgroup, thread).past = workgroup.clocks.publish(np.array([thread]), FULL)
            yield thread, numbers


def _lanes_of_rows(rows: int, is_dense: bool) -> Array:
    """The lane of each of a block's rows, for each equal part of the columns.

    Fewer than 128 rows either fill the first half of each quarter, or are cut into such parts.
    """
    row = np.arange(rows)
    return (
        np.arange(LANES).reshape(-1, rows) if is_dense else (row // 16 * _QUARTER + row % 16)[None]
    )


class _Product:
    """One thread's instruction. Matrices have a first axis for the parts of `_lanes_of_rows`."""

    def __init__(self, lanes: Lanes, thread: int, operands: Mapping[str, int]) -> None:
        op, word = lanes.op, operands["idesc"]
        self.lanes, self.thread, self.operands, self.op = lanes, thread, operands, op
        self.fields = {name: word >> at & (1 << bits) - 1 for name, (at, bits) in _FIELDS.items()}
        self.flags = queues_of(lanes.workgroup, TENSOR_CORE).flags
        self.is_scaled = "scaleA" in operands
        is_stationary = "ctaGroup" not in op.definition.attributes
        self.blocks = _blocks(lanes, "cta_1" if is_stationary else op.get("ctaGroup"))
        self.width, types = _KINDS[op.get("kind")]
        self.elements = {each: types.get(self.fields[each], "") for each in "AB"}
        self.sums = "f32" if self.is_scaled else _SUMS.get(self.fields["D"], "")
        self.columns = 8 * self.fields["N / 8"]
        rows = 16 * self.fields["M / 16"] // len(self.blocks)
        has_shape = rows in (32, 64, 128)[not is_stationary :] and 0 < self.columns <= 256
        if not (has_shape and all([self.sums, *self.elements.values()])):
            lanes.machine.misuse(lanes, f"{word:#x} describes no product of this kind")
        if self.is_scaled and self.fields["K is 96"]:
            raise Unsupported("a product with K = 96 is not modelled")
        self.rows = _lanes_of_rows(rows, rows == LANES or is_stationary or len(self.blocks) == 2)

    def _read(
        self, block: Workgroup, operand: str, rows: Array, columns: int, flags: AccessFlags
    ) -> Datum:
        """The bytes of these lanes, counted from an operand's address."""
        addresses = (rows.ravel() << 16) + (self.operands[operand] & _ADDRESS_BITS)
        threads = np.full(len(addresses), self.thread)
        data = tensor_memory(block).read(self.lanes, threads, addresses, columns, flags)
        return rearranged(lambda array: array.reshape(*rows.shape, -1), data)

    def _shared(self, matrix: str, blocks: list[Workgroup], rows: int) -> Datum:
        tile = Tile(rows, self.width, bool(self.fields[f"transposes {matrix}"]))
        descriptor = self.operands[f"matrix{matrix}"]
        sources = [Source(self.thread, descriptor, each.rank) for each in blocks]
        return read_matrices(self.lanes, sources, tile, self.elements[matrix], self.flags)

    def _scales(self, block: Workgroup, matrix: str, lanes: Array) -> Datum:
        """Those of row r lie in the column r / 32, and are repeated in every quarter."""
        count = (
            8 * DEPTH_BYTES // self.width // (16 if self.op.get("blockScale") == "block16" else 32)
        )
        first, column = self.fields[f"scale byte {matrix}"], np.arange(lanes.shape[1]) // _QUARTER
        data = self._read(block, f"scale{matrix}", lanes, int(column[-1]) + 1, self.flags)
        places = (column * WORD + first)[None, :, None] + np.arange(count)
        chosen = rearranged(
            lambda array: np.take_along_axis(array, places % array.shape[2], 2), data
        )
        return factors(chosen, "ue8m0" if self.fields["scales are ue8m0"] else "ue4m3")

    def _factors(self, block: Workgroup, b: Datum) -> tuple[Datum, Datum]:
        if self.op.type_of("matrixA") is I64:
            a = self._shared("A", [block], self.rows.shape[1])
        else:
            data = self._read(block, "matrixA", self.rows, DEPTH_BYTES // WORD, self.flags)
            a = factors(data, self.elements["A"], self.width)
        if self.is_scaled:
            b_lanes = self.rows[:, :1] + np.arange(self.columns // len(self.rows)) % _QUARTER
            a = scaled(a, self._scales(block, "A", self.rows))
            b = scaled(b, self._scales(block, "B", b_lanes))
        return negated(a) if self.fields["negates A"] != self.fields["negates B"] else a, b

    def run(self, keeps: Datum, disabled: Array) -> None:
        """`disabled` has a flag for each lane of each block."""
        columns, is_half = self.columns // len(self.rows), self.sums == "f16"
        whole_b = self._shared("B", self.blocks, self.columns // len(self.blocks))
        whole_b = rearranged(lambda array: array.reshape(len(self.rows), columns, -1), whole_b)
        for block, is_disabled in zip(self.blocks, disabled):
            a, b = self._factors(block, whole_b)
            old = self._read(block, "matrixD", self.rows, columns, _SILENT)  # the write covers it
            sums = accumulators(low_halves(old) if is_half else old, self.sums)
            if keeps.__class__ is not np.ndarray or not keeps.all():
                sums = select(keeps, sums, np.zeros_like(sample_of(sums)))
            if self.operands.get("scaleInputD"):
                sums = elementwise(np.ldexp)(sums, np.array(-self.operands["scaleInputD"]))
            saturates = self.sums == "s32" and bool(self.fields["saturates"])
            sums = multiply_add(a, transposed(b), sums, saturates)
            addresses = (self.rows << 16) + (self.operands["matrixD"] & _ADDRESS_BITS)
            self._write(block, addresses, sums, ~is_disabled[addresses >> 16 & LANES - 1])

    def _write(self, block: Workgroup, addresses: Array, sums: Datum, is_enabled: Array) -> None:
        """Until the next commit, whatever races with a second such write does with the first."""
        rows, addresses = rows_of(sums, is_enabled), addresses[is_enabled]
        written = _queued(self.lanes.workgroup, self.thread).accumulators
        key = block.rank, self.columns, addresses.tobytes()
        if len(addresses):
            data = in_low_halves(rows) if self.sums == "f16" else rows
            threads = np.full(len(addresses), self.thread)
            flags = _SILENT if key in written else self.flags
            tensor_memory(block).write(self.lanes, threads, addresses, data, flags)
            written.add(key)


@model("nvvm.tcgen05.mma nvvm.tcgen05.mma.block_scale nvvm.tcgen05.mma.ws", orders=_UNTIL_COMMITTED)
def multiply(op: Operation, c: Compiler) -> None:
    given = {name: op.group(name)[0] for name in op.definition.operands if op.group(name)}
    keeps, mask = given.pop("enableInputD"), given.pop("disableOutputLane", None)
    if "zeroColMask" in given or ("aShift" in op.definition.attributes and op.get("aShift")):
        raise Unsupported("a product that shifts A, or masks columns of B, is not modelled")

    def step(lanes: Lanes, keeps: Datum, mask: Datum, *operands: Datum) -> None:
        for thread, numbers in _each_thread(lanes, *operands):
            at = lanes.threads == thread
            words = np.zeros(8, np.uint32) if mask is None else lanes.known(mask, "a mask")[at]
            disabled = np.unpackbits(words.view(np.uint8), bitorder="little").reshape(-1, LANES)
            product = _Product(lanes, thread, dict(zip(given, numbers)))
            product.run(rows_of(lanes.pick(keeps), at), disabled.view(bool))

    c.run(step, keeps, mask, *given.values())


# For each multicast: the 32 rows of the source that each quarter of tensor memory gets.
_MULTICASTS: Final = {
    "none": (0, 1, 2, 3),
    "warpx2_02_13": (0, 1, 0, 1),
    "warpx2_01_23": (0, 0, 1, 1),
    "warpx4": (0, 0, 0, 0),
}


@model("nvvm.tcgen05.cp", orders=_UNTIL_COMMITTED)
def copy(op: Operation, c: Compiler) -> None:
    rows, bits = map(int, op.get("shape").removeprefix("shape_").removesuffix("b").split("x"))
    if rows < _QUARTER or op.get("srcFormat"):
        raise Unsupported("a copy of four rows, or one that unpacks its elements, is not modelled")
    tile = Tile(rows, 8, depth=bits // 8)
    chosen = np.repeat(_MULTICASTS[op.get("multicast")], _QUARTER) * _QUARTER
    chosen += np.arange(LANES) % _QUARTER

    def step(lanes: Lanes, *operands: Datum) -> None:
        flags = queues_of(lanes.workgroup, TENSOR_CORE).flags
        for thread, (address, descriptor) in _each_thread(lanes, *operands):
            addresses = (np.arange(LANES) << 16) + (address & _ADDRESS_BITS)
            for block in _blocks(lanes, op.get("group")):
                data = read_tiles(lanes, [Source(thread, descriptor, block.rank)], tile, flags)
                data = rearranged(lambda array: array.reshape(rows, -1)[chosen], data)
                tensor_memory(block).write(lanes, np.full(LANES, thread), addresses, data, flags)

    c.run(step, *op.operands)


def _commit(lanes: Lanes, pointers: Datum, masks: Datum = None) -> None:
    past = NOTHING
    for thread in lanes.threads.tolist():
        queued = _queued(lanes.workgroup, thread)
        past = past.joined(queued.past)
        queued.accumulators.clear()
    arrive_when_done(lanes, pointers, queues_of(lanes.workgroup, TENSOR_CORE), masks, work=past)


@model(
    "nvvm.tcgen05.commit",
    counts="one arrival, once the thread's earlier products and copies are done",
    orders="those, before what follows a wait for the phase",
)
def commit(op: Operation, c: Compiler) -> None:
    c.run(_commit, *op.operands)


@model("nvvm.tcgen05.mma_smem_desc")
def describe(op: Operation, c: Compiler) -> None:
    descriptor = c.index(0)
    for name, bits, position in DESCRIPTOR_FIELDS:
        field = c.index(1 if name is None else op.value(name), is_signed=False)
        field = c.integer("shl", c.integer("and", field, (1 << bits) - 1), position)
        descriptor = c.integer("or", descriptor, field)
    c.define(descriptor)
