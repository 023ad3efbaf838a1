"""Simplifies an affine expression by flattening it to a sum of scaled terms and rebuilding it.

    (d1 - d0) + 2 * (d0 - d1 + 1)   becomes   d0 - d1 + 2

A quotient, or a product of unknowns, is a term of its own: a local.
"""

from __future__ import annotations

from math import gcd

from barrierc.hints import Final
from barrierc.ir.builtin.affine_expressions import (
    ADD,
    FLOORDIV,
    MOD,
    MUL,
    AffineExpr,
    Binary,
    Constant,
    Variable,
    combine,
    compute,
    constant,
)

Sum = dict[AffineExpr, int]  # the factor of each term

_ONE: Final = constant(1)


class _Unflattenable(Exception):
    """A division by a number that is not positive, or an overflow."""


class _Flattener:
    def __init__(self) -> None:
        self.locals: dict[AffineExpr, int] = {}  # numbered as they first appear

    def flatten(self, expression: AffineExpr) -> Sum:
        if isinstance(expression, Constant):
            return {_ONE: expression.value}
        if not isinstance(expression, Binary):
            return {expression: 1}
        operator = expression.operator
        left, right = self.flatten(expression.left), self.flatten(expression.right)
        if operator == ADD:
            return _add_scaled(left, right, 1)
        if not isinstance(expression.right, Constant):
            return self._local(combine(operator, self.rebuild(left), self.rebuild(right)))
        number = expression.right.value
        if operator == MUL:
            return _add_scaled({}, left, number)
        if number <= 0:
            raise _Unflattenable
        if operator == MOD:
            return _add_scaled(left, self._quotient(FLOORDIV, left, number), -number)
        return self._quotient(operator, left, number)

    def _quotient(self, operator: str, dividend: Sum, divisor: int) -> Sum:
        common = divisor
        for factor in dividend.values():
            common = gcd(common, factor)
        reduced = {term: factor // common for term, factor in dividend.items()}
        if common == divisor:
            return reduced
        return self._local(combine(operator, self.rebuild(reduced), constant(divisor // common)))

    def _local(self, term: AffineExpr) -> Sum:
        if isinstance(term, Constant):
            return {_ONE: term.value}
        self.locals.setdefault(term, len(self.locals))
        return {term: 1}

    def _rank(self, term: AffineExpr) -> tuple[int, int]:
        if isinstance(term, Variable):
            return int(term.symbolic), term.position
        return (3, 0) if term is _ONE else (2, self.locals[term])

    def terms(self, flat: Sum) -> list[AffineExpr]:
        """Dimensions, symbols, locals, and then the constant."""
        return sorted([term for term in flat if flat[term]], key=self._rank)

    def rebuild(self, flat: Sum) -> AffineExpr:
        return _total(self.terms(flat), flat)


def _add_scaled(total: Sum, addend: Sum, scale: int) -> Sum:
    for term, factor in addend.items():
        updated = compute(ADD, total.get(term, 0), factor * scale)
        if updated is None:
            raise _Unflattenable
        total[term] = updated
    return total


def _total(terms: list[AffineExpr], flat: Sum) -> AffineExpr:
    total: AffineExpr = constant(0)
    for term in terms:
        total = total + term * flat[term]
    return total


def _semi_affine_rank(term: AffineExpr, order: int) -> tuple[int, int, int, int]:
    """Upstream gathers the simple terms by the position of their first variable."""
    if isinstance(term, Variable):
        return 0, term.position, 3 if term.symbolic else 0, order
    if isinstance(term, Binary) and isinstance(term.left, Variable):
        first, second = term.left, term.right
        if first.symbolic and not isinstance(second, Binary):
            return 0, first.position, 3, order
        if isinstance(second, Constant):
            return 0, first.position, 1, -order
        if isinstance(second, Variable):
            return 0, first.position, 2, second.position
    return 1, 0, 0, order


def _divide_exactly(expression: AffineExpr, by: AffineExpr) -> AffineExpr | None:
    """The quotient, if the symbol `by` is a factor of each term."""
    if expression is by:
        return _ONE
    if not isinstance(expression, Binary):
        return expression if expression is constant(0) else None
    left, right = _divide_exactly(expression.left, by), _divide_exactly(expression.right, by)
    if expression.operator == MUL:
        if left is not None:
            return left * expression.right
        return None if right is None else expression.left * right
    if expression.operator in (ADD, MOD) and left is not None and right is not None:
        return combine(expression.operator, left, right)
    return None


def _cancel_symbols(expression: AffineExpr) -> AffineExpr:
    """`(d0 * s0) floordiv s0` is `d0`, and `(d0 * s0) mod s0` is 0."""
    if expression.pure or not isinstance(expression, Binary):
        return expression
    left, right = _cancel_symbols(expression.left), _cancel_symbols(expression.right)
    if expression.operator not in (ADD, MUL) and isinstance(right, Variable):
        quotient = _divide_exactly(left, right)
        if quotient is not None:
            return constant(0) if expression.operator == MOD else quotient
    return combine(expression.operator, left, right)


def linear_factors(expression: AffineExpr, inputs: list[AffineExpr]) -> list[int] | None:
    """The factor of each input and then the constant, if the expression is just such a sum."""
    flattener = _Flattener()
    try:
        flat = flattener.flatten(expression)
    except _Unflattenable:
        return None
    return None if flattener.locals else [flat.get(term, 0) for term in [*inputs, _ONE]]


def simplify(expression: AffineExpr) -> AffineExpr:
    expression = _cancel_symbols(expression)
    flattener = _Flattener()
    try:
        flat = flattener.flatten(expression)
    except _Unflattenable:
        return expression
    terms = flattener.terms(flat)
    rebuilt = _total(terms, flat)
    if expression.pure or rebuilt is expression:
        return rebuilt
    ranks = {term: _semi_affine_rank(term, order) for order, term in enumerate(terms)}
    return _total(sorted(terms, key=lambda term: ranks[term]), flat)
