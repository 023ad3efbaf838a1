"""Lowers the affine dialect to scf, memref, vector and arith.

affine.for %i = 0 to %n {                 scf.for %i = %c0 to %n step %c1 {
  %x = affine.load %m[%i * 2]       =>      %0 = arith.muli %i, %c2 overflow<nsw>
}                                           %x = memref.load %m[%0]
                                          }
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import reduce

from barrierc.dialects.affine.loops import bounds_of, parallel_bounds
from barrierc.dialects.arith.attributes import INTEGER_LIKE
from barrierc.dialects.arith.ops import OP_COMPUTING
from barrierc.dialects.common.loops import LOOP
from barrierc.dialects.common.mixed import index_value, index_values, merge
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.affine import AffineMap
from barrierc.ir.builtin.affine_expressions import (
    ADD,
    CEILDIV,
    FLOORDIV,
    MOD,
    MUL,
    AffineExpr,
    Binary,
    Constant,
)
from barrierc.ir.builtin.attributes import float_attr
from barrierc.ir.builtin.types import INDEX, FloatType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Region, Value
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.conversion.driver import ConversionRewriter, Patterns, Target, convert
from barrierc.semantics.identities import identity
from barrierc.semantics.operations import combiner

RULES, LINEAR_INDICES = Patterns(), Patterns()

PLAIN_ACCESSES = {
    "affine.load": "memref.load",
    "affine.store": "memref.store",
    "affine.prefetch": "memref.prefetch",
    "affine.vector_load": "vector.load",
    "affine.vector_store": "vector.store",
}
EXTREMES = {"affine.min": "arith.minsi", "affine.max": "arith.maxsi"}
UPSTREAM_STARTS = {"fadd": 0.0, "maxnum": -math.nan}  # in place of the exact identities
NO_SIGNED_WRAP = ("nsw",)
NO_WRAP = ("nsw", "nuw")


def run(root: Operation, options: Mapping[str, object]) -> None:
    target = Target(legal=["arith", "memref", "scf", "vector"], illegal=["affine"])
    convert(root, RULES + LINEAR_INDICES, target)


# Expressions


def _add(b: Builder, left: Value, right: Value) -> Value:
    return b.value("arith.addi", left, right)


def _multiply(b: Builder, left: Value, right: Value) -> Value:
    return b.value("arith.muli", left, right, overflowFlags=NO_SIGNED_WRAP)


def _make_non_negative(
    b: Builder, remainder: Value, divisor: Value, zero: Value, flags: Sequence[str] | None = None
) -> Value:
    negative = b.value("arith.cmpi", remainder, zero, predicate="slt")
    corrected = b.value("arith.addi", remainder, divisor, overflowFlags=flags)
    return b.value("arith.select", negative, corrected, remainder)


def _modulo(b: Builder, dividend: Value, divisor: Value) -> Value:
    remainder = b.value("arith.remsi", dividend, divisor)
    return _make_non_negative(b, remainder, divisor, index_value(b, 0))


def _floor_divide(b: Builder, dividend: Value, divisor: Value) -> Value:
    """A negative dividend is complemented, and so is its quotient."""
    zero, minus_one = index_values(b, [0, -1])
    negative = b.value("arith.cmpi", dividend, zero, predicate="slt")

    def complement_if_negative(value: Value) -> Value:
        return b.value("arith.select", negative, b.value("arith.subi", minus_one, value), value)

    quotient = b.value("arith.divsi", complement_if_negative(dividend), divisor)
    return complement_if_negative(quotient)


def _ceil_divide(b: Builder, dividend: Value, divisor: Value) -> Value:
    """`a / d` up to zero, and `(a - 1) / d + 1` above.

    Upstream has `-(-a / d)` for the first, which is wrong for the lowest index.
    """
    known = constant_integer(dividend)
    negates = known is not None and abs(known) < 1 << 31  # an index may have only 32 bits
    zero, one = index_values(b, [0, 1])
    non_positive = b.value("arith.cmpi", dividend, zero, predicate="sle")

    def step_if_positive(step: str, value: Value) -> Value:
        other = b.value("arith.subi", zero, value) if negates else value
        return b.value("arith.select", non_positive, other, b.value(step, value, one))

    quotient = b.value("arith.divsi", step_if_positive("arith.subi", dividend), divisor)
    return step_if_positive("arith.addi", quotient)


OPERATORS = {
    ADD: _add,
    MUL: _multiply,
    MOD: _modulo,
    FLOORDIV: _floor_divide,
    CEILDIV: _ceil_divide,
}


def _expand(b: Builder, expression: AffineExpr, inputs: Mapping[AffineExpr, Value]) -> Value:
    if isinstance(expression, Constant):
        return index_value(b, expression.value)
    if not isinstance(expression, Binary):
        return inputs[expression]
    operator, right = expression.operator, expression.right
    if operator not in (ADD, MUL) and isinstance(right, Constant) and right.value <= 0:
        what = "modulo" if operator == MOD else "division"
        raise Invalid(f"{what} by non-positive value is not supported", bare=True)
    return OPERATORS[operator](b, _expand(b, expression.left, inputs), _expand(b, right, inputs))


def _expand_map(b: Builder, map: AffineMap, operands: Sequence[Value]) -> list[Value]:
    inputs = dict(zip(map.inputs(), operands, strict=True))
    return [_expand(b, result, inputs) for result in map.results]


def _extreme(b: Builder, name: str, map: AffineMap, operands: Sequence[Value]) -> Value:
    return reduce(lambda best, each: b.value(name, best, each), _expand_map(b, map, operands))


@RULES.on("affine.apply")
def lower_apply(op: Operation, b: ConversionRewriter) -> list[Value]:
    return _expand_map(b, op.get("map"), op.operands)


@RULES.on(*EXTREMES)
def lower_extreme(op: Operation, b: ConversionRewriter) -> Value:
    return _extreme(b, EXTREMES[op.name], op.get("map"), op.operands)


@RULES.on(*PLAIN_ACCESSES)
def lower_access(op: Operation, b: ConversionRewriter) -> Operation:
    start = op.signature.operand_spans()["indices"][0]
    return b.create(
        PLAIN_ACCESSES[op.name],
        *op.operands[:start],
        _expand_map(b, op.get("map"), op.operands[start:]),
        results=op.signature.result_types,
        extra={name: each for name, each in op.signature.properties.items() if name != "map"},
    )


# Control flow


def _with_regions_of(op: Operation, b: ConversionRewriter, new: Operation) -> Operation:
    for old_region, region in zip(op.regions, new.regions, strict=True):
        b.move_blocks(old_region, region)
    return new


@RULES.on("affine.for")
def lower_for(op: Operation, b: ConversionRewriter) -> Operation:
    lower = _extreme(b, "arith.maxsi", *bounds_of(op, "lower"))
    upper = _extreme(b, "arith.minsi", *bounds_of(op, "upper"))
    step = index_value(b, op.get("step"))
    types = op.signature.result_types
    loop = b.create("scf.for", lower, upper, step, op.group("inits"), results=types)
    return _with_regions_of(op, b, loop)


@RULES.on("affine.if")
def lower_if(op: Operation, b: ConversionRewriter) -> Operation:
    condition = op.get("condition")
    inputs = dict(zip(condition.constraints.inputs(), op.operands, strict=True))
    zero = index_value(b, 0)
    holds: Value | None = None
    for expression, equal in zip(condition.constraints.results, condition.equalities, strict=True):
        value = _expand(b, expression, inputs)
        met = b.value("arith.cmpi", value, zero, predicate="eq" if equal else "sge")
        holds = met if holds is None else b.value("arith.andi", holds, met)
    return _with_regions_of(op, b, b.create("scf.if", holds, results=op.signature.result_types))


def _start(operation: str, type: Type) -> Attribute:
    if isinstance(type, FloatType) and operation in UPSTREAM_STARTS:
        return float_attr(UPSTREAM_STARTS[operation], type)
    return identity(operation, type)


@RULES.on("affine.parallel")
def lower_parallel(op: Operation, b: ConversionRewriter) -> Operation:
    kinds, types = [combiner(kind) for kind in op.get("reductions")], op.signature.result_types
    if "xchg" in kinds:
        raise Invalid("cannot be lowered with the reduction 'assign', which has no identity")
    for type in types:
        if not isinstance(type, FloatType) and not INTEGER_LIKE.accepts(type):
            raise Invalid(f"cannot be lowered, since no arith op takes '{type}'")
    lowers, uppers = [], []
    for lower, upper in zip(
        parallel_bounds(op, "lower"), parallel_bounds(op, "upper"), strict=True
    ):
        lowers.append(_extreme(b, "arith.maxsi", *lower))
        uppers.append(_extreme(b, "arith.minsi", *upper))
    steps = index_values(b, op.get("steps"))
    if not steps:  # a grid of no dimensions has one point, but an scf.parallel needs a dimension
        lowers, uppers, steps = ([index_value(b, number)] for number in (0, 1, 1))
        op.regions[0].entry.add_argument(INDEX, op.location)
    inits = [b.value("arith.constant", value=each) for each in map(_start, kinds, types)]
    loop = b.create("scf.parallel", lowers, uppers, steps, inits, results=types)

    end = op.regions[0].entry.terminator()
    reductions = [Region([b.new_block([type, type])]) for type in types]
    for kind, region in zip(kinds, reductions, strict=True):
        b.place_at_end(region.entry)
        combined = b.value(OP_COMPUTING[kind], *region.entry.arguments)
        b.create("scf.reduce.return", combined)
    b.place_before(end)
    b.create("scf.reduce", end.operands, regions=reductions)
    b.erase(end)
    return _with_regions_of(op, b, loop)


@RULES.on("affine.yield")
def lower_yield(op: Operation, b: ConversionRewriter) -> Operation:
    return b.create("scf.yield", op.operands)


# Linear indices


def _strides(op: Operation, b: Builder, count: int, flags: Sequence[str]) -> list[Value]:
    """The weight of each of `count` digits but the last, shaped like the linear index."""
    basis = merge(op.get("static_basis"), op.group("dynamic_basis"))
    strides: list[Value] = []
    dynamic: Value | None = None
    static = 1
    for entry in reversed(basis[len(basis) - count + 1 :]):
        if isinstance(entry, int):
            static *= entry
        else:
            dynamic = (
                b.value("arith.muli", dynamic, entry, overflowFlags=flags) if dynamic else entry
            )
        if dynamic is None:
            strides.append(index_value(b, static))
        elif static == 1:
            strides.append(dynamic)
        else:
            scale = index_value(b, static)
            strides.append(b.value("arith.muli", dynamic, scale, overflowFlags=flags))
    strides.reverse()
    type = op.type_of("linear_index")
    if type is INDEX:
        return strides
    return [b.value("vector.broadcast", stride, result=type) for stride in strides]


@LINEAR_INDICES.on("affine.delinearize_index")
def lower_delinearize(op: Operation, b: Builder) -> list[Value]:
    linear = op.operands[0]
    if len(op.results) <= 1:
        return [linear] * len(op.results)
    strides = _strides(op, b, len(op.results), NO_WRAP)
    zero = constant(b, 0, linear.type)
    digits = [b.value("arith.floordivsi", linear, strides[0])]
    for stride, finer in zip(strides, [*strides[1:], None], strict=True):
        remainder = b.value("arith.remsi", linear, stride)
        rest = _make_non_negative(b, remainder, stride, zero, NO_SIGNED_WRAP)
        digits.append(rest if finer is None else b.value("arith.divsi", rest, finer))
    return digits


def _loops_not_defining(op: Operation, value: Value) -> int:
    count = 0
    parent = op.parent()
    while parent is not None and not any(region.defines(value) for region in parent.regions):
        count += parent.definition.has(LOOP)
        parent = parent.parent()
    return count


@LINEAR_INDICES.on("affine.linearize_index")
def lower_linearize(op: Operation, b: Builder) -> Value:
    digits = op.group("multi_index")
    if not digits:
        return constant(b, 0, op.result.type)
    strides = _strides(op, b, len(digits), NO_WRAP if op.get("disjoint") else NO_SIGNED_WRAP)
    terms = [_multiply(b, *pair) for pair in zip(digits, strides, strict=False)] + digits[-1:]
    # Terms that can leave the most loops are added first, so that their sum can leave too.
    order = sorted(range(len(digits)), key=lambda at: -_loops_not_defining(op, digits[at]))
    total = terms[order[0]]
    for at in order[1:]:
        total = b.value("arith.addi", total, terms[at], overflowFlags=NO_SIGNED_WRAP)
    return total
