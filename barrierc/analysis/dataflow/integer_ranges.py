"""The range of each integer and index. That of a vector covers all its lanes."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from barrierc.analysis.dataflow.solver import Analysis, Ask, Fact
from barrierc.dialects.common.loops import Counters
from barrierc.dialects.common.mixed import Mixed
from barrierc.hints import Any, Final
from barrierc.ir.builtin.affine_expressions import (
    ADD,
    CEILDIV,
    FLOORDIV,
    MOD,
    MUL,
    AffineExpr,
    Binary,
)
from barrierc.ir.builtin.affine_expressions import Constant as AffineConstant
from barrierc.ir.builtin.elements import lanes_of
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, element_of, lane_width
from barrierc.ir.builtin.types import INDEX, INDEX_WIDTH, IntegerType
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import Constant
from barrierc.ir.tree import Operation, Value
from barrierc.semantics import ranges
from barrierc.semantics.operations import Computes
from barrierc.semantics.ranges import Range, anything, between, exactly

Rule = Callable[[Operation, list[Range]], Range]

NARROW_INDEX: Final = 32  # the index dialect's results must hold for this width too
SIZE: Final = between(0, (1 << (INDEX_WIDTH - 1)) - 1, INDEX_WIDTH)


def _width(type: Type) -> int:
    """0 for what holds no integers."""
    element = element_of(type)
    is_integer = element is INDEX or isinstance(element, IntegerType)
    return lane_width(type) if is_integer and not isinstance(type, MemRefType) else 0


def _constant(op: Signature, trait: Constant) -> Range:
    width, lanes = _width(op.result_types[0]), set(lanes_of(trait.value_of(op)) or ())
    found = [exactly(lane, width) for lane in lanes]
    return reduce(Range.union, found) if found else anything(width)


def _select(op: Operation, operands: list[Range]) -> Range:
    condition, yes, no = operands
    known = condition.only_value()
    return yes.union(no) if known is None else yes if known else no


def _arithmetic(op: Signature, trait: Computes) -> Rule | None:
    operation, width = trait.operation, _width(op.result_types[0])
    if operation in ranges.BINARY_OPERATIONS:
        flags = op.get("overflowFlags") if "overflowFlags" in op.definition.attributes else ()
        return lambda _, operands: ranges.binary(operation, operands[0], operands[1], flags)
    if operation in ("sext", "zext", "trunc"):
        return lambda _, operands: ranges.cast(operation, operands[0], width)
    if operation == "icmp":
        predicate = trait.predicate_of(op)
        return lambda _, operands: ranges.compare(predicate, operands[0], operands[1])
    return _select if operation == "select" else None


def _for_any_index_width(op: Signature, trait: Computes, rule: Rule) -> Rule:
    """What `rule` gives, joined with what it gives on a narrower target if that differs."""
    operation, is_index = trait.operation, op.result_types[0] is INDEX
    readings = ranges.readings_of(operation)

    def both(op: Operation, operands: list[Range]) -> Range:
        wide = rule(op, operands)
        narrow_operands = [
            ranges.cast("trunc", each, NARROW_INDEX) if value.type is INDEX else each
            for value, each in zip(op.operands, operands, strict=True)
        ]
        narrow = rule(op, narrow_operands)
        if not is_index:
            return wide.union(narrow)
        narrow = ranges.cast("trunc", narrow, NARROW_INDEX)
        cut = ranges.cast("trunc", wide, NARROW_INDEX)
        if all(cut.read(signed) == narrow.read(signed) for signed in readings):
            return wide
        return wide.union(Range(INDEX_WIDTH, narrow.unsigned, narrow.signed))

    return both


def _dimension(op: Operation, operands: list[Range]) -> Range:
    low, high = operands[1].signed
    extents = op.type_of("source").shape[max(low, 0) : max(high + 1, 0)] or (DYNAMIC,)
    found = [SIZE if each == DYNAMIC else exactly(each, INDEX_WIDTH) for each in extents]
    return reduce(Range.union, found)


def _step(op: Operation, operands: list[Range]) -> Range:
    type = op.type_of("result")
    width = _width(type)
    return anything(width) if type.is_scalable() else between(0, type.shape[0] - 1, width, False)


_AFFINE_OPERATIONS: Final = {ADD: "add", MUL: "mul", FLOORDIV: "sfloordiv", CEILDIV: "sceildiv"}


def _affine(expression: AffineExpr, inputs: dict[AffineExpr, Range]) -> Range:
    if isinstance(expression, AffineConstant):
        return exactly(expression.value, INDEX_WIDTH)
    if not isinstance(expression, Binary):
        return inputs[expression]
    left, right = _affine(expression.left, inputs), _affine(expression.right, inputs)
    if expression.operator != MOD:
        return ranges.binary(_AFFINE_OPERATIONS[expression.operator], left, right, ("nsw",))
    if right.signed[1] <= 0:
        return anything(INDEX_WIDTH)
    if left.signed[0] >= 0 and right.signed[0] > 0:
        return ranges.binary("urem", left, right)
    return between(0, right.signed[1] - 1, INDEX_WIDTH)


def _apply(op: Operation, operands: list[Range]) -> Range:
    map = op.get("map")
    return _affine(map.results[0], dict(zip(map.inputs(), operands, strict=True)))


def _stated(op: Signature) -> Range:
    """By the `range` of a special register, which leaves out its upper end."""
    width, stated = _width(op.result_types[0]), op.get("range")
    if stated is None or stated.width != width or not 0 <= stated.lower < stated.upper:
        return anything(width)
    return between(stated.lower, stated.upper - 1, width)


# For the ops that have no `Computes`.
RULES: Final[dict[str, Rule]] = {
    **dict.fromkeys(
        ("vector.broadcast", "vector.extract", "vector.shape_cast", "vector.transpose"),
        lambda op, operands: operands[0],
    ),
    "vector.insert": lambda op, operands: operands[0].union(operands[1]),
    "vector.step": _step,
    "memref.dim": _dimension,
    "affine.apply": _apply,
    "index.sizeof": lambda op, operands: between(NARROW_INDEX, INDEX_WIDTH, INDEX_WIDTH),
}


def _rule_for(op: Signature) -> Rule | None:
    """As upstream, it leaves llvm's and spirv's arithmetic to the tools that come after."""
    definition = op.definition
    if len(op.result_types) != 1 or not _width(op.result_types[0]):
        return None
    computes, constant = definition.find(Computes), definition.find(Constant)
    if definition.dialect in ("arith", "index") and computes is not None:
        rule = _arithmetic(op, computes)
        is_portable = definition.dialect == "index"
        return _for_any_index_width(op, computes, rule) if rule and is_portable else rule
    if definition.dialect in ("arith", "index") and constant is not None:
        fixed = _constant(op, constant)
    elif "range" in definition.attributes:
        fixed = _stated(op)
    elif "upper_bound" in definition.attributes:
        from barrierc.analysis.dataflow.launch_ranges import id_range  # most files never load gpu

        return lambda each, operands: id_range(each)
    else:
        return RULES.get(op.name)
    return lambda each, operands: fixed


class IntegerRanges(Analysis):
    """`numbers` are the integers known beforehand, which alone decide branches, as upstream."""

    def __init__(self, numbers: dict[Value, int]) -> None:
        self.numbers = numbers
        self.rules: dict[Signature, Rule | None] = {}
        self.widest: dict[Type, Range] = {}

    def unknown(self, value: Value) -> Fact:
        found = self.widest.get(value.type)
        if found is None:
            found = self.widest[value.type] = anything(_width(value.type))
        return found

    def join(self, first: Fact, second: Fact) -> Fact:
        return first.union(second)

    def number(self, value: Value, fact: Fact) -> int | None:
        return self.numbers.get(value)

    def results(self, op: Operation, operands: list[Fact], ask: Ask) -> list[Fact] | None:
        if op.signature not in self.rules:
            self.rules[op.signature] = _rule_for(op.signature)
        rule = self.rules[op.signature]
        return None if rule is None else [rule(op, operands)]

    def argument(self, op: Operation, argument: Value, position: int, ask: Ask) -> Fact:
        counters = op.definition.find(Counters)
        spans = [] if counters is None else counters.spans(op)
        if counters is not None and position < len(spans):
            return _counter(spans[position], _width(argument.type), counters.is_signed(op), ask)
        if op.name == "gpu.launch":
            from barrierc.analysis.dataflow.launch_ranges import launch_argument_range

            return launch_argument_range(op, position, ask, self.unknown(argument))
        return self.unknown(argument)


def _counter(span: tuple[Mixed, Mixed], width: int, signed: bool, ask: Ask) -> Range | None:
    ends: list[Any] = [
        exactly(each, width) if isinstance(each, int) else ask(each) for each in span
    ]
    if ends[0] is None or ends[1] is None:
        return None
    low, high = ends[0].read(signed)[0], ends[1].read(signed)[1] - 1
    return between(low, high, width, signed) if low <= high else None
