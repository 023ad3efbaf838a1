"""The click side of the command line: help, usage errors, completion, and the subcommands that
stand in for no upstream tool."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module

import click
from click.shell_completion import CompletionItem

import barrierc
from barrierc.cli.console import EXIT_CLOSED_PIPE, Console, printable
from barrierc.cli.flags import (
    CLICK_COMMANDS,
    GENERAL,
    HELP,
    TOOLS,
    VERSION,
    Flag,
    Options,
    Section,
    UsageError,
    load_tool,
    read_flags,
)
from barrierc.hints import Any, Final
from barrierc.ir.diagnostics import suggestion

_TOOL_USAGE: Final = "Without FILE, read standard input. Flags take one dash or two."
_HELP_WIDTH: Final = 100
_WIDEST_FLAG_COLUMN: Final = 38


class SectionedCommand(click.Command):
    """A click command that also takes the flags of `sections`, read as `opt` reads them.

    Its callback gets `console` and `options` besides its own parameters, and returns the exit
    status. An argument named `input` becomes `options.input`:

        @click.command(cls=SectionedCommand, sections=[job.INPUT, job.OUTPUT, job.DIAGNOSTICS])
        @input_argument
        @click.option("--target")
        def command(console: Console, options: Options, target: str) -> int:
            return job.Job(options, console).each_chunk(...)
    """

    def __init__(self, name: str, sections: Sequence[Section], **settings: Any) -> None:
        super().__init__(name, add_help_option=False, **settings)
        self.sections = list(sections) if GENERAL in sections else [*sections, GENERAL]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            options = read_flags(args, self.sections)
        except UsageError as error:
            if ctx.resilient_parsing:  # completing a flag's value, which the shell can do
                return []
            raise _for_click(error, ctx) from None
        if not ctx.resilient_parsing and (options.on(HELP) or options.on(VERSION)):
            click.echo(ctx.get_help() if options.on(HELP) else version_text())
            ctx.exit()
        rest = super().parse_args(ctx, options.rest)
        if not ctx.resilient_parsing:
            options.input = ctx.params.pop("input", options.input)
            ctx.params.update(console=ctx.obj, options=options)
        return rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # which click would turn into the status of a refusal
            return EXIT_CLOSED_PIPE
        except UsageError as error:
            raise _for_click(error, ctx) from None

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_options(ctx, formatter)
        for section in self.sections:
            with formatter.section(section.title):
                rows = [(_synopsis(flag), flag.help) for flag in section.flags]
                formatter.write_dl(rows, col_max=_WIDEST_FLAG_COLUMN)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        return super().shell_complete(ctx, incomplete) + [
            CompletionItem(_dashed(name), help=flag.help)
            for section in self.sections
            for flag in section.flags
            for name in flag.names
            if incomplete and _dashed(name).startswith(incomplete)
        ]


input_argument: Final = click.argument(
    "input", default="-", metavar="[FILE]", type=click.Path(allow_dash=True, readable=False)
)


class Subcommands(click.Group):
    """Imports a subcommand when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*TOOLS, *CLICK_COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in TOOLS:
            return _tool_command(cmd_name)
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"barrierc.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            help = suggestion(args[0], names) or f"choose from {', '.join(names)}"
            raise _for_click(UsageError(f"no such command '{args[0]}'", help), ctx)
        return super().resolve_command(ctx, args)


def version_text() -> str:
    from barrierc.ir import builder

    build = "uncompiled" if builder.__file__.endswith(".py") else "compiled"
    return f"barrierc {barrierc.__version__} ({build}), following {barrierc.UPSTREAM}"


@click.group("barrierc", cls=Subcommands)
@click.version_option(barrierc.__version__, message=version_text())
def _barrierc() -> None:
    """MLIR tools for GPU compilers and kernels.

    'barrierc COMMAND --help' lists the flags of a command.
    """


def run_click(program: str, arguments: list[str], console: Console) -> int:
    command = _barrierc if program == "barrierc" else _tool_command(program.partition("-")[2])
    with _standard_streams(console):
        try:
            status = command.main(
                arguments,
                program,
                standalone_mode=False,
                obj=console,
                help_option_names=["-h", "--help"],
                max_content_width=_HELP_WIDTH,
            )
        except click.ClickException as error:
            error.show()
            return error.exit_code
        except click.Abort:
            raise KeyboardInterrupt from None
        except SystemExit as exit:  # how click ends after completing
            return 1 if exit.code else 0
    return int(status or 0)


def show_usage_error(program: str, tool: str, error: UsageError, console: Console) -> int:
    name = f"{program} {tool}" if program == "barrierc" else program
    problem = _for_click(error, click.Context(_tool_command(tool), info_name=name))
    with _standard_streams(console):
        problem.show()
    return problem.exit_code


def _tool_command(name: str) -> click.Command:
    """Serves help and completion; `barrierc.cli.main` runs the tool itself."""
    tool = load_tool(name)

    @click.command(
        name,
        cls=SectionedCommand,
        sections=tool.all_sections(),
        help=f"{tool.description}\n\n{_TOOL_USAGE}",
        short_help=tool.description,
    )
    @input_argument
    def command(console: Console, options: Options) -> int:
        return tool.run(options, console)

    return command


def _for_click(error: UsageError, ctx: click.Context) -> click.UsageError:
    help = error.help or f"'{ctx.command_path} --help' lists the flags"
    return click.UsageError(printable(f"{error.message}\nhelp: {help}"), ctx)


def _dashed(name: str) -> str:
    return f"-{name}" if len(name) == 1 else f"--{name}"


def _synopsis(flag: Flag) -> str:
    names = ", ".join([_dashed(name) for name in sorted(flag.names, key=len)])
    if flag.bare is None:
        return f"{names} {flag.value}"
    return f"{names}[={flag.value}]" if flag.value and flag.bare else names


@contextmanager
def _standard_streams(console: Console) -> Iterator[None]:
    """Send what click prints to the console."""
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8", "replace") for _ in range(2))
    try:
        with redirect_stdout(stdout), redirect_stderr(stderr):
            yield
    finally:
        for stream, write in ((stderr, console.say), (stdout, console.print)):
            stream.seek(0)
            if text := stream.read():
                write(text)
