"""Why a lowering left an op as it is.

A partial conversion keeps quiet about such ops, since a later pass may take them. Whoever knows
that no pass is to follow can listen, and give the reasons.
"""

from __future__ import annotations

from contextvars import ContextVar

from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.ir.tree import Operation

_REASONS: ContextVar[dict[Operation, str]] = ContextVar("declined")


class Declined:
    """`with Declined() as reasons:` gathers the ops that rules decline, each with its reason."""

    def __enter__(self) -> dict[Operation, str]:
        reasons: dict[Operation, str] = {}
        self.token = _REASONS.set(reasons)
        return reasons

    def __exit__(self, *exception: object) -> None:
        _REASONS.reset(self.token)


def note_declined(op: Operation, reason: str) -> None:
    _REASONS.get({})[op] = reason


def not_legalized(op: Operation, reason: str, forbidden: bool = False) -> DiagnosticError:
    why = " that was explicitly marked illegal" if forbidden else ""
    return op.locate(Invalid(f"failed to legalize operation '{op.name}'{why}", reason, bare=True))
