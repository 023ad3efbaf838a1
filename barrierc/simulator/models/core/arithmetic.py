"""Constants, and every op that names what it computes."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.traits import Constant
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import Computes
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model, trait_model
from barrierc.simulator.models.unmodelled import leave_uncomputed
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.values.arithmetic import arithmetic, comparison, resizing
from barrierc.simulator.values.constants import constant, zero
from barrierc.simulator.values.numbers import dtype_of, signed, width_of
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.unknown import Datum, elementwise, select


@trait_model(Constant)
def constant_op(op: Operation, c: Compiler) -> None:
    value = op.attribute("value")
    if value is None:
        raise Unsupported(f"'{op.name}' is not modelled")
    c.define(constant(value, op.result.type))


@model("llvm.mlir.zero llvm.mlir.undef llvm.mlir.poison ub.poison")
def zero_op(op: Operation, c: Compiler) -> None:
    c.define(zero(op.result.type))


def _function(op: Operation, trait: Computes) -> Callable[..., Datum]:
    operation, source, result = trait.operation, op.operands[0].type, op.results[0].type
    if trait.modifiers_of(op.signature):
        raise Unsupported(f"this form of '{op.name}' is not modelled")
    if operation == "select":
        return select
    if operation in ("icmp", "fcmp"):
        return comparison(trait.predicate_of(op.signature), source)
    if operation in ("sext", "zext", "trunc"):
        return resizing(operation, width_of(source), width_of(result))
    if operation == "bitcast":
        return caster(source, result)
    if operation in ("fpcast", "uitofp"):
        return elementwise(lambda a: a.astype(dtype_of(result)))
    if operation == "sitofp":
        return elementwise(lambda a: signed(a, width_of(source)).astype(dtype_of(result)))
    if isinstance(element_of(source), FloatType) != isinstance(element_of(result), FloatType):
        raise Unsupported(f"'{op.name}' is not modelled")
    return arithmetic(operation, source)


@trait_model(Computes)
def compute(op: Operation, c: Compiler) -> None:
    trait = op.definition.find(Computes)
    assert trait is not None
    try:
        function = _function(op, trait)
    except Unsupported as reason:
        leave_uncomputed(op, c, reason)
    else:
        c.define(c.pure(function, *op.operands))
