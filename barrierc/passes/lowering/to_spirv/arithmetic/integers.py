"""Arithmetic on integers, booleans among them."""

from __future__ import annotations

from barrierc.dialects.spirv.decorations import ATTRIBUTE_NAMES
from barrierc.dialects.spirv.types import struct_of
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.builtin.shaped import lane_width, shaped_like
from barrierc.ir.builtin.types import I32
from barrierc.ir.tree import Value
from barrierc.passes.lowering.to_spirv.arithmetic.formulas import Formula, Recipes, is_boolean
from barrierc.rewrite.patterns import Decline
from barrierc.semantics.operations import Computes

RECIPES = Recipes()

_SIGNED = "sdiv srem sceildiv sfloordiv smax smin ashr abs smul.extended".split()
_WRAP_EXTENSION = "SPV_KHR_no_integer_wrap_decoration"
_WRAP_DECORATIONS = {"nsw": "NoSignedWrap", "nuw": "NoUnsignedWrap"}

# What operations come to on one bit. A division by false is undefined, so any result will do.
_TRUTH_TABLES = {
    "LogicalNotEqual": "add sub xor",
    "LogicalAnd": "mul and udiv sdiv uceildiv sceildiv sfloordiv smax umin",
    "LogicalOr": "or umax smin",
    "LogicalNot": "ctlz cttz",
    "and not": "shl lshr urem srem",
    "first": "ashr abs ctpop",
}
ON_BOOLEANS = {name: table for table, names in _TRUTH_TABLES.items() for name in names.split()}


def on_booleans(f: Formula, *operands: Value) -> Value:
    table = ON_BOOLEANS[f.operation]
    if table == "first":
        return operands[0]
    if table == "and not":
        return f("LogicalAnd", operands[0], f("LogicalNot", operands[1]))
    return f(table, *operands)


def _extended(f: Formula, *operands: Value) -> list[Value]:
    return [f.extend(each, f.operation in _SIGNED) for each in operands]


@RECIPES.of("add", "sub", "mul", "shl")
def wrapping(f: Formula, left: Value, right: Value) -> Value:
    if f.operation == "shl":
        right = f.extend(right, signed=False)
    flags = f.op.get("overflowFlags") if "overflowFlags" in f.op.definition.attributes else ()
    can_state = f.environment.minor >= 4 or f.environment.allows(_WRAP_EXTENSION)
    if f.spare_bits(f.source) or not can_state:
        flags = ()
    decorations = {ATTRIBUTE_NAMES[_WRAP_DECORATIONS[flag]]: UNIT for flag in flags}
    return f.compute(f.operation, left, right, extra=decorations)


@RECIPES.of(*"sdiv udiv urem smax smin umax umin ashr lshr abs".split())
def on_all_bits(f: Formula, *operands: Value) -> Value:
    return f.compute(f.operation, *_extended(f, *operands))


@RECIPES.of("srem")
def signed_remainder(f: Formula, *operands: Value) -> Value:
    """Vulkan leaves OpSRem undefined for negative operands."""
    dividend, divisor = _extended(f, *operands)
    if not f.instruction("abs"):
        return f("SRem", dividend, divisor)
    magnitude = f.compute("abs", dividend)
    remainder = f("UMod", magnitude, f.compute("abs", divisor))
    # The lowest integer is its own magnitude, though negative.
    is_positive = f("SGreaterThanEqual", dividend, f.constant(0))
    return f("Select", is_positive, remainder, f("SNegate", remainder))


@RECIPES.of("uceildiv")
def unsigned_ceiling(f: Formula, *operands: Value) -> Value:
    (dividend, divisor), (zero, one) = _extended(f, *operands), f.constants(0, 1)
    rounded = f("IAdd", f("UDiv", f("ISub", dividend, one), divisor), one)
    return f("Select", f("IEqual", dividend, zero), zero, rounded)


@RECIPES.of("sceildiv", "sfloordiv")
def signed_rounding(f: Formula, *operands: Value) -> Value:
    """An inexact quotient moves one step, if its sign is that of the direction."""
    upward = f.operation == "sceildiv"
    (dividend, divisor), (zero, step) = _extended(f, *operands), f.constants(0, 1 if upward else -1)
    quotient = f("SDiv", dividend, divisor)
    inexact = f("INotEqual", dividend, f("IMul", quotient, divisor))
    signs = [f("SLessThan", each, zero) for each in (dividend, divisor)]
    moves = f("LogicalAnd", inexact, f.compare("eq" if upward else "ne", *signs))
    return f("Select", moves, f("IAdd", quotient, step), quotient)


@RECIPES.of("icmp")
def comparison(f: Formula, left: Value, right: Value) -> Value:
    trait = f.op.definition.find(Computes)
    assert trait is not None
    predicate = trait.predicate_of(f.op.signature)
    if not (is_boolean(left.type) and predicate in ("eq", "ne")):
        left, right = (f.extend(each, predicate.startswith("s")) for each in (left, right))
    return f.compare(predicate, left, right)


_IN_TWO_PARTS = {
    "uadd.with.overflow": "add",
    "usub.with.overflow": "sub",
    "smul.extended": "mul",
    "umul.extended": "mul",
}


@RECIPES.of(*_IN_TWO_PARTS)
def in_two_parts(f: Formula, left: Value, right: Value) -> list[Value]:
    if is_boolean(left.type) or f.spare_bits(f.source):
        return _from_whole_word(f, *_extended(f, left, right))
    pair = f.compute(f.operation, left, right, result=struct_of([(f.type, None, ())] * 2))
    low, high = (f("CompositeExtract", pair, result=f.type, indices=[at]) for at in (0, 1))
    is_flag = is_boolean(f.op.results[1].type)
    return [low, f("IEqual", high, f.constant(1)) if is_flag else high]


def _from_whole_word(f: Formula, left: Value, right: Value) -> list[Value]:
    """Both parts of a narrow result fit in the word that holds an operand."""
    whole = f.compute(_IN_TWO_PARTS[f.operation], left, right)
    high = f("ShiftRightLogical", whole, f.constant(lane_width(f.source), whole.type))
    parts = zip((whole, high), f.op.results, strict=True)
    return [f.lowest_bit(part) if is_boolean(result.type) else part for part, result in parts]


@RECIPES.of("ctpop")
def population(f: Formula, value: Value) -> Value:
    """Vulkan counts only in 32 bits (VUID-StandaloneSpirv-Base-04781)."""
    value, width = f.extend(value, signed=False), lane_width(f.type)
    if width == 32 or not f.environment.allows("Shader"):
        return f("BitCount", value)
    parts = [value, f("ShiftRightLogical", value, f.constant(32))] if width > 32 else [value]
    words = shaped_like(f.type, I32)
    counts = [f("BitCount", f("UConvert", part, result=words)) for part in parts]
    return f("UConvert", f("IAdd", *counts) if width > 32 else counts[0], result=f.type)


def _require_word(f: Formula) -> None:
    if lane_width(f.type) != 32:
        raise Decline("GLSL finds bits only in integers of 32 bits")


@RECIPES.of("ctlz")
def leading_zeros(f: Formula, value: Value) -> Value:
    value, spare = f.extend(value, signed=False), f.spare_bits(f.source)
    if f.environment.is_kernel:
        count = f.compute("ctlz", value)
        return f("ISub", count, f.constant(spare)) if spare else count
    _require_word(f)
    one, highest, width = f.constants(1, 31 - spare, 32 - spare)
    count = f("ISub", highest, f.compute("findumsb", value))
    # Some drivers are wrong about zero, and see through a choice that is made for zero alone.
    of_small = f("ISub", width, value)
    return f("Select", f("ULessThanEqual", value, one), of_small, count)


@RECIPES.of("cttz")
def trailing_zeros(f: Formula, value: Value) -> Value:
    _require_word(f)
    value = f.extend(value, signed=False)
    zero, width = f.constants(0, 32 - f.spare_bits(f.source))
    position = f.compute("findlsb", value)
    return f("Select", f("IEqual", value, zero), width, position)
