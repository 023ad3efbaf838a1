"""What LLVM's `TargetFolder` makes of instructions whose operands are all constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.llvm.types import StructType, is_scalable
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin.elements import MOST_WRITTEN_OUT
from barrierc.ir.builtin.shaped import VectorType, element_of, shaped_like
from barrierc.ir.builtin.types import I1, FloatType, IntegerType, bit_width
from barrierc.ir.terms import Type
from barrierc.semantics import integers, softfloat
from barrierc.semantics.identities import FLOAT_IDENTITIES, INTEGER_IDENTITIES
from barrierc.semantics.operations import COMMUTING, DIVISIONS
from barrierc.targets.llvmir.write.constants import addresses
from barrierc.targets.llvmir.write.values import (
    POISON,
    Aggregate,
    Constant,
    Expression,
    Number,
    Splat,
    Undefined,
    Zero,
    aggregate,
    boolean,
    integer,
    member_count,
    poison,
    real,
    same,
    splat,
    undef,
    zero,
)

Constants = Sequence[Constant]
Update = tuple[Sequence[int], Constant]  # a path, and what goes there

_WIDEST = 8192  # bits of a new integer; dividing or spelling one takes quadratic time
_MOST_REGROUPED = 1 << 18  # bits of a bitcast that changes the number of lanes
_SHIFTS = ("shl", "lshr", "ashr")
_EXPRESSION_OPS = ("add", "sub", "xor")  # the only ones that a constant expression may hold
_EXPRESSION_CASTS = ("trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast")
_IDENTITIES = FLOAT_IDENTITIES | INTEGER_IDENTITIES


class ConstantFolder:
    """For the operands of one instruction. A method gives None where that has to stay."""

    def __init__(self, layout: DataLayout, operands: Constants) -> None:
        self.layout = layout
        self.operands = operands

    def binary(self, opcode: str) -> Constant | None:
        return _by_lane(
            self.operands[0].type, self.operands, lambda a, b: _binary(self.layout, opcode, a, b)
        )

    def negate(self) -> Constant | None:
        def flip(value: Constant) -> Constant | None:
            if isinstance(value, Number):
                return Number(value.type, value.bits ^ 1 << (bit_width(value.type) - 1))
            return value if isinstance(value, Undefined) else None

        return _by_lane(self.operands[0].type, self.operands, flip)

    def compare(self, opcode: str, predicate: str) -> Constant | None:
        def holds(left: Constant, right: Constant) -> Constant | None:
            if predicate in ("false", "true"):
                return boolean(predicate == "true")
            if _is_poison(left) or _is_poison(right):
                return poison(I1)
            undefined = [isinstance(each, Undefined) for each in (left, right)]
            if any(undefined):
                if opcode == "fcmp":
                    return boolean(None in softfloat.COMPARISONS[predicate])
                if predicate in ("eq", "ne") or all(undefined):
                    return undef(I1)
                return boolean(integers.COMPARISONS[predicate](0, 0, 1))
            if not (isinstance(left, Number) and isinstance(right, Number)):
                return addresses.fold_comparison(self.layout, predicate, left, right)
            if isinstance(left.type, FloatType):
                order = softfloat.order(left.type.format, left.bits, right.bits)
                return boolean(order in softfloat.COMPARISONS[predicate])
            return boolean(
                integers.COMPARISONS[predicate](left.bits, right.bits, bit_width(left.type))
            )

        return _by_lane(shaped_like(self.operands[0].type, I1), self.operands, holds)

    def select(self) -> Constant | None:
        def choose(condition: Constant, yes: Constant, no: Constant) -> Constant | None:
            if isinstance(condition, Number):
                return yes if condition.bits else no
            if _is_poison(condition):
                return poison(yes.type)
            if isinstance(condition, Undefined):
                return yes if isinstance(yes, Undefined) else no
            return yes if same(yes, no) else None

        if isinstance(self.operands[0].type, VectorType):
            return _by_lane(self.operands[1].type, self.operands, choose)
        return choose(*self.operands)

    def cast(self, opcode: str, type: Type) -> Constant | None:
        value = self.operands[0]
        if _is_poison(value):
            return poison(type)
        if isinstance(value, Undefined):
            return zero(type) if opcode in ("zext", "sext", "uitofp", "sitofp") else undef(type)
        if value.is_zero() and opcode != "addrspacecast":
            return zero(type)
        if bit_width(element_of(type)) > _WIDEST:
            return None
        folded = None
        if opcode == "bitcast" and member_count(value.type) != member_count(type):
            folded = _regroup(self.layout, value, type)
        elif isinstance(type, VectorType):
            folded = _by_lane(
                type,
                self.operands,
                lambda lane: ConstantFolder(self.layout, [lane]).cast(opcode, element_of(type)),
            )
        elif isinstance(value, Number):
            folded = _cast_number(opcode, value, type)
        elif isinstance(value, Expression):
            folded = addresses.fold_cast(self.layout, opcode, value, type)
        if folded is None and opcode in _EXPRESSION_CASTS:
            return addresses.expression(type, opcode, [value])
        return folded

    def extract_value(self, path: Sequence[int]) -> Constant | None:
        value: Constant | None = self.operands[0]
        for index in path:
            value = None if value is None else value.element(index)
        return value

    def insert_value(self, path: Sequence[int]) -> Constant | None:
        return insert_values(self.operands[0], [(path, self.operands[1])])

    def extract_element(self) -> Constant | None:
        lanes, index = self.operands
        type = element_of(lanes.type)
        if isinstance(index, Undefined):
            return poison(type)
        if not isinstance(index, Number):
            return None
        if index.bits < member_count(lanes.type):
            return lanes.element(index.bits)
        return None if is_scalable(lanes.type) else poison(type)

    def insert_element(self) -> Constant | None:
        lanes, value, index = self.operands
        if isinstance(index, Undefined):
            return poison(lanes.type)
        if lanes.is_zero() and value.is_zero():
            return lanes
        if not isinstance(index, Number):
            return None
        if is_scalable(lanes.type):
            return addresses.expression(lanes.type, "insertelement", self.operands)
        if index.bits >= member_count(lanes.type):
            return poison(lanes.type)
        return insert_values(lanes, [([index.bits], value)])

    def shuffle(self, mask: Sequence[int], type: Type) -> Constant | None:
        if all(pick < 0 for pick in mask):
            return poison(type)
        count = member_count(self.operands[0].type)
        lanes: list[Constant] = []
        for pick in mask:
            lane = (
                self.operands[pick // count].element(pick % count)
                if 0 <= pick < 2 * count
                else poison(element_of(type))
            )
            if lane is None:
                return None
            lanes.append(lane)
        return aggregate(type, lanes)

    def address(self, source: Type, type: Type, flags: str) -> Constant | None:
        return addresses.fold_address(self.layout, self.operands, source, type, flags)


def _is_poison(value: Constant) -> bool:
    return isinstance(value, Undefined) and value.text == POISON


def _equals(value: Constant, number: float | None) -> bool:
    if number is None or not isinstance(value, Number):
        return False
    type = value.type
    return same(
        value, real(number, type) if isinstance(type, FloatType) else integer(int(number), type)
    )


def _members(value: Constant) -> list[Constant] | None:
    if isinstance(value, Aggregate):
        return list(value.elements)
    if member_count(value.type) > MOST_WRITTEN_OUT:
        return None
    count = member_count(value.type)
    if isinstance(value, (Splat, Zero, Undefined)) and not isinstance(value.type, StructType):
        found = [value.element(0)] * count
    else:
        found = [value.element(index) for index in range(count)]
    members = [each for each in found if each is not None]
    return members if len(members) == count else None


def _by_lane(
    type: Type, operands: Constants, fold: Callable[..., Constant | None]
) -> Constant | None:
    """Fold scalars, or each lane of vectors. A scalar among vectors serves all lanes."""
    if not isinstance(type, VectorType):
        return fold(*operands)
    uniform = all(isinstance(each, (Splat, Zero, Undefined)) for each in operands)
    if type.is_scalable() and not uniform:
        return None
    lanes: list[Constant] = []
    for index in range(1 if uniform else type.element_count()):
        inputs = [each.element(index) for each in operands]
        lane = None if None in inputs else fold(*inputs)
        if lane is None:
            return None
        lanes.append(lane)
    return splat(type, lanes[0]) if uniform else aggregate(type, lanes)


def _binary(layout: DataLayout, opcode: str, left: Constant, right: Constant) -> Constant | None:
    type = left.type
    if opcode in COMMUTING and _equals(left, _IDENTITIES[opcode]):
        return right
    if _equals(right, _IDENTITIES.get(opcode)):
        return left
    if _is_poison(left) or _is_poison(right):
        return poison(type)
    if isinstance(left, Undefined) or isinstance(right, Undefined):
        return _with_undef(opcode, left, right)
    if not (isinstance(left, Number) and isinstance(right, Number)):
        swap = isinstance(left, Number) and opcode in COMMUTING
        return _symbolic(layout, opcode, *((right, left) if swap else (left, right)))
    if isinstance(type, FloatType):
        return Number(
            type,
            softfloat.BINARY[opcode](type.format, left.bits, right.bits, softfloat.NEAREST_EVEN),
        )
    width = bit_width(type)
    if width > _WIDEST:
        return None
    bits = integers.BINARY[opcode](left.bits, right.bits, width)
    is_poison = integers.is_undefined(opcode, left.bits, right.bits, width)
    return poison(type) if bits is None or is_poison else Number(type, bits)


def _with_undef(opcode: str, left: Constant, right: Constant) -> Constant:
    type = left.type
    both = isinstance(left, Undefined) and isinstance(right, Undefined)
    if isinstance(type, FloatType):
        negation = opcode == "fsub" and _equals(left, -0.0)
        return undef(type) if both or negation else Number(type, type.format.nan())
    if opcode in DIVISIONS or opcode in _SHIFTS:
        undefined = isinstance(right, Undefined) or (opcode in DIVISIONS and right.is_zero())
        return poison(type) if undefined else zero(type)
    if both:
        return zero(type) if opcode == "xor" else undef(type)
    odd = any(isinstance(each, Number) and each.bits & 1 for each in (left, right))
    if opcode in _EXPRESSION_OPS or (opcode == "mul" and odd):
        return undef(type)
    return integer(-1 if opcode == "or" else 0, type)


def _symbolic(layout: DataLayout, opcode: str, left: Constant, right: Constant) -> Constant | None:
    """At least one operand is an expression."""
    type = left.type
    if isinstance(type, FloatType):
        return None
    if opcode in DIVISIONS and right.is_zero():
        return poison(type)
    if (opcode in ("mul", "and") and right.is_zero()) or (opcode == "or" and _equals(right, -1)):
        return right
    if opcode in ("urem", "srem") and _equals(right, 1):
        return zero(type)
    known = addresses.fold_arithmetic(opcode, left, right)
    if known is not None or opcode not in _EXPRESSION_OPS:
        return known
    if opcode != "sub" and isinstance(left, Expression) and left.opcode == opcode:
        inner, last = left.operands
        if isinstance(last, Number) and isinstance(right, Number):
            combined = _binary(layout, opcode, last, right)
            return None if combined is None else _binary(layout, opcode, inner, combined)
    return addresses.expression(type, opcode, [left, right])


def _cast_number(opcode: str, value: Number, type: Type) -> Constant | None:
    source = value.type
    if not isinstance(type, (IntegerType, FloatType)):
        return None
    if opcode == "bitcast":
        return Number(type, value.bits)
    if isinstance(source, IntegerType):
        number = value.signed() if opcode in ("sext", "sitofp") else value.bits
        if isinstance(type, FloatType):
            return Number(type, softfloat.rounded(type.format, (number, 1)))
        return integer(number, type)
    assert isinstance(source, FloatType)
    if isinstance(type, FloatType):
        return Number(type, softfloat.convert(source.format, value.bits, type.format))
    if not source.format.is_finite(value.bits):
        return poison(type)
    whole = softfloat.to_whole(softfloat.ratio(source.format, value.bits), softfloat.TOWARD_ZERO)
    least, greatest = integers.bounds(opcode == "fptosi", type.width)
    return integer(whole, type) if least <= whole <= greatest else poison(type)


def _regroup(layout: DataLayout, value: Constant, type: Type) -> Constant | None:
    """A bitcast that changes the number of lanes. Undefined lanes count as zero."""
    source, target = element_of(value.type), element_of(type)
    wide, narrow = bit_width(source), bit_width(target)
    bits = max(member_count(value.type), 1) * wide
    if is_scalable(type) or not (wide and narrow) or bits > _MOST_REGROUPED:
        return None
    lanes = _members(value) if isinstance(value.type, VectorType) else [value]
    if lanes is None or not all(isinstance(lane, (Number, Undefined)) for lane in lanes):
        return None
    order = 1 if layout.big_endian else -1  # that puts the highest bit first
    digits = "".join(
        f"{lane.bits:0{wide}b}" if isinstance(lane, Number) else "?" * wide
        for lane in lanes[::order]
    )
    parts: list[Constant] = [
        integer(int(group.replace("?", "0"), 2), target) if group.strip("?") else undef(target)
        for group in [digits[start : start + narrow] for start in range(0, len(digits), narrow)]
    ]
    return aggregate(type, parts[::order]) if isinstance(type, VectorType) else parts[0]


def insert_values(container: Constant, updates: Sequence[Update]) -> Constant | None:
    """Many insertions in turn, at the cost of one."""
    by_member: dict[int, list[Update]] = {}
    for path, value in updates:
        if path:
            by_member.setdefault(path[0], []).append((path[1:], value))
        else:
            container, by_member = value, {}
    if not by_member:
        return container
    members = _members(container)
    if members is None:
        return None
    for index, inner in by_member.items():
        member = insert_values(members[index], inner)
        if member is None:
            return None
        members[index] = member
    return aggregate(container.type, members)
