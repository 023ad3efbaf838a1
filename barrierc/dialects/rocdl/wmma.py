"""The matrix instructions of gfx11 and later.

A name gives the accumulator's type, the shape MxNxK and the sources' types. How many elements a
lane holds depends on the chip and the wave size, so the intrinsics are overloaded.
"""

from barrierc.dialects.llvm.types import llvm_vector_of, scalar_or_vector_of
from barrierc.dialects.rocdl.arithmetic import FP8_PAIRS
from barrierc.dialects.rocdl.availability import GFX1250_UP, RDNA3_AND_4, RDNA4, Chips, TypeRule
from barrierc.dialects.rocdl.intrinsics import OFF, Fields, intrinsic, listed
from barrierc.dialects.rocdl.matrix_modes import C_MODIFIER, MATRIX_FORMAT, SCALE_FORMAT, SCALE_ROW
from barrierc.hardware.chip import Chip
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import element_of, total_bits
from barrierc.ir.builtin.types import BF16, F16, F32, I32, I64, bit_width
from barrierc.ir.constraints import ANY_INTEGER, Constraint, vector_of
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.interfaces import MATRIX_PRODUCT
from barrierc.ir.signature import Signature

FLAGS = dict.fromkeys(("signA", "signB", "clamp", "opsel", "reuseA", "reuseB"), OFF)
# These are spelled as `name = keyword`, in this order.
MODES: dict[str, AttrConstraint[Any]] = {
    "fmtA": MATRIX_FORMAT.default("fp8_e4m3"),
    "fmtB": MATRIX_FORMAT.default("fp8_e4m3"),
    "modC": C_MODIFIER.default("none"),
    "scaleAType": SCALE_ROW.default("row0"),
    "fmtScaleA": SCALE_FORMAT.default("e8"),
    "scaleBType": SCALE_ROW.default("row0"),
    "fmtScaleB": SCALE_FORMAT.default("e8"),
}

INTS, F16S, BF16S, F32S = [scalar_or_vector_of(each) for each in (ANY_INTEGER, F16, BF16, F32)]
INT_VECTOR, F16_VECTOR, F32_VECTOR = [llvm_vector_of(each) for each in (ANY_INTEGER, F16, F32)]
ANY_FORMAT = vector_of(I32, lengths=[8, 12, 16], fixed=True)  # 64 floats of 4, 6 or 8 bits

# Argument orders
PLAIN = "a b c"
HALF = "a b c opsel"
SIGNED = "signA a signB b c clamp"
MODIFIED = "a b modC c reuseA reuseB"
NEGATABLE = "false a false b modC:i16 c reuseA reuseB"  # MODIFIED, as LLVM 22 has it
SPARSE = "a b c index"
SPARSE_SIGNED = "signA a signB b c index clamp"
SPARSE_REUSED = "signA a signB b c index reuseA reuseB"
SCALES = "modC c scaleAType fmtScaleA scaleA scaleBType fmtScaleB scaleB reuseA reuseB"

# The names, with FP8 for each pair of 8-bit formats; the sources; the accumulator; the arguments.
FAMILIES: list[tuple[str, Constraint, Constraint, str, Chips]] = [
    ("wmma.f32.16x16x16.f16", F16S, F32S, PLAIN, RDNA3_AND_4),
    ("wmma.f32.16x16x16.bf16", INTS, F32S, PLAIN, RDNA3_AND_4),
    ("wmma.f16.16x16x16.f16", F16S, F16S, HALF, RDNA3_AND_4),
    ("wmma.bf16.16x16x16.bf16", INTS, INTS, HALF, RDNA3_AND_4),
    ("wmma.i32.16x16x16.iu8 wmma.i32.16x16x16.iu4", INTS, INTS, SIGNED, RDNA3_AND_4),
    ("wmma.f32.16x16x16.FP8", INTS, F32S, PLAIN, RDNA4),
    ("wmma.i32.16x16x32.iu4", INTS, INTS, SIGNED, RDNA4),
    ("wmma.f32.16x16x4.f32", F32S, F32S, MODIFIED, GFX1250_UP),
    ("wmma.f32.16x16x32.f16", F16S, F32S, MODIFIED, GFX1250_UP),
    ("wmma.f32.16x16x32.bf16 wmma.bf16f32.16x16x32.bf16", BF16S, F32S, MODIFIED, GFX1250_UP),
    ("wmma.f16.16x16x32.f16", F16S, F16S, MODIFIED, GFX1250_UP),
    ("wmma.bf16.16x16x32.bf16", BF16S, BF16S, MODIFIED, GFX1250_UP),
    ("wmma.f32.16x16x64.FP8 wmma.f32.16x16x128.FP8", INTS, F32S, MODIFIED, GFX1250_UP),
    ("wmma.f16.16x16x64.FP8 wmma.f16.16x16x128.FP8", INTS, F16S, MODIFIED, GFX1250_UP),
    ("wmma.i32.16x16x64.iu8", INTS, INTS, "signA a signB b c reuseA reuseB clamp", GFX1250_UP),
    ("wmma.scale.f32.16x16x128.f8f6f4", INTS, F32S, f"fmtA a fmtB b {SCALES}", GFX1250_UP),
    ("wmma.scale16.f32.16x16x128.f8f6f4", INTS, F32S, f"fmtA a fmtB b {SCALES}", GFX1250_UP),
    ("wmma.scale.f32.32x16x128.f4", INTS, F32S, f"a b {SCALES}", GFX1250_UP),
    ("wmma.scale16.f32.32x16x128.f4", INTS, F32S, f"a b {SCALES}", GFX1250_UP),
    ("swmmac.f32.16x16x32.f16", F16_VECTOR, F32_VECTOR, SPARSE, RDNA4),
    ("swmmac.f32.16x16x32.bf16", INT_VECTOR, F32_VECTOR, SPARSE, RDNA4),
    ("swmmac.f16.16x16x32.f16", F16_VECTOR, F16_VECTOR, SPARSE, RDNA4),
    ("swmmac.bf16.16x16x32.bf16", INT_VECTOR, INT_VECTOR, SPARSE, RDNA4),
    ("swmmac.f32.16x16x32.FP8", INTS, F32S, SPARSE, RDNA4),
    ("swmmac.i32.16x16x32.iu8", INTS, INTS, SPARSE_SIGNED, RDNA4),
    ("swmmac.i32.16x16x32.iu4 swmmac.i32.16x16x64.iu4", INTS, INTS, SPARSE_SIGNED, RDNA4),
    ("swmmac.f32.16x16x64.f16", F16S, F32S, SPARSE_REUSED, GFX1250_UP),
    ("swmmac.f32.16x16x64.bf16", BF16S, F32S, SPARSE_REUSED, GFX1250_UP),
    ("swmmac.f16.16x16x64.f16", F16S, F16S, SPARSE_REUSED, GFX1250_UP),
    ("swmmac.bf16.16x16x64.bf16", BF16S, BF16S, SPARSE_REUSED, GFX1250_UP),
    ("swmmac.bf16f32.16x16x64.bf16", BF16S, BF16S, SPARSE_REUSED, GFX1250_UP),
    ("swmmac.f32.16x16x128.FP8", INTS, F32S, f"{SPARSE} reuseA reuseB", GFX1250_UP),
    ("swmmac.f16.16x16x128.FP8", INTS, F16S, f"{SPARSE} reuseA reuseB", GFX1250_UP),
    ("swmmac.i32.16x16x128.iu8", INTS, INTS, f"{SPARSE_REUSED} clamp", GFX1250_UP),
]


SOURCE_BITS = {"f32": 32, "f16": 16, "bf16": 16, "iu4": 4}  # any other has 8


def _fragment_rule(name: str) -> TypeRule:
    """The lanes share each matrix, but on RDNA 3 each holds a whole row of the sources."""
    _, _, shape, source = name.split(".")
    row_bits = int(shape.rpartition("x")[2]) * SOURCE_BITS.get(source, 8)

    def unmet(chip: Chip, op: Signature) -> str:
        is_rdna3 = chip.is_before("gfx1170")
        sum_bits = 32 if is_rdna3 else bit_width(element_of(op.type_of("c")))
        wanted = {
            "a": row_bits if is_rdna3 else max(16 * row_bits // chip.lanes, 32),
            "c": 16 * 16 * sum_bits // chip.lanes,
        }
        for field, bits in wanted.items():
            if total_bits(op.type_of(field)) != bits:
                stated = f"'{op.type_of(field)}'"
                return f"each of {chip.lanes} lanes holds {bits} bits of '{field}', not a {stated}"
        return ""

    return TypeRule(unmet)


def _declare(
    name: str, source: Constraint, accumulator: Constraint, order: str, chips: Chips
) -> None:
    scale = I64 if ".scale16." in name else I32
    values: Fields = {"a": source, "b": source, "c": accumulator, "index": I32}
    values = {**values, "scaleA": scale, "scaleB": scale}
    fields: Fields = {**values, **FLAGS, **MODES}
    arguments = {field: fields[field] for field in order.split()}

    summary = "Compute a * b + c across the wave"
    result, overloads, same_types = accumulator, "res a", ["a b", "c res"]
    if "index" in arguments:
        summary += ", where a holds two of every four elements"
        overloads, same_types = "res a b index", ["c res"]
    elif "scaleA" in arguments:
        summary += ", on scaled small floats"
        overloads, same_types = "res a b", ["c res"]
    elif ".bf16f32." in name:
        summary += ", rounding the f32 sum to bf16"
        result, overloads, same_types = BF16S, "res a c", ["a b"]

    is_plain = arguments.keys().isdisjoint(("index", "scaleA"))
    operands = listed(" ".join(field for field in values if field in arguments))
    modes = " ".join(f"`,` `{mode}` `=` ${mode}" for mode in MODES if mode in arguments)
    intrinsic(
        name,
        summary + ".",
        chips,
        f"{operands} {modes} attr-dict `:` functional-type(operands, $res)",
        arguments,
        result,
        overloads=overloads,
        same_types=same_types,
        constraints=dict.fromkeys(("a", "b"), ANY_FORMAT) if "fmtA" in arguments else None,
        passed_as={"modC": "i16"},
        released=NEGATABLE if order is MODIFIED and source is not INTS else "",
        traits=[MATRIX_PRODUCT, *([_fragment_rule(name)] if is_plain else [])],
    )


for names, source, accumulator, order, chips in FAMILIES:
    for name in names.split():
        joint = "_" if name.startswith("wmma") else "."
        for each in dict.fromkeys(name.replace("FP8", a + joint + b) for a, b in FP8_PAIRS):
            _declare(each, source, accumulator, order, chips)
