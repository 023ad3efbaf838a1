"""Decides whether two accesses that look unordered are a race, and tells it once per cause."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Final

from barrierc.check.allocations import Access, Allocation
from barrierc.check.clocks import EXECUTION, epoch_in
from barrierc.check.report import (
    MISUSE,
    PROXY_FENCE,
    RACE,
    UNINITIALIZED,
    Finding,
    Label,
    Place,
)
from barrierc.check.threads import FENCED, Thread
from barrierc.check.values import Undecided
from barrierc.ir.tree import Operation

RESERVED: Final = FENCED - 1  # the agent that holds the bytes of a live mbarrier, for ever
_MOST_PLACES: Final = 12
_ADD_PROXY_FENCE: Final = "put nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>} between the two"


def suspect(
    allocation: Allocation, cell: int, earlier: Access, did: str, later: Access, does: str
) -> None:
    agent, epoch, first_op, first, first_manner = earlier
    _, _, op, t, manner = later
    machine = t.machine
    if t.knows(agent, epoch, allocation.clock) or (RACE, first_op, op) in machine.causes:
        return
    transfer = first_manner.transfer
    if transfer is not None and transfer.precedes(t, manner.transfer, did == does):
        return
    place = allocation.place(cell << allocation.shift)
    did, does = [
        f"atomically {verb}" if each.atomic else verb
        for verb, each in ((did, first_manner), (does, manner))
    ]
    labels = [(op, f"{_doer(later)} {does} it"), (first_op, f"{_doer(earlier)} {did} it")]
    if agent == RESERVED:
        labels[1] = (first_op, f"{first} initializes the mbarrier")
        message = f"{place} is a live mbarrier, but is accessed as data"
        help = "end its life with nvvm.mbarrier.inval first"
        machine.find((MISUSE, first_op), Finding(MISUSE, message, labels, help), t)
        return
    guesses = [each for each in (first_manner.guess, manner.guess) if each is not None]
    if guesses and (len(guesses) == 2 or guesses[0].cause.advice):
        what = f"whether {_doer(later)} and {_doer(earlier)} race on {place}"
        machine.leave_gap(Undecided(op, what, guesses[0].cause))
        return
    labels += [(guess.op, "given data that takes this branch") for guess in guesses]
    edge, more, help = _missing_edge(allocation, earlier, later)
    message = f"{_doer(later)} {does} {place}, which {_doer(earlier)} {did}: {edge}"
    finding = Finding(RACE, message, labels + more, help)
    _report_race(allocation, earlier, later, finding)


def _doer(access: Access) -> str:
    _, _, _, t, manner = access
    return str(t) if manner.transfer is None else manner.transfer.name


def _missing_edge(
    allocation: Allocation, earlier: Access, later: Access
) -> tuple[str, list[Label], str]:
    agent, epoch, _, first, manner = earlier
    t = later[3]
    if manner.transfer is not None:
        return manner.transfer.why_pending(t)
    labels = [] if t.last_sync is None else [(t.last_sync, f"{t} last synchronized here")]
    if manner.narrow or later[4].narrow:
        return "an atomic's scope leaves out the other thread", [], "use workgroup scope"
    if t.knows(agent, epoch, EXECUTION):
        memory = "shared" if allocation.shared else "global"
        edge = f"the threads synchronize in between, but that does not order {memory} memory"
        if epoch_in(t.unacquired.clocks[allocation.clock], agent) >= epoch:
            return edge, labels, f"{first} releases it, but {t} lacks an acquire"
        return edge, labels, f"{first} lacks a release of {memory} memory that reaches {t}"
    if later[4].transfer is not None:
        help = "order the access before the copy starts, or after a wait for it and then a barrier"
        return "nothing orders the two", labels, help
    help = "put a barrier, or an arrival and a wait, between them"
    if first.warp is t.warp and not t.machine.lockstep:
        help = f"put a barrier between them; the lanes of a {t.warp.noun} need not run in step"
    return "no barrier orders the two", labels, help


def _report_race(allocation: Allocation, earlier: Access, later: Access, finding: Finding) -> None:
    """Races have one cause if they share an op and a buffer, or follow the same synchronization."""
    first_op, op, t = earlier[2], later[2], later[3]
    machine = t.machine
    causes: list[Hashable] = [(RACE, allocation, first_op), (RACE, allocation, op)]
    causes.append((RACE, "after", t.last_sync or allocation))
    reported = next((machine.causes[each] for each in causes if each in machine.causes), None)
    if reported is None:
        if machine.timeline is not None:
            marks = []
            for _, epoch, each, thread, manner in (earlier, later):
                lane = str(thread.warp) if manner.transfer is None else manner.transfer.engine.name
                anchor = manner.transfer or epoch
                marks.append(machine.timeline.mark(lane, each.location, RACE, anchor))
            marks[0].rival = marks[1]
        machine.find(causes[0], finding)
    else:
        for each in (op, first_op):
            _add_place(reported, each, f"this access to {allocation.name} races likewise")
    for cause in (*causes, (RACE, first_op, op), (RACE, allocation)):
        machine.causes.setdefault(cause, reported or finding)


def _add_place(finding: Finding, op: Operation, label: str) -> None:
    is_new = all(
        place.location.resolved() is not op.location.resolved() for place in finding.places
    )
    if is_new and len(finding.places) < _MOST_PLACES:
        finding.places.append(Place(op.location, label))


def report_with(t: Thread, cause: Hashable, op: Operation, finding: Finding) -> None:
    """Report a finding at `op`, or add the op to the one that has the same cause."""
    machine = t.machine
    machine.find(cause, finding, t)
    _add_place(machine.causes[cause], op, "likewise here")
    machine.causes[finding.kind, op] = machine.causes[cause]


def read_unwritten(allocation: Allocation, cell: int, access: Access) -> None:
    """Whether this is a race instead, only a later write can show; so it is told at the end."""
    _, _, op, t, manner = access
    machine = t.machine
    if (UNINITIALIZED, op) in machine.objects or cell in allocation.atomic_writes:
        return
    machine.objects[UNINITIALIZED, op] = True
    what = f"{_doer(access)} reads {allocation.place(cell << allocation.shift)}"
    was_blurred = allocation.blurred

    def conclude() -> None:
        explained = was_blurred or allocation.blurred or (RACE, allocation) in machine.causes
        if explained or machine.halted:
            return
        if manner.guess is not None:
            machine.leave_gap(Undecided(op, f"whether {what} unwritten", manner.guess.cause))
        else:
            message = f"{what}, which nothing has written"
            help = "shared memory holds garbage when a workgroup starts"
            finding = Finding(UNINITIALIZED, message, [(op, "")], help)
            report_with(t, (UNINITIALIZED, allocation), op, finding)

    machine.on_end.append(conclude)


def check_proxy(allocation: Allocation, cells: range, access: Access, writes: bool) -> None:
    """An access through NVIDIA's asynchronous proxy needs a proxy fence after ordinary ones."""
    t = access[3]
    checked = None
    for cell in cells:
        last = allocation.writes.get(cell)
        if last is not None and last is not checked:
            checked = last
            if (
                _is_unfenced(t, allocation, last)
                and (RACE, last[2], access[2]) not in t.machine.causes
            ):
                edge = "no proxy fence makes that write visible to the asynchronous proxy"
                finding = _unfenced(RACE, allocation, cell, last, "writes", access, edge)
                _report_race(allocation, last, access, finding)
    if not writes or PROXY_FENCE in t.machine.causes:
        return
    for cell in cells:
        for earlier in allocation.reads.get(cell, {}).values():
            if _is_unfenced(t, allocation, earlier):
                edge = "they are ordered, but no proxy fence lies between them"
                warning = _unfenced(PROXY_FENCE, allocation, cell, earlier, "reads", access, edge)
                t.machine.causes[PROXY_FENCE] = warning
                t.machine.report.warnings.append(warning)
                return


def _is_unfenced(t: Thread, allocation: Allocation, earlier: Access) -> bool:
    agent, epoch, _, _, manner = earlier
    if manner.transfer is not None and manner.transfer.engine.by_proxy:
        return False
    return not t.knows_fenced(agent, epoch) and t.knows(agent, epoch, allocation.clock)


def _unfenced(
    kind: str,
    allocation: Allocation,
    cell: int,
    earlier: Access,
    did: str,
    later: Access,
    edge: str,
) -> Finding:
    place = allocation.place(cell << allocation.shift)
    message = f"{_doer(later)} uses {place}, which {_doer(earlier)} {did}: {edge}"
    labels = [(later[2], f"{_doer(later)} starts"), (earlier[2], f"{_doer(earlier)} {did} it")]
    return Finding(kind, message, labels, _ADD_PROXY_FENCE)
