"""The matrix instructions of CDNA chips, on waves of 64 lanes.

A name gives the accumulator's type, the shape MxNxK and the sources' types.
"""

from functools import partial

from barrierc.dialects.llvm.types import llvm_vector_of
from barrierc.dialects.rocdl.arithmetic import FP8_PAIRS
from barrierc.dialects.rocdl.availability import CDNA, CDNA3_UP, GFX950, Chips
from barrierc.dialects.rocdl.intrinsics import Fields, intrinsic, listed, packed
from barrierc.dialects.rocdl.matrix_modes import B_PERMUTATION, MATRIX_FORMAT, NEGATION
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I16, I32, I64
from barrierc.ir.constraints import Constraint
from barrierc.ir.interfaces import MATRIX_PRODUCT
from barrierc.ir.terms import Type
from barrierc.syntax import kinds

WAVE_SIZE = 64
CDNA1_AND_2 = Chips("gfx908 gfx90a")
CDNA2_UP = Chips("gfx90a gfx94x gfx950")
FP8 = " ".join(f".{a}.{b}" for a, b in FP8_PAIRS)
BROADCAST: Fields = {"cbsz": kinds.I32, "abid": kinds.I32}

# The accumulator's element, the suffixes, the shapes, a lane's part of A or B, and the chips.
# `32x32x1*2` works on two blocks at once.
DENSE: list[tuple[Type, str, str, int, Type, Chips]] = [
    (F32, "f32", "32x32x1*2 16x16x1*4 4x4x1*16 32x32x2 16x16x4", 1, F32, CDNA),
    (F32, "f16", "32x32x4*2 16x16x4*4 4x4x4*16 32x32x8 16x16x16", 4, F16, CDNA),
    (I32, "i8", "32x32x4*2 16x16x4*4 4x4x4*16", 1, I32, CDNA),
    (I32, "i8", "32x32x8 16x16x16", 1, I32, CDNA1_AND_2),
    (F32, "bf16", "32x32x2*2 16x16x2*4 4x4x2*16 32x32x4 16x16x8", 2, I16, CDNA1_AND_2),
    (F32, "bf16.1k", "32x32x4*2 16x16x4*4 4x4x4*16 32x32x8 16x16x16", 4, I16, CDNA2_UP),
    (F64, "f64", "16x16x4 4x4x4*4", 1, F64, CDNA2_UP),
    (I32, ".i8", "16x16x32 32x32x16", 1, I64, CDNA3_UP),
    (F32, ".xf32", "16x16x8 32x32x4", 2, F32, Chips("gfx94x")),
    (F32, FP8, "16x16x32 32x32x16", 1, I64, CDNA3_UP),
    (F32, ".f16", "16x16x32 32x32x16", 8, F16, GFX950),
    (F32, ".bf16", "16x16x32 32x32x16", 8, BF16, GFX950),
    (I32, ".i8", "16x16x64 32x32x32", 4, I32, GFX950),
]
# Likewise, with a lane's part of the sparse A. Its part of B is twice that.
SPARSE: list[tuple[Type, str, str, int, Type, Chips]] = [
    (F32, ".f16", "16x16x32 32x32x16", 4, F16, CDNA3_UP),
    (F32, ".bf16", "16x16x32 32x32x16", 4, I16, CDNA3_UP),
    (I32, ".i8", "16x16x64 32x32x32", 2, I32, CDNA3_UP),
    (F32, FP8, "16x16x64 32x32x32", 2, I32, CDNA3_UP),
    (F32, ".f16", "16x16x64 32x32x32", 8, F16, GFX950),
    (F32, ".bf16", "16x16x64 32x32x32", 8, BF16, GFX950),
    (I32, ".i8", "16x16x128 32x32x64", 4, I32, GFX950),
    (F32, FP8, "16x16x128 32x32x64", 4, I32, GFX950),
]


def _variants(element: Type, suffixes: str, shapes: str) -> list[tuple[str, Constraint]]:
    """For each op of a row, its name without the family, and a lane's part of the accumulator."""
    variants = []
    for entry in shapes.split():
        shape, _, blocks = entry.partition("*")
        m, n, _ = shape.split("x")
        accumulator = packed(int(m) * int(n) * int(blocks or 1) // WAVE_SIZE, element)
        variants += [(f"{element}.{shape}{suffix}", accumulator) for suffix in suffixes.split()]
    return variants


def _format(arguments: Fields) -> str:
    return f"{listed(' '.join(arguments))} attr-dict `:` functional-type(operands, $res)"


_product = partial(intrinsic, traits=[MATRIX_PRODUCT])

for element, suffixes, shapes, count, part, chips in DENSE:
    source = packed(count, part)
    lanes = NEGATION if element is F64 else B_PERMUTATION
    for name, accumulator in _variants(element, suffixes, shapes):
        arguments: Fields = {"a": source, "b": source, "c": accumulator, **BROADCAST, "blgp": lanes}
        summary = "Compute a * b + c across the wave."
        _product(f"mfma.{name}", summary, chips, _format(arguments), arguments, accumulator)

for element, suffixes, shapes, count, part, chips in SPARSE:
    sources: Fields = {"a": packed(count, part), "b": packed(2 * count, part)}
    for name, accumulator in _variants(element, suffixes, shapes):
        arguments = {**sources, "c": accumulator, "index": I32, **BROADCAST}
        summary = "Compute a * b + c across the wave, where a holds two of every four elements."
        _product(f"smfmac.{name}", summary, chips, _format(arguments), arguments, accumulator)

arguments = {
    **dict.fromkeys(("a", "b"), llvm_vector_of(I32)),
    "c": llvm_vector_of(F32),
    **dict.fromkeys(("cbsz", "blgp"), MATRIX_FORMAT),
    "opselA": kinds.I32,
    "scaleA": I32,
    "opselB": kinds.I32,
    "scaleB": I32,
}
for name, accumulator in _variants(F32, ".f8f6f4", "16x16x128 32x32x64"):
    intrinsic(
        f"mfma.scale.{name}",
        "Compute a * b + c across the wave, on scaled 8-, 6- or 4-bit floats.",
        GFX950,
        _format(arguments),
        arguments,
        llvm_vector_of(F32),
        overloads="a b",
        returns=accumulator.only,
        same_types=["c res"],
        traits=[MATRIX_PRODUCT],
    )
