"""The intrinsics that are raised by a rule, since no op's `Intrinsic` trait describes them."""

from __future__ import annotations

import re
from collections.abc import Callable

from barrierc.ir.builtin.shaped import element_of, vector
from barrierc.ir.builtin.types import I1, I32, I64, FloatType, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion
from barrierc.simulator.raising.numbers import extreme_number, saturating_integer

Rule = Callable[[Expansion, str], None]

IRREGULAR: dict[str, Rule] = {}

_FLOAT_WMMA = re.compile(r"llvm\.amdgcn\.wmma\.b?f")


def _rule(*names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        IRREGULAR.update({f"llvm.{name}": rule for name in names})
        return rule

    return register


def _op_name(intrinsic: str) -> str:
    return intrinsic.replace("llvm.", "llvm.intr.")


@_rule("donothing", "sideeffect", "experimental.noalias.scope.decl", "amdgcn.s.wait.kmcnt")
def drop(b: Expansion, name: str) -> None:
    """These steer the optimizer, or wait for scalar loads, which nothing can race with."""


@_rule("lifetime.start", "lifetime.end")
def mark_lifetime(b: Expansion, name: str) -> None:
    """Before LLVM 22 a size came first."""
    b.create(_op_name(name), b.operands[-1:])


@_rule("is.fpclass")
def classify(b: Expansion, name: str) -> None:
    value, mask = b.arguments(2)
    b.results = [b.value(_op_name(name), value, result=b.result_type, bit=b.immediate(mask))]


@_rule("masked.load", "masked.gather", "masked.store", "masked.scatter")
def access_masked(b: Expansion, name: str) -> None:
    """The alignment is an attribute of the address, or before LLVM 22 the argument after it."""
    at = int(name.endswith(("store", "scatter")))
    if len(b.operands) == 4:
        alignment = b.immediate(b.operands[at + 1])
        operands = [*b.operands[: at + 1], *b.operands[at + 2 :]]
    else:
        operands, stated = b.arguments(3), (b.op.get("arg_attrs") or [{}] * 3)[at].get("llvm.align")
        alignment = 1 if stated is None else stated.value
    types = b.result_members()
    b.results = b.create(_op_name(name), *operands, results=types, alignment=alignment).results


@_rule("maximumnum", "minimumnum")
def choose_number(b: Expansion, name: str) -> None:
    if not all(isinstance(element_of(each.type), FloatType) for each in b.operands):
        raise Invalid("it takes floats")
    end = name.removeprefix("llvm.")[:3]
    b.results = [extreme_number(b, end, *b.arguments(2))]


@_rule("ldexp")
def scale(b: Expansion, name: str) -> None:
    """The op takes one power, where the intrinsic has one for each lane."""
    if len({len(b.lanes(each)) for each in b.arguments(2)}) > 1:
        raise Invalid("its arguments differ in their lanes")
    b.results = [b.lanewise(lambda value, power: b.apply("intr.ldexp", value, power), *b.operands)]


@_rule("canonicalize")
def canonicalize(b: Expansion, name: str) -> None:
    b.results = [b.apply("fmul", *b.arguments(1), 1)]


@_rule("fptosi.sat", "fptoui.sat")
def saturate(b: Expansion, name: str) -> None:
    type = element_of(b.result_type)

    def convert(lane: Value) -> Value:
        if not (
            isinstance(lane.type, FloatType) and isinstance(type, IntegerType) and type.width <= 64
        ):
            raise Invalid("it needs a float, and gives an integer of at most 64 bits")
        return saturating_integer(b, lane, type, signed="tosi" in name)

    b.results = [b.lanewise(convert, *b.arguments(1))]


@_rule("amdgcn.perm")
def permute_bytes(b: Expansion, name: str) -> None:
    """Each byte of the selector picks a byte (0 to 7), an odd byte's sign (8 to 11), 0 or 255."""
    high, low, selector = b.arguments(3)
    both = b.apply("or", b.apply("shl", b.resize(high, I64), 32), b.resize(low, I64))
    result = b.constant(0)
    for shift in range(0, 32, 8):
        pick = b.resize(b.apply("and", b.apply("lshr", selector, shift), 0xFF), I64)
        byte = b.apply("lshr", both, b.apply("shl", b.apply("and", pick, 7), 3))
        top = b.apply("add", b.apply("shl", b.apply("and", pick, 3), 4), 15)
        sign = b.apply("sub", 0, b.apply("and", b.apply("lshr", both, top), 1))
        fixed = b.resize(b.compare("ugt", pick, 12), I64, signed=True)
        byte = b.select(
            b.compare("ult", pick, 8), byte, b.select(b.compare("ult", pick, 12), sign, fixed)
        )
        result = b.apply(
            "or", result, b.apply("shl", b.apply("and", b.resize(byte, I32), 0xFF), shift)
        )
    b.results = [result]


def upgrade(b: Expansion, name: str) -> str:
    """Give a call in LLVM 22's spelling the operands that later releases take, and their name."""
    operands = b.operands
    if re.fullmatch(r"llvm\.amdgcn\.tensor\.(load\.to|store\.from)\.lds(\.d2)?", name):
        if len(operands) in (3, 5):  # it had two or four groups of words
            groups = [vector([words], I32) for words in (4, 4, 8)][len(operands) - 3 :]
            operands[-1:-1] = [b.value("llvm.mlir.zero", result=type) for type in groups]
        return name.removesuffix(".d2")
    has_negations = _FLOAT_WMMA.match(name) and len(operands) == 8 and operands[0].type is I1
    if has_negations and b.number(operands[0]) == b.number(operands[2]) == 0:
        del operands[2], operands[0]
    return name
