"""Sets SPIR-V's specialization constants, and with them the sizes of the types that they give."""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.spirv import constants, types
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import IntegerAttr, float_attr, integer_attr
from barrierc.ir.builtin.types import FloatType, bit_width
from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.ir.dialect import op_named
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.terms import Attribute, Type, intern
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify_signature
from barrierc.rewrite.retyping import retype
from barrierc.simulator.launching.settings import BadSettings
from barrierc.targets.spirv.read.defaults import composite_of, default_of


def specialize(root: Operation, given: Mapping[int, float]) -> Operation:
    """A copy, in which the constant of each id has the given value as its default."""
    root, ids = Builder().clone(root, {}), set()
    for op in root.walk():
        id = op.attribute("spec_id")
        if op.definition is constants.SPEC_CONSTANT and isinstance(id, IntegerAttr):
            ids.add(at := id.unsigned())
            if at in given:
                op.set_attribute("default_value", _value(op, f"specialization[{at}]", given[at]))
    if unknown := sorted(given.keys() - ids):
        help = f"the input has: {', '.join(map(str, sorted(ids))) or 'none'}"
        raise BadSettings(f"there is no specialization constant with the id {unknown[0]}", help)
    try:
        for module in [op for op in root.walk() if op.name == "spirv.module"]:
            _Sizes(module).apply()
    except DiagnosticError as error:
        raise BadSettings(f"with this specialization: {error.diagnostics[0]}") from None
    return root


def _value(constant: Operation, key: str, number: float) -> Attribute:
    type = constant.get("default_value").type
    width = bit_width(type)
    if isinstance(type, FloatType) and (isinstance(number, float) or abs(number) < 1 << 64):
        return float_attr(float(number), type)
    if isinstance(number, int) and -(1 << width - 1) <= number < 1 << width:
        return integer_attr(number, type)
    name = constant.get("sym_name")
    raise BadSettings(f"{key} (@{name}) has type {type}, and cannot be {number}")


class _Sizes:
    """Of one module. What is derived from a constant is worked out again."""

    def __init__(self, module: Operation) -> None:
        self.module = module
        self._symbols = SymbolTables()
        self._values: dict[str, Attribute | None] = {}
        self._types: dict[Type, Type] = {}

    def apply(self) -> None:
        for op in self.module.regions[0].ops():
            if op.definition is constants.SPEC_DERIVED:
                if (value := self._value(op.get("sym_name"))) is None:
                    raise op.error("has no defined result")
                op.set_attribute("default_value", value)
        retype(self.module, self._resized, verify_signature)

    def _value(self, name: str) -> Attribute | None:
        if name not in self._values:
            self._values[name] = None  # for one that is made of itself
            op = self._symbols.lookup(self.module, name)
            self._values[name] = None if op is None else self._computed(op)
        return self._values[name]

    def _computed(self, op: Operation) -> Attribute | None:
        if op.definition not in (constants.SPEC_DERIVED, constants.SPEC_COMPOSITE):
            return op.attribute("default_value")
        parts = [self._value(each) for each in constants.constituents_of(op)]
        if op.definition is constants.SPEC_COMPOSITE:
            return composite_of(parts)
        type = op.get("default_value").type
        return default_of(op_named(op.get("operation")), parts, op.attributes(), type)

    def _size(self, name: str, stated: int) -> int:
        if not name:
            return stated
        value = self._value(name)
        if not isinstance(value, IntegerAttr) or not 0 < value.value <= types.LARGEST_WORD:
            raise Invalid(f"has a type of size @{name}, which is {value}")
        return value.value

    def _resized(self, type: Type) -> Type:
        if type not in self._types:
            self._types[type] = self._rebuilt(type)
        return self._types[type]

    def _rebuilt(self, type: Type) -> Type:
        if isinstance(type, types.PointerType):
            return types.PointerType.of(self._resized(type.pointee), type.storage_class)
        if isinstance(type, types.RuntimeArrayType):
            return types.RuntimeArrayType.of(self._resized(type.element), type.stride)
        if isinstance(type, types.ArrayType):
            length, element = self._size(type.sized_by, type.length), self._resized(type.element)
            return types.ArrayType.of(length, element, type.stride, type.sized_by)
        if isinstance(type, types.CooperativeMatrixType) and type.sized_by:
            shape = tuple(map(self._size, type.sized_by, type.shape))
            return intern(type.__class__, shape, type.element, type.scope, type.use, *type.sized_by)
        if not isinstance(type, types.StructType):
            return type
        named = types.StructType(type.name, (), type.decorations)
        if type.name:
            self._types[type] = named  # at once, since it may point to itself
        named.members = tuple((self._resized(each), at, hints) for each, at, hints in type.members)
        return named if type.name else types.struct_of(named.members, type.decorations)
