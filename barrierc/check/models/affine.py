"""Affine maps, loops and accesses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Final

from barrierc.check.code import Code
from barrierc.check.models import harmless, model
from barrierc.check.models.control import signed_text, write_for, write_if, write_loops
from barrierc.check.models.memref import INDEX_MASK
from barrierc.check.models.vector import write_access
from barrierc.check.values import UNDEFINED, Datum, strictly
from barrierc.dialects.affine.loops import bounds_of, parallel_bounds
from barrierc.dialects.common.mixed import merge
from barrierc.ir.builtin import affine_expressions as expressions
from barrierc.ir.builtin.affine import AffineMap
from barrierc.ir.tree import Value

_SPELLINGS: Final = {
    expressions.ADD: "({} + {})",
    expressions.MUL: "({} * {})",
    expressions.MOD: "({} % {})",
    expressions.FLOORDIV: "({} // {})",
    expressions.CEILDIV: "-(-{} // {})",
}

harmless("affine.prefetch")


def _divisor(number: Datum) -> Datum:
    return UNDEFINED if (number <= 0) is True else number


def applied(c: Code, map: AffineMap, operands: Sequence[Value]) -> list[str]:
    """The signed results."""

    def spell(expression: expressions.AffineExpr) -> str:
        if isinstance(expression, expressions.Variable):
            return signed_text(
                c, operands[expression.position + map.dim_count * expression.symbolic]
            )
        if isinstance(expression, expressions.Constant):
            return c.text(expression.value)
        assert isinstance(expression, expressions.Binary)
        left, right = spell(expression.left), spell(expression.right)
        divides = expression.operator not in (expressions.ADD, expressions.MUL)
        if divides and not (right.isdigit() and int(right)):
            right = c.call(_divisor, right)
        return _SPELLINGS[expression.operator].format(left, right)

    return [spell(each) for each in map.results]


def _extreme(c: Code, pick: Callable[..., int], map: AffineMap, operands: Sequence[Value]) -> str:
    results = applied(c, map, operands)
    return results[0] if len(results) == 1 else c.call(strictly, pick, *results)


@model("affine.apply affine.min affine.max")
def apply(c: Code) -> None:
    pick = min if c.op.name == "affine.min" else max
    c.let(f"{_extreme(c, pick, c.op.get('map'), c.op.operands)} & {INDEX_MASK}")


def _basis(c: Code) -> list[object]:
    return [
        signed_text(c, each)
        for each in merge(c.op.get("static_basis"), c.op.group("dynamic_basis"))
    ]


def _digit(number: Datum, basis: Sequence[Datum], place: int, is_first: bool) -> Datum:
    """The digit that has `place` digits after it."""
    for base in basis[len(basis) - place :]:
        number //= _divisor(base)
    return (number if is_first else number % _divisor(basis[-place - 1])) & INDEX_MASK


@model("affine.delinearize_index")
def delinearize(c: Code) -> None:
    number = signed_text(c, c.op.value("linear_index"))
    for at, result in enumerate(c.op.results):
        c.let(c.call(_digit, number, _basis(c), len(c.op.results) - at - 1, at == 0), result)


def _number(digits: Sequence[Datum], basis: Sequence[Datum]) -> Datum:
    number = digits[0]
    for digit, base in zip(digits[1:], basis[len(basis) - len(digits) + 1 :]):
        number = number * base + digit
    return number & INDEX_MASK


@model("affine.linearize_index")
def linearize(c: Code) -> None:
    c.let(c.call(_number, list(c.op.group("multi_index")), _basis(c)))


@model("affine.for")
def for_(c: Code) -> None:
    low, high = (
        _extreme(c, max, *bounds_of(c.op, "lower")),
        _extreme(c, min, *bounds_of(c.op, "upper")),
    )
    write_for(c, [low, high, c.op.get("step")], c.op.group("inits"))


@model("affine.parallel")
def parallel(c: Code) -> None:
    op, region = c.op, c.op.regions[0]
    sides = zip(parallel_bounds(op, "lower"), parallel_bounds(op, "upper"), op.get("steps"))
    bounds = [[_extreme(c, max, *low), _extreme(c, min, *high), step] for low, high, step in sides]
    write_loops(c, region.entry.arguments, bounds, [], lambda: c.region(region))
    c.give_unknown()


@model("affine.if")
def if_(c: Code) -> None:
    condition = c.op.get("condition")
    results = zip(applied(c, condition.constraints, c.op.operands), condition.equalities)
    tests = [f"({each} {'==' if is_equality else '>='} 0)" for each, is_equality in results]
    write_if(c, c.temporary(" & ".join(["True", *tests])))


@model("affine.load affine.store affine.vector_load affine.vector_store")
def access(c: Code) -> None:
    indices = applied(c, c.op.get("map"), c.op.group("indices"))
    unsigned = [c.temporary(f"{index} & {INDEX_MASK}") for index in indices]
    write_access(c, c.op.value("memref"), unsigned)
