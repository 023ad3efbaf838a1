"""Editing a tensor map in memory."""

from barrierc.dialects.nvvm import nvvm, require
from barrierc.dialects.nvvm.attributes import enum, keyword_enum, pointer
from barrierc.dialects.nvvm.availability import RequiresSM, RequiresSMBy
from barrierc.hardware.address_spaces import GLOBAL, SHARED
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.constraints import any_of, optional
from barrierc.ir.declaration import ANY_EFFECT, AttrConstraint
from barrierc.ir.interfaces import writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute
from barrierc.syntax import kinds

NUMBER_FIELDS = {
    "global_address": I64,
    "rank": I32,
    "box_dim": I32,
    "global_dim": I32,
    "global_stride": I64,
    "element_stride": I32,
}
PER_DIMENSION = ("box_dim", "global_dim", "global_stride", "element_stride")
ELEMENT_TYPES = (
    "u8 u16 u32 s32 u64 s64 f16 f32 f32.ftz f64 bf16 tf32 tf32.ftz b4x16 b4x16_p64 b6x16_p32"
)
ENUM_FIELDS = {
    field: enum(f"tensormap_{field}", f"NVVM Tensormap {field.replace('_', ' ').title()}", cases)
    for field, cases in {
        "elemtype": ELEMENT_TYPES,
        "interleave_layout": "no_interleave b16 b32",
        "swizzle_mode": "no_swizzling b32 b64 b128 b96",
        "swizzle_atomicity": "b16 b32 b32_flip_b8 b64",
        "fill_mode": "zero oob_nan",
    }.items()
}
_ANY_CHOICE: AttrConstraint[Attribute] = AttrConstraint(
    " or ".join(kind.summary for kind in ENUM_FIELDS.values()),
    lambda attribute: any(kind.accepts(attribute) for kind in ENUM_FIELDS.values()),
)


def _needs(op: Signature) -> RequiresSM:
    field, choice = op.get("field"), op.get("new_value_attr")
    case = "" if choice is None else choice.value
    if (field, case) == ("swizzle_mode", "b96"):
        return RequiresSM("103a 107a", ptx=88)
    if field == "swizzle_atomicity" or "x16" in case:
        return RequiresSM("100f 101f 110f 120f", ptx=87)
    return RequiresSM("90a 100f 101f 110f 120f", ptx=83)


REPLACE = nvvm.op(
    "tensormap.replace",
    "Overwrite one field of a tensor map.",
    operands={"addr": pointer(GLOBAL, SHARED), "new_value": optional(any_of(I64, I32))},
    attributes={
        "field": keyword_enum(
            "tensormap_field",
            "NVVM Tensormap Field Kind",
            " ".join([*NUMBER_FIELDS, *ENUM_FIELDS]),
        ),
        "ord": kinds.in_range(kinds.I32, 0, 4).optional(),
        "new_value_attr": _ANY_CHOICE.optional(),
    },
    traits=[RequiresSMBy(_needs), writes("addr")],
    effects=ANY_EFFECT,
    format="`field` `=` $field (`[` $ord^ `]`)? `,` `new_value` `=` ($new_value_attr^) : "
    "($new_value)? `in` $addr attr-dict `:` type(operands)",
)


@REPLACE.verifier
def verify_replace(op: Signature) -> None:
    field, choice = op.get("field"), op.get("new_value_attr")
    if field in PER_DIMENSION:
        require(op.get("ord") is not None, f"ordinal is required for {field} field")
    else:
        require(op.get("ord") is None, f"ordinal is not supported for {field} field")
    if field in NUMBER_FIELDS:
        type = NUMBER_FIELDS[field]
        require(
            op.type_of("new_value") is type,
            f"new_value must be specified and must be an {type} for {field} field",
        )
    else:
        require(
            choice is not None and ENUM_FIELDS[field].accepts(choice),
            f"new_value_attr must be specified and must be a valid {field} attribute for {field} "
            "field",
        )
    require(choice is None or not op.count("new_value"), "has both new_value and new_value_attr")
