"""What need not be worked out again when the same lanes use the same constant.

Most addresses in shared memory, and most masks, follow from thread ids alone, so they recur in each
iteration and each workgroup. An array that is read-only stands for a constant, known by its `id`.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, Final

from barrierc.simulator.values.numbers import Array

_MOST_ELEMENTS: Final = 1 << 21

Selected = tuple[Array, Array | slice]  # threads, and the quickest index for their rows


def frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


class Memo:
    def __init__(self) -> None:
        self.entries: dict[Hashable, Any] = {}
        self._held: list[Array] = []  # so that their ids stay theirs
        self._elements = 0

    def keep(self, key: Hashable, entry: Any, *identified: Array) -> None:
        self._elements += sum(each.size for each in identified) + 64
        if self._elements > _MOST_ELEMENTS:
            self.entries.clear()
            self._held, self._elements = [], 0
        self.entries[key] = entry
        self._held += identified

    def threads_of(self, mask: Array) -> Selected:
        """The same objects for equal masks."""
        key = mask.tobytes()
        selected: Selected | None = self.entries.get(key)
        if selected is None:
            threads = frozen(mask.nonzero()[0])
            is_run = len(threads) and threads[-1] - threads[0] < len(threads)
            selected = threads, slice(int(threads[0]), int(threads[-1]) + 1) if is_run else threads
            self.keep(key, selected, threads)
        return selected

    def rows(self, constant: Array, threads: Array) -> Array:
        key = id(constant), id(threads)
        rows: Array | None = self.entries.get(key)
        if rows is None:
            rows = frozen(constant[threads % len(constant)])
            self.keep(key, rows, constant, threads, rows)
        return rows
