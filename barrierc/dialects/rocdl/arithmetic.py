"""Hardware approximations of functions, and dot products within a lane."""

from barrierc.dialects.llvm.types import FLOATS, LLVM_FLOAT
from barrierc.dialects.rocdl.availability import (
    ALL,
    GFX1100_UP,
    GFX1250_UP,
    RDNA3_AND_4,
    RDNA4,
    Chips,
)
from barrierc.dialects.rocdl.intrinsics import OFF, Fields, intrinsic, packed
from barrierc.ir.builtin.types import BF16, F16, F32, I16, I32
from barrierc.ir.constraints import Constraint
from barrierc.ir.declaration import PURE
from barrierc.ir.terms import Type
from barrierc.ir.traits import SameType
from barrierc.semantics.operations import Computes

FUNCTIONS = {
    "sin": ("sin.turns", "the sine of a number of turns", ALL),
    "cos": ("cos.turns", "the cosine of a number of turns", ALL),
    "tanh": ("tanh", "the hyperbolic tangent", GFX1250_UP),
    "exp": ("exp", "the exponential", ALL),
    "exp2": ("exp2", "2 to a power", ALL),
    "log": ("log2", "the logarithm to base 2", ALL),
    "rcp": ("rcp", "the reciprocal", ALL),
    "sqrt": ("sqrt", "the square root", ALL),
    "rsq": ("rsqrt", "the reciprocal of the square root", ALL),
}
OTHER_CALLEES = {"exp": "llvm.exp"}  # llvm.amdgcn.exp is a shader's export instruction
for name, (operation, function, chips) in FUNCTIONS.items():
    intrinsic(
        name,
        f"Approximate {function}.",
        chips,
        "$arg type($arg) attr-dict `->` type($res)",
        {"arg": LLVM_FLOAT},
        LLVM_FLOAT,
        overloads="res",
        traits=[Computes(operation)],
        same_types=["arg res"],
        callee=OTHER_CALLEES.get(name, ""),
    )

intrinsic(
    "fmed3",
    "The median of three floats.",
    ALL,
    "$src0 `,` $src1 `,` $src2 attr-dict `:` type($res)",
    dict.fromkeys(("src0", "src1", "src2"), FLOATS),
    FLOATS,
    overloads="res",
    traits=[Computes("fmed3"), SameType("res", "src0", "src1", "src2")],
)

_FIRST_DOTS = "gfx906 gfx908 gfx90a gfx94x gfx950 gfx1011 gfx1012 gfx103x"
_UP_TO_RDNA2, _EVER_SINCE = Chips(_FIRST_DOTS), Chips(f"{_FIRST_DOTS} gfx1100+")
FP8_PAIRS = [(a, b) for a in ("fp8", "bf8") for b in ("fp8", "bf8")]

# The type of `a` and `b`, that of `c` and the result, the flags, and the chips.
DOTS: dict[str, tuple[Type | Constraint, Type, str, Chips]] = {
    "fdot2": (packed(2, F16), F32, "clamp", Chips(f"{_FIRST_DOTS} gfx11xx gfx120x")),
    "fdot2.f16.f16": (packed(2, F16), F16, "", RDNA3_AND_4),
    "fdot2.bf16.bf16": (packed(2, BF16), BF16, "", RDNA3_AND_4),
    "fdot2.f32.bf16": (packed(2, BF16), F32, "clamp", Chips("gfx950 gfx11xx gfx120x")),
    "sdot2": (packed(2, I16), I32, "clamp", _UP_TO_RDNA2),
    "udot2": (packed(2, I16), I32, "clamp", _UP_TO_RDNA2),
    "sdot4": (I32, I32, "clamp", _EVER_SINCE),
    "udot4": (I32, I32, "clamp", _EVER_SINCE),
    "sdot8": (I32, I32, "clamp", _EVER_SINCE),
    "udot8": (I32, I32, "clamp", _EVER_SINCE),
    "sudot4": (I32, I32, "signA signB clamp", GFX1100_UP),
    "sudot8": (I32, I32, "signA signB clamp", GFX1100_UP),
    **{f"dot4.f32.{a}.{b}": (I32, F32, "", RDNA4) for a, b in FP8_PAIRS},
}
for name, (source, accumulator, flags, chips) in DOTS.items():
    fields: Fields = {
        "a": source,
        "b": source,
        "c": accumulator,
        **dict.fromkeys(flags.split(), OFF),
    }
    order = ("signA", "a", "signB", "b", "c", "clamp")
    intrinsic(
        name,
        "Add the dot product of two packed vectors to an accumulator.",
        chips,
        "$a `,` $b `,` $c attr-dict `:` functional-type(operands, $res)",
        {field: fields[field] for field in order if field in fields},
        accumulator,
        effects=PURE,
    )
