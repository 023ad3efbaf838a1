"""Lowers the ops that tell a thread its place, to loads of built-in variables."""

from __future__ import annotations

from barrierc.dialects.gpu.attributes import AXES
from barrierc.dialects.spirv.types import PointerType
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import I32
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.spirv.abi import ENTRY_POINT_ABI
from barrierc.passes.lowering.to_spirv.addressing import integer_constant
from barrierc.passes.lowering.to_spirv.converter import types_of
from barrierc.passes.lowering.to_spirv.variables import (
    add_global,
    address_of,
    globals_of,
)
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.naming import module_of
from barrierc.rewrite.patterns import Patterns

PATTERNS = Patterns()

PER_AXIS = {
    "gpu.thread_id": "LocalInvocationId",
    "gpu.block_id": "WorkgroupId",
    "gpu.global_id": "GlobalInvocationId",
    "gpu.block_dim": "WorkgroupSize",
    "gpu.grid_dim": "NumWorkgroups",
}
SCALARS = {
    "gpu.lane_id": "SubgroupLocalInvocationId",
    "gpu.subgroup_id": "SubgroupId",
    "gpu.subgroup_size": "SubgroupSize",
    "gpu.num_subgroups": "NumSubgroups",
}


def _load_built_in(op: Operation, b: ConversionRewriter, built_in: str, type: Type) -> Value:
    module, name = module_of(op), f"__builtin__{built_in}__"
    variable = globals_of(b, module).get(name)
    if variable is None:
        variable = add_global(b, module, name, PointerType.of(type, "Input"), built_in=built_in)
    return b.value("spirv.Load", address_of(b, variable), result=type)


def _as_index(b: ConversionRewriter, value: Value) -> Value:
    index = types_of(b).index
    return value if value.type is index else b.value("spirv.UConvert", value, result=index)


def lane_id(op: Operation, b: ConversionRewriter) -> Value:
    return _load_built_in(op, b, SCALARS["gpu.lane_id"], I32)


@PATTERNS.on("gpu.block_dim")
def lower_stated_size(op: Operation, b: ConversionRewriter) -> Value | None:
    function = op.ancestor("spirv.func")
    abi = function and function.attribute(ENTRY_POINT_ABI)
    sizes = getattr(getattr(abi, "workgroup_size", None), "values", ())
    axis = AXES.number(op.get("dimension"))
    return integer_constant(b, sizes[axis], types_of(b).index) if axis < len(sizes) else None


@PATTERNS.on(*PER_AXIS)
def lower_per_axis(op: Operation, b: ConversionRewriter) -> Value:
    """Vulkan's built-ins are 32 bits wide, and OpenCL's as wide as an address."""
    types = types_of(b)
    element = types.index if types.environment.is_kernel else I32
    whole = _load_built_in(op, b, PER_AXIS[op.name], vector(3, element))
    axis = AXES.number(op.get("dimension"))
    return _as_index(b, b.value("spirv.CompositeExtract", whole, result=element, indices=[axis]))


@PATTERNS.on(*SCALARS)
def lower_scalar(op: Operation, b: ConversionRewriter) -> Value:
    return _as_index(b, _load_built_in(op, b, SCALARS[op.name], I32))
