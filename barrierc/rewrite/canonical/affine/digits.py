"""Simplifies the ops that split an index into digits and put it together again.

affine.linearize_index (affine.delinearize_index %i into (4, 8)) by (4, 8)    =>    %i
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.affine.indices import DELINEARIZE, LINEARIZE
from barrierc.dialects.common.mixed import (
    Mixed,
    dynamic_part,
    index_value,
    known,
    merge,
    static_part,
    with_constants,
)
from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.affine.compose import product_of
from barrierc.rewrite.canonical.affine.maps import Folded, numbers_in
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.constants import Constants
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

Bases = Sequence[Mixed | None]  # None is for a first digit that has no bound


def _fold_basis(op: Operation) -> Operation | None:
    basis = merge(op.get("static_basis"), op.group("dynamic_basis"))
    folded = with_constants(basis, least=1)
    if folded == basis:
        return None
    op.set_group("dynamic_basis", dynamic_part(folded))
    op.set_attribute("static_basis", static_part(folded))
    return op


@DELINEARIZE.folder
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


@LINEARIZE.folder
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


def _split(b: Rewriter, index: Value, bases: Bases) -> list[Value]:
    if not bases:
        return []
    basis = [base for base in bases if base is not None]
    types, numbers = [index.type] * len(bases), static_part(basis)
    return b.create(
        DELINEARIZE.name, index, dynamic_part(basis), results=types, static_basis=numbers
    ).results


def _join(b: Rewriter, like: Operation, digits: Sequence[Value], bases: Bases) -> Value:
    """The index of these digits, with the type and the promise of another linearization."""
    if not digits:
        return constant(b, 0, like.result.type)
    basis = [base for base in bases if base is not None]
    return b.value(
        LINEARIZE.name,
        digits,
        dynamic_part(basis),
        result=like.result.type,
        static_basis=static_part(basis),
        disjoint=like.get("disjoint"),
    )


def _bases(op: Operation) -> list[Mixed | None]:
    basis = merge(op.get("static_basis"), op.group("dynamic_basis"))
    return [None, *basis] if len(basis) < len(op.group("multi_index")) else [*basis]


@PATTERNS.on(DELINEARIZE.name)
def drop_unit_results(op: Operation, b: Rewriter) -> list[Value] | None:
    """A digit in base 1 is zero."""
    bases = _bases(op)
    if 1 not in bases:
        return None
    zero = constant(b, 0, op.operands[0].type)
    digits = iter(_split(b, op.operands[0], [base for base in bases if base != 1]))
    return [zero if base == 1 else next(digits) for base in bases]


@PATTERNS.on(LINEARIZE.name)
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
    return _join(b, op, [digit for digit, _ in kept], [base for _, base in kept])


def _bases_within(bases: Bases, size: Mixed | None) -> int:
    """How many of the last bases multiply to `size`; 0 if none do."""
    if size is None or not bases:
        return 0
    if bases[-1] == size:
        return 1
    total = 1
    for count, base in enumerate(reversed(bases), 1):
        if not isinstance(base, int) or not isinstance(size, int):
            break
        total *= base
        if total >= size:
            return count if total == size else 0
    return 0


@PATTERNS.on(DELINEARIZE.name, benefit=2)
def cancel_linearize(op: Operation, b: Rewriter) -> list[Value] | None:
    """Where digits stay within their bases, the last one can be split without the others."""
    inverse = op.operands[0].defined_by(LINEARIZE.name)
    if inverse is None or not inverse.get("disjoint") or not inverse.group("multi_index"):
        return None
    digits, joined, wanted = inverse.group("multi_index"), _bases(inverse), _bases(op)
    if len(joined) == len(wanted) and joined[1:] == wanted[1:]:
        return digits
    count = _bases_within(wanted, joined[-1])
    if not count or (count == len(wanted) and len(digits) > 1):
        return None
    leading = _split(b, _join(b, inverse, digits[:-1], joined[:-1]), wanted[:-count])
    return leading + _split(b, digits[-1], wanted[-count:])


def _run_length(op: Operation, start: int, source: Operation) -> int:
    """How many digits from `start` on follow each other in `source`, in the same bases."""
    digits, results = op.group("multi_index"), source.results
    first = results.index(digits[start])
    ours = list(zip(digits, _bases(op), strict=True))[start:]
    theirs = list(zip(results, _bases(source), strict=True))[first:]
    length = 1  # the base of the run's first digit gives a weight only to digits outside it
    while length < min(len(ours), len(theirs)) and ours[length] == theirs[length]:
        length += 1
    return length


def _merged(b: Rewriter, bases: Bases, start: int, length: int) -> list[Mixed | None]:
    """The bases, with one in place of a run of them."""
    factors = [base for base in bases[start : start + length] if base is not None]
    total = product_of(b, factors) if len(factors) == length else None
    if isinstance(total, int) and total <= 0:  # it has overflowed, and so is no static base
        total = index_value(b, total)
    return [*bases[:start], total, *bases[start + length :]]


def _merge_digits(b: Rewriter, source: Operation, first: int, length: int) -> Value:
    """Have a delinearization give a run of its digits as one, and split that for other users."""
    bases, end = _bases(source), first + length
    if length == len(bases):
        return source.operands[0]
    b.start_at(source)
    coarse = _split(b, source.operands[0], _merged(b, bases, first, length))
    fine = _split(b, coarse[first], bases[first:end])
    b.replace(source, coarse[:first] + fine + coarse[first + 1 :])
    return coarse[first]


@PATTERNS.on(LINEARIZE.name)
def cancel_delinearize(op: Operation, b: Rewriter) -> Value | None:
    """Neighbouring digits that are split only to be joined again need not be split."""
    for start, digit in enumerate(op.group("multi_index")):
        source = digit.defined_by(DELINEARIZE.name)
        length = 0 if source is None else _run_length(op, start, source)
        if source is None or length < 2:
            continue
        whole = _merge_digits(b, source, source.results.index(digit), length)
        b.start_at(op)
        digits = list(op.group("multi_index"))
        digits[start : start + length] = [whole]
        return _join(b, op, digits, _merged(b, _bases(op), start, length))
    return None
