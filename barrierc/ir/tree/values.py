"""The results of ops and the arguments of blocks."""

from __future__ import annotations

from barrierc.hints import TYPE_CHECKING
from barrierc.ir.builtin.locations import Location
from barrierc.ir.terms import Type
from barrierc.ir.tree.use_lists import track_uses

if TYPE_CHECKING:
    from barrierc.ir.tree.blocks import Block
    from barrierc.ir.tree.operations import Operation


class Value:
    """A result of `op`. `name` is scratch space for whichever printer is running.

    `source_name` is what the input calls it, as in `sum` or `pair#1`, if names were to be kept.
    """

    __slots__ = ("name", "op", "source_name", "type", "uses")

    def __init__(self, type: Type, op: Operation | None) -> None:
        self.type = type
        self.op = op
        self.name = ""
        self.source_name = ""
        self.uses: dict[Operation, int] | None = None

    def index(self) -> int:
        """The position among its op's results or its block's arguments."""
        assert self.op is not None
        return self.op.results.index(self)

    def defining_block(self) -> Block | None:
        return None if self.op is None else self.op.block

    def defined_by(self, name: str) -> Operation | None:
        op = self.op
        return op if op is not None and op.signature.name == name else None

    def use_counts(self) -> dict[Operation, int]:
        """How many operands of each op are this value."""
        if self.uses is None:
            block = self.defining_block()
            owner = self.op or (block.parent() if block is not None else None)
            if owner is not None:
                track_uses(owner)
        if self.uses is None:
            self.uses = {}
        return self.uses

    def users(self) -> list[Operation]:
        """The latest user first, as upstream orders them."""
        users = list(self.use_counts())
        users.reverse()
        return users

    def is_used(self) -> bool:
        return len(self.use_counts()) > 0

    def has_one_use(self) -> bool:
        uses = self.use_counts()
        return len(uses) == 1 and 1 in uses.values()

    def inherit_name(self, old: Value) -> None:
        """Take over the source name of a value that this one replaces, unless it has its own."""
        if old.source_name and not self.source_name:
            self.source_name = old.source_name

    def replace_uses(self, other: Value) -> None:
        if other is not self:
            other.inherit_name(self)
            for user in self.users():
                user.replace_operand(self, other)

    def set_type(self, type: Type) -> None:
        self.type = type
        for op in self.users():
            op.refresh_signature()
        if self.op is not None:
            self.op.refresh_signature()


class BlockArgument(Value):
    __slots__ = ("block", "location")

    def __init__(self, type: Type, block: Block, location: Location) -> None:
        super().__init__(type, None)
        self.block = block
        self.location = location

    def index(self) -> int:
        return self.block.arguments.index(self)

    def defining_block(self) -> Block | None:
        return self.block
