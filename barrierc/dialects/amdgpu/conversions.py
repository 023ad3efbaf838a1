"""Conversions to and from 8-, 6- and 4-bit floats, a packed word at a time."""

from barrierc.dialects.amdgpu import amdgpu
from barrierc.dialects.amdgpu.elements import BF6, BF8, BF8_FNUZ, E8M0, FP4, FP6, FP8, FP8_FNUZ
from barrierc.dialects.rocdl.availability import GFX950, GFX1250_UP, WITH_FP8
from barrierc.dialects.rocdl.scale_places import ScalePlace
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import BF16, F16, F32, I32
from barrierc.ir.constraints import Constraint, any_of, constraint, optional, vector_of
from barrierc.ir.declaration import PURE, AttrConstraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import Check, Holds
from barrierc.syntax import kinds

WIDE = (F32, F16, BF16)
FP8_WORD = vector_of(FP8_FNUZ, BF8_FNUZ, FP8, BF8, lengths=[4], fixed=True)
SCALED_WORD = any_of(
    vector_of(BF8, FP8, lengths=[4], fixed=True), vector_of(FP4, lengths=[8], fixed=True)
)
_EIGHT_BITS = (BF8_FNUZ, FP8_FNUZ, BF8, FP8)
_INTO = "`into` ($existing^):(`undef`)?"
_TO = "`to` type($res) (`into` type($existing)^)?"


def up_to(most: int) -> AttrConstraint[int]:
    return kinds.non_negative(kinds.I32).where(
        lambda value: value <= most, f"whose maximum value is {most}"
    )


def _check_existing(op: Signature) -> None:
    if op.type_of("existing") not in (None, op.type_of("res")):
        raise Invalid("existing values must have same type as result")


FILLS_EXISTING = Check(_check_existing)

amdgpu.op(
    "ext_packed_fp8",
    "Widen one element, or one pair, of up to four 8-bit floats.",
    operands={"source": any_of(*_EIGHT_BITS, vector_of(*_EIGHT_BITS, lengths=range(1, 5)))},
    attributes={"index": up_to(3)},
    results={"res": any_of(F32, vector_of(F32, lengths=[2], fixed=True))},
    traits=[WITH_FP8],
    effects=PURE,
    format="attr-dict $source `[` $index `]` `:` type($source) `to` type($res)",
)

amdgpu.op(
    "packed_trunc_2xfp8",
    "Round two floats to 8 bits, into one half of a packed word.",
    operands={"sourceA": F32, "sourceB": optional(F32), "existing": optional(FP8_WORD)},
    attributes={"wordIndex": up_to(1)},
    results={"res": FP8_WORD},
    traits=[FILLS_EXISTING, WITH_FP8],
    effects=PURE,
    format=f"""attr-dict $sourceA `,` ($sourceB^):(`undef`)? {_INTO} `[` `word` $wordIndex `]`
        `:` type($sourceA) {_TO}""",
)

amdgpu.op(
    "packed_stoch_round_fp8",
    "Round a float to 8 bits stochastically, into one byte of a packed word.",
    operands={"source": F32, "stochiasticParam": I32, "existing": optional(FP8_WORD)},
    attributes={"storeIndex": up_to(3)},
    results={"res": FP8_WORD},
    traits=[FILLS_EXISTING, WITH_FP8],
    effects=PURE,
    format=f"""attr-dict $source `+` $stochiasticParam {_INTO} `[` $storeIndex `]`
        `:` type($source) {_TO}""",
)

amdgpu.op(
    "scaled_ext_packed",
    "Widen one pair of a packed word, and multiply it by a scale.",
    operands={
        "source": any_of(
            vector_of(BF8, FP8, lengths=range(1, 5)), vector_of(FP4, lengths=range(1, 9))
        ),
        "scale": F32,
    },
    attributes={"index": up_to(7)},
    results={"res": any_of(*[vector_of(each, lengths=[2], fixed=True) for each in WIDE])},
    traits=[GFX950],
    effects=PURE,
    format="attr-dict $source `[` $index `]` `,` $scale `:` type($source) `to` type($res)",
)

amdgpu.op(
    "packed_scaled_trunc",
    "Divide one or two floats by a scale, and round them into one pair of a packed word.",
    operands={
        "source": vector_of(*WIDE, lengths=[1, 2]),
        "scale": F32,
        "existing": optional(SCALED_WORD),
    },
    attributes={"index": up_to(7)},
    results={"res": SCALED_WORD},
    traits=[FILLS_EXISTING, GFX950],
    effects=PURE,
    format=f"attr-dict $source {_INTO} `[` $index `]` `,` $scale `:` type($source) {_TO}",
)


def _shaped(count: int, *elements: Type) -> Constraint:
    return any_of(
        *[
            constraint(vector(count, each)).called(
                f"vector<{count}x{str(each).upper()}> of {constraint(each).summary} values"
            )
            for each in elements
        ]
    )


WIDEN_MATRIX = amdgpu.op(
    "scaled_ext_packed_matrix",
    "Widen a lane's part of a matrix, and multiply each block by a scale held in another lane.",
    operands={
        "source": any_of(_shaped(8, FP4, FP8, BF8), _shaped(16, FP6, BF6)),
        "scale": _shaped(4, E8M0),
    },
    attributes={
        "blockSize": kinds.one_of(kinds.I32, 16, 32),
        "firstScaleLane": kinds.one_of(kinds.I32, 0, 16),
        "firstScaleByte": kinds.in_range(kinds.I32, 0, 3),
    },
    results={"res": any_of(_shaped(8, *WIDE), _shaped(16, *WIDE))},
    traits=[
        Holds(
            "all of {source, res} have same shape",
            lambda op: op.type_of("source").shape == op.type_of("res").shape,
        ),
        GFX1250_UP,
    ],
    effects=PURE,
    format="""attr-dict $source `scale` `(` $scale `)` `blockSize` `(` $blockSize `)`
        `firstScaleLane` `(` $firstScaleLane `)` `firstScaleByte` `(` $firstScaleByte `)`
        `:` type($source) `,` type($scale) `->` type($res)""",
)


def scale_place(op: Signature) -> ScalePlace:
    return ScalePlace(op.get("blockSize"), op.get("firstScaleLane"), op.get("firstScaleByte"))


@WIDEN_MATRIX.verifier
def verify_scale_position(op: Signature) -> None:
    block, lane, byte = scale_place(op)
    if op.type_of("source").element.width < 8:
        other = block // 16
        if byte not in (0, other):
            raise Invalid(
                f"blockSize of {block} can only have firstScaleByte be 0 or {other} for f4 and f6."
            )
    elif block == 16 and (lane, byte) not in ((0, 0), (16, 2)):
        raise Invalid(
            "blockSize of 16 can only have (firstScaleLane, firstScaleByte) be (0, 0) or (16, 2) "
            "for f8."
        )
