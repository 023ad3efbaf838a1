"""Runs a command line. `opt` and `translate` start without click, which takes as long to import as
they take to run; help, usage errors, completion and the other subcommands go through it."""

from __future__ import annotations

import os
from collections.abc import Sequence

from barrierc.cli.console import EXIT_BUG, EXIT_CLOSED_PIPE, EXIT_REFUSED, Console, Failure
from barrierc.cli.flags import HELP, TOOLS, VERSION, UsageError, load_tool
from barrierc.ir.recursion import DeepRecursion


def run(arguments: Sequence[str], console: Console, *, program: str = "barrierc") -> int:
    """Run one command line on the given streams, leave the process as it was, return the status."""
    try:
        with DeepRecursion():
            return _dispatch(program, list(arguments), console)
    except BrokenPipeError:
        return EXIT_CLOSED_PIPE
    except Failure as failure:
        console.complain(str(failure))
        return EXIT_REFUSED
    except MemoryError:
        console.complain("ran out of memory")
        return EXIT_REFUSED
    except Exception:
        import traceback

        console.say(traceback.format_exc())
        console.complain("this is a bug in barrierc; please report it, with the input")
        return EXIT_BUG


def _dispatch(program: str, arguments: list[str], console: Console) -> int:
    name, rest = program.partition("-")[2], arguments
    if not name and arguments:
        name, rest = arguments[0], arguments[1:]
    is_completing = f"_{program.upper().replace('-', '_')}_COMPLETE" in os.environ  # click's rule
    if name in TOOLS and not is_completing:
        tool = load_tool(name)
        try:
            options = tool.read(rest)
            if not (options.on(HELP) or options.on(VERSION)):
                return tool.run(options, console)
        except UsageError as error:
            from barrierc.cli.commands import show_usage_error

            return show_usage_error(program, name, error, console)
    from barrierc.cli.commands import run_click

    return run_click(program, arguments, console)
