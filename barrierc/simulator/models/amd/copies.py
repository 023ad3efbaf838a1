"""Copies between global memory and LDS, in which each lane moves a few bytes."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.dialects.rocdl.memory import ASYNC_COPIES
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import DIVERGENCE, Finding, Unsupported
from barrierc.simulator.memory.typed import load_bytes, store_bytes
from barrierc.simulator.models import model
from barrierc.simulator.models.amd.buffers import buffer_ops, buffer_pointer
from barrierc.simulator.models.amd.counters import (
    ASYNC_LOAD,
    ASYNC_STORE,
    AWAITED_DMA,
    DMA,
    UNTIL_WAITED,
    count_copy,
    start_copy,
)
from barrierc.simulator.models.memref.access import element_of_operands
from barrierc.simulator.raising.internal import BUFFER_COPIES
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import Engine
from barrierc.simulator.sync.exchanges import first_active, from_lane, lane_ids
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.packing import packed_size
from barrierc.simulator.values.pointers import BIAS, OFFSET_BITS, RANK_SHIFT, displaced
from barrierc.simulator.values.unknown import Datum, elementwise, rearranged, sample_of

_WORD: Final = 4
_PAST_ANY_LDS: Final = 1 << 20
_BY_COMPILER: Final = "the compiler waits for LDS DMA that is not `async` at each fenced barrier"
_ON_VMCNT: Final = "one load for the wave, on the counter of loads"
_ON_ASYNCCNT: Final = "one copy for the wave, on the asynchronous counter"


def _is_in_lds(lanes: Lanes, pointers: Datum) -> Datum:
    """A lane is left out of a copy by giving it an address that no LDS has."""
    start = BIAS + (lanes.workgroup.rank << RANK_SHIFT)
    size = lanes.machine.launch.chip.max_shared_bytes or _PAST_ANY_LDS

    def is_inside(pointers: Array) -> Array:
        return np.asarray(abs((pointers.view(np.int64) & (1 << OFFSET_BITS) - 1) - start) < size)

    inside = elementwise(is_inside)(pointers)
    return None if inside.__class__ is np.ndarray and inside.all() else inside


def _check_one_base(lanes: Lanes, given: Datum, base: Datum, target: Datum, step: int) -> None:
    differs = (sample_of(given) != sample_of(base)) & (sample_of(given) != sample_of(target))
    (threads,) = (differs & lanes.mask).nonzero()
    if len(threads) and given.__class__ is np.ndarray:
        workgroup, thread = lanes.workgroup, threads[0]
        first = thread - thread % workgroup.wave_size + first_active(lanes)[thread]
        message = (
            f"{workgroup.thread_name(thread)} gives another LDS address than "
            f"{workgroup.thread_name(first)}, but the wave has only one"
        )
        help = f"give the wave's base; each lane writes {step} bytes times its number after it"
        finding = Finding(DIVERGENCE, message, [(lanes.op, "")], help)
        lanes.machine.find((DIVERGENCE, lanes.op), finding, lanes, threads)


def _gather(lanes: Lanes, engine: Engine, size: int, source: Datum, lds: Datum) -> None:
    """The destination is the first lane's, and each lane has its own place after it."""
    flags, step = start_copy(lanes, engine).flags, _WORD if size <= _WORD else 4 * _WORD
    base = from_lane(lanes, lds, first_active(lanes))
    target = displaced(base, (lane_ids(lanes) * step).astype(np.uint64))
    _check_one_base(lanes, lds, base, target, step)
    data = load_bytes(lanes, source, size, None, flags)
    if size < _WORD:
        data = rearranged(lambda a: np.pad(a, [(0, 0), (0, _WORD - size)]), data)
    store_bytes(lanes, target, data, None, flags)
    count_copy(lanes, engine)


def _compile_gather(c: Compiler, is_async: bool, size: int, source: Operand, lds: Operand) -> None:
    if size not in (1, 2, 4, 12, 16):
        raise Unsupported(f"LDS DMA moves 1, 2, 4, 12 or 16 bytes a lane, not {size}")
    if not is_async:
        c.machine.assume(_BY_COMPILER)
    c.run(_gather, DMA if is_async else AWAITED_DMA, size, source, lds)


def _ends(op: Operation, c: Compiler, checked: bool = True) -> list[Operand]:
    return [element_of_operands(op, c, end, f"{end}Indices", checked) for end in ("src", "dst")]


@model("amdgpu.gather_to_lds", counts=_ON_VMCNT, orders=UNTIL_WAITED)
def gather(op: Operation, c: Compiler) -> None:
    _compile_gather(c, op.get("async"), packed_size(op.get("transferType")), *_ends(op, c))


def _shifted_ends(op: Operation, c: Compiler) -> list[Operand]:
    """The offset applies to both."""
    offset = c.index(op.get("offset"))
    return [c.pure(displaced, op.value(end), offset) for end in ("globalPtr", "ldsPtr")]


@model(
    "rocdl.load.to.lds rocdl.load.async.to.lds rocdl.global.load.lds rocdl.global.load.async.lds",
    counts=_ON_VMCNT,
    orders=UNTIL_WAITED,
)
def gather_by_pointers(op: Operation, c: Compiler) -> None:
    _compile_gather(c, "async" in op.name, op.get("size"), *_shifted_ends(op, c))


@model(*buffer_ops(BUFFER_COPIES), counts=_ON_VMCNT, orders=UNTIL_WAITED)
def gather_from_buffer(op: Operation, c: Compiler) -> None:
    resource, lds, size, *offsets = map(op.value, "rsrc ldsPtr size voffset soffset offset".split())
    if c.constant(size).__class__ is not np.ndarray:
        raise Unsupported("the size of a copy must be a constant")
    ends = buffer_pointer(c, resource, offsets), c.pure(displaced, lds, c.index(offsets[-1]))
    _compile_gather(c, "async" in op.name, int(c.constant(size)[0]), *ends)


def _copy_by_lane(
    lanes: Lanes, engine: Engine, size: int, memory: Datum, lds: Datum, mask: Datum
) -> None:
    flags = start_copy(lanes, engine).flags
    mask = _is_in_lds(lanes, lds) if mask is None else mask
    source, target = (memory, lds) if engine is ASYNC_LOAD else (lds, memory)
    store_bytes(lanes, target, load_bytes(lanes, source, size, mask, flags), mask, flags)
    count_copy(lanes, engine)


@model("amdgpu.global_load_async_to_lds", counts=_ON_ASYNCCNT, orders=UNTIL_WAITED)
def load_by_lane(op: Operation, c: Compiler) -> None:
    mask, size = op.optional("mask"), packed_size(op.get("transferType"))
    c.run(_copy_by_lane, ASYNC_LOAD, size, *_ends(op, c, checked=mask is None), mask)


def check_multicast(lanes: Lanes, mask: int) -> None:
    """Each workgroup of the mask asks for the same bytes, and gets them when it has asked."""
    if mask and not mask >> lanes.workgroup.rank & 1 and len(lanes.workgroup.cluster) > 1:
        raise Unsupported("a multicast whose mask leaves out its own workgroup is not modelled")


def _check_masks(lanes: Lanes, masks: Datum) -> None:
    for _, (mask,) in lanes.distinct("the mask of workgroups", masks):
        check_multicast(lanes, mask & 0xFFFF)


@model(
    *[f"rocdl.{stem}.b{bits}" for stem in ASYNC_COPIES for bits in (8, 32, 64, 128)],
    counts=_ON_ASYNCCNT,
    orders=UNTIL_WAITED,
)
def copy_by_pointers(op: Operation, c: Compiler) -> None:
    if "mask" in op.definition.operands:
        c.run(_check_masks, op.value("mask"))
    engine = ASYNC_STORE if "store" in op.name else ASYNC_LOAD
    size = int(op.name.rpartition(".b")[2]) // 8
    c.run(_copy_by_lane, engine, size, *_shifted_ends(op, c), None)
