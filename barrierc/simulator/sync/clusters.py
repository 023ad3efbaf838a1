"""A block's shared memory exists only from its start to its exit, whoever else uses it."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import RACE, Finding
from barrierc.simulator.sync.clocks import NO_MEMORY, NOTHING, View
from barrierc.simulator.values.numbers import Array

if TYPE_CHECKING:
    from barrierc.simulator.runtime.lanes import Lanes
    from barrierc.simulator.runtime.workgroup import Workgroup


class _RemoteUses:
    """What other blocks have done to one block's shared memory."""

    def __init__(self, owner: Workgroup) -> None:
        self.owner = owner
        self.steps: dict[tuple[Operation, Workgroup], View] = {}
        for each in owner.cluster:
            each.on_exit.append(self._judge)

    def _judge(self, lanes: Lanes) -> None:
        """The memory lasts as long as any thread, so one that knows of a use is enough."""
        owner = self.owner
        if any(each.live_count for each in owner.cluster):
            return
        known = owner.clocks.present.view(np.arange(owner.size), NO_MEMORY, owner.machine.time)
        for (op, user), steps in self.steps.items():
            if not known.includes(steps):
                message = f"{owner} can exit while {user} still uses its shared memory"
                help = "pass the cluster's barrier before any block exits"
                finding = Finding(RACE, message, [(op, "")], help)
                owner.machine.find((RACE, "exit"), finding, lanes, lanes.threads[:0])


def note_remote_use(lanes: Lanes, threads: Array, owner: Workgroup) -> None:
    """These threads use the shared memory of another block of their cluster."""
    user = lanes.workgroup
    if not user.clocks.is_active:
        return
    views = [view for view, _ in user.clocks.present.views.groups(threads)]
    if any(owner.clocks.bank.number not in view.rows for view in views):
        message = f"{user} uses the shared memory of {owner}, which may not have started"
        finding = Finding(RACE, message, [(lanes.op, "")], "pass the cluster's barrier first")
        lanes.machine.find((RACE, "start"), finding, lanes, threads)
    steps = owner.state(_RemoteUses, lambda: _RemoteUses(owner)).steps
    steps[lanes.op, user] = steps.get((lanes.op, user), NOTHING).joined(user.clocks.step(threads))
