"""Sizes and alignments, in bytes, under an LLVM data layout string."""

from __future__ import annotations

from typing import Final

from barrierc.dialects.llvm.types import (
    ArrayType,
    ByteType,
    PointerType,
    StructType,
    TargetExtensionType,
    is_scalable,
)
from barrierc.ir.builtin.shaped import VectorType, element_of, vector
from barrierc.ir.builtin.types import I1, I8, I32, IntegerType, bit_width, integer
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.targets.llvmir.spelling import type_text

_DEFAULTS: Final = (
    "i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64"
)
_OTHER_WIDTHS: Final = {"ppc_fp128": 128, "x86_amx": 8192}


class DataLayout:
    """`text` must be valid. `entries` holds its numbers, in bits, by letter and size or space."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.big_endian = False
        self.program_space = 0
        self.non_integral: list[int] = []
        self.entries: dict[tuple[str, int], list[int]] = {("p", 0): [64, 64]}
        self._alignments: dict[tuple[Type, bool], int] = {}
        self._structs: dict[Type, tuple[list[int], int]] = {}
        for entry in f"{_DEFAULTS}-{text}".split("-"):
            head, *fields = entry.split(":")
            if head in ("e", "E"):
                self.big_endian = head == "E"
            elif head.startswith("P"):
                self.program_space = int(head[1:])
            elif head == "ni":
                self.non_integral = [int(field) for field in fields]
            elif fields and head[0] in "aifvp":
                number = "".join([each for each in head.partition("(")[0] if each.isdigit()])
                self.entries[head[0], int(number or 0)] = [int(field) for field in fields]

    def _pointer(self, type: Type) -> list[int]:
        pointer = element_of(type)
        assert isinstance(pointer, PointerType)
        return self.entries.get(("p", pointer.address_space)) or self.entries["p", 0]

    def index_type(self, pointer: Type) -> IntegerType:
        fields = self._pointer(pointer)
        return integer(fields[3] if len(fields) > 3 else fields[0])

    def bits(self, type: Type) -> int:
        """For a scalable vector, the least that it can have."""
        if isinstance(type, PointerType):
            return self._pointer(type)[0]
        if isinstance(type, VectorType):
            return type.element_count() * self.bits(type.element)
        if isinstance(type, ArrayType):
            return int(type.count) * self.size(type.element) * 8
        if isinstance(type, StructType):
            return _round_up(self.offsets(type)[-1], self._struct(type)[1]) * 8
        if isinstance(type, TargetExtensionType):
            return self.bits(_stored_as(type))
        if isinstance(type, ByteType):
            return type.width
        width = bit_width(type) or _OTHER_WIDTHS.get(type_text(type), 0)
        if not width:
            raise _unsized(type)
        return width

    def store_size(self, type: Type) -> int:
        return (self.bits(type) + 7) // 8

    def size(self, type: Type) -> int:
        """The distance between two elements of an array."""
        return _round_up(self.store_size(type), self.alignment(type))

    def offsets(self, type: StructType) -> list[int]:
        """Where each member starts, and where the last one ends."""
        return self._struct(type)[0]

    def _struct(self, type: StructType) -> tuple[list[int], int]:
        if type not in self._structs:
            type_text(type)  # refuses a struct that holds itself
            if type.opaque or (is_scalable(type) and not _is_vector_tuple(type)):
                raise _unsized(type)
            offsets: list[int] = []
            end, strictest = 0, 1
            for member in type.elements:
                alignment = 1 if type.packed else self.alignment(member)
                offsets.append(_round_up(end, alignment))
                end = offsets[-1] + self.size(member)
                strictest = max(strictest, alignment)
            self._structs[type] = [*offsets, end], strictest
        return self._structs[type]

    def alignment(self, type: Type, preferred: bool = False) -> int:
        if (type, preferred) not in self._alignments:
            self._alignments[type, preferred] = self._alignment(type, preferred)
        return self._alignments[type, preferred]

    def _alignment(self, type: Type, preferred: bool) -> int:
        if isinstance(type, PointerType):
            return _pick(self._pointer(type)[1:3], preferred)
        if isinstance(type, ArrayType):
            return self.alignment(type.element, preferred)
        if isinstance(type, TargetExtensionType):
            return self.alignment(_stored_as(type), preferred)
        if isinstance(type, StructType):
            least = 1 if type.packed and not preferred else _pick(self.entries["a", 0], preferred)
            return max(least, self._struct(type)[1])
        if isinstance(type, (IntegerType, ByteType)):
            widths = sorted([width for letter, width in self.entries if letter == "i"])
            wider = [width for width in widths if width >= type.width]
            return _pick(self.entries["i", wider[0] if wider else widths[-1]], preferred)
        if type_text(type) == "x86_amx":
            return 64
        fields = self.entries.get(("v" if isinstance(type, VectorType) else "f", self.bits(type)))
        return _pick(fields, preferred) if fields else 1 << (self.store_size(type) - 1).bit_length()


def _is_vector_tuple(type: StructType) -> bool:
    """The one kind of struct that may hold scalable vectors and have a size."""
    return len(set(type.elements)) == 1 and isinstance(type.elements[0], VectorType)


def _pick(fields: list[int], preferred: bool) -> int:
    return max(fields[-1 if preferred else 0] // 8, 1)


def _round_up(size: int, alignment: int) -> int:
    return (size + alignment - 1) // alignment * alignment


def _unsized(type: Type) -> Invalid:
    return Invalid(f"needs the size of '{type}', which has none")


def _stored_as(type: TargetExtensionType) -> Type:
    if type.name.startswith(("spirv.", "dx.")):
        return PointerType.of(0)
    if type.name == "aarch64.svcount":
        return vector(16, I1, [True])
    if type.name == "amdgcn.named.barrier":
        return vector(4, I32)
    if type.name == "riscv.vector.tuple":
        return vector(8, I8, [True])
    raise _unsized(type)
