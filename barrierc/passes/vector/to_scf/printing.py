"""Prints a vector lane by lane, as `( ( 1, 2 ), ( 3, 4 ) )`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from barrierc.dialects.common.mixed import index_value
from barrierc.dialects.vector.types import dimensions
from barrierc.ir.builtin.shaped import VectorType, row_major_strides, vector
from barrierc.ir.builtin.types import UNSIGNED, IntegerType, integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.to_scf.control import bounds, branch, loop
from barrierc.rewrite.canonical.vector.building import extract, shape_cast, vector_type
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()


def _print(b: Rewriter, punctuation: str, value: Value | None = None) -> list[Value]:
    return b.create("vector.print", value, punctuation=punctuation).results


def _widened(b: Rewriter, value: Value) -> Value:
    """With lanes of 8, 16, 32... bits, since back ends mishandle vectors of other integers."""
    type = vector_type(value)
    element = type.element
    if not isinstance(element, IntegerType) or not element.width:
        return value
    width = 1 << (max(8, element.width) - 1).bit_length()
    value = b.value("vector.bitcast", value, result=type.with_element(integer(element.width)))
    if width != element.width:
        is_unsigned = element.width == 1 or element.signedness == UNSIGNED
        extension = "arith.extui" if is_unsigned else "arith.extsi"
        value = b.value(extension, value, result=type.with_element(integer(width)))
    result = type.with_element(integer(width, element.signedness))
    return b.value("vector.bitcast", value, result=result)


def _enter_loop(b: Rewriter, size: int, scalable: bool) -> Value:
    """Make a loop that prints parentheses and commas, move into it, and give its counter."""
    span = _, end, one = bounds(b, size, scalable)
    last = b.value("arith.subi", end, one)
    _print(b, "open")
    body = loop(b, span, [], lambda *_: []).regions[0].entry
    _print(b, "close")
    b.place_at_start(body)
    more = b.value("arith.cmpi", body.arguments[0], last, predicate="ult")
    branch(b, more, [], lambda: _print(b, "comma"))
    b.place_at_start(body)
    return body.arguments[0]


def _flat_index(b: Rewriter, shape: Sequence[int], counters: Sequence[Value]) -> Value:
    terms = (
        b.value("arith.muli", index_value(b, stride), counter)
        for stride, counter in zip(row_major_strides(shape)[::-1], counters[::-1], strict=True)
    )
    return reduce(lambda total, term: b.value("arith.addi", total, term), terms)


@PATTERNS.on("vector.print")
def print_by_lanes(op: Operation, b: Rewriter) -> list[Value] | None:
    type = op.type_of("source")
    if not isinstance(type, VectorType) or (type.rank > 1 and type.is_scalable()):
        return None
    flat = _widened(b, op.value("source"))
    if type.rank != 1:
        flat = shape_cast(b, flat, vector(type.element_count(), vector_type(flat).element))
    with b.excursion():
        counters = [_enter_loop(b, *each) for each in dimensions(type) or [(1, False)]]
        _print(b, "no_punctuation", extract(b, flat, _flat_index(b, type.shape or [1], counters)))
    return _print(b, op.get("punctuation"))
