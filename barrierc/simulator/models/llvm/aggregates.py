"""Taking structs, arrays and vectors apart, and putting them together."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.composites import inserted
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import (
    Datum,
    Unknown,
    code_array,
    concatenated,
    rearranged,
    sample_of,
    tainted,
)


def extract_member(c: Compiler, whole: Operand, path: Sequence[int]) -> Register:
    for index in path:
        whole = c.member(whole, index)
    return c.register(whole)


@model("llvm.extractvalue")
def extract(op: Operation, c: Compiler) -> None:
    c.define(extract_member(c, op.value("container"), op.get("position")))


@model("llvm.insertvalue")
def insert(op: Operation, c: Compiler) -> None:
    whole, part, path = op.value("container"), op.value("value"), op.get("position")
    if len(path) == 1:
        c.define(c.with_member(whole, path[0], part))
    else:
        c.define(c.pure(partial(inserted, path=path), whole, part))


def _positions(position: Datum, vector: Datum) -> Array:
    """One that is out of range gives poison, for which any lane will do."""
    return np.asarray(sample_of(position).astype(np.uint64) % sample_of(vector).shape[1], np.intp)


def _doubted(result: Datum, position: Datum, vector: Datum) -> Datum:
    if position.__class__ is not Unknown:
        return result
    codes = code_array(vector).reshape(len(sample_of(vector)), -1).max(1)
    return tainted(result, np.where(code_array(position), np.maximum(codes, position.codes), 0))


def extracted_lane(vector: Datum, position: Datum) -> Datum:
    """Along the vector's first axis."""
    at = _positions(position, vector)

    def take(array: Array) -> Array:
        if len(at) == 1:
            return array[:, at[0]]
        return array[np.arange(len(at)) % len(array), at]

    return _doubted(rearranged(take, vector), position, vector)


def inserted_lane(vector: Datum, value: Datum, position: Datum) -> Datum:
    at = _positions(position, vector)

    def put(array: Array, new: Array) -> Array:
        rows = max(len(array), len(new), len(at))
        result = array.repeat(rows, 0) if len(array) < rows else array.copy()
        result[slice(None) if len(at) == 1 else np.arange(rows), at[0] if len(at) == 1 else at] = (
            new
        )
        return result

    result = rearranged(put, vector, value)
    return _doubted(result, position, result)


@model("llvm.extractelement")
def extract_lane(op: Operation, c: Compiler) -> None:
    c.define(c.pure(extracted_lane, *op.operands))


@model("llvm.insertelement")
def insert_lane(op: Operation, c: Compiler) -> None:
    c.define(c.pure(inserted_lane, op.value("vector"), op.value("value"), op.value("position")))


def shuffled(picks: Sequence[int], *vectors: Datum) -> Datum:
    """The lanes at these places among those of the vectors end to end. -1 is poison."""
    return rearranged(lambda array: array[:, np.maximum(picks, 0)], concatenated(vectors))


@model("llvm.shufflevector")
def shuffle(op: Operation, c: Compiler) -> None:
    c.define(c.pure(shuffled, op.get("mask"), *op.operands))
