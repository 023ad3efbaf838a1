"""Lowering of ops that work lane by lane. An n-D vector is an array of rows, taken one by one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from math import prod

from barrierc.dialects.llvm.types import ArrayType, is_float
from barrierc.hints import Any
from barrierc.ir.builtin.elements import splat
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.dialect import Dialect, op_named
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.descriptors import extract, insert, poison
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Decline, Patterns
from barrierc.semantics.operations import ops_computing

# Gets a row's type and the operands' rows.
RowMaker = Callable[[Type, list[Value]], Value]
_FLAG_NAMES = {
    "fastmath": "fastmathFlags",
    **{name: name for name in ("overflowFlags", "isExact", "nonNeg")},
}
_INSTRUCTIONS = "add sub mul sdiv udiv srem urem and or xor shl lshr ashr fadd fsub fmul fdiv frem"
_INSTRUCTIONS += " fneg sitofp uitofp fptosi fptoui"
_INTRINSICS = """smax smin umax umin maximum minimum maxnum minnum fabs acos asin atan atan2 ceil
    copysign cos cosh ctpop exp exp2 floor fma log log10 log2 pow round roundeven sin sinh sqrt tan
    tanh"""
# The op of each operation that needs nothing but its operands.
LLVM_OPS = {
    **{name: f"llvm.{name}" for name in _INSTRUCTIONS.split()},
    **{name: f"llvm.intr.{name}" for name in _INTRINSICS.split()},
    "ftrunc": "llvm.intr.trunc",
}


def rows_of(type: Type, ops_each: int = 1) -> tuple[Iterator[tuple[int, ...]], Type]:
    """The position of each row in a lowered vector, and the type of a row."""
    counts: list[int] = []
    while isinstance(type, ArrayType):
        counts.append(type.count)
        type = type.element
    unrolled(prod(counts) * ops_each)
    return product(*map(range, counts)), type


def by_rows(b: ConversionRewriter, type: Type, operands: Sequence[Value], make: RowMaker) -> Value:
    """Make a result of the lowered `type`; in one step unless it is an array."""
    if not isinstance(type, ArrayType):
        return make(type, list(operands))
    positions, row = rows_of(type, len(operands) + 2)  # extractions, the op and an insertion
    result = poison(b, type)
    for position in positions:
        rows = [
            extract(b, each, *position) if isinstance(each.type, ArrayType) else each
            for each in operands
        ]
        result = insert(b, result, make(row, rows), *position)
    return result


def filled(b: ConversionRewriter, type: Type, lane: Attribute) -> Value:
    """A constant scalar, or a vector of it."""
    value = splat(type, lane) if isinstance(type, VectorType) else lane
    return b.value("llvm.mlir.constant", result=type, value=value)


def require_llvm_floats(op: Operation, b: ConversionRewriter) -> None:
    """A float that LLVM lacks becomes an integer, and plain instructions round only one way."""
    if "roundingmode" in op.signature.properties and op.get("roundingmode") != "to_nearest_even":
        raise Decline("LLVM's instructions round only to the nearest even number")
    require_float_types(op, b)


def require_float_types(op: Operation, b: ConversionRewriter) -> None:
    for type in (*op.signature.operand_types, *op.signature.result_types):
        element = element_of(type)
        if isinstance(element, FloatType) and not is_float(b.types.convert(element)):
            raise Decline(f"LLVM has no arithmetic on '{element}'")


def carried_flags(op: Operation, target: str) -> dict[str, Any]:
    """The op's fast-math, overflow and exactness flags, under the names that `target` has."""
    accepted, own = op_named(target).attributes, op.definition.attributes
    return {
        new: op.get(old)
        for old, new in _FLAG_NAMES.items()
        if old in own and new in accepted and op.get(old)
    }


def lower_to(op: Operation, b: ConversionRewriter, target: str, **attributes: Any) -> Value:
    """Replace the op by `target` on the same operands, with its flags and stray attributes."""
    attributes.update(carried_flags(op, target))
    extra = op.signature.discardable
    return by_rows(
        b,
        b.types.convert(op.result.type),
        b.operands,
        lambda type, rows: b.value(target, *rows, result=type, extra=extra, **attributes),
    )


def renamings(dialect: Dialect, others: Mapping[str, str] | None = None) -> Patterns:
    """Rules for ops that each become one instruction: those of `LLVM_OPS`, and `others`."""
    names = {name: LLVM_OPS[each] for name, each in ops_computing(dialect, LLVM_OPS).items()}
    names.update(others or {})
    patterns = Patterns()

    @patterns.on(*names, uniform=True)
    def rename(op: Operation, b: ConversionRewriter) -> Value:
        require_llvm_floats(op, b)
        return lower_to(op, b, names[op.name])

    return patterns


def name_pairs(dialect: str, pairs: str, prefix: str = "llvm.") -> dict[str, str]:
    """From `addi:add fadd`, where a name without a colon stays as it is."""
    parts = [pair.partition(":") for pair in pairs.split()]
    return {f"{dialect}.{old}": prefix + (new or old) for old, _, new in parts}
