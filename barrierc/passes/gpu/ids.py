"""What is known of a thread's ids and its launch's sizes, for LLVM's `range` attributes."""

from __future__ import annotations

from functools import cache

from barrierc.dialects.gpu.attributes import AXES
from barrierc.dialects.gpu.device import IDS, SIZES
from barrierc.dialects.llvm.metadata import ConstantRangeAttr
from barrierc.ir.builtin.attributes import DenseArrayAttr, wrap_signed
from barrierc.ir.builtin.types import I32, INDEX, bit_width
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.naming import top_level


def _known_sizes(op: Operation, level: str) -> Attribute | None:
    _, function = top_level(op)
    return function.attribute(f"gpu.known_{level}_size")


def _level_of(op: Operation) -> str:
    return IDS.get(op.name) or SIZES.get(op.name, "")


def known_size(op: Operation, level: str, axis: str) -> int | None:
    """What the enclosing function says of its `block`, `grid` or `cluster` size."""
    sizes = _known_sizes(op, level)
    size = sizes.values[AXES.number(axis)] if isinstance(sizes, DenseArrayAttr) else 0
    return size if size > 0 else None


@cache
def interval(lower: int, upper: int | None, width: int = 32) -> ConstantRangeAttr | None:
    """From `lower` to just below `upper`; None where that is empty or says nothing."""
    if upper is None or not lower < upper < 1 << width:
        return None
    return ConstantRangeAttr.of(width=width, lower=lower, upper=wrap_signed(upper, width))


def range_of(op: Operation, width: int = 32, most: int | None = None) -> ConstantRangeAttr | None:
    """Of an id or size along an axis. `most` is the hardware's limit on a size."""
    bound = op.get("upper_bound")
    known = known_size(op, _level_of(op), op.get("dimension"))
    if op.name not in SIZES:
        return interval(0, bound or known, width)
    if known:
        return interval(known, known + 1, width)
    return interval(1, (bound or most or 0) + 1, width)


def read_register(op: Operation, b: ConversionRewriter, family: str) -> list[Value] | None:
    """An id or size from the op `family.x`, or that of another axis."""

    def emit() -> list[Value]:
        name = f"{family}.{op.get('dimension')}"
        return [as_index(b, b.value(name, result=I32, range=range_of(op)))]

    return b.types.emit_cached((op.signature, _known_sizes(op, _level_of(op))), b, [], emit)


def as_index(b: ConversionRewriter, value: Value) -> Value:
    index = b.types.convert(INDEX)
    if index is value.type:
        return value
    grows = bit_width(value.type) < bit_width(index)
    return b.value("llvm.sext" if grows else "llvm.trunc", value, result=index)
