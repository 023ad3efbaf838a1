"""Simplifies the ops that split an index into digits and put it together again.

affine.linearize_index (affine.delinearize_index %i into (4, 8)) by (4, 8)    =>    %i
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.mixed import (
    Mixed,
    dynamic_part,
    known,
    merge,
    static_part,
    with_constants,
)
from barrierc.ir.attributes import dense_array, integer_attr
from barrierc.ir.builder import Group
from barrierc.ir.dialect import op_named
from barrierc.ir.tree import Operation, Value
from barrierc.ir.types import INDEX
from barrierc.passes.canonical.affine.maps import Folded, numbers_in
from barrierc.passes.canonical.arith.constant import constant
from barrierc.passes.constants import Constants
from barrierc.passes.patterns import Patterns, Rewriter

PATTERNS = Patterns()


def _fold_basis(op: Operation) -> Operation | None:
    basis = merge(op.get("static_basis"), op.group("dynamic_basis"))
    folded = with_constants(basis, least=1)
    if folded == basis:
        return None
    op.set_group("dynamic_basis", dynamic_part(folded))
    op.set_attribute("static_basis", static_part(folded))
    return op


@op_named("affine.delinearize_index").folder
def fold_delinearize(op: Operation, constants: Constants) -> Folded:
    if _fold_basis(op):
        return op
    if len(op.results) == 1:
        return op.operands[0]
    rest = numbers_in(constants)[0]
    if rest is None or op.group("dynamic_basis") or not op.results:
        return None
    digits = []
    for base in reversed(op.get("static_basis")[1 - len(op.results) :]):
        rest, digit = divmod(rest, base)
        digits.append(digit)
    return [integer_attr(digit, INDEX) for digit in (rest, *reversed(digits))]


@op_named("affine.linearize_index").folder
def fold_linearize(op: Operation, constants: Constants) -> Folded:
    if _fold_basis(op):
        return op
    if len(op.group("multi_index")) == 1:
        return op.operands[0]
    digits = [each for each in numbers_in(constants) if each is not None]
    if len(digits) < len(constants) or op.group("dynamic_basis") or op.result.type is not INDEX:
        return None
    total = 0
    for digit, base in zip(digits, [1, *op.get("static_basis")][-len(digits) :], strict=False):
        total = total * base + digit
    return integer_attr(total, INDEX)


def _with_basis(
    b: Rewriter, op: Operation, given: Group, basis: Sequence[Mixed], count: int
) -> Operation:
    """A copy of the op that has `count` results."""
    attributes = {**op.signature.properties, "static_basis": dense_array(static_part(basis))}
    types = [op.type_of("linear_index")] * count
    return b.create(op.name, given, dynamic_part(basis), results=types, extra=attributes)


def _bases(op: Operation) -> list[Mixed | None]:
    """The base of each digit; None for a first digit that has no bound."""
    basis = merge(op.get("static_basis"), op.group("dynamic_basis"))
    return [None, *basis] if len(basis) < len(op.group("multi_index")) else [*basis]


@PATTERNS.on("affine.delinearize_index")
def drop_unit_results(op: Operation, b: Rewriter) -> list[Value] | None:
    """A digit in base 1 is zero."""
    bases = _bases(op)
    if 1 not in bases:
        return None
    zero = constant(b, 0, op.operands[0].type)
    kept = [base for base in bases if base != 1]
    basis = [base for base in kept if base is not None]
    digits = iter(_with_basis(b, op, op.operands[0], basis, len(kept)).results if kept else ())
    return [zero if base == 1 else next(digits) for base in bases]


@PATTERNS.on("affine.linearize_index")
def drop_zero_digits(op: Operation, b: Rewriter) -> Value | None:
    """A leading zero adds nothing, and neither does a zero in base 1."""
    pairs = list(zip(op.group("multi_index"), _bases(op), strict=True))
    kept = [
        (digit, base)
        for at, (digit, base) in enumerate(pairs)
        if not (base == 1 and op.get("disjoint"))
        and not ((base == 1 or at == 0) and known(digit) == 0)
    ]
    if len(kept) == len(pairs):
        return None
    if not kept:
        return constant(b, 0, op.result.type)
    basis = [base for _, base in kept if base is not None]
    return _with_basis(b, op, [digit for digit, _ in kept], basis, 1).result


@PATTERNS.on("affine.delinearize_index")
def cancel_linearize(op: Operation, b: Rewriter) -> list[Value] | None:
    inverse = op.operands[0].defined_by("affine.linearize_index")
    if inverse is None or not inverse.get("disjoint") or _bases(inverse)[1:] != _bases(op)[1:]:
        return None
    digits = inverse.group("multi_index")
    return digits if len(digits) == len(op.results) else None


@PATTERNS.on("affine.linearize_index")
def cancel_delinearize(op: Operation, b: Rewriter) -> Value | None:
    digits = op.group("multi_index")
    inverse = digits[0].defined_by("affine.delinearize_index") if digits else None
    if inverse is None or inverse.results != digits or _bases(inverse)[1:] != _bases(op)[1:]:
        return None
    return inverse.operands[0]
