"""Works out which bits of an integer, or of a vector of them, are the same in every run."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.llvm.attributes import ZERO
from barrierc.hints import NamedTuple
from barrierc.ir.builtin.elements import lanes_of
from barrierc.ir.builtin.shaped import VectorType, lane_count, lane_width, total_bits
from barrierc.ir.builtin.types import bit_width
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.semantics.integers import BINARY, CASTS, UNARY
from barrierc.semantics.operations import operation_of

_WIDEST = 1024  # no part of a descriptor comes near it


class KnownBits(NamedTuple):
    """The bits known to be 1, and those known to be 0. A vector's first element lies lowest."""

    ones: int
    zeros: int
    width: int

    def number(self) -> int | None:
        """The unsigned value, if all of it is known."""
        return self.ones if self.ones | self.zeros == _mask(self.width) else None

    def part(self, offset: int, width: int) -> KnownBits:
        return KnownBits(
            self.ones >> offset & _mask(width), self.zeros >> offset & _mask(width), width
        )

    def with_part(self, offset: int, part: KnownBits) -> KnownBits:
        kept = ~(_mask(part.width) << offset)
        ones, zeros = part.ones << offset, part.zeros << offset
        return KnownBits(self.ones & kept | ones, self.zeros & kept | zeros, self.width)


def _mask(width: int) -> int:
    return (1 << width) - 1


def exactly(number: int | None, width: int) -> KnownBits:
    """None leaves every bit unknown."""
    if number is None:
        return KnownBits(0, 0, width)
    return KnownBits(number & _mask(width), ~number & _mask(width), width)


def _joined(parts: Sequence[KnownBits], width: int) -> KnownBits:
    """The parts side by side, filled up with zeros or cut off at `width`."""
    whole, offset = exactly(0, width), 0
    for part in parts:
        whole, offset = whole.with_part(offset, part), offset + part.width
    return whole.part(0, width)


def _shift_count(op: Operation, amount: KnownBits) -> int | None:
    """None unless it shifts a scalar by a known count, without making poison."""
    count = amount.number()
    if count is None or count >= amount.width or isinstance(op.result.type, VectorType):
        return None
    return count


def _shift_left(op: Operation, value: KnownBits, amount: KnownBits) -> KnownBits | None:
    if (count := _shift_count(op, amount)) is None:
        return None
    return _joined([exactly(0, count), value], value.width)


def _shift_right(op: Operation, value: KnownBits, amount: KnownBits) -> KnownBits | None:
    if (count := _shift_count(op, amount)) is None:
        return None
    return _joined([value.part(count, value.width - count)], value.width)


def _resize(op: Operation, value: KnownBits) -> KnownBits | None:
    type = op.result.type
    return None if isinstance(type, VectorType) else _joined([value], bit_width(type))


def _insert(vector: KnownBits, element: KnownBits, at: int | None) -> KnownBits | None:
    if at is None or not 0 <= at * element.width < vector.width:
        return None
    return vector.with_part(at * element.width, element)


def _extract(op: Operation, vector: KnownBits, at: int | None) -> KnownBits | None:
    width = total_bits(op.result.type)
    return vector.part(at * width, width) if at is not None and at >= 0 else None


def _position(op: Operation) -> int | None:
    position: tuple[int, ...] = op.get("static_position")
    return position[0] if len(position) == 1 else None


def _broadcast(op: Operation, value: KnownBits) -> KnownBits | None:
    if isinstance(op.operands[0].type, VectorType):
        return None
    return _joined([value] * lane_count(op.result.type), total_bits(op.result.type))


# What can give known bits from partly unknown operands: `rule(op, *operands)`, by `_key`.
_RULE_ROWS: dict[str, Callable[..., KnownBits | None]] = {
    "and": lambda op, a, b: KnownBits(a.ones & b.ones, a.zeros | b.zeros, a.width),
    "or": lambda op, a, b: KnownBits(a.ones | b.ones, a.zeros & b.zeros, a.width),
    "shl": _shift_left,
    "lshr": _shift_right,
    "zext trunc": _resize,
    "bitcast vector.bitcast": lambda op, value: value,
    "builtin.unrealized_conversion_cast": lambda op, *values: _same(op, values),
    "llvm.insertelement": lambda op, vector, value, at: _insert(vector, value, at.number()),
    "llvm.extractelement": lambda op, vector, at: _extract(op, vector, at.number()),
    "vector.insert": lambda op, value, vector, *at: _insert(vector, value, _position(op)),
    "vector.extract": lambda op, vector, *at: _extract(op, vector, _position(op)),
    "vector.from_elements": lambda op, *values: _joined(values, total_bits(op.result.type)),
    "vector.broadcast": _broadcast,
    "rocdl.readfirstlane": lambda op, value: value,
}
_RULES = {name: rule for names, rule in _RULE_ROWS.items() for name in names.split()}


def _key(op: Operation) -> str:
    return operation_of(op) or op.name


def _same(op: Operation, values: Sequence[KnownBits]) -> KnownBits | None:
    is_plain = len(values) == 1 and values[0].width == total_bits(op.result.type)
    return values[0] if is_plain else None


def _computed(key: str, op: Operation, operands: list[KnownBits]) -> int | None:
    """The result of scalar arithmetic on operands that are wholly known."""
    numbers = [number for each in operands if (number := each.number()) is not None]
    if len(numbers) < len(operands) or isinstance(op.result.type, VectorType):
        return None
    if key in BINARY:
        return BINARY[key](numbers[0], numbers[1], operands[0].width)
    return (CASTS.get(key) or UNARY[key])(numbers[0], operands[0].width)


def _constant(value: Value, width: int) -> KnownBits:
    constant = constant_of(value)
    lanes = (0,) if constant is ZERO else lanes_of(constant)
    if not lanes:
        return exactly(None, width)
    parts = [exactly(lane, lane_width(value.type)) for lane in lanes]
    return _joined(parts * (lane_count(value.type) // len(lanes)), width)


class KnownBitsAnalysis:
    """Remembers its answers, and follows definitions without recursion."""

    def __init__(self) -> None:
        self.found: dict[Value, KnownBits] = {}

    def of(self, wanted: Value) -> KnownBits:
        pending = [(wanted, False)]
        while pending:
            value, has_operands = pending.pop()
            op = value.op
            if op is not None and has_operands:
                self.found[value] = self._evaluate(op)
            elif value not in self.found:
                width = total_bits(value.type)
                is_small = 0 < width <= _WIDEST
                self.found[value] = _constant(value, width) if is_small else exactly(None, 0)
                if is_small and op is not None and _is_understood(op):
                    pending += [(value, True), *[(operand, False) for operand in op.operands]]
        return self.found[wanted]

    def _evaluate(self, op: Operation) -> KnownBits:
        operands = [self.found[operand] for operand in op.operands]
        key, width = _key(op), total_bits(op.result.type)
        if not all(each.width for each in operands):
            return exactly(None, width)
        if key in _RULES:
            return _RULES[key](op, *operands) or exactly(None, width)
        return exactly(_computed(key, op, operands), width)


def _is_understood(op: Operation) -> bool:
    is_listed = any(_key(op) in table for table in (_RULES, BINARY, UNARY, CASTS))
    return is_listed and op.only_result is not None
