"""Conversions to and from narrow floats, two or four at a time."""

from collections.abc import Mapping, Sequence

from barrierc.dialects.nvvm import nvvm, require, require_bare
from barrierc.dialects.nvvm.attributes import (
    OFF_BY_DEFAULT,
    ROUNDING,
    SATURATION,
    Fields,
    among,
    lanes,
)
from barrierc.dialects.nvvm.availability import (
    BLACKWELL,
    SM_80,
    SM_100,
    NvidiaAvailability,
    RequiresSM,
    RequiresSMBy,
)
from barrierc.hints import Any
from barrierc.ir.builtin.types import BF16, F16, F32, FLOAT_TYPES, I8, I16, I32
from barrierc.ir.constraints import Constraint, any_of, optional
from barrierc.ir.declaration import PURE, AttrConstraint, OpDef
from barrierc.ir.interfaces import COMPUTATION
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.syntax import kinds

E8M0 = FLOAT_TYPES["f8E8M0FNU"]
F4 = [FLOAT_TYPES["f4E2M1FN"]]
F6 = [FLOAT_TYPES["f6E2M3FN"], FLOAT_TYPES["f6E3M2FN"]]
F8 = [FLOAT_TYPES["f8E4M3FN"], FLOAT_TYPES["f8E5M2"]]

_BYTE_PAIR = lanes(I8, lengths=[2])
_PACKED = any_of(I16, _BYTE_PAIR)
_HALVES = {"f16x2": lanes(F16, lengths=[2]), "bf16x2": lanes(BF16, lengths=[2])}
_TWO_FLOATS = {"a": F32, "b": F32}
_SCALE = {"scaleFactor": optional(I16)}
_SCALE_FORMAT = "(`,` $scaleFactor^)?"
_SAT = {"sat": SATURATION.default("none")}
_MODES = {"rnd": ROUNDING.default("none"), **_SAT}

_STOCHASTIC = RequiresSM("100a 103a 107a", ptx=87)
_FROM_HALVES = RequiresSM("100f 110f 120f", ptx=91)
_TO_BFLOATS = RequiresSM("100f 110f 120f", ptx=92)
_FIXED_POINT = RequiresSM("100a 103a 107a 110a 120a 121a", ptx=91)
_SM_89 = RequiresSM("89", ptx=81)


def ptx_name(type: Type) -> str:
    """`f8E4M3FN` is `e4m3`."""
    return "u" * (type is E8M0) + str(type)[2:6].lower()


def _convert(
    name: str,
    operands: Fields,
    attributes: Mapping[str, AttrConstraint[Any]],
    result: Type | Constraint,
    needs: NvidiaAvailability,
    format: str,
    effects: int | None = None,
) -> OpDef:
    source, _, target = name.partition(".to.")
    return nvvm.op(
        f"convert.{name}",
        f"Convert {source} to {target}.",
        operands=operands,
        attributes={**attributes, "relu": OFF_BY_DEFAULT},
        results={"dst": result},
        traits=[needs, COMPUTATION],
        effects=effects,
        format=format,
    )


def _type_among(types: Sequence[Type]) -> AttrConstraint[Type]:
    return kinds.type_kind(any_of(*types))


def _listed(types: Sequence[Type]) -> str:
    names = [f"'{type}'" for type in types]
    if len(names) == 1:
        return f"{names[0]} type"
    return f"{', '.join(names[:-1])}{',' * (len(names) > 2)} and {names[-1]} types"


def _restrict(declared: OpDef, types: Sequence[Type], stop: str = ".") -> OpDef:
    """Limit `dstTy` in the verifier, where upstream does not do so by a constraint."""
    source, _, target = declared.name.removeprefix("nvvm.convert.").partition(".to.")

    @declared.verifier
    def verify_target_type(op: Signature) -> None:
        require(
            op.get("dstTy") in types,
            f"Only {_listed(types)} {'is' if len(types) == 1 else 'are'} supported for "
            f"conversions from {source} to {target}{stop}",
        )

    return declared


def _is_e8m0(op: Signature) -> bool:
    return op.get("dstTy" if "dstTy" in op.properties else "srcType") is E8M0


def _tf32_needs(op: Signature) -> RequiresSM:
    saturates = op.get("sat") == "satfinite"
    if op.get("rnd") == "rna":
        return RequiresSM("80", ptx=81) if saturates else SM_80
    return SM_100 if saturates else RequiresSM("90", ptx=78)


def _halves_needs(op: Signature) -> RequiresSM:
    if op.get("rnd") == "rs":
        return _STOCHASTIC
    return RequiresSM("80", ptx=81) if op.get("sat") == "satfinite" else SM_80


TO_TF32 = _convert(
    "float.to.tf32", {"src": F32}, _MODES, I32, RequiresSMBy(_tf32_needs), "$src attr-dict"
)

_ANY_TARGET = {"dstTy": kinds.TYPE}
_FROM_F32 = "$a `,` $b attr-dict `:` type($dst) `(` $dstTy `)`"
_restrict(_convert("f32x2.to.f4x2", _TWO_FLOATS, _ANY_TARGET, I8, BLACKWELL, _FROM_F32), F4)
_restrict(_convert("f32x2.to.f6x2", _TWO_FLOATS, _ANY_TARGET, _PACKED, BLACKWELL, _FROM_F32), F6)
F32_TO_F8 = _convert(
    "f32x2.to.f8x2",
    _TWO_FLOATS,
    {**_MODES, **_ANY_TARGET},
    _PACKED,
    _SM_89.but(BLACKWELL, where=_is_e8m0),
    _FROM_F32,
)
_restrict(F32_TO_F8, [*F8, E8M0], stop="")

for target, types, packed in (
    ("f4x4", F4, I16),
    ("f6x4", F6, lanes(I8, lengths=[4])),
    ("f8x4", F8, lanes(I8, lengths=[4])),
):
    declared = _convert(
        f"f32x4.to.{target}",
        {"src": lanes(F32, lengths=[4]), "rbits": I32},
        _ANY_TARGET,
        packed,
        _STOCHASTIC,
        "$src `,` $rbits attr-dict `:` type($src) `->` type($dst) `(` $dstTy `)`",
        PURE,
    )
    _restrict(declared, types)

_NARROWING = "$src attr-dict `:` type($src) `->` type($dst) `(` $dstTy `)`"
for halves, pair in _HALVES.items():
    for target, types, packed in (("f4x2", F4, I8), ("f6x2", F6, _PACKED)):
        narrow = {"dstTy": _type_among(types)}
        _convert(f"{halves}.to.{target}", {"src": pair}, narrow, packed, _FROM_HALVES, _NARROWING)
_restrict(
    _convert("f16x2.to.f8x2", {"src": _HALVES["f16x2"]}, _ANY_TARGET, _PACKED, _SM_89, _NARROWING),
    F8,
)
BF16_TO_F8 = _convert(
    "bf16x2.to.f8x2",
    {"src": _HALVES["bf16x2"]},
    {**_MODES, "dstTy": _type_among([E8M0, *F8])},
    _PACKED,
    _FROM_HALVES.but(BLACKWELL, where=_is_e8m0),
    _NARROWING,
)

_WIDENING = "attr-dict `:` type($src) `(` $srcType `)` `->` type($dst)"
for source, types, packed in (("f4x2", F4, I8), ("f6x2", F6, _BYTE_PAIR), ("f8x2", F8, _BYTE_PAIR)):
    _convert(
        f"{source}.to.f16x2",
        {"src": packed},
        {"srcType": _type_among(types)},
        _HALVES["f16x2"],
        _SM_89 if types is F8 else BLACKWELL,
        f"$src {_WIDENING}",
    )
    _convert(
        f"{source}.to.bf16x2",
        {"src": packed, **_SCALE},
        {
            "srcType": _type_among([E8M0, *F8] if types is F8 else types),
            "sat": among(SATURATION, "none satfinite").default("none"),
        },
        _HALVES["bf16x2"],
        _TO_BFLOATS.but(BLACKWELL, where=_is_e8m0),
        f"$src {_SCALE_FORMAT} {_WIDENING}",
    )

_SCALED = f"$src {_SCALE_FORMAT} attr-dict `:` type($src) `->` type($dst)"
_BFLOATS = _HALVES["bf16x2"]
_convert("bf16x2.to.s2f6x2", {"src": _BFLOATS, **_SCALE}, {}, _PACKED, _FIXED_POINT, _SCALED)
_convert("s2f6x2.to.bf16x2", {"src": _BYTE_PAIR, **_SCALE}, _SAT, _BFLOATS, _FIXED_POINT, _SCALED)
_convert(
    "f32x2.to.s2f6x2",
    {**_TWO_FLOATS, **_SCALE},
    {},
    _PACKED,
    _FIXED_POINT,
    f"$a `,` $b {_SCALE_FORMAT} attr-dict `:` type($dst)",
)


def verify_to_halves(op: Signature) -> None:
    rounding, target = op.get("rnd"), op.name.rpartition(".")[2]
    require(
        rounding in ("rn", "rz", "rs"),
        f"Only RN, RZ, and RS rounding modes are supported for conversions from f32x2 to {target}.",
    )
    if rounding == "rs":
        require(op.count("random_bits"), "random_bits is required for RS rounding mode.")
    else:
        require(
            not op.count("random_bits"), "random_bits not supported for RN and RZ rounding modes."
        )


for halves, pair in _HALVES.items():
    _convert(
        f"f32x2.to.{halves}",
        {"src_hi": F32, "src_lo": F32, "random_bits": optional(I32)},
        _MODES,
        pair,
        RequiresSMBy(_halves_needs),
        "$src_hi `,` $src_lo (`,` $random_bits^)? attr-dict `:` type($dst)",
        PURE,
    ).verifier(verify_to_halves)


@TO_TF32.verifier
def verify_to_tf32(op: Signature) -> None:
    rounding = op.get("rnd")
    require_bare(
        rounding in ("rn", "rz", "rna"),
        "Only {rn,rz,rna} rounding modes supported for ConvertFloatToTF32Op.",
    )
    rectifies = rounding == "rna" and op.get("relu")
    require_bare(not rectifies, "Relu not supported with rna rounding mode.")


@F32_TO_F8.verifier
@BF16_TO_F8.verifier
def verify_to_f8(op: Signature) -> None:
    types = _listed([E8M0] if _is_e8m0(op) else F8)
    scope = f"supported for conversions from {op.name.split('.')[2]} to {types}"
    if _is_e8m0(op):
        require(op.get("rnd") in ("rz", "rp"), f"Only RZ and RP rounding modes are {scope}")
        require(not op.get("relu"), f"relu not supported for conversions to {types}")
    else:
        require(op.get("rnd") == "rn", f"Only RN rounding mode is {scope}")
        require(op.get("sat") == "satfinite", f"Only SATFINITE saturation mode is {scope}")


@nvvm.ops["nvvm.convert.f8x2.to.bf16x2"].verifier
def verify_from_e8m0(op: Signature) -> None:
    if _is_e8m0(op):
        scope = f"supported for conversions from {_listed([E8M0])}"
        require(op.get("sat") == "none", f"Only NONE saturation mode is {scope}")
        require(not op.count("scaleFactor"), f"scaleFactor not {scope}")
        require(not op.get("relu"), f"relu not {scope}")
