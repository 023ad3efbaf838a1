"""Makes loops and conditions from functions that fill their bodies.

A body is filled before its op exists, so the greedy driver first sees it in the next round. That
decides the order of constants, as it does upstream.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.common.mixed import index_value
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block, Operation, Region, Value

Body = Callable[[], Sequence[Value]]  # gives what to yield


def _region(b: Builder, block: Block, body: Body) -> Region:
    with b.excursion():
        b.place_at_end(block)
        b.create("scf.yield", body())
    return Region([block])


def bounds(b: Builder, size: int, scalable: bool = False) -> tuple[Value, Value, Value]:
    """The start, end and step of a loop over one dimension of a vector."""
    start, end = index_value(b, 0), index_value(b, size)
    if scalable:
        end = b.value("arith.muli", end, b.value("vector.vscale", result=INDEX))
    return start, end, index_value(b, 1)


def loop(
    b: Builder,
    span: tuple[Value, Value, Value],
    carried: Sequence[Value],
    body: Callable[[Value, Sequence[Value]], Sequence[Value]],
) -> Operation:
    """`body` takes the counter and the carried values, and gives the next ones."""
    types = [each.type for each in carried]
    block = b.new_block([INDEX, *types])
    region = _region(b, block, lambda: body(block.arguments[0], block.arguments[1:]))
    return b.create("scf.for", *span, carried, results=types, regions=[region])


def branch(
    b: Builder, condition: Value, types: Sequence[Type], then: Body, otherwise: Body | None = None
) -> list[Value]:
    regions = [_region(b, Block(), arm) if arm else Region() for arm in (then, otherwise)]
    return b.create("scf.if", condition, results=types, regions=regions).results
