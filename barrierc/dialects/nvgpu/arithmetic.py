"""Reciprocals, and conversions between floats by the hardware's instructions for pairs."""

from barrierc.dialects.nvgpu import nvgpu
from barrierc.dialects.nvvm import require
from barrierc.dialects.nvvm.attributes import OFF_BY_DEFAULT, ROUNDING, SATURATION, among
from barrierc.dialects.nvvm.conversions import E8M0
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I32, bit_width
from barrierc.ir.constraints import ANY_FLOAT, any_of, optional, vector_of
from barrierc.ir.declaration import PURE
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import SAME_OPERANDS_AND_RESULT_TYPE

_FLOATS = any_of(ANY_FLOAT, vector_of(ANY_FLOAT))
_MODES = {"rnd": ROUNDING.default("rn"), "relu": OFF_BY_DEFAULT}
_TYPES = "attr-dict `:` type($in) `to` type($out)"

RECIPROCAL = nvgpu.op(
    "rcp",
    "Approximate the reciprocal of each element.",
    operands={"in": vector_of(F32)},
    attributes={
        "rounding": ROUNDING.default("none"),
        "approx": OFF_BY_DEFAULT,
        "ftz": OFF_BY_DEFAULT,
    },
    results={"out": vector_of(F32)},
    traits=[SAME_OPERANDS_AND_RESULT_TYPE],
    effects=PURE,
    format="$in attr-dict `:` type($out)",
)
EXTEND = nvgpu.op(
    "extf",
    "Convert floats to a wider type.",
    operands={"in": _FLOATS},
    attributes=_MODES,
    results={"out": _FLOATS},
    effects=PURE,
    format=f"$in {_TYPES}",
)
TRUNCATE = nvgpu.op(
    "truncf",
    "Convert floats to a narrower type.",
    operands={"in": _FLOATS, "random_bits": optional(I32)},
    attributes={**_MODES, "sat": among(SATURATION, "none satfinite").default("satfinite")},
    results={"out": _FLOATS},
    effects=PURE,
    format=f"$in (`,` $random_bits^)? {_TYPES}",
)


@RECIPROCAL.verifier
def verify_reciprocal(op: Signature) -> None:
    require(
        op.get("approx") and op.get("ftz"),
        "has a limitation. non-approx or non-ftz is not supported yet.",
    )
    require(
        op.get("rounding") == "none",
        f"has a limitation. {op.properties['rounding']} is not supported yet.",
    )


def _verified_elements(op: Signature, comparison: str) -> tuple[Type, Type]:
    source, target = op.type_of("in"), op.type_of("out")
    got = f"got '{source}' and '{target}'"
    is_vector = isinstance(source, VectorType)
    require(
        is_vector == isinstance(target, VectorType),
        f"input and output must both be scalars or both be vectors, {got}",
    )
    require(
        not is_vector or source.shape == target.shape, f"input and output shapes must match, {got}"
    )
    before, after = element_of(source), element_of(target)
    growth = bit_width(after) - bit_width(before)
    require(
        growth > 0 if comparison == "wider" else growth < 0,
        f"result type '{after}' must be {comparison} than operand type '{before}'",
    )
    return before, after


def _expect_rounding(op: Signature, modes: str, context: str = "") -> None:
    require(
        op.get("rnd").upper() in modes.split(" or "),
        f"expects {modes} rounding mode{context}, but got {op.properties['rnd']}",
    )


@EXTEND.verifier
def verify_extend(op: Signature) -> None:
    before, after = _verified_elements(op, "wider")
    width = bit_width(after)
    require(width in (16, 32, 64), f"result type must be 16, 32, or 64 bitwidth, but got {width}")
    require(
        before is not E8M0 or after in (BF16, F32),
        "expects bf16 or f32 output type when input type is e8m0.",
    )
    _expect_rounding(op, "RN")
    require(after is not BF16 or not op.get("relu"), "relu is not supported for bf16 destination")


@TRUNCATE.verifier
def verify_truncate(op: Signature) -> None:
    before, after = _verified_elements(op, "narrower")
    width, to_halves = bit_width(before), before is F32 and after in (F16, BF16)
    require(width in (16, 32, 64), f"input type must be 64/32/16 bitwidth, but got {width}")
    stochastic = op.get("rnd") == "rs"
    if after is E8M0:
        _expect_rounding(op, "RZ or RP", " when result type is e8m0")
    elif stochastic:
        require(
            to_halves,
            "RS (stochastic) rounding is only supported for f32->f16/bf16, "
            f"got '{before}' -> '{after}'",
        )
        require(op.count("random_bits"), "random_bits operand is required with RS rounding")
    elif before is F64 and bit_width(after) >= 16:
        _expect_rounding(op, "RN", " for f64 input")
    elif to_halves:
        _expect_rounding(op, "RN or RZ", " for f32 to f16/bf16")
    else:
        _expect_rounding(op, "RN")
    require(
        stochastic or not op.count("random_bits"),
        "random_bits can only be used with RS rounding mode",
    )
