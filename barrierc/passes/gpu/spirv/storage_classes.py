"""map-memref-spirv-storage-class: gives each memref the storage class of its memory space.

memref<8xf32, 3>    =>    memref<8xf32, #spirv.storage_class<Workgroup>>
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from barrierc.dialects.gpu.attributes import ADDRESS_SPACE
from barrierc.dialects.spirv.availability import target_of
from barrierc.dialects.spirv.enums import STORAGE_CLASS
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import MemRefType, memref
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify_signature
from barrierc.passes.lowering.to_spirv.converter import storage_class_of
from barrierc.passes.lowering.to_spirv.environment import Environment
from barrierc.passes.options import Option, Options
from barrierc.rewrite.retyping import retype

Classes = Mapping[int | str, str]  # by a memory space's number, or its name in the gpu dialect

_BOTH: Classes = {
    1: "Generic",
    3: "Workgroup",
    5: "Private",
    6: "Function",
    "workgroup": "Workgroup",
    "private": "Function",
}
VULKAN: Classes = {
    **_BOTH,
    **dict.fromkeys((0, "global", "constant"), "StorageBuffer"),
    4: "Uniform",
    7: "PushConstant",
    8: "UniformConstant",
    9: "Input",
    10: "Output",
    11: "PhysicalStorageBuffer",
    12: "Image",
}
OPENCL: Classes = {
    **_BOTH,
    **dict.fromkeys((0, "global"), "CrossWorkgroup"),
    **dict.fromkeys((4, "constant"), "UniformConstant"),
    7: "Image",
}
CLIENTS = {"vulkan": VULKAN, "opencl": OPENCL}

OPTIONS = (Option("client-api", "vulkan", "Whose numbers, if no target says: vulkan or opencl"),)


def run(root: Operation, options: Options) -> None:
    client = options["client-api"]
    if client not in CLIENTS:
        message = f"Invalid clienAPI: {client}"  # as upstream spells it
        raise root.locate(Invalid(message, "choose vulkan or opencl", bare=True))
    if target := target_of(root):
        environment = Environment(target)
        if environment.is_kernel or environment.allows("Shader"):
            client = "opencl" if environment.is_kernel else "vulkan"
    assign_storage_classes(root, CLIENTS[client])


def assign_storage_classes(root: Operation, classes: Classes) -> None:
    retype(root, partial(_mapped, classes), _require_valid)


def _require_valid(mapped: Signature) -> None:
    """Some ops of other dialects take only their own spelling of a memory space."""
    try:
        if mapped.definition.registered and not mapped.verified:
            verify_signature(mapped)
    except Invalid as fault:
        help = f"'{mapped.name}' cannot take a memref that has a SPIR-V storage class"
        raise Invalid(fault.message, help, bare=fault.bare) from None


def _mapped(classes: Classes, type: Type) -> Type:
    if not isinstance(type, MemRefType):
        return type
    space = STORAGE_CLASS.attribute(storage_class_of(type) or _class_of(classes, type.space))
    shape = type.shape if type.ranked else None
    return memref(shape, _mapped(classes, type.element), type.layout, space)


def _class_of(classes: Classes, space: Attribute | None) -> str:
    key: int | str = ""
    if space is None or isinstance(space, IntegerAttr):
        key = 0 if space is None else space.value
    elif ADDRESS_SPACE.accepts(space):
        key = ADDRESS_SPACE.decode(space)
    if key not in classes:
        raise Invalid("failed to legalize memory space", f"no storage class stands for {space}")
    return classes[key]
