"""Turns `affine.linearize_index` and `affine.delinearize_index` into arith ops.

%0 = affine.linearize_index [%i, %j] by (4, 8)      =>   %0 = arith.muli %i, %c8
                                                         %1 = arith.addi %0, %j
"""

from __future__ import annotations

from barrierc.ir.tree import Operation
from barrierc.passes.lowering.lower_affine import LINEAR_INDICES
from barrierc.passes.options import Options
from barrierc.rewrite.greedy import rewrite_greedily


def run(root: Operation, options: Options) -> None:
    rewrite_greedily(root, LINEAR_INDICES)
