"""The sizes and alignments of types, by LLVM's rules or by MLIR's.

A dialect's type has a size if it has a method `measure(layout) -> TypeLayout | None`.
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.hints import Any, Final
from barrierc.ir.builtin.shaped import VectorType, element_of, vector
from barrierc.ir.builtin.types import (
    INDEX,
    INDEX_WIDTH,
    ComplexType,
    FloatType,
    IntegerType,
    integer,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation

_SHARED_DEFAULTS: Final = "p:64:64-a:0:64"  # of LLVM and MLIR
_DEFAULTS: Final = (
    _SHARED_DEFAULTS + "-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128"
)


def _round_up(size: int, alignment: int) -> int:
    return (size + alignment - 1) // alignment * alignment


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


class TypeLayout:
    """All in bytes, but `bits`. `alignments` is the ABI's, then perhaps the preferred one."""

    def __init__(self, bits: int, alignments: Sequence[int], offsets: Sequence[int] = ()) -> None:
        self.bits = bits
        self.alignment = max(alignments[0], 1)
        self.preferred = max(alignments[-1], 1)
        self.offsets = offsets
        self.store_size = (bits + 7) // 8
        self.size = _round_up(self.store_size, self.alignment)


class DataLayout:
    """`text` must be valid. `entries` holds its numbers, in bits, by letter and size or space."""

    def __init__(self, text: str, defaults: str = _DEFAULTS) -> None:
        self.text = text
        self.big_endian = False
        self.program_space = 0
        self.stack_alignment = 0  # in bytes; 0 where it is not stated
        self.index_width = INDEX_WIDTH
        self.non_integral: list[int] = []
        self.entries: dict[tuple[str, int], list[int]] = {}
        self._known: dict[Type, TypeLayout] = {}
        self._open: set[Type] = set()
        for entry in f"{defaults}-{text}".split("-"):
            head, *fields = entry.split(":")
            if head in ("e", "E"):
                self.big_endian = head == "E"
            elif head.startswith("P"):
                self.program_space = int(head[1:])
            elif head.startswith("S"):
                self.stack_alignment = int(head[1:]) // 8
            elif head == "ni":
                self.non_integral = [int(field) for field in fields]
            elif fields and head[0] in "aifvp":
                number = "".join([each for each in head.partition("(")[0] if each.isdigit()])
                self.entries[head[0], int(number or 0)] = [int(field) for field in fields]

    def bits(self, type: Type) -> int:
        """For a scalable vector, the least that it can have."""
        return self.of(type).bits

    def store_size(self, type: Type) -> int:
        """The bytes that a load or store touches."""
        return self.of(type).store_size

    def size(self, type: Type) -> int:
        """The distance between two elements of an array."""
        return self.of(type).size

    def alignment(self, type: Type, preferred: bool = False) -> int:
        return self.of(type).preferred if preferred else self.of(type).alignment

    def offsets(self, struct: Type) -> Sequence[int]:
        return self.of(struct).offsets

    def index_type(self, pointer: Type) -> IntegerType:
        """That of an offset from a pointer, or from each of a vector of them."""
        scalar: Any = element_of(pointer)
        fields = self._pointer_fields(scalar.address_space)
        return integer(fields[3] if len(fields) > 3 else fields[0])

    def of(self, type: Type) -> TypeLayout:
        """Raises `Invalid` for a type that has no size, such as a struct that holds itself."""
        found = self._known.get(type)
        if found is None and type not in self._open:
            self._open.add(type)
            try:
                found = self._measure(type)
            finally:
                self._open.remove(type)
        if found is None:
            raise Invalid(f"needs the size of '{type}', which has none")
        self._known[type] = found
        return found

    def _measure(self, type: Type) -> TypeLayout | None:
        if isinstance(type, IntegerType):
            return self.of_integer(type.width)
        if isinstance(type, FloatType):
            return self.of_bits("f", type.width)
        if type is INDEX:
            return self.of_integer(self.index_width)
        if isinstance(type, ComplexType):
            return self.of_array(2, type.element)
        if isinstance(type, VectorType) and type.rank > 1:
            lanes = type.shape[-1]
            return self.of_array(type.element_count() // lanes, vector(lanes, type.element))
        if isinstance(type, VectorType):
            return self.of_vector(type.element_count(), type.element)
        measure = getattr(type, "measure", None)
        return None if measure is None else measure(self)

    # The layouts from which a type's `measure` chooses

    def of_bits(self, letter: str, bits: int) -> TypeLayout:
        """Aligned as the entry for just this size says, or else naturally."""
        stated = [field // 8 for field in self.entries.get((letter, bits), [])]
        return TypeLayout(bits, stated or [_power_of_two((bits + 7) // 8)])

    def of_integer(self, bits: int) -> TypeLayout:
        widths = sorted([width for letter, width in self.entries if letter == "i"])
        wider = [width for width in widths if width >= bits]
        fields = self.entries["i", wider[0] if wider else widths[-1]]
        return TypeLayout(bits, [field // 8 for field in fields])

    def of_vector(self, lanes: int, element: Type) -> TypeLayout:
        return self.of_bits("v", lanes * self.bits(element))

    def of_pointer(self, space: int) -> TypeLayout:
        fields = self._pointer_fields(space)
        return TypeLayout(fields[0], [field // 8 for field in fields[1:3]])

    def _pointer_fields(self, space: int) -> list[int]:
        return self.entries.get(("p", space)) or self.entries["p", 0]

    def of_array(self, count: int, element: Type, stride: int = 0) -> TypeLayout:
        each = self.of(element)
        return TypeLayout(count * (stride or each.size) * 8, [each.alignment, each.preferred])

    def of_struct(
        self, members: Sequence[Type], packed: bool = False, stated: Sequence[int | None] = ()
    ) -> TypeLayout:
        """`stated` gives the offsets that the type fixes."""
        offsets: list[int] = []
        end, strictest = 0, 1
        for index, member in enumerate(members):
            alignment = 1 if packed else self.alignment(member)
            offset = stated[index] if stated else None
            offsets.append(_round_up(end, alignment) if offset is None else offset)
            end = max(end, offsets[-1] + self.size(member))
            strictest = max(strictest, alignment)
        least = [max(field // 8, strictest) for field in self.entries["a", 0]]
        bits = _round_up(end, strictest) * 8
        return TypeLayout(bits, [1 if packed else least[0], least[-1]], offsets)


class DLTILayout(DataLayout):
    """What the `#dlti.dl_spec`s around an op state, inner ones first, over MLIR's defaults."""

    def __init__(self, op: Operation | None) -> None:
        super().__init__("", _SHARED_DEFAULTS)
        stated: dict[Any, Any] = {}
        while op is not None:
            for entry in getattr(op.attribute("dlti.dl_spec"), "entries", ()):
                stated.setdefault(entry.key, entry.value)
            op = op.parent()
        self.stated = stated
        for key, value in stated.items():
            if key is INDEX:
                self.index_width = int(getattr(value, "value", INDEX_WIDTH))
            elif isinstance(key, (IntegerType, FloatType)):
                self._known[key] = TypeLayout(key.width, [each // 8 for each in value.expanded()])
            elif getattr(key, "value", key) == "dlti.endianness":
                self.big_endian = value.value == "big"
            elif getattr(key, "value", key) == "dlti.stack_alignment":
                self.stack_alignment = value.value // 8
            elif hasattr(key, "address_space"):
                self.entries["p", key.address_space] = list(value.expanded())

    def of_integer(self, bits: int) -> TypeLayout:
        return self.of_bits("i", bits)

    def of_vector(self, lanes: int, element: Type) -> TypeLayout:
        return self.of_bits("v", _power_of_two(lanes) * self.store_size(element) * 8)


def stated_layout(module: Operation | None) -> DataLayout:
    """By the module's `llvm.data_layout`, or else by MLIR's rules."""
    text = getattr(module and module.attribute("llvm.data_layout"), "value", None)
    return DataLayout(text) if isinstance(text, str) else DLTILayout(module)
