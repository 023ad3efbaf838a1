"""The entry points: `python -m barrierc`, and the programs that pip installs.

This module imports next to nothing until it has taken charge of Ctrl-C.
"""

import _signal  # `signal` only adds enums to it, at the cost of a millisecond
import gc
import os
import sys

EXIT_INTERRUPTED = 130


def main(program: str = "barrierc") -> None:
    console = None

    def on_ctrl_c(number: int, frame: object) -> None:
        # An exception is the last resort: within an import, Python may print it or wrap it.
        if console is not None and console.must_tidy_up:
            raise KeyboardInterrupt
        os._exit(EXIT_INTERRUPTED)

    if _signal.getsignal(_signal.SIGINT) != _signal.SIG_IGN:  # as it is in a background job
        _signal.signal(_signal.SIGINT, on_ctrl_c)
    gc.disable()  # the process need not collect the tree's cycles, nor take the tree down
    from barrierc.bundle import import_from_bundle

    import_from_bundle()
    from barrierc.cli.console import process_console
    from barrierc.cli.main import run

    console = process_console()
    try:
        os._exit(run(sys.argv[1:], console, program=program))
    except KeyboardInterrupt:
        os._exit(EXIT_INTERRUPTED)


def main_opt() -> None:
    main("barrierc-opt")


def main_translate() -> None:
    main("barrierc-translate")


if __name__ == "__main__":
    main()
