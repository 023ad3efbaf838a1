"""Ops that build composites and take them apart."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.spirv.constraints import ANY, ANY_SCALAR, ANY_VECTOR, COMPOSITE, INTEGER
from barrierc.dialects.spirv.instructions import IN_SPEC_CONSTANT, instruction, same_element
from barrierc.dialects.spirv.types import (
    ArrayType,
    CooperativeMatrixType,
    StructType,
    held_types,
    is_composite,
    is_scalar,
    part_count,
    part_type,
)
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import VectorType, lane_count, lane_type
from barrierc.ir.builtin.spelling import number_text
from barrierc.ir.constraints import variadic
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import DerivedType, SameType
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

GRAMMAR = Grammar("spirv_composites")
UNDEFINED_LANE = -1

CONSTRUCT = instruction(
    "CompositeConstruct",
    "Build a composite from its parts, or a vector from shorter ones.",
    {"constituents": variadic(ANY)},
    COMPOSITE,
    effects=PURE,
    format="$constituents attr-dict `:` `(` type(operands) `)` `->` type($result)",
)

EXTRACT = instruction(
    "CompositeExtract",
    "Take a part of a composite.",
    {"composite": COMPOSITE, "indices": kinds.I32_ARRAY},
    {"component": ANY},
    IN_SPEC_CONSTANT,
    effects=PURE,
    rule="extract",
)

INSERT = instruction(
    "CompositeInsert",
    "Replace a part of a composite.",
    {"object": ANY, "composite": COMPOSITE, "indices": kinds.I32_ARRAY},
    COMPOSITE,
    IN_SPEC_CONSTANT,
    effects=PURE,
    rule="insert",
)

COPY_OBJECT = instruction(
    "CopyObject",
    "Give a value again, to decorate it.",
    {"operand": ANY},
    ANY,
    SameType("operand", "result"),
    effects=PURE,
    format="$operand attr-dict `:` type($result)",
)

COPY_LOGICAL = instruction(
    "CopyLogical",
    "Give an array or a struct a type that differs only in its layout.",
    {"operand": COMPOSITE},
    COMPOSITE,
    effects=PURE,
    format="$operand attr-dict `:` type($operand) `to` type($result)",
)


def _match_logically(first: Type, second: Type) -> bool:
    if type(first) is not type(second) or not isinstance(first, (ArrayType, StructType)):
        return first is second
    is_as_long = part_count(first) == part_count(second)
    return is_as_long and all(map(_match_logically, held_types(first), held_types(second)))


@COPY_LOGICAL.verifier
def verify_copy_logical(op: Signature) -> None:
    if not _match_logically(op.type_of("operand"), op.type_of("result")):
        raise Invalid("needs types that differ only in their names and decorations")


SHUFFLE = instruction(
    "VectorShuffle",
    "Pick lanes from two vectors.",
    {"vector1": ANY_VECTOR, "vector2": ANY_VECTOR, "components": kinds.I32_ARRAY},
    ANY_VECTOR,
    same_element("vector1", "vector2", "result"),
    IN_SPEC_CONSTANT,
    effects=PURE,
    format="""attr-dict $components $vector1 `,` $vector2 `:` type($vector1) `,` type($vector2)
        `->` type($result)""",
)


def _is_lane(name: str) -> DerivedType:
    summary = f"type of '{name}' matches element type of 'vector'"
    return DerivedType(name, "vector", lane_type, summary)


_AT_INDEX = "$vector `[` $index `]` attr-dict `:` type($vector) `,` type($index)"

instruction(
    "VectorExtractDynamic",
    "Take the lane at a computed index.",
    {"vector": ANY_VECTOR, "index": INTEGER},
    ANY_SCALAR,
    _is_lane("result"),
    effects=PURE,
    format=_AT_INDEX,
)

instruction(
    "VectorInsertDynamic",
    "Replace the lane at a computed index.",
    {"vector": ANY_VECTOR, "component": ANY_SCALAR, "index": INTEGER},
    ANY_VECTOR,
    _is_lane("component"),
    SameType("vector", "result"),
    effects=PURE,
    format=f"$component `,` {_AT_INDEX}",
)


def _wrong_count(expected: int, provided: int) -> Invalid:
    return Invalid(
        f"has incorrect number of operands: expected {expected}, but provided {provided}"
    )


@CONSTRUCT.verifier
def verify_construct(op: Signature) -> None:
    parts, whole = op.operand_types, op.result_types[0]
    if isinstance(whole, CooperativeMatrixType) and len(parts) != 1:
        raise _wrong_count(1, len(parts))
    if isinstance(whole, CooperativeMatrixType) or len(parts) == part_count(whole):
        for index, part in enumerate(parts):
            if part is not part_type(whole, index):
                raise Invalid(
                    f"operand type mismatch: expected operand type '{part_type(whole, index)}', "
                    f"but provided '{part}'"
                )
        return
    if not isinstance(whole, VectorType):
        raise Invalid(
            "expected to return a vector or cooperative matrix when the number of constituents is "
            "less than what the result needs"
        )
    for part in parts:
        if not (is_scalar(part) or isinstance(part, VectorType)):
            raise Invalid(
                "operand type mismatch: expected operand to have a scalar or vector type, but "
                f"provided '{part}'"
            )
        if lane_type(part) is not whole.element:
            raise Invalid(
                f"operand element type mismatch: expected to be '{whole.element}', but provided "
                f"'{lane_type(part)}'"
            )
    if sum(map(lane_count, parts)) != lane_count(whole):
        raise _wrong_count(lane_count(whole), sum(map(lane_count, parts)))


def indexed_type(type: Type, indices: Sequence[int], bare: bool = True) -> Type:
    if not indices:
        raise Invalid("expected at least one index for spirv.CompositeExtract", bare=bare)
    for index in indices:
        if not is_composite(type):
            message = (
                f"cannot extract from non-composite type '{type}' with index {number_text(index)}"
            )
            raise Invalid(message, bare=bare)
        count = part_count(type)
        if count is not None and not 0 <= index < count:
            raise Invalid(f"index {number_text(index)} out of bounds for '{type}'", bare=bare)
        type = part_type(type, index)
    return type


@EXTRACT.verifier
def verify_extract(op: Signature) -> None:
    expected, result = indexed_type(op.type_of("composite"), op.get("indices")), op.result_types[0]
    if result is not expected:
        raise Invalid(f"invalid result type: expected '{expected}' but provided '{result}'")


@INSERT.verifier
def verify_insert(op: Signature) -> None:
    part, whole = op.operand_types
    expected = indexed_type(whole, op.get("indices"))
    if part is not expected:
        raise Invalid(f"object operand type should be '{expected}', but found '{part}'")
    if op.result_types[0] is not whole:
        raise Invalid(
            f"result type should be the same as the composite type, but found '{whole}' vs "
            f"'{op.result_types[0]}'"
        )


@SHUFFLE.verifier
def verify_shuffle(op: Signature) -> None:
    selectors, count = op.get("components"), lane_count(op.result_types[0])
    if len(selectors) != count:
        raise Invalid(
            f"result type element count ({count}) mismatch with the number of component selectors "
            f"({len(selectors)})"
        )
    available = sum(map(lane_count, op.operand_types))
    for selector in selectors:
        if not UNDEFINED_LANE <= selector < available:
            raise Invalid(
                f"component selector {selector % (1 << 32)} out of range: expected to be in "
                f"[0, {available}) or 0xffffffff"
            )


@GRAMMAR.action
def extract(
    reader: Reader, whole: Use, path: Attribute, entries: dict[str, Attribute] | None, type: Type
) -> None:
    if not kinds.ARRAY.accepts(path):
        raise Invalid("expected a 32-bit integer array attribute for 'indices'")
    indices: list[Any] = [getattr(each, "value", each) for each in kinds.ARRAY.decode(path)]
    for index in indices:
        if not isinstance(index, int):
            raise Invalid(f"expected an 32-bit integer for index, but found '{index}'")
    reader.draft.bind("composite", [whole], [type])
    reader.draft.types["component"] = [indexed_type(type, indices, bare=False)]
    reader.draft.set("indices", path)
    reader.draft.update(entries)


@GRAMMAR.action
def insert(
    reader: Reader,
    part: Use,
    whole: Use,
    path: Attribute,
    entries: dict[str, Attribute] | None,
    inserted: Type,
    type: Type,
) -> None:
    reader.draft.bind("object", [part], [inserted])
    reader.draft.bind("composite", [whole], [type])
    reader.draft.types["result"] = [type]
    reader.draft.set("indices", path)
    reader.draft.update(entries)


@GRAMMAR.printer("extract")
@GRAMMAR.printer("insert")
def print_indexed(p: Printer, op: Operation) -> str:
    path = p.text(op.signature.properties["indices"])
    types = " into ".join([p.text(type) for type in op.signature.operand_types])
    return f" {p.values(op.operands)}{path}{p.dictionary(op, ['indices'])} : {types}"
