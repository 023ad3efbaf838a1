"""The errors for an op that a conversion has a rule for, but cannot lower for the chip."""

from barrierc.ir.diagnostics import DiagnosticError
from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation
from barrierc.rewrite.conversion.declined import not_legalized


def refusal(op: Operation, message: str, help: str = "") -> DiagnosticError:
    """The reason, and then upstream's verdict, since users' tests expect both."""
    verdict = not_legalized(op, "", forbidden=True)
    return DiagnosticError(*op.error(message, help).diagnostics, *verdict.diagnostics)


def refuse_foreign_ops(root: Operation) -> None:
    """After a lowering to one vendor's ops: the GPU modules inside must have targets for them."""
    for module in ops_named(root, "gpu.module"):
        from barrierc.dialects.gpu.functions import verify_chips  # most files never load gpu

        verify_chips(module)
