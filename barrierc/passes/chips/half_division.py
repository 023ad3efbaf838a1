"""Divides f16 by a reciprocal and one step of Newton's method, which NVIDIA's chips do faster.

%q = llvm.fdiv %a, %b : f16    =>    %r = nvvm.rcp.approx.ftz.f %wide_b
                                     %guess = llvm.fmul %wide_a, %r
                                     ...
"""

from __future__ import annotations

from barrierc.ir.builtin.attributes import integer_attr
from barrierc.ir.builtin.types import F16, F32, I32, UNSIGNED, integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.options import Options
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.patterns import Patterns, Rewriter

F32_EXPONENT = 0xFF << 23

RULES = Patterns()


def run(root: Operation, options: Options) -> None:
    rewrite_greedily(root, RULES)


def _word(b: Rewriter, bits: int) -> Value:
    return b.value(
        "llvm.mlir.constant", value=integer_attr(bits, integer(32, UNSIGNED)), result=I32
    )


def _is_not_normal(b: Rewriter, value: Value) -> Value:
    all_ones = _word(b, F32_EXPONENT)
    exponent = b.value("llvm.and", b.value("llvm.bitcast", value, result=I32), all_ones)
    zero = _word(b, 0)
    is_huge, is_tiny = [
        b.value("llvm.icmp", exponent, it, predicate="eq") for it in (all_ones, zero)
    ]
    return b.value("llvm.or", is_tiny, is_huge)


@RULES.on("llvm.fdiv")
def divide_by_reciprocal(op: Operation, b: Rewriter) -> Value | None:
    if op.result.type is not F16:
        return None
    dividend, divisor = [b.value("llvm.fpext", each, result=F32) for each in op.operands]
    reciprocal = b.value("nvvm.rcp.approx.ftz.f", divisor, result=F32)
    guess = b.value("llvm.fmul", dividend, reciprocal)
    error = b.value("llvm.intr.fma", guess, b.value("llvm.fneg", divisor), dividend)
    refined = b.value("llvm.intr.fma", error, reciprocal, guess)
    quotient = b.value("llvm.select", _is_not_normal(b, guess), guess, refined)
    return b.value("llvm.fptrunc", quotient, result=F16)
