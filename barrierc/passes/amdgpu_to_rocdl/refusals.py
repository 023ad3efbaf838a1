"""The errors for an op that cannot be lowered."""

from __future__ import annotations

from barrierc.dialects.rocdl.chips import Chips, Chipset, chip_name
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError
from barrierc.ir.shaped import VectorType
from barrierc.ir.tree import Operation


def refusal(op: Operation, message: str, help: str = "") -> DiagnosticError:
    """The reason, and then upstream's verdict, since users' tests expect both."""
    verdict = f"failed to legalize operation '{op.name}' that was explicitly marked illegal"
    return DiagnosticError(*op.error(message, help).diagnostics, Diagnostic(op.location, verdict))


def refuse_odd_vectors(op: Operation) -> None:
    """The verifier counts a vector's elements, but not its dimensions."""
    for type in op.signature.operand_types + op.signature.result_types:
        if isinstance(type, VectorType) and (type.rank > 1 or type.is_scalable()):
            help = "the hardware's vectors have one dimension, of a fixed length"
            raise refusal(op, f"cannot be lowered with the type '{type}'", help)


def chips_help(chips: Chips, chip: Chipset) -> str:
    if chip == (0, 0, 0):
        return f"it needs {chips}; name the chip with the pass option chipset="
    return f"it needs {chips}, not {chip_name(chip)}"


def require(op: Operation, chip: Chipset, chips: Chips, message: str) -> None:
    if chip not in chips:
        raise refusal(op, message, chips_help(chips, chip))
