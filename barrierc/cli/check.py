"""`barrierc check`: races and deadlocks, found without a GPU."""

from __future__ import annotations

import json
from collections.abc import Sequence

import click

from barrierc.check.checker import check
from barrierc.check.report import CLEAN, FAULTY, Report, as_json, verdict_of
from barrierc.cli import job
from barrierc.cli.commands import SectionedCommand, input_argument
from barrierc.cli.console import Console, Content, printable
from barrierc.cli.flags import Options
from barrierc.cli.launching import (
    extent_option,
    launch_options,
    progress_bar,
    settings_of,
    usage_errors,
)
from barrierc.hints import Any, Final
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import report
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import INCOMPLETE, counted

STATUSES: Final = {CLEAN: 0, FAULTY: 1, INCOMPLETE: 3}


@click.command(
    "check",
    cls=SectionedCommand,
    sections=[job.INPUT, job.OUTPUT, job.DIAGNOSTICS],
    short_help="Find races and deadlocks in kernels, without a GPU.",
)
@input_argument
@launch_options
@extent_option("--workgroup", "Run only this one, and not the grid.")
@click.option(
    "--format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="Diagnostics and a summary, or one JSON object.",
)
@click.option("--timeline", default="", metavar="FILE", help="Draw the run as an SVG file.")
@usage_errors()
def command(console: Console, options: Options, format: str, timeline: str, **flags: Any) -> int:
    """Run each launch of each kernel on the CPU, and follow what is ordered before what.

    The exit status is 0 if the kernels are clean, 1 if there are findings, 2 for bad usage, and 3
    if the check is incomplete. Without FILE, read standard input.
    """
    settings = settings_of(console, timeline=bool(timeline), **flags)
    verifies = options.on(job.VERIFY_DIAGNOSTICS)
    everything: list[Report] = []

    def check_module(root: Operation, source: Source | None) -> Content:
        with progress_bar(console, "checking") as progress:
            reports = check(root, settings, source, progress)
        everything.extend(reports)
        if format == "text" or verifies:
            for diagnostic in [each for one in reports for each in one.diagnostics()]:
                report(diagnostic)
        if format == "json":
            return [json.dumps(as_json(reports), indent=2), "\n"]
        return [] if verdict_of(reports) == FAULTY else [_summary(each) for each in reports]

    status = job.Job(options, console).each_module(check_module, keeps_positions=True)
    if format == "text" and not verifies and verdict_of(everything) == FAULTY:
        console.say("".join(_summary(each) for each in everything if each.verdict == FAULTY))
    if timeline:
        _write_timeline(console, timeline, everything)
    return status if verifies else status or STATUSES[verdict_of(everything)]


def _summary(report: Report) -> str:
    verdict = counted(len(report.findings), "finding") if report.findings else report.verdict
    lines = [
        f"{report.kernel}: {verdict}" if report.kernel else verdict,
        *[f"  accepted: {each}" for each in report.accepted],
        *[f"  assumed: {each}" for each in report.assumptions],
    ]
    return printable("".join(f"{line}\n" for line in lines))


def _write_timeline(console: Console, path: str, reports: Sequence[Report]) -> None:
    """Of the first kernel that has a finding, or else of the first."""
    from barrierc.check.drawing import draw

    drawable = [each for each in reports if each.timeline is not None]
    if drawable:
        console.write(path, [[draw(min(drawable, key=lambda each: not each.findings))]])
