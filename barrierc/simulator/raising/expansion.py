"""The ops that stand for one call or piece of assembly, built apart from the tree.

An expansion serves every op of one signature whose immediates agree. One that fails half way, by
raising `Invalid`, is just thrown away.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from barrierc.dialects.llvm.types import VOID, PointerType, StructType, pointer, struct
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import float_attr, integer_attr
from barrierc.ir.builtin.shaped import VectorType, element_of, vector
from barrierc.ir.builtin.types import I32, I64, FloatType, IntegerType, bit_width, integer
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.ir.verifier import verify_signature

Number = Value | int


def bits_of(type: Type) -> int:
    """The width of a number, or of a vector of them."""
    if isinstance(type, VectorType):
        return type.element_count() * bits_of(type.element)
    if not isinstance(type, IntegerType | FloatType):
        raise Invalid(f"a value of type '{type}' fits no register")
    return bit_width(type)


def literal_value(value: Value) -> int | None:
    """That of an integer constant which the expansion made itself."""
    constant = value.defined_by("llvm.mlir.constant")
    if constant is None or not isinstance(value.type, IntegerType):
        return None
    return int(constant.get("value").value)


def case_numbered(kind: AttrConstraint[Any], number: int) -> Attribute:
    """The attribute that an immediate stands for."""
    attribute = kind.attribute(number)
    if attribute is None or getattr(attribute, "value", number) is None:
        raise Invalid(f"{number} is no {kind.summary}")
    return attribute


class Expansion(Builder):
    """`operands` stand for those of the op. `results` has a value for each result, or for each
    member of a struct. `number_at` gives an operand of the real op, if that is a known integer."""

    def __init__(self, op: Signature, number_at: Callable[[int], int | None]) -> None:
        super().__init__()
        self.op = op
        self.entry = self.new_block(op.operand_types)
        self.operands: list[Value] = list(self.entry.arguments)
        self.results: list[Value] = []
        self.result_type: Type = op.result_types[0] if op.result_types else VOID
        self._number_at = number_at
        self._constants: dict[Attribute, Value] = {}
        self.place_at_end(self.entry)

    def insert(self, op: Operation) -> Operation:
        try:
            verify_signature(op.signature)
        except Invalid as fault:
            raise Invalid(f"it does not fit '{op.name}': {fault.message}") from None
        return super().insert(op)

    def result_members(self) -> Sequence[Type]:
        if isinstance(self.result_type, StructType):
            return self.result_type.elements
        return [] if self.result_type is VOID else [self.result_type]

    def arguments(self, count: int) -> list[Value]:
        if len(self.operands) != count:
            raise Invalid(f"it takes {count} argument(s)")
        return self.operands

    # Constants

    def number(self, value: Value) -> int | None:
        """The signed value of an integer constant."""
        if value.defining_block() is self.entry and value.op is None:
            return self._number_at(value.index())
        return literal_value(value)

    def immediate(self, value: Value) -> int:
        number = self.number(value)
        if number is None:
            raise Invalid("an argument must be a constant")
        return number

    def literal(self, attribute: Attribute, type: Type) -> Value:
        if attribute not in self._constants:
            with self.excursion():
                self.place_at_start(self.entry)
                made = self.value("llvm.mlir.constant", result=type, value=attribute)
            self._constants[attribute] = made
        return self._constants[attribute]

    def constant(self, number: float, type: Type = I32) -> Value:
        if isinstance(type, VectorType):
            return self.vector([self.constant(number, type.element)] * type.element_count())
        if isinstance(type, FloatType):
            return self.literal(float_attr(number, type), type)
        return self.literal(integer_attr(int(number), type), type)

    def undefined(self, type: Type) -> Value:
        return self.value("llvm.mlir.undef", result=type)

    # Arithmetic, where a Python number takes the type of the values beside it

    def _alike(self, operands: Sequence[Number]) -> list[Value]:
        type = next(each.type for each in operands if isinstance(each, Value))
        return [each if isinstance(each, Value) else self.constant(each, type) for each in operands]

    def apply(self, name: str, *operands: Number) -> Value:
        """An llvm op whose operands and result have one type."""
        values = self._alike(operands)
        return self.value(f"llvm.{name}", *values, result=values[0].type)

    def compare(self, predicate: str, left: Number, right: Number) -> Value:
        values = self._alike([left, right])
        name = "llvm.fcmp" if isinstance(element_of(values[0].type), FloatType) else "llvm.icmp"
        return self.value(name, *values, predicate=predicate)

    def select(self, condition: Value, yes: Number, no: Number) -> Value:
        return self.value("llvm.select", condition, *self._alike([yes, no]))

    # Casts

    def cast(self, name: str, value: Value, type: Type) -> Value:
        return value if value.type is type else self.value(f"llvm.{name}", value, result=type)

    def resize(self, value: Value, type: Type, signed: bool = False) -> Value:
        """An integer at another width."""
        if bits_of(type) < bits_of(value.type):
            return self.cast("trunc", value, type)
        return self.cast("sext" if signed else "zext", value, type)

    def reinterpret(self, value: Value, type: Type) -> Value:
        """The same bits as another type, cut short or extended with zeros."""
        if value.type is type:
            return value
        if isinstance(type, PointerType):
            if not isinstance(value.type, IntegerType):
                value = self.reinterpret(value, I64)
            return self.cast("inttoptr", value, type)
        word = integer(bits_of(type))
        if isinstance(value.type, PointerType):
            value = self.cast("ptrtoint", value, word)
        elif bits_of(value.type) != word.width:
            value = self.resize(self.cast("bitcast", value, integer(bits_of(value.type))), word)
        return self.cast("bitcast", value, type)

    def in_space(self, address: Value, space: int) -> Value:
        return self.cast("addrspacecast", address, pointer(space))

    # Aggregates

    def vector(self, lanes: Sequence[Value]) -> Value:
        whole = self.value("llvm.mlir.poison", result=vector([len(lanes)], lanes[0].type))
        for at, lane in enumerate(lanes):
            whole = self.value("llvm.insertelement", whole, lane, self.constant(at))
        return whole

    def struct(self, members: Sequence[Value]) -> Value:
        return pack(self, members, struct([each.type for each in members]))

    def members(self, whole: Value) -> list[Value]:
        """Those of a struct, or else the value alone."""
        if not isinstance(whole.type, StructType):
            return [whole]
        return [
            self.value("llvm.extractvalue", whole, result=type, position=[at])
            for at, type in enumerate(whole.type.elements)
        ]

    def lanes(self, whole: Value) -> list[Value]:
        """Those of a vector, or else the value alone."""
        if not isinstance(whole.type, VectorType):
            return [whole]
        positions = [self.constant(at) for at in range(whole.type.element_count())]
        return [self.value("llvm.extractelement", whole, at) for at in positions]

    def lanewise(self, compute: Callable[..., Value], *operands: Value) -> Value:
        results = [compute(*each) for each in zip(*map(self.lanes, operands), strict=True)]
        return self.vector(results) if isinstance(operands[0].type, VectorType) else results[0]


def pack(b: Builder, members: Sequence[Value], type: Type) -> Value:
    whole = b.value("llvm.mlir.poison", result=type)
    for at, member in enumerate(members):
        whole = b.value("llvm.insertvalue", whole, member, position=[at])
    return whole
