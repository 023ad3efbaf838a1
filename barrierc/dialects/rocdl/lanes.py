"""Ops that exchange values between the lanes of a wave.

What they give depends on which lanes are active, so they stay put.
"""

from barrierc.dialects.llvm.attributes import PARAMETER_ATTRIBUTES
from barrierc.dialects.llvm.types import LLVM_TYPE, StructType, struct
from barrierc.dialects.rocdl.availability import (
    ALL,
    GFX800_UP,
    GFX950,
    GFX950_OR_1250_UP,
    GFX1000_UP,
    GFX1200_UP,
    TypeRule,
)
from barrierc.dialects.rocdl.intrinsics import Fields, intrinsic, listed
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.types import I1, I32, I64, integer
from barrierc.ir.constraints import SIGNLESS_INTEGER, Constraint, exactly
from barrierc.ir.declaration import PURE
from barrierc.ir.interfaces import CROSS_LANE
from barrierc.ir.signature import Signature
from barrierc.ir.traits import SameType
from barrierc.syntax import kinds
from barrierc.syntax.formats.terms import Stripped

CONTROLS: Fields = {"fi": kinds.I1, "boundControl": kinds.I1}
_PAIR = struct([I32, I32])
PAIR = Constraint(
    "LLVM dialect-compatible struct of 32-bit signless integerand32-bit signless integer",
    lambda type: type is _PAIR,
    _PAIR,
    notation=Stripped(StructType),
)


def _signature(operands: str) -> str:
    types = " `,` ".join(f"type(${name})" for name in operands.split())
    return f"`:` `(` {types} `)` `->` type($res)"


for half, lanes in (("lo", "0 to 31"), ("hi", "32 to 63")):
    intrinsic(
        f"mbcnt.{half}",
        f"Add to `in1` the set bits of `in0` that stand for earlier lanes among {lanes}.",
        ALL,
        f"$in0 `,` $in1 attr-dict {_signature('in0 in1')}",
        {"in0": I32, "in1": I32},
        I32,
        effects=PURE,
        hints=PARAMETER_ATTRIBUTES,
    )

for name, summary, chips, operands, passed_as in (
    (
        "ds_swizzle",
        "Read the lane that a fixed pattern picks.",
        ALL,
        "src offset",
        {"offset": "const"},
    ),
    ("ds_bpermute", "Read the lane whose number is `index` / 4.", GFX800_UP, "index src", None),
):
    format = f"{listed(operands)} attr-dict {_signature(operands)}"
    arguments: Fields = dict.fromkeys(operands.split(), I32)
    intrinsic(
        name, summary, chips, format, arguments, I32, passed_as=passed_as, traits=[CROSS_LANE]
    )


def _narrower_than_wave(chip: Chip, op: Signature) -> str:
    fits = op.type_of("res") in (I64, integer(chip.lanes))
    return "" if fits else f"a wave has {chip.lanes} lanes, and each needs a bit"


intrinsic(
    "ballot",
    "Gather one bit from each lane.",
    ALL,
    "$pred attr-dict `:` type($res)",
    {"pred": I1},
    LLVM_TYPE,
    overloads="res",
    constraints={"res": SIGNLESS_INTEGER},
    traits=[CROSS_LANE, TypeRule(_narrower_than_wave)],
)

intrinsic(
    "readfirstlane",
    "Read the first active lane.",
    ALL,
    "$src attr-dict `:` type($res)",
    {"src": LLVM_TYPE},
    LLVM_TYPE,
    overloads="res",
    traits=[SameType("res", "src"), CROSS_LANE],
)

intrinsic(
    "readlane",
    "Read one lane, the same for the whole wave.",
    ALL,
    f"$src0 `,` $src1 attr-dict {_signature('src0 src1')}",
    {"src0": LLVM_TYPE, "src1": I32},
    LLVM_TYPE,
    overloads="res",
    traits=[SameType("res", "src0"), CROSS_LANE],
)

_MASKS = dict.fromkeys(("dppCtrl", "rowMask", "bankMask"), kinds.I32)
intrinsic(
    "update.dpp",
    "Read the lane that a data-parallel pattern picks, or else keep `old`.",
    GFX800_UP,
    f"attr-dict $old `,` $src `with` {listed('dppCtrl rowMask bankMask boundCtrl')} `:` type($src)",
    {"old": LLVM_TYPE, "src": LLVM_TYPE, **_MASKS, "boundCtrl": kinds.I1},
    LLVM_TYPE,
    overloads="res",
    traits=[SameType("res", "src", "old"), CROSS_LANE],
)

intrinsic(
    "permlanex16",
    "Read a lane of the other row of 16, picked by a table in two words.",
    GFX1000_UP,
    f"attr-dict {listed('old src0 src1 src2 fi boundControl')} `:` type($src0) `,` type($src1)",
    {**dict.fromkeys(("old", "src0", "src1", "src2"), LLVM_TYPE), **CONTROLS},
    LLVM_TYPE,
    overloads="res",
    traits=[SameType("res", "old", "src0"), SameType("src1", "src2"), CROSS_LANE],
    constraints={"src1": exactly(I32)},
)

for name, summary, chips, operands, result in (
    ("permlane16.var", "Read a lane of this row of 16.", GFX1200_UP, "old src0 src1", I32),
    ("permlanex16.var", "Read a lane of the other row of 16.", GFX1200_UP, "old src0 src1", I32),
    ("permlane16.swap", "Swap odd and even rows of 16.", GFX950_OR_1250_UP, "old src", PAIR),
    ("permlane32.swap", "Swap the halves of a wave of 64.", GFX950, "old src", PAIR),
):
    arguments = {**dict.fromkeys(operands.split(), I32), **CONTROLS}
    format = f"attr-dict {listed(' '.join(arguments))} {_signature(operands)}"
    intrinsic(name, summary, chips, format, arguments, result, traits=[CROSS_LANE])
