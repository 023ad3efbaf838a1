"""Ops that the lanes of a warp, or all threads of a workgroup, must execute together."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NoReturn

import numpy as np

from barrierc.ir.symbols import symbol_name
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import DIVERGENCE, Finding, Label, agreeing, listed
from barrierc.simulator.runtime.blocks import Block
from barrierc.simulator.runtime.flow import reaches
from barrierc.simulator.runtime.lanes import Lanes, WaitCondition
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import Datum


class Rendezvous(WaitCondition):
    """Lanes that wait at an op for the `absent` ones. If `is_aligned`, in the same iteration."""

    def __init__(self, lanes: Lanes, absent: Array, who: str, is_aligned: bool) -> None:
        super().__init__()
        self.lanes = lanes
        self.absent = absent
        self.who = who
        self.is_aligned = is_aligned

    def state(self) -> str:
        return f"{self.lanes.op.name} lacks {listed('thread', self.absent.nonzero()[0].tolist())}"

    def wake(self) -> None:
        del self.lanes.workgroup.rendezvous[self.lanes.position]
        super().wake()

    def _places(self, other: Lanes) -> tuple[Block, Block]:
        """Where both are, in the innermost routine that they have in common."""
        pairs = list(zip((*self.lanes.callers, self.lanes.block), (*other.callers, other.block)))
        return next((pair for pair in pairs if pair[0] is not pair[1]), pairs[-1])

    def check_passing(self, other: Lanes) -> None:
        """A lane may return early, but not go on with what follows the op."""
        is_past = (self.absent & other.mask).any() and other.position > self.lanes.position
        if self.is_aligned and is_past and reaches(*self._places(other)):
            self.diverge([(other.op, f"{agreeing(self._among(other), 'get')} here without it")])

    def check_lapping(self, other: Lanes, header: Block) -> None:
        if self.is_aligned and (self.absent & other.mask).any():
            here = self._places(other)[0]
            if here.routine is header.routine and header.holds(here):
                text = f"{agreeing(self._among(other), 'start')} another iteration without it"
                self.diverge([(other.op, text)])

    def check_standstill(self) -> None:
        """It is divergence, and not deadlock, if the others just wait at other such ops."""
        others = [each.lanes for each in self.lanes.workgroup.rendezvous.values()]
        if not (self.absent & ~np.any([each.mask for each in others], 0)).any():
            waiting = [each for each in others if self._among(each)]
            self.diverge(
                (each.op, f"{agreeing(self._among(each), 'wait')} here instead") for each in waiting
            )

    def _among(self, other: Lanes) -> list[int]:
        return list((self.absent & other.mask).nonzero()[0].tolist())

    def diverge(self, labels: Iterable[Label]) -> NoReturn:
        report_divergence(self.lanes, self.who, labels)


def report_divergence(lanes: Lanes, who: str, others: Iterable[Label]) -> NoReturn:
    op = lanes.op
    labels = [(op, f"{agreeing(lanes.threads.tolist(), 'reach')} it"), *others, *_branch_around(op)]
    message = f"{who} must reach this '{op.name}' together, but only some do"
    help = "move it out of the branch or loop in which the threads differ"
    lanes.machine.halt(Finding(DIVERGENCE, message, labels, help), lanes, lanes.threads[:1])


def _branch_around(op: Operation) -> list[Label]:
    parent, sources = op.parent(), [] if op.block is None else op.block.predecessors()
    if len(sources) == 1 and len(sources[0].successors()) > 1:
        return [(sources[0].terminator(), "this branch leads to it")]
    is_nested = parent is not None and symbol_name(parent) is None and parent.name != "gpu.launch"
    return [(parent, "it lies inside this op")] if parent and is_nested else []


def _absorb_waiting(lanes: Lanes) -> None:
    workgroup = lanes.workgroup
    lanes.require_certain()
    earlier = workgroup.rendezvous.pop(lanes.position, None)
    if earlier is not None:
        del workgroup.suspended[earlier.lanes]
        lanes.set_mask(lanes.mask | earlier.lanes.mask)
    workgroup.note_effect(lanes)


def _hold(lanes: Lanes, held: Array, absent: Array, who: str, is_aligned: bool) -> None:
    waiting = lanes.split_off(held)
    rendezvous = Rendezvous(waiting, absent, who, is_aligned)
    lanes.workgroup.rendezvous[waiting.position] = rendezvous
    lanes.workgroup.suspend(waiting, rendezvous, False)


def _has_all_live(lanes: Lanes) -> bool:
    return lanes.count == lanes.workgroup.live_count and lanes.speculation is None


def gather_warps(lanes: Lanes, warps: int = 1, is_aligned: bool = True) -> None:
    """Hold lanes back until every live lane of their warp is there, or of their group of warps."""
    if _has_all_live(lanes):
        return
    _absorb_waiting(lanes)
    workgroup = lanes.workgroup
    team = workgroup.warp_of if warps == 1 else workgroup.warp_of // warps
    lacks = np.zeros(team[-1] + 1, bool)
    lacks[team[workgroup.live & ~lanes.mask]] = True
    held = lanes.mask & lacks[team]
    if held.any():
        waits = np.zeros(len(lacks), bool)
        waits[team[held]] = True
        first = team[held][0]
        name = workgroup.warp_name(first) if warps == 1 else f"warp group {first}"
        absent = waits[team] & workgroup.live & ~lanes.mask
        _hold(lanes, held, absent, f"every thread of {name}", is_aligned)


def gather_in_step(lanes: Lanes) -> None:
    """The same for a barrier in a loop, which a warp's lanes must all take equally often."""
    gather_warps(lanes)
    if not lanes.count or not lanes.machine.monitor.is_active:
        return
    workgroup = lanes.workgroup
    have_passed = workgroup.state(
        (gather_in_step, lanes.position), lambda: np.zeros(workgroup.size, bool)
    )
    have_passed |= lanes.mask
    if workgroup.live_count < workgroup.size:
        ended = (have_passed & ~workgroup.live).nonzero()[0]
        ended = ended[np.isin(workgroup.warp_of[ended], workgroup.warp_of[lanes.threads])]
        if len(ended):
            who = f"every thread of {workgroup.warp_name(workgroup.warp_of[ended[0]])}"
            label = lanes.op, f"{agreeing(ended.tolist(), 'end')} without reaching it again"
            report_divergence(lanes, who, [label])


def gather_whole_warps(lanes: Lanes, warps: int = 1) -> None:
    """The same for a matrix op, which has no use for a warp that lacks some lanes."""
    gather_warps(lanes, warps)
    workgroup = lanes.workgroup
    size = warps * workgroup.wave_size
    if lanes.count % size or not lanes.is_everyone:
        counts = np.bincount(lanes.threads // size) % size
        for team in counts.nonzero()[0].tolist():
            name = workgroup.warp_name(team) if warps == 1 else f"warp group {team}"
            label = lanes.op, f"{name} has only {counts[team]} of its {size} threads"
            report_divergence(lanes, f"every thread of {name}", [label])


def gather_masked(lanes: Lanes, masks: Datum) -> None:
    """The same for the live lanes that each names in its 32-bit mask, which must include itself."""
    workgroup = lanes.workgroup
    if not _has_all_live(lanes):
        _absorb_waiting(lanes)
    named = lanes.known(masks, "the mask of lanes").astype(np.int64)
    is_named = named >> lanes.threads % workgroup.wave_size & 1
    if not is_named.all():
        at = is_named.argmin()
        name = workgroup.thread_name(lanes.threads[at])
        message = (
            f"{name} executes '{lanes.op.name}', but its lane is not in the mask {named[at]:#x}"
        )
        lanes.machine.halt(
            Finding(DIVERGENCE, message, [(lanes.op, "")]), lanes, lanes.threads[at:][:1]
        )
    if _has_all_live(lanes):
        return
    bits, warps = 1 << np.arange(workgroup.size) % workgroup.wave_size, workgroup.warp_of
    elsewhere = np.bincount(warps, bits * (workgroup.live & ~lanes.mask)).astype(np.int64)
    lacking = named & elsewhere[warps[lanes.threads]]
    if lacking.any():
        awaited = np.zeros(len(elsewhere), np.int64)
        np.bitwise_or.at(awaited, warps[lanes.threads], lacking)
        held = lanes.threads[lacking != 0]
        who = f"the lanes of the mask in {workgroup.warp_name(warps[held[0]])}"
        _hold(lanes, lanes.flags(held), awaited[warps] & bits != 0, who, False)


def gather_workgroup(lanes: Lanes) -> None:
    """Hold lanes back until all threads of the workgroup are there. None may have ended."""
    if lanes.is_everyone and lanes.speculation is None:
        return
    _absorb_waiting(lanes)
    workgroup, who = lanes.workgroup, "every thread of the workgroup"
    if workgroup.live_count < workgroup.size:
        ended = (~workgroup.live).nonzero()[0].tolist()
        report_divergence(lanes, who, [(lanes.op, f"{agreeing(ended, 'end')} without reaching it")])
    if not lanes.is_everyone:
        _hold(lanes, lanes.mask, ~lanes.mask, who, True)
