"""Writing one rule for an op, whether or not a `vector.mask` lies around it."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps

from barrierc.hints import Any, TypeVar
from barrierc.ir.tree import Operation, Region, Value
from barrierc.rewrite.canonical.vector.building import is_masked
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter

Rule = TypeVar("Rule", bound=Callable[..., Replacement])


def on_maskable(patterns: Patterns, name: str) -> Callable[[Rule], Rule]:
    """Decorate a `rule(op, b, mask)`. Given a mask, what it returns replaces the `vector.mask`."""

    def register(rule: Rule) -> Rule:
        @patterns.on(name)
        @wraps(rule)
        def without_mask(op: Operation, b: Rewriter, *arguments: object) -> Replacement:
            return None if is_masked(op) else rule(op, b, None, *arguments)

        @patterns.on("vector.mask")
        @wraps(rule)
        def with_mask(op: Operation, b: Rewriter, *arguments: object) -> Replacement:
            inside = op.regions[0].ops()[0]
            return rule(inside, b, op.value("mask"), *arguments) if inside.name == name else None

        return rule

    return register


def masked(
    b: Rewriter, mask: Value | None, name: str, *operands: Value | None, **attributes: Any
) -> Value:
    """As `b.value`, inside a `vector.mask` if there is a mask."""
    result = b.value(name, *operands, **attributes)
    if mask is None:
        return result
    region = Region()
    body = region.add(b.new_block())
    around = b.create("vector.mask", mask, results=[result.type], regions=[region])
    assert result.op is not None
    b.move(result.op, body)
    with b.excursion():
        b.place_at_end(body)
        b.create("vector.yield", [result])
    return around.result


def keep_unless(b: Rewriter, mask: Value | None, new: Value, old: Value) -> Value:
    """The lanes that are masked off keep their old values."""
    return new if mask is None else b.value("arith.select", mask, new, old)
