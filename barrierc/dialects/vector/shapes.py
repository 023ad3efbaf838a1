"""Rearranging lanes: casts, slices, transposes and interleaving."""

from collections.abc import Sequence

from barrierc.dialects.vector import vector
from barrierc.dialects.vector.types import (
    NONZERO_RANK,
    SIZED_VECTOR,
    check_same_element,
    dimensions,
    same_element,
    with_dimensions,
)
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import bit_width
from barrierc.ir.constraints import ANY_VECTOR, Constraint
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.traits import DerivedType, Holds, SameType
from barrierc.syntax import kinds

CAST_FORMAT = "$source attr-dict `:` type($source) `to` type($result)"

SHAPE_CAST = vector.op(
    "shape_cast",
    "Give the same lanes another shape.",
    operands={"source": ANY_VECTOR},
    results={"result": ANY_VECTOR},
    effects=PURE,
    format=CAST_FORMAT,
)

BITCAST = vector.op(
    "bitcast",
    "Reread the bits of the last dimension.",
    operands={"source": SIZED_VECTOR},
    results={"result": SIZED_VECTOR},
    traits=[
        Holds(
            "all of {source, result} have same rank",
            lambda op: op.type_of("source").rank == op.type_of("result").rank,
        )
    ],
    effects=PURE,
    format=CAST_FORMAT,
)

TRANSPOSE = vector.op(
    "transpose",
    "Permute the dimensions.",
    operands={"vector": ANY_VECTOR},
    attributes={"permutation": kinds.DENSE_I64},
    results={"result": ANY_VECTOR},
    traits=[same_element("vector", "result", "operand and result")],
    effects=PURE,
    format="$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)",
)

EXTRACT_SLICE = vector.op(
    "extract_strided_slice",
    "Read a block of lanes.",
    operands={"source": NONZERO_RANK},
    attributes=dict.fromkeys(["offsets", "sizes", "strides"], kinds.I64_ARRAY),
    results={"result": NONZERO_RANK},
    traits=[same_element("source", "result", "operand and result")],
    effects=PURE,
    format=CAST_FORMAT,
)

INSERT_SLICE = vector.op(
    "insert_strided_slice",
    "Replace a block of lanes.",
    operands={"valueToStore": NONZERO_RANK, "dest": NONZERO_RANK},
    attributes=dict.fromkeys(["offsets", "strides"], kinds.I64_ARRAY),
    results={"result": NONZERO_RANK},
    traits=[
        same_element("valueToStore", "result", "operand #0 and result"),
        SameType("dest", "result"),
    ],
    effects=PURE,
    format="$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)",
)


def _with_last(type: VectorType, size: int) -> VectorType:
    *outer, (_, scalable) = dimensions(type) or [(1, False)]
    return with_dimensions([*outer, (size, scalable)], type.element)


def _doubled(type: VectorType) -> VectorType:
    return _with_last(type, 2 * type.shape[-1] if type.rank else 2)


def _halved(type: VectorType) -> VectorType:
    return _with_last(type, max(1, type.shape[-1] // 2))


vector.op(
    "interleave",
    "Alternate the lanes of two vectors.",
    operands={"lhs": ANY_VECTOR, "rhs": ANY_VECTOR},
    results={"result": NONZERO_RANK},
    traits=[
        SameType("lhs", "rhs"),
        DerivedType(
            "result", "lhs", _doubled, "type of 'result' is double the width of the inputs"
        ),
    ],
    effects=PURE,
    format="$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)",
)

vector.op(
    "deinterleave",
    "Separate the even lanes from the odd.",
    operands={"source": NONZERO_RANK},
    results={"res1": NONZERO_RANK, "res2": NONZERO_RANK},
    traits=[
        Holds(
            "the trailing dimension of the source vector has an even number of elements",
            lambda op: op.type_of("source").shape[-1] % 2 == 0,
        ),
        DerivedType(
            "res1",
            "source",
            _halved,
            "the trailing dimension of the results is half the width of source trailing dimension",
        ),
        SameType("res1", "res2"),
    ],
    effects=PURE,
    format="$source attr-dict `:` type($source) `->` type($res1)",
)

# Upstream's summaries of these two really start with a blank.
ROW = Constraint(" of ranks 1", lambda type: isinstance(type, VectorType) and type.rank == 1)
SCALABLE_ROW = Constraint(
    ROW.summary, lambda type: isinstance(type, VectorType) and type.scalable == (True,)
)


def _aligned_to(part: str, noun: str) -> Holds:
    return Holds(
        f"position is a multiple of the {noun} length.",
        lambda op: op.get("pos") % op.type_of(part).shape[0] == 0,
    )


vector.op(
    "scalable.extract",
    "Read a run of lanes from a scalable vector.",
    operands={"source": SCALABLE_ROW},
    attributes={"pos": kinds.I64},
    results={"result": ROW},
    traits=[
        same_element("source", "result", "all of {source, result}"),
        _aligned_to("result", "result"),
    ],
    effects=PURE,
    format="$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
)

vector.op(
    "scalable.insert",
    "Replace a run of lanes in a scalable vector.",
    operands={"valueToStore": ROW, "dest": SCALABLE_ROW},
    attributes={"pos": kinds.I64},
    results={"result": SCALABLE_ROW},
    traits=[
        same_element("valueToStore", "dest", "all of {valueToStore, dest}"),
        SameType("dest", "result"),
        _aligned_to("valueToStore", "source"),
    ],
    effects=PURE,
    format="""$valueToStore `,` $dest `[` $pos `]` attr-dict
        `:` type($valueToStore) `into` type($dest)""",
)


@SHAPE_CAST.verifier
def verify_shape_cast(op: Signature) -> None:
    check_same_element(op, "source", "result")
    source, result = op.type_of("source"), op.type_of("result")
    for noun, ours, theirs in (
        ("number of elements", source.element_count(), result.element_count()),
        ("number of scalable dims", sum(source.scalable), sum(result.scalable)),
    ):
        if ours != theirs:
            raise Invalid(f"has different {noun} at source ({ours}) and result ({theirs})")


@BITCAST.verifier
def verify_bitcast(op: Signature) -> None:
    source, result = op.type_of("source"), op.type_of("result")
    for index in range(source.rank - 1):
        if source.shape[index] != result.shape[index]:
            raise Invalid(f"dimension size mismatch at: {index}")
    if source.scalable != result.scalable:
        raise Invalid("source and result must be scalable in the same dimensions")
    ours, theirs = bit_width(source.element), bit_width(result.element)
    if source.rank == 0 and ours != theirs:
        raise Invalid("source/result bitwidth of the 0-D vector element types must be equal")
    if source.rank and ours * source.shape[-1] != theirs * result.shape[-1]:
        raise Invalid("source/result bitwidth of the minor 1-D vectors must be equal")


@TRANSPOSE.verifier
def verify_transpose(op: Signature) -> None:
    source, result, order = op.type_of("vector"), op.type_of("result"), op.get("permutation")
    if source.rank != result.rank:
        raise Invalid(f"vector result rank mismatch: {result.rank}")
    if len(order) != source.rank:
        raise Invalid(f"transposition length mismatch: {len(order)}")
    for index, origin in enumerate(order):
        if not 0 <= origin < source.rank:
            raise Invalid(f"transposition index out of range: {origin}")
        if origin in order[:index]:
            raise Invalid(f"duplicate position index: {origin}")
        if dimensions(result)[index] != dimensions(source)[origin]:
            raise Invalid(f"dimension size mismatch at: {origin}")


def _check_within(noun: str, values: Sequence[int], lowest: int, limits: Sequence[int]) -> None:
    for index, (value, limit) in enumerate(zip(values, limits)):
        if not lowest <= value < limit:
            raise Invalid(
                f"expected {noun} dimension {index} to be confined to [{lowest}, {limit})"
            )


def _check_unit_strides(op: Signature) -> None:
    if any(stride != 1 for stride in op.get("strides")):
        raise Invalid("expected strides to be confined to [1, 2)")


@EXTRACT_SLICE.verifier
def verify_extract_slice(op: Signature) -> None:
    source: VectorType = op.type_of("source")
    offsets, sizes = op.get("offsets"), op.get("sizes")
    if not len(offsets) == len(sizes) == len(op.get("strides")):
        raise Invalid("expected offsets, sizes and strides attributes of same size")
    if len(offsets) > source.rank:
        raise Invalid("expected offsets attribute of rank no greater than vector rank")
    past_end = [size + 1 for size in source.shape]
    _check_within("offsets", offsets, 0, source.shape)
    _check_within("sizes", sizes, 1, past_end)
    _check_unit_strides(op)
    _check_within("sum(offsets, sizes)", [a + b for a, b in zip(offsets, sizes)], 1, past_end)
    shape = [*sizes, *source.shape[len(sizes) :]]
    expected = with_dimensions(list(zip(shape, source.scalable)), source.element)
    if op.type_of("result") is not expected:
        raise Invalid(f"expected result type to be '{expected}'")
    for index, (size, scalable) in enumerate(dimensions(source)):
        if scalable and shape[index] != size:
            raise Invalid(
                f"expected size at idx={index} to match the corresponding base size from the "
                f"input vector ({shape[index]} vs {size})"
            )


@INSERT_SLICE.verifier
def verify_insert_slice(op: Signature) -> None:
    part, whole, offsets = op.type_of("valueToStore"), op.type_of("dest"), op.get("offsets")
    if len(offsets) != whole.rank:
        raise Invalid("expected offsets of same size as destination vector rank")
    if len(op.get("strides")) != part.rank:
        raise Invalid("expected strides of same size as source vector rank")
    if part.rank > whole.rank:
        raise Invalid("expected source rank to be no greater than destination rank")
    skipped = whole.rank - part.rank
    _check_within("offsets", offsets, 0, whole.shape)
    _check_unit_strides(op)
    ends = [offset + size for offset, size in zip(offsets, (1,) * skipped + part.shape)]
    _check_within("sum(offsets, source vector shape)", ends, 1, [size + 1 for size in whole.shape])
    for index, (size, scalable) in enumerate(dimensions(part)):
        if scalable != whole.scalable[skipped + index]:
            raise Invalid(f"mismatching scalable flags (at source vector idx={index})")
        if scalable and size != whole.shape[skipped + index]:
            raise Invalid(
                f"expected size at idx={index} to match the corresponding base size from the "
                f"input vector ({size} vs {whole.shape[skipped + index]})"
            )
