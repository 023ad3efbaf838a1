"""The enums that modify a matrix instruction."""

from barrierc.dialects.rocdl import rocdl
from barrierc.syntax.enums import Enum, Flags

B_PERMUTATION = Enum(
    "permutations of the lanes storing B in an MFMA",
    "none bcast_first_32 bcast_second_32 rotate_16_right "
    "bcast_first_16 bcast_second_16 bcast_third_16 bcast_fourth_16",
).attribute_kind(rocdl, "mfma_perm_b")
NEGATION = Flags(
    "negation modifier bitfield for gfx94x double-precision MFMA",
    {"none": 0, "neg_a": 1, "neg_b": 2, "neg_c": 4},
).attribute_kind(rocdl, "mfma_neg_modifier")
MATRIX_FORMAT = Enum(
    "matrix operand formats selected by scaled MFMA/WMMA format fields",
    "fp8_e4m3 fp8_e5m2 fp6_e2m3 fp6_e3m2 fp4_e2m1",
).attribute_kind(rocdl, "matrix_format")
C_MODIFIER = Enum("WMMA C operand modifiers", "none neg abs neg_abs").attribute_kind(
    rocdl, "wmma_c_modifier"
)
SCALE_ROW = Enum("matrix scale row selector", "row0 row1").attribute_kind(
    rocdl, "wmma_matrix_scale"
)
SCALE_FORMAT = Enum("matrix scale exponent formats", "e8 e5m3 e4m3").attribute_kind(
    rocdl, "wmma_matrix_scale_format"
)
