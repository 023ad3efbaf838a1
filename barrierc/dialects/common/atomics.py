"""The ways to combine two numbers that atomic updates and parallel reductions name."""

from __future__ import annotations

from barrierc.syntax.enums import Enum

COMBINERS = Enum(
    "allowed 64-bit signless integer cases: " + ", ".join(map(str, range(16))),
    "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli "
    "ori xori",
)


def combines_floats(combiner: str) -> bool:
    return combiner.endswith("f")
