"""Integer arithmetic, by the tables that the constant folders use.

The commonest ops are also spelled out as Python, for speed; a test holds the two alike.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Final

from barrierc.check.code import Code
from barrierc.check.layout import (
    MOST_SCALARS,
    is_float,
    is_pointer,
    lane_count,
    part_count,
    part_type,
    space_of,
    why_unfollowed,
    width_of,
)
from barrierc.check.models import model
from barrierc.check.values import (
    FLOAT,
    UNDEFINED,
    Datum,
    Unknown,
    choose,
    each_lane,
    regrouped,
    strictly,
)
from barrierc.ir.builtin.attributes import ArrayAttr, IntegerAttr
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.dialect import find_dialect
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Value
from barrierc.semantics import integers
from barrierc.semantics.integers import COMPARISONS, SIGNED
from barrierc.semantics.operations import ops_computing


def _by_op(table: dict[str, Any], dialects: str) -> dict[str, Any]:
    found = [find_dialect(name) for name in dialects.split()]
    ops = [ops_computing(each, table) for each in found if each is not None]
    return {name: table[operation] for each in ops for name, operation in each.items()}


BINARY: Final = _by_op(integers.BINARY, "arith index math llvm")
UNARY: Final = _by_op(integers.UNARY, "math llvm")
CASTS: Final = _by_op(integers.CASTS, "arith index llvm")
EXTENDED: Final = {
    name: (f"arith.{low}i", high)
    for name, (low, high) in _by_op(integers.EXTENDED, "arith").items()
}
_SPIRV_BINARY: Final = {
    "addi": "IAdd",
    "subi": "ISub",
    "muli": "IMul",
    "divsi": "SDiv",
    "divui": "UDiv",
    "remsi": "SRem",
    "remui": "UMod",
    "andi": "BitwiseAnd LogicalAnd",
    "ori": "BitwiseOr LogicalOr",
    "xori": "BitwiseXor",
    "shli": "ShiftLeftLogical",
    "shrui": "ShiftRightLogical",
    "shrsi": "ShiftRightArithmetic",
    "minsi": "GL.SMin CL.s_min",
    "maxsi": "GL.SMax CL.s_max",
    "minui": "GL.UMin CL.u_min",
    "maxui": "GL.UMax CL.u_max",
}
_MEANINGS: Final = BINARY | {
    f"spirv.{name}": BINARY[f"arith.{like}"]
    for like, names in _SPIRV_BINARY.items()
    for name in names.split()
}
_ORDERS: Final = {
    "LessThan": "lt",
    "LessThanEqual": "le",
    "GreaterThan": "gt",
    "GreaterThanEqual": "ge",
}
_SPIRV_PREDICATES: Final = {
    **dict.fromkeys(("spirv.IEqual", "spirv.LogicalEqual"), "eq"),
    **dict.fromkeys(("spirv.INotEqual", "spirv.LogicalNotEqual"), "ne"),
    **{f"spirv.{s}{name}": s.lower() + order for s in "SU" for name, order in _ORDERS.items()},
}
_OPERATORS: Final = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}

# An `or` with all ones is known even if the other operand is not.
_EITHER_IS_FULL: Final = "({a} == {mask}) is True or ({b} == {mask}) is True"
_SPELLINGS: Final = {
    BINARY["arith.addi"]: "({a} + {b}) & {mask}",
    BINARY["arith.subi"]: "({a} - {b}) & {mask}",
    BINARY["arith.muli"]: "({a} * {b}) & {mask}",
    BINARY["arith.andi"]: "{a} & {b}",
    BINARY["arith.xori"]: "{a} ^ {b}",
    BINARY["arith.ori"]: "{mask} if " + _EITHER_IS_FULL + " else {a} | {b}",
}
# These hold where the right operand is a constant from 1 up to, but not including, the limit.
_WIDTH, _HALF = "width", "half"
_BY_CONSTANT: Final = {
    BINARY["arith.divui"]: ("{a} // {b}", _HALF),
    BINARY["arith.remui"]: ("{a} % {b}", _HALF),
    BINARY["arith.divsi"]: ("{a} // {b} if ({a} < {half}) is True else {otherwise}", _HALF),
    BINARY["arith.remsi"]: ("{a} % {b} if ({a} < {half}) is True else {otherwise}", _HALF),
    BINARY["arith.shli"]: ("({a} << {b}) & {mask}", _WIDTH),
    BINARY["arith.shrui"]: ("{a} >> {b}", _WIDTH),
}

# By the keyword that reductions and atomic updates use in one dialect or another.
COMBINERS: Final = {
    keyword: BINARY[f"arith.{like}"]
    for like, keywords in {
        "addi": "addi add IAdd",
        "subi": "sub ISub",
        "muli": "muli mul IMul",
        "andi": "andi and _and And BitwiseAnd LogicalAnd",
        "ori": "ori or _or Or BitwiseOr LogicalOr",
        "xori": "xori xor _xor Xor BitwiseXor LogicalXor",
        "maxsi": "maxs maxsi max SMax",
        "minsi": "mins minsi min SMin",
        "maxui": "maxu maxui umax UMax",
        "minui": "minu minui umin UMin",
    }.items()
    for keyword in keywords.split()
}


def combine(keyword: str, width: int, first: Datum, second: Datum) -> Datum:
    if keyword in ("assign", "xchg", "Exchange"):
        return second
    if keyword not in COMBINERS or isinstance(first, tuple):
        return Unknown(f"the result of '{keyword}', which is not computed")
    return strictly(COMBINERS[keyword], first, second, width)


def lanewise(
    c: Code, spell: Callable[..., str], operands: Sequence[Value], result: Value | None = None
) -> None:
    """Define a result by an expression for one lane."""
    count = lane_count((result or c.op.result).type)
    if not count:
        c.let(spell(*map(c.of, operands)), result)
        return
    names = "abc"[: len(operands)]
    compute = f"lambda {', '.join(names)}: {spell(*names)}"
    c.let(c.call(each_lane, compute, count, *operands), result)


def _binary_text(c: Code, name: str, a: str, b: str) -> str:
    meaning, width = _MEANINGS[name], width_of(c.op.operands[0].type)
    otherwise = c.call(strictly, meaning, a, b, width)
    limits = {_WIDTH: width, _HALF: 1 << width >> 1}
    spelling = _SPELLINGS.get(meaning, otherwise)
    if meaning in _BY_CONSTANT and b.isdigit() and 0 < int(b) < limits[_BY_CONSTANT[meaning][1]]:
        spelling = _BY_CONSTANT[meaning][0]
    return spelling.format(a=a, b=b, mask=(1 << width) - 1, otherwise=otherwise, **limits)


@model(*_MEANINGS)
def binary(c: Code) -> None:
    lanewise(c, lambda a, b: _binary_text(c, c.op.name, a, b), c.op.operands)


@model(*EXTENDED)
def extended(c: Code) -> None:
    low, high = EXTENDED[c.op.name]
    operands, width = c.op.operands, width_of(c.op.operands[0].type)
    lanewise(c, lambda a, b: _binary_text(c, low, a, b), operands, c.op.results[0])
    lanewise(c, lambda a, b: c.call(strictly, high, a, b, width), operands, c.op.results[1])


@model(*UNARY)
def unary(c: Code) -> None:
    meaning, width = UNARY[c.op.name], width_of(c.op.result.type)
    lanewise(c, lambda a: c.call(strictly, meaning, a, width), c.op.operands[:1])


_SPIRV_UNARY: Final = {
    "spirv.Not": "{a} ^ {mask}",
    "spirv.LogicalNot": "{a} ^ 1",
    "spirv.SNegate": "-{a} & {mask}",
}


@model(*_SPIRV_UNARY)
def negate(c: Code) -> None:
    mask = (1 << width_of(c.op.result.type)) - 1
    lanewise(c, lambda a: _SPIRV_UNARY[c.op.name].format(a=a, mask=mask), c.op.operands)


def _floored_remainder(a: int, b: int, width: int) -> int | None:
    return (
        None if integers.is_undefined("smod", a, b, width) else integers.BINARY["smod"](a, b, width)
    )


@model("spirv.SMod")
def modulus(c: Code) -> None:
    width = width_of(c.op.result.type)
    lanewise(c, lambda a, b: c.call(strictly, _floored_remainder, a, b, width), c.op.operands)


@model("arith.cmpi index.cmp llvm.icmp", *_SPIRV_PREDICATES)
def compare(c: Code) -> None:
    op, type = c.op, element_of(c.op.operands[0].type)
    predicate = _SPIRV_PREDICATES.get(op.name) or op.get(next(iter(op.definition.attributes)))
    assert predicate in COMPARISONS
    half = 1 << width_of(type) >> 1

    def ordinal(operand: str) -> str:
        if is_pointer(type):
            return c.call(c.program.addresses.address_of, operand)
        return f"({operand} ^ {half})" if predicate[0] == "s" else operand

    def spell(a: str, b: str) -> str:
        return f"{ordinal(a)} {_OPERATORS[predicate[-2:]]} {ordinal(b)}"

    if is_pointer(type) and not lane_count(op.result.type):  # addresses are given out later
        c.assign(op.results, [spell(*map(c.of, op.operands))])
    elif is_pointer(type):
        c.give_unknown()
    else:
        lanewise(c, spell, op.operands)


@model(*CASTS, "spirv.SConvert spirv.UConvert")
def cast(c: Code) -> None:
    old, new = width_of(c.op.operands[0].type), width_of(c.op.result.type)
    half, mask = 1 << old >> 1, (1 << new) - 1
    extends_sign = new > old and (CASTS.get(c.op.name) is SIGNED or c.op.name == "spirv.SConvert")
    if space_of(c.op.result.type):
        c.alias(c.op.operands[0])
    elif extends_sign:
        lanewise(c, lambda a: f"(({a} ^ {half}) - {half}) & {mask}", c.op.operands)
    else:
        lanewise(c, lambda a: a if new == old else f"{a} & {mask}", c.op.operands)


@model("arith.select llvm.select spirv.Select")
def select(c: Code) -> None:
    if is_float(c.op.result.type):
        return
    if lane_count(c.op.operands[0].type):
        lanewise(c, lambda *operands: c.call(choose, *operands), c.op.operands)
    else:
        c.let(c.call(choose, *c.op.operands))


@model("arith.bitcast llvm.bitcast spirv.Bitcast")
def bitcast(c: Code) -> None:
    (source,), new = c.op.operands, c.op.result.type
    if space_of(source.type) and space_of(new):
        c.alias(source)
    elif space_of(source.type) or space_of(new):
        c.give_unknown()
    elif not is_float(new):
        count = lane_count(source.type) or 1
        lanes = c.call(regrouped, source, width_of(source.type), count, width_of(new))
        c.let(lanes if lane_count(new) else f"{lanes}[0]")


def _part(type: Type, index: int) -> Type:
    return part_type(type, index) if index < part_count(type) else type


def _nested(flat: tuple[int, ...], type: Type) -> Datum:
    """Unlike a vector, an array holds its rows as tuples."""
    count = part_count(type)
    if lane_count(type) or not count or (count == len(flat) and not part_count(part_type(type))):
        return flat
    if count > len(flat):
        return Unknown("a constant that does not fill its type")
    step = len(flat) // count
    return tuple([_nested(flat[at * step :][:step], part_type(type)) for at in range(count)])


def datum_of(attribute: Attribute | None, type: Type) -> Datum:
    if isinstance(attribute, IntegerAttr) and not is_float(type):
        return attribute.value % (1 << width_of(type))
    if isinstance(attribute, DenseElements) and not is_float(attribute.type):
        if attribute.type.element_count() > MOST_SCALARS or why_unfollowed(attribute.type.element):
            return Unknown("a constant that is too large to follow")
        flat = tuple([each % (1 << width_of(attribute.type)) for each in attribute.expanded()])
        return _nested(flat, type)
    if isinstance(attribute, ArrayAttr):
        return tuple(
            [datum_of(each, _part(type, at)) for at, each in enumerate(attribute.elements)]
        )
    return FLOAT


@model("arith.constant index.constant index.bool.constant llvm.mlir.constant spirv.Constant")
def constant(c: Code) -> None:
    c.bind(c.op.result, datum_of(c.op.attribute("value"), c.op.result.type))


@model("ub.poison llvm.mlir.poison llvm.mlir.undef spirv.Undef")
def undefined(c: Code) -> None:
    c.bind(c.op.result, UNDEFINED)


@model("index.sizeof")
def index_width(c: Code) -> None:
    c.bind(c.op.result, width_of(c.op.result.type))


@model("llvm.freeze llvm.intr.expect llvm.intr.expect.with.probability spirv.KHR.Expect")
def identity(c: Code) -> None:
    c.alias(c.op.operands[0])


@model("builtin.unrealized_conversion_cast")
def bridge(c: Code) -> None:
    """Partly lowered kernels pass between memrefs and their descriptors."""
    from barrierc.check.models.memref import bridged

    if len(c.op.operands) == len(c.op.results) == 1:
        bridged(c, c.op.operands[0], c.op.result)
    else:
        c.give_unknown()
