"""Casts and strided views of a buffer, and the parts that a memref consists of."""

from __future__ import annotations

from collections.abc import Sequence

import barrierc.dialects.common.grammar  # noqa: F401 (has custom<dynamic_index_list>)
from barrierc.dialects.memref import memref
from barrierc.dialects.memref.layouts import (
    SLICE_LISTS,
    can_cast,
    is_plain,
    is_strided,
    kept_dimensions,
    layout_of,
    out_of_bounds,
    plain_type,
    subview_type,
)
from barrierc.dialects.memref.types import (
    ANY_RANK,
    INDICES,
    STRIDED,
    check_dynamic_sizes,
    check_same_element,
    check_same_space,
    one_dimensional,
)
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import I8, INDEX
from barrierc.ir.constraints import ANY_MEMREF, Constraint, memref_of, variadic
from barrierc.ir.declaration import EQUAL_RESULT_GROUPS, PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import (
    SAME_OPERANDS_AND_RESULT_ELEMENT,
    SAME_OPERANDS_AND_RESULT_SHAPE,
    SAME_OPERANDS_AND_RESULT_TYPE,
    Check,
)
from barrierc.syntax import kinds

CONVERSION = "attr-dict `:` type($source) `to` type(results)"
SLICE_OPERANDS = dict.fromkeys(SLICE_LISTS, INDICES)
SLICE_ATTRIBUTES = {f"static_{name}": kinds.DENSE_I64 for name in SLICE_LISTS}
OFFSETS, SIZES, STRIDES = [
    f"custom<dynamic_index_list>(${name}, $static_{name})" for name in SLICE_LISTS
]


def _check_castable(op: Signature, is_castable: bool) -> None:
    if not is_castable:
        raise Invalid(
            f"operand type '{op.operand_types[0]}' and result type '{op.result_types[0]}' are "
            "cast incompatible"
        )


def verify_cast(op: Signature) -> None:
    _check_castable(op, can_cast(op.type_of("source"), op.type_of("dest")))


def verify_space_cast(op: Signature) -> None:
    kept = [
        (type.ranked, type.shape, type.element, type.layout)
        for type in (op.type_of("source"), op.type_of("dest"))
    ]
    _check_castable(op, kept[0] == kept[1])


memref.op(
    "cast",
    "Change what a memref's type says about its sizes and layout.",
    operands={"source": ANY_RANK},
    results={"dest": ANY_RANK},
    traits=[Check(verify_cast), SAME_OPERANDS_AND_RESULT_SHAPE],
    effects=PURE,
    format=f"$source {CONVERSION}",
).result_namer(lambda op: ["cast"])

memref.op(
    "memory_space_cast",
    "Refer to a buffer by way of another memory space.",
    operands={"source": ANY_RANK},
    results={"dest": ANY_RANK},
    traits=[Check(verify_space_cast), SAME_OPERANDS_AND_RESULT_ELEMENT],
    effects=PURE,
    format=f"$source {CONVERSION}",
).result_namer(lambda op: ["memspacecast"])

SUBVIEW = memref.op(
    "subview",
    "View a rectangular, perhaps strided, part of a buffer.",
    operands={"source": ANY_MEMREF, **SLICE_OPERANDS},
    attributes=SLICE_ATTRIBUTES,
    results={"result": ANY_MEMREF},
    effects=PURE,
    format=f"$source `` {OFFSETS} {SIZES} {STRIDES} {CONVERSION}",
)
SUBVIEW.result_namer(lambda op: ["subview"])

REINTERPRET_CAST = memref.op(
    "reinterpret_cast",
    "View the underlying buffer with a new offset, sizes and strides.",
    operands={"source": ANY_RANK, **SLICE_OPERANDS},
    attributes=SLICE_ATTRIBUTES,
    results={"result": STRIDED},
    effects=PURE,
    format=f"$source `to` `offset` `` `:` {OFFSETS} `` `,` `sizes` `` `:` {SIZES} "
    f"`` `,` `strides` `` `:` {STRIDES} {CONVERSION}",
)
REINTERPRET_CAST.result_namer(lambda op: ["reinterpret_cast"])

VIEW = memref.op(
    "view",
    "View bytes as elements of some type.",
    operands={"source": one_dimensional(memref_of(I8)), "byte_shift": INDEX, "sizes": INDICES},
    results={"result": ANY_MEMREF},
    effects=PURE,
    format=f"$source `[` $byte_shift `]` `` `[` $sizes `]` {CONVERSION}",
)
VIEW.result_namer(lambda op: ["view"])

EXTRACT_METADATA = memref.op(
    "extract_strided_metadata",
    "Take a memref apart into its buffer, offset, sizes and strides.",
    operands={"source": STRIDED},
    results={
        "base_buffer": Constraint(
            f"{STRIDED.summary} of rank 0",
            lambda type: isinstance(type, MemRefType) and is_strided(type) and type.rank == 0,
        ),
        "offset": INDEX,
        "sizes": INDICES,
        "strides": INDICES,
    },
    traits=[EQUAL_RESULT_GROUPS],
    effects=PURE,
    format="$source `:` type($source) `->` type(results) attr-dict",
)

memref.op(
    "extract_aligned_pointer_as_index",
    "Give the address of the underlying buffer.",
    operands={"source": ANY_RANK},
    results={"aligned_pointer": INDEX},
    effects=PURE,
    format="$source `:` type($source) `->` type(results) attr-dict",
).result_namer(lambda op: ["intptr"])

ASSUME_ALIGNMENT = memref.op(
    "assume_alignment",
    "Promise that a buffer's address is a multiple of some number of bytes.",
    operands={"memref": ANY_MEMREF},
    attributes={"alignment": kinds.positive(kinds.I32)},
    results={"result": ANY_MEMREF},
    traits=[SAME_OPERANDS_AND_RESULT_TYPE],
    effects=PURE,
    format="$memref `,` $alignment attr-dict `:` type($memref)",
)
ASSUME_ALIGNMENT.result_namer(lambda op: ["assume_align"])

DISTINCT_OBJECTS = memref.op(
    "distinct_objects",
    "Promise that some buffers do not overlap.",
    operands={"operands": variadic(ANY_MEMREF)},
    results={"results": variadic(ANY_MEMREF)},
    effects=PURE,
    format="$operands attr-dict `:` type($operands)",
)
DISTINCT_OBJECTS.result_inferrer(lambda op: op.operand_types)


@DISTINCT_OBJECTS.verifier
def verify_distinct_objects(op: Signature) -> None:
    if op.operand_types != op.result_types:
        raise Invalid("operand types and result types must match")
    if not op.operand_types:
        raise Invalid("expected at least one operand")


@ASSUME_ALIGNMENT.verifier
def verify_assume_alignment(op: Signature) -> None:
    if op.get("alignment").bit_count() != 1:
        raise Invalid("alignment must be power of 2")


@EXTRACT_METADATA.result_inferrer
def infer_metadata(op: Signature) -> list[Type]:
    source = op.type_of("source")
    return [plain_type(source, ()), *[INDEX] * (1 + 2 * source.rank)]


@EXTRACT_METADATA.result_namer
def name_metadata(op: Signature) -> list[str]:
    return [
        name if at == 0 else "" for name in op.definition.results for at in range(op.count(name))
    ]


@VIEW.verifier
def verify_view(op: Signature) -> None:
    source, result = op.type_of("source"), op.type_of("result")
    for noun, type in (("base", source), ("result", result)):
        if not is_plain(type):
            raise Invalid(f"unsupported map for {noun} memref type '{type}'", bare=True)
    check_same_space(source, result, ("base memref", "view"))
    check_dynamic_sizes(result, op.count("sizes"))


def _checked_slice(op: Signature, ranks: Sequence[int]) -> list[tuple[int, ...]]:
    """The static offsets, sizes and strides, which must have these lengths."""
    lists = [op.get(f"static_{name}") for name in SLICE_LISTS]
    for at in (0, 1):
        first, second = len(lists[at]), len(lists[at + 1])
        if first != second and not (at == 0 and first == ranks[0] == 1):
            raise Invalid(
                f"expected mixed {SLICE_LISTS[at]} rank to match mixed {SLICE_LISTS[at + 1]} rank "
                f"({first} vs {second}) so the rank of the result type is well-formed.",
                bare=True,
            )
    for name, numbers, rank in zip(SLICE_LISTS, lists, ranks, strict=True):
        dynamic = numbers.count(DYNAMIC)
        if len(numbers) != rank:
            raise Invalid(f"expected {rank} {name[:-1]} values, got {len(numbers)}", bare=True)
        if dynamic != op.count(name):
            raise Invalid(
                f"expected the number of '{name}' to match the number of dynamic entries in "
                f"'static_{name}' ({op.count(name)} vs {dynamic})",
                bare=True,
            )
    for name, numbers in zip(SLICE_LISTS[:2], lists, strict=False):
        for number in numbers:
            if DYNAMIC < number < 0:
                raise Invalid(f"expected {name} to be non-negative, but got {number}", bare=True)
    return lists


def _subview_fault(full: MemRefType, result: MemRefType) -> str:
    if result.rank > full.rank:
        return "expected result rank to be smaller or equal to the source rank"
    expected = f"expected result type to be '{full}' or a rank-reduced version."
    if kept_dimensions(full, result, by_strides=False) is None:
        return f"{expected} (mismatch of result sizes)"
    if full.element is not result.element:
        return f"expected result element type to be '{full.element}'"
    if (
        not is_strided(result)
        or layout_of(result)[1] != layout_of(full)[1]
        or kept_dimensions(full, result, by_strides=True) is None
    ):
        return f"{expected} (mismatch of result layout)"
    return ""


@SUBVIEW.verifier
def verify_subview(op: Signature) -> None:
    source, result = op.type_of("source"), op.type_of("result")
    lists = _checked_slice(op, [source.rank] * 3)
    check_same_space(source, result, ("base memref", "subview"))
    fault = _subview_fault(subview_type(source, *lists), result)
    if fault:
        raise Invalid(f"{fault}, but got '{result}'", bare=True)
    fault = out_of_bounds(source.shape, *lists)
    if fault:
        raise Invalid(fault, bare=True)


@REINTERPRET_CAST.verifier
def verify_reinterpret_cast(op: Signature) -> None:
    source, result = op.type_of("source"), op.type_of("result")
    offsets, sizes, strides = _checked_slice(op, [1, result.rank, result.rank])
    check_same_space(source, result, ("source", "result"))
    check_same_element(source, result)
    typed_strides, typed_offset = layout_of(result)
    for noun, given, typed in (
        ("size", sizes, result.shape),
        ("offset", offsets, [typed_offset]),
        ("stride", strides, typed_strides),
    ):
        for at, (number, in_type) in enumerate(zip(given, typed, strict=True)):
            if in_type not in (number, DYNAMIC):
                wanted = "dynamic" if number == DYNAMIC else number
                place = "" if noun == "offset" else f" in dim = {at}"
                raise Invalid(
                    f"expected result type with {noun} = {wanted} instead of {in_type}{place}",
                    bare=True,
                )
