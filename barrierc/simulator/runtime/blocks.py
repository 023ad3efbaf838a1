"""The form in which code is run: blocks of steps on numbered registers.

A pure step computes its register for every thread at once, active or not. That is sound because
the code is in SSA form: while a thread can still use a value, it has not redefined the operands,
so computing it again changes nothing. Any other step, and any edge, writes active lanes only.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from barrierc.ir.tree import Operation

Registers = list[Any]


class Step(NamedTuple):
    """`compute(*fetch(registers))` gives `target`. With an `op` it takes the lanes first.

    Register 0 holds the workgroup, so as a `target` it stands for none.
    """

    compute: Callable[..., Any]
    fetch: Callable[[Registers], Sequence[Any]]
    target: int
    op: Operation | None


class Edge(NamedTuple):
    """`arguments` are the registers that go to the target's parameters."""

    target: Block
    arguments: Sequence[int] = ()


class Block:
    """Only its first step may hold lanes back, so lanes always wait at the start of a block.

    With several `edges`, `selector` holds the index of the one to take. With a `callee`, that is
    called with the one edge's arguments, and its results go to the edge's target. With no edge,
    the block is its routine's exit, or else a dead end.
    """

    def __init__(self, op: Operation, parameters: Sequence[int]) -> None:
        self.op = op  # that ends it
        self.parameters = parameters
        self.steps: list[Step] = []
        self.edges: Sequence[Edge] = ()
        self.selector = 0
        self.callee: Operation | None = None
        self.routine: Routine | None = None
        self.index = 0  # in its routine's order
        self.loop: Block | None = None  # the header of the innermost loop that holds it
        self.loop_end = -1  # of a header: the index of its loop's last block
        self.assignments: list[tuple[int, int]] = []  # a value, and the variable that it goes to

    def successors(self) -> list[Block]:
        return [edge.target for edge in self.edges]

    def holds(self, other: Block) -> bool:
        """Whether it is the header of a loop around the other."""
        return other.routine is self.routine and self.index <= other.index <= self.loop_end


class Routine:
    """A function at one depth of calls, so that recursion has registers of its own."""

    def __init__(self, entry: Block, exit: Block) -> None:
        self.entry = entry
        self.exit = exit
        self.blocks: list[Block] = []
        self.inputs: dict[int, Sequence[int]] = {}  # of the step that defines each register
        self.stored: set[int] = set()  # the registers that go to other memory than variables
        self.joins: dict[Block, Block | None] = {}
