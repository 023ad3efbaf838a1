"""A wave's wait counters, and how `s_waitcnt` packs them into one word before gfx12."""

from collections.abc import Mapping

from barrierc.dialects.amdgpu.sync import COUNTERS
from barrierc.ir.tree import Operation

Parts = list[tuple[int, int]]  # the offset and width of each part of a counter, lowest first

# From each generation on. `vm` counts loads, and before gfx10 stores too.
_WAITCNT_FIELDS: dict[int, dict[str, Parts]] = {
    11: {"vm": [(10, 6)], "exp": [(0, 3)], "ds": [(4, 6)]},
    10: {"vm": [(0, 4), (14, 2)], "exp": [(4, 3)], "ds": [(8, 6)]},
    9: {"vm": [(0, 4), (14, 2)], "exp": [(4, 3)], "ds": [(8, 4)]},
    0: {"vm": [(0, 4)], "exp": [(4, 3)], "ds": [(8, 4)]},
}
MOST_STORES = 63  # on `vscnt`, which gfx10 and gfx11 have beside these


def counts_of(wait: Operation, generation: int) -> dict[str, int]:
    """What a `memory_counter_wait` leaves unfinished, by the counters of that generation."""
    stated = {name: wait.get(name) for name in COUNTERS}
    counts = {name: count % (1 << 32) for name, count in stated.items() if count is not None}
    if generation >= 12 or not counts.keys() & {"load", "store"}:
        return counts
    if generation < 10:
        counts["vm"] = counts.pop("load", 0) + counts.pop("store", 0)
    else:  # stores have their own counter; upstream's wait for as many loads does no harm
        counts["vm"] = counts.pop("load", counts.get("store", 0))
    return counts


def _fields(generation: int) -> dict[str, Parts]:
    return _WAITCNT_FIELDS[max(first for first in _WAITCNT_FIELDS if first <= generation)]


def _no_wait(parts: Parts) -> int:
    """A counter's greatest value, which waits for nothing."""
    return (1 << sum(width for _, width in parts)) - 1


def pack_waitcnt(counts: Mapping[str, int], generation: int) -> int:
    bitfield = 0
    for counter, parts in _fields(generation).items():
        count = min(counts.get(counter, _no_wait(parts)), _no_wait(parts))
        for offset, width in parts:
            bitfield |= count % (1 << width) << offset
            count >>= width
    return bitfield


def unpack_waitcnt(bitfield: int, generation: int) -> dict[str, int]:
    """Only the counters that it waits on."""
    counts = {}
    for counter, parts in _fields(generation).items():
        count = 0
        for offset, width in reversed(parts):
            count = count << width | (bitfield >> offset) % (1 << width)
        if count < _no_wait(parts):
            counts[counter] = count
    return counts
