"""A warp's matrix loads, stores and products."""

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
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION, named
from barrierc.targets.llvmir.write.intrinsics.calls import immediate_operand
from barrierc.targets.llvmir.write.values import Number, poison

_MIXABLE = (("s4", "u4"), ("s8", "u8"), NARROW_FLOATS)


@TRANSLATION.op("nvvm.ldmatrix", "nvvm.stmatrix")
def move_tiles(op: Operation, b: Builder) -> Result:
    shape, count = op.get("shape"), op.get("num") if op.results else len(b.group("sources"))
    name = named(
        op.name.removeprefix("nvvm."),
        f"sync.aligned.m{shape.m}n{shape.n}.x{count}",
        op.get("layout") == "col" and "trans",
        op.get("eltType"),
    )
    return b.intrinsic(name, b.operands, overloads=[op.type_of("ptr")])


def _wmma(op: Operation) -> str:
    return f"wmma.m{op.get('m')}n{op.get('n')}k{op.get('k')}"


@TRANSLATION.op("nvvm.wmma.load", "nvvm.wmma.store")
def move_fragment(op: Operation, b: Builder) -> Result:
    action = f"load.{op.get('frag')}" if op.results else "store.d"
    name = named(_wmma(op), action, op.get("layout"), "stride", op.get("eltype"))
    if b.result_type is struct([I32]):  # LLVM returns a lone register bare
        register = b.intrinsic(name, b.operands, I32, [op.type_of("ptr")])
        return b.insert_value(poison(b.result_type), register, 0)
    return b.intrinsic(name, b.operands, overloads=[op.type_of("ptr")])


@TRANSLATION.op("nvvm.wmma.mma")
def multiply_fragments(op: Operation, b: Builder) -> Result:
    element, accumulator = op.get("eltypeA"), op.get("eltypeB")
    types = [accumulator] * 2 if element == "f16" else [element]
    name = named(_wmma(op), "mma", op.get("layoutA"), op.get("layoutB"), *types)
    return b.intrinsic(name, b.operands)


def _no_variant(why: str) -> Invalid:
    return Invalid("has no LLVM intrinsic for these types and attributes", why)


def _type_suffixes(op: Operation) -> list[str]:
    """Those of the types of D, A, B and C that tell one intrinsic from another."""
    a, b = op.get(A_TYPE), op.get(B_TYPE)
    c, d = [str(element_held_in(op.type_of(name), True)) for name in ("operandC", "res")]
    if a != b and not any(a in family and b in family for family in _MIXABLE):
        raise _no_variant(f"PTX does not multiply {a} by {b}")
    if (c, d) == ("f32", "f16"):
        raise _no_variant("an f32 accumulator needs an f32 result")
    if a in NARROW_FLOATS:
        return [d, a, b, c]
    if a == "f16":
        return [d, c]
    return [a] if a == b else [a, b]


def _satfinite(op: Operation) -> str:
    saturates = op.get("intOverflowBehavior") == "satfinite"
    if saturates and op.get(A_TYPE) not in INTEGERS:
        raise _no_variant("only products of 4-bit and 8-bit integers saturate")
    return "satfinite" if saturates else ""


@TRANSLATION.op("nvvm.mma.sync")
def multiply(op: Operation, b: Builder) -> Result:
    bit_op = (op.get("b1Op") or "none").removeprefix("none")
    if bool(bit_op) != (op.get(A_TYPE) == "b1"):
        raise _no_variant("b1, and no other type, takes xor_popc or and_popc as its b1Op")
    layouts = op.get("layoutA"), op.get("layoutB")
    head = "mma", bit_op.replace("_", "."), op.get("shape").geometry(), *layouts
    return b.intrinsic(named(*head, _satfinite(op), *_type_suffixes(op)), b.operands)


def _check_selector(op: Operation, b: Builder) -> None:
    """The selector says which of each four threads hold metadata; a full A needs all of them."""
    selector = immediate_operand(b, b.operand("sparsitySelector"), "sparsitySelector")
    halved = op.get(A_TYPE) not in ("f16", "bf16", "tf32")
    limit = 8 // len(b.group("operandA")) // (1 + halved)
    if not (isinstance(selector, Number) and selector.bits < limit):
        raise Invalid(f"needs a selector below {limit} for this shape and type")


@TRANSLATION.op("nvvm.mma.sp.sync")
def multiply_sparse(op: Operation, b: Builder) -> Result:
    types, ordered = _type_suffixes(op), op.get("orderedMetadata")
    kind = needs_f8f6f4(op.signature) and "kind.f8f6f4"
    if op.get("shape").m != 16:
        raise _no_variant("sparse products have 16 rows")
    if kind and not ordered:
        raise _no_variant("these types need orderedMetadata")
    _check_selector(op, b)
    head = "mma.sp", ordered and "ordered.metadata", op.get("shape").geometry(), "row.col"
    return b.intrinsic(named(*head, kind, _satfinite(op), *types), b.operands)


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
    name = named(
        "mma",
        sparse and "sp.ordered.metadata",
        f"block.scale.{op.get('shape').geometry()}.row.col",
        op.get("kind"),
        f"scale.{op.get('scaleVecSize')[::-1]}",
        *_type_suffixes(op),
        op.get("blockScaleFormat"),
    )
    return b.intrinsic(name, b.operands)
