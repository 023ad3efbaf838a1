"""Blocks, which are linked lists of ops, and the regions that hold them."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.hints import Final
from barrierc.ir.builtin.locations import Location
from barrierc.ir.terms import Type
from barrierc.ir.tree.operations import NO_BLOCKS, Operation
from barrierc.ir.tree.use_lists import UNUSED, track_uses
from barrierc.ir.tree.values import BlockArgument, Value

ORDER_GAP: Final = 16  # leaves room to insert ops without renumbering their block


class Block:
    """A linked list of ops. `name` and `source_name` are as for a `Value`."""

    __slots__ = ("arguments", "first", "last", "name", "numbered", "region", "source_name", "uses")

    def __init__(self) -> None:
        self.arguments: list[BlockArgument] = []
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.region: Region | None = None
        self.name = ""
        self.source_name = ""
        self.numbered = True
        self.uses: dict[Operation, int] | None = {}

    def parent(self) -> Operation | None:
        return None if self.region is None else self.region.op

    def ops(self) -> list[Operation]:
        found: list[Operation] = []
        op = self.first
        while op is not None:
            found.append(op)
            op = op.next
        return found

    def terminator(self) -> Operation:
        """The last op of a block that is known to have one."""
        assert self.last is not None
        return self.last

    def argument_types(self) -> list[Type]:
        return [argument.type for argument in self.arguments]

    def successors(self) -> list[Block]:
        return NO_BLOCKS if self.last is None else self.last.successors

    def use_counts(self) -> dict[Operation, int]:
        """How many successors of each op are this block."""
        if self.uses is None and (parent := self.parent()) is not None:
            track_uses(parent)
        if self.uses is None:
            self.uses = {}
        return self.uses

    def predecessors(self) -> list[Block]:
        """One entry for each edge."""
        return [
            op.block
            for op, count in self.use_counts().items()
            for _ in range(count)
            if op.block is not None
        ]

    def add_argument(
        self, type: Type, location: Location, index: int | None = None
    ) -> BlockArgument:
        argument = BlockArgument(type, self, location)
        argument.uses = UNUSED
        self.arguments.insert(len(self.arguments) if index is None else index, argument)
        return argument

    def set_arguments(self, arguments: list[BlockArgument]) -> None:
        """Drop or reorder arguments."""
        self.use_counts()
        self.arguments = arguments

    def append(self, op: Operation) -> None:
        last = self.last
        op.block = self
        op.previous = last
        if last is None:
            self.first = op
        else:
            last.next = op
            op.order = last.order + ORDER_GAP
        self.last = op

    def insert(self, op: Operation, before: Operation | None) -> None:
        """Insert a detached op; at the end if `before` is None."""
        if before is None:
            self.append(op)
            return
        if before.block is not self:
            raise ValueError(f"cannot insert before {before!r}, which has left the block")
        previous = before.previous
        op.block, op.previous, op.next = self, previous, before
        before.previous = op
        if previous is None:
            self.first = op
            op.order = before.order - ORDER_GAP
        else:
            previous.next = op
            op.order = previous.order + 1
            if op.order >= before.order:
                self.numbered = False

    def number_ops(self) -> None:
        """Make the ops' `order` rise along the block."""
        if not self.numbered:
            self.numbered = True
            for position, op in enumerate(self.ops()):
                op.order = position * ORDER_GAP

    def take_ops(self, first: Operation | None, before: Operation | None = None) -> None:
        """Move `first` and the ops after it from their block to this one."""
        while first is not None:
            following = first.next
            first.detach()
            self.insert(first, before)
            first = following


class Region:
    __slots__ = ("blocks", "op", "symbol_hints")

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        self.blocks: list[Block] = []
        self.op: Operation | None = None
        self.symbol_hints: dict[str, Operation] | None = None  # see `symbols.lookup_nearest`
        for block in blocks:
            self.add(block)

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    def add(self, block: Block, index: int | None = None) -> Block:
        block.region = self
        self.blocks.insert(len(self.blocks) if index is None else index, block)
        return block

    def encloses(self, inner: Operation) -> bool:
        """Whether the op lies in this region, at any depth."""
        op: Operation | None = inner
        while op is not None and op.block is not None and op.block.region is not self:
            op = op.parent()
        return op is not None and op.block is not None

    def take_blocks(self) -> list[Block]:
        """Empty the region, so as to add its blocks to another."""
        for block in self.blocks:
            block.use_counts()
        blocks, self.blocks = self.blocks, []
        for block in blocks:
            block.region = None
        return blocks

    def ops(self) -> list[Operation]:
        found: list[Operation] = []
        for block in self.blocks:
            found.extend(block.ops())
        return found

    def walk(self, post_order: bool = False) -> list[Operation]:
        found: list[Operation] = []
        for op in self.ops():
            op._collect(found, post_order, None)
        return found

    def defines(self, value: Value) -> bool:
        """Whether the value is defined in this region, at any depth."""
        block = value.defining_block()
        while block is not None and block.region is not self:
            parent = block.parent()
            block = None if parent is None else parent.block
        return block is not None
