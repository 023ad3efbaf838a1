"""Making vectors, and reading and writing their lanes."""

from collections.abc import Sequence

import barrierc.dialects.common.grammar  # noqa: F401 (has custom<dynamic_index_list>)
from barrierc.dialects.memref.types import INDICES
from barrierc.dialects.vector import vector
from barrierc.dialects.vector.types import (
    FIXED_VECTOR,
    dimensions,
    same_element,
    with_dimensions,
)
from barrierc.ir.builtin.shaped import DYNAMIC, VectorType
from barrierc.ir.builtin.types import INDEX, bit_width, is_signless
from barrierc.ir.constraints import (
    ANY_FLOAT,
    ANY_TYPE,
    ANY_VECTOR,
    Constraint,
    variadic,
    vector_of,
)
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import ELEMENTWISE, DerivedType, SameType
from barrierc.semantics.operations import Computes
from barrierc.syntax import kinds

POISON_INDEX = -1
MAX_LANES = 1 << 20  # of a vector whose every lane is a value of its own

POSITION = "custom<dynamic_index_list>($dynamic_position, $static_position)"

EXTRACT = vector.op(
    "extract",
    "Read a lane, or a vector of fewer dimensions.",
    operands={"source": ANY_VECTOR, "dynamic_position": INDICES},
    attributes={"static_position": kinds.DENSE_I64},
    results={"result": ANY_TYPE},
    traits=[same_element("source", "result", "operand and result")],
    effects=PURE,
    format=f"$source `` {POSITION} attr-dict `:` type($result) `from` type($source)",
)

INSERT = vector.op(
    "insert",
    "Replace a lane, or a vector of fewer dimensions.",
    operands={"valueToStore": ANY_TYPE, "dest": ANY_VECTOR, "dynamic_position": INDICES},
    attributes={"static_position": kinds.DENSE_I64},
    results={"result": ANY_VECTOR},
    traits=[
        same_element("valueToStore", "result", "source operand and result"),
        SameType("dest", "result"),
    ],
    effects=PURE,
    format=f"""$valueToStore `,` $dest {POSITION} attr-dict `:` type($valueToStore)
        `into` type($dest)""",
)

BROADCAST = vector.op(
    "broadcast",
    "Repeat a scalar or a smaller vector.",
    operands={"source": ANY_TYPE},
    results={"vector": ANY_VECTOR},
    traits=[same_element("source", "vector", "source operand and result")],
    effects=PURE,
    format="$source attr-dict `:` type($source) `to` type($vector)",
)

SHUFFLE = vector.op(
    "shuffle",
    "Pick rows from two vectors.",
    operands={"v1": FIXED_VECTOR, "v2": FIXED_VECTOR},
    attributes={"mask": kinds.DENSE_I64},
    results={"vector": ANY_VECTOR},
    traits=[
        same_element("v1", "vector", "first operand v1 and result"),
        same_element("v2", "vector", "second operand v2 and result"),
    ],
    effects=PURE,
    format="operands $mask attr-dict `:` type(operands)",
)


def _lane_types(type: VectorType) -> list[Type]:
    if type.element_count() > MAX_LANES:
        raise Invalid(f"has more than {MAX_LANES} elements")
    return [type.element] * type.element_count()


def _lanes_of(whole: str) -> DerivedType:
    summary = f"shaped type '{whole}' matches 'elements' element count and types"
    return DerivedType("elements", whole, _lane_types, summary)


vector.op(
    "from_elements",
    "Make a vector of scalars.",
    operands={"elements": variadic(ANY_TYPE)},
    results={"dest": FIXED_VECTOR},
    traits=[_lanes_of("dest")],
    effects=PURE,
    format="$elements attr-dict `:` type($dest)",
)

vector.op(
    "to_elements",
    "Take a vector apart into scalars.",
    operands={"source": ANY_VECTOR},
    results={"elements": variadic(ANY_TYPE)},
    traits=[_lanes_of("source")],
    effects=PURE,
    format="$source attr-dict `:` type($source)",
)

_COUNTER = Constraint(
    "index or signless integer of at least 8 bits",
    lambda type: type is INDEX or (is_signless(type) and bit_width(type) >= 8),
)
vector.op(
    "step",
    "Count the lanes: 0, 1, 2 and so on.",
    results={"result": vector_of(_COUNTER, ranks=[1])},
    effects=PURE,
    format="attr-dict `:` type($result)",
)

vector.op(
    "vscale",
    "The multiple of their base size that scalable dimensions have.",
    results={"res": INDEX},
    effects=PURE,
    format="attr-dict",
).result_namer(lambda op: ["vscale"])

_FLOATS = vector_of(ANY_FLOAT, rank_zero=True)
vector.op(
    "fma",
    "Multiply and add, rounding once.",
    operands={"lhs": _FLOATS, "rhs": _FLOATS, "acc": _FLOATS},
    results={"result": _FLOATS},
    traits=[SameType("lhs", "rhs", "acc", "result"), ELEMENTWISE, Computes("fma")],
    format="$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)",
)


def _check_position(op: Signature, whole: VectorType, noun: str) -> None:
    position = op.get("static_position")
    if position.count(DYNAMIC) != op.count("dynamic_position"):
        raise Invalid(
            "mismatch between dynamic and static positions (kDynamic marker but no corresponding "
            "dynamic position) -- this can only happen due to an incorrect fold/rewrite"
        )
    for number, (index, size) in enumerate(zip(position, whole.shape), 1):
        if index not in (DYNAMIC, POISON_INDEX) and not 0 <= index < size:
            raise Invalid(
                f"expected position attribute #{number} to be a non-negative integer smaller than "
                f"the corresponding {noun} dimension or poison (-1)"
            )


@EXTRACT.result_inferrer
def infer_extract(op: Signature) -> Sequence[Type]:
    source = op.operand_types[0]
    assert isinstance(source, VectorType)
    rest = dimensions(source)[len(op.get("static_position")) :]
    return [with_dimensions(rest, source.element) if rest else source.element]


@EXTRACT.verifier
def verify_extract(op: Signature) -> None:
    source, result = op.type_of("source"), op.type_of("result")
    if isinstance(result, VectorType) and result.rank == 0:
        raise Invalid("expected a scalar instead of a 0-d vector as the result type", bare=True)
    if len(op.get("static_position")) > source.rank:
        raise Invalid("expected position attribute of rank no greater than vector rank")
    _check_position(op, source, "vector")


@INSERT.verifier
def verify_insert(op: Signature) -> None:
    part, whole = op.type_of("valueToStore"), op.type_of("dest")
    depth = len(op.get("static_position"))
    if isinstance(part, VectorType) and part.rank == 0:
        raise Invalid("expected a scalar instead of a 0-d vector as the source operand", bare=True)
    if depth > whole.rank:
        raise Invalid("expected position attribute of rank no greater than dest vector rank")
    if not isinstance(part, VectorType):
        if depth != whole.rank:
            raise Invalid("expected position attribute rank to match the dest vector rank")
    elif part.rank + depth != whole.rank:
        raise Invalid("expected position attribute rank + source rank to match dest vector rank")
    _check_position(op, whole, "dest vector")
    if isinstance(part, VectorType) and dimensions(part) != dimensions(whole)[depth:]:
        raise Invalid("expected the source's shape to match the dest vector's trailing dimensions")
    if not isinstance(part, VectorType) and part is not whole.element:
        raise Invalid("expected the source to be a vector or a lane of one")


@BROADCAST.verifier
def verify_broadcast(op: Signature) -> None:
    source, result = op.type_of("source"), op.type_of("vector")
    if source is result.element:
        return
    if not isinstance(source, VectorType):
        raise Invalid("source type is not a vector")
    if source.rank > result.rank:
        raise Invalid("source rank higher than destination rank")
    for ours, theirs in zip(dimensions(source), dimensions(result)[result.rank - source.rank :]):
        if ours not in (theirs, (1, False)):
            texts = [f"[{size}]" if scalable else str(size) for size, scalable in (ours, theirs)]
            raise Invalid(f"dimension mismatch ({texts[0]} vs. {texts[1]})")


@SHUFFLE.result_inferrer
def infer_shuffle(op: Signature) -> Sequence[Type]:
    first, count = op.operand_types[0], len(op.get("mask"))
    if not isinstance(first, VectorType):
        raise Invalid("expected vector type")
    if not count:
        raise Invalid("invalid mask length")
    return [with_dimensions([(count, False), *dimensions(first)[1:]], first.element)]


@SHUFFLE.verifier
def verify_shuffle(op: Signature) -> None:
    first, second, result = op.type_of("v1"), op.type_of("v2"), op.type_of("vector")
    if first.rank != second.rank or result.rank != max(first.rank, 1):
        raise Invalid("rank mismatch")
    if not first.shape[1:] == second.shape[1:] == result.shape[1:]:
        raise Invalid("dimension mismatch")
    mask = op.get("mask")
    if not mask:
        raise Invalid("invalid mask length")
    if len(mask) != result.shape[0]:
        raise Invalid("mask length mismatch")
    rows = first.shape[0] + second.shape[0] if first.rank else 2
    for number, index in enumerate(mask, 1):
        if not POISON_INDEX <= index < rows:
            raise Invalid(f"mask index #{number} out of range")
