"""Arithmetic with PTX's modes, dot products and byte permutes."""

from collections.abc import Sequence

from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import F32, F64, I32
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.builder import Builder, Result
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION, named
from barrierc.targets.llvmir.write.values import Operand, boolean, integer, poison

_LETTERS: dict[Type, str] = {F32: "f", F64: "d"}
_APPROXIMATED = {"sin": "sin", "cos": "cos", "log2": "lg2", "rsqrt": "rsqrt", "sqrt.approx": "sqrt"}


def _flags(op: Operation, *names: str) -> list[str]:
    """Those of these attributes that are switched on."""
    return [name for name in names if op.get(name) not in (False, "none")]


def _call_by_lane(b: Builder, parts: Sequence[str], operands: Sequence[Operand]) -> Operand:
    """The intrinsics for f32 and f64 take scalars alone."""
    type = b.result_type
    element = element_of(type)
    name = named(*parts, _LETTERS.get(element))
    if not isinstance(type, VectorType):
        return b.intrinsic(name, operands)
    result: Operand = poison(type)
    for index in map(integer, range(type.element_count())):
        lanes = [b.extract_element(each, index) for each in operands]
        result = b.insert_element(result, b.intrinsic(name, lanes, element), index)
    return result


@TRANSLATION.op("nvvm.addf", "nvvm.subf")
def add(op: Operation, b: Builder) -> Result:
    left, right = b.operands
    if op.name == "nvvm.subf":
        right = b.negate(right)
    parts = ["add", op.get("rnd").replace("none", "rn"), *_flags(op, "ftz", "sat")]
    if element_of(left.type) in _LETTERS:
        return _call_by_lane(b, parts, [left, right])
    if op.get("sat") == "none":
        return b.binary("fadd", left, right)
    return b.intrinsic(named(*parts), [left, right], overloads=[left.type])


@TRANSLATION.op("nvvm.fma")
def fma(op: Operation, b: Builder) -> Result:
    type = b.result_type
    element = element_of(type)
    parts = ["fma", op.get("rnd"), *_flags(op, "oob", "ftz", "relu", "sat")]
    if element in _LETTERS:
        return _call_by_lane(b, parts, b.operands)
    if op.get("oob"):
        return b.intrinsic(named(*parts), b.operands, overloads=[type])
    return b.intrinsic(named(*parts, f"{element}{'x2' * (element is not type)}"), b.operands)


@TRANSLATION.op("nvvm.divf")
def divide(op: Operation, b: Builder) -> Result:
    if op.get("full"):
        return b.intrinsic(named("div", *_flags(op, "full", "ftz")), b.operands)
    mode = "approx" if op.get("approx") else op.get("rnd")
    return _call_by_lane(b, ["div", mode, *_flags(op, "ftz")], b.operands)


@TRANSLATION.op("nvvm.sqrt")
def square_root(op: Operation, b: Builder) -> Result:
    return _call_by_lane(b, ["sqrt", op.get("rnd"), *_flags(op, "ftz")], b.operands)


@TRANSLATION.op(*[f"nvvm.{name}" for name in _APPROXIMATED])
def approximate(op: Operation, b: Builder) -> Result:
    stem = _APPROXIMATED[op.name.removeprefix("nvvm.")]
    return _call_by_lane(b, [stem, "approx", *_flags(op, "ftz")], b.operands)


@TRANSLATION.op("nvvm.ex2")
def power_of_two(op: Operation, b: Builder) -> Result:
    return b.intrinsic(named("ex2.approx", *_flags(op, "ftz")), b.operands, overloads=[F32])


@TRANSLATION.op("nvvm.prmt")
def permute(op: Operation, b: Builder) -> Result:
    return b.intrinsic(named("prmt", op.get("mode").removeprefix("default")), b.operands)


@TRANSLATION.op("nvvm.dot.accumulate.2way", "nvvm.dot.accumulate.4way")
def dot_product(op: Operation, b: Builder) -> Result:
    ways = op.type_of("a").element_count()
    words = [b.cast("bitcast", b.operand(name), I32) for name in "ab"]
    half = [boolean(op.get("b_hi"))] if ways == 2 else []
    name = named(f"idp{ways}a", op.get("a_type")[0], op.get("b_type")[0])
    return b.intrinsic(name, [*words, *half, b.operand("c")])
