"""Chooses the workgroups that a check runs, all in one machine so that races between them show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod
from typing import Final

from barrierc.analysis.kernels import Extent, extent
from barrierc.check.trial import Trial, run_once
from barrierc.simulator.faults import counted
from barrierc.simulator.launch import SINGLE, Launch, extent_text
from barrierc.simulator.runtime.machine import Machine

SHARE: Final = 8  # a whole grid may take one part in so many of the budget
_STEPS_TO_START: Final = 50_000  # that take about as long as setting up a workgroup does
_TRIED_ALONG_AXIS: Final = (4, 3, 2)  # clusters, by the number of axes that a kernel reads
_MOST_LISTED: Final = 8
ORIGIN: Final[Extent] = (0, 0, 0)


class Survey:
    """Gives the origins of clusters: all if the first shows that the budget allows, else a sample.

    It gives no more once the verdict is `faulty`.
    """

    def __init__(self) -> None:
        self.started: list[Extent] = []
        self.is_cut_short = False

    def __call__(self, machine: Machine) -> Iterator[Extent]:
        for origin in self._origins(machine):
            if machine.findings and not machine.awaits_others:
                self.is_cut_short = True
                return
            self.started.append(origin)
            yield origin

    def _origins(self, machine: Machine) -> Iterator[Extent]:
        launch, budget = machine.launch, machine.budget
        yield ORIGIN
        cost = budget.steps + _STEPS_TO_START * prod(launch.cluster)
        affordable = budget.max_steps // SHARE // cost
        sample = sampled_origins(launch, affordable)
        if prod(_counts(launch)) <= max(affordable, len(sample)):
            for origin in launch.cluster_origins():
                if 2 * budget.bytes > budget.max_bytes or 2 * budget.steps > budget.max_steps:
                    break
                if origin != ORIGIN:
                    yield origin
        yield from sorted(set(sample) - set(self.started), key=_rank)

    def description(self, launch: Launch) -> str:
        count, grid = len(self.started) * prod(launch.cluster), extent_text(launch.grid)
        threads = f"with {extent_text(launch.block)} threads"
        if count == prod(launch.grid):
            each = " each" if count > 1 else ""
            return f"the whole grid of {grid} runs, {threads}{each}"
        if self.is_cut_short:
            return f"the grid of {grid} runs up to its first finding, {threads} each"
        shown = self.started
        if len(shown) > _MOST_LISTED:
            shown = shown[: _MOST_LISTED // 2] + shown[-_MOST_LISTED // 2 :]
        places = list(map(str, shown))
        if shown is not self.started:
            places.insert(_MOST_LISTED // 2, "...")
        which = ", ".join(places)
        if launch.cluster != SINGLE:
            which = f"the clusters at {which}"
        sample = f"a sample of {counted(count, 'workgroup')}"
        return f"of the grid of {grid}, {sample} runs, {threads}: {which}"


def _counts(launch: Launch) -> Extent:
    """Of clusters."""
    return extent([size // step for size, step in zip(launch.grid, launch.cluster)])


def _rank(origin: Extent) -> tuple[int, ...]:
    return origin[::-1]


def sampled_origins(launch: Launch, affordable: int) -> list[Extent]:
    """Both edges and the middle of each axis, with neighbours; or only around two far corners."""
    counts = _counts(launch)
    axes = [
        {min(max(at, 0), count - 1) for at in (0, 1, count // 2, count - 2, count - 1)}
        for count in counts
    ]
    places = set(product(*axes))
    if len(places) > affordable:
        last = extent([count - 1 for count in counts])
        places = {
            place
            for place in places
            for corner in (ORIGIN, last)
            if sum(abs(a - b) for a, b in zip(place, corner)) <= 1
        }
    return [extent([at * step for at, step in zip(each, launch.cluster)]) for each in places]


def run_grid(trial: Trial) -> tuple[Trial, Machine, str]:
    """Gives a trial that repeats the run, the machine, and the workgroups that ran, in words."""
    survey = Survey()
    machine = run_once(trial._replace(origins=survey))
    return (
        trial._replace(origins=lambda _: survey.started),
        machine,
        survey.description(trial.launch),
    )


def run_chosen(trial: Trial, workgroup: Extent) -> tuple[Trial, Machine, str]:
    """Its cluster alone, unless it waits for others."""
    launch = trial.launch
    origin = extent([at - at % step for at, step in zip(workgroup, launch.cluster)])
    alone = trial._replace(origins=lambda _: [origin])
    machine, threads = run_once(alone), f"with {extent_text(launch.block)} threads"
    if not machine.awaits_others or launch.grid == launch.cluster:
        company = "alone" if launch.cluster == SINGLE else "with its cluster alone"
        return alone, machine, f"workgroup {workgroup} runs {company}, {threads}"
    whole = trial._replace(origins=lambda _: launch.cluster_origins())
    reason = f"since workgroup {workgroup} waits for others"
    return whole, run_once(whole), f"the whole grid of {extent_text(launch.grid)} runs, {reason}"


def run_unknown_grid(trial: Trial) -> tuple[Trial, Machine, str]:
    """Try a few along each axis that the kernel reads, up to the first that leaves a buffer."""
    first, machine, _ = run_grid(trial)
    reads, cluster = machine.reads_workgroup_id, trial.launch.cluster
    threads = f"with {extent_text(trial.launch.block)} threads"
    if machine.findings or not any(reads):
        company = "alone" if cluster == SINGLE else "with its cluster alone"
        return first, machine, f"workgroup {ORIGIN} runs {company}, {threads}"
    few = _TRIED_ALONG_AXIS[sum(reads) - 1]
    grid = [step * (few if is_read else 1) for step, is_read in zip(cluster, reads)]
    while True:
        guess = trial._replace(launch=replace(trial.launch, grid=extent(grid)))
        again, machine, words = run_grid(guess)
        stray = machine.first_to_leave_buffer
        if stray is None or extent(grid) == cluster:
            return again, machine, f"{words}; that grid is a guess, so state it with --grid"
        # If even the first cluster leaves, it is the grid's size that leads it astray.
        ends = [at - at % step for at, step in zip(stray, cluster)]
        ends = ends if any(ends) else [size - step for size, step in zip(grid, cluster)]
        axis = max(axis for axis, end in enumerate(ends) if end)
        grid[axis] = ends[axis]
