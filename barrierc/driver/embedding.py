"""What every function of the API does with a tree that has been in its caller's hands."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import barrierc.syntax.pickling  # noqa: F401 (registers itself)
from barrierc.ir.diagnostics import Collector, DiagnosticError
from barrierc.ir.recursion import DeepRecursion
from barrierc.ir.tree import Operation
from barrierc.ir.tree.hand_edits import dangling_use, resynchronize
from barrierc.ir.verifier import verify


def verify_edited(root: Operation) -> None:
    for user, value in resynchronize(root):
        raise dangling_use(user, value)
    with DeepRecursion():
        verify(root)


@contextmanager
def guarded(root: Operation | None) -> Iterator[None]:
    """Refuse an invalid tree, and give the body room to walk a deep one.

    The garbage collector pauses, as its rounds through a growing tree take longer than the work.
    """
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        if root is not None:
            with Collector():  # parsing has given the warnings already
                verify_edited(root)
        with DeepRecursion():
            yield
    finally:
        if was_collecting:
            gc.enable()


def prepare_to_print(op: Operation) -> bool:
    """Whether the op is valid. If not, as after a failed pass, only the generic form will do."""
    dangling = resynchronize(op)
    for _, value in dangling:
        value.name = "<<UNKNOWN SSA VALUE>>"
    try:
        with Collector():
            verify(op)
    except DiagnosticError:
        return False
    return not dangling
