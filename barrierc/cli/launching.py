"""What `check` and `run` share: the flags that describe a launch, and the progress bar."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import click

from barrierc.cli.console import Console, Failure
from barrierc.cli.flags import UsageError
from barrierc.driver.encoding import decode
from barrierc.hints import Any, Final
from barrierc.simulator.budget import Progress
from barrierc.simulator.launching.launch_file import (
    parse_acceptance,
    parse_launch_file,
    read_array,
)
from barrierc.simulator.launching.settings import BadSettings, GivenBuffer, Settings

_QUIET_STEPS: Final = 20_000_000  # a run that is shorter shows no progress bar


def _extent(context: click.Context, parameter: click.Parameter, text: str) -> list[int] | None:
    return [click.INT(word, parameter, context) for word in text.split(",")] if text else None


def _pairs(context: click.Context, _: click.Parameter, texts: Sequence[str]) -> dict[str, str]:
    pairs = [text.removeprefix("%").partition("=") for text in texts]
    for text, (name, _equals, value) in zip(texts, pairs):
        if not (name and value):
            raise click.BadParameter(f"'{text}' is not NAME=VALUE")
    return {name: value for name, _equals, value in pairs}


def extent_option(name: str, help: str) -> Callable[[Any], Any]:
    return click.option(name, default="", metavar="X,Y,Z", callback=_extent, help=help)


_OPTIONS: Final = (
    click.option(
        "--launch",
        metavar="FILE",
        type=click.Path(readable=False),
        help="A JSON file that describes the launch. The flags below override it.",
    ),
    click.option(
        "--target",
        metavar="TARGET",
        help="A chip such as sm_90a or gfx942, or spirv. By default the input decides.",
    ),
    click.option("--kernel", metavar="NAME", help="Take this function alone."),
    click.option(
        "--arg",
        "arguments",
        multiple=True,
        metavar="NAME=VALUE",
        callback=_pairs,
        help="An argument, by name or position: a number, a .npy file, a pointer's bytes, or a "
        "memref's sizes, as in 64x128. Others are unknown.",
    ),
    extent_option("--block", "The threads in a workgroup."),
    extent_option("--grid", "The workgroups in the grid."),
    extent_option("--cluster", "The workgroups in a cluster."),
    click.option(
        "--shared",
        "shared_bytes",
        type=int,
        metavar="N",
        help="The bytes of dynamic shared memory.",
    ),
    click.option(
        "--wave-size", type=int, metavar="N", help="The lanes in a warp, wave or subgroup."
    ),
    click.option(
        "--max-steps",
        type=int,
        metavar="N",
        help="Give up after about so many ops, over all threads.",
    ),
    click.option(
        "--accept",
        "accepted",
        multiple=True,
        metavar="KIND:[FILE:]LINE",
        help="Let a known finding pass, such as race:kernel.py:31.",
    ),
    click.option("--warnings-as-errors", is_flag=True, help="Count warnings as findings."),
)


def launch_options(command: Any) -> Any:
    """The callback passes them on to `settings_of`."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def settings_of(
    console: Console,
    launch: str | None,
    arguments: dict[str, str],
    accepted: Sequence[str],
    **flags: Any,
) -> Settings:
    settings = Settings()
    if launch is not None:
        try:
            text = decode(console.read(launch))
        except Failure as failure:
            raise BadSettings(str(failure).replace("input file", "launch file", 1)) from None
        settings = parse_launch_file(text, launch)
    givens = {
        name: GivenBuffer(array=read_array(f"--arg {name}", text))
        if text.lower().endswith(".npy")
        else text
        for name, text in arguments.items()
    }
    acceptances = list(map(parse_acceptance, accepted))
    settings = settings.overridden(arguments=givens, accepted=acceptances, **flags)
    settings.validate()  # before waiting for any input
    return settings


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except BadSettings as error:
        raise UsageError(error.message, error.help) from None


@contextmanager
def progress_bar(console: Console, activity: str) -> Iterator[Progress | None]:
    if not console.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    from rich.console import Console as RichConsole
    from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    columns = (
        TextColumn(activity),
        BarColumn(),
        TextColumn("{task.description}"),
        TimeElapsedColumn(),
    )
    stream = io.TextIOWrapper(console.stderr, "utf-8", write_through=True)
    terminal = RichConsole(file=stream, force_terminal=True)
    bar = Bar(*columns, console=terminal, transient=True, redirect_stdout=False)
    task = bar.add_task("", total=None)

    def show(steps: int, ended: int, workgroups: int) -> None:
        if steps > _QUIET_STEPS:
            console.must_tidy_up = True  # the bar hides the cursor
            bar.start()
            text = f"{steps / 1e6:.0f}M steps, {ended} of {workgroups} workgroups done"
            bar.update(task, description=text, completed=ended, total=workgroups if ended else None)

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
        console.must_tidy_up = False
        stream.detach()  # or it would close standard error
