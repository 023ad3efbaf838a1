"""Forgets where ops and block arguments came from.

return loc("a.cu":3:1)   =>   return loc(unknown)
"""

from __future__ import annotations

from barrierc.ir.builtin.locations import UNKNOWN
from barrierc.ir.tree import Operation
from barrierc.passes.options import Options


def run(op: Operation, options: Options) -> None:
    for each in op.walk():
        each.location = UNKNOWN
        for region in each.regions:
            for block in region.blocks:
                for argument in block.arguments:
                    argument.location = UNKNOWN
