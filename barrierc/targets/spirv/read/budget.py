"""Bounds the text that a binary may stand for.

Text spells out a type or a constant wherever a binary only refers to it, so a few words could
stand for more than memory holds. Sizes here count parts: a type, a number or a list is one each.
"""

from __future__ import annotations

from collections.abc import Iterable

from barrierc.dialects.spirv.types import PointerType, StructType, held_types
from barrierc.hints import Final
from barrierc.ir.builtin.attributes import TypeAttr
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type

DEEPEST: Final = 100
LARGEST: Final = 1 << 20  # of one type or constant
OP_SIZE: Final = 32  # of an op, apart from its types and attributes
_ALLOWED_FOR_ANY_BINARY: Final = 4 * LARGEST
_ALLOWED_PER_WORD: Final = 256


def check_size(size: int, depth: int = 0) -> None:
    if size > LARGEST or depth > DEEPEST:
        raise Invalid("is too deep or too large to spell out")


def _parts(term: Type | Attribute) -> Iterable[Type | Attribute]:
    if isinstance(term, PointerType):
        return [term.pointee]
    if isinstance(term, TypeAttr):
        return [term.value]
    return held_types(term) if isinstance(term, Type) else term.nested_attributes()


class Budget:
    def __init__(self, words: int) -> None:
        self.left = _ALLOWED_FOR_ANY_BINARY + _ALLOWED_PER_WORD * words
        self.measures: dict[Type | Attribute, tuple[int, int]] = {}  # size and depth
        self.op_sizes: dict[Signature, int] = {}
        self.open_structs: set[Type | Attribute] = set()  # inside itself, a struct is only named

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Invalid("makes the module too large to spell out")

    def spend_on(self, term: Type | Attribute) -> None:
        self.spend(self._measure(term, 0)[0])

    def spend_on_op(self, op: Signature) -> None:
        size = self.op_sizes.get(op)
        if size is None:
            terms: list[Type | Attribute] = [*op.operand_types, *op.result_types]
            terms += op.properties.values()
            size = self.op_sizes[op] = OP_SIZE + sum([self._measure(each, 0)[0] for each in terms])
        self.spend(size)

    def forget_measures(self) -> None:
        """For when a struct gets its members, which adds to all that points to it."""
        self.measures.clear()
        self.op_sizes.clear()

    def _measure(self, term: Type | Attribute, level: int) -> tuple[int, int]:
        if term in self.open_structs:
            return 1, 1
        if term in self.measures:
            return self.measures[term]
        check_size(0, level)
        if isinstance(term, StructType) and term.name:
            self.open_structs.add(term)
        size = len(term.values) if isinstance(term, DenseElements) else 1
        depth = 1
        for part in _parts(term):
            part_size, part_depth = self._measure(part, level + 1)
            size, depth = size + part_size, max(depth, part_depth + 1)
            check_size(size, depth)
        self.open_structs.discard(term)
        if not self.open_structs:
            self.measures[term] = size, depth
        return size, depth
