"""The registers of a piece of PTX, and the value that each holds so far.

A register has a width but no type. It keeps a value as it was written, and a read casts that, so
a pointer that is only passed through stays a pointer.
"""

from __future__ import annotations

from collections.abc import Iterable

from barrierc.dialects.llvm.types import PointerType
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I1, I16, I32, IntegerType, integer
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion, bits_of
from barrierc.simulator.raising.ptx.syntax import Inverted, Scope
from barrierc.simulator.raising.slots import Slot

TYPES: dict[str, Type] = {
    "pred": I1,
    **{f"{kind}{bits}": integer(bits) for kind in "bus" for bits in (8, 16, 32, 64)},
    "b128": integer(128),
    "f16": F16,
    "bf16": BF16,
    "f32": F32,
    "f64": F64,
    "f16x2": vector([2], F16),
    "bf16x2": vector([2], BF16),
    "f32x2": vector([2], F32),
    "u16x2": vector([2], I16),
    "s16x2": vector([2], I16),
    "tf32": I32,
}
_CONSTRAINT_BITS = {"b": 1, "c": 16, "h": 16, "r": 32, "f": 32, "l": 64, "N": 64, "d": 64, "q": 128}


class Register:
    """`type` is the one that it has where paths meet."""

    def __init__(self, type: Type, bits: int) -> None:
        self.type = type
        self.bits = bits


class Registers:
    def __init__(self, b: Expansion, slots: list[Slot]) -> None:
        self.b = b
        self.values: dict[Register, Value] = {}
        self.outputs: list[Register] = []
        self.declared: dict[tuple[Scope, str], Register] = {}
        by_slot = {slot: self._bind(slot) for slot in dict.fromkeys(slots)}
        self.operands = {f"${number}": by_slot[slot] for number, slot in enumerate(slots)}

    def _bind(self, slot: Slot) -> Register:
        type = slot.output or (slot.value.type if slot.value else I32)
        own_bits = 64 if isinstance(type, PointerType) else bits_of(type)
        register = Register(type, _CONSTRAINT_BITS.get(slot.constraint, own_bits))
        if slot.value is not None:
            self.values[register] = slot.value
        if slot.output is not None:
            self.outputs.append(register)
        return register

    def find(self, scope: Scope, name: str) -> Register | None:
        owner = next((each for each in scope.outwards() if name in each.registers), None)
        if owner is None:
            return self.operands.get(name)
        if (owner, name) not in self.declared:
            type = TYPES.get(owner.registers[name])
            if type is None:
                raise Invalid(f"registers of type '{owner.registers[name]}' are not known")
            self.declared[owner, name] = Register(type, bits_of(type))
        return self.declared[owner, name]

    def named(self, scope: Scope, name: str) -> Register:
        register = self.find(scope, name)
        if register is None:
            raise Invalid(f"'{name}' is no register that the assembly declares")
        return register

    def all_in(self, scopes: Iterable[Scope]) -> list[Register]:
        declared = [self.named(scope, name) for scope in scopes for name in scope.registers]
        return list(dict.fromkeys([*self.operands.values(), *declared]))

    def held(self, register: Register) -> Value:
        return self.values.get(register) or self.b.undefined(register.type)

    def read(self, register: Register, type: Type) -> Value:
        value = self.values.get(register)
        return self.b.undefined(type) if value is None else self.b.reinterpret(value, type)

    def condition(self, scope: Scope, name: str | Inverted) -> Value:
        if isinstance(name, Inverted):
            return self.b.apply("xor", self.condition(scope, name.name), 1)
        return self.read(self.named(scope, name), I1)

    def write(self, register: Register, value: Value, signed: bool = False) -> None:
        """A register may be wider than the instruction's type (PTX ISA, "Operand Size")."""
        if not isinstance(value.type, PointerType) and bits_of(value.type) != register.bits:
            if bits_of(value.type) > register.bits:
                raise Invalid(f"a value of type '{value.type}' does not fit {register.bits} bits")
            word = integer(register.bits)
            extends = signed and isinstance(value.type, IntegerType)
            value = self.b.resize(value, word, True) if extends else self.b.reinterpret(value, word)
        self.values[register] = value
