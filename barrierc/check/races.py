"""Tells of two accesses that nothing orders, once for each cause."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Final, NamedTuple

import numpy as np

from barrierc.check.shadow import AGENT_MASK, thread_of
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import PROXY_FENCE, RACE, Cause, Finding, Label, Undecided
from barrierc.simulator.memory.allocations import Allocation
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.workgroup import Workgroup
from barrierc.simulator.sync.clocks import (
    COLUMN_BITS,
    COLUMN_MASK,
    EXECUTION,
    GLOBAL,
    SHARED,
    Bank,
    Engine,
    Explanation,
)

_ADD_PROXY_FENCE: Final = "put nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>} between the two"


class Condition(NamedTuple):
    """The unknown value on which it depends whether an access happens (`is_branch`), or where."""

    op: Operation
    cause: Cause
    is_branch: bool


class Site(NamedTuple):
    """What many accesses have in common. `bits` is what a doubtful write stores, if a constant."""

    op: Operation
    writes: bool
    scope: int | None
    engine: Engine | None
    is_volatile: bool = False
    doubt: Condition | None = None
    is_ghost: bool = False
    bits: bytes = b""

    @property
    def is_plain_store(self) -> bool:
        return self.writes and self.engine is None and self.scope is None

    @property
    def verb(self) -> str:
        return (
            f"{'' if self.scope is None else 'atomically '}{'writes' if self.writes else 'reads'}"
        )


class Conflict(NamedTuple):
    """The later access is the one that `lanes` are making."""

    lanes: Lanes
    allocation: Allocation
    position: int
    earlier: Site
    earlier_who: int
    earlier_time: int
    later: Site
    later_who: int

    @property
    def earlier_bank(self) -> Bank:
        return self.lanes.machine.banks[(self.earlier_who & AGENT_MASK) >> COLUMN_BITS]

    @property
    def thread(self) -> int:
        return thread_of(self.later_who)

    def doers(self) -> tuple[str, str]:
        """The earlier and the later."""
        first, second = self.earlier_bank.workgroup, self.lanes.workgroup
        return (
            _doer(first, self.earlier, self.earlier_who, first is not second),
            _doer(second, self.later, self.later_who, first is not second),
        )


def _doer(workgroup: Workgroup, site: Site, who: int, names_workgroup: bool) -> str:
    thread, engine = thread_of(who), site.engine
    name = workgroup.thread_name(thread)
    if engine is not None:
        owner = workgroup.warp_name(thread // workgroup.wave_size) if engine.per_warp else name
        name = f"{owner}'s {engine.name}"
    return f"{name} of {workgroup}" if names_workgroup else name


def _is_witnessed(sites: tuple[Site, Site]) -> bool:
    """Whether some data surely makes both happen: the sample, or that for one branch alone."""
    doubts = [site.doubt for site in sites if site.doubt is not None]
    if any(doubt.cause.advice for doubt in doubts):
        return False
    return not any(site.is_ghost for site in sites) or (len(doubts) == 1 and doubts[0].is_branch)


def report_race(conflict: Conflict) -> bool:
    """Tells whether it is a new finding."""
    machine, earlier, later = conflict.lanes.machine, conflict.earlier, conflict.later
    if (RACE, earlier.op, later.op) in machine.findings:
        return False
    (first, second), place = conflict.doers(), conflict.allocation.place(conflict.position)
    doubts = [site.doubt for site in (earlier, later) if site.doubt is not None]
    if not _is_witnessed((earlier, later)):
        cause = max((doubt.cause for doubt in doubts), key=lambda cause: bool(cause.advice))
        machine.leave_gap(
            Undecided(f"whether {second} and {first} race on {place}", cause, later.op)
        )
        return False
    labels = [(later.op, f"{second} {later.verb} it"), (earlier.op, f"{first} {earlier.verb} it")]
    labels += dict.fromkeys(
        (
            each.op,
            "given data that takes this branch" if each.is_branch else "given data that leads here",
        )
        for each in doubts
    )
    edge, more, help = _missing_edge(conflict)
    message = f"{second} {later.verb} {place}, which {first} {earlier.verb}: {edge}"
    return _report(conflict, Finding(RACE, message, labels + more, help))


def _missing_edge(conflict: Conflict) -> Explanation:
    workgroup, bank, thread = conflict.lanes.workgroup, conflict.earlier_bank, conflict.thread
    if bank.explain is not None:
        return bank.explain(
            conflict.earlier_who & COLUMN_MASK, conflict.earlier_time, workgroup, thread
        )
    (first, second), last_sync = conflict.doers(), workgroup.last_sync[thread]
    labels: list[Label] = (
        []
        if last_sync is None
        else [(last_sync, f"{workgroup.thread_name(thread)} last synchronized here")]
    )
    if conflict.earlier.scope is not None and conflict.later.scope is not None:
        wanted = "workgroup" if bank.workgroup is workgroup else "device"
        return "an atomic's scope leaves out the other thread", [], f"use {wanted} scope"
    threads, agents = np.array([thread]), np.array([conflict.earlier_who & AGENT_MASK])
    engine = conflict.later.engine
    if (
        engine is not None
        and engine.passes_stores
        and agents == workgroup.clocks.bank.agents_of(threads)
    ):
        edge = f"a {engine.name} can pass the LDS stores of its own wave"
        return edge, [], "wait for them first, with amdgpu.memory_counter_wait ds(0)"
    is_same_step = conflict.earlier_time == workgroup.machine.time  # as a wave's lanes may be
    times = np.array([conflict.earlier_time])
    if not is_same_step and workgroup.clocks.knows(threads, agents, times, EXECUTION)[0]:
        memory, clock = ("shared", SHARED) if conflict.allocation.is_shared else ("global", GLOBAL)
        edge = f"the threads synchronize in between, but that does not order {memory} memory"
        seen = [
            view
            for table in workgroup.clocks.unacquired.values()
            for view, _ in table.groups(threads)
        ]
        if any(view.times(agents, clock)[0] >= conflict.earlier_time for view in seen):
            return edge, labels, f"{first} releases it, but {second} lacks an acquire"
        return edge, labels, f"{first} lacks a release of {memory} memory that reaches {second}"
    if bank.workgroup is not workgroup:
        help = "give each workgroup its own elements, or pass them on by a release and an acquire"
        return "nothing orders the two workgroups", [], help
    if conflict.later.engine is not None:
        help = "order the access before the copy starts, or after a wait for it and then a barrier"
        return "nothing orders the two", labels, help
    help = "put a barrier, or an arrival and a wait, between them"
    if conflict.earlier.op is conflict.later.op and is_same_step:
        help = "let one thread store it, or give each thread an element of its own"
    elif thread_of(conflict.earlier_who) // workgroup.wave_size == thread // workgroup.wave_size:
        noun = workgroup.machine.launch.chip.vendor.warp_noun
        help = f"put a barrier between them; the lanes of a {noun} need not run in step"
    return "no barrier orders the two", labels, help


def _report(conflict: Conflict, finding: Finding) -> bool:
    """Races have one cause if they share an op and a buffer, or follow the same synchronization."""
    lanes, buffer = conflict.lanes, conflict.allocation.buffer
    if lanes.machine.accepts(finding):
        return False
    findings, first_op, op = lanes.machine.findings, conflict.earlier.op, conflict.later.op
    causes: list[Hashable] = [(RACE, buffer, first_op), (RACE, buffer, op)]
    causes.append((RACE, "after", lanes.workgroup.last_sync[conflict.thread] or buffer))
    reported = next((findings[each] for each in causes if each in findings), None)
    if reported is None:
        lanes.machine.find(causes[0], finding, lanes, np.array([conflict.thread]))
    else:
        for each in (op, first_op):
            reported.add_place(each, f"this access to {buffer.name} races likewise")
    for cause in (*causes, (RACE, first_op, op), (RACE, buffer)):
        findings.setdefault(cause, reported or finding)
    return reported is None


def report_unfenced(conflict: Conflict) -> None:
    """An access through NVIDIA's asynchronous proxy needs a proxy fence after ordinary ones."""
    machine, earlier, later = conflict.lanes.machine, conflict.earlier, conflict.later
    (first, second), place = conflict.doers(), conflict.allocation.place(conflict.position)
    labels = [(later.op, f"{second} starts"), (earlier.op, f"{first} {earlier.verb} it")]
    message = f"{second} uses {place}, which {first} {earlier.verb}: "
    if earlier.writes and not later.writes:
        message += "no proxy fence makes that write visible to the asynchronous proxy"
        if (RACE, earlier.op, later.op) not in machine.findings:
            _report(conflict, Finding(RACE, message, labels, _ADD_PROXY_FENCE))
    else:
        message += "they are ordered, but no proxy fence lies between them"
        machine.warnings.setdefault(
            PROXY_FENCE, Finding(PROXY_FENCE, message, labels, _ADD_PROXY_FENCE)
        )
