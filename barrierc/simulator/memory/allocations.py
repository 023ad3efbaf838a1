"""Buffers and their contents."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Final

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.simulator.budget import Budget
from barrierc.simulator.faults import Undecided, Unsupported
from barrierc.simulator.values.numbers import UNSIGNED, Array, DType
from barrierc.simulator.values.unknown import Bounds, Codes, Datum, codes_of, marked, sample_of

WIDEST_UNIT: Final = 16  # bytes that are moved, and tracked, as one
MARGIN: Final = 1 << 16  # how far before its start a buffer of unknown size may be used
_PAGE_BITS: Final = 16
_SAMPLE_PERIOD: Final = 16 * 65521
_UNITS: Final[dict[int, DType]] = {**UNSIGNED, WIDEST_UNIT: np.dtype("V16")}


@dataclass(eq=False)
class Buffer:
    """What a kernel declares or is given. A shared or private one has many allocations.

    `size` is None if nobody has stated it. `shape` and `element_size` serve only to name its parts.
    Its bytes start as zeros, or as a sample of unknown data, with the code `initial_code`.
    """

    name: str
    size: int | None
    memory: str = Memory.GLOBAL
    shape: Sequence[int] = ()
    element_size: int = 0
    initial_code: int = 0
    sample: Array | None = None
    contents: Array | None = None  # bytes; in global memory they are changed in place
    content_codes: Array | None = None  # where some of `contents` is only a sample
    number: int = 0
    address: int = 0  # within shared memory
    views: list[tuple[int, Buffer]] = field(default_factory=list)  # named parts, by offset

    def place(self, offset: int) -> str:
        """The element that holds a byte, as the kernel would name it."""
        views = [(at, view) for at, view in self.views if 0 <= offset - at < (view.size or 0)]
        if len(views) == 1:
            return views[0][1].place(offset - views[0][0])
        if not self.element_size or not 0 <= offset < (self.size or 0):
            return f"byte {offset} of {self.name}"
        rest, indices = offset // self.element_size, []
        for extent in reversed(self.shape[1:]):
            rest, index = divmod(rest, extent)
            indices.append(index)
        subscripts = ", ".join(map(str, [rest, *reversed(indices)]))
        return f"{self.name}[{subscripts}]" if self.shape else self.name


@cache
def sample_contents(seed: int) -> Array:
    """Bytes that are moderate numbers in every float type, so that no NaN hides the data."""
    random = np.random.default_rng(seed).integers(0, 1 << 16, _SAMPLE_PERIOD // 2, np.uint16)
    return np.asarray(random & 0x87BF | 0x3800).view(np.uint8)


class Cells:
    """Where `size` bytes at each of some positions lie, counted in the widest unit that fits."""

    __slots__ = ("indices", "unit")

    def __init__(self, positions: Array, size: int, widest: int = WIDEST_UNIT) -> None:
        bits = int(np.bitwise_or.reduce(positions)) | size | widest
        self.unit = unit = bits & -bits
        first = positions >> unit.bit_length() - 1 if unit > 1 else positions
        self.indices: Array = (
            first[:, None] if size == unit else first[:, None] + _steps(size // unit)
        )


@cache
def _steps(count: int) -> Array:
    return np.arange(count)


class Allocation:
    """The bytes of a buffer, each with the code that says why it is unknown.

    A position is an offset plus `origin`, or for private memory plus the thread's share. Only the
    pages that are used get filled, so a large buffer costs what the kernel touches of it.
    """

    def __init__(self, buffer: Buffer, budget: Budget, copies: int = 1) -> None:
        self.buffer = buffer
        self.budget = budget
        self.is_private = buffer.memory == Memory.PRIVATE
        self.is_shared = buffer.memory in (Memory.SHARED, Memory.TENSOR)
        self.origin = MARGIN if buffer.size is None and not self.is_shared else 0
        self.stride = -(-(buffer.size or 0) // WIDEST_UNIT) * WIDEST_UNIT
        self.capacity = None if buffer.size is None else self.stride * copies
        self.data: Array = np.zeros(0, np.uint8)
        self.codes: Codes = buffer.initial_code
        self.fresh_code = buffer.initial_code  # of the pages that are not yet filled
        self.sample = buffer.sample
        self._filled = bytearray()
        self._ranges: Array | None = None  # the size, low and high of an integer at each position
        self.objects: dict[int, Any] = {}  # the barrier or flag at a position
        self.guard: Callable[[Any, Array, int], None] | None = None  # vets each access as data
        self.is_written = False
        self.is_blurred = False  # it was written somewhere that is not known
        self.read_anywhere: Undecided | None = None
        self.shadow: Any = None  # the monitor's
        if buffer.contents is not None:
            self.data = self._for_each_copy(buffer.contents, copies)
            if buffer.content_codes is not None:
                self.codes = self._for_each_copy(buffer.content_codes, copies)
            self._filled = bytearray(b"\1") * ((len(self.data) >> _PAGE_BITS) + 1)

    def _for_each_copy(self, array: Array, copies: int) -> Array:
        is_copied = self.is_private or self.is_shared
        return np.tile(extended(array, self.stride), copies) if is_copied else array

    def copy(self, budget: Budget) -> Allocation:
        """With the same contents, as another launch would find them."""
        twin = Allocation(self.buffer, budget)
        twin.take_contents(self)
        return twin

    def take_contents(self, other: Allocation) -> None:
        has_array = other.codes.__class__ is not int
        self.data, self._filled = np.zeros(len(other.data), np.uint8), other._filled.copy()
        self.codes = np.zeros(len(other.data), np.uint8) if has_array else other.codes
        self.fresh_code = other.fresh_code
        for page in np.flatnonzero(np.frombuffer(bytes(self._filled), np.uint8)).tolist():
            part = slice(page << _PAGE_BITS, page + 1 << _PAGE_BITS)
            self.data[part] = other.data[part]
            if has_array:
                self.codes[part] = other.codes[part]

    def forget_contents(self, code: int) -> None:
        """Any of its bytes may have been written with anything."""
        self.codes = self.fresh_code = code

    def begin_launch(self) -> None:
        """Forget how earlier launches used it."""
        self.shadow = self.read_anywhere = None
        self.is_written = self.is_blurred = False
        self.objects = {}

    def place(self, position: int) -> str:
        return self.buffer.place(
            position % self.stride if self.is_private else position - self.origin
        )

    def reach(self, start: int, end: int) -> None:
        """Make the positions from `start` up to `end` ready for use."""
        if start < 0:
            raise Unsupported(f"{self.buffer.name} is used far before its start", "give its size")
        if end > len(self.data):
            self._grow(end)
        page, end_page = start >> _PAGE_BITS, (end - 1 >> _PAGE_BITS) + 1
        while (page := self._filled.find(0, page, end_page)) >= 0:
            self._fill(page)

    def _grow(self, end: int) -> None:
        pages = (max(end, 2 * len(self.data)) >> _PAGE_BITS) + 1
        length = min(pages << _PAGE_BITS, self.capacity or pages << _PAGE_BITS)
        self.budget.reserve(self.buffer.name, length)
        self._filled.extend(bytes(pages - len(self._filled)))
        self.data = extended(self.data, length)
        if self.codes.__class__ is not int:
            self.codes = extended(self.codes, length)
        self._ranges = None

    def _fill(self, page: int) -> None:
        self._filled[page] = 1
        start, sample = page << _PAGE_BITS, self.sample
        part = slice(start, min(start + (1 << _PAGE_BITS), len(self.data)))
        if not self.is_shared and not self.is_private:
            self.budget.hold(part.stop - start)
        if sample is not None:
            phase = start + self.buffer.number * 7919 * WIDEST_UNIT  # so that buffers differ
            self.data[part] = sample.take(np.arange(phase, phase + part.stop - start), mode="wrap")
        if self.codes.__class__ is not int:
            self.codes[part] = self.fresh_code

    def filled_bytes(self) -> int:
        return min(self._filled.count(1) << _PAGE_BITS, len(self.data))

    def code_array(self) -> Array:
        if self.codes.__class__ is int:
            code, self.codes = self.codes, np.zeros(len(self.data), np.uint8)
            if code:
                for page in np.flatnonzero(np.frombuffer(bytes(self._filled), np.uint8)):
                    self.codes[page << _PAGE_BITS : page + 1 << _PAGE_BITS] = code
        codes: Array = self.codes
        return codes

    def get(self, cells: Cells) -> Datum:
        """A row of bytes for each position."""
        data = _in_units(self.data, cells.unit).take(cells.indices).view(np.uint8)
        codes = self.codes
        if codes.__class__ is not int:
            codes = _in_units(codes, cells.unit).take(cells.indices).view(np.uint8)
        return marked(data, codes)

    def set(self, cells: Cells, rows: Datum) -> None:
        data, codes = sample_of(rows), codes_of(rows)
        self.is_written = True
        _scatter(self.data, cells, data)
        if codes.__class__ is not int:
            _scatter(self.code_array(), cells, codes)
        elif self.codes.__class__ is not int or self.codes != codes:
            _scatter(self.code_array(), cells, np.full((1, data.shape[1]), codes, np.uint8))
        if self._ranges is not None:
            self.forget_bounds(cells.indices.reshape(-1, 1) * cells.unit + _steps(cells.unit))

    def set_bounds(self, positions: Array, size: int, bounds: Bounds) -> None:
        """Remember the range of aligned integers, which unoptimized code keeps in variables."""
        if (self.is_private or self.is_shared) and not (positions % size).any():
            if self._ranges is None:
                self._ranges = np.zeros((3, len(self.data)), np.int64)
            self._ranges[0, positions] = size
            self._ranges[1, positions], self._ranges[2, positions] = bounds

    def get_bounds(self, positions: Array, size: int) -> Bounds | None:
        if self._ranges is None:
            return None
        sizes, low, high = self._ranges[:, positions]
        half = 1 << 8 * size >> 1
        return np.where(sizes == size, low, -half), np.where(sizes == size, high, half - 1)

    def forget_bounds(self, positions: Array) -> None:
        if self._ranges is not None:
            for size in UNSIGNED:
                starts = positions & -size
                self._ranges[0, starts[self._ranges[0, starts] == size]] = 0


def extended(array: Array, length: int) -> Array:
    """With zeros at its end, which take no memory until they are written."""
    longer = np.zeros(length, array.dtype)
    longer[: len(array)] = array
    return longer


def _in_units(array: Array, unit: int) -> Array:
    rest = len(array) % unit
    return (array[:-rest] if rest else array).view(_UNITS[unit])


def _scatter(array: Array, cells: Cells, rows: Array) -> None:
    _in_units(array, cells.unit)[cells.indices] = np.ascontiguousarray(rows).view(
        _UNITS[cells.unit]
    )
