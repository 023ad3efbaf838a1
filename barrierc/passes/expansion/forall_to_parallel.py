"""Turns each `scf.forall` into an `scf.parallel`.

scf.forall (%i) in (%n) { ... }      =>   scf.parallel (%i) = (%c0) to (%n) step (%c1) { ... }
"""

from __future__ import annotations

from barrierc.dialects.common.mixed import index_values
from barrierc.dialects.scf.parallel import forall_bounds
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.scf_to_cf import lower_forall
from barrierc.passes.options import Options
from barrierc.rewrite.patterns import Rewriter
from barrierc.rewrite.steps import poison_bad_steps


def run(root: Operation, options: Options) -> None:
    b = Rewriter()
    for op in ops_named(root, "scf.forall"):
        if op.results:
            message = "only fully bufferized scf.forall ops can be lowered to scf.parallel"
            raise op.locate(Invalid(message, bare=True))
        b.start_at(op)
        if op.get("staticStep"):
            _make_parallel(op, b)
        else:
            lower_forall(op, b)  # an scf.parallel needs a dimension
        b.erase(op)
    poison_bad_steps(root)


def _make_parallel(op: Operation, b: Rewriter) -> None:
    loop = b.create("scf.parallel", *[index_values(b, each) for each in forall_bounds(op)])
    loop.set_attribute("mapping", op.attribute("mapping"))
    b.move_blocks(op.regions[0], loop.regions[0])
    end = loop.regions[0].entry.terminator()
    b.start_at(end)
    b.create("scf.reduce")
    b.erase(end)
