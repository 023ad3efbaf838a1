"""Writes types and constants, each when it is first wanted.

Ids are taken in upstream's order, a type's before those of its parts, so that the words agree.
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.spirv import enumerants, enums, types
from barrierc.dialects.spirv.constants import fits
from barrierc.dialects.spirv.enums import IMAGE_PARAMETERS
from barrierc.dialects.spirv.types import (
    ArmTensorType,
    ArrayType,
    CooperativeMatrixType,
    Decoration,
    PointerType,
    StructType,
    is_scalar,
    part_count,
    part_type,
)
from barrierc.ir.builtin.attributes import ArrayAttr, FloatAttr, IntegerAttr, integer_attr
from barrierc.ir.builtin.elements import DenseElements, SparseElements, dense_elements
from barrierc.ir.builtin.shaped import VectorType, tensor
from barrierc.ir.builtin.types import I1, I32, NONE, SIGNED, FloatType, FunctionType, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type, intern
from barrierc.targets.spirv.words import LONGEST_INSTRUCTION, OP, WORD_MASK, emit, string_words

# An outermost struct that such a pointer points to is a Block, unless it is a BufferBlock.
_INTERFACE_CLASSES = ("StorageBuffer", "PhysicalStorageBuffer", "Uniform", "PushConstant")
_BARE_TYPES: dict[Type, str] = {
    NONE: "TypeVoid",
    I1: "TypeBool",
    types.SamplerType.of(): "TypeSampler",
    types.NamedBarrierType.of(): "TypeNamedBarrier",
}
DEEPEST = 500  # declarations that wait on each other; compiled, recursion has no other limit
_LARGEST_SPELLED_SPLAT = 4096  # a larger one shares its parts, so that the binary stays small


def literal_words(value: int, type: IntegerType | FloatType) -> list[int]:
    """A narrow number is extended by its sign only if its type is signed."""
    if not (isinstance(type, IntegerType) and type.signedness == SIGNED):
        value &= (1 << type.width) - 1
    return [value & WORD_MASK, value >> 32 & WORD_MASK][: 1 + (type.width > 32)]


def _is_zero(value: Attribute) -> bool:
    if isinstance(value, FloatAttr):
        return value.bits == 0
    return isinstance(value, IntegerAttr) and value.value == 0


class DeclarationWriter:
    def __init__(self) -> None:
        self.bound = 1
        self.strings: list[int] = []
        self.names: list[int] = []
        self.nulls: dict[Type, int] = {}
        self.annotations: list[int] = []
        self.declarations: list[int] = []
        self.types: dict[Type, int] = {}
        self.unique_types: dict[tuple[int, ...], int] = {}  # by their words
        self.constants: dict[tuple[Attribute | None, Type], int] = {}
        self.spec_operations: dict[tuple[Type, tuple[int, ...]], int] = {}
        self.open_structs: dict[Type, tuple[int, list[PointerType]]] = {}  # and pointers to them
        self.settled: set[Type] = set()  # what is a Block already, or lies within a struct

    def new_id(self) -> int:
        self.bound += 1
        return self.bound - 1

    def name(self, id: int, name: str) -> None:
        emit(self.names, OP["Name"], id, *string_words(name))

    def string_id(self, text: str) -> int:
        id = self.new_id()
        emit(self.strings, OP["String"], id, *string_words(text))
        return id

    def extent_id(self, extent: int, sized_by: str) -> int:
        """Of a fixed constant, or of the specialization constant with this default."""
        raise NotImplementedError

    def _annotate(self, opcode: str, target: Sequence[int], decoration: str, *values: int) -> None:
        emit(self.annotations, OP[opcode], *target, enums.DECORATION.number(decoration), *values)

    # Types

    def type_id(self, type: Type) -> int:
        id = self.types.get(type)
        if id is None:
            id = self.new_id()
            if isinstance(type, PointerType):
                id = self._pointer(type, id)
            elif isinstance(type, StructType):
                self._struct(type, id)
            elif isinstance(type, (ArrayType, types.RuntimeArrayType)):
                self._array(type, id)
            else:
                id = self._unique_type(type, id)
            self.types[type] = id
        return id

    def _unique_type(self, type: Type, id: int) -> int:
        """Types that differ only between `i32` and `ui32` are one, and must be declared once."""
        opcode, operands = self._describe(type)
        first = self.unique_types.setdefault((OP[opcode], *operands), id)
        if first == id:
            emit(self.declarations, OP[opcode], id, *operands)
        elif id == self.bound - 1:
            self.bound = id
        return first

    def _describe(self, type: Type) -> tuple[str, Sequence[int]]:
        if type in _BARE_TYPES:
            return _BARE_TYPES[type], []
        if isinstance(type, IntegerType) and is_scalar(type) and type.width > 1:
            return "TypeInt", [type.width, type.signedness == SIGNED]
        if isinstance(type, FloatType) and is_scalar(type):
            encoding = enumerants.FP_ENCODING.numbers.get(type.name)
            return "TypeFloat", [type.width] if encoding is None else [type.width, encoding]
        if isinstance(type, VectorType) and type.is_scalable():
            raise Invalid(f"SPIR-V has no scalable vectors such as '{type}'", bare=True)
        if types.is_vector(type) or isinstance(type, types.MatrixType):
            opcode = "TypeMatrix" if isinstance(type, types.MatrixType) else "TypeVector"
            return opcode, [self.type_id(part_type(type)), part_count(type) or 0]
        if isinstance(type, FunctionType):
            held = [*(type.results or [NONE]), *type.inputs]
            return "TypeFunction", [self.type_id(each) for each in held]
        if isinstance(type, types.ImageType):
            cases = [enum.number(getattr(type, name)) for name, enum in IMAGE_PARAMETERS.items()]
            return "TypeImage", [self.type_id(type.element), *cases]
        if isinstance(type, types.SampledImageType):
            return "TypeSampledImage", [self.type_id(type.image)]
        if isinstance(type, CooperativeMatrixType) and is_scalar(type.element):
            element = self.type_id(type.element)
            numbers = enums.SCOPE.number(type.scope), *type.shape, enums.MATRIX_USE.number(type.use)
            symbols = "", *(type.sized_by or ("", "")), ""
            ids = [self.extent_id(*each) for each in reversed(list(zip(numbers, symbols)))]
            return "TypeCooperativeMatrixKHR", [element, *reversed(ids)]
        if isinstance(type, ArmTensorType) and is_scalar(type.element):
            if type.is_static() and max(type.shape) > WORD_MASK:
                raise Invalid(f"has an extent that does not fit 32 bits in '{type}'")
            operands = [self.type_id(type.element)]
            if type.ranked:
                operands.append(self.number_id(type.rank))
            if type.is_static():
                shape = dense_elements(tensor([type.rank], I32), type.shape)
                operands.append(self._constant(shape, ArrayType.of(type.rank, I32)))
            return "TypeTensorARM", operands
        raise Invalid(f"unhandled type in serialization: '{type}'", bare=True)

    def _array(self, type: ArrayType | types.RuntimeArrayType, id: int) -> None:
        element = self.type_id(type.element)
        if isinstance(type, ArrayType):
            length = self.extent_id(type.length, type.sized_by)
            emit(self.declarations, OP["TypeArray"], id, element, length)
        else:
            emit(self.declarations, OP["TypeRuntimeArray"], id, element)
        if type.stride:
            self._annotate("Decorate", [id], "ArrayStride", type.stride)

    def _pointer(self, type: PointerType, id: int) -> int:
        pointee = type.pointee
        if pointee in self.open_structs:
            storage_class = enums.STORAGE_CLASS.number(type.storage_class)
            emit(self.declarations, OP["TypeForwardPointer"], id, storage_class)
            self.open_structs[pointee][1].append(type)
            return id
        pointee_id = self.type_id(pointee)
        if type not in self.types:  # else the pointee holds a pointer of this very type
            self._define_pointer(type, id, pointee_id)
        return self.types.get(type, id)

    def _define_pointer(self, type: PointerType, id: int, pointee_id: int) -> None:
        storage_class, pointee = enums.STORAGE_CLASS.number(type.storage_class), type.pointee
        emit(self.declarations, OP["TypePointer"], id, storage_class, pointee_id)
        if isinstance(pointee, StructType) and type.storage_class in _INTERFACE_CLASSES:
            if not (pointee.has("Block") or pointee.has("BufferBlock") or pointee in self.settled):
                self._annotate("Decorate", [pointee_id], "Block")
            self.settled.add(pointee)

    def _struct(self, type: StructType, id: int) -> None:
        if type in self.open_structs:
            raise Invalid(f"struct '{type.name}' holds itself other than by pointer", bare=True)
        if len(self.open_structs) > DEEPEST:
            raise Invalid(f"has a type that leads through more than {DEEPEST} structs")
        if type.name:
            self.name(id, type.name)
        self.open_structs[type] = id, []
        members: list[int] = []
        for index, (member, offset, _) in enumerate(type.members):
            members.append(self.type_id(member))
            while isinstance(member, (ArrayType, types.RuntimeArrayType)):
                member = member.element
            self.settled.add(member)
            if offset is not None:
                self._annotate("MemberDecorate", [id, index], "Offset", offset)
        for index, (_, _, decorations) in enumerate(type.members):
            self._annotate_all("MemberDecorate", [id, index], decorations)
        self._annotate_all("Decorate", [id], type.decorations)
        emit(self.declarations, OP["TypeStruct"], id, *members)
        for pointer in self.open_structs.pop(type)[1]:
            self._define_pointer(pointer, self.types[pointer], id)

    def _annotate_all(self, opcode: str, target: list[int], stated: Sequence[Decoration]) -> None:
        for decoration, value in stated:
            is_word = isinstance(value, IntegerAttr) and value.unsigned() <= WORD_MASK
            if not (value is None or is_word):
                raise Invalid(f"expected integer attribute for {decoration}", bare=True)
            values = [value.unsigned()] if isinstance(value, IntegerAttr) else []
            self._annotate(opcode, target, decoration, *values)

    # Constants

    def declare(self, opcode: str, type: Type, *operands: int) -> int:
        type_id, id = self.type_id(type), self.new_id()
        emit(self.declarations, OP[opcode], type_id, id, *operands)
        return id

    def undefined_id(self, type: Type) -> int:
        if (None, type) not in self.constants:
            id = self.constants[None, type] = self.new_id()
            emit(self.declarations, OP["Undef"], self.type_id(type), id)
        return self.constants[None, type]

    def null_id(self, type: Type) -> int:
        if type not in self.nulls:
            self.nulls[type] = self.declare("ConstantNull", type)
        return self.nulls[type]

    def spec_operation_id(self, type: Type, *words: int) -> int:
        if (type, words) not in self.spec_operations:
            self.spec_operations[type, words] = self.declare("SpecConstantOp", type, *words)
        return self.spec_operations[type, words]

    def number_id(self, number: int) -> int:
        return self.constant_id(integer_attr(number, I32), I32)

    def scalar(self, value: IntegerAttr | FloatAttr, prefix: str = "") -> int:
        """Declare a scalar anew. The `prefix` "Spec" makes it a specialization constant."""
        number, type = value.bits if isinstance(value, FloatAttr) else value.value, value.type
        if type is I1:
            return self.declare(f"{prefix}Constant{bool(number)}", type)
        assert isinstance(type, (IntegerType, FloatType))
        return self.declare(f"{prefix}Constant", type, *literal_words(number, type))

    def constant_id(self, value: Attribute, type: Type) -> int:
        id = self.constants.get((value, type))
        if id is None:
            id = self.constants[value, type] = self._constant(value, type)
        return id

    def _constant(self, value: Attribute, type: Type) -> int:
        if isinstance(value, (IntegerAttr, FloatAttr)):
            return self.scalar(value)
        if isinstance(value, SparseElements) and value.type.element_count() <= LONGEST_INSTRUCTION:
            value = value.to_dense() or value
        if isinstance(value, DenseElements):
            return self._dense(value, type, 0, value.type.element_count())
        if not isinstance(value, ArrayAttr):
            raise Invalid(f"cannot serialize attribute: {value}", bare=True)
        if len(value.elements) != part_count(type):
            raise Invalid(f"has {len(value.elements)} constituents for '{type}'")
        type_id, id = self.type_id(type), self.new_id()
        parts = [
            self.constant_id(each, part_type(type, at)) for at, each in enumerate(value.elements)
        ]
        emit(self.declarations, OP["ConstantComposite"], type_id, id, *parts)
        return id

    def _dense(self, value: DenseElements, type: Type, start: int, size: int) -> int:
        """The part of a constant that `size` elements from `start` on make up."""
        if is_scalar(type):
            return self.constant_id(value.element(start), type)
        is_large = value.is_splat and size > _LARGEST_SPELLED_SPLAT
        if value.values == (0,) and (is_large or isinstance(type, ArmTensorType)):
            return self.declare("ConstantNull", type)
        if size == 0:
            raise Invalid(f"cannot be serialized with the empty type '{type}'")
        type_id, id = self.type_id(type), self.new_id()
        count, part = part_count(type) or 1, part_type(type)
        if isinstance(type, ArmTensorType) and type.rank > 1:
            count, part = type.shape[0], intern(ArmTensorType, type.shape[1:], type.element)
        step, count = size // count, min(count, LONGEST_INSTRUCTION)
        if is_large:
            parts = [self._dense(value, part, 0, step)] * count
        else:
            parts = [self._dense(value, part, start + at * step, step) for at in range(count)]
        emit(self.declarations, OP["ConstantComposite"], type_id, id, *parts)
        return id

    def replicated_id(self, value: Attribute, type: Type) -> int:
        if (value, type) not in self.constants:
            self.type_id(type)
            part = part_type(type)
            if isinstance(type, StructType) and set(type.elements) != {part}:
                raise Invalid("cannot replicate one value over members of several types")
            if fits(value, part):
                inner = self.constant_id(value, part)
            else:
                inner = self.replicated_id(value, part)
            if isinstance(type, ArmTensorType) and _is_zero(value):
                id = self.declare("ConstantNull", type)
            else:
                id = self.declare("ConstantCompositeReplicateEXT", type, inner)
            self.constants[value, type] = id
        return self.constants[value, type]
