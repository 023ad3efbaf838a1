"""Views of a buffer's elements in another shape."""

from __future__ import annotations

import barrierc.dialects.common.grammar  # noqa: F401 (has custom<dynamic_index_list>)
from barrierc.dialects.memref import memref
from barrierc.dialects.memref.layouts import (
    Groups,
    collapsed_type,
    expanded_type,
    is_plain,
    keeping,
    layout_of,
    times,
)
from barrierc.dialects.memref.types import (
    ANY_RANK,
    INDICES,
    STRIDED,
    check_dynamic_sizes,
    one_dimensional,
)
from barrierc.ir.builtin.affine import AffineMap, strided_map
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, row_major_strides
from barrierc.ir.builtin.shaped import memref as memref_type
from barrierc.ir.constraints import SIGNLESS_OR_INDEX, memref_of
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.syntax import kinds
from barrierc.syntax.builtin.affine import BARE_MAP

REASSOCIATION = kinds.array_kind(kinds.I64_ARRAY, "Array of 64-bit integer array attributes")

EXPAND_SHAPE = memref.op(
    "expand_shape",
    "Split dimensions into several.",
    operands={"src": STRIDED, "output_shape": INDICES},
    attributes={"reassociation": REASSOCIATION, "static_output_shape": kinds.DENSE_I64},
    results={"result": STRIDED},
    effects=PURE,
    format="$src $reassociation `output_shape` custom<dynamic_index_list>($output_shape, "
    "$static_output_shape) attr-dict `:` type($src) `into` type($result)",
)

COLLAPSE_SHAPE = memref.op(
    "collapse_shape",
    "Merge neighbouring dimensions.",
    operands={"src": STRIDED},
    attributes={"reassociation": REASSOCIATION},
    results={"result": STRIDED},
    effects=PURE,
    format="$src $reassociation attr-dict `:` type($src) `into` type($result)",
)

RESHAPE = memref.op(
    "reshape",
    "View a buffer in a shape that is read from another.",
    operands={"source": ANY_RANK, "shape": one_dimensional(memref_of(SIGNLESS_OR_INDEX))},
    results={"result": ANY_RANK},
    effects=PURE,
    format="$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
)

TRANSPOSE = memref.op(
    "transpose",
    "Put the dimensions in another order.",
    operands={"in": STRIDED},
    attributes={"permutation": BARE_MAP},
    results={"result": STRIDED},
    effects=PURE,
    format="$in $permutation attr-dict `:` type($in) `to` type($result)",
)

for _op in (EXPAND_SHAPE, COLLAPSE_SHAPE, RESHAPE, TRANSPOSE):
    _op.result_namer(lambda op: [op.name.partition(".")[2]])


def _check_groups(collapsed: MemRefType, expanded: MemRefType, groups: Groups) -> None:
    if len(groups) != collapsed.rank:
        raise Invalid(
            f"invalid number of reassociation groups: found {len(groups)}, "
            f"expected {collapsed.rank}"
        )
    covered = 0
    for position, (group, size) in enumerate(zip(groups, collapsed.shape, strict=True)):
        if not group:
            raise Invalid("reassociation indices must not be empty")
        for at in group:
            if at != covered:
                raise Invalid("reassociation indices must be contiguous")
            if at >= expanded.rank:
                raise Invalid(f"reassociation index {at} is out of bounds")
            covered += 1
        sizes = [expanded.shape[at] for at in group]
        if (size == DYNAMIC) != (DYNAMIC in sizes):
            raise Invalid(
                f"collapsed dim ({position}) must be dynamic if and only if reassociation group "
                "is dynamic"
            )
        if size != DYNAMIC and size != times(*sizes):
            raise Invalid(
                f"collapsed dim size ({size}) must equal reassociation group size ({times(*sizes)})"
            )
    if not groups and any(size != 1 for size in expanded.shape):
        raise Invalid("rank 0 memrefs can only be extended/collapsed with/from ones")
    if groups and covered != expanded.rank:
        raise Invalid(
            f"expanded rank ({expanded.rank}) inconsistent with number of reassociation indices "
            f"({covered})"
        )


def _wrong_direction(source: MemRefType, result: MemRefType, noun: str, relation: str) -> Invalid:
    return Invalid(
        f"has source rank {source.rank} and result rank {result.rank}. This is not {noun} "
        f"({source.rank} {relation} {result.rank})."
    )


@EXPAND_SHAPE.verifier
def verify_expand_shape(op: Signature) -> None:
    source, result, groups = op.type_of("src"), op.type_of("result"), op.get("reassociation")
    if source.rank > result.rank:
        raise _wrong_direction(source, result, "an expansion", ">")
    _check_groups(source, result, groups)
    expected = expanded_type(source, result.shape, groups)
    if expected is not result:
        raise Invalid(f"expected expanded type to be '{expected}' but found '{result}'")
    sizes, count = op.get("static_output_shape"), op.count("output_shape")
    if len(sizes) != result.rank:
        raise Invalid(
            "expected number of static shape bounds to be equal to the output rank "
            f"({result.rank}) but found {len(sizes)} inputs instead"
        )
    if sizes.count(DYNAMIC) != count:
        raise Invalid(
            "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape "
            f"has {sizes.count(DYNAMIC)} dynamic dims while output_shape has {count} values"
        )
    check_dynamic_sizes(result, count)
    for at, (given, size) in enumerate(zip(sizes, result.shape, strict=True)):
        if size not in (given, DYNAMIC):
            raise Invalid(f"invalid output shape provided at pos {at}")


@COLLAPSE_SHAPE.verifier
def verify_collapse_shape(op: Signature) -> None:
    source, result, groups = op.type_of("src"), op.type_of("result"), op.get("reassociation")
    if source.rank < result.rank:
        raise _wrong_direction(source, result, "a collapse", "<")
    _check_groups(result, source, groups)
    expected = collapsed_type(source, groups)
    if expected is None:
        raise Invalid("invalid source layout map or collapsing non-contiguous dims")
    if expected is not result:
        raise Invalid(f"expected collapsed type to be '{expected}' but found '{result}'")


@RESHAPE.verifier
def verify_reshape(op: Signature) -> None:
    source, result = op.type_of("source"), op.type_of("result")
    (length,) = op.type_of("shape").shape
    if source.element is not result.element:
        raise Invalid("element types of source and destination memref types should be the same")
    for noun, type in (("source", source), ("result", result)):
        if not is_plain(type):
            raise Invalid(f"{noun} memref type should have identity affine map")
    if result.ranked and length == DYNAMIC:
        raise Invalid(
            "cannot use shape operand with dynamic length to reshape to statically-ranked "
            "memref type"
        )
    if result.ranked and length != result.rank:
        raise Invalid("length of shape operand differs from the result's memref rank")


def _canonical(type: MemRefType) -> MemRefType:
    """One spelling for all the ways to write a strided layout."""
    strides, offset = layout_of(type)
    layout: AffineMap | None = None
    if offset or strides != row_major_strides(type.shape):
        layout = strided_map(strides, offset).simplified()
    return memref_type(type.shape, type.element, layout, type.space)


@TRANSPOSE.verifier
def verify_transpose(op: Signature) -> None:
    source, result, permutation = op.type_of("in"), op.type_of("result"), op.get("permutation")
    if not permutation.is_permutation():
        raise Invalid("expected a permutation map")
    if permutation.dim_count != source.rank:
        raise Invalid("expected a permutation map of same rank as the input")
    expected = _canonical(keeping(source, permutation.positions()))
    if _canonical(result) is not expected:
        raise Invalid(
            f"result type '{result}' is not equivalent to the canonical transposed input type "
            f"'{expected}'"
        )
