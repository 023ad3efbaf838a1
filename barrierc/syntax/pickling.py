"""Pickles and copies trees. A pickle holds the generic form: text is flat at any depth."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

from barrierc.ir.builder import Builder
from barrierc.ir.builtin.locations import Source
from barrierc.ir.recursion import DeepRecursion
from barrierc.ir.tree import Block, Operation, Part, Region, Value
from barrierc.ir.tree.hand_edits import dangling_use, resynchronize
from barrierc.syntax.lexer import MAX_NESTING
from barrierc.syntax.parser import Parser
from barrierc.syntax.printer import print_op


def reduce(part: Part) -> tuple[Any, ...]:
    """A part inside a tree takes the whole tree along."""
    root = _root_of(part)
    if part is not root:
        return _part_at, (root, _parts(root).index(part))
    with DeepRecursion():
        return _read, ("".join(print_op(_whole(root), generic=True, debug_info=True)),)


def copy(part: Part, memo: dict[int, Any]) -> Part:
    root = _root_of(part)
    if part is not root:
        return _part_at(deepcopy(root, memo), _parts(root).index(part))
    return Builder().clone(_whole(root))


def _whole(root: Operation) -> Operation:
    for user, value in resynchronize(root):
        raise dangling_use(user, value)
    return root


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
