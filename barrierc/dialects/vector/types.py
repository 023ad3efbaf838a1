"""The constraints, traits and grammar that the vector ops share."""

from collections.abc import Sequence

from barrierc.dialects.vector import vector
from barrierc.ir.builtin import shaped
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import I1, INDEX, FloatType, IntegerType
from barrierc.ir.constraints import ANY_TYPE, Constraint, vector_of
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import Holds
from barrierc.syntax.enums import Enum
from barrierc.syntax.lalr.grammar import Grammar

GRAMMAR = Grammar("vector")

NONZERO_RANK = vector_of(ANY_TYPE)
FIXED_VECTOR = vector_of(ANY_TYPE, fixed=True, rank_zero=True)
MASK = vector_of(I1)
ANY_RANK_MASK = vector_of(I1, rank_zero=True)
_SIZED = Constraint(
    "non-zero-bitwidth type", lambda type: not (isinstance(type, IntegerType) and type.width == 0)
)
SIZED_VECTOR = vector_of(_SIZED, rank_zero=True)
SIZED_NONZERO_RANK = vector_of(_SIZED)

INTEGER_KINDS = "minui minsi maxui maxsi and or xor".split()
FLOAT_KINDS = "minnumf maxnumf minimumf maximumf".split()
COMBINING_KIND = Enum(
    "Kind of combining function for contractions and reductions",
    "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf",
).attribute_kind(vector, "kind", "`<` $value `>`")


def combines(kind: str, element: Type) -> bool:
    if isinstance(element, FloatType):
        return kind not in INTEGER_KINDS
    return (isinstance(element, IntegerType) or element is INDEX) and kind not in FLOAT_KINDS


def same_element(first: str, second: str, subject: str) -> Holds:
    return Holds(
        f"{subject} have same element type",
        lambda op: element_of(op.type_of(first)) is element_of(op.type_of(second)),
    )


def check_same_element(op: Signature, first: str, second: str) -> None:
    ours, theirs = element_of(op.type_of(first)), element_of(op.type_of(second))
    if ours is not theirs:
        raise Invalid(
            f"{first} element type ('{ours}') does not match {second} element type ('{theirs}')"
        )


def dimensions(type: VectorType) -> list[tuple[int, bool]]:
    """Each dimension's size, and whether it is scalable."""
    return list(zip(type.shape, type.scalable))


def with_dimensions(sizes: Sequence[tuple[int, bool]], element: Type) -> VectorType:
    return shaped.vector([size for size, _ in sizes], element, [scalable for _, scalable in sizes])
