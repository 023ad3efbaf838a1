"""Run a lit suite's barrierc commands inside lit's workers, where start-up is already paid for.

    # lit.cfg.py
    import barrierc.lit

    barrierc.lit.configure(config, upstream_names=True)

A pipeline that starts with barrierc runs here, one stage after the other; any other goes to lit's
own shell. So does a test that fails, which gets lit's usual verdict and report.
"""

from __future__ import annotations

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any, BinaryIO, Final

from lit import ShUtil, Test, TestRunner
from lit.formats import ShTest

from barrierc.cli import main
from barrierc.cli.console import Console

# Both ways of running a command thus use one installation, whatever is on PATH.
_BARRIERC: Final = [sys.executable, "-P", "-m", "barrierc"]
_FILECHECK: Final = [sys.executable, "-P", "-m", "filecheck"]

# Commands that lit's shell implements itself.
_BUILTINS: Final = frozenset(
    {"!", ":", "cat", "cd", "diff", "echo", "env", "export", "mkdir", "popd", "pushd", "rm"}
)
_NEEDS_LITS_SHELL: Final = re.compile(r"\b(ulimit|umask)\b|%\{readfile:")

# A redirection, as lit parses it -> the stream that it replaces, and how its file is opened.
_REDIRECTIONS: Final[Mapping[tuple[object, ...], tuple[str, str]]] = {
    ("<",): ("stdin", "rb"),
    (">",): ("stdout", "wb"),
    (">>",): ("stdout", "ab"),
    (">", 2): ("stderr", "wb"),
    (">>", 2): ("stderr", "ab"),
}
_STDERR_TO_STDOUT: Final = ((">&", 2), "1")


def configure(config: Any, *, upstream_names: bool = False) -> None:
    """Set the test format of lit's `config`, and the substitutions for our commands.

    With `upstream_names`, `mlir-opt` and `mlir-translate` in RUN lines mean barrierc too.
    """
    config.test_format = InProcessTest()
    commands = {"barrierc": _BARRIERC}  # first, because the others expand to that word
    for prefix in ("barrierc", "mlir") if upstream_names else ("barrierc",):
        commands |= {f"{prefix}-{tool}": [*_BARRIERC, tool] for tool in main.TOOLS}
    if find_spec("filecheck"):
        commands["filecheck"] = _FILECHECK
    for name, command in commands.items():
        config.substitutions.append((rf"(?<![\w/.-]){name}(?![\w/.:-])", shlex.join(command)))
    home = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    if home not in (sysconfig.get_path("purelib"), sysconfig.get_path("platlib")):
        others = config.environment.get("PYTHONPATH")
        config.environment["PYTHONPATH"] = f"{home}{os.pathsep}{others}" if others else home


class InProcessTest(ShTest):  # type: ignore[misc]  # lit has no annotations
    def execute(self, test: Any, lit_config: Any) -> Any:
        if _passes_in_process(test, lit_config):
            return Test.Result(Test.PASS)
        return super().execute(test, lit_config)


def _passes_in_process(test: Any, lit_config: Any) -> bool:
    # Only a process of its own can be stopped when its time is up.
    has_time_limit = any(
        getattr(config, "maxIndividualTestTime", 0) for config in (test.config, lit_config)
    )
    if test.config.unsupported or lit_config.noExecute or lit_config.isWindows or has_time_limit:
        return False
    script = TestRunner.parseIntegratedTestScript(test)
    if isinstance(script, Test.Result):
        return False
    folder, base = TestRunner.getTempPaths(test)
    lines = TestRunner.applySubstitutions(
        script,
        TestRunner.getDefaultSubstitutions(test, folder, base),
        dict.fromkeys(test.config.available_features, True),
        recursion_limit=test.config.recursiveExpansionLimit,
    )
    lines = [re.sub(TestRunner.kPdbgRegex, r"\2", line) for line in lines]
    if any(_NEEDS_LITS_SHELL.search(line) for line in lines):
        return False
    os.makedirs(os.path.dirname(base), exist_ok=True)
    shell = TestRunner.ShellEnvironment(
        os.path.dirname(test.getExecPath()), test.config.environment
    )
    try:
        commands = [
            ShUtil.ShParser(line, False, test.config.pipefail).parse()
            for line in lines
            if line.strip()
        ]
        return all(_succeeds(command, shell) for command in commands)
    except (OSError, ValueError):  # a missing file or bad syntax, which lit's shell will explain
        return False


def _succeeds(command: Any, shell: Any) -> bool:
    if isinstance(command, ShUtil.Seq) and command.op in ("&&", "||", ";"):
        first = _succeeds(command.lhs, shell)
        if command.op == ";" or first == (command.op == "&&"):
            return _succeeds(command.rhs, shell)
        return first
    if isinstance(command, ShUtil.Seq) or not _can_run(command.commands):
        status, _ = TestRunner.executeShCmd(command, shell, [])
        return bool(status == 0)
    data, successes = b"", []
    for stage in command.commands:
        success, data = _run_stage(stage, data, shell)
        successes.append(success)
    return (all(successes) if command.pipe_err else successes[-1]) != bool(command.negate)


def _without_not(words: list[str]) -> tuple[list[str], bool]:
    """The command behind any `not`s, and whether it is meant to fail."""
    inverted = False
    while words[:1] == ["not"]:
        words, inverted = words[1:], not inverted
    return words, inverted


def _can_run(stages: Sequence[Any]) -> bool:
    for stage in stages:
        words, _ = _without_not(stage.args)
        plain_words = all(isinstance(word, str) for word in words)  # a glob is not a str
        plain_redirections = all(
            isinstance(target, str)
            and (kind in _REDIRECTIONS or (kind, target) == _STDERR_TO_STDOUT)
            for kind, target in stage.redirects
        )
        if not (words and plain_words and plain_redirections):
            return False
        if words[0] in _BUILTINS or words[0].startswith("-"):
            return False
    return _without_not(stages[0].args)[0][: len(_BARRIERC)] == _BARRIERC


def _run_stage(stage: Any, input: bytes, shell: Any) -> tuple[bool, bytes]:
    words, inverted = _without_not(stage.args)
    output = io.BytesIO()
    console = Console(io.BytesIO(input), output, io.BytesIO())
    with ExitStack() as files:
        for kind, target in stage.redirects:
            if (kind, target) == _STDERR_TO_STDOUT:
                console.stderr = console.stdout
            else:
                stream, mode = _REDIRECTIONS[kind]
                path = os.path.join(shell.cwd, target)
                setattr(console, stream, files.enter_context(open(path, mode)))
        if words[: len(_BARRIERC)] == _BARRIERC:
            with _environment(shell):
                status = main.run(words[len(_BARRIERC) :], console)
        elif words[: len(_FILECHECK)] == _FILECHECK:
            with _environment(shell):
                status = _run_filecheck(words[len(_FILECHECK) :], console)
        else:
            status = _run_program(words, console, shell)
    return (status == 0) != inverted, output.getvalue()


def _run_program(words: list[str], console: Console, shell: Any) -> int:
    program = words[0] if os.sep in words[0] else shutil.which(words[0], path=shell.env["PATH"])
    if program is None:
        raise FileNotFoundError(words[0])
    done = subprocess.run(
        words,
        executable=program,
        input=console.stdin.read(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT if console.stderr is console.stdout else subprocess.PIPE,
        cwd=shell.cwd,
        env=shell.env,
    )
    console.stdout.write(done.stdout)
    console.stderr.write(done.stderr or b"")
    return done.returncode


def _run_filecheck(arguments: list[str], console: Console) -> int:
    saved = sys.stdin, sys.stdout, sys.stderr
    streams = [_as_text(stream) for stream in (console.stdin, console.stdout, console.stderr)]
    sys.stdin, sys.stdout, sys.stderr = streams
    try:
        from filecheck.main import main as filecheck  # here, as importing it looks for a terminal

        filecheck(["filecheck", *arguments])
    except SystemExit as exit:
        return 1 if exit.code else 0
    except Exception:  # as a process, it would die of this
        return 1
    finally:
        sys.stdin, sys.stdout, sys.stderr = saved
        for stream in streams:
            stream.detach()
    return 0


def _as_text(stream: BinaryIO) -> io.TextIOWrapper:
    return io.TextIOWrapper(stream, "utf-8", write_through=True)


@contextmanager
def _environment(shell: Any) -> Iterator[None]:
    """Give this process the folder and the variables that a process of its own would have."""
    folder, variables = os.getcwd(), dict(os.environ)
    os.chdir(shell.cwd)
    _set_variables(shell.env)
    try:
        yield
    finally:
        _set_variables(variables)
        os.chdir(folder)


def _set_variables(variables: Mapping[str, str]) -> None:
    os.environ.clear()
    os.environ.update(variables)
