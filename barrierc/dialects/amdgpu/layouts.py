"""The bit layouts of gfx1250: a TDM descriptor, and the state of a barrier in LDS.

The lowering packs values by these tables, and whatever decodes or checks one reads them too.
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.hints import NamedTuple

WORD = 32


class Encoding(NamedTuple):
    """A field stores `(value >> shift) - bias`, or with `logarithm`, `log2(value) - bias`."""

    bias: int = 0
    shift: int = 0
    logarithm: bool = False

    def decode(self, stored: int) -> int:
        return 1 << stored + self.bias if self.logarithm else stored + self.bias << self.shift

    def encode(self, value: int) -> int:
        return (value.bit_length() - 1 if self.logarithm else value >> self.shift) - self.bias


class Field(NamedTuple):
    """`offset` counts bits from the start of the group, so a field may straddle two words.

    `modes` lists the descriptors that have it, where not all do. `most` is the hardware's limit,
    where that is less than what the bits can hold.
    """

    name: str
    group: int
    offset: int
    width: int
    summary: str
    encoding: Encoding = Encoding()
    modes: tuple[str, ...] = ()
    most: int | None = None

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1

    def limits(self) -> tuple[int, int]:
        return self.encoding.decode(0), self.most or self.encoding.decode(self.mask)

    def fault(self, value: int) -> str:
        """Why the field cannot hold this value; empty if it can."""
        least, most = self.limits()
        if least <= value <= most and self.encoding.decode(self.encoding.encode(value)) == value:
            return ""
        kind = "a power of two " if self.encoding.logarithm else ""
        kind = f"a multiple of {1 << self.encoding.shift} " if self.encoding.shift else kind
        return f"must be {kind}from {least} to {most}, but is {value}"

    def capacity(self) -> str:
        """A help line to go with a `fault`."""
        order = "; dimension 0 is the last entry of each list" if self.name[-1].isdigit() else ""
        return f"the descriptor has {self.width} bits for {self.summary}{order}"

    def places(self) -> list[tuple[int, int, int]]:
        """For each word that holds a part, from the low part up: the word, high bit and low bit."""
        last = self.offset + self.width - 1
        return [
            (word, min(last - word * WORD, WORD - 1), max(self.offset - word * WORD, 0))
            for word in range(self.offset // WORD, last // WORD + 1)
        ]

    def read(self, words: Sequence[int]) -> int:
        """The field's value, given the words of its group."""
        bits = sum((word % (1 << WORD)) << at * WORD for at, word in enumerate(words))
        return self.encoding.decode(bits >> self.offset & self.mask)


def _at(word: int, bit: int = 0) -> int:
    return word * WORD + bit


def _by_name(*fields: Field) -> dict[str, Field]:
    return {field.name: field for field in fields}


# A descriptor copies a tile once, or `iteration_count` times, or gathers rows.
TILED, ITERATING, GATHER = "tiled", "iterating", "gather"
GROUP_WORDS = (4, 8, 4, 4)
MAX_RANK = {TILED: 5, ITERATING: 3, GATHER: 2}
VALID, DESCRIPTOR_TYPE = 1, 2  # the fixed contents of the fields `valid` and `type`

_ONCE, _AGAIN, _ROWS, _TILES = (TILED,), (ITERATING,), (GATHER,), (TILED, ITERATING)
_LESS_ONE, _LOG2 = Encoding(bias=1), Encoding(logarithm=True)
_LOG2_LESS_ONE, _EIGHTHS = Encoding(bias=1, logarithm=True), Encoding(shift=3)

# Dimension 0 is the innermost, and `strideN` steps along dimension N + 1. Sizes, strides and steps
# count elements. In a gather, groups 2 and 3 hold the row indices, the first in the lowest bits.
DESCRIPTOR = _by_name(
    Field("valid", 0, _at(0), 2, "1 for a descriptor in use"),
    Field("wide_indices", 0, _at(0, 30), 1, "1 for i32 row indices, 0 for i16", modes=_ROWS),
    Field("gather", 0, _at(0, 31), 1, "whether it gathers rows"),
    Field("lds_address", 0, _at(1), 32, "the tile's byte address in LDS"),
    Field("global_address", 0, _at(2), 57, "the tile's byte address in global memory"),
    Field("type", 0, _at(3, 30), 2, "2 for a TDM descriptor"),
    Field("workgroup_mask", 1, _at(0), 16, "the workgroups of the cluster that get the tile"),
    Field("element_size", 1, _at(0, 16), 2, "the bytes in an element", _LOG2),
    Field("arrives", 1, _at(0, 18), 1, "whether it arrives at a barrier when done"),
    Field("iterates", 1, _at(0, 19), 1, "whether it repeats the copy"),
    Field("pads", 1, _at(0, 20), 1, "whether it leaves gaps in LDS"),
    Field("early_timeout", 1, _at(0, 21), 1, "whether a multicast skips late workgroups"),
    Field("pad_interval", 1, _at(0, 22), 3, "the distance between gaps", _LOG2_LESS_ONE),
    Field("pad_amount", 1, _at(0, 25), 7, "the size of a gap", _LESS_ONE),
    Field("barrier_address", 1, _at(1), 16, "the barrier's byte address in LDS", _EIGHTHS),
    Field("tensor_dim0", 1, _at(1, 16), 32, "the tensor's extent in dimension 0"),
    Field("tensor_dim1", 1, _at(2, 16), 32, "the tensor's extent in dimension 1"),
    Field("tile_dim0", 1, _at(3, 16), 16, "the tile's extent in dimension 0"),
    Field("tile_dim1", 1, _at(4), 16, "the tile's extent in dimension 1", modes=_TILES),
    Field("row_count", 1, _at(4), 16, "the number of row indices", modes=_ROWS),
    Field("tile_dim2", 1, _at(4, 16), 16, "the tile's extent in dimension 2", modes=_TILES),
    Field("stride0", 1, _at(5), 48, "the stride of dimension 1"),
    Field("stride1", 1, _at(6, 16), 48, "the stride of dimension 2", modes=_TILES),
    Field("tensor_dim2", 2, _at(0), 32, "the tensor's extent in dimension 2", modes=_TILES),
    Field("tensor_dim3", 2, _at(1), 32, "the tensor's extent in dimension 3", modes=_ONCE),
    Field("stride2", 2, _at(2), 48, "the stride of dimension 3", modes=_ONCE),
    Field("tile_dim3", 2, _at(3, 16), 16, "the tile's extent in dimension 3", modes=_ONCE),
    Field("lds_increment", 2, _at(1), 32, "the step in LDS between copies", modes=_AGAIN),
    Field("global_increment", 2, _at(2), 48, "the global step between copies", modes=_AGAIN),
    Field("iteration_count", 2, _at(3, 16), 16, "the number of copies", _LESS_ONE, _AGAIN, 256),
    Field("stride3", 3, _at(0), 48, "the stride of dimension 4", modes=_ONCE),
    Field("tensor_dim4", 3, _at(1, 16), 32, "the tensor's extent in dimension 4", modes=_ONCE),
    Field("tile_dim4", 3, _at(2, 16), 16, "the tile's extent in dimension 4", modes=_ONCE),
)
# Fields that mean nothing unless another is set.
SWITCHED_BY = {"pad_interval": "pads", "pad_amount": "pads", "barrier_address": "arrives"}


def row_fields(count: int, width: int) -> list[Field]:
    """Where a gather's row indices lie, as many of `count` as there is room for."""
    places = [(group, at) for group in (2, 3) for at in range(0, GROUP_WORDS[group] * WORD, width)]
    return [
        Field(f"row{row}", group, offset, width, "a row index", modes=_ROWS)
        for row, (group, offset) in enumerate(places[:count])
    ]


def fields_of(mode: str) -> list[Field]:
    """The fields of one kind of descriptor, by group and then from the lowest bit up."""
    return [field for field in DESCRIPTOR.values() if not field.modes or mode in field.modes]


def mode_of(groups: Sequence[Sequence[int]]) -> str:
    """Which kind of descriptor these words are."""
    if DESCRIPTOR["gather"].read(groups[0]):
        return GATHER
    return ITERATING if DESCRIPTOR["iterates"].read(groups[1]) else TILED


def decode(groups: Sequence[Sequence[int]]) -> dict[str, int]:
    """The value of each field that a descriptor has, given the words of its four groups."""
    return {field.name: field.read(groups[field.group]) for field in fields_of(mode_of(groups))}


# An arrival lowers the pending count. One that would take it below 0 reloads it from the initial
# count instead, and lowers the phase, which wraps. So both counts are one less than the arrivals.
BARRIER_STATE = _by_name(
    Field("pending_count", 0, _at(0), 29, "how many more arrivals leave the phase as it is"),
    Field("phase", 0, _at(0, 29), 3, "the phase, which counts down"),
    Field("phase_parity", 0, _at(0, 29), 1, "the phase's lowest bit"),
    Field("init_count", 0, _at(1), 32, "what the pending count restarts from"),
)
PARTICIPANTS = BARRIER_STATE["pending_count"]._replace(name="participants", encoding=_LESS_ONE)
