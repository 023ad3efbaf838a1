"""Traces an address back to the allocation that it points into."""

from __future__ import annotations

from barrierc.dialects.common.functions import Function, entries_at
from barrierc.dialects.gpu.functions import FUNC, buffers_of
from barrierc.dialects.llvm.types import ArrayType, PointerType
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.declaration import ALLOCATES, PURE
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.tree import BlockArgument, Operation, Value

# Two different allocations share no byte. A global is the op that defines it.
Allocation = Value | Operation

# The attribute that names the global, and the global's attribute that gives its type.
_GLOBALS = {
    "memref.get_global": ("name", "type"),
    "llvm.mlir.addressof": ("global_name", "global_type"),
}


class UnderlyingObjects:
    """Remembers its answers, so that a chain of views is followed once."""

    def __init__(self) -> None:
        self.symbols = SymbolTables()
        self.bases: dict[Value, Value] = {}
        self.found: dict[Value, Allocation | None] = {}

    def of(self, address: Value) -> Allocation | None:
        """None if the address may point anywhere in its space."""
        base = self.base_of(address)
        if base not in self.found:
            self.found[base] = self._allocation(base)
        return self.found[base]

    def base_of(self, address: Value) -> Value:
        """The address of which it is a view, and which is no view itself."""
        views: list[Value] = []
        while address not in self.bases:
            self.bases[address] = address  # unreachable code may derive a view from itself
            views.append(address)
            address = viewed(address) or address
        self.bases.update(dict.fromkeys(views, self.bases[address]))
        return self.bases[address]

    def _allocation(self, address: Value) -> Allocation | None:
        op = address.op
        if op is None:
            assert isinstance(address, BlockArgument)
            return address if _is_unshared(address) else None
        if op.name in _GLOBALS:
            name, type = _GLOBALS[op.name]
            variable = self.symbols.lookup(op, op.get(name))
            return variable if variable is not None and _has_own_bytes(variable, type) else None
        return address if op.definition.effects == ALLOCATES else None


def _is_address(value: Value) -> bool:
    return isinstance(value.type, MemRefType | PointerType)


def viewed(address: Value) -> Value | None:
    """The one address from which this one is computed."""
    op = address.op
    if op is None or op.definition.effects != PURE:
        return None
    if op.name == "llvm.extractvalue":
        return _inserted(op.operands[0], op.get("position"))
    sources = [operand for operand in op.operands if _is_address(operand)]
    return sources[0] if len(sources) == 1 else None


def _inserted(aggregate: Value, position: tuple[int, ...]) -> Value | None:
    """What was put at this place of a struct, such as a lowered memref."""
    seen: set[Operation] = set()
    while (insertion := aggregate.defined_by("llvm.insertvalue")) and insertion not in seen:
        seen.add(insertion)
        aggregate, value = insertion.operands
        written = insertion.get("position")
        if position[: len(written)] == written:
            return value if written == position else None
    return None


def _is_unshared(argument: BlockArgument) -> bool:
    """Whether it is a buffer that a kernel reserves, or a parameter marked `llvm.noalias`."""
    function = argument.block.parent()
    if function is None or function.definition.find(Function) is None:
        return False
    if argument.block is not function.regions[0].entry:
        return False
    if function.definition is FUNC and any(
        argument in each for each in buffers_of(function).values()
    ):
        return True
    return "llvm.noalias" in entries_at(function, "arg_attrs", argument.index())


def _has_own_bytes(variable: Operation, type_attribute: str) -> bool:
    """Arrays of no elements all stand for dynamic shared memory, and an alias has no type."""
    if type_attribute not in variable.definition.attributes:
        return False
    type = variable.get(type_attribute)
    if isinstance(type, MemRefType):
        return 0 not in type.shape
    return not (isinstance(type, ArrayType) and type.count == 0)
