"""Reductions, scans and products."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import accumulate, repeat
from math import prod

from barrierc.ir.builtin.affine import AffineMap
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.semantics.identities import identity
from barrierc.semantics.operations import combiner
from barrierc.simulator.models import model
from barrierc.simulator.models.vector.lanes import reshaped, transposed
from barrierc.simulator.models.vector.masks import outer_mask
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.arithmetic import Function, arithmetic, resizing
from barrierc.simulator.values.constants import constant
from barrierc.simulator.values.numbers import dtype_of, shape_of, width_of
from barrierc.simulator.values.unknown import (
    Datum,
    broadcast,
    elementwise,
    select,
    stacked,
    unstacked,
)


def neutral(operation: str, type: Type) -> Datum:
    """Where a reduction starts."""
    return constant(identity(operation, element_of(type)), type)


def _operation(op: Operation) -> str:
    return combiner(op.get("kind"), op.results[0].type)


def _combine(op: Operation) -> Function:
    return arithmetic(_operation(op), op.results[0].type)


def _reduce(op: Operation, c: Compiler, axes: Sequence[int]) -> None:
    """Lane by lane from the accumulator, which is the order that LLVM keeps for floats."""
    source, mask, combine = op.operands[0], outer_mask(op), _combine(op)
    shape, lanes = shape_of(source.type), c.register(source)
    if mask is not None:
        lanes = c.pure(select, mask, lanes, neutral(_operation(op), source.type))
    kept = [at for at in range(len(shape)) if at not in axes]
    lanes = transposed(c, lanes, [*sorted(axes), *kept])
    lanes = reshaped(c, lanes, [prod(shape[at] for at in axes), *shape_of(op.result.type)])

    def fold(lanes: Datum, *start: Datum) -> Datum:
        return reduce(combine, start + unstacked(lanes))

    c.define(c.pure(fold, lanes, *op.group("acc")))


@model("vector.reduction")
def reduction(op: Operation, c: Compiler) -> None:
    _reduce(op, c, range(len(shape_of(op.operands[0].type))))


@model("vector.multi_reduction")
def multi_reduction(op: Operation, c: Compiler) -> None:
    _reduce(op, c, op.get("reduction_dims"))


@model("vector.scan")
def scan(op: Operation, c: Compiler) -> None:
    """Only an exclusive one uses the initial value."""
    axis, combine, is_inclusive = op.get("reduction_dim"), _combine(op), op.get("inclusive")
    order = [axis, *[at for at in range(op.type_of("source").rank) if at != axis]]

    def running(source: Datum, initial: Datum) -> tuple[Datum, Datum]:
        parts = unstacked(source)
        totals = list(accumulate(parts if is_inclusive else (initial, *parts[:-1]), combine))
        return stacked(totals), totals[-1]

    both = c.pure(running, transposed(c, op.value("source"), order), op.value("initial_value"))
    c.bind(op.results[0], transposed(c, c.member(both, 0), [*map(order.index, sorted(order))]))
    c.bind(op.results[1], c.member(both, 1))


def _multiply(type: Type) -> Function:
    return arithmetic(combiner("mul", type), type)


@model("vector.fma")
def fused(op: Operation, c: Compiler) -> None:
    c.define(c.pure(arithmetic("fma", op.result.type), *op.operands))


@model("vector.outerproduct")
def outer_product(op: Operation, c: Compiler) -> None:
    type, acc, mask = op.result.type, op.optional("acc"), outer_mask(op)
    shape = shape_of(type)
    column = reshaped(c, op.value("lhs"), [shape[0], *[1] * (len(shape) - 1)])
    factors = [c.pure(broadcast, each, shape) for each in (column, op.value("rhs"))]
    if acc is None:
        c.define(c.pure(_multiply(type), *factors))
        return
    if _operation(op) == "fadd":
        result = c.pure(arithmetic("fma", type), *factors, acc)
    else:
        result = c.pure(_combine(op), c.pure(_multiply(type), *factors), acc)
    c.define(result if mask is None else c.pure(select, mask, result, acc))


def _promoted(c: Compiler, factor: Value, type: Type) -> Register:
    """To the accumulator's element type. Integers count as signed."""
    if element_of(factor.type) is element_of(type):
        return c.register(factor)
    convert: Callable[[Datum], Datum] = resizing("sext", width_of(factor.type), width_of(type))
    if isinstance(element_of(type), FloatType):
        convert = elementwise(lambda array: array.astype(dtype_of(type)))
    return c.pure(convert, factor)


def _loops(map: AffineMap) -> list[int]:
    return [each for each in map.positions() if each is not None]


@model("vector.contract")
def contract(op: Operation, c: Compiler) -> None:
    """The products are combined in order, and then with the accumulator."""
    type, mask, combine = op.result.type, outer_mask(op), _combine(op)
    *factor_loops, kept = map(_loops, op.get("indexing_maps"))
    sizes = {
        loop: size
        for loops, factor in zip(factor_loops, op.operands)
        for loop, size in zip(loops, shape_of(factor.type))
    }
    summed = sorted(set(sizes) - set(kept))
    order, multiply = [*summed, *kept], _multiply(type)

    def by_term(vector: Operand, loops: list[int]) -> Register:
        """A vector in the result's shape for each term of the sum."""
        vector = transposed(c, vector, [loops.index(each) for each in order if each in loops])
        extents = [sizes[each] if each in loops else 1 for each in order]
        spread = [*[sizes[each] for each in summed], *extents[len(summed) :]]
        vector = c.pure(broadcast, reshaped(c, vector, extents), tuple(spread))
        terms = prod(spread[: len(summed)])
        return c.pure(unstacked, reshaped(c, vector, [terms, *spread[len(summed) :]]))

    def total(acc: Datum, lhs: Datum, rhs: Datum, *masks: Datum) -> Datum:
        products = map(multiply, lhs, rhs)
        if masks:
            products = map(select, masks[0], products, repeat(neutral(_operation(op), type)))
        return combine(acc, reduce(combine, products))

    terms = [by_term(_promoted(c, f, type), loops) for f, loops in zip(op.operands, factor_loops)]
    masks = [] if mask is None else [by_term(mask, sorted(sizes))]
    c.define(c.pure(total, op.value("acc"), *terms, *masks))
