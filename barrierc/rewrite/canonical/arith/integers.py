"""Integer arithmetic: identities, constant operands, and constants that can be combined."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.arith import arith
from barrierc.dialects.arith.ops import OP_COMPUTING
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import lane_width, shaped_like
from barrierc.ir.builtin.types import I1
from barrierc.ir.dialect import op_named
from barrierc.ir.traits import constant_integer, constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.constants import (
    Constants,
    Folded,
    filled,
    integer_in,
    is_one,
    map_lanes,
    uniform_integer,
)
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter
from barrierc.semantics.identities import integer_identity
from barrierc.semantics.integers import BINARY, EXTENDED, SIGNED, UNSIGNED, bounds
from barrierc.semantics.operations import operation_of, ops_computing

PATTERNS = Patterns()

Shortcut = Callable[[Operation, Value, Value], Folded]

ZERO, ONE, ONES, LEAST, GREATEST = "zero", "one", "all ones", "least", "greatest"


def _roles(number: int, width: int) -> list[str]:
    """Which of the special values a signed number is. In one bit it is several."""
    least, greatest = bounds(True, width)
    specials = {ZERO: 0, ONE: SIGNED(1, width), ONES: -1, LEAST: least, GREATEST: greatest}
    return [role for role, special in specials.items() if special == number]


def _other_operand(value: Value, name: str, known: Value) -> Value | None:
    """Where `value` is `name(known, x)` or `name(x, known)`, that x."""
    op = value.defined_by(name)
    if op is None or known not in op.operands:
        return None
    return op.operands[0] if op.operands[1] is known else op.operands[1]


def _add_undoes_subtraction(op: Operation, a: Value, b: Value) -> Folded:
    for difference, subtrahend in ((a, b), (b, a)):
        inner = difference.defined_by("arith.subi")
        if inner is not None and inner.operands[1] is subtrahend:
            return inner.operands[0]
    return None


def _subtraction_undoes(op: Operation, a: Value, b: Value) -> Folded:
    inner = b.defined_by("arith.subi")
    undone = inner.operands[1] if inner is not None and inner.operands[0] is a else None
    return _other_operand(a, "arith.addi", b) or undone


def _undoes_product(flag: str) -> Shortcut:
    def cancel(op: Operation, a: Value, b: Value) -> Folded:
        factor = _other_operand(a, "arith.muli", b)
        return factor if factor and a.op and flag in a.op.get("overflowFlags") else None

    return cancel


def _are_complements(a: Value, b: Value) -> bool:
    for value, inverse in ((a, b), (b, a)):
        inner = inverse.defined_by("arith.xori")
        if inner is not None and inner.operands[0] is value and integer_in(inner.operands[1]) == -1:
            return True
    return False


def _and_shortcut(op: Operation, a: Value, b: Value) -> Folded:
    if _are_complements(a, b):
        return filled(a.type, 0)
    if _other_operand(a, op.name, b):
        return a
    return b if _other_operand(b, op.name, a) else None


def _or_shortcut(op: Operation, a: Value, b: Value) -> Folded:
    return filled(a.type, -1) if _are_complements(a, b) else None


def _xor_shortcut(op: Operation, a: Value, b: Value) -> Folded:
    return _other_operand(a, op.name, b) or _other_operand(b, op.name, a)


class Laws:
    """When an op's result is known without knowing both operands.

    On the right, the identity gives the left operand, `absorbing` gives itself and `cancelling`
    gives zero. On the left, each of `sticky` gives itself. Equal operands give `with_itself`, or
    the operand if the op is `idempotent`. A `shortcut` looks into the ops that it `sees`.
    """

    def __init__(
        self,
        *,
        absorbing: str = "",
        cancelling: str = "",
        sticky: tuple[int, ...] = (),
        with_itself: int | None = None,
        idempotent: bool = False,
        shortcut: Shortcut | None = None,
        sees: str = "",
    ) -> None:
        self.absorbing = absorbing
        self.cancelling = cancelling
        self.sticky = sticky
        self.with_itself = with_itself
        self.idempotent = idempotent
        self.shortcut = shortcut
        self.makers = [f"arith.{name}" for name in sees.split()]

    def fold(self, op: Operation, constants: Constants) -> Folded:
        return self._known(op, constants) or _compute(op, constants)

    def _known(self, op: Operation, constants: Constants) -> Folded:
        a, b = op.operands
        right = None if constants[1] is None else uniform_integer(constants[1])
        if right is not None:
            width = lane_width(a.type)
            if right == integer_identity(operation_of(op), width):
                return a
            roles = _roles(right, width)
            if self.absorbing in roles:
                return b
            if self.cancelling in roles:
                return filled(a.type, 0)
        if self.sticky and uniform_integer(constants[0]) in self.sticky:
            return a
        if a is b and self.idempotent:
            return a
        if a is b and self.with_itself is not None:
            return filled(a.type, self.with_itself)
        return self.shortcut(op, a, b) if self.shortcut else None


def _compute(op: Operation, constants: Constants) -> Folded:
    if constants[0] is None and constants[1] is None:
        return None
    meaning, type = BINARY[operation_of(op)], op.result.type
    width = lane_width(type)
    if op.name == "arith.ceildivsi" and bounds(True, width)[0] in map(uniform_integer, constants):
        return None  # upstream leaves these, which it cannot negate
    return map_lanes(type, lambda a, b: meaning(a, b, width), constants)


_QUOTIENT = Laws(sticky=(0,), with_itself=1)
_REMAINDER = Laws(cancelling=ONE, sticky=(0,), with_itself=0)

LAWS = {
    "addi": Laws(shortcut=_add_undoes_subtraction, sees="subi"),
    "subi": Laws(with_itself=0, shortcut=_subtraction_undoes, sees="addi subi"),
    "muli": Laws(absorbing=ZERO),
    "divsi": Laws(sticky=(0,), with_itself=1, shortcut=_undoes_product("nsw"), sees="muli"),
    "divui": Laws(sticky=(0,), with_itself=1, shortcut=_undoes_product("nuw"), sees="muli"),
    "ceildivsi": _QUOTIENT,
    "ceildivui": _QUOTIENT,
    "floordivsi": _QUOTIENT,
    "remsi": _REMAINDER,
    "remui": _REMAINDER,
    "andi": Laws(absorbing=ZERO, idempotent=True, shortcut=_and_shortcut, sees="andi xori"),
    "ori": Laws(absorbing=ONES, idempotent=True, shortcut=_or_shortcut, sees="xori"),
    "xori": Laws(with_itself=0, shortcut=_xor_shortcut, sees="xori"),
    "shli": Laws(sticky=(0,)),
    "shrsi": Laws(sticky=(0, -1), with_itself=0),
    "shrui": Laws(sticky=(0,), with_itself=0),
    "maxsi": Laws(absorbing=GREATEST, idempotent=True),
    "maxui": Laws(absorbing=ONES, idempotent=True),
    "minsi": Laws(absorbing=LEAST, idempotent=True),
    "minui": Laws(absorbing=ZERO, idempotent=True),
}
for _name, _laws in LAWS.items():
    op_named(f"arith.{_name}").folder(shallow(*_laws.makers)(_laws.fold))


def fold_extended(op: Operation, constants: Constants) -> list[Folded] | None:
    (a, b), (low, high) = op.operands, op.results
    plain, second = EXTENDED[operation_of(op)]
    width = lane_width(low.type)
    folded: list[Folded]
    if uniform_integer(constants[1]) == 0:
        folded = [constants[1]] * 2 if plain == "mul" else [a, filled(high.type, 0)]
    elif op.name == "arith.mului_extended" and is_one(constants[1]):
        folded = [a, filled(high.type, 0)]
    elif plain == "sub" and a is b:
        folded = [filled(low.type, 0), filled(high.type, 0)]
    else:
        folded = [
            map_lanes(low.type, lambda x, y: BINARY[plain](x, y, width), constants),
            map_lanes(high.type, lambda x, y: second(x, y, width), constants),
        ]
    return None if None in folded else folded


_TWO_PARTS = ops_computing(arith, EXTENDED)
for _name in _TWO_PARTS:
    op_named(_name).folder(fold_extended)


@PATTERNS.on(*_TWO_PARTS)
def drop_unused_high_part(op: Operation, b: Rewriter) -> Replacement:
    if op.results[1].is_used():
        return None
    b.replace_uses(
        op.results[0], b.value(OP_COMPUTING[EXTENDED[operation_of(op)][0]], *op.operands)
    )
    b.erase(op)
    return op


@PATTERNS.on("arith.mulsi_extended", benefit=2)
def signed_product_with_one(op: Operation, b: Rewriter) -> Replacement:
    """The high half is the operand's sign."""
    value, factor = op.operands
    if integer_in(factor) != 1:
        return None
    zero = constant(b, 0, value.type)
    truth = shaped_like(value.type, I1)
    negative = b.value("arith.cmpi", value, zero, predicate="slt", result=truth)
    return [value, b.value("arith.extsi", negative, result=value.type)]


def _shared_flags(outer: Operation, inner: Operation) -> frozenset[str]:
    return frozenset(outer.get("overflowFlags")) & frozenset(inner.get("overflowFlags"))


def _as_offset(op: Operation | None) -> tuple[Value, int, int, int] | None:
    """For `x + c`, `x - c` and `c - x`: x, its sign, the constant and its sign."""
    if op is None or op.name not in ("arith.addi", "arith.subi"):
        return None
    (a, b), sign = op.operands, 1 if op.name == "arith.addi" else -1
    if (right := constant_integer(b)) is not None:
        return a, 1, right, sign
    left = constant_integer(a)
    return (b, -1, left, 1) if left is not None and sign < 0 else None


@PATTERNS.on("arith.addi", "arith.subi", benefit=4)
@shallow("arith.addi", "arith.subi")
def combine_offsets(op: Operation, b: Rewriter) -> Replacement:
    """`(x + 1) - 3` becomes `x + -2`, and so on for each way to add or subtract two constants."""
    outer = _as_offset(op)
    inner_op = None if outer is None else outer[0].op
    inner = _as_offset(inner_op)
    if outer is None or inner is None or inner_op is None:
        return None
    (_, scale, second, second_sign), (x, x_sign, first, first_sign) = outer, inner
    width = lane_width(x.type)
    signed, unsigned = (
        scale * first_sign * view(first, width) + second_sign * view(second, width)
        for view in (SIGNED, UNSIGNED)
    )
    negated = scale * x_sign < 0
    subtracts = not negated and scale * first_sign < 0 and second_sign < 0
    if subtracts:
        signed, unsigned = -signed, -unsigned
    # A combined constant that wraps may make the new op wrap where the old ones did not.
    flags = _shared_flags(op, inner_op)
    if (inner_op.name, op.name, scale) == ("arith.addi", "arith.subi", 1):
        flags = frozenset()  # as upstream, whose output users' tests expect
    if SIGNED(signed, width) != signed:
        flags -= {"nsw"}
    wraps_unsigned = unsigned >> width > 0 if negated else unsigned < 0
    if wraps_unsigned:
        flags -= {"nuw"}
    offset = constant(b, signed, x.type)
    name = "arith.subi" if negated or subtracts else "arith.addi"
    return b.value(name, *((offset, x) if negated else (x, offset)), overflowFlags=flags)


@PATTERNS.on("arith.addi", benefit=3)
@shallow("arith.muli")
def add_negation(op: Operation, b: Rewriter) -> Replacement:
    """`x + y * -1` becomes `x - y`."""
    for x, term in (op.operands, op.operands[::-1]):
        product = term.defined_by("arith.muli")
        if product is not None and integer_in(product.operands[1]) == -1:
            return b.value("arith.subi", x, product.operands[0])
    return None


@PATTERNS.on("arith.subi", benefit=2)
@shallow("arith.subi")
def subtract_minuend(op: Operation, b: Rewriter) -> Replacement:
    """`(x - y) - x` becomes `0 - y`."""
    inner = op.operands[0].defined_by("arith.subi")
    zero = None if inner is None else filled(op.result.type, 0)
    if inner is None or zero is None or inner.operands[0] is not op.operands[1]:
        return None
    flags = _shared_flags(op, inner)
    start = b.value("arith.constant", value=zero)
    return b.value("arith.subi", start, inner.operands[1], overflowFlags=flags)


@PATTERNS.on("arith.muli", "arith.andi", "arith.ori", "arith.xori", benefit=4)
@shallow("arith.muli", "arith.andi", "arith.ori", "arith.xori")
def combine_constants(op: Operation, b: Rewriter) -> Replacement:
    """`(x & 12) & 10` becomes `x & 8`."""
    inner = op.operands[0].defined_by(op.name)
    if inner is None:
        return None
    first, second = constant_of(inner.operands[1]), constant_of(op.operands[1])
    if not (isinstance(first, IntegerAttr) and isinstance(second, IntegerAttr)):
        return None
    combined = _compute(op, [first, second])
    if combined is None:
        return None
    both = b.value("arith.constant", value=combined)
    if "overflowFlags" not in op.definition.attributes:
        return b.value(op.name, inner.operands[0], both)
    flags = _shared_flags(op, inner)
    if first.signed() * second.signed() != integer_in(both):
        flags -= {"nsw"}
    return b.value(op.name, inner.operands[0], both, overflowFlags=flags)
