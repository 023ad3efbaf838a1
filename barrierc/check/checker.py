"""Checks each kernel of a module."""

from __future__ import annotations

from barrierc.analysis.kernels import Extent, kernel_name
from barrierc.check.code import Program
from barrierc.check.kernel import write_kernel
from barrierc.check.launch import BadSettings, Input, Launch, Settings, argument_names, find_kernels
from barrierc.check.machine import Machine, Progress
from barrierc.check.report import CLEAN, FAULTY, INCOMPLETE, Finding, Report
from barrierc.check.timeline import Timeline
from barrierc.check.values import Stuck
from barrierc.hardware.vendors import AMD
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import suggestion
from barrierc.ir.tree import Operation


def check(
    root: Operation,
    settings: Settings,
    source: Source | None = None,
    progress: Progress | None = None,
) -> list[Report]:
    """`source` is the text of `root`, which names arguments that state a location of their own."""
    settings.validate()
    kernels = find_kernels(root, settings)
    names = [name for kernel in kernels for name in argument_names(kernel, source).values()]
    for name in settings.arguments:
        if name not in names:
            help = suggestion(name, names) or f"the arguments are: {', '.join(names) or 'none'}"
            raise BadSettings(f"no kernel has an argument '{name}'", help)
    if not kernels:
        first = next((op for region in root.regions for op in region.ops()), root)
        return [_unchecked("", Stuck(first, "the input has no kernel"))]
    input, reports = Input(root, source), []
    for kernel in kernels:
        try:
            launch = Launch(input, kernel, settings)
            report = _check_workgroup(launch, progress)
            last = launch.last_workgroup()
            if last is not None and report.verdict == CLEAN:
                launch = Launch(input, kernel, settings._replace(workgroup=last))
                report = _with_last(report, _check_workgroup(launch, progress), last)
            reports.append(report)
        except Stuck as stuck:
            stuck.op = stuck.op or kernel
            reports.append(_unchecked(kernel_name(kernel), stuck))
    return reports


def _unchecked(name: str, stuck: Stuck) -> Report:
    assert stuck.op is not None
    report = Report(name)
    report.gaps.append(Finding(INCOMPLETE, stuck.message, [(stuck.op, "")], stuck.help))
    return report


def _with_last(first: Report, last: Report, workgroup: Extent) -> Report:
    """Faults at the edges of the data show only in the last workgroup."""
    if last.verdict == FAULTY:
        return last
    if last.verdict == CLEAN:
        first.assumptions.insert(1, f"likewise the last workgroup, {workgroup}")
        for assumption in last.assumptions[1:]:
            first.assume(assumption)
    return first


def _check_workgroup(launch: Launch, progress: Progress | None) -> Report:
    """Lanes that run on their own have fewer edges between them than those of an AMD wave, and
    run several times as fast. So only a kernel that is not clean that way runs in lockstep.
    """
    machine = _run(launch, progress, lockstep=False, eager=False)
    if launch.vendor == AMD and (machine.report.findings or machine.stuck):
        machine = _run(launch, progress, lockstep=True, eager=False)
    if machine.unrepeated_polls and machine.report.verdict != FAULTY:
        other = _run(launch, progress, machine.lockstep, eager=True).report
        if other.findings or not machine.report.gaps:
            return other
    return machine.report


def _run(launch: Launch, progress: Progress | None, lockstep: bool, eager: bool) -> Machine:
    program = Program(launch, lockstep)
    start = write_kernel(program)
    machine = Machine(launch, program.addresses, lockstep, eager)
    machine.stops_at_first = launch.vendor == AMD and not lockstep and not eager
    if launch.settings.timeline:
        lanes = [str(warp) for warp in machine.warps]
        machine.timeline = machine.report.timeline = Timeline(lanes)
    for assumption in launch.assumptions + program.assumptions:
        machine.report.assume(assumption)
    machine.run(start, progress)
    return machine
