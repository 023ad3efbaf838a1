"""Reads names, decorations, types and constants."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.spirv import constants, enumerants, enums, types
from barrierc.dialects.spirv.decorations import ATTRIBUTE_NAMES, DECORATIONS
from barrierc.dialects.spirv.enums import IMAGE_PARAMETERS
from barrierc.dialects.spirv.types import (
    ArmTensorType,
    ArrayType,
    CooperativeMatrixType,
    Decoration,
    PointerType,
    StructType,
    in_order,
    part_count,
    part_type,
)
from barrierc.hints import TypeVar
from barrierc.ir.builtin.attributes import (
    UNIT,
    ArrayAttr,
    FloatAttr,
    IntegerAttr,
    array_attr,
    float_from_bits,
    integer_attr,
)
from barrierc.ir.builtin.elements import DenseElements, dense_elements
from barrierc.ir.builtin.shaped import DYNAMIC, ShapedType, tensor, vector
from barrierc.ir.builtin.types import (
    FLOAT_TYPES,
    I1,
    I32,
    NONE,
    SIGNED,
    SIGNLESS,
    FloatType,
    bit_width,
    function_type,
    integer,
)
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type, intern
from barrierc.targets.spirv import decorating
from barrierc.targets.spirv.read.budget import Budget, check_size
from barrierc.targets.spirv.read.defaults import composite_of
from barrierc.targets.spirv.words import OP, WORD_MASK, Cursor, enum_value

_HIGHEST_RANK = 64

T = TypeVar("T")


class Global:
    """What a module-level id stands for. An op is made of it at each use."""

    def __init__(
        self,
        definition: OpDef,
        type: Type,
        attributes: dict[str, Attribute],
        operands: Sequence[int] = (),
        wrapped: bool = False,
    ) -> None:
        self.definition = definition
        self.type = type
        self.attributes = attributes
        self.operands = operands
        self.wrapped = wrapped  # in a spirv.SpecConstantOperation
        self.depth = 1  # of the ops that are made for it and its operands
        self.signature: Signature | None = None  # once an op has been made
        self.default = self.constant()  # if no specialization constant is replaced

    def constant(self) -> Attribute | None:
        return self.attributes["value"] if self.definition is constants.CONSTANT_OP else None


def lookup(table: dict[int, T], id: int, noun: str) -> T:
    found = table.get(id)
    if found is None:
        raise Invalid(f"uses %{id}, which is not {noun}")
    return found


class DeclarationReader:
    def __init__(self, instructions: list[Cursor]) -> None:
        self.budget = Budget(instructions[-1].end if instructions else 0)
        self.names: dict[int, str] = {}
        self.strings: dict[int, str] = {}
        self.nulls: set[int] = set()
        self.member_decorations: dict[tuple[int, int], dict[str, Attribute | None]] = {}
        self.decorated_members: dict[tuple[int, int], Cursor] = {}  # whose struct is yet to come
        self.pending_annotations: dict[int, list[Cursor]] = {}
        self.types: dict[int, Type] = {}
        self.globals: dict[int, Global] = {}
        self.defined: set[int] = set()
        self.promised_structs: dict[int, StructType] = {}  # that forward pointers point to
        self.struct_names: set[str] = set()
        self.pointers = {
            each.words[each.at]: each.words[each.at + 2]
            for each in instructions
            if each.opcode == OP["TypePointer"] and each.end - each.at == 3
        }

    def symbol_name(self, id: int) -> str:
        raise NotImplementedError

    # Names and decorations

    def read_name(self, cursor: Cursor) -> None:
        id = cursor.word()
        self.names[id] = cursor.string()

    def read_string(self, cursor: Cursor) -> None:
        id = cursor.word()
        self.strings[id] = cursor.string()

    def read_decoration(self, cursor: Cursor) -> None:
        """It may name a later id, so it is decoded only once its target is defined."""
        self.pending_annotations.setdefault(cursor.word(), []).append(cursor)
        cursor.rest()

    def read_member_decoration(self, cursor: Cursor) -> None:
        member = cursor.word(), cursor.word()
        self.decorated_members.setdefault(member, cursor)
        stated = self.member_decorations.setdefault(member, {})
        decoration = cursor.enum(enums.DECORATION)
        stated[decoration] = integer_attr(cursor.word(), I32) if cursor.more() else None

    def take_decorations(self, id: int) -> dict[str, Attribute]:
        attributes: dict[str, Attribute] = {}
        for cursor in self.pending_annotations.pop(id, ()):
            with cursor.blamed():
                cursor.at = cursor.offset + 2
                decoration = cursor.enum(enums.DECORATION)
                name = ATTRIBUTE_NAMES[decoration]
                earlier = attributes.get(name)
                attributes[name] = decorating.decode(decoration, cursor, earlier, self.symbol_name)
                cursor.finish()
        return attributes

    def ignore_hints(self, id: int, attributes: dict[str, Attribute]) -> None:
        """For an id that has no op to hold decorations. A precision hint is safe to lose."""
        for name in attributes:
            if name != "relaxed_precision":
                raise Invalid(
                    f"decorates %{id} with {DECORATIONS[name]}, which barrierc cannot hold there"
                )

    def check_all_decorated(self) -> None:
        """At the end of the module, refuse the decorations that found nothing to hold them."""
        for id, cursors in list(self.pending_annotations.items()):
            with cursors[0].blamed():
                self.ignore_hints(id, self.take_decorations(id))
        for (id, index), cursor in self.decorated_members.items():
            raise cursor.error(Invalid(f"names member {index} of %{id}, which has no such member"))

    # Lookups

    def type(self, id: int) -> Type:
        return lookup(self.types, id, "a type")

    def _part(self, id: int) -> Type:
        type = self.type(id)
        if not types.is_spirv_type(type):
            raise Invalid(f"cannot use '{type}' to compose SPIR-V types")
        return type

    def global_(self, id: int) -> Global:
        return lookup(self.globals, id, "a constant")

    def number(self, id: int) -> int:
        value = self.global_(id).constant()
        if not isinstance(value, IntegerAttr):
            raise Invalid(f"uses %{id}, which is not a fixed integer constant")
        return value.unsigned()

    def _extent(self, id: int) -> tuple[int, str]:
        """The number or its default, and the name of a specialization constant that gives it."""
        known = self.global_(id)
        if known.constant() is not None or not isinstance(known.default, IntegerAttr):
            return self.number(id), ""
        return known.default.unsigned(), self.symbol_name(id)

    def check_new(self, id: int) -> None:
        if id in self.defined:
            raise Invalid(f"defines %{id} again")

    def _claim(self, id: int) -> None:
        self.check_new(id)
        self.defined.add(id)

    def define_global(self, id: int, made: Global) -> None:
        self._claim(id)
        made.depth += max([self.global_(each).depth for each in made.operands], default=0)
        check_size(0, made.depth)
        for attribute in made.attributes.values():
            self.budget.spend_on(attribute)
        self.globals[id] = made

    # Types

    def read_type(self, cursor: Cursor) -> None:
        id = cursor.word()
        decorations = self.take_decorations(id)
        if cursor.opcode == OP["TypeStruct"]:
            type: Type = self._struct(cursor, id, decorations)
        elif cursor.opcode in (OP["TypeArray"], OP["TypeRuntimeArray"]):
            type = self._array(cursor, decorations)
        else:
            type = TYPE_READERS[cursor.opcode](self, cursor)
        self.ignore_hints(id, decorations)
        self._claim(id)
        self.budget.spend_on(type)
        self.types[id] = type

    def read_forward_pointer(self, cursor: Cursor) -> None:
        id = cursor.word()
        pointee = lookup(self.pointers, id, "a pointer type")
        if pointee not in self.types and pointee not in self.promised_structs:
            name = self._struct_name(pointee, default=f"spirv_struct_{pointee}")
            self.promised_structs[pointee] = StructType(name, (), ())
        known = self.types.get(pointee) or self.promised_structs[pointee]
        self.types[id] = PointerType.of(known, cursor.enum(enums.STORAGE_CLASS))

    def _struct_name(self, id: int, default: str = "") -> str:
        name = self.names.get(id) or default
        while name in self.struct_names:
            name += f"_{id}"
        if name:
            self.struct_names.add(name)
        return name

    def _struct(self, cursor: Cursor, id: int, attributes: dict[str, Attribute]) -> StructType:
        members: list[types.Member] = []
        for index, member in enumerate(cursor.rest()):
            stated = self.member_decorations.pop((id, index), {})
            self.decorated_members.pop((id, index), None)
            offset = stated.pop("Offset", None)
            position = offset.unsigned() if isinstance(offset, IntegerAttr) else None
            members.append((self._part(member), position, in_order(list(stated.items()))))
        types.check_offsets(members)
        if not members:  # upstream shows none here, and writing adds it again
            attributes.pop("block", None)
        decorations: list[Decoration] = [
            (DECORATIONS[name], None if value is UNIT else value)
            for name, value in attributes.items()
        ]
        attributes.clear()
        if id in self.promised_structs:
            self.budget.forget_measures()
        type = self.promised_structs.pop(id, None) or StructType(self._struct_name(id), (), ())
        if not type.name:
            return types.struct_of(members, decorations)
        type.members, type.decorations = tuple(members), in_order(decorations)
        return type

    def _array(self, cursor: Cursor, attributes: dict[str, Attribute]) -> Type:
        element, stated = self._part(cursor.word()), attributes.pop("array_stride", None)
        stride = stated.unsigned() if isinstance(stated, IntegerAttr) else 0
        if cursor.opcode == OP["TypeRuntimeArray"]:
            return types.RuntimeArrayType.of(element, stride)
        length, sized_by = self._extent(cursor.word())
        return ArrayType.of(length, element, stride, sized_by)

    def _integer(self, cursor: Cursor) -> Type:
        width, signed = cursor.word(), cursor.word()
        if width not in types.INTEGER_WIDTHS:
            raise Invalid(f"has the unsupported width {width}")
        return integer(width, SIGNED if signed else SIGNLESS)

    def _float(self, cursor: Cursor) -> Type:
        width = cursor.word()
        name = enumerants.FP_ENCODING.names.get(cursor.word()) if cursor.more() else f"f{width}"
        type = FLOAT_TYPES.get(name or "")
        if type is None or type.width != width or not types.is_scalar(type):
            raise Invalid(f"has an unsupported encoding of width {width}")
        return type

    def _vector(self, cursor: Cursor) -> Type:
        element = self._part(cursor.word())
        type = vector(cursor.word(), element)
        if not types.is_vector(type):
            raise Invalid(f"declares the unsupported '{type}'")
        return type

    def _matrix(self, cursor: Cursor) -> Type:
        column = self._part(cursor.word())
        return intern(types.MatrixType, cursor.word(), column)

    def _pointer(self, cursor: Cursor) -> Type:
        storage_class = cursor.enum(enums.STORAGE_CLASS)
        return PointerType.of(self._part(cursor.word()), storage_class)

    def _function_type(self, cursor: Cursor) -> Type:
        result = cursor.word()
        results = [] if self.types.get(result) is NONE else [self._part(result)]
        return function_type([self._part(id) for id in cursor.rest()], results)

    def _image(self, cursor: Cursor) -> Type:
        element = self.type(cursor.word())
        return types.ImageType.of(element, *map(cursor.enum, IMAGE_PARAMETERS.values()))

    def _sampled_image(self, cursor: Cursor) -> Type:
        """A buffer has no sampler, and since version 1.6 its type is just that of its image."""
        image = self.type(cursor.word())
        is_buffer = isinstance(image, types.ImageType) and image.dim == "Buffer"
        return image if is_buffer else types.SampledImageType.of(image)

    def _scalar(self, id: int) -> Type:
        if not types.is_scalar(self.type(id)):
            raise Invalid(f"uses %{id}, which is not a scalar type")
        return self.types[id]

    def _cooperative_matrix(self, cursor: Cursor) -> Type:
        element = self._scalar(cursor.word())
        scope = self.number(cursor.word())
        shape, symbols = zip(*[self._extent(cursor.word()) for _ in range(2)])
        use = self.number(cursor.word())
        cases = enum_value(enums.SCOPE, scope), enum_value(enums.MATRIX_USE, use)
        return intern(
            CooperativeMatrixType, shape, element, *cases, *(symbols if any(symbols) else ())
        )

    def _tensor(self, cursor: Cursor) -> Type:
        element = self._scalar(cursor.word())
        if not cursor.more():
            return intern(ArmTensorType, None, element)
        rank = self.number(cursor.word())
        if rank > _HIGHEST_RANK:
            raise Invalid(f"has the unsupported rank {rank}")
        shape = (DYNAMIC,) * rank
        if cursor.more():
            extents = self._numbers(self.global_(cursor.word()).constant())
            shape = tuple([extent & WORD_MASK for extent in extents])
        if len(shape) != rank:
            raise Invalid("has a shape that does not fit its rank")
        return intern(ArmTensorType, shape, element)

    # Constants

    def scalar_constant(self, cursor: Cursor, type: Type) -> Attribute:
        is_truth = cursor.opcode not in (OP["Constant"], OP["SpecConstant"])
        if not types.is_scalar(type) or is_truth != (type is I1):
            raise Invalid(f"cannot have the type '{type}'")
        if is_truth:
            return integer_attr(cursor.opcode in (OP["ConstantTrue"], OP["SpecConstantTrue"]), I1)
        return _from_bits(cursor.number(bit_width(type)), type)

    def read_constant(self, cursor: Cursor) -> None:
        type, id = self._part(cursor.word()), cursor.word()
        if cursor.opcode == OP["Undef"]:
            made = Global(op_named("spirv.Undef"), type, {})
        elif cursor.opcode == OP["ConstantComposite"]:
            made = self._composite(type, cursor.rest())
        elif cursor.opcode == OP["ConstantCompositeReplicateEXT"]:
            part = self.global_(cursor.word())
            if part.definition not in (constants.CONSTANT_OP, constants.REPLICATE):
                raise Invalid("replicates something that is not a fixed constant")
            made = Global(constants.REPLICATE, type, part.attributes)
        elif cursor.opcode == OP["ConstantNull"]:
            self.budget.spend_on(type)
            zero = None if types.is_specialized(type) else self._zero(type)
            made = Global(constants.NULL, type, {}) if zero is None else _constant(zero, type)
            self.nulls.add(id)
        else:
            made = _constant(self.scalar_constant(cursor, type), type)
        self.define_global(id, made)

    def _composite(self, type: Type, ids: list[int]) -> Global:
        parts = [self.global_(id) for id in ids]
        values = [known for part in parts if (known := part.constant()) is not None]
        if len(values) < len(parts) or (isinstance(type, StructType) and type.name):
            return Global(op_named("spirv.CompositeConstruct"), type, {}, ids)
        if not types.is_composite(type):
            raise Invalid(f"cannot have the type '{type}'")
        count, part = part_count(type), None
        if isinstance(type, CooperativeMatrixType):
            count = 1
        elif isinstance(type, ArmTensorType) and type.rank > 1 and type.is_static():
            count, part = type.shape[0], intern(ArmTensorType, type.shape[1:], type.element)
        if len(parts) != count or any(
            each.type is not (part or part_type(type, at)) for at, each in enumerate(parts)
        ):
            raise Invalid(f"has constituents that do not make up '{type}'")
        value: Attribute = array_attr(values)
        if isinstance(type, ShapedType):
            value = dense_elements(type, self._numbers(value))
        return _constant(value, type)

    def _numbers(self, value: Attribute | None) -> Sequence[int]:
        """The scalars in a constant, floats as their bits."""
        if isinstance(value, ArrayAttr):
            return [number for part in value.elements for number in self._numbers(part)]
        if isinstance(value, DenseElements):
            self.budget.spend(value.type.element_count())
            return value.expanded()
        self.budget.spend(1)
        if isinstance(value, IntegerAttr):
            return [value.value]
        if isinstance(value, FloatAttr):
            return [value.bits]
        raise Invalid("uses a constant that is not fixed")

    def _zero(self, type: Type) -> Attribute | None:
        """The null constant of a type, if an attribute can spell it."""
        extents: list[int] = []
        element = type
        while isinstance(element, ArrayType):
            extents.append(element.length)
            element = element.element
        if types.is_scalar(element):
            return dense_elements(tensor(extents, element), [0]) if extents else _from_bits(0, type)
        if isinstance(type, ShapedType) and type.is_static() and types.is_scalar(type.element):
            return dense_elements(type, [0])
        if isinstance(type, ArrayType):
            self.budget.spend(type.length)
            return composite_of([self._zero(type.element)] * type.length)
        if isinstance(type, StructType) and not type.name:
            return composite_of([self._zero(member) for member in type.elements])
        return None


def _constant(value: Attribute, type: Type) -> Global:
    return Global(constants.CONSTANT_OP, type, {"value": value})


def _from_bits(bits: int, type: Type) -> Attribute:
    return float_from_bits(bits, type) if isinstance(type, FloatType) else integer_attr(bits, type)


TYPE_READERS: dict[int, Callable[[DeclarationReader, Cursor], Type]] = {
    OP["TypeVoid"]: lambda reader, cursor: NONE,
    OP["TypeBool"]: lambda reader, cursor: I1,
    OP["TypeSampler"]: lambda reader, cursor: types.SamplerType.of(),
    OP["TypeNamedBarrier"]: lambda reader, cursor: types.NamedBarrierType.of(),
    OP["TypeSampledImage"]: DeclarationReader._sampled_image,
    OP["TypeInt"]: DeclarationReader._integer,
    OP["TypeFloat"]: DeclarationReader._float,
    OP["TypeVector"]: DeclarationReader._vector,
    OP["TypeMatrix"]: DeclarationReader._matrix,
    OP["TypePointer"]: DeclarationReader._pointer,
    OP["TypeFunction"]: DeclarationReader._function_type,
    OP["TypeImage"]: DeclarationReader._image,
    OP["TypeCooperativeMatrixKHR"]: DeclarationReader._cooperative_matrix,
    OP["TypeTensorARM"]: DeclarationReader._tensor,
}
