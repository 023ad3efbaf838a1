"""Whether an affine op may run where it was not written: not if it may divide by zero."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.ir.builtin.affine import AffineMap
from barrierc.ir.builtin.affine_expressions import ADD, MUL, Binary, Constant
from barrierc.ir.declaration import PURE, UNSPECULATABLE
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Value


def map_effects(map: AffineMap, operands: Sequence[Value]) -> int:
    """Pure if each divisor is known to be positive."""
    pending = list(map.results)
    divisors = []
    while pending:
        expression = pending.pop()
        if isinstance(expression, Binary):
            pending += [expression.left, expression.right]
            if expression.operator not in (ADD, MUL):
                divisors.append(expression.right)
    if not divisors:
        return PURE
    known = map.with_results(divisors).apply([constant_integer(each) for each in operands])
    is_safe = all(isinstance(each, Constant) and each.value > 0 for each in known)
    return PURE if is_safe else UNSPECULATABLE
