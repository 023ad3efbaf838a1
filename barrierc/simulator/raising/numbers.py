"""Arithmetic that several spellings need, and that LLVM has no one op for."""

from __future__ import annotations

from barrierc.ir.builtin.types import F32
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion, bits_of


def extreme_number(b: Expansion, end: str, left: Value, right: Value) -> Value:
    """The "min" or "max" that passes over a NaN and, unlike minnum and maxnum, puts -0 below +0."""
    left = b.select(b.compare("uno", left, left), right, left)
    right = b.select(b.compare("uno", right, right), left, right)
    return b.apply(f"intr.{end}imum", left, right)


def range_of(type: Type, signed: bool) -> tuple[int, int]:
    size = 1 << bits_of(type)
    return (-size // 2, size // 2 - 1) if signed else (0, size - 1)


def saturating_integer(b: Expansion, value: Value, type: Type, signed: bool) -> Value:
    """Round toward zero and clamp to the type's range. A NaN gives 0."""
    value = b.cast("fpext", value, F32) if bits_of(value.type) < 32 else value
    lowest, highest = range_of(type, signed)
    is_high = b.compare("oge", value, highest + 1)
    is_low = b.compare("ole", value, lowest)
    fits = b.apply("and", b.compare("olt", value, highest + 1), b.compare("ogt", value, lowest))
    number = b.cast("fptosi" if signed else "fptoui", b.select(fits, value, 0), type)
    return b.select(is_high, highest, b.select(is_low, lowest, number))
