"""Constants, and every op that names what it computes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Final

import numpy as np

from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.terms import Type
from barrierc.ir.traits import Constant
from barrierc.ir.tree import Operation, Value
from barrierc.semantics.operations import VOCABULARY, Computes
from barrierc.semantics.softfloat import (
    DOWNWARD,
    LLVM_MODES,
    NEAREST_AWAY,
    NEAREST_EVEN,
    TOWARD_ZERO,
    UPWARD,
)
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model, trait_model
from barrierc.simulator.models.unmodelled import leave_uncomputed
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.values.arithmetic import arithmetic, comparison, resizing
from barrierc.simulator.values.composites import members_of
from barrierc.simulator.values.constants import constant, zero
from barrierc.simulator.values.floats import CLASS_MASKS, float_function, flushed, is_in_class
from barrierc.simulator.values.integers import second_part
from barrierc.simulator.values.numbers import Array, dtype_of, shape_of, signed, width_of, wrapped
from barrierc.simulator.values.packing import caster, packed_size
from barrierc.simulator.values.rounding import (
    TO_WHOLE,
    from_integers,
    rounded,
    to_integers,
    widened,
)
from barrierc.simulator.values.unknown import Datum, broadcast, elementwise, mixing, select

Function = Callable[..., Datum]

_GROUPS: Final = {group: names.split() for group, names in VOCABULARY.items()}
PTX_MODES: Final = {
    "rn": NEAREST_EVEN,
    "rna": NEAREST_AWAY,
    "rm": DOWNWARD,
    "rp": UPWARD,
    "rz": TOWARD_ZERO,
}
_TO_INTEGER: Final = {
    "fptosi": TOWARD_ZERO,
    "fptoui": TOWARD_ZERO,
    "lrint": NEAREST_EVEN,
    "lround": NEAREST_AWAY,
}


@trait_model(Constant)
def constant_op(op: Operation, c: Compiler) -> None:
    value = op.attribute("value")
    if value is None:
        raise Unsupported(f"'{op.name}' is not modelled")
    c.define(constant(value, op.result.type))


@model("llvm.mlir.zero llvm.mlir.undef llvm.mlir.poison ub.poison")
def zero_op(op: Operation, c: Compiler) -> None:
    c.define(zero(op.result.type))


@model("index.sizeof")
def index_width(op: Operation, c: Compiler) -> None:
    c.define(c.index(64))


def _cast(operation: str, source: Type, result: Type, mode: str) -> Function:
    width, new_width, dtype = width_of(source), width_of(result), dtype_of(result)
    if operation == "bitcast":
        if packed_size(source) != packed_size(result):
            raise Unsupported(f"{source} and {result} have different sizes")
        return caster(source, result)
    if operation == "fpcast":
        return elementwise(lambda a: rounded(a, dtype, mode))
    if operation in ("sitofp", "uitofp"):
        read = partial(signed, width=width) if operation == "sitofp" else np.asarray
        return elementwise(lambda a: from_integers(read(a), dtype, mode))
    if operation in _TO_INTEGER:
        whole, is_signed = TO_WHOLE[_TO_INTEGER[operation]], operation != "fptoui"
        return elementwise(
            lambda a: wrapped(to_integers(whole(widened(a)), new_width, is_signed), new_width)
        )
    return resizing(operation, width, new_width)


def _two_parts(op: Operation, operation: str) -> Function:
    source = op.operands[0].type
    types = members_of(op.results[0].type) or op.signature.result_types
    if operation == "sincos":
        parts = [arithmetic("sin", source), arithmetic("cos", source)]
    elif operation == "frexp":
        parts = [
            elementwise(lambda a: np.frexp(widened(a))[0].astype(a.dtype)),
            elementwise(lambda a: wrapped(np.frexp(widened(a))[1], width_of(types[1]))),
        ]
    else:
        second = second_part(operation, width_of(source))
        parts = [
            arithmetic(operation[1:4], source),
            elementwise(lambda a, b: wrapped(second(a, b), width_of(types[1]))),
        ]
    return lambda *operands: tuple([part(*operands) for part in parts])


def _on_floats(op: Operation, operation: str, mode: str, modifiers: dict[str, Any]) -> Function:
    """An approximate instruction gives the correctly rounded result here."""
    dtype = dtype_of(op.result.type)
    function = float_function(operation, dtype, mode)
    if function is None or "oob" in modifiers:
        raise Unsupported(f"this form of '{op.name}' is not modelled")
    if operation in _GROUPS["float and integer"]:
        return elementwise(lambda a, n: function(a, signed(n, width_of(op.operands[1].type))))
    if operation in _GROUPS["across lanes"]:
        shape = shape_of(op.result.type)
        return mixing(lambda *operands: function(*operands).reshape(-1, *shape))
    if not {"ftz", "sat", "relu"} & set(modifiers):
        return elementwise(function)
    flush = flushed if "ftz" in modifiers else np.asarray

    def modified(*operands: Array) -> Array:
        result = flush(function(*map(flush, operands)))
        if "sat" in modifiers:
            return np.nan_to_num(widened(result)).clip(0, 1).astype(dtype)
        return (
            np.where(result < 0, np.zeros_like(result), result) if "relu" in modifiers else result
        )

    return elementwise(modified)


def _function(op: Operation, trait: Computes) -> Function:
    operation, source, result = trait.operation, op.operands[0].type, op.results[0].type
    modifiers = trait.modifiers_of(op.signature)
    mode = PTX_MODES.get(modifiers.get("rnd", ""), modifiers.get("roundingmode", NEAREST_EVEN))
    mode = NEAREST_EVEN if mode == "dynamic" else LLVM_MODES.get(mode, mode)
    if operation == "select":
        return select
    if operation in _GROUPS["comparison"]:
        return comparison(trait.predicate_of(op.signature), source)
    if operation in _GROUPS["cast"] or operation in _TO_INTEGER:
        return _cast(operation, source, result, mode)
    if operation in _GROUPS["float class"]:
        mask = CLASS_MASKS.get(operation) or op.get("bit")
        return elementwise(lambda a: is_in_class(a, mask))
    if operation in _GROUPS["float, two parts"] + _GROUPS["integer, two parts"]:
        return _two_parts(op, operation)
    if isinstance(element_of(result), FloatType):
        return _on_floats(op, operation, mode, modifiers)
    function = arithmetic(operation, source)
    if width_of(result) == width_of(source):
        return function
    resize = resizing("sext", width_of(source), width_of(result))
    return lambda *operands: resize(function(*operands))


def _with_lanes(c: Compiler, operand: Value, shape: tuple[int, ...]) -> Operand:
    """A scalar beside vectors stands for each of their lanes."""
    if shape_of(operand.type) or not shape:
        return operand
    return c.pure(broadcast, operand, shape)


@trait_model(Computes)
def compute(op: Operation, c: Compiler) -> None:
    trait = op.definition.find(Computes)
    assert trait is not None
    try:
        function = _function(op, trait)
    except Unsupported as reason:
        leave_uncomputed(op, c, reason)
    else:
        shape = (
            () if trait.operation == "bitcast" else max(map(shape_of, op.signature.operand_types))
        )
        c.define(c.pure(function, *[_with_lanes(c, each, shape) for each in op.operands]))
