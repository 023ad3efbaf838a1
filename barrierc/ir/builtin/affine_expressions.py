"""Affine expressions. They are interned, and simplify as they are built, as upstream's do.

Build them from `dim`, `symbol` and `constant` with `+`, `-`, `*`, `//`, `%` and `ceildiv`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import gcd

from barrierc.hints import Final

ADD: Final = "+"
MUL: Final = "*"
MOD: Final = "mod"
FLOORDIV: Final = "floordiv"
CEILDIV: Final = "ceildiv"


class AffineExpr:
    """`symbolic` says that no dimension occurs; `pure` that it scales only by constants."""

    def __init__(self, symbolic: bool, pure: bool, divisor: int, depth: int) -> None:
        self.symbolic = symbolic
        self.pure = pure
        self.divisor = divisor  # the largest number known to divide it
        self.depth = depth
        self.divides = False  # whether a quotient or a remainder occurs

    def __add__(self, other: AffineExpr | int) -> AffineExpr:
        return combine(ADD, self, _expression(other))

    def __sub__(self, other: AffineExpr | int) -> AffineExpr:
        return self + _expression(other) * -1

    def __neg__(self) -> AffineExpr:
        return self * -1

    def __mul__(self, other: AffineExpr | int) -> AffineExpr:
        return combine(MUL, self, _expression(other))

    def __floordiv__(self, other: AffineExpr | int) -> AffineExpr:
        return combine(FLOORDIV, self, _expression(other))

    def __mod__(self, other: AffineExpr | int) -> AffineExpr:
        return combine(MOD, self, _expression(other))

    def ceildiv(self, other: AffineExpr | int) -> AffineExpr:
        return combine(CEILDIV, self, _expression(other))

    def substitute(self, replacements: Mapping[AffineExpr, AffineExpr]) -> AffineExpr:
        return replacements.get(self, self)

    def variables(self) -> list[Variable]:
        """The dimensions and symbols that occur, from left to right."""
        return []

    def text(self, names: Mapping[AffineExpr, str], tight: bool = False) -> str:
        """`names` overrides `d0` and `s0`. A `tight` expression is an operand of a product."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.text({})


class Constant(AffineExpr):
    def __init__(self, value: int) -> None:
        super().__init__(True, True, abs(value), 0)
        self.value = value

    def text(self, names: Mapping[AffineExpr, str], tight: bool = False) -> str:
        return str(self.value)


class Variable(AffineExpr):
    """A dimension or, if `symbolic`, a symbol."""

    def __init__(self, symbolic: bool, position: int) -> None:
        super().__init__(symbolic, True, 1, 0)
        self.position = position

    def variables(self) -> list[Variable]:
        return [self]

    def text(self, names: Mapping[AffineExpr, str], tight: bool = False) -> str:
        return names.get(self) or f"{'s' if self.symbolic else 'd'}{self.position}"


class Binary(AffineExpr):
    def __init__(self, operator: str, left: AffineExpr, right: AffineExpr) -> None:
        by_constant = isinstance(right, Constant) or (
            operator == MUL and isinstance(left, Constant)
        )
        super().__init__(
            left.symbolic and right.symbolic,
            left.pure and right.pure and (operator == ADD or by_constant),
            _known_divisor(operator, left, right),
            max(left.depth, right.depth) + 1,
        )
        self.operator = operator
        self.left = left
        self.right = right
        self.divides = left.divides or right.divides or operator not in (ADD, MUL)

    def substitute(self, replacements: Mapping[AffineExpr, AffineExpr]) -> AffineExpr:
        if self in replacements:
            return replacements[self]
        left, right = self.left.substitute(replacements), self.right.substitute(replacements)
        if left is self.left and right is self.right:
            return self
        return combine(self.operator, left, right)

    def variables(self) -> list[Variable]:
        return self.left.variables() + self.right.variables()

    def text(self, names: Mapping[AffineExpr, str], tight: bool = False) -> str:
        if self.operator == ADD:
            text = self.left.text(names) + _addend_text(self.right, names)
        elif self.operator == MUL and self.right is constant(-1):
            text = "-" + self.left.text(names, True)
        else:
            text = f"{self.left.text(names, True)} {self.operator} {self.right.text(names, True)}"
        return f"({text})" if tight else text


def _addend_text(addend: AffineExpr, names: Mapping[AffineExpr, str]) -> str:
    if isinstance(addend, Constant) and addend.value < 0 and _fits(-addend.value):
        return f" - {-addend.value}"
    term, factor = split_constant(MUL, addend, 1)
    if factor == -1:
        return " - " + term.text(names, as_binary(ADD, term) is not None)
    if factor < -1 and _fits(-factor):
        return f" - {term.text(names, True)} * {-factor}"
    return " + " + addend.text(names)


def _known_divisor(operator: str, left: AffineExpr, right: AffineExpr) -> int:
    if operator == MUL:
        product = left.divisor * right.divisor
        return product if _fits(product) else max(left.divisor, right.divisor)
    if operator in (ADD, MOD):
        return gcd(left.divisor, right.divisor)
    if isinstance(right, Constant) and right.value != 0 and left.divisor % right.value == 0:
        return left.divisor // right.divisor
    return 1


_CONSTANTS: Final[dict[int, Constant]] = {}
_VARIABLES: Final[dict[int, Variable]] = {}
_BINARIES: Final[dict[tuple[str, AffineExpr, AffineExpr], Binary]] = {}


def constant(value: int) -> Constant:
    found = _CONSTANTS.get(value)
    if found is None:
        found = _CONSTANTS[value] = Constant(value)
    return found


def variable(symbolic: bool, position: int) -> Variable:
    key = ~position if symbolic else position
    found = _VARIABLES.get(key)
    if found is None:
        found = _VARIABLES[key] = Variable(symbolic, position)
    return found


def dim(position: int) -> Variable:
    return variable(False, position)


def symbol(position: int) -> Variable:
    return variable(True, position)


def _expression(given: AffineExpr | int) -> AffineExpr:
    return given if isinstance(given, AffineExpr) else constant(given)


def as_binary(operator: str, expression: AffineExpr) -> Binary | None:
    if isinstance(expression, Binary) and expression.operator == operator:
        return expression
    return None


def split_constant(operator: str, expression: AffineExpr, neutral: int) -> tuple[AffineExpr, int]:
    """`(e, c)` for `e operator c`, and else `(expression, neutral)`."""
    binary = as_binary(operator, expression)
    if binary is not None and isinstance(binary.right, Constant):
        return binary.left, binary.right.value
    return expression, neutral


def product(factors: Sequence[AffineExpr]) -> AffineExpr:
    total: AffineExpr = constant(1)
    for factor in factors:
        total = total * factor
    return total


def _fits(value: int) -> bool:
    return -(1 << 63) <= value < 1 << 63


def compute(operator: str, left: int, right: int) -> int | None:
    """None where the result is undefined or needs more than 64 bits."""
    if operator == ADD:
        value = left + right
    elif operator == MUL:
        value = left * right
    elif right == 0 or (operator == MOD and right < 0):
        return None
    elif operator == MOD:
        value = left % right
    else:
        value = left // right if operator == FLOORDIV else -(-left // right)
    return value if _fits(value) else None


def combine(operator: str, left: AffineExpr, right: AffineExpr) -> AffineExpr:
    simpler = _simplify(operator, left, right)
    if simpler is not None:
        return simpler
    if (
        operator in (ADD, MUL)
        and isinstance(left, Variable)
        and isinstance(right, Variable)
        and left.symbolic == right.symbolic
        and left.position > right.position
    ):
        left, right = right, left
    key = (operator, left, right)
    if key not in _BINARIES:
        _BINARIES[key] = Binary(operator, left, right)
    return _BINARIES[key]


def _simplify(operator: str, left: AffineExpr, right: AffineExpr) -> AffineExpr | None:
    if isinstance(left, Constant) and isinstance(right, Constant):
        value = compute(operator, left.value, right.value)
        return None if value is None else constant(value)
    if operator in (ADD, MUL):
        if isinstance(left, Constant) or (left.symbolic and not right.symbolic):
            return combine(operator, right, left)
        return _simplify_sum(left, right) if operator == ADD else _simplify_product(left, right)
    if not isinstance(right, Constant):
        return constant(int(operator != MOD)) if left is right else None
    if operator == MOD:
        return _simplify_remainder(left, right.value) if right.value > 0 else None
    return _simplify_quotient(operator, left, right.value) if right.value != 0 else None


def _move_constant_last(operator: str, left: AffineExpr, right: AffineExpr) -> AffineExpr | None:
    """`(e + 2) + 3` is `e + 5`, and `(e + 2) + f` is `(e + f) + 2`; products likewise."""
    inner = as_binary(operator, left)
    if inner is None or not isinstance(inner.right, Constant):
        return None
    if isinstance(right, Constant):
        value = compute(operator, inner.right.value, right.value)
        return None if value is None else combine(operator, inner.left, constant(value))
    return combine(operator, combine(operator, inner.left, right), inner.right)


def _simplify_sum(left: AffineExpr, right: AffineExpr) -> AffineExpr | None:
    if right is constant(0):
        return left
    term, factor = split_constant(MUL, left, 1)
    other_term, other_factor = split_constant(MUL, right, 1)
    if term is other_term and _fits(factor + other_factor):
        return term * (factor + other_factor)
    return _move_constant_last(ADD, left, right) or _as_remainder(left, other_term, other_factor)


def _as_remainder(left: AffineExpr, term: AffineExpr, factor: int) -> AffineExpr | None:
    """`left + term * factor` is `e mod q` if it spells `e - (e floordiv q) * q`."""
    scaled = as_binary(MUL, term)
    if scaled is not None and factor == -1:
        quotient = as_binary(FLOORDIV, scaled.left)
        if quotient is not None and quotient.left is left and quotient.right is scaled.right:
            return left % scaled.right
    quotient = as_binary(FLOORDIV, term)
    if quotient is None or factor == 1:
        return None
    if factor < 0 and quotient.left is left and quotient.right is constant(-factor):
        return left % -factor
    total = as_binary(ADD, left)
    if total is None:
        return None
    last = _simplify(ADD, total.right, term * factor)
    return None if last is None else total.left + last


def _simplify_product(left: AffineExpr, right: AffineExpr) -> AffineExpr | None:
    if not right.symbolic:
        return None
    if right is constant(0):
        return right
    return left if right is constant(1) else _move_constant_last(MUL, left, right)


def _simplify_quotient(operator: str, left: AffineExpr, divisor: int) -> AffineExpr | None:
    if divisor == 1:
        return left
    term, factor = split_constant(MUL, left, 1)
    if term is not left and factor % divisor == 0 and _fits(factor // divisor):
        return term * (factor // divisor)
    total = as_binary(ADD, left)
    if operator == CEILDIV or total is None:
        return None
    if total.left.divisor % divisor == 0 or total.right.divisor % divisor == 0:
        return total.left // divisor + total.right // divisor
    return None


def _simplify_remainder(left: AffineExpr, modulus: int) -> AffineExpr | None:
    if left.divisor % modulus == 0:
        return constant(0)
    total = as_binary(ADD, left)
    if total is not None and total.left.divisor % modulus == 0:
        return total.right % modulus
    if total is not None and total.right.divisor % modulus == 0:
        return total.left % modulus
    inner, wider = split_constant(MOD, left, 0)
    return inner % modulus if wider > 0 and wider % modulus == 0 else None
