"""What an operand's or result's type must be, with upstream's words for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.hints import Final
from barrierc.ir.builtin.shaped import MemRefType, ShapedType, TensorType, VectorType
from barrierc.ir.builtin.types import (
    BF16,
    INDEX,
    SIGNED,
    SIGNLESS,
    TOKEN,
    FloatType,
    IntegerType,
    is_signless,
)
from barrierc.ir.terms import Type

ONE: Final = 0
OPTIONAL: Final = 1
VARIADIC: Final = 2


class Constraint:
    """`only` is the one type that fits, if there is just one; formats then need not spell it."""

    def __init__(
        self,
        summary: str,
        accepts: Callable[[Type], bool],
        only: Type | None = None,
        arity: int = ONE,
        notation: object = None,
    ) -> None:
        self.summary = summary
        self.accepts = accepts
        self.only = only
        self.arity = arity
        self.notation = notation  # how formats spell the type; None is its full text
        self.last_accepted: Type | None = None  # the next op's type is often the same

    def called(self, summary: str) -> Constraint:
        return Constraint(summary, self.accepts, self.only, self.arity, self.notation)


def exactly(type: Type, summary: str = "") -> Constraint:
    return Constraint(summary or _summary(type), lambda other: other is type, type)


def _summary(type: Type) -> str:
    if isinstance(type, IntegerType):
        sign = {SIGNLESS: "signless", SIGNED: "signed"}.get(type.signedness, "unsigned")
        return f"{type.width}-bit {sign} integer"
    if isinstance(type, FloatType):
        if type.name[1:].isdigit():
            return f"{type.width}-bit float"
        return "bfloat16 type" if type is BF16 else f"{type.name} type"
    return str(type)


_EXACT: Final[dict[Type, Constraint]] = {}


def constraint(given: Type | Constraint) -> Constraint:
    """Wherever a constraint is asked for, a type stands for itself."""
    if isinstance(given, Constraint):
        return given
    if given not in _EXACT:
        _EXACT[given] = exactly(given)
    return _EXACT[given]


def instance_of(cls: type[Type], summary: str) -> Constraint:
    return Constraint(summary, lambda type: isinstance(type, cls))


def optional(given: Type | Constraint) -> Constraint:
    each = constraint(given)
    return Constraint(each.summary, each.accepts, each.only, OPTIONAL, each.notation)


def variadic(given: Type | Constraint) -> Constraint:
    each = constraint(given)
    return Constraint(
        f"variadic of {each.summary}", each.accepts, each.only, VARIADIC, each.notation
    )


def any_of(*given: Type | Constraint, summary: str = "") -> Constraint:
    options = [constraint(each) for each in given]
    return Constraint(
        summary or " or ".join([option.summary for option in options]),
        lambda type: any(option.accepts(type) for option in options),
    )


def _container(
    noun: str, is_container: Callable[[ShapedType], bool], elements: Sequence[Type | Constraint]
) -> Constraint:
    element = any_of(*elements)
    return Constraint(
        f"{noun} of {element.summary} values",
        lambda type: (
            isinstance(type, ShapedType) and is_container(type) and element.accepts(type.element)
        ),
    )


def _among(
    shaped: Constraint, noun: str, measure: Callable[[ShapedType], int], allowed: Sequence[int]
) -> Constraint:
    if not allowed:
        return shaped
    return Constraint(
        f"{shaped.summary} of {noun} {'/'.join([str(each) for each in allowed])}",
        lambda type: (
            isinstance(type, ShapedType) and shaped.accepts(type) and measure(type) in allowed
        ),
    )


def vector_of(
    *elements: Type | Constraint,
    lengths: Sequence[int] = (),
    ranks: Sequence[int] = (),
    fixed: bool = False,
    rank_zero: bool = False,
) -> Constraint:
    def is_vector(type: ShapedType) -> bool:
        if not isinstance(type, VectorType) or (fixed and type.is_scalable()):
            return False
        return rank_zero or type.rank > 0

    vectors = _container("fixed-length vector" if fixed else "vector", is_vector, elements)
    vectors = _among(vectors, "ranks", lambda type: type.rank, ranks)
    return _among(vectors, "length", lambda type: type.element_count(), lengths)


def memref_of(*elements: Type | Constraint) -> Constraint:
    return _container("memref", lambda type: isinstance(type, MemRefType) and type.ranked, elements)


def tensor_of(*elements: Type | Constraint) -> Constraint:
    return _container("tensor", lambda type: isinstance(type, TensorType), elements)


def scalar_or_container(given: Type | Constraint, summary: str) -> Constraint:
    """The type itself, or a vector or tensor of it."""
    scalar = constraint(given)
    return Constraint(
        summary,
        lambda type: scalar.accepts(
            type.element if isinstance(type, (VectorType, TensorType)) else type
        ),
    )


ANY_TYPE: Final = Constraint("any non-token type", lambda type: type is not TOKEN)
ANY_INTEGER: Final = instance_of(IntegerType, "integer")
SIGNLESS_INTEGER: Final = Constraint("signless integer", is_signless)
SIGNLESS_OR_INDEX: Final = any_of(SIGNLESS_INTEGER, INDEX)
ANY_FLOAT: Final = instance_of(FloatType, "floating-point")
ANY_VECTOR: Final = vector_of(ANY_TYPE, rank_zero=True)
ANY_MEMREF: Final = memref_of(ANY_TYPE)
