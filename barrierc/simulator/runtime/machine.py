"""What all workgroups of one launch share, and what the launch has found so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, Final, NoReturn

import numpy as np

from barrierc.analysis.kernels import Extent
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import (
    MISUSE,
    RACE,
    UNINITIALIZED,
    Acceptance,
    Finding,
    Halt,
    Label,
    Undecided,
    Unsupported,
)
from barrierc.simulator.launch import KernelStart, Launch
from barrierc.simulator.memory.address_space import OWN_BUFFERS, AddressSpace
from barrierc.simulator.memory.allocations import Allocation, Buffer
from barrierc.simulator.memory.declarations import Declarations
from barrierc.simulator.monitor import Access, Monitor
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.memo import Memo
from barrierc.simulator.sync.streams import Streams
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import GARBAGE, GARBAGE_IN_SAMPLE, PERHAPS_GARBAGE

if TYPE_CHECKING:
    from barrierc.simulator.runtime.program import Program
    from barrierc.simulator.sync.clocks import Bank
    from barrierc.simulator.sync.schedules import Turns

_MOST_GAPS: Final = 4
_GUARDED: Final = "what is written only under an unknown branch is read only where it was written"


def _refuse_start(start: KernelStart) -> None:
    raise Unsupported("a kernel that launches another is not modelled")


class Machine:
    """`write` takes what the kernel prints."""

    program: Program
    cancel_cluster: Callable[[], Extent | None]  # gives the origin of one that will now not start

    def __init__(
        self,
        launch: Launch,
        addresses: AddressSpace,
        monitor: Monitor,
        write: Callable[[bytes], object] = len,
    ) -> None:
        self.launch = launch
        self.addresses = addresses
        self.budget = addresses.budget
        self.monitor = monitor
        self.write = write
        self.buffers = Declarations(launch, addresses, monitor.is_active)
        self.bindings: dict[int, Buffer] = {}  # SPIR-V's, as far as the user gave them
        self.push_constants: Sequence[int | float | None] = ()
        self.start_kernel: Callable[[KernelStart], None] = _refuse_start  # for host code
        self.streams = Streams()
        self.on_use: Callable[[Operation, Buffer, bool], None] | None = None  # True for a write
        self.memo = Memo()
        self.banks: list[Bank] = []
        self.time = 0  # counts accesses and arrivals
        self.changes = 0  # to anything that a thread could be polling
        self.objects: dict[Hashable, Any] = {}  # whatever models share between workgroups
        self.on_access: dict[Callable[[Lanes, Access], None], None] = {}  # told after the monitor
        self.on_end: list[Callable[[], None]] = []

        self.findings: dict[Hashable, Finding] = {}  # by cause; several causes may share one
        self.gaps: dict[Hashable, Finding] = {}
        self.warnings: dict[Hashable, Finding] = {}
        self.assumptions: dict[str, None] = {}
        self.acceptances: Sequence[Acceptance] = ()
        self.accepted: dict[Hashable, Finding] = {}
        self.first_to_leave_buffer: Extent | None = None  # of the workgroups, in global memory
        self.awaits_others = False  # some workgroup could not go on until another had started
        self.has_run_all = False  # every workgroup of the grid has ended
        self.has_halted = False
        self.has_lost_threads = False  # some could not be followed, so a standstill means nothing

        # Where this run may not speak for all others
        self.allows_unknown = False  # an op without a model may give an unknown result
        self.reads_workgroup_id = [False] * 3  # by axis
        self.is_steered_by_data = False
        self.relies_on_samples = False  # stores of unknown data were let pass as the same bits
        self.depends_on_order = False  # of its atomics
        self.polls_global_memory = False
        self.turns: Turns | None = None
        self.clears_flags = False  # what an atomic finds undescribed in global memory is 0
        self.is_eager = False  # polls see the newest state that they may, and not the oldest
        self.unrepeated_polls = 0  # that failed although they might have succeeded

        self.wild_read: Undecided | None = None
        self.garbage_sources: dict[int, Allocation] = {}  # by code
        self.empty_copies: dict[Allocation, Operation] = {}  # by what they were aimed at
        self._garbage_uses: dict[int, Operation] = {}

    def tick(self) -> int:
        self.time += 1
        return self.time

    def assume(self, assumption: str) -> None:
        self.assumptions[assumption] = None

    def find(self, cause: Hashable, finding: Finding, lanes: Lanes, threads: Array) -> None:
        """Report a finding, unless its cause has been reported."""
        if not self.accepts(finding) and cause not in self.findings:
            if any(lanes.workgroup.id) and str(lanes.workgroup) not in finding.message:
                finding.message += f", in {lanes.workgroup}"
            self.findings[cause] = finding
            self.monitor.found(finding, lanes, threads)

    def accepts(self, finding: Finding) -> bool:
        """One that the user knows of is set aside, so that no other is taken for its like."""
        is_accepted = bool(self.acceptances) and finding.is_among(self.acceptances)
        if is_accepted:
            self.accepted.setdefault(finding.key, finding)
        return is_accepted

    def halt(self, finding: Finding, lanes: Lanes, threads: Array) -> NoReturn:
        if lanes.speculation is not None:
            raise Undecided(f"whether {finding.message}", lanes.speculation.cause)
        self.find(finding, finding, lanes, threads)
        if finding not in self.findings:
            message = f"nothing can be checked past the accepted {finding.kind}"
            self.leave_gap(Unsupported(message, op=lanes.op))
        raise Halt

    def misuse(self, lanes: Lanes, message: str, help: str = "", *labels: Label) -> NoReturn:
        self.halt(
            Finding(MISUSE, message, [(lanes.op, ""), *labels], help), lanes, lanes.threads[:1]
        )

    def leave_gap(self, reason: Unsupported) -> None:
        op, cause = reason.op or self.launch.kernel, reason.cause
        if (cause or op) not in self.gaps and len(self.gaps) < _MOST_GAPS:
            self.gaps[cause or op] = reason.as_finding(op)

    def is_past_shared_memory(self, address: int) -> bool:
        """An AMD chip drops such an access, and compilers mask lanes by sending them there."""
        size = self.launch.chip.max_shared_bytes
        return self.launch.lockstep and 0 < size <= address % (1 << 32) and address > -size

    def note_garbage(self, lanes: Lanes, threads: Array, codes: Array) -> None:
        """Each of these threads uses a value with this code."""
        speculation = lanes.speculation
        is_real = np.ones(len(threads), bool)
        if speculation is not None:
            is_real = ~speculation.is_ghost[threads] & (not speculation.cause.advice)
        for code in np.unique(codes[is_real & (codes >= GARBAGE_IN_SAMPLE)]).tolist():
            self._garbage_uses.setdefault(code, lanes.op)
        doubtful = codes[(codes == PERHAPS_GARBAGE) | (~is_real & (codes > PERHAPS_GARBAGE))]
        if len(doubtful) and speculation is not None and doubtful.max() < GARBAGE:
            self.assume(_GUARDED)
        elif len(doubtful):
            cause = speculation.cause if speculation else self.addresses.causes[PERHAPS_GARBAGE]
            self.leave_gap(Undecided("whether this value was ever written", cause, lanes.op))

    def conclude(self) -> None:
        """Tell what only the end of the run shows."""
        for conclude in self.on_end:
            conclude()
        for allocation in self.addresses.allocations.values():
            doubt = allocation.read_anywhere
            if doubt is not None and allocation.is_written:
                self.leave_gap(doubt)
        if self.wild_read is not None:
            self.assume(OWN_BUFFERS)
        if self.has_halted:
            return
        for code, use in self._garbage_uses.items():
            self._report_garbage(code, (use, "the value is used here"))
        # Reads of a tile whose only copy was switched off are no padding, be they used or not.
        for code, source in self.garbage_sources.items():
            if source in self.empty_copies and not source.is_written:
                self._report_garbage(code, (self.empty_copies[source], "this copies nothing"))

    def _report_garbage(self, code: int, label: Label) -> None:
        """A race, or a write that went astray, explains it better."""
        cause, source = self.addresses.causes[code], self.garbage_sources.get(code)
        if source is not None and (source.is_blurred or (RACE, source.buffer) in self.findings):
            return
        if cause.op is None:
            message, labels = f"this uses {cause.source}", [(label[0], "")]
        else:
            message = f"{cause.source}, which nothing has written"
            labels = [(cause.op, ""), label]
        help = "shared memory holds garbage when a workgroup starts"
        key = UNINITIALIZED, source and source.buffer
        if not self.accepts(finding := Finding(UNINITIALIZED, message, labels, help)):
            self.findings.setdefault(key, finding).add_place(cause.op or label[0], "likewise here")
