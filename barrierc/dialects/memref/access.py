"""Allocating, reading and writing buffers."""

from __future__ import annotations

from barrierc.dialects.common.atomics import COMBINERS, combines_floats
from barrierc.dialects.common.mixed import known
from barrierc.dialects.memref import memref
from barrierc.dialects.memref.layouts import is_plain
from barrierc.dialects.memref.syntax import PREFETCH_HINTS
from barrierc.dialects.memref.types import (
    ALIGNMENT,
    ANY_RANK,
    INDICES,
    UNRANKED,
    VALUES,
    check_dynamic_sizes,
    check_indices,
    check_same_element,
    check_same_space,
    element_type,
    one_dimensional,
)
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, StridedLayout, shapes_compatible
from barrierc.ir.builtin.types import I64, INDEX, FloatType
from barrierc.ir.constraints import (
    ANY_FLOAT,
    ANY_MEMREF,
    ANY_TYPE,
    SIGNLESS_INTEGER,
    Constraint,
    any_of,
    memref_of,
    optional,
)
from barrierc.ir.declaration import ALLOCATES, FREES, PURE, READS, UNSPECULATABLE, WRITES
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import PREFETCHES, Locates, reads, updates, writes
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import is_symbol_table
from barrierc.ir.traits import Check, SameType
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import Combines
from barrierc.syntax import kinds

ACCESS_HINTS = {"nontemporal": kinds.BOOL.optional(False), "alignment": ALIGNMENT}
NUMBER = any_of(SIGNLESS_INTEGER, ANY_FLOAT)
INDEXED = Check(check_indices)
STACK_SCOPES = (
    *("gpu.launch", "memref.alloca_scope", "affine.for", "affine.parallel"),
    *("scf.for", "scf.forall", "scf.parallel"),
)


def _symbol_count(type: MemRefType) -> int:
    layout = type.layout
    if isinstance(layout, StridedLayout):
        return (layout.offset, *layout.strides).count(DYNAMIC)
    return getattr(layout, "symbol_count", 0)  # spares most files the import of affine maps


def verify_allocation(op: Signature) -> None:
    type = op.type_of("memref")
    check_dynamic_sizes(type, op.count("dynamicSizes"))
    if op.count("symbolOperands") != _symbol_count(type):
        raise Invalid(
            "symbol operand count does not equal memref symbol count: "
            f"expected {_symbol_count(type)}, got {op.count('symbolOperands')}"
        )


ALLOC, ALLOCA = [
    memref.op(
        name,
        f"Allocate a buffer on the {place}.",
        operands={"dynamicSizes": INDICES, "symbolOperands": INDICES},
        attributes={"alignment": ALIGNMENT},
        results={"memref": ANY_MEMREF},
        traits=[Check(verify_allocation)],
        effects=ALLOCATES,
        format="`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
    )
    for name, place in (("alloc", "heap"), ("alloca", "stack"))
]
ALLOC.result_namer(lambda op: ["alloc"])
ALLOCA.result_namer(lambda op: ["alloca"])

REALLOC = memref.op(
    "realloc",
    "Change the size of a buffer, keeping its contents.",
    operands={"source": one_dimensional(), "dynamicResultSize": optional(INDEX)},
    attributes={"alignment": ALIGNMENT},
    results={"result": one_dimensional()},
    effects=ALLOCATES | READS | FREES,
    format="$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type(results)",
)

memref.op(
    "dealloc",
    "Free a buffer.",
    operands={"memref": ANY_RANK},
    effects=FREES,
    format="$memref attr-dict `:` type($memref)",
)

memref.op(
    "load",
    "Read one element.",
    operands={"memref": ANY_MEMREF, "indices": INDICES},
    attributes={**ACCESS_HINTS, "invariant": kinds.BOOL.optional(False)},
    results={"result": ANY_TYPE},
    traits=[
        element_type("result", "result type matches element type of 'memref'"),
        INDEXED,
        reads("memref indices"),
    ],
    format="$memref `[` $indices `]` attr-dict `:` type($memref)",
)

memref.op(
    "store",
    "Write one element.",
    operands={"value": ANY_TYPE, "memref": ANY_MEMREF, "indices": INDICES},
    attributes=ACCESS_HINTS,
    traits=[
        element_type("value", "type of 'value' matches element type of 'memref'"),
        INDEXED,
        writes("memref indices"),
    ],
    format="$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
)

ATOMIC_RMW = memref.op(
    "atomic_rmw",
    "Combine an element with a value atomically, and give what it was.",
    operands={"value": NUMBER, "memref": memref_of(NUMBER), "indices": INDICES},
    attributes={"kind": COMBINERS.integer_kind(I64)},
    results={"result": NUMBER},
    traits=[
        Combines("kind"),
        SameType("value", "result"),
        element_type("value", "value type matches element type of memref"),
        INDEXED,
        updates("memref indices"),
    ],
    effects=READS | WRITES,
    format="$kind $value `,` $memref `[` $indices `]` attr-dict `:` "
    "`(` type($value) `,` type($memref) `)` `->` type($result)",
)

COPY = memref.op(
    "copy",
    "Copy all elements of one buffer to another.",
    operands={"source": ANY_RANK, "target": ANY_RANK},
    traits=[reads("source"), writes("target")],
    format="$source `,` $target attr-dict `:` type($source) `to` type($target)",
)

memref.op(
    "prefetch",
    "Bring an element into a cache.",
    operands={"memref": ANY_MEMREF, "indices": INDICES},
    attributes=PREFETCH_HINTS,
    traits=[INDEXED, PREFETCHES, Locates("memref indices")],
    format="$memref `[` $indices `]` `,` custom<prefetch_hints>($isWrite, $localityHint, "
    "$isDataCache) attr-dict `:` type($memref)",
)

DIM = memref.op(
    "dim",
    "Give the size of one dimension.",
    operands={
        "source": Constraint(
            f"{UNRANKED.summary} or non-0-ranked.memref {VALUES}",
            lambda type: isinstance(type, MemRefType) and (type.rank > 0 or not type.ranked),
        ),
        "index": INDEX,
    },
    results={"result": INDEX},
    effects=UNSPECULATABLE,
    format="attr-dict $source `,` $index `:` type($source)",
)
DIM.result_namer(lambda op: ["dim"])

memref.op(
    "rank",
    "Give the number of dimensions.",
    operands={"memref": ANY_RANK},
    results={"result": INDEX},
    effects=PURE,
    format="$memref attr-dict `:` type($memref)",
)


def is_stack_scope(op: Operation) -> bool:
    """Whether the allocas inside the op are freed at its end."""
    is_function = op.definition.is_isolated and not is_symbol_table(op)
    return is_function or op.name in STACK_SCOPES


@ALLOCA.op_verifier
def verify_alloca(op: Operation) -> None:
    parent = op.parent()
    while parent is not None and not is_stack_scope(parent):
        parent = parent.parent()
    if parent is None:
        raise Invalid("requires an ancestor op with AutomaticAllocationScope trait")


@DIM.effects_finder
def effects_of_dim(op: Operation) -> int:
    position = known(op.operands[1])
    exists = position is not None and 0 <= position < op.type_of("source").rank
    return PURE if exists else UNSPECULATABLE


@REALLOC.verifier
def verify_realloc(op: Signature) -> None:
    source, result = op.type_of("source"), op.type_of("result")
    for noun, type in (("source", source), ("result", result)):
        if not is_plain(type):
            raise Invalid(f"unsupported layout for {noun} memref type '{type}'", bare=True)
    check_same_space(source, result, ("source memref", "result"))
    check_same_element(source, result)
    if result.is_static() == bool(op.count("dynamicResultSize")):
        fault = "unnecessary" if result.is_static() else "missing"
        raise Invalid(f"{fault} dimension operand for result type '{result}'", bare=True)


@ATOMIC_RMW.verifier
def verify_atomic_rmw(op: Signature) -> None:
    kind = op.get("kind")
    if kind != "assign" and combines_floats(kind) != isinstance(op.type_of("value"), FloatType):
        wanted = "a floating-point" if combines_floats(kind) else "an integer"
        raise Invalid(f"with kind '{kind}' expects {wanted} type")


@COPY.verifier
def verify_copy(op: Signature) -> None:
    source, target = op.type_of("source"), op.type_of("target")
    if source.element is not target.element:
        raise Invalid("requires the same element type for all operands")
    if not shapes_compatible(source, target):
        raise Invalid("requires the same shape for all operands")
