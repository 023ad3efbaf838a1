"""The type constraints of SPIR-V ops, with upstream's words for them."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.spirv import types
from barrierc.dialects.spirv.types import (
    ENCODED_FLOATS,
    IEEE_FLOATS,
    INTEGER_WIDTHS,
    VECTOR_LENGTHS,
    CooperativeMatrixType,
    MatrixType,
)
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.builtin.types import BF16, F16, F32, I1, I16, I32, NONE, SIGNED, IntegerType
from barrierc.ir.constraints import Constraint, any_of, instance_of, vector_of
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.syntax.core import TYPE
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.reader import Reader


class TypeOfClass(Notation):
    """A type of one builtin class, so that a wrong one is refused as it is read."""

    def __init__(self, cls: type[Type], name: str) -> None:
        self.cls = cls
        self.name = name

    def starts(self, reader: Reader) -> bool:
        return TYPE.starts(reader)

    def read(self, reader: Reader) -> Any:
        type = TYPE.read(reader)
        if not isinstance(type, self.cls):
            raise Invalid(
                f"invalid kind of type specified: expected builtin.{self.name}, but found '{type}'"
            )
        return type

    def spell(self, printer: TermPrinter, value: Any) -> str:
        return printer.text(value)


def _one_of(summary: str, *members: Type) -> Constraint:
    return Constraint(summary, members.__contains__, members[0] if len(members) == 1 else None)


def _integers(widths: Sequence[int], signed_too: bool = True) -> Constraint:
    sign = "" if signed_too else "signless/unsigned "
    return Constraint(
        f"{'/'.join(map(str, widths))}-bit {sign}integer",
        lambda type: (
            isinstance(type, IntegerType)
            and type.width in widths
            and (signed_too or type.signedness != SIGNED)
        ),
    )


def vectors(
    element: Constraint, lengths: Sequence[int] = VECTOR_LENGTHS, fixed: bool = False
) -> Constraint:
    """Vectors of one dimension."""
    shaped = vector_of(element, lengths=lengths, fixed=fixed)
    return Constraint(
        f"{shaped.summary} of ranks 1",
        lambda type: isinstance(type, VectorType) and type.rank == 1 and shaped.accepts(type),
        notation=_VECTOR_TYPE,
    )


def vectors_of_any_rank(element: Constraint, *lengths: int) -> Constraint:
    shaped = vector_of(element, lengths=lengths)
    return Constraint(shaped.summary, shaped.accepts, notation=_VECTOR_TYPE)


def lanes(element: Constraint) -> Constraint:
    """A scalar, or a vector of them."""
    return any_of(element, vectors(element, fixed=True))


def cooperative(element: Constraint) -> Constraint:
    return Constraint(
        f"Cooperative Matrix of {element.summary} values",
        lambda type: isinstance(type, CooperativeMatrixType) and element.accepts(type.element),
    )


def _any(cls: type[Type], noun: str) -> Constraint:
    return instance_of(cls, f"any SPIR-V {noun} type")


_VECTOR_TYPE = TypeOfClass(VectorType, "vector")

BOOL = _one_of("bool", I1)
INT16 = _one_of("Int16", I16)
INT32 = Constraint(
    "Int32", lambda type: type is I32, I32, notation=TypeOfClass(IntegerType, "integer")
)
INTEGER = _integers(INTEGER_WIDTHS)
UNSIGNED = _integers(INTEGER_WIDTHS, signed_too=False)
ANY_INT32 = _integers([32])
UNSIGNED32 = _integers([32], signed_too=False)
FLOAT = _one_of("16/32/64-bit float", *IEEE_FLOATS)
FLOAT32 = _one_of("Float32", F32)
SHORT_FLOAT = _one_of("16/32-bit float", F16, F32)
BFLOAT16 = _one_of("BFloat16", BF16)
ENCODED_FLOAT = _one_of("BFloat16 or Float8E4M3 or Float8E5M2", *ENCODED_FLOATS)
ANY_FLOAT = any_of(FLOAT, ENCODED_FLOAT)
NUMBER = any_of(INTEGER, FLOAT)

BOOLS = lanes(BOOL)
INTEGERS = lanes(INTEGER)
FLOATS = lanes(FLOAT)
INTEGERS_OR_MATRIX = any_of(INTEGERS, cooperative(INTEGER))
FLOATS_OR_MATRIX = any_of(FLOATS, cooperative(FLOAT))
FLOAT_VECTOR = vectors(FLOAT, fixed=True)

PLAIN_VECTOR = vectors(any_of(BOOL, NUMBER))
PLAIN_LANES = any_of(NUMBER, BOOL, PLAIN_VECTOR)
ENCODED_VECTOR = vectors(ENCODED_FLOAT)
ANY_SCALAR = any_of(INTEGER, ANY_FLOAT, BOOL)
ANY_VECTOR = vectors(any_of(BOOL, INTEGER, ANY_FLOAT))

POINTER = _any(types.PointerType, "pointer")
ARRAY = _any(types.ArrayType, "array")
STRUCT = _any(types.StructType, "struct")
MATRIX = _any(MatrixType, "matrix")
COOPERATIVE_MATRIX = _any(CooperativeMatrixType, "cooperative matrix")
IMAGE = _any(types.ImageType, "image")
SAMPLED_IMAGE = _any(types.SampledImageType, "sampled image")
SAMPLER = _any(types.SamplerType, "sampler")
NAMED_BARRIER = _any(types.NamedBarrierType, "named barrier")

_TENSOR = _any(types.ArmTensorType, "tensorArm")
_CONTAINER = any_of(
    ARRAY, _any(types.RuntimeArrayType, "runtime array"), STRUCT, COOPERATIVE_MATRIX, MATRIX
)
COMPOSITE = any_of(PLAIN_VECTOR, ENCODED_VECTOR, _CONTAINER, _TENSOR)
ANY = any_of(
    *(_one_of("void", NONE), BOOL, INTEGER, ANY_FLOAT, PLAIN_VECTOR, POINTER, _CONTAINER),
    *(SAMPLED_IMAGE, SAMPLER, IMAGE, _TENSOR, vectors(FLOAT), ENCODED_VECTOR),
)
