"""Lets forked copies of this process work from the end of a large split file, until they meet it.

A copy hands back only the output of chunks that went through in silence. The process redoes any
other itself, so that diagnostics and dumps come out as they do on one core.
"""

from __future__ import annotations

import io
import marshal
import os
from collections.abc import Callable, Iterator, Sequence
from mmap import mmap

from barrierc.cli.console import Console, Content
from barrierc.driver.encoding import encode
from barrierc.hints import BinaryIO, Final, NoReturn
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import Collector, DiagnosticError

_LEAST_SHARE: Final = 100_000  # characters, below which a fork costs more than it saves
_TAKEN: Final = 1

Work = Callable[[Source], Content]


def done_elsewhere(
    chunks: Sequence[Source], work: Work, console: Console
) -> Iterator[bytes | None]:
    """For each chunk in turn, its output, or None if the caller has to make it."""
    # Two processes may take one chunk at once, which only wastes time.
    with mmap(-1, len(chunks)) as taken:
        pipes = [_fork(chunks, taken, work, console) for _ in range(_process_count(chunks) - 1)]
        own = 0
        while own < len(chunks) and not taken[own]:
            taken[own] = _TAKEN
            own += 1
            yield None
    outputs: dict[int, bytes | None] = {}
    for pipe in pipes:
        with pipe:
            try:
                outputs |= marshal.loads(pipe.read())
            except EOFError:
                pass  # the copy has died, or never started
    for index in range(own, len(chunks)):
        yield outputs.pop(index, None)


def _process_count(chunks: Sequence[Source]) -> int:
    total = sum(len(each.text) for each in chunks)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, len(chunks), total // _LEAST_SHARE)


def _fork(chunks: Sequence[Source], taken: mmap, work: Work, console: Console) -> BinaryIO:
    reading, writing = os.pipe()
    try:
        if os.fork() == 0:
            os.close(reading)
            _serve(chunks, taken, work, console, writing)
    except OSError:
        pass  # with no process to spare, the pipe stays empty
    os.close(writing)
    return open(reading, "rb")


def _serve(
    chunks: Sequence[Source], taken: mmap, work: Work, console: Console, pipe: int
) -> NoReturn:
    try:
        for stream in (1, 2):  # whoever reads our output is not to wait for this copy
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        outputs = {}
        for index in reversed(range(len(chunks))):
            if not taken[index]:
                taken[index] = _TAKEN
                outputs[index] = _silent_output(chunks[index], work, console)
        with open(pipe, "wb") as file:
            file.write(marshal.dumps(outputs))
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
