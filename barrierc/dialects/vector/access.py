"""Plain, masked and gathering loads and stores."""

from barrierc.dialects.memref.layouts import is_plain
from barrierc.dialects.memref.types import ALIGNMENT, INDICES, STATIC, VALUES, has_unit_stride
from barrierc.dialects.vector import vector
from barrierc.dialects.vector.types import (
    MASK,
    NONZERO_RANK,
    check_same_element,
    dimensions,
)
from barrierc.ir.builtin.shaped import (
    DYNAMIC,
    MemRefType,
    TensorType,
    VectorType,
    element_of,
    memref,
)
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.constraints import (
    ANY_INTEGER,
    ANY_MEMREF,
    ANY_VECTOR,
    Constraint,
    optional,
    vector_of,
)
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds

ALIGNED = {"alignment": ALIGNMENT}
PLAIN = {"nontemporal": kinds.BOOL.optional(False), **ALIGNED}
ADDRESS = {"base": ANY_MEMREF, "indices": INDICES}
RANKED_TENSOR = Constraint(
    f"ranked tensor {VALUES}", lambda type: isinstance(type, TensorType) and type.ranked
)
GATHERED = {
    "base": Constraint(
        f"Tensor or MemRef {VALUES}",
        lambda type: ANY_MEMREF.accepts(type) or RANKED_TENSOR.accepts(type),
    ),
    "offsets": INDICES,
    "indices": vector_of(ANY_INTEGER, INDEX),
    "mask": MASK,
}

LOAD = vector.op(
    "load",
    "Read consecutive elements.",
    operands=ADDRESS,
    attributes=PLAIN,
    results={"result": ANY_VECTOR},
    traits=[reads("base indices")],
    format="$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
)

STORE = vector.op(
    "store",
    "Write consecutive elements.",
    operands={"valueToStore": ANY_VECTOR, **ADDRESS},
    attributes=PLAIN,
    traits=[writes("base indices")],
    format="""$valueToStore `,` $base `[` $indices `]` attr-dict
        `:` type($base) `,` type($valueToStore)""",
)

GATHER = vector.op(
    "gather",
    "Read the elements at a vector of offsets, where the mask is set.",
    operands={**GATHERED, "pass_thru": NONZERO_RANK},
    attributes=ALIGNED,
    results={"result": NONZERO_RANK},
    traits=[reads("base offsets")],
    format="""$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:`
        type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)""",
)

SCATTER = vector.op(
    "scatter",
    "Write the elements at a vector of offsets, where the mask is set.",
    operands={**GATHERED, "valueToStore": NONZERO_RANK},
    attributes=ALIGNED,
    results={"result": optional(RANKED_TENSOR)},
    traits=[writes("base offsets")],
    format="""$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:`
        type($base) `,` type($indices) `,` type($mask) `,` type($valueToStore)
        (`->` type($result)^)?""",
)

TYPE_CAST = vector.op(
    "type_cast",
    "View a memref of scalars as a memref of vectors.",
    operands={"memref": STATIC},
    results={"result": ANY_MEMREF},
    effects=PURE,
    format="$memref attr-dict `:` type($memref) `to` type($result)",
)


@GATHER.effects_finder
@SCATTER.effects_finder
def on_memrefs(op: Operation) -> int:
    """A tensor is a value, so reading or updating one touches no memory."""
    return op.definition.effects if isinstance(op.type_of("base"), MemRefType) else PURE


def _data(op: Signature) -> str:
    return "valueToStore" if "valueToStore" in op.definition.operands else "result"


def _check_index_count(op: Signature, group: str) -> None:
    if op.count(group) != op.type_of("base").rank:
        raise Invalid(f"requires {op.type_of('base').rank} indices")


def _check_pass_through(op: Signature) -> None:
    if _data(op) == "result" and op.type_of("pass_thru") is not op.type_of("result"):
        raise Invalid("expected pass_thru of same type as result type")


def runs_backwards(type: Type) -> bool:
    """Whether it is a memref with a stride that is known to be negative."""
    layout = type.strides_and_offset() if isinstance(type, MemRefType) else None
    return layout is not None and any(each < 0 and each != DYNAMIC for each in layout[0])


def has_plain_rows(type: Type) -> bool:
    """Whether a load or store of any length may use it."""
    return isinstance(type, MemRefType) and has_unit_stride(type) and not runs_backwards(type)


def _check_strides(op: Signature, adjacent: bool = True) -> None:
    base, data = op.type_of("base"), op.type_of(_data(op))
    has_lanes = data.is_scalable() or data.element_count() > 1
    if adjacent and has_lanes and not has_unit_stride(base):
        raise Invalid("most minor memref dim must have unit stride")
    if runs_backwards(base):
        raise Invalid("memref strides must be non-negative")


@LOAD.verifier
@STORE.verifier
def verify_plain(op: Signature) -> None:
    name = _data(op)
    base: MemRefType = op.type_of("base")
    data: VectorType = op.type_of(name)
    _check_strides(op)
    if base.rank < data.rank and name == "result":
        raise Invalid("destination memref has lower rank than the result vector")
    if base.rank < data.rank:
        raise Invalid("source memref has lower rank than the vector to store")
    if isinstance(base.element, VectorType) and base.element is not data:
        raise Invalid(f"base memref and {name} vector types should match")
    if element_of(base.element) is not data.element:
        plural = "s" if name == "result" else ""
        raise Invalid(f"base and {name} element type{plural} should match")
    _check_index_count(op, "indices")


def verify_masked(op: Signature) -> None:
    name = _data(op)
    _check_strides(op)
    check_same_element(op, "base", name)
    _check_index_count(op, "indices")
    data, mask = op.type_of(name), op.type_of("mask")
    if (data.shape, data.scalable) != (mask.shape, mask.scalable):
        raise Invalid(f"expected {name} shape to match mask shape")
    _check_pass_through(op)


for name, summary in (
    ("maskedload", "Read the consecutive elements whose mask is set."),
    ("expandload", "Read as many elements as the mask has set, into those lanes."),
):
    vector.op(
        name,
        summary,
        operands={**ADDRESS, "mask": MASK, "pass_thru": NONZERO_RANK},
        attributes=ALIGNED,
        results={"result": NONZERO_RANK},
        traits=[reads("base indices")],
        format="""$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:`
            type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)""",
    ).verifier(verify_masked)

for name, summary in (
    ("maskedstore", "Write the consecutive elements whose mask is set."),
    ("compressstore", "Write the lanes whose mask is set, next to one another."),
):
    vector.op(
        name,
        summary,
        operands={**ADDRESS, "mask": MASK, "valueToStore": NONZERO_RANK},
        attributes=ALIGNED,
        traits=[writes("base indices")],
        format="""$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict `:`
            type($base) `,` type($mask) `,` type($valueToStore)""",
    ).verifier(verify_masked)


@GATHER.verifier
@SCATTER.verifier
def verify_gathered(op: Signature) -> None:
    name = _data(op)
    _check_strides(op, adjacent=False)
    check_same_element(op, "base", name)
    _check_index_count(op, "offsets")
    for other in ("indices", "mask"):
        if dimensions(op.type_of(name)) != dimensions(op.type_of(other)):
            raise Invalid(f"expected {name} dim to match {other} dim")
    _check_pass_through(op)
    if op.get("alignment") and isinstance(op.type_of("base"), TensorType):
        raise Invalid("alignment is only supported for memref bases, not tensor bases")


def _full_shape(type: MemRefType) -> tuple[int, ...]:
    return type.shape + (type.element.shape if isinstance(type.element, VectorType) else ())


@TYPE_CAST.verifier
def verify_type_cast(op: Signature) -> None:
    source, result = op.type_of("memref"), op.type_of("result")
    if source.strides_and_offset() != memref(source.shape, source.element).strides_and_offset():
        raise Invalid("expects operand to be a memref with identity layout")
    if not is_plain(result):
        raise Invalid("expects result to be a memref with identity layout")
    if source.space is not result.space:
        raise Invalid("expects result in same memory space")
    if element_of(source.element) is not element_of(result.element):
        raise Invalid(f"expects result and operand with same underlying scalar type: '{result}'")
    if _full_shape(source) != _full_shape(result):
        raise Invalid(f"expects concatenated result and operand shapes to be equal: '{result}'")
