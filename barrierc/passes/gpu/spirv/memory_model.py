"""Moves a module to Vulkan's memory model, which cooperative matrices need.

There a barrier orders only the accesses that are marked as shared, and must itself pass data on.
"""

from __future__ import annotations

from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_spirv.memref.access import SHARED_CLASSES

_ACCESS_FLAGS = {
    "spirv.Load": "memory_access",
    "spirv.Store": "memory_access",
    "spirv.CopyMemory": "memory_access",
    "spirv.KHR.CooperativeMatrixLoad": "memory_operand",
    "spirv.KHR.CooperativeMatrixStore": "memory_operand",
}


def adopt_vulkan_model(module: Operation) -> None:
    module.set_attribute("memory_model", "Vulkan")
    for op in module.walk():
        if op.name in _ACCESS_FLAGS:
            if getattr(op.operands[0].type, "storage_class", "") in SHARED_CLASSES:
                _add_flags(op, _ACCESS_FLAGS[op.name], "NonPrivatePointer")
        elif "AcquireRelease" in _semantics(op, "memory_semantics"):
            _add_flags(op, "memory_semantics", "MakeAvailable", "MakeVisible")
        elif "AcquireRelease" in _semantics(op, "semantics"):
            _add_flags(op, "semantics", "MakeAvailable", "MakeVisible")


def _semantics(op: Operation, name: str) -> frozenset[str]:
    return frozenset(op.get(name) if name in op.definition.attributes else ())


def _add_flags(op: Operation, name: str, *flags: str) -> None:
    op.set_attribute(name, frozenset([*(op.get(name) or ()), *flags]))
