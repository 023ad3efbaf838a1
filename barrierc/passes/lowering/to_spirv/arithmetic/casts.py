"""Casts between numbers. Where the target lacks a type, both sides may be held alike."""

from __future__ import annotations

from barrierc.dialects.spirv.decorations import ATTRIBUTE_NAMES
from barrierc.dialects.spirv.enums import FP_ROUNDING_MODE
from barrierc.ir.builtin.shaped import element_of, lane_width, shaped_like
from barrierc.ir.builtin.types import F32, I32, FloatType
from barrierc.ir.tree import Value
from barrierc.passes.lowering.to_spirv.arithmetic.formulas import Formula, Recipes, is_boolean
from barrierc.rewrite.constants import lane_format
from barrierc.rewrite.patterns import Decline

RECIPES = Recipes()

_ROUNDING_MODES = {
    "to_nearest_even": "RTE",
    "toward_zero": "RTZ",
    "upward": "RTP",
    "downward": "RTN",
}


@RECIPES.of("sext", "zext", "trunc")
def resize(f: Formula, value: Value) -> Value:
    signed, result = f.operation != "zext", f.op.result.type
    if is_boolean(value.type):
        return f.from_boolean(value, -1 if signed else 1, f.type)
    if is_boolean(f.type):
        is_set = f.lowest_bit(value)
        return f.from_boolean(is_set, 1, f.type)
    if f.operation != "trunc":
        value = f.extend(value, signed)
    if value.type is not f.type:
        return f.compute("sext" if signed else "zext", value, result=f.type)
    return f.extend(value, False, result) if f.operation == "trunc" else value


@RECIPES.of("sitofp", "uitofp")
def to_float(f: Formula, value: Value) -> Value:
    signed = f.operation == "sitofp"
    if is_boolean(value.type):
        return f.from_boolean(value, lane_format(f.type).encode(-1 if signed else 1), f.type)
    return f.compute(f.operation, f.extend(value, signed), result=f.type)


@RECIPES.of("fptosi", "fptoui")
def to_integer(f: Formula, value: Value) -> Value:
    if is_boolean(f.type):
        return f.lowest_bit(f.compute(f.operation, value, result=shaped_like(f.type, I32)))
    return f.compute(f.operation, value, result=f.type)


@RECIPES.of("fpcast")
def between_floats(f: Formula, value: Value) -> Value:
    if value.type is f.type:
        return value
    if lane_width(value.type) == lane_width(f.type):  # OpFConvert must change the width
        value = f("FConvert", value, result=shaped_like(f.type, F32))
    decorations = {}
    if "roundingmode" in f.op.signature.properties:
        mode = f.op.get("roundingmode")
        if mode not in _ROUNDING_MODES:
            raise Decline(f"SPIR-V has no rounding mode '{mode}'")
        rounding = FP_ROUNDING_MODE.kind.attribute(_ROUNDING_MODES[mode])
        decorations[ATTRIBUTE_NAMES["FPRoundingMode"]] = rounding
    return f("FConvert", value, result=f.type, extra=decorations)


@RECIPES.of("bitcast")
def reinterpret(f: Formula, value: Value) -> Value:
    for original, held in ((f.source, value.type), (f.op.result.type, f.type)):
        if isinstance(element_of(original), FloatType) and lane_width(held) != lane_width(original):
            raise Decline(f"'{original}' is held in '{held}', which has other bits")
    return value if value.type is f.type else f("Bitcast", value, result=f.type)
