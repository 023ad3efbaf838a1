"""Arithmetic with PTX's rounding, flushing and saturation, dot products and byte permutes."""

from collections.abc import Mapping

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.nvvm import nvvm, require, require_bare
from barrierc.dialects.nvvm.attributes import (
    OFF_BY_DEFAULT,
    ROUNDING,
    SATURATION,
    among,
    enum,
    lanes,
)
from barrierc.dialects.nvvm.availability import (
    ANY_CHIP,
    SM_80,
    NvidiaAvailability,
    RequiresSM,
    RequiresSMBy,
)
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I8, I16, I32
from barrierc.ir.constraints import Constraint, any_of, optional
from barrierc.ir.declaration import PURE, AttrConstraint, OpDef
from barrierc.ir.interfaces import COMPUTATION
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import SAME_OPERANDS_AND_RESULT_TYPE
from barrierc.semantics.operations import Computes
from barrierc.syntax import kinds

_FLOATS = (F16, BF16, F32, F64)
_FLOAT_OR_PAIR = any_of(*_FLOATS, lanes(*_FLOATS, lengths=[2]))
_WIDE_FLOAT = any_of(F32, F64)
_IEEE_ROUNDING = among(ROUNDING, "none rm rn rp rz")
_FTZ = {"ftz": OFF_BY_DEFAULT}
_CLAMPED = {"sat": among(SATURATION, "none sat").default("none"), **_FTZ}
_SM_53 = RequiresSM("53", ptx=60)
# Where it is not the op's own name.
_OPERATIONS = {"addf": "fadd", "subf": "fsub", "divf": "fdiv", "sqrt.approx": "sqrt", "ex2": "exp2"}


def _float_op(
    name: str,
    summary: str,
    operands: str,
    type: Type | Constraint,
    attributes: Mapping[str, AttrConstraint[Any]],
    needs: NvidiaAvailability = ANY_CHIP,
) -> OpDef:
    fields = operands.split()
    return nvvm.op(
        name,
        summary,
        operands=dict.fromkeys(fields, type),
        attributes=attributes,
        results={"res": type},
        traits=[
            Computes(_OPERATIONS.get(name, name), modifiers=list(attributes)),
            needs,
            SAME_OPERANDS_AND_RESULT_TYPE,
        ],
        format=" `,` ".join(f"${field}" for field in fields) + " attr-dict `:` type($res)",
    )


def _element(op: Signature) -> Type:
    return element_of(op.result_types[0])


def _fma_needs(op: Signature) -> RequiresSM:
    if op.get("oob"):
        return RequiresSM("90", ptx=81)
    if op.get("relu") or _element(op) is BF16:
        return SM_80
    return _SM_53 if _element(op) is F16 else ANY_CHIP


_SUM = {"rnd": _IEEE_ROUNDING.default("none"), **_CLAMPED}
_SUM_NEEDS = ANY_CHIP.but(_SM_53, where=lambda op: _element(op) is F16 and op.get("sat") == "sat")
ADD = _float_op("addf", "Add floats.", "lhs rhs", _FLOAT_OR_PAIR, _SUM, _SUM_NEEDS)
SUBTRACT = _float_op("subf", "Subtract floats.", "lhs rhs", _FLOAT_OR_PAIR, _SUM, _SUM_NEEDS)
FMA = _float_op(
    "fma",
    "Multiply and add, rounding once.",
    "a b c",
    _FLOAT_OR_PAIR,
    {"rnd": _IEEE_ROUNDING, **_CLAMPED, "relu": OFF_BY_DEFAULT, "oob": OFF_BY_DEFAULT},
    RequiresSMBy(_fma_needs),
)
DIVIDE = _float_op(
    "divf",
    "Divide floats, exactly rounded or approximately.",
    "lhs rhs",
    _WIDE_FLOAT,
    {"rnd": _SUM["rnd"], **_FTZ, "approx": OFF_BY_DEFAULT, "full": OFF_BY_DEFAULT},
)
SQRT = _float_op(
    "sqrt", "Take a rounded square root.", "src", _WIDE_FLOAT, {"rnd": _IEEE_ROUNDING, **_FTZ}
)
_float_op("rsqrt", "Approximate one over a square root.", "src", _WIDE_FLOAT, _FTZ)
for name, what in {
    "sqrt.approx": "a square root",
    "sin": "a sine",
    "cos": "a cosine",
    "log2": "a logarithm to base 2",
    "ex2": "a power of 2",
}.items():
    _float_op(name, f"Approximate {what}.", "src", F32, _FTZ)

nvvm.op(
    "rcp.approx.ftz.f",
    "Approximate a reciprocal, flushing subnormals to zero.",
    operands={"arg": F32},
    results={"res": F32},
    traits=[Computes("rcp"), ANY_CHIP, Intrinsic("llvm.nvvm.rcp.approx.ftz.f")],
    format="$arg attr-dict `:` type($res)",
)
PERMUTE = nvvm.op(
    "prmt",
    "Pick four bytes from one or two words.",
    operands={"lo": I32, "hi": optional(I32), "selector": I32},
    attributes={
        "mode": enum("permute_mode", "NVVM permute mode", "default f4e b4e rc8 ecl ecr rc16")
    },
    results={"res": I32},
    traits=[ANY_CHIP],
    effects=PURE,
    format="$mode $selector `,` $lo (`,` $hi^)? attr-dict `:` type($res)",
)

_SIGN = enum("dot_accumulate_type", "NVVM DotAccumulateType", "signed unsigned")
for ways, element, half in ((4, I8, {}), (2, I16, {"b_hi": kinds.BOOL})):
    nvvm.op(
        f"dot.accumulate.{ways}way",
        f"Add the dot product of {ways} pairs of small integers to a word.",
        operands={
            "a": lanes(element, lengths=[ways]),
            "b": lanes(I8, lengths=[4]),
            "c": I32,
        },
        attributes={"a_type": _SIGN, "b_type": _SIGN, **half},
        results={"res": I32},
        traits=[RequiresSM("61", ptx=60), COMPUTATION],
        format="$a $a_type `,` $b $b_type `,` $c attr-dict `:` type($a) `,` type($b)",
    )


def _verify_modes(op: Signature, suffix: str, f64: str) -> None:
    element, modified = _element(op), op.get("ftz") or op.get("sat") != "none"
    require(not (modified and element is F64), f"FTZ and saturation are not supported for {f64}")
    if element in (F16, BF16):
        types = f"{element} and vector<2x{element}>{suffix}"
        require(op.get("rnd") in ("none", "rn"), f"only RN rounding mode is supported for {types}")
        require(element is F16 or not modified, f"FTZ and saturation are not supported for {types}")


@ADD.verifier
@SUBTRACT.verifier
def verify_sum(op: Signature) -> None:
    _verify_modes(op, " additions/subtractions", "additions/subtractions involving f64 type")
    require(
        not (_element(op) is F16 and op.get("ftz") and op.get("sat") == "none"),
        "FTZ with no saturation is not supported for f16 and vector<2xf16> additions/subtractions",
    )


@FMA.verifier
def verify_fma(op: Signature) -> None:
    relu, oob, saturates = op.get("relu"), op.get("oob"), op.get("sat") != "none"
    require(op.get("rnd") != "none", "rounding mode must be specified")
    require(not (relu and saturates), "relu and saturation are not supported together")
    require(
        not (oob and (saturates or op.get("ftz"))), "oob is not supported with saturation or FTZ"
    )
    require(
        _element(op) in (F16, BF16) or not (relu or oob),
        "relu and oob are only supported for f16 and bf16",
    )
    _verify_modes(op, "", "f64 type")


@DIVIDE.verifier
def verify_divide(op: Signature) -> None:
    require(not (op.get("approx") and op.get("full")), "'approx' and 'full' are mutually exclusive")
    if op.get("approx") or op.get("full"):
        require(_element(op) is F32, "'approx' and 'full' forms are f32-only")
        require(op.get("rnd") == "none", "'approx' and 'full' forms do not accept a rounding mode")
    else:
        _verify_rounded(op, " for the rounded divide")


@SQRT.verifier
def _verify_rounded(op: Signature, context: str = "") -> None:
    require(op.get("rnd") != "none", f"rounding mode cannot be None{context}")
    require(_element(op) is F32 or not op.get("ftz"), "FTZ is not supported for f64")


@PERMUTE.verifier
def verify_permute(op: Signature) -> None:
    mode = op.get("mode")
    if mode in ("default", "f4e", "b4e"):
        require_bare(op.count("hi"), f"mode '{mode}' requires 'hi' operand.")
    else:
        require_bare(not op.count("hi"), f"mode '{mode}' does not accept 'hi' operand.")
