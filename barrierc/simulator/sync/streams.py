"""The order that tokens, streams and events give to the launches of host code.

Launches are numbered as they start, and a set of them is a number with a bit for each.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable


class Streams:
    """A handle is the value of a token, a stream or an event."""

    def __init__(self) -> None:
        self._ends_after: defaultdict[int, int] = defaultdict(int)  # the launches, by handle
        self._last_handle = 0
        self._started = 0
        self._awaited = 0  # by the host

    def new_handle(self) -> int:
        self._last_handle += 1
        return self._last_handle

    def join(self, handle: int | None, earlier: Iterable[int]) -> None:
        """`handle` now ends after all that `earlier` do. None is the host, which waits for it."""
        self._add(handle, self._before(earlier))

    def record(self, event: int, stream: int) -> None:
        self._ends_after[event] = self._ends_after[stream]

    def launch(self, handle: int | None, earlier: Iterable[int]) -> int:
        """The same, with a launch between them. Gives the launches that may run beside it."""
        before, launch = self._before(earlier), self._started + 1
        concurrent = self._started & ~before
        self._started |= launch
        self._add(handle, before | launch)
        return concurrent

    def _before(self, handles: Iterable[int]) -> int:
        launches = self._awaited
        for handle in handles:
            launches |= self._ends_after[handle]
        return launches

    def _add(self, handle: int | None, launches: int) -> None:
        if handle is None:
            self._awaited |= launches
        else:
            self._ends_after[handle] |= launches
