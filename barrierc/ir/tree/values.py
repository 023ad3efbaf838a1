"""The results of ops and the arguments of blocks."""

from __future__ import annotations

from barrierc.hints import TYPE_CHECKING
from barrierc.ir.builtin.locations import Location
from barrierc.ir.terms import Type
from barrierc.ir.tree.use_lists import UNUSED, count_use, track_uses

if TYPE_CHECKING:
    from barrierc.ir.tree.blocks import Block
    from barrierc.ir.tree.operations import Operation


class Value:
    """A result of `op`. `name` is scratch space for whichever printer is running.

    `source_name` is what the input calls it, as in `sum` or `pair#1`, if names were to be kept.
    Most values have one use, so `uses` holds that op itself until someone asks for a dictionary.
    """

    __slots__ = ("name", "op", "source_name", "type", "uses")

    def __init__(self, type: Type, op: Operation | None) -> None:
        self.type = type
        self.op = op
        self.name = ""
        self.source_name = ""
        self.uses: Operation | dict[Operation, int] | bool | None = None

    def index(self) -> int:
        """The position among its op's results or its block's arguments."""
        assert self.op is not None
        return self.op.results.index(self)

    def defining_block(self) -> Block | None:
        return None if self.op is None else self.op.block

    def defined_by(self, name: str) -> Operation | None:
        op = self.op
        return op if op is not None and op.signature.name == name else None

    def track_uses(self) -> None:
        if self.uses is None:
            self.uses = UNUSED
            block = self.defining_block()
            owner = self.op or (block.parent() if block is not None else None)
            if owner is not None:
                track_uses(owner)

    def use_counts(self) -> dict[Operation, int]:
        """How many operands of each op are this value."""
        self.track_uses()
        uses = self.uses
        if isinstance(uses, dict):
            return uses
        counts = {} if uses is None or isinstance(uses, bool) else {uses: 1}
        self.uses = counts
        return counts

    def add_use(self, user: Operation) -> None:
        self.track_uses()
        if isinstance(self.uses, bool):
            self.uses = user
        else:
            count_use(self.use_counts(), user)

    def drop_user(self, user: Operation) -> None:
        self.track_uses()
        uses = self.uses
        if uses is user:
            self.uses = UNUSED
        elif isinstance(uses, dict) and user in uses:
            del uses[user]

    def users(self) -> list[Operation]:
        """The latest user first, as upstream orders them."""
        self.track_uses()
        uses = self.uses
        if not isinstance(uses, dict):
            return [] if uses is None or isinstance(uses, bool) else [uses]
        users = list(uses)
        users.reverse()
        return users

    def user_count(self) -> int:
        self.track_uses()
        uses = self.uses
        if isinstance(uses, dict):
            return len(uses)
        return 0 if isinstance(uses, bool) else 1

    def is_used(self) -> bool:
        return self.user_count() > 0

    def has_one_use(self) -> bool:
        return self.user_count() == 1 and (
            not isinstance(self.uses, dict) or 1 in self.uses.values()
        )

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
