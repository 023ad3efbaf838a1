"""Gives the later chunks of a large split file to forked copies of this process.

A copy hands back only the output of chunks that went through in silence. The process redoes any
other itself, so that diagnostics and dumps come out as they do on one core.
"""

from __future__ import annotations

import io
import marshal
import os
from collections.abc import Callable, Iterator, Sequence

from barrierc.cli.console import Console, Content
from barrierc.driver.encoding import encode
from barrierc.hints import BinaryIO, Final, NoReturn
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import Collector, DiagnosticError

_LEAST_SHARE: Final = 100_000  # characters, below which a fork costs more than it saves

Work = Callable[[Source], Content]


def done_elsewhere(
    chunks: Sequence[Source], work: Work, console: Console
) -> Iterator[bytes | None]:
    """For each chunk in turn, its output, or None if the caller has to make it."""
    own, *others = _shares(chunks)
    pipes = [_fork(share, work, console) for share in others]
    yield from [None] * len(own)
    for share, pipe in zip(others, pipes):
        with pipe:
            try:
                outputs = marshal.loads(pipe.read())
            except EOFError:  # the copy has died, or never started
                outputs = [None] * len(share)
        yield from outputs


def _shares(chunks: Sequence[Source]) -> list[list[Source]]:
    """Runs of chunks, with about as much text in each."""
    total = sum(len(each.text) for each in chunks)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = max(min(cores or 1, total // _LEAST_SHARE), 1)
    shares: dict[int, list[Source]] = {}
    start = 0
    for chunk in chunks:
        middle = start + len(chunk.text) // 2
        shares.setdefault(middle * count // (total + 1), []).append(chunk)
        start += len(chunk.text)
    return list(shares.values())


def _fork(share: Sequence[Source], work: Work, console: Console) -> BinaryIO:
    reading, writing = os.pipe()
    try:
        if os.fork() == 0:
            os.close(reading)
            _serve(share, work, console, writing)
    except OSError:
        pass  # with no process to spare, the pipe stays empty
    os.close(writing)
    return open(reading, "rb")


def _serve(share: Sequence[Source], work: Work, console: Console, pipe: int) -> NoReturn:
    try:
        for stream in (1, 2):  # whoever reads our output is not to wait for this copy
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        with open(pipe, "wb") as file:
            file.write(marshal.dumps([_silent_output(each, work, console) for each in share]))
    finally:
        os._exit(0)


def _silent_output(chunk: Source, work: Work, console: Console) -> bytes | None:
    console.stdout = console.stderr = written = io.BytesIO()
    with Collector() as said:
        try:
            content = work(chunk)
        except DiagnosticError:
            return None
    if said or written.tell():
        return None
    return content if isinstance(content, bytes) else encode("".join(content))
