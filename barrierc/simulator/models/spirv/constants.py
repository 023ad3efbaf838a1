"""Constants. A specialization constant has its default, which the settings may have replaced."""

from __future__ import annotations

from typing import Final

from barrierc.analysis.kernels import Kernels
from barrierc.dialects.spirv import constants
from barrierc.dialects.spirv.types import part_count, part_type
from barrierc.ir.builtin.attributes import ArrayAttr
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.launch import extent_text
from barrierc.simulator.models import model
from barrierc.simulator.models.spirv.layouts import register_type
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.values.composites import members_of
from barrierc.simulator.values.constants import constant, zero
from barrierc.simulator.values.unknown import Datum, broadcast, stacked

_SPECIALIZE: Final = "give `specialization` in a launch file"


def keep_defaults(c: Compiler) -> None:
    """Another size of workgroup than the shader's own would need other constants."""
    if keep_defaults not in c.machine.objects:
        kernel = c.launch.kernel
        c.machine.objects[keep_defaults] = Kernels(kernel.parent() or kernel).specialized_block(
            kernel
        )
    stated = c.machine.objects[keep_defaults]
    if stated not in (None, c.launch.block):
        message = f"specialization constants make a workgroup {extent_text(stated)}"
        raise Unsupported(f"{message}, and not {extent_text(c.launch.block)}", _SPECIALIZE)
    c.machine.assume("specialization constants that are not given keep their defaults")


def zero_of(c: Compiler, type: Type) -> Datum:
    members = members_of(type)
    if members is None:
        return zero(register_type(c.launch, type))
    zeros = {member: zero_of(c, member) for member in set(members)}
    return tuple([zeros[member] for member in members])


def _constant(c: Compiler, value: Attribute, type: Type) -> Datum:
    members = members_of(type)
    if isinstance(value, ArrayAttr) and members is not None:
        return tuple([_constant(c, *part) for part in zip(value.elements, members)])
    return constant(value, register_type(c.launch, type))


def _repeated(c: Compiler, part: Datum, type: Type) -> Datum:
    held = register_type(c.launch, type)
    if isinstance(held, VectorType):
        return broadcast(part, held.shape)
    return (part,) * (part_count(type) or 0)


def _replicated(c: Compiler, value: Attribute, type: Type) -> Datum:
    inner = part_type(type)
    make = _constant if constants.fits(value, inner) else _replicated
    return _repeated(c, make(c, value, inner), type)


@model("spirv.Constant")
def constant_op(op: Operation, c: Compiler) -> None:
    c.define(_constant(c, op.get("value"), op.result.type))


@model("spirv.EXT.ConstantCompositeReplicate")
def replicate(op: Operation, c: Compiler) -> None:
    c.define(_replicated(c, op.get("value"), op.result.type))


@model("spirv.Undef spirv.ConstantNull")
def null(op: Operation, c: Compiler) -> None:
    c.define(zero_of(c, op.result.type))


def specialized(c: Compiler, name: str) -> Datum:
    definition = c.program.symbols.lookup(c.op, name)
    assert definition is not None
    if definition.attribute("spec_id") is not None:
        keep_defaults(c)
    if constants.is_scalar_constant(definition):
        return constant(definition.get("default_value"), definition.get("default_value").type)
    type = definition.get("type")
    parts = [specialized(c, each) for each in constants.constituents_of(definition)]
    if definition.definition is constants.SPEC_REPLICATE:
        return _repeated(c, parts[0], type)
    return stacked(parts) if isinstance(type, VectorType) else tuple(parts)


@model("spirv.mlir.referenceof")
def reference(op: Operation, c: Compiler) -> None:
    c.define(specialized(c, op.get("spec_const")))
