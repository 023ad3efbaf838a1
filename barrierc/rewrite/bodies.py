"""Looks into the regions of structured ops, and moves their ops out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from barrierc.ir.builtin.types import INDEX
from barrierc.ir.tree import Operation, Region, Value
from barrierc.rewrite.patterns import Rewriter


def yielded(region: Region) -> list[Value]:
    return region.entry.terminator().operands if region.blocks else []


def does_nothing(region: Region) -> bool:
    return not region.blocks or region.entry.first is region.entry.last


def inline_region(
    b: Rewriter, op: Operation, region: Region, arguments: Sequence[Value] = ()
) -> list[Value]:
    """Move a region's one block ahead of the op. Gives what its terminator was passed."""
    assert op.block is not None
    end = region.entry.terminator()
    b.inline_block(region.entry, op.block, op, arguments)
    passed = end.operands
    b.erase(end)
    return passed


def ops_in(region: Region) -> Iterator[Operation]:
    """As `Region.walk`, for a caller that may stop early."""
    for block in region.blocks:
        op = block.first
        while op is not None:
            yield op
            for inner in op.regions:
                yield from ops_in(inner)
            op = op.next


def users_within(region: Region, value: Value) -> list[Operation]:
    """Searches the region or the value's users, whichever is shorter: either may be huge."""
    uses = value.use_counts()
    inside = list(islice(ops_in(region), len(uses) + 1))
    if len(inside) <= len(uses):
        return [op for op in inside if op in uses]
    return [user for user in value.users() if region.encloses(user)]


def replace_within(b: Rewriter, region: Region, old: Value, new: Value) -> None:
    for user in users_within(region, old):
        user.replace_operand(old, new)
        b.modified(user)


def may_need_as_symbols(region: Region, values: Iterable[Value]) -> bool:
    """Whether affine ops inside may refuse a replacement, for where that is defined."""
    is_used = any(each.type is INDEX and users_within(region, each) for each in values)
    return is_used and any(op.definition.dialect == "affine" for op in ops_in(region))
