"""The values that stand for others during a conversion, and the casts that bridge them."""

from __future__ import annotations

from barrierc.ir.builder import Builder
from barrierc.ir.builtin.locations import Location
from barrierc.ir.cfg import depth_first
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.rewrite.conversion.casts import CAST


class ValueMapping:
    """What stands for each value: its replacement, or a cast of it, and so on down a chain."""

    def __init__(self) -> None:
        self.next: dict[object, list[Value]] = {}  # keyed by a value, or a tuple of several
        self.history: list[tuple[object, list[Value] | None]] = []
        self.casts: dict[Operation, Type] = {}  # with the type of the value that each is for

    def map(self, key: object, new: list[Value]) -> None:
        self.history.append((key, self.next.get(key)))
        self.next[key] = new

    def forget_since(self, length: int) -> None:
        while len(self.history) > length:
            key, before = self.history.pop()
            if before is None:
                del self.next[key]
            else:
                self.next[key] = before

    def _follow(self, values: list[Value]) -> list[Value] | None:
        if len(values) == 1:
            return self.next.get(values[0]) or None
        each = [new for value in values for new in self.next.get(value) or [value]]
        return each if each != values else self.next.get(tuple(values))

    def lookup(self, value: Value, types: list[Type] | None) -> list[Value] | None:
        """The last link of the chain, or the last that has these types."""
        found: list[Value] | None = None
        link: list[Value] | None = [value]
        while link is not None:
            if types is None or _have_types(link, types):
                found = link
            link = self._follow(link)
        return found

    def latest(self, value: Value) -> list[Value]:
        """The last link of the chain that is not a mere cast."""
        found = [value]
        link = self._follow(found)
        while link is not None:
            op = link[0].op
            if op is None or op not in self.casts:
                found = link
            link = self._follow(link)
        return found

    def materialize_cast(
        self, inputs: list[Value], types: list[Type], original: Type, location: Location
    ) -> list[Value]:
        """Cast `inputs` as soon as all are defined, and remember the cast for other users."""
        builder = Builder(location)
        _place_after_values(builder, inputs)
        cast = builder.create(CAST, inputs, results=types)
        self.casts[cast] = original
        self.map(inputs[0] if len(inputs) == 1 else tuple(inputs), cast.results)
        return cast.results


def can_materialize(inputs: list[Value]) -> bool:
    """No cast can follow an op that ends its block."""
    for value in inputs:
        op = value.op
        if op is not None and op.next is None and not op.definition.registered:
            return False
    return True


def _have_types(values: list[Value], types: list[Type]) -> bool:
    if len(values) == 1:
        return len(types) == 1 and values[0].type is types[0]
    return [value.type for value in values] == types


def _place_after_values(builder: Builder, values: list[Value]) -> None:
    last = values[0]
    for value in values[1:]:
        if _is_defined_after(value, last):
            last = value
    if isinstance(last, BlockArgument):
        builder.place_at_start(last.block)
    elif last.op is not None:
        builder.place_after(last.op)


def _is_defined_after(value: Value, other: Value) -> bool:
    """For two values that are both in scope at some point."""
    block, other_block = value.defining_block(), other.defining_block()
    if block is None or other_block is None:
        return False
    if block is other_block:
        if value.op is None or other.op is None:
            return other.op is None
        return _precedes(other.op, value.op)
    region = other_block.region
    if region is not None and region is block.region:
        order = blocks_by_dominance(region)
        return order.index(block) > order.index(other_block)
    return region is not None and region.defines(value)


def _precedes(first: Operation, second: Operation) -> bool:
    """Searches both ways, since the ops are near each other and their block keeps changing."""
    ahead, behind = first.next, first.previous
    while ahead is not None and behind is not None and ahead is not second and behind is not second:
        ahead, behind = ahead.next, behind.previous
    return ahead is second or (ahead is not None and behind is None)


def blocks_by_dominance(region: Region) -> list[Block]:
    """Depth first from the entry, so that definitions come before uses; then unreachable ones."""
    return region.blocks if len(region.blocks) < 2 else depth_first(region.blocks)
