"""The constraints on memref operands, and the checks that many memref ops make."""

from __future__ import annotations

from barrierc.dialects.memref.layouts import is_strided
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.constraints import ANY_MEMREF, ANY_TYPE, Constraint, variadic
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.traits import DerivedType
from barrierc.syntax import kinds

VALUES = f"of {ANY_TYPE.summary} values"
INDICES = variadic(INDEX)
ALIGNMENT = kinds.alignment(kinds.I64).optional()

ANY_RANK = Constraint(
    f"ranked or unranked memref {VALUES}", lambda type: isinstance(type, MemRefType)
)
UNRANKED = Constraint(
    f"unranked.memref {VALUES}", lambda type: isinstance(type, MemRefType) and not type.ranked
)
STATIC = Constraint(
    f"statically shaped memref {VALUES}",
    lambda type: isinstance(type, MemRefType) and type.is_static(),
)
STRIDED = Constraint(f"strided memref {VALUES}", is_strided)


def one_dimensional(memrefs: Constraint = ANY_MEMREF) -> Constraint:
    return Constraint(
        f"1D {memrefs.summary}",
        lambda type: isinstance(type, MemRefType) and type.rank == 1 and memrefs.accepts(type),
    )


def element_type(name: str, summary: str) -> DerivedType:
    """The operand or result `name` is an element of the operand `memref`."""
    return DerivedType(name, "memref", lambda type: type.element, summary)


def has_unit_stride(type: MemRefType) -> bool:
    """Whether the elements along the last dimension are known to be adjacent."""
    layout = type.strides_and_offset()
    return layout is not None and layout[0][-1:] in ((), (1,))


def check_indices(op: Signature) -> None:
    rank, count = op.type_of("memref").rank, op.count("indices")
    if count != rank:
        raise Invalid(
            f"invalid number of indices for accessed memref, expected {rank} but got {count}"
        )


def check_dynamic_sizes(type: MemRefType, count: int) -> None:
    wanted = type.shape.count(DYNAMIC)
    if count != wanted:
        raise Invalid(f"incorrect number of dynamic sizes, has {count}, expected {wanted}")


def check_same_space(source: MemRefType, result: MemRefType, nouns: tuple[str, str]) -> None:
    if source.space is not result.space:
        raise Invalid(
            f"different memory spaces specified for {nouns[0]} type '{source}' and "
            f"{nouns[1]} memref type '{result}'",
            bare=True,
        )


def check_same_element(source: MemRefType, result: MemRefType) -> None:
    if source.element is not result.element:
        raise Invalid(
            f"source element type ('{source.element}') does not match result element type "
            f"('{result.element}')"
        )
