"""Rewrite rules, and the rewriter through which they change the tree.

A rule is a function `rule(op, b)`. The rewriter `b` inserts ahead of `op`, with its location. The
rule returns what replaces the op: a value, a list of values, or a new op that has its results.
An op that has no results is erased by returning `[]`, or a new op that has none either. The rule
returns `op` itself if it changed the op in place or did the replacing on its own. None means that
the rule does not apply, in both drivers; `Decline` also says why.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from barrierc.hints import Any, Final, TypeVar
from barrierc.ir.builder import Builder, Group
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.rewrite.branches import EdgeIndex
from barrierc.rewrite.folding import FruitlessCases, fold_fully

Replacement = Value | Sequence[Value] | Operation | None

F = TypeVar("F", bound=Callable[..., Any])

NEARBY: Final = 16  # how far back from the last block found the next search starts


class Decline(Exception):
    """A rule does not apply to this op, for a reason that the user may be told."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Rule:
    def __init__(
        self,
        function: Callable[..., Any],
        benefit: int,
        converts: bool,
        arguments: tuple[object, ...] = (),
        uniform: bool = False,
    ) -> None:
        self.function = function
        self.benefit = benefit
        self.converts = converts
        self.uniform = uniform
        self.arguments = arguments
        self.fruitless = FruitlessCases(function)

    def name(self) -> str:
        return self.function.__name__

    def apply(self, op: Operation, rewriter: Rewriter) -> object:
        if self.arguments:
            return self.function(op, rewriter, *self.arguments)
        return self.function(op, rewriter)


class Patterns:
    """Rules by op name. They are tried by falling benefit, and then in the order added."""

    def __init__(self) -> None:
        self.rules: dict[str, list[Rule]] = {}

    def on(
        self, *names: str, benefit: int = 1, converts: bool = True, uniform: bool = False
    ) -> Callable[[F], F]:
        """Decorate a rule. Without `converts`, a conversion leaves its operands' types alone.

        A `uniform` rule reads only the op's signature, and only inserts plain ops on the converted
        operands. A conversion runs it once for each signature, and copies the outcome after that.
        """

        def register(function: F) -> F:
            for name in names:
                self.add(name, Rule(function, benefit, converts, uniform=uniform))
            return function

        return register

    def add(self, name: str, rule: Rule) -> None:
        self._extend(name, [rule])

    def _extend(self, name: str, more: list[Rule]) -> None:
        """Sums of patterns share their lists, so none is changed in place."""
        rules = self.rules.get(name)
        self.rules[name] = sorted(rules + more, key=lambda each: -each.benefit) if rules else more

    def given(self, *arguments: object) -> Patterns:
        """The same rules, called as `rule(op, b, *arguments)`."""
        bound = Patterns()
        for name, rules in self.rules.items():
            bound.rules[name] = [
                Rule(
                    rule.function,
                    rule.benefit,
                    rule.converts,
                    rule.arguments + arguments,
                    rule.uniform,
                )
                for rule in rules
            ]
        return bound

    def __add__(self, other: Patterns) -> Patterns:
        both = Patterns()
        both.rules = self.rules.copy()
        for name, rules in other.rules.items():
            both._extend(name, rules)
        return both


def values_of(replacement: object) -> list[Value]:
    if isinstance(replacement, Value):
        return [replacement]
    if isinstance(replacement, Operation):
        only = replacement.only_result
        return replacement.results if only is None else [only]
    assert isinstance(replacement, (list, tuple))
    return list(replacement)


class Rewriter(Builder):
    """A builder that can also replace, move and delete. Each driver's subclass takes note.

    A rule that changes another op in place, such as by `set_operands`, then calls `modified`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.last_block_index = 0
        self.edges = EdgeIndex()

    def start_at(self, op: Operation) -> None:
        self.block, self.before, self.location = op.block, op, op.location

    def modified(self, op: Operation) -> None:
        """Hear that an op has changed or moved."""

    def on_undo(self, undo: Callable[[], object]) -> None:
        """Hear how to take back the change just made."""

    def fold_values(
        self,
        op_name: str,
        *operands: Group,
        results: Sequence[Type] | None = None,
        extra: Mapping[str, Attribute] | None = None,
        **attributes: Any,
    ) -> list[Value]:
        """As `create`, but gives what the op folds to, if it does, without inserting it."""
        op = Builder(self.location).create(
            op_name, *operands, results=results, extra=extra, **attributes
        )
        values = fold_fully(self, op)
        if not values:
            return self.insert(op).results
        op.erase()
        return values

    def fold(
        self,
        op_name: str,
        *operands: Group,
        result: Type | None = None,
        extra: Mapping[str, Attribute] | None = None,
        **attributes: Any,
    ) -> Value:
        """As `fold_values`, for an op with one result."""
        results = None if result is None else [result]
        return self.fold_values(op_name, *operands, results=results, extra=extra, **attributes)[0]

    # Ops and values

    def replace_uses(self, old: Value, new: Value) -> None:
        if old is not new:
            new.inherit_name(old)
            for user in old.users():
                user.replace_operand(old, new)
                self.modified(user)

    def replace(self, op: Operation, replacement: Value | Sequence[Value] | Operation) -> None:
        values = values_of(replacement)
        if op.only_result is not None and len(values) == 1:
            self.replace_uses(op.only_result, values[0])
        elif values or op.results:
            for result, value in zip(op.results, values, strict=True):
                self.replace_uses(result, value)
        self.erase(op)

    def erase(self, op: Operation) -> None:
        if self.before is op:
            self.before = op.next
        op.erase()

    def move(self, op: Operation, block: Block, before: Operation | None = None) -> None:
        """Move an op ahead of `before`, or else to the end of `block`."""
        home, following = op.block, op.next
        if self.before is op:
            self.before = following
        _relocate(op, block, before)
        if home is not None:
            self.on_undo(lambda: _relocate(op, home, following))
        self.moved(op)

    def moved(self, op: Operation) -> None:
        """Hear that an op is in a new place."""

    # Blocks

    def index_of(self, block: Block) -> int:
        """Its place in its region. Rewrites move along a region, so look near the last one."""
        assert block.region is not None
        blocks = block.region.blocks
        try:
            index = blocks.index(block, max(0, self.last_block_index - NEARBY))
        except ValueError:
            index = blocks.index(block)
        self.last_block_index = index
        return index

    def add_block(
        self, region: Region, types: Sequence[Type] = (), before: Block | None = None
    ) -> Block:
        """A new block ahead of `before`, or else at the end of the region."""
        index = None if before is None else self.index_of(before)
        block = region.add(self.new_block(types), index)
        self.on_undo(lambda: region.blocks.remove(block))
        return block

    def split_block(self, block: Block, first: Operation | None) -> Block:
        """Move `first` and the ops after it to a new block, which follows `block`."""
        region = block.region
        assert region is not None
        rest = region.add(Block(), self.index_of(block) + 1)
        rest.take_ops(first)
        if self.before is not None and self.before.block is rest:
            self.block = rest
        self.on_undo(lambda: _rejoin(block, rest))
        return rest

    def move_blocks(self, source: Region, target: Region, before: Block | None = None) -> None:
        """Move all of a region's blocks ahead of `before`, or else to the end of `target`."""
        index = len(target.blocks) if before is None else self.index_of(before)
        blocks = source.take_blocks()
        for block in blocks:
            block.region = target
        target.blocks[index:index] = blocks
        self.on_undo(lambda: _give_back(blocks, target, source))

    def inline_block(
        self,
        source: Block,
        target: Block,
        before: Operation | None = None,
        arguments: Sequence[Value] = (),
    ) -> None:
        """Move a block's ops ahead of `before`, or to the end of `target`, and delete the block."""
        for argument, value in zip(source.arguments, arguments, strict=True):
            self.replace_uses(argument, value)
        for op in source.ops():
            self.move(op, target, before)
        self.erase_block(source)

    def erase_block(self, block: Block) -> None:
        for op in reversed(block.ops()):
            self.erase(op)
        region = block.region
        if region is not None:
            index = self.index_of(block)
            del region.blocks[index]
            block.region = None
            self.on_undo(lambda: region.add(block, index))


def _relocate(op: Operation, block: Block, before: Operation | None) -> None:
    op.detach()
    block.insert(op, before)


def _rejoin(block: Block, rest: Block) -> None:
    block.take_ops(rest.first)
    if rest.region is not None:
        rest.region.blocks.remove(rest)


def _give_back(blocks: list[Block], holder: Region, owner: Region) -> None:
    leaving = set(blocks)
    holder.blocks = [block for block in holder.blocks if block not in leaving]
    for block in blocks:
        owner.add(block)
