"""The sizes and alignments that the `#dlti.dl_spec` around an op gives to types."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from barrierc.dialects.llvm.types import ArrayType, PointerType, StructType, pointer
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import INDEX, INDEX_WIDTH, ComplexType, bit_width
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation

DEFAULT_POINTER_BITS = 64


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


class DataLayout:
    """An inner op's entries override those of the ops around it."""

    def __init__(self, op: Operation | None) -> None:
        self.entries: dict[Type | str, Any] = {}
        while op is not None:
            for entry in getattr(op.attribute("dlti.dl_spec"), "entries", ()):
                self.entries.setdefault(entry.key, entry.value)
            op = op.parent()

    def _numbers(self, type: Type) -> Sequence[int]:
        stated = self.entries.get(type)
        return () if stated is None else stated.expanded()

    def _pointer(self, type: Type) -> Sequence[int]:
        """Its size, two alignments and perhaps index width, in bits."""
        return self._numbers(type) or self._numbers(pointer()) or [DEFAULT_POINTER_BITS] * 3

    def memory_space(self, kind: str) -> int:
        """`kind` is "alloca", "global", "program" or "default"."""
        return int(getattr(self.entries.get(f"dlti.{kind}_memory_space"), "value", 0))

    def index_width(self, type: Type = INDEX) -> int:
        """That of `index`, or of an offset from a pointer."""
        if type is INDEX:
            return int(getattr(self.entries.get(INDEX), "value", INDEX_WIDTH))
        fields = self._pointer(type)
        return fields[3] if len(fields) > 3 else fields[0]

    def bits(self, type: Type) -> int:
        if isinstance(type, PointerType):
            return self._pointer(type)[0]
        if isinstance(type, VectorType):
            lanes = type.shape[-1] if type.rank else 1
            return (
                type.element_count() // lanes * _power_of_two(lanes) * self.size(type.element) * 8
            )
        if isinstance(type, ComplexType):
            return 2 * self._stride(type.element) * 8
        if isinstance(type, ArrayType):
            return type.count * self._stride(type.element) * 8
        if isinstance(type, StructType):
            return self._struct_size(type) * 8
        return self.index_width() if type is INDEX else bit_width(type)

    def size(self, type: Type) -> int:
        """In bytes."""
        return -(-self.bits(type) // 8)

    def _stride(self, type: Type) -> int:
        return _round_up(self.size(type), self.alignment(type))

    def _struct_size(self, type: StructType) -> int:
        size = 0
        for element in type.elements:
            size = _round_up(size, 1 if type.packed else self.alignment(element))
            size += self.size(element)
        return _round_up(size, self.alignment(type))

    def alignment(self, type: Type) -> int:
        """What the ABI asks for, in bytes."""
        if isinstance(type, PointerType):
            return max(self._pointer(type)[1] // 8, 1)
        if isinstance(type, ArrayType | ComplexType):
            return self.alignment(type.element)
        if isinstance(type, StructType):
            return 1 if type.packed else max(map(self.alignment, type.elements), default=1)
        stated = () if type is INDEX else self._numbers(type)
        return max(stated[0] // 8, 1) if stated else _power_of_two(self.size(type))
