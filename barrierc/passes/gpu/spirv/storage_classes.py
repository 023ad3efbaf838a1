"""map-memref-spirv-storage-class: gives each memref the storage class of its memory space.

memref<8xf32, 3>    =>    memref<8xf32, #spirv.storage_class<Workgroup>>
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.gpu.attributes import ADDRESS_SPACE
from barrierc.dialects.spirv.availability import target_of
from barrierc.dialects.spirv.enums import STORAGE_CLASS
from barrierc.ir.builtin.attributes import IntegerAttr, TypeAttr, type_attr
from barrierc.ir.builtin.shaped import MemRefType, memref
from barrierc.ir.builtin.types import FunctionType, function_type
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature, signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify_signature
from barrierc.passes.lowering.to_spirv.converter import storage_class_of
from barrierc.passes.lowering.to_spirv.environment import Environment
from barrierc.passes.options import Option, Options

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
    mapper = _Mapper(classes)
    for op in root.walk():
        try:
            mapper.retype(op)
        except Invalid as fault:
            raise op.locate(fault) from None


def _require_valid(mapped: Signature) -> None:
    """Some ops of other dialects take only their own spelling of a memory space."""
    try:
        if mapped.definition.registered and not mapped.verified:
            verify_signature(mapped)
    except Invalid as fault:
        help = f"'{mapped.name}' cannot take a memref that has a SPIR-V storage class"
        raise Invalid(fault.message, help, bare=fault.bare) from None


class _Mapper:
    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        self.signatures: dict[Signature, Signature] = {}

    def retype(self, op: Operation) -> None:
        """Every user of a value comes by here too, so that its signature follows."""
        old = op.signature
        if old not in self.signatures:
            self.signatures[old] = signature(
                old.definition,
                [self.type(each) for each in old.operand_types],
                [self.type(each) for each in old.result_types],
                self.attributes(old.properties),
                self.attributes(old.discardable),
            )
            _require_valid(self.signatures[old])
        if self.signatures[old] is not old:
            op.signature = self.signatures[old]
            for result, type in zip(op.results, op.signature.result_types, strict=True):
                result.type = type
        for region in op.regions:
            for argument in [each for block in region.blocks for each in block.arguments]:
                argument.type = self.type(argument.type)

    def attributes(self, attributes: Mapping[str, Attribute]) -> dict[str, Attribute]:
        return {
            name: type_attr(self.type(each.value)) if isinstance(each, TypeAttr) else each
            for name, each in attributes.items()
        }

    def type(self, type: Type) -> Type:
        if isinstance(type, FunctionType):
            inputs, results = [list(map(self.type, it)) for it in (type.inputs, type.results)]
            return function_type(inputs, results)
        if not isinstance(type, MemRefType):
            return type
        space = STORAGE_CLASS.attribute(storage_class_of(type) or self._class_of(type.space))
        shape = type.shape if type.ranked else None
        return memref(shape, self.type(type.element), type.layout, space)

    def _class_of(self, space: Attribute | None) -> str:
        key: int | str = ""
        if space is None or isinstance(space, IntegerAttr):
            key = 0 if space is None else space.value
        elif ADDRESS_SPACE.accepts(space):
            key = ADDRESS_SPACE.decode(space)
        if key not in self.classes:
            raise Invalid("failed to legalize memory space", f"no storage class stands for {space}")
        return self.classes[key]
