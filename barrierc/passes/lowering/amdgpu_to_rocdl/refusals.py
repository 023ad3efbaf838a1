"""Refuses an op that the chip lacks, or whose types no instruction takes."""

from __future__ import annotations

from barrierc.dialects.rocdl.availability import Chips
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import VectorType, total_bits
from barrierc.ir.tree import Operation
from barrierc.rewrite.conversion.refusal import refusal

MOST_WORDS = 1 << 12  # far more than a lane has; each costs a few ops


def refuse_odd_types(op: Operation) -> None:
    """The verifier counts a vector's elements but not its dimensions, and may allow any size."""
    for type in op.signature.operand_types + op.signature.result_types:
        if isinstance(type, VectorType) and (type.rank > 1 or type.is_scalable()):
            help = "the hardware's vectors have one dimension, of a fixed length"
        elif total_bits(type) > 32 * MOST_WORDS:
            help = f"a value may fill at most {MOST_WORDS} registers"
        else:
            continue
        raise refusal(op, f"cannot be lowered with the type '{type}'", help)


def chips_help(chips: Chips, chip: Chip) -> str:
    if not any(chip.version):
        return f"it needs {chips}; name the chip with the pass option chipset="
    return f"it needs {chips}, not {chip}"


def require(op: Operation, chip: Chip, chips: Chips, message: str) -> None:
    if chip not in chips:
        raise refusal(op, message, chips_help(chips, chip))
