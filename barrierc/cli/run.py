"""`barrierc run`: GPU programs and kernels, executed on the CPU."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping

import click
import numpy as np

from barrierc.check.runner import run
from barrierc.cli import job
from barrierc.cli.commands import SectionedCommand, input_argument
from barrierc.cli.console import STANDARD_STREAM, Console, Content, Failure, printable
from barrierc.cli.flags import Options
from barrierc.cli.launching import launch_options, progress_bar, settings_of, usage_errors
from barrierc.hints import Any
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import report
from barrierc.ir.tree import Operation
from barrierc.simulator.values.numbers import Array


@click.command(
    "run",
    cls=SectionedCommand,
    sections=[job.INPUT, job.DIAGNOSTICS],
    short_help="Execute a program or a kernel, without a GPU.",
)
@input_argument
@click.option(
    "--entry", metavar="NAME", help="Run this host function, and the kernels that it launches."
)
@launch_options
@click.option(
    "--save",
    metavar="DIR",
    type=click.Path(readable=False),
    help="Write each buffer that came from a file to DIR/POSITION.npy or DIR/BINDING.npy.",
)
@click.option("--no-check", is_flag=True, help="Only execute, and do not look for races.")
@usage_errors()
def command(
    console: Console, options: Options, save: str | None, no_check: bool, **flags: Any
) -> int:
    """Execute a whole program, or one kernel on its whole grid, and check it as it runs.

    Without --entry, that is the host function 'main', or else the only kernel. The exit status is
    0 if it ran to its end with no finding, 1 if not, and 2 for bad usage. Without FILE, read
    standard input.
    """
    settings = settings_of(console, **flags)

    def write(printed: bytes) -> None:
        console.write(STANDARD_STREAM, [printed])

    def run_module(root: Operation, source: Source | None) -> Content:
        with progress_bar(console, "running") as progress:
            outcome = run(root, settings, write, source, progress, checks=not no_check)
        for diagnostic in outcome.diagnostics():
            report(diagnostic)
        console.say(printable("".join(f"accepted: {each}\n" for each in outcome.report.accepted)))
        if save is not None and outcome.finished:
            _save(console, save, outcome.buffers)
        return []

    return job.Job(options, console).each_module(run_module, keeps_positions=True)


def _save(console: Console, folder: str, buffers: Mapping[str, Array]) -> None:
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise Failure(f"cannot make the folder '{folder}': {error.strerror}") from None
    for label, array in buffers.items():
        file = io.BytesIO()
        np.save(file, array)
        console.write(os.path.join(folder, f"{label}.npy"), [file.getvalue()])
