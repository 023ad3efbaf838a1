"""One run of one launch, with the race detector watching."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from barrierc.analysis.kernels import Extent
from barrierc.check.detector import RaceDetector
from barrierc.check.timeline import Recorder
from barrierc.ir.tree import Value
from barrierc.simulator.budget import Budget, Progress
from barrierc.simulator.launch import Launch
from barrierc.simulator.launching.by_value import copied_in
from barrierc.simulator.launching.planning import Input
from barrierc.simulator.memory.address_space import AddressSpace
from barrierc.simulator.memory.allocations import sample_contents
from barrierc.simulator.runtime.execution import execute
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.sync.schedules import LATE, Schedule, Turns
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import Datum

Origins = Callable[[Machine], Iterable[Extent]]  # may look at the machine between clusters


class Trial(NamedTuple):
    """All that decides a run, which can be repeated with any part replaced.

    `bind` gives the kernel's arguments. The run starts from a copy of `memory`, which host code
    has filled, and takes `sample` for the data that nobody supplied.
    """

    input: Input
    launch: Launch
    bind: Callable[[Machine], Mapping[Value, Datum]]
    origins: Origins
    memory: AddressSpace | None = None
    sample: Array | None = None
    progress: Progress | None = None
    schedule: Schedule | None = None
    clears_flags: bool = False


def run_once(trial: Trial) -> Machine:
    settings = trial.input.settings
    budget = Budget(settings.max_steps, trial.progress)
    sample = sample_contents(0) if trial.sample is None else trial.sample
    addresses = (trial.memory or AddressSpace(budget)).copy(budget, sample)
    machine = Machine(trial.launch, addresses, Recorder() if settings.timeline else RaceDetector())
    machine.allows_unknown, machine.clears_flags = True, trial.clears_flags
    if trial.schedule is not None:
        machine.turns, machine.is_eager = Turns(trial.schedule), trial.schedule.looks == LATE
    machine.acceptances = settings.accepted
    given = copied_in(machine, trial.bind(machine), trial.input.names(trial.launch.kernel))
    execute(machine, given, trial.origins(machine))
    return machine
