"""The flags, predicates and type constraints of arithmetic."""

from barrierc.dialects.arith import arith
from barrierc.hints import Any
from barrierc.ir.builtin.types import I1, I32, I64, INDEX, bit_width, is_signless
from barrierc.ir.constraints import ANY_FLOAT, Constraint, any_of, scalar_or_container
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.terms import Type
from barrierc.syntax.enums import Enum, Flags

FASTMATH_FLAGS = Flags(
    "Floating point fast math flags",
    {
        "none": 0,
        "reassoc": 1,
        "nnan": 2,
        "ninf": 4,
        "nsz": 8,
        "arcp": 16,
        "contract": 32,
        "afn": 64,
        "fast": 127,
    },
    separator=",",
)
FASTMATH = FASTMATH_FLAGS.attribute_kind(arith, "fastmath", "`<` $value `>`")
OVERFLOW_FLAGS = Flags("Integer overflow arith flags", {"none": 0, "nsw": 1, "nuw": 2}, ", ")
OVERFLOW = OVERFLOW_FLAGS.attribute_kind(arith, "overflow", "`<` $value `>`")


def _numbered(keywords: str, type: Type) -> AttrConstraint[Any]:
    numbers = ", ".join(str(number) for number in range(len(keywords.split())))
    summary = f"allowed {bit_width(type)}-bit signless integer cases: {numbers}"
    return Enum(summary, keywords).integer_kind(type)


INTEGER_PREDICATE = _numbered("eq ne slt sle sgt sge ult ule ugt uge", I64)
FLOAT_PREDICATE = _numbered(
    "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true", I64
)
ROUNDING_MODE = Enum(
    "Floating point rounding mode", "to_nearest_even downward upward toward_zero to_nearest_away"
).integer_kind(I32)

SIZED_INTEGER = Constraint(
    "non-zero-bitwidth signless integer", lambda type: is_signless(type) and bit_width(type) > 0
)
INTEGER_LIKE = scalar_or_container(
    any_of(SIZED_INTEGER, INDEX), "signless-non-zero-bitwidth-integer-like"
)
FIXED_INTEGER_LIKE = scalar_or_container(SIZED_INTEGER, "signless-fixed-width-integer-like")
FLOAT_LIKE = scalar_or_container(ANY_FLOAT, "floating-point-like")
BOOL_LIKE = scalar_or_container(I1, "bool-like")

FASTMATH_FORMAT = "(`fastmath` `` $fastmath^)?"
OVERFLOW_FORMAT = "(`overflow` `` $overflowFlags^)?"
ROUNDING_FORMAT = "($roundingmode^)?"
