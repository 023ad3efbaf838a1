"""The verifiers of the matrix and dot products."""

from barrierc.dialects.amdgpu.elements import FP4, FP8, I4, is_float_of
from barrierc.ir.builtin.shaped import element_of, lane_count, vector
from barrierc.ir.builtin.types import (
    BF16,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    UNSIGNED,
    FloatType,
    IntegerType,
    bit_width,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type

SMALL = (4, 6, 8)  # the widths of the small floats
CDNA_WAVE = 64


def elements_of(op: Signature) -> tuple[Type, Type, Type]:
    """The element types of A, B and C."""
    a, b, c = [element_of(type) for type in op.operand_types[:3]]
    return a, b, c


def integer_modes(op: Signature) -> dict[str, bool]:
    """Whether each source is signed, and whether the sum saturates."""
    modes = {"clamp": op.get("clamp")}
    for matrix, element in zip("AB", elements_of(op), strict=False):
        is_signed = isinstance(element, IntegerType) and element.signedness != UNSIGNED
        modes[f"sign{matrix}"] = is_signed and not op.get(f"unsigned{matrix}")
    return modes


def _lengths(op: Signature) -> tuple[int, int, int]:
    a, b, c = [lane_count(type) for type in op.operand_types[:3]]
    return a, b, c


def _check_shares(op: Signature, source_length: int, wave: int, blocks: int = 1) -> None:
    """Each lane holds an equal share of each matrix."""
    for noun, other, length in (("source", "k", source_length), ("result", "n", _lengths(op)[2])):
        share = op.get("m") * op.get(other) * blocks // wave
        if length != share:
            raise Invalid(f"expected {share} {noun} values for this operation but got {length}")


def _check_same_source_elements(op: Signature) -> None:
    a, b, _ = elements_of(op)
    if a is not b and not (is_float_of(a, 8) and is_float_of(b, 8)):
        raise Invalid("expected source operands to have the same element type")


def _check_twice_as_dense(op: Signature) -> None:
    sparse, dense, _ = _lengths(op)
    if dense != 2 * sparse:
        raise Invalid(
            "expected dense source operand to have exactly double the number of elements of the "
            "sparse source operand"
        )


def verify_mfma(op: Signature) -> None:
    a, b, c = elements_of(op)
    length, other_length, _ = _lengths(op)
    if not is_float_of(a, *SMALL):
        if op.type_of("sourceA") is not op.type_of("sourceB"):
            raise Invalid("expected both non-small-float source operand types to match exactly")
    elif not is_float_of(b, *SMALL):
        raise Invalid("expected both source operands to have small-float elements if one does")
    elif length != other_length:
        raise Invalid("expected both small-float source vectors to have the same length")
    if a in (I32, I64):  # packed bytes
        length = bit_width(a) // 8
    _check_shares(op, length, CDNA_WAVE, op.get("blocks"))
    if c is F64 and op.get("blgp") != "none":
        raise Invalid("double-precision ops do not support permuting lanes of B")
    if c is F64 and op.get("cbsz"):
        raise Invalid("double-precision ops do not support permuting lanes of A")
    if op.get("abid") % (1 << 32) >> op.get("cbsz") % 32:
        raise Invalid("block ID for permuting A (abid) must be below 2 ** cbsz")
    if c is not F64 and any(op.get(f"negate{matrix}") for matrix in "ABC"):
        raise Invalid("negation flags only available for double-precision operations")


def verify_sparse_mfma(op: Signature) -> None:
    _check_twice_as_dense(op)
    _check_same_source_elements(op)
    # The index word holds as many sets of indices as fit, and `abid` picks one.
    is_wide = op.get("m") * op.get("k") * bit_width(elements_of(op)[0]) > 16 * 32 * 16
    sets = (4 if bit_width(elements_of(op)[0]) == 16 else 2) // (2 if is_wide else 1)
    indices, cbsz, abid = op.type_of("sparseIdx"), op.get("cbsz"), op.get("abid")
    if sets == 1:
        if cbsz or abid:
            field = "CBSZ" if cbsz else "ABID"
            raise Invalid(f"{field} must be 0 for this variant (field is ignored by hardware)")
        if indices is not I32:
            raise Invalid(
                "expected i32 sparse indices for this variant (no internal set structure), "
                f"but got '{indices}'"
            )
    else:
        if cbsz == 0 and not 0 <= abid < sets:
            raise Invalid(f"ABID must be in [0, {sets - 1}] for this variant")
        expected = vector(sets, I8 if sets == 4 else I16)
        if indices is not expected:
            raise Invalid(
                f"expected {expected} sparse indices for this variant, but got '{indices}'"
            )
    _check_shares(op, _lengths(op)[1], CDNA_WAVE)


def verify_wmma(op: Signature) -> None:
    a, b, c = elements_of(op)
    first, second = op.type_of("sourceA"), op.type_of("sourceB")
    if lane_count(first) != lane_count(second):
        raise Invalid(f"source vectors have different lengths: '{first}' vs. '{second}'")
    is_float = isinstance(c, FloatType)
    if isinstance(a, FloatType) != is_float:
        kind = "float" if is_float else "int"
        raise Invalid(f"expected {kind} sources with {kind} destination")
    if a is not b and not is_float_of(a, 8):
        raise Invalid(
            "source element types must match (except for fp8/bf8) "
            f"but have '{first}' and '{second}'"
        )
    if is_float and op.get("clamp"):
        raise Invalid("clamp flag is not supported for float types")
    if is_float and (op.get("unsignedA") or op.get("unsignedB")):
        raise Invalid("unsigned flags are not supported for float types")


def verify_sparse_wmma(op: Signature) -> None:
    a, _, c = elements_of(op)
    sparse, dense, _ = _lengths(op)
    if isinstance(a, FloatType) != isinstance(c, FloatType):
        raise Invalid(
            "source operand and destination operands must all be either integer or float types"
        )
    # There a lane's part of A is half a word, and is padded to a whole one.
    if a is I4 and op.get("k") == 32 and op.get("wave64"):
        if sparse != dense:
            raise Invalid(
                "expected dense source operand to have exactly the same the number of elements"
            )
    else:
        _check_twice_as_dense(op)
    _check_same_source_elements(op)
    _check_shares(op, dense, 64 if op.get("wave64") else 32)


def verify_scaled_wmma(op: Signature) -> None:
    m = op.get("m")
    length_a, length_b, length_c = _lengths(op)
    if length_c != m // 2:
        raise Invalid(f"expected output vector of length {m // 2} but got {length_c}")
    for name, length, share in (("sourceA", length_a, 4 * m), ("sourceB", length_b, 64)):
        if length != share:
            raise Invalid(f"for {m}x16x128, {name} must have {share} elements but got {length}")
    if m == 32 and op.get("a_first_scale_lane"):
        raise Invalid("for 32x16x128, a_first_scale_lane must be 0")
    if lane_count(op.type_of("scaleA")) != lane_count(op.type_of("scaleB")):
        raise Invalid("scaleA and scaleB must have equal vector length")
    a, b, _ = elements_of(op)
    scale_a, scale_b = op.type_of("scaleA").element, op.type_of("scaleB").element
    # Only a 4-bit matrix may have E4M3 scales, and two of those must agree.
    misfit = (scale_a is FP8 and a is not FP4) or (scale_b is FP8 and b is not FP4)
    if misfit or (a is FP4 and b is FP4 and scale_a is not scale_b):
        raise Invalid(
            f"invalid combination of matrix and scale types: sourceA='{a}', scaleA='{scale_a}', "
            f"sourceB='{b}', scaleB='{scale_b}'"
        )


def verify_dot(op: Signature) -> None:
    _check_same_source_elements(op)
    a, _, c = elements_of(op)
    unsigned = (op.get("unsignedA"), op.get("unsignedB"))
    if not isinstance(a, FloatType):
        sources, accumulators = "integer", ["i32"]
    elif any(unsigned):
        raise Invalid("unsignedA/unsignedB are only valid for integer source types")
    elif a in (F16, BF16):
        sources, accumulators = a.name, ["f32", a.name]
    else:
        sources, accumulators = "fp8", ["f32"]
    if str(c) not in accumulators:
        raise Invalid(f"expected {' or '.join(accumulators)} accumulator for {sources} sources")
    if a is I16 and unsigned[0] != unsigned[1]:
        raise Invalid("mixed-sign dot is not supported for 16-bit integer sources")
    if op.get("clamp") and (sources == "fp8" or c not in (F32, I32)):
        raise Invalid("clamp is not supported for this (source, accumulator) combination")
