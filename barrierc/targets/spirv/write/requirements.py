"""Makes a module declare all that a consumer of its binary demands.

That is more than `--spirv-update-vce` deduces, which like upstream looks at each op on its own.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from barrierc.dialects.spirv.attributes import VceTriple
from barrierc.dialects.spirv.availability import VceDeduction, target_of, with_implied
from barrierc.dialects.spirv.interfaces import interface_of, is_listed
from barrierc.dialects.spirv.opcodes import OPCODES
from barrierc.dialects.spirv.tables import Requirements
from barrierc.dialects.spirv.types import PointerType, StructType, held_types
from barrierc.hints import Any
from barrierc.ir.diagnostics import WARNING, Diagnostic, report
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation

# With logical addressing, a pointer whose target is chosen at run time is a "variable pointer".
_VARIABLE_POINTERS = {
    "StorageBuffer": Requirements("VariablePointersStorageBuffer"),
    "Workgroup": Requirements("VariablePointers"),
}
_CHOOSERS = ("spirv.Select", "spirv.Load", "spirv.PtrAccessChain", "spirv.FunctionCall")
_VARIABLES = ("spirv.Variable", "spirv.GlobalVariable")


def declare_needs(module: Operation) -> None:
    """Give a module the triple that it needs or, if it states one, check that this will do."""
    stated: VceTriple | None = module.get("vce_triple")
    is_physical = module.get("addressing_model") in ("Physical32", "Physical64")
    if stated is None:
        target = target_of(module)
        avoided = ["Shader" if module.get("memory_model") == "OpenCL" else "Kernel"]
        avoided += [] if is_physical else ["Addresses"]
        allowed = None if target is None else target.triple
        deduction = VceDeduction(allowed, "target environment", avoided)
    else:
        deduction = VceDeduction(stated, "the module's `requires`")
    ops = module.walk()
    if not is_physical:
        pointers = _PointerWalk()
        for op in {op.signature: op for op in reversed(ops)}.values():
            deduction.require(op, pointers.needs(op))
    deduction.visit(ops, lenient=stated is not None)
    if not any(op.name == "spirv.EntryPoint" for op in module.regions[0].ops()):
        deduction.require(module, [Requirements("Linkage")])
    if stated is None:
        deduction.require(module, map(Requirements, with_implied(deduction.capabilities)))
        module.set_attribute("vce_triple", deduction.triple())
        _list_interfaces(module, deduction.minor)
    else:
        deduction.check_limits(stated.minor)
        deduction.require(module, map(Requirements, stated.capabilities))
    _warn_of_memory_model(module)


def _list_interfaces(module: Operation, minor: int) -> None:
    """Which variables an entry point lists depends on the version."""
    symbols = SymbolTables().of(module)
    for op in module.regions[0].ops():
        if op.name == "spirv.EntryPoint":
            kept = [name for name in op.get("interface") if is_listed(symbols[name], minor)]
            used = interface_of(symbols[op.get("fn")], symbols, minor)
            op.set_attribute("interface", list(dict.fromkeys(kept + used)))


class _PointerWalk:
    """What pointers need in a module that has no physical addresses."""

    def __init__(self) -> None:
        self.seen: set[Type] = set()
        self.open_structs: set[Type] = set()

    def needs(self, op: Operation) -> Iterator[Requirements]:
        types: list[Any] = op.signature.result_types
        if op.name in _CHOOSERS:
            yield from _variable(types)
        if op.successors or op.name == "spirv.ReturnValue":
            yield from _variable(op.signature.operand_types)
        elif op.name == "spirv.FunctionCall":  # any variable but a buffer may be passed as it is
            yield from _variable(op.signature.operand_types, exempt="Workgroup")
        elif op.name in _VARIABLES:
            types = types or [op.get("type")]
            yield from _variable(_held_by(types[0].pointee))
        elif op.name == "spirv.func":
            types = [op.get("function_type")]
        for type in types:
            yield from self._cycles(type)

    def _cycles(self, type: Type) -> Iterator[Requirements]:
        """A struct that leads back to itself is declared with a forward pointer."""
        if type in self.seen:
            return
        self.seen.add(type)
        if isinstance(type, StructType):
            self.open_structs.add(type)
        for part in [type.pointee] if isinstance(type, PointerType) else held_types(type):
            if not self.open_structs.isdisjoint([part, getattr(part, "pointee", None)]):
                yield OPCODES.needs["TypeForwardPointer"]
            yield from self._cycles(part)
        self.open_structs.discard(type)


def _variable(types: Iterable[Type], exempt: str = "") -> Iterator[Requirements]:
    for type in types:
        storage_class = type.storage_class if isinstance(type, PointerType) else ""
        if storage_class in _VARIABLE_POINTERS and storage_class != exempt:
            yield _VARIABLE_POINTERS[storage_class]


def _held_by(type: Type) -> list[Type]:
    """The type and its parts, short of what pointers lead to."""
    held, seen = [type], {type}
    for each in held:
        parts = [part for part in dict.fromkeys(held_types(each)) if part not in seen]
        seen.update(parts)
        held += parts
    return held


def _warn_of_memory_model(module: Operation) -> None:
    """No capability can mend this one, since VulkanMemoryModel goes with its model alone."""
    capabilities = with_implied(module.get("vce_triple").capabilities).keys()
    if (
        capabilities >= {"Shader", "CooperativeMatrixKHR"}
        and module.get("memory_model") != "Vulkan"
    ):
        message = "a shader with cooperative matrices is valid only in the Vulkan memory model"
        help = f"write Vulkan in place of {module.get('memory_model')}"
        report(Diagnostic(module.location, message, WARNING, help=[help]))
