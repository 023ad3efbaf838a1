"""Buffers, their addresses, and the record of who touched each part last."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, TypeVar

from barrierc.check.clocks import GLOBAL, SHARED, Clock
from barrierc.check.values import Datum, Stuck, Unknown
from barrierc.ir.tree import Operation

if TYPE_CHECKING:
    from barrierc.check.threads import Guess, Manner, Thread

T = TypeVar("T")

Span = tuple[Datum, Datum]  # a pointer and a size
Access = tuple[int, int, Operation, "Thread", "Manner"]  # begins with its agent and epoch

UNBOUNDED: Final = 1 << 62
LARGEST_ACCESS: Final = 1 << 20  # bytes; several times any chip's shared memory
LARGEST_KEPT: Final = 1 << 12  # bytes of one access whose value is followed
_MOST_CELLS: Final = 1 << 22
_WIDEST_CELL_BITS: Final = 4
_SHARED_ALIGNMENT: Final = 1024  # the most that a swizzled tile needs
_OTHER_SPACING_BITS: Final = 36


class Crowd:
    """Accesses to one cell, by agent. `cleared` is a clock known to have them all."""

    def __init__(self, accesses: dict[int, Access]) -> None:
        self.accesses = accesses
        self.cleared: Clock | None = None


class Allocation:
    """Its record has a cell for each `1 << shift` bytes, as coarse as the accesses so far allow."""

    def __init__(
        self,
        name: str,
        size: int | None,
        shared: bool = False,
        shape: Sequence[int] = (),
        element_size: int = 0,
    ) -> None:
        self.name = name
        self.low = -UNBOUNDED if size is None and not shared else 0
        self.size = UNBOUNDED if size is None else size
        self.shared = shared
        self.clock = SHARED if shared else GLOBAL
        self.shape = shape
        self.element_size = element_size
        self.views: list[tuple[int, Allocation]] = []  # by offset; these only name its parts
        self.address: int | None = None
        self.shift = _WIDEST_CELL_BITS
        self.writes: dict[int, Access] = {}
        self.reads: dict[int, dict[int, Access]] = {}  # since the last write
        self.values: dict[int, int] = {}
        self.blurred = False  # something was written to it, but it is unknown where
        self.unusual = False  # any of the following is in use
        self.atomic_writes: dict[int, Crowd] = {}
        self.atomic_reads: dict[int, Crowd] = {}
        self.older_reads: dict[int, Crowd] = {}  # plain ones, from before an atomic write
        self.perhaps_written: dict[int, Guess] = {}
        self.objects: dict[int, Datum] = {}  # the barrier or flag at an offset

    def cells(self, start: int, size: int) -> range:
        if size > LARGEST_ACCESS:
            raise Stuck(None, f"an access of {size} bytes to {self.name} is too large to follow")
        bits = start | size
        if bits & (1 << self.shift) - 1:
            self._refine((bits & -bits).bit_length() - 1)
        return range(start >> self.shift, start + size >> self.shift)

    def _refine(self, shift: int) -> None:
        parts, width = 1 << self.shift - shift, 8 << shift
        if parts * (len(self.writes) + sum(map(len, self.reads.values()))) > _MOST_CELLS:
            raise Stuck(None, f"too much of {self.name} is in use to follow it in smaller parts")
        self.shift = shift

        def split(record: dict[int, T]) -> dict[int, T]:
            return {cell * parts + at: each for cell, each in record.items() for at in range(parts)}

        def split_crowds(record: dict[int, Crowd]) -> dict[int, Crowd]:
            return {cell: Crowd(dict(crowd.accesses)) for cell, crowd in split(record).items()}

        self.writes = split(self.writes)
        self.reads = {cell: dict(readers) for cell, readers in split(self.reads).items()}
        self.values = {
            cell: bits >> cell % parts * width & (1 << width) - 1
            for cell, bits in split(self.values).items()
        }
        self.atomic_writes = split_crowds(self.atomic_writes)
        self.atomic_reads = split_crowds(self.atomic_reads)
        self.older_reads = split_crowds(self.older_reads)
        self.perhaps_written = split(self.perhaps_written)

    def bits_at(self, start: int, size: int) -> int | None:
        if not self.values or size > LARGEST_KEPT:
            return None
        bits = 0
        for cell in reversed(self.cells(start, size)):
            part = self.values.get(cell)
            if part is None:
                return None
            bits = bits << (8 << self.shift) | part
        return bits

    def set_bits(self, start: int, size: int, bits: Datum) -> None:
        cells = self.cells(start, size)
        width = 8 << self.shift
        if isinstance(bits, int):
            for cell in cells:
                self.values[cell] = bits & (1 << width) - 1
                bits >>= width
        elif self.values:
            for cell in cells:
                self.values.pop(cell, None)

    def place(self, offset: int) -> str:
        """The element that holds a byte, as the kernel would name it."""
        views = [(at, view) for at, view in self.views if at <= offset < at + view.size]
        if len(views) == 1:
            return views[0][1].place(offset - views[0][0])
        if not self.element_size or not 0 <= offset < self.size:
            return f"byte {offset} of {self.name}"
        rest, indices = offset // self.element_size, []
        for extent in reversed(self.shape[1:]):
            rest, index = divmod(rest, extent)
            indices.append(index)
        subscripts = ", ".join(map(str, [rest, *reversed(indices)]))
        return f"{self.name}[{subscripts}]" if self.shape else self.name


class Window(Allocation):
    """A buffer resource: accesses outside `limit` bytes from `start` are dropped, not faults."""

    def __init__(self, target: Allocation, start: Datum, limit: Datum) -> None:
        super().__init__(target.name, -1)  # so that no access takes the quick path
        self.target = target
        self.start = start
        self.limit = limit

    @staticmethod
    def over(pointer: Datum, limit: Datum) -> Datum:
        target = pointer[0]
        return Window(target, pointer[1], limit) if isinstance(target, Allocation) else target


class AddressSpace:
    """Gives allocations numbers, so that a pointer survives a trip through an integer."""

    def __init__(self) -> None:
        self.nowhere = Allocation("a null or invalid pointer", 0)
        self.nowhere.address = 0
        self.buffers: Sequence[Allocation] = ()  # all but the threads' own
        self.shared: list[Allocation] = []
        self.others: list[Allocation] = []

    def lay_out(self, buffers: Sequence[Allocation]) -> None:
        """Descriptors have few bits for a shared address, so these lie close together."""
        self.buffers = buffers
        shared = [each for each in buffers if each.shared]
        self.shared = sorted(shared, key=lambda each: each.size == UNBOUNDED)
        address = _SHARED_ALIGNMENT
        for allocation in self.shared:
            allocation.address = address
            address += (allocation.size // _SHARED_ALIGNMENT + 1) * _SHARED_ALIGNMENT

    def address_of(self, pointer: Datum) -> Datum:
        allocation = pointer[0]
        if isinstance(allocation, Unknown):
            return allocation
        if isinstance(allocation, Window):
            return self.address_of((allocation.target, allocation.start + pointer[1]))
        if allocation.address is None:
            self.others.append(allocation)
            allocation.address = len(self.others) << _OTHER_SPACING_BITS
        return allocation.address + pointer[1]

    def pointer_to(self, address: Datum) -> Datum:
        if isinstance(address, Unknown):
            return address
        index = address + (1 << _OTHER_SPACING_BITS - 1) >> _OTHER_SPACING_BITS
        if 0 < index <= len(self.others):
            return self.others[index - 1], address - (index << _OTHER_SPACING_BITS)
        for allocation in reversed(self.shared) if address < 1 << 31 else ():
            if allocation.address is not None and allocation.address <= address:
                return allocation, address - allocation.address
        return self.nowhere, address
