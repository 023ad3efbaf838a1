"""What a run tells whoever watches it. The race detector is a monitor; this one ignores it all."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Final, NamedTuple

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Cause, Finding
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import Datum

if TYPE_CHECKING:
    from barrierc.simulator.memory.allocations import Allocation, Cells
    from barrierc.simulator.runtime.lanes import Lanes
    from barrierc.simulator.runtime.workgroup import Workgroup
    from barrierc.simulator.sync.clocks import Bank

# The kinds of synchronization event.
ARRIVE: Final = "arrive"
WAIT: Final = "wait"  # ends when its phase does
FLIP: Final = "flip"
DONE: Final = "done"  # a wait for copies
BLOCKED: Final = "blocked"


class Transfer(NamedTuple):
    """Asynchronous work, done in the name of an agent of `bank`: `column`, or else the issuer's."""

    bank: Bank
    column: int | None = None


class AccessFlags(NamedTuple):
    """How an access differs from a plain one. `scope` is an atomic's; a `silent` one is unseen."""

    scope: int | None = None
    transfer: Transfer | None = None
    silent: bool = False
    is_volatile: bool = False  # it races with plain accesses, but not with atomic ones


PLAIN: Final = AccessFlags()


class Doubt(NamedTuple):
    """Unknown data decides whether an access happens (`is_branch`), or where.

    `is_ghost` marks the rows that happen only for other data than the sample.
    """

    op: Operation
    cause: Cause
    is_ghost: Array
    is_branch: bool


class Access(NamedTuple):
    """`size` bytes at each position. `data` is None for a read; a write has yet to store it."""

    allocation: Allocation
    threads: Array
    positions: Array
    cells: Cells
    size: int
    flags: AccessFlags
    data: Datum
    doubt: Doubt | None


ANY_DATA: Final = object()  # for a write whose bytes are like no others


class Monitor:
    """Without an active one, a run keeps no clocks, and unwritten memory is zero."""

    is_active = False

    def access(self, lanes: Lanes, access: Access) -> None:
        """Of shared or global memory."""

    def fully_synchronized(self, workgroup: Workgroup) -> None:
        """Each of its threads now knows all that the others have done to shared memory."""

    def event(self, lanes: Lanes, threads: Array, kind: str, phase: Hashable, text: str) -> None:
        """`phase` ties the arrivals at a barrier, its flip and its waits together."""

    def found(self, finding: Finding, lanes: Lanes, threads: Array) -> None:
        """A finding shows in these threads."""
