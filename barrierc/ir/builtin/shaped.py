"""Vectors, tensors and memrefs."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.hints import Final, mypyc_attr
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.builtin.types import (
    INDEX,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    KeywordType,
    OpaqueType,
    TupleType,
    bit_width,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type, intern

DYNAMIC: Final = -(1 << 63)  # a size, stride or offset known only at run time


def extent_text(extent: int) -> str:
    return "?" if extent == DYNAMIC else str(extent)


@mypyc_attr(allow_interpreted_subclasses=True)
class ElementType(Type):
    """A type of some dialect, which says for itself what may hold it."""

    def fits_vector(self) -> bool:
        return False

    def fits_memref(self) -> bool:
        return False


@mypyc_attr(allow_interpreted_subclasses=True)
class ShapedType(Type):
    """`ranked` is false for `tensor<*x...>` and `memref<*x...>`, whose shape is empty."""

    def __init__(self, shape: tuple[int, ...] | None, element: Type) -> None:
        self.ranked = shape is not None
        self.shape: tuple[int, ...] = shape or ()
        self.rank = len(self.shape)
        self.element = element

    def is_static(self) -> bool:
        return self.ranked and DYNAMIC not in self.shape

    def element_count(self) -> int:
        count = 1
        for extent in self.shape:
            count *= extent
        return count

    def with_element(self, element: Type) -> ShapedType:
        raise NotImplementedError

    def _shape_text(self, printer: TermPrinter, scalable: tuple[bool, ...] = ()) -> str:
        text = "" if self.ranked else "*x"
        for index, extent in enumerate(self.shape):
            text += f"[{extent}]x" if scalable and scalable[index] else extent_text(extent) + "x"
        return text + printer.text(self.element)


class VectorType(ShapedType):
    def __init__(self, shape: tuple[int, ...], element: Type, scalable: tuple[bool, ...]) -> None:
        super().__init__(shape, element)
        self.scalable = scalable  # one flag per dimension
        if not (is_number(element) or (isinstance(element, ElementType) and element.fits_vector())):
            message = "failed to verify 'elementType': VectorElementTypeInterface instance"
            raise Invalid(message, bare=True)
        if any(extent <= 0 for extent in shape):
            sizes = ", ".join([str(extent) for extent in shape])
            message = f"vector types must have positive constant sizes but got {sizes}"
            raise Invalid(message, bare=True)

    def is_scalable(self) -> bool:
        return True in self.scalable

    def with_element(self, element: Type) -> VectorType:
        return vector(self.shape, element, self.scalable)

    def spell(self, printer: TermPrinter) -> str:
        return f"vector<{self._shape_text(printer, self.scalable)}>"


class TensorType(ShapedType):
    def __init__(
        self, shape: tuple[int, ...] | None, element: Type, encoding: Attribute | None
    ) -> None:
        super().__init__(shape, element)
        self.encoding = encoding
        refused = (TensorType, MemRefType, FunctionType, TupleType, KeywordType)
        if isinstance(element, refused) and element is not INDEX:
            raise Invalid(f"invalid tensor element type: '{element}'", bare=True)

    def with_element(self, element: Type) -> TensorType:
        return tensor(self.shape if self.ranked else None, element, self.encoding)

    def spell(self, printer: TermPrinter) -> str:
        encoding = "" if self.encoding is None else ", " + printer.text(self.encoding)
        return f"tensor<{self._shape_text(printer)}{encoding}>"


class Layout(Attribute):
    """An attribute that maps a memref's indices to a position."""

    def is_identity(self) -> bool:
        return False

    def check_shape(self, shape: tuple[int, ...]) -> None:
        """Raise `Invalid` unless the layout suits a memref of this shape."""
        raise NotImplementedError

    def strides_and_offset(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int] | None:
        raise NotImplementedError


class StridedLayout(Layout):
    def __init__(self, strides: tuple[int, ...], offset: int) -> None:
        self.strides = strides
        self.offset = offset

    def check_shape(self, shape: tuple[int, ...]) -> None:
        if len(shape) != len(self.strides):
            raise Invalid("expected the number of strides to match the rank", bare=True)

    def strides_and_offset(self, shape: tuple[int, ...]) -> tuple[tuple[int, ...], int] | None:
        return self.strides, self.offset

    def spell(self, printer: TermPrinter) -> str:
        strides = ", ".join([extent_text(stride) for stride in self.strides])
        offset = f", offset: {extent_text(self.offset)}" if self.offset else ""
        return f"strided<[{strides}]{offset}>"


class MemRefType(ShapedType):
    """`layout` is None for the identity, and `space` for the default memory space."""

    def __init__(
        self,
        shape: tuple[int, ...] | None,
        element: Type,
        layout: Layout | None,
        space: Attribute | None,
    ) -> None:
        super().__init__(shape, element)
        self.layout = layout
        self.space = space
        holdable = isinstance(element, (ComplexType, VectorType, MemRefType, OpaqueType))
        holdable = holdable or (isinstance(element, ElementType) and element.fits_memref())
        if not (holdable or is_number(element)):
            raise Invalid("invalid memref element type", bare=True)

    def with_element(self, element: Type) -> MemRefType:
        return memref(self.shape if self.ranked else None, element, self.layout, self.space)

    def strides_and_offset(self) -> tuple[tuple[int, ...], int] | None:
        """None where the layout is not strided."""
        if self.layout is None:
            return row_major_strides(self.shape), 0
        return self.layout.strides_and_offset(self.shape)

    def spell(self, printer: TermPrinter) -> str:
        parts = [printer.brief(each) for each in (self.layout, self.space) if each is not None]
        return f"memref<{', '.join([self._shape_text(printer), *parts])}>"


def is_number(type: Type) -> bool:
    return type is INDEX or isinstance(type, (IntegerType, FloatType))


def row_major_strides(shape: Sequence[int]) -> tuple[int, ...]:
    strides: list[int] = []
    stride = 1
    for extent in reversed(shape):
        strides.append(stride)
        unknown = DYNAMIC in (stride, extent) or stride * extent >= -DYNAMIC
        stride = DYNAMIC if unknown else stride * extent
    return tuple(reversed(strides))


def vector(shape: int | Sequence[int], element: Type, scalable: Sequence[bool] = ()) -> VectorType:
    extents = (shape,) if isinstance(shape, int) else tuple(shape)
    return intern(VectorType, extents, element, tuple(scalable) or (False,) * len(extents))


def tensor(
    shape: Sequence[int] | None, element: Type, encoding: Attribute | None = None
) -> TensorType:
    return intern(TensorType, None if shape is None else tuple(shape), element, encoding)


def memref(
    shape: Sequence[int] | None,
    element: Type,
    layout: Layout | None = None,
    space: Attribute | None = None,
) -> MemRefType:
    extents = None if shape is None else tuple(shape)
    if layout is not None:
        layout.check_shape(extents or ())
        if layout.is_identity():
            layout = None
    if isinstance(space, IntegerAttr) and space.value == 0:
        space = None
    return intern(MemRefType, extents, element, layout, space)


def strided(strides: Sequence[int], offset: int = 0) -> StridedLayout:
    return intern(StridedLayout, tuple(strides), offset)


def element_of(type: Type) -> Type:
    """The element type of a shaped type, or else the type itself."""
    return type.element if isinstance(type, ShapedType) else type


def lane_count(type: Type) -> int:
    """1 for anything but a vector."""
    return type.element_count() if isinstance(type, VectorType) else 1


def lane_type(type: Type) -> Type:
    return type.element if isinstance(type, VectorType) else type


def lane_width(type: Type) -> int:
    return bit_width(element_of(type))


def total_bits(type: Type) -> int:
    """The size of a number or a vector of numbers; 0 for any other type."""
    return lane_count(type) * bit_width(lane_type(type))


def shaped_like(type: Type, element: Type) -> Type:
    """`element`, in the shape of `type` if that has one."""
    return type.with_element(element) if isinstance(type, ShapedType) else element


def shapes_compatible(first: Type, second: Type) -> bool:
    """Whether both are scalars, or may have the same shape at run time."""
    if not (isinstance(first, ShapedType) and isinstance(second, ShapedType)):
        return isinstance(first, ShapedType) == isinstance(second, ShapedType)
    if not (first.ranked and second.ranked):
        return True
    return first.rank == second.rank and all(
        a == b or DYNAMIC in (a, b) for a, b in zip(first.shape, second.shape, strict=True)
    )
