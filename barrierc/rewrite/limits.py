"""How far a pass may blow up one op. A short type can ask for any number of rows or lanes."""

from __future__ import annotations

from barrierc.ir.diagnostics import Invalid

MOST_UNROLLED = 1 << 16


def unrolled(count: int) -> int:
    """`count`, if an op may be split into that many pieces, each with a few ops of its own."""
    if count > MOST_UNROLLED:
        raise Invalid(
            f"would be unrolled into {count} pieces, too many to write out",
            f"the limit is {MOST_UNROLLED}; use a loop over smaller vectors",
        )
    return count
