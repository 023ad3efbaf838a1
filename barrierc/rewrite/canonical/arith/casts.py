"""Casts of constants, and casts of casts."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.ir.builtin.floats import FloatFormat
from barrierc.ir.builtin.shaped import lane_width
from barrierc.ir.dialect import op_named
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.arith.floats import rounding_of
from barrierc.rewrite.constants import Constants, Folded, integer_in, lane_format, map_lanes
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter
from barrierc.semantics import softfloat
from barrierc.semantics.integers import CASTS, SIGNED, UNSIGNED, View, bounds
from barrierc.semantics.operations import operation_of

PATTERNS = Patterns()

EXTENSIONS = ("arith.extsi", "arith.extui")


def _feeder(op: Operation, *names: str) -> Operation | None:
    inner = op.operands[0].op
    return inner if inner is not None and inner.name in names else None


def _bypass(op: Operation, inner: Operation) -> Operation:
    op.set_operands(inner.operands)
    return op


def _recast(b: Rewriter, name: str, inner: Operation, op: Operation) -> Value:
    """One cast from the source of `inner` to the type of `op`, with what `inner` promised."""
    return b.value(name, inner.operands[0], result=op.result.type, extra=inner.signature.properties)


# Between integers


def fold_integer_cast(op: Operation, constants: Constants) -> Folded:
    view, width = CASTS[operation_of(op)], lane_width(op.operands[0].type)
    return map_lanes(op.result.type, lambda number: view(number, width), constants)


def fold_extension(op: Operation, constants: Constants) -> Folded | Operation:
    inner = _feeder(op, op.name)
    if inner is None:
        return fold_integer_cast(op, constants)
    op.set_attribute("nonNeg", inner.attribute("nonNeg"))
    return _bypass(op, inner)


for _name in EXTENSIONS:
    op_named(_name).folder(fold_extension)


@op_named("arith.index_cast").folder
@op_named("arith.index_castui").folder
@shallow("arith.index_cast", "arith.index_castui")
def fold_index_cast(op: Operation, constants: Constants) -> Folded:
    inner = _feeder(op, op.name)
    if inner is None or inner.operands[0].type is not op.result.type:
        return fold_integer_cast(op, constants)
    lossless = lane_width(inner.result.type) >= lane_width(op.result.type)
    return inner.operands[0] if lossless else None


@op_named("arith.trunci").folder
@shallow("arith.trunci", *EXTENSIONS)
def fold_truncation(op: Operation, constants: Constants) -> Folded | Operation:
    if (inner := _feeder(op, *EXTENSIONS)) is not None:
        source = inner.operands[0]
        if source.type is op.result.type:
            return source
        if lane_width(source.type) > lane_width(op.result.type):
            return _bypass(op, inner)
    if (inner := _feeder(op, op.name)) is not None:
        promised = frozenset(op.get("overflowFlags")) & frozenset(inner.get("overflowFlags"))
        op.set_attribute("overflowFlags", promised)
        return _bypass(op, inner)
    return fold_integer_cast(op, constants)


@PATTERNS.on("arith.trunci")
def extend_less(op: Operation, b: Rewriter) -> Replacement:
    inner = _feeder(op, *EXTENSIONS)
    if inner is None or lane_width(inner.operands[0].type) >= lane_width(op.result.type):
        return None
    return _recast(b, inner.name, inner, op)


@PATTERNS.on("arith.trunci")
def shift_without_sign(op: Operation, b: Rewriter) -> Replacement:
    """The bits that a signed shift brings in do not matter if they are cut off."""
    shift = _feeder(op, "arith.shrsi")
    cut = lane_width(op.operands[0].type) - lane_width(op.result.type)
    if shift is None or integer_in(shift.operands[1]) != cut:
        return None
    amount = b.value("arith.constant", value=constant_of(shift.operands[1]))
    high = b.value("arith.shrui", shift.operands[0], amount, extra=shift.signature.properties)
    flags = frozenset(op.get("overflowFlags")) - {"nsw"}  # the high bits no longer copy the sign
    return b.value(op.name, high, result=op.result.type, overflowFlags=flags)


# An outer cast and an inner one, and the single cast that does the work of both.
MERGES = {
    ("arith.extsi", "arith.extui"): "arith.extui",
    ("arith.index_cast", "arith.extsi"): "arith.index_cast",
    ("arith.index_castui", "arith.extui"): "arith.index_castui",
    ("arith.sitofp", "arith.extsi"): "arith.sitofp",
    ("arith.sitofp", "arith.extui"): "arith.uitofp",
    ("arith.uitofp", "arith.extui"): "arith.uitofp",
    ("arith.truncf", "arith.sitofp"): "arith.sitofp",
    ("arith.truncf", "arith.uitofp"): "arith.uitofp",
    ("arith.bitcast", "arith.bitcast"): "arith.bitcast",
}


@PATTERNS.on(*dict.fromkeys(outer for outer, _ in MERGES))
def merge_casts(op: Operation, b: Rewriter) -> Replacement:
    inner = op.operands[0].op
    merged = None if inner is None else MERGES.get((op.name, inner.name))
    if inner is None or merged is None or op.attribute("roundingmode") is not None:
        return None
    if op.name == "arith.truncf" and not _converts_exactly(inner):
        return None  # rounding twice can give another float than rounding once
    return _recast(b, merged, inner, op)


def _converts_exactly(cast: Operation) -> bool:
    """Whether the float that it gives holds every integer of its operand's type."""
    format, width = lane_format(cast.result.type), lane_width(cast.operands[0].type)
    for extreme in bounds(operation_of(cast) == "sitofp", width):
        bits = softfloat.rounded(format, (extreme, 1))
        numerator, denominator = softfloat.ratio(format, bits) if format.is_finite(bits) else (1, 0)
        if numerator != extreme * denominator:
            return False
    return True


def narrow_operands(op: Operation) -> tuple[Operation, Operation] | None:
    """The two like extensions, from one type, that give a binary op its operands."""
    left, right = _feeder(op, *EXTENSIONS), op.operands[1].op
    if left is None or right is None or right.name != left.name:
        return None
    return (left, right) if left.operands[0].type is right.operands[0].type else None


@PATTERNS.on("arith.andi", "arith.ori", "arith.xori", benefit=3)
def extend_afterwards(op: Operation, b: Rewriter) -> Replacement:
    extensions = narrow_operands(op)
    if extensions is None:
        return None
    narrow = b.value(op.name, *[each.operands[0] for each in extensions])
    promises = [each for each in extensions if each.attribute("nonNeg") is not None]
    enough = len(promises) >= (1 if op.name == "arith.andi" else 2)
    extra = promises[0].signature.properties if enough else None
    return b.value(extensions[0].name, narrow, result=op.result.type, extra=extra)


@op_named("arith.bitcast").folder
def fold_bitcast(op: Operation, constants: Constants) -> Folded:
    type = op.result.type
    if op.operands[0].type is type:
        return op.operands[0]
    return map_lanes(type, lambda bits: UNSIGNED(bits, lane_width(type)), constants)


# To, from and between floats


def _convert_exactly(source: FloatFormat, bits: int, target: FloatFormat, mode: str) -> int | None:
    converted = softfloat.convert(source, bits, target, mode)
    return converted if softfloat.convert(target, converted, source) == bits else None


@op_named("arith.convertf").folder
def fold_float_cast(op: Operation, constants: Constants) -> Folded:
    source, target = lane_format(op.operands[0].type), lane_format(op.result.type)
    mode = rounding_of(op)
    return map_lanes(
        op.result.type, lambda bits: _convert_exactly(source, bits, target, mode), constants
    )


@op_named("arith.extf").folder
@shallow("arith.truncf")
def fold_float_extension(op: Operation, constants: Constants) -> Folded:
    inner = _feeder(op, "arith.truncf")
    if inner is None or inner.operands[0].type is not op.result.type:
        return fold_float_cast(op, constants)
    allowed = all("contract" in (each.get("fastmath") or ()) for each in (op, inner))
    return inner.operands[0] if allowed else None


def _holds_all_of(wide: FloatFormat, narrow: FloatFormat) -> bool:
    extremes = (narrow.largest(), 1)
    exact = all(_convert_exactly(narrow, bits, wide, softfloat.NEAREST_EVEN) for bits in extremes)
    return exact and wide.precision >= narrow.precision


@op_named("arith.truncf").folder
@shallow("arith.extf")
def fold_float_truncation(op: Operation, constants: Constants) -> Folded | Operation:
    inner = _feeder(op, "arith.extf")
    if inner is not None:
        source = inner.operands[0]
        if _holds_all_of(lane_format(inner.result.type), lane_format(source.type)):
            if source.type is op.result.type:
                return source
            if lane_width(source.type) > lane_width(op.result.type):
                return _bypass(op, inner)
    return fold_float_cast(op, constants)


def _to_float(view: View) -> Callable[[Operation, Constants], Folded]:
    def fold(op: Operation, constants: Constants) -> Folded:
        width, format = lane_width(op.operands[0].type), lane_format(op.result.type)
        return map_lanes(
            op.result.type, lambda n: softfloat.rounded(format, (view(n, width), 1)), constants
        )

    return fold


def _to_integer(view: View) -> Callable[[Operation, Constants], Folded]:
    def fold(op: Operation, constants: Constants) -> Folded:
        format, width = lane_format(op.operands[0].type), lane_width(op.result.type)

        def truncate(bits: int) -> int | None:
            if not format.is_finite(bits):
                return None
            whole = softfloat.to_whole(softfloat.ratio(format, bits), softfloat.TOWARD_ZERO)
            return whole if view(whole, width) == whole else None

        return map_lanes(op.result.type, truncate, constants)

    return fold


op_named("arith.sitofp").folder(_to_float(SIGNED))
op_named("arith.uitofp").folder(_to_float(UNSIGNED))
op_named("arith.fptosi").folder(_to_integer(SIGNED))
op_named("arith.fptoui").folder(_to_integer(UNSIGNED))
