"""Turns each `scf.forall` into a nest of `scf.for`.

scf.forall (%i, %j) in (%m, %n) { ... }      =>   scf.for %i = %c0 to %m step %c1 {
                                                    scf.for %j = %c0 to %n step %c1 { ... }
                                                  }
"""

from __future__ import annotations

from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.scf_to_cf import lower_forall
from barrierc.passes.options import Options
from barrierc.rewrite.patterns import Rewriter


def run(root: Operation, options: Options) -> None:
    b = Rewriter()
    for op in reversed(ops_named(root, "scf.forall")):
        b.start_at(op)
        b.replace(op, lower_forall(op, b))
