"""The SPIR-V types. Scalars and vectors are the builtin ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.spirv import enums, spirv
from barrierc.dialects.spirv.enums import IMAGE_PARAMETERS, Keyword
from barrierc.hardware.address_spaces import GLOBAL, STORAGE_CLASSES
from barrierc.hints import TYPE_CHECKING, Any, ClassVar, TypeVar
from barrierc.ir.builtin.shaped import (
    DYNAMIC,
    ShapedType,
    VectorType,
    extent_text,
    vector,
)
from barrierc.ir.builtin.spelling import TermPrinter, symbol_text, word_or_string
from barrierc.ir.builtin.types import (
    BF16,
    F16,
    F32,
    F64,
    FLOAT_TYPES,
    FloatType,
    FunctionType,
    IntegerType,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type, intern
from barrierc.syntax.core import TYPE
from barrierc.syntax.formats.terms import Schema
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.notations import STRING, UINT32, Shape
from barrierc.syntax.parametric import DialectType, declare, parameter
from barrierc.syntax.reader import Reader

if TYPE_CHECKING:
    from barrierc.hardware.data_layout import DataLayout, TypeLayout

INTEGER_WIDTHS = (8, 16, 32, 64)
IEEE_FLOATS = (F16, F32, F64)
ENCODED_FLOATS = (BF16, FLOAT_TYPES["f8E4M3FN"], FLOAT_TYPES["f8E5M2"])
VECTOR_LENGTHS = (2, 3, 4, 8, 16)
LARGEST_WORD = 0xFFFF_FFFF

GRAMMAR = Grammar(
    "spirv_types",
    notations={
        "STORAGE_CLASS": Keyword(enums.STORAGE_CLASS, "unknown storage class: {}"),
        "SCOPE": Keyword(enums.SCOPE, "invalid scope <id> attribute specification: {}"),
        "USE": Keyword(enums.MATRIX_USE, "invalid use <id> attribute specification: {}"),
        "DECORATION": Keyword(enums.DECORATION, "unknown attribute: '{}'"),
    },
    missing={"literal_struct body": "expected '('", "placed_member ,": "expected ','"},
)


class SpirvType(DialectType):
    """Any type of the dialect that is not shaped."""


@declare(spirv, "ptr", rule="pointer")
class PointerType(SpirvType):
    pointee: Type = parameter(TYPE)
    storage_class: str = parameter(enums.STORAGE_CLASS)

    @property
    def address_space(self) -> int:
        return STORAGE_CLASSES.get(self.storage_class, GLOBAL)

    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_pointer(self.address_space)

    def fits_vector(self) -> bool:
        return True


@declare(spirv, "array", rule="array")
class ArrayType(SpirvType):
    """A `stride` of 0 is none. If it is `sized_by` a specialization constant, `length` is that
    one's default.
    """

    length: int = parameter(UINT32)
    element: Type = parameter(TYPE)
    stride: int = parameter(UINT32, 0)
    sized_by: str = parameter(STRING, "")

    def verify(self) -> None:
        if not 0 < self.length <= LARGEST_WORD:
            raise Invalid("expected array length greater than 0")

    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_array(self.length, self.element, self.stride)


@declare(spirv, "rtarray", rule="runtime_array")
class RuntimeArrayType(SpirvType):
    element: Type = parameter(TYPE)
    stride: int = parameter(UINT32, 0)

    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_array(0, self.element)


def _image_parameter(name: str) -> Any:
    return parameter(Keyword(IMAGE_PARAMETERS[name], "unknown attribute: '{}'"))


@declare(spirv, "image", "`<` params `>`")
class ImageType(SpirvType):
    element: Type = parameter(TYPE)
    dim: str = _image_parameter("dim")
    depth: str = _image_parameter("depth")
    arrayed: str = _image_parameter("arrayed")
    sampling: str = _image_parameter("sampling")
    sampler_use: str = _image_parameter("sampler_use")
    format: str = _image_parameter("format")


@declare(spirv, "sampled_image", "`<` $image `>`")
class SampledImageType(SpirvType):
    image: ImageType = parameter(TYPE)

    def verify(self) -> None:
        if not isinstance(self.image, ImageType):
            raise Invalid(f"sampled image must be composed using image type, got '{self.image}'")
        if self.image.dim in ("SubpassData", "Buffer"):
            raise Invalid(
                f"sampled image Dim must not be SubpassData or Buffer, got {self.image.dim}"
            )

    def fits_memref(self) -> bool:
        return True


@declare(spirv, "sampler")
class SamplerType(SpirvType):
    pass


@declare(spirv, "named_barrier")
class NamedBarrierType(SpirvType):
    pass


Decoration = tuple[str, Attribute | None]
Member = tuple[Type, int | None, tuple[Decoration, ...]]  # with its offset, if any


@declare(spirv, "struct", rule="struct")
class StructType(SpirvType):
    """One with a `name` may point to itself, so it is made empty, not interned, and then filled.

    Make one without a name with `struct_of`.
    """

    name: str = parameter(STRING)
    members: tuple[Member, ...] = parameter(TYPE)
    decorations: tuple[Decoration, ...] = parameter(TYPE)

    @property
    def elements(self) -> list[Type]:
        return [member[0] for member in self.members]

    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_struct(self.elements, stated=[member[1] for member in self.members])

    def has(self, decoration: str) -> bool:
        return any(name == decoration for name, _ in self.decorations)


def in_order(decorations: Sequence[Decoration]) -> tuple[Decoration, ...]:
    return tuple(sorted(decorations, key=lambda each: enums.DECORATION.number(each[0])))


def check_offsets(members: Sequence[Member]) -> None:
    if len({offset is None for _, offset, _ in members}) > 1:
        raise Invalid("offset specification must be given for all members")


def struct_of(members: Sequence[Member], decorations: Sequence[Decoration] = ()) -> StructType:
    return StructType.of("", tuple(members), in_order(decorations))


class ShapedSpirvType(ShapedType):
    """A type of the dialect that a `dense<...>` constant can have."""

    schema: ClassVar[Schema]

    def spell(self, printer: TermPrinter) -> str:
        return self.schema.full_text(printer, self)


S = TypeVar("S", bound=type[ShapedSpirvType])


def _declare_shaped(mnemonic: str, rule: str) -> Callable[[S], S]:
    def register(cls: S) -> S:
        cls.schema = Schema(cls, spirv, mnemonic, "", rule)
        spirv.types[mnemonic] = cls
        return cls

    return register


@_declare_shaped("matrix", "matrix")
class MatrixType(ShapedSpirvType):
    def __init__(self, columns: int, column: Type) -> None:
        if not 2 <= columns <= 4:
            raise Invalid("matrix is expected to have 2, 3, or 4 columns")
        if not isinstance(column, VectorType):
            raise Invalid(f"matrix must be composed using vector type, got '{column}'")
        _check_one_dimension(column)
        if not 2 <= column.shape[0] <= 4:
            raise Invalid(
                "matrix columns size has to be less than or equal to 4 and greater than or equal "
                f"2, but found {column.shape[0]}"
            )
        if not isinstance(column.element, FloatType):
            raise Invalid(f"matrix columns' elements must be of Float type, got '{column.element}'")
        super().__init__((column.shape[0], columns), column.element)
        self.rows, self.columns = self.shape
        self.column = column

    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_array(self.element_count(), self.element)

    def with_element(self, element: Type) -> MatrixType:
        return intern(MatrixType, self.columns, vector(self.rows, element))


@_declare_shaped("coopmatrix", "cooperative_matrix")
class CooperativeMatrixType(ShapedSpirvType):
    """A matrix that is spread over the invocations of a scope.

    If specialization constants give its rows or columns, `sized_by` has a name or "" for each.
    """

    def __init__(
        self, shape: tuple[int, ...], element: Type, scope: str, use: str, *sized_by: str
    ) -> None:
        if len(shape) != 2 or not all(0 <= extent <= LARGEST_WORD for extent in shape):
            raise Invalid("expected row and column count")
        super().__init__(shape, element)
        self.rows, self.columns = shape
        self.scope = scope
        self.use = use
        self.sized_by = sized_by

    def with_element(self, element: Type) -> CooperativeMatrixType:
        return intern(
            CooperativeMatrixType, self.shape, element, self.scope, self.use, *self.sized_by
        )


@_declare_shaped("arm.tensor", "arm_tensor")
class ArmTensorType(ShapedSpirvType):
    def __init__(self, shape: tuple[int, ...] | None, element: Type) -> None:
        super().__init__(shape, element)
        if shape == ():
            raise Invalid("arm.tensors do not support rank zero")
        if 0 in self.shape:
            raise Invalid("arm.tensors do not support zero dimensions")
        if DYNAMIC in self.shape and set(self.shape) != {DYNAMIC}:
            raise Invalid(
                "arm.tensor shape dimensions must be either fully dynamic or completed shaped"
            )

    def with_element(self, element: Type) -> ArmTensorType:
        return intern(ArmTensorType, self.shape if self.ranked else None, element)


# Questions about types


def is_scalar(type: Type) -> bool:
    if isinstance(type, IntegerType):
        return type.width == 1 or type.width in INTEGER_WIDTHS
    return type in IEEE_FLOATS or type in ENCODED_FLOATS


def is_vector(type: Type) -> bool:
    return (
        isinstance(type, VectorType)
        and type.rank == 1
        and type.shape[0] in VECTOR_LENGTHS
        and (is_scalar(type.element) or isinstance(type.element, PointerType))
    )


def is_composite(type: Type) -> bool:
    return is_vector(type) or isinstance(
        type, (ArrayType, RuntimeArrayType, StructType, ShapedSpirvType)
    )


def is_spirv_type(type: Type) -> bool:
    return is_scalar(type) or is_vector(type) or isinstance(type, (SpirvType, ShapedSpirvType))


def part_count(type: Type) -> int | None:
    """How many parts a composite has; None where only a running program knows."""
    if isinstance(type, ArrayType):
        return type.length
    if isinstance(type, StructType):
        return len(type.members)
    if isinstance(type, MatrixType):
        return type.columns
    if isinstance(type, (VectorType, ArmTensorType)) and type.is_static():
        return type.element_count()
    return None


def part_type(type: Type, index: int = 0) -> Type:
    """The type of one part of a composite."""
    if isinstance(type, StructType):
        return type.members[index][0]
    if isinstance(type, MatrixType):
        return type.column
    assert isinstance(type, (ShapedType, ArrayType, RuntimeArrayType))
    return type.element


def held_types(type: Type) -> Sequence[Type]:
    """The types that this one is made of. A pointer does not hold its pointee."""
    if isinstance(type, StructType):
        return type.elements
    if isinstance(type, FunctionType):
        return [*type.inputs, *type.results]
    if isinstance(type, SampledImageType):
        return [type.image]
    has_element = (ShapedType, ArrayType, RuntimeArrayType, ImageType)
    return [type.element] if isinstance(type, has_element) else []


def is_specialized(type: Type) -> bool:
    """Whether a specialization constant gives the size of any of it."""
    is_sized = isinstance(type, (ArrayType, CooperativeMatrixType)) and bool(type.sized_by)
    return is_sized or any(map(is_specialized, held_types(type)))


# Syntax


def _check_one_dimension(type: VectorType) -> None:
    if type.rank != 1:
        raise Invalid(f"only 1-D vector allowed but found '{type}'")


@GRAMMAR.action
def element(reader: Reader, type: Type) -> Type:
    if isinstance(type, VectorType) and not is_vector(type):
        _check_one_dimension(type)
        if type.shape[0] < 2:
            raise Invalid("SPIR-V does not allow one-element vectors")
        if type.shape[0] > 4:
            raise Invalid(
                f"vector length has to be less than or equal to 4 but found {type.shape[0]}"
            )
        if not is_scalar(type.element):
            raise Invalid(
                f"vector element type must be a SPIR-V scalar type but found '{type.element}'"
            )
    elif isinstance(type, FloatType) and not is_scalar(type):
        raise Invalid(f"only 8/16/32/64-bit float type allowed but found '{type}'")
    elif isinstance(type, IntegerType) and not is_scalar(type):
        raise Invalid(f"only 1/8/16/32/64-bit integer type allowed but found '{type}'")
    elif not is_spirv_type(type):
        raise Invalid(f"cannot use '{type}' to compose SPIR-V types")
    return type


def _count(shape: Shape, complaint: str) -> int:
    if shape.extents is None or len(shape.extents) != 1 or shape.extents[0] == DYNAMIC:
        raise Invalid(complaint)
    return shape.extents[0]


@GRAMMAR.action
def stride(reader: Reader, size: int) -> int:
    if not size:
        raise Invalid("ArrayStride must be greater than zero")
    return size


@GRAMMAR.action
def length(reader: Reader, shape: Shape) -> int:
    return _count(shape, "expected single integer for array element count")


@GRAMMAR.action
def array(
    reader: Reader, length: int, element: Type, stride: int | None, sized_by: str | None
) -> Type:
    return ArrayType.of(length, element, stride or 0, sized_by or "")


@GRAMMAR.action
def runtime_array(reader: Reader, element: Type, stride: int | None) -> Type:
    return RuntimeArrayType.of(element, stride or 0)


def _sizing_text(extent: str, symbol: str) -> str:
    return f" {extent}({symbol_text(symbol)})" if symbol else ""


@GRAMMAR.printer("array")
@GRAMMAR.printer("runtime_array")
def print_array(printer: TermPrinter, type: ArrayType | RuntimeArrayType) -> str:
    length = f"{type.length} x " if isinstance(type, ArrayType) else ""
    stride = f", stride={type.stride}" if type.stride else ""
    symbol = _sizing_text("length", type.sized_by) if isinstance(type, ArrayType) else ""
    return f"<{length}{printer.text(type.element)}{stride}{symbol}>"


@GRAMMAR.action
def pointer(reader: Reader, pointee: Type, storage_class: str) -> Type:
    return PointerType.of(pointee, storage_class)


@GRAMMAR.printer("pointer")
def print_pointer(printer: TermPrinter, type: PointerType) -> str:
    return f"<{printer.text(type.pointee)}, {type.storage_class}>"


@GRAMMAR.action
def columns(reader: Reader, shape: Shape) -> int:
    return _count(shape, "expected single unsigned integer for number of columns")


@GRAMMAR.action
def matrix(reader: Reader, columns: int, column: Type) -> Type:
    return intern(MatrixType, columns, column)


@GRAMMAR.printer("matrix")
def print_matrix(printer: TermPrinter, type: MatrixType) -> str:
    return f"<{type.columns} x {printer.text(type.column)}>"


@GRAMMAR.action
def cooperative_matrix(
    reader: Reader, shape: Shape, element: Type, scope: str, use: str, *symbols: str | None
) -> Type:
    sized_by = [each or "" for each in symbols if any(symbols)]
    return intern(CooperativeMatrixType, tuple(shape.extents or ()), element, scope, use, *sized_by)


@GRAMMAR.printer("cooperative_matrix")
def print_cooperative_matrix(printer: TermPrinter, type: CooperativeMatrixType) -> str:
    shaped = f"{type.rows}x{type.columns}x{printer.text(type.element)}"
    symbols = "".join(map(_sizing_text, ("rows", "columns"), type.sized_by))
    return f"<{shaped}, {type.scope}, {type.use}{symbols}>"


@GRAMMAR.action
def arm_tensor(reader: Reader, shape: Shape, element: Type) -> Type:
    return intern(ArmTensorType, None if shape.extents is None else tuple(shape.extents), element)


@GRAMMAR.printer("arm_tensor")
def print_arm_tensor(printer: TermPrinter, type: ArmTensorType) -> str:
    extents = [extent_text(extent) for extent in type.shape] if type.ranked else ["*"]
    return f"<{'x'.join([*extents, printer.text(type.element)])}>"


Body = tuple[tuple[Member, ...], tuple[Decoration, ...]]


@GRAMMAR.action
def decoration(reader: Reader, name: str, value: Attribute | None) -> Decoration:
    return name, value


@GRAMMAR.action
def placed_member(reader: Reader, type: Type, offset: int | None, *stated: Decoration) -> Member:
    if not is_spirv_type(type):
        raise Invalid("member type must be a valid SPIR-V type")
    return type, offset, in_order(stated)


@GRAMMAR.action
def member(reader: Reader, type: Type, *stated: Decoration) -> Member:
    return placed_member(reader, type, None, *stated)


@GRAMMAR.action
def body(reader: Reader, members: Sequence[Member], *decorations: Decoration) -> Body:
    check_offsets(members)
    return tuple(members), in_order(decorations)


@GRAMMAR.action
def literal_struct(reader: Reader, stated: Body) -> Type:
    return struct_of(*stated)


def _open_structs(reader: Reader) -> dict[str, StructType]:
    found: dict[str, StructType] = reader.definitions("open spirv structs", {})
    return found


@GRAMMAR.action
def struct_name(reader: Reader, name: str) -> tuple[StructType, bool]:
    """The struct of this name in this text, and whether it is new."""
    if name in _open_structs(reader):
        raise Invalid("identifier already used for an enclosing struct")
    known: dict[str, StructType] = reader.definitions("spirv structs", {})
    is_new = name not in known
    type = _open_structs(reader)[name] = known.setdefault(name, StructType(name, (), ()))
    return type, is_new


@GRAMMAR.action
def named_struct(reader: Reader, named: tuple[StructType, bool], stated: Body) -> Type:
    type, is_new = named
    del _open_structs(reader)[type.name]
    if is_new:
        type.members, type.decorations = stated
    elif stated != (type.members, type.decorations):
        raise Invalid(f"struct '{type.name}' is already defined with another body")
    return type


@GRAMMAR.action
def struct_reference(reader: Reader, name: str) -> Type:
    if name not in _open_structs(reader):
        raise Invalid("recursive struct reference not nested in struct definition")
    return _open_structs(reader)[name]


def _decoration_texts(printer: TermPrinter, decorations: Sequence[Decoration]) -> list[str]:
    return [
        name if value is None else f"{name}={printer.untyped(value)}" for name, value in decorations
    ]


@GRAMMAR.printer("struct")
def print_struct(printer: TermPrinter, type: StructType) -> str:
    name = [word_or_string(type.name)] if type.name else []
    if name and type in printer.open_terms:
        return f"<{name[0]}>"
    if name:
        printer.open_terms.append(type)
    members: list[str] = []
    for element, offset, decorations in type.members:
        stated = ([] if offset is None else [str(offset)]) + _decoration_texts(printer, decorations)
        members.append(printer.text(element) + (f" [{', '.join(stated)}]" if stated else ""))
    if name:
        printer.open_terms.pop()
    parts = [*name, f"({', '.join(members)})", *_decoration_texts(printer, type.decorations)]
    return f"<{', '.join(parts)}>"
