"""The tensor maps through which TMA copies boxes of a tensor, and the swizzles of shared memory.

A map's 128 bytes are opaque to a kernel, so their layout is the simulator's own. Each field holds
what `tensormap.replace` would be given for it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import prod
from typing import Any, Final, NamedTuple

import numpy as np

from barrierc.dialects.nvvm import TENSOR_MAP_BYTES
from barrierc.dialects.nvvm.tensormap import ELEMENT_TYPES
from barrierc.simulator.values.numbers import Array

MAX_RANK: Final = 5
ALIGNMENT: Final = 16  # of a tensor's address, its strides, and the rows of a box
_MAX_BOX_EXTENT: Final = 256
_MAX_ELEMENT_STRIDE: Final = 8
_LINE_BITS: Final = 7  # a swizzle permutes the pieces of each line of 128 bytes

# Each element type, in the order of PTX's numbers, with the bits that it takes in global memory.
ELEMENT_BITS: Final = {name: int(re.findall(r"\d+", name)[0]) for name in ELEMENT_TYPES.split()}
# What the numbers in these fields stand for.
_CHOICES: Final[dict[str, Sequence[Any]]] = {
    "elemtype": tuple(ELEMENT_BITS),
    "swizzle_mode": (0, 32, 64, 128, 96),
    "interleave_layout": (0, 16, 32),
    "fill_mode": (False, True),
    "swizzle_atomicity": (16, 32, 8, 64),  # the third is 32, with the halves of every 16 flipped
}
_FIELDS: Final = [
    ("global_address", "<u8"),
    ("global_stride", "<u8", MAX_RANK - 1),
    ("global_dim", "<u4", MAX_RANK),
    ("box_dim", "<u4", MAX_RANK),
    ("element_stride", "<u4", MAX_RANK),
    ("rank", "<u4"),  # less one
    *[(name, "<u4") for name in _CHOICES],  # words, since a check tracks memory by its least write
]
_LISTS: Final = [field[0] for field in _FIELDS if len(field) == 3]  # with one for each dimension
LAYOUT: Final = np.dtype([*_FIELDS, ("spare", "u1", TENSOR_MAP_BYTES - np.dtype(_FIELDS).itemsize)])


def swizzled(addresses: Array, span: int, atom: int = 16) -> Array:
    """Where the bytes that would lie at these addresses of shared memory do lie.

    The pieces of `atom` bytes within each `span` trade places, by the number of their line. A span
    of 0 or of one atom is no swizzle. Whole pointers will do as addresses.
    """
    if span <= atom:
        return addresses
    return np.asarray(addresses ^ (addresses >> _LINE_BITS & span // atom - 1) * atom)


class TensorMap(NamedTuple):
    """Dimensions go innermost first, as coordinates do. `strides`, in bytes, start with the second.

    `swizzle` and `interleave` are in bytes, or 0. `element` is a key of `ELEMENT_BITS`.
    """

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    box: tuple[int, ...]
    element: str
    element_strides: tuple[int, ...] = (1,) * MAX_RANK
    swizzle: int = 0
    interleave: int = 0
    fills_nan: bool = False
    swizzle_atom: int = 16

    @staticmethod
    def row_major(
        address: int, shape: Sequence[int], box: Sequence[int], element: str, swizzle: int = 0
    ) -> TensorMap:
        """Of a dense tensor. Here `shape` and `box` go outermost first, as NumPy has them."""
        extents = tuple(shape[::-1])
        strides = [prod(extents[:at]) * ELEMENT_BITS[element] // 8 for at in range(1, len(shape))]
        return TensorMap(
            address, extents, tuple(strides), tuple(box[::-1]), element, swizzle=swizzle
        )

    @property
    def row_bytes(self) -> int:
        """Of the box's innermost dimension, in global memory."""
        return self.box[0] * ELEMENT_BITS[self.element] // 8

    def flaw(self) -> str:
        """Why the driver's cuTensorMapEncodeTiled would refuse it; empty if it would not."""
        rank = len(self.shape)
        rules = {
            f"its rank must be from 1 to {MAX_RANK}": 1 <= rank <= MAX_RANK,
            "its box must have the rank of its shape": len(self.box) == rank,
            "its extents must be from 1 to 2^32 - 1": all(0 < n < 1 << 32 for n in self.shape),
            f"the extents of its box must be from 1 to {_MAX_BOX_EXTENT}": all(
                0 < extent <= _MAX_BOX_EXTENT for extent in self.box
            ),
            f"its element strides must be from 1 to {_MAX_ELEMENT_STRIDE}": all(
                0 < stride <= _MAX_ELEMENT_STRIDE for stride in self.element_strides[1:rank]
            ),
            f"its address must be a multiple of {ALIGNMENT}": self.address % ALIGNMENT == 0,
            f"its strides must be multiples of {ALIGNMENT} bytes, below 2^40": all(
                stride % ALIGNMENT == 0 and 0 <= stride < 1 << 40 for stride in self.strides
            ),
            "its swizzle must be of 0, 32, 64 or 128 bytes": self.swizzle
            in _CHOICES["swizzle_mode"],
        }
        broken = next((rule for rule, holds in rules.items() if not holds), "")
        if broken or self.interleave:
            return broken
        if self.row_bytes % ALIGNMENT:
            return f"a row of its box must be a multiple of {ALIGNMENT} bytes, not {self.row_bytes}"
        if 0 < self.swizzle < self.row_bytes:
            return f"a row of its box has {self.row_bytes} bytes, more than its swizzle spans"
        return ""

    def encode(self) -> Array:
        """Its 128 bytes. It must have no flaw."""
        record = np.zeros(1, LAYOUT)
        record["global_address"], record["rank"] = self.address, len(self.shape) - 1
        lists = self.strides, self.shape, self.box, self.element_strides
        for name, numbers in zip(_LISTS, lists):
            record[name][0, : len(numbers)] = numbers
        choices = self.element, self.swizzle, self.interleave, self.fills_nan, self.swizzle_atom
        for (name, cases), choice in zip(_CHOICES.items(), choices):
            record[name] = cases.index(choice)
        return record.view(np.uint8)

    @staticmethod
    def decode(data: bytes) -> TensorMap | None:
        """None if these bytes are no tensor map at all."""
        record = np.frombuffer(data, LAYOUT)[0]
        rank = int(record["rank"]) + 1
        if rank > MAX_RANK or any(record[name] >= len(_CHOICES[name]) for name in _CHOICES):
            return None
        element, *modes = [cases[record[name]] for name, cases in _CHOICES.items()]
        strides, shape, box, steps = [tuple(record[name].tolist()) for name in _LISTS]
        address = int(record["global_address"])
        return TensorMap(
            address, shape[:rank], strides[: rank - 1], box[:rank], element, steps, *modes
        )
