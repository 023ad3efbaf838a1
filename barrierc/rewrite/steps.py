"""Keeps a parallel loop valid when a pass has found its step to be zero or negative.

The verifier refuses such a constant, though the loop may be one that never runs. Running it is
undefined, which poison says as well. Both drivers end with this, as must any other code that
replaces values by constants:

%c0 = arith.constant 0 : index         =>   %0 = ub.poison : index
scf.parallel ... step (%c0)                 scf.parallel ... step (%0)
"""

from __future__ import annotations

from barrierc.ir.builder import Builder
from barrierc.ir.queries import ops_named
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value


def poison_bad_steps(root: Operation) -> None:
    for loop in ops_named(root, "scf.parallel"):
        builder, steps = Builder(loop.location), loop.group("step")
        builder.place_before(loop)
        usable = [_usable(builder, step) for step in steps]
        if usable != steps:
            loop.set_group("step", usable)


def _usable(builder: Builder, step: Value) -> Value:
    number = constant_integer(step)
    return step if number is None or number > 0 else builder.value("ub.poison", result=step.type)
