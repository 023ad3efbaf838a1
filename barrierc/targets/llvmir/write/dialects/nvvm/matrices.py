"""Refuses the matrix products that verify, but that PTX does not have."""

from barrierc.dialects.llvm.types import struct
from barrierc.dialects.nvvm.mma import (
    A_TYPE,
    B_TYPE,
    FRAGMENTS,
    INTEGERS,
    NARROW_FLOATS,
    Fragment,
    element_held_in,
    needs_f8f6f4,
)
from barrierc.ir.builtin.types import F32, I32
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.builder import Builder, Result
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION
from barrierc.targets.llvmir.write.dialects.nvvm.forms import call_form
from barrierc.targets.llvmir.write.intrinsics.calls import immediate_operand
from barrierc.targets.llvmir.write.values import Number

_MIXABLE = (("s4", "u4"), ("s8", "u8"), NARROW_FLOATS)


@TRANSLATION.op("nvvm.wmma.load")
def load_fragment(op: Operation, b: Builder) -> Result:
    """LLVM returns a lone register bare."""
    return call_form(b, type=I32 if b.result_type is struct([I32]) else None)


def _no_variant(why: str) -> Invalid:
    return Invalid("has no LLVM intrinsic for these types and attributes", why)


def _check_types(op: Operation) -> None:
    a, b = op.get(A_TYPE), op.get(B_TYPE)
    c, d = [str(element_held_in(op.type_of(name), True)) for name in ("operandC", "res")]
    if a != b and not any(a in family and b in family for family in _MIXABLE):
        raise _no_variant(f"PTX does not multiply {a} by {b}")
    if (c, d) == ("f32", "f16"):
        raise _no_variant("an f32 accumulator needs an f32 result")
    may_saturate = a not in INTEGERS and "intOverflowBehavior" in op.definition.attributes
    if may_saturate and op.get("intOverflowBehavior") == "satfinite":
        raise _no_variant("only products of 4-bit and 8-bit integers saturate")


@TRANSLATION.op("nvvm.mma.sync")
def multiply(op: Operation, b: Builder) -> Result:
    bit_op = (op.get("b1Op") or "none").removeprefix("none")
    if bool(bit_op) != (op.get(A_TYPE) == "b1"):
        raise _no_variant("b1, and no other type, takes xor_popc or and_popc as its b1Op")
    _check_types(op)
    return call_form(b)


def _check_selector(op: Operation, b: Builder) -> None:
    """The selector says which of each four threads hold metadata; a full A needs all of them."""
    selector = immediate_operand(b, b.operand("sparsitySelector"), "sparsitySelector")
    halved = op.get(A_TYPE) not in ("f16", "bf16", "tf32")
    limit = 8 // len(b.group("operandA")) // (1 + halved)
    if not (isinstance(selector, Number) and selector.bits < limit):
        raise Invalid(f"needs a selector below {limit} for this shape and type")


@TRANSLATION.op("nvvm.mma.sp.sync")
def multiply_sparse(op: Operation, b: Builder) -> Result:
    _check_types(op)
    if op.get("shape").m != 16:
        raise _no_variant("sparse products have 16 rows")
    if needs_f8f6f4(op.signature) and not op.get("orderedMetadata"):
        raise _no_variant("these types need orderedMetadata")
    _check_selector(op, b)
    return call_form(b)


@TRANSLATION.op("nvvm.mma.block_scale", "nvvm.mma.sp.block_scale")
def multiply_scaled(op: Operation, b: Builder) -> Result:
    sparse = "sparseMetadata" in op.definition.operands
    if not {op.get(A_TYPE), op.get(B_TYPE)} <= set(NARROW_FLOATS):
        raise _no_variant(f"A and B must each be one of {', '.join(NARROW_FLOATS)}")
    registers: list[Fragment] = [[I32] * 4, [I32] * (4 if sparse else 2), [F32] * 4]
    if [op.signature.types_of(name) for name in FRAGMENTS] != registers or (
        b.result_type is not struct([F32] * 4)
    ):
        raise _no_variant(f"A takes 4 i32, B {len(registers[1])} i32, and C and the result 4 f32")
    if sparse:
        _check_selector(op, b)
    return call_form(b)
