"""The errors for an op that a conversion has a rule for, but cannot lower for the chip."""

from barrierc.ir.diagnostics import DiagnosticError
from barrierc.ir.tree import Operation
from barrierc.rewrite.conversion.declined import not_legalized


def refusal(op: Operation, message: str, help: str = "") -> DiagnosticError:
    """The reason, and then upstream's verdict, since users' tests expect both."""
    verdict = not_legalized(op, "", forbidden=True)
    return DiagnosticError(*op.error(message, help).diagnostics, *verdict.diagnostics)
