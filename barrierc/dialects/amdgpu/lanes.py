"""Ops that move values between the lanes of a wave."""

from barrierc.dialects.amdgpu import amdgpu
from barrierc.dialects.rocdl.availability import ALL, GFX800_UP, GFX950_OR_1250_UP, GFX1200_UP
from barrierc.ir.builtin.attributes import UNIT, ArrayAttr, IntegerAttr
from barrierc.ir.builtin.types import I32, bit_width
from barrierc.ir.constraints import ANY_FLOAT, SIGNLESS_INTEGER, Constraint, any_of, vector_of
from barrierc.ir.declaration import CONVERGENT, AttrConstraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import CROSS_LANE
from barrierc.ir.signature import Signature
from barrierc.ir.traits import SAME_OPERAND_TYPES, SameType
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum

NUMBER = any_of(SIGNLESS_INTEGER, ANY_FLOAT, summary="Integer or Float")
SHORT_NUMBER = Constraint(
    "integer or float with element bitwidth <= 64",
    lambda type: NUMBER.accepts(type) and bit_width(type) <= 64,
)
NUMBERS, SHORT_NUMBERS = [
    any_of(each, vector_of(each, ranks=[1], fixed=True)) for each in (NUMBER, SHORT_NUMBER)
]
OFF = kinds.BOOL.default(False)
CONTROLS = {"fetch_inactive": OFF, "bound_ctrl": OFF}

# The control code of each pattern. A shift adds its distance, and `quad_perm` its four lanes.
DPP_CONTROLS = {
    "quad_perm": 0x000,
    "row_shl": 0x100,
    "row_shr": 0x110,
    "row_ror": 0x120,
    "wave_shl": 0x130,
    "wave_shr": 0x138,
    "wave_ror": 0x13C,
    "wave_rol": 0x134,
    "row_mirror": 0x140,
    "row_half_mirror": 0x141,
    "row_bcast_15": 0x142,
    "row_bcast_31": 0x143,
}
_PATTERNS = Enum("The possible permutations for a DPP operation", " ".join(DPP_CONTROLS))
_ARGUMENTS = (kinds.I32, kinds.ARRAY, kinds.UNIT)

DPP = amdgpu.op(
    "dpp",
    "Read the lane that a data-parallel pattern picks, or else keep `old`.",
    operands={"old": SHORT_NUMBERS, "src": SHORT_NUMBERS},
    attributes={
        "kind": _PATTERNS.attribute_kind(amdgpu, "dpp_perm"),
        "permArgument": AttrConstraint(
            " or ".join(kind.summary for kind in _ARGUMENTS),
            lambda attribute: any(kind.accepts(attribute) for kind in _ARGUMENTS),
        ).optional(),
        "row_mask": kinds.I32.default(0xF),
        "bank_mask": kinds.I32.default(0xF),
        "bound_ctrl": OFF,
    },
    results={"result": SHORT_NUMBERS},
    traits=[SameType("result", "old", "src"), SAME_OPERAND_TYPES, GFX800_UP, CROSS_LANE],
    effects=CONVERGENT,
    format="$old $src $kind (`(` $permArgument^ `)`)? attr-dict `:` type($result)",
)


@DPP.verifier
def dpp_control(op: Signature) -> int:
    """The hardware's code for the op's pattern."""
    pattern, argument = op.get("kind"), op.get("permArgument")
    if pattern == "quad_perm":
        if not isinstance(argument, ArrayAttr) or len(argument.elements) != 4:
            raise Invalid("quad_perm attribute must have exactly 4 elements")
        lanes = [each.value if isinstance(each, IntegerAttr) else -1 for each in argument.elements]
        if not all(0 <= lane <= 3 for lane in lanes):
            raise Invalid("Each element of quad_perm must be in the range [0, 3]")
        return sum(lane << 2 * at for at, lane in enumerate(lanes))
    if pattern in ("row_shl", "row_shr", "row_ror"):
        if argument is None:
            raise Invalid(f"Attribute '{pattern}' value not specified")
        if not (isinstance(argument, IntegerAttr) and 1 <= argument.value <= 15):
            raise Invalid("Attribute value must be between 1 and 15")
        return DPP_CONTROLS[pattern] + argument.value
    if argument not in (None, UNIT):
        raise Invalid("Expected unit attribute for permArgument, but found non-trivial argument")
    return DPP_CONTROLS[pattern]


amdgpu.op(
    "swizzle_bitmode",
    "Read lane ((id & and_mask) | or_mask) ^ xor_mask of the same 32.",
    operands={"src": NUMBERS},
    attributes=dict.fromkeys(("and_mask", "or_mask", "xor_mask"), kinds.I32),
    results={"result": NUMBERS},
    traits=[SameType("result", "src"), ALL, CROSS_LANE],
    effects=CONVERGENT,
    format="$src $and_mask $or_mask $xor_mask attr-dict `:` type($result)",
)

SWAP = amdgpu.op(
    "permlane_swap",
    "Read the same place in the neighbouring row of 16 or 32 lanes.",
    operands={"src": NUMBERS},
    attributes={"row_length": kinds.I32, **CONTROLS},
    results={"result": NUMBERS},
    traits=[SameType("result", "src"), GFX950_OR_1250_UP, CROSS_LANE],
    effects=CONVERGENT,
    format="$src $row_length attr-dict `:` type($result)",
)


@SWAP.verifier
def verify_swap(op: Signature) -> None:
    if op.get("row_length") not in (16, 32):
        raise Invalid("row_length attribute must either be 16 or 32.")


amdgpu.op(
    "permlane_var",
    "Read the lane that `selector` picks in this row of 16, or with `cross` in the other.",
    operands={"src": NUMBERS, "selector": I32},
    attributes={"cross": OFF, **CONTROLS},
    results={"result": NUMBERS},
    traits=[SameType("result", "src"), GFX1200_UP, CROSS_LANE],
    effects=CONVERGENT,
    format="$src `,` $selector attr-dict `:` type($result)",
)
