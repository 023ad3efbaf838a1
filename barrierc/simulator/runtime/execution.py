"""Runs one launch."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from barrierc.analysis.kernels import Extent
from barrierc.ir.tree import Value
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.runtime.program import Program
from barrierc.simulator.runtime.scheduler import Scheduler
from barrierc.simulator.values.unknown import Datum


def execute(
    machine: Machine, given: Mapping[Value, Datum], origins: Iterable[Extent] | None = None
) -> None:
    """The clusters with these origins, by default all. What is found is left in the machine."""
    with np.errstate(all="ignore"):
        machine.program = Program(machine, given)
        Scheduler(machine, origins).run()
