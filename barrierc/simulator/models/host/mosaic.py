"""The runtime of Mosaic GPU, whose host code builds the tensor maps of its kernel."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.typed import store_bytes
from barrierc.simulator.models import model
from barrierc.simulator.models.host.output import Thread
from barrierc.simulator.models.nvidia.tensor_maps import ELEMENT_BITS, MAX_RANK, TensorMap
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.unknown import Datum

# By Mosaic's number of a type: the map's element, and how many of the type's values that holds.
_ELEMENTS: Final = {
    0: ("u8", 2),
    8: ("u8", 4),
    **{at: (name, 1) for at, name in enumerate("u8 u16 u32 u64 f16 f32 bf16".split(), 1)},
    9: ("s32", 1),
    10: ("s64", 1),
}
_NO_SWIZZLE: Final = 16


def _encode(lanes: Lanes, target: Datum, *operands: Datum) -> None:
    """Its lists go outermost first, and its strides count elements."""
    numbers = [int(lanes.known(each, "a tensor map")[0]) for each in operands]
    address, type, rank, sizes, strides, swizzle, window = numbers
    if type not in _ELEMENTS or not 1 <= rank <= MAX_RANK:
        raise Unsupported(f"a tensor map of rank {rank} and element type {type} is not modelled")
    (element, packing), thread = _ELEMENTS[type], Thread(lanes, 0)
    shape, steps, box = [
        np.frombuffer(thread.read(each, 8 * rank), np.int64)[::-1].tolist()
        for each in (sizes, strides, window)
    ]
    shape[0], box[0] = shape[0] // packing, box[0] // packing
    in_bytes = tuple([each * ELEMENT_BITS[element] // 8 // packing for each in steps[1:]])
    span = 0 if swizzle == _NO_SWIZZLE else swizzle
    made = TensorMap(address, tuple(shape), in_bytes, tuple(box), element, swizzle=span)
    if flaw := made.flaw() if steps[0] == 1 else "its last stride must be 1":
        raise Unsupported(f"the driver would refuse this tensor map: {flaw}")
    store_bytes(lanes, target, made.encode()[None])


@model("@mosaic_gpu_init_tma_desc")
def init_tensor_map(op: Operation, c: Compiler) -> None:
    c.run(_encode, *op.operands)
