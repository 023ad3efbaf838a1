"""Ops, blocks, regions and values.

Read their fields freely, but change them only through the methods here, which keep the use lists
and signatures right. The first question or change builds the use lists: a bare call of
`use_counts` is there to have them built in time.
"""

from barrierc.ir.tree.blocks import Block, Region
from barrierc.ir.tree.operations import NO_VALUES, Operation, new_operation
from barrierc.ir.tree.values import BlockArgument, Value

__all__ = [
    "NO_VALUES",
    "Block",
    "BlockArgument",
    "Operation",
    "Region",
    "Value",
    "new_operation",
]
