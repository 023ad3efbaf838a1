"""How an op says that it is a loop, or that blocks must stay."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.ir.declaration import Flag, Trait
from barrierc.ir.tree import Operation, Value

LOOP = Flag("its regions run repeatedly, and what does not vary may be computed ahead of it")
KEEPS_BLOCKS = Flag("its blocks have roles by their places, so even unreachable ones must stay")
FIXED_BACK_EDGE = Flag("only one block may branch back to its header, so its blocks never merge")
NAMES_BLOCK = Flag("other ops refer to its block through it, so that stays even if unreachable")

Span = tuple[int | Value, int | Value]


class Counters(Trait):
    """`spans(op)` gives, for the body's first arguments, the start of each and its limit."""

    def __init__(self, spans: Callable[[Operation], list[Span]]) -> None:
        self.spans = spans

    def is_signed(self, op: Operation) -> bool:
        return "unsignedCmp" not in op.signature.properties
