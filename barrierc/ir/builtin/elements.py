"""Constants of vector and tensor type: `dense<...>`, `sparse<...>` and `dense_resource<...>`."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from barrierc.hints import Final
from barrierc.ir.builtin.attributes import (
    FloatAttr,
    IntegerAttr,
    float_from_bits,
    integer_attr,
    integer_text,
    wrap,
    wrap_unsigned,
)
from barrierc.ir.builtin.shaped import ShapedType
from barrierc.ir.builtin.spelling import NO_LIMIT, TermPrinter, quote, word_or_string
from barrierc.ir.builtin.types import ComplexType, FloatType, bit_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import LARGE, Attribute, Type, intern

MOST_WRITTEN_OUT: Final = 1 << 22  # elements that a splat or a sparse constant may be expanded to
_ELIDED: Final = "dense_resource<__elided__>"
_SIGNED_CODES: Final = {8: "b", 16: "h", 32: "i", 64: "q"}


class Elements(Attribute):
    def __init__(self, type: ShapedType) -> None:
        self.type = type

    def value_type(self) -> Type | None:
        return self.type

    def spell(self, printer: TermPrinter) -> str:
        return f"{self.spell_untyped(printer)} : {printer.text(self.type)}"

    def exceeds(self, limit: int) -> bool:
        return limit != NO_LIMIT and self.type.element_count() > limit


class ListedElements(Elements):
    """Holds every element or, if `is_splat`, the one that they all equal."""

    def __init__(self, type: ShapedType, is_splat: bool) -> None:
        super().__init__(type)
        self.is_splat = is_splat

    def element_texts(self) -> list[str]:
        raise NotImplementedError

    def nested_text(self) -> str:
        texts = self.element_texts()
        if self.is_splat or not texts:
            return "".join(texts)
        for extent in reversed(self.type.shape):
            starts = range(0, len(texts), extent)
            texts = [f"[{', '.join(texts[start : start + extent])}]" for start in starts]
        return texts[0]

    def exceeds(self, limit: int) -> bool:
        return not self.is_splat and super().exceeds(limit)

    def literal(self, printer: TermPrinter) -> str:
        return self.nested_text()

    def spell_untyped(self, printer: TermPrinter) -> str:
        return _ELIDED if self.exceeds(printer.elide_above) else f"dense<{self.literal(printer)}>"


class DenseElements(ListedElements):
    """`values` are numbers of type `scalar`, in row-major order.

    Integers are as an `IntegerAttr` holds them, floats are bits, and a complex element is two.
    More than `LARGE` of them are held as `to_bytes` gives them, and unpacked only when asked for.
    """

    def __init__(self, type: ShapedType, held: tuple[int, ...] | bytes) -> None:
        super().__init__(type, isinstance(held, tuple) and len(held) == parts_of(type.element))
        self.scalar = scalar_of(type.element)
        self._packed = held if isinstance(held, bytes) else b""
        self._values = () if isinstance(held, bytes) else held

    @property
    def values(self) -> tuple[int, ...]:
        if self._packed and not self._values:
            self._values = _unpack(self._packed, self.scalar)
        return self._values

    def expanded(self) -> tuple[int, ...]:
        """`values`, with a splat written out."""
        if not self.is_splat:
            return self.values
        return self.values * written_out(self.type.element_count())

    def element(self, index: int = 0) -> IntegerAttr | FloatAttr:
        """One element, which must not be complex, as an attribute."""
        value = self.values[0 if self.is_splat else index]
        scalar = self.scalar
        if isinstance(scalar, FloatType):
            return float_from_bits(value, scalar)
        return integer_attr(value, scalar)

    def to_bytes(self) -> bytes:
        """Each of `values` in whole bytes, the lowest first."""
        return self._packed or _pack(self._values, self.scalar)

    def element_texts(self) -> list[str]:
        scalar = self.scalar
        if isinstance(scalar, FloatType):
            texts = [scalar.format.spell(bits) for bits in self.values]
        else:
            texts = [integer_text(value, scalar) for value in self.values]
        if scalar is self.type.element:
            return texts
        return [f"({texts[at]},{texts[at + 1]})" for at in range(0, len(texts), 2)]

    def literal(self, printer: TermPrinter) -> str:
        is_hex = self.exceeds(printer.hex_above)
        return printer.hex_string(self.to_bytes()) if is_hex else self.nested_text()


class DenseStrings(ListedElements):
    """The elements of a type that is not a number."""

    def __init__(self, type: ShapedType, values: tuple[str, ...]) -> None:
        super().__init__(type, len(values) == 1)
        self.values = values

    def element_texts(self) -> list[str]:
        return [quote(value) for value in self.values]


class SparseElements(Elements):
    """Zero, except that the element at each row of `indices` is one of `values`."""

    def __init__(self, type: ShapedType, indices: DenseElements, values: ListedElements) -> None:
        super().__init__(type)
        self.indices = indices
        self.values = values
        if values.type.rank != 1:
            raise Invalid("expected 1-d tensor for sparse element values", bare=True)
        count = values.type.shape[0]
        is_flat = type.rank == 1 and indices.type.shape == (count,)
        if indices.type.shape != (count, type.rank) and not is_flat:
            raise Invalid(
                f"expected shape ([{shape_text(type.shape)}]); "
                f"inferred shape of indices literal ([{shape_text(indices.type.shape)}]); "
                f"inferred shape of values literal ([{count}])",
                bare=True,
            )
        for number, point in enumerate(self.points()):
            if not all(0 <= at < extent for at, extent in zip(point, type.shape, strict=True)):
                raise Invalid(
                    f"sparse index #{number} is not contained within the value shape, "
                    f"with index=[{shape_text(point)}], and type='{type}'",
                    bare=True,
                )

    def points(self) -> list[tuple[int, ...]]:
        flat, rank = self.indices.expanded(), self.type.rank
        return [flat[row * rank : (row + 1) * rank] for row in range(self.values.type.shape[0])]

    def to_dense(self) -> DenseElements | None:
        """None if the elements are strings."""
        values = self.values
        if not isinstance(values, DenseElements):
            return None
        parts, given = parts_of(self.type.element), values.expanded()
        flat = [0] * (written_out(self.type.element_count()) * parts)
        for number, point in reversed(list(enumerate(self.points()))):
            start = 0
            for at, extent in zip(point, self.type.shape, strict=True):
                start = start * extent + at
            flat[start * parts : (start + 1) * parts] = given[number * parts : (number + 1) * parts]
        return dense_elements(self.type, flat)

    def spell_untyped(self, printer: TermPrinter) -> str:
        if self.exceeds(printer.elide_above):
            return _ELIDED
        if self.indices.type.element_count() == 0:
            return "sparse<>"
        return f"sparse<{self.indices.nested_text()}, {self.values.literal(printer)}>"


class Resource(Attribute):
    """Bytes that a file names in its body and gives at its end. Each file has its own."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_large = True
        self.alignment = 1
        self.data: bytes | None = None  # None where the file leaves them out

    def spell(self, printer: TermPrinter) -> str:
        """The entry among the file's resources; empty if there is none."""
        if self.data is None:
            return ""
        return printer.hex_string(self.alignment.to_bytes(4, "little") + self.data)


class ResourceElements(Elements):
    def __init__(self, type: ShapedType, resource: Resource) -> None:
        super().__init__(type)
        self.resource = resource

    def spell_untyped(self, printer: TermPrinter) -> str:
        printer.resources[self.resource.name] = self.resource
        return f"dense_resource<{word_or_string(self.resource.name)}>"


def written_out(count: int) -> int:
    """`count`, if that many elements may be listed one by one. A short type can ask for any."""
    if count > MOST_WRITTEN_OUT:
        raise Invalid(
            f"has {count} elements, too many to write out", f"the limit is {MOST_WRITTEN_OUT}"
        )
    return count


def shape_text(shape: Sequence[int]) -> str:
    return ", ".join([str(extent) for extent in shape])


def scalar_of(element: Type) -> Type:
    return element.element if isinstance(element, ComplexType) else element


def parts_of(element: Type) -> int:
    return 2 if isinstance(element, ComplexType) else 1


def byte_size(scalar: Type) -> int:
    return (bit_width(scalar) + 7) // 8


def _struct_code(scalar: Type) -> str:
    """How `struct` packs these numbers as `DenseElements` holds them, if it can."""
    code = _SIGNED_CODES.get(bit_width(scalar), "")
    return code if not isinstance(scalar, FloatType) and wrap(-1, scalar) < 0 else code.upper()


def _pack(values: tuple[int, ...], scalar: Type) -> bytes:
    if code := _struct_code(scalar):
        return struct.pack(f"<{len(values)}{code}", *values)
    width, size = bit_width(scalar), byte_size(scalar)
    return b"".join([wrap_unsigned(value, width).to_bytes(size, "little") for value in values])


def _unpack(data: bytes, scalar: Type) -> tuple[int, ...]:
    width, size = bit_width(scalar), byte_size(scalar)
    if code := _struct_code(scalar):
        return struct.unpack(f"<{len(data) // size}{code}", data)
    words = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
    if isinstance(scalar, FloatType):
        return tuple([wrap_unsigned(word, width) for word in words])
    return tuple([wrap(word, scalar) for word in words])


def _interned(type: ShapedType, held: tuple[int, ...]) -> DenseElements:
    parts = parts_of(type.element)
    if held[parts:] == held[:-parts]:
        return intern(DenseElements, type, held[:parts])
    is_large = len(held) > LARGE
    return intern(DenseElements, type, _pack(held, scalar_of(type.element)) if is_large else held)


def dense_elements(type: ShapedType, values: Sequence[int]) -> DenseElements:
    """From all the `DenseElements.values`, or from those of one element for a splat."""
    scalar = scalar_of(type.element)
    if isinstance(scalar, FloatType):
        return _interned(type, tuple(values))
    return _interned(type, tuple([wrap(int(value), scalar) for value in values]))


def dense_from_attributes(type: ShapedType, elements: Sequence[Attribute]) -> DenseElements:
    """From an integer or float attribute for each element, or from one for a splat."""
    values: list[int] = []
    for element in elements:
        assert isinstance(element, (IntegerAttr, FloatAttr))
        values.append(element.bits if isinstance(element, FloatAttr) else element.value)
    return dense_elements(type, values)


def splat(type: ShapedType, element: Attribute) -> DenseElements:
    return dense_from_attributes(type, [element])


def dense_from_bytes(type: ShapedType, data: bytes) -> DenseElements | None:
    """None unless the bytes are those of all the elements, or of one."""
    scalar = scalar_of(type.element)
    width, size = bit_width(scalar), byte_size(scalar)
    one = size * parts_of(type.element)
    if size == 0 or len(data) not in (one, one * type.element_count()):
        return None
    if len(data) <= LARGE * size or (size > 1 and width % 8):
        return _interned(type, _unpack(data, scalar))
    if width < 8:
        data = data.translate(bytes([wrap_unsigned(byte, width) for byte in range(256)]))
    if data.startswith(memoryview(data)[one:]):  # each element equals the next
        return _interned(type, _unpack(data[:one], scalar))
    return intern(DenseElements, type, data)


def dense_strings(type: ShapedType, values: Sequence[str]) -> DenseStrings:
    return intern(DenseStrings, type, tuple(values[:1] if len(set(values)) == 1 else values))


def lanes_of(constant: Attribute | None) -> tuple[int, ...] | None:
    """A constant's numbers or float bits: one for each lane, or one for all."""
    if isinstance(constant, IntegerAttr):
        return (constant.value,)
    if isinstance(constant, FloatAttr):
        return (constant.bits,)
    if isinstance(constant, DenseElements) and constant.scalar is constant.type.element:
        return constant.values
    return None
