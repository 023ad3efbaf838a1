"""Run a lit suite's barrierc commands inside lit's workers, where start-up is already paid for.

    # lit.cfg.py
    import barrierc.lit

    barrierc.lit.configure(config, upstream_names=True)

lit's own shell still reads the RUN lines, gives the verdict and writes the report. Only a pipeline
that holds one of our commands is taken out of its hands: ours run one after the other in this
process, and each other stage in lit's shell again, writing to a pipe.
"""

from __future__ import annotations

import errno
import io
import os
import shlex
import signal
import subprocess
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import chdir, contextmanager, nullcontext, suppress
from functools import partial
from importlib.util import find_spec
from tempfile import TemporaryFile
from typing import Any, BinaryIO, Final

from lit import ShCommands, TestRunner
from lit.formats import ShTest

from barrierc.cli import main
from barrierc.cli.console import Console
from barrierc.cli.flags import TOOLS

Runner = Callable[[list[str], Console], int]  # from arguments and streams to an exit status

# Both ways of running a command thus use one installation, whatever is on PATH.
_PYTHON_MODULE: Final = [sys.executable, "-P", "-m"]
_BARRIERC: Final = [*_PYTHON_MODULE, "barrierc"]
_FILECHECK: Final = [*_PYTHON_MODULE, "filecheck"]

# lit treats these in one way when they stand alone, and in another within a pipeline.
_BUILTINS: Final = frozenset(": cd echo export mkdir popd pushd rm ulimit umask".split())
# Paths that would mean the worker's own streams, and a substitution that lit makes late.
_FOR_PROCESSES_ONLY: Final = ("/dev/fd/", "/dev/std", "/proc/self/", "%{readfile:")
_MOST_UNREAD: Final = 1 << 26  # bytes
_MOST_READ: Final = 1 << 28
_MOST_SHOWN: Final = 1 << 14  # of what was left unread


def configure(config: Any, *, upstream_names: bool = False) -> None:
    """Set the test format of lit's `config`, and the substitutions for our commands.

    With `upstream_names`, `mlir-opt` and `mlir-translate` in RUN lines mean barrierc too.
    """
    config.test_format = InProcessTest()
    commands = {"barrierc": _BARRIERC}
    for prefix in ("barrierc", "mlir") if upstream_names else ("barrierc",):
        commands |= {f"{prefix}-{tool}": [*_BARRIERC, tool] for tool in TOOLS}
    if find_spec("filecheck"):
        commands["filecheck"] = _FILECHECK
    for name, command in commands.items():
        whole_word = rf"(?<![\w/.-])(?<!-m ){name}(?![\w/.:-])"  # and not yet substituted
        config.substitutions.append((whole_word, shlex.join(command)))
    home = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    if home not in (sysconfig.get_path("purelib"), sysconfig.get_path("platlib")):
        others = config.environment.get("PYTHONPATH")
        config.environment["PYTHONPATH"] = f"{home}{os.pathsep}{others}" if others else home


class InProcessTest(ShTest):  # type: ignore[misc]  # lit has no annotations
    def execute(self, test: Any, lit_config: Any) -> Any:
        # lit has no hook for running a command, so we stand in for the function that does it.
        # A worker runs one test at a time.
        lits_shell = getattr(TestRunner, "_executeShCmd", None)
        if lits_shell is None or lit_config.isWindows:
            return super().execute(test, lit_config)
        TestRunner._executeShCmd = partial(_execute, lits_shell)
        try:
            return super().execute(test, lit_config)
        finally:
            TestRunner._executeShCmd = lits_shell


def _execute(lits_shell: Any, command: Any, shell: Any, results: list[Any], timer: Any) -> Any:
    """Return the exit status of `command`, and add to `results` what lit is to report."""
    # Only a process of its own can be given limits, or be stopped when its time is up.
    is_limited = timer.active() or getattr(shell, "ulimit", {}) or getattr(shell, "umask", -1) != -1
    if is_limited or not _is_our_pipeline(command):
        has_pipes = isinstance(command, ShCommands.Pipeline) and len(command.commands) > 1
        watcher = _WriterCutOff(timer, len(command.commands) - 1) if has_pipes else timer
        return lits_shell(command, shell, results, watcher)

    stages = command.commands
    reports: list[list[Any]] = [[] for _ in stages]

    def run_process(at: int, input: BinaryIO, output: BinaryIO | None) -> int:
        redirects = [(("<",), f"/dev/fd/{input.fileno()}")]
        redirects += [((">",), f"/dev/fd/{output.fileno()}")] if output else []
        alone = ShCommands.Command(stages[at].args, [*redirects, *stages[at].redirects])
        with _drained(input), output or nullcontext():
            watcher = _PipeHandover(output) if output else timer
            run = partial(lits_shell, ShCommands.Pipeline([alone]), shell, reports[at], watcher)
            return _writers_status(run) if output else int(run())

    codes: list[int | Future[int]] = []
    piped: BinaryIO = io.BytesIO()
    with ThreadPoolExecutor(len(stages)) as threads:
        for at, stage in enumerate(stages):
            is_last = at == len(stages) - 1
            if runner := _runner_of(stage):
                with _drained(piped):
                    code, output, errors = _run_here(runner, stage, piped, shell)
                shown = [x.decode(errors="replace") for x in (output if is_last else b"", errors)]
                reports[at].append(TestRunner.ShellCommandResult(stage, *shown, code, False))
                codes.append(code)
                piped = io.BytesIO(output)
            elif is_last:
                codes.append(run_process(at, _with_descriptor(piped), None))
            else:
                input, (reading, writing) = _with_descriptor(piped), os.pipe()
                piped = os.fdopen(reading, "rb")
                codes.append(threads.submit(run_process, at, input, os.fdopen(writing, "wb")))
    results += [result for report in reports for result in report]
    statuses = [code if isinstance(code, int) else code.result() for code in codes]
    status = next(filter(None, reversed(statuses)), 0) if command.pipe_err else statuses[-1]
    return int(not status) if command.negate else status


class _PipeHandover(TestRunner.TimeoutHelper):  # type: ignore[misc]
    """Lets go of a pipe once its writer runs: lit reads back what a failed stage wrote to."""

    def __init__(self, pipe: BinaryIO) -> None:
        super().__init__(0)
        self.pipe = pipe

    def addProcess(self, process: object) -> None:
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), self.pipe.fileno(), inheritable=False)


class _WriterCutOff(TestRunner.TimeoutHelper):  # type: ignore[misc]
    """lit reads all that the first `writers` of a pipeline leave unread. This stops at a bound."""

    def __init__(self, timer: Any, writers: int) -> None:
        super().__init__(0)
        self.timer, self.writers = timer, writers
        self.timeoutReached = timer.timeoutReached

    def addProcess(self, process: Any) -> None:
        self.timer.addProcess(process)
        self.writers -= 1
        if self.writers >= 0:
            for pipe in filter(None, (process.stdout, process.stderr)):
                pipe.read = partial(_read_and_close, pipe.buffer)
            process.wait = partial(_writers_status, process.wait)


def _read_and_close(pipe: BinaryIO) -> str:
    with _drained(pipe):
        return pipe.read(_MOST_SHOWN).decode(errors="replace")


def _writers_status(wait: Callable[[], int]) -> int:
    """One that has lost its reader has not failed."""
    status = wait()
    return 0 if status == -signal.SIGPIPE else status


class _BoundedInput(io.RawIOBase):
    """Our commands read their whole input, and an endless one must not take the worker's memory."""

    def __init__(self, pipe: BinaryIO) -> None:
        self.pipe, self.count = pipe, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.pipe.read(len(buffer))
        self.count += len(data)
        if self.count > _MOST_READ:
            raise OSError(errno.EFBIG, f"the pipe holds more than {_MOST_READ >> 20} MiB")
        buffer[: len(data)] = data
        return len(data)


def _with_descriptor(stream: BinaryIO) -> BinaryIO:
    if not isinstance(stream, io.BytesIO):
        return stream
    file = TemporaryFile()  # noqa: SIM115 (its reader closes it)
    file.write(stream.getvalue())
    file.seek(0)
    return file


@contextmanager
def _drained(input: BinaryIO) -> Iterator[None]:
    """As under lit, a writer may finish though its reader has gone. An endless one is cut off."""
    with input:
        yield
        for _ in range(_MOST_UNREAD // io.DEFAULT_BUFFER_SIZE):
            if not input.read(io.DEFAULT_BUFFER_SIZE):
                break


def _is_our_pipeline(command: Any) -> bool:
    return (
        isinstance(command, ShCommands.Pipeline)
        and any(map(_runner_of, command.commands))
        and not any(map(_is_builtin, command.commands))
    )


def _without_nots(words: Sequence[Any]) -> list[Any]:
    start = next((at for at, word in enumerate(words) if word not in ("not", "!")), len(words))
    return list(words[start:])


def _is_builtin(stage: Any) -> bool:
    words = _without_nots(stage.args)
    return not words or str(words[0]) in _BUILTINS


def _runner_of(stage: Any) -> Runner | None:
    words = _without_nots(stage.args)
    if not all(isinstance(word, str) for word in words):  # a glob is not a str
        return None
    if any(mark in word for word in words for mark in _FOR_PROCESSES_ONLY):
        return None
    program = words[: len(_BARRIERC)]
    return main.run if program == _BARRIERC else _run_filecheck if program == _FILECHECK else None


def _run_here(runner: Runner, stage: Any, piped: BinaryIO, shell: Any) -> tuple[int, bytes, bytes]:
    """The status, what goes down the pipe, and what goes to standard error."""
    words = _without_nots(stage.args)
    input = piped if isinstance(piped, io.BytesIO) else io.BufferedReader(_BoundedInput(piped))
    pipe, errors = io.BytesIO(), io.BytesIO()
    opened: list[Any] = []
    try:
        targets = TestRunner.processRedirects(stage, subprocess.PIPE, shell, opened)
        streams = [
            plain if target == subprocess.PIPE else pipe if target == subprocess.STDOUT else target
            for target, plain in zip(targets, (input, pipe, errors))
        ]
        console = Console(*[getattr(stream, "buffer", stream) for stream in streams])
        with chdir(shell.cwd), _variables(shell.env):
            status = runner(words[len(_BARRIERC) :], console)
    finally:
        for _, _, file, _ in opened:
            with suppress(OSError):  # a full disk, which the command has reported
                file.close()
    for _ in range(len(stage.args) - len(words)):
        status = int(not status)
    return status, pipe.getvalue(), errors.getvalue()


def _run_filecheck(arguments: list[str], console: Console) -> int:
    saved = sys.stdin, sys.stdout, sys.stderr
    streams = [
        io.TextIOWrapper(stream, "utf-8", write_through=True)
        for stream in (console.stdin, console.stdout, console.stderr)
    ]
    sys.stdin, sys.stdout, sys.stderr = streams
    try:
        from filecheck.main import main as filecheck  # here, as importing it looks for a terminal

        filecheck(["filecheck", *arguments])
    except SystemExit as exit:
        return exit.code if isinstance(exit.code, int) else int(bool(exit.code))
    except Exception:  # as a process, it would die of this
        traceback.print_exc()
        return 1
    finally:
        sys.stdin, sys.stdout, sys.stderr = saved
        for stream in streams:
            stream.detach()
    return 0


@contextmanager
def _variables(variables: Mapping[str, str]) -> Iterator[None]:
    """Give this process the environment that a process of its own would have."""
    saved = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)
