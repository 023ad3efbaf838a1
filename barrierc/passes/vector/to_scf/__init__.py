"""Turns transfers of any rank into loops over rows, and prints of vectors into loops over lanes.

vector.transfer_write %v, %m[%i, %j]      =>   scf.for %r = %c0 to %c4 step %c1 {
    : vector<4x8xf32>, memref<?x?xf32>           scf.if (%i + %r is in bounds) {
                                                   vector.transfer_write %row, %m[%i + %r, %j]
"""

from __future__ import annotations

from barrierc.ir.tree import Operation
from barrierc.passes.options import Option, Options, PipelineError
from barrierc.passes.vector.to_scf import loops, permutations, printing, unrolling
from barrierc.passes.vector.to_scf.rows import Scope
from barrierc.rewrite.greedy import GreedyConfig, rewrite_greedily

_MOST_ROUNDS = 100  # each takes one dimension off a transfer

OPTIONS = (
    Option("full-unroll", False, "Make ops for each row, in place of a loop and a stack buffer"),
    Option("target-rank", 1, "The rank of the transfers to leave"),
    Option("lower-tensors", False, "Lower transfers on tensors too"),
    Option("lower-scalable", False, "Loop over the scalable rows of a transpose that is written"),
)


def run(root: Operation, options: Options) -> None:
    scope = Scope(options["target-rank"], options["lower-tensors"])
    if scope.rank < 0:
        reason = f"'{scope.rank}' value invalid for uint argument!"
        raise PipelineError(f"for the --target-rank option: {reason}")
    patterns = (unrolling.ROWS if options["full-unroll"] else loops.ROWS).given(scope, set())
    if options["lower-scalable"]:
        patterns += loops.SCALABLE_TRANSPOSES.given(scope)
    if scope.rank == 1:
        patterns += loops.LANES
    rewrite_greedily(root, permutations.PATTERNS)
    rewrite_greedily(root, patterns + printing.PATTERNS, GreedyConfig(max_iterations=_MOST_ROUNDS))
