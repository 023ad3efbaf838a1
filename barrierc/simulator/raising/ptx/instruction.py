"""One PTX instruction, as its handler sees it, and the table of handlers.

A handler takes the modifiers that it understands and the operands in order. If any is left over
the instruction is not raised, so no qualifier is ever dropped by oversight.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from barrierc.dialects.llvm.memory import DYNAMIC_INDEX
from barrierc.dialects.llvm.types import PointerType, pointer
from barrierc.hardware.address_spaces import (
    CONSTANT,
    GENERIC,
    GLOBAL,
    LOCAL,
    PARAMETER,
    SHARED,
    SHARED_CLUSTER,
)
from barrierc.ir.builtin.attributes import FloatAttr
from barrierc.ir.builtin.types import I1, I8, I32, I64, FloatType, integer
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import find_op
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion, bits_of
from barrierc.simulator.raising.ptx.registers import TYPES, Registers
from barrierc.simulator.raising.ptx.syntax import SINK, Address, Inverted, Operand, Pair, Statement

T = TypeVar("T")
Handler = Callable[["Instruction", Expansion], None]

SPACES = {
    "global": GLOBAL,
    "shared": SHARED,
    "shared::cta": SHARED,
    "shared::cluster": SHARED_CLUSTER,
    "const": CONSTANT,
    "local": LOCAL,
    "param": PARAMETER,
    "param::entry": PARAMETER,
}
# An address in either space of a pair is the same number in the other.
_SAME_ADDRESSES = ({GENERIC, GLOBAL}, {SHARED, SHARED_CLUSTER})

_HIGH_HALVES = {"%clock_hi": "%clock64", "%globaltimer_hi": "%globaltimer"}

_HANDLERS: dict[str, Handler] = {}


def instruction(*opcodes: str) -> Callable[[Handler], Handler]:
    """`handler(i, b)` raises the instructions whose opcodes start with these words."""

    def register(handler: Handler) -> Handler:
        _HANDLERS.update(dict.fromkeys(opcodes, handler))
        return handler

    return register


def handler_of(opcode: str) -> tuple[Handler, list[str]]:
    """With the modifiers that follow the longest known start of the opcode."""
    words = opcode.split(".")
    for count in range(min(len(words), 5), 0, -1):
        handler = _HANDLERS.get(".".join(words[:count]))
        if handler is not None:
            return handler, words[count:]
    raise Invalid(f"the instruction '{opcode}' is not known")


class Instruction:
    """`name` is the start of the opcode that chose the handler."""

    def __init__(
        self, b: Expansion, registers: Registers, statement: Statement, modifiers: list[str]
    ) -> None:
        self.b = b
        self.registers = registers
        self.scope = statement.scope
        self.name = statement.opcode.rsplit(".", len(modifiers))[0]
        self.modifiers = modifiers
        self.operands = list(statement.operands)

    def finish(self) -> None:
        if self.modifiers:
            raise Invalid(f"the modifier '.{self.modifiers[0]}' is not understood")
        if self.operands:
            raise Invalid("there are more operands than expected")

    # Modifiers

    def choice(self, words: str, default: str = "") -> str:
        """Take the first modifier that is among these."""
        found = self.matching("|".join(words.split()))
        return found[0] if found else default

    def matching(self, pattern: str) -> re.Match[str] | None:
        for modifier in self.modifiers:
            if found := re.fullmatch(pattern, modifier):
                self.modifiers.remove(modifier)
                return found
        return None

    def flag(self, word: str) -> bool:
        return bool(self.choice(word))

    def require(self, words: str) -> str:
        found = self.choice(words)
        if not found:
            raise Invalid(f"one of the modifiers '{words}' is needed")
        return found

    def lookup(self, table: Mapping[str, T], default: T) -> T:
        return table.get(self.choice(" ".join(table)), default)

    def skip(self, words: str) -> None:
        """Take all of these, which say nothing that the op does not."""
        while self.choice(words):
            pass

    def type(self) -> tuple[str, Type]:
        name = self.require(" ".join(TYPES))
        return name, TYPES[name]

    def space(self) -> int:
        return self.lookup(SPACES, GENERIC)

    # Operands

    def next(self) -> Operand:
        if not self.operands:
            raise Invalid("there are fewer operands than expected")
        return self.operands.pop(0)

    def read(self, type: Type) -> Value:
        return self.value_of(self.next(), type)

    def read_all(self, type: Type, count: int) -> list[Value]:
        return [self.read(type) for _ in range(count)]

    def read_if(self, is_there: object, type: Type) -> Value | None:
        return self.read(type) if is_there else None

    def read_vector(self, type: Type) -> list[Value]:
        return [self.value_of(each, type) for each in as_list(self.next())]

    def immediate(self) -> int:
        operand = self.next()
        number = operand if isinstance(operand, int) else self.b.number(self.value_of(operand, I32))
        if number is None or number.bit_length() > 32:
            raise Invalid("an operand must be a 32-bit constant")
        return number

    def is_predicate(self, operand: Operand) -> bool:
        if isinstance(operand, str):
            return self.registers.named(self.scope, operand).bits == 1
        return isinstance(operand, Inverted)

    def held(self, operand: Operand, type: Type) -> Value:
        """A register's value without a cast, if it is a pointer or has the type's width."""
        register = self.registers.find(self.scope, operand) if isinstance(operand, str) else None
        if register is not None and register in self.registers.values:
            value = self.registers.values[register]
            is_pointer = isinstance(value.type, PointerType)
            if (register.bits if is_pointer else bits_of(value.type)) == bits_of(type):
                return value
        return self.value_of(operand, type)

    def value_of(self, operand: Operand, type: Type) -> Value:
        b = self.b
        if isinstance(operand, int):
            if isinstance(type, FloatType):
                return b.constant(operand, type)
            number = operand != 0 if type is I1 else operand
            return b.reinterpret(b.constant(number, integer(bits_of(type))), type)
        if isinstance(operand, FloatAttr):
            if isinstance(type, FloatType) and type is not operand.type:
                return b.constant(operand.value, type)
            return b.reinterpret(b.literal(operand, operand.type), type)
        if isinstance(operand, Inverted) and type is I1:
            return self.registers.condition(self.scope, operand)
        if isinstance(operand, list) and len(operand) == 1:
            return self.value_of(operand[0], type)
        if not isinstance(operand, str):
            raise Invalid("an operand must be a register or a number")
        register = self.registers.find(self.scope, operand)
        if register is None:
            return b.reinterpret(_special_register(b, operand), type)
        return self.registers.read(register, type)

    def pointer(self, operand: Operand, space: int) -> Value:
        """The address in a register, which for some spaces has only 32 bits."""
        register = self.registers.find(self.scope, operand) if isinstance(operand, str) else None
        value = self.value_of(operand, I64) if register is None else self.registers.held(register)
        if (
            isinstance(value.type, PointerType)
            and {value.type.address_space, space} in _SAME_ADDRESSES
        ):
            return self.b.in_space(value, space)
        return self.b.reinterpret(value, pointer(space))

    def address(self, space: int, *wanted: int) -> Value:
        """Take `[base + offset]` in a space. If that is not among `wanted`, cast to the first."""
        address, coordinates = self.tensor_address(space)
        if coordinates:
            raise Invalid("an address has coordinates")
        return self.b.in_space(address, wanted[0]) if wanted and space not in wanted else address

    def tensor_address(self, space: int = GENERIC) -> tuple[Value, list[Value]]:
        operand = self.next()
        if not isinstance(operand, Address):
            raise Invalid("an operand must be an address in brackets")
        address = displace(self.b, self.pointer(operand.base, space), operand.offset)
        return address, [self.value_of(each, I32) for each in operand.coordinates]

    def write(self, target: Operand, value: Value, signed: bool = False) -> None:
        if isinstance(target, list) and len(target) == 1:
            target = target[0]
        if not isinstance(target, str):
            raise Invalid("a destination must be a register")
        if target != SINK:
            self.registers.write(self.registers.named(self.scope, target), value, signed)

    def write_vector(self, target: Operand, values: Sequence[Value], signed: bool = False) -> None:
        if len(as_list(target)) != len(values):
            raise Invalid(f"the destination must be {len(values)} registers")
        for name, value in zip(as_list(target), values, strict=True):
            self.write(name, value, signed)

    def pair(self) -> tuple[Operand, str]:
        """Take `d|p`, or `d` alone."""
        target = self.next()
        return (target.first, target.second) if isinstance(target, Pair) else (target, SINK)


def as_list(operand: Operand) -> list[Operand]:
    return operand if isinstance(operand, list) else [operand]


def displace(b: Expansion, address: Value, offset: int) -> Value:
    if offset == 0:
        return address
    return b.value(
        "llvm.getelementptr",
        address,
        [b.constant(offset, I64)],
        result=address.type,
        rawConstantIndices=[DYNAMIC_INDEX],
        elem_type=I8,
    )


def _special_register(b: Expansion, name: str) -> Value:
    if name == "WARP_SZ":
        return b.value("nvvm.read.ptx.sreg.warpsize")
    if found := re.fullmatch(r"%reserved_smem_offset_(begin|end|cap|0|1)", name):
        return b.value("ptx.reserved_smem_offset", part=found[1])
    if name in _HIGH_HALVES:
        return b.resize(b.apply("lshr", _special_register(b, _HIGH_HALVES[name]), 32), I32)
    definition = find_op(f"nvvm.read.ptx.sreg.{name[1:].replace('_', '.')}")
    if not name.startswith("%") or definition is None:
        raise Invalid(f"'{name}' is no register that the assembly declares")
    return b.value(definition.name)
