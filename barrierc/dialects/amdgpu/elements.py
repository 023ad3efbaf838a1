"""The element types and effects that several groups of ops share."""

from barrierc.dialects.rocdl.availability import Chips
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.types import FLOAT_TYPES, FloatType, integer
from barrierc.ir.terms import Type

I4, I6 = integer(4), integer(6)
# The formats of the Open Compute Project, which gfx950 and later use, and those of gfx942.
FP8, BF8 = FLOAT_TYPES["f8E4M3FN"], FLOAT_TYPES["f8E5M2"]
FP8_FNUZ, BF8_FNUZ = FLOAT_TYPES["f8E4M3FNUZ"], FLOAT_TYPES["f8E5M2FNUZ"]
FP6, BF6, FP4 = FLOAT_TYPES["f6E2M3FN"], FLOAT_TYPES["f6E3M2FN"], FLOAT_TYPES["f4E2M1FN"]
E8M0 = FLOAT_TYPES["f8E8M0FNU"]

MATRIX_FORMATS: dict[Type, str] = {
    FP8: "fp8_e4m3",
    BF8: "fp8_e5m2",
    FP6: "fp6_e2m3",
    BF6: "fp6_e3m2",
    FP4: "fp4_e2m1",
}
FNUZ_CHIPS = Chips("gfx94x")
FNUZ_NAMES: dict[Type, str] = {FP8_FNUZ: "fp8", BF8_FNUZ: "bf8"}
SMALL_NAMES: dict[Type, str] = {FP8: "fp8", BF8: "bf8", FP6: "fp6", BF6: "bf6", FP4: "fp4"}


def small_names(chip: Chip) -> dict[Type, str]:
    """The small floats that a chip works on, with their names in its instructions."""
    return FNUZ_NAMES if chip in FNUZ_CHIPS else SMALL_NAMES


def is_float_of(type: Type, *widths: int) -> bool:
    return isinstance(type, FloatType) and type.width in widths
