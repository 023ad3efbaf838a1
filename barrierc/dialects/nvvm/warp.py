"""Exchanges among the lanes of a warp. All are convergent, so none declares itself pure."""

from barrierc.dialects.llvm.types import StructType
from barrierc.dialects.nvvm import nvvm, require
from barrierc.dialects.nvvm.attributes import OFF_BY_DEFAULT, REDUCTION, keyword_enum
from barrierc.dialects.nvvm.availability import SM_30, SM_70, SM_80, SM_90, RequiresSM
from barrierc.ir.builtin.types import F32, I1, I32, I64
from barrierc.ir.constraints import any_of, instance_of, optional
from barrierc.ir.interfaces import CROSS_LANE
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import SameType
from barrierc.semantics.operations import Combines
from barrierc.syntax import kinds

_STRUCT = instance_of(StructType, "LLVM struct type")

SHUFFLE = nvvm.op(
    "shfl.sync",
    "Take a value from another lane.",
    operands={"thread_mask": I32, "val": any_of(I32, F32), "offset": I32, "mask_and_clamp": I32},
    attributes={
        "kind": keyword_enum("shfl_kind", "NVVM shuffle kind", "bfly up down idx"),
        "return_value_and_is_valid": kinds.UNIT,
    },
    results={"res": any_of(I32, F32, _STRUCT)},
    traits=[SM_30, CROSS_LANE],
    format="$kind $thread_mask `,` $val `,` $offset `,` $mask_and_clamp attr-dict "
    "`:` type($val) `->` type($res)",
)
VOTE = nvvm.op(
    "vote.sync",
    "Combine a condition from each lane.",
    operands={"mask": I32, "pred": I1},
    attributes={
        "kind": keyword_enum("vote_sync_kind", "NVVM vote sync kind", "any all ballot uni")
    },
    results={"res": any_of(I32, I1)},
    traits=[SM_30, CROSS_LANE],
    format="$kind $mask `,` $pred attr-dict `->` type($res)",
)
MATCH = nvvm.op(
    "match.sync",
    "Find the lanes that hold the same value.",
    operands={"thread_mask": I32, "val": any_of(I32, I64)},
    attributes={"kind": keyword_enum("match_sync_kind", "NVVM match sync kind", "any all")},
    results={"res": any_of(I32, _STRUCT)},
    traits=[SM_70, CROSS_LANE],
    format="$kind $thread_mask `,` $val attr-dict `:` type($val) `->` type($res)",
)
REDUX = nvvm.op(
    "redux.sync",
    "Reduce a value across lanes.",
    operands={"val": any_of(I32, F32), "mask_and_clamp": I32},
    attributes={"kind": REDUCTION, "abs": OFF_BY_DEFAULT, "nan": OFF_BY_DEFAULT},
    results={"res": any_of(I32, F32)},
    traits=[
        SM_80.but(RequiresSM("100f", ptx=86), where=lambda op: op.type_of("val") is F32),
        SameType("res", "val"),
        Combines("kind"),
        CROSS_LANE,
    ],
    format="$kind $val `,` $mask_and_clamp attr-dict `:` type($val) `->` type($res)",
)
nvvm.op(
    "elect.sync",
    "Choose one of the lanes, and tell each whether it is the one.",
    operands={"membermask": optional(I32)},
    results={"pred": I1},
    traits=[SM_90, CROSS_LANE],
    format="($membermask^)? attr-dict `->` type(results)",
)


def _expect(what: str, expected: Type, actual: Type) -> None:
    message = f"expected {what} to be of type '{expected}' but got '{actual}' instead"
    require(actual is expected, message)


@SHUFFLE.verifier
def verify_shuffle(op: Signature) -> None:
    value, result = op.type_of("val"), op.type_of("res")
    with_flag = op.get("return_value_and_is_valid")
    if not isinstance(result, StructType):
        require(not with_flag, "expected return type to be a two-element struct")
        _expect("return type", value, result)
        return
    require(
        with_flag,
        '"return_value_and_is_valid" attribute must be specified when the return type is a '
        "struct type",
    )
    require(len(result.elements) == 2, "expected return type to be a two-element struct")
    _expect("first element in the returned struct", value, result.elements[0])
    _expect("second element in the returned struct", I1, result.elements[1])


@VOTE.verifier
def verify_vote(op: Signature) -> None:
    if op.get("kind") == "ballot":
        require(op.type_of("res") is I32, "vote.sync 'ballot' returns an i32")
    else:
        require(op.type_of("res") is I1, "vote.sync 'any', 'all' and 'uni' returns an i1")


@MATCH.verifier
def verify_match(op: Signature) -> None:
    result = op.type_of("res")
    if op.get("kind") == "any":
        require(result is I32, "match.sync 'any' returns an i32")
    else:
        require(
            isinstance(result, StructType) and tuple(result.elements) == (I32, I1),
            "match.sync 'all' returns a two element struct with first element as i32 and second "
            "element as i1",
        )


@REDUX.verifier
def verify_redux(op: Signature) -> None:
    type, kind = op.type_of("val"), op.get("kind")
    for flag in ("abs", "nan"):
        require(type is F32 or not op.get(flag), f"{flag} attribute is supported only for f32 type")
    wanted = F32 if kind in ("fmin", "fmax") else I32
    require(
        type is wanted,
        f"'{kind}' reduction kind unsupported with '{type}' type. "
        f"Only supported type is '{wanted}'.",
    )
