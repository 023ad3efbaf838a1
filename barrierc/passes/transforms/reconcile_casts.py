"""Deletes the casts that lowerings left behind, where they cancel out or are unused.

%0 = unrealized_conversion_cast %a : i64 to index
%1 = unrealized_conversion_cast %0 : index to i64     =>   llvm.return %a : i64
llvm.return %1 : i64
"""

from __future__ import annotations

from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation
from barrierc.passes.options import Options
from barrierc.rewrite.conversion.casts import CAST, reconcile
from barrierc.rewrite.steps import poison_bad_steps


def run(op: Operation, options: Options) -> bool:
    casts = ops_named(op, CAST)
    reconcile(casts)
    poison_bad_steps(op)
    return bool(casts)
