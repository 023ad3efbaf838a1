"""Ops on the bytes and halves of a word: permutes and dot products."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import I8, I32
from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.models.nvidia.barriers import optional
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.values.numbers import Array, signed, uniform
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.unknown import (
    Datum,
    concatenated,
    elementwise,
    mixing,
    rearranged,
    sample_of,
    tainted,
    worst_code,
)

# What the default mode would need to do the same, by the selector's two low bits (PTX ISA, "prmt").
_SELECTORS: Final = {
    "f4e": (0x3210, 0x4321, 0x5432, 0x6543),
    "b4e": (0x5670, 0x6701, 0x7012, 0x0123),
    "rc8": (0x0000, 0x1111, 0x2222, 0x3333),
    "ecl": (0x3210, 0x3211, 0x3222, 0x3333),
    "ecr": (0x0000, 0x1110, 0x2210, 0x3210),
    "rc16": (0x1010, 0x3232, 0x1010, 0x3232),
}
_WORD: Final = vector([4], I8)
_split: Final = caster(I32, _WORD)
_join: Final = caster(_WORD, I32)


def _permuted(low: Datum, high: Datum, selector: Datum) -> Datum:
    """Each nibble picks a byte, or with its top bit that byte's sign."""
    nibbles = sample_of(selector)[:, None] >> np.arange(0, 16, 4) & 15
    choices = concatenated([_split(low), _split(high)])
    picked = rearranged(lambda a: a[np.arange(len(a))[:, None], nibbles & 7], choices)
    if (nibbles > 7).any():
        picked = elementwise(lambda a: np.where(nibbles > 7, -(a >> 7), a))(picked)
    if selector is not sample_of(selector):  # any byte may be picked
        picked = tainted(picked, worst_code((choices, selector)))
    return _join(picked)


@model("nvvm.prmt")
def permute(op: Operation, c: Compiler) -> None:
    selector = c.register(op.value("selector"))
    if op.get("mode") in _SELECTORS:
        table = np.array(_SELECTORS[op.get("mode")], np.uint32)
        selector = c.pure(elementwise(lambda a: table[a & 3]), selector)
    c.define(c.pure(_permuted, op.value("lo"), optional(op, "hi") or uniform(0, 32), selector))


@model("nvvm.dot.accumulate.4way nvvm.dot.accumulate.2way")
def dot(op: Operation, c: Compiler) -> None:
    readers = [signed if op.get(name) == "signed" else np.asarray for name in ("a_type", "b_type")]
    first = 2 if "b_hi" in op.definition.attributes and op.get("b_hi") else 0

    def accumulate(a: Array, b: Array, total: Array) -> Array:
        left, right = readers[0](a).astype(np.int64), readers[1](b)[:, first : first + a.shape[1]]
        return np.asarray(total + (left * right).sum(1).astype(np.uint32))

    c.define(c.pure(mixing(accumulate), *op.operands))
