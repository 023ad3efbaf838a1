"""Lowers arithmetic.

%0 = arith.maxsi %a, %b : index   =>   %0 = spirv.GL.SMax %a, %b : i32
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.arith import arith
from barrierc.dialects.spirv.types import ArrayType
from barrierc.hints import Any
from barrierc.ir.builtin.elements import ResourceElements, dense_from_bytes, lanes_of
from barrierc.ir.builtin.shaped import TensorType, element_of, is_number, tensor
from barrierc.ir.builtin.types import FloatType, bit_width
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.arithmetic.rules import computations
from barrierc.passes.lowering.to_spirv.converter import EMULATIONS, lower
from barrierc.rewrite.constants import from_lanes
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline

OPTIONS = EMULATIONS

PATTERNS = computations(arith)


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options, illegal=["arith"])


@PATTERNS.on("arith.constant", uniform=True)
def lower_constant(op: Operation, b: ConversionRewriter) -> Value:
    source = op.result.type
    if not is_number(element_of(source)):
        raise Decline(f"SPIR-V has no constants of '{source}'")
    is_single = isinstance(source, TensorType) and source.element_count() == 1
    type = b.types.convert(element_of(source) if is_single else source)
    # A tensor of any rank becomes a flat array.
    written = tensor([type.length], type.element) if isinstance(type, ArrayType) else type
    lanes = _held_lanes(_lanes(op.get("value")), element_of(source), element_of(written))
    return b.value("spirv.Constant", result=type, value=from_lanes(written, lanes))


def _lanes(constant: Attribute | None) -> tuple[int, ...]:
    if isinstance(constant, ResourceElements):
        data = constant.resource.data
        if data is None:
            raise Decline("could not find resource blob")
        constant = dense_from_bytes(constant.type, data)
    lanes = lanes_of(constant)
    if not lanes:
        raise Decline("its elements are not a dense list of numbers")
    return lanes


def _held_lanes(lanes: tuple[int, ...], source: Type, held: Type) -> list[int]:
    """Integers or floats' bits, for the type that holds them."""
    if isinstance(source, FloatType) and isinstance(held, FloatType) and held is not source:
        return [held.format.convert(bits, source.format) for bits in lanes]
    width = bit_width(held)
    for number in (min(lanes), max(lanes)):
        if not -(1 << width - 1) <= number < 1 << width:
            raise Decline(f"{number} does not fit in '{held}'")
    return list(lanes)
