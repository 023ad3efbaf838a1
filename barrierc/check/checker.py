"""Checks each launch of each kernel of a module."""

from __future__ import annotations

from functools import partial
from typing import Final

from barrierc.analysis.kernels import FUNCTIONS, Extent, extent, kernel_name
from barrierc.check.grids import ORIGIN, SHARE, run_chosen, run_grid, run_unknown_grid
from barrierc.check.guesses import races_for_guesses
from barrierc.check.launches import HostWalk, described_values
from barrierc.check.report import Report
from barrierc.check.samples import further_samples
from barrierc.check.trial import Trial, run_once
from barrierc.ir.builtin.locations import Source
from barrierc.ir.tree import Operation
from barrierc.simulator.budget import Progress
from barrierc.simulator.faults import INCOMPLETE, OUT_OF_BOUNDS, RACE, Finding, Unsupported
from barrierc.simulator.launch import KernelStart
from barrierc.simulator.launching.arguments import check_names, parameters_of
from barrierc.simulator.launching.planning import Input, Plan
from barrierc.simulator.launching.settings import Settings
from barrierc.simulator.memory.address_space import AddressSpace
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.sync.schedules import (
    ASCENDING,
    FIXED_SCHEDULES,
    IN_TURN,
    LATE,
    SHUFFLED,
    Schedule,
)
from barrierc.simulator.values.unknown import POLLED

_FLAGS_CLEARED: Final = "flags and counters in global memory start at 0"
_SHARE_OF_SAMPLES: Final = 4 * SHARE
_STEPS_TO_SHUFFLE: Final = 30_000_000  # after so many in other schedules, no shuffled one starts
_MOST_SHUFFLES: Final = 40


def check(
    root: Operation,
    settings: Settings,
    source: Source | None = None,
    progress: Progress | None = None,
) -> list[Report]:
    """`source` is the text of `root`, which has the names of its values."""
    input = Input(root, settings, source)
    kernels = input.chosen_kernels()
    checker = _Checker(input, kernels, progress)
    walk = HostWalk(input, kernels, checker.check_launch, checker.leave_gap, progress)
    owners = [each.ancestor(*FUNCTIONS) if each.name == "gpu.launch" else each for each in kernels]
    names = [
        [input.names(function)[each] for each in parameters_of(function)]
        for function in filter(None, [*owners, *walk.roots])
    ]
    check_names(settings, names, "kernel")
    if not kernels:
        report, first = Report(""), next((op for each in root.regions for op in each.ops()), root)
        report.add_gap(Unsupported("the input has no kernel"), first)
        return [report]
    for start in walk.run():
        checker.check_launch(start, None)
    for report in checker.reports.values():
        report.conclude(settings)
    return list(checker.reports.values())


class _Checker:
    def __init__(self, input: Input, kernels: list[Operation], progress: Progress | None) -> None:
        self.input = input
        self.progress = progress
        self.reports = {kernel: Report(kernel_name(kernel)) for kernel in kernels}

    def leave_gap(self, kernel: Operation, gap: Finding) -> None:
        if kernel in self.reports:
            self.reports[kernel].leave_open(gap)

    def check_launch(self, start: KernelStart, memory: AddressSpace | None) -> Machine | None:
        """`memory` is that of the host code which has led here. Gives the first run, if any."""
        report = self.reports[start.kernel]
        bind = partial(described_values, self.input, start)
        try:
            plan = self.input.plan(start.kernel, start)
            unplaced = Trial(
                self.input, plan.launch, bind, lambda _: (), memory, None, self.progress
            )
            trial, machine, workgroups = self._run(unplaced, plan)
            if _lacks_flags(machine):
                # A kernel that hangs or strays on zeros expects other contents, which nobody gave.
                cleared = self._run(unplaced._replace(clears_flags=True), plan)
                if all(each.kind == RACE for each in cleared[1].findings.values()):
                    trial, machine, workgroups = cleared
            report.assume(workgroups, *plan.assumptions, *[_FLAGS_CLEARED] * trial.clears_flags)
            self._gather(report, plan, machine)
            self._run_other_schedules(report, plan, trial, machine)
            self._run_further_samples(report, plan, trial, machine)
            if start.op is start.kernel and not report.findings:
                report.findings += races_for_guesses(trial, machine)
        except Unsupported as reason:
            report.add_gap(reason, start.kernel)
            return None
        return machine

    def _run(self, trial: Trial, plan: Plan) -> tuple[Trial, Machine, str]:
        if chosen := self.input.settings.workgroup:
            return run_chosen(trial, extent(chosen, 0))
        return run_grid(trial) if plan.has_grid else run_unknown_grid(trial)

    def _gather(self, report: Report, plan: Plan, machine: Machine) -> None:
        if plan.is_block_guessed:
            _doubt_bounds(machine)
        report.add(machine)

    def _run_other_schedules(
        self, report: Report, plan: Plan, trial: Trial, first: Machine
    ) -> None:
        """One run speaks for all unless the order of atomics or the timing of a poll matters."""
        schedules = [Schedule(ASCENDING, LATE)] if first.unrepeated_polls > 0 else []
        if first.depends_on_order:
            schedules = [
                *FIXED_SCHEDULES,
                *[Schedule(SHUFFLED, IN_TURN, at) for at in range(_MOST_SHUFFLES)],
            ]
        if not schedules or first.findings:
            return
        origins, runs, steps = list(trial.origins(first)), 1, 0
        for schedule in schedules:
            if schedule.direction == SHUFFLED and steps > _STEPS_TO_SHUFFLE:
                break
            order = origins[:: schedule.direction or ASCENDING]
            reordered = trial._replace(schedule=schedule, origins=partial(_listed, order))
            machine = _run_again(report, reordered)
            runs, steps = runs + 1, steps + machine.budget.steps
            self._gather(report, plan, machine)
            if machine.findings:
                return
        report.assume(f"other orders of its atomics and polls act like the {runs} that ran")

    def _run_further_samples(
        self, report: Report, plan: Plan, trial: Trial, first: Machine
    ) -> None:
        """Where the workgroups that ran take too long to repeat, the first stands for them."""
        samples, budget = further_samples(first), first.budget
        if not samples or first.findings:
            return
        allowance, cost = budget.max_steps // _SHARE_OF_SAMPLES, budget.steps
        origins = list(trial.origins(first))
        if cost * len(samples) > allowance and len(origins) > 1 and not first.awaits_others:
            trial, cost = trial._replace(origins=lambda _: [ORIGIN]), cost // len(origins)
        samples = samples[: max(allowance // max(cost, 1), 1)]
        for sample in samples:
            machine = _run_again(report, trial._replace(sample=sample))
            self._gather(report, plan, machine)
            if machine.findings:
                return
        if first.relies_on_samples:
            stores = "stores to one place have the same bits for all data"
            report.assume(f"{stores}, as they have for {len(samples) + 1} samples of it")


def _lacks_flags(machine: Machine) -> bool:
    return not machine.findings and machine.addresses.causes[POLLED] in machine.gaps


def _run_again(report: Report, trial: Trial) -> Machine:
    """A later run may be the first in which a poll comes ahead of its flag's first write.

    If zeros then give a finding, they may be the very value that is awaited, so the gap stays.
    """
    machine = run_once(trial)
    if _lacks_flags(machine) and not trial.clears_flags:
        cleared = run_once(trial._replace(clears_flags=True))
        if not cleared.findings:
            report.assume(_FLAGS_CLEARED)
            return cleared
    return machine


def _listed(origins: list[Extent], machine: Machine) -> list[Extent]:
    return origins


def _doubt_bounds(machine: Machine) -> None:
    """With as many threads as its limit allows, a kernel may have more than it is meant for."""
    stray = [each for each in machine.findings.values() if each.kind == OUT_OF_BOUNDS]
    if stray:
        machine.findings.clear()
        message = f"{stray[0].message}, if the workgroup is as large as the kernel's limit allows"
        gap = machine.gaps[stray[0]] = Finding(INCOMPLETE, message, [], "pass --block X,Y,Z")
        gap.places = stray[0].places
