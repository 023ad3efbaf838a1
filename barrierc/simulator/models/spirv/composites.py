"""Building composites and taking them apart. A matrix is a tuple of its columns."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.spirv.types import CooperativeMatrixType
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.models.llvm.aggregates import extracted_lane, inserted_lane, shuffled
from barrierc.simulator.models.spirv.layouts import share_of
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.composites import member_count, member_type
from barrierc.simulator.values.numbers import shape_of, uniform
from barrierc.simulator.values.unknown import (
    Datum,
    broadcast,
    concatenated,
    mixing,
    rearranged,
)


def _lane(vector: Datum, at: int) -> Datum:
    return rearranged(lambda array: array[:, at % array.shape[1]], vector)


def part_of(c: Compiler, whole: Operand, type: Type, path: Sequence[int]) -> Register:
    for index in path:
        whole = (
            c.pure(_lane, whole, index) if member_count(type) is None else c.member(whole, index)
        )
        type = member_type(type, index)
    return c.register(whole)


def with_part(whole: Datum, part: Datum, path: Sequence[int]) -> Datum:
    if not path:
        return part
    at = path[0]
    if not isinstance(whole, tuple):
        return inserted_lane(whole, part, uniform(at))
    return (*whole[:at], with_part(whole[at], part, path[1:]), *whole[at + 1 :])


def vector_of(*parts: Datum) -> Datum:
    """From scalars and shorter vectors."""
    return concatenated([rearranged(lambda a: a.reshape(len(a), -1), each) for each in parts])


@model("spirv.CompositeConstruct")
def construct(op: Operation, c: Compiler) -> None:
    type = op.result.type
    if isinstance(type, CooperativeMatrixType):
        c.define(c.pure(broadcast, op.operands[0], share_of(c.launch, type).shape))
    elif (
        isinstance(type, VectorType)
        and len(set(op.operands)) == 1
        and not shape_of(op.operands[0].type)
    ):
        c.define(c.pure(broadcast, op.operands[0], type.shape))
    else:
        c.define(
            c.pure(vector_of, *op.operands) if isinstance(type, VectorType) else list(op.operands)
        )


@model("spirv.CompositeExtract")
def extract(op: Operation, c: Compiler) -> None:
    c.define(part_of(c, op.value("composite"), op.type_of("composite"), op.get("indices")))


@model("spirv.CompositeInsert")
def insert(op: Operation, c: Compiler) -> None:
    c.define(c.pure(with_part, op.value("composite"), op.value("object"), tuple(op.get("indices"))))


@model("spirv.VectorShuffle")
def shuffle(op: Operation, c: Compiler) -> None:
    c.define(c.pure(shuffled, tuple(op.get("components")), *op.operands))


@model("spirv.VectorExtractDynamic")
def extract_lane(op: Operation, c: Compiler) -> None:
    c.define(c.pure(extracted_lane, *op.operands))


@model("spirv.VectorInsertDynamic")
def insert_lane(op: Operation, c: Compiler) -> None:
    c.define(c.pure(inserted_lane, *op.operands))


@model("spirv.All")
def all_lanes(op: Operation, c: Compiler) -> None:
    c.define(c.pure(mixing(lambda lanes: lanes.all(1)), op.operands[0]))


@model("spirv.Any")
def any_lane(op: Operation, c: Compiler) -> None:
    c.define(c.pure(mixing(lambda lanes: lanes.any(1)), op.operands[0]))
