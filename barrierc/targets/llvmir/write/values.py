"""LLVM's values: the operands of instructions, and the constants among them.

Make constants with the functions here, which give each the one form that LLVM gives it.
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.types import (
    ArrayType,
    ByteType,
    DoubleDoubleType,
    PointerType,
    StructType,
    TargetExtensionType,
    TileType,
    is_float,
    scalar_of,
)
from barrierc.hints import Final
from barrierc.ir.builtin.attributes import wrap_signed, wrap_unsigned
from barrierc.ir.builtin.elements import written_out
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.spelling import quote_bytes
from barrierc.ir.builtin.types import I1, I32, FloatType, IntegerType, bit_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.targets.llvmir.spelling import float_text, integer_text, is_portable, type_text

UNDEF: Final = "undef"
POISON: Final = "poison"
_WITHOUT_ZERO: Final = (
    "spirv.Image spirv.SignedImage spirv.Type spirv.IntegralConstant spirv.Literal spirv.Padding "
    "amdgcn.named.barrier"
).split()


class Operand:
    """`position` is its place among the operands of the op being translated, or else -1."""

    def __init__(self, type: Type, text: str = "", position: int = -1) -> None:
        self.type = type
        self.position = position
        self._text = text

    @property
    def text(self) -> str:
        if not self._text:
            self._text = self.spell()
        return self._text

    @property
    def typed(self) -> str:
        return f"{type_text(self.type)} {self.text}"

    def spell(self) -> str:
        raise NotImplementedError


class Constant(Operand):
    def is_zero(self) -> bool:
        return False

    def element(self, index: int) -> Constant | None:
        """A member of a vector, array or struct; None where it is not known."""
        return None


class Number(Constant):
    """An integer, whose `bits` are unsigned, or a float."""

    def __init__(self, type: Type, bits: int) -> None:
        super().__init__(type)
        self.bits = bits

    def signed(self) -> int:
        return wrap_signed(self.bits, bit_width(self.type))

    def is_zero(self) -> bool:
        return self.bits == 0

    def spell(self) -> str:
        if isinstance(self.type, FloatType):
            return float_text(self.bits, self.type)
        if bit_width(self.type) == 1:
            return "true" if self.bits else "false"
        return integer_text(self.bits, bit_width(self.type))


class Undefined(Constant):
    """`undef` or `poison`."""

    def element(self, index: int) -> Constant | None:
        return Undefined(member_type(self.type, index), self.text)


class Zero(Constant):
    """The zero of a type that is not a number."""

    def is_zero(self) -> bool:
        return True

    def element(self, index: int) -> Constant | None:
        return zero(member_type(self.type, index))

    def spell(self) -> str:
        element = element_of(self.type)
        if isinstance(self.type, ByteType):
            return "0"
        if isinstance(self.type, DoubleDoubleType) and not is_portable():
            return "0.000000e+00"
        is_opaque = isinstance(element, TargetExtensionType) and element.name in _WITHOUT_ZERO
        if is_opaque or isinstance(element, TileType):
            raise Invalid(f"needs a zero of '{element}', which LLVM does not have")
        if not isinstance(element, PointerType):
            return "zeroinitializer"
        return "null" if element is self.type else f"splat ({type_text(element)} null)"


class Splat(Constant):
    """A vector that repeats one constant."""

    def __init__(self, type: VectorType, lane: Constant) -> None:
        super().__init__(type)
        self.lane = lane
        self.count = type.element_count()
        self.scalable = type.is_scalable()

    def element(self, index: int) -> Constant | None:
        return self.lane

    def spell(self) -> str:
        if self.scalable or isinstance(self.lane, Number):
            return f"splat ({self.lane.typed})"
        return f"<{', '.join([self.lane.typed] * written_out(self.count))}>"


class Aggregate(Constant):
    """A vector, array or struct."""

    def __init__(self, type: Type, elements: list[Constant]) -> None:
        super().__init__(type)
        self.elements = elements

    def element(self, index: int) -> Constant | None:
        return self.elements[index]

    def spell(self) -> str:
        type = self.type
        if isinstance(type, ArrayType) and type_text(type.element) == "i8":
            data = [each.bits for each in self.elements if isinstance(each, Number)]
            if len(data) == len(self.elements):
                return "c" + quote_bytes(bytes(data))
        texts = {each: each.typed for each in set(self.elements)}
        members = ", ".join([texts[each] for each in self.elements])
        if isinstance(type, StructType):
            return f"<{{ {members} }}>" if type.packed else f"{{ {members} }}"
        return f"[{members}]" if isinstance(type, ArrayType) else f"<{members}>"


class ByteArray(Constant):
    """An array of i8, which may hold a model's weights."""

    def __init__(self, type: Type, data: bytes) -> None:
        super().__init__(type)
        self.data = data

    def element(self, index: int) -> Constant | None:
        return Number(member_type(self.type, index), self.data[index])

    def spell(self) -> str:
        return "c" + quote_bytes(self.data)


class Address(Constant):
    """Of a global, alias or function. `size` and `alignment` are in bytes, and 0 if unknown."""

    def __init__(self, type: Type, text: str) -> None:
        super().__init__(type, text)
        self.size = 0
        self.alignment = 0
        self.may_be_null = True
        self.is_unique = False  # no other symbol can have this address


class Expression(Constant):
    """A cast, sum or address that only the linker can work out, or a lane of a scalable vector.

    `flags` starts with a space. A getelementptr steps over the type `source`.
    """

    def __init__(
        self,
        type: Type,
        opcode: str,
        operands: list[Constant],
        flags: str = "",
        source: Type | None = None,
    ) -> None:
        super().__init__(type)
        self.opcode = opcode
        self.operands = operands
        self.flags = flags
        self.source = source
        self._text = self.spell()  # now, so that a long chain needs no deep recursion

    def element(self, index: int) -> Constant | None:
        place = self.operands[-1]
        is_set = (
            self.opcode == "insertelement" and isinstance(place, Number) and place.bits == index
        )
        return self.operands[1] if is_set else None

    def spell(self) -> str:
        inside = ", ".join([each.typed for each in self.operands])
        if self.source is not None:
            inside = f"{type_text(self.source)}, {inside}"
        elif len(self.operands) == 1:
            inside += f" to {type_text(self.type)}"
        return f"{self.opcode}{self.flags} ({inside})"


def member_count(type: Type) -> int:
    """How many members a vector, array or struct has."""
    if isinstance(type, StructType):
        return len(type.elements)
    if isinstance(type, ArrayType):
        return int(type.count)
    return type.element_count() if isinstance(type, VectorType) else 0


def member_type(type: Type, index: int) -> Type:
    if isinstance(type, StructType):
        member: Type = type.elements[index]
        return member
    return type.element if isinstance(type, ArrayType) else element_of(type)


def integer(value: int, type: Type = I32) -> Number:
    """Rules pass flags too, and a `bool` would be spelled as a word."""
    return Number(type, wrap_unsigned(int(value), bit_width(type)))


def boolean(value: object) -> Number:
    return Number(I1, 1 if value else 0)


def real(value: float, type: FloatType) -> Number:
    return Number(type, type.format.encode(value))


def undef(type: Type) -> Undefined:
    return Undefined(type, UNDEF)


def poison(type: Type) -> Undefined:
    return Undefined(type, POISON)


def zero(type: Type) -> Constant:
    return Number(type, 0) if isinstance(type, (IntegerType, FloatType)) else Zero(type)


def same(first: Constant, second: Constant) -> bool:
    if isinstance(first, Number) and isinstance(second, Number):
        return first.bits == second.bits
    return first is second or first.text == second.text


def splat(type: Type, lane: Constant) -> Constant:
    """`lane` throughout a vector type, or `lane` itself for any other."""
    if not isinstance(type, VectorType):
        return lane
    if isinstance(lane, Undefined):
        return Undefined(type, lane.text)
    return Zero(type) if lane.is_zero() else Splat(type, lane)


def aggregate(type: Type, elements: Sequence[Constant]) -> Constant:
    if all(each.is_zero() for each in elements):
        return Zero(type)
    first = elements[0]
    if all(isinstance(each, Undefined) and each.text == first.text for each in elements):
        return Undefined(type, first.text)
    if isinstance(type, VectorType) and all(same(each, first) for each in elements):
        return Splat(type, first)
    return Aggregate(type, list(elements))


def is_floating_point(type: Type) -> bool:
    """Whether a call or a select of this type may have fast-math flags."""
    while isinstance(type, ArrayType):
        type = type.element
    if isinstance(type, StructType) and type.name is None and len(set(type.elements)) == 1:
        type = type.elements[0]
    return is_float(scalar_of(type))
