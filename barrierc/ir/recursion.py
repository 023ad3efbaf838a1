"""Room on Python's stack for the deepest input that the parser allows."""

from __future__ import annotations

import sys

from barrierc.hints import Final

FRAMES: Final = 15_000  # uncompiled, each of 500 levels of nesting takes up to 30


class DeepRecursion:
    """`with DeepRecursion():` raises the recursion limit, and then puts it back."""

    def __enter__(self) -> None:
        self.limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(self.limit, FRAMES))

    def __exit__(self, *exception: object) -> None:
        sys.setrecursionlimit(self.limit)
