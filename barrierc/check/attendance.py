"""Ops that need a whole warp but order nothing, such as matrix products.

Their lanes need not wait for each other. Each only signs in, and the lists are read at the end.
"""

from __future__ import annotations

from barrierc.check.machine import Machine
from barrierc.check.report import DIVERGENCE, divergence
from barrierc.check.threads import Position, Thread, Warp, agreeing
from barrierc.ir.tree import Operation


class Attendance:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.unfilled: dict[tuple[Warp, Operation, Position], list[Thread]] = {}
        machine.on_end.append(self._report_absences)

    def _report_absences(self) -> None:
        for (warp, op, _), present in self.unfilled.items():
            if warp.ended == len(warp.lanes):
                labels = [(op, f"{agreeing(present, 'reach')} it")]
                finding = divergence(op, f"every thread of {warp}", labels)
                self.machine.find((DIVERGENCE, op.block), finding, present[0])


def sign_in(t: Thread, op: Operation, position: Position) -> None:
    objects = t.machine.objects
    if Attendance not in objects:
        objects[Attendance] = Attendance(t.machine)
    unfilled, key = objects[Attendance].unfilled, (t.warp, op, position)
    present = unfilled.setdefault(key, [])
    present.append(t)
    if len(present) == len(t.warp.lanes):
        del unfilled[key]
