"""Lowers the math functions that LLVM has intrinsics for; the others stay.

%0 = math.rsqrt %x : f32   =>   %0 = llvm.fdiv %one, llvm.intr.sqrt(%x) : f32
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from barrierc.dialects.llvm.types import ArrayType, scalar_of, struct
from barrierc.dialects.math import math
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import float_attr
from barrierc.ir.builtin.types import FloatType, IntegerType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.converter import lower
from barrierc.passes.lowering.to_llvm.descriptors import extract
from barrierc.passes.lowering.to_llvm.elementwise import (
    by_rows,
    filled,
    lower_to,
    renamings,
    require_float_types,
    require_llvm_floats,
)
from barrierc.passes.options import Option
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns
from barrierc.semantics.softfloat import LLVM_MODES

OPTIONS = (Option("approximate-log1p", True, "Lower log1p(x) as log(1 + x), which loses digits"),)

# The intrinsic of each op, and the immediate that it needs. A class of floats is a mask.
_WITH_IMMEDIATES: dict[str, tuple[str, dict[str, int]]] = {
    "math.absi": ("abs", {"is_int_min_poison": False}),
    "math.ctlz": ("ctlz", {"is_zero_poison": False}),
    "math.cttz": ("cttz", {"is_zero_poison": False}),
    "math.isnan": ("is.fpclass", {"bit": 0b00_0000_0011}),
    "math.isfinite": ("is.fpclass", {"bit": 0b01_1111_1000}),
}

EXACT = renamings(math)
APPROXIMATE = Patterns()
CONSTRAINED = Patterns()  # not for the lowerings to GPUs

# Gets `apply(name, *operands)`, the argument and the number one.
Formula = Callable[[Callable[..., Value], Value, Value], Value]
_FORMULAS: dict[str, Formula] = {
    "math.expm1": lambda apply, x, one: apply("fsub", apply("intr.exp", x), one),
    "math.log1p": lambda apply, x, one: apply("intr.log", apply("fadd", one, x)),
    "math.rsqrt": lambda apply, x, one: apply("fdiv", one, apply("intr.sqrt", x)),
}


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, CONSTRAINED + (PATTERNS if options["approximate-log1p"] else EXACT), options)


@CONSTRAINED.on("math.fma", uniform=True)
def lower_rounded_fma(op: Operation, b: ConversionRewriter) -> Value | None:
    mode = next((name for name, each in LLVM_MODES.items() if each == op.get("roundingmode")), None)
    if mode is None:
        return None
    require_float_types(op, b)

    def fuse(type: Type, rows: list[Value]) -> Value:
        name, extra = "llvm.intr.experimental.constrained.fma", op.signature.discardable
        return b.value(name, *rows, roundingmode=mode, fpExceptionBehavior="ignore", extra=extra)

    return by_rows(b, b.operands[0].type, b.operands, fuse)


@EXACT.on(*_WITH_IMMEDIATES, uniform=True)
def lower_with_immediate(op: Operation, b: ConversionRewriter) -> Value:
    require_llvm_floats(op, b)
    name, immediate = _WITH_IMMEDIATES[op.name]
    return lower_to(op, b, f"llvm.intr.{name}", **immediate)


@EXACT.on("math.fpowi", uniform=True)
def lower_integer_power(op: Operation, b: ConversionRewriter) -> Value:
    require_llvm_floats(op, b)
    if not isinstance(op.operands[1].type, IntegerType):
        raise Decline("LLVM's powi takes one integer exponent for all lanes")
    return lower_to(op, b, "llvm.intr.powi")


def _carried(op: Operation) -> dict[str, Any]:
    """What each float instruction that stands for the op takes over from it."""
    return {"fastmathFlags": op.get("fastmath"), "extra": op.signature.discardable}


@EXACT.on("math.expm1", "math.rsqrt", uniform=True)
@APPROXIMATE.on("math.log1p", uniform=True)
def lower_formula(op: Operation, b: ConversionRewriter) -> Value:
    require_llvm_floats(op, b)

    def apply(name: str, *operands: Value) -> Value:
        return b.value(f"llvm.{name}", *operands, **_carried(op))

    def compute(type: Type, rows: list[Value]) -> Value:
        lane = scalar_of(type)
        assert isinstance(lane, FloatType)
        return _FORMULAS[op.name](apply, rows[0], filled(b, type, float_attr(1.0, lane)))

    return by_rows(b, b.operands[0].type, b.operands, compute)


@EXACT.on("math.sincos", uniform=True)
def lower_sincos(op: Operation, b: ConversionRewriter) -> list[Value]:
    require_llvm_floats(op, b)
    (angle,) = b.operands
    if isinstance(angle.type, ArrayType):
        raise Decline("n-D vectors are not supported for an op with two results")
    pair = b.value("llvm.intr.sincos", angle, result=struct([angle.type] * 2), **_carried(op))
    return [extract(b, pair, 0), extract(b, pair, 1)]


PATTERNS = EXACT + APPROXIMATE
