"""The element types and effects that several groups of ops share."""

from barrierc.ir.builtin.types import FLOAT_TYPES, FloatType, integer
from barrierc.ir.terms import Type

I4, I6 = integer(4), integer(6)
# The formats of the Open Compute Project, which gfx950 and later use, and those of gfx942.
FP8, BF8 = FLOAT_TYPES["f8E4M3FN"], FLOAT_TYPES["f8E5M2"]
FP8_FNUZ, BF8_FNUZ = FLOAT_TYPES["f8E4M3FNUZ"], FLOAT_TYPES["f8E5M2FNUZ"]
FP6, BF6, FP4 = FLOAT_TYPES["f6E2M3FN"], FLOAT_TYPES["f6E3M2FN"], FLOAT_TYPES["f4E2M1FN"]
E8M0 = FLOAT_TYPES["f8E8M0FNU"]


def is_float_of(type: Type, *widths: int) -> bool:
    return isinstance(type, FloatType) and type.width in widths
