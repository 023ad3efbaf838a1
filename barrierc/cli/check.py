"""`barrierc check`: races and deadlocks, found without a GPU."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Final

import click

from barrierc.check.checker import check
from barrierc.check.report import CLEAN, FAULTY, Report, as_json, verdict_of
from barrierc.cli import job
from barrierc.cli.commands import SectionedCommand, input_argument
from barrierc.cli.console import Console, Content, printable
from barrierc.cli.flags import Options, UsageError
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import report
from barrierc.ir.tree import Operation
from barrierc.simulator.budget import MAX_STEPS, Progress
from barrierc.simulator.faults import INCOMPLETE, counted
from barrierc.simulator.settings import BadSettings, Settings

STATUSES: Final = {CLEAN: 0, FAULTY: 1, INCOMPLETE: 3}
_QUIET_STEPS: Final = 2_000_000  # a run that is shorter shows no progress bar


def _extent(context: click.Context, parameter: click.Parameter, text: str) -> list[int]:
    return [click.INT(word, parameter, context) for word in text.split(",")] if text else []


def _arguments(
    context: click.Context, parameter: click.Parameter, texts: Sequence[str]
) -> dict[str, str]:
    pairs = [text.removeprefix("%").partition("=") for text in texts]
    for text, (name, _, value) in zip(texts, pairs):
        if not (name and value):
            raise click.BadParameter(f"'{text}' is not NAME=VALUE")
    return {name: value for name, _, value in pairs}


@click.command(
    "check",
    cls=SectionedCommand,
    sections=[job.INPUT, job.OUTPUT, job.DIAGNOSTICS],
    short_help="Find races and deadlocks in kernels, without a GPU.",
)
@input_argument
@click.option(
    "--target",
    default="",
    metavar="TARGET",
    help="A chip such as sm_90a or gfx942, or spirv. By default the input decides.",
)
@click.option("--kernel", default="", metavar="NAME", help="Check this function alone.")
@click.option(
    "--arg",
    "arguments",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_arguments,
    help="An argument's value; for a memref its sizes, as in 64x128. Others are unknown.",
)
@click.option(
    "--block", default="", metavar="X,Y,Z", callback=_extent, help="The threads in a workgroup."
)
@click.option(
    "--grid", default="", metavar="X,Y,Z", callback=_extent, help="The workgroups in the grid."
)
@click.option(
    "--workgroup",
    default="",
    metavar="X,Y,Z",
    callback=_extent,
    help="The one to run; by default the first and the last.",
)
@click.option(
    "--wave-size",
    default=0,
    metavar="N",
    help="The lanes in a warp, wave or subgroup.",
)
@click.option(
    "--max-steps",
    default=MAX_STEPS,
    metavar="N",
    help="Give up after about so many ops, over all threads.",
)
@click.option(
    "--format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="Diagnostics and a summary, or one JSON object.",
)
@click.option("--timeline", default="", metavar="FILE", help="Draw the run as an SVG file.")
def command(
    console: Console,
    options: Options,
    target: str,
    kernel: str,
    arguments: dict[str, str],
    block: list[int],
    grid: list[int],
    workgroup: list[int],
    wave_size: int,
    max_steps: int,
    format: str,
    timeline: str,
) -> int:
    """Run one workgroup of each kernel, thread by thread, and follow what is ordered before what.

    The exit status is 0 if the kernels are clean, 1 if there are findings, 2 for bad usage, and 3
    if the check is incomplete. Without FILE, read standard input.
    """
    settings = Settings(
        target, kernel, arguments, block, grid, workgroup, wave_size, max_steps, bool(timeline)
    )
    verifies = options.on(job.VERIFY_DIAGNOSTICS)
    everything: list[Report] = []

    def check_module(root: Operation, source: Source | None) -> Content:
        with _progress_bar(console) as progress:
            reports = check(root, settings, source, progress)
        everything.extend(reports)
        if format == "text" or verifies:
            for diagnostic in [each for one in reports for each in one.diagnostics()]:
                report(diagnostic)
        if format == "json":
            return [json.dumps(as_json(reports), indent=2), "\n"]
        return [] if verdict_of(reports) == FAULTY else [_summary(each) for each in reports]

    try:
        settings.validate()  # before waiting for any input
        status = job.Job(options, console).each_module(check_module)
    except BadSettings as error:
        raise UsageError(error.message, error.help) from None
    if format == "text" and not verifies and verdict_of(everything) == FAULTY:
        console.say("".join(_summary(each) for each in everything if each.verdict == FAULTY))
    if timeline:
        _write_timeline(console, timeline, everything)
    return status if verifies else status or STATUSES[verdict_of(everything)]


def _summary(report: Report) -> str:
    verdict = counted(len(report.findings), "finding") if report.findings else report.verdict
    head = f"{report.kernel}: {verdict}" if report.kernel else verdict
    return printable(
        "".join([f"{head}\n", *[f"  assumed: {each}\n" for each in report.assumptions]])
    )


def _write_timeline(console: Console, path: str, reports: Sequence[Report]) -> None:
    """Of the first kernel that has a finding, or else of the first."""
    from barrierc.check.drawing import draw

    drawable = [each for each in reports if each.timeline is not None]
    if drawable:
        console.write(path, [[draw(min(drawable, key=lambda each: not each.findings))]])


@contextmanager
def _progress_bar(console: Console) -> Iterator[Progress | None]:
    if not console.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    from rich.console import Console as RichConsole
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    columns = (
        TextColumn("checking"),
        BarColumn(),
        TextColumn("{task.description}"),
        TimeElapsedColumn(),
    )
    stream = io.TextIOWrapper(console.stderr, "utf-8", write_through=True)
    terminal = RichConsole(file=stream, force_terminal=True)
    bar = Bar(*columns, console=terminal, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=None)

    def show(steps: int, ended: int, threads: int) -> None:
        if steps > _QUIET_STEPS:
            console.must_tidy_up = True  # the bar hides the cursor
            bar.start()
            text = f"{steps / 1e6:.0f}M steps, {ended} of {threads} threads done"
            bar.update(task, description=text, completed=ended, total=threads if ended else None)

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
        console.must_tidy_up = False
        stream.detach()  # or it would close standard error
