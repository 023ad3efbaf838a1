"""Teaches `pickle` and `copy` about trees. They go as text, which is flat at any depth."""

from __future__ import annotations

import copyreg

from barrierc.hints import Any
from barrierc.ir.builtin.locations import Source
from barrierc.ir.recursion import DeepRecursion
from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.ir.tree.hand_edits import dangling_use, resynchronize
from barrierc.syntax.lexer import MAX_NESTING
from barrierc.syntax.parser import Parser
from barrierc.syntax.printer import PrintOptions, print_op

Part = Operation | Value | Block | Region


def _reduce(part: Any) -> tuple[Any, ...]:
    """A part inside a tree takes the whole tree along."""
    root = _root_of(part)
    if part is not root:
        return _part_at, (root, _parts(root).index(part))
    for user, value in resynchronize(root):
        raise dangling_use(user, value)
    with DeepRecursion():
        return _read, ("".join(print_op(root, PrintOptions(generic=True, debug_info=True))),)


def _read(text: str) -> Operation:
    parser = Parser(Source(text, "<pickle>"), allow_unregistered=True, use_memo=True)
    parser.depth = -MAX_NESTING  # the implicit module, locations and passes all add levels
    with DeepRecursion():
        root = parser.read_file().terminator()
    root.block = None
    return root


def _root_of(part: Part | None) -> Operation:
    if isinstance(part, Operation):
        return part.root()
    if isinstance(part, Value):
        return _root_of(part.op or part.defining_block())
    if isinstance(part, Block):
        return _root_of(part.region)
    if isinstance(part, Region):
        return _root_of(part.op)
    raise TypeError("cannot pickle or copy what belongs to no op")


def _parts(root: Operation) -> list[Part]:
    parts: list[Part] = []
    for op in root.walk():
        blocks = [block for region in op.regions for block in region.blocks]
        arguments = [argument for block in blocks for argument in block.arguments]
        parts += [op, *op.results, *op.regions, *blocks, *arguments]
    return parts


def _part_at(root: Operation, index: int) -> Part:
    return _parts(root)[index]


for cls in (Operation, Value, BlockArgument, Block, Region):
    copyreg.pickle(cls, _reduce)
