"""The order that tokens, streams and events give to the work that host code starts.

A job is a launch, or a copy, fill or release in a stream. Jobs are numbered as they start, and a
set of them is a number with a bit for each.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable


class Streams:
    """A handle is the value of a token, a stream or an event."""

    def __init__(self) -> None:
        self._ends_after: defaultdict[int, int] = defaultdict(int)  # the jobs, by handle
        self._last_handle = 0
        self._started = 0
        self._awaited = 0  # by the host
        self._job = 0  # that is being carried out, or else the host itself is at work
        self._beside_job = 0

    def new_handle(self) -> int:
        self._last_handle += 1
        return self._last_handle

    def join(self, handle: int | None, earlier: Iterable[int]) -> None:
        """`handle` now ends after all that `earlier` do. None is the host, which waits for it."""
        self._add(handle, self._before(earlier))

    def record(self, event: int, stream: int) -> None:
        self._ends_after[event] = self._ends_after[stream]

    def begin_job(self, handle: int | None, earlier: Iterable[int]) -> None:
        """As `join`, with a job between them."""
        before, self._job = self._before(earlier), self._started + 1
        self._beside_job = self._started & ~before
        self._started |= self._job
        self._add(handle, before | self._job)

    def end_job(self) -> None:
        self._job = 0

    def present(self) -> tuple[int, int]:
        """The job at work, or 0 for the host; and the earlier jobs that may still run."""
        return self._job, self._beside_job if self._job else self._started & ~self._awaited

    def _before(self, handles: Iterable[int]) -> int:
        jobs = self._awaited
        for handle in handles:
            jobs |= self._ends_after[handle]
        return jobs

    def _add(self, handle: int | None, jobs: int) -> None:
        if handle is None:
            self._awaited |= jobs
        else:
            self._ends_after[handle] |= jobs
